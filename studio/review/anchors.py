"""Where a comment or a suggestion belongs: some words with the lines around them, by which they are found again.

Nothing marks the place in the text itself, so any program may edit and move it. If the lines have changed, those most
like them are found first, and then the words within them. Rows and list items may be nearly alike, so an anchor also
knows how like its own the other lines were: a match that one of those could give proves nothing.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from studio.documents.merge.parts import likeness
from studio.documents.text import line_span
from studio.progress import give_way
from studio.review.line_index import RAREST_WORDS, WORD, LineIndex, library_of, lines_of, words_in
from studio.review.parts import TextPart, Texts

_TOKEN = re.compile(rf"{WORD.pattern}|\S")
_LONGEST_CONTEXT = 3000
_MOST_CAREFUL_TOKENS = 1000
_FEWEST_TELLING_WORDS = 6
_ALIKE = 0.5
_ENOUGH = 1.25
"""The least score of a match: one neighbour as it was, and half of the words."""


@dataclass(frozen=True)
class Anchor:
    """Some words of a part's source text. With no words it is the place between two characters."""

    part: TextPart
    quote: str
    before: str = ""
    after: str = ""
    offset: int = 0
    """Where the words started, which decides between places that are alike."""
    twin: float = 0
    """How like their longest line the most similar other line was, from 0 to 1. A better match is none of those."""
    copies: int = 1
    """How many places in the text had the same two neighbouring lines."""
    copy: int = 0
    """Which of those places this was."""
    neighbours: int = 0
    """How many lines were equal to either neighbour. With fewer, another two may have come to look like them."""
    unique: tuple[int, ...] = ()
    """Which words of their longest line were in no other, by their places in alphabetical order."""
    twin_elsewhere: float | None = field(default=None, compare=False)
    copies_elsewhere: int = field(default=0, compare=False)
    """`twin` and `copies` for all other texts together, to which the words may be moved. None if unknown."""


def anchor_at(part: TextPart, text: str, start: int, end: int) -> Anchor:
    """An anchor for `text[start:end]`, with the rest of its lines and the nearest line on either side."""
    first, last = _own_lines(text, start, end)
    lines = lines_of(part, text)
    top, bottom = bisect_left(lines.starts, first), bisect_left(lines.starts, last)
    before = text[lines.starts[top - 1] if top else 0 : start]
    after = text[end : lines.ends[bottom] if bottom < len(lines.ends) else len(text)]
    if len(before) > _LONGEST_CONTEXT:  # Cut between words, so that erasing a word finds all of it.
        before = re.sub(r"^\S{0,200}", "", before[-_LONGEST_CONTEXT:])
    if len(after) > _LONGEST_CONTEXT:
        after = re.sub(r"\S{0,200}\Z", "", after[:_LONGEST_CONTEXT])
    anchor = Anchor(part, text[start:end], before, after, start)
    excerpt = _Excerpt(anchor)
    twin = lines.greatest_likeness(excerpt.longest, range(top, bottom)) if excerpt.longest else 1
    tops = [frame[0] for frame in excerpt.frames(lines)]
    copies, copy = (len(tops), tops.index(top)) if top in tops else (0, 0)
    unique = tuple(n for n, word in enumerate(sorted(excerpt.longest)) if len(lines.holding.get(word, ())) == 1)
    neighbours = excerpt.neighbours(lines)
    return replace(anchor, twin=twin, copies=copies, copy=copy, neighbours=neighbours, unique=unique[:RAREST_WORDS])


def among(anchor: Anchor, texts: Texts) -> Anchor:
    """A new anchor, told what the other texts hold, so that it never takes one of their lines for its own, moved."""
    excerpt = _Excerpt(anchor)
    others = library_of(texts, anchor.part.field)
    own = others.numbers.get(anchor.part, ())
    twin = others.greatest_likeness(excerpt.longest, own)
    parts = others.parts_with(excerpt.landmarks) - {anchor.part}
    copies = sum(len(excerpt.frames(lines_of(part, texts[part]))) for part in parts)
    return replace(anchor, twin_elsewhere=twin, copies_elsewhere=copies)


