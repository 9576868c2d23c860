"""A strip under the top bar for what must not be missed: a save that failed, a clash, edits to recover."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QPushButton

from studio.skill.draft import Draft
from studio.skill.history_versions import Version, VersionKind
from studio.skill.saving import ConflictError, move_choices_into_record, with_listed_choices
from studio.skill.titles import skill_title
from studio.store.database import damaged_copies
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker, ignore
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.keyboard import keeping_focus, starts_at
from studio.ui.widgets.layouts import clear, column, frame, row
from studio.ui.widgets.properties import with_role

Choices = dict[str, Callable[[], object]]
_RANKS = {"unsaved": -1, "choices": 1}  # One notice shows at a time: the lowest, and of those the first posted.


class Notices(QFrame):
    answered = Signal()
    """The button that had the keyboard has gone."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context = context
        self._asked: Draft | None = None
        self._reader, self._finder = Worker(self), Worker(self)
        self._others: dict[str, tuple[str, Choices]] = {}
        self.message, self._buttons = label(wrap=True), row()
        self._choices: Choices = {}
        self.setLayout(
            column(
                frame(row(self.message, self._buttons, margins=8, grow=self.message), "notice"), margins=(12, 6, 12, 6)
            )
        )
        with_role(self, "ruled").hide()
        context.saver.state_changed.connect(self._show)
        context.saver.vanished.connect(self._tell_of_vanishing)
        context.session.opened.connect(self._look_for_unsaved)
        context.saver.history_read.connect(self._look_for_unsaved)
        context.saver.history_read.connect(self._look_for_damage)
        context.saver.saved.connect(self._look_for_damage)
        self._offer_to_move_choices()

    @property
    def has_choices(self) -> bool:
        return bool(self._choices)

    def post(self, topic: str, message: str = "", choices: Choices | None = None) -> None:
        """Posts a notice less urgent than saving, or with no message takes down the one on that topic."""
        self._others.pop(topic, None)
        self._others |= {topic: (message, choices or {})} if message else {}
        self._show()

    def _tell_of_vanishing(self, title: str) -> None:
        message = f"“{title}” has been deleted, merged or moved, by a colleague or another program."
        self.post("vanished", message, {"OK": partial(self.post, "vanished")})

    def _offer_to_move_choices(self) -> None:
        session, saver = self._context.session, self._context.saver
        skills = with_listed_choices(session.settings, [draft.saved for draft in session.drafts])

        def move() -> None:
            self.post("choices")
            root = session.root

            def work(_: object) -> None:
                for skill in skills:
                    move_choices_into_record(skill, root)

            saver.disk.run(work, lambda _: saver.rescan(), writes=True)

        if skills:
            message = (
                "If a skill is taken out of this folder, the files that you left out of it would ship. "
                "Store those choices in the skills themselves? Colleagues will then need this version of Skill Studio."
            )
            self.post("choices", message, {"Store them": move, "Not now": partial(self.post, "choices")})

    def _look_for_damage(self) -> None:
        database = self._context.session.history.path
        self._finder.run_latest(lambda _: damaged_copies(database), self._tell_of_damage, ignore)

    def _tell_of_damage(self, copies: list[Path]) -> None:
        preferences = self._context.preferences

        def noted() -> None:
            preferences.set(damage_noted=[copy.name for copy in copies])
            self.post("damage")

        if new := [copy for copy in copies if copy.name not in preferences.get("damage_noted", list[object]())]:
            message = (
                "The history on this computer was damaged. Your skills are not affected. What could be read has been "
                f"recovered, but some versions, chats or test results may be lost. The damaged file is {new[-1]}."
            )
            self.post("damage", message, {"OK": noted})

    def _look_for_unsaved(self) -> None:
        history, draft = self._context.session.history, self._context.session.draft
        if draft and draft is not self._asked:
            self.post("unsaved")
            skill = draft.saved

            def read(_: object) -> list[Version]:
                history.follow([skill])
                return [version for version in history.versions(skill.folder) if version.folder == skill.folder]

            self._asked = None
            self._reader.run_latest(read, partial(self._offer_unsaved, draft), ignore)

    def _offer_unsaved(self, draft: Draft, versions: list[Version]) -> None:
        context, self._asked = self._context, draft
        if (
            not versions
            or versions[0].kind is not VersionKind.UNSAVED
            or draft is not context.session.draft
            or draft.unsaved
        ):
            return

        from studio.ui.history import recovery

        def leave() -> None:
            self.post("unsaved")
            # Recorded so that the unsaved edits are no longer the latest version.
            context.saver.record(draft, VersionKind.BEFORE, "")

        message = f"Some edits could not be saved ({recovery.when(versions[0])}). They were kept for you."
        bring_back = partial(recovery.bring_back, self, context, versions, partial(self.post, "unsaved"))
        self.post("unsaved", message, {"Bring them back…": bring_back, "Leave them in the history": leave})

    def _most_urgent(self) -> tuple[str, Choices]:
        context = self._context
        for draft, problem in context.saver.problems.items():
            from studio.ui.history import recovery

            name = skill_title(draft.skill)
            if isinstance(problem.error, ConflictError):
                return f"{name}: {problem.error}", {
                    "Compare and choose…": partial(recovery.settle_conflict, self, context, draft)
                }
            safety = (
                "Your edits are kept in the history."
                if problem.in_history
                else "Keep this window open, or save a copy."
            )
            choices: Choices = {
                "Try again": context.saver.save_all,
                "Save a copy…": partial(recovery.save_copy, self, context, draft),
            }
            return f"{name} is not saved. {problem.error} {safety}", choices
        return next((self._others[t] for t in sorted(self._others, key=lambda topic: _RANKS.get(topic, 0))), ("", {}))

    def _show(self) -> None:
        message, choices = self._most_urgent()
        self.message.setText(message)
        with keeping_focus(self, self.answered.emit):
            if list(choices) != list(self._choices):
                clear(self._buttons)
                for number, name in enumerate(choices):
                    self._buttons.addWidget(added := button(name, partial(self._choose, name), "small"))
                    if not number:
                        starts_at(self, added)
            self._choices = choices
            self.setVisible(bool(message))
        for each in self.findChildren(QPushButton):
            each.setAccessibleDescription(message)

    def _choose(self, name: str) -> None:
        self._choices[name]()
