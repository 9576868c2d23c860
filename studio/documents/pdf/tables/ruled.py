"""Tables whose cells are marked off by ruling lines."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]
from pypdfium2 import PdfMatrix

from studio.documents.pdf.drawing import Drawing, DrawnPath
from studio.documents.pdf.layout import Cell, Fragment, PlacedTable, Point, Rows, is_page_layout, lines_of

NEAR = 3.5
"""In points. Lines as close as this are one, as in a double border."""
_MOST_SEGMENTS, _MOST_CROSSINGS = 40_000, 250_000
"""A page with more is a drawing."""


class RulingLine(NamedTuple):
    at: float
    start: float
    end: float


class Frame(NamedTuple):
    across: list[RulingLine]
    down: list[RulingLine]


def frames_on(drawing: Drawing, turn: PdfMatrix) -> list[Frame]:
    """The sets of ruling lines that cross each other on a page. `turn` brings the page's text upright."""
    if sum(pdfium.FPDFPath_CountSegments(path.raw) for path in drawing.paths) > _MOST_SEGMENTS:
        return []
    across, down = [], []
    for path in drawing.paths:
        for points in _strokes(path, turn):
            xs, ys = zip(*points, strict=True)
            left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
            if top - bottom < NEAR < right - left:
                across.append(RulingLine((bottom + top) / 2, left, right))
            elif right - left < NEAR < top - bottom:
                down.append(RulingLine((left + right) / 2, bottom, top))
    return _frames(_joined(across), _joined(down))


def _strokes(path: DrawnPath, turn: PdfMatrix) -> Iterator[Iterable[Point]]:
    """Each side of an outline, and each filled shape whole: many programs draw a line as a thin box."""
    _, is_outlined = path.paint()
    for shape in path.shapes(turn):
        points = [point for point, _ in shape]
        yield from pairwise(points) if is_outlined else [points]


def _joined(rules: list[RulingLine]) -> list[RulingLine]:
    """The lines with those that carry each other on made one, since borders are drawn cell by cell."""
    aligned: list[RulingLine] = []
    for rule in sorted(rules):
        aligned.append(rule._replace(at=aligned[-1].at) if aligned and rule.at - aligned[-1].at < NEAR else rule)
    whole: list[RulingLine] = []
    for rule in sorted(aligned):
        if whole and whole[-1].at == rule.at and rule.start < whole[-1].end + NEAR:
            whole[-1] = whole[-1]._replace(end=max(whole[-1].end, rule.end))
        else:
            whole.append(rule)
    return whole


def _frames(across: list[RulingLine], down: list[RulingLine]) -> list[Frame]:
    if len(across) * len(down) > _MOST_CROSSINGS:
        return []
    groups: list[tuple[list[RulingLine], set[RulingLine]]] = []
    for rule in across:
        if crossing := {other for other in down if _reaches(rule, other.at) and _reaches(other, rule.at)}:
            met = [group for group in groups if group[1] & crossing]
            groups = [group for group in groups if not group[1] & crossing]
            groups.append(([rule, *(r for rules, _ in met for r in rules)], crossing.union(*(d for _, d in met))))
    return [Frame(rules, sorted(crossing)) for rules, crossing in groups]


def _reaches(rule: RulingLine, position: float) -> bool:
    return rule.start - NEAR < position < rule.end + NEAR


def ruled_table(frame: Frame, fragments: Sequence[Fragment], turn: PdfMatrix) -> PlacedTable | None:
    """The table in a frame. None if it is no table, or its lines leave some rows or columns unparted."""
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


def _edges(rules: list[RulingLine], crossing: list[RulingLine]) -> list[float]:
    """Where the edges of the rows or columns lie. A table need have no outer border."""
    inner = sorted({rule.at for rule in rules})
    first, last = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [first] * (first < inner[0] - NEAR) + inner + [last] * (last > inner[-1] + NEAR)


def _empty_cells(frame: Frame, xs: list[float], ys: list[float]) -> Rows:
    """The rows of cells, from the top down. Places with no line between them share a cell."""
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


def _walls(rules: list[RulingLine]) -> Callable[[float, float, float], bool]:
    by_position = defaultdict(list)
    for rule in rules:
        by_position[rule.at].append(rule)
    return lambda at, start, end: any(rule.start < (start + end) / 2 < rule.end for rule in by_position[at])


def _distinct(row: list[Cell]) -> int:
    return len({id(cell) for cell in row if cell})


def _hides_columns(rows: Rows) -> bool:
    """Whether text stands in columns within a merged cell, or within a cell of most rows."""

    def is_parted(cell: Cell) -> bool:
        return len(cell) > 1 and any(line.wide_gaps for line in lines_of(cell))

    merged = (cell for row in rows for cell, following in pairwise(row) if cell is following)
    return any(map(is_parted, merged)) or sum(any(map(is_parted, row)) for row in rows) > len(rows) / 2


def _without_repeats(rows: Rows) -> Rows:
    """The rows without repeats, turned on their side, so that doing it twice does the columns too."""
    # An underline can pass for an edge, and so split a row in two.
    kept = [next(same) for _, same in groupby(rows, lambda row: tuple(map(id, row)))]
    return [list(column) for column in zip(*kept, strict=True)]
