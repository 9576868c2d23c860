"""Markdown tables: written with their columns aligned, and walked cell by cell."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import dropwhile, takewhile

from studio.documents.markdown.edit import Edit, replacing
from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.tree import Node, Syntax, nodes_over, table_row
from studio.documents.text import line_span

_WIDEST_ALIGNED = 60  # One long cell should not pad every other row to its length.
_RULE_CELL = re.compile(r":?-+:?")


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in cell)


def format_table(rows: Sequence[Sequence[str]], rule: Sequence[str] = ()) -> str:
    """An aligned table, whose first row is the header. Cells have `|` escaped; `rule` gives `:` alignment marks."""
    count = max(map(len, rows))
    cells = [[*row, *[""] * (count - len(row))] for row in rows]
    widths = [
        max([3, *(w for w in map(_width, column) if w <= _WIDEST_ALIGNED)]) for column in zip(*cells, strict=True)
    ]
    marks = [*rule, *["-"] * count]
    dashes = [mark[0] + "-" * (width - 2) + mark[-1] for mark, width in zip(marks, widths, strict=False)]
    lines = [
        [c + " " * (w - _width(c)) for c, w in zip(row, widths, strict=True)] for row in [cells[0], dashes, *cells[1:]]
    ]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _rows_around(index: PieceIndex, offset: int) -> list[Node]:
    """A header with a cell more than its dashes makes a paragraph, not a table. Aligning mends that, so it counts."""
    start, end = line_span(index.text, offset)
    rows: list[Node] = []
    for block in nodes_over(index.blocks(start, end, whole=True), start, end) if "|" in index.text[start:end] else ():
        if block.kind in (Syntax.TABLE, Syntax.PARAGRAPH):
            rows = list(block.children) or [table_row(index.text, *run) for run in block.runs]
    rows = list(takewhile(lambda row: row.marks, dropwhile(lambda row: not row.marks, rows)))
    rule = rows[1].children if len(rows) > 1 and rows[0].start <= end and start <= rows[-1].end else ()
    return rows if rule and all(_RULE_CELL.fullmatch(cell.text) for cell in rule) else []


def next_cell(index: PieceIndex, offset: int, backwards: bool = False) -> Edit | None:
    """Align the table at `offset` and select the next cell, adding a row after the last. None outside a table."""
    if not (found := _rows_around(index, offset)):
        return None
    text, start = index.text, found[0].start
    header, rule, *body = ([text[cell.start : cell.end] for cell in row.children] for row in found)
    rows = [header, *body]
    count = max(1, *map(len, rows))
    line = text.count("\n", start, offset)
    column = min(sum(found[line].start < bar < offset for bar, _ in found[line].marks), count - 1)
    row, column = divmod(max(max(line - 1, 0) * count + column + (-1 if backwards else 1), 0), count)
    if row == len(rows):
        rows.append([])
    lines, line = format_table(rows, rule).split("\n"), row + (row > 0)
    line_break = "\n" + text[line_span(text, found[1].start)[0] : found[1].start]  # With a quote's or a list's margin.
    line_start = start + sum(len(above + line_break) for above in lines[:line])
    cell = table_row(lines[line], 0, len(lines[line])).children[column]
    return replacing(
        text, start, found[-1].end, line_break.join(lines), (line_start + cell.start, line_start + cell.end)
    )
