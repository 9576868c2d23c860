"""The test chat: a conversation with a real Agent Framework agent that has the workspace's skills.

Each message gets a new agent on the skills as they are now, which is told the earlier exchanges and is logged.
"""

import asyncio
import hashlib
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from agent_framework import Agent, Content, Message, SkillsProvider, ToolApprovalMiddleware

from studio.agent.attachments import Attachment, attachment_prompt
from studio.agent.chat_log import ChatFile, ChatLog
from studio.agent.clients import Connection, connect
from studio.agent.engine import CONTEXT_TOKENS
from studio.agent.excerpts import Excerpts, opening_of
from studio.agent.guided_mode import GuidedMode, preload_prompts
from studio.agent.models import LocalModel
from studio.agent.provider import AgentView, StagingFolder, advertised_skills, view_of, without_lists
from studio.agent.setup import Setup, content_hash, hold_back_if_private, shipped_digests
from studio.agent.steps import LOAD, READ, RUN, AnswerEvidence, Listener, Reply, Step
from studio.agent.tools import SkillTools
from studio.agent.turn import Turn
from studio.errors import StudioError
from studio.package import Package
from studio.passages.index import PassageIndex, build_index
from studio.passages.search_model import load_encoder
from studio.passages.support import missed_passage, support_for
from studio.progress import Cancelled, Progress, silently
from studio.skill.model import SKILL_FILE

_MOST_ATTACHED_TOKENS = 60_000


@dataclass(frozen=True)
class Exchange:
    """A message that was answered, with what later messages need to know of it."""

    message: str
    attachments: tuple[Attachment, ...]
    shown: tuple[str, ...]
    """What the model was told about each attachment."""
    reply: Reply
    hashes: Mapping[str, str]
    """Each skill's content hash at the time."""
    sources: frozenset[ChatFile]


class _Run:
    """One message on its way to an answer, filled in as far as it gets."""

    def __init__(
        self, message: str, files: Sequence[Attachment], setup: Setup, earlier: Sequence[Exchange], listener: Listener
    ) -> None:
        self.message, self.attachments, self.setup, self.earlier = message, tuple(files), setup, earlier
        self.turn = Turn(listener, setup.model.guided)
        self.time = datetime.now().astimezone().isoformat(timespec="seconds")
        self.offered: Sequence[Package] = ()
        self.hashes: dict[str, str] = {}
        self.shown: list[str] = []
        self.key = ""
        self.index: PassageIndex | None = None
        self.answered = self.ended = False

    @property
    def previous_message(self) -> str:
        return self.earlier[-1].message if self.earlier else ""

    def evidence(self, index: PassageIndex) -> AnswerEvidence:
        """What the skills say of the answer. A guided model is shown only the steps of this message."""
        reply, before = self.turn.reply, self.earlier
        kept = (step for exchange in before for step in _current_steps(exchange, self.hashes))
        steps = [step for step in (*reply.steps, *(() if reply.guided else kept)) if step.succeeded]
        skills = tuple(dict.fromkeys(step.skill for step in steps))
        given = [self.setup.instructions, *self.shown, *(step.result for step in steps if step.tool == RUN)]
        given += [text for exchange in before for text in (exchange.message, *exchange.shown)]
        support = support_for(self.message, reply.answer, index, skills, given)
        tried = {*skills, *(step.skill for step in reply.steps)}  # A skill that was picked and refused is no miss.
        return AnswerEvidence(skills, support.sources, support.unsupported, missed_passage(self.message, index, tried))

    @property
    def sources(self) -> frozenset[ChatFile]:
        """The files whose content the model may have seen so far. A script may print any file of its skill."""
        sources = {ChatFile("", file.name, hashlib.sha256(file.data).hexdigest()) for file in self.attachments}
        for package in self.offered:
            for step in (step for step in self.turn.steps if step.skill == package.name and step.approved):
                only = {LOAD: SKILL_FILE, READ: step.subject}.get(step.tool)
                sources |= {
                    ChatFile(str(package.skill.folder), path, digest)
                    for path, digest in shipped_digests(package).items()
                    if only is None or path.lower() == only.lower()
                }
        return frozenset(sources.union(*(exchange.sources for exchange in self.earlier[-1:])))


