"""The skills that an MCP server offers, through its index or the skills extension."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mcp import Client
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.extensions.skills.types import EXTENSION_ID

from studio.errors import StudioError
from studio.export.mcp.entries import ARCHIVE_ENTRY, INDEX_URI, SKILL_MD_ENTRY
from studio.importer.mcp.connection import read_resource


@dataclass(frozen=True)
class RemoteSkill:
    name: str
    description: str
    url: str
    is_archive: bool = False
    digests: Mapping[str, str] = field(default_factory=dict)
    """The digests that the server gives, by URI."""
    size: int | None = None
    """Its size in bytes if the server lists every file, in which case `digests` has them all."""


async def remote_skills(client: Client) -> list[RemoteSkill]:
    found = {skill.url: skill for skill in _indexed(await read_resource(client, INDEX_URI))}
    archived = {skill.name for skill in found.values() if skill.is_archive}
    if EXTENSION_ID in (client.server_capabilities.extensions or {}):
        for entry in (await client.extension(SkillsClientExtension).list_skills()).skills:
            if entry.name not in archived:
                skill = found.get(entry.uri) or RemoteSkill(entry.name, entry.description, entry.uri)
                if entry.resources != "dynamic":
                    digests = {file.uri: file.digest for file in entry.resources}
                    skill = replace(skill, digests=digests, size=sum(file.size for file in entry.resources))
                found[entry.uri] = skill
    if not found:
        raise StudioError("That server offers no skills.")
    return sorted(found.values(), key=lambda skill: skill.name)


def _indexed(index: bytes | None) -> Iterator[RemoteSkill]:
    try:
        entries: list[dict[str, Any]] = json.loads(index)["skills"] if index else []
        for entry in entries:
            kind, name, url = (str(entry.get(key) or "").strip() for key in ("type", "name", "url"))
            if name and url and kind.lower() in (SKILL_MD_ENTRY, ARCHIVE_ENTRY):
                digests = {url: str(entry["digest"])} if entry.get("digest") else {}
                yield RemoteSkill(
                    name, str(entry.get("description") or ""), url, kind.lower() == ARCHIVE_ENTRY, digests
                )
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise StudioError("The server’s list of skills is damaged. Tell whoever runs it.") from error
