"""Writes a first description for a proposed skill, and matches tables to sections. Neither needs a model."""

import re
from collections.abc import Mapping, Sequence

from studio.documents.markdown.tree import plain_words
from studio.documents.model.grids import Grid
from studio.importer.splits import Section, is_generic
from studio.skill.names import topic_of
from studio.wording import listed, shortened

_MOST_TOPICS = 6
_WORD = re.compile(r"[^\W\d_]{4,}")
_COMMON = frozenset(
    {"sheet", "table", "from", "with", "name", "date", "type", "total", "note", "value", "that", "this", "each"}
)


def in_a_sentence(title: str) -> str:
    """A title as it reads within a sentence, without the angle brackets that hosts refuse in a description."""
    title = shortened(" ".join(re.sub(r"[<>]", " ", topic_of(title)).split()), 90)
    return title[:1].lower() + title[1:] if title[1:] == title[1:].lower() else title


def describe_section(section: Section, document_title: str) -> str:
    subject = in_a_sentence(section.title or document_title)
    headings = sorted((part for part in section.parts if part.heading), key=lambda part: part.heading)
    titles = [title for part in headings if not is_generic(title := plain_words(part.markdown))]
    topics = list(dict.fromkeys(map(in_a_sentence, titles)))[:_MOST_TOPICS]
    origin = f", as set out in {re.sub('[<>]', '', shortened(document_title, 90))}" if section.title else ""
    asks = f"{subject}, including {listed(topics, _MOST_TOPICS)}" if topics else f"the rules or steps for {subject}"
    return f"Answers questions about {subject}{origin}. Use when someone asks about {asks}."


def describe_tables(title: str, grids: Sequence[Grid]) -> str:
    names = (name for grid in grids for name in (grid.rows or [()])[0] if _stems(name))
    columns = list(dict.fromkeys(map(in_a_sentence, names)))[:_MOST_TOPICS]
    such_as = f", such as {listed(columns, _MOST_TOPICS)}" if columns else ""
    return f"Looks up values in the {in_a_sentence(title)} table. Use when someone asks for a figure from it{such_as}."


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in _WORD.findall(text.casefold())} - _COMMON


def sections_for_table(title: str, grid: Grid, sections: Mapping[str, Section]) -> list[str]:
    """The keys of the sections that share most words with a table, or of all where none stands out."""
    named = _stems(" ".join([title, grid.name, *(plain_words(remark.markdown) for remark in grid.remarks)]))
    words = named | _stems(" ".join(grid.rows[0] if grid.rows else ()))
    scores = {}
    for key, section in sections.items():
        body = _stems(" ".join(part.markdown for part in section.parts))
        scores[key] = 3 * len(words & _stems(section.title)) + len(words & body) + len(named & body)
    best = max(scores.values(), default=0)
    return [key for key, score in scores.items() if best < 2 or score > 0.7 * best]
