"""Works out which skills a set of sources gives under the author's plan, or adds a source to an existing skill.

It touches no disk and is quick, so it can run at each click.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.errors import StudioError
from studio.importer.descriptions import describe_section, describe_tables, sections_for_table
from studio.importer.recipes import convert_section, grids_for, title_of, with_converted, with_source_as_reference
from studio.importer.source_changes import with_relative_paths
from studio.importer.sources import Source
from studio.importer.splits import (
    MOST_SUGGESTED,
    Section,
    SplitPoint,
    match_split_points,
    sections,
    split_points,
    suggested_splits,
    title_and_rest,
)
from studio.skill.edits import new_header, with_field
from studio.skill.fitter import ADVISED_CHARACTERS
from studio.skill.model import Skill
from studio.skill.names import derive_name, name_apart_from, topic_of
from studio.skill.source_record import Recipe, Role
from studio.targets import Target


@dataclass(frozen=True)
class ImportPlan:
    """The author's decisions. The default is the cautious reading, and one skill for each source."""

    other: frozenset[str] = frozenset()
    """Ids of the questions that take their other reading."""
    splits: frozenset[str] = frozenset()
    """Ids of the split points that are ticked."""
    attached: frozenset[tuple[str, str]] = frozenset()
    """Ids of a table and of a draft that gets it. Tables that no draft gets become a skill of their own."""


@dataclass(frozen=True)
class SplitChoice:
    """A heading at which the author may start a new skill."""

    id: str
    """Put this in `ImportPlan.splits` to tick it."""
    source: Source
    title: str
    level: int
    """From 1 for the highest headings. 0 for a line in bold."""
    ticked: bool


@dataclass(frozen=True)
class SourceTable:
    """A sheet or CSV table that the author may attach to proposed skills."""

    id: str
    source: Source
    title: str
    rows: int


@dataclass(frozen=True)
class ProposedSkill:
    """A skill that an import would make. `bundles.import_skills` writes it."""

    id: str
    title: str
    skill: Skill
    takes_tables: bool


@dataclass(frozen=True)
class ImportReview:
    """What the author can choose from, and the skills that the plan gives."""

    splits: tuple[SplitChoice, ...]
    tables: tuple[SourceTable, ...]
    drafts: tuple[ProposedSkill, ...]


def suggest_plan(sources: Sequence[Source], target: Target) -> ImportPlan:
    """A plan that splits long documents by subject, and attaches each table where it seems to belong."""
    splits = frozenset(
        source.id_of(place.id)
        for source in sources
        for place in suggested_splits(title_and_rest(source.version().parts)[1], _room_in(target))
    )
    return with_suggested_tables(sources, ImportPlan(splits=splits))


def with_suggested_tables(sources: Sequence[Source], plan: ImportPlan) -> ImportPlan:
    """`plan` with its tables attached afresh, since other splits or readings give other drafts and tables."""
    homes = {
        key: replace(section, title=section.title or source.title)
        for source in sources
        for key, _, section in _sections(source, plan, room=0)
    }
    attached: set[tuple[str, str]] = set()
    for source in sources:
        for grid in source.version(source.keys_among(plan.other)).grids:
            if len(keys := sections_for_table(source.title, grid, homes)) <= MOST_SUGGESTED:
                attached |= {(source.id_of(grid.name), key) for key in keys}
    return replace(plan, attached=frozenset(attached))


