import json

import pytest

from studio.agent.models import Endpoint
from studio.errors import StudioError
from tests.support.chats import Talk, summaries
from tests.support.skills import write_skill
from tests.support.systems import needs_javascript

ADDER = "console.log(Number(process.argv[2]) + 1); if (isNaN(process.argv[2])) process.exit(1);"


def picks(**value):
    return json.dumps(value)


def offered(request):
    (field,) = request["response_format"]["json_schema"]["schema"]["properties"].values()
    return field["enum"]


@pytest.fixture
def talk(tmp_path, server):
    write_skill(tmp_path, files={"references/R&D.md": "27 days", "scripts/add.mjs": ADDER, "evals/evals.json": "{}"})
    write_skill(tmp_path, "parking")
    return Talk(tmp_path, Endpoint("m", server.url, guided=True))


@needs_javascript
def test_each_choice_is_among_what_the_provider_offers_and_is_really_carried_out(talk, server):
    adding = picks(next="run scripts/add.mjs")
    server.script(picks(skill="leave"), picks(next="read references/R&D.md"))
    server.script(adding, picks(args=["days"]), adding, picks(args=["node", "scripts/add.mjs", "27"]), "28 days.")
    reply = talk.ask("Days?")
    assert summaries(reply) == [
        "Loaded leave",
        "Read references/R&D.md",
        "Could not run scripts/add.mjs",
        "Ran scripts/add.mjs",
    ]
    assert [offered(request) for request in server.requests[:3]] == [
        ["leave", "parking", "none"],
        ["read references/R&D.md", "run scripts/add.mjs", "answer"],
        ["run scripts/add.mjs", "answer"],
    ]
    answering = json.dumps(server.requests[-1])
    assert [part in answering for part in ("Be brief.", "27 days", "28", "parking")] == [True, True, True, False]
    assert (reply.answer, reply.guided, reply.tokens_in, len(talk.asked)) == ("28 days.", True, 700, 2)


def test_nothing_is_loaded_when_the_model_picks_none(talk, server):
    server.script(picks(skill="none"), "Paris.", picks(skill="parking"), "Level 2.")
    assert talk.ask("Capital of France?").steps == ()
    assert summaries(talk.ask("And my car?")) == ["Loaded parking"]
    said = [message["content"] for message in server.requests[-1]["messages"][1:]]
    assert (said[:2], said[2].startswith("And my car?"), len(said)) == (["Capital of France?", "Paris."], True, 3)


def test_a_refused_step_is_not_asked_for_again(talk, server):
    talk.approving = False
    server.script(picks(skill="leave"), "I could not look.")
    assert summaries(talk.ask("Days?", ask_for_all=True)) == ["Did not load leave"]
    assert "Give the number" not in json.dumps(server.requests)


@pytest.mark.parametrize("reply", ["I think leave.", picks(skill="payroll")])
def test_a_server_that_ignores_the_grammar(talk, server, reply):
    server.script(reply)
    with pytest.raises(StudioError, match="did not reply as it was asked"):
        talk.ask("Days?")


@needs_javascript
def test_a_chosen_script_waits_while_the_model_looks_up_its_figures(talk, server):
    talk.approving = False
    adding, reading = picks(next="run scripts/add.mjs"), picks(next="read references/R&D.md")
    server.script(picks(skill="leave"), adding, reading, picks(args=["27"]), "Not run.")
    assert summaries(talk.ask("Days?"))[1:] == ["Read references/R&D.md", "Did not run scripts/add.mjs"]
    assert offered(server.requests[2]) == ["read references/R&D.md", "run scripts/add.mjs"]