def among_if_at_home(anchor: Anchor, texts: Texts) -> Anchor:
    """The same for an anchor that was made earlier. If its words have left their text, any of those may be they."""
    home = {anchor.part: texts[anchor.part]} if anchor.part in texts else {}
    spot = locate(anchor, home)
    is_at_home = spot and not spot.may_be_twin and (spot.start < spot.end or not anchor.quote)
    return among(anchor, texts) if is_at_home else anchor


def _destinations(home: TextPart, texts: Texts) -> Iterator[tuple[TextPart, str]]:
    return ((part, text) for part, text in texts.items() if part != home and part.skill and part.field == home.field)


class Spot(NamedTuple):
    """Where an anchor's words are today, or what has taken their place. It is empty if they were deleted."""

    part: TextPart
    start: int
    end: int
    is_undisturbed: bool = True
    """The words next to it are as they were, and there is no doubt that this is the place."""
    lead: str = ""
    trail: str = ""
    """The words that stood before and after the anchor's own, and have been replaced along with them."""
    may_be_twin: bool = False
    """This may be a similar line that was there all along."""


def locate(anchor: Anchor, texts: Texts) -> Spot | None:
    """Where the words are now, in whichever text. None if neither they nor their surroundings can be found."""
    home = anchor.part
    if home in texts and (spot := _unchanged(anchor, texts[home])):
        return spot
    excerpt = _Excerpt(anchor)
    found = list(excerpt.matches(home, texts[home])) if home in texts else []
    if not any(match.is_sure and match.own >= _ALIKE for match in found) and not (home.field and home in texts):
        for part, text in _destinations(home, texts):
            found += excerpt.matches(part, text)
    best = max(found, key=lambda match: match.rank, default=None)
    return best and excerpt.spot_in(best, texts[best.part])._replace(may_be_twin=best.may_be_twin)


def _unchanged(anchor: Anchor, text: str) -> Spot | None:
    """The quick way, for words whose lines and neighbours are as they were and as no others were."""
    if anchor.twin == 1:
        excerpt, lines = _Excerpt(anchor), lines_of(anchor.part, text)
        if anchor.copies > 1 or not excerpt.has_both_neighbours or not excerpt.is_set_as_before(lines):
            return None
    whole, lead = anchor.before + anchor.quote + anchor.after, len(anchor.before)
    expected = max(anchor.offset - lead, 0)
    places = {text.find(whole, expected), text.rfind(whole, 0, expected + len(whole))}
    # Only whole lines, or `5 days` would be found in `15 days`.
    found = [at for at in places if at >= 0 and line_span(text, at, at + len(whole)) == (at, at + len(whole))]
    if not found:
        return None
    at = min(found, key=lambda at: abs(at - expected))
    is_sure = at == expected or text.count(whole) == 1
    return Spot(anchor.part, at + lead, at + lead + len(anchor.quote), is_sure)


def _own_lines(text: str, start: int, end: int) -> tuple[int, int]:
    """The whole lines that some words stand in. Line breaks at their ends do not count."""
    quote = text[start:end]
    start += len(quote) - len(quote.lstrip("\n")) if quote.strip("\n") else 0
    return line_span(text, start, start + len(quote.strip("\n")))


class _Match(NamedTuple):
    """Some lines, perhaps none, that may be what an anchor's own lines have become."""

    part: TextPart
    start: int
    end: int
    own: float
    is_sure: bool
    may_be_twin: bool
    rank: tuple[bool, float, bool, int]


