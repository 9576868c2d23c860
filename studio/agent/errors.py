"""Plain words for the ways in which a model fails."""

import os
import re
import ssl
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import httpx2

from studio.agent.models import KEY_VARIABLE, Endpoint, LocalModel, Model
from studio.agent.presets import AZURE, OTHER
from studio.errors import UNTRUSTED_CERTIFICATE, StudioError, causes
from studio.store.keys import without_key
from studio.store.sign_in import WRONG_TENANT, WRONG_TENANT_CODE
from studio.wording import shortened

# A service's own words are read only where it gives no code for the cause.
TOO_LONG = re.compile(r"context.(size|length|window)|prompt is too long", re.IGNORECASE)
NAMES_RESPONSES = re.compile(r"/responses|responses (api|endpoint)", re.IGNORECASE)
_OVER_THE_RATE = re.compile(r"request too large", re.IGNORECASE)
_NO_CREDIT = re.compile(r"credit balance", re.IGNORECASE)
_FIREWALL = re.compile(r"firewall|virtual network|public access|private endpoint", re.IGNORECASE)
_TOOLS = re.compile(r"(?<![\w-])(tools?|tool_choice|function.calling)(?![\w-])", re.IGNORECASE)  # Not in a name.
_UNSUPPORTED = re.compile(r"n.t support|unsupported|that support|requires|not enabled|unrecognized", re.IGNORECASE)
_MAKE_ROOM = "Nothing was cut. Start a new chat, split the longest skill or file, or choose a larger model."
_CLAUDE_ON_FOUNDRY = "For Claude, the address must end in /anthropic."


class NoAnswerError(StudioError):
    def __init__(self) -> None:
        super().__init__("The model gave no answer. Ask again, or check that this is a chat model.")


class ToolsRefusedError(StudioError):
    def __init__(self, model: Model) -> None:
        super().__init__(
            f"{model.title} cannot call tools, so it cannot load skills by itself. Choose it again, and it will be"
            " guided. On the command line, add --guided."
        )


@dataclass(frozen=True)
class Refusal:
    """What a service said when it would not answer."""

    status: int | None
    """None if it came in the middle of a reply."""
    code: str
    message: str
    details: Mapping[str, object]
    headers: Mapping[str, str]

    @property
    def is_filtered(self) -> bool:
        return self.code in ("content_filter", "content_policy_violation", "invalid_prompt")

    @property
    def is_too_long(self) -> bool:
        return self.code == "context_length_exceeded" or self.status == 413 or bool(TOO_LONG.search(self.message))

    @property
    def is_about_the_text(self) -> bool:
        return self.is_filtered or self.is_too_long

    @property
    def is_out_of_credit(self) -> bool:
        return self.code == "insufficient_quota" or self.status == 402 or bool(_NO_CREDIT.search(self.message))

    @property
    def is_rate_limited(self) -> bool:
        return self.status == 429 or self.code in ("rate_limit_exceeded", "too_many_requests")

    @property
    def is_over_the_rate(self) -> bool:
        """Whether this one request is more than a whole minute's allowance."""
        return self.is_rate_limited and bool(_OVER_THE_RATE.search(self.message))


def refusal_in(error: BaseException) -> Refusal | None:
    for cause in causes(error):
        # OpenAI's and Anthropic's errors share their attributes. An error event of Responses has only a code.
        if getattr(cause, "body", None) or hasattr(cause, "response") or hasattr(cause, "event"):
            body = getattr(cause, "body", None)
            body = body[0] if isinstance(body, list) and body else body  # As Gemini sends it.
            body = body.get("error", body) if isinstance(body, dict) else body
            details = body if isinstance(body, dict) else {}
            code = details.get("code") or getattr(cause, "code", None) or details.get("type") or ""
            said, headers = details.get("message") or cause, getattr(getattr(cause, "response", None), "headers", {})
            return Refusal(getattr(cause, "status_code", None), str(code), str(said), details, headers)
    return None


