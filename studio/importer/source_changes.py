"""Notices that the file a skill was made from has changed."""

import hashlib
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from studio.importer.network_paths import may_look_at
from studio.skill.model import Skill
from studio.skill.source_record import Origin, usable_origins
from studio.wording import listed


def changed_sources(skill: Skill) -> list[Origin]:
    """The sources that differ from when they were imported. One that is out of reach counts as unchanged."""
    return [origin for origin in usable_origins(skill) if _has_changed(origin)]


def _has_changed(origin: Origin) -> bool:
    if not may_look_at(origin.path):
        return False
    path = Path(origin.path)
    try:
        status = path.stat()
        if (status.st_size, status.st_mtime_ns) == (origin.size, origin.modified) or not path.is_file():
            return False
        return status.st_size != origin.size or _digest(path, status.st_mtime_ns) != origin.digest
    except (OSError, ValueError):
        return False


@lru_cache(maxsize=256)
def _digest(path: Path, modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class OutdatedSkill(NamedTuple):
    """A source that has changed, and the skills made from it."""

    origin: Origin
    skills: list[Skill]

    @property
    def message(self) -> str:
        names, verb = listed([skill.name for skill in self.skills]), "was" if len(self.skills) == 1 else "were"
        return f"{self.origin.name} has changed since {names} {verb} made from it."


def outdated(skills: Iterable[Skill]) -> list[OutdatedSkill]:
    """The changed sources of `skills`, each edition once."""
    found: dict[tuple[str, str], OutdatedSkill] = {}
    for skill in skills:
        for origin in changed_sources(skill):
            found.setdefault((origin.path, origin.digest), OutdatedSkill(origin, [])).skills.append(skill)
    return list(found.values())