class _Excerpt:
    """An anchor's own lines and their two neighbours, to compare with a text that has changed."""

    def __init__(self, anchor: Anchor) -> None:
        self._anchor, whole = anchor, anchor.before + anchor.quote + anchor.after
        start, end = len(anchor.before), len(anchor.before) + len(anchor.quote)
        first, last = _own_lines(whole, start, end)
        self._text, self._start, self._end = whole[first:last], start - first, end - first
        self._own, self._lines = (
            words_in(self._text),
            [words_in(line) for line in self._text.split("\n") if line.strip()],
        )
        self._above, self._below = words_in(whole[:first]), words_in(whole[last:])
        self.has_both_neighbours = bool(self._above and self._below)
        self.longest = max(self._lines, key=len, default=frozenset[str]())

    @property
    def landmarks(self) -> list[frozenset[str]]:
        """The lines without which a text has no `frames`."""
        is_blurred = self._above in self._lines or self._below in self._lines
        return self._lines[:1] if is_blurred else [words for words in (self._above, self._below) if words]

    def is_set_as_before(self, lines: LineIndex) -> bool:
        """Whether no line like its neighbours has gone, and none have come together, so as to frame a twin."""
        anchor = self._anchor
        return self.neighbours(lines) >= anchor.neighbours and len(self.frames(lines)) == anchor.copies

    def neighbours(self, lines: LineIndex) -> int:
        return sum(len(lines.equal_to.get(words, ())) for words in (self._above, self._below))

    def frames(self, lines: LineIndex) -> list[tuple[int, int]]:
        """Each short stretch, perhaps empty, between lines like the two neighbours. A text's ends count as lines."""
        count, total = len(self._lines), len(lines.words)
        if self._above in self._lines or self._below in self._lines:  # They do not show where its own lines end.
            return [(n, min(n + count, total)) for n in lines.equal_to.get(self._lines[0], ())]
        tops = [n + 1 for n in lines.equal_to.get(self._above, ())] if self._above else [0]
        bottoms = lines.equal_to.get(self._below, []) if self._below else [total]
        nearest = {bottoms[at]: top for top in tops if (at := bisect_left(bottoms, top)) < len(bottoms)}
        return [(top, bottom) for bottom, top in nearest.items() if bottom - top <= 2 * count + 4]

    def matches(self, part: TextPart, text: str) -> Iterator[_Match]:
        give_way()
        lines, anchor, at_home = lines_of(part, text), self._anchor, part == self._anchor.part

        def side(words: frozenset[str], number: int) -> float:
            if not 0 <= number < len(lines.words):
                return float(at_home and not words)
            return 1 if words == lines.words[number] else 0.6 * likeness(words, lines.words[number])

        frames = self.frames(lines)
        are_the_same = len(frames) == anchor.copies and (at_home or not anchor.copies_elsewhere)
        frame = frames[anchor.copy] if are_the_same and frames else None
        has_left = frame and frame[0] == frame[1]
        twin = anchor.twin if at_home else max(anchor.twin, anchor.twin_elsewhere or 0)
        unique = {word for n, word in enumerate(sorted(self.longest)) if n in anchor.unique and at_home}
        have_stayed = not at_home or self.neighbours(lines) >= anchor.neighbours
        for top, bottom in self._stretches(lines) | ({frame} if frame else set()):
            words = frozenset[str]().union(*lines.words[top:bottom])
            if words and words != self._own and words in (self._above, self._below):
                continue
            own, sides = likeness(self._own, words), [side(self._above, top - 1), side(self._below, bottom)]
            best = max((likeness(self.longest, line) for line in lines.words[top:bottom]), default=0)
            held, telling = sides.count(1), (best - twin) / (1 - twin) if best > twin else 0
            is_as_long = bottom - top == len(self._lines)
            is_neighbour = max(likeness(self._above, words), likeness(self._below, words)) > max(own, _ALIKE)
            is_rewritten = (have_stayed or (own == 1 and twin < 1) or not words) and not is_neighbour
            is_rewritten &= is_as_long or min(best, twin) < _ALIKE
            has_key = is_as_long and own >= _ALIKE and not unique.isdisjoint(words)
            if not (held or telling or has_key or own == 1):
                continue
            is_known = bool(
                telling > _ALIKE  # A twin that was edited may have grown a little more alike.
                or (not has_left and (has_key or (held and telling)))
                or ((top, bottom) == frame and held == 2 and is_rewritten)
                or (held and at_home and not self._own and not frames and anchor.copies == 1 and anchor.neighbours <= 2)
            )
            telling = min(telling, own) if own >= _ALIKE else 0
            telling *= 1 if at_home else min(len(self._own) / _FEWEST_TELLING_WORDS, 1) * own
            score = max(3 * telling, has_key) + own / 2 + sum(sides) + 0.3 * (held == 2)
            is_sure = is_known and bool(held or (at_home and own == 1))
            if score >= _ENOUGH and (at_home or own >= _ALIKE or not self._own):
                start = lines.starts[top] if top < len(lines.starts) else len(text)
                start = start if self._own else lines.ends[top - 1] if top else 0
                end = lines.ends[bottom - 1] if bottom > top and self._own else start
                rank = (is_known, score, part.skill == anchor.part.skill, -abs(start - anchor.offset))
                yield _Match(part, start, end, own, is_sure, not is_known, rank)

    def _stretches(self, lines: LineIndex) -> set[tuple[int, int]]:
        count, total, near = len(self._lines), len(lines.words), bisect_left(lines.starts, self._anchor.offset)
        tops = {0, *(n + 1 for n in lines.like(self._above, near)), *(n - count for n in lines.like(self._below, near))}
        tops.update(lines.like(self._lines[0], near) if self._lines else ())
        stretches = set()
        for top in {max(top, 0) for top in tops}:
            reach = range(top, min(top + 2 * count + 4, total))
            bottoms = {top, min(top + count, total), reach.stop if reach.stop == total else top}
            for words, beyond in ((self._below, 0), *((line, 1) for line in self._lines[-1:])):
                bottoms.add(max(reach, key=lambda n: likeness(words, lines.words[n]), default=top - beyond) + beyond)
            stretches |= {(top, bottom) for bottom in bottoms}
        return stretches

    def spot_in(self, match: _Match, text: str) -> Spot:
        quote, is_sure = self._anchor.quote, match.is_sure
        if not self._own:  # A place between lines keeps its distance from the line above.
            gap = self._anchor.before[len(self._anchor.before.rstrip()) :]
            start = match.start + (len(gap) if text.startswith(gap, match.start) else 0)
            return Spot(match.part, start, start + len(quote) * text.startswith(quote, start), is_sure)
        if match.start == match.end:
            rest = self._text[self._end :]
            below = self._anchor.after[len(rest) :]
            trail = rest + below.removesuffix(below.lstrip("\n"))
            return Spot(match.part, match.start, match.end, False, self._text[: max(self._start, 0)], trail)
        start, end, lead, trail = self._span(text[match.start : match.end])
        start, end = start + match.start, end + match.start
        start -= max(-self._start, 0) * text.endswith(quote[: max(-self._start, 0)], 0, start)
        end += len(breaks := quote[len(self._text) - self._start :]) * text.startswith(breaks, end)
        return Spot(match.part, start, end, is_sure and not (lead or trail), lead, trail)

    def _span(self, text: str) -> tuple[int, int, str, str]:
        """What stands between the nearest tokens on either side of the quote that are still there, and what did."""
        first, last = max(self._start, 0), min(self._end, len(self._text))
        if text == self._text:
            return first, last, "", ""
        old, new = list(_TOKEN.finditer(self._text)), list(_TOKEN.finditer(text))
        was, now = ([token[0] for token in tokens] for tokens in (old, new))
        blocks = SequenceMatcher(None, was, now, autojunk=len(old) > _MOST_CAREFUL_TOKENS).get_matching_blocks()
        kept = {old[a + n]: new[b + n] for a, b, count in blocks for n in range(count)}
        earlier, later = [t for t in old if t.start() < first][::-1], [t for t in old if t.end() > last]
        start, end = 0, len(text)
        if left := next(filter(kept.__contains__, earlier), None):
            start = kept[left].start() + min(first, left.end()) - left.start()
        if right := next(filter(kept.__contains__, later), None):
            end = kept[right].end() - (right.end() - max(last, right.start()))
        own = first, last
        first = min([first, *(token.start() for token in takewhile(lambda token: token is not left, earlier))])
        last = max([last, *(token.end() for token in takewhile(lambda token: token is not right, later))])
        lead, trail = self._text[first : own[0]], self._text[own[1] : last]
        # The spaces at either end are the quote's only as far as they were before, whatever a table's padding is now.
        quote, gap = self._text[first:last], text[start:end]
        if not gap.strip():
            start += min(first - len(self._text[:first].rstrip()), len(gap))
            return start, min(start + len(quote), end) if quote.isspace() else start, lead, trail
        start += max(len(gap) - len(gap.lstrip()) - (len(quote) - len(quote.lstrip())), 0)
        end -= max(len(gap) - len(gap.rstrip()) - (len(quote) - len(quote.rstrip())), 0)
        return start, end, lead, trail