def model_failure(error: Exception, model: Model, key: str) -> StudioError | None:
    """The error to show the author in place of a library's, or None if the failure is not the model's."""
    chain = list(causes(error))
    if ours := next((cause for cause in chain if isinstance(cause, StudioError)), None):
        return StudioError(str(ours))  # Raised while a library was sending, which wrapped it.
    if not (refusal := refusal_in(error)):
        words = _broke_off(chain, model)
        return StudioError(words) if words else None
    if _TOOLS.search(refusal.message) and _UNSUPPORTED.search(refusal.message):
        return ToolsRefusedError(model)
    advice = _about_the_text(refusal, model) or (isinstance(model, Endpoint) and _about_the_service(refusal, model))
    said = shortened(without_key(refusal.message, key), 300).rstrip(".")
    return StudioError(advice or f"{_who(model)} could not answer: {said}. Try again, or choose another model.")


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


def _about_the_text(refusal: Refusal, model: Model) -> str | None:
    details = refusal.details
    if isinstance(needed := details.get("n_prompt_tokens"), int) and isinstance(room := details.get("n_ctx"), int):
        return (
            f"This is too long for {model.title}. The skill, its files and the conversation come to {needed:,} tokens,"
            f" and it can hold {room:,}. {_MAKE_ROOM}"
        )
    if refusal.is_too_long:
        return f"The skill, its files and the conversation are too long for {model.title}. {_MAKE_ROOM}"
    if refusal.is_filtered:
        return (
            f"The content filter of {_who(model)} refused the message, or the text of a skill. Word it differently, or"
            " ask the service’s owner about the filter."
        )
    return None


def _about_the_service(refusal: Refusal, model: Endpoint) -> str | None:
    who = model.host
    if refusal.is_out_of_credit:
        return f"The account at {who} has no credit left. Add some, or ask its owner. Waiting will not help."
    if refusal.is_over_the_rate:
        return (
            f"This one request is more than the account at {who} may send in a minute, so waiting will not help."
            " Start a new chat, split the longest skill or file, or have the account’s limit raised."
        )
    if refusal.code.startswith(WRONG_TENANT_CODE):
        return WRONG_TENANT.format(host=who)
    match refusal.status, refusal.code:
        case _, "AuthenticationTypeDisabled":
            return (
                f"Keys are switched off at {who}. Sign in with your work account. On the command line, add --sign-in."
            )
        case _, "unsupported_country_region_territory":
            return f"{who} does not serve the country that you connect from. Choose another service."
        case 403, "model_not_found":
            return f"This key may not use {model.model}. Ask the account’s owner to allow it, or choose another model."
        case 403, _ if _FIREWALL.search(refusal.message) or not refusal.details:  # A proxy's refusal is a web page.
            return f"A firewall keeps this computer from {who}. Connect to your company’s network or VPN, or ask IT."
        case 401 | 403, _ if model.sign_in:
            return f"Your account may not use {who}. Ask its owner for the role Cognitive Services User."
        case (401, _) | (_, "invalid_api_key"):
            also = f", or in {KEY_VARIABLE}" if os.environ.get(KEY_VARIABLE) else ""
            return f"{who} did not accept the key. Check it in the model’s settings{also}."
        case 403, _:
            return f"{who} does not allow this. Check the key, and ask the account’s owner what it may be used for."
        case 404, _ if not model.model:
            return f"{who} does not list its models. Check the address, or type the model’s name."
        case 404, _ if NAMES_RESPONSES.search(refusal.message):
            return f"{model.model} needs OpenAI’s Responses API, which {who} does not offer. Choose another model."
        case _, "OperationNotSupported" | "api_not_supported" | "unknown_model" if model.preset is AZURE:
            return f"{model.model} does not chat at this address. Check the deployment’s name. {_CLAUDE_ON_FOUNDRY}"
        case 404, _ if model.preset is AZURE:
            return f"{who} has no deployment called {model.model}. Check the name. {_CLAUDE_ON_FOUNDRY}"
        case 404, _:
            address = ", and that the address ends in /v1" if model.preset is OTHER else ""
            return f"{who} has no model called {model.model}. Check the name{address}."
        case _ if refusal.is_rate_limited:
            return f"{who} has had too many requests. Wait a minute, then try again."
        case 301 | 302 | 303 | 307 | 308, _:
            return f"{who} points to another address, and nothing was sent there. Check the model’s address."
    return None
