"""Blocks as Markdown, under one set of the author's decisions."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, takewhile, zip_longest
from typing import NamedTuple

from studio.documents.markdown.tables import format_table
from studio.documents.model.blocks import BULLET, MARKS, Block, Paragraph, Span, Table, Verbatim, holds
from studio.documents.model.headers import opens_with_values
from studio.documents.model.inline import escaped, inline_markdown, with_safe_line_starts
from studio.documents.model.numbering import NOT_A_DATE, Counters
from studio.documents.model.stacked_tables import StackedTables, has_marked_header
from studio.progress import Progress, reported, silently

LAYING_OUT = "Laying out the text"

_LONGEST_BOLD_LINE = 100
_LONGEST_REPEATED = 60
_MARKDOWN_NUMBER = re.compile(r"(0|[1-9]\d{0,8})([.)])")
_TYPED_MARKER = re.compile(NOT_A_DATE + r"(\d{1,3}[.)]|[•·▪◦●■\uf0b7\uf0a7-])[ \xa0](?=\S)")
_LABEL = re.compile(r"[\W_]*(?!(?:yes|no)\b)[^\W\d_]", re.IGNORECASE)
_Cells = tuple[tuple[Block, ...], ...]


class RenderedBlock(NamedTuple):
    """A paragraph, a whole list, a table or a heading."""

    markdown: str
    heading: int = 0
    """Its level. The Markdown of a heading is without its `#`, so that it can be moved to another level."""
    bold: bool = False
    """A short line in bold, which may be meant as a heading."""


def joined(parts: Iterable[RenderedBlock]) -> str:
    return "\n\n".join(_heading(part) if part.heading else part.markdown for part in parts)


def _heading(part: RenderedBlock) -> str:
    """A heading's line. A last word that is all # is escaped, since Markdown would drop it."""
    return "#" * min(part.heading, 6) + re.sub(r" (#+)$", r" \\\1", f" {part.markdown}")


def table_markdown(rows: Sequence[Sequence[str]], has_header: bool) -> str:
    """Markdown has no table without a header. Unless it is known to have one, a row of values gets an empty one."""
    if rows and not has_header and opens_with_values(rows):
        rows = [[""] * len(rows[0]), *rows]
    whole = "".join(map("".join, rows))
    if "|" not in whole and "\n" not in whole:
        return format_table(rows)
    breaks = [" ", *["<br>"] * (len(rows) - 1)]  # A header's line breaks are only there to keep its column narrow.
    return format_table(
        [[cell.replace("|", "\\|").replace("\n", gap) for cell in row] for row, gap in zip(rows, breaks, strict=True)]
    )


class _OpenList:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self._open: list[tuple[int, str]] = []
        """The depth and marker of each item that the next could belong to."""

    def add(self, depth: int, label: str, text: str) -> None:
        previous = ""
        while self._open and self._open[-1][0] >= depth + (not label):
            previous = self._open.pop()[1]
        indent = " " * sum(len(marker) + 1 for _, marker in self._open)
        marker, number, before = "-", _MARKDOWN_NUMBER.fullmatch(label), _MARKDOWN_NUMBER.fullmatch(previous)
        if number and before:  # Markdown counts on from a list's first number, unless the mark after it changes.
            marker = number[1] + (before[2] if int(number[1]) == int(before[1]) + 1 else ".)"[before[2] == "."])
        elif number:
            marker = label
        elif label != BULLET:
            text = f"{escaped(label)} {text}".lstrip()
        # Only a list that starts at 1 may follow its parent's line directly.
        if self.lines and (not label or (number and not previous and number[1] != "1")):
            self.lines.append("")
        first = f"{indent}{marker} " if label else indent
        self.lines.append(first + _with_hard_breaks(text, " " * len(first)))
        if label:
            self._open.append((depth, marker))

    def closed(self) -> list[RenderedBlock]:
        lines, self.lines, self._open = self.lines, [], []
        return [RenderedBlock("\n".join(lines))] if lines else []


