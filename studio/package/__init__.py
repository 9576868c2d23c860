"""Skill + target = the exact files that ship. Checks, meters, the chat and every export read this one value."""

from dataclasses import dataclass
from functools import cached_property

from studio.documents.text import utf16_length
from studio.package.content import PLAIN_TEXT_TYPES, shipped_size, zipped_content_size
from studio.package.zip_writer import zip_size
from studio.skill.model import SKILL_FILE, LeftOutFile, Skill, SkillFile
from studio.skill.paths import TESTS_FOLDER, is_own_record
from studio.targets import Layout, Target


@dataclass(frozen=True)
class Package:
    skill: Skill
    target: Target

    @property
    def name(self) -> str:
        """The folder's name, which the checks hold to be the same as the header's."""
        return self.skill.folder.name

    @cached_property
    def main(self) -> SkillFile:
        """SKILL.md as it ships: UTF-8, no byte order mark, LF."""
        return SkillFile.holding(SKILL_FILE, self.skill.text.encode(errors="replace"))

    @cached_property
    def companions(self) -> tuple[SkillFile, ...]:
        """What ships beside SKILL.md. Get a file's shipped bytes from `content.shipped_content`."""
        return tuple(file for file in self.skill.files if not self._reason_to_leave_out(file))

    @property
    def files(self) -> tuple[SkillFile, ...]:
        return (self.main, *self.companions)

    @cached_property
    def left_out(self) -> tuple[LeftOutFile, ...]:
        held_back = [
            LeftOutFile(file.path, why) for file in self.skill.files if (why := self._reason_to_leave_out(file))
        ]
        return tuple(sorted([*held_back, *self.skill.ignored], key=lambda item: item.path))

    @cached_property
    def _respelled(self) -> set[str]:
        """What the author left out with other capitals, which on Windows is the same file."""
        return {path.lower() for path in self.skill.choices.left_out if path not in self.skill.files_by_path}

    def _reason_to_leave_out(self, file: SkillFile) -> str | None:
        if file.path in self.skill.choices.left_out or file.path.lower() in self._respelled:
            return "You or a colleague chose that"
        if is_own_record(file.path):
            return "Skill Studio’s own file"
        if file.path.lower().startswith(f"{TESTS_FOLDER}/"):
            return "Tests never ship"
        return "A second copy of the instructions" if file.path.lower() == SKILL_FILE.lower() else None

    @property
    def prefix(self) -> str:
        """What stands before each path inside the zip that holds this skill."""
        if self.target.layout.is_app:
            return f"skills/{self.name}/"
        return f"{self.name}/" if self.target.layout is Layout.ZIP_WITH_FOLDER else ""

    @cached_property
    def characters(self) -> int:
        return utf16_length(self.skill.text)

    @cached_property
    def unpacked_size(self) -> int:
        return sum(map(shipped_size, self.files))

    @cached_property
    def zipped_size(self) -> int:
        """The size of the real zip, to the byte. Only files that changed since the last call are compressed."""
        return zip_size({self.prefix + file.path: zipped_content_size(file) for file in self.files})

    def could_exceed(self, zipped_limit: int) -> bool:
        """False if the zip must fit, which spares compressing anything. Recoding to UTF-8 at most triples a text."""
        most = sum(file.size * (3 if file.suffix in PLAIN_TEXT_TYPES else 1) * 1.01 + 2000 for file in self.files)
        return most > zipped_limit
