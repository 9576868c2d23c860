import asyncio
import json
import threading

import pytest

from studio.agent.models import Endpoint
from studio.agent.setup import HeldBackError
from studio.evals.outcomes import Picks
from studio.evals.questions import QUESTIONS_FILE, read_questions, with_pasted_questions
from studio.evals.rate_limit import AT_ONCE
from studio.evals.runner import run_tests
from studio.evals.runs import RunKind
from studio.evals.scorecard import confusion_matrix
from studio.skill.reader import read_skill
from tests.support.evals import Bench, always, by_shared_words, outcomes, text_of, write_office, write_tests
from tests.support.model_server import Break, Fail, Stall, load
from tests.support.skills import write_skill

PICKED = RunKind.TRIGGERS


def test_a_vague_description_scores_lower_than_a_good_one(bench, tmp_path, server):
    always(server, by_shared_words)
    vague = Bench(write_office(tmp_path / "vague", description="Helps with things."), server)
    assert (bench.run(PICKED).score, vague.run(PICKED).score) == ("3 of 3", "1 of 3")


def test_the_model_sees_only_the_advertisement_three_times_a_question(bench, server):
    always(server, by_shared_words)
    scorecard = bench.run(PICKED)
    assert [row.picks.summary("leave") for row in scorecard.questions][1:] == [
        "leave (3 of 3)",
        "travel (3 of 3), leave (0 of 3)",
    ]
    assert len(server.requests) == 9
    sent = json.dumps(server.requests)
    assert "mileage limits" in sent
    assert not any(hidden in sent for hidden in ("references/days.md", "25 days", "should_trigger"))


@pytest.mark.parametrize(
    ("replies", "outcome", "chosen"),
    [
        ([load("leave"), load("LEAVE"), load("travel")], "unsure", "leave"),
        ([load("leave"), "No.", "No."], "unsure", None),
        ([[load("travel"), load("leave")]] * 3, "pass", "leave"),
        ([load("invented")] * 3, "fail", None),
        ([Stall("Words. " * 100)] * 3, "fail", None),
        ([load("leave"), load("leave"), Fail(400)], "not-measured", None),
        ([Break("Let me")] * 3, "not-measured", None),
        ([""] * 3, "not-measured", None),
        ([Fail(429)] * 7 + [load("leave")] * 3, "pass", "leave"),
    ],
)
def test_first_decisions(bench, server, replies, outcome, chosen):
    write_tests(bench.folder, {"Holiday?": True})
    server.script(*replies)
    (row,) = bench.run(PICKED).questions
    assert (row.outcome, row.picks.chosen("leave")) == (outcome, chosen)


@pytest.mark.parametrize(
    ("chances", "should", "outcome"),
    [
        ({"leave": 0.81, "": 0.19}, True, "pass"),
        ({"leave": 0.48, "travel": 0.52}, False, "unsure"),
        ({"leave": 0.28, "travel": 0.25, "pay": 0.24, "": 0.23}, False, "unsure"),
        ({"leave": 0.22, "travel": 0.78}, True, "fail"),
        ({"leave": 0.02, "travel": 0.49, "": 0.49}, False, "pass"),
    ],
)
def test_a_close_call_is_unsure(chances, should, outcome):
    assert Picks(chances).outcome("leave", should) == outcome


def test_requests_run_side_by_side(bench, server):
    write_tests(bench.folder, {"One": True, "Two": True})
    all_there = threading.Barrier(AT_ONCE)
    always(server, lambda request: (all_there.wait(10), load("leave"))[1])
    assert outcomes(bench.run(PICKED)) == ["pass", "pass"]


def test_a_model_that_keeps_failing_is_given_up_on(bench, server):
    write_tests(bench.folder, {f"Question {number}": False for number in range(50)})
    always(server, Fail(401))
    scorecard = bench.run(PICKED)
    assert set(outcomes(scorecard)) == {"not-measured"}
    assert "did not accept the key" in scorecard.problems()[0]
    assert len(server.requests) <= 9 * 3 + AT_ONCE  # A failure stops the other two tries, which may have been sent.


def test_a_guided_model_at_an_address(bench, server):
    bench.model = Endpoint("small", server.url, guided=True)
    always(server, '{"skill": "leave"}')
    assert outcomes(bench.run(PICKED)) == ["pass", "pass", "fail"]


def test_a_skill_that_the_agent_would_not_get_is_not_measured(bench, server):
    (bench.folder / "SKILL.md").write_text("---\nname: leave\n---\n")
    scorecard = bench.run(PICKED)
    assert set(outcomes(scorecard)) == {"not-measured"}
    assert "does not get leave" in scorecard.problems()[0]
    assert not server.requests


def test_private_content_holds_back_a_hosted_model(bench, server):
    bench.model = Endpoint("large:cloud", server.url)
    (bench.folder / "references/card.md").write_text("Pay with card 4539 1488 0343 6467, expiry 04/29.")
    with pytest.raises(HeldBackError):
        bench.run(PICKED)
    assert not server.requests


def test_a_stopped_run_keeps_what_finished(bench, server):
    always(server, lambda request: Stall("") if "carry-over" in text_of(request, "user") else by_shared_words(request))

    async def stop_after_two():
        task = asyncio.current_task()
        await run_tests(PICKED, *bench.subject(), bench.results, lambda run, done, total: done == 2 and task.cancel())

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(stop_after_two())
    assert outcomes(bench.scorecard(PICKED)) == ["pass", None, "pass"]


def test_confusions_count_both_ways(bench, server):
    write_tests(bench.folder, {"Holiday?": True, "A hotel for my break?": True, "Holiday films?": False, "Hi": False})
    always(server, by_shared_words)
    confusion = confusion_matrix([bench.run(PICKED)])
    assert confusion.counts == {("leave", "leave"): 1, ("leave", "travel"): 1, ("", "leave"): 1}
    assert confusion.most_confused_with("leave") == "travel"


def test_a_question_that_names_another_skill_passes_only_for_that_one(bench, server):
    always(server, by_shared_words)
    write_skill(bench.folder.parent, "parking", description="Explains garage permits.")
    cells = "Which hotel?\tTrips\nHotel permits for the garage?\ttravel\nHello?\tparking\nThe garage?\tno"
    titles = {"leave": "Leave", "travel": "Trips", "parking": "Parking"}
    write_tests(bench.folder, questions={})
    pasted = with_pasted_questions(read_skill(bench.folder), cells, titles=titles)
    (bench.folder / QUESTIONS_FILE).write_text(pasted.text_of(QUESTIONS_FILE))
    assert [question.meant_for for question in read_questions(pasted)] == ["travel", "travel", "parking", ""]
    assert outcomes(bench.run(RunKind.TRIGGERS)) == ["pass", "fail", "fail", "pass"]
    assert "expected_skill" not in with_pasted_questions(pasted, cells.replace("\t", "\tyes\t")).text_of(QUESTIONS_FILE)
