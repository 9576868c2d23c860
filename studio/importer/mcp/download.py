"""Lists an MCP server's skills and fetches their files, checking each digest, under the limits of an archive."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import quote, unquote

from mcp import Client, MCPError, types
from mcp.extensions.skills.client import SkillsClientExtension
from mcp.extensions.skills.types import EXTENSION_ID

from studio.documents.archives import LARGEST_UNPACKED, read_archive
from studio.documents.text import decode
from studio.documents.zips import MOST_ENTRIES
from studio.errors import StudioError
from studio.export.mcp.entries import ARCHIVE_ENTRY, INDEX_URI, SKILL_MD_ENTRY, digest_of
from studio.importer.bundles import Bundle, Note, bundle_of, left_out
from studio.importer.mcp.connection import read_resource
from studio.progress import Progress
from studio.skill.mentions import mentions, readings
from studio.skill.model import SKILL_FILE, Skill
from studio.wording import shortened

_MOST_PAGES = 1000
_AT_ONCE = 6  # A distant server spends most of each request on the way there and back.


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
    """The skills that a server offers, through its index or the skills extension."""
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
            description = str(entry.get("description") or "")
            if name and url and kind.lower() in (SKILL_MD_ENTRY, ARCHIVE_ENTRY):
                digests = {url: str(entry["digest"])} if entry.get("digest") else {}
                yield RemoteSkill(name, description, url, kind.lower() == ARCHIVE_ENTRY, digests)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise StudioError("The server’s list of skills is damaged. Tell whoever runs it.") from error


class SkillDownload:
    def __init__(self, client: Client, progress: Progress) -> None:
        self._client, self._progress = client, progress
        self._notes: list[Note] = []
        self._files = self._bytes = 0
        self._listed_uris: list[str] | None = None

    async def bundle(self, chosen: Sequence[RemoteSkill]) -> Bundle:
        _require_within_limits(sum(len(skill.digests) for skill in chosen), sum(skill.size or 0 for skill in chosen))
        skills: list[Skill] = []
        for done, remote in enumerate(chosen):
            self._progress(f"Downloading {shortened(remote.name)}", done, len(chosen))
            found = bundle_of(await (self._unpacked(remote) if remote.is_archive else self._loose(remote)), remote.name)
            skills += found.skills
            self._notes += found.notes
        return Bundle(tuple(skills), tuple(self._notes))

    async def _unpacked(self, skill: RemoteSkill) -> dict[str, bytes]:
        data = await self._required(skill, skill.url)
        try:
            unpacked = read_archive(data, self._progress)
        except StudioError as error:
            raise StudioError(f"Could not import {skill.name}. {error}") from error
        self._count(len(unpacked.files), sum(map(len, unpacked.files.values())))
        self._notes += [Note("left-out", note) for note in unpacked.notes]
        self._note_if_unchecked(skill, not skill.digests)
        return dict(unpacked.files)

    async def _loose(self, skill: RemoteSkill) -> dict[str, bytes]:
        root = skill.url.removesuffix(SKILL_FILE).removesuffix("/") + "/"
        files = {SKILL_FILE: await self._required(skill, skill.url)}
        self._count(1, len(files[SKILL_FILE]))
        listed = await self._listing() if skill.size is None else skill.digests
        waiting = iter([uri for uri in listed if uri.startswith(root) and uri != skill.url])

        async def fetch() -> None:
            for uri in waiting:
                if _is_plain(path := unquote(uri.removeprefix(root))):
                    data = await self._required(skill, uri)
                    self._count(1, len(data))
                    files.setdefault(path, data)
                else:
                    self._notes.append(left_out(shortened(uri), "Its path leads outside the skill"))

        async with asyncio.TaskGroup() as fetchers:
            for _ in range(_AT_ONCE):
                fetchers.create_task(fetch())
        if skill.size is None:
            await self._add_mentioned(root, files)
            self._note_if_unchecked(skill, len(files) > len(skill.digests))
        return files

    async def _add_mentioned(self, root: str, files: dict[str, bytes]) -> None:
        """Fetches the files that the text names, as an agent would: a server need list only SKILL.md."""
        waiting, tried = list(files), set(files)
        while waiting:
            written_in = waiting.pop()
            for path in _paths_in(files[written_in], written_in):
                if path not in tried:
                    tried.add(path)
                    _require_within_limits(len(tried), 0)
                    if (data := await self._if_there(root + quote(path))) is not None:
                        self._count(1, len(data))
                        files[path] = data
                        waiting.append(path)

    async def _if_there(self, uri: str) -> bytes | None:
        try:
            return await read_resource(self._client, uri)
        except MCPError as error:
            if error.code in (types.CONNECTION_CLOSED, types.REQUEST_TIMEOUT):
                raise
            return None  # Servers have many ways of saying "not found".

    async def _listing(self) -> list[str]:
        if self._listed_uris is None:
            self._listed_uris = [uri async for uri in self._resources()]
        return self._listed_uris

    async def _resources(self) -> AsyncIterator[str]:
        cursor = None
        for _ in range(_MOST_PAGES):
            try:
                page = await self._client.list_resources(cursor=cursor)
            except MCPError as error:
                if error.code == types.METHOD_NOT_FOUND:
                    return
                raise
            for resource in page.resources:
                if resource.mime_type != "inode/directory":
                    yield resource.uri
            if not (cursor := page.next_cursor):
                return
        raise StudioError(f"The server’s list of files is over {_MOST_PAGES:,} pages long, which is the limit.")

    async def _required(self, skill: RemoteSkill, uri: str) -> bytes:
        data = await read_resource(self._client, uri)
        if data is None:
            problem = "is listed, but the server did not send it"
        elif uri in skill.digests and digest_of(data) != skill.digests[uri].lower():
            problem = "does not match the server’s own digest, so it was changed or damaged on the way"
        else:
            return data
        raise StudioError(f"{shortened(uri, 100)} {problem}. Nothing was imported. Try again.")

    def _count(self, files: int, size: int) -> None:
        self._files, self._bytes = self._files + files, self._bytes + size
        _require_within_limits(self._files, self._bytes)

    def _note_if_unchecked(self, skill: RemoteSkill, unchecked: bool) -> None:
        if unchecked:
            message = f"The server gives no digest for some of {skill.name}, so it could not be checked for damage."
            self._notes.append(Note("unchecked", message))


def _require_within_limits(files: int, size: int) -> None:
    if files > MOST_ENTRIES or size > LARGEST_UNPACKED:
        limit = f"{MOST_ENTRIES:,} files" if files > MOST_ENTRIES else "1 GB"
        raise StudioError(f"These skills hold more than {limit}, which is the limit for one import. Choose fewer.")


def _is_plain(path: str) -> bool:
    return not {"", ".", ".."} & set(path.split("/"))


def _paths_in(data: bytes, written_in: str) -> Iterator[str]:
    if written_in.lower().endswith(".md"):
        for mention in mentions(decode(data) or ""):
            yield from filter(_is_plain, readings(mention.path, written_in))
