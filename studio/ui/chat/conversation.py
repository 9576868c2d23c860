"""The chat's state and its traffic with the agent. The page shows it."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from studio.agent.attachments import Attachment
from studio.agent.chat_log import ChatLog
from studio.agent.models import Model
from studio.agent.setup import Setup, gather_packages
from studio.agent.steps import Approval, Listener, Reply, Step
from studio.errors import StudioError
from studio.ui.chat.model_choice import setup_of
from studio.ui.state.context import WorkspaceContext

if TYPE_CHECKING:
    from studio.agent.chat import Chat


class Audience(Protocol):
    def add_text(self, text: str) -> None: ...
    def add_step(self, step: Step) -> None: ...
    def show_status(self, doing: str) -> None: ...
    def ask(self, approval: Approval, decide: Callable[[bool], object]) -> None: ...


@dataclass(frozen=True)
class ChatMessage:
    message: str
    attachments: Sequence[Attachment] = ()
    again: bool = False


class Conversation:
    def __init__(self, context: WorkspaceContext) -> None:
        self._context = context
        self._chat: Chat | None = None
        self._cancel: Callable[[], object] | None = None
        self._cancel_warming: Callable[[], object] | None = None
        self.more_folders: list[Path] = []
        self.ask_for_all = False

    @property
    def busy(self) -> bool:
        return self._cancel is not None

    @property
    def trace(self) -> ChatLog:
        return ChatLog(self._context.session.root)

    def forget(self) -> None:
        self.stop()
        self._chat = None

    def stop(self) -> None:
        for cancel in filter(None, (self._cancel, self._cancel_warming)):
            cancel()
        self._cancel = self._cancel_warming = None

    def _preparation(self, model: Model) -> Callable[[], tuple["Chat", Setup]]:
        """Takes the skills as they are now, and leaves the slow part to be called on another thread."""
        setup = replace(setup_of(self._context, model), ask_for_all=self.ask_for_all)
        trace, folders = self.trace, list(self.more_folders)

        def prepare() -> tuple["Chat", Setup]:
            from studio.agent.chat import Chat

            self._chat = self._chat or Chat(trace)
            return self._chat, replace(setup, packages=[*setup.packages, *gather_packages([], folders, setup.target)])

        return prepare

    def warm(self, model: Model, failed: Callable[[StudioError], object]) -> None:
        session, prepare = self._context.session, self._preparation(model)
        focus = session.package_of(session.draft) if session.draft else None

        async def work() -> None:
            chat, setup = prepare()
            await chat.warm(setup, focus)

        if not self.busy:
            self.stop()
            self._cancel_warming = self._context.loop.start(work, lambda _: None, failed)

    def ask(
        self,
        question: ChatMessage,
        model: Model,
        audience: Audience,
        done: Callable[[Reply], object],
        failed: Callable[[StudioError], object],
    ) -> None:
        self.stop()
        prepare, loop = self._preparation(model), self._context.loop

        def relay(show: Callable[..., None], *values: object) -> None:
            loop.call(lambda: show(*values) if self._cancel is cancel else None)

        async def approve(approval: Approval) -> bool:
            decision = Future[bool]()
            relay(audience.ask, approval, partial(_settle, decision))
            return await asyncio.wrap_future(decision)

        async def work() -> Reply:
            chat, setup = prepare()
            shows = (audience.add_text, audience.add_step, audience.show_status)
            on_text, on_step, on_status = (partial(relay, show) for show in shows)
            listener = Listener(on_text, on_step, on_status, approve)
            if question.again:
                return await chat.ask_again(setup, listener)
            return await chat.ask(question.message, setup, listener, question.attachments)

        def end(report: Callable[..., object], outcome: object) -> None:
            self._cancel = None
            report(outcome)

        cancel = self._cancel = loop.start(work, partial(end, done), partial(end, failed))


def _settle(decision: Future[bool], approved: bool) -> None:
    with suppress(InvalidStateError):  # The run was stopped just before the click.
        decision.set_result(approved)
