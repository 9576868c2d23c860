"""The `serve` command, which publishes skills over MCP."""

import os
import signal
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from studio.cli import SUCCESS, common
from studio.errors import StudioError
from studio.export.mcp.catalogue import Catalogue, Status
from studio.export.mcp.client_settings import TOKEN_VARIABLE, settings_for_address, settings_for_folder
from studio.export.mcp.disk_cache import SkillsOnDisk
from studio.export.mcp.http_server import LOOPBACK, HttpServer, address_of, is_loopback
from studio.export.mcp.server import serve_stdio
from studio.export.names import naming_lines
from studio.skill.model import SKILL_FILE
from studio.skill.workspace import find_skill_folders, root_of
from studio.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser, several=False)
    parser.add_argument("--http", type=int, metavar="PORT", help="use Streamable HTTP, not standard input and output")
    parser.add_argument(
        "--host", help=f"the address to listen on; any but {LOOPBACK}, the default, needs a token in {TOKEN_VARIABLE}"
    )
    parser.add_argument("--archives", action="store_true", help="list each skill in the index as one zip")
    parser.add_argument("--settings", action="store_true", help="print settings to paste into clients, and stop")


def run(options: Namespace) -> int:
    root, host, token = root_of(options.paths[0]), options.host or LOOPBACK, os.environ.get(TOKEN_VARIABLE, "").strip()
    if not find_skill_folders(root):
        raise StudioError(f"There is no skill in {root}. A skill is a folder with a {SKILL_FILE} in it.")
    if options.host and options.http is None:
        raise StudioError("--host goes with --http PORT.")
    if not token and not is_loopback(host):
        raise StudioError(f"Other computers can reach {host}, so put a token for them in {TOKEN_VARIABLE}.")
    if options.settings:
        over_http = options.http is not None and settings_for_address(address_of(host, options.http), bool(token))
        for setting in over_http or settings_for_folder(root, options.archives):
            common.say(f"{setting.title}:\n\n{setting.text}")
        return SUCCESS

    disk = SkillsOnDisk(root)
    catalogue = Catalogue(disk.current, options.archives, _log, disk.still_stands)
    if options.http is None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or Ctrl+C would wait for the next line of input.
        serve_stdio(catalogue)
        return SUCCESS
    with HttpServer(catalogue, options.http, host, token) as share, suppress(KeyboardInterrupt):
        common.remark(f"Listening at {share.address} until you press Ctrl+C. Add --settings for clients’ settings.")
        catalogue.snapshot()
        share.wait()
    return SUCCESS


def _log(status: Status) -> None:
    common.remark(f"Serving {counted(len(status.served), 'skill')}. {status.problem}".strip())
    for skill in status.held_back:
        common.remark(f"Not serving {skill.name}: {skill.reason}")
    for skill in status.partly_served:
        common.remark(f"Not in skills/list, {skill.name}: {skill.reason}")
    for skill in status.oversized:
        common.remark(f"warning: {skill.name}: {skill.reason}")
    for line in naming_lines(status.named):
        common.remark(line)
