"""`skill-studio.yaml`: the target, the agent's details, and the author's choices about each skill.

It is decoded by hand, since it is read at every start, and importing pydantic would add about 0.1 s.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from threading import Lock
from typing import Any

import yaml

from studio.documents.text import decode
from studio.errors import StudioError, explained
from studio.skill.model import Choices
from studio.skill.reader import WORKSPACE_FILE
from studio.store.files import write_file

FORMAT = 1
_LARGEST_FILE = 5_000_000
_CHOICE_LISTS = ("left_out", "dismissed", "from_server")
_WRITING = Lock()


@dataclass(frozen=True)
class AgentDetails:
    name: str = ""
    description: str = ""
    instructions: str = ""
    starters: tuple[str, ...] = ()
    publisher: str = ""
    website: str = ""
    privacy: str = ""
    terms: str = ""
    version: str = ""
    id: str = ""
    icon: str = ""
    """A 192 by 192 PNG in base64, so that the workspace file is all that has to travel."""


@dataclass(frozen=True)
class Settings:
    folder: Path
    """Where the file is, or where it will be once there is something to keep."""
    target: str = ""
    agent: AgentDetails = AgentDetails()
    skills: Mapping[str, Choices] = field(default_factory=dict)

    def choices_for(self, skill_folder: Path) -> Choices:
        return self.skills.get(self._key(skill_folder), Choices()) if self.skills else Choices()

    def with_choices(self, skill_folder: Path, choices: Choices) -> "Settings":
        skills = {**self.skills, self._key(skill_folder): choices}
        return replace(self, skills={key: kept for key, kept in skills.items() if kept != Choices()})

    def _key(self, skill_folder: Path) -> str:
        return skill_folder.relative_to(self.folder).as_posix()


def settings_folder(folder: Path, root: Path) -> Path:
    """The nearest folder at or above `folder` with a workspace file; else the opened `root`, if that holds it."""
    above = (folder, *folder.parents)
    nearest = next((place for place in above if os.path.isfile(os.path.join(place, WORKSPACE_FILE))), None)
    return nearest or (root if folder.is_relative_to(root) else folder)


def read_settings(folder: Path) -> Settings:
    path = folder / WORKSPACE_FILE
    if not path.is_file():
        return Settings(folder)
    with explained(f"read {path}"), path.open("rb") as file:
        return settings_from(file.read(_LARGEST_FILE + 1), folder)


def settings_from(data: bytes, folder: Path) -> Settings:
    path = folder / WORKSPACE_FILE
    if len(data) > _LARGEST_FILE:
        raise StudioError(f"{path} is over 5 MB, which is the limit.")
    try:
        text = _typed(decode(data), str)
        stored = _typed(yaml.load(text, Loader=yaml.BaseLoader) or {}, dict)  # Every value stays text.
        if int(stored.get("format", FORMAT)) > FORMAT:
            raise StudioError(f"{path} was written by a newer Skill Studio. Update the app to open it.")
        skills = {key: _choices(entry) for key, entry in _typed(stored.get("skills") or {}, dict).items()}
        return Settings(folder, _typed(stored.get("target", ""), str), _agent(stored.get("agent") or {}), skills)
    except (yaml.YAMLError, TypeError, ValueError, AttributeError, RecursionError) as error:
        line = f" near line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise StudioError(f"{path} is damaged{line}. Correct it, or delete it to start with no settings.") from error


def _typed(value: Any, kind: type) -> Any:
    if not isinstance(value, kind):
        raise TypeError(kind)
    return value


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(_typed(value, str) for value in _typed(values or [], list))


def _agent(stored: dict[str, Any]) -> AgentDetails:
    texts = {f.name: _typed(stored.get(f.name, ""), str) for f in fields(AgentDetails) if f.name != "starters"}
    return AgentDetails(starters=_texts(stored.get("starters")), **texts)


def _choices(stored: dict[str, Any]) -> Choices:
    ticked = stored.get("ticked", "true").lower() not in ("false", "no")
    return Choices(ticked, **{name: frozenset(_texts(stored.get(name))) for name in _CHOICE_LISTS})


def update_settings(folder: Path, change: Callable[[Settings], Settings]) -> Settings:
    """Apply `change` to what is on disk now, and write only if that makes a difference."""
    with _WRITING:
        before = read_settings(folder)
        after = change(before)
        if after != before:
            with explained(f"save {WORKSPACE_FILE}"):
                write_file(folder / WORKSPACE_FILE, _serialised(after))
        return after


def _serialised(settings: Settings) -> bytes:
    def filled(entries: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in entries.items() if value or value is False}

    skills = {
        key: filled({"ticked": c.ticked and None, **{name: sorted(getattr(c, name)) for name in _CHOICE_LISTS}})
        for key, c in sorted(settings.skills.items())
    }
    stored = {"format": FORMAT, "target": settings.target, "agent": filled(asdict(settings.agent)), "skills": skills}
    return yaml.safe_dump(filled(stored), sort_keys=False, allow_unicode=True, width=120).encode()
