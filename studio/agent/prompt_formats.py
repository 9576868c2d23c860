"""The ways in which different kinds of agent are told which skills they have."""

import html
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from studio.documents.text import estimated_tokens
from studio.package import Package
from studio.skill.model import SKILL_FILE

_FILE_SECTIONS = {"scripts": "scriptFiles", "references": "referenceFiles", "assets": "assetFiles", "": "otherFiles"}


@dataclass(frozen=True)
class _Heard:
    name: str
    description: str
    body: str


def _heard(package: Package) -> _Heard:
    """The library reads a header line by line, not as YAML: quotes stay, and a value ends with its first line."""
    text, header = package.skill.text, package.skill.header
    values = {"name": "", "description": ""}
    for line in map(str.strip, text[header.start : header.end].split("\n")):
        values |= {key: line.partition(":")[2].strip() for key in values if line.startswith(key)}
    return _Heard(values["name"], values["description"], package.skill.body.strip() or text.strip())


def misreadings(packages: Sequence[Package]) -> list[str]:
    found = []
    for package in packages:
        heard = _heard(package)
        if heard.name != package.name:
            found.append(f"AgentSkillsDotNet leaves out {package.name}, because it reads the name as {heard.name}.")
        elif not heard.description:
            found.append(f"AgentSkillsDotNet leaves out {package.name}, because it finds no description.")
        elif len(heard.description) < len(package.skill.description):
            found.append(f"AgentSkillsDotNet reads the description of {package.name} as just “{heard.description}”.")
    return found


def _loaded(packages: Sequence[Package]) -> list[tuple[Package, _Heard]]:
    return [(p, heard) for p in packages if (heard := _heard(p)).name == p.name and heard.description]


def _tool(name: str, description: str, parameter: str = "") -> dict[str, object]:
    schema: dict[str, object] = {"type": "object", "properties": {}}
    if parameter:
        schema |= {"properties": {parameter: {"type": "string"}}, "required": [parameter]}
    return {"type": "function", "function": {"name": name, "description": description, "parameters": schema}}


def _with_file_reader(tools: list[dict[str, object]]) -> str:
    reader = _tool("read-skill-file-content", "Read the content of a Skill File by its path", "filePath")
    return json.dumps([*tools, reader], indent=1, ensure_ascii=False)


def lookup_tools() -> str:
    return _with_file_reader(
        [
            _tool("get-available-skills", "Get a list of the available skills"),
            _tool("get-skill-by-name", "Get a specific skill by its name", "skillName"),
        ]
    )


def skill_tools(packages: Sequence[Package]) -> str:
    return _with_file_reader([_tool(heard.name, heard.description) for _, heard in _loaded(packages)])


def available_skills(packages: Sequence[Package]) -> str:
    """What `get-available-skills` returns. The library escapes nothing."""
    lines = ["<available_skills>"]
    for package, heard in _loaded(packages):
        values = {"name": heard.name, "description": heard.description, "location": package.skill.folder}
        lines += ["\t<skill>", *(f"\t\t<{tag}>{value}</{tag}>" for tag, value in values.items()), "\t</skill>"]
    return "\n".join([*lines, "</available_skills>"])


def definition(package: Package) -> str:
    """What `get-skill-by-name`, or the skill's own tool, returns."""
    heard = _heard(package)
    sections: dict[str, list[str]] = {tag: [] for tag in _FILE_SECTIONS.values()}
    for file in package.companions:
        top = file.path.partition("/")[0] if "/" in file.path else ""
        sections[_FILE_SECTIONS.get(top, "otherFiles")].append(f"<file>{package.skill.folder / file.path}</file>")
    opening = f'<skill name="{heard.name}" description="{heard.description}">'
    lines = [opening, "<instructions>", heard.body, "</instructions>"]
    for tag, files in sections.items():
        lines += [f"<{tag}>", *files, f"</{tag}>"] if files else []
    return "\n".join([*lines, "</skill>"])


if TYPE_CHECKING:
    from studio.agent.provider import AgentView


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
    """Laid out as the standard's reference tool prints it."""
    lines = ["<available_skills>"]
    for package in view.offered:
        skill = package.skill
        heard = skill.header.field("description")
        description = (heard.read_as or "").strip() if heard else ""
        values = {"name": package.name, "description": description, "location": str(skill.folder / SKILL_FILE)}
        lines += ["<skill>", *(f"<{tag}>\n{html.escape(value)}\n</{tag}>" for tag, value in values.items()), "</skill>"]
    return "\n".join([*lines, "</available_skills>"])


def _lookup(view: "AgentView") -> str:
    return f"{lookup_tools()}\n\nget-available-skills returns:\n\n{available_skills(view.offered)}"


def _tool_each(view: "AgentView") -> str:
    return skill_tools(view.offered)


def _misread(view: "AgentView") -> list[str]:
    return misreadings(view.offered)


DEFAULT_FORMAT = "agent-framework"
FORMATS = {
    DEFAULT_FORMAT: PromptFormat(
        "Agent Framework", lambda view: view.advertisement, lambda view: view.advertisement + view.tools
    ),
    "spec": PromptFormat("Open standard", _standard, _standard, lambda package: package.skill.text),
    "dotnet-lookup": PromptFormat(
        "AgentSkillsDotNet, lookup tools", _lookup, lambda view: lookup_tools(), definition, _misread
    ),
    "dotnet-tools": PromptFormat(
        "AgentSkillsDotNet, a tool for each skill", _tool_each, _tool_each, definition, _misread
    ),
}
