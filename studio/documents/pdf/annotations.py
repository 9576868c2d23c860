"""What is laid over a PDF's page: comments, form fields, links, attached files and marks for striking or redacting."""

import ctypes
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from studio.documents.model.symbols import tick_box
from studio.documents.pdf.drawing import Box, touch

_OUT_OF_VIEW = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


class AnnotationKind(Enum):
    COMMENT = auto()
    FIELD = auto()
    HIDDEN_FIELD = auto()
    TICK_BOX = auto()
    DRAWN_TICK = auto()
    """A tick, cross or box that is part of the page's own drawing."""
    LINK = auto()
    STRIKE = auto()
    REDACTION = auto()
    """A mark for words to be taken out, which has not been applied."""
    ATTACHMENT = auto()


class Annotation(NamedTuple):
    kind: AnnotationKind
    box: Box
    text: str = ""
    """A comment's words, a field's value or a link's address."""
    name: str = ""
    data: bytes = b""

    @property
    def labelled(self) -> str:
        return f"{self.name}: {self.text}" if self.name else self.text


def annotations_of(page: Any) -> Iterator[Annotation]:
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, number)
        try:
            yield from _read(page, note)
        finally:
            pdfium.FPDFPage_CloseAnnot(note)


def authors_of(page: Any) -> Iterator[str]:
    """Who marked the page. A highlight has an author, though it has no words."""
    for number in range(pdfium.FPDFPage_GetAnnotCount(page)):
        note = pdfium.FPDFPage_GetAnnot(page, number)
        author = "" if pdfium.FPDFAnnot_GetSubtype(note) == pdfium.FPDF_ANNOT_WIDGET else _entry(note, b"T")
        pdfium.FPDFPage_CloseAnnot(note)
        yield author


def _read(page: Any, note: Any) -> Iterator[Annotation]:
    kind = pdfium.FPDFAnnot_GetSubtype(note)
    pdfium.FPDFAnnot_GetRect(note, rectangle := pdfium.FS_RECTF())
    box = _box((rectangle.left, rectangle.right), (rectangle.bottom, rectangle.top))
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        yield from _field(page, note, box)
    elif kind == pdfium.FPDF_ANNOT_LINK:
        if address := _address(page.pdf, note):
            yield from (Annotation(AnnotationKind.LINK, area, address) for area in _areas(note) or [box])
    elif kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
        yield _attachment(note, box)
    elif kind != pdfium.FPDF_ANNOT_POPUP:
        if kind in (pdfium.FPDF_ANNOT_STRIKEOUT, pdfium.FPDF_ANNOT_REDACT):
            mark = AnnotationKind.STRIKE if kind == pdfium.FPDF_ANNOT_STRIKEOUT else AnnotationKind.REDACTION
            yield from (Annotation(mark, area) for area in _areas(note) or [box])
        if said := _entry(note, b"Contents"):
            yield Annotation(AnnotationKind.COMMENT, box, said)


def _field(page: Any, note: Any, box: Box) -> Iterator[Annotation]:
    """A field's value. Its own entries come first, since joining PDFs often drops the form that lists the fields."""
    form = page.formenv
    name = _entry(note, b"T") or _string(pdfium.FPDFAnnot_GetFormFieldName, form, note)
    is_hidden = pdfium.FPDFAnnot_GetFlags(note) & _OUT_OF_VIEW or not touch(box, page.get_bbox())
    is_box = pdfium.FPDFAnnot_GetFormFieldType(form, note) in (
        pdfium.FPDF_FORMFIELD_CHECKBOX,
        pdfium.FPDF_FORMFIELD_RADIOBUTTON,
    )
    value = _entry(note, b"V") or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, note)
    if (state := _entry(note, b"AS")) or is_box:
        if not is_hidden:
            yield Annotation(AnnotationKind.TICK_BOX, box, tick_box((state or value) not in ("", "Off")), name)
    elif value.strip():
        yield Annotation(AnnotationKind.HIDDEN_FIELD if is_hidden else AnnotationKind.FIELD, box, value, name)


def _address(document: Any, note: Any) -> str:
    action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(note))
    address = ctypes.create_string_buffer(pdfium.FPDFAction_GetURIPath(document, action, None, 0))
    pdfium.FPDFAction_GetURIPath(document, action, address, len(address))
    return address.value.decode(errors="replace").strip()


def _attachment(note: Any, box: Box) -> Annotation:
    file = pdfium.FPDFAnnot_GetFileAttachment(note)
    pdfium.FPDFAttachment_GetFile(file, None, 0, size := ctypes.c_ulong())
    pdfium.FPDFAttachment_GetFile(file, data := ctypes.create_string_buffer(size.value), size.value, size)
    name = _string(pdfium.FPDFAttachment_GetName, file)
    return Annotation(AnnotationKind.ATTACHMENT, box, _entry(note, b"Contents"), name, data.raw)


def _areas(note: Any) -> list[Box]:
    """The stretch of each line that a mark covers."""
    areas = []
    for at in range(pdfium.FPDFAnnot_CountAttachmentPoints(note)):
        pdfium.FPDFAnnot_GetAttachmentPoints(note, at, quad := pdfium.FS_QUADPOINTSF())
        areas.append(_box((quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)))
    return areas


def _box(xs: tuple[float, ...], ys: tuple[float, ...]) -> Box:
    return min(xs), min(ys), max(xs), max(ys)


def _entry(note: Any, key: bytes) -> str:
    return _string(pdfium.FPDFAnnot_GetStringValue, note, key)


def _string(function: Any, *arguments: Any) -> str:
    size = function(*arguments, None, 0)
    value = ctypes.create_string_buffer(size)
    function(*arguments, ctypes.cast(value, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return value.raw[:-2].decode("utf-16-le", errors="replace")
