"""Notices text that is pasted from one skill into another, where a copy would go stale.

After a cut it completes the move, with the text's files, tests and link to its source. After a copy it offers to.
"""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from studio.documents.splice import Splice
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.notices import Choices, Notices
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.joint_edits import SkillEdit
from studio.ui.state.session import hold_for_undo
from studio.ui.tasks import Worker, ignore

if TYPE_CHECKING:
    from studio.organise.pasted import Paste

_TOPIC = "pasted"
_MORE_THAN_TYPING = 30


class _Cut(NamedTuple):
    draft: Draft
    before: Skill
    path: str


class _Found(NamedTuple):
    giver: Draft
    receiver: Draft
    paste: "Paste"
    cut: _Cut | None


class PasteWatcher(QObject):
    def __init__(self, owner: QWidget, context: WorkspaceContext, notices: Notices) -> None:
        super().__init__(owner)
        self._owner, self._context, self._session, self._notices = owner, context, context.session, notices
        self._cut: _Cut | None = None
        self._worker = Worker(self)
        self._session.text_edited.connect(self._look)
        self._session.opened.connect(self._withdraw)
        self._session.agent_opened.connect(self._withdraw)
        self._session.erased.connect(self._forget_cut)

    def _withdraw(self) -> None:
        self._notices.post(_TOPIC)

    def _forget_cut(self) -> None:
        self._cut = None

    def _look(self, before: Skill) -> None:
        session, path = self._session, self._session.path
        if len(session.drafts) < 2 or not path.endswith(".md"):
            return
        old, new = before.text_of(path) or "", session.text or ""
        splice = Splice.between(old, new)
        if len(splice.new) < _MORE_THAN_TYPING:
            self._cut = _Cut(session.current, before, path) if len(splice.old) >= _MORE_THAN_TYPING else self._cut
            return
        receiver, skill, cut = session.current, session.skill, self._cut
        others = {draft: draft.skill for draft in session.drafts if draft is not receiver}

        def find(progress: Progress) -> _Found | None:
            from studio.organise.pasted import find_paste, inserted_text

            text = inserted_text(old, new)
            # A cut that has been undone leaves the text where it was, so the paste is a copy.
            for draft, other in others.items():
                progress("Looking", 0, 0)
                if paste := find_paste(text, other, skill, path):
                    return _Found(draft, receiver, paste, None)
            paste = find_paste(text, cut.before, skill, path) if cut and cut.draft in others else None
            return _Found(cut.draft, receiver, paste, cut) if cut and paste else None

        self._worker.run_latest(find, self._respond, ignore)

    def _respond(self, found: _Found | None) -> None:
        if found and found.cut:
            self._cut = None
            self._move(found)
        elif found:
            message = (
                f"{skill_title(found.giver.skill)} has this text too. "
                "With two copies, one may be changed or updated while the other goes out of date."
            )
            choices: Choices = {"Move it here instead": partial(self._move, found), "Keep both": self._withdraw}
            self._notices.post(_TOPIC, message, choices)

    def _move(self, found: _Found) -> None:
        giver, receiver, target = found.giver.skill, found.receiver.skill, self._session.target
        self._withdraw()

        def work(progress: Progress) -> tuple[str, list[SkillEdit]]:
            from studio.organise.moves import move_pasted
            from studio.organise.pasted import found_again

            paste = found_again(found.paste, found.cut.before if found.cut else giver, receiver)
            moved = move_pasted(paste, target, giver if found.cut else None, progress)
            pairs = (found.receiver, receiver, moved.receiver), (found.giver, giver, moved.giver)
            edits = [SkillEdit(draft, old, hold_for_undo(old, new)) for draft, old, new in pairs]
            is_needed = (moved.giver, moved.receiver) != (giver, receiver)
            return moved.summary(f"Moved here from {skill_title(giver)}"), edits if is_needed else []

        def apply(worked: tuple[str, list[SkillEdit]]) -> None:
            summary, edits = worked
            if edits:
                self._context.joint.apply(*worked, partial(self._notices.post, _TOPIC, summary, {"OK": self._withdraw}))

        run_with_progress(self._owner, "Moving", work, apply)
