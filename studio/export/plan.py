"""What an export will write and remove, known before anything is touched."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.errors import StudioError
from studio.package import Package
from studio.package.content import shipped_content
from studio.skill.model import SkillFile
from studio.skill.workspace import is_skill_folder

Content = bytes | SkillFile
CONTENTS_SHEET = "contents-sheet.html"
SHEET_MARK = '<meta name="generator" content="Skill Studio">'

_OUR_SHEET = re.compile(f"{SHEET_MARK}|>Exported on [^<]+ with Skill Studio 0.[12]".encode())  # Up to 0.2, no mark.


@dataclass(frozen=True)
class Archive:
    entries: Mapping[str, Content]
    size_limit: int | None = None


@dataclass(frozen=True)
class Folder:
    """Replaces whatever folder is there, whole."""

    entries: Mapping[str, Content]
    over_others_work: bool = False
    """What is there did not come from an earlier export."""


@dataclass(frozen=True)
class ExportPlan:
    destination: Path
    outputs: Mapping[str, Content | Archive | Folder | None]
    """By path below the destination. None removes what is there."""
    notes: Sequence[str] = ()

    def losses(self) -> list[str]:
        """Files in the destination that will be gone afterwards, and other people's that will be overwritten."""
        lost = []
        for path, output in self.outputs.items():
            if output is None or isinstance(output, Folder):
                lost += [file for file in files_under(self.destination, path) if not self._survives(file, path, output)]
        return sorted(lost)

    def _survives(self, file: str, folder: str, output: Folder | None) -> bool:
        new = output.entries.get(file.removeprefix(f"{folder}/")) if output else None
        if not output or new is None:
            return False
        return not output.over_others_work or content_of(new) == (self.destination / file).read_bytes()


def without_earlier_sheet(plan: ExportPlan) -> ExportPlan:
    """It would stand beside files that it does not describe. Someone else's file of that name stays."""
    sheet = plan.destination / CONTENTS_SHEET
    is_ours = sheet.is_file() and not sheet.is_symlink() and _OUR_SHEET.search(sheet.read_bytes())
    return replace(plan, outputs={**plan.outputs, CONTENTS_SHEET: None}) if is_ours else plan


def content_of(content: Content) -> bytes:
    return content if isinstance(content, bytes) else shipped_content(content)


def entries_of(package: Package, prefix: str = "") -> dict[str, Content]:
    return {prefix + file.path: file for file in package.files}


def files_under(root: Path, path: str) -> list[str]:
    top = root / path
    if top.is_file() or top.is_symlink():
        return [path]
    return [(Path(folder) / name).relative_to(root).as_posix() for folder, _, names in os.walk(top) for name in names]


def skill_folders(
    destination: Path, folders: Mapping[str, Package], earlier: Sequence[str]
) -> dict[str, Folder | None]:
    """A folder for each skill, and the removal of `earlier` ones that this export no longer has."""
    for path in folders:
        there = destination / path
        if there.exists() and path not in earlier and not is_skill_folder(there) and files_under(destination, path):
            raise StudioError(f"{there} is already there and is not a skill, so it was kept. Choose another folder.")
    stale = [path for path in earlier if path not in folders and is_skill_folder(destination / path)]
    return dict.fromkeys(stale) | {
        path: Folder(entries_of(package), path not in earlier) for path, package in folders.items()
    }
