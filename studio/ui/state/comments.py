"""The workspace's comments and suggestions, kept at their places as the text changes, and all that is done to them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from studio.errors import StudioError
from studio.skill.ledger import Ledger, identified_skills, ledger_of
from studio.skill.settings import Settings
from studio.skill.workspace import Workspace
from studio.ui.state.joint_edits import JointEdits, SkillEdit
from studio.ui.state.saver import Saver
from studio.ui.state.session import Place, Session, hold_for_undo
from studio.ui.tasks import Failed, Worker
from studio.wording import counted

if TYPE_CHECKING:
    from studio.review.anchors import Spot
    from studio.review.comments import Comment, Remark
    from studio.review.items import ReviewItem
    from studio.review.parts import Texts
    from studio.review.suggestions import Suggestion
    from studio.review.tracking import Survey, Tracker

_PAUSE_MS = 300
Then = Callable[[], object]


def _nothing() -> None:
    """For a caller that need not hear when something is done."""


class Comments(QObject):
    changed = Signal()
    """There are other `items`, or they are at other places."""
    sought = Signal(object)
    """The text of this item has been opened, and the item should be shown."""

    def __init__(self, session: Session, saver: Saver, joint: JointEdits) -> None:
        super().__init__(session)
        self._session, self._saver, self._joint = session, saver, joint
        self.items: Sequence[ReviewItem] = ()
        """In reading order. With `shows_closed`, also resolved comments and rejected suggestions."""
        self.texts: Texts = {}
        """The texts that the items' spots are in, which lag behind typing."""
        self.problem = ""
        self.shows_closed = False
        self.current = ""
        """The id of the item that the author is at."""
        self.worker = Worker(self)
        self._is_edited = self._is_undoing = False
        self.timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self.timer.timeout.connect(self._survey)
        session.changed.connect(self._follow_edit)
        session.undoing.connect(lambda: setattr(self, "_is_undoing", True))
        for signal in (joint.ended, session.settings_changed):
            signal.connect(self._survey)
        for signal in (session.listed, session.erased, saver.records_changed):
            signal.connect(self.reload)
        QTimer.singleShot(_PAUSE_MS, self, self.reload)

    @property
    def open(self) -> "list[ReviewItem]":
        return [item for item in self.items if item.is_open]

    @property
    def tally(self) -> str:
        """Such as `2 comments and 1 suggestion`, of those that are open."""
        from studio.review.items import tally

        return tally(self.open)

    def reload(self, then: Then = _nothing) -> None:
        """Reads the stored comments again, as a colleague may have added to them."""
        workspace, closed, had_any = self._session.workspace, self.shows_closed, bool(self.texts or self.problem)

        def read(_: object) -> "Survey | None":
            if not had_any and not ledger_of(workspace.settings.folder).folder.exists():
                return None
            self._tracker.read(workspace)
            return self._tracker.survey(workspace, closed)

        def show(survey: "Survey | None") -> None:
            if survey:
                self._adopt(survey)
            then()

        def refuse(error: StudioError) -> None:
            self.problem = str(error)
            self.changed.emit()

        self.worker.run(read, show, refuse)

    def _follow_edit(self) -> None:
        self._is_edited = True
        if self._is_undoing:  # Each step is looked at, since it may be the one that accepted a suggestion.
            self._is_undoing = False
            self._survey()
        elif self.texts or self.worker.busy:
            self.timer.start()

    def _survey(self) -> None:
        self.timer.stop()
        if self.texts or self.worker.busy:
            workspace, closed = self._session.workspace, self.shows_closed
            self.worker.run(lambda _: self._tracker.survey(workspace, closed), self._adopt)

    @cached_property
    def _tracker(self) -> "Tracker":
        """For the worker alone."""
        from studio.review.tracking import Tracker

        return Tracker()

    def _adopt(self, survey: "Survey") -> None:
        before = self.items, self.texts, self.problem
        self.items, self.texts, self.problem = survey.items, survey.texts, "\n".join(survey.problems[:3])
        if survey.decisions or (survey.moves and self._is_edited):  # Merely opening a folder writes nothing.
            self._once_saved(survey.store)
        if before != (self.items, self.texts, self.problem):
            self.changed.emit()

    def show_closed(self, shown: bool) -> None:
        self.shows_closed = shown
        self.reload()

    # Going from one to another.

    def show(self, item: "ReviewItem") -> None:
        """Opens the skill, the file or the agent's page that an item is in, and goes to its card."""
        item = next((known for known in self.items if known.id == item.id), item)
        part, session, self.current = item.spot.part, self._session, item.id
        if not part.skill:
            session.reveal(Place(field=f"agent.{part.field}"), then=partial(self.sought.emit, item))
        elif draft := next((draft for draft in session.drafts if draft.skill.identity == part.skill), None):
            session.reveal(Place(part.path), draft, partial(self.sought.emit, item))

    def step(self, forwards: bool) -> None:
        """Goes to the next or the previous item, in whichever skill, and from the last round to the first."""
        if not (items := self.items):
            raise StudioError(self.problem or "There are no open comments, and no suggestions are waiting.")
        session, ids = self._session, [item.id for item in items]
        here = "" if session.at_agent or not session.draft else session.skill.identity
        own = [number for number, item in enumerate(items) if item.spot.part.skill == here]
        if self.current in ids and (number := ids.index(self.current)) in own:
            self.show(items[(number + (1 if forwards else -1)) % len(items)])
        else:
            self.show(items[(own or range(len(items)))[0 if forwards else -1]])

    # Comments.

    def add(self, spot: "Spot", text: str, remark: "Remark", then: Then, failed: Failed) -> None:
        """Adds a comment on a stretch of `text`, which is the whole of its part."""
        from studio.review.anchors import among, anchor_at
        from studio.review.comments import Comment
        from studio.review.parts import texts_of
        from studio.review.storage import add_feedback

        session = self._session
        drafts = [] if not spot.part.skill else [session.current]

        def write(workspace: Workspace, _: object) -> "Comment":
            skills = identified_skills(workspace, [draft.saved for draft in drafts])
            part = replace(spot.part, skill=skills[0].identity) if skills else spot.part
            others = {other: words for other, words in texts_of(workspace).items() if other != spot.part}
            comment = Comment(among(anchor_at(part, text, spot.start, spot.end), others), remark)
            add_feedback(ledger_of(workspace.settings.folder), [comment])
            return comment

        def show(comment: "Comment") -> None:
            for draft in drafts:
                known = partial(replace, identity=comment.anchor.part.skill, identity_is_provisional=False)
                draft.skill, draft.saved = known(draft.skill), known(draft.saved)
                session.announce(draft)
            self.current = comment.id
            self.reload(then)

        self._saver.after_saving(
            lambda: self._saver.disk.run(partial(write, session.workspace), show, failed, writes=True)
        )

    def answer(self, comment: "Comment", remark: "Remark", then: Then, failed: Failed) -> None:
        from studio.review.storage import add_answer

        self._store(lambda ledger: add_answer(ledger, comment, remark), then, failed)

    def correct(self, comment: "Comment", remark: "Remark", new: str, then: Then, failed: Failed) -> None:
        from studio.review.storage import correct

        self._store(lambda ledger: correct(ledger, comment, remark, new), then, failed)

    def set_open(self, subject: "Comment | Suggestion", is_open: bool) -> None:
        """Resolves a comment or rejects a suggestion, or takes that back."""
        from studio.review.comments import Comment
        from studio.review.storage import REJECTED, WAITING, decide, resolve

        if isinstance(subject, Comment):
            self._store(lambda ledger: resolve(ledger, subject, not is_open))
        else:
            self._store(lambda ledger: decide(ledger, [subject], WAITING if is_open else REJECTED))

    def _store(self, write: Callable[[Ledger], object], then: Then = _nothing, failed: Failed | None = None) -> None:
        folder = self._session.settings.folder
        self._saver.disk.run(lambda _: write(ledger_of(folder)), lambda _: self.reload(then), failed, writes=True)

    def _once_saved(self, write: Callable[[Ledger], object]) -> None:
        """What rests on an edit is stored after it, so that no stop loses a suggestion."""
        self._saver.after_saving(lambda: None if self._saver.problems else self._store(write))

    # Suggestions.

    def accept(self, chosen: "ReviewItem | None" = None, then: Callable[[int], object] = lambda _: None) -> None:
        """Accepts one suggestion, or all that need no choice, as one step of undo. `then` is told how many."""
        session = self._session
        session.finishing_input.emit()
        before = session.workspace

        def work(_: object) -> "tuple[Workspace, int]":
            after, count = self._tracker.accepting(before, chosen)
            for old, new in zip(before.skills, after.skills, strict=True):
                hold_for_undo(old, new)
            return after, count

        def apply(after: Workspace, count: int) -> None:
            now = session.workspace
            if (now.skills, now.settings.agent) != (before.skills, before.settings.agent):
                self.accept(chosen, then)
                return
            self._edit(before, after, f"Accepted {counted(count, 'suggestion')}")
            self._survey()
            then(count)

        def start(_: None) -> None:
            self.worker.run(work, lambda made: apply(*made))
            # A task of its own, so that the step also ends if the work fails.
            self.worker.run(lambda _: None, lambda _: self._saver.after_saving_drafts(self._saver.end_step))

        self._saver.begin_step()
        self._saver.disk.run(lambda _: None, start)

    def _edit(self, before: Workspace, after: Workspace, summary: str) -> None:
        skills = zip(self._session.drafts, before.skills, after.skills, strict=True)
        edits = [SkillEdit(draft, old, new) for draft, old, new in skills if new is not old]
        if edits and (self._session.at_agent or self._session.draft not in [edit.draft for edit in edits]):
            self._session.open(edits[0].draft)  # Where Undo reaches it.
        if len(edits) == 1 and (edit := edits[0]).after:
            self._session.edit(edit.after, draft=edit.draft)
            self._session.suggestion_accepted.emit(edit.before)
        elif edits:
            self._joint.apply(summary, edits)
        old, new = vars(before.settings.agent), vars(after.settings.agent)
        if details := {key: value for key, value in new.items() if value != old[key]}:
            self._saver.update_settings(partial(_with_details, details))


def _with_details(details: dict[str, object], settings: Settings) -> Settings:
    return replace(settings, agent=replace(settings.agent, **details))  # type: ignore[arg-type]
