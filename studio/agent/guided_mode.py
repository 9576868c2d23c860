"""Guided mode, for models too small to call tools: each step is a choice among what the provider offers.

The choice becomes a real tool call, so approvals, the provider and the sandbox work as for any other model.
Every prompt about a skill starts with the same text and only grows at its end, so that the engine reads it once."""

import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any

from agent_framework import (
    ChatContext,
    ChatMiddleware,
    ChatResponse,
    ChatResponseUpdate,
    Content,
    Message,
    ResponseStream,
)

from studio.agent.clients import Connection
from studio.agent.provider import listed_in, without_lists
from studio.agent.skill_choice import choice_prompts, choose_skill, engine_prompt
from studio.agent.steps import LOAD, READ, RUN, Step
from studio.agent.structured_output import ask_for_option, ask_for_value, unclear_reply, without_control_tokens
from studio.agent.tools import SkillTools
from studio.agent.turn import Turn
from studio.wording import shortened

_ANSWER = "answer"
_ENOUGH_TO_ANSWER = "the text above already has all the facts and figures"
_ENOUGH_TO_RUN = "every figure that the script needs is already given above"
_BRIEFLY = "Answer briefly, in the language of my message."
_FROM_THE_TEXT = (
    "Answer my message now, in one or two sentences if that is enough. Use only the information"
    " above, and keep its figures exact. If it does not hold the answer, say that it does not say."
)
_LONGEST_REPEATED_QUESTION = 300
_MOST_STEPS = 8
_MOST_TRIES_OF_A_SCRIPT = 2
_MOST_SCRIPT_CHARACTERS = 3000


