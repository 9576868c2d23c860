"""Random edits among lines that are nearly or wholly alike. Each line carries its number, so the truth is known."""

import random

import pytest

from studio.review.anchors import among, anchor_at
from studio.review.comments import Comment, Remark, spot_of
from studio.review.parts import TextPart
from studio.review.suggestions import Fit, Suggestion, fitting

HOME, OTHER = TextPart("rates"), TextPart("rates", "references/more.md")


def rows(rng):
    towns, seasons = ("Mobile", "Gulf Shores", "Hot Springs", "Sedona"), ("March 1", "June 1", "")
    return [f"| {rng.choice(towns)} | {rng.choice(seasons)} | {rng.choice((110, 134))} | 74 |" for _ in range(60)]


def sections(rng):
    def section(grade):
        limit = f"- Staff may claim up to {rng.choice((5, 7, 9))} days a year"
        return [f"## Grade {grade}", "- Ask your manager", limit, "- Keep the receipts", "- See HR"]

    return [line for grade in range(12) for line in section(grade)]


def trial(rng, lines, is_deleted):
    """Whether a suggestion applies in the right line and a comment stands in it. None for each that says no place."""
    cut, own = len(lines) * 3 // 4, rng.randrange(len(lines) * 3 // 4)
    word = rng.choice([word for word in lines[own].replace(",", " ").split() if word.isalnum()])
    start = sum(len(line) + 1 for line in lines[:own]) + lines[own].index(word)
    other = "\n".join(lines[cut:])
    anchor = among(anchor_at(HOME, "\n".join(lines[:cut]), start, start + len(word)), {OTHER: other})
    now = [(n, line) for n, line in enumerate(lines[:cut]) if n != own or not is_deleted]
    for _ in range(rng.randrange(3)):
        at = min(max(own + rng.randint(-3, 3), 0), len(now) - 1) if rng.random() < 0.6 else rng.randrange(len(now))
        kind, (number, line) = rng.choice(("delete", "add", "edit")), now[at]
        if kind == "add":
            now.insert(at, (-1, "Something new. " * rng.randint(1, 20)))
        elif number != own:
            now[at : at + 1] = [(number, f"{line} {rng.randrange(1000, 2000)}")] if kind == "edit" else []
    texts = {HOME: "\n".join(line for _, line in now), OTHER: other}

    def is_right(spot):
        """A new line that stands where its own stood is that line, rewritten."""
        number = spot.part == HOME and now[texts[HOME].count("\n", 0, spot.start)][0]
        return number is not False and number in (own, -1 if is_deleted else own)

    fit, spot = fitting(Suggestion(anchor, "new"), texts), spot_of(Comment(anchor, Remark("", None, "?")), texts)
    applies = is_right(fit.spot) if fit.fit is Fit.APPLIES else None
    return applies, is_right(spot) if spot and spot.start < spot.end else None


@pytest.mark.parametrize("make", [rows, sections])
@pytest.mark.parametrize("is_deleted", [True, False])
def test_nothing_lands_on_a_twin(make, is_deleted):
    rng = random.Random(1)
    outcomes = [outcome for _ in range(300) for outcome in trial(rng, make(rng), is_deleted)]
    assert False not in outcomes
    assert is_deleted or outcomes.count(True) > 0.6 * len(outcomes)


def test_one_of_two_equal_passages_is_told_by_its_turn_and_not_by_its_distance():
    passage = "Ask first.\nUp to 5 days.\nSee HR.\n"
    text = f"# A\n{passage}# B\n{passage}"
    anchor = anchor_at(HOME, text, text.rindex("5"), text.rindex("5") + 1)
    text = "A long new opening, which pushes both down.\n" + text
    fit = fitting(Suggestion(anchor, "7"), {HOME: text})
    assert (fit.fit, fit.spot.start) == (Fit.APPLIES, text.rindex("5"))


@pytest.mark.parametrize(("before", "after"), [("PAXAxBQ", "PAXBQ"), ("PAxBXBQ", "PAXBQ"), ("PAxBQAYXBR", "PABQAXBR")])
def test_a_twin_that_has_come_to_stand_between_the_same_neighbours_is_not_taken_for_a_deleted_row(before, after):
    """Each letter is a row, and x is the one of two equal rows that the suggestion is in."""
    was, now = ("\n".join(f"| Town{letter} | 110 |" for letter in rows.upper()) for rows in (before, after))
    start = was.index("110", before.index("x") * (was.index("\n") + 1))
    assert fitting(Suggestion(anchor_at(HOME, was, start, start + 3), "120"), {HOME: now}).fit is not Fit.APPLIES
