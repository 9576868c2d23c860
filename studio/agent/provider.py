"""Agent Framework's real `SkillsProvider`, run on our packages, and what it tells an agent.

Packages are written to a staging folder for it to find. `view_of` then asks it for each stage that an agent sees:
the advertisement, a loaded skill, its files and its scripts.
"""

import asyncio
import html
import json
import logging
import re
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from agent_framework import (
    AgentSession,
    FunctionTool,
    SessionContext,
    SkillScriptRunner,
    SkillsProvider,
    SupportsAgentRun,
)

from studio.checks import check_skill
from studio.checks.finding import Severity
from studio.errors import explained
from studio.package import Package
from studio.package.content import shipped_content
from studio.progress import give_way
from studio.skill.model import SKILL_FILE, SkillFile
from studio.store.temporary import own_prefix, remove_what_crashes_left
from studio.targets import Target

_START_OF_LISTS = "<available_resources"
_LARGEST_SHOWN_FILE = 2_000_000
_SKIPPED = re.compile("Duplicate|Skipping skill|does not match")
# The rules that stand for the provider's own reasons to skip a skill.
_LOADING_RULES = ("unreadable", "header-", "not-text", "name", "description", "compatibility", "case-clash")


class StagingFolder:
    """A temporary folder of packages, laid out as after an export. Use it from one thread at a time."""

    def __init__(self) -> None:
        remove_what_crashes_left()
        self.root = Path(tempfile.mkdtemp(prefix=own_prefix())).resolve()
        self.close = weakref.finalize(self, shutil.rmtree, self.root, ignore_errors=True)
        self._slots: dict[Path, int] = {}
        self._written: dict[Path, SkillFile] = {}

    def folder_of(self, package: Package) -> Path:
        """Where a package is staged. Each has a numbered parent, because two may share a name."""
        return self.root / str(self._slots.setdefault(package.skill.folder, len(self._slots))) / package.name

    def provider(
        self, packages: Sequence[Package], target: Target, runner: SkillScriptRunner | None = None
    ) -> SkillsProvider:
        """A provider of these packages. Only the files that changed are written again."""
        wanted = {self.folder_of(package) / file.path: file for package in packages for file in package.files}
        with explained("prepare the skills for the agent"):
            for path in self._written.keys() - wanted.keys():
                path.unlink(missing_ok=True)
                del self._written[path]
            for path, file in wanted.items():
                if self._written.get(path) != file:
                    give_way()
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(shipped_content(file))
                    self._written[path] = file
        folders = [self.folder_of(package) for package in packages]
        return SkillsProvider.from_paths(folders, script_runner=runner, **_visibility(packages, target))


def _visibility(packages: Sequence[Package], target: Target) -> dict[str, Any]:
    """The provider's options for what a target's agent can see: every type that it takes, at any allowed depth."""
    scripts = {"script_extensions": tuple(f".{suffix}" for suffix in target.script_types)}
    if target.provider_defaults:
        return scripts if target.script_types else {}
    files = [file for package in packages for file in package.companions]
    resources = target.resource_types or {file.suffix for file in files} - set(target.script_types)
    deepest = target.limits.depth or max((file.path.count("/") for file in files), default=0)
    return {
        "resource_extensions": tuple(f".{suffix}" if suffix else "" for suffix in resources),
        **scripts,
        "search_depth": deepest + 1,  # The provider counts the skill's own folder.
    }


@dataclass(frozen=True)
class OmittedSkill:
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
    omitted: tuple[OmittedSkill, ...]
    skill: SkillView | None = None
    """Stages two to four, for the skill that was asked about, if the provider loads it."""


def view_of(
    staging: StagingFolder, packages: Sequence[Package], target: Target, focus: Package | None = None
) -> AgentView:
    return asyncio.run(_view(staging, packages, target, focus))


async def _view(
    staging: StagingFolder, packages: Sequence[Package], target: Target, focus: Package | None
) -> AgentView:
    context = SessionContext(input_messages=[])  # The provider adds its instructions and tools to this.
    no_agent = cast(SupportsAgentRun, None)  # Skills from files do not depend on the agent.
    with _provider_log() as log:
        provider = staging.provider(packages, target)
        await provider.before_run(agent=no_agent, session=AgentSession(), context=context, state={})
    advertisement = "\n".join(context.instructions)
    tools = {tool.name: tool for tool in context.tools}
    names = advertised_skills(advertisement)
    offered, omitted = [], []
    for package in packages:
        folder = staging.folder_of(package)
        complaints = [line for line in log if f"{folder}'" in line or f"{folder / SKILL_FILE}'" in line]
        if package.name in names and not any(map(_SKIPPED.search, complaints)):  # The name may be another skill's.
            offered.append(package)
        else:
            omitted.append(OmittedSkill(package.name, _reason(package, complaints, str(folder))))
    definitions = json.dumps([tool.to_json_schema_spec() for tool in tools.values()], indent=1) if tools else ""
    shown = None
    if focus and any(package.skill.folder == focus.skill.folder for package in offered):
        shown = await _skill_view(focus, tools)
    return AgentView(advertisement, definitions, tuple(offered), tuple(omitted), shown)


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
    """Why a skill is left out: in the author's words where a check has them, else in the provider's."""
    errors = [
        f for f in check_skill(package).findings if f.severity is Severity.ERROR and f.rule.startswith(_LOADING_RULES)
    ]
    if errors:
        return errors[0].message
    if any("Duplicate" in line for line in complaints):
        return "Another skill has the same name, and only the first is used."
    return " ".join(complaints).replace(folder, package.name) or "The agent cannot load it."


@contextmanager
def _provider_log() -> Iterator[list[str]]:
    """Collects this thread's lines from the provider's log, the only place where it says why it skips a skill."""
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


def advertised_skills(advertisement: str) -> dict[str, str]:
    """The descriptions in an advertisement, by the names of their skills."""
    found = re.findall(r"<name>([^<]*)</name>\s*<description>([^<]*)</description>", advertisement)
    return {html.unescape(name): html.unescape(description) for name, description in found}


def listed_in(loaded: str, kind: str) -> list[str]:
    """The names of each "resource" or "script" that comes with a loaded skill."""
    lists = loaded[loaded.rindex(_START_OF_LISTS) :]
    return [html.unescape(name) for name in re.findall(rf'<{kind} name="([^"]*)"', lists)]


def without_lists(loaded: str) -> str:
    return loaded[: loaded.rindex(_START_OF_LISTS)]
