import asyncio

import openai
import pytest

from studio.agent import clients
from studio.agent.calibration import calibrate, check_connection
from studio.agent.clients import list_models
from studio.agent.models import BUILT_IN, Endpoint, LocalModel, local_model, save_model, saved_model
from studio.errors import StudioError
from studio.store.preferences import Preferences
from tests.support.chats import Talk, summaries
from tests.support.model_server import Break, Fail, ModelServer, Stall, load
from tests.support.services import anthropic_reply
from tests.support.systems import not_under_wine


@pytest.fixture
def talk(example, server):
    return Talk(example, Endpoint("m", server.url))


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Fail(401), "did not accept the key"),
        (Fail(404), "no model called m"),
        (Fail(429), "too many requests"),
        (Fail(429, code="insufficient_quota"), "no credit left"),
        (Fail(400, "Your credit balance is too low to access the Anthropic API."), "no credit left"),
        (Fail(429, "Request too large for m: Limit 30000, Requested 41000.", "rate_limit_exceeded"), "one request"),
        (Fail(403, code="AuthenticationTypeDisabled"), "Keys are switched off"),
        (Fail(403, "Access denied due to Virtual Network/Firewall rules.", "403"), "firewall keeps"),
        (Fail(403, body="<html>Blocked</html>"), "firewall keeps"),
        (Fail(403, code="model_not_found"), "may not use m"),
        (Fail(403, code="unsupported_country_region_territory"), "country"),
        (Fail(403), "does not allow this"),
        (Fail(400, code="content_filter"), "content filter of"),
        (Fail(400, code="context_length_exceeded"), "too long for m"),
        (Fail(400, code="Tenant provided in token does not match resource token"), "another organisation"),
        (Fail(404, "This model is only supported in v1/responses."), "needs OpenAI’s Responses API"),
        (Fail(400, body=[{"error": {"code": 400, "message": "Bad schema"}}]), "could not answer: Bad schema\\."),
        (Fail(500, "Overloaded"), "could not answer: Overloaded"),
        (Fail(400, "This model's maximum context length is 4096"), "too long for m. Nothing was cut"),
        (Fail(400, "m does not support tools"), "cannot call tools"),
        (Break("You get"), "broke off"),
        ("", "no answer"),
    ],
)
def test_failures_say_what_to_do(talk, server, reply, advice):
    server.script(reply, reply)
    with pytest.raises(StudioError, match=advice):
        talk.ask("Hello")


def test_a_server_that_falls_silent(talk, server, monkeypatch):
    monkeypatch.setattr(clients, "_TIMEOUT", openai.Timeout(0.5, connect=10))
    server.script(Stall("You get"))
    with pytest.raises(StudioError, match="took too long"):
        talk.ask("Hello")


def test_a_server_that_has_stopped():
    with ModelServer() as stopped:
        pass
    with pytest.raises(StudioError, match="server is running"):
        asyncio.run(check_connection(Endpoint("m", stopped.url)))


