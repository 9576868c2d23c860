"""The skills that are on disk now. A skill is read again only when the size or time of one of its files differs."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from studio.errors import StudioError
from studio.skill.model import Choices, Skill
from studio.skill.reader import MOST_FILES, WORKSPACE_FILE, is_link, litter_reason, read_skill
from studio.skill.settings import Settings, read_settings, settings_folder
from studio.skill.workspace import find_skill_folders, root_of

_Stamp = dict[str, tuple[int, int]]


class SkillsOnDisk:
    def __init__(self, path: Path) -> None:
        self._root = root_of(path)
        self._known: dict[Path, tuple[_Stamp, Skill]] = {}

    def current(self) -> list[Skill]:
        if not self._root.is_dir():
            raise StudioError(f"{self._root} has been moved or deleted.")
        settings_above = cache(self._settings_for)  # Skills side by side share the search upwards.
        known = {}
        for folder in find_skill_folders(self._root):
            stamp = _stamp(folder)
            has_its_own = folder == self._root or os.path.isfile(os.path.join(folder, WORKSPACE_FILE))
            choices = self._choices(folder, settings_above(folder if has_its_own else folder.parent))
            earlier = self._known.get(folder)
            unchanged = earlier and earlier[0] == stamp and earlier[1].choices == choices and not earlier[1].unreadable
            known[folder] = earlier if earlier and unchanged else (stamp, read_skill(folder, choices))
        self._known = known
        return [skill for _, skill in known.values()]

    def still_stands(self, skill: Skill) -> bool:
        folder = skill.folder
        stamp, known = self._known.get(folder, ({}, None))
        main = os.path.join(folder, skill.main_file)
        with suppress(StudioError, OSError):
            choices = self._choices(folder, self._settings_for(folder))
            return known == skill and choices == skill.choices and stamp.get(main) == _version(os.lstat(main))
        return False

    def _choices(self, folder: Path, settings: Settings) -> Choices:
        choices = settings.choices_for(folder)
        return replace(choices, ticked=True) if folder == self._root else choices  # Named by itself, so it is wanted.

    def _settings_for(self, folder: Path) -> Settings:
        return read_settings(settings_folder(folder, self._root))


def _version(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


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
