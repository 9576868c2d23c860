"""A cell of a long table as a reader sees it, and its Markdown after those words have been changed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from studio.documents.markdown.edit import Edit
from studio.documents.markdown.runs import (
    MarkedRun,
    Runs,
    all_have,
    character_extents,
    read_runs,
    sliced,
    spliced,
    text_of,
    typing_marks,
    usual_mark,
    with_mark,
    write_runs,
)
from studio.documents.markdown.tree import Syntax
from studio.documents.splice import Splice

_MARKS = frozenset("\\`*_~[]<>&")


class CellWords(NamedTuple):
    text: str
    styles: tuple[tuple[int, int, frozenset[Syntax]], ...] = ()
    """The stretches of `text` that are bold, links and so on."""
    places: Sequence[tuple[int, int]] | None = None
    """Where each letter is written. None if the cell is written just as it is shown."""

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        if not self.places:
            return start, end
        last = self.places[end - 1][1] if end else self.places[0][0]
        return (self.places[start][0] if start < end else last), last

    def shown_span(self, start: int, end: int) -> tuple[int, int]:
        if not self.places:
            return max(0, min(start, len(self.text))), max(0, min(end, len(self.text)))
        return sum(last <= start for _, last in self.places), sum(first < end for first, _ in self.places)


@lru_cache(maxsize=2000)
def cell_words(markdown: str) -> CellWords:
    if _MARKS.isdisjoint(markdown):
        return CellWords(markdown)
    reading, styles, at = read_runs(markdown, True), [], 0
    for run in reading.runs:
        start, at = at, at + len(run.text)
        styles += [(start, at, frozenset(mark.kind for mark in run.marks))] if run.marks else []
    text = text_of(reading.runs)
    return CellWords(text, tuple(styles), list(zip(*character_extents(text, reading), strict=True)))


def reworded(markdown: str, change: Splice) -> str:
    """A cell's Markdown after a change to its words. The other words keep their spelling and their styles, and the
    new ones read as they were typed.
    """
    if _MARKS.isdisjoint(markdown + change.new) and "\n" not in change.new:
        return change.apply(markdown)
    runs, span = read_runs(markdown, True).runs, (change.start, change.old_end)
    marks = typing_marks(runs, *span)
    typed = tuple(MarkedRun("\n", (), "<br>") if letter == "\n" else MarkedRun(letter, marks) for letter in change.new)
    return _written(spliced(runs, *span, typed))


def with_mark_toggled(markdown: str, start: int, end: int, kind: Syntax) -> Edit:
    """A cell's Markdown with bold, italic or the like given to a stretch of it, or taken off."""
    runs, span = read_runs(markdown, True).runs, cell_words(markdown).shown_span(start, end)
    written = _written(with_mark(runs, *span, kind, None if all_have(sliced(runs, *span), kind) else usual_mark(kind)))
    return Edit(written, cell_words(written).written_span(*span))


def _written(runs: Runs) -> str:
    """With the spaces at either end, since the cell is still being typed in."""
    markdown, text = write_runs(runs, True, (), lambda _: True)[0], text_of(runs)
    before, _, after = text.partition(kept) if (kept := cell_words(markdown).text) else (text, "", "")
    return before + markdown + after
