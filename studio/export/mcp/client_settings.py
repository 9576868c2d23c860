"""Settings to paste into the programs that will use the shared skills. None of them holds the token itself."""

import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from studio.export.code.literals import indented, quoted
from studio.export.code.skill_parts import filled

TOKEN_VARIABLE = "SKILL_STUDIO_SERVE_TOKEN"
_SERVER_NAME = "skill-studio"


@dataclass(frozen=True)
class ClientSetting:
    title: str
    language: str
    """The text's language, as Pygments names it."""
    text: str


def settings_for_address(address: str, needs_token: bool = False) -> list[ClientSetting]:
    server: dict[str, Any] = {"type": "http", "url": address}
    editor: dict[str, Any] = {"servers": {_SERVER_NAME: server}}
    options = [f"Endpoint = new Uri({quoted(address)}),"]
    if needs_token:
        server["headers"] = {"Authorization": "Bearer ${input:skills-token}"}
        editor["inputs"] = [
            {"type": "promptString", "id": "skills-token", "description": "Token for the skills", "password": True}
        ]
        token = f'"Bearer " + Environment.GetEnvironmentVariable("{TOKEN_VARIABLE}")'
        options.append(f'AdditionalHeaders = new Dictionary<string, string> {{ ["Authorization"] = {token} }},')
    template = "client-with-token.py" if needs_token else "client.py"
    python = filled(template, server=quoted(address), variable=TOKEN_VARIABLE)
    return _settings(python, "HttpClientTransport", options, editor)


def settings_for_folder(folder: Path, archives: bool = False) -> list[ClientSetting]:
    """Settings by which a client starts `serve` itself. That serves what is saved, with the window closed too."""
    command, arguments = sys.executable, ["-m", "studio"]
    if getattr(sys, "frozen", False):  # The window's own program has no standard input or output.
        command, arguments = str(Path(sys.executable).with_stem("skill-studio")), []
    arguments += ["serve", str(folder.resolve()), *(["--archives"] if archives else [])]
    program, listing = quoted(command), f"[{', '.join(map(quoted, arguments))}]"
    python = filled("client.py", server=f"mcp.StdioServerParameters(command={program}, args={listing})")
    editor = {"servers": {_SERVER_NAME: {"type": "stdio", "command": command, "args": arguments}}}
    return _settings(python, "StdioClientTransport", [f"Command = {program},", f"Arguments = {listing},"], editor)


def _settings(python: str, transport: str, options: list[str], editor: dict[str, Any]) -> list[ClientSetting]:
    csharp = filled("client.cs", transport=transport, options=indented("\n".join(options), 1))
    return [
        ClientSetting("Agent Framework in Python", "python", python),
        ClientSetting("Agent Framework in .NET", "csharp", csharp),
        ClientSetting("VS Code (.vscode/mcp.json)", "json", json.dumps(editor, indent=2) + "\n"),
    ]