class Chat:
    """A conversation. A message that fails or is stopped goes into the log, but is not remembered."""

    def __init__(self, log: ChatLog | None = None) -> None:
        self.exchanges: tuple[Exchange, ...] = ()
        self._log = log
        self._staging = StagingFolder()
        self._staging_lock = threading.Lock()
        self._index: PassageIndex | None = None

    async def ask(
        self, message: str, setup: Setup, listener: Listener, attachments: Sequence[Attachment] = ()
    ) -> Reply:
        """Sends a message. Raises `HeldBackError` rather than send undecided review items off this computer."""
        if not message.strip():
            raise StudioError("Type a message first.")
        return await self._ask(_Run(message, attachments, setup, self.exchanges, listener))

    async def ask_again(self, setup: Setup, listener: Listener) -> Reply:
        """Sends the last message again, from the state before it. A new answer replaces the old one."""
        if not self.exchanges:
            raise StudioError("There is no message to ask again yet.")
        *earlier, last = self.exchanges
        return await self._ask(_Run(last.message, last.attachments, setup, earlier, listener))

    async def warm(self, setup: Setup, focus: Package | None = None) -> None:
        """Starts a model on this computer and has it read ahead: the list of skills, then the one in `focus`.

        Does nothing for other models. Cancel it before asking; what was read until then is kept."""
        if isinstance(setup.model, LocalModel) and not setup.model.needs_download:
            async with connect(setup.model) as connection:
                view = await asyncio.to_thread(self._view, setup, focus)
                if setup.model.guided:
                    text = None
                    if focus and view.skill:
                        opening = opening_of(focus)
                        text = without_lists(view.skill.loaded) if opening is None else opening.strip()
                    await preload_prompts(connection, advertised_skills(view.advertisement), setup.instructions, text)

    def _view(self, setup: Setup, focus: Package | None = None) -> AgentView:
        with self._staging_lock:
            return view_of(self._staging, setup.packages, setup.target, focus)

    async def _ask(self, run: _Run) -> Reply:
        await asyncio.to_thread(hold_back_if_private, run.setup)
        loop = asyncio.get_running_loop()

        def progress(doing: str, done: int, total: int) -> None:
            if run.ended:
                raise Cancelled
            loop.call_soon_threadsafe(run.turn.listener.on_status, f"{doing}: {100 * done // total}%")

        def progress_once_answered(doing: str, done: int, total: int) -> None:
            if run.ended or run.answered:
                progress(doing, done, total)

        try:
            view, tools, provider = await asyncio.to_thread(self._prepare, run, progress)
            # The passages are read while the model answers.
            indexing = loop.run_in_executor(None, self._index_for, run, progress_once_answered)
            indexing.add_done_callback(lambda done: done.cancelled() or done.exception())  # A failed run never asks.
            model = run.setup.model
            run.turn.listener.on_status(f"{'Starting' if isinstance(model, LocalModel) else 'Asking'} {model.title}")
            async with connect(model) as connection:
                run.key, run.turn.usage = connection.key, connection.usage
                messages = [*_as_messages(run.earlier, run.hashes), Message("user", [run.message, *run.shown])]
                await run.turn.run(_agent(connection, run, view, tools, provider), messages, tools)
            reply, run.answered = run.turn.reply, True
            evidence = await asyncio.to_thread(run.evidence, await indexing)
        except (Exception, asyncio.CancelledError) as error:
            run.ended = True
            run.turn.abandon()
            self._record(run, "Stopped" if isinstance(error, asyncio.CancelledError) else str(error))
            raise
        self._record(run, None)
        reply = replace(reply, notes=tuple(dict.fromkeys(run.turn.notes)), evidence=evidence)
        exchange = Exchange(run.message, run.attachments, tuple(run.shown), reply, run.hashes, run.sources)
        self.exchanges = (*run.earlier, exchange)
        return reply

    def _index_for(self, run: _Run, progress: Progress) -> PassageIndex:
        if not run.index:
            run.index, problems = index_of(run.offered, run.setup.index or self._index, progress)
            self._index = run.index
            run.turn.notes += problems
        return run.index

    def _prepare(self, run: _Run, progress: Progress) -> tuple[AgentView, SkillTools, SkillsProvider]:
        setup, view = run.setup, self._view(run.setup)
        run.offered = view.offered
        run.hashes = {package.name: content_hash(package) for package in view.offered}
        run.turn.notes += [f"Left out {omission.name}: {omission.reason}" for omission in view.omitted]
        most_tokens = CONTEXT_TOKENS // 3 if isinstance(setup.model, LocalModel) else _MOST_ATTACHED_TOKENS
        for attachment in run.attachments:
            shown, note = attachment_prompt(attachment, setup.target, most_tokens)
            run.shown.append(shown)
            run.turn.notes += [note] if note else []
        excerpts = None
        if isinstance(setup.model, LocalModel) and setup.model.guided:
            excerpts = Excerpts(self._index_for(run, progress), run.message, run.previous_message)
        files = _attached_files(run.earlier, run.attachments)
        tools = SkillTools(view.offered, files, run.turn.listener.on_status, excerpts)
        with self._staging_lock:
            return view, tools, self._staging.provider(view.offered, setup.target, tools.run)

    def _record(self, run: _Run, failure: str | None) -> None:
        if not self._log:
            return
        record = {
            "time": run.time,
            "request": run.message,
            "attachments": [attachment.name for attachment in run.attachments],
            "instructions": run.setup.instructions,
            "target": run.setup.target.id,
            "model": run.setup.model.identity,
            "skills": run.hashes,
            **run.turn.reply.as_json(),
            "failure": failure,
        }
        try:
            self._log.record(record, run.sources, run.key)
        except StudioError as error:  # The answer is worth more than its record.
            run.turn.notes.append(f"This run is not in the trace. {error}")


