"""Who the files that are about to be handed on name in their properties, with a button to take the names out."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtWidgets import QFrame

from studio.export.names import NamedFile, named_files, without_names
from studio.progress import Progress
from studio.skill.draft import JointStep
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.joint_edits import SkillEdit
from studio.ui.state.session import hold_for_undo
from studio.ui.tasks import Worker, ignore
from studio.ui.widgets.containers import FittingArea
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.properties import with_role
from studio.wording import counted, first_few

_TALLEST_LIST, _MARGINS, _MOST_LISTED = 110, 80, 200


class _Outcome(NamedTuple):
    """What came of taking the names out."""

    step: JointStep | None = None
    refusals: Sequence[str] = ()


class NamesNotice(QFrame):
    """Hidden while there is nothing to say. It looks at the ticked skills, unless it is given the `files`."""

    def __init__(
        self,
        context: WorkspaceContext,
        files: Sequence[NamedFile] | None = None,
        on_change: Callable[[], object] = lambda: None,
        may_change: bool = True,
    ) -> None:
        super().__init__()
        self._context, self._on_change, self._reader = context, on_change, Worker(self)
        self._files, self._looks_itself = files or (), files is None
        self.outcome, self._may_change = _Outcome(), may_change
        self._title, self._list = label(role="strong", wrap=True), label(wrap=True)
        self._take_out = button("Take the names out", self._remove, "small")
        self._put_back = button("Put them back", lambda: context.joint.travel(self.outcome.step, True), "small")
        self._area = FittingArea(column(self._list, STRETCH), _TALLEST_LIST)
        top = row(self._title, self._put_back, self._take_out, grow=self._title)
        with_role(self, "notice").setLayout(column(top, self._area, margins=10, spacing=4))
        context.joint.ended.connect(self._note_change)
        self._show(self._files)
        self._look()

    def show_outcome(self, outcome: _Outcome) -> None:
        self.outcome = outcome
        self._show(self._files)

    def _look(self) -> None:
        if self._looks_itself:  # Handing on says why a file cannot be read.
            packages = self._context.session.ticked_packages()
            self._reader.run_latest(lambda task: named_files(packages, task), self._show, ignore)

    def _note_change(self) -> None:
        self._look()
        self._on_change()

    def _show(self, files: Sequence[NamedFile]) -> None:
        self._files = files
        step, refusals = self.outcome
        done = step.summary if step and step in self._context.joint.done else ""
        left = f"Names in the properties of {counted(len(files), 'file')} will ship too." if files else ""
        self._title.setText(f"{done} {left}".strip())
        lines = [*refusals, *(f"{named.path}: {named.listing}" for named in files)]
        self._list.setText("\n".join(first_few(lines, _MOST_LISTED)))
        self._area.setVisible(bool(lines))
        self._take_out.setVisible(self._may_change and bool(files) and not done and not refusals)
        self._put_back.setVisible(bool(done))
        if self.parent() or not (files or done):  # Shown with no parent, it would be a window.
            self.setVisible(bool(files or done))
        if self._looks_itself:  # The dialog is open already, and grows only as far as it must.
            needed = self._list.heightForWidth(self.window().width() - _MARGINS)
            self._area.setMinimumHeight(min(max(needed, 0), _TALLEST_LIST))

    def _remove(self) -> None:
        session, joint = self._context.session, self._context.joint
        paths = {d: [f.path for f in self._files if f.folder == d.skill.folder] for d in session.drafts}
        skills = {draft: draft.skill for draft in paths if paths[draft]}

        def work(progress: Progress) -> tuple[list[SkillEdit], int, list[str]]:
            edits, count, refusals = [], 0, []
            for draft, skill in skills.items():
                removal = without_names(skill, paths[draft], progress)
                edits += [SkillEdit(draft, skill, hold_for_undo(skill, removal.skill))] if removal.cleaned else []
                count += len(removal.cleaned)
                refusals += removal.refusals
            return edits, count, refusals

        def apply(edits: list[SkillEdit], count: int, refusals: list[str]) -> None:
            def note_step() -> None:
                self.outcome = _Outcome(joint.done[-1], refusals)

            if edits:
                joint.apply(f"Took the names out of {counted(count, 'file')}.", edits, note_step)
            else:
                self.show_outcome(_Outcome(None, refusals))

        run_with_progress(self, "Taking the names out", work, lambda made: apply(*made))
