import pytest

from studio.evals.cases import Case, Expectation, ExpectationKind
from studio.evals.correct_answers import expectations_for, with_correct_answer
from studio.evals.outcomes import Outcome
from studio.evals.runs import RunKind
from tests.support.evals import always, form_asked_for, verdict, write_tests


@pytest.mark.parametrize(
    ("answer", "figures"),
    [
        ("25 days", ["25"]),
        ("85% for staff and 50% for dependants", ["85%", "50%"]),
        ("3 weeks (15 days)", ["3 or 15"]),
        ("After 7 years you get £1,500.", ["£1,500"]),
        ("Yes, see section 4.2 and form W-4, by 31/03/2027 at 10:30.", []),
        ("Call 555-0134 about your 401(k), or write to hr2@example.com", []),
        ("~~20~~ 22 days", ["22"]),
    ],
)
def test_amounts_are_expected_exactly_and_the_rest_is_judged(answer, figures):
    *exact, judged = expectations_for("What do I get after 7 years?", answer)
    assert exact == [Expectation(ExpectationKind.FIGURE, figure) for figure in figures]
    assert judged.kind is ExpectationKind.JUDGED
    assert answer in judged.text


def test_a_new_answer_replaces_its_own_expectations_and_no_others():
    own = Expectation(ExpectationKind.LACKS, "guaranteed")
    case = with_correct_answer(with_correct_answer(Case("Days?", (own,)), "Days?", "25"), "Days?", "28")
    assert case.expectations == (*expectations_for("Days?", "28"), own)


@pytest.mark.parametrize(
    ("correct", "said", "outcome"),
    [
        ("$4,000", "It is **4000** dollars.", Outcome.PASS),
        ("$4,000", "It is $40,000.", Outcome.FAIL),
        ("12 weeks", "Twelve weeks.", Outcome.PASS),
        ("3 weeks (15 days)", "15 days.", Outcome.PASS),
        ("2 days", "1. Ask.\n2. Take 25 days.", Outcome.FAIL),
    ],
)
def test_a_figure_is_graded_by_its_value_whatever_the_judge_says(bench, server, correct, said, outcome):
    sentences = [one.sentence for one in expectations_for("How much?", correct)]
    write_tests(bench.folder, cases=[{"prompt": "How much?", "assertions": sentences}])
    always(server, lambda request: verdict("yes") if form_asked_for(request) else said)
    assert bench.run(RunKind.ANSWERS).cases[0].attempts[0].checks[0].outcome is outcome
