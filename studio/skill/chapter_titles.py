"""Hides in a recipe the titles of chapters that the skill does not have, in a form that a new edition can match."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from studio.documents.gaps import GAP, checksum_of, has_gap
from studio.documents.markdown.tree import plain_words
from studio.skill.redaction import hidden_topic, topic_key
from studio.skill.source_record import ChapterKey, Recipe

_TITLE = re.compile(r"(?m)^(?:#+ |(?=\*\*.*\*\*:?$))(.*)")


def with_unsaid_hidden(recipe: Recipe, baseline: Iterable[str]) -> Recipe:
    """A title that is in the imported text again, as after an undo, comes back. So does one that is on offer."""
    if not (recipe.splits or recipe.passed_over):
        return recipe
    titles = (title for text in baseline for title in _TITLE.findall(text) if not has_gap(title))
    said = {*(topic_key(plain_words(title)) for title in titles), *(topic_in(split) for split, _ in recipe.newcomers)}
    known = {hidden_topic(topic): topic for topic in said}

    def changed(split: str) -> str:
        topic = topic_in(split)
        return split and (known.get(hidden_topic(topic)) or _hidden(topic)) + split[len(topic) :]

    return replace(
        recipe,
        splits=tuple(map(changed, recipe.splits)),
        passed_over=tuple(map(changed, recipe.passed_over)),
        section=changed(recipe.section),
        chapters=tuple((changed(split), *topics) for split, *topics in recipe.chapters),
        given_away=tuple((changed(split), *topics) for split, *topics in recipe.given_away),
    )


def with_private_hidden(recipe: Recipe, is_private: Callable[[str], bool]) -> Recipe:
    """Hides the private headings among those of sections that have moved, and offers no chapter with such a title."""

    def changed(key: ChapterKey) -> ChapterKey:
        return (key[0], *(_hidden(topic) if is_private(topic) else topic for topic in key[1:]))

    return replace(
        recipe,
        chapters=tuple(map(changed, recipe.chapters)),
        given_away=tuple(map(changed, recipe.given_away)),
        newcomers=tuple((split, title) for split, title in recipe.newcomers if not is_private(title)),
    )


def topic_in(split: str) -> str:
    return split.rpartition("#")[0]


def comparable(split: str) -> str:
    """The same whether or not its title is hidden."""
    return split and hidden_topic(topic := topic_in(split)) + split[len(topic) :]


def hidden_likeness(hidden: str, topic: str) -> float:
    """From 0 if a hidden topic seems to have no word in common with another, to 1 for all."""
    own, other = set(GAP.sub("", hidden).split()), _marks(topic)
    return 2 * len(own & other) / max(len(own) + len(other), 1)


def _hidden(topic: str) -> str:
    return topic if has_gap(topic) else " ".join([hidden_topic(topic), *sorted(_marks(topic))])


def _marks(topic: str) -> set[str]:
    """One for each word, so short that hundreds of words share it. None for a number, which may be the year."""
    return {checksum_of(word[:4])[:2] for word in re.findall(r"[^\W\d_]+", topic)}
