"""Has a model fill in a form whose fields are all text."""

from collections.abc import Mapping
from typing import Any

from agent_framework import Message

from studio.agent.clients import Connection
from studio.agent.forms import as_plain_text, fill_in, object_of, unclear_reply
from studio.evals.files import whole_characters


async def fill_in_texts(
    connection: Connection, request: str, name: str, fields: Mapping[str, list[str] | None]
) -> dict[str, str]:
    """A text for each field, in order: one of the field's options, if it has any."""
    properties = {key: {"type": "string"} | ({"enum": options} if options else {}) for key, options in fields.items()}
    shape = ", ".join(f'"{key}": "..."' for key in fields)
    asked = as_plain_text(f'{request}\n\nReply in JSON, as {{"{name}": {{{shape}}}}}.')
    filled: Any = await fill_in(connection, [Message("user", [asked])], name, object_of(properties))
    if not isinstance(filled, dict) or not all(_fits(filled.get(key), options) for key, options in fields.items()):
        raise unclear_reply(connection)
    return {key: whole_characters(filled[key]).strip() for key in fields}


def _fits(value: object, options: list[str] | None) -> bool:
    return isinstance(value, str) and (not options or value in options)
