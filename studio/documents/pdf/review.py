"""What the privacy review learns of a PDF: every word, what is out of sight, and the files attached to it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise
from typing import Any

import pypdfium2 as pdfium  # type: ignore[import-untyped]
from pypdf import PdfReader

from studio.documents import picture_tags
from studio.documents.model.hidden import EmbeddedFile, Found, HiddenContent, HiddenKind, Passage, UnreadPart
from studio.documents.model.names import names_among
from studio.documents.office.containers import ReadLimit
from studio.documents.pdf.annotations import Annotation, AnnotationKind, annotations_of, authors_of
from studio.documents.pdf.document import opened, pages_of, structure_of
from studio.documents.pdf.properties import names_in_information, tagged_streams
from studio.documents.pictures import PLACED_PHOTO
from studio.wording import counted, listed

_END_OF_REVISION = re.compile(rb"startxref\s+[1-9]\d*\s+%%EOF(?!\s*endstream)")
_MOST_REVISIONS = 20
_WORD = re.compile(r"\w+")
_XML_TEXT = re.compile(r"(?<=>)[^<>]*[^<>\s][^<>]*(?=</)")
_NOT_THE_AUTHORS = re.compile(r"/(?:MSIP_Label_|CreationDate|ModDate|Producer)")


def inspect(data: bytes, allowance: ReadLimit) -> Iterator[Found | EmbeddedFile]:
    found: list[Found | EmbeddedFile] = []  # Gathered first, since an attached PDF cannot be opened while this one is.
    hiding: defaultdict[str, list[str]] = defaultdict(list)
    notes, texts, authors = Counter[AnnotationKind](), [], list[str]()
    structure = structure_of(data)
    with opened(data) as document:
        for number, open_page in enumerate(pages_of(document, structure), 1):
            try:
                with open_page() as page:
                    texts.append(_words_on(page.text_page, page.annotations))
                    authors += authors_of(page.page)
            except pdfium.PdfiumError:
                found.append(UnreadPart(f"has a page that cannot be read, page {number}. Open it and save it again"))
                continue
            allowance.spend(len(texts[-1]))
            found.append(Passage(f"page {number}", texts[-1], is_page=True))
            found += (EmbeddedFile(note.name, note.data) for note in page.annotations if note.data)
            notes.update(kinds := [note.kind for note in page.annotations])
            if AnnotationKind.REDACTION in kinds:
                hiding["a redaction that was marked but not applied"].append(str(number))
            elif page.visibility.unseen:
                hiding["invisible, tiny or covered text"].append(str(number))
            if page.visibility.hides_picture:
                hiding["a picture that is partly cropped or blacked out"].append(str(number))
        for attached in map(document.get_attachment, range(document.count_attachments())):
            found.append(EmbeddedFile(attached.get_name(), bytes(attached.get_data())))
    allowance.spend(sum(len(file.data) for file in found if isinstance(file, EmbeddedFile)))
    yield from found
    for what, pages in hiding.items():
        yield HiddenContent(HiddenKind.TEXT, f"{what} on page{'s' * (len(pages) > 1)} {listed(pages)}")
    if fields := notes[AnnotationKind.HIDDEN_FIELD]:
        yield HiddenContent(HiddenKind.TEXT, counted(fields, "hidden form field"))
    if comments := notes[AnnotationKind.COMMENT]:
        yield HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))
    if removed := _removed_lines(data, texts, allowance):
        yield Passage("an earlier version", "\n".join(removed))
        yield HiddenContent(HiddenKind.TEXT, "an earlier version with words that were later changed or removed")
    elif len(_earlier_revisions(data)) > _MOST_REVISIONS + 1:
        yield HiddenContent(HiddenKind.TEXT, "more earlier versions than can be compared")
    if structure and (properties := "\n".join(_properties(structure))):
        allowance.spend(len(properties))
        yield Passage("its properties", properties)
    yield from _people_and_places(data, structure, authors, allowance)


def _people_and_places(
    data: bytes, structure: PdfReader | None, authors: list[str], allowance: ReadLimit
) -> Iterator[Found]:
    earlier = (structure_of(data[:end]) for end in _compared_revisions(data))
    names = [name for reader in chain([structure], earlier) if reader for name in names_in_information(reader)]
    is_placed = False
    for content in tagged_streams(data, structure, allowance):
        names += picture_tags.people_in(content)
        is_placed |= picture_tags.has_position(content)
    if is_placed:  # One photo's may be stored twice, so they are not counted.
        yield PLACED_PHOTO
    yield from names_among([*names, *authors])


def _words_on(text_page: Any, notes: list[Annotation]) -> str:
    text = text_page.get_text_range().replace("\r\n", "\n")
    return "\n".join(
        [text, *(note.labelled for note in notes if note.text and note.kind is not AnnotationKind.TICK_BOX)]
    )


def _earlier_revisions(data: bytes) -> list[int]:
    """Where each ends."""
    ends = (found.end() for found in _END_OF_REVISION.finditer(data))
    return [end for end in ends if data.find(b"endobj", end) >= 0]  # Word adds a revision with nothing in it.


def _compared_revisions(data: bytes) -> list[int]:
    ends = _earlier_revisions(data)
    return list(dict.fromkeys([*ends[:1], *ends[-_MOST_REVISIONS:]]))


def _removed_lines(data: bytes, pages: list[str], allowance: ReadLimit) -> list[str]:
    """The lines that only an earlier revision has. An editor may save by adding to the file, which keeps them all."""
    if not (ends := _compared_revisions(data)):
        return []
    lines = {line for page in pages for line in page.splitlines()}
    now = " ".join(_WORD.findall(" ".join(pages)))
    removed: dict[str, None] = {}
    for end in ends:
        with suppress(pdfium.PdfiumError), opened(data[:end]) as document:
            for page in document:
                text = _words_on(page.get_textpage(), list(annotations_of(page)))
                page.close()
                allowance.spend(len(text))
                removed |= {line: None for line in text.splitlines() if line not in lines}
    words = now.split()
    pairs = {*pairwise(words), *((word,) for word in words)}
    return [line for line in removed if not _is_among(_WORD.findall(line), pairs)]


def _is_among(words: list[str], pairs: set[tuple[str, ...]]) -> bool:
    """Whether a line's words still follow each other somewhere, as they do when a paragraph has only reflowed."""
    return all(tuple(words[at : at + 2]) in pairs for at in range(len(words)))


def _properties(reader: PdfReader) -> list[str]:
    """The title, author and so on, from both places where a PDF keeps them. PDFium gives only the standard ones."""
    found: list[str] = []
    with suppress(Exception):  # It raises all sorts on a file that PDFium can still read.
        information: dict[str, Any] = reader.metadata or {}
        values = {key: str(information[key]) for key in information if not _NOT_THE_AUTHORS.match(key)}
        found += (f"{key[1:]}: {value}" for key, value in values.items() if value)
        if xmp := reader.root_object.get("/Metadata"):
            texts = _XML_TEXT.findall(xmp.get_object().get_data().decode(errors="replace"))
            found += (text for text in texts if text not in values.values())
    return found
