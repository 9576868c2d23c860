import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.documents.markdown.runs import (
    EMPHASES,
    MarkedRun,
    joined,
    link_mark,
    plain_runs,
    read_runs,
    text_of,
    usual_mark,
    write_runs,
)
from studio.documents.markdown.tree import Syntax

MARKS = [link_mark("a b.md"), *map(usual_mark, (*EMPHASES, Syntax.CODE))]
LETTERS = st.lists(st.sampled_from([*"aB1 \n*_`[]()<>&;#!\\~|:注", "amp", "<br>"]), min_size=1, max_size=5).map("".join)
RUNS = st.lists(
    st.builds(MarkedRun, LETTERS, st.lists(st.sampled_from(MARKS), unique=True, max_size=3).map(tuple), st.just("")),
    max_size=6,
)


def written(runs, in_cell=False):
    return write_runs(joined(runs), in_cell, (), lambda _: True)


def letters(runs):
    return [(letter, {mark.kind for mark in run.marks}) for run in runs for letter in run.text if not letter.isspace()]


@given(RUNS, st.booleans())
def test_what_is_written_reads_back_as_what_is_shown_and_no_letter_is_lost(runs, in_cell):
    markdown, shown = written(runs, in_cell)
    assert letters(read_runs(markdown, in_cell).runs) == letters(shown)
    assert text_of(shown) == text_of(runs)


@pytest.mark.parametrize(
    "markdown",
    ["__a__ _b_ ***c*** ~~d~~", "`` a`b `` &amp; \\* <https://a.org>", "[**a** b](<c d>) ![](e.png)", "a  \nb\\\nC\nd"],
)
def test_unchanged_runs_are_written_as_they_were(markdown):
    assert written(read_runs(markdown).runs)[0] == markdown


@pytest.mark.parametrize(
    ("typed", "escapes"), [("2*3*4", 1), ("5 * 3_000 [a] (b) <5 & C:\\x", 0), ("`a` and *b* and [c](d)", 3)]
)
def test_only_the_escapes_that_are_needed_are_written(typed, escapes):
    assert len(written(plain_runs(typed))[0]) == len(typed) + escapes