def _with_hard_breaks(text: str, indent: str = "") -> str:
    return with_safe_line_starts(text).replace("\n", f"  \n{indent}")


class Renderer:
    def __init__(self, taken: Collection[int] = (), progress: Progress = silently) -> None:
        self._taken, self._progress = taken, progress
        self._counters = Counters()

    def parts(self, blocks: Sequence[Block]) -> list[RenderedBlock]:
        parts: list[RenderedBlock] = []
        items = _OpenList()
        for block in self._resolved(reported(blocks, LAYING_OUT, self._progress)):
            if isinstance(block, Table):
                parts += [*items.closed(), *self._table(block)]
            elif isinstance(block, Verbatim):
                parts += [*items.closed(), RenderedBlock(block.markdown, block.heading)]
            else:
                parts += self._paragraph(block, items)
        return parts + items.closed()

    def _resolved(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """The blocks that are shown. Paragraphs that run together take the shape of the last that has any words."""
        carried: list[Span] = []
        shape = plain = Paragraph(())
        for block in blocks:
            if isinstance(block, Paragraph):
                spans = [span for span in block.spans if holds(span.when, self._taken)]
                shape = block if spans or (not carried and holds(block.ends, self._taken)) else shape
                carried += spans
                if holds(block.ends, self._taken):
                    is_whole = shape is block and len(carried) == len(spans) == len(block.spans)
                    yield block if is_whole else shape._replace(spans=tuple(carried))
                    carried, shape = [], plain
            elif isinstance(block, Table) or holds(block.when, self._taken):
                yield from (shape._replace(spans=tuple(carried)), block)
                carried, shape = [], plain
        if carried or shape is not plain:
            yield shape._replace(spans=tuple(carried))

    def _paragraph(self, paragraph: Paragraph, items: _OpenList) -> list[RenderedBlock]:
        label = self._counters.label(paragraph.item) if paragraph.item else ""
        words = [span for span in paragraph.spans if span.text.strip()]
        is_bold = all(span.bold for span in words) and sum(len(span.text) for span in words) <= _LONGEST_BOLD_LINE
        spans = [span._replace(bold=False) for span in paragraph.spans] if paragraph.heading else paragraph.spans
        text = inline_markdown(spans)
        if not text:
            return []
        labelled = f"{escaped(label)} {text}" if label not in ("", BULLET) else text
        if paragraph.heading:
            return [*items.closed(), RenderedBlock(labelled.replace("\n", " "), paragraph.heading)]
        depth = paragraph.item.depth if paragraph.item else 0
        is_bullet = label == BULLET or label in MARKS
        is_list = paragraph.item and (items.lines or is_bullet or _MARKDOWN_NUMBER.fullmatch(label))
        if is_list and not (is_bold and depth == 0 and label and not is_bullet and text[-3:-2] not in ".:;,"):
            items.add(depth, label, text)
            return []
        if not paragraph.item and (typed := _TYPED_MARKER.match(text)):
            items.add(0, typed[1] if typed[1][0].isdigit() else BULLET, text[typed.end() :])
            return []
        if paragraph.quoted:
            return [*items.closed(), RenderedBlock(f"> {_with_hard_breaks(labelled, '> ')}")]
        return [*items.closed(), RenderedBlock(_with_hard_breaks(labelled), bold=is_bold and "\n" not in text)]

    def _table(self, table: Table) -> list[RenderedBlock]:
        shown = [row.cells for row in table.rows if holds(row.when, self._taken)]
        if all(len(set(map(id, cells))) <= 1 for cells in shown) and (len(shown) == 1 or any(map(_is_laid_out, shown))):
            return [part for cells in shown for cell in cells[:1] for part in self.parts(cell)]  # A box, not data.
        if _is_layout(shown):
            cells = {id(cell): cell for cells in shown for cell in cells}
            return [part for cell in cells.values() for part in self.parts(cell)]
        return [
            part
            for own in StackedTables(table.rows, self._taken, self._progress).tables()
            for rows in _side_by_side(self._rows(Table(tuple(own))))
            for part in _captioned(rows, has_marked_header(own, self._taken))
        ]

    def _rows(self, table: Table) -> list[list[str]]:
        """A table's texts. A merged one is repeated in each place, unless it is a title or sentence across its row."""
        texts: dict[int, str] = {}
        rows: list[list[str]] = []
        for row in reported(table.rows, LAYING_OUT, self._progress):
            if holds(row.when, self._taken):
                for cell in row.cells:
                    if id(cell) not in texts:
                        texts[id(cell)] = self._cell(cell)
                values = [texts[id(cell)] for cell in row.cells]
                is_at_top = not rows or len(rows[-1]) == len(rows[0]) == 1
                is_band = len(set(map(id, row.cells))) == 1 and (is_at_top or len(values[0]) > _LONGEST_REPEATED)
                rows.append(values[:1] if is_band else values)
        return rows

    def _cell(self, cell: tuple[Block, ...]) -> str:
        match cell:
            case (Paragraph(spans=(Span(when=()),) as spans, item=None),):  # Nearly every cell of a large table.
                return inline_markdown(spans)
        return "\n".join(filter(None, map(self._in_cell, self._resolved(cell))))

    def _in_cell(self, block: Block) -> str:
        if isinstance(block, Table):
            return "\n".join(" / ".join(row) for row in self._rows(block) if any(row))
        if isinstance(block, Verbatim):
            return escaped(block.markdown.strip("`\n"))
        label = escaped(self._counters.label(block.item)) if block.item else ""
        text = inline_markdown(block.spans)
        return text and f"{label} {text}".lstrip()


def _captioned(rows: list[list[str]], has_header: bool) -> list[RenderedBlock]:
    """A table without its empty columns, after any titles that run across its top."""
    width = max(map(len, rows), default=0)
    captions = []
    while len(rows) > 1 and len(rows[0]) == 1 < width:
        captions.append(RenderedBlock(_with_hard_breaks(rows.pop(0)[0])))
    columns = [column for column in zip_longest(*rows, fillvalue="") if any(column)]
    return [*captions, RenderedBlock(table_markdown(list(zip(*columns, strict=True)), has_header))] if rows else []


def _side_by_side(rows: list[list[str]]) -> list[list[list[str]]]:
    """The tables in a grid. An empty column parts two if the next has labels of its own, and is otherwise a gap."""
    titles = list(takewhile(lambda row: len(row) == 1, rows))
    body = rows[len(titles) :]
    columns = list(zip_longest(*body, fillvalue=""))
    groups = [list(group) for is_filled, group in groupby(columns, any) if is_filled]
    tables = groups[:1]
    for group in groups[1:]:
        labels = [text for text in group[0] if text][1:]
        if len(group) > 1 and len(tables[-1]) > 1 and labels and all(map(_LABEL.match, labels)):
            tables.append(group)
        else:
            tables[-1] += group
    if len(tables) < 2:
        return [rows]
    parted = [[list(row) for row in zip(*table, strict=True) if any(row)] for table in tables]
    return [titles + parted[0], *parted[1:]]


def _is_layout(rows: list[_Cells]) -> bool:
    """Whether a table only places other things on the page: tables, or columns of text."""
    filled = [cell for cells in rows for cell in cells if any(not isinstance(b, Paragraph) or b.spans for b in cell)]
    holds_table = (any(isinstance(block, Table) for block in cell) for cell in filled)
    if len(rows) == 1:
        return any(holds_table) or all(len(cell) > 1 for cell in filled)
    has_section = (len(cell) > 1 and isinstance(cell[0], Paragraph) and cell[0].heading for cell in filled)
    return all(holds_table) or all(has_section)


def _is_laid_out(cells: _Cells) -> bool:
    return any(len(cell) > 1 or any(isinstance(block, Table) for block in cell) for cell in cells)
