"""What a PDF and the photos in it say of who made them and where, and the PDF without that."""

import io
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import IndirectObject, NameObject, StreamObject

from studio.documents.model.names import FOLDER, PERSON_PROPERTY
from studio.documents.office.containers import ReadLimit
from studio.documents.picture_tags import without_people_or_position

_PHOTO_FILTERS = ("/DCTDecode", "/JPXDecode")
_TELLING_NAME = re.compile(rb"/(?:DCTDecode|JPXDecode|XML|EmbeddedFile)\b")
_BARE_PHOTO = re.compile(rb"stream\r?\n(?=\xff\xd8\xff)")


def names_in_information(reader: PdfReader) -> Iterator[str]:
    with suppress(Exception):  # It raises all sorts on a file that PDFium can still read.
        information: Any = reader.metadata or {}
        yield from (str(information[key]) for key in _naming_keys(information))


def _naming_keys(information: Any) -> list[str]:
    """A PDF's Creator is the program that made it."""
    people = (key for key in information if key != "/Creator" and PERSON_PROPERTY.fullmatch(key[1:]))
    return list(dict.fromkeys([*people, *(key for key in information if FOLDER.match(str(information[key])))]))


def tagged_streams(data: bytes, reader: PdfReader | None, allowance: ReadLimit) -> Iterator[bytes]:
    """Each photo, as the file that it came as, and each XMP packet. A photo that was deleted may still be there."""
    seen = set()
    for stream in _streams(data, reader) if reader else ():
        if _is_photo(stream) or stream.get("/Subtype") == "/XML":
            try:
                content = stream.get_data()
            except Exception:  # It raises all sorts, and nobody else could read the stream either.
                continue
            allowance.spend(len(content))
            seen.add(content[:100_000].rstrip())
            yield content
    end = 0
    while (found := _BARE_PHOTO.search(data, end)) and (end := data.find(b"endstream", found.end())) > 0:
        if (content := data[found.end() : end])[:100_000].rstrip() not in seen:
            yield content


def _streams(data: bytes, reader: PdfReader) -> Iterator[StreamObject]:
    """The photos, XMP packets and attachments. Parsing every object would take longer than reading the pages.

    A stream's dictionary is never compressed or encrypted, so the bytes show which objects they are.
    """
    objects = sorted((at, number, version) for version, table in reader.xref.items() for number, at in table.items())
    places = {bisect_right(objects, (found.start(),)) - 1 for found in _TELLING_NAME.finditer(data)}
    for place in sorted(places - {-1}):
        try:
            found = reader.get_object(IndirectObject(*objects[place][1:], reader))
        except Exception:  # It raises all sorts.
            continue
        if isinstance(found, StreamObject):
            yield found


def _is_photo(stream: StreamObject) -> bool:
    return _last(stream, "/Filter") in _PHOTO_FILTERS


def _last(stream: StreamObject, key: str) -> Any:
    value: Any = stream[key] if key in stream else None  # noqa: SIM401
    return value[-1] if isinstance(value, list) and value else value


def without_names(data: bytes, cleaned: Callable[[bytes], bytes]) -> bytes:
    """The PDF written afresh, so with no earlier versions. Its attachments are `cleaned`, and its pages untouched."""
    reader = PdfReader(io.BytesIO(data))
    for stream in _streams(data, reader):
        is_tagged = _is_photo(stream) or stream.get("/Subtype") == "/XML"
        if (content := (without_people_or_position if is_tagged else cleaned)(before := stream.get_data())) != before:
            _store(stream, content)
    for page in reader.pages:
        notes: Any = page["/Annots"] if "/Annots" in page else ()  # noqa: SIM401
        for note in (note.get_object() for note in notes):
            if note and note.get("/Subtype") != "/Widget":  # A form field's /T is its own name.
                note.pop("/T", None)
    information: Any = reader.trailer["/Info"] if "/Info" in reader.trailer else {}  # noqa: SIM401
    for key in _naming_keys(information):
        del information[key]
    writer = PdfWriter(clone_from=reader)
    writer.pdf_header = reader.pdf_header
    writer.write(result := io.BytesIO())
    return result.getvalue()


def _store(stream: Any, content: bytes) -> None:
    """Puts content in a stream with no filter but a photo's own. pypdf's `set_data` refuses most filters."""
    keys = ("/Filter", "/DecodeParms")
    kept = {NameObject(key): _last(stream, key) for key in keys if key in stream and _is_photo(stream)}
    for key in (*keys, "/Params"):  # An attachment's size and checksum are optional.
        stream.pop(key, None)
    stream.update(kept)
    stream.decoded_self = None
    StreamObject.set_data(stream, content)
