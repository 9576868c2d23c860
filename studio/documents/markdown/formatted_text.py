"""A Markdown text and its page, kept in step whichever of them is edited, with the way from one to the other."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import NamedTuple

from studio.documents.markdown.page_blocks import SPACER, BlockKind, PageBlock, read_blocks, source_of
from studio.documents.markdown.page_writer import renested, write_block, write_blocks
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.runs import character_extents, read_runs
from studio.documents.markdown.tree import Definitions
from studio.documents.splice import Splice
from studio.documents.text import line_span

_SLICE = 2500
_LONGEST_PAGE, _LONGEST_PARAGRAPH = 600_000, 30_000
_NEW_BLOCK = re.compile(r"\n[ >]*(?:[-*+#|]|\d+[.)] |.*\|)")
_LONGEST_REREAD = 40_000
_MAY_DEFINE = re.compile(r"\]:[ \t]*+\n?[ \t>]*+(?:<.*>|\S++)(?:[ \t]+[\"'(].*)?[ \t]*$", re.MULTILINE)
_FENCE = re.compile(r"\n(```+(?=[^`\n]*$)|~~~+)(.*)", re.MULTILINE)
_ROWS = re.compile(r"(?:\n\|.*)*+")


def fits_a_page(text: str) -> bool:
    """Whether a page would stay quick. Each key lays out a whole paragraph or code block, and the end lays out all."""
    size = _LONGEST_PARAGRAPH
    if len(text) <= size:
        return True
    if len(text) > _LONGEST_PAGE or any(end - start > size for start, end in _fenced(text)):
        return False
    unbroken = (at for at in range(0, len(text) - size, size // 4) if text.find("\n\n", at, at + size) < 0)
    return all(_NEW_BLOCK.search(text, at, at + size) for at in unbroken)


class Caret(NamedTuple):
    """A place on the page: the number of a block, and an offset in the text that it shows."""

    block: int
    offset: int = 0


class FormattedText:
    """The blocks are read only as far as someone has asked, so that a long text opens at once."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.blocks: list[PageBlock] = []
        self.definitions = _definitions_in(text)
        self.is_read = False
        """Whether `blocks` reach the end of the text."""
        self._sizes: list[int] = []
        self._long_tables: set[PageBlock] = set()
        self._known_starts: list[int] | None = None
        self.read_more()

    @property
    def _starts(self) -> list[int]:
        """Where each block's gap starts, and last where the blocks end."""
        if self._known_starts is None:
            self._known_starts = list(accumulate(self._sizes, initial=0))
        return self._known_starts

    @property
    def read_end(self) -> int:
        return len(self.text) if self.is_read else self._starts[-1]

    def read_more(self) -> None:
        start, size, text = self._starts[-1], _SLICE, self.text
        while not self.is_read:
            end = line_span(text, min(start + size, len(text)))[1]
            end = rows.end() if (rows := _ROWS.match(text, end)) else end
            blocks = read_blocks(text[start:end], self.definitions)
            self.is_read = end == len(text)
            # The last may go on beyond the slice, and a page cannot end in a table.
            cuts = (n for n in range(len(blocks) - 1, 0, -1) if blocks[n].stands_alone and not blocks[n - 1].cell)
            if (count := len(blocks) if self.is_read else next(cuts, 0)) or self.is_read:
                return self._put(len(self.blocks), len(self.blocks), blocks[:count])
            size = 2 * (end - start)
        return None

    def read_to(self, offset: int) -> None:
        while not self.is_read and self._starts[-1] <= offset:
            self.read_more()

    def block(self, number: int) -> PageBlock | None:
        while not self.is_read and number >= len(self.blocks):
            self.read_more()
        return self.blocks[number] if 0 <= number < len(self.blocks) else None

    def _put(self, first: int, stop: int, new: Sequence[PageBlock]) -> None:
        before = self.blocks[first - 1] if first else None
        spaced = []
        for block in new:
            if block.cell and not block.cell.number and (not before or before.cell):
                spaced.append(SPACER)
            spaced.append(before := block)
        after = self.blocks[stop] if stop < len(self.blocks) else None
        if after:
            needs_room = after.cell and not after.cell.number and (not before or before.cell)
        else:
            needs_room = self.is_read and (not before or before.kind is not BlockKind.TEXT)
        spaced += [SPACER] if needs_room else []
        sizes = [block.source.size if block.source else 0 for block in spaced]
        if self._known_starts and first == len(self.blocks):
            self._known_starts[-1:] = accumulate(sizes, initial=self._known_starts[-1])
        else:
            self._known_starts = None
        self._long_tables.difference_update(self.blocks[first:stop])
        self._long_tables.update(block for block in spaced if block.kind is BlockKind.LONG_TABLE)
        self.blocks[first:stop], self._sizes[first:stop] = spaced, sizes

    def _around(self, first: int, stop: int) -> tuple[int, int]:
        """The nearest blocks either side between which the text parses alone."""
        while first > 0 and not ((block := self.block(first)) and block.stands_alone):
            first -= 1
        while (block := self.block(stop)) and not block.stands_alone:
            stop += 1
        return max(first, 0), min(stop, len(self.blocks))

    def _with_neighbours(self, first: int, stop: int) -> tuple[int, int]:
        first, stop = self._around(first, stop)
        return self._around(first - 1, stop + 1)

    def set_text(self, text: str) -> None:
        """Follows a change to the text."""
        if not (splice := Splice.between(self.text, text)):
            return None
        old_text, starts, count = self.text, self._starts, len(self.blocks)
        first, last = (min(bisect_right(starts, at), count) - 1 for at in (splice.start, splice.old_end))
        was_read, self.is_read = self.is_read, True  # What is not read yet is no neighbour.
        first, stop = self._with_neighbours(first, last + 1)
        self.text = text
        start, end = starts[first], starts[stop] + len(text) - len(old_text)
        self._follow_definitions(old_text, splice)
        if stop < count and end - start < _LONGEST_REREAD + len(_longest_table(self.blocks[first:stop])):
            blocks = read_blocks(text[start:end], self.definitions)
            old_last = next((block for block in reversed(self.blocks[first:stop]) if block.source), None)
            if blocks and old_last and _is_same(blocks[-1], old_last) and len(source_of(blocks)) == end - start:
                self.is_read = was_read
                return self._put(first, stop, blocks)
        self.is_read = False
        self._put(first, count, [])
        self.read_more()
        wanted = splice.new_end if len(splice.new) < _LONGEST_REREAD else splice.start
        return self.read_to(min(wanted, start + _LONGEST_REREAD))

    def _follow_definitions(self, old_text: str, splice: Splice) -> None:
        lines = old_text[slice(*line_span(old_text, splice.start, splice.old_end))]
        lines += self.text[slice(*line_span(self.text, splice.start, splice.new_end))]
        if "]:" not in lines or (definitions := _definitions_in(self.text)) == self.definitions:
            return
        self.definitions = definitions
        for number, block in enumerate(self.blocks):
            if block.is_prose and block.source and "[" in block.source.content:
                runs = read_runs(block.source.content, bool(block.cell), definitions).runs
                self.blocks[number] = replace(block, runs=runs, source=replace(block.source, runs=runs, shown=runs))

    def replace(self, first: int, stop: int, new: Sequence[PageBlock]) -> int:
        """Puts `new` in place of some blocks, and changes the text to suit. Returns the number of the first of them."""
        old = self.blocks[first:stop]
        in_place = len(old) == len(new) and all(map(_is_reworded, old, new))
        if in_place and all(block.cell and block.source and "|" in block.source.head for block in new):
            written = (replace(block, source=write_block(block, self.definitions)) for block in new)
            self._store(first, stop, list(written))  # No words can change what is around them.
            return first
        start, end = self._around(first, stop)
        if not in_place or self._is_close(start) or self._is_close(end):
            start, end = self._with_neighbours(first, stop)
        while not in_place and (block := self.block(end)) and any(c.is_numbered for c in block.style.nest[:1]):
            end = self._around(end, end + 1)[1]
        old, wanted = self.blocks[start:end], [*self.blocks[start:first], *new, *self.blocks[stop:end]]
        blocks, reads_back = write_blocks(old, wanted if in_place else renested(old, wanted), self.definitions)
        if reads_back:
            self._store(start, end, blocks)
        else:
            self.set_text(self.text[: self._starts[start]] + source_of(blocks) + self.text[self._starts[end] :])
        spaced = range(max(first - 1, 0), min(first + 2, len(self.blocks)))
        return next((n for n in spaced if new and reads_back and self.blocks[n] is blocks[first - start]), first)

    def replace_source(self, number: int, edited: PageBlock, offset: int) -> Caret:
        """Rewrites a block that is shown as source, and returns where `offset` in it is now."""
        source, start, end = write_block(edited, self.definitions), self._starts[number], self._starts[number + 1]
        edited = replace(edited, source=source)
        cursor = start + (
            _extents(edited, self.definitions)[1][offset - 1] if offset else len(source.gap + source.head)
        )
        self.set_text(self.text[:start] + source.gap + source.text + self.text[end:])
        caret = self.caret_at(cursor)
        now = self.blocks[caret.block].source
        if not now or now.gap + now.text != source.gap + source.text:
            return caret
        self.blocks[caret.block] = edited  # It stays source while it is being mended.
        return Caret(caret.block, offset)

    def _is_close(self, number: int) -> bool:
        block = self.block(number)
        return bool(number and block and block.source and block.source.gap.count("\n") < 2)

    def _store(self, first: int, stop: int, blocks: list[PageBlock]) -> None:
        start, end, old_text, source = self._starts[first], self._starts[stop], self.text, source_of(blocks)
        text = "".join((old_text[:start], source, old_text[end:] if old_text else "\n"))
        self.text = text if self._sizes[:first] or source or text.strip() else ""
        self._put(first, stop, blocks)
        if "]:" in source or old_text.find("]:", start, end) >= 0:
            self._follow_definitions(old_text, Splice.between(old_text, self.text))

    def clamped(self, caret: Caret) -> Caret:
        """The nearest place that there is."""
        block = self.block(max(caret.block, 0))
        if not block:
            return Caret(len(self.blocks) - 1, len(self.blocks[-1].text))
        return Caret(max(caret.block, 0), min(caret.offset, len(block.text)))

    def span_of(self, number: int) -> tuple[int, int]:
        """Where a block's words are in the text."""
        start, source = self._starts[number], self.blocks[number].source
        start += len(source.gap) + len(source.head) if source else 0
        return start, start + (len(source.body) if source else 0)

    def table_span(self, first: int) -> tuple[int, int]:
        """Where the table is whose first cell is this block."""
        cell, source = self.blocks[first].cell, self.blocks[first].source
        assert cell
        assert source
        margin = len(source.head) - len(source.head.lstrip(" \t>"))
        return self._starts[first] + len(source.gap) + margin, self._starts[first + cell.following + 1]

    def end_of_outermost(self, number: int) -> int:
        """Where the paragraph, item, quote or table that holds a block ends in the text."""
        return self._starts[self._around(number, number + 1)[1]]

    def offset_at(self, caret: Caret, ahead: bool = False) -> int:
        """The offset in the text: just after the character before `caret`, or if `ahead` at the one after it."""
        starts, ends = _extents(self.blocks[caret.block], self.definitions)
        if not starts:
            return self.span_of(caret.block)[0]
        if (ahead or not caret.offset) and caret.offset < len(starts):
            return self._starts[caret.block] + starts[caret.offset]
        return self._starts[caret.block] + ends[min(caret.offset, len(ends)) - 1]

    def caret_at(self, offset: int) -> Caret:
        """The place on the page nearest to an offset in the text."""
        self.read_to(offset)
        number = min(max(bisect_left(self._starts, offset) - 1, 0), len(self.blocks) - 1)
        real = (n for numbers in (range(number, len(self.blocks)), range(number, -1, -1)) for n in numbers)
        number = next((n for n in real if self.blocks[n].source), number)
        ends = _extents(self.blocks[number], self.definitions)[1]
        return Caret(number, bisect_right(ends, offset - self._starts[number]))

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """Where the words that the page shows match, as spans of the text."""
        self.read_to(len(self.text))
        spans = []
        for number, block in enumerate(self.blocks):
            if found := [match.span() for match in pattern.finditer(block.text)]:
                (starts, ends), at = _extents(block, self.definitions), self._starts[number]
                spans += [(at + starts[first], at + ends[last - 1]) for first, last in found]
        return spans

    def long_tables(self) -> list[int]:
        """The numbers of the blocks that are whole tables."""
        return sorted(self.blocks.index(block) for block in self._long_tables)

    def label_of(self, number: int, depth: int) -> str:
        """The number that a step shows. It is as written, except that steps all written `1.` are counted."""
        marker, count = self.blocks[number].style.nest[depth].marker, 0
        for block in map(self.blocks.__getitem__, range(number - 1, -1, -1)):
            nest = block.style.nest[depth : depth + 1]
            if block.source and (not nest or nest[0].marker != marker):
                break
            count += bool(nest and nest[0].opens)
        return f"{int(marker[:-1]) + count}{marker[-1]}"


