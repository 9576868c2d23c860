"""Who made a picture or a video, and where, from its Exif, XMP and IPTC tags. They are the same in every format.

Pillow reads some of these, but not from every format, and does not say where they lie. That is needed to blank them
without compressing the picture again.
"""

import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from studio.documents.model.names import Stored, blanked, decoded, in_markup, is_somebody

PNG = b"\x89PNG"

_EXIF, _GPS, _LATITUDE, _LONGITUDE = 0x8769, 0x8825, 2, 4
_WINDOWS_AUTHOR = 0x9C9D
_PEOPLE = (0x013B, 0xA430, 0xA437, 0xA438, _WINDOWS_AUTHOR)
"""Artist, CameraOwnerName, Photographer, ImageEditor and File Explorer's Authors."""
_RATIONAL = 5
_BYTES_OF_TYPE = {3: 2, 4: 4, _RATIONAL: 8}
_MOST_DIRECTORIES, _MOST_TAGS = 50, 500
_TIFF_HEADERS = {"<": re.compile(rb"II\*\0"), ">": re.compile(rb"MM\0\*")}
_BEFORE_EXIF = re.compile(rb"(?:Exif\0\0|EXIF....|->JP2|\0\0\0\0)\Z", re.DOTALL)
_XMP = re.compile(rb"<rdf:RDF")
_POSITION_IN_XMP = re.compile(rb":GPSL(?:at|ong)itude(?:=.|>)(-?[0,.]*[1-9][^<\"']{0,40})")
_POSITION_IN_VIDEO = re.compile(rb"\.(?<=[+-]\d\d\.)\d{3,9}[+-]\d{3}\.\d{3,9}(?=(?:[+-][\d.]{1,12})?/)")
_IPTC = re.compile(rb"8BIM\x04\x04\0\0(....)", re.DOTALL)
_IPTC_PEOPLE = (b"\x02\x50", b"\x02\x7a")
"""By-line and Writer."""
_TEXT_CHUNKS = (b"tEXt", b"zTXt", b"iTXt")
_MOST_UNPACKED = 20_000_000


class Chunk(NamedTuple):
    """A part of a PNG file that holds properties."""

    keyword: str
    content: bytes
    start: int
    end: int
    is_packed: bool


def people_in(data: bytes) -> list[str]:
    if not data.startswith(PNG):
        return [value.text for value in _people(data)]
    return [value.text for chunk in chunks_of(data) for value in _people_in_chunk(chunk)]


def has_position(data: bytes) -> bool:
    blocks = [chunk.content for chunk in chunks_of(data)] if data.startswith(PNG) else [data]
    return any(any(_position(block)) for block in blocks)


def without_people_or_position(data: bytes) -> bytes:
    """The same picture, bit for bit, with those tags blank."""
    if not data.startswith(PNG):
        return blanked(data, [*_people(data), *_position(data)])
    kept, done = [], 0
    for chunk in chunks_of(data):
        if values := [*_people_in_chunk(chunk), *_position(chunk.content)]:
            kept.append(data[done : chunk.start])
            done = chunk.end
            if not chunk.is_packed and chunk.keyword != "author":
                body = data[chunk.start + 4 : chunk.end - 4 - len(chunk.content)] + blanked(chunk.content, values)
                kept += [data[chunk.start : chunk.start + 4], body, zlib.crc32(body).to_bytes(4)]
    return b"".join([*kept, data[done:]])


def chunks_of(png: bytes) -> Iterator[Chunk]:
    end, room = 8, _MOST_UNPACKED
    while end < len(png) and room > 0:
        start, end = end, end + 12 + int.from_bytes(png[end : end + 4])
        kind = png[start + 4 : start + 8]
        if kind == b"eXIf":
            yield Chunk("exif", png[start + 8 : end - 4], start, end, False)
        elif kind in _TEXT_CHUNKS:
            keyword, _, content = png[start + 8 : end - 4].partition(b"\0")
            is_packed = kind == b"zTXt" or (kind == b"iTXt" and content.startswith(b"\1"))
            content = {b"zTXt": content[1:], b"iTXt": content[2:].split(b"\0", 2)[-1]}.get(kind, content)
            with suppress(zlib.error, ValueError):
                content = zlib.decompressobj().decompress(content, room) if is_packed else content
                room -= len(content)
                if is_raw := keyword.startswith(b"Raw profile"):  # ImageMagick's and GIMP's: two lines, then hex.
                    content = bytes.fromhex(content.split(b"\n", 3)[-1].decode())
                yield Chunk(keyword.decode("latin-1").lower(), content, start, end, is_packed or is_raw)


