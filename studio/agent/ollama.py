"""Turns a prompt that Ollama would cut into an error.

At its OpenAI-style address, Ollama drops whole messages, or half of the tokens, and answers as if it had not. The
reply's token count does not show that: it may be anything below the limit, and some versions leave cached tokens out
of it. Only Ollama's own address can be told to refuse, so a prompt in doubt is tried there first. The model keeps
what it has read, and does not read it again for the real request."""

import json
import re
from typing import Any

import httpx2
from agent_framework import ChatResponse

from studio.agent.errors import TOO_LONG
from studio.agent.models import Endpoint
from studio.agent.presets import OLLAMA, OTHER
from studio.errors import StudioError

_FIRST_VERSION_THAT_REFUSES = (0, 12, 6)
_SMALLEST_DEFAULT_CONTEXT = 2048
_MOST_TOKENS_OF_A_TEMPLATE = 1000
_SHORT_TOKEN = re.compile(rb" ?[A-Z]?[a-z]{1,3}|[\xc0-\xff][\x80-\xbf]?|.", re.DOTALL)
"""Counts generously: a token for each digit, sign and three letters, and one or two for a letter of another script."""


class CutPromptError(StudioError):
    def __init__(self, model: Endpoint, room: int, update: bool) -> None:
        given = f"Ollama gives {model.title} room for {room:,} tokens" if room else "Ollama has too little room"
        super().__init__(
            f"{given}, and {'might' if update else 'would'} cut the skills or the conversation to fit. So there is no"
            f" result. {'Update Ollama, since this version cannot say. ' if update else ''}In Ollama’s settings, raise"
            f" the context length to {max(16, 2 * room // 1024)}k or more, or set OLLAMA_CONTEXT_LENGTH. Or start a new"
            " chat, or split the longest skill."
        )


class OllamaGuard:
    """Watches one connection's requests. It does nothing once the server proves not to be Ollama."""

    def __init__(self, endpoint: Endpoint, http: httpx2.AsyncClient) -> None:
        self._endpoint, self._http = endpoint, http
        self._root = endpoint.base_url.removesuffix("/v1")
        # The command line names no service, so any address may be Ollama's. Its cloud refuses what does not fit.
        self._watching = endpoint.preset in (OLLAMA, OTHER) and self._root != endpoint.base_url
        self._watching &= not endpoint.in_ollamas_cloud
        self._room = self._longest_prompt = 0
        http.event_hooks["request"].append(self._check_request)

    def check_reply(self, reply: ChatResponse[Any]) -> None:
        """When a long reply fills the context, Ollama forgets half of the prompt and writes on."""
        used = (reply.usage_details or {}).get("total_token_count") or 0
        if self._room and used > self._room:
            raise CutPromptError(self._endpoint, self._room, update=False)

    def may_have_forgotten(self, written: int) -> bool:
        """Whether so many tokens of a reply may have filled the context. Only the whole reply can then tell."""
        return 0 < self._room < self._longest_prompt + _MOST_TOKENS_OF_A_TEMPLATE + written

    async def _check_request(self, request: httpx2.Request) -> None:
        if not self._watching or not request.url.path.endswith("/chat/completions"):
            return
        key = {"Authorization": request.headers["Authorization"]}
        version = _object_in(await self._http.get(f"{self._root}/api/version", headers=key)).get("version")
        if not version and self._endpoint.preset is not OLLAMA:
            self._watching = False
            return
        prompt = _in_ollamas_form(json.loads(request.content))
        text = json.dumps(prompt, ensure_ascii=False).encode()
        tokens = len(_SHORT_TOKEN.findall(text))
        self._longest_prompt = max(self._longest_prompt, tokens)
        if len(text) + _MOST_TOKENS_OF_A_TEMPLATE <= await self._learn_room(key):
            return  # No token is shorter than a byte.
        can_refuse = tuple(map(int, re.findall(r"\d+", str(version))[:3])) >= _FIRST_VERSION_THAT_REFUSES
        asked = prompt if can_refuse else {"model": prompt["model"]}  # That only loads the model, to learn its room.
        options = {"stream": False, "truncate": False, "shift": False, "options": {"num_predict": 1}}
        trial = await self._http.post(f"{self._root}/api/chat", json=asked | options, headers=key)
        room = await self._learn_room(key)
        if can_refuse and trial.is_success:
            return
        if not room and trial.is_success and self._endpoint.preset is OLLAMA:
            room = _SMALLEST_DEFAULT_CONTEXT  # The oldest versions do not say.
        if (trial.is_error and TOO_LONG.search(trial.text)) or 0 < room < tokens:
            raise CutPromptError(self._endpoint, self._room, update=not can_refuse)

    async def _learn_room(self, key: dict[str, str]) -> int:
        """The model's context length, or 0 if it has not been loaded."""
        running = _object_in(await self._http.get(f"{self._root}/api/ps", headers=key)).get("models") or ()
        names = (self._endpoint.model.lower(), f"{self._endpoint.model.lower()}:latest")
        rooms = (model.get("context_length") for model in running if str(model.get("name")).lower() in names)
        self._room = next(rooms, 0) or self._room
        return self._room


def _object_in(response: httpx2.Response) -> dict[str, Any]:
    try:
        return dict(response.json()) if response.is_success else {}
    except (ValueError, TypeError):
        return {}


def _in_ollamas_form(request: dict[str, Any]) -> dict[str, Any]:
    """A Chat Completions request's prompt, as Ollama itself converts it."""
    messages, tool_names = [], dict[str, str]()
    for message in request["messages"]:
        content = message.get("content") or ""
        text = content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)
        messages.append({"role": message["role"], "content": text})
        if calls := message.get("tool_calls"):
            tool_names |= {call["id"]: call["function"]["name"] for call in calls}
            messages[-1]["tool_calls"] = [
                call | {"function": call["function"] | {"arguments": json.loads(call["function"]["arguments"] or "{}")}}
                for call in calls
            ]
        if call_id := message.get("tool_call_id"):
            messages[-1] |= {"tool_call_id": call_id, "tool_name": tool_names.get(call_id, "")}
    return {"model": request["model"], "messages": messages, "tools": request.get("tools", [])}
