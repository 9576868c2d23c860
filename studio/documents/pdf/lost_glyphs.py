"""Finds the glyphs that a page draws and PDFium leaves out of its text.

It keeps only the first of several spaces. A glyph that passes for a space, as one with the code 32 or a ligature such
as “ti” may, is therefore lost at the start of a word. Only its ink shows that it is there.
"""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from studio.documents.pdf.document import OpenPage
from studio.documents.pdf.drawing import Box, DrawnText, box_round, has_ink, replacements
from studio.documents.pdf.layout import UNREADABLE
from studio.documents.pdf.words import Word, turned

# All in type sizes.
_SPACE_AND_GLYPH, _SPACE, _OVERHANG, _ALIKE = 0.42, 0.22, 0.18, 0.03
_PIXELS_IN_TYPE, _MOST_PIXELS = 12, 2_000
_FAINTEST_INK = 100
"""Out of 255."""
_MOST_OBJECTS = 4
"""How many of the objects after a word are looked at."""


def with_lost_glyphs(words: list[Word], page: OpenPage, text: str) -> list[Word]:
    """The words, with a mark for each such glyph. `text` is the page's."""
    found = list(words)
    for at, end in reversed(list(_gaps(words))):
        before = words[at]
        size, angle = before.source.size, before.source.angle
        after = before.start + len(before.text)
        if text[after : after + 1] != " " or after - 1 in page.visibility.unseen:
            continue
        first, start = before.source.number, before.right + _SPACE * size
        last = words[at + 1].source.number if at + 1 < len(words) else first + _MOST_OBJECTS
        for drawn in page.drawing.texts[first : min(last, first + _MOST_OBJECTS) + 1]:
            left, bottom, right, top = _turned(drawn.box, angle) if angle else drawn.box
            if right < start + _OVERHANG * size:
                continue
            stop = right if end is None else min(right, end - _OVERHANG * size)
            strip = max(left, start), max(bottom, before.baseline), stop, min(top, before.baseline + 0.6 * size)
            if strip[0] < strip[2] and strip[1] < strip[3] and _is_inked(page, drawn, _turned(strip, -angle), size):
                reach = right if end is None or right < end - _OVERHANG * size else end + _OVERHANG * size
                found.insert(at + 1, Word(UNREADABLE, -1, strip[0], reach, before.baseline, before.source))
                break
    return found


def _gaps(words: list[Word]) -> Iterator[tuple[int, float | None]]:
    """Each word with room for a space and a glyph after it, and where the next starts, unless it ends its line."""
    widths = [
        (following.left - word.right) / size if abs(following.baseline - word.baseline) < size else math.inf
        for word, following in pairwise(words)
        for size in [word.source.size]
    ]
    widths += [math.inf] * bool(words)
    for at in [at for at, width in enumerate(widths) if width > _SPACE_AND_GLYPH]:
        if (width := widths[at]) == math.inf:
            yield at, None
        elif abs(width - widths[at - 1]) > _ALIKE < abs(width - widths[at + 1]):  # A justified line's are all alike.
            yield at, words[at + 1].left


def _turned(box: Box, angle: int) -> Box:
    return box_round([(*corner, *corner) for corner in (turned(*box[:2], angle), turned(*box[2:], angle))])


def _is_inked(page: OpenPage, drawn: DrawnText, strip: Box, size: float) -> bool:
    """Whether an object, drawn alone, leaves a mark in a part of the page that has no character."""
    if not drawn.colour or not has_ink(drawn.box) or any(replacements(drawn.raw)):
        return False
    if page.text_page.get_text_bounded(*strip).strip():
        return False
    edges = [ctypes.c_float() for _ in range(4)]
    pdfium.raw.FPDFPageObj_GetBounds(drawn.raw, *edges)
    left, bottom, right, top = (edge.value for edge in edges)
    if drawn.matrix:  # It is drawn by the measures of its form.
        a, b, c, d, e, f = drawn.matrix.get()
        area = a * d - b * c
        undone = pdfium.PdfMatrix().translate(-e, -f).multiply(pdfium.PdfMatrix(d, -b, -c, a))
        strip, size = undone.scale(1 / area, 1 / area).on_rect(*strip), size / abs(area) ** 0.5
    scale = min(_PIXELS_IN_TYPE / size, _MOST_PIXELS / max(right - left, top - bottom))
    if not (raw := pdfium.raw.FPDFTextObj_GetRenderedBitmap(page.page.pdf, page.page, drawn.raw, scale)):
        return False
    bitmap = pdfium.PdfBitmap.from_raw(raw)
    pixels, across, down = bytes(bitmap.buffer), bitmap.width / (right - left), bitmap.height / (top - bottom)
    start, end = (4 * round((x - left) * across) for x in (strip[0], strip[2]))
    rows = range(round((top - strip[3]) * down), round((top - strip[1]) * down))
    opacities = (pixels[row * bitmap.stride + start + 3 : row * bitmap.stride + end : 4] for row in rows)
    return any(max(row, default=0) > _FAINTEST_INK for row in opacities)
