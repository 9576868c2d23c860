import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.documents.merge import Clash, merge

TEXT = st.lists(st.sampled_from(["one\n", "two\n", "\n", "one two three\n", "| a | 1 |\n"]), max_size=8).map("".join)


@given(TEXT, TEXT)
def test_a_change_by_one_side_or_the_same_by_both_is_taken_whole(base, changed):
    for mine, theirs in [(base, changed), (changed, base), (changed, changed)]:
        assert "".join(merge(base, mine, theirs)) == changed


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "merged"),
    [
        ("1. Ask\n2. Book\n", "1. Ask early\n2. Book\n", "1. Ask\n2. Pay\n", "1. Ask early\n2. Pay\n"),
        (
            "You may carry over 5 days.\n",
            "Staff may carry over 5 days.\n",
            "You may carry over 10 days.\n",
            "Staff may carry over 10 days.\n",
        ),
        ("| a | 1 |\n| b | 2 |\n", "| a | 7 |\n| b | 2 |\n", "| a | 1   |\n| b | 200 |\n", "| a | 7 |\n| b | 200 |\n"),
        ("Rule\n", "Rule\nMy note\n", "Rule\nNew clause\n", "Rule\nNew clause\nMy note\n"),
    ],
)
def test_edits_side_by_side_are_both_kept(base, mine, theirs, merged):
    assert "".join(merge(base, mine, theirs)) == merged


@pytest.mark.parametrize(
    "sides",
    [
        ("Carry over 5 days.\n", "Carry over 6 days.\n", "Carry over 10 days.\n"),
        ("The rate is 45.50 a day.\n", "The rate is 46.50 a day.\n", "The rate is 45.75 a day.\n"),
        ("Carry over 5 days.\n", "", "Carry over 10 days.\n"),
        ("", "Carry over 6 days a year.\n", "Carry over 10 days a year.\n"),
    ],
)
def test_two_changes_to_one_thing_clash(sides):
    pieces = merge(*(f"Before\n\n{side}\nAfter\n" for side in sides))
    assert [piece for piece in pieces if isinstance(piece, Clash)] == [Clash(*sides)]


def test_a_clash_is_one_row_even_when_the_source_changed_every_row():
    pieces = merge("a,1\nb,2\nc,3\n", "a,1\nb,9\nc,3\n", "a,4\nb,5\nc,6\n", by_words=False)
    assert list(filter(None, pieces)) == ["a,4\n", Clash("b,2\n", "b,9\n", "b,5\n"), "c,6\n"]