def _definitions_in(text: str) -> Definitions:
    """Finding them means parsing all of the text, so that waits for a line that may be one."""
    for found in _MAY_DEFINE.finditer(text):
        start = line_span(text, found.start())[0]
        is_labelled = text[start : found.start()].lstrip(" \t>*+-.)0123456789").startswith("[")
        if is_labelled and not _is_in_code(text, start):
            return outline(text).definitions
    return ()


def _is_in_code(text: str, offset: int) -> bool:
    return any(start < offset <= end for start, end in _fenced(text))


def _fenced(text: str) -> Iterator[tuple[int, int]]:
    """From each fence at the margin to the one that closes it, found without parsing."""
    opening = None
    for fence in _FENCE.finditer(f"\n{text}"):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(), fence.start()
            opening = None
    if opening:
        yield opening.start(), len(text)


def _longest_table(blocks: Sequence[PageBlock]) -> str:
    return max((b.source.body for b in blocks if b.source and b.kind is BlockKind.LONG_TABLE), key=len, default="")


def _is_same(one: PageBlock, other: PageBlock) -> bool:
    return (one.style, one.cell, source_of([one])) == (other.style, other.cell, source_of([other]))


def _is_reworded(old: PageBlock, new: PageBlock) -> bool:
    """Whether only its words have changed, and it is neither emptied nor first written in."""
    is_filled = bool(new.cell or (old.text.strip() and new.text.strip()))
    return old.style == new.style and old.source is new.source and is_filled


