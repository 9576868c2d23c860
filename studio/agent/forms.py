"""Has a model reply in a set form. Servers turn the form's schema into a grammar, so it can write nothing else."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from agent_framework import Message

from studio.agent.clients import Connection
from studio.agent.models import LocalModel
from studio.agent.steps import without_thinking
from studio.errors import StudioError

_MOST_LOCAL_TOKENS = 600


async def fill_in(connection: Connection, messages: Sequence[Message], name: str, schema: dict[str, Any]) -> Any:
    """One value, which fits `schema` if the server heeds that."""
    options: Any = {**connection.options, "response_format": object_of({name: schema})}
    if isinstance(connection.model, LocalModel):
        options["max_tokens"] = _MOST_LOCAL_TOKENS
    response = await connection.client.get_response(messages, stream=True, options=options).get_final_response()
    connection.usage.add_response(response)
    try:
        return json.loads(without_thinking(response.text))[name]
    except (ValueError, KeyError, TypeError) as error:
        raise unclear_reply(connection) from error


async def pick(connection: Connection, messages: Sequence[Message], what: str, options: Sequence[str]) -> str:
    picked = await fill_in(connection, messages, what, {"type": "string", "enum": list(options)})
    if picked not in options:
        raise unclear_reply(connection)
    return str(picked)


def object_of(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object with exactly these fields."""
    return {"type": "object", "properties": dict(fields), "required": list(fields), "additionalProperties": False}


def as_plain_text(text: str) -> str:
    """llama.cpp would take `<|im_end|>` and the like in a skill or a message for the end of a turn."""
    return text.replace("<|", "<\u200b|")


def unclear_reply(connection: Connection) -> StudioError:
    return StudioError(f"{connection.model.title} did not reply as it was asked. Try again, or choose another model.")
