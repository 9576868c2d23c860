"""Merges two edits of one line, if they are to words that have nothing to do with each other."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from studio.documents.merge.parts import likeness, words_in

_LONGEST_COMPARED = 5_000
_RECOGNISABLE = 0.5
_TOKENS = re.compile(r"\d+(?:[.,:/]\d+)*|\w(?:\.\w)+\.(?!\w)|\.?\w+|\s+|.", re.DOTALL)
"""A full stop in `e.g.` or `rates.csv` is part of a word, or it would be matched with the one that ends a sentence."""
_MARKUP = re.compile(r"[][*_`~<>]")


class _Edit(NamedTuple):
    """New text for a run of a line's tokens."""

    start: int
    end: int
    text: str


def merged_words(base: str, mine: str, theirs: str) -> str | None:
    """None if they clash. Changes to neighbouring words do: `5 days` as `6 days` and `5 weeks` is not `6 weeks`."""
    if mine in (base, theirs):
        return theirs
    if theirs.split() in (base.split(), mine.split()):
        return mine
    if mine.split() == base.split():
        return theirs
    old = _TOKENS.findall(base)
    if not (sides := _edits(old, mine, theirs)):
        return None
    edits = sorted(sides[0] | sides[1])
    for one, other in pairwise(edits):
        is_one_sides = any({one, other} <= side for side in sides)
        if not is_one_sides and not "".join(old[one.end : other.start]).strip():
            return None
    return _edited(old, edits)


def clashing_sides(base: str, mine: str, theirs: str) -> tuple[str, str]:
    """A line if I win its clash, and if they do. Either way it has the loser's edits to its other sentences."""
    old = _TOKENS.findall(base)
    if not (sides := _edits(old, mine, theirs)):
        return mine, theirs
    ends = (token in ".!?" and following.isspace() for token, following in pairwise([*old, " "]))
    sentence_at = list(accumulate(ends, initial=0))

    def sentences(edit: _Edit) -> set[int]:
        return set(sentence_at[edit.start : max(edit.end, edit.start + 1)])

    def won(winner: set[_Edit], loser: set[_Edit]) -> str:
        contested = {number for edit in winner for number in sentences(edit)}
        lost = {edit for edit in loser if sentences(edit) & contested}
        contested |= {number for edit in lost for number in sentences(edit)}
        kept = {edit for edit in loser if not sentences(edit) & contested}
        # Bold or a link may open in one sentence and close in the next.
        is_split = any(_MARKUP.search("".join(old[e.start : e.end]) + e.text) for e in loser - kept - winner)
        return _edited(old, sorted(winner if is_split else winner | kept))

    own, other = won(*sides), won(*sides[::-1])
    return (own, other) if own != other else (mine, theirs)


def _edits(old: Sequence[str], *texts: str) -> list[set[_Edit]]:
    """What each text has changed. Empty if one of them is too long, or too unlike the old, to tell."""
    known, sides = words_in(base := "".join(old)), []
    for text in texts:
        is_recognisable = known <= (words := words_in(text)) or likeness(known, words) >= _RECOGNISABLE
        if not known or not is_recognisable or max(len(base), len(text)) > _LONGEST_COMPARED:
            return []
        new = _TOKENS.findall(text)
        steps = SequenceMatcher(str.isspace, old, new, False).get_opcodes()
        sides.append({_Edit(start, end, "".join(new[a:b])) for kind, start, end, a, b in steps if kind != "equal"})
    return sides


def _edited(old: Sequence[str], edits: Iterable[_Edit]) -> str:
    pieces, done = list[str](), 0
    for edit in edits:
        pieces += [*old[done : edit.start], edit.text]
        done = edit.end
    return "".join([*pieces, *old[done:]])
