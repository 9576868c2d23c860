"""One message and the agent's work on it, gathered from the stream."""

import asyncio
import time
from dataclasses import replace

from agent_framework import Agent, AgentSession, Content, Message

from studio.agent.clients import Usage
from studio.agent.errors import NoAnswerError
from studio.agent.steps import AUTOMATIC, ERROR_PREFIX, Listener, Reply, Step, ThinkingFilter
from studio.agent.tools import SkillTools
from studio.errors import StudioError

_LIBRARY_GAVE_UP = "Function invocation limit reached"  # It sends this as if it were the model's answer.
_MOST_APPROVAL_ROUNDS = 40


class Turn:
    def __init__(self, listener: Listener, guided: bool) -> None:
        self.listener = listener
        self.notes: list[str] = []
        self.steps: list[Step] = []
        self.usage = Usage()
        self._guided = guided
        self._started = time.monotonic()
        self._text: list[str] = []
        self._thoughts = ThinkingFilter()
        self._calls: dict[str | None, Content] = {}
        self._decisions: dict[str | None, bool] = {}

    @property
    def reply(self) -> Reply:
        """The reply as far as it has got."""
        answer, steps, notes = "".join(self._text).strip(), tuple(self.steps), tuple(self.notes)
        return Reply(answer, steps, notes, self._guided, self._seconds, self.usage.tokens_in, self.usage.tokens_out)

    @property
    def _seconds(self) -> float:
        return round(time.monotonic() - self._started, 3)

    async def run(self, agent: Agent, messages: list[Message], tools: SkillTools) -> None:
        session = AgentSession()  # Approvals are answered on the session that asked for them.
        for _ in range(_MOST_APPROVAL_ROUNDS):
            ending = None
            async with agent.run(messages, stream=True, session=session) as stream:
                async for update in stream:
                    for content in update.contents:
                        self._take(content, tools)
                    ending = update.finish_reason or (None if update.text else ending)
                response = await stream.get_final_response()
            self._end_text()
            if _LIBRARY_GAVE_UP in self.reply.answer:
                break
            if not response.user_input_requests:
                return self._check(ending)
            messages = [Message("user", [await self._decide(asked, tools) for asked in response.user_input_requests])]
        raise StudioError("The model kept asking for steps and never answered. Ask again, or choose another model.")

    def _check(self, ending: str | None) -> None:
        if ending == "content_filter":
            raise StudioError("The service’s content filter stopped the answer. Word the message differently.")
        if not self.reply.answer:
            raise NoAnswerError
        if not ending:
            raise StudioError("The answer broke off. Try again.")
        if ending == "length":
            self.notes.append("The answer stops early, because it reached the longest that this model may write.")

    def _take(self, content: Content, tools: SkillTools) -> None:
        if content.type == "text":
            was_thinking = self._thoughts.thinking
            self._say(self._thoughts.visible(content.text or ""))
            if self._thoughts.thinking != was_thinking:
                self.listener.on_status("Writing the answer" if was_thinking else "Thinking")
        elif content.type == "function_call":
            call_id = content.call_id or next(reversed(self._calls), None)
            self._calls[call_id] = self._calls[call_id] + content if call_id in self._calls else content
        elif content.type == "function_result" and (call := self._calls.pop(content.call_id, None)):
            result = str(content.result or "")
            step = self._ended(call, result)
            step = replace(step, files=tools.take_files(result), part=tools.part_given(step))
            self._end_text()
            self.steps.append(step)
            self.listener.on_step(step)
            if self._text and self._text[-1] != "\n\n":
                self._say("\n\n")

    def _ended(self, call: Content, result: str) -> Step:
        decision = self._decisions.pop(call.call_id, None)
        by = AUTOMATIC if decision is None else self.listener.approver
        return replace(
            step_of(call), approved=decision is not False, result=result, decided_by=by, seconds=self._seconds
        )

    def abandon(self) -> None:
        """Records the steps that were decided but not finished, such as a script that was stopped."""
        decided = [call for call_id, call in self._calls.items() if call_id in self._decisions]
        self.steps += [self._ended(call, f"{ERROR_PREFIX} The run ended before this step did.") for call in decided]

    def _end_text(self) -> None:
        self._say(self._thoughts.rest)
        self._thoughts = ThinkingFilter()

    def _say(self, text: str) -> None:
        self._text += [text] if text else []
        if text and _LIBRARY_GAVE_UP not in text:
            self.listener.on_text(text)

    async def _decide(self, request: Content, tools: SkillTools) -> Content:
        call = request.function_call
        assert call
        approved = await self.listener.approve(await asyncio.to_thread(tools.approval, step_of(call)))
        self._calls[call.call_id], self._decisions[call.call_id] = call, approved
        return request.to_function_approval_response(approved)


def step_of(call: Content) -> Step:
    return Step(call.name or "", dict(call.parse_arguments() or {}))
