"""The names of people and of folders that a file carries unseen: which values count, and where markup keeps them."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studio.documents.model.hidden import Name

STAND_IN = "Author"
"""What Office's own inspector leaves where a name is required."""
PERSON_PROPERTY = re.compile(
    r"Author|creator|lastModifiedBy|Last ?(?:Saved ?By|Author)|Manager|Owner|Editor|Typist"
    r"|(?:Checked|Recorded|Approved|Reviewed|Prepared) ?by|_Author\w+|display_urn.*|SharedWithUsers"
    r"|MSIP_Label_.*_(?:Owner|SetBy)",
    re.IGNORECASE,
)
"""The standard and custom properties that hold a person, in Office files and the PDFs made from them."""
FOLDER = re.compile(
    r"file:|[A-Za-z]:[\\/]|\\\\\w|/(?:Users|home|Volumes)/|https://[\w-]+-my\.sharepoint\.com/personal/"
)

_NOBODY = re.compile(
    r"(?:Author|Autor|Auteur)(?: \d+)?|unknown(?: author)?|anonymous|none|user|admin(?:istrator)?|tc=\{.*|\W*"
    r"|(?:Microsoft Office|Windows)[ -](?:User|Benutzer|Anwender)|python-(?:docx|pptx)|openpyxl|Apache POI|PptxGenJS",
    re.IGNORECASE,
)
_PEOPLE_TAGS = (
    rb"creator|contributor|Author|LastAuthor|Manager|Artist|CaptionWriter|(?:Camera)?OwnerName|CiEmailWork"
    rb"|PersonInImage|PersonDisplayName|_Author\w+|MSIP_Label_[\w-]{36}_(?:Owner|SetBy)"
)
# Each starts with a fixed character, which is what makes a search quick.
_ELEMENT = re.compile(rb":(%s)(?: [^<>]{0,300})?(?<!/)>(?!\s*</)(.{1,5000}?)</\w+:\1>" % _PEOPLE_TAGS, re.DOTALL)
_OPENING = re.compile(rb"<\w+\Z")
_TEXT = re.compile(rb"(?:\A|(?<=>))\s*+([^<>]+)")
_QUOTED = rb"(?:\"([^\"<]{1,500})\"|'([^'<]{1,500})')"
_VALUES = (
    re.compile(rb":(?<=\w:)(?:%s)=" % _PEOPLE_TAGS + _QUOTED),
    re.compile(rb"<(?i:meta(?=[^<>]{0,600}\sname=[\"']?author[\"'\s/>])[^<>]{0,100}?\scontent=)" + _QUOTED),
    re.compile(rb"\{\\(?:author|operator|(?:\*\\)?(?:manager|atnauthor)) ([^{}]{1,500})\}"),
)
_PATH = re.compile(rb":(?:filePath|export-filename|absref|docbase|Template)(?:=\"|>)([^\"<>]{1,500})")
_DRAWING = re.compile(rb"(?:\xef\xbb\xbf)?(?:\s*<[?!][^>]*>)*+\s*<svg\b")
_RICH_TEXT_LETTER = re.compile(r"\\'([0-9a-f]{2})")


class Stored(NamedTuple):
    """A value, and the bytes of the file that hold it."""

    text: str
    start: int
    end: int
    blank: bytes = b" "
    """What may fill its place, so that no offset in the file moves."""


def is_somebody(value: str) -> bool:
    return not _NOBODY.fullmatch(value.strip())


def names_among(values: Iterable[str]) -> list[Name]:
    return [Name(value) for value in dict.fromkeys(" ".join(value.split()) for value in values) if is_somebody(value)]


def is_drawing_or_rich_text(data: bytes) -> bool:
    return data.startswith(b"{\\rtf") or bool(_DRAWING.match(data))


def in_markup(data: bytes, start: int = 0, end: int | None = None) -> Iterator[Stored]:
    """The people and folders in XMP, a web page, a drawing or rich text."""
    end = len(data) if end is None else end
    spans = [found.span(found.lastindex or 0) for value in _VALUES for found in value.finditer(data, start, end)]
    spans += [found.span(1) for found in _PATH.finditer(data, start, end) if FOLDER.match(found[1].decode("latin-1"))]
    while found := _ELEMENT.search(data, start, end):
        if is_opening := _OPENING.search(data, max(found.start() - 30, 0), found.start()):
            spans += [(found.start(2) + at.start(1), found.start(2) + at.end(1)) for at in _TEXT.finditer(found[2])]
        start = found.end() if is_opening else found.start(2)
    for first, last in spans:
        text = _RICH_TEXT_LETTER.sub(lambda code: chr(int(code[1], 16)), html.unescape(decoded(data[first:last])))
        if is_somebody(text):
            yield Stored(text, first, last)


def decoded(value: bytes) -> str:
    """A name is too short to guess its encoding from."""
    try:
        return value.decode()
    except UnicodeDecodeError:
        return value.decode("cp1252", "replace")


def blanked(data: bytes, values: Iterable[Stored]) -> bytes:
    result = bytearray(data)
    for _, start, end, blank in values:
        result[start:end] = blank * len(result[start:end])
    return bytes(result)
