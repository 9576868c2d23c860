"""Tables whose cells are marked off by ruling lines."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import groupby, pairwise

from pypdfium2 import PdfMatrix  # type: ignore[import-untyped]

from studio.documents.convert.pdf.model import Cell, Fragment, PlacedTable, Rows, is_page_layout, lines_of
from studio.documents.convert.pdf.rules import NEAR, Frame, Rule


def ruled_table(frame: Frame, fragments: Sequence[Fragment], turn: PdfMatrix) -> PlacedTable | None:
    """None if the frame is no table, or its lines leave some rows or columns unparted."""
    xs, ys = _edges(frame.down, frame.across), _edges(frame.across, frame.down)
    rows = _empty_cells(frame, xs, ys)
    filled: list[Cell] = []
    runs_over = False
    for fragment in fragments:
        x, y = turn.on_point(*fragment.origin)
        column, row = bisect_right(xs, x + NEAR) - 1, len(ys) - 1 - bisect_right(ys, y + fragment.size / 4)
        if 0 <= row < len(rows) and 0 <= column < len(xs) - 1:
            filled.append(rows[row][column])
            rows[row][column].append(fragment)
            last_column = min(bisect_right(xs, fragment.right - NEAR), len(xs) - 1) - 1
            runs_over |= abs(x - fragment.left) < NEAR and rows[row][max(last_column, column)] is not filled[-1]
    # A cell is written all at once. If the text keeps coming back to one, that holds several rows.
    if len(list(groupby(filled, id))) > len(set(map(id, filled))) or not any(_distinct(row) > 1 for row in rows):
        return None
    if is_page_layout(rows) or _hides_columns(rows):
        return None
    return PlacedTable(_without_repeats(_without_repeats(rows)), is_certain=not runs_over)


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """A table need have no outer border."""
    inner = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [first] * (first < inner[0] - NEAR) + inner + [last] * (last > inner[-1] + NEAR)


def _empty_cells(frame: Frame, xs: list[float], ys: list[float]) -> Rows:
    """From the top down. Places with no line between them share a cell."""
    has_side, has_top = _walls(frame.down), _walls(frame.across)
    rows: Rows = []
    for top, bottom in pairwise(reversed(ys)):
        row: list[Cell] = []
        for left, right in pairwise(xs):
            if row and not has_side(left, bottom, top):
                row.append(row[-1])
            else:
                row.append(rows[-1][len(row)] if rows and not has_top(top, left, right) else [])
        rows.append(row)
    return rows


def _walls(rules: list[Rule]) -> Callable[[float, float, float], bool]:
    by_position = defaultdict(list)
    for rule in rules:
        by_position[rule.at].append(rule)
    return lambda at, start, end: any(rule.start < (start + end) / 2 < rule.end for rule in by_position[at])


def _distinct(row: list[Cell]) -> int:
    return len({id(cell) for cell in row if cell})


def _hides_columns(rows: Rows) -> bool:
    """Whether text stands in columns within a merged cell, or within a cell of most rows."""

    def is_parted(cell: Cell) -> bool:
        return any(line.wide_gaps for line in lines_of(cell))

    merged = (cell for row in rows for cell, following in pairwise(row) if cell is following)
    return any(map(is_parted, merged)) or sum(any(map(is_parted, row)) for row in rows) > len(rows) / 2


def _without_repeats(rows: Rows) -> Rows:
    """Turned on its side, so that doing it twice does the columns too. An underline can pass for an edge."""
    kept = [next(same) for _, same in groupby(rows, lambda row: tuple(map(id, row)))]
    return [list(column) for column in zip(*kept, strict=True)]
