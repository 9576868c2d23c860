"""How each kind of agent is told which skills it has: Agent Framework, the open standard, and AgentSkillsDotNet.

Agent Framework's text comes from its real provider. The others are written here as their libraries write them.
"""

import html
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from studio.documents.text import estimated_tokens
from studio.package import Package
from studio.skill.model import SKILL_FILE

if TYPE_CHECKING:
    from studio.agent.provider import AgentView

_FILE_SECTIONS = {"scripts": "scriptFiles", "references": "referenceFiles", "assets": "assetFiles", "": "otherFiles"}


@dataclass(frozen=True)
class PromptFormat:
    title: str
    text: Callable[["AgentView"], str]
    every_request: Callable[["AgentView"], str]
    """All that goes with every request, whether or not a skill is used."""
    loaded: Callable[[Package], str] | None = None
    """What loading a skill gives. None where that is the provider's own answer, `AgentView.skill`."""
    remarks: Callable[["AgentView"], list[str]] = lambda view: []
    """Where this kind of agent gets something other than what the author wrote."""

    def tokens_per_request(self, view: "AgentView") -> int:
        return estimated_tokens(self.every_request(view))


def pasted_tokens(view: "AgentView") -> int:
    """The cost of doing without skills: every SKILL.md in the prompt, though none of the other files."""
    return sum(estimated_tokens(package.skill.text) for package in view.offered)


def _standard(view: "AgentView") -> str:
    """The list of skills as the standard's reference tool prints it."""
    lines = ["<available_skills>"]
    for package in view.offered:
        skill = package.skill
        read = skill.header.field("description")
        description = (read.read_as or "").strip() if read else ""
        values = {"name": package.name, "description": description, "location": str(skill.folder / SKILL_FILE)}
        lines += ["<skill>", *(f"<{tag}>\n{html.escape(value)}\n</{tag}>" for tag, value in values.items()), "</skill>"]
    return "\n".join([*lines, "</available_skills>"])


class _DotNetSkill(NamedTuple):
    name: str
    description: str
    body: str


def _read_by_dotnet(package: Package) -> _DotNetSkill:
    """A skill as AgentSkillsDotNet reads it, line by line and not as YAML: quotes stay, and a value is one line."""
    text, header = package.skill.text, package.skill.header
    values = {"name": "", "description": ""}
    for line in map(str.strip, text[header.start : header.end].split("\n")):
        values |= {key: line.partition(":")[2].strip() for key in values if line.startswith(key)}
    return _DotNetSkill(values["name"], values["description"], package.skill.body.strip() or text.strip())


def _misreadings(view: "AgentView") -> list[str]:
    found = []
    for package in view.offered:
        read = _read_by_dotnet(package)
        if read.name != package.name:
            found.append(f"AgentSkillsDotNet leaves out {package.name}, because it reads the name as {read.name}.")
        elif not read.description:
            found.append(f"AgentSkillsDotNet leaves out {package.name}, because it finds no description.")
        elif len(read.description) < len(package.skill.description):
            found.append(f"AgentSkillsDotNet reads the description of {package.name} as just “{read.description}”.")
    return found


def _loaded_by_dotnet(view: "AgentView") -> list[tuple[Package, _DotNetSkill]]:
    return [(p, read) for p in view.offered if (read := _read_by_dotnet(p)).name == p.name and read.description]


def _tool(name: str, description: str, parameter: str = "") -> dict[str, object]:
    schema: dict[str, object] = {"type": "object", "properties": {}}
    if parameter:
        schema |= {"properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def _with_file_reader(*tools: dict[str, object]) -> str:
    reader = _tool("read-skill-file-content", "Read the content of a Skill File by its path", "filePath")
    return json.dumps([*tools, reader], indent=1, ensure_ascii=False)


def _lookup_tools(view: "AgentView") -> str:
    listing = _tool("get-available-skills", "Get a list of the available skills")
    return _with_file_reader(listing, _tool("get-skill-by-name", "Get a specific skill by its name", "skillName"))


def _skill_tools(view: "AgentView") -> str:
    return _with_file_reader(*(_tool(read.name, read.description) for _, read in _loaded_by_dotnet(view)))


def _lookup(view: "AgentView") -> str:
    """The lookup tools, and what `get-available-skills` returns. The library escapes nothing."""
    lines = [f"{_lookup_tools(view)}\n\nget-available-skills returns:\n\n<available_skills>"]
    for package, read in _loaded_by_dotnet(view):
        values = {"name": read.name, "description": read.description, "location": package.skill.folder}
        lines += ["\t<skill>", *(f"\t\t<{tag}>{value}</{tag}>" for tag, value in values.items()), "\t</skill>"]
    return "\n".join([*lines, "</available_skills>"])


def _definition(package: Package) -> str:
    """What `get-skill-by-name`, or the skill's own tool, returns."""
    read = _read_by_dotnet(package)
    sections: dict[str, list[str]] = {tag: [] for tag in _FILE_SECTIONS.values()}
    for file in package.companions:
        top = file.path.partition("/")[0] if "/" in file.path else ""
        sections[_FILE_SECTIONS.get(top, "otherFiles")].append(f"<file>{package.skill.folder / file.path}</file>")
    opening = f'<skill name="{read.name}" description="{read.description}">'
    lines = [opening, "<instructions>", read.body, "</instructions>"]
    for tag, files in sections.items():
        lines += [f"<{tag}>", *files, f"</{tag}>"] if files else []
    return "\n".join([*lines, "</skill>"])


DEFAULT_FORMAT = "agent-framework"
FORMATS = {
    DEFAULT_FORMAT: PromptFormat(
        "Agent Framework", lambda view: view.advertisement, lambda view: view.advertisement + view.tools
    ),
    "spec": PromptFormat("Open standard", _standard, _standard, lambda package: package.skill.text),
    "dotnet-lookup": PromptFormat("AgentSkillsDotNet, lookup tools", _lookup, _lookup_tools, _definition, _misreadings),
    "dotnet-tools": PromptFormat(
        "AgentSkillsDotNet, a tool for each skill", _skill_tools, _skill_tools, _definition, _misreadings
    ),
}
