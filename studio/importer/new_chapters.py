"""Suggests a home for each chapter that a document's new edition brings."""

from collections.abc import Sequence
from contextlib import suppress

from studio.documents.model.renderer import joined
from studio.errors import StudioError
from studio.importer.editions import same_edition
from studio.importer.sources import Source
from studio.importer.update import same_chapters
from studio.skill.model import Skill
from studio.skill.source_record import Origin, usable_origins
from studio.topics.descriptions import Topic, topics_of
from studio.topics.vocabulary import vocabulary_for


def homes_for(source: Source, edition: Origin, skills: Sequence[Skill]) -> dict[Origin, frozenset[str]]:
    """The keys of the chapters that are new since `edition`, under the record of the skill that each is closest to.

    Only a group of chapters takes any, and none takes a chapter that one of `skills` has already.
    """
    recipes = [o.recipe for skill in skills for o in usable_origins(skill) if o.digest == source.digest]
    new: dict[str, Topic] = {}
    own: list[tuple[Origin, Topic]] = []
    for skill in skills:
        for origin in same_edition(skill, edition):
            with suppress(StudioError):  # Its own update says so.
                recipe, added, _ = same_chapters(source, origin.recipe)
                recipes.append(recipe)
                if recipe.is_group and added:
                    own += [(origin, topic) for topic in topics_of(skill) if topic.title]
                    new |= {chapter.key: Topic(chapter.title, (), joined(chapter.parts)) for chapter in added}
    held = {key[0] for recipe in recipes for key in ((recipe.section,), *recipe.chapters)}
    homes: dict[Origin, frozenset[str]] = {}
    if own and (keys := [key for key in new if key not in held]):
        from studio.topics.grouping import likeness_of

        topics = [*(topic for _, topic in own), *(new[key] for key in keys)]
        matrix = likeness_of(topics, vocabulary_for(source.language)).matrix
        for row, key in enumerate(keys, len(own)):
            home, _ = own[matrix[row, : len(own)].argmax()]
            homes[home] = homes.get(home, frozenset()) | {key}
    return homes
