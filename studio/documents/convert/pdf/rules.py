"""The straight lines that a PDF's page draws, and the frames in which they meet."""

import ctypes
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]
from pypdfium2 import PdfMatrix

from studio.documents.convert.pdf.model import Point

NEAR = 3.5
"""In points. Lines as close as this are one, as in a double border."""
_MOST_SEGMENTS, _MOST_CROSSINGS = 40_000, 250_000
"""A page with more is a drawing."""
_DEEPEST_FORM = 10


class Rule(NamedTuple):
    at: float
    start: float
    end: float


class Frame(NamedTuple):
    across: list[Rule]
    down: list[Rule]


def frames_on(page: Any, turn: PdfMatrix) -> list[Frame]:
    """`turn` brings the page's text upright."""
    paths = list(_paths(page.raw, pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject, turn))
    if sum(pdfium.FPDFPath_CountSegments(path) for path, _ in paths) > _MOST_SEGMENTS:
        return []
    across, down = [], []
    for path, matrix in paths:
        for points in _strokes(path, matrix):
            xs, ys = zip(*points, strict=True)
            left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
            if top - bottom < NEAR < right - left:
                across.append(Rule((bottom + top) / 2, left, right))
            elif right - left < NEAR < top - bottom:
                down.append(Rule((left + right) / 2, bottom, top))
    return _frames(_joined(across), _joined(down))


def _paths(holder: Any, count: Any, get: Any, outer: PdfMatrix, depth: int = 0) -> Iterator[tuple[Any, PdfMatrix]]:
    for raw in (get(holder, at) for at in range(count(holder))):
        if (kind := pdfium.FPDFPageObj_GetType(raw)) in (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_FORM):
            pdfium.FPDFPageObj_GetMatrix(raw, own := pdfium.FS_MATRIX())
            matrix = PdfMatrix.from_raw(own).multiply(outer)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                yield raw, matrix
            elif depth < _DEEPEST_FORM:
                yield from _paths(raw, pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject, matrix, depth + 1)


def _strokes(path: Any, matrix: PdfMatrix) -> Iterator[Iterable[Point]]:
    """Each side of an outline, and each filled shape whole: many programs draw a line as a thin box."""
    x, y = ctypes.c_float(), ctypes.c_float()
    shapes: list[list[Point]] = []
    for at in range(pdfium.FPDFPath_CountSegments(path)):
        segment = pdfium.FPDFPath_GetPathSegment(path, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not shapes or pdfium.FPDFPathSegment_GetType(segment) == pdfium.FPDF_SEGMENT_MOVETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    pdfium.FPDFPath_GetDrawMode(path, ctypes.c_int(), is_outlined := ctypes.c_int())
    for points in shapes:
        yield from pairwise(points) if is_outlined.value else [points]


def _joined(rules: list[Rule]) -> list[Rule]:
    """Borders are drawn cell by cell."""
    aligned: list[Rule] = []
    for rule in sorted(rules):
        aligned.append(rule._replace(at=aligned[-1].at) if aligned and rule.at - aligned[-1].at < NEAR else rule)
    whole: list[Rule] = []
    for rule in sorted(aligned):
        if whole and whole[-1].at == rule.at and rule.start < whole[-1].end + NEAR:
            whole[-1] = whole[-1]._replace(end=max(whole[-1].end, rule.end))
        else:
            whole.append(rule)
    return whole


def _frames(across: list[Rule], down: list[Rule]) -> list[Frame]:
    if len(across) * len(down) > _MOST_CROSSINGS:
        return []
    groups: list[tuple[list[Rule], set[Rule]]] = []
    for rule in across:
        if crossing := {other for other in down if _reaches(rule, other.at) and _reaches(other, rule.at)}:
            met = [group for group in groups if group[1] & crossing]
            groups = [group for group in groups if not group[1] & crossing]
            groups.append(([rule, *(r for rules, _ in met for r in rules)], crossing.union(*(d for _, d in met))))
    return [Frame(rules, sorted(crossing)) for rules, crossing in groups]


def _reaches(rule: Rule, position: float) -> bool:
    return rule.start - NEAR < position < rule.end + NEAR
