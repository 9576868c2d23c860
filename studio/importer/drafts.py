"""Works out which skills a set of sources gives under the author's plan, or adds a source to an existing skill.

It touches no disk and is quick, so it can run at each click.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.documents.model.grids import Grid
from studio.documents.model.inline import escaped_words
from studio.documents.model.renderer import RenderedBlock, joined
from studio.errors import StudioError
from studio.importer.letterheads import title_of, titled_apart
from studio.importer.recipes import (
    convert,
    sheet_title,
    with_appended,
    with_converted,
    with_source_as_reference,
)
from studio.importer.source_changes import with_relative_paths
from studio.importer.sources import Source
from studio.importer.splits import Section, chapter_at, match_split_points, sections, split_points, title_and_rest
from studio.progress import Progress, reported, silently
from studio.skill.edits import new_header, with_field
from studio.skill.fitter import ADVISED_CHARACTERS, ROOM_FOR_A_LINK, weight
from studio.skill.model import Skill
from studio.skill.names import derive_name, name_apart_from, subject_of
from studio.skill.source_record import ChapterKey, Recipe, Role
from studio.targets import Target
from studio.topics.descriptions import describe, describe_tables
from studio.topics.key_words import common_words
from studio.topics.vocabulary import vocabulary_for

_FILLED = 0.8
_DRAFTING = "Drafting the skills"

WITHIN = "\n"
"""In the id of a section within a chapter, it stands before the topic of each heading."""


@dataclass(frozen=True)
class Group:
    """The sections and tables that go into one skill."""

    id: str
    members: tuple[str, ...]
    """The id of each `Member`, in order."""
    title: str = ""
    """Empty for that of its first member, or of the document if it holds all of one."""


@dataclass(frozen=True)
class ImportPlan:
    """The author's decisions. The default is the cautious reading, and one skill for each source."""

    other: frozenset[str] = frozenset()
    """Ids of the questions that take their other reading."""
    splits: frozenset[str] = frozenset()
    """Ids of the split points at which the documents are cut into sections."""
    groups: tuple[Group, ...] = ()
    """A section that is in none goes with the one before it, or else is a skill of its own. So do a file's tables."""


@dataclass(frozen=True)
class Member:
    """A section of a document, or a sheet."""

    id: str
    source: Source
    title: str
    key: ChapterKey = ()
    section: Section | None = None
    grid: Grid | None = None

    @property
    def starts_part(self) -> bool:
        return bool(self.section and self.section.starts_part)

    @property
    def text(self) -> str:
        """A section's Markdown, or what a sheet says of itself."""
        if self.section:
            return joined(self.section.parts)
        tables = self.grid.tables if self.grid else ()
        remarks = (joined(table.remarks) for table in tables)
        return "\n\n".join([*remarks, *(", ".join(table.rows[0]) for table in tables if table.rows)])


@dataclass(frozen=True)
class ProposedSkill:
    """A skill that an import would make. `bundles.import_skills` writes it."""

    id: str
    """That of its group."""
    title: str
    skill: Skill
    members: tuple[Member, ...]
    share: float
    """How much of the room for instructions it takes up."""


@dataclass(frozen=True)
class ImportReview:
    """The skills that a plan gives, and the plan with every section in a group."""

    plan: ImportPlan
    drafts: tuple[ProposedSkill, ...]


def room_in(target: Target) -> int:
    """How much of SKILL.md an import may fill. The rest is for the header and the author's own words."""
    return int(min(target.limits.characters or ADVISED_CHARACTERS, ADVISED_CHARACTERS) * _FILLED)


