"""Matches a file with the records of a skill's sources, to tell whether it is a new edition of one."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path, PurePath

from studio.documents.converter import type_of
from studio.importer.sources import Source
from studio.skill.chapter_titles import comparable
from studio.skill.model import Skill
from studio.skill.source_record import Origin, Role, mark_of, usable_origins

_ALIKE = 0.6


def same_edition(skill: Skill, origin: Origin) -> list[Origin]:
    """The skill's records of the very file that `origin` is of."""
    return [kept for kept in usable_origins(skill) if (kept.path, kept.digest) == (origin.path, origin.digest)]


def new_questions(origin: Origin, source: Source) -> frozenset[str]:
    """The ids of the questions that `source` raises and its earlier edition did not."""
    asked = set(origin.asked)
    return frozenset(question.id for question in source.questions if mark_of(question.id) not in asked)


def likely_origin(skill: Skill, file: Path) -> Origin | None:
    """The source that `file` is probably an edition of, by type and by name without year or version."""

    def words(name: str) -> str:
        return " ".join(re.findall(r"[^\W\d_]{2,}", re.sub(r"\([^()]*\)", "", PurePath(name).stem.casefold())))

    def likeness(origin: Origin) -> float:
        is_same_type = type_of(origin.name) == type_of(file.name)
        return SequenceMatcher(None, words(origin.name), words(file.name)).ratio() if is_same_type else 0

    best = max(usable_origins(skill), key=likeness, default=None)
    return best if best and likeness(best) > _ALIKE else None


def is_successor(name: str, earlier: str) -> bool:
    """Whether a file is named as the next edition of another: the same but for a later year or version.

    A number in brackets is how a second download or a copy is named.
    """
    names = [re.sub(r"\(\d+\)", "", each.casefold()) for each in (name, earlier)]
    numbers = [[int(number) for number in re.findall(r"\d+", each)] for each in names]
    words = [re.findall(r"[^\W\d_]+", each) for each in names]
    return words[0] == words[1] and numbers[0] > numbers[1] > []


def earlier_readings(sources: Sequence[Source], skills: Iterable[Skill]) -> frozenset[str]:
    """The questions on which the author chose the other reading, when these skills were made from the same files."""
    origins = [origin for skill in skills for origin in usable_origins(skill)]
    chosen = {s.id_of(key) for s in sources for o in origins if o.path == str(s.path) for key in o.recipe.other}
    return frozenset(question.id for source in sources for question in source.questions if question.id in chosen)


def others_beside(skills: Iterable[Skill], sources: Sequence[Source]) -> int:
    """How many of the agent's places are taken by skills that were not made from these files."""
    paths = {str(source.path) for source in sources}
    return sum(skill.choices.ticked and paths.isdisjoint(o.path for o in usable_origins(skill)) for skill in skills)


def source_parts(skill: Skill) -> set[tuple[object, ...]]:
    """The chapters or sheets that a skill was made from. Two imports of the same part give equal sets."""
    own = [(o.path, o.recipe) for o in usable_origins(skill) if o.recipe.role is not Role.REFERENCE]
    whole = {(path, comparable(recipe.section), recipe.sheets) for path, recipe in own if not recipe.is_group}
    return {*whole, *((path, comparable(key[0]), ()) for path, recipe in own for key in recipe.chapters)}
