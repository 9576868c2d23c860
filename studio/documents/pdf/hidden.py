"""Text of a PDF that no reader sees: tiny, inkless, the colour of its background, covered, cut off or switched off.

What is drawn where only gives suspects. The page is then drawn with and without those, to see if they make a mark.
"""

import math
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import dropwhile, groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import pypdfium2 as pdfium  # type: ignore[import-untyped]

from studio.documents.model.hidden import SMALLEST_TYPE
from studio.documents.pdf.drawing import (
    FAINTEST,
    THINNEST_COVER,
    Box,
    Colour,
    Drawing,
    DrawnText,
    area,
    box_round,
    characters_of,
    touch,
)

if TYPE_CHECKING:
    from PIL.Image import Image

_MOST_PIXELS = 2400
_MARGIN = 4


class PageImage:
    """A picture of the part of a page that takes in all of `boxes`."""

    def __init__(self, page: Any, boxes: Sequence[Box]) -> None:
        scale = min(2, _MOST_PIXELS / max(*page.get_size(), 1))
        width, height = (math.ceil(side * scale) for side in page.get_size())
        self._page = page
        self._size, self._placing = (width, height), (0, 0, width, height, 0)  # The whole page, to measure on.
        left, top, right, bottom = self.pixels_of(box_round(boxes))
        left, top = max(left - _MARGIN, 0), max(top - _MARGIN, 0)
        self._size = max(min(right + _MARGIN, width) - left, 1), max(min(bottom + _MARGIN, height) - top, 1)
        self._placing = (-left, -top, width, height, 0)

    def pixels_of(self, box: Box) -> tuple[int, int, int, int]:
        """Left, top, right and bottom in the picture, however the page is turned."""
        to_pixel = pdfium.PdfPosConv(self._page, self._placing).to_bitmap
        xs, ys = zip(to_pixel(*box[:2]), to_pixel(*box[2:]), strict=True)
        (left, right), (top, bottom) = (
            [min(max(edge, 0), side) for edge in (min(edges), max(edges) + 1)]
            for edges, side in zip((xs, ys), self._size, strict=True)
        )
        return left, top, right, bottom

    def drawn(self) -> "Image":
        bitmap = pdfium.PdfBitmap.new_native(*self._size, pdfium.raw.FPDFBitmap_BGR)
        bitmap.fill_rect((255, 255, 255, 255), 0, 0, *self._size)
        pdfium.raw.FPDF_RenderPageBitmap(bitmap, self._page, *self._placing, pdfium.raw.FPDF_ANNOT)
        picture: Image = bitmap.to_pil()
        return picture


_PAPER = (255, 255, 255)
_LONGEST_IN_A_LOGO, _LARGEST_LOGO = 10, 10_000
"""In letters, and in square points."""
_LARGEST_PATCH = 100_000
"""In square points. A picture behind text may be of the text's colour, but a larger one is the page's background."""
_BLACK = 40
_look = attrgetter("colour", "covers_below", "may_be_cut")
_MOST_COVERS = 200
"""With more covers than this, drawing the page is quicker than comparing each with each text."""


class Visibility(NamedTuple):
    unseen: set[int]
    """Positions of characters in the page's text."""
    pictured: float
    """The share of the page that pictures take."""
    is_recognised: bool
    """A scan, with the words that a program read from it lying unseen on top or beneath."""
    hides_picture: bool
    """Whether part of a picture is cropped away, or part of a scan is blacked out."""


def visibility_of(page: Any, text_page: Any, drawing: Drawing, redactions: Sequence[Box]) -> Visibility:
    """`redactions` are marked to be taken out, so their words count as unseen whether or not they still show."""
    pictures = [cover.box for cover in drawing.covers if cover.is_picture]
    pictured = sum(map(area, pictures)) / max(math.prod(page.get_size()), 1)
    suspects = _suspects(drawing)
    scan = box_round(pictures) if pictured > 0.5 else None
    read = [text for text in suspects if scan and touch(text.box, scan) and not text.may_be_cut]
    is_recognised = sum(text.colour is None for text in read) > 0.6 * len(drawing.texts)
    if not is_recognised:
        unseen = _unmarked(page, text_page, suspects, is_scan=False)
        is_recognised = bool(read) and len(unseen & {*characters_of(text_page, read)}) > 0.6 * text_page.count_chars()
    if is_recognised:
        boxes = [cover.box for cover in drawing.covers if not cover.is_picture]
        covered = [text for text in read if any(_overlap(text.box, box) for box in boxes)]
        on_scan = set(map(id, read))
        unseen = _unmarked(page, text_page, covered, is_scan=True)
        unseen |= _unmarked(page, text_page, [text for text in suspects if id(text) not in on_scan], is_scan=False)
    elif tiny := _tiny(drawing):
        words = _words_of(text_page, tiny, lambda at: True)
        unseen |= set() if len(words) <= _LONGEST_IN_A_LOGO and _is_in_a_logo(tiny, drawing) else words
    if (
        marked := [text for text in drawing.texts if any(touch(text.box, box) for box in redactions)]
        if redactions
        else []
    ):
        unseen |= {at for at in characters_of(text_page, marked) if _lies_in(text_page.get_charbox(at), redactions)}
    is_blacked_out = scan is not None and _is_blacked_out(drawing, scan)
    return Visibility(unseen, pictured, is_recognised, drawing.has_cropped_picture or (is_blacked_out and not unseen))