class CutSource:
    """A source under a plan: its sections and sheets, and the recipe that gives them again."""

    def __init__(self, source: Source, plan: ImportPlan, recipe: Recipe) -> None:
        self.source, other = source, recipe.other
        version = source.version(other)
        parts = title_and_rest(version.parts)[1]
        places = split_points(parts)
        keys = {place: key for key, place in match_split_points(source.keys_among(plan.splits), places).items()}
        levels = {place.level for place in keys}
        passed_over = tuple(place.id for place in places if place.level in levels and place not in keys)
        self.recipe = replace(recipe, splits=tuple(p.id for p in keys), passed_over=passed_over)
        self.title = title_of(source, self.recipe)
        self.sections = sections(parts, keys) if version.parts or version.margins else []
        self._ids = {place.id: key for place, key in keys.items()}  # A reading may change a heading's words.
        self.members = [self._member((section.key,), section) for section in self.sections] + [
            Member(source.id_of(f"/{grid.name}"), source, sheet_title(grid, self.title), grid=grid)
            for grid in version.grids
        ]
        given = (member.split(WITHIN) for group in plan.groups for member in group.members if WITHIN in member)
        chapters = {member.id: member.key for member in self.members if member.key}
        inner = [(*chapters[chapter], *topics) for chapter, *topics in given if chapter in chapters]
        self.taken_out = [key for key in inner if chapter_at(key, self.sections, ())]
        """The sections within chapters that are members in their own right."""

    def _member(self, key: ChapterKey, section: Section) -> Member:
        own = WITHIN.join([self.source.id_of(self._ids.get(key[0], "")), *key[1:]])
        return Member(own, self.source, section.title or self.title, key, section)

    def all_members(self) -> Iterator[Member]:
        """`members`, with the sections that are taken out of them after the rest."""
        if not self.taken_out:
            yield from self.members
            return
        for key in (*((section.key,) for section in self.sections), *self.taken_out):
            if section := chapter_at(key, self.sections, self.taken_out):
                yield self._member(key, section)


def cut_sources(sources: Sequence[Source], plan: ImportPlan) -> list[CutSource]:
    recipes = {s: Recipe(Role.INSTRUCTIONS, 0, s.keys_among(plan.other), language=s.language) for s in sources}
    return [CutSource(source, plan, recipe) for source, recipe in titled_apart(recipes).items()]


def review(sources: Sequence[Source], plan: ImportPlan, target: Target, progress: Progress = silently) -> ImportReview:
    progress(_DRAFTING, 0, 0)
    cuts = {cut.source: cut for cut in cut_sources(sources, plan)}
    members = {member.id: member for cut in cuts.values() for member in cut.all_members()}
    groups = _with_every_member(plan.groups, members)
    texts = [member.text for member in members.values() if member.section]
    languages = {source.language for source in sources}
    common = {each: common_words(reported(texts, "Finding key words", progress, 20), each) for each in languages}
    drafts: list[ProposedSkill] = []

    def within_one(doing: str, done: int, total: int) -> None:
        """Several skills are counted, and a single one shows its own steps."""
        progress(*((_DRAFTING, len(drafts), len(groups)) if len(groups) > 1 else (doing, done, total)))

    for group in groups:
        within_one(_DRAFTING, 0, 0)
        drafts.append(
            _draft(group, [members[each] for each in group.members], cuts, room_in(target), common, within_one)
        )
    return ImportReview(replace(plan, groups=groups), tuple(_named_apart(drafts)))


def add_converted(skill: Skill, source: Source, plan: ImportPlan, target: Target) -> Skill:
    """Adds a whole source to a skill as references. Of `plan`, only the readings count."""
    other = source.keys_among(plan.other)
    if not (source.version(other).parts or source.version(other).grids):
        raise StudioError(f"Everything in {source.path.name} is hidden or left out, so there is nothing to add.")
    return with_relative_paths(with_source_as_reference(skill, source, other, room_in(target), source.language))


def _with_every_member(groups: Sequence[Group], members: Mapping[str, Member]) -> tuple[Group, ...]:
    """Another reading or split may bring sections and sheets, or take them away."""
    held = {group.id: [each for each in group.members if each in members] for group in groups}
    homes = {each: key for key, own in held.items() for each in own}
    before: Member | None = None
    for member in members.values():
        if member.id not in homes:
            if before and before.source is member.source and (groups or member.grid):
                own = held[homes.setdefault(member.id, homes[before.id])]
                own.insert(own.index(before.id) + 1, member.id)
            else:
                held[homes.setdefault(member.id, name_apart_from(held, str(len(held))))] = [member.id]
        before = member
    titles = {group.id: group.title for group in groups}
    return tuple(Group(key, tuple(own), titles.get(key, "")) for key, own in held.items() if own)


