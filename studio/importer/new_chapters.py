"""Suggests a home for each chapter that a document's new edition brings, and lists those that have none."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from studio.documents.gaps import has_gap
from studio.documents.model.renderer import joined
from studio.errors import StudioError
from studio.importer.drafts import ImportPlan
from studio.importer.editions import same_edition
from studio.importer.source_changes import find_file
from studio.importer.sources import Source
from studio.importer.splits import match_split_points, split_points, title_and_rest
from studio.importer.update import same_chapters
from studio.skill.chapter_titles import comparable
from studio.skill.model import Skill
from studio.skill.source_record import Origin, Recipe, origins_of, usable_origins, with_origins
from studio.topics.descriptions import Topic, topics_of
from studio.topics.vocabulary import vocabulary_for
from studio.wording import listed, shortened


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
                recipe, added, _ = same_chapters(source, origin.recipe, origin.baseline)
                recipes.append(recipe)
                if recipe.is_group and added:
                    own += [(origin, topic) for topic in topics_of(skill) if topic.title]
                    new |= {chapter.key: Topic(chapter.title, (), joined(chapter.parts)) for chapter in added}
    held = _held(recipes)
    homes: dict[Origin, frozenset[str]] = {}
    if own and (keys := [key for key in new if comparable(key) not in held]):
        from studio.topics.grouping import likeness_of

        topics = [*(topic for _, topic in own), *(new[key] for key in keys)]
        matrix = likeness_of(topics, vocabulary_for(source.language)).matrix
        for row, key in enumerate(keys, len(own)):
            home, _ = own[matrix[row, : len(own)].argmax()]
            homes[home] = homes.get(home, frozenset()) | {key}
    return homes


def _held(recipes: Sequence[Recipe]) -> set[str]:
    return {comparable(key[0]) for recipe in recipes for key in ((recipe.section,), *recipe.chapters)}


class MissedChapters(NamedTuple):
    """Chapters that came with a later edition of a document, and that no skill has."""

    origin: Origin
    file: Path
    titles: dict[str, str]
    """By split."""

    @property
    def message(self) -> str:
        names = listed([f"“{shortened(title, 60)}”" for title in self.titles.values()], 3)
        verb, it = ("are", "them") if len(self.titles) > 1 else ("is", "it")
        return f"{names} {verb} new in {self.origin.name}. No skill has {it}, so the agent cannot answer from {it}."

    @property
    def remedy(self) -> str:
        return "Make skills of them…" if len(self.titles) > 1 else "Make a skill of it…"

    def plan_for(self, source: Source) -> ImportPlan:
        """Cuts the document as its other skills did."""
        recipe = self.origin.recipe
        places = match_split_points(recipe.splits, split_points(title_and_rest(source.version(recipe.other).parts)[1]))
        splits = (place.id if has_gap(key) else key for key, place in places.items())
        return ImportPlan(frozenset(map(source.id_of, recipe.other)), frozenset(map(source.id_of, splits)))

    def declined_in(self, skill: Skill) -> Skill:
        """The skill without its record of them, so that they are not offered again."""

        def declined(origin: Origin) -> Origin:
            others = tuple(each for each in origin.recipe.newcomers if each[0] not in self.titles)
            return replace(origin, recipe=replace(origin.recipe, newcomers=others))

        if not (own := [o for o in same_edition(skill, self.origin) if declined(o) != o]):
            return skill
        return with_origins(skill, [declined(o) if o in own else o for o in origins_of(skill)])


def missed_chapters(skills: Sequence[Skill]) -> list[MissedChapters]:
    """One for each document that has any. `skills` are all of the workspace's, since any may hold a chapter."""
    origins = [(skill, origin) for skill in skills for origin in usable_origins(skill)]
    missed = []
    for skill, origin in {o.path: (skill, o) for skill, o in origins if o.recipe.newcomers}.values():
        recipes = [o.recipe for _, o in origins if o.path == origin.path or o.digest == origin.digest]
        held = _held(recipes)
        if titles := {key: title for key, title in origin.recipe.newcomers if comparable(key) not in held}:
            missed.append(MissedChapters(origin, find_file(skill, origin) or Path(origin.path), titles))
    return missed
