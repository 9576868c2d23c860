"""A skill that is open for editing: its latest value, what is on disk, and the steps between for undo."""

import time
from dataclasses import dataclass, replace
from enum import Enum, auto

from studio.documents.splice import Splice
from studio.skill.changes import Change, changed_paths, content_of, rebased
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.saving import SaveResult

_PAUSE_THAT_ENDS_A_STEP, _LONGEST_STEP = 1.0, 5.0
_MOST_STEPS, _MOST_BYTES = 2000, 100_000_000


class Stage(Enum):
    """What a joint step does to one of its skills."""

    CREATE = auto()
    EDIT = auto()
    REMOVE = auto()


@dataclass(frozen=True, eq=False)
class JointStep:
    """One thing that the author did to several skills, which is undone as a whole."""

    summary: str
    stages: tuple[tuple["Draft", Stage], ...]
    """In the order of saving: a skill that gains text comes before the one that loses it."""


@dataclass
class _Step:
    change: Change
    typing_in: str = ""
    began: float = 0
    ended: float = 0
    joint: JointStep | None = None


class Draft:
    def __init__(self, skill: Skill) -> None:
        self.saved = skill
        self.skill = skill
        self.keep_saved = True
        """What is on disk should go into the history before the next save replaces it."""
        self._done: list[_Step] = []
        self._undone: list[_Step] = []

    @property
    def unsaved(self) -> bool:
        return self.skill is not self.saved and self.skill != self.saved

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    @property
    def has_edited_content(self) -> bool:
        """Whether a step that can be undone changed a file or the instructions, and not only the details above them."""
        start = self.skill.body_start
        return any(step.change.files or (step.change.text and step.change.text.new_end > start) for step in self._done)

    def next_joint(self, backwards: bool) -> JointStep | None:
        """What the next step to undo, or else to redo, is a part of."""
        steps = self._done if backwards else self._undone
        return steps[-1].joint if steps else None

    def lift(self, joint: JointStep) -> bool:
        """Makes a joint step the next to undo, if the edits since then have touched other things."""
        if (place := next((n for n, step in enumerate(self._done) if step.joint is joint), None)) is None:
            return False
        lifted, passed = self._done[place].change, []
        for step in self._done[place + 1 :]:
            if not (swapped := lifted.swapped_with(step.change)):
                return False
            earlier, lifted = swapped
            passed.append(_Step(earlier, joint=step.joint))
        if passed:
            self._done[place:] = [*passed, _Step(lifted, joint=joint)]
        return True

    def edit(self, edited: Skill, typing_in: str = "", joint: JointStep | None = None) -> bool:
        """Takes an edit, and says if it changed anything. A run of typing in the place `typing_in` is one step."""
        change, now = Change.between(self.skill, edited), time.monotonic()
        if not change and not joint:
            return False
        last = self._done[-1] if self._done and not self._undone else None
        continues = last and now - last.ended < _PAUSE_THAT_ENDS_A_STEP and now - last.began < _LONGEST_STEP
        if last and continues and typing_in and last.typing_in == typing_in:
            last.change, last.ended = self._joined(last.change, change, edited), now
        else:
            self._push(_Step(change, typing_in, now, now, joint))
        self.skill = change.apply(self.skill) if change.files else replace(edited, files=self.skill.files)
        self.keep_saved |= bool(change.files) and not typing_in
        return True

    def _joined(self, first: Change, second: Change, edited: Skill) -> Change:
        text = Splice.between(first.text.inverse().apply(self.skill.text), edited.text)
        files = {path: (first.files.get(path, pair)[0], pair[1]) for path, pair in second.files.items()}
        return Change(text, {**first.files, **files}, {**first.attributes, **second.attributes})

    def _push(self, step: _Step) -> None:
        self._undone.clear()
        self._done.append(step)
        while len(self._done) > _MOST_STEPS or (
            step.change.files and len(self._done) > 1 and sum(s.change.size for s in self._done) > _MOST_BYTES
        ):
            del self._done[0]

    def undo(self) -> Change | None:
        return self._move(self._done, self._undone)

    def redo(self) -> Change | None:
        return self._move(self._undone, self._done)

    def _move(self, source: list[_Step], goal: list[_Step]) -> Change | None:
        if not source:
            return None
        step = source.pop()
        change = step.change.inverse()
        goal.append(_Step(change, joint=step.joint))
        self.skill = change.apply(self.skill)
        return change

    def forget_steps(self) -> None:
        self._done.clear()
        self._undone.clear()

    def adopt(self, sent: Skill, result: SaveResult) -> None:
        """Take on what is on disk after `sent` was saved, keeping whatever has been typed since."""
        if changed_paths(sent, self.skill) & result.changed_outside:
            # Keep the old picture of those files, so that the next save finds the clash.
            self.saved = replace(self.saved, folder=result.on_disk.folder)
            return
        self._become(rebased(self.skill, sent, result.on_disk), result.changed_outside)
        self.saved = result.on_disk

    def settle(self, on_disk: Skill, paths: list[str], keep_mine: bool) -> None:
        """End a clash over `paths`. Changes on either side to other files stay."""
        merged = rebased(self.skill, self.saved, on_disk)
        if not keep_mine:
            theirs = {path: content_of(on_disk, path) for path in paths if path != SKILL_FILE}
            merged = merged.with_files(theirs).with_text(on_disk.text if SKILL_FILE in paths else merged.text)
        self._become(merged, frozenset(changed_paths(self.saved, on_disk)))
        self.saved = on_disk

    def _become(self, skill: Skill, changed_outside: frozenset[str]) -> None:
        if any(changed_outside & step.change.files.keys() for step in (*self._done, *self._undone)):
            self.forget_steps()  # Undoing them would overwrite the other program's work.
        if skill.text != self.skill.text:
            self._push(_Step(Change(Splice.between(self.skill.text, skill.text), {}, {})))
        if skill.unreadable or self.skill.unreadable:
            self.forget_steps()
        self.keep_saved |= bool(changed_outside)
        self.skill = skill
