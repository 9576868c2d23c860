import asyncio

import pytest

from studio.agent.models import Endpoint
from studio.errors import StudioError
from studio.evals.outcomes import Outcome
from studio.evals.question_suggestions import suggest_questions
from studio.evals.reports import explained_results
from studio.evals.runs import RunKind
from tests.support.chats import Talk
from tests.support.evals import Bench, always, outcomes, write_office
from tests.support.model_server import load, read
from tests.support.services import serve_ollama

REMEDY = "raise the context length"


@pytest.mark.parametrize("version", ["0.24.0", "0.11.4"])
@pytest.mark.parametrize("preset", ["ollama", "other"])
def test_a_prompt_that_fits_is_answered_and_one_that_outgrows_the_room_is_not(tmp_path, server, version, preset):
    serve_ollama(server, 4096, version)
    (write_office(tmp_path) / "references/days.md").write_text("Everyone has 25 days. " * 1000)
    talk = Talk(tmp_path, Endpoint("small", server.url, preset_id=preset))
    server.script(load("leave"), "Some.", read("leave", "references/days.md"), "Made up.")
    assert talk.ask("Holiday?").answer == "Some."
    with pytest.raises(StudioError, match=f"room for 4,096 tokens.*{REMEDY}") as refused:
        talk.ask("How many days?")
    assert (server.replies, "Update Ollama" in str(refused.value)) == (["Made up."], version == "0.11.4")


def test_a_version_that_cannot_refuse_gets_no_table_of_more_digits_than_it_has_room_for(tmp_path, server):
    serve_ollama(server, 8192, "0.11.4")
    (write_office(tmp_path) / "references/days.md").write_text("25,30,28\n" * 1000)
    server.script(load("leave"), read("leave", "references/days.md"), "Made up.")
    with pytest.raises(StudioError, match="Update Ollama"):
        Talk(tmp_path, Endpoint("small", server.url)).ask("How many days?")


def test_a_reply_that_pushes_the_prompt_out_is_no_answer(example, server):
    serve_ollama(server, 4096, written=4090)
    server.script("After much thought, 30.")
    with pytest.raises(StudioError, match=REMEDY):
        Talk(example, Endpoint("small", server.url)).ask("Holiday?")


@pytest.mark.parametrize("fills_it", [True, False])
def test_a_trigger_test_does_not_stop_before_it_knows_that_the_prompt_was_kept(tmp_path, server, fills_it):
    serve_ollama(server, 4096, written=4090 if fills_it else 2500)
    always(server, f"<think>{'Hm. ' * 2000}</think>{'No skill is needed. ' * 30}")
    bench = Bench(write_office(tmp_path), server)
    bench.model = Endpoint("small", server.url)
    assert (Outcome.NOT_MEASURED in outcomes(bench.run(RunKind.TRIGGERS))) == fills_it


@pytest.mark.parametrize("guided", [False, True])
def test_no_test_or_suggestion_rests_on_a_cut_prompt(tmp_path, server, guided):
    serve_ollama(server, 40)
    always(server, load("leave"))
    bench = Bench(write_office(tmp_path, cases=[{"id": 1, "prompt": "Holiday?", "assertions": ["Polite"]}]), server)
    bench.model = Endpoint("small", server.url, guided=guided)
    for kind in (RunKind.TRIGGERS, RunKind.ANSWERS):
        scorecard = bench.run(kind)
        assert set(outcomes(scorecard)) == {Outcome.NOT_MEASURED}
        assert all(REMEDY in why for _, _, why in explained_results(scorecard))
    with pytest.raises(StudioError, match=REMEDY):
        asyncio.run(suggest_questions(*bench.subject()))
    assert "/v1/chat/completions" not in server.paths


def test_other_servers_and_ollamas_cloud_get_no_trial(example, server):
    server.script(load("annual-leave"), "Hi.", "Hi.")
    Talk(example, Endpoint("small", server.url)).ask("Hello")
    serve_ollama(server, 40)
    Talk(example, Endpoint("large:cloud", server.url)).ask("Hello")
    assert server.paths == ["/api/version"] + ["/v1/chat/completions"] * 3
