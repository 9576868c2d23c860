"""The one walk through a PDF, for import and the privacy review: each page's text and notes, and which are hidden."""

import ctypes
from collections.abc import Iterator
from contextlib import closing, contextmanager
from threading import Lock
from typing import Any, Literal, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from studio.documents.pdf.drawing import Drawing
from studio.documents.pdf.hidden import Visibility, visibility_of

_NOT_COMMENTS = {pdfium.raw.FPDF_ANNOT_LINK, pdfium.raw.FPDF_ANNOT_POPUP}
_PDFIUM_LOCK = Lock()  # PDFium is not safe to call from two threads, even on different files.


class Annotation(NamedTuple):
    kind: Literal["comment", "field", "hidden field", "attachment"]
    text: str


class OpenPage(NamedTuple):
    """A page while PDFium has it open."""

    page: Any
    text_page: Any
    drawing: Drawing
    visibility: Visibility
    annotations: list[Annotation]


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """PDFium's document. No other thread can open one meanwhile."""
    with _PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        yield document


def pages_of(document: Any) -> Iterator[OpenPage]:
    """The pages of an opened document. Each is closed once the next is asked for."""
    for page in document:
        text_page, drawing = page.get_textpage(), Drawing(page)
        yield OpenPage(page, text_page, drawing, visibility_of(page, text_page, drawing), list(_annotations(page)))
        page.close()


def lock_of(data: bytes) -> str:
    """What keeps a PDF shut: `password`, `other`, or nothing. One that only forbids printing or copying opens."""
    try:
        with opened(data):
            return ""
    except pdfium.PdfiumError as error:
        return {pdfium.raw.FPDF_ERR_PASSWORD: "password", pdfium.raw.FPDF_ERR_SECURITY: "other"}.get(error.err_code, "")


def page_count(data: bytes) -> int:
    with opened(data) as document:
        return len(document)


def _annotations(page: Any) -> Iterator[Annotation]:
    """A page's comments, and what has been typed into a form's fields."""
    for number in range(pdfium.raw.FPDFPage_GetAnnotCount(page)):
        note = pdfium.raw.FPDFPage_GetAnnot(page, number)
        try:
            kind = pdfium.raw.FPDFAnnot_GetSubtype(note)
            if kind == pdfium.raw.FPDF_ANNOT_WIDGET:
                is_hidden = pdfium.raw.FPDFAnnot_GetFlags(note) & pdfium.raw.FPDF_ANNOT_FLAG_HIDDEN
                if value := _entry(note, b"V"):
                    yield Annotation("hidden field" if is_hidden else "field", f"{_entry(note, b'T')}: {value}")
            elif kind not in _NOT_COMMENTS and (said := _entry(note, b"Contents")):
                yield Annotation("attachment" if kind == pdfium.raw.FPDF_ANNOT_FILEATTACHMENT else "comment", said)
        finally:
            pdfium.raw.FPDFPage_CloseAnnot(note)


def _entry(note: Any, key: bytes) -> str:
    size = pdfium.raw.FPDFAnnot_GetStringValue(note, key, None, 0)
    value = ctypes.create_string_buffer(size)
    pdfium.raw.FPDFAnnot_GetStringValue(note, key, ctypes.cast(value, ctypes.POINTER(pdfium.raw.FPDF_WCHAR)), size)
    return value.raw[:-2].decode("utf-16-le", errors="replace")
