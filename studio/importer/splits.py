"""The places at which a document can be split into skills, and the sections that result."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from studio.documents.markdown.tree import plain_words
from studio.documents.model.renderer import RenderedBlock
from studio.skill.names import topic_of

MOST_SUGGESTED = 8
_LINES_ON_A_COVER = 6
_LONGEST_SHARED_OPENING = 2_000
_GENERIC = re.compile(
    r"(?:purpose|scope|introduction|overview|summary|background|definitions?|glossary|(?:table of )?contents"
    r"|appendix|annex|roles?|responsibilities|policy|procedures?|process|references|conclusions?|welcome|about"
    r"|version|slide)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class SplitPoint:
    """A heading, or a line in bold, at which a new skill could start."""

    id: str
    title: str
    level: int
    """From 1 for the highest headings. 0 for a line in bold."""
    position: int
    """Its index among the document's blocks."""


@dataclass(frozen=True)
class Section:
    """The blocks that go into one skill. For the start of the document, `key` and `title` are empty."""

    key: str
    """The id of the split point at which it starts."""
    title: str
    parts: tuple[RenderedBlock, ...]


def is_generic(title: str) -> bool:
    """Whether any document could have this heading, so that it names no subject."""
    return bool(_GENERIC.match(topic_of(title))) and len(topic_of(title).split()) <= 3


def title_and_rest(parts: Sequence[RenderedBlock]) -> tuple[str, Sequence[RenderedBlock]]:
    """The title, if a heading at the start or on the cover stands above all others, and the other blocks."""
    for position, first in enumerate(parts[:_LINES_ON_A_COVER]):
        if first.heading:
            rest = [*parts[:position], *parts[position + 1 :]]
            others = [part.heading for part in rest if part.heading]
            is_title = min(others) > first.heading if others else position == 0
            return (plain_words(first.markdown), rest) if is_title else ("", parts)
    return "", parts


def split_points(parts: Sequence[RenderedBlock]) -> list[SplitPoint]:
    levels = [0, *sorted({part.heading for part in parts} - {0})]
    seen: Counter[str] = Counter()
    places = []
    for position, part in enumerate(parts):
        if part.heading or part.bold:
            title = plain_words(part.markdown)
            topic = topic_of(title).casefold()
            seen[topic] += 1
            places.append(SplitPoint(f"{topic}#{seen[topic]}", title, levels.index(part.heading), position))
    return places


def match_split_points(keys: Iterable[str], places: Sequence[SplitPoint]) -> dict[str, SplitPoint]:
    """The split point for each key, even if its heading has since been reworded a little or lost its formatting."""
    free, keys = {place.id: place for place in places}, list(keys)
    found = {key: free.pop(key) for key in keys if key in free}
    for key in keys:
        if key not in found and (close := get_close_matches(plain_words(key), free, n=1, cutoff=0.8)):
            found[key] = free.pop(close[0])
    return found


def suggested_splits(parts: Sequence[RenderedBlock], room: int) -> list[SplitPoint]:
    """The chapters of a document that is too long for one skill, if each is a subject and one agent can hold them."""
    places = split_points(parts)
    chapters = [place for place in places if place.level == 1] or places
    subjects = [place for place in chapters if not is_generic(place.title)]
    is_long = sum(len(part.markdown) for part in parts) > room
    if not is_long or len(subjects) < max(2, len(chapters) / 2):
        return []
    splits = chapters[chapters.index(subjects[0]) :]
    return splits if len(splits) <= MOST_SUGGESTED else []


def sections(parts: Sequence[RenderedBlock], splits: Collection[SplitPoint]) -> list[Section]:
    """Cuts a document at `splits`. A short opening goes into every section, and a bare heading into the next."""
    ordered = sorted(splits, key=lambda place: place.position)
    opening = tuple(parts[: ordered[0].position] if ordered else parts)
    is_short = sum(len(part.markdown) for part in opening) <= _LONGEST_SHARED_OPENING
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
            found.append(Section(place.id, place.title, (*shared, *carried, *own[1:])))
            carried = ()
    return found


def _is_bare(parts: Sequence[RenderedBlock]) -> bool:
    return all(part.heading or part.bold for part in parts)


def _as_label(part: RenderedBlock) -> RenderedBlock:
    return RenderedBlock(f"**{part.markdown}**") if part.heading else part
