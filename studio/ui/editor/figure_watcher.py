"""After typing or an update has changed a figure, offers to change the other places that still have the old one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from studio.package import Package
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.model import Skill
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.notices import Choices, Notices
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.joint_edits import SkillEdit
from studio.ui.state.session import hold_for_undo
from studio.ui.tasks import Worker, ignore
from studio.wording import counted, listed

if TYPE_CHECKING:
    from studio.evals.old_figures import OldFigure
    from studio.passages.comparison import Claim
    from studio.passages.figure_changes import FigureChange

_TOPIC = "figures"
_PAUSE_MS = 1200


class _Look(NamedTuple):
    remembered: list["Claim"]
    places: list["OldFigure"]


class FigureWatcher(QObject):
    def __init__(self, owner: QWidget, context: WorkspaceContext, notices: Notices) -> None:
        super().__init__(owner)
        self._owner, self._context, self._session, self._notices = owner, context, context.session, notices
        self._remembered: Package | list[Claim] | None = None
        """The open skill before the run of typing, or what it stated. A figure with an open offer stays as it was."""
        self._typed: str | None = None
        self._worker, self._pause = Worker(self), QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._other_edit = QTimer(self, singleShot=True, interval=0)
        self._pause.timeout.connect(self._look)
        self._other_edit.timeout.connect(self._follow_other_edit)
        self._session.changed.connect(lambda _: self._other_edit.start())
        self._session.text_edited.connect(self._follow_typing)
        self._session.suggestion_accepted.connect(self._follow_suggestion)
        self._session.update_ended.connect(self._follow_update)
        self._session.finishing_input.connect(self._look_now)
        self._session.opened.connect(self._forget)
        self._session.erased.connect(self._withdraw)

    def _follow_typing(self, before: Skill) -> None:
        if self._remembered is None:
            self._remembered = Package(before, self._session.target)
        self._typed = self._session.text
        self._pause.start()

    def _follow_suggestion(self, before: Skill) -> None:
        """At once, since the next suggestion may be in another skill."""
        self._follow_typing(before)
        self._look_now()

    def _follow_update(self, skills: Mapping[Draft, Skill]) -> None:
        """It asks at once, since a notice would wait behind that of the next changed document."""
        from studio.evals.old_figures import left_by_update

        session, after = self._session, self._packages()
        before = [Package(skills.get(draft, draft.skill), session.target) for draft in session.drafts]
        run_with_progress(self._owner, "Finding old figures", lambda _: left_by_update(before, after), self._choose)

    def _follow_other_edit(self) -> None:
        """After an undo or an update, what was typed says nothing more."""
        if self._remembered is not None and self._session.text != self._typed:
            self._withdraw()

    def _forget(self) -> None:
        self._remembered = None

    def _withdraw(self) -> None:
        self._forget()
        self._pause.stop()
        self._worker.cancel()
        self._notices.post(_TOPIC)

    def _packages(self) -> list[Package]:
        return [self._session.package_of(draft) for draft in self._session.drafts]

    def _look_now(self) -> None:
        if self._pause.isActive():
            self._pause.stop()
            self._look()

    def _look(self) -> None:
        if self._remembered is not None and (draft := self._session.draft):
            work = partial(_looked, self._remembered, self._session.package_of(draft), self._packages())
            self._worker.run_latest(work, self._offer, ignore)

    def _offer(self, look: _Look) -> None:
        if self._remembered is not None:
            self._remembered = look.remembered
        changes = list(dict.fromkeys(place.change for place in look.places))
        if not changes:
            self._notices.post(_TOPIC)
            return
        tests = sum(place.is_test for place in look.places)
        counts = (len(look.places) - tests, "other place"), (tests, "test")
        where = listed([counted(count, noun) for count, noun in counts if count])
        what = listed([f"“{c.old.statement.figure}” to “{c.new.statement.figure}”" for c in changes], 3)
        is_one = len(look.places) == 1
        choices: Choices = {
            "Change it too" if is_one else "Change them too": partial(self._with_places, changes, self._change),
            "Show…": partial(self._with_places, changes, self._choose),
            "Leave it" if is_one else "Leave them": self._withdraw,
        }
        message = f"You changed {what}. {where} still {'has' if is_one else 'have'} the old figure."
        self._notices.post(_TOPIC, message, choices)

    def _with_places(self, changes: list["FigureChange"], then: Callable[[list["OldFigure"]], object]) -> None:
        """Finds the places afresh, since the text may have moved while the offer stood."""
        from studio.evals.old_figures import old_figures

        packages = self._packages()
        run_with_progress(self._owner, "Finding the old figure", lambda _: old_figures(changes, packages), then)

    def _choose(self, places: list["OldFigure"]) -> None:
        from studio.ui.dialogs.compare_dialog import OldFiguresDialog

        if places:
            OldFiguresDialog(self._owner, places, self._change).open()

    def _change(self, places: Sequence["OldFigure"]) -> None:
        from studio.evals.old_figures import updated

        session = self._session
        found_in = {place.package.skill.identity: place.package.skill for place in places}
        # The open skill takes part even if it does not change, so that Undo works where the author is.
        drafts = [draft for draft in session.drafts if draft.skill.identity in found_in or draft is session.draft]
        befores = [found_in.get(draft.skill.identity, draft.skill) for draft in drafts]

        def work(progress: Progress) -> list[SkillEdit]:
            afters = (updated(skill, [p for p in places if p.package.skill is skill]) for skill in befores)
            return list(map(SkillEdit, drafts, befores, map(hold_for_undo, befores, afters)))

        self._withdraw()
        if places:
            apply = partial(self._context.joint.apply, "Changed a figure in other places")
            run_with_progress(self._owner, "Changing the figure", work, apply)


def _looked(
    remembered: "Package | list[Claim]", package: Package, packages: list[Package], progress: Progress
) -> _Look:
    from studio.passages.comparison import claims_of
    from studio.passages.figure_changes import follow_edits

    now = claims_of(package)
    changes, gone = follow_edits(claims_of(remembered) if isinstance(remembered, Package) else remembered, now)
    if not changes:
        return _Look([*now, *gone], [])

    from studio.evals.old_figures import old_figures

    places = old_figures(changes, packages)
    offered = {place.change.new: place.change.old for place in places}
    return _Look([*(offered.get(claim, claim) for claim in now), *gone], places)
