"""What the test agent adds to the provider's tools: scripts in the sandbox, documents as text, and excerpts."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from agent_framework import FunctionInvocationContext, FunctionMiddleware

from studio.agent.attachments import document_text
from studio.agent.excerpts import Excerpts
from studio.agent.provider import without_lists
from studio.agent.sandbox.runner import download_notice, run_script, script_arguments, why_not_runnable
from studio.agent.steps import ERROR_PREFIX, LOAD, READ, RUN, Approval, Step
from studio.documents.text import decode
from studio.errors import StudioError
from studio.package import Package
from studio.package.content import shipped_content
from studio.skill.model import SkillFile


class SkillTools(FunctionMiddleware):
    def __init__(
        self,
        packages: Sequence[Package],
        attachments: Mapping[str, bytes],
        on_status: Callable[[str], None],
        excerpts: Excerpts | None = None,
    ) -> None:
        self._on_status, self.excerpts = on_status, excerpts
        self._parts: dict[tuple[str, str], str] = {}
        self._packages = {package.name: package for package in packages}
        self._attachments = dict(attachments)
        self._made: list[tuple[str, Mapping[str, bytes]]] = []

    def _file_of(self, step: Step) -> tuple[Package, SkillFile] | None:
        """The file that a step names. The provider ignores case, and skips a skill with two that differ only so."""
        if package := self._packages.get(step.skill):
            for file in package.companions:
                if file.path.lower() == step.subject.lower():
                    return package, file
        return None

    def approval(self, step: Step) -> Approval:
        if step.tool != RUN:
            return Approval(step)
        if not (found := self._file_of(step)):
            return Approval(step, obstacle=f"There is no script called {step.subject}.")
        package, file = found
        return Approval(
            step,
            decode(shipped_content(file)),
            why_not_runnable(package, file.path),
            download_notice(package, file.path),
            tuple(script_arguments(package, file.path, step.arguments.get("args"))),
        )

    async def run(self, skill: Any, script: Any, args: Any = None) -> str:
        """The provider's script runner. It is called only after approval."""
        package = self._packages[skill.frontmatter.name]
        loop = asyncio.get_running_loop()

        def progress(doing: str, done: int, total: int) -> None:
            loop.call_soon_threadsafe(self._on_status, doing)

        self._on_status(f"Running {script.name}")
        ran = await run_script(package, script.name, args, self._attachments, progress)
        self._attachments |= ran.files  # A later script may work on them.
        result = ran.output if ran.succeeded else f"{ERROR_PREFIX} {ran.output.removeprefix(f'{ERROR_PREFIX} ')}"
        self._made.append((result, ran.files))
        return result

    def take_files(self, result: str) -> Mapping[str, bytes]:
        """Hands over, once, the files made by the script that gave this result."""
        at = next((at for at, (told, _) in enumerate(self._made) if told == result), None)
        return {} if at is None else self._made.pop(at)[1]

    def part_given(self, step: Step) -> str:
        """How much of a step's text the model got, if not all of it."""
        return self._parts.get((step.tool, step.subject), "")

    async def process(self, context: FunctionInvocationContext, call_next: Callable[[], Awaitable[None]]) -> None:
        step = Step(context.function.name, dict(context.arguments))
        await self._call(step, context, call_next)
        if not self.excerpts or step.tool == RUN or (text := _text_of(context)).startswith(ERROR_PREFIX):
            return
        if step.tool == LOAD:
            excerpt = await asyncio.to_thread(self.excerpts.of_instructions, self._packages[step.skill], text)
            lists = text.removeprefix(without_lists(text))
        else:
            excerpt, lists = self.excerpts.of_file(step.subject, text), ""
        if excerpt:
            context.result, self._parts[step.tool, step.subject] = f"{excerpt.text}\n\n{lists}".rstrip(), excerpt.part

    async def _call(
        self, step: Step, context: FunctionInvocationContext, call_next: Callable[[], Awaitable[None]]
    ) -> None:
        """Turns a document into text once the provider, which reads only UTF-8, has let the agent see it."""
        found = self._file_of(step) if step.tool == READ else None
        try:
            await call_next()
        except UnicodeDecodeError:
            if not found:
                raise
            context.result = await _as_document(*found) or f"{ERROR_PREFIX} {step.subject} cannot be read as text."
            return
        if found and not _text_of(context).startswith(ERROR_PREFIX):  # Some PDFs are all ASCII.
            context.result = await _as_document(*found) or context.result


def _text_of(context: FunctionInvocationContext) -> str:
    result: Any = context.result
    return "".join(part.text or "" for part in result) if isinstance(result, list) else str(result)


async def _as_document(package: Package, file: SkillFile) -> str | None:
    try:
        return await asyncio.to_thread(lambda: document_text(file.path, file.read(), package.target))
    except StudioError as error:
        return f"{ERROR_PREFIX} {error}"
