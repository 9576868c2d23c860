"""The places at which a document can be split into skills, and the sections that result."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import accumulate, dropwhile, pairwise

from studio.documents.gaps import has_gap
from studio.documents.markdown.tree import plain_words
from studio.documents.model.renderer import RenderedBlock
from studio.skill.chapter_titles import comparable, hidden_likeness, topic_in
from studio.skill.redaction import hidden_topic, topic_key
from studio.skill.source_record import ChapterKey
from studio.topics.vocabulary import ENGLISH, Vocabulary, vocabulary_for

_ALIKE_IF_HIDDEN, _WORTH_OF_A_PLACE = 0.6, 0.2
_LINES_ON_A_COVER = 6
_LONGEST_SHARED_OPENING = 2_000
_MOST_OF_A_DOCUMENT = 0.8
_RANK_OF_BOLD = 99
_WORD = re.compile(r"[^\W\d_]+")
_TYPED_TITLE = re.compile(r"\\?# ?[A-ZÀ-Þ]\w*(?: [\w&’'-]+){1,7}")


@dataclass(frozen=True)
class SplitPoint:
    """A heading, or a line in bold, at which a new skill could start."""

    id: str
    title: str
    level: int
    """From 1 for the highest headings. 0 for a line that only looks like one."""
    position: int
    """Its index among the document's blocks."""


@dataclass(frozen=True)
class Section:
    """The blocks from one split to the next. For the start of the document, `key` and `title` are empty."""

    key: str
    """The id of the split point at which it starts."""
    title: str
    parts: tuple[RenderedBlock, ...]
    opening: tuple[RenderedBlock, ...] = ()
    """The document's short opening, which holds for all of its sections."""
    starts_part: bool = False
    """A heading with no text of its own stood before it, as that of a part does before its chapters."""

    @property
    def size(self) -> int:
        return sum(len(part.markdown) for part in self.parts)


def title_and_rest(parts: Sequence[RenderedBlock]) -> tuple[str, Sequence[RenderedBlock]]:
    """The title, if a heading at the start or on the cover stands above all others, and the other blocks."""
    for position, first in enumerate(parts[:_LINES_ON_A_COVER]):
        if first.heading:
            rest = [*parts[:position], *parts[position + 1 :]]
            others = [part.heading for part in rest if part.heading]
            is_title = min(others) > first.heading if others else position == 0
            return (plain_words(first.markdown), rest) if is_title else ("", parts)
    return "", parts


def subtitle_of(parts: Sequence[RenderedBlock]) -> str:
    """The heading that comes straight after the title, if it too stands above all others beyond the cover."""
    title, rest = title_and_rest(parts)
    at = next((position for position, part in enumerate(rest) if part.heading), None)
    if not title or at is None or not parts[at].heading:
        return ""
    beyond = (part.heading for part in dropwhile(lambda part: part.heading, rest[at:]) if part.heading)
    return plain_words(rest[at].markdown) if min(beyond, default=0) > rest[at].heading else ""


def split_points(parts: Sequence[RenderedBlock]) -> list[SplitPoint]:
    levels = [0, *sorted({part.heading for part in parts} - {0})]
    seen: Counter[str] = Counter()
    places = []
    for position, part in enumerate(parts):
        if part.heading or part.bold or _is_typed_title(part):
            title = plain_words(part.markdown)
            title = title.removeprefix("#").strip() if _is_typed_title(part) else title
            topic = topic_key(title)
            seen[topic] += 1
            places.append(SplitPoint(f"{topic}#{seen[topic]}", title, levels.index(part.heading), position))
    return places


def _is_typed_title(part: RenderedBlock) -> bool:
    """Whether it is a chapter's title that came from Markdown as a plain line, with its mark still on."""
    return not (part.heading or part.bold) and bool(_TYPED_TITLE.fullmatch(part.markdown))


def match_split_points(keys: Iterable[str], places: Sequence[SplitPoint]) -> dict[str, SplitPoint]:
    """The split point for each key, even if its heading has since been reworded a little or lost its formatting."""
    free, keys = {place.id: place for place in places}, list(keys)
    spelled = {comparable(key): key for key in free} if any(map(has_gap, keys)) else {}
    found = {key: free.pop(own) for key in keys if (own := spelled.get(comparable(key), key)) in free}
    for key in (key for key in keys if not has_gap(key)):
        if key not in found and (close := get_close_matches(plain_words(key), free, n=1, cutoff=0.8)):
            found[key] = free.pop(close[0])
    return found | _reworded_while_hidden(keys, found, list(free.values()))


def _reworded_while_hidden(
    keys: Sequence[str], found: Mapping[str, SplitPoint], free: Sequence[SplitPoint]
) -> dict[str, SplitPoint]:
    """Little is known of a hidden title's words, so a heading's level counts too, and what it follows."""
    levels = {place.level for place in found.values()} or {place.level for place in free}
    peers = sorted((p for p in (*found.values(), *free) if p.level in levels), key=lambda place: place.position)
    following = dict(pairwise([None, *peers]))
    scores = {}
    for before, key in pairwise(["", *keys]):
        for place in free if has_gap(key) and key not in found else ():
            fit = (place is following.get(found.get(before))) - (place.level not in levels)
            scores[key, place] = hidden_likeness(topic_in(key), topic_in(place.id)) + fit * _WORTH_OF_A_PLACE
    pairs: dict[str, SplitPoint] = {}
    for key, place in sorted(scores, key=lambda pair: -scores[pair]):
        if scores[key, place] >= _ALIKE_IF_HIDDEN and place not in pairs.values():
            pairs.setdefault(key, place)
    return pairs


