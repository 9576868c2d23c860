"""The text of a PDF's page in fragments, through PDFium. Its own line breaks are often missing, so none is used."""

import ctypes
import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from studio.documents.pdf.drawing import Box, Drawing
from studio.documents.pdf.layout import Fragment, Gap, Point, TextRun

_WIDE_GAP, _WIDEST_SPACE, _WIDEST_KERN = 1.15, 0.8, 0.12
"""In type sizes. Even justified text seldom has a wide gap."""
_SOFT_HYPHEN = "\ufffe"
"""What PDFium gives for a hyphen at the end of a line, in place of the line break too."""
_WORD = re.compile(rf"[^\s{_SOFT_HYPHEN}]+{_SOFT_HYPHEN}?")
_ORDINARY_WORD = re.compile(r"(?!(.)\1)[A-Za-z][a-z]+[.,]?")


@dataclass
class _Run:
    """A fragment that is still being read."""

    start: int
    end: int
    gap: Gap
    left: float
    tag: int | None


class PageText:
    def __init__(self, text_page: Any, unseen: set[int], drawing: Drawing, tags: Mapping[int, int]) -> None:
        """`tags` gives the number of a table's cell for the id of each piece of marked content in it."""
        self._raw, self._unseen, self._tags = text_page.raw, unseen, tags
        self._rules = sorted(drawing.rules, key=_height)
        self._order = {bytes(text.raw): number for number, text in enumerate(drawing.texts)}
        self._text = _text_of(text_page)
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        self._start_line(0)

    def fragments(self) -> Iterator[Fragment]:
        words = list(self._words())
        types_spaces = self._types_spaces(words)
        line: list[_Run] = []
        for start, end, is_new_object in words:
            gap = self._gap(line[-1], start, is_new_object, types_spaces) if line else Gap.NEW_LINE
            if gap is Gap.NEW_LINE:
                yield from self._closed(line)
                self._start_line(start)
                line = []
            if gap:
                line.append(_Run(start, end, gap, self._turned(self._origin(start))[0], self._tag(start)))
            line[-1].end = end
        yield from self._closed(line)

    def _words(self) -> Iterator[tuple[int, int, bool]]:
        """Each word's span, and whether a new text object draws it. PDFium makes one word of cells that touch."""
        current = None
        for word in _WORD.finditer(self._text):
            last = self._object(word.end() - 1)
            if last == current or _ORDINARY_WORD.fullmatch(word[0]):  # Browsers make an object of each letter.
                yield *word.span(), last != current
                current = last
                continue
            for drawn_by, run in groupby(range(*word.span()), self._object):
                places = list(run)
                yield places[0], places[-1] + 1, drawn_by != current
                current = drawn_by

    def _types_spaces(self, words: list[tuple[int, int, bool]]) -> bool:
        """Whether the page has spaces written in it. TeX and some other programs only move along."""
        sample = list(pairwise(words))[:: len(words) // 100 + 1]
        gaps = [(end, start) for (_, end, _), (start, _, _) in sample if self._text[end:start] == " "]
        return sum(self._is_typed(*gap) for gap in gaps) > len(gaps) / 20

    def _is_typed(self, end: int, start: int) -> bool:
        """Whether a space is written between two words. PDFium passes over one that is an object by itself."""
        before, after = (self._order.get(self._object(at), 0) for at in (end - 1, start))
        return start > end and (after > before + 1 or not pdfium.FPDFText_IsGenerated(self._raw, end))

    def _gap(self, run: _Run, start: int, is_new_object: bool, types_spaces: bool) -> Gap | None:
        left, baseline = self._turned(self._origin(start))
        if abs(baseline - self._baseline) > self._size / 2 or left < run.left - self._size:
            return Gap.NEW_LINE
        if not is_new_object and left - self._turned(self._origin(run.end - 1))[0] < _WIDE_GAP * self._size:
            return None
        width = (left - self._extent(run.end - 1)[1]) / (self._size or 1)
        if width > _WIDE_GAP:
            return Gap.WIDE
        if not is_new_object:
            return None
        is_apart = width > (_WIDEST_KERN if types_spaces else _WIDEST_SPACE) and not self._is_typed(run.end, start)
        return Gap.NARROW if is_apart or self._tag(start) != run.tag else None

    def _start_line(self, at: int) -> None:
        pdfium.FPDFText_GetMatrix(self._raw, at, matrix := pdfium.FS_MATRIX())
        self._angle = math.atan2(matrix.b, matrix.a)
        self._cosine, self._sine = math.cos(self._angle), math.sin(self._angle)
        self._size = self._size_at(at)
        self._baseline = self._turned(self._origin(at))[1]

    def _closed(self, line: list[_Run]) -> Iterator[Fragment]:
        struck = self._struck(line) if line and self._cosine > 0.999 else set()
        start = line[0].start if line else 0
        for run in line:
            last = run.end - 1
            yield Fragment(
                self._pieces(start, run.end, struck),
                run.gap,
                run.left,
                max(self._extent(last)[1], run.left),
                self._baseline,
                max(self._size_at(run.start), self._size_at(last)),  # A bullet or a footnote's mark is often smaller.
                self._is_bold(run.start) and self._is_bold(last),
                self._angle,
                self._origin(run.start),
                run.tag,
            )
            start = run.end

    def _pieces(self, start: int, end: int, struck: set[int]) -> tuple[TextRun, ...]:
        if not (self._unseen or struck):
            return (TextRun(_spelled(self._text[start:end])),)
        runs = groupby(range(start, end), lambda at: (at in self._unseen, at in struck))
        return tuple(TextRun(_spelled("".join(self._text[at] for at in run)), *look) for look, run in runs)

    def _struck(self, line: list[_Run]) -> set[int]:
        """The characters that a thin line runs through. One that runs on past the words is a border."""
        low, high = (bisect_left(self._rules, self._baseline + up * self._size, key=_height) for up in (0.15, 0.5))
        struck: set[int] = set()
        for left, _, right, _ in self._rules[low:high]:
            if line[0].left - self._size < left and right < self._extent(line[-1].end - 1)[1] + 1.5 * self._size:
                places = range(line[0].start, line[-1].end)
                struck.update(at for at in places if left < sum(self._extent(at)) / 2 < right)
        return struck

    def _origin(self, at: int) -> Point:
        pdfium.FPDFText_GetCharOrigin(self._raw, at, self._x, self._y)
        return self._x.value, self._y.value

    def _turned(self, point: Point) -> Point:
        x, y = point
        return x * self._cosine + y * self._sine, y * self._cosine - x * self._sine

    def _extent(self, at: int) -> list[float]:
        """Where a character starts and ends along the line."""
        pdfium.FPDFText_GetLooseCharBox(self._raw, at, box := self._box)
        return sorted((self._turned((box.left, box.bottom))[0], self._turned((box.right, box.top))[0]))

    def _object(self, at: int) -> bytes:
        """The address of the text object that draws a character."""
        return bytes(pdfium.FPDFText_GetTextObject(self._raw, at))

    def _tag(self, at: int) -> int | None:
        if not self._tags:
            return None
        return self._tags.get(pdfium.FPDFPageObj_GetMarkedContentID(pdfium.FPDFText_GetTextObject(self._raw, at)))

    def _size_at(self, at: int) -> float:
        pdfium.FPDFText_GetMatrix(self._raw, at, matrix := pdfium.FS_MATRIX())
        return round(abs(float(pdfium.FPDFText_GetFontSize(self._raw, at))) * math.hypot(matrix.c, matrix.d), 1)

    def _is_bold(self, at: int) -> bool:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._raw, at, name, len(name), None)
        return b"bold" in name.value.lower()


def _text_of(text_page: Any) -> str:
    text, count = str(text_page.get_text_range()), text_page.count_chars()
    if len(text) == count:  # Positions must match, and the faster call leaves some characters out.
        return text
    codes = (min(pdfium.FPDFText_GetUnicode(text_page.raw, at), 0x10FFFF) for at in range(count))
    return "".join(map(chr, codes)).replace("\x02", _SOFT_HYPHEN)


def _height(rule: Box) -> float:
    return (rule[1] + rule[3]) / 2


def _spelled(text: str) -> str:
    paired = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return paired.replace(_SOFT_HYPHEN, "-").replace("\r\n", " ")
