from dataclasses import replace

import pytest

from studio.agent.models import Endpoint
from studio.evals.outcomes import Outcome
from studio.evals.rows import results_by_row, rows_of
from studio.evals.runs import RunKind
from studio.evals.scorecard import latest_summary
from studio.skill.erasing import TextErasure
from studio.skill.history import History
from studio.skill.reader import read_skill
from studio.store.database import transact
from tests.support.evals import GOOD, always, by_shared_words, outcomes, write_tests
from tests.support.history import erase_file, erase_skill
from tests.support.model_server import Fail
from tests.support.skills import write_skill

CASES = [{"prompt": "Hi", "assertions": ['The answer contains "help"', 'The agent did not load the skill "leave"']}]


@pytest.fixture
def ran(bench, server):
    write_tests(bench.folder, cases=CASES)
    always(server, by_shared_words)
    for kind in RunKind:
        bench.run(kind)
    return bench


def rewrite(bench, old, new):
    file = bench.folder / "SKILL.md"
    file.write_text(file.read_text().replace(old, new))


def stale(bench):
    return [
        bench.scorecard(kind).out_of_date.removeprefix("Out of date: ").partition(" changed")[0] for kind in RunKind
    ]


def test_results_go_out_of_date_with_what_they_depend_on(ran, server):
    write_tests(ran.folder, {"A new question": True})
    assert stale(ran) == ["", ""]
    (ran.folder / "references/days.md").write_text("Everyone has 26 days.")
    assert stale(ran) == ["", "Leave"]
    rewrite(ran, GOOD, "Helps.")
    assert stale(ran) == ["the description of Leave", "Leave"]
    write_skill(ran.folder.parent, "pay")
    ran.model = Endpoint("large", server.url)
    assert stale(ran)[1] == "Leave, the list of skills and the model"


def test_better_and_worse_skip_a_run_that_measured_nothing(ran, server):
    always(server, Fail(400))
    assert [row.change for row in ran.run(RunKind.TRIGGERS).rows] == ["", "", ""]
    rewrite(ran, " and carry-over", "")
    always(server, by_shared_words)
    scorecard = ran.run(RunKind.TRIGGERS)
    assert [row.change for row in scorecard.rows] == ["", "worse", ""]
    assert scorecard.summary == "2 of 3 as expected · 1 worse than the run before"


def test_a_run_is_stored_under_the_released_names_and_comes_back_whole(ran):
    run = ran.scorecard(RunKind.ANSWERS).run
    ((key, (attempt,)),) = run.attempts.items()
    checks = tuple(replace(check, overruled=Outcome.FAIL) for check in attempt.checks)
    edited = replace(run, attempts={key: [replace(attempt, answer="Half of \ud83d", checks=checks)]})
    ran.results.update(edited)
    assert ran.scorecard(RunKind.ANSWERS).run == edited
    assert ran.scorecard(RunKind.ANSWERS).cases[0].outcome is Outcome.FAIL
    assert b'"way": "with-skills"' in History().path.read_bytes()


def test_the_export_page_hears_the_latest(ran):
    rewrite(ran, "Read", "Open")
    setup, _ = ran.subject()
    assert latest_summary(setup, setup.packages, ran.results) == (
        "Latest tests: 3 of 3 questions picked as expected and 1 of 1 answers right."
        " Out of date for Leave. Not tested: Travel."
    )


def test_results_follow_a_rename(ran):
    old, ran.folder = ran.folder, ran.folder.rename(ran.folder.with_name("holiday"))
    rewrite(ran, "name: leave", "name: holiday")
    History().follow_rename(old, ran.folder)
    assert outcomes(ran.scorecard(RunKind.TRIGGERS)) == ["pass"] * 3
    erase_file(ran.folder, "references/days.md")
    assert not ran.scorecard(RunKind.ANSWERS).run


def test_erasing_takes_the_answers_that_may_repeat_it(ran):
    history = History()
    assert b"I cannot help" in history.path.read_bytes()
    erase_skill(ran.folder.with_name("travel"))
    assert b"I cannot help" not in history.path.read_bytes()
    assert ran.scorecard(RunKind.TRIGGERS).run
    erase_skill(ran.folder)
    assert b"carry-over" not in history.path.read_bytes()


def test_erasing_words_that_runs_and_tests_are_built_of_breaks_neither(ran):
    history, skill = History(), read_skill(ran.folder)
    history.record(skill)
    runs = [ran.scorecard(kind).run for kind in RunKind]
    words = frozenset(["basis", "picks", "checks", "prompt", "query", "triggers", "with-skills", "pass", "fail"])
    TextErasure("", words, "[erased]").erase_copies(history, ran.folder)
    assert [ran.scorecard(kind).run for kind in RunKind] == runs
    restored = history.restored(history.versions(ran.folder)[0], skill)
    assert [file.read() for file in restored.files] == [file.read() for file in skill.files]
    question = next(iter(ran.scorecard(RunKind.TRIGGERS).run.picks))
    TextErasure("", frozenset([question]), "[erased]").erase_copies(history, ran.folder)
    assert question.encode() not in history.path.read_bytes()


@pytest.mark.parametrize(("limit", "value", "kept"), [("MOST_RUNS_OF_A_SKILL", 2, 3), ("MOST_BYTES_OF_RUNS", 10, 1)])
def test_the_store_is_bounded(ran, monkeypatch, limit, value, kept):
    monkeypatch.setattr(f"studio.skill.history_runs.{limit}", value)
    run = ran.scorecard(RunKind.TRIGGERS).run
    for _ in range(4):
        ran.results.add(ran.folder, run, [])
    assert transact(History().path, lambda db: db.execute("SELECT count(*) FROM test_runs").fetchone()) == (kept,)


def test_a_row_with_a_correct_answer_has_not_passed_when_only_its_pick_was_tested(bench, server):
    question = next(row for row in rows_of(read_skill(bench.folder)) if row.trigger and not row.is_near_miss).question
    write_tests(bench.folder, cases=[{"prompt": question, "assertions": ['The answer contains "quokka"']}])
    always(server, lambda request: "Hello." if request["messages"][-1]["role"] == "tool" else by_shared_words(request))
    rows = [row for row in rows_of(read_skill(bench.folder)) if row.case and row.trigger]
    reasons = []
    for kind in RunKind:
        bench.run(kind)
        reasons.append([result.reason for result in results_by_row(rows, map(bench.scorecard, RunKind)).values()])
    assert reasons == [[], ['Expected: The answer contains "quokka". It is not in the answer.']]
