"""Finds the file that a skill was made from, and notices that it has changed or gone."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from studio.importer.network_paths import may_look_at
from studio.importer.seen_editions import note_as_seen, was_seen
from studio.skill.model import Skill
from studio.skill.source_record import Edition, Origin, origins_of, usable_origins, with_origins
from studio.skill.titles import skill_title
from studio.wording import counted, listed

_MOST_FOLDERS_UP = 3


def with_relative_paths(skill: Skill) -> Skill:
    """The skill, with the way from its folder to each source that was read since it was last saved."""
    if not skill.folder.is_absolute() or not usable_origins(skill):
        return skill
    origins = origins_of(skill)
    placed = tuple(replace(o, relative=o.relative or relative_path(skill, o.path)) for o in origins)
    return skill if placed == origins else with_origins(skill, placed)


def relative_path(skill: Skill, path: str) -> str:
    with suppress(ValueError):  # It is on another drive.
        return Path(os.path.relpath(path, skill.folder)).as_posix() if Path(path).is_absolute() else ""
    return ""


def find_file(skill: Skill, edition: Edition) -> Path | None:
    """Where a source is now. One that was moved or copied along with the skill comes before the one at the old path."""
    return next((path for path in _places(skill.folder, edition) if os.path.isfile(path)), None)


def _places(folder: Path, edition: Edition) -> Iterator[Path]:
    # Neither a drive nor a root, so that no record can lead from the skill's own disk to a network share.
    if edition.relative and not re.search(r"^/|[\\:]", edition.relative):
        yield Path(os.path.normpath(folder / edition.relative))
    if may_look_at(edition.path):
        yield Path(edition.path)
    # A record without a relative path, or of a skill that has also moved within its workspace.
    steps = [step for step in re.split(r"[\\/]", edition.path)[1:] if step and ":" not in step]
    for start in range(len(steps)):
        yield from (above.joinpath(*steps[start:]) for above in folder.parents[:_MOST_FOLDERS_UP])


def changed_file(skill: Skill, origin: Origin) -> Path | None:
    """The file of this source that differs from when it was read, if one does. The master comes before a copy."""
    found = ((edition, find_file(skill, edition)) for edition in origin.watched)
    return next((path for edition, path in found if path and _differs(path, edition)), None)


def missing_sources(skill: Skill) -> list[Origin]:
    """The sources that cannot be watched from here. A copy that was used once need not stay."""
    return [origin for origin in usable_origins(skill) if not find_file(skill, origin.watched[0])]


def _differs(path: Path, edition: Edition) -> bool:
    try:
        status = path.stat()
        is_untouched = (status.st_size, status.st_mtime_ns) == (edition.size, edition.modified)
        if is_untouched or (status.st_size == edition.size and _digest(path, status.st_mtime_ns) == edition.digest):
            note_as_seen(edition.digest)
            return False
        # A colleague has a later edition than this one, and updating from it would take their update back.
        return status.st_mtime_ns >= edition.modified or was_seen(edition.digest)
    except OSError:
        return False


@lru_cache(maxsize=256)
def _digest(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class OutdatedSkill(NamedTuple):
    """A source that has changed or is missing, and the skills made from it."""

    origin: Origin
    file: Path | None
    """The file that has changed. None if the source is missing."""
    skills: list[Skill]

    @property
    def message(self) -> str:
        titles, verb = [skill_title(skill) for skill in self.skills], "was" if len(self.skills) == 1 else "were"
        names = counted(len(titles), "skill") if titles[2:] else listed(titles)  # Titles have commas of their own.
        if self.file:
            return f"{self.file.name} has changed since {names} {verb} made from it."
        return f"{self.origin.watched[0].name} cannot be found, so changes to it do not reach {names}."


def outdated(skills: Iterable[Skill]) -> list[OutdatedSkill]:
    """The changed sources of `skills`, each edition once."""
    files = ((skill, origin, changed_file(skill, origin)) for skill in skills for origin in usable_origins(skill))
    return _by_edition(found for found in files if found[2])


def unwatched(skills: Iterable[Skill]) -> list[OutdatedSkill]:
    """The missing sources of `skills`, each edition once."""
    return _by_edition((skill, origin, None) for skill in skills for origin in missing_sources(skill))


def changed_or_missing(skills: Sequence[Skill]) -> list[OutdatedSkill]:
    """The sources that an author should hear of. One that only a colleague has is not missing."""
    missing = (gone for gone in unwatched(skills) if gone.origin.path != gone.origin.name)
    return [*outdated(skills), *(gone for gone in missing if was_seen(gone.origin.watched[0].digest))]


def _by_edition(sources: Iterable[tuple[Skill, Origin, Path | None]]) -> list[OutdatedSkill]:
    found: dict[tuple[str, str], OutdatedSkill] = {}
    for skill, origin, file in sources:
        found.setdefault((origin.path, origin.digest), OutdatedSkill(origin, file, [])).skills.append(skill)
    return list(found.values())
