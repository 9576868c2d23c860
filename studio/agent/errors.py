"""Plain words for the ways in which a model fails."""

import re
import ssl
from collections.abc import Mapping, Sequence

import httpx2

from studio.agent.models import KEY_VARIABLE, Endpoint, LocalModel, Model
from studio.agent.presets import AZURE, OTHER
from studio.errors import UNTRUSTED_CERTIFICATE, StudioError, causes
from studio.store.keys import without_key
from studio.wording import shortened

_TOO_LONG = re.compile(r"context.(size|length|window)|prompt is too long", re.IGNORECASE)
_TOOLS = re.compile(r"(?<![\w-])(tools?|tool_choice|function.calling)(?![\w-])", re.IGNORECASE)  # Not in a name.
_UNSUPPORTED = re.compile(r"n.t support|unsupported|that support|requires|not enabled|unrecognized", re.IGNORECASE)
_MAKE_ROOM = "Nothing was cut. Start a new chat, split the longest skill or file, or choose a larger model."


class NoAnswerError(StudioError):
    def __init__(self) -> None:
        super().__init__("The model gave no answer. Ask again, or check that this is a chat model.")


class ToolsRefusedError(StudioError):
    def __init__(self, model: Model) -> None:
        super().__init__(
            f"{model.title} cannot call tools, so it cannot load skills by itself. Choose it again, and it will be"
            " guided. On the command line, add --guided."
        )


def model_failure(error: Exception, model: Model, key: str) -> StudioError | None:
    """The error to show the author in place of a library's, or None if the failure is not the model's."""
    chain = list(causes(error))
    # OpenAI's and Anthropic's errors share their attributes.
    refusal = next((cause for cause in chain if getattr(cause, "body", None) or hasattr(cause, "response")), None)
    if not refusal:
        words = _broke_off(chain, model)
        return StudioError(words) if words else None
    body = getattr(refusal, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else body
    details = body if isinstance(body, dict) else {}
    said = without_key(str(details.get("message") or refusal), key)
    if _TOOLS.search(said) and _UNSUPPORTED.search(said):
        return ToolsRefusedError(model)
    return StudioError(_refused(getattr(refusal, "status_code", None), said, details, model))


def _who(model: Model) -> str:
    return model.host if isinstance(model, Endpoint) else model.title


def _broke_off(chain: Sequence[BaseException], model: Model) -> str | None:
    def caused_by(*kinds: type) -> bool:
        return any(isinstance(cause, kinds) for cause in chain)

    who = _who(model)
    if caused_by(ssl.SSLCertVerificationError):
        return UNTRUSTED_CERTIFICATE.format(host=who)
    if caused_by(httpx2.TransportError) and isinstance(model, LocalModel):
        return f"{who} stopped. The computer may be short of memory. Close other programs and try again."
    if caused_by(httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) and isinstance(model, Endpoint):
        return f"The connection to {model.base_url} failed. Check the address, and that the server is running."
    if caused_by(httpx2.TimeoutException):
        return f"{who} took too long to answer. Try again."
    if caused_by(httpx2.HTTPError) or type(chain[0]).__module__.startswith(("agent_framework", "openai", "anthropic")):
        return f"The answer from {who} broke off or could not be read. Try again."
    return None


def _refused(status: int | None, said: str, details: Mapping[str, object], model: Model) -> str:
    who = _who(model)
    if isinstance(needed := details.get("n_prompt_tokens"), int) and isinstance(room := details.get("n_ctx"), int):
        return (
            f"This is too long for {model.title}. The skill, its files and the conversation come to {needed:,} tokens,"
            f" and it can hold {room:,}. {_MAKE_ROOM}"
        )
    if _TOO_LONG.search(said):
        return f"The skill, its files and the conversation are too long for {model.title}. {_MAKE_ROOM}"
    if isinstance(model, Endpoint):
        match status:
            case 401 | 403 if model.sign_in:
                return f"Your account may not use {who}. Ask its owner for the role Cognitive Services OpenAI User."
            case 401 | 403:
                return f"{who} did not accept the key. Check it in the model’s settings, or in {KEY_VARIABLE}."
            case 404 if not model.model:
                return f"{who} does not list its models. Check the address, or type the model’s name."
            case 404:
                kind = "deployment" if model.preset is AZURE else "model"
                address = ", and that the address ends in /v1" if model.preset is OTHER else ""
                return f"{who} has no {kind} called {model.model}. Check the name{address}."
            case 429:
                return f"{who} has had too many requests, or the account’s allowance is used up. Wait, then try again."
            case 301 | 302 | 303 | 307 | 308:
                return f"{who} points to another address, and nothing was sent there. Check the model’s address."
    return f"{who} could not answer: {shortened(said, 300).rstrip('.')}. Try again, or choose another model."
