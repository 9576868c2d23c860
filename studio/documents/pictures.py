"""What a picture's file keeps besides the picture: its properties, where it was taken, and what it once showed."""

import base64
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from studio.documents import picture_tags
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.names import decoded, names_among

if TYPE_CHECKING:
    from PIL.Image import Exif, Image

POSITION = "a GPS position in the properties"
PLACED_PHOTO = HiddenContent(HiddenKind.DATA, f"{POSITION} of a photo")

_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|\0\0\0.(?:ftyp|jP  )", re.DOTALL)
"""The last is that of HEIC, AVIF, JPEG 2000 and a phone's videos."""
_HEXADECIMAL = re.compile(r"(?:ffd8ff|89504e47)[\da-f\s]*+", re.IGNORECASE | re.ASCII)
_BASE64 = re.compile(r";base64,((?:/9j/|iVBOR|UklGR)(?:[A-Za-z0-9+/]++|\r?\n|&#10;|%0A)*+)")
_END_OF_PNG = b"\0\0\0\0IEND\xaeB`\x82"
_DESCRIPTION, _USER_COMMENT, _EXIF = 0x010E, 0x9286, 0x8769
_FROM_WINDOWS = (0x9C9B, 0x9C9C, 0x9C9E, 0x9C9F)
"""The title, comments, tags and subject that File Explorer writes, in UTF-16."""
_REMARKS = ("comment", "description", "title", "subject", "keywords", "usercomment")
_THUMBNAIL_START, _THUMBNAIL_LENGTH = 0x0201, 0x0202
_GRID = (16, 16)
_OTHER_SHADE = 48
"""Of 255. Scaling and compression move no square of the grid so far."""


def is_picture(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data))


def inspect(data: bytes) -> Iterator[Found]:
    # Snipping Tool saved a cropped picture over the start of the whole one, and left the rest (CVE-2023-28303).
    if data.startswith(b"\x89PNG") and data.endswith(_END_OF_PNG) and _length_of_png(data) < len(data):
        yield HiddenContent(HiddenKind.DATA, "what is left of an earlier, larger picture")
    if picture_tags.has_position(data):
        yield HiddenContent(HiddenKind.DATA, POSITION)
    yield from names_among(picture_tags.people_in(data))
    if data.startswith(picture_tags.PNG):
        chunks = list(picture_tags.chunks_of(data))
        if remarks := "\n".join(decoded(chunk.content) for chunk in chunks if chunk.keyword in _REMARKS):
            yield Passage("its properties", remarks)
        if not any(chunk.keyword in ("exif", "raw profile type exif") for chunk in chunks):
            return  # Pillow would decode the whole picture to look for it.
    with suppress(Exception):  # Pillow raises all sorts on a damaged file, which is no matter of privacy.
        yield from _in_properties(data)


def inspect_text(text: str) -> list[HiddenContent]:
    """What is kept by the photos that are written out in a text."""
    return [PLACED_PHOTO] if placed_photos(text) else []


def placed_photos(text: str) -> list[bytes]:
    return list(filter(picture_tags.has_position, _written_out(text)))


def _written_out(text: str) -> Iterator[bytes]:
    """A web page, a drawing and Markdown hold pictures as `data:` addresses, and rich text in hexadecimal."""
    for found in _BASE64.finditer(text):
        letters = re.sub(r"\s|&#10;|%0A", "", found[1])
        yield base64.b64decode(letters[: len(letters) // 4 * 4])
    for found in _HEXADECIMAL.finditer(text) if text.startswith("{\\rtf") else ():
        digits = "".join(found[0].split())
        yield bytes.fromhex(digits[: len(digits) // 2 * 2])


def _length_of_png(data: bytes) -> int:
    at = 8
    while at < len(data) and data[at + 4 : at + 8] != b"IEND":
        at += 12 + int.from_bytes(data[at : at + 4])
    return at + 12


def _in_properties(data: bytes) -> Iterator[Found]:
    from PIL import Image

    with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "TIFF", "WEBP")) as picture:
        exif = picture.getexif()
        with suppress(Exception):  # One damaged property must not hide the others.
            if remarks := "\n".join(filter(None, _remarks(picture, exif))):
                yield Passage("its properties", remarks)
        if (thumbnail := _thumbnail(picture, exif)) and _shows_more(thumbnail, picture):
            yield HiddenContent(HiddenKind.DATA, "a thumbnail from before the cropping or editing")


def _remarks(picture: "Image", exif: "Exif") -> Iterator[str]:
    values = [value for name, value in picture.info.items() if str(name).lower() in _REMARKS]
    for value in (*values, exif.get(_DESCRIPTION, ""), exif.get_ifd(_EXIF).get(_USER_COMMENT, b"")[8:]):
        yield value.replace(b"\0", b"").decode(errors="replace") if isinstance(value, bytes) else str(value)
    yield from (bytes(exif.get(tag, b"")).decode("utf-16-le", "replace").rstrip("\0") for tag in _FROM_WINDOWS)


def _thumbnail(picture: "Image", exif: "Exif") -> "Image | None":
    from PIL import ExifTags, Image

    tags = exif.get_ifd(ExifTags.IFD.IFD1)
    start, length = tags.get(_THUMBNAIL_START, 0), tags.get(_THUMBNAIL_LENGTH, 0)
    data = picture.info.get("exif", b"").removeprefix(b"Exif\0\0")[start : start + length]
    return Image.open(io.BytesIO(data), formats=("JPEG",)).convert("L") if data else None


def _shows_more(thumbnail: "Image", picture: "Image") -> bool:
    """Whether a thumbnail differs from its picture, however it is turned, and with or without bars at its sides."""
    from PIL import Image, ImageChops, ImageStat

    picture.draft("L", thumbnail.size)  # A JPEG is then decoded at an eighth of its size.
    shown = picture.convert("L").resize(_GRID)
    for turned in (thumbnail, *map(thumbnail.transpose, Image.Transpose)):
        scale = min(turned.width / picture.width, turned.height / picture.height)
        width, height = round(picture.width * scale), round(picture.height * scale)
        left, top = (turned.width - width) // 2, (turned.height - height) // 2
        bar = turned.crop((0, 0, left, height) if left > top else (0, 0, width, top))
        has_bars = max(left, top) > 1 and ImageStat.Stat(bar).stddev[0] < 8
        for candidate in (turned, *[turned.crop((left, top, left + width, top + height))] * has_bars):
            if not any(ImageChops.difference(candidate.resize(_GRID), shown).histogram()[_OTHER_SHADE:]):
                return False
    return True
