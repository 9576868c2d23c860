"""The engine's plumbing, with the small GGUF model that SKILL_STUDIO_TEST_MODEL names."""

import asyncio
import os
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import psutil
import pytest

from studio.agent import clients
from studio.agent.calibration import check_connection
from studio.agent.clients import connect
from studio.agent.engine import engine_for, stop_engine
from studio.agent.models import LocalModel, local_model
from studio.agent.skill_choice import choose_skill
from studio.errors import StudioError
from tests.support.chats import Talk
from tests.support.skills import write_skill
from tests.support.systems import UNDER_WINE


@pytest.fixture(scope="module")
def model():
    if not os.environ.get("SKILL_STUDIO_TEST_MODEL"):
        pytest.skip("SKILL_STUDIO_TEST_MODEL is not set")
    yield local_model(os.environ["SKILL_STUDIO_TEST_MODEL"])
    stop_engine()


def test_a_guided_chat_reuses_the_engine_that_warming_started(model, tmp_path, monkeypatch):
    monkeypatch.setattr(clients, "_MOST_LOCAL_TOKENS", 3)
    write_skill(tmp_path, files={"days.md": "27"})
    talk = Talk(tmp_path, model)
    asyncio.run(talk.chat.warm(talk.setup(), talk.setup().packages[0]))
    engine = engine_for(model.file)
    reply = talk.ask("How much holiday do I get?")
    assert (bool(reply.answer), reply.tokens_in > 0, engine_for(model.file)) == (True, True, engine)
    assert "stops early" in reply.notes[0]


def test_every_skill_gets_a_chance_also_where_names_start_alike(model):
    skills = {"leave": "Holiday.", "leave-pay": "Pay.", "leave-plan": "Plans.", "none": "Nuns."}

    async def choose():
        async with connect(model) as connection:
            return await choose_skill(connection, skills, "Holiday?")

    chances = asyncio.run(choose())
    assert (list(chances), sum(chances.values())) == ([*skills, None], pytest.approx(1))
    assert len({chances[name] for name in ("leave", "leave-pay", "leave-plan")}) == 3


def test_what_is_too_long_gets_a_plain_message(model, tmp_path):
    write_skill(tmp_path)
    with pytest.raises(StudioError, match=r"too long .* can hold [\d,]+\. Nothing was cut"):
        Talk(tmp_path, model).ask("holiday " * 20_000)


def test_the_engine_listens_on_loopback_and_wants_its_key(model):
    engine = engine_for(model.file)
    with httpx2.Client(base_url=asyncio.run(engine.address()), trust_env=False) as client:
        assert client.post("/completion", json={"prompt": "a", "n_predict": 1}).status_code == 401
        assert client.get("/").status_code != 200
    if not UNDER_WINE:  # It does not say which process a socket belongs to.
        assert {c.laddr.ip for c in psutil.Process(engine.process.pid).net_connections()} == {"127.0.0.1"}


def test_an_engine_that_died_is_started_again(model):
    engine_for(model.file).stop()
    assert asyncio.run(check_connection(model)).endswith("answered.")


def test_the_engine_ends_when_the_app_crashes(model):
    script = f"""
import asyncio, os, pathlib
from studio.agent.engine import engine_for
engine = engine_for(pathlib.Path({str(model.file)!r}))
asyncio.run(engine.address())
print(engine.process.pid, flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        child = psutil.Process(int(app.stdout.readline()))
        app.kill()
    with pytest.raises(psutil.NoSuchProcess):  # noqa: PT012
        for _ in range(600):
            if child.status() == psutil.STATUS_ZOMBIE:
                raise psutil.NoSuchProcess(child.pid)
            time.sleep(0.05)


@pytest.mark.parametrize(("content", "advice"), [(b"<html>", "not a model"), (b"GGUF...", "could not be started")])
def test_a_file_that_is_no_model(tmp_path, monkeypatch, content, advice):
    monkeypatch.setattr("studio.agent.engine._STALLED_SECONDS", 3)
    Path(tmp_path, "m.gguf").write_bytes(content)
    with pytest.raises(StudioError, match=advice):
        asyncio.run(check_connection(LocalModel(str(tmp_path / "m.gguf"))))
