"""What an agent is told at each of the four stages, asked of the real provider."""

import asyncio
import json
import logging
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import cast

from agent_framework import AgentSession, FunctionTool, SessionContext, SkillsProvider, SupportsAgentRun

from studio.agent.provider_prompt import advertised, listed_in
from studio.agent.stage import Stage
from studio.checks import check_skill
from studio.checks.finding import Severity
from studio.package import Package
from studio.skill.model import SKILL_FILE
from studio.targets import Target

_LARGEST_SHOWN_FILE = 2_000_000
_SKIPPED = re.compile("Duplicate|Skipping skill|does not match")
# The rules that stand for the provider's own reasons to skip a skill.
_LOADING_RULES = ("unreadable", "header-", "not-text", "name", "description", "compatibility", "case-clash")


@dataclass(frozen=True)
class Omission:
    name: str
    reason: str


@dataclass(frozen=True)
class Resource:
    name: str
    text: str | None
    """None if the provider cannot give it as text."""


@dataclass(frozen=True)
class SkillView:
    loaded: str
    resources: tuple[Resource, ...]
    scripts: tuple[str, ...]


@dataclass(frozen=True)
class AgentView:
    advertisement: str
    tools: str
    """The definitions of the three tools, which go with every request too."""
    offered: tuple[Package, ...]
    omitted: tuple[Omission, ...]
    skill: SkillView | None = None
    """Stages two to four, for the skill that was asked about, if the provider loads it."""


def view_of(stage: Stage, packages: Sequence[Package], target: Target, focus: Package | None = None) -> AgentView:
    return asyncio.run(_view(stage, packages, target, focus))


async def _view(stage: Stage, packages: Sequence[Package], target: Target, focus: Package | None) -> AgentView:
    with _provider_log() as log:
        context = await _offer(stage.provider(packages, target))
    advertisement = "\n".join(context.instructions)
    tools = {tool.name: tool for tool in context.tools}
    names = advertised(advertisement)
    offered, omitted = [], []
    for package in packages:
        folder = stage.folder_of(package)
        complaints = [line for line in log if f"{folder}'" in line or f"{folder / SKILL_FILE}'" in line]
        if package.name in names and not any(map(_SKIPPED.search, complaints)):  # The name may be another skill's.
            offered.append(package)
        else:
            omitted.append(Omission(package.name, _reason(package, complaints, str(folder))))
    definitions = json.dumps([tool.to_json_schema_spec() for tool in tools.values()], indent=1) if tools else ""
    shown = None
    if focus and any(package.skill.folder == focus.skill.folder for package in offered):
        shown = await _skill_view(focus, tools)
    return AgentView(advertisement, definitions, tuple(offered), tuple(omitted), shown)


async def _offer(provider: SkillsProvider) -> SessionContext:
    """The instructions and tools that the provider adds to a run."""
    context = SessionContext(input_messages=[])
    no_agent = cast(SupportsAgentRun, None)  # Skills from files do not depend on the agent.
    await provider.before_run(agent=no_agent, session=AgentSession(), context=context, state={})
    return context


async def _skill_view(package: Package, tools: dict[str, FunctionTool]) -> SkillView:
    async def call(tool: str, **arguments: str) -> str:
        return str(await tools[tool].invoke(arguments={"skill_name": package.name, **arguments}, skip_parsing=True))

    async def read(name: str) -> str | None:
        if package.skill.files_by_path[name].size > _LARGEST_SHOWN_FILE:
            return None
        try:
            return await call(SkillsProvider.READ_SKILL_RESOURCE_TOOL_NAME, resource_name=name)
        except UnicodeDecodeError:
            return None

    loaded = await call(SkillsProvider.LOAD_SKILL_TOOL_NAME)
    with _provider_log():
        resources = [Resource(name, await read(name)) for name in listed_in(loaded, "resource")]
    return SkillView(loaded, tuple(resources), tuple(listed_in(loaded, "script")))


def _reason(package: Package, complaints: list[str], folder: str) -> str:
    """In the author's words where a check has them, else in the provider's."""
    errors = [
        f for f in check_skill(package).findings if f.severity is Severity.ERROR and f.rule.startswith(_LOADING_RULES)
    ]
    if errors:
        return errors[0].message
    if any("Duplicate" in line for line in complaints):
        return "Another skill has the same name, and only the first is used."
    return " ".join(complaints).replace(folder, package.name) or "Agent Framework does not load it."


@contextmanager
def _provider_log() -> Iterator[list[str]]:
    """The provider says why it skips a skill only in its log."""
    lines: list[str] = []
    thread = threading.get_ident()

    def keep(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            lines.append(record.getMessage())
        return record.thread != thread

    logger = logging.getLogger(SkillsProvider.__module__)
    logger.addFilter(keep)
    try:
        yield lines
    finally:
        logger.removeFilter(keep)
