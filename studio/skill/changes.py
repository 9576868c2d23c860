"""The difference between two values of a skill, as something that can be applied, undone and saved."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from studio.documents.splice import Splice
from studio.skill.model import SKILL_FILE, Skill

_ATTRIBUTES = ("folder", "main_file", "choices")


@dataclass(frozen=True)
class Change:
    """One edit to a skill, with enough of what it replaced to undo it."""

    text: Splice
    files: Mapping[str, tuple[bytes | None, bytes | None]]
    """Content before and after, held here because the file may be gone from the disk by the time of an undo."""
    attributes: Mapping[str, tuple[Any, Any]]

    @staticmethod
    def between(before: Skill, after: Skill) -> "Change":
        files = {path: (content_of(before, path), content_of(after, path)) for path in changed_files(before, after)}
        attributes = {name: (getattr(before, name), getattr(after, name)) for name in _ATTRIBUTES}
        return Change(
            Splice.between(before.text, after.text),
            {path: pair for path, pair in files.items() if pair[0] != pair[1]},
            {name: pair for name, pair in attributes.items() if pair[0] != pair[1]},
        )

    def __bool__(self) -> bool:
        return bool(self.text or self.files or self.attributes)

    @property
    def size(self) -> int:
        contents = [self.text.old, self.text.new, *(data for pair in self.files.values() for data in pair if data)]
        return sum(len(content) for content in contents)

    def apply(self, skill: Skill) -> Skill:
        attributes = {name: after for name, (_, after) in self.attributes.items()}
        if "choices" in attributes:  # A colleague may have left out a file since.
            attributes["choices"] = skill.choices.with_change(*self.attributes["choices"])
        edited = replace(skill, text=self.text.apply(skill.text), **attributes)
        return edited.with_files({path: after for path, (_, after) in self.files.items()})

    def swapped_with(self, later: "Change") -> "tuple[Change, Change] | None":
        """`later` as it would be if it had come first, and then this one. None if they touch the same thing."""
        if self.files.keys() & later.files.keys() or self.attributes.keys() & later.attributes.keys():
            return None
        own, other = self.text, later.text
        if not own or not other:
            return later, self
        if other.start >= own.new_end:
            return replace(later, text=replace(other, start=other.start - len(own.new) + len(own.old))), self
        if other.old_end <= own.start:
            return later, replace(self, text=replace(own, start=own.start + len(other.new) - len(other.old)))
        return None

    def inverse(self) -> "Change":
        return Change(
            self.text.inverse(),
            {path: (after, before) for path, (before, after) in self.files.items()},
            {name: (after, before) for name, (before, after) in self.attributes.items()},
        )


def content_of(skill: Skill, path: str) -> bytes | None:
    """The bytes of a file other than SKILL.md, or None if the skill has no such file."""
    return skill.files_by_path[path].read() if path in skill.files_by_path else None


def changed_files(before: Skill, after: Skill) -> set[str]:
    """The paths other than SKILL.md that may differ, judged without reading any file."""
    return set() if before.files is after.files else {file.path for file in set(before.files) ^ set(after.files)}


def changed_paths(before: Skill, after: Skill) -> set[str]:
    return changed_files(before, after) | ({SKILL_FILE} if before.text != after.text else set())


def rebased(edited: Skill, base: Skill, onto: Skill) -> Skill:
    """`onto` with everything in which `edited` differs from `base`. Where both changed a file, `edited` wins."""
    files = {path: content_of(edited, path) for path in changed_files(base, edited)}
    differing = {n: getattr(edited, n) for n in (*_ATTRIBUTES, "text") if getattr(edited, n) != getattr(base, n)}
    if "choices" in differing:
        differing["choices"] = onto.choices.with_change(base.choices, edited.choices)
    return replace(onto, **differing).with_files(files) if differing or files else onto
