"""Updates a skill from a new edition of its source, keeping the author's own edits."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count

from studio.documents.converter import LARGEST_FILE
from studio.documents.merge import Clash, merge
from studio.errors import StudioError
from studio.importer.bundles import Note
from studio.importer.recipes import convert_section
from studio.importer.sources import Source
from studio.importer.splits import Section, match_split_points, sections, split_points, title_and_rest
from studio.skill.edits import with_body
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.source_record import ORIGIN_FILE, Origin, Recipe, origins_of, with_origins
from studio.wording import listed


@dataclass(frozen=True)
class SourceChange:
    """One file as the source gave it then and gives it now. Empty where it was not there, or is no longer."""

    path: str
    before: str
    after: str


@dataclass(frozen=True)
class Update:
    """What a new edition changes in a skill, merged but not yet applied."""

    differences: tuple[SourceChange, ...]
    other: frozenset[str]
    """Ids of the source's questions that take their other reading. A decision lapses when its passage changes."""
    notes: tuple[Note, ...]
    skill: Skill
    """The skill as it was, but with its source record brought up to date."""
    merged: Mapping[str, list[str | Clash]]

    @property
    def clashes(self) -> list[tuple[str, Clash]]:
        """The passages that both the author and the source changed, each with its file."""
        return [(path, piece) for path, pieces in self.merged.items() for piece in pieces if isinstance(piece, Clash)]

    def applied(self, take_source: Collection[int] = ()) -> Skill:
        """The updated skill. The source wins the clashes at the positions `take_source`, and the author the rest."""
        skill, numbers = self.skill, count()
        for path, pieces in self.merged.items():
            text = "".join(
                piece if isinstance(piece, str) else piece.theirs if next(numbers) in take_source else piece.mine
                for piece in pieces
            )
            if path == SKILL_FILE:
                skill = skill.with_text(with_body(skill.text, text))
            else:
                skill = skill.with_text_of(path, text) if text else skill.with_files({path: None})
        return skill


def forget_source(skill: Skill, origin: Origin) -> Skill:
    """Stops following a source. The text stays, and so does the review item about any sensitivity label."""
    label_only = replace(origin, path=origin.name, recipe=Recipe(origin.recipe.role, 0), baseline={}, asked=())
    origins = [label_only if kept == origin else kept for kept in origins_of(skill)]
    return with_origins(skill, [kept for kept in origins if kept.baseline or kept.label])


def prepare_update(skill: Skill, origin: Origin, source: Source, other: Iterable[str] | None = None) -> Update:
    """Merges in `source`, a new edition under any name. `other` defaults to the author's last readings."""
    asked = {question.id for question in source.document.questions}
    keys = origin.recipe.other if other is None else source.keys_among(other)
    recipe = replace(origin.recipe, other=tuple(key for key in keys if key in asked))
    recipe, section, notes = _same_section(source, _same_sheets(source, recipe))
    homes = _homes(skill, origin)
    new = convert_section(source, recipe, section, skill.files_by_path.keys() - origin.baseline.keys())
    earlier = _earlier_paths(origin.baseline, new.baseline)
    differences = []
    merged: dict[str, list[str | Clash]] = {}
    for path in [*new.baseline, *sorted(origin.baseline.keys() - earlier.values())]:
        old_path = earlier.get(path, path)
        before, after = origin.baseline.get(old_path, ""), new.baseline.get(path, "")
        if before == after and old_path == path:
            continue
        home = homes.get(old_path, old_path)
        mine = skill.body if path == SKILL_FILE else skill.text_of(home) or ""
        differences.append(SourceChange(path, before, after))
        if home == old_path != path:  # The source has renamed it.
            merged[home], home = [], path
        is_whole = bool(before and mine and after) or mine in (before, after)
        merged[home] = merge(before, mine, after, path.endswith(".md")) if is_whole else [Clash(before, mine, after)]
    skill = with_origins(skill, [new if kept == origin else kept for kept in origins_of(skill)])
    return Update(tuple(differences), frozenset(map(source.id_of, recipe.other)), tuple(notes), skill, merged)


def _same_sheets(source: Source, recipe: Recipe) -> Recipe:
    names = [grid.name for grid in source.version(recipe.other).grids]
    if len(recipe.sheets) == len(names) == len(source.document.content.sheets) == 1:  # It has only been renamed.
        return replace(recipe, sheets=tuple(names))
    if missing := [f"“{name}”" for name in recipe.sheets if name not in names]:
        raise StudioError(
            f"{source.path.name} no longer shows the sheet {listed(missing)}. "
            "Give it that name again, or add the workbook to the skill afresh."
        )
    return recipe


def _same_section(source: Source, recipe: Recipe) -> tuple[Recipe, Section, list[Note]]:
    """Finds the section again in a new edition. A new chapter joins no skill, not even the one before it."""
    parts = title_and_rest(source.version(recipe.other).parts)[1]
    places = split_points(parts)
    known = match_split_points([*recipe.splits, *recipe.passed_over], places)
    splits = [known[key] for key in recipe.splits if key in known]
    passed_over = [known[key] for key in recipe.passed_over if key in known]
    chapter_levels = {place.level for place in splits} - {place.level for place in passed_over} - {0}
    added = [place for place in places if place.level in chapter_levels and place not in splits]
    added = added if recipe.section or len(splits) > 1 else []  # One more split would make the opening a shared one.
    start = known[recipe.section].id if recipe.section in known else recipe.section
    section = next((found for found in sections(parts, [*splits, *added]) if found.key == start), None)
    if section is None:
        heading = recipe.section.rpartition("#")[0]
        lost = f"a heading like “{heading}”" if heading else "the opening"
        raise StudioError(f"{source.path.name} no longer has {lost}, from which this skill came. Import it afresh.")
    notes = [
        Note("new-chapter", f"“{place.title}” is new. For a skill of it, use File > Start from a document.")
        for place in added
    ]
    splits_now, passed_now = (tuple(place.id for place in group) for group in ([*splits, *added], passed_over))
    return replace(recipe, splits=splits_now, passed_over=passed_now, section=start), section, notes


def _earlier_paths(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """For each file that carries on from last time, its path then. It changes with the name of a sheet or a chapter."""
    earlier = {path: path for path in after if path in before}
    new, gone = ({path: text for path, text in files.items() if path not in earlier} for files in (after, before))
    return earlier | dict(_alike(new, gone))


def _homes(skill: Skill, origin: Origin) -> dict[str, str]:
    """Where the author has since moved an imported file."""
    gone = {p: text for p, text in origin.baseline.items() if p != SKILL_FILE and p not in skill.files_by_path}
    suffixes = {posixpath.splitext(path)[1] for path in gone}
    imported = {ORIGIN_FILE, *(path for kept in origins_of(skill) for path in kept.baseline)}
    candidates = [f for f in skill.files if f.path not in imported and f".{f.suffix}" in suffixes]
    return dict(_alike(gone, {file.path: file.read_text() or "" for file in candidates if file.size < LARGEST_FILE}))


def _alike(wanted: Mapping[str, str], candidates: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Pairs files that share most of their words."""
    free = {path: set(text.replace(",", " ").split()) for path, text in candidates.items()}
    for path, text in wanted.items():
        words = set(text.replace(",", " ").split())
        scores = {other: len(words & theirs) / max(len(words), len(theirs), 1) for other, theirs in free.items()}
        if scores and scores[best := max(scores, key=scores.__getitem__)] > 0.5:
            del free[best]
            yield path, best