def chapter_splits(parts: Sequence[RenderedBlock], vocabulary: Vocabulary) -> list[SplitPoint]:
    """Where a document's chapters start, if it has several and most name a subject."""
    places = split_points(parts)
    chapters = [p for p in places if p.level == 1 or _is_typed_title(parts[p.position])] or places
    sizes = list(accumulate((len(part.markdown) for part in parts), initial=0))
    for level in range(1, max((place.level for place in places), default=0)):
        # One heading over nearly everything is a second title, and the chapters are under it.
        bounds = pairwise([*(place.position for place in chapters), len(parts)])
        for start, end in [(a, b) for a, b in bounds if sizes[b] - sizes[a] > sizes[-1] * _MOST_OF_A_DOCUMENT]:
            chapters += [inner for inner in places if inner.level == level + 1 and start < inner.position < end]
        chapters.sort(key=lambda place: place.position)
    subjects = [place for place in chapters if not vocabulary.is_generic(place.title)]
    return chapters[chapters.index(subjects[0]) :] if len(subjects) >= max(2, len(chapters) / 2) else []


def sections(parts: Sequence[RenderedBlock], splits: Collection[SplitPoint]) -> list[Section]:
    """Cuts a document at `splits`. A short opening goes into every section, and a bare heading into the next."""
    ordered = sorted(splits, key=lambda place: place.position)
    opening = tuple(parts[: ordered[0].position] if ordered else parts)
    is_short = sum(len(part.markdown) for part in opening) <= _LONGEST_SHARED_OPENING
    is_generic = vocabulary_for(ENGLISH).is_generic  # As when the sources of stored skills were cut.
    is_introduction = is_short and all(is_generic(plain_words(part.markdown)) for part in opening if part.heading)
    is_shared = bool(ordered) and (_is_bare(opening) or (is_introduction and len(ordered) > 1))
    found = [] if is_shared else [Section("", "", opening)]
    shared = tuple(map(_as_label, opening)) if is_shared else ()
    carried: tuple[RenderedBlock, ...] = ()
    for place, following in pairwise([*ordered, None]):
        assert place
        own = tuple(parts[place.position : following.position if following else None])
        if following and _is_bare(own):
            carried += tuple(map(_as_label, own))
        else:
            found.append(Section(place.id, place.title, (*carried, *own[1:]), shared, bool(carried)))
            carried = ()
    return found


def chapter_at(key: ChapterKey, chapters: Iterable[Section], given_away: Iterable[ChapterKey]) -> Section | None:
    """The chapter or section that `key` leads to, less the sections within it that are `given_away`."""
    chapter = next((chapter for chapter in chapters if chapter.key == key[0]), None)
    if not chapter or (own := _extent(chapter.parts, key[1:])) is None:
        return None
    inner = (other for other in given_away if other[: len(key)] == key and other != key)
    cuts = [extent for other in inner if (extent := _extent(chapter.parts, other[1:])) is not None]
    gone = {position for extent in cuts for position in range(extent.start - 1, extent.stop)}
    title = plain_words(chapter.parts[own.start - 1].markdown) if key[1:] else chapter.title
    return replace(chapter, title=title, parts=tuple(chapter.parts[at] for at in own if at not in gone))


def chapters_within(chapters: Sequence[Section], text: str) -> list[str]:
    """The keys of the chapters that `text` has: their title on a line, and most of their words in their order."""
    if not chapters:
        return []
    lines = {tuple(_WORD.findall(line.casefold())) for line in text.splitlines()}
    pairs = set(pairwise(_WORD.findall(text)))

    def is_within(chapter: Section) -> bool:
        own = set(pairwise(_WORD.findall(" ".join(part.markdown for part in chapter.parts))))
        return tuple(_WORD.findall(chapter.title.casefold())) in lines and 2 * len(own & pairs) > len(own)

    return [chapter.key for chapter in chapters if is_within(chapter)]


def _extent(parts: Sequence[RenderedBlock], topics: Sequence[str]) -> range | None:
    """The positions of the blocks under the heading that `topics` lead down to."""
    extent = range(len(parts))
    for topic in topics:
        highest_last = sorted((at for at in extent if rank(parts[at])), key=lambda at: (-rank(parts[at]), -at))
        headings = {topic_key(plain_words(parts[at].markdown)): at for at in highest_last}
        if (same := closest_topic(topic, headings, 0.8)) is None:
            return None
        start = headings[same]
        ends = (at for at in range(start + 1, extent.stop) if 0 < rank(parts[at]) <= rank(parts[start]))
        extent = range(start + 1, next(ends, extent.stop))
    return extent


def closest_topic(topic: str, topics: Collection[str], cutoff: float) -> str | None:
    """Either may be hidden."""
    if same := next((other for other in topics if hidden_topic(other) == hidden_topic(topic)), None):
        return same
    if has_gap(topic):
        alike = (other for other in topics if hidden_likeness(topic, other) >= _ALIKE_IF_HIDDEN)
        return max(alike, key=lambda other: hidden_likeness(topic, other), default=None)
    return next(iter(get_close_matches(topic, topics, n=1, cutoff=cutoff)), None)


def rank(part: RenderedBlock) -> int:
    """A heading's level, with a line in bold below them all. 0 for any other block."""
    return part.heading or _RANK_OF_BOLD * part.bold


def _is_bare(parts: Sequence[RenderedBlock]) -> bool:
    return all(part.heading or part.bold for part in parts)


def _as_label(part: RenderedBlock) -> RenderedBlock:
    return RenderedBlock(f"**{part.markdown}**") if part.heading else part
