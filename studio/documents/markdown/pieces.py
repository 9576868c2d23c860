"""Markdown cut into pieces that parse alone, so that an edit costs one piece and not the whole text.

A cut falls at a blank line. A long run without one (a huge table, list or code block) is cut at a line chosen by
its content, so that an edit above does not move the cuts below. What a cut leaves open, a fence or a table's
header, is carried into the next piece as its `lead`.
"""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from time import perf_counter
from typing import NamedTuple

from markdown_it.common.normalize_url import normalizeLink

from studio.documents.markdown.tree import (
    CODE_BLOCKS,
    LISTS,
    Extent,
    Node,
    Syntax,
    nodes_over,
    parse_blocks,
    parse_inlines,
    walk,
)
from studio.documents.splice import Splice
from studio.documents.text import line_span
from studio.progress import give_way

LONGEST_PIECE = 3000
_LONGEST_ITEM = 12_000  # A cut within a list item would lose track of the code and the lists inside it.

_ITEM = r"(?:[-*+]|\d{1,9}[.)])(?:[ \t]|$)"
_BLANK_LINE = re.compile(rf"\n[ \t]*\n(?=[^ \t\n])(?!{_ITEM})", re.MULTILINE)
_ONLY_PROSE = re.compile(r"(?:(?:(?:- )?\**+[^\W\d_].*+)?\n)*+")  # Paragraphs and plain bullets have no `Structure`.
_ONLY_ROWS = re.compile(r"(?:\|.*+\n)++")
_AT_ITEM, _AT_MARGIN, _AT_LINE = [re.compile(rf"\n(?=({line}.*))") for line in (_ITEM, r"(?![-=|: ]+\n)\S", "")]


class Heading(NamedTuple):
    offset: int
    level: int
    title: str


@dataclass(frozen=True, slots=True)
class Structure:
    """What is remembered of every piece: far smaller than its tree. Offsets count from the start of the piece."""

    headings: tuple[Heading, ...]
    code: tuple[Extent, ...]
    definitions: tuple[tuple[str, str], ...]
    left_open: str
    last_steps: tuple[int, int, bool] | None
    """If it ends in a numbered list: its first number, its length, and whether it is the whole piece."""


class Piece(NamedTuple):
    """A stretch of a text that parses alone, once `lead` is put before it."""

    start: int
    source: str
    lead: str
    first_step: int | None
    """The number to go on from, if this continues a numbered list."""
    structure: Structure

    @property
    def end(self) -> int:
        return self.start + len(self.source)


def pieces(text: str, after: Piece | None = None, first: int = 0) -> Iterator[Piece]:
    """The pieces that follow `after`, or else all from the offset `first`."""
    while (start := after.end if after else first) < len(text):
        give_way()
        source = text[start : _next_cut(text, start)]
        lead = after.structure.left_open if after else ""
        after = Piece(start, source, lead, _next_step(after) if after else None, _structure(lead, source))
        yield after


def _next_cut(text: str, start: int) -> int:
    stop = start + LONGEST_PIECE
    if blank := _BLANK_LINE.search(text, start, stop):
        return blank.end()
    if stop >= len(text):
        return len(text)
    if cut := _forced_cut(_AT_ITEM, text, start) or _forced_cut(_AT_MARGIN, text, start):
        return cut
    if outer := _AT_MARGIN.search(text, start, start + _LONGEST_ITEM):
        return outer.end()
    if len(text) <= start + _LONGEST_ITEM:
        return len(text)
    return _forced_cut(_AT_LINE, text, start) or text.find("\n", stop) + 1 or len(text)


