"""Which column each cell stands in, by where its text lies. A PDF need keep no trace of a cell that is empty."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from studio.documents.pdf.layout import Cell, Rows, left_of, right_of


def in_columns(rows: Sequence[Sequence[Cell]]) -> Rows:
    """Puts in columns the cells of rows that list no empty ones. A cell that reaches over several is in each."""
    marks = _marks([cell for row in rows for cell in row])
    strips = [[_strips_under(cell, marks) for cell in row] for row in rows]
    starts = _column_starts(rows, strips)
    placed: Rows = []
    for row, covered in zip(rows, strips, strict=True):
        placed.append([[] for _ in starts])
        for cell, (first, last) in zip(row, covered, strict=True):
            for column in range(bisect_right(starts, first) - 1, bisect_right(starts, last)):
                placed[-1][column] = [*placed[-1][column], *cell] if placed[-1][column] else cell
    return placed


def _marks(cells: list[Cell]) -> list[float]:
    """The fewest upright lines such that one passes through each cell. Each stands for a strip of the table."""
    marks: list[float] = []
    for right, left in sorted((right_of(cell), left_of(cell)) for cell in cells):
        if not marks or left > marks[-1]:
            marks.append(right)
    return marks


def _strips_under(cell: Cell, marks: list[float]) -> tuple[int, int]:
    return bisect_left(marks, left_of(cell)), bisect_right(marks, right_of(cell)) - 1


def _column_starts(rows: Sequence[Sequence[Cell]], strips: list[list[tuple[int, int]]]) -> list[int]:
    """The first strip of each column. Strips are one column until a row has two cells in it."""
    # Values may stand clear of their heading, and so in a strip of their own.
    # Values beyond the last heading are set to the right. Figures are then taken to be under the heading to their left.
    are_set_right = max(last for row in strips for _, last in row) > strips[0][-1][1]
    header_rows = 2 if len(rows) > 2 and not any(map(is_figure, rows[1])) and len(rows[1]) < len(rows[2]) else 1
    headings = [first for row in strips[:header_rows] for first, _ in row] if are_set_right else []
    neighbours = [
        (second, first, is_figure(cell))
        for row, covered in zip(rows, strips, strict=True)
        for cell, ((_, first), (second, _)) in zip(row[1:], pairwise(covered), strict=True)
    ]
    starts = [0]
    for second, first, is_number in sorted(neighbours):
        if starts[-1] <= first < second:
            starts.append(next((at for at in reversed(headings) if is_number and first < at <= second), second))
    return starts


def is_figure(cell: Cell) -> bool:
    return any(map(str.isdigit, cell[0].text[:3]))


def _is_merged(row: list[Cell], at: int) -> bool:
    return (at > 0 and row[at - 1] is row[at]) or (at + 1 < len(row) and row[at + 1] is row[at])


def are_side_by_side(rows: Rows) -> bool:
    """Whether the text of each column keeps clear of the next. Merged cells do not count."""
    reach = -math.inf
    for at in range(len(rows[0])):
        if cells := [row[at] for row in rows if row[at] and not _is_merged(row, at)]:
            if min(map(left_of, cells)) < reach - 1:
                return False
            reach = max(map(right_of, cells))
    return True
