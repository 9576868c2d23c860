"""Markdown tables: written with their columns aligned, and walked cell by cell."""

import re
import unicodedata
from collections.abc import Sequence

from studio.documents.markdown.edit import Edit, replacing
from studio.documents.text import line_span

_WIDEST_ALIGNED = 60  # One long cell should not pad every other row to its length.
_RULE_CELL = re.compile(r":?-+:?")
_BAR = re.compile(r"(?<!\\)\|")


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    return sum(0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in cell)


def format_table(rows: Sequence[Sequence[str]], rule: Sequence[str] = ()) -> str:
    """The first row is the header. Cells are Markdown with `|` escaped; `rule` keeps `:` alignment marks."""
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


def _cells(line: str) -> list[str]:
    cells = [cell.strip() for cell in _BAR.split(line.strip())]
    return cells[not cells[0] : len(cells) - (len(cells) > 1 and not cells[-1])]


def _table_around(text: str, offset: int) -> tuple[int, int] | None:
    start, end = line_span(text, offset)
    if "|" not in text[start:end]:
        return None
    while start and "|" in text[(above := line_span(text, start - 1)[0]) : start]:
        start = above
    while end < len(text) and "|" in text[end : (below := line_span(text, end + 1)[1])]:
        end = below
    rule = text[start:end].split("\n", 2)[1:2]
    return (start, end) if rule and _cells(rule[0]) and all(map(_RULE_CELL.fullmatch, _cells(rule[0]))) else None


def next_cell(text: str, offset: int, backwards: bool = False) -> Edit | None:
    """Align the table at `offset` and select the next cell, adding a row after the last. None outside a table."""
    if not (span := _table_around(text, offset)):
        return None
    start, end = span
    header, rule, *body = map(_cells, text[start:end].split("\n"))
    rows = [header, *body]
    count = max(1, *map(len, rows))
    before = text[line_span(text, offset)[0] : offset].lstrip()
    column = min(len(_BAR.findall(before)) - before.startswith("|"), count - 1)
    row, column = divmod(
        max(max(text.count("\n", start, offset) - 1, 0) * count + column + (-1 if backwards else 1), 0), count
    )
    if row == len(rows):
        rows.append([])
    indent = re.compile(r"[ \t]*").match(text, start)
    lines = [f"{indent[0] if indent else ''}{line}" for line in format_table(rows, rule).split("\n")]
    line_number = row + (row > 0)
    line_start = start + sum(len(line) + 1 for line in lines[:line_number])
    cell_start = line_start + list(_BAR.finditer(lines[line_number]))[column].end() + 1
    length = len(rows[row][column]) if column < len(rows[row]) else 0
    return replacing(text, start, end, "\n".join(lines), (cell_start, cell_start + length))
