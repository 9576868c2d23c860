import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.evals.correct_answers import expectations_for
from studio.evals.exact_checks import check_words
from studio.evals.outcomes import Outcome
from studio.passages.figures import figures_in, values_in
from studio.passages.quantities import quantities_in
from studio.passages.statements import statements_in


@pytest.mark.parametrize(
    ("text", "values"), [("0 100 days", ["0", "100"]), ("0,125", ["0.125"]), ("1234.567", ["1234.567"])]
)
def test_only_a_grouped_number_loses_its_separators(text, values):
    assert [str(min(figure.values)) for figure in figures_in(text)] == values


@given(st.text("0001５٣ ,.:'’\u00a0k%£", max_size=14))
def test_any_run_of_digits_and_marks_can_be_read(text):
    assert all(text[figure.start : figure.end] == figure.text for figure in figures_in(text) if "." not in text)
    assert bool(values_in(text)) == any(map(str.isdecimal, text))


@pytest.mark.parametrize(
    ("text", "value"),
    [("1,5 Mio. €", 1_500_000), ("2\u00a0Mrd", 2 * 10**9), ("3 Millionen", 3 * 10**6), ("2.000,– €", 2000)],
)
def test_german_amounts_have_their_value(text, value):
    assert values_in(text) == {value}
    assert [(one.low, one.unit) for one in quantities_in(f"{text.removesuffix(' €')} €")] == [(value, "euro")]


@pytest.mark.parametrize(("cents", "whole"), [("30 Cent", "0,30 €"), ("45p", "£0.45"), ("67 cents", "$0.67")])
def test_cents_are_part_of_a_larger_unit(cents, whole):
    [one], [other] = quantities_in(cents), quantities_in(whole)
    assert (one.low == one.high, one.gives(other), other.gives(one)) == (True, True, True)
    assert values_in(whole) < values_in(cents)
    assert check_words(expectations_for("How much?", cents)[0], whole).outcome is Outcome.PASS


@pytest.mark.parametrize("text", ["5p.m.", "5 percent", "5 centres"])
def test_other_words_are_not_cents(text):
    assert values_in(text) == {5}


def test_the_number_of_a_paragraph_is_no_figure():
    assert [figure.text for figure in figures_in("(2) Es gibt 30 Tage.")] == ["30"]
    texts = [f"{number}Die Probezeit dauert 4 Monate." for number in ("", "(1) ", "b) ")]
    assert len({statement.meaning for text in texts for statement in statements_in("a.md", text)}) == 1
