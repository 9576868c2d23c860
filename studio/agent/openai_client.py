"""The client for services that work like OpenAI's, which speak Responses, Chat Completions or both.

A model's name does not tell which it takes, so a request that is refused in one protocol is made in the other."""

from collections.abc import AsyncIterator, Awaitable, Mapping, Sequence
from enum import Enum, auto
from typing import Any

import openai
from agent_framework import (
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    ChatResponseUpdate,
    FunctionInvocationLayer,
    Message,
    ResponseStream,
)
from agent_framework.exceptions import ChatClientException
from agent_framework.openai import RawOpenAIChatClient, RawOpenAIChatCompletionClient

from studio.agent.errors import NAMES_RESPONSES, Refusal, refusal_in
from studio.agent.models import Endpoint
from studio.agent.ollama import OllamaGuard
from studio.agent.presets import AZURE, OPENAI
from studio.progress import give_way

_Stream = ResponseStream[ChatResponseUpdate, ChatResponse[Any]]
_NOT_SERVED = (404, 405, 501)
_PERHAPS_THE_PROTOCOL = (400, 401, 403, 422, *_NOT_SERVED)  # A key or a role may allow only one of the two.


class _Protocol(Enum):
    RESPONSES = auto()
    COMPLETIONS = auto()


class _FailedResponseError(ChatClientException):
    """The framework takes a response that failed for an empty one, and drops the reason."""

    def __init__(self, event: Any) -> None:
        super().__init__("The response failed")
        self.body = event.response.error and event.response.error.to_dict()


_last_answered: dict[str, _Protocol] = {}
"""By model, so that only the first request is made twice."""


class OpenAIStyleClient(FunctionInvocationLayer[Any], ChatMiddlewareLayer[Any], BaseChatClient[Any]):
    """Agent Framework's two OpenAI clients as one. It never asks a service to keep a conversation."""

    def __init__(self, endpoint: Endpoint, sdk: openai.AsyncOpenAI, guard: OllamaGuard) -> None:
        super().__init__()
        self._endpoint, self._guard, name = endpoint, guard, endpoint.model or "none"
        self._responses: Any = RawOpenAIChatClient(name, async_client=sdk)
        self._completions: Any = RawOpenAIChatCompletionClient(name, async_client=sdk, message_preparer=self._signed)
        self._signatures: dict[str, object] = {}
        """The `extra_content` of tool calls, by their ID. Gemini refuses a call that comes back without it."""

    def _inner_get_response(
        self, *, messages: Sequence[Message], stream: bool, options: Mapping[str, Any], **_: Any
    ) -> Awaitable[ChatResponse[Any]] | _Stream:
        replies: list[_Stream] = []
        whole: _Stream = ResponseStream(
            self._updates(messages, options, replies), finalizer=lambda _: replies[-1].get_final_response()
        )
        return whole if stream else whole.get_final_response()

    async def _updates(
        self, messages: Sequence[Message], options: Mapping[str, Any], replies: list[_Stream]
    ) -> AsyncIterator[ChatResponseUpdate]:
        usual = _Protocol.RESPONSES if self._endpoint.preset in (OPENAI, AZURE) else _Protocol.COMPLETIONS
        protocol = _last_answered.get(self._endpoint.identity, usual)
        failures: dict[_Protocol, ChatClientException] = {}
        while True:
            give_way()
            replies.append(self._request(protocol, messages, options))
            try:
                async with replies[-1] as reply:
                    call_id = ""
                    async for update in reply:
                        give_way()
                        if getattr(event := update.raw_representation, "type", None) == "response.failed":
                            raise _FailedResponseError(event)
                        call_id = self._keep_signatures(update, call_id)
                        yield update
                    self._guard.check_reply(await reply.get_final_response())
            except ChatClientException as error:
                failures[protocol] = error
                if len(failures) == len(_Protocol):
                    raise _most_telling(failures)  # noqa: B904, since each has its own cause.
                if not _other_may_work(protocol, refusal_in(error), messages):
                    raise
                (protocol,) = set(_Protocol) - {protocol}
            else:
                _last_answered[self._endpoint.identity] = protocol
                return

    def _request(self, protocol: _Protocol, messages: Sequence[Message], options: Mapping[str, Any]) -> Any:
        # OpenAI may store either kind unless told not to. Elsewhere Chat Completions may refuse the very field.
        if protocol is _Protocol.RESPONSES or self._endpoint.preset is OPENAI:
            options = {**options, "store": False}
        client = self._responses if protocol is _Protocol.RESPONSES else self._completions
        return client.get_response(messages, stream=True, options=options)

    def _keep_signatures(self, update: ChatResponseUpdate, call_id: str) -> str:
        """Returns the latest call's ID, since its signature may come in a later update."""
        for choice in getattr(update.raw_representation, "choices", ()):
            for call in getattr(choice.delta, "tool_calls", None) or ():
                call_id = call.id or call_id
                if signature := getattr(call, "extra_content", None):
                    self._signatures[call_id] = signature
        return call_id

    def _signed(self, _: Message, prepared: list[dict[str, Any]]) -> list[dict[str, Any]]:
        for call in (call for message in prepared for call in message.get("tool_calls", ())):
            if call["id"] in self._signatures:
                call["extra_content"] = self._signatures[call["id"]]
        return prepared


def _other_may_work(refused: _Protocol, refusal: Refusal | None, messages: Sequence[Message]) -> bool:
    if not refusal or refusal.status not in _PERHAPS_THE_PROTOCOL or refusal.is_about_the_text:
        return False
    if any(content.type == "text_reasoning" for message in messages for content in message.contents):
        return False  # A model's reasoning can be sent back only in the protocol that it came in.
    return refused is _Protocol.RESPONSES or _asks_for_responses(refusal)


def _asks_for_responses(refusal: Refusal | None) -> bool:
    return bool(refusal and (refusal.code == "OperationNotSupported" or NAMES_RESPONSES.search(refusal.message)))


def _most_telling(failures: Mapping[_Protocol, ChatClientException]) -> ChatClientException:
    responses, completions = failures[_Protocol.RESPONSES], failures[_Protocol.COMPLETIONS]
    served = getattr(refusal_in(responses), "status", None) not in _NOT_SERVED
    return responses if served and _asks_for_responses(refusal_in(completions)) else completions
