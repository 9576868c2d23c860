"""PDFs, read with PDFium."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from threading import Lock
from typing import Any, Literal, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from studio.documents.model.hidden import EmbeddedFile, Found, HiddenContent, HiddenKind, Passage
from studio.documents.office.containers import ReadLimit
from studio.documents.pdf.drawing import Drawing
from studio.documents.pdf.hidden import visibility_of
from studio.wording import counted, listed

_NOT_COMMENTS = {pdfium.raw.FPDF_ANNOT_LINK, pdfium.raw.FPDF_ANNOT_POPUP}
PDFIUM_LOCK = Lock()  # PDFium is not safe to call from two threads, even on different files.


def lock_of(data: bytes) -> str:
    """`password`, `other`, or empty. A PDF that only forbids printing or copying opens for anyone."""
    with PDFIUM_LOCK:
        try:
            pdfium.PdfDocument(data).close()
        except pdfium.PdfiumError as error:
            locks = {pdfium.raw.FPDF_ERR_PASSWORD: "password", pdfium.raw.FPDF_ERR_SECURITY: "other"}
            return locks.get(error.err_code, "")
    return ""


def page_count(data: bytes) -> int:
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        return len(document)


def in_pdf(data: bytes, allowance: ReadLimit) -> list[Found | EmbeddedFile]:
    found: list[Found | EmbeddedFile] = []
    comments = 0
    hiding: list[str] = []
    with PDFIUM_LOCK, closing(pdfium.PdfDocument(data)) as document:
        for number in range(len(document)):
            with closing(document[number]) as page:
                text_page = page.get_textpage()
                text = text_page.get_text_range().replace("\r\n", "\n")
                hiding += [str(number + 1)] if visibility_of(page, text_page, Drawing(page)).unseen else []
                notes = list(annotations(page))
            comments += sum(note.kind == "comment" for note in notes)
            allowance.spend(len(text))
            found.append(Passage(f"page {number + 1}", "\n".join([text, *(note.text for note in notes)])))
        for number in range(document.count_attachments()):
            attached = document.get_attachment(number)
            found.append(EmbeddedFile(attached.get_name(), content := bytes(attached.get_data())))
            allowance.spend(len(content))
    if hiding:
        pages = "pages" if len(hiding) > 1 else "page"
        found.append(HiddenContent(HiddenKind.TEXT, f"invisible, tiny or covered text on {pages} {listed(hiding)}"))
    return [*found, HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))] if comments else found


class Annotation(NamedTuple):
    kind: Literal["comment", "field", "hidden field", "attachment"]
    text: str


def annotations(page: Any) -> Iterator[Annotation]:
    """Comments, and what has been typed into a form's fields."""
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
