"""Finds the figures and runs of words that a converted document has lost, and the figures that it has gained.

Every reading of the document counts as the result, since what is left out behind a question has been explained. Order
and spacing count for nothing: they are what a converter is meant to change.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from studio.documents.cross_check.plain_reading import COMPARING, Need, PlainReading, StoredText
from studio.documents.model.blocks import Content, Either, Paragraph
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.progress import Progress
from studio.wording import counted, shortened

_MOST_NOTES = 8
_MOST_SEARCHES = 300
_SHORTEST_RUN = 3
_TEXTS_AT_ONCE = 2000
_WORD = re.compile(r"\d+|[^\W\d_]+")
_SMALL_DIGITS = re.compile("[⁰¹²³⁴-⁹]+|[₀-₉]+")
_ADDED = re.compile(r"\^?_?\((?=\d)")
_PADDING = re.compile(r"(?<=\d),(?=\d)|(?<![\d,])0+")
_SEAM = "\x1f"
"""Stands where the format changes, so that digits on both sides may be one figure or two."""


class Difference(NamedTuple):
    """A figure or a run of words that only the original, or only the result, has."""

    words: str
    line: str
    place: str = ""
    is_new: bool = False


def note_differences(
    original: PlainReading, content: Content, questions: QuestionCollector, progress: Progress
) -> None:
    """Adds a note for each place where `content` and the plain reading disagree."""
    restored = (StoredText(text, need=Need.NEVER) for text in questions.restored)
    original = original._replace(texts=[*original.texts, *restored])
    result = _Result(content, original.has_list_numbers, questions.in_symbol_fonts, progress)
    found = list({difference.line: difference for difference in _differences(original, result, progress)}.values())
    for words, line, place, is_new in found[:_MOST_NOTES]:
        at = max(_folded(line).find(words.split()[0]) - 50, 0)
        quoted = f"“{'…' * bool(at)}{shortened(' '.join(line[at:].split()), 160)}”"
        if is_new:
            message = f"The result has the figure {words}, which the original does not seem to have: {quoted}"
        else:
            what = f"The figure {words} is" if words.isdigit() else "Words are"
            message = f"{what} missing from the result. The original says{f', {place}' if place else ''}: {quoted}"
        questions.note("difference", f"{message} Compare the two there.", f"{words}\0{line}")
    if rest := found[_MOST_NOTES:]:
        message = (
            f"The result differs from the original in {counted(len(rest), 'more place')}. Compare them throughout."
        )
        questions.note("difference", message, str(len(rest)))


def _differences(original: PlainReading, result: "_Result", progress: Progress) -> Iterator[Difference]:
    def stored_as(need: Need) -> Counter[str]:
        return _counted([text.text for text in original.texts if text.need is need], progress)

    stored = stored_as(Need.EACH_TIME) | Counter(set(stored_as(Need.ONCE)))
    if lacking := stored - result.counts:
        yield from _lost(original.texts, lacking, result)
    if original.has_every_figure and (new := set(filter(str.isdigit, result.counts.keys() - stored.keys()))):
        yield from result.with_figures(new - stored_as(Need.NEVER).keys())


def _counted(texts: list[str], progress: Progress) -> Counter[str]:
    """How often each word stands in the texts. Counting what lies between spaces first spares most of the work."""
    pieces: Counter[str] = Counter()
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        progress(COMPARING, start, len(texts))
        pieces.update("\n".join(texts[start : start + _TEXTS_AT_ONCE]).split())
    by_count = defaultdict(list)
    for piece, count in pieces.items():
        by_count[count].append(piece)
    words: Counter[str] = Counter()
    for count, same in by_count.items():
        progress(COMPARING, len(texts), len(texts))
        for word in _words(" ".join(same)):
            words[word] = words.get(word, 0) + count
    return words


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _words(text: str) -> list[str]:
    return _WORD.findall(_folded(_SMALL_DIGITS.sub(r" \g<0> ", text.replace("\xad", ""))))


def _run_together(line: str) -> list[str]:
    return _WORD.findall(_folded(_ADDED.sub("", line.replace(_SEAM, "")) if "^(" in line else line.replace(_SEAM, "")))


class _Result:
    """The words of a converted document."""

    def __init__(
        self, content: Content, with_list_numbers: bool, symbols: list[tuple[str, str]], progress: Progress
    ) -> None:
        remarks = [remark for sheet in content.sheets for remark in sheet.remarks]
        paragraphs = list(paragraphs_in([*content.margins, *remarks, *content.blocks]))
        cells = {cell for sheet in content.sheets for row in sheet.rows.values() for cell in row.values()}
        shown = [cell.other if isinstance(cell, Either) else cell for cell in cells]
        self._lines = [*map(_line_of, paragraphs), *shown]
        labels = [paragraph.item.label for paragraph in paragraphs if paragraph.item and with_list_numbers]
        self.counts = _counted(self._lines, progress)
        self.counts.update(_words(" ".join([content.title, *(label for label in labels if isinstance(label, str))])))
        self.counts.update(_WORD.findall(_PADDING.sub("", "\n".join(shown))))
        for line in self._lines:
            if _SEAM in line or "^(" in line or (not line.isascii() and _SMALL_DIGITS.search(line)):
                self.counts.update(Counter(_run_together(line)) - Counter(_words(line)))
        self._add_as_stored(symbols)

    def _add_as_stored(self, symbols: list[tuple[str, str]]) -> None:
        """Counts what is in a symbol font as it is stored too, by itself and within its words: μg is stored as mg."""
        self.counts.update(_words(" ".join(stored for stored, _ in symbols)))
        pairs = (zip(shown, stored, strict=True) for stored, shown in symbols if len(stored) == len(shown))
        codes = {ord(shown): stored for own in pairs for shown, stored in own if shown != stored}
        for line in list(self._lines) if codes else ():
            if (stored := line.translate(codes)) != line:
                self.counts.update(Counter(_words(stored)) - Counter(_words(line)))

    @cached_property
    def _words(self) -> list[str]:
        return _words("\n".join(self._lines))

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(self._words))

    @cached_property
    def letters(self) -> str:
        return "".join(self._words)

    def with_figures(self, new: set[str]) -> Iterator[Difference]:
        for line in self._lines if new else ():
            if (own := new.intersection(_words(line))) and new.intersection(_run_together(line)):
                yield Difference(min(own), line.replace(_SEAM, ""), is_new=True)


def _line_of(paragraph: Paragraph) -> str:
    if not any(span.added or span.when or span.struck for span in paragraph.spans):
        return "".join([span.text for span in paragraph.spans])
    spans = [span._replace(text=" ") if span.added else span for span in paragraph.spans]
    runs = groupby(spans, lambda span: (span.when, span.struck))
    return _SEAM.join("".join(span.text for span in run) for _, run in runs)


def _lost(texts: list[StoredText], lacking: Counter[str], result: _Result) -> Iterator[Difference]:
    """Counts say which words the result is short of. Their neighbours say where."""
    searches = 0
    for text in (text for text in texts if text.need is not Need.NEVER):
        for line in text.text.splitlines():
            words = _words(line)
            for start, end in _runs(words, lacking):
                run, around = words[start:end], words[max(start - 1, 0) : end + 1]
                figure = next(filter(str.isdigit, run), "")
                is_enough = len(run) >= _SHORTEST_RUN or (run == words and len("".join(run)) >= _SHORTEST_RUN)
                if not (figure or is_enough) or (len(around) > 1 and result.pairs.issuperset(pairwise(around))):
                    continue
                if (searches := searches + 1) > _MOST_SEARCHES:
                    return
                if is_enough and "".join(run) not in result.letters:
                    yield Difference(" ".join(run), line, text.place)
                elif figure and (len(around) == 1 or not result.pairs.issuperset(_pairs_with(figure, around))):
                    lacking[figure] -= 1
                    yield Difference(figure, line, text.place)


def _runs(words: list[str], lacking: Counter[str]) -> Iterator[tuple[int, int]]:
    start = 0
    for is_lacking, run in groupby(words, lambda word: lacking[word] > 0):
        end = start + len(list(run))
        if is_lacking:
            yield start, end
        start = end


def _pairs_with(figure: str, words: list[str]) -> list[tuple[str, str]]:
    return [pair for pair in pairwise(words) if figure in pair]