def index_of(
    packages: Sequence[Package], earlier: PassageIndex | None = None, progress: Progress = silently
) -> tuple[PassageIndex, tuple[str, ...]]:
    """The best index that can be had, and what is wrong with it. A damaged search model leaves one by words."""
    index = build_index(packages, progress, earlier)
    try:
        return index.with_meaning(load_encoder(), progress), index.problems
    except StudioError as error:
        return index, (*index.problems, str(error))


def _agent(connection: Connection, run: _Run, view: AgentView, tools: SkillTools, provider: SkillsProvider) -> Agent:
    automatic = [] if run.setup.ask_for_all else [SkillsProvider.read_only_tools_auto_approval_rule]
    middleware: list[Any] = [ToolApprovalMiddleware(auto_approval_rules=automatic), tools]
    if run.setup.model.guided:
        skills = advertised_skills(view.advertisement)
        middleware.append(GuidedMode(connection, skills, run.setup.instructions, tools, run.turn))
    return Agent(
        connection.client,
        run.setup.instructions or None,
        context_providers=[provider],
        middleware=[*middleware, connection.usage],
        default_options=connection.options,
    )


def _current_steps(exchange: Exchange, hashes: Mapping[str, str]) -> list[Step]:
    """Its steps, less those that would leave the model with a skill's old text, or with only a part of it."""
    unchanged = {name for name, digest in hashes.items() if digest == exchange.hashes.get(name)}
    return [step for step in exchange.reply.steps if step.skill in unchanged and not step.part]


def _as_messages(exchanges: Sequence[Exchange], hashes: Mapping[str, str]) -> Iterator[Message]:
    for number, exchange in enumerate(exchanges):
        yield Message("user", [exchange.message, *exchange.shown])
        for index, step in enumerate(_current_steps(exchange, hashes)):
            call_id = f"c{number:04}{index:04}"  # Some services take exactly nine letters and digits.
            yield Message("assistant", [Content.from_function_call(call_id, step.tool, arguments=step.arguments)])
            yield Message("tool", [Content.from_function_result(call_id, result=step.result)])
        yield Message("assistant", [exchange.reply.answer])


def _attached_files(exchanges: Sequence[Exchange], new: Sequence[Attachment]) -> dict[str, bytes]:
    """The files that scripts can open: all that were attached or made so far. Of two with one name, the later."""
    files: dict[str, bytes] = {}
    for exchange in exchanges:
        files |= {attachment.name: attachment.data for attachment in exchange.attachments} | exchange.reply.files
    return files | {attachment.name: attachment.data for attachment in new}