def review(sources: Sequence[Source], plan: ImportPlan, target: Target) -> ImportReview:
    room = _room_in(target)
    tables = [
        SourceTable(source.id_of(grid.name), source, grid.name, sum(len(table.rows[1:]) for table in grid.tables))
        for source in sources
        for grid in source.version(source.keys_among(plan.other)).grids
    ]
    drafts = [_draft(source, *found) for source in sources for found in _sections(source, plan, room)]
    unattached = [t for t in tables if not any((t.id, draft.id) in plan.attached for draft in drafts)]
    for source in sources:
        other = source.keys_among(plan.other)
        for number, draft in enumerate(drafts):
            if sheets := [t.title for t in tables if t.source is source and (t.id, draft.id) in plan.attached]:
                drafts[number] = replace(
                    draft, skill=with_source_as_reference(draft.skill, source, other, room, sheets)
                )
        if sheets := [table.title for table in unattached if table.source is source]:
            are_all = len(sheets) == len(source.version(other).grids)
            recipe = Recipe(Role.INSTRUCTIONS, room, other, sheets=() if are_all else tuple(sheets))
            drafts.append(_draft(source, source.id_of("/tables"), recipe, Section("", "", ())))
    splits = tuple(split for source in sources for split in _split_choices(source, plan))
    return ImportReview(splits, tuple(tables), tuple(_named_apart(drafts)))


def add_converted(skill: Skill, source: Source, plan: ImportPlan, target: Target) -> Skill:
    """Adds a whole source to a skill as references. Of `plan`, only the readings count."""
    other = source.keys_among(plan.other)
    if not (source.version(other).parts or source.version(other).grids):
        raise StudioError(f"Everything in {source.path.name} is hidden or left out, so there is nothing to add.")
    return with_relative_paths(with_source_as_reference(skill, source, other, _room_in(target)))


def _room_in(target: Target) -> int:
    """How much of SKILL.md an import may fill. The rest is for the header and the author's own words."""
    return min(target.limits.characters or ADVISED_CHARACTERS, ADVISED_CHARACTERS) * 4 // 5


def _split_points(source: Source, plan: ImportPlan) -> tuple[list[SplitPoint], dict[SplitPoint, str]]:
    """A source's split points, and the ticked ones with the key by which each was ticked."""
    places = split_points(title_and_rest(source.version(source.keys_among(plan.other)).parts)[1])
    return places, {place: key for key, place in match_split_points(source.keys_among(plan.splits), places).items()}


def _split_choices(source: Source, plan: ImportPlan) -> Iterator[SplitChoice]:
    places, ticked = _split_points(source, plan)
    for place in places:
        yield SplitChoice(source.id_of(ticked.get(place, place.id)), source, place.title, place.level, place in ticked)


def _sections(source: Source, plan: ImportPlan, room: int) -> Iterator[tuple[str, Recipe, Section]]:
    other = source.keys_among(plan.other)
    version = source.version(other)
    if not version.parts and not version.margins:
        return
    places, ticked = _split_points(source, plan)
    levels = {place.level for place in ticked}
    passed_over = tuple(place.id for place in places if place.level in levels and place not in ticked)
    recipe = Recipe(Role.INSTRUCTIONS, room, other, tuple(place.id for place in ticked), passed_over)
    keys = {place.id: key for place, key in ticked.items()}
    for section in sections(title_and_rest(version.parts)[1], ticked):
        yield source.id_of(keys.get(section.key, "")), replace(recipe, section=section.key), section


def _draft(source: Source, draft_id: str, recipe: Recipe, section: Section) -> ProposedSkill:
    document_title, grids = title_of(source, recipe), grids_for(source, recipe)
    title = section.title or document_title
    name = derive_name(topic_of(title)) or derive_name(source.title) or "imported-skill"
    description = describe_tables(title, grids) if grids else describe_section(section, document_title)
    if not section.key:
        name = derive_name(source.header.value("name")) or name
        description = source.header.value("description") or description
    text = new_header(name, description)
    skill = with_converted(Skill(Path(name), text), convert_section(source, recipe, section))
    return ProposedSkill(draft_id, title, skill, takes_tables=not grids)


def _named_apart(drafts: Sequence[ProposedSkill]) -> Iterator[ProposedSkill]:
    taken: set[str] = set()
    for draft in drafts:
        name = name_apart_from(taken, draft.skill.name)
        taken.add(name)
        skill = replace(draft.skill, folder=Path(name), text=with_field(draft.skill.text, "name", name))
        yield replace(draft, skill=skill)
