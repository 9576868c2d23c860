"""What a PDF's page draws, in order: its texts, what could lie behind or over them, and its thin lines."""

import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from struct import Struct
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]
from pypdfium2 import PdfMatrix

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""
Colour = tuple[int, int, int]

FAINTEST = 12
"""The least difference, out of 255, that shows."""
THINNEST_COVER = 4
FLATTEST_INK = 0.5
"""In points."""
_DEEPEST_FORM = 10
_SMALLEST_PICTURE, _LEAST_SHOWN = 40, 0.75
"""In points, and as a share. Icons, and pictures that are only trimmed to fit, do not count as cropped."""
_NOT_COVERS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP, pdfium.FPDF_ANNOT_WIDGET)


def unchecked(function: Any, result: Any = None) -> Any:
    """A quick PDFium function, without checking its arguments or releasing the GIL, which take longer than it does."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result or function.restype))


_object_of_page = unchecked(pdfium.FPDFPage_GetObject)
_bounds, _fill = unchecked(pdfium.FPDFPageObj_GetBounds), unchecked(pdfium.FPDFPageObj_GetFillColor)
_text_mode = unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
owner_of_character = unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
_clip_of, _count_paths = unchecked(pdfium.FPDFPageObj_GetClipPath), unchecked(pdfium.FPDFClipPath_CountPaths)
_stroke, _type = unchecked(pdfium.FPDFPageObj_GetStrokeColor), unchecked(pdfium.FPDFPageObj_GetType)
_box_in, _colour_in = Struct("4f").unpack, Struct("3I").unpack_from
_count_marks = unchecked(pdfium.FPDFPageObj_CountMarks)
_mark_of = unchecked(pdfium.FPDFPageObj_GetMark)
_type_of_entry = unchecked(pdfium.FPDFPageObjMark_GetParamValueType)
_ACTUAL_TEXT = b"ActualText"
_NOT_TEXT, _OUTLINE = pdfium.FPDF_TEXTRENDERMODE_UNKNOWN, pdfium.FPDF_TEXTRENDERMODE_STROKE
_NO_INK = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_LAYER = "OC\0".encode("utf-16-le")
_MOST_CORNERS = 200
_LIFT = 0.08
"""In type sizes."""


class DrawnText(NamedTuple):
    raw: Any
    box: Box
    matrix: Any
    """The matrix of the form that it is drawn in, if any."""
    colour: Colour | None
    """None for text that is drawn without ink."""
    covers_below: int
    may_be_cut: bool
    """Whether it reaches beyond the page or a clipping path, or is on a layer, which may be switched off."""

    def type_size(self) -> float:
        """The size of its type in points, as it appears on the page."""
        pdfium.FPDFTextObj_GetFontSize(self.raw, size := ctypes.c_float())
        matrix = placing(self.raw, self.matrix)
        return abs(size.value) * math.hypot(matrix.c, matrix.d)


class DrawnPath(NamedTuple):
    """A line or a shape."""

    raw: Any
    box: Box
    matrix: Any
    """The matrix of the form that it is drawn in, if any."""
    fill: Colour

    def shapes(self, turn: Any) -> list[list[tuple[tuple[float, float], bool]]]:
        """The points of each of its parts on the turned page, each with whether a straight line leads to it."""
        x, y, matrix = ctypes.c_float(), ctypes.c_float(), placing(self.raw, self.matrix).multiply(turn)
        shapes: list[list[tuple[tuple[float, float], bool]]] = []
        for at in range(pdfium.FPDFPath_CountSegments(self.raw)):
            segment = pdfium.FPDFPath_GetPathSegment(self.raw, at)
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            if (kind := pdfium.FPDFPathSegment_GetType(segment)) == pdfium.FPDF_SEGMENT_MOVETO or not shapes:
                shapes.append([])
            shapes[-1].append((matrix.on_point(x.value, y.value), kind == pdfium.FPDF_SEGMENT_LINETO))
        return shapes

    def paint(self) -> tuple[bool, bool]:
        """Whether it is filled, and whether it is outlined."""
        pdfium.FPDFPath_GetDrawMode(self.raw, fill := ctypes.c_int(), stroke := ctypes.c_int())
        return bool(fill.value), bool(stroke.value)

    def is_inked(self) -> bool:
        """Whether it is filled, and not with white."""
        return self.paint()[0] and min(self.fill) <= 255 - FAINTEST

    def is_hollow(self) -> bool:
        return self.paint()[1] and not self.is_inked()

    def is_solid(self) -> bool:
        """Whether it is filled, or is a line as broad as a marker pen's."""
        pdfium.FPDFPageObj_GetStrokeWidth(self.raw, width := ctypes.c_float())
        return self.paint()[0] or width.value >= THINNEST_COVER


