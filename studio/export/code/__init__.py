"""Skills as source code for Agent Framework: a project for a package feed, or an inline skill to paste."""

import re
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from studio.checks import first_obstacles
from studio.checks.finding import Severity
from studio.errors import StudioError
from studio.export import Export, handover_target
from studio.export.code import csharp, python
from studio.export.code.literals import quoted
from studio.export.code.skill_parts import MARK, SPARE_FOLDER, SkillParts, parts_of
from studio.export.plan import Content, ExportPlan, Folder
from studio.package import Package
from studio.skill.model import Skill

_Outputs = dict[str, Content | Folder | None]
_CHECKSUM = re.compile(rf"{MARK} \((\w{{8}})\)".encode())


@dataclass(frozen=True)
class Language:
    id: str
    title: str
    comment: str
    project: Callable[[SkillParts], dict[str, str]]
    inline: Callable[[SkillParts], str]


LANGUAGES = {
    "python": Language("python", "Python", "#", python.project, python.inline),
    "csharp": Language("csharp", "C#", "//", csharp.project, csharp.inline),
}


@dataclass(frozen=True)
class InlineCode:
    text: str
    notes: tuple[str, ...]
    """What the code leaves out."""


def inline_code(skill: Skill, language: Language, accepted_rules: Collection[str] = ()) -> InlineCode:
    package = Package(skill, handover_target())
    if obstacle := first_obstacles([package], accepted_rules)[0]:
        raise StudioError(f"{package.name} cannot be handed on yet. {obstacle.message}")
    parts = parts_of(package)
    comments = "".join(f"{language.comment} {quoted(note)[1:-1]}\n" for note in parts.notes)
    return InlineCode(comments + language.inline(parts), tuple(parts.notes))


def plan_code(export: Export, language: Language, destination: Path) -> ExportPlan:
    """A project for each skill of `prepare_handover`'s export, to be written by `write_export`."""
    if errors := [finding for finding in export.report.blocking() if finding.severity is Severity.ERROR]:
        raise StudioError(f"Nothing was exported. {errors[0].message}")

    def lay_out(destination: Path) -> ExportPlan:
        outputs: _Outputs = {}
        notes: list[str] = []
        for package in export.packages:
            project, remarks = _project(parts_of(package), language, destination)
            outputs |= project
            notes += [f"{package.name}: {remark}" for remark in remarks]
        return ExportPlan(destination, outputs, notes)

    return export.plan(destination, lay_out)


def _project(parts: SkillParts, language: Language, destination: Path) -> tuple[_Outputs, list[str]]:
    """One skill's project and its notes. It goes file by file, so that whatever a developer has added stays."""
    folder = f"{parts.name}-{language.id}"
    files, notes = language.project(parts), parts.notes
    spare = {file.path: file for file in (*parts.scripts, *parts.binaries)}
    if spare:
        notes.append(f"Copies are in {folder}/{SPARE_FOLDER}, which is not built into the package.")
        files["README.md"] += "\n## Not in the package\n\n" + "\n\n".join(notes) + "\n"
    there = destination / folder
    source_path, *others = files
    source = there / source_path
    files |= {path: files[path].replace(MARK, f"{MARK} ({_checksum(files[path].encode())})", 1) for path in others}
    if _is_taken_over(source) or (not source.exists() and (there / SPARE_FOLDER).exists()):
        raise StudioError(f"{there} holds someone else’s code, so it was kept. Choose another folder.")
    kept = [path for path in files if _is_taken_over(there / path)]
    notes += [
        f"{path} has been taken over by a developer, so it was kept. Delete it to get a new one." for path in kept
    ]
    outputs: _Outputs = {f"{folder}/{path}": text.encode() for path, text in files.items() if path not in kept}
    return outputs | {f"{folder}/{SPARE_FOLDER}": Folder(spare) if spare else None}, notes


def _is_taken_over(path: Path) -> bool:
    """Whether a file is not marked as generated, or has changed since the checksum in its mark was made."""
    if not path.exists():
        return False
    first_line = (data := path.read_bytes()).partition(b"\n")[0]
    stated = _CHECKSUM.search(first_line)
    return stated[1].decode() != _checksum(data) if stated else MARK.encode() not in first_line


def _checksum(data: bytes) -> str:
    """Of all but the first line, whichever line breaks git has given it."""
    lines = data.splitlines()[1:]
    return f"{zlib.crc32(b' '.join(lines)):08x}"
