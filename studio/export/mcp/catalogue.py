"""The skills that the MCP server offers at this moment. Only a skill that has changed is checked again."""

import json
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from studio.checks.limits import advised_size
from studio.errors import StudioError
from studio.export.mcp.entries import ServedSkill, name_in, served_skills
from studio.export.names import NamedFile
from studio.skill.model import Skill

_INDEX_SCHEMA = "https://schemas.agentskills.io/discovery/0.2.0/schema.json"
_Judged = tuple[Skill, ServedSkill | str | StudioError]


@dataclass(frozen=True)
class WithheldSkill:
    name: str
    folder: Path
    reason: str


@dataclass(frozen=True)
class Status:
    served: tuple[str, ...] = ()
    held_back: tuple[WithheldSkill, ...] = ()
    partly_served: tuple[WithheldSkill, ...] = ()
    """Served, but only clients that read the index will find them."""
    oversized: tuple[WithheldSkill, ...] = ()
    """Served, but larger than clients need accept."""
    problem: str = ""
    """Why the skills could not be read at all. Nothing is served meanwhile."""
    named: tuple[NamedFile, ...] = ()


@dataclass(frozen=True)
class CatalogueSnapshot:
    skills: Mapping[str, ServedSkill] = field(default_factory=dict)
    status: Status = Status()

    @cached_property
    def index(self) -> str:
        entries = [served.index_entry for served in self.skills.values()]
        return json.dumps({"$schema": _INDEX_SCHEMA, "skills": entries}, ensure_ascii=False)

    @cached_property
    def listing(self) -> list[dict[str, Any]]:
        return [served.listing_entry for served in self.skills.values() if served.listing_entry]


class Catalogue:
    """The skills on offer. It is safe to use from any thread, and calls its three functions from that thread."""

    def __init__(
        self,
        current_skills: Callable[[], Iterable[Skill]],
        archives: bool = False,
        on_change: Callable[[Status], None] = lambda status: None,
        still_stands: Callable[[Skill], bool] = lambda skill: False,
    ) -> None:
        """`still_stands` vouches for a skill's SKILL.md and choices, to spare a slow `current_skills` on each read."""
        self._current_skills, self._archives = current_skills, archives
        self._on_change, self._still_stands = on_change, still_stands
        self._lock = threading.Lock()
        self._looks_begun = 0
        self._judged: dict[Path, _Judged] = {}
        self._snapshot: CatalogueSnapshot | None = None

    @property
    def status(self) -> Status:
        """What was served at the latest look. It never waits."""
        return self._snapshot.status if self._snapshot else Status()

    def snapshot(self) -> CatalogueSnapshot:
        """What is served, by a look that began after this call did. Callers that wait together share one."""
        begun = self._looks_begun
        with self._lock:
            before = self._snapshot
            if before and self._looks_begun != begun:
                return before
            self._looks_begun += 1
            self._snapshot = snapshot = self._look()
            if not before or snapshot.status != before.status:
                self._on_change(snapshot.status)
            return snapshot

    def read(self, uri: str) -> bytes | None:
        """The file as it is now, if it is served now."""
        name = name_in(uri)
        known = self._snapshot.skills.get(name) if self._snapshot else None
        if known and self._still_stands(known.package.skill) and (data := known.read(uri)) is not None:
            return data
        for _ in range(2):  # Only reading a file shows a change that kept its size and time.
            if not (served := self.snapshot().skills.get(name)):
                return None
            if (data := served.read(uri)) is not None or not any(f.is_outdated for f in served.package.files):
                return data
        return None

    def _look(self) -> CatalogueSnapshot:
        try:
            skills = [skill for skill in self._current_skills() if skill.choices.ticked]
        except StudioError as error:
            return CatalogueSnapshot(status=Status(problem=str(error)))
        changed = [skill for skill in skills if not self._is_judged(skill)]
        verdicts = zip(changed, served_skills(changed, self._archives), strict=True)  # Together, to use every core.
        earlier, new = self._judged, {skill.folder: (skill, verdict) for skill, verdict in verdicts}
        self._judged = {skill.folder: new.get(skill.folder) or earlier[skill.folder] for skill in skills}
        if self._snapshot and not self._snapshot.status.problem and earlier == self._judged:
            return self._snapshot
        return _snapshot_of(list(self._judged.values()))

    def _is_judged(self, skill: Skill) -> bool:
        known, verdict = self._judged.get(skill.folder, (None, None))
        return (known is skill or known == skill) and not isinstance(verdict, StudioError)


def _snapshot_of(judged: list[_Judged]) -> CatalogueSnapshot:
    uses = Counter(skill.folder.name for skill, _ in judged)
    skills: dict[str, ServedSkill] = {}
    held_back, partly_served, oversized = [], [], []
    for skill, verdict in judged:
        name = skill.folder.name
        if not isinstance(verdict, ServedSkill):
            held_back.append(WithheldSkill(name, skill.folder, str(verdict)))
        elif uses[name] > 1:
            reason = f"{uses[name]} skills are called {name}, and a server can offer only one."
            held_back.append(WithheldSkill(name, skill.folder, f"{reason} Rename or untick the rest."))
        else:
            skills[name] = verdict
            if verdict.unlisted_because:
                partly_served.append(WithheldSkill(name, skill.folder, verdict.unlisted_because))
            oversized += [WithheldSkill(name, skill.folder, found.message) for found in advised_size(verdict.package)]
    named = tuple(file for served in skills.values() for file in served.named)
    status = Status(tuple(skills), tuple(held_back), tuple(partly_served), tuple(oversized), named=named)
    return CatalogueSnapshot(skills, status)
