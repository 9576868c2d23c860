"""Suggests a home for each chapter that a document's new edition brings."""

from collections.abc import Sequence
from contextlib import suppress

from studio.documents.model.renderer import joined
from studio.errors import StudioError
from studio.importer.sources import Source
from studio.importer.update import same_chapters
from studio.skill.model import Skill
from studio.skill.source_record import Origin
from studio.topics.descriptions import Topic, topics_of
from studio.topics.vocabulary import vocabulary_for


def homes_for(source: Source, followers: Sequence[tuple[Skill, Origin]]) -> list[frozenset[str]]:
    """For each skill that follows `source`, the keys of the new chapters that are closest to its own sections.

    Only a group of chapters takes any, and none takes a chapter that one of the skills has already.
    """
    new: dict[str, Topic] = {}
    groups, held = [], set[str]()
    for number, (_, origin) in enumerate(followers):
        with suppress(StudioError):  # Its own update says so.
            recipe, added, _ = same_chapters(source, origin.recipe)
            held |= {recipe.section, *(key[0] for key in recipe.chapters)}
            if recipe.is_group and added:
                groups.append(number)
                new |= {chapter.key: Topic(chapter.title, (), joined(chapter.parts)) for chapter in added}
    homes = [set[str]() for _ in followers]
    own = [(number, topic) for number in groups for topic in topics_of(followers[number][0]) if topic.title]
    if own and (keys := [key for key in new if key not in held]):
        from studio.topics.grouping import likeness_of

        topics = [*(topic for _, topic in own), *(new[key] for key in keys)]
        matrix = likeness_of(topics, vocabulary_for(source.language)).matrix
        for row, key in enumerate(keys, len(own)):
            homes[own[matrix[row, : len(own)].argmax()][0]].add(key)
    return list(map(frozenset, homes))