def _forced_cut(pattern: re.Pattern[str], text: str, start: int) -> int | None:
    lines = list(pattern.finditer(text, start + LONGEST_PIECE // 3, start + LONGEST_PIECE))
    return min(lines, key=lambda line: zlib.crc32(line[1].encode(errors="replace"))).end() if lines else None


def _next_step(piece: Piece) -> int | None:
    if not piece.structure.last_steps:
        return None
    first, count, whole = piece.structure.last_steps
    return count + (piece.first_step if whole and piece.first_step is not None else first)


_recent_blocks = lru_cache(maxsize=256)(parse_blocks)
_recent_inlines = lru_cache(maxsize=4)(parse_inlines)


@lru_cache(maxsize=12_000)
def _structure(lead: str, source: str) -> Structure:
    if lead.startswith("|") and _ONLY_ROWS.fullmatch(source):  # The middle of a long table.
        return Structure((), (), (), lead, None)
    text, shift = lead + source, len(lead)
    blocks = () if _ONLY_PROSE.fullmatch(text) else _recent_blocks(text)
    code, definitions = [], []
    for node in walk(block for block in blocks if block.kind is not Syntax.TABLE):
        if node.kind in CODE_BLOCKS:
            start, end = line_span(text, node.start, node.end)
            code.append((start - shift, end + 1 - shift))
        elif node.kind is Syntax.DEFINITION:
            definitions += [(node.text, normalizeLink(address.text)) for address in node.children]
    headings = [
        Heading(max(line_span(text, block.start)[0] - shift, 0), block.level, block.text)
        for block in blocks
        if block.kind is Syntax.HEADING
    ]
    left_open, steps = "", None
    for last in blocks[-1:]:
        if last.kind is Syntax.FENCED_CODE and len(last.marks) == 1:
            left_open = text[slice(*line_span(text, last.start))] + "\n"
        elif last.kind is Syntax.TABLE and text.count("\n", last.end) == 1:
            left_open = text[slice(*line_span(text, last.start, last.children[1].end))] + "\n"
        elif last.kind is Syntax.NUMBERED_LIST:
            steps = int(last.children[0].text[:-1]), len(last.children), len(blocks) == 1
    return Structure(tuple(headings), tuple(code), tuple(definitions), left_open, steps)


@dataclass(frozen=True)
class Outline:
    """The top-level headings of a whole text, and its link definitions."""

    headings: tuple[Heading, ...] = ()
    definitions: tuple[tuple[str, str], ...] = ()
    """Targets of reference links, which reach across pieces."""


def outline(text: str) -> Outline:
    found = list(pieces(text))
    return Outline(
        tuple(Heading(p.start + at, level, title) for p in found for at, level, title in p.structure.headings),
        tuple(definition for piece in found for definition in piece.structure.definitions),
    )


class PieceIndex:
    """The pieces of a text that is being edited, parsed only as far as someone has looked."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.start = 0
        """Where the Markdown starts: after the header, in a SKILL.md."""
        self._pieces: list[Piece] = []

    def set_text(self, text: str, start: int | None = None) -> None:
        if start is not None and start != self.start:
            self.start, self._pieces = start, []
        # Choosing a cut looks ahead, so the pieces just before an edit may end elsewhere now.
        settled = Splice.between(self.text, text).start - _LONGEST_ITEM
        del self._pieces[max(bisect_right(self._pieces, settled, key=lambda piece: piece.start) - 1, 0) :]
        self.text = text

    def edited(self, text: str) -> "PieceIndex":
        """A new index for a changed text, which starts from what this one knows."""
        index = PieceIndex(self.text)
        index.start, index._pieces = self.start, list(self._pieces)
        index.set_text(text)
        return index

    def at(self, offset: int) -> Piece | None:
        """The piece that holds `offset`, or None past the end."""
        known = self._pieces
        if not self.start <= offset < len(self.text):
            return None
        more = pieces(self.text, known[-1] if known else None, self.start)
        while not known or known[-1].end <= offset:
            known.append(next(more))
        return known[bisect_right(known, offset, key=lambda piece: piece.start) - 1]

    def reaches(self, offset: int, seconds: float) -> bool:
        """Parses towards `offset` for about that long, and returns whether little is left to parse."""
        deadline, last = perf_counter() + seconds, min(offset, len(self.text) - 1)
        while (known := self._pieces[-1].end if self._pieces else self.start) <= last - _LONGEST_ITEM * 2:
            if perf_counter() >= deadline:
                return False
            self.at(known)
        return True

    def is_code(self, offset: int) -> bool:
        """Whether `offset` is on a line of a code block."""
        piece = self.at(min(offset, len(self.text) - 1))
        return bool(piece and any(start <= offset - piece.start < end for start, end in piece.structure.code))

    def blocks(self, start: int, end: int, whole: bool = False) -> list[Node]:
        """The top-level blocks of the pieces from `start` to `end`, placed in the text.

        A long list or table is cut into several pieces. With `whole` all of it is read, as one block.
        """
        found: list[Node] = []
        piece = self.at(min(start, len(self.text) - 1))
        while whole and piece and self._is_cut_short(before := self.at(piece.start - 1)):
            piece = before
        while piece:
            first = piece
            while whole and (later := self.at(piece.end)) and self._is_cut_short(piece) and not self._resumes(later):
                piece = later
            blocks = list(
                _placed_blocks(first.lead + self.text[first.start : piece.end], first.start - len(first.lead))
            )
            if found and blocks and (first.lead or (blocks[0].kind in LISTS and blocks[0].kind is found[-1].kind)):
                rest = blocks.pop(0)
                children = found[-1].children + rest.children[2 if first.lead else 0 :]
                marks = found[-1].marks + rest.marks[1:]
                found[-1] = found[-1]._replace(end=max(rest.end, found[-1].end), marks=marks, children=children)
            found += blocks
            piece = self.at(piece.end) if piece.end <= end or (whole and self._is_cut_short(piece)) else None
        return found

    def _is_cut_short(self, piece: Piece | None) -> bool:
        return piece is not None and not _BLANK_LINE.match(self.text, piece.start + piece.source.rfind("\n", 0, -1))

    def _resumes(self, piece: Piece) -> bool:
        """Whether a piece after a forced cut reads as it does in the whole text. Within a quote it does not."""
        return bool(piece.lead or _AT_ITEM.match(self.text, piece.start - 1))

    def is_inline_code(self, offset: int) -> bool:
        """Whether `offset` is between backticks."""
        piece = self.at(offset)
        blocks = nodes_over(self.blocks(offset, offset), offset, offset + 1) if piece and "`" in piece.source else ()
        inlines = (node for b in blocks if b.runs for node in nodes_over(_recent_inlines(b), offset, offset + 1))
        return any(node.kind is Syntax.CODE for node in inlines)


@lru_cache(maxsize=16)
def _placed_blocks(text: str, origin: int) -> tuple[Node, ...]:
    return tuple(block.moved(origin) for block in _recent_blocks(text))
