"""Asks a model for a reply in a set form: a value, one of some options, or a text for each of some fields.

Servers turn the form's JSON schema into a grammar, so that the model can write nothing else.
"""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from agent_framework import Message

from studio.agent.clients import Connection
from studio.agent.models import LocalModel
from studio.agent.steps import without_thinking
from studio.documents.text import whole_characters
from studio.errors import StudioError

_MOST_LOCAL_TOKENS = 600


async def ask_for_value(connection: Connection, messages: Sequence[Message], name: str, schema: dict[str, Any]) -> Any:
    """Asks for one value called `name`. It fits `schema` only if the server heeds that."""
    options: Any = {**connection.options, "response_format": object_schema({name: schema})}
    if isinstance(connection.model, LocalModel):
        options["max_tokens"] = _MOST_LOCAL_TOKENS
    response = await connection.client.get_response(messages, stream=True, options=options).get_final_response()
    connection.usage.add_response(response)
    try:
        return json.loads(without_thinking(response.text))[name]
    except (ValueError, KeyError, TypeError) as error:
        raise unclear_reply(connection) from error


async def ask_for_option(connection: Connection, messages: Sequence[Message], what: str, options: Sequence[str]) -> str:
    picked = await ask_for_value(connection, messages, what, {"type": "string", "enum": list(options)})
    if picked not in options:
        raise unclear_reply(connection)
    return str(picked)


async def ask_for_texts(
    connection: Connection, request: str, name: str, fields: Mapping[str, list[str] | None]
) -> dict[str, str]:
    """Asks for a text for each field, in order. A field that has options gets one of them."""
    properties = {key: {"type": "string"} | ({"enum": options} if options else {}) for key, options in fields.items()}
    shape = ", ".join(f'"{key}": "..."' for key in fields)
    asked = without_control_tokens(f'{request}\n\nReply in JSON, as {{"{name}": {{{shape}}}}}.')
    filled: Any = await ask_for_value(connection, [Message("user", [asked])], name, object_schema(properties))
    for key, options in fields.items():
        text = filled.get(key) if isinstance(filled, dict) else None
        if not isinstance(text, str) or (options and text not in options):
            raise unclear_reply(connection)
    return {key: whole_characters(filled[key]).strip() for key in fields}


def object_schema(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The schema of an object with exactly these fields."""
    return {"type": "object", "properties": dict(fields), "required": list(fields), "additionalProperties": False}


def without_control_tokens(text: str) -> str:
    """Text in which llama.cpp will not take `<|im_end|>` and the like for the end of a turn."""
    return text.replace("<|", "<\u200b|")


def unclear_reply(connection: Connection) -> StudioError:
    return StudioError(f"{connection.model.title} did not reply as it was asked. Try again, or choose another model.")
