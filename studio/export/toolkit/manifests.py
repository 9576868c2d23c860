"""Edits to the manifests of a Toolkit project that exists. Whatever its developers put there stays."""

import json
import posixpath
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from studio.documents.text import decode, encode_like
from studio.errors import StudioError, explained
from studio.package.app import AGENT_SCHEMA, AGENT_VERSION, json_bytes
from studio.skill.export_record import is_inner_path
from studio.targets import Limits
from studio.wording import counted


def read_json(path: Path) -> dict[str, Any]:
    with explained(f"read {path}"):
        text = decode(path.read_bytes())
    try:
        document = json.loads(text or "")
    except (ValueError, RecursionError) as error:
        raise StudioError(f"{path} is not valid JSON ({error}), so the project was left as it is.") from error
    if not isinstance(document, dict):
        raise StudioError(f"{path} is not a manifest, so the project was left as it is.")
    return document


def in_the_style_of(document: dict[str, Any], original: bytes) -> bytes:
    indent = re.search(r"^[ \t]+", decode(original) or "", re.MULTILINE)
    return encode_like(json_bytes(document, indent[0] if indent else 4).decode(), original)


def agent_path(manifest: dict[str, Any], project: Path) -> str:
    try:
        path = manifest["copilotAgents"]["declarativeAgents"][0]["file"]
        if is_inner_path(path):
            return str(posixpath.normpath(path))
    except (KeyError, IndexError, TypeError):
        pass
    raise StudioError(f"The project in {project} has no declarative agent to add skills to.")


def raise_version(agent: dict[str, Any]) -> None:
    """To the first that knows skills."""
    if _numbers_in(agent.get("version")) < _numbers_in(AGENT_VERSION):
        agent |= {"version": AGENT_VERSION} | ({"$schema": AGENT_SCHEMA} if "$schema" in agent else {})


def _numbers_in(version: object) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", str(version))]


def list_skills(agent: dict[str, Any], ours: list[str], earlier: Collection[str], limits: Limits) -> None:
    """`ours` take the place of those that were exported `earlier`. Other people's entries stay, in their order."""
    entries = agent.pop("x-agent_skills", []) if "agent_skills" not in agent else agent["agent_skills"]
    if not isinstance(entries, list) or not all(
        isinstance(e, dict) and isinstance(e.get("folder"), str) for e in entries
    ):
        raise StudioError("The project’s list of skills is damaged, so the project was left as it is.")
    listed = {posixpath.normpath(entry["folder"]): entry for entry in entries}
    kept = {path: entry for path, entry in listed.items() if path in ours or path not in earlier}
    agent["agent_skills"] = [*kept.values(), *({"folder": path} for path in ours if path not in kept)]
    if limits.skills and (count := len(agent["agent_skills"])) > limits.skills:
        others = counted(count - len(ours), "other skill")
        raise StudioError(f"The project has {others}, which would make {count}. An agent takes {limits.skills}.")


def follow_form(document: dict[str, Any], before: Any, now: dict[str, Any]) -> None:
    for key, value in now.items() if isinstance(before, dict) else ():
        if isinstance(value, dict) and isinstance(document.get(key), dict):
            follow_form(document[key], before.get(key), value)
        elif value is None and before.get(key) is not None:
            document.pop(key, None)
        elif value != before.get(key):
            document[key] = value
