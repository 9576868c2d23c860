"""Puts the words of a PDF's page in lines and fragments, by where they lie. PDFium's own breaks are often wrong."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from studio.documents.model.blocks import MARKS
from studio.documents.model.symbols import tick_box
from studio.documents.pdf import bidi
from studio.documents.pdf.annotations import Annotation, AnnotationKind
from studio.documents.pdf.document import OpenPage
from studio.documents.pdf.drawing import Box, touch
from studio.documents.pdf.fractions import with_fractions
from studio.documents.pdf.layout import Fragment, Gap, TextRun
from studio.documents.pdf.lines import from_left, in_lines, insert_words, with_strays_put_back
from studio.documents.pdf.lost_glyphs import with_lost_glyphs
from studio.documents.pdf.tables.tagged import Tags
from studio.documents.pdf.ticks import drawn_ticks
from studio.documents.pdf.words import PageWords, Word, turned

# All in type sizes.
_WIDE_GAP, _WIDEST_SPACE, _WIDEST_KERN, _TOUCHING = 1.15, 0.8, 0.12, 0.04
_WIDEST_JUSTIFIED, _WIDER_THAN_A_SPACE = 3.5, 0.4
_FURTHEST_FROM_LABEL = 40

_LONGEST_SHIFTED = 24
_CURRENCY, _AMOUNT = re.compile(r"[$£€¥](?!\S)"), re.compile(r"(?!(?:19|20)\d\d$)\(?[-−]?\d[\d,.]*\)?|[-–—]")
_LIGATURE = re.compile("[\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc]")
_ACCENTED = re.compile(".[\u0300-\u036f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_OVER_WORDS = (AnnotationKind.LINK, AnnotationKind.STRIKE)
_FIELDS = (AnnotationKind.FIELD, AnnotationKind.TICK_BOX)
_TYPED_TICKS = {*"xX✓✔✗✘✕✖×"}
_left = attrgetter("left")


class PageText:
    def __init__(self, page: OpenPage, tags: Tags) -> None:
        self._words = PageWords(page.text_page, page.drawing, bool(tags.cells or tags.headings))
        self._tags, self._unseen = tags, page.visibility.unseen
        self._uprights = sorted(page.drawing.uprights)
        self._marks = [note for note in page.annotations if note.kind in _OVER_WORDS]
        self._has_right_to_left = bool(bidi.RIGHT_TO_LEFT.search(self._words.text))
        self.is_mirrored = bidi.is_right_to_left(self._words.text)
        """Whether the page is read from right to left. Its fragments are then placed as if in a mirror."""
        words = list(self._words)
        self._signs = _signs_by_column(words) if _CURRENCY.search(self._words.text) else {}
        self._types_spaces = self._has_typed_spaces(words)
        words = with_lost_glyphs(words, page, self._words.text)
        words, rules = with_fractions(words, page.drawing.rules, self._unseen)
        self._rules = sorted(rules, key=_height)
        self._lines = with_strays_put_back(in_lines(words))
        self.loose_notes = [note for note in page.annotations if not self._placed(note)]
        """The annotations that did not become part of a line."""
        fields = [note.box for note in page.annotations if note.kind in _FIELDS]
        signs = (sign for sign in drawn_ticks(page.drawing.paths) if not any(touch(sign.box, box) for box in fields))
        self.drawn_ticks = sum(map(self._placed, signs))
        has_fraction = len(rules) < len(page.drawing.rules) or any(map(self._has_fraction, self._lines))
        self.first_guess = self._words.first_guess(self._unseen)
        self.has_equation = has_fraction or self._words.has_maths_font()

    def fragments(self) -> Iterator[Fragment]:
        for above, line in pairwise([[], *self._lines]):
            if self._has_right_to_left and any(bidi.RIGHT_TO_LEFT.search(word.text) for word in line):
                yield from self._closed(self._parted_both_ways(line))
            else:
                for part in from_left(line):
                    yield from self._closed(self._parted(part, above))

    def _placed(self, note: Annotation) -> bool:
        """Puts a field's value or a tick box in the line of the words beside it, which say what it means."""
        if note.kind not in (*_FIELDS, AnnotationKind.DRAWN_TICK):
            return False
        left, bottom, right, top = note.box
        level = [
            (max(word.left - right, left - word.right), number, word)
            for number, line in enumerate(self._lines)
            if not line[0].source.angle and bottom - line[0].source.size / 2 < line[0].baseline < top
            for word in line
        ]
        if not level:
            return False
        distance, number, label = min(level, key=lambda found: (found[0], found[1]))
        if distance > _FURTHEST_FROM_LABEL * label.source.size:
            return False
        if note.kind is AnnotationKind.DRAWN_TICK and label.left < (left + right) / 2 < label.right:
            if label.text not in _TYPED_TICKS:
                return False
            self._lines[number].remove(label)
            note = note._replace(text=tick_box(True))
        text = " ".join(note.text.split())
        right = min(right, left + len(text) * label.source.size / 2) if note.kind is AnnotationKind.FIELD else right
        line = self._lines[number]
        value = Word(text, -1, left, right, label.baseline, label.source._replace(content_id=-1))
        value.is_field = text not in MARKS
        insert_words([value], line)
        return True

    def _has_fraction(self, line: list[Word]) -> bool:
        """Whether a fraction's bar follows an equals sign."""
        signs = (word for word in line if word.text[-1] == "=") if self._rules else ()
        return any(
            0 < left - sign.right < sign.source.size
            for sign in signs
            for left, *_ in self._rules_through(sign.baseline, sign.source.size)
        )

    def _rules_through(self, baseline: float, size: float) -> list[Box]:
        low, high = (bisect_left(self._rules, baseline + up * size, key=_height) for up in (0.15, 0.5))
        return self._rules[low:high]

    def _has_typed_spaces(self, words: list[Word]) -> bool:
        """Whether the page has spaces written in it. TeX and some other programs only move along."""
        sample = (words[at : at + 2] for at in range(0, len(words) - 1, len(words) // 40 + 1))
        pairs = [(a, b) for a, b in sample if self._words.text[a.start + len(a.text) : b.start] == " "]
        return sum(self._is_typed(*pair) for pair in pairs) > len(pairs) / 20

    def _is_typed(self, before: Word, word: Word) -> bool:
        """Whether a space is written between two words. PDFium passes over one that is an object by itself."""
        return word.source.number > before.source.number + 1 or self._words.is_typed(before.start + len(before.text))

    def _parted(self, line: list[Word], above: list[Word]) -> list[tuple[Gap, list[Word]]]:
        """A line's words in fragments, with the gap before each. It also settles which words follow a space."""
        parts = [(Gap.NEW_LINE, [line[0]])]
        is_justified = None
        signs = _signs_set_left(line) if self._signs else ()
        for before, word in pairwise(line):
            size = word.source.size
            width = (word.left - before.right) / (size if size > before.source.size else before.source.size)
            gap, word.spaced = None, True
            if signs and id(before) in signs and self._is_in_one_cell(before, word):
                word.spaced = False
            elif signs and (id(word) in signs or (width > _WIDER_THAN_A_SPACE and _AMOUNT.fullmatch(before.text))):
                gap = Gap.WIDE
            elif width > _WIDE_GAP:
                is_justified = _is_justified(line, above) if is_justified is None else is_justified
                gap = None if is_justified else Gap.WIDE
            elif self._uprights and width > _WIDEST_KERN and self._is_ruled_off(before, word):
                gap = Gap.WIDE
            elif word.source is not before.source or word.start < 0 or before.start < 0:
                word.spaced = self._is_spaced(before, word, width)
                if self._tags.cells.get(word.source.content_id) != self._tags.cells.get(before.source.content_id):
                    gap = Gap.NARROW
                elif width > (_WIDEST_KERN if self._types_spaces and before.start >= 0 else _WIDEST_SPACE):
                    is_alike = word.source.size == before.source.size or width > _WIDEST_SPACE / 2
                    gap = Gap.NARROW if is_alike and not self._is_typed(before, word) else None
            if gap:
                parts.append((gap, [word]))
            else:
                parts[-1][1].append(word)
        return parts

    def _is_in_one_cell(self, sign: Word, amount: Word) -> bool:
        """Not if a line or tags part them, or if the signs differ from row to row, and so are a column of their own."""
        one, other = (self._tags.cells.get(word.source.content_id) for word in (sign, amount))
        return one == other and len(self._signs.get(round(sign.left), ())) < 2 and not self._is_ruled_off(sign, amount)

    def _is_ruled_off(self, before: Word, word: Word) -> bool:
        """Whether the side of a cell runs between two words."""
        low, high = (bisect_left(self._uprights, (x,)) for x in (before.right - 1, word.left))
        foot, head = word.baseline, word.baseline + 0.7 * word.source.size
        return not word.source.angle and any(b <= foot and head < t for _, b, _, t in self._uprights[low:high])

    def _is_spaced(self, before: Word, word: Word, width: float) -> bool:
        end = before.start + len(before.text)
        if min(before.start, word.start) < 0 or (end < word.start <= end + 2 and self._words.is_typed(end)):
            return width > -_TOUCHING or word.start <= end + 1
        if self._words.text[end : word.start] == " " or word.source.number == before.source.number + 2:
            return width > _TOUCHING
        is_spaced_out = end == word.start and len(before.text) == len(word.text) == 1
        return width > _WIDEST_KERN and not is_spaced_out

    def _parted_both_ways(self, line: list[Word]) -> list[tuple[Gap, list[Word]]]:
        """As `_parted`, for a line with right-to-left letters. It is put together again from where each one lies."""
        glyphs = _glyphs([letter for word in line for letter in self._words.letters(word)])
        parts: list[tuple[Gap, list[list[Word]]]] = [(Gap.NEW_LINE, [glyphs[0]])]
        cells, reach = self._tags.cells, glyphs[0][0].right
        for (before, *_), glyph in pairwise(glyphs):
            letter = glyph[0]
            width, reach = (letter.left - reach) / letter.source.size, max(reach, letter.right)
            is_new_cell = cells.get(letter.source.content_id) != cells.get(before.source.content_id)
            if is_new_cell or width > _WIDE_GAP:
                parts.append((Gap.WIDE if width > _WIDE_GAP else Gap.NARROW, []))
            elif width > _WIDEST_KERN or (width > -_TOUCHING and self._has_space_between(before, letter)):
                parts[-1][1].append([replace(letter, text=" ")])
            parts[-1][1].append(glyph)
        return [(gap, self._as_read(part)) for gap, part in parts]

    def _has_space_between(self, one: Word, other: Word) -> bool:
        return abs(one.start - other.start) == 2 and self._words.is_typed(min(one.start, other.start) + 1)

    def _as_read(self, glyphs: list[list[Word]]) -> list[Word]:
        seen = "".join(glyph[0].text[0] for glyph in glyphs)
        letters = [letter for at in bidi.reading_order(seen, self.is_mirrored) for letter in glyphs[at]]
        said = bidi.with_brackets_facing("".join(letter.text[0] for letter in letters))
        for at, letter in enumerate(letters):
            letter.text, letter.spaced = said[at] + letter.text[1:], at > 0 and said[at - 1] == " "
        letters[0].spaced = True
        return [letter for letter in letters if letter.text != " "]

    def _closed(self, parts: list[tuple[Gap, list[Word]]]) -> Iterator[Fragment]:
        if self.is_mirrored:
            gaps = [Gap.NEW_LINE, *(gap for gap, _ in parts[:0:-1])]
            parts = list(zip(gaps, (words for _, words in reversed(parts)), strict=True))
        marks = self._marks_on([word for _, words in parts for word in words]) if self._rules or self._marks else []
        for gap, words in parts:
            first = main = words[0]
            left, right, lead = first.left, first.right, first.right - first.left
            if len(words) > 1:
                left, right = min(map(_left, words)), max(word.right for word in words)
                main = _find_shifted(words)
                lead = _first_word_width(words)
            first.spaced = gap is not Gap.NEW_LINE and (first.spaced or self.is_mirrored)
            source, x = main.source, right if self.is_mirrored else left
            yield Fragment(
                self._pieces(words, marks),
                gap,
                -right if self.is_mirrored else left,
                -left if self.is_mirrored else right,
                main.baseline,
                source.size,
                source.font.bold and words[-1].source.font.bold,
                source.angle,
                turned(x, main.baseline, -source.angle) if source.angle else (x, main.baseline),
                self._tags.cells.get(source.content_id),
                source.content_id in self._tags.headings,
                lead,
                first.source.font.bold,
            )

    def _marks_on(self, line: list[Word]) -> list[tuple[float, float, str]]:
        """Where each link on a line starts and ends, and its address. One with no address strikes words out."""
        main = max(line, key=lambda word: word.source.size) if len(line) < 4 else max(line, key=lambda w: len(w.text))
        size, angle, marks = main.source.size, main.source.angle, []
        for note in self._marks:
            (left, right), (bottom, top) = map(
                sorted, zip(turned(*note.box[:2], angle), turned(*note.box[2:], angle), strict=True)
            )
            if bottom < main.baseline + size / 3 < top:
                marks.append((left, right, note.text))
        if not angle and (
            rules := self._rules_through(main.baseline, size)
        ):  # A line that runs on past the words is a border.
            start, end = min(map(_left, line)) - size, max(word.right for word in line) + 1.5 * size
            marks += [(left, right, "") for left, _, right, _ in rules if start < left and right < end]
        return marks

    def _pieces(self, words: list[Word], marks: list[tuple[float, float, str]]) -> tuple[TextRun, ...]:
        if not (self._unseen or marks or any(word.shift or word.start < 0 for word in words)):
            return (TextRun(_spelled("".join([" " + word.text if word.spaced else word.text for word in words]))),)
        runs: list[TextRun] = []
        for word in words:
            looks = list(self._looks(word, marks))
            if word.spaced:
                runs.append(runs[-1].space_before(looks[0]) if runs else TextRun(" "))
            runs += looks
        return tuple(
            TextRun(_spelled("".join(run.text for run in same)), *look) for look, same in groupby(runs, lambda r: r[1:])
        )

    def _looks(self, word: Word, marks: list[tuple[float, float, str]]) -> Iterator[TextRun]:
        """A word in runs, since part of it may be hidden, struck out or linked."""
        marks = [mark for mark in marks if mark[0] < word.right and word.left < mark[1]]
        if word.start < 0:
            yield TextRun(word.text, is_field=word.is_field)
        elif not marks and self._unseen.isdisjoint(range(word.start, word.start + len(word.text))):
            yield TextRun(word.text, shift=word.shift)
        else:
            stem = word.text.rstrip(".,;)")
            for character, letter in zip(word.text, self._words.letters(word), strict=True):
                over = [address for left, right, address in marks if left < (letter.left + letter.right) / 2 < right]
                is_stop = character in ".,;" and letter.start == word.start + len(word.text) - 1
                link = "" if is_stop else max(over, default="")
                link = "" if letter.start >= word.start + len(stem) and link.endswith(stem) else link
                yield TextRun(character, letter.start in self._unseen, "" in over, link, word.shift)


def _signs_by_column(words: list[Word]) -> dict[int, set[str]]:
    signs: dict[int, set[str]] = {}
    for word in words:
        if not word.text.strip("$£€¥"):
            signs.setdefault(round(word.left), set()).add(word.text)
    return signs


def _signs_set_left(line: list[Word]) -> set[int]:
    """The ids of the currency signs that stand far to the left of their amounts, as accountants set them."""
    places = [at for at, word in enumerate(line) if _CURRENCY.fullmatch(word.text)]
    if not places or not all(at + 1 < len(line) and _AMOUNT.fullmatch(line[at + 1].text) for at in places):
        return set()

    def gap_before(at: int) -> float:
        return (line[at].left - line[at - 1].right) / line[at].source.size

    after_figures = (at for at in places if at and line[at - 1].text[-1].isdigit())
    if any(gap_before(at) < _WIDER_THAN_A_SPACE for at in after_figures):  # As in “120 €”.
        return set()
    return {id(line[at]) for at in places} if any(gap_before(at + 1) > _WIDE_GAP for at in places) else set()


def _is_justified(line: list[Word], above: list[Word]) -> bool:
    """Whether a line's wide gaps are only spaces that were stretched, all alike, to reach the margin."""
    spaces = _spaces_in(line)
    if not spaces or max(spaces) > min(spaces) + _WIDEST_KERN:
        return False
    if len(spaces) > 1 and max(spaces) < _WIDEST_JUSTIFIED and 2 * sum(w.text[0].islower() for w in line) > len(line):
        return True
    if len(above) < 3 or not (line[0].text[0].islower() and line[-1].text[0].isalpha()):
        return False
    is_flush = abs(above[0].left - line[0].left) < 1 and abs(above[-1].right - line[-1].right) < 1
    is_next = 0 < above[0].baseline - line[0].baseline < 1.6 * line[0].source.size
    return is_flush and is_next and (max(_spaces_in(above), default=0) < _WIDE_GAP or _is_justified(above, []))


def _spaces_in(line: list[Word]) -> list[float]:
    gaps = ((word.left - before.right) / word.source.size for before, word in pairwise(line))
    return [gap for gap in gaps if gap > _WIDEST_KERN]


def _find_shifted(words: list[Word]) -> Word:
    """Marks the words that are raised or lowered, and returns one that is in the fragment's main type."""
    first = words[0]
    if all(word.source is first.source for word in words):
        return first
    plain = [word for word in words if any(map(str.isalnum, word.text))] or words
    main = max(plain, key=lambda word: (word.source.size, len(word.text)))

    def shift(word: Word) -> int:
        rise = (word.baseline - main.baseline) / main.source.size
        if word.source.size < 0.9 * main.source.size:
            return (rise > 0.15) - (rise < -0.07)
        return (rise > 0.2) - (rise < -0.2) if word.text[0].isalnum() and not word.spaced else 0

    for direction, same in groupby(words, shift):
        run = list(same)
        if direction and sum(len(word.text) for word in run) <= _LONGEST_SHIFTED:
            for word in run:
                word.shift = direction
    return main


def _first_word_width(words: list[Word]) -> float:
    end = next((at for at, word in enumerate(words) if at and word.spaced), len(words))
    return sum(word.right - word.left for word in words[:end])


def _glyphs(letters: Sequence[Word]) -> list[list[Word]]:
    """Letters from left to right. A ligature's letters stay together, and a vowel sign follows its letter."""
    signs = [letter for letter in letters if unicodedata.combining(letter.text[0])]
    bases = [letter for letter in letters if not unicodedata.combining(letter.text[0])]
    glyphs = [list(same) for _, same in groupby(bases or signs, attrgetter("left", "right"))]
    for glyph in glyphs:
        if len(glyph) > 1 and bidi.is_reversed_ligature([letter.text for letter in glyph]):
            glyph.reverse()
    glyphs.sort(key=lambda glyph: glyph[0].left + glyph[0].right)
    for sign in signs if bases else ():
        middle = (sign.left + sign.right) / 2
        min(glyphs, key=lambda glyph: max(glyph[0].left - middle, middle - glyph[0].right)).append(sign)
    return glyphs


def _height(rule: Box) -> float:
    return (rule[1] + rule[3]) / 2


def _spelled(text: str) -> str:
    if text.isascii():
        return text
    if _SURROGATE.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _ACCENTED.sub(lambda found: unicodedata.normalize("NFC", found[0]), text)
    return _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
