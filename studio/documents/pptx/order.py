"""The order in which a person reads the shapes of a slide: a list follows its heading, and a value its label."""

import re
from itertools import pairwise
from typing import NamedTuple

from studio.documents.geometry import Bounds
from studio.documents.model.blocks import Block, Paragraph, Row, Table, plain_text
from studio.documents.model.headers import is_label
from studio.documents.office.shapes import POINT

_DEEPEST = 12
_SLACK = 10 * POINT
"""How far each of two boxes may reach into the other, since a box is larger than its words."""
_LONGEST_LABEL = 30
_STEP_NUMBER = re.compile(r"(\d\d?)[.)] ")
_FIGURE_BUT_NO_YEAR = re.compile(r"(?<![\w/–-])(?!(?:19|20)\d\d\b)\d")


class PlacedBlocks(NamedTuple):
    """What one shape says, and where it lies."""

    bounds: Bounds
    blocks: list[Block]


_Shapes = list[PlacedBlocks]


def in_reading_order(shapes: _Shapes, depth: int = 0) -> _Shapes:
    """Cuts the shapes apart at the gaps between them, again and again."""
    rows, columns = _strips(shapes, across=False), _strips(shapes, across=True)
    if depth > _DEEPEST or len(rows) + len(columns) <= 2:
        return sorted(shapes, key=lambda shape: (shape.bounds.top, shape.bounds.left))
    if table := _as_table(rows, columns):
        return [PlacedBlocks(_outline(shapes).bounds, [table])]
    numbers = [_STEP_NUMBER.match(_text_of(shape.blocks)) for shape in shapes]
    steps = {int(number[1]): shape for number, shape in zip(numbers, shapes, strict=True) if number}
    if sorted(steps) == list(range(1, len(shapes) + 1)):
        return [steps[number] for number in sorted(steps)]
    if len(columns) == 1:
        parts = _joined_where_in_columns(rows)
    else:
        parts = columns if len(rows) == 1 or _reads_down(rows, columns) else rows
    return [shape for part in parts for shape in in_reading_order(part, depth + 1)]


def _as_table(rows: list[_Shapes], columns: list[_Shapes]) -> Table | None:
    """A grid of boxes with figures or answers in it. Read either way, it would lose one of each value's headings."""
    if len(rows) < 3 or len(columns) < 2 or (len(columns) == 2 and not _reads_down(rows, columns)):
        return None
    places = {id(shape): at for at, column in enumerate(columns) for shape in column}
    grid = [{places[id(shape)]: shape.blocks for shape in row} for row in rows]
    cells = [blocks for row in grid for blocks in row.values()]
    if len(cells) < max(len(places), 0.75 * len(rows) * len(columns)) or len(grid[0]) < len(columns) - 1:
        return None
    if not all(len(blocks) == 1 and isinstance(blocks[0], Paragraph) for blocks in cells):
        return None
    if _FIGURE_BUT_NO_YEAR.search(_text_of(grid[0].get(0, []))):  # Tiles or numbered steps, which head nothing.
        return None
    texts = [_text_of(blocks) for row in grid[1:] for at, blocks in row.items() if at]
    values = sum(len(text) <= _LONGEST_LABEL and (any(map(str.isdigit, text)) or not is_label(text)) for text in texts)
    if 2 * values <= len(texts):
        return None
    return Table(tuple(Row(tuple(tuple(row.get(at, ())) for at in range(len(columns)))) for row in grid))


def _text_of(blocks: list[Block]) -> str:
    return plain_text([s._replace(when=()) for block in blocks if isinstance(block, Paragraph) for s in block.spans])


def _strips(shapes: _Shapes, across: bool) -> list[_Shapes]:
    """Columns from left to right if `across`, and otherwise rows from the top."""
    strips: list[_Shapes] = []
    reach, first = float("-inf"), 0 if across else 1
    for shape in sorted(shapes, key=lambda shape: shape.bounds[first]):
        start, end = shape.bounds[first], shape.bounds[first + 2]
        slack = min(_SLACK, (end - start) / 4)
        if start + slack >= reach:
            strips.append([])
        strips[-1].append(shape)
        reach = max(reach, end - slack)
    return strips


def _joined_where_in_columns(rows: list[_Shapes]) -> list[_Shapes]:
    """Keeps together the rows that share columns, between those that run across the slide."""
    parts = [rows[0]]
    columns = [_outline(column) for column in _strips(rows[0], across=True)]
    for row in rows[1:]:
        together = _strips([*columns, *row], across=True)
        if 1 < len(columns) <= len(together):
            parts[-1] += row
        else:
            parts.append(row)
            together = _strips(row, across=True)
        columns = [_outline(column) for column in together]
    return parts


def _outline(shapes: _Shapes) -> PlacedBlocks:
    lefts, tops, rights, bottoms = zip(*(shape.bounds for shape in shapes), strict=True)
    return PlacedBlocks(Bounds(min(lefts), min(tops), max(rights), max(bottoms)), [])


def _reads_down(rows: list[_Shapes], columns: list[_Shapes]) -> bool:
    """Whether a grid is read by columns. A heading differs from what is below it, and a label from its value."""
    if sum(len(row) > 1 for row in rows) < 2:
        return len(rows[0]) > 1 or rows[0][0] in columns[0]
    down, along = _unlikeness(columns, 1), _unlikeness(rows, 0)
    if down != along:
        return down > along
    row_gap = _outline(rows[1]).bounds.top - _outline(rows[0]).bounds.bottom
    return row_gap < _outline(columns[1]).bounds.left - _outline(columns[0]).bounds.right


def _unlikeness(strips: list[_Shapes], axis: int) -> float:
    """In how many ways the first shape of a strip differs from the second, on average."""
    pairs = [pair for strip in strips for pair in pairwise(sorted(strip, key=lambda shape: shape.bounds[axis])[:2])]
    total = 0
    for one, other in pairs:
        small, large = sorted(shape.bounds[axis + 2] - shape.bounds[axis] for shape in (one, other))
        total += (large > 1.3 * small) + sum(a != b for a, b in zip(_traits(one), _traits(other), strict=True))
    return total / max(len(pairs), 1)


def _traits(shape: PlacedBlocks) -> tuple[bool, ...]:
    paragraphs = [block for block in shape.blocks if isinstance(block, Paragraph)]
    spans = [span for paragraph in paragraphs for span in paragraph.spans]
    text = "".join(span.text for span in spans)
    is_list = len(paragraphs) != 1 or paragraphs[0].item is not None
    is_figure = sum(map(str.isdigit, text)) * 4 >= len(text)
    return is_list, is_figure, len(text) > _LONGEST_LABEL, all(span.bold for span in spans)
