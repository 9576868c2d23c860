"""Edits that span skills, each of which is one step to undo.

The skills change one at a time, and each is on disk before the next is touched. One that gains text comes first, so
whenever the program stops, the text is in at least one of them.
"""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QFile, QObject, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QWidget

from studio.errors import StudioError, explained
from studio.skill.changes import changed_paths, rebased
from studio.skill.draft import Draft, JointStep, Stage
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.model import Skill
from studio.skill.saving import create_skill, forget_skill, history_may_fail
from studio.skill.titles import skill_title
from studio.ui.state.saver import Saver
from studio.ui.state.session import Session, hold_shown_files
from studio.ui.widgets.messages import tell

_OPPOSITE = {Stage.CREATE: Stage.REMOVE, Stage.EDIT: Stage.EDIT, Stage.REMOVE: Stage.CREATE}


class SkillEdit(NamedTuple):
    """One skill's part in a joint step. With no `before` the skill is new, and with no `after` it goes."""

    draft: Draft
    before: Skill | None
    after: Skill | None


class _Turn(NamedTuple):
    draft: Draft
    stage: Stage
    change: Callable[[], object]
    """For an edit: makes it."""
    take_back: Callable[[], object]


class JointEdits(QObject):
    ended = Signal()
    """A step has been made, undone or redone, or has failed."""

    def __init__(self, owner: QWidget, session: Session, saver: Saver) -> None:
        super().__init__(owner)
        self._owner, self._session, self._saver = owner, session, saver
        self.done: list[JointStep] = []
        self.undone: list[JointStep] = []
        self.busy = False
        session.joint_step_wanted.connect(self.travel)
        session.joint_step_made.connect(self._note)

    @property
    def can_redo(self) -> bool:
        """Whether Redo has anything to do where the author is."""
        session = self._session
        return bool(self.undone if session.at_agent else session.draft and session.draft.can_redo)

    def apply(self, summary: str, edits: Sequence[SkillEdit], then: Callable[[], object] = lambda: None) -> None:
        """Makes `edits` in the order given, which must start with the skill that gains text."""
        renames = [self._session.following_rename(e.before, e.after) for e in edits if e.before and e.after]
        edits = [*edits, *(SkillEdit(d, d.skill, skill) for others in renames for d, skill in others.items())]
        stages = [Stage.REMOVE if not e.after else Stage.EDIT if e.before else Stage.CREATE for e in edits]
        step = JointStep(summary, tuple(zip((edit.draft for edit in edits), stages, strict=True)))

        def change(edit: SkillEdit) -> None:
            draft, before, after = edit
            if before and (draft not in self._session.drafts or _differs(before, draft.skill)):
                raise StudioError(f"{skill_title(before)} was changed in the meantime. Try again.")
            if before and after:
                draft.edit(rebased(after, before, draft.skill), joint=step)

        def finish() -> None:
            self._note(step)
            then()

        if self.busy:
            raise StudioError("The last change is still being saved. Try again in a moment.")
        pairs = zip(edits, stages, strict=True)
        self._start([_Turn(edit.draft, stage, partial(change, edit), edit.draft.undo) for edit, stage in pairs], finish)

    def _note(self, step: JointStep) -> None:
        self.done.append(step)
        self.undone.clear()

    def travel(self, step: JointStep | None, backwards: bool) -> None:
        """Undoes or redoes a step, by default the latest."""
        if not step and isinstance(field := QApplication.focusWidget(), QLineEdit | QPlainTextEdit):
            field.undo() if backwards else field.redo()  # On the agent's page, a field keeps its own typing.
            return
        source, goal = (self.done, self.undone) if backwards else (self.undone, self.done)
        if self.busy or not (step := step or (source[-1] if source else None)):
            return
        stages = [(draft, _OPPOSITE[stage]) for draft, stage in reversed(step.stages)] if backwards else step.stages

        def check(draft: Draft, stage: Stage) -> None:
            if stage is Stage.EDIT:
                is_ready = draft.lift(step) if backwards else draft.next_joint(backwards) is step
            else:
                is_ready = not (backwards and stage is Stage.REMOVE and draft.has_edited_content)
            if step not in source or not is_ready or (draft in self._session.drafts) == (stage is Stage.CREATE):
                raise StudioError(
                    f"That cannot be {'undone' if backwards else 'done again'}, because {skill_title(draft.skill)} "
                    "has changed since. Undo the later changes there first, or move the text under Organise."
                )

        def change(draft: Draft, stage: Stage) -> None:
            check(draft, stage)
            if stage is Stage.EDIT:
                draft.undo() if backwards else draft.redo()

        def finish() -> None:
            source.remove(step)
            goal.append(step)

        try:
            for draft, stage in stages:
                check(draft, stage)
        except StudioError as error:
            tell(self._owner, str(error))
            return
        turns = [_Turn(d, stage, partial(change, d, stage), d.redo if backwards else d.undo) for d, stage in stages]
        self._start(turns, finish)

    def _start(self, turns: Sequence[_Turn], finish: Callable[[], object]) -> None:
        self.busy = True
        self._saver.begin_step()
        self._saver.after_saving_drafts(partial(self._take, turns, 0, finish))

    def _take(self, turns: Sequence[_Turn], number: int, finish: Callable[[], object]) -> None:
        if number == len(turns):
            self.busy = False
            self._saver.end_step()
            finish()
            self.ended.emit()
            return
        draft, stage, change, _ = turns[number]
        go_on, fail = partial(self._take, turns, number + 1, finish), partial(self._fail, turns[:number])

        def saved() -> None:
            problem = self._saver.problems.get(draft)
            self._fail(turns[: number + 1], problem.error) if problem else go_on()

        try:
            if problem := self._saver.problems.get(draft):
                raise problem.error
            change()
        except StudioError as error:
            fail(error)
            return
        if stage is Stage.EDIT:
            self._session.announce(draft)
            self._saver.after_saving_drafts(saved)
        else:
            (self._create if stage is Stage.CREATE else self._remove)(draft, go_on, fail)

    def _fail(self, taken: Sequence[_Turn], error: StudioError) -> None:
        """Takes back the turns so far, last first, so that a skill has its text again before another gives it up."""

        def go_on() -> None:
            is_stuck = draft in self._saver.problems and _differs(draft.saved, draft.skill)
            self._fail(() if is_stuck else taken[:-1], error)

        if not taken:
            self.busy = False
            self._saver.end_step()
            self.ended.emit()
            tell(self._owner, f"That could not be done, and no text was lost. {error}")
            return
        draft, stage, _, take_back = taken[-1]
        if stage is Stage.EDIT:
            take_back()
            self._session.announce(draft)
            self._saver.after_saving_drafts(go_on)
        else:
            (self._remove if stage is Stage.CREATE else self._create)(draft, go_on, partial(self._fail, ()))

    def _create(self, draft: Draft, then: Callable[[], object], failed: Callable[[StudioError], object]) -> None:
        session, skill = self._session, draft.skill

        def show(created: Skill) -> None:
            if found_meanwhile := session.draft_in(created.folder):
                session.remove(found_meanwhile)
            draft.skill = draft.saved = created
            session.add_drafts([draft])
            then()

        self._saver.disk.run(lambda _: hold_shown_files(create_skill(skill, session.root)), show, failed, writes=True)

    def _remove(self, draft: Draft, then: Callable[[], object], failed: Callable[[StudioError], object]) -> None:
        session, skill = self._session, draft.skill

        def forget(kept: Skill) -> None:
            if draft in session.drafts:
                session.remove(draft)
            draft.skill = draft.saved = kept
            self._saver.disk.run(lambda _: forget_skill(kept, session.root), writes=True)
            then()

        self._saver.disk.run(lambda _: _removed(skill, session.history), forget, failed, writes=True)


def _differs(one: Skill, other: Skill) -> bool:
    """Whether their content differs. A save gives new values for files that are the same."""
    files, others = one.files_by_path, other.files_by_path
    changed = changed_paths(one, other)
    return any(p not in files or p not in others or files[p].digest != others[p].digest for p in changed)


def _removed(skill: Skill, history: History) -> Skill:
    """Takes a skill's folder away, and gives the skill with its files in memory, to make it again from."""
    kept = replace(skill.with_files({file.path: file.read() for file in skill.files}), ignored=())
    with history_may_fail():
        history.record(kept, VersionKind.DELETED)
    if not QFile(skill.folder).moveToTrash():
        if skill.ignored:
            raise StudioError(
                f"{skill.folder.name} could not go to the bin, and {skill.ignored[0].path} is only there."
            )
        with explained(f"remove {skill.folder.name}"):
            shutil.rmtree(skill.folder)
    return kept
