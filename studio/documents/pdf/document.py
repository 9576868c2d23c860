"""The one walk through a PDF, for import and the privacy review: each page's text and notes, and which are hidden."""

import io
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from studio.documents.pdf.annotations import Annotation, AnnotationKind, annotations_of
from studio.documents.pdf.drawing import Drawing
from studio.documents.pdf.hidden import Visibility, visibility_of
from studio.documents.pdf.words import give_room_to_symbols

if TYPE_CHECKING:
    from pypdf import PdfReader

_PDFIUM_LOCK = Lock()  # PDFium is not safe to call from two threads, even on different files.


class OpenPage(NamedTuple):
    """A page while PDFium has it open."""

    page: Any
    text_page: Any
    drawing: Drawing
    visibility: Visibility
    annotations: list[Annotation]
    has_restored_text: bool
    """Whether it draws text that PDFium, left to itself, would not give."""


@contextmanager
def opened(data: bytes) -> Iterator[Any]:
    """PDFium's document. No other thread can open one meanwhile."""
    with _PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        if document.get_formtype() == pdfium.raw.FORMTYPE_ACRO_FORM:
            document.init_forms()
        yield document


def pages_of(document: Any, structure: "PdfReader | None") -> Iterator[Callable[[], AbstractContextManager[OpenPage]]]:
    """For each page of an opened document, what opens it. So a page that cannot be read costs only itself."""
    has_layers = not structure or "/OCProperties" in structure.root_object

    @contextmanager
    def open_page(number: int) -> Iterator[OpenPage]:
        with closing(document[number]) as page:
            drawing = Drawing(page, has_layers)
            drawing.lift_corrections()
            is_restored = drawing.drop_blank_replacements()
            give_room_to_symbols(page, drawing)
            text_page, notes = page.get_textpage(), list(annotations_of(page))
            redactions = [note.box for note in notes if note.kind is AnnotationKind.REDACTION]
            visibility = visibility_of(page, text_page, drawing, redactions)
            yield OpenPage(page, text_page, drawing, visibility, notes, is_restored)

    return (partial(open_page, number) for number in range(len(document)))


def structure_of(data: bytes) -> "PdfReader | None":
    """The file's own objects, for what PDFium does not tell. None if only PDFium can make sense of them."""
    from pypdf import PdfReader

    try:
        reader = PdfReader(io.BytesIO(data))
        return reader if reader.root_object else None
    except Exception:  # It raises all sorts.
        return None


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
