"""The Overview tab: what to do next, and for each skill what is uploaded, approved, tested and due."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, Qt, QTimer
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame

from studio.skill.draft import Draft, JointStep
from studio.skill.model import Skill
from studio.skill.source_record import ORIGIN_FILE
from studio.skill.titles import skill_title
from studio.ui.agent_page.agenda import Agenda
from studio.ui.agent_page.next_step import NextStep, next_step
from studio.ui.agent_page.skill_rows import HEADINGS, skill_rows
from studio.ui.agent_page.skill_table import SkillTable
from studio.ui.agent_page.todo_list import TodoList
from studio.ui.agent_page.todos import todos
from studio.ui.agent_page.upkeep import (
    Score,
    day_and_month,
    found_still_right,
    next_review_date,
    read_scores,
    wrong_live_answers,
)
from studio.ui.models.choice import setup_of
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker, ignore
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.keyboard import keeping_focus
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row, scrolling

if TYPE_CHECKING:
    from studio.evals.runs import RunKind
    from studio.importer.new_chapters import MissedChapters
    from studio.importer.source_changes import OutdatedSkill

_BETWEEN_REDRAWS_MS = 40


class OverviewPage(QFrame):
    def __init__(
        self,
        context: WorkspaceContext,
        commands: Mapping[str, QAction],
        show_tests: Callable[[Draft, "RunKind"], object],
    ) -> None:
        super().__init__()
        self._context, self._session, self._commands, self._show_tests = context, context.session, commands, show_tests
        self._scores: dict[Draft, list[Score]] = {}
        self._sources: list[OutdatedSkill] = []
        self._missed: list[MissedChapters] = []
        self._wrong_live: list[str] = []
        self._marker = Worker(self)
        self._step, self._confirmed = NextStep(""), list[JointStep]()
        self._scorer, self._looker = Worker(self), Worker(self)  # A source may lie on a slow network drive.
        self.headline, self._detail = label(role="page_title", wrap=True), label(role="muted", wrap=True)
        self._buttons, self._done = row(), label(wrap=True)
        self._notice = frame(
            row(self._done, button("Undo", self._undo, "small"), margins=7, grow=self._done), "summary"
        )
        self.todo, self.table = TodoList(context.theme), SkillTable(context.theme, HEADINGS)
        self._card = frame(column(self.table, margins=(8, 2, 8, 2)), "card")
        words = column(self.headline, self._detail, spacing=2)
        parts = row(words, self._buttons, spacing=20, grow=words), self.todo, self._card, STRETCH
        self._area = scrolling(column(*parts, margins=(32, 18, 32, 16), spacing=14))
        self._foot = frame(column(self._notice, margins=(32, 6, 32, 10)))
        self.setLayout(column(self._area, self._foot, spacing=0, grow=self._area))
        self.headline.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # So that a screen reader says it.
        self.table.moved.connect(self._scroll_to)
        self._redraw = QTimer(self, singleShot=True)
        self._reread = QTimer(self, singleShot=True, interval=_BETWEEN_REDRAWS_MS)
        self._redraw.timeout.connect(self._show)
        self._reread.timeout.connect(self._read)
        session, checker = context.session, context.checker
        for signal in (
            checker.reported,
            checker.checked,
            context.releases.changed,
            context.comments.changed,
            context.joint.ended,
        ):
            signal.connect(self._show_soon)
        for signal in (session.changed, session.listed, session.settings_changed, context.model.changed):
            signal.connect(self.refresh)
        context.releases.changed.connect(self._read_live)  # A new release puts live answers out of date.
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusWindowChanged.connect(self.refresh)

    @property
    def busy(self) -> bool:
        waits = self._redraw.isActive() or self._reread.isActive()
        return waits or self._scorer.busy or self._marker.busy or self._looker.busy or self._context.releases.busy

    def showEvent(self, event: QShowEvent) -> None:
        self._confirmed.clear()
        self._show()
        self.refresh()

    def refresh(self) -> None:
        if self.isVisible():
            self._reread.start()
            self._show_soon()

    def _show_soon(self) -> None:
        if self.isVisible() and not self._redraw.isActive():
            self._redraw.start(max(_BETWEEN_REDRAWS_MS, len(self._session.drafts)))  # A library takes longer to draw.

    def _read(self) -> None:
        session = self._session
        packages = {draft: session.package_of(draft) for draft in session.drafts}
        sourced = [draft.skill for draft in session.drafts if ORIGIN_FILE in draft.skill.files_by_path]
        self._scorer.run_latest(partial(read_scores, setup_of(self._context), packages), self._take_scores, ignore)
        self._looker.run_latest(lambda _: _source_news(sourced), self._take_sources, ignore)
        self._read_live()

    def _read_live(self) -> None:
        if self.isVisible():
            read = partial(wrong_live_answers, self._session.workspace, self._session.target)
            self._marker.run_latest(lambda _: read(), self._take_wrong_live, ignore)

    def _take_scores(self, scores: dict[Draft, list[Score]]) -> None:
        self._scores = scores
        self._show_soon()

    def _take_wrong_live(self, questions: list[str]) -> None:
        self._wrong_live = questions
        self._show_soon()

    def _take_sources(self, news: "tuple[list[OutdatedSkill], list[MissedChapters]]") -> None:
        self._sources, self._missed = news
        self._show_soon()

    def _show(self) -> None:
        with keeping_focus(self, self.headline.setFocus):
            self._fill()

    def _fill(self) -> None:
        context = self._context
        found = self._scores, self._sources, self._missed, self._wrong_live
        agenda = Agenda(self, context, self._commands, *found, self._show_tests, self._confirm)
        before, self._step = self._step, next_step(agenda)
        self.headline.setText(self._step.headline)
        self._detail.setText(self._step.detail)
        if list(self._step.actions) != list(before.actions):
            clear(self._buttons)
            for number, name in enumerate(self._step.actions, 1):
                role = "primary" if number == len(self._step.actions) else ""
                self._buttons.addWidget(button(name, lambda name=name: self._step.actions[name](), role))  # type: ignore[misc]
        self.headline.setAccessibleDescription(self._step.detail)
        self.todo.show_items(list(todos(agenda)))
        self.table.show_rows(skill_rows(agenda))
        self._card.setVisible(bool(self._session.drafts))
        last = context.joint.done[-1] if context.joint.done else None
        self._done.setText(last.summary if last else "")
        self._foot.setVisible(last in self._confirmed)

    def _confirm(self, draft: Draft) -> None:
        """It is a joint step, since those are what Undo takes back on the agent's page."""
        summary = f"{skill_title(draft.skill)} is still right. Look again by {day_and_month(next_review_date())}."
        self._confirmed.append(self._session.edit_jointly(summary, {draft: found_still_right(draft.skill)}))

    def _undo(self) -> None:
        self._context.joint.travel(self._context.joint.done[-1], backwards=True)

    def _scroll_to(self, cell: QRect) -> None:
        middle = self.table.viewport().mapTo(self._area.widget() or self, cell.center())
        self._area.ensureVisible(middle.x(), middle.y(), 0, 2 * cell.height())


def _source_news(skills: list[Skill]) -> "tuple[list[OutdatedSkill], list[MissedChapters]]":
    if not skills:
        return [], []
    from studio.importer.new_chapters import missed_chapters
    from studio.importer.source_changes import changed_or_missing

    return changed_or_missing([skill for skill in skills if skill.choices.ticked]), missed_chapters(skills)
