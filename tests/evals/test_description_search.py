import asyncio
import json

import pytest

from studio.errors import StudioError
from studio.evals.description_search import improve_description, split_questions
from studio.evals.question_suggestions import suggest_questions
from studio.evals.questions import TriggerQuestion, kept_questions
from tests.support.evals import GOOD, Bench, always, by_shared_words, form_asked_for, suggestions, text_of, write_office
from tests.support.model_server import Fail
from tests.support.skills import tree

QUESTIONS = {f"Holiday {letter}?": True for letter in "ABCDE"} | {f"Hotel {letter}?": False for letter in "AB"}


def improve(tmp_path, server, rewrites, description="Helps with things.", choose=by_shared_words):
    bench, waiting = Bench(write_office(tmp_path / "office", description, QUESTIONS), server), iter(rewrites)

    def reply(request):
        return json.dumps({"rewrite": {"description": next(waiting)}}) if form_asked_for(request) else choose(request)

    always(server, reply)
    return asyncio.run(improve_description(*bench.subject()))


def test_the_split_is_sixty_to_forty_in_both_kinds_whatever_the_order():
    questions = [TriggerQuestion(f"Question {number}", number < 10) for number in range(20)]
    learning, held = split_questions(questions)
    assert (len(learning), len(held), sum(question.should_trigger for question in held)) == (12, 8, 4)
    assert set(split_questions(questions[::-1])[1]) == set(held)


def test_rewrites_learn_from_some_questions_and_are_ranked_on_the_others(tmp_path, server):
    before = tree(write_office(tmp_path / "office", "Helps with things.", QUESTIONS))
    improvement = improve(tmp_path, server, ["Helps with <more>.", "Use when: holiday #1", "x" * 2000])
    assert [trial.description for trial in improvement.rewrites] == ["Use when: holiday #1", "Helps with more."]
    assert improvement.gained
    assert "from 1 to 3 out of 3" in improvement.summary
    shown = " ".join(text_of(request, "user") for request in server.requests if form_asked_for(request))
    assert all(question.query in shown for question in improvement.learning if question.should_trigger)
    assert not any(question.query in shown for question in improvement.held_back)
    assert tree(tmp_path / "office/leave") == before


@pytest.mark.parametrize(("description", "said"), [("Helps.", "No gain. The best"), (GOOD, "No gain is possible")])
def test_no_gain_is_reported_as_no_gain(tmp_path, server, description, said):
    improvement = improve(tmp_path, server, ["Helps a lot."] * 3, description)
    assert not improvement.gained
    assert improvement.summary.startswith(said)


def test_a_failed_call_is_no_score(tmp_path, server):
    with pytest.raises(StudioError, match="could not be compared"):
        improve(tmp_path, server, [], choose=lambda request: Fail(400))


def test_suggestions_are_new_marked_and_include_near_misses(bench, server):
    setup, package = bench.subject()
    for queries in (["Days left?", kept_questions(package.skill)[0].query, "", "", ""], ["Holiday films?"] * 5):
        server.script(suggestions(*queries))
    assert asyncio.run(suggest_questions(setup, package)) == [
        TriggerQuestion("Days left?", True, suggested=True),
        TriggerQuestion("Holiday films?", False, suggested=True),
    ]
