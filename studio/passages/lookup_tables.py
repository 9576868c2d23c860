"""Long tables of names and figures, such as rates by town.

Such a table is found as a whole by its header, and then its rows by their words. As passages like any other its rows
would crowd out the rest, and the search model would take minutes to read them.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studio.passages.cutting import SkillPassage
from studio.passages.words import Scores, WordIndex, terms_of, words_of
from studio.resources import RESOURCES
from studio.skill.dates import MONTHS

_FEWEST_ROWS, _LONGEST_CELL, _MOST_PROSE = 100, 60, 0.1
_WEIGHT, _RARITY_POWER = 3.0, 2
_NEARLY_BEST, _MOST_ROWS_NAMED, _PART_OF_A_NAME = 0.7, 12, 0.5
_NAME = re.compile(r"[^/,;()]+")


class LookupTable:
    def __init__(self, passages: Sequence[SkillPassage], rows: list[int]) -> None:
        self.rows = np.array(rows)
        """Their places among the passages of their file."""
        self._cells = cells = [passages[row].cells for row in rows]
        self._words = WordIndex([terms_of("\n".join([*row, *_months_between(row)])) for row in cells])

    def scores(self, question: str) -> tuple[Scores, NDArray[np.bool_]]:
        """How well each row matches, and which rows the question names. If it names none, one stands for all."""
        scores = _WEIGHT * self._words.scores(question, _RARITY_POWER)
        named = scores >= _NEARLY_BEST * scores.max()
        named = named if named.sum() <= _MOST_ROWS_NAMED else np.arange(len(scores)) == scores.argmax()
        asked = set(words_of(question))
        names = (name for row in named.nonzero()[0] for cell in self._cells[row] for name in _NAME.findall(cell))
        # "How big is the bonus?" is not about Big Spring.
        is_whole = any(asked.issuperset(words) for words in map(words_of, names) if len("".join(words)) > 2)
        return scores if is_whole else scores * _PART_OF_A_NAME, named


def lookup_tables(passages: Sequence[SkillPassage]) -> tuple[LookupTable, ...]:
    """Those among the passages of one file. A long table of sentences, such as questions and answers, is not one."""
    tables = defaultdict[object, list[int]](list)
    for number, passage in enumerate(passages):
        if passage.cells:
            tables[passage.headings, passage.columns].append(number)
    return tuple(
        LookupTable(passages, rows)
        for rows in tables.values()
        if len(rows) >= _FEWEST_ROWS
        and sum(max(map(len, passages[row].cells)) > _LONGEST_CELL for row in rows) <= _MOST_PROSE * len(rows)
    )


def _months_between(cells: Sequence[str]) -> set[str]:
    """A season from `June 1` to `September 30`, in two neighbouring cells, is about July and August too."""
    return {
        names[(first[names] + step) % 12]
        for first, last in pairwise(map(_months_in, cells))
        for names in first.keys() & last.keys()
        for step in range(1, (last[names] - first[names]) % 12)
    }


@lru_cache(maxsize=2000)
def _months_in(cell: str) -> dict[tuple[str, ...], int]:
    return {names: month for word in words_of(cell) for names, month in _months_by_name().get(word, ())}


@cache
def _months_by_name() -> dict[str, list[tuple[tuple[str, ...], int]]]:
    """For the name of a month: the twelve names of each language that has it, and its place among them."""
    languages = json.loads((RESOURCES / "calendar" / "names.json").read_bytes()).values()
    found = defaultdict(list)
    for names in (MONTHS, *(language["mmmm"] for language in languages)):
        for month, name in enumerate(names):
            found[" ".join(words_of(name))].append((tuple(names), month))
    return found
