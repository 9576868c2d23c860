"""What a PDF's page draws, in order: its texts, what could lie behind or over them, and its thin lines."""

import ctypes
import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]
from pypdfium2 import PdfMatrix

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
Colour = tuple[int, int, int]

FAINTEST = 12
"""The least difference, out of 255, that shows."""
THINNEST_COVER = 4
_DEEPEST_FORM = 10
_NOT_COVERS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_WIDGET)


def _unchecked(function: Any, result: Any = None) -> Any:
    """A PDFium function without the checks of its arguments, which take ctypes longer than the call itself."""
    copy = ctypes.cast(function, type(function))
    copy.restype = result or function.restype
    return copy


_object_of_page = _unchecked(pdfium.FPDFPage_GetObject)
_bounds, _fill = _unchecked(pdfium.FPDFPageObj_GetBounds), _unchecked(pdfium.FPDFPageObj_GetFillColor)
_text_mode = _unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
_owner_of_character = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
_NOT_TEXT, _NO_INK = pdfium.FPDF_TEXTRENDERMODE_UNKNOWN, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE


class DrawnText(NamedTuple):
    raw: Any
    box: Box
    matrix: Any
    """The matrix of the form that it is drawn in, if any."""
    colour: Colour | None
    """None for text that is drawn without ink."""
    covers_below: int

    def type_size(self) -> float:
        """The size of its type in points, as it appears on the page."""
        pdfium.FPDFTextObj_GetFontSize(self.raw, size := ctypes.c_float())
        matrix = placing(self.raw, self.matrix)
        return abs(size.value) * math.hypot(matrix.c, matrix.d)


class Cover(NamedTuple):
    box: Box
    colour: Colour | None
    is_picture: bool = False


class Drawing:
    def __init__(self, page: Any) -> None:
        self.texts: list[DrawnText] = []
        self.covers: list[Cover] = []
        self.rules: list[Box] = []
        self.paths: list[tuple[Any, Any]] = []
        """Each line or shape, with the matrix of the form that it is drawn in, if any."""
        self._read(partial(_object_of_page, page.raw), pdfium.FPDFPage_CountObjects(page.raw))
        for number in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
            note, box = pdfium.FPDFPage_GetAnnot(page.raw, number), pdfium.FS_RECTF()
            if pdfium.FPDFAnnot_GetSubtype(note) not in _NOT_COVERS and pdfium.FPDFAnnot_GetRect(note, box):
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                self.covers.append(Cover((left, bottom, right, top), None))
            pdfium.FPDFPage_CloseAnnot(note)

    def _read(self, object_at: Callable[[int], Any], count: int, matrix: Any = None, depth: int = 0) -> None:
        left, bottom, right, top = edges = [ctypes.c_float() for _ in range(4)]
        red, green, blue, opacity = shares = [ctypes.c_uint() for _ in range(4)]
        into_edges, into_shares = tuple(map(ctypes.byref, edges)), tuple(map(ctypes.byref, shares))
        for raw in map(object_at, range(count)):
            _bounds(raw, *into_edges)
            _fill(raw, *into_shares)
            box, colour = (left.value, bottom.value, right.value, top.value), (red.value, green.value, blue.value)
            if matrix:
                box = matrix.on_rect(*box)
            if (mode := _text_mode(raw)) != _NOT_TEXT:
                has_ink = mode != _NO_INK and opacity.value >= FAINTEST
                self.texts.append(DrawnText(raw, box, matrix, colour if has_ink else None, len(self.covers)))
                continue
            if (kind := pdfium.FPDFPageObj_GetType(raw)) == pdfium.FPDF_PAGEOBJ_PATH:
                self.paths.append((raw, matrix))
            if kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = partial(pdfium.FPDFFormObj_GetObject, raw)
                self._read(inner, pdfium.FPDFFormObj_CountObjects(raw), placing(raw, matrix), depth + 1)
            elif min(width := box[2] - box[0], height := box[3] - box[1]) < THINNEST_COVER:
                if kind == pdfium.FPDF_PAGEOBJ_PATH and width > height:
                    self.rules.append(box)
            elif kind != pdfium.FPDF_PAGEOBJ_PATH:
                self.covers.append(Cover(box, None, kind == pdfium.FPDF_PAGEOBJ_IMAGE))
            elif _is_solid(raw):
                self.covers.append(Cover(box, colour))


def placing(raw: Any, outer: Any) -> Any:
    """The matrix that takes an object's own measures to those of the page."""
    pdfium.FPDFPageObj_GetMatrix(raw, own := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer) if outer else PdfMatrix.from_raw(own)


def characters_of(text_page: Any, texts: list[DrawnText]) -> list[int]:
    """The positions, in the page's text, of the characters that `texts` draw."""
    addresses = {ctypes.addressof(text.raw.contents) for text in texts}
    owners = map(partial(_owner_of_character, text_page.raw), range(text_page.count_chars()))
    return [at for at, owner in enumerate(owners) if owner in addresses]


def _is_solid(path: Any) -> bool:
    """Whether a path is filled, or is a line as broad as a marker pen's."""
    fill, stroke, width = ctypes.c_int(), ctypes.c_int(), ctypes.c_float()
    pdfium.FPDFPath_GetDrawMode(path, fill, stroke)
    return bool(fill.value or (pdfium.FPDFPageObj_GetStrokeWidth(path, width) and width.value >= THINNEST_COVER))