def _draft(
    group: Group,
    members: Sequence[Member],
    cuts: Mapping[Source, CutSource],
    room: int,
    common: Mapping[str, frozenset[str]],
    progress: Progress,
) -> ProposedSkill:
    texts, tables = (_by_source(m for m in members if bool(m.section) is is_text) for is_text in (True, False))
    source, own = next(iter((texts or tables).items()))
    cut, vocabulary = cuts[source], vocabulary_for(source.language)
    is_whole = [member.id for member in own] == [member.id for member in cut.members] and not cut.taken_out
    usual_title = cut.title if is_whole or not texts else own[0].title
    title, is_alone = group.title or usual_title, len(texts or tables) == 1
    stands_as_it_is = is_alone and title == usual_title
    name = derive_name(subject_of(title)) or derive_name(source.title) or "imported-skill"
    skill = Skill(Path(name), new_header(name, name))
    if not texts and stands_as_it_is:
        sheets = () if is_whole else tuple(member.grid.name for member in tables[source] if member.grid)
        recipe = replace(cut.recipe, room=room, sheets=sheets)
        skill, tables = with_converted(skill, convert(source, recipe, progress=progress)), {}
    elif texts and is_alone:
        recipe = replace(_recipe_for(cut, own, room), role=Role.INSTRUCTIONS, title=title)
        if stands_as_it_is and is_whole:
            recipe = replace(recipe, title="", chapters=(), splits=(), passed_over=())
        elif stands_as_it_is and len(own) == len(own[0].key) == 1:
            recipe = replace(recipe, title="", chapters=(), section=own[0].key[0])
        skill = with_converted(skill, convert(source, recipe, progress=progress))
    else:
        opening = [
            RenderedBlock(escaped_words(title), 1),
            *map(RenderedBlock, filter(None, [vocabulary.say("guidance")])),
        ]
        skill = with_appended(skill, f"{joined(opening)}\n")
        for each, share in _shares(texts, room).items():
            recipe = _recipe_for(cuts[each], texts[each], share)
            if len(texts[each]) == len(cuts[each].members) and not cuts[each].taken_out:
                recipe = replace(recipe, chapters=(("",),), splits=(), passed_over=())
            skill = with_converted(skill, convert(each, recipe, skill.files_by_path, progress=progress))
    for each, sheets_of_it in tables.items():
        names = [member.grid.name for member in sheets_of_it if member.grid]
        skill = with_source_as_reference(skill, each, cuts[each].recipe.other, room, source.language, names, progress)
    if texts:
        description = describe(skill, vocabulary, common[source.language], progress)
    else:
        columns = (cell for m in members if m.grid for table in m.grid.tables for row in table.rows[:1] for cell in row)
        description = describe_tables(title, [member.title for member in members], columns, vocabulary)
    if stands_as_it_is and (is_whole or own[0].key == ("",)):
        name = derive_name(source.header.value("name")) or name
        description = source.header.value("description") or description
    text = with_field(with_field(skill.text, "name", name), "description", description)
    return ProposedSkill(group.id, title, skill.with_text(text), tuple(members), weight(skill.body) / room * _FILLED)


def _by_source(members: Iterable[Member]) -> dict[Source, list[Member]]:
    found: dict[Source, list[Member]] = {}
    for member in members:
        found.setdefault(member.source, []).append(member)
    return found


def _recipe_for(cut: CutSource, members: Sequence[Member], room: int) -> Recipe:
    keys = tuple(member.key for member in members)
    given_away = tuple(inner for inner in cut.taken_out if any(inner[: len(key)] == key != inner for key in keys))
    return replace(cut.recipe, role=Role.CHAPTERS, room=room, chapters=keys, given_away=given_away)


def _shares(texts: Mapping[Source, Sequence[Member]], room: int) -> dict[Source, int]:
    """The room in SKILL.md for each of a skill's documents. The shortest stay there whole, and the rest get links."""
    shares = {source: ROOM_FOR_A_LINK * len(members) for source, members in texts.items()}
    sizes = {source: sum(weight(member.text) for member in members) * 9 // 8 for source, members in texts.items()}
    for source in sorted(sizes, key=sizes.__getitem__):
        shares[source] += max(min(sizes[source], room - sum(shares.values())), 0)
    return shares


def _named_apart(drafts: Sequence[ProposedSkill]) -> Iterator[ProposedSkill]:
    taken: set[str] = set()
    for draft in drafts:
        name = name_apart_from(taken, draft.skill.name)
        taken.add(name)
        skill = replace(draft.skill, folder=Path(name), text=with_field(draft.skill.text, "name", name))
        yield replace(draft, skill=skill)
