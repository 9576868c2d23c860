"""A page's characters, one for each glyph, with those marked that are drawn but that the file gives no text for.

PDFium takes such a glyph's code for its character, so it may pass for a space, a hyphen or any letter.
"""

import ctypes
import re
from itertools import compress, repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from studio.documents.pdf.drawing import FLATTEST_INK, unchecked
from studio.documents.pdf.layout import UNREADABLE

BREAK = "\ufffe"
"""What PDFium gives for a hyphen at the end of a line, in place of the line break too."""

_CONTEXT = 30
_is_unmapped, _box_of = unchecked(pdfium.FPDFText_HasUnicodeMapError), unchecked(pdfium.FPDFText_GetCharBox)


class Glyphs(NamedTuple):
    text: str
    guessed: list[int]
    """The positions of the characters that are only their glyphs' codes. Old fonts often have those right."""


def glyphs_of(text_page: Any) -> Glyphs:
    text, raw = _text_of(text_page), text_page.raw
    edges = (ctypes.c_double * 4)()
    into_edges = [ctypes.byref(edges, 8 * at) for at in range(4)]

    def has_ink(at: int) -> bool:
        _box_of(raw, at, *into_edges)
        return bool(edges[3] - edges[2] > FLATTEST_INK and edges[1] - edges[0] > FLATTEST_INK)

    places = range(len(text))
    unmapped = list(compress(places, map(_is_unmapped, repeat(raw), places)))
    lost = [at for at in unmapped if text[at].isspace() and has_ink(at)]
    lost += (found.start() for found in re.finditer(BREAK, text) if not pdfium.FPDFText_IsHyphen(raw, found.start()))
    # A ligature such as “ti” is often mapped to a space. The font of a scan's unseen text has a box for every space.
    spaces = [found.start() for found in re.finditer(" ", text)]
    lost += inked if 2 * len(inked := list(filter(has_ink, spaces))) < len(spaces) else ()
    if lost:
        letters = list(text)
        for at in lost:
            letters[at] = UNREADABLE
        text = "".join(letters)
    return Glyphs(text, [at for at in unmapped if text[at].isprintable() and text[at] not in (" ", UNREADABLE)])


def words_round(text: str, at: int) -> str:
    """A few words, to find a character by."""
    start, end = text.rfind(" ", 0, max(at - _CONTEXT, 0)) + 1, text.find(" ", at + _CONTEXT)
    words = text[max(start, at - 2 * _CONTEXT) : min(end if end > 0 else len(text), at + 2 * _CONTEXT)]
    return "".join(letter if letter.isprintable() else UNREADABLE for letter in " ".join(words.split()))


def _text_of(text_page: Any) -> str:
    text, count = str(text_page.get_text_range()), text_page.count_chars()
    if len(text) == count:  # Positions must match, and the faster call leaves some characters out.
        return text
    codes = (min(pdfium.FPDFText_GetUnicode(text_page.raw, at), 0x10FFFF) for at in range(count))
    return "".join(map(chr, codes)).replace("\x02", BREAK)
