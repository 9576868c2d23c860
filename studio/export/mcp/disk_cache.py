"""The skills that are on disk now."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.errors import StudioError
from studio.skill.model import Skill
from studio.skill.reader import MOST_FILES, is_link, litter_reason
from studio.skill.record import is_record
from studio.skill.settings import Settings, read_settings, settings_folder
from studio.skill.workspace import find_skill_folders, read_under, root_of, settings_of

_Stamp = dict[str, tuple[int, ...]]


class SkillsOnDisk:
    """Reads a skill again only when its settings, or the size or a time of one of its files, differ."""

    def __init__(self, path: Path) -> None:
        self._root = root_of(path)
        self._known: dict[Path, tuple[_Stamp, Settings, Skill]] = {}

    def current(self) -> list[Skill]:
        if not self._root.is_dir():
            raise StudioError(f"{self._root} has been moved or deleted.")
        known = {}
        for folder, settings in settings_of(self._root, find_skill_folders(self._root)):
            stamp, earlier = _stamp(folder), self._known.get(folder)
            unchanged = earlier and earlier[:2] == (stamp, settings) and _is_sound(earlier[2])
            known[folder] = (stamp, settings, earlier[2] if earlier and unchanged else self._read(settings, folder))
        self._known = known
        return [skill for _, _, skill in known.values()]

    def still_stands(self, skill: Skill) -> bool:
        """Whether the skill's SKILL.md and choices are as they were."""
        folder = skill.folder
        stamp, settings, known = self._known.get(folder, ({}, None, None))
        with suppress(StudioError, OSError):
            paths = [
                os.path.join(folder, name) for name in os.listdir(folder) if name == skill.main_file or is_record(name)
            ]
            is_same = known == skill and all(stamp.get(path) == _version(os.lstat(path)) for path in paths)
            return is_same and settings == read_settings(settings_folder(folder, self._root))
        return False

    def _read(self, settings: Settings, folder: Path) -> Skill:
        skill = read_under(settings, folder)
        is_named = folder == self._root  # Named by itself, so it is wanted.
        return replace(skill, choices=replace(skill.choices, ticked=True)) if is_named else skill


def _is_sound(skill: Skill) -> bool:
    return not skill.unreadable and not any(file.is_outdated for file in skill.files)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _stamp(folder: Path) -> _Stamp:
    stamp: _Stamp = {}
    waiting = [str(folder)]
    with suppress(OSError):  # Reading the skill will say what is wrong.
        while waiting and len(stamp) <= MOST_FILES:
            for entry in list(os.scandir(waiting.pop())):
                stamp[entry.path] = _version(entry.stat(follow_symlinks=False))
                if entry.is_dir() and not is_link(entry) and not litter_reason(entry.name):
                    waiting.append(entry.path)
    return stamp
