"""Answers MCP requests from a catalogue: `skill://index.json`, `skills/list`, `skills/get` and the files."""

import base64
import mimetypes
from contextlib import suppress
from typing import Any

import anyio
from anyio.to_thread import run_sync
from mcp import MCPError, types
from mcp.extensions.skills import types as skills
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from studio import __version__
from studio.export.mcp.catalogue import Catalogue
from studio.export.mcp.entries import INDEX_URI, SCHEME, name_in, uri_of

_Context = ServerRequestContext[Any, Any]
# Python's own table, since the system's differs between computers.
_MEDIA_TYPES = {**mimetypes.MimeTypes().types_map[True], ".md": "text/markdown"}


def server_for(catalogue: Catalogue) -> Server[Any]:
    async def list_skills(context: _Context, params: skills.ListSkillsRequestParams) -> dict[str, Any]:
        # The SDK's own handler would validate every entry again for each client.
        envelope = skills.ListSkillsResult(skills=[]).model_dump(by_alias=True, exclude_none=True)
        return envelope | {"skills": (await run_sync(catalogue.snapshot)).listing}

    async def get_skill(context: _Context, params: skills.GetSkillRequestParams) -> skills.GetSkillResult:
        served = (await run_sync(catalogue.snapshot)).skills.get(name_in(params.uri))
        if not served or not served.listing_entry or served.listing_entry["uri"] != params.uri:
            raise _not_served(params.uri)
        return skills.GetSkillResult(skill=skills.Skill.model_validate(served.listing_entry))

    async def list_resources(context: _Context, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=await run_sync(_resources, catalogue))

    async def list_templates(context: _Context, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def read_resource(context: _Context, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        return types.ReadResourceResult(contents=[await run_sync(_contents, catalogue, params.uri)])

    server: Server[Any] = Server(
        "skill-studio",
        version=__version__,
        title="Skill Studio",
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )
    server.extensions[skills.EXTENSION_ID] = {}
    server.add_request_handler(skills.LIST_SKILLS.name, skills.ListSkillsRequestParams, list_skills)
    server.add_method(skills.GET_SKILL, get_skill)
    return server


def serve_stdio(catalogue: Catalogue) -> None:
    """Serves over standard input and output, until the client closes them."""

    async def serve() -> None:
        server = server_for(catalogue)
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(run_sync, catalogue.snapshot)  # The handshake need not wait for the first checks.
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _resources(catalogue: Catalogue) -> list[types.Resource]:
    found = [types.Resource(uri=INDEX_URI, name="index.json", mime_type=_media_type(INDEX_URI))]
    for name, served in catalogue.snapshot().skills.items():
        for file in served.package.files:
            is_main = file is served.package.main
            found.append(
                types.Resource(
                    uri=uri_of(name, file.path),
                    name=name if is_main else f"{name}/{file.path}",
                    description=served.index_entry["description"] if is_main else None,
                    mime_type=_media_type(file.path),
                )
            )
    return found


def _contents(catalogue: Catalogue, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
    if uri == INDEX_URI:
        return types.TextResourceContents(uri=uri, mime_type=_media_type(uri), text=catalogue.snapshot().index)
    if not uri.startswith(SCHEME) or (data := catalogue.read(uri)) is None:
        raise _not_served(uri)
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return types.TextResourceContents(uri=uri, mime_type=_media_type(uri) or "text/plain", text=data.decode())
    return types.BlobResourceContents(uri=uri, mime_type=_media_type(uri), blob=base64.b64encode(data).decode())


def _media_type(path: str) -> str | None:
    return _MEDIA_TYPES.get("." + path.rpartition(".")[2].lower())


def _not_served(uri: str) -> MCPError:
    """The error that Agent Framework takes for "not found"."""
    return MCPError(code=types.INVALID_PARAMS, message=f"Not served: {uri}", data={"uri": uri})
