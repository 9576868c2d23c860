"""Tells, without reading a file, whether another program has changed a workspace."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from studio.progress import give_way
from studio.skill.reader import LEDGER_FOLDER, WORKSPACE_FILE, is_link, litter_reason


class Stamps(NamedTuple):
    """For each folder, a number that changes when one of its files does."""

    skills: Mapping[str, int]
    records: Mapping[str, int]

    def differ_outside(self, earlier: "Stamps", folder: Path | None) -> bool:
        """Whether the skills or their settings have changed, other than in the skill in `folder`."""
        changed = self.skills.items() ^ earlier.skills.items()
        return any(not folder or not Path(path).is_relative_to(folder) for path, _ in changed)


def stamps_of(root: Path, home: Path) -> Stamps:
    """`home` has the workspace file and the ledger, and is `root` or above it."""
    skills = _stamps_under(root)
    with suppress(OSError):
        skills[WORKSPACE_FILE] = (home / WORKSPACE_FILE).stat().st_mtime_ns
    return Stamps(skills, _stamps_under(home / LEDGER_FOLDER))


def _stamps_under(top: Path) -> dict[str, int]:
    stamps, waiting = {}, [str(top)]
    while waiting:
        give_way()
        folder, files = waiting.pop(), set()
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    status = entry.stat(follow_symlinks=False)
                    files.add((entry.name, status.st_size, status.st_mtime_ns))
                elif not litter_reason(entry.name) and not is_link(entry):
                    waiting.append(entry.path)
            stamps[folder] = hash(frozenset(files))
    return stamps
