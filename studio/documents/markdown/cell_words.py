"""A table's cell as a reader sees it, and its Markdown after those words have been changed."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from studio.documents.markdown.tree import Node, Syntax, parse_inlines
from studio.documents.splice import Splice

_MARKS = frozenset("\\`*_~[]<>&")
_LETTER = re.compile(r"<br ?/?>|.", re.IGNORECASE | re.DOTALL)
_EMPHASES = (Syntax.BOLD, Syntax.ITALIC, Syntax.STRUCK)


class _Wrapper(NamedTuple):
    kind: Syntax
    opening: str
    closing: str
    start: int


class _Letter(NamedTuple):
    shown: str
    written: str
    wrappers: tuple[_Wrapper, ...] = ()
    start: int = 0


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
    letters, styles, at = _letters(markdown), [], 0
    for kinds, run in groupby(frozenset(wrapper.kind for wrapper in letter.wrappers) for letter in letters):
        start, at = at, at + len(list(run))
        styles += [(start, at, kinds)] if kinds else []
    places = [(letter.start, letter.start + len(letter.written)) for letter in letters]
    return CellWords("".join(letter.shown for letter in letters), tuple(styles), places)


def reworded(markdown: str, change: Splice) -> str:
    """A cell's Markdown after a change to its words. The other words keep their spelling and their styles, and the
    new ones read as they were typed.
    """
    if _MARKS.isdisjoint(markdown + change.new) and "\n" not in change.new:
        return change.apply(markdown)
    letters = _letters(markdown)
    before, after = letters[: change.start], letters[change.old_end :]
    wrappers = next((letter.wrappers for letter in letters[max(change.start - (not change.old), 0) :]), ())
    if not change.old:  # Words typed at the edge of a link or of code are not part of it.
        inside = after[0].wrappers if before and after else ()
        wrappers = tuple(wrapper for wrapper in wrappers if wrapper.kind in _EMPHASES or wrapper in inside)
    new = [_Letter(shown, "<br>" if shown == "\n" else shown, wrappers) for shown in change.new]
    new = [letter._replace(wrappers=()) if letter.shown == "\n" else letter for letter in new]
    for attempt in _ways_to_write(before, new, after):
        if _look(_letters(written := _written(attempt))) == _look(attempt):
            break
    return written


def _ways_to_write(before: list[_Letter], new: list[_Letter], after: list[_Letter]) -> Iterator[list[_Letter]]:
    """From the plainest to one that always reads back, though without styles."""
    yield before + new + after
    yield _tightened(before + new + after)
    yield _tightened([*before, *map(_escaped, new), *after])
    letters = _tightened(list(map(_escaped, before + new + after)))
    yield letters
    yield [_escaped(one._replace(wrappers=tuple(w for w in one.wrappers if w.kind is Syntax.LINK))) for one in letters]
    yield [_escaped(letter._replace(wrappers=())) for letter in letters]


def _escaped(letter: _Letter) -> _Letter:
    is_literal = any(wrapper.kind is Syntax.CODE or wrapper.opening == "<" for wrapper in letter.wrappers)
    return letter._replace(written="\\" + letter.written) if letter.written in _MARKS and not is_literal else letter


def _tightened(letters: list[_Letter]) -> list[_Letter]:
    """The letters with no emphasis starting or ending at a space or a stop, where its stars may not count."""
    letters = list(letters)
    for order in (range(len(letters)), range(len(letters) - 1, -1, -1)):
        begun: tuple[_Wrapper, ...] = ()
        for at in order:
            if not (letter := letters[at]).shown.isalnum():
                kept = tuple(
                    wrapper for wrapper in letter.wrappers if wrapper in begun or wrapper.kind not in _EMPHASES
                )
                letters[at] = letter._replace(wrappers=kept)
            begun = letters[at].wrappers
    return letters


def _look(letters: list[_Letter]) -> list[tuple[str, set[Syntax]]]:
    return [(letter.shown, {wrapper.kind for wrapper in letter.wrappers}) for letter in letters]


def _written(letters: Sequence[_Letter], depth: int = 0) -> str:
    parts = []
    for wrappers, run in groupby(letters, key=lambda letter: letter.wrappers[depth : depth + 1]):
        if wrappers:
            parts += [wrappers[0].opening, _written(list(run), depth + 1), wrappers[0].closing]
        else:
            parts += [letter.written for letter in run]
    return "".join(parts)


def _letters(markdown: str) -> list[_Letter]:
    block = Node(Syntax.PARAGRAPH, 0, len(markdown), markdown, runs=((0, len(markdown)),))
    return list(_letters_in(markdown, parse_inlines(block), ()))


def _letters_in(markdown: str, nodes: Sequence[Node], wrappers: tuple[_Wrapper, ...]) -> Iterator[_Letter]:
    for node in nodes:
        inner = [child for child in node.children if child.kind is not Syntax.DESTINATION]
        if node.kind in (Syntax.ESCAPE, Syntax.ENTITY) and len(node.text) == 1:
            yield _Letter(node.text, markdown[node.start : node.end], wrappers, node.start)
        elif node.kind is Syntax.CODE or (inner and node.kind is not Syntax.IMAGE):
            (_, start), (end, _) = node.marks
            inside = (*wrappers, _Wrapper(node.kind, markdown[node.start : start], markdown[end : node.end], start))
            yield from _letters_in(markdown, inner, inside)
            yield from (_Letter(markdown[at], markdown[at], inside, at) for at in range(start, end) if not inner)
        else:  # Plain words, and what has no words to show in its place, such as a picture.
            for found in _LETTER.finditer(markdown, node.start, node.end):
                yield _Letter(found[0] if len(found[0]) == 1 else "\n", found[0], wrappers, found.start())