class Cover(NamedTuple):
    box: Box
    colour: Colour | None
    is_picture: bool = False


class Drawing:
    def __init__(self, page: Any, has_layers: bool) -> None:
        self._has_layers = has_layers
        self.has_cropped_picture = False
        self.texts: list[DrawnText] = []
        self.covers: list[Cover] = []
        self.rules: list[Box] = []
        self.uprights: list[Box] = []
        self.paths: list[DrawnPath] = []
        self._read(partial(_object_of_page, page.raw), pdfium.FPDFPage_CountObjects(page.raw), page.get_bbox())
        for number in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
            note, box = pdfium.FPDFPage_GetAnnot(page.raw, number), pdfium.FS_RECTF()
            if pdfium.FPDFAnnot_GetSubtype(note) not in _NOT_COVERS and pdfium.FPDFAnnot_GetRect(note, box):
                (left, right), (bottom, top) = sorted((box.left, box.right)), sorted((box.bottom, box.top))
                self.covers.append(Cover((left, bottom, right, top), None))
            pdfium.FPDFPage_CloseAnnot(note)

    def lift_corrections(self) -> None:
        """Moves up a little each text that is typed on a patch over the one before.

        PDFium takes a character that lies just on its twin for the same one, so 41000 over 50000 would read as 41.
        """
        for before, text in pairwise(self.texts) if self.covers else ():
            if text.covers_below > before.covers_below and not text.matrix and area(_shared(before.box, text.box)):
                pdfium.FPDFPageObj_Transform(text.raw, 1, 0, 0, 1, 0, _LIFT * text.type_size())

    def drop_blank_replacements(self) -> bool:
        """Has PDFium read what is drawn where the file's ActualText gives nothing in its place. True if it did so."""
        blank = [
            (text.raw, mark)
            for text in self.texts
            if _count_marks(text.raw)
            for mark in replacements(text.raw)
            if has_ink(text.box) and _is_blank(mark)
        ]
        for raw, mark in blank:
            pdfium.FPDFPageObjMark_RemoveParam(raw, mark, _ACTUAL_TEXT)
        return bool(blank)

    def _read(self, object_at: Callable[[int], Any], count: int, view: Box, matrix: Any = None, depth: int = 0) -> None:
        """Reads the objects of a page or a form, of which only what lies within `view` can show."""
        edges, shares = (ctypes.c_float * 4)(), (ctypes.c_uint * 4)()
        into_edges, into_shares = ([ctypes.byref(four, 4 * at) for at in range(4)] for four in (edges, shares))
        box: Box
        colour: Colour
        for raw in map(object_at, range(count)):
            _bounds(raw, *into_edges)
            _fill(raw, *into_shares)
            box, colour = _box_in(edges), _colour_in(shares)
            if matrix:
                box = matrix.on_rect(*box)
            if (mode := _text_mode(raw)) != _NOT_TEXT:
                if mode == _OUTLINE:
                    _stroke(raw, *into_shares)
                    colour = _colour_in(shares)
                ink = colour if mode not in _NO_INK and shares[3] >= FAINTEST else None
                clip = _clipped(view, raw, matrix) if _count_paths(_clip_of(raw)) > 0 else view
                is_cut = box[0] < clip[0] or box[1] < clip[1] or box[2] > clip[2] or box[3] > clip[3]
                is_cut = is_cut or (self._has_layers and (depth > 0 or _is_on_a_layer(raw)))
                self.texts.append(DrawnText(raw, box, matrix, ink, len(self.covers), is_cut))
                continue
            if (kind := _type(raw)) == pdfium.FPDF_PAGEOBJ_PATH:
                self.paths.append(DrawnPath(raw, box, matrix, colour))
            if kind == pdfium.FPDF_PAGEOBJ_FORM and depth < _DEEPEST_FORM:
                inner = partial(pdfium.FPDFFormObj_GetObject, raw)
                within = _clipped(view, raw, matrix)
                self._read(inner, pdfium.FPDFFormObj_CountObjects(raw), within, placing(raw, matrix), depth + 1)
            elif min(width := box[2] - box[0], height := box[3] - box[1]) < THINNEST_COVER:
                if kind == pdfium.FPDF_PAGEOBJ_PATH:
                    (self.rules if width > height else self.uprights).append(box)
            elif kind != pdfium.FPDF_PAGEOBJ_PATH:
                self.covers.append(Cover(box, None, kind == pdfium.FPDF_PAGEOBJ_IMAGE))
                if kind == pdfium.FPDF_PAGEOBJ_IMAGE and min(width, height) > _SMALLEST_PICTURE:
                    shown = area(_shared(box, _clipped(view, raw, matrix, boxes_only=False)))
                    self.has_cropped_picture |= shown < _LEAST_SHOWN * area(box)
            elif self.paths[-1].is_solid():
                self.covers.append(Cover(box, colour))