class GuidedMode(ChatMiddleware):
    """Middleware that takes the model through one message: a skill, then its files and scripts, then the answer."""

    def __init__(
        self, connection: Connection, skills: Mapping[str, str], instructions: str, tools: SkillTools, turn: Turn
    ) -> None:
        self._connection, self._skills, self._instructions = connection, skills, instructions
        self._tools, self._turn = tools, turn
        self._messages: list[Message] = []
        self._steps = turn.steps
        self._postponed: Step | None = None
        """A script that the model chose, and then chose to read a file for first."""

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        self._messages = [message for message in context.messages if message.role != "tool" and message.text]
        if step := await self._next_step():
            context.result = _as_tool_call(step)
            return
        self._turn.listener.on_status("Writing the answer")
        context.messages = self._prompt(self._answer_request())
        context.options = dict(self._connection.options)  # With the list of skills in view, it invents others.
        await call_next()

    @property
    def _question(self) -> str:
        return self._messages[-1].contents[0].text or ""

    @property
    def _loaded(self) -> str | None:
        return self._steps[0].result if self._steps and self._steps[0].succeeded else None

    async def _next_step(self) -> Step | None:
        if not self._steps:
            self._turn.listener.on_status("Choosing a skill")
            earlier = [message.contents[0].text or "" for message in self._messages[:-1] if message.role == "user"]
            chances = await choose_skill(self._connection, self._skills, self._question, earlier[-2:])
            skill = max(chances, key=chances.__getitem__)
            return Step(LOAD, {"skill_name": skill}) if skill else None
        offers = first = self._offers()
        if excerpts := self._tools.excerpts:  # The search picks the files, and the model only its scripts' figures.
            unread = {step.subject: step for step in offers.values() if step.tool == READ}
            if step := next((unread[path] for path in excerpts.files if path in unread), None):
                return step
            first = {offer: step for offer, step in offers.items() if step.tool == RUN}
            offers = first | {offer: step for offer, step in offers.items() if step.subject in excerpts.short_files}
        if not first:
            return None
        self._turn.listener.on_status("Choosing the next step")
        step, self._postponed = self._postponed or await self._pick(first, _ANSWER, _ENOUGH_TO_ANSWER), None
        if not step or step.tool != RUN:
            return step
        # Asked again, because a small model would sooner invent a script's figures than look them up.
        reads = {offer: read for offer, read in offers.items() if read.tool == READ}
        if reads and (read := await self._pick(reads, f"run {step.subject}", _ENOUGH_TO_RUN)):
            self._postponed = step
            return read
        step = await self._with_arguments(step)
        return None if any(step.arguments == done.arguments for done in self._steps) else step

    async def _pick(self, offers: Mapping[str, Step], otherwise: str, condition: str) -> Step | None:
        listed = "".join(f"- {offer}\n" for offer in (*offers, f"{otherwise} (only if {condition})"))
        request = f'Before you answer, choose your next step:\n{listed}Reply in JSON, as {{"next": "..."}}.'
        return offers.get(await ask_for_option(self._connection, self._prompt(request), "next", [*offers, otherwise]))

    def _offers(self) -> dict[str, Step]:
        """The steps to choose from: what the provider listed with the skill, less what was done or refused."""
        if self._loaded is None or len(self._steps) >= _MOST_STEPS:
            return {}
        offers = {}
        for verb, tool, kind in (("read", READ, "resource"), ("run", RUN, "script")):
            for name in listed_in(self._loaded, kind):
                step = Step(tool, {"skill_name": self._steps[0].skill, f"{kind}_name": name})
                if self._worth_trying(step):
                    offers[f"{verb} {name}"] = step
        return offers

    def _worth_trying(self, step: Step) -> bool:
        tries = [done for done in self._steps if (done.tool, done.subject) == (step.tool, step.subject)]
        may_retry = step.tool == RUN and len(tries) < _MOST_TRIES_OF_A_SCRIPT
        return not tries or (may_retry and self._script_failed(tries[-1]))

    def _script_failed(self, step: Step) -> bool:
        return step.approved and not step.succeeded and not self._tools.approval(step).obstacle

    async def _with_arguments(self, step: Step) -> Step:
        source = shortened(self._tools.approval(step).source or "", _MOST_SCRIPT_CHARACTERS)
        request = (
            f"This is {step.subject}:\n```\n{source}\n```\n\n"
            f'Give the command-line arguments to run it with for "{self._question}". Reply in JSON, as'
            ' {"args": [...]}, with each option and each value as a string of its own.'
        )
        schema = {"type": "array", "items": {"type": "string"}}
        args = await ask_for_value(self._connection, self._prompt(request), "args", schema)
        if not isinstance(args, list):
            raise unclear_reply(self._connection)
        if step.subject in args[:2]:  # It wrote the whole command, as `python NAME ...`.
            args = args[args.index(step.subject) + 1 :]
        return Step(RUN, {**step.arguments, "args": args})

    def _answer_request(self) -> str:
        if self._loaded is None:
            return _BRIEFLY if self._tools.excerpts else ""
        if (runs := [step for step in self._steps if step.tool == RUN]) and not runs[-1].succeeded:
            return "The script gave no result. Tell me so, and why. Do not guess what it would have given."
        again = shortened(self._question, _LONGEST_REPEATED_QUESTION)
        return f'{_FROM_THE_TEXT}\nWrite in the same language as this message of mine: "{again}"'

    def _prompt(self, request: str) -> list[Message]:
        *earlier, last = self._messages
        found = [_step_report(step) for step in self._steps if step.tool != LOAD or not step.succeeded]
        turns = [
            ("system", _system_text(self._instructions, self._loaded and without_lists(self._loaded))),
            *((message.role, "\n\n".join(part.text or "" for part in message.contents)) for message in earlier),
            ("user", "\n\n".join([*(part.text or "" for part in last.contents), *found, request]).strip()),
        ]
        return [Message(role, [without_control_tokens(text)]) for role, text in turns if text]


def _system_text(instructions: str, skill_text: str | None) -> str:
    if skill_text is None:
        return instructions
    return f"{instructions}\n\nFollow this skill.\n\n{skill_text}".strip()


def _step_report(step: Step) -> str:
    if not step.approved:
        return f"I did not allow this step, so it was not done: {step.action}."
    if step.tool == RUN:
        return f"Output of {' '.join([step.subject, *map(str, step.arguments['args'])])}:\n{step.result}"
    return f"Content of {step.subject}:\n{step.result}"


def _as_tool_call(step: Step) -> ResponseStream[ChatResponseUpdate, ChatResponse[Any]]:
    async def updates() -> AsyncIterator[ChatResponseUpdate]:
        call = Content.from_function_call(uuid.uuid4().hex, step.tool, arguments=step.arguments)
        yield ChatResponseUpdate(role="assistant", contents=[call], finish_reason="tool_calls")

    return ResponseStream(updates(), finalizer=ChatResponse.from_updates)


async def preload_prompts(
    connection: Connection, skills: Mapping[str, str], instructions: str, skill_text: str | None
) -> None:
    """Has the engine read the starts of the prompts that the next message will need."""
    prompts = await choice_prompts(connection, skills, "") if skills else []
    if skill_text:
        system = without_control_tokens(_system_text(instructions, skill_text))
        opening = [Message("system", [system]), Message("user", [""])]
        prompts.insert(1, await engine_prompt(connection, opening))  # A second opinion is seldom needed.
    for prompt in prompts:
        await connection.ask_engine("/completion", prompt=prompt, n_predict=1)
