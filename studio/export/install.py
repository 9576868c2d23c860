"""Copies skills to where a coding agent on this computer looks for them, showing first what would be replaced."""

import difflib
import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from studio.documents.text import decode
from studio.errors import StudioError, explained
from studio.export import Export, plan_folders, write_export
from studio.export.plan import ExportPlan, files_under
from studio.package import Package
from studio.package.content import shipped_content
from studio.progress import Progress, silently
from studio.skill.export_record import EXPORT_RECORD, read_export_record
from studio.skill.reader import litter_reason

AGENT_FOLDERS = {"agents": ".agents/skills", "claude": ".claude/skills", "github": ".github/skills"}
_LARGEST_COMPARED = 200_000


class FileStatus(StrEnum):
    ADDED = "added"
    CHANGED = "changed"
    REMOVED = "removed"


@dataclass(frozen=True)
class InstalledFileChange:
    path: str
    change: FileStatus
    lines: str = ""
    """A unified diff, for a changed text that is short enough to read."""


@dataclass(frozen=True)
class SkillInstall:
    name: str
    is_new: bool
    differences: tuple[InstalledFileChange, ...]
    """Differences from the copy that is there. Empty for a new skill, or for one that is up to date."""


@dataclass(frozen=True)
class Install:
    export: Export
    plan: ExportPlan
    skills: tuple[SkillInstall, ...]

    @property
    def replaced(self) -> list[SkillInstall]:
        return [skill for skill in self.skills if skill.differences]


def skills_folder(project: Path, agent_folder: str) -> Path:
    """Where skills go, whether the author picked the project or an agent's folder in it."""
    for known in AGENT_FOLDERS.values():
        if project.match(known):
            return project
        if project.name == Path(known).parent.name:
            return project / Path(known).name
    return project / agent_folder


def plan_install(export: Export, destination: Path) -> Install:
    """What installing an export from `prepare_handover` would change. Nothing is touched."""
    plan = export.plan(destination, lambda folder: plan_folders(export.packages, folder))
    with explained(f"read {plan.destination}"):
        skills = tuple(_compared(package, plan.destination / package.name) for package in export.packages)
    # A workspace hides the folders in the record, so one that was there before never goes into it.
    record = read_export_record(plan.destination)
    record = replace(record, folders=tuple(sorted({*record.folders, *(s.name for s in skills if s.is_new)})))
    outputs = {skill.name: plan.outputs[skill.name] for skill in skills if skill.is_new or skill.differences}
    if any(skill.is_new for skill in skills):
        outputs[EXPORT_RECORD] = record.to_bytes()
    return Install(export, replace(plan, outputs=outputs), skills)


def write_install(install: Install, accepted_rules: Collection[str] = (), progress: Progress = silently) -> None:
    """Installs the skills, once the author has seen and agreed to `install.replaced`."""
    destination = install.plan.destination
    if plan_install(install.export, destination).skills != install.skills:
        raise StudioError(f"{destination} has changed since it was compared, so nothing was installed. Try again.")
    write_export(install.export, install.plan, accepted_rules, progress)


def _compared(package: Package, folder: Path) -> SkillInstall:
    there = {path.partition("/")[2] for path in files_under(folder.parent, folder.name)}
    return SkillInstall(package.name, not there, tuple(_differences(package, folder, there)) if there else ())


def _differences(package: Package, folder: Path, there: set[str]) -> Iterator[InstalledFileChange]:
    found = []
    for file in package.files:
        if file.path not in there:
            found.append(InstalledFileChange(file.path, FileStatus.ADDED))
        elif os.path.islink(path := folder / file.path) or not path.is_file():
            found.append(InstalledFileChange(file.path, FileStatus.CHANGED))
        elif (old := path.read_bytes()) != (new := shipped_content(file)):
            found.append(InstalledFileChange(file.path, FileStatus.CHANGED, _changed_lines(old, new)))
    extra = sorted(there - {file.path for file in package.files})
    # What a script leaves behind when it runs is no reason to replace a copy, but is listed if that is replaced.
    if found or not all(any(map(litter_reason, path.split("/"))) for path in extra):
        yield from (*found, *(InstalledFileChange(path, FileStatus.REMOVED) for path in extra))


def _changed_lines(old: bytes, new: bytes) -> str:
    if max(len(old), len(new)) > _LARGEST_COMPARED or None in (texts := [decode(old), decode(new)]):
        return ""
    before, after = ((text or "").splitlines() for text in texts)
    lines = "\n".join(difflib.unified_diff(before, after, "installed", "new", lineterm=""))
    return lines or "Only the line endings or the encoding differ."
