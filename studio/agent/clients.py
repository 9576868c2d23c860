"""Connections to models, each through Agent Framework's own client for that kind of model."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import openai
from agent_framework import BaseChatClient, ChatContext, ChatMiddleware, ChatResponse
from agent_framework.openai import OpenAIChatCompletionClient

from studio.agent.engine import engine_for
from studio.agent.errors import model_failure
from studio.agent.models import Endpoint, LocalModel, Model
from studio.agent.presets import ANTHROPIC, FOUNDRY_LOCAL, OPENAI
from studio.errors import StudioError

_ENTRA_SCOPE = "https://ai.azure.com/.default"
_SECONDS_TO_SIGN_IN = 120
_TIMEOUT = openai.Timeout(300, connect=10)
_MOST_ANTHROPIC_TOKENS = 8192  # It needs a limit, and the framework's own is 1,024.
_MOST_LOCAL_TOKENS = 1500  # A small model can repeat itself without end.


@dataclass
class Usage(ChatMiddleware):
    """Tokens over all streamed requests. A run's own total leaves out those that led to an automatic approval."""

    tokens_in: int = 0
    tokens_out: int = 0

    def add(self, tokens_in: int, tokens_out: int) -> None:
        self.tokens_in += tokens_in
        self.tokens_out += tokens_out

    async def process(self, context: ChatContext, call_next: Callable[[], Awaitable[None]]) -> None:
        context.stream_result_transforms.append(self.add_response)
        await call_next()

    def add_response(self, response: ChatResponse[Any]) -> None:
        if details := response.usage_details:
            self.add(details.get("input_token_count") or 0, details.get("output_token_count") or 0)


@dataclass(frozen=True)
class Connection:
    """An open client for one model."""

    model: Model
    client: BaseChatClient[Any]
    sdk: Any
    """The vendor's client inside `client`."""
    options: Any = field(default_factory=dict)
    """What every request to this model should carry."""
    key: str = field(default="", repr=False)
    usage: Usage = field(default_factory=Usage)

    async def ask_engine(self, path: str, **body: Any) -> Any:
        """Posts to one of llama.cpp's own routes, which only a `LocalModel` has."""
        return await self.sdk.post(str(self.sdk.base_url.join(path)), body=body, cast_to=object)


@asynccontextmanager
async def connect(model: Model) -> AsyncIterator[Connection]:
    """Opens a connection, and never downloads. A model's failure inside the block becomes a `StudioError`."""
    connection = await (_to_engine(model) if isinstance(model, LocalModel) else _to_endpoint(model))
    async with connection.sdk:
        try:
            yield connection
        except StudioError:
            raise
        except Exception as error:
            if failure := model_failure(error, model, connection.key):
                raise failure from error
            raise


async def list_models(endpoint: Endpoint) -> list[str]:
    async with connect(endpoint) as connection:
        try:
            if endpoint.preset is FOUNDRY_LOCAL:
                names = await connection.sdk.get(endpoint.base_url.removesuffix("v1") + "openai/models", cast_to=object)
                return sorted(map(str, names)) if isinstance(names, list) else []
            return sorted({listed.id async for listed in connection.sdk.models.list()})
        except (AttributeError, TypeError, ValueError) as error:
            raise StudioError(f"{endpoint.host} does not list its models. Type the model’s name.") from error


async def _to_engine(model: LocalModel) -> Connection:
    if model.needs_download:
        raise StudioError(f"{model.title} has not been downloaded yet. Download it, or choose another model.")
    engine = await asyncio.to_thread(engine_for, model.file)
    endpoint = Endpoint(model.title, f"{await engine.address()}/v1")
    # A slow computer may read a long skill for many minutes, and the author can always stop it.
    sdk = openai.AsyncOpenAI(**_settings(endpoint, engine.key, openai)).with_options(timeout=None, max_retries=0)
    options = {"temperature": 0, "max_tokens": _MOST_LOCAL_TOKENS}
    return Connection(model, OpenAIChatCompletionClient(model.title, async_client=sdk), sdk, options, engine.key)


async def _to_endpoint(endpoint: Endpoint) -> Connection:
    # Signing in, or unlocking the keyring, may wait for the user.
    key = await asyncio.to_thread(_entra_token if endpoint.sign_in else endpoint.find_key)
    if not key.isascii() or not key.isprintable():
        raise StudioError("The key has characters that no key has. Copy it again.")
    if not key and endpoint.preset.owns(endpoint.host):
        raise StudioError(f"{endpoint.preset.title} needs a key. Add it in the model’s settings.")
    if endpoint.preset is ANTHROPIC:
        return _to_anthropic(endpoint, key)
    sdk = openai.AsyncOpenAI(**_settings(endpoint, key, openai))
    return Connection(endpoint, OpenAIChatCompletionClient(endpoint.model or "none", async_client=sdk), sdk, key=key)


def _to_anthropic(endpoint: Endpoint, key: str) -> Connection:
    try:
        import anthropic
        from agent_framework_anthropic import AnthropicClient
    except ImportError as error:
        raise StudioError("Anthropic’s models need an extra part. Install skill-studio[anthropic].") from error
    sdk = anthropic.AsyncAnthropic(**_settings(endpoint, key, anthropic))
    client = AnthropicClient(model=endpoint.model, anthropic_client=sdk)
    return Connection(endpoint, client, sdk, {"max_tokens": _MOST_ANTHROPIC_TOKENS}, key)


def _settings(endpoint: Endpoint, key: str, library: Any) -> dict[str, Any]:
    """Arguments for a vendor's client. Loopback skips the proxy, and no redirect takes the key elsewhere."""
    # The clients take headers from the environment, where they are meant for the vendor alone.
    vendor, private = (OPENAI, ["OpenAI-Organization", "OpenAI-Project"]) if library is openai else (ANTHROPIC, [])
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS" if library is openai else "ANTHROPIC_CUSTOM_HEADERS", "")
    private += [line.split(":")[0].strip() for line in custom.split("\n") if ":" in line]
    http = library.DefaultAsyncHttpxClient(trust_env=not endpoint.on_loopback, follow_redirects=False)
    return {
        "base_url": endpoint.base_url,
        "api_key": key or "none",
        "default_headers": None if vendor.owns(endpoint.host) else dict.fromkeys(private, library.omit),
        "timeout": _TIMEOUT,
        "max_retries": 1,
        "http_client": http,
    }


def _entra_token() -> str:
    """A Microsoft Entra token, from the Azure CLI if that is signed in, else through the browser. It is never saved."""
    from azure.core.exceptions import AzureError

    try:
        return _token_provider()()
    except AzureError as error:
        raise StudioError("Signing in did not finish. Try again with your work account, or use a key.") from error


@cache
def _token_provider() -> Callable[[], str]:
    from azure import identity

    # Not the default chain, which probes the network for a managed identity that a laptop never has.
    browser = identity.InteractiveBrowserCredential(timeout=_SECONDS_TO_SIGN_IN)
    chain = identity.ChainedTokenCredential(identity.AzureCliCredential(), browser)
    return identity.get_bearer_token_provider(chain, _ENTRA_SCOPE)
