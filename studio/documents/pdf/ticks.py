"""Ticks, crosses and tick boxes that a PDF draws with lines, as a printed form or a web page does."""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from pypdfium2 import PdfMatrix  # type: ignore[import-untyped]

from studio.documents.model.symbols import tick_box
from studio.documents.pdf.annotations import Annotation, AnnotationKind
from studio.documents.pdf.drawing import Box, DrawnPath, area, box_round, touch
from studio.documents.pdf.layout import Point

_SMALLEST_SIGN, _LARGEST_SIGN = 5, 24
_MOST_PATHS = 400
"""A page with more small shapes is a map or a chart."""
_LETTER_GAP = 2.5
"""In points. Shapes as close as this are one, so that a word drawn as outlines is too wide to be a sign."""
_MOST_SLANTS = 12


class _Line(NamedTuple):
    """A straight line, from left to right."""

    start: Point
    end: Point

    @property
    def width(self) -> float:
        return self.end[0] - self.start[0]

    @property
    def rise(self) -> float:
        return self.end[1] - self.start[1]

    @property
    def middle(self) -> Point:
        return self.start[0] + self.width / 2, self.start[1] + self.rise / 2


def drawn_ticks(paths: list[DrawnPath]) -> Iterator[Annotation]:
    """Each sign, as if it were a tick box of a form."""
    small = [path for path in paths if 2 < max(_sides(path.box)) <= _LARGEST_SIGN]
    rings: list[tuple[Box, bool]] = []
    for group in _touching(small) if len(small) <= _MOST_PATHS else ():
        box = box_round([path.box for path in group])
        short, long = sorted(_sides(box))
        if short < _SMALLEST_SIGN or long > min(_LARGEST_SIGN, 2 * short):
            continue
        if sign := _sign(group, box):
            yield Annotation(AnnotationKind.DRAWN_TICK, box, sign)
        elif short > 0.9 * long and any(path.is_hollow() and not any(_straight_lines(path)) for path in group):
            rings.append((box, _is_filled_in(group, box)))
    # Rings are bullets, unless one of their size is chosen.
    chosen = {round(_sides(box)[0]) for box, is_chosen in rings if is_chosen}
    for box, is_chosen in rings:
        if round(_sides(box)[0]) in chosen:
            yield Annotation(AnnotationKind.DRAWN_TICK, box, tick_box(is_chosen))


def _is_filled_in(group: list[DrawnPath], box: Box) -> bool:
    return any(path.is_inked() and area(path.box) < 0.8 * area(box) for path in group)


def _sides(box: Box) -> tuple[float, float]:
    return box[2] - box[0], box[3] - box[1]


def _touching(paths: list[DrawnPath]) -> list[list[DrawnPath]]:
    groups: dict[Box, list[DrawnPath]] = {}
    for path in paths:
        left, bottom, right, top = path.box
        met = [box for box in groups if touch(box, (left - _LETTER_GAP, bottom + 1, right + _LETTER_GAP, top - 1))]
        members = [path, *(other for box in met for other in groups.pop(box))]
        groups.setdefault(box_round([path.box, *met]), []).extend(members)
    return list(groups.values())


def _sign(group: list[DrawnPath], box: Box) -> str:
    lines = [(path, list(_straight_lines(path))) for path in group]
    slants = [line for _, own in lines for line in own if 0.3 < abs(line.rise) / (line.width or 0.01) < 3]
    mark = _mark(list(dict.fromkeys(slants)), max(_sides(box)))
    if not _is_box([line for path, own in lines if mark or path.is_hollow() for line in own], box):
        return mark
    return tick_box(bool(mark) or _is_filled_in(group, box)) if mark or not slants else ""


def _straight_lines(path: DrawnPath) -> Iterator[_Line]:
    for shape in path.shapes(PdfMatrix()):
        for (start, _), (end, is_straight) in pairwise(shape):
            if is_straight and math.dist(start, end) > 0.5:
                yield _Line(*sorted((start, end)))


def _mark(slants: list[_Line], size: float) -> str:
    if len(slants) > _MOST_SLANTS:
        return ""
    falling, rising = ([line for line in slants if line.rise * way > size / 8] for way in (-1, 1))
    if len(slants) == _MOST_SLANTS and min(len(falling), len(rising)) >= 4:  # The outline of a thick cross.
        return "✗"
    for down, up in product(falling, rising):
        if math.dist(down.middle, up.middle) < size / 8 and min(down.width, up.width) > size / 3:
            return "✗"
        if math.dist(down.end, up.start) < size / 10 and up.rise > max(-1.4 * down.rise, size / 4):
            return "✓"
    return ""


def _is_box(lines: list[_Line], box: Box) -> bool:
    """Whether lines make the four sides of a square, whose corners may be round."""
    width, height = _sides(box)
    across = [line.start[1] for line in lines if abs(line.rise) < 0.3 and line.width > 0.4 * width]
    down = [line.start[0] for line in lines if line.width < 0.3 and abs(line.rise) > 0.4 * height]
    if not (across and down):
        return False
    short, long = sorted((max(across) - min(across), max(down) - min(down)))
    return short > max(0.8 * long, _SMALLEST_SIGN)
