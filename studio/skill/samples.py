"""A sample of a text or a picture, by which an edited copy of it is known. It is too short to give back any of it."""

import io
import re
import zlib
from contextlib import suppress
from functools import lru_cache
from heapq import nsmallest
from itertools import islice, pairwise, product
from typing import TYPE_CHECKING

from studio.documents.text import decode
from studio.skill.model import SkillFile

if TYPE_CHECKING:
    from PIL.Image import Image

_SIZE, _LEAST_SHARED = 24, 0.4
_MOST_WORDS, _MOST_BYTES, _MOST_PAGES = 20_000, 1_000_000, 10
_WORDED_PART = re.compile(r"word/document|xl/sharedStrings|xl/worksheets/sheet|ppt/slides/slide")
_GRID, _FAINTEST = (6, 4), 4
_PICTURES = ("png", "jpg", "jpeg", "gif", "webp", "bmp", "tif", "tiff")


def sample_of_text(text: str) -> str:
    """Two bytes of each of the lowest checksums of its runs of three words. Records store this, so it never changes."""
    words = [word[0] for word in islice(re.finditer(r"\w+", text), _MOST_WORDS)]
    runs = (" ".join(words[start : start + 3]) for start in range(max(len(words) - 2, bool(words))))
    checksums = nsmallest(_SIZE, {zlib.crc32(run.encode(errors="replace")) for run in runs})
    return "".join(f"{checksum & 0xFFFF:04x}" for checksum in checksums)


def sample_of(file: SkillFile) -> str:
    """Empty for a file that is blank, or cannot be read."""
    with suppress(Exception):  # The parsers raise all sorts on a damaged file.
        data = file.read()
        return _samples_of_picture(data, (0,))[0] if file.suffix in _PICTURES else sample_of_text(_opening_of(data))
    return ""


def samples_when_turned(file: SkillFile) -> list[str]:
    """Its sample and, for a picture, those that it would have had before it was turned."""
    with suppress(Exception):  # Pillow raises all sorts on a damaged file.
        if file.suffix in _PICTURES:
            return _samples_of_picture(file.read(), (0, 90, 180, 270))
    return [sample_of(file)]


def _samples_of_picture(data: bytes, angles: tuple[int, ...]) -> list[str]:
    from PIL import Image

    with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")) as picture:
        picture.draft("L", (600, 400))
        grey = picture.convert("L")
    turned = (grey.rotate(angle, expand=True) for angle in angles)
    return [_sample_of_grid(each.resize((2 * _GRID[0], 2 * _GRID[1]), Image.Resampling.BOX)) for each in turned]


def _sample_of_grid(small: "Image") -> str:
    """A checksum for each cell of a grid, of where in it the picture gets lighter or darker. Even cells have none."""
    sample = ""
    for column, row in product(*map(range, _GRID)):
        a, b, c, d = small.crop((2 * column, 2 * row, 2 * column + 2, 2 * row + 2)).tobytes()
        slopes = [(one - other > _FAINTEST) + 2 * (other - one > _FAINTEST) for one, other in pairwise((a, b, d, c, a))]
        sample += f"{zlib.crc32(bytes([column, row, *slopes])) & 0xFFFF:04x}" * any(slopes)
    return sample


def _opening_of(data: bytes) -> str:
    """The first words as they are stored. Converting a document would take too long for a save."""
    from studio.documents.office.containers import OfficeParts, is_pdf, is_zip

    if is_pdf(data):
        from studio.documents.pdf.document import opened

        with opened(data) as document:
            return "\n".join(page.get_textpage().get_text_range() for page in islice(document, _MOST_PAGES))
    if not is_zip(data):
        return decode(data[:_MOST_BYTES]) or ""
    parts = OfficeParts(data)
    names = sorted(filter(_WORDED_PART.match, parts.names))[:_MOST_PAGES]
    xml = b"".join(parts.read(name)[:_MOST_BYTES] for name in names)
    # Word cuts a paragraph into runs anywhere, and a cell's number for a shared string says nothing.
    xml = re.sub(rb"</(?:\w+:)?(?:p|si|c)>", b" ", re.sub(rb't="s"><v>\d+', b"><v>", xml))
    return re.sub(rb"<[^<>]*>", b"", xml).decode(errors="replace")


def is_like(one: str, other: str) -> bool:
    """Whether two samples come from editions of one text."""
    ours, theirs = _checksums(one), _checksums(other)
    return len(ours & theirs) > _LEAST_SHARED * max(len(ours), len(theirs))


@lru_cache(maxsize=4096)
def _checksums(sample: str) -> frozenset[str]:
    return frozenset(sample[start : start + 4] for start in range(0, len(sample), 4))