def test_nothing_meant_for_openai_goes_to_another_address(talk, server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: private")
    talk.model = Endpoint("m", server.url, preset_id="openai")
    server.script(Fail(404), "Hi.", "Hi.")
    talk.ask("Hello")
    assert "private" not in "".join(map(str, server.headers))
    monkeypatch.setenv("SKILL_STUDIO_API_KEY", "for-this-server")
    talk.ask("Hello")
    assert server.headers[2]["Authorization"] == "Bearer for-this-server"
    assert server.paths == ["/v1/responses", "/v1/chat/completions", "/v1/chat/completions"]


@not_under_wine("Wine lacks the keep-alive socket options that Anthropic’s client sets")
def test_anthropic_is_spoken_to_in_its_own_way(talk, server):
    talk.model = Endpoint("m", server.url, "its-own-key", "anthropic")
    call = {"type": "tool_use", "id": "t1", "name": "load_skill", "input": {}}
    server.script(
        anthropic_reply(
            call, {"type": "input_json_delta", "partial_json": '{"skill_name": "annual-leave"}'}, "tool_use"
        ),
        anthropic_reply({"type": "text", "text": ""}, {"type": "text_delta", "text": "Five."}, "end_turn"),
        Fail(401),
    )
    reply = talk.ask("Carry over?")
    assert (summaries(reply), reply.answer, reply.tokens_out) == (["Loaded annual-leave"], "Five.", 6)
    assert (server.paths[0].split("?")[0], "its-own-key" in str(server.headers[0])) == ("/v1/messages", True)
    with pytest.raises(StudioError, match="did not accept the key"):
        talk.ask("Again")


def test_testing_the_connection_and_listing_models(server):
    server.script("OK")
    assert asyncio.run(check_connection(Endpoint("m", server.url))) == "m answered."
    assert asyncio.run(list_models(Endpoint("", server.url))) == ["large", "small"]
    foundry_local = Endpoint("", server.url, preset_id="foundry-local")
    assert asyncio.run(list_models(foundry_local)) == ["large", "small"]
    server.pages["/openai/models"] = ["phi"]
    assert asyncio.run(list_models(foundry_local)) == ["phi"]
    with pytest.raises(StudioError, match="does not list"):
        asyncio.run(list_models(Endpoint("", f"{server.url}/wrong")))


@pytest.mark.parametrize(
    ("replies", "guided"),
    [
        ([load("annual-leave"), load("travel-expenses")], False),
        ([load("annual-leave"), "About £100."], True),
        (["word " * 500], True),
        ([""], True),
        ([[f"<think>{'Hmm. ' * 200}</think>", load(skill)] for skill in ("annual-leave", "travel-expenses")], False),
        ([Fail(400, "gemma does not support tools")], True),
        ([Fail(400, '"auto" tool choice requires --enable-auto-tool-choice to be set')], True),
        ([Fail(404, "No endpoints found that support tool use")], True),
    ],
)
def test_calibration_tells_whether_a_model_loads_skills_by_itself(server, replies, guided):
    server.script(*replies)
    steps = []
    found = asyncio.run(calibrate(Endpoint("m", server.url), lambda doing, *_: steps.append(doing)))
    assert found.guided == guided
    assert steps[0].startswith("Trial question 1 of 2")
    assert len(server.requests) == len(replies)


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (Fail(401), "key"),
        (Fail(404, "model 'llama3-tool-use' not found"), "no model called"),
        (Fail(400, "The model llama3-tool-use is not supported"), "could not answer"),
    ],
)
def test_a_failed_calibration_is_no_verdict(server, reply, advice):
    server.script(reply)
    with pytest.raises(StudioError, match=advice):
        asyncio.run(calibrate(Endpoint("llama3-tool-use", server.url)))


@pytest.mark.parametrize(
    ("preset", "pasted", "address"),
    [
        ("azure", "https://a.openai.azure.com/ ", "https://a.openai.azure.com/openai/v1"),
        (
            "other",
            "https://a.openai.azure.com/openai/deployments/d/chat/completions?api-version=2025-01-01-preview",
            "https://a.openai.azure.com/openai/v1",
        ),
        ("azure", "https://a.services.ai.azure.com/api/projects/p", "https://a.services.ai.azure.com/openai/v1"),
        ("azure", "https://a.services.ai.azure.com/anthropic/v1/messages", "https://a.services.ai.azure.com/anthropic"),
        ("other", "https://a.openai.azure.com/openai/responses?api-version=v1", "https://a.openai.azure.com/openai/v1"),
        ("other", "http://localhost:11434", "http://localhost:11434/v1"),
        ("other", "https://api.anthropic.com/v1/messages", "https://api.anthropic.com"),
        ("ollama", "http://localhost:11434", "http://localhost:11434/v1"),
        ("foundry-local", "http://127.0.0.1:5273/openai/status", "http://127.0.0.1:5273/v1"),
        ("other", "https://example.com/llm/chat/completions", "https://example.com/llm"),
    ],
)
def test_addresses_as_people_paste_them(preset, pasted, address):
    assert Endpoint("m", pasted, preset_id=preset).base_url == address


@pytest.mark.parametrize(
    ("address", "sign_in"),
    [
        ("example.com", False),
        ("https://me:secret@example.com", False),
        ("https://example.com?key=1", False),
        ("http://api.openai.com/v1", False),
        ("https://openai.azure.com.example.com", True),
    ],
)
def test_addresses_that_would_give_away_a_secret_or_cannot_work(address, sign_in):
    with pytest.raises(StudioError):
        Endpoint("m", address, preset_id="azure", sign_in=sign_in)


def test_hub_names():
    page = "https://huggingface.co/ggml-org/SmolLM3-3B-GGUF/blob/main/SmolLM3-Q4_K_M.gguf?download=true"
    assert local_model(page) == BUILT_IN
    for name in ("gpt-4", "../a/b.gguf", "a/b/../../c.gguf", "models/missing.gguf"):
        with pytest.raises(StudioError, match="neither"):
            local_model(name)


def test_the_choice_is_saved_without_its_key(tmp_path):
    preferences = Preferences(tmp_path / "p.json")
    assert saved_model(preferences) is None
    assert not save_model(preferences, Endpoint("m", "https://example.com/v1", "a-real-secret", guided=True))
    assert saved_model(preferences) == Endpoint("m", "https://example.com/v1", guided=True)
    assert "secret" not in (tmp_path / "p.json").read_text()
    assert save_model(preferences, LocalModel("a/b"))
    assert saved_model(preferences) == LocalModel("a/b")