def _people_in_chunk(chunk: Chunk) -> list[Stored]:
    if chunk.keyword not in ("author", "artist", "exif:artist"):
        return list(_people(chunk.content))
    return [Stored(text, 0, len(chunk.content))] if is_somebody(text := decoded(chunk.content)) else []


def _people(data: bytes) -> Iterator[Stored]:
    values = list(_in_iptc(data))
    for start, end in _xmp_packets(data):
        values += in_markup(data, start, end)
    for order, base in _exif_blocks(data):
        for tag, (start, end) in (_tags(data, order, base) | _tags(data, order, base, _EXIF)).items():
            if tag in _PEOPLE:
                value = data[start : min(end, start + 1000)]
                text = value.decode("utf-16-le", "replace") if tag == _WINDOWS_AUTHOR else decoded(value)
                values.append(Stored(text.replace("\0", " "), start, end, b"\0"))
    return (value for value in values if is_somebody(value.text))


def _position(data: bytes) -> Iterator[Stored]:
    """A camera that has no fix writes zeros."""
    for order, base in _exif_blocks(data):
        gps = _tags(data, order, base, _GPS)
        fractions = [data[start:end][:24] for tag, (start, end) in gps.items() if tag in (_LATITUDE, _LONGITUDE)]
        if any(any(value[at : at + 4]) for value in fractions for at in (0, 8, 16)):
            yield from (Stored("", start, end, b"\0") for tag, (start, end) in gps.items() if tag)  # 0 is the version.
    for packet in _xmp_packets(data):
        yield from (Stored("", *found.span(1)) for found in _POSITION_IN_XMP.finditer(data, *packet))
    if data[4:8] == b"ftyp":  # Phones write a video's as ISO 6709 text, such as +53.8008-001.5491/.
        yield from (Stored("", found.start() - 3, found.end(), b"0") for found in _POSITION_IN_VIDEO.finditer(data))


def _xmp_packets(data: bytes) -> Iterator[tuple[int, int]]:
    end = 0
    while (found := _XMP.search(data, end)) and (end := data.find(b"</rdf:RDF", found.end())) > 0:
        yield found.start(), end


def _exif_blocks(data: bytes) -> list[tuple[str, int]]:
    """Each one's byte order, and the offset that its own offsets count from."""
    starts = ((order, found.start()) for order, header in _TIFF_HEADERS.items() for found in header.finditer(data))
    blocks = [(order, at) for order, at in starts if not at or _BEFORE_EXIF.search(data, max(at - 8, 0), at)]
    return blocks[:_MOST_DIRECTORIES]


def _tags(data: bytes, order: str, base: int, within: int = 0) -> dict[int, tuple[int, int]]:
    """Where each tag's value lies, in the first directory or in the one that its tag `within` points to."""
    tags = {}
    with suppress(struct.error, KeyError):  # What comes before the damage still counts.
        pointer = _tags(data, order, base)[within][0] if within else base + 4
        directory = base + struct.unpack_from(f"{order}I", data, pointer)[0]
        for number in range(min(struct.unpack_from(f"{order}H", data, directory)[0], _MOST_TAGS)):
            tag, kind, count, offset = struct.unpack_from(f"{order}HHII", data, entry := directory + 2 + 12 * number)
            size = count * _BYTES_OF_TYPE.get(kind, 1)
            start = entry + 8 if size <= 4 else base + offset
            if start + size <= len(data):
                tags[tag] = start, start + size
    return tags


def _in_iptc(data: bytes) -> Iterator[Stored]:
    at = 0
    while block := _IPTC.search(data, at):
        at, last = block.end(), block.end() + int.from_bytes(block[1])
        while at < last and data.startswith(b"\x1c", at):
            kind, start = data[at + 1 : at + 3], at + 5
            at = start + int.from_bytes(data[at + 3 : start])
            if kind in _IPTC_PEOPLE:
                yield Stored(decoded(data[start:at]), start, at)