def area(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def has_ink(box: Box) -> bool:
    """Whether the box of a text is more than that of a space."""
    return box[3] - box[1] > FLATTEST_INK and box[2] - box[0] > FLATTEST_INK


def box_round(boxes: Sequence[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def touch(one: Box, other: Box) -> bool:
    return one[0] <= other[2] and other[0] <= one[2] and one[1] <= other[3] and other[1] <= one[3]


def _shared(one: Box, other: Box) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def _clipped(view: Box, raw: Any, matrix: Any, boxes_only: bool = True) -> Box:
    """The part of `view` that an object's clipping paths leave. With `boxes_only`, any other shape leaves nothing."""
    clip, x, y = _clip_of(raw), ctypes.c_float(), ctypes.c_float()
    for path in range(_count_paths(clip)):
        points = set()
        for at in range(min(pdfium.FPDFClipPath_CountPathSegments(clip, path), _MOST_CORNERS)):
            pdfium.FPDFPathSegment_GetPoint(pdfium.FPDFClipPath_GetPathSegment(clip, path, at), x, y)
            points.add((x.value, y.value))
        xs, ys = {point[0] for point in points}, {point[1] for point in points}
        if not points or (boxes_only and (len(points), len(xs), len(ys)) != (4, 2, 2)):
            return 0, 0, 0, 0
        box = min(xs), min(ys), max(xs), max(ys)
        view = _shared(view, matrix.on_rect(*box) if matrix else box)
    return view


def _is_on_a_layer(raw: Any) -> bool:
    for at in range(_count_marks(raw)):
        name = (pdfium.FPDF_WCHAR * 3)()
        pdfium.FPDFPageObjMark_GetName(pdfium.FPDFPageObj_GetMark(raw, at), name, len(_LAYER), ctypes.c_ulong())
        if bytes(name) == _LAYER:
            return True
    return False


def replacements(raw: Any) -> Iterator[Any]:
    """An object's marks that give a text in place of the one that is drawn."""
    for at in range(_count_marks(raw)):
        if _type_of_entry(mark := _mark_of(raw, at), _ACTUAL_TEXT) == pdfium.FPDF_OBJECT_STRING:
            yield mark


def _is_blank(mark: Any) -> bool:
    """Whether PDFium would get no visible character from a replacement. It also drops those from U+FFFD on."""
    pdfium.FPDFPageObjMark_GetParamBlobValue(mark, _ACTUAL_TEXT, None, 0, length := ctypes.c_ulong())
    pdfium.FPDFPageObjMark_GetParamBlobValue(
        mark, _ACTUAL_TEXT, buffer := (ctypes.c_ubyte * length.value)(), len(buffer), length
    )
    encoding = {b"\xfe\xff": "utf-16", b"\xff\xfe": "utf-16", b"\xef\xbb": "utf-8"}.get(bytes(buffer[:2]), "cp1252")
    return not any(
        " " < letter < "\ufffd" and letter.isprintable() for letter in bytes(buffer).decode(encoding, "replace")
    )


def placing(raw: Any, outer: Any) -> Any:
    """The matrix that takes an object's own measures to those of the page."""
    pdfium.FPDFPageObj_GetMatrix(raw, own := pdfium.FS_MATRIX())
    return PdfMatrix.from_raw(own).multiply(outer) if outer else PdfMatrix.from_raw(own)


def characters_of(text_page: Any, texts: list[DrawnText]) -> list[int]:
    """The positions, in the page's text, of the characters that `texts` draw."""
    addresses = {ctypes.addressof(text.raw.contents) for text in texts}
    owners = map(partial(owner_of_character, text_page.raw), range(text_page.count_chars()))
    return [at for at, owner in enumerate(owners) if owner in addresses]