def _lies_in(character: Box, boxes: Sequence[Box]) -> bool:
    x, y = (character[0] + character[2]) / 2, (character[1] + character[3]) / 2
    return any(touch((x, y, x, y), box) for box in boxes)


def _is_blacked_out(drawing: Drawing, scan: Box) -> bool:
    """Whether a black box lies on a scan. One with words on it is part of a design."""
    on_top = dropwhile(lambda cover: not cover.is_picture, drawing.covers)
    black = (c.box for c in on_top if c.colour and max(c.colour) < _BLACK and touch(c.box, scan))
    return any(not any(text.colour and touch(text.box, box) for text in drawing.texts) for box in black)


def _tiny(drawing: Drawing) -> list[DrawnText]:
    """The texts too small to read. A full stop is as small, so the size of the type decides."""
    thin = 1.5 * SMALLEST_TYPE
    small = (text for text in drawing.texts if (box := text.box)[3] - box[1] < thin or box[2] - box[0] < thin)
    return [text for text in small if text.type_size() < SMALLEST_TYPE]


def _is_in_a_logo(texts: list[DrawnText], drawing: Drawing) -> bool:
    boxes = [cover.box for cover in drawing.covers] + [path.box for path in drawing.paths]
    shapes = [box for box in boxes if area(box) < _LARGEST_LOGO]
    return all(any(touch(text.box, box) for box in shapes) for text in texts)


def _suspects(drawing: Drawing) -> list[DrawnText]:
    if len(drawing.covers) > _MOST_COVERS:
        return drawing.texts
    alike = {
        colour: [cover for cover in drawing.covers if cover.colour and _is_alike(colour, cover.colour)]
        for colour in {text.colour for text in drawing.texts}
        if colour and not _is_alike(colour, _PAPER)
    }
    patches = [cover for cover in drawing.covers if cover.colour is None and area(cover.box) < _LARGEST_PATCH]
    suspects = []
    # Some programs draw each letter by itself, so a stretch of texts is first compared as one.
    for (colour, covers_below, may_be_cut), stretch in groupby(drawing.texts, _look):
        texts = list(stretch)
        if may_be_cut or colour is None or colour not in alike:
            suspects += texts
        elif covers := drawing.covers[covers_below:] + alike[colour] + patches:
            whole = box_round([text.box for text in texts])
            if near := [cover.box for cover in covers if touch(whole, cover.box)]:
                suspects += [text for text in texts if any(_overlap(text.box, box) for box in near)]
    return suspects


def _overlap(text: Box, cover: Box) -> bool:
    """Whether a cover could hide a text. Merely touching the top or the foot of a line hides nothing."""
    shared = min(text[3], cover[3]) - max(text[1], cover[1])
    return cover[0] < text[2] and text[0] < cover[2] and shared > min((text[3] - text[1]) / 2, THINNEST_COVER)


def _is_alike(one: Colour, other: Colour) -> bool:
    return all(abs(a - b) < FAINTEST for a, b in zip(one, other, strict=True))


def _unmarked(page: Any, text_page: Any, suspects: list[DrawnText], is_scan: bool) -> set[int]:
    """The positions of the suspects' characters that leave no mark or, on a scan, lie on one flat colour."""
    if not suspects:
        return set()
    from PIL import ImageChops, ImageFilter

    view = PageImage(page, [text.box for text in suspects])
    if is_scan:
        marks = view.drawn().filter(ImageFilter.FIND_EDGES)
    else:
        drawn = view.drawn()
        for text in suspects:
            pdfium.raw.FPDFPageObj_SetIsActive(text.raw, False)
        marks = ImageChops.difference(drawn, view.drawn())
        for text in suspects:
            pdfium.raw.FPDFPageObj_SetIsActive(text.raw, True)

    if not marks.getbbox():
        return _words_of(text_page, suspects, lambda at: True)

    def is_unmarked(at: int) -> bool:
        left, bottom, right, top = text_page.get_charbox(at)
        trim = (top - bottom) / 4 * _letter(text_page, at).isalnum()  # A box that is drawn by hand lets the tips show.
        return max(marks.crop(view.pixels_of((left, bottom + trim, right, top - trim))).tobytes(), default=0) < FAINTEST

    return _words_of(text_page, suspects, is_unmarked)


def _letter(text_page: Any, at: int) -> str:
    return chr(min(pdfium.raw.FPDFText_GetUnicode(text_page.raw, at), 0x10FFFF))


def _words_of(text_page: Any, texts: list[DrawnText], is_unseen: Callable[[int], bool]) -> set[int]:
    """The positions of the unseen characters of `texts`, where these amount to something."""
    letter = partial(_letter, text_page)
    hidden = {at for at in characters_of(text_page, texts) if not letter(at).isspace() and is_unseen(at)}
    letters = (at for at in range(min(hidden, default=0), max(hidden, default=-1) + 1) if not letter(at).isspace())
    unseen: set[int] = set()
    for places in (list(run) for is_hidden, run in groupby(letters, hidden.__contains__) if is_hidden):
        said = "".join(map(letter, places))
        is_whole = not (letter(places[0] - 1).isalpha() or letter(places[-1] + 1).isalpha())
        if re.search(r"\w" if is_whole else r"\d|\w{3}", said):  # Small type can lose a letter to rounding.
            unseen.update(range(places[0], places[-1] + 1))
    return unseen
