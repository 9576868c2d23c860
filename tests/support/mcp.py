"""Our own server and the real clients, over loopback and standard input."""

import asyncio
import os
import sys
from contextlib import contextmanager

from agent_framework import MCPSkillsSource, SkillsSourceContext
from mcp import Client, StdioServerParameters
from mcp.extensions.skills.client import SkillsClientExtension

from studio.export.mcp.catalogue import Catalogue
from studio.export.mcp.disk_cache import SkillsOnDisk
from studio.export.mcp.http_server import HttpServer

EXPERIMENTAL = r"ignore:.*MCP_SKILLS.*"


def catalogue_of(folder, archives=False):
    disk = SkillsOnDisk(folder)
    return Catalogue(disk.current, archives, still_stands=disk.still_stands)


@contextmanager
def shared_over_http(folder, archives=False, token=""):
    with HttpServer(catalogue_of(folder, archives), port=0, token=token) as share:
        yield share.address


def serve_command(folder, *options):
    arguments = ["-m", "studio", "serve", str(folder), *options]
    return StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))


def with_client(server, work, mode="auto"):
    async def run():
        async with Client(server, extensions=[SkillsClientExtension()], mode=mode) as client:
            return await work(client)

    return asyncio.run(run())


async def framework_skills(client):
    found = await MCPSkillsSource(client).get_skills(SkillsSourceContext(agent=None))
    return {skill.frontmatter.name: skill for skill in found}


async def listed_skills(client):
    return {skill.name: skill for skill in (await client.extension(SkillsClientExtension).list_skills()).skills}
