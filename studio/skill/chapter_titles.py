"""Hides in a recipe the titles of chapters that the author has deleted, and finds them again in a new edition."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from studio.documents.gaps import GAP, checksum_of, has_gap
from studio.skill.redaction import hidden_topic, topic_key
from studio.skill.source_record import Recipe

_ALIKE = 0.6
_DELETED_HEADING = re.compile(rf"^#+ (?P<title>{GAP.pattern})\n+(?=(?:{GAP.pattern}|[^\w\n]|\d)++$|\Z)", re.MULTILINE)


def with_deleted_hidden(recipe: Recipe, baseline: Iterable[str]) -> Recipe:
    """A title that is in the imported text again, as after an undo, comes back."""
    texts = list(baseline)
    deleted = {
        topic_key(found["title"]) for text in texts if has_gap(text) for found in _DELETED_HEADING.finditer(text)
    }
    if deleted:
        recipe = _with_topics(recipe, lambda topic: _hidden(topic) if hidden_topic(topic) in deleted else topic)
    if not any(map(has_gap, recipe.splits)):
        return recipe
    titles = (title for text in texts for title in re.findall(r"(?m)^#+ (.*)", text) if not has_gap(title))
    known = {_hidden(topic): topic for topic in map(topic_key, titles)}
    return _with_topics(recipe, lambda topic: known.get(topic, topic))


def with_titles_found(recipe: Recipe, topics: Collection[str]) -> Recipe:
    """`topics` are those of an edition's headings. One may have been reworded a little."""
    free = set(topics) - {split.rpartition("#")[0] for split in (*recipe.splits, *recipe.passed_over)}

    def found(topic: str) -> str:
        if not (words := set(GAP.sub("", topic).split())) or not has_gap(topic):
            return topic
        scores = (
            (_hidden(other) == topic, 2 * len(words & _marks(other)) / (len(words) + len(_marks(other))), other)
            for other in free
        )
        _, score, best = max(scores, default=(False, 0, topic))
        return best if score >= _ALIKE else topic

    return _with_topics(recipe, found)


def comparable_splits(recipe: Recipe) -> tuple[str, ...]:
    """The same for two skills from one document, whichever chapters each has deleted."""
    return _with_topics(recipe, _hidden).splits


def _hidden(topic: str) -> str:
    return topic if has_gap(topic) else " ".join([hidden_topic(topic), *sorted(_marks(topic))])


def _marks(topic: str) -> set[str]:
    """One for each word, so short that hundreds of words share it."""
    return {checksum_of(word[:4])[:2] for word in re.findall(r"\w+", topic)}


def _with_topics(recipe: Recipe, change: Callable[[str], str]) -> Recipe:
    def changed(split: str) -> str:
        topic, mark, number = split.rpartition("#")
        return change(topic) + mark + number if topic else split

    return replace(
        recipe,
        splits=tuple(map(changed, recipe.splits)),
        passed_over=tuple(map(changed, recipe.passed_over)),
        section=changed(recipe.section),
        chapters=tuple((changed(split), *topics) for split, *topics in recipe.chapters),
        given_away=tuple((changed(split), *topics) for split, *topics in recipe.given_away),
    )