@dataclass(frozen=True)
class _Offsets:
    """Offsets in a block's content as offsets in its source. Each is worked out when asked for, since code is long."""

    in_content: Sequence[int] = ()
    places: Sequence[int] = ()
    shifts: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.in_content)

    def __getitem__(self, number: int) -> int:
        at = self.in_content[number]
        return at + self.shifts[bisect_right(self.places, at)]


def _extents(block: PageBlock, definitions: Definitions) -> tuple[_Offsets, _Offsets]:
    """Where each character of a block starts and ends in its source, counted from the start of its gap."""
    if not (source := block.source) or not block.runs:
        return _Offsets(), _Offsets()
    content = source.content
    starts: Sequence[int] = range(len(block.text))
    ends: Sequence[int] = range(1, len(block.text) + 1)
    if block.is_prose and content != block.text:
        starts, ends = character_extents(block.text, read_runs(content, bool(block.cell), definitions))
    # What the body has beyond the content: a backslash before each bar of a cell, or the margin of each line.
    if block.cell:
        places = [found.end() for found in re.finditer(r"\|", content)]
        extra = [1] * len(places)
    else:
        places = [0, *(found.end() for found in re.finditer("\n", content))]
        extra = list(map(len, source.margins))
    shifts = list(accumulate(extra, initial=len(source.gap) + len(source.head)))
    return _Offsets(starts, places, shifts), _Offsets(ends, places, shifts)
