"""Updates a skill from a new edition of its source, keeping the author's own edits."""

import posixpath
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import count
from urllib.parse import quote

from studio.documents.converter import LARGEST_FILE
from studio.documents.gaps import has_gap, with_gaps_shown
from studio.documents.markdown.pieces import outline
from studio.documents.merge import Clash, ClashCause, HeadingPath, Merge, merge, resolved
from studio.documents.merge.matching import ALIKE, is_reworded
from studio.documents.merge.parts import likeness
from studio.errors import StudioError
from studio.importer.bundles import Note
from studio.importer.editions import is_successor
from studio.importer.erased import without_erased
from studio.importer.recipes import convert
from studio.importer.source_changes import find_file, relative_path
from studio.importer.sources import Source
from studio.importer.splits import (
    Section,
    chapter_at,
    chapters_within,
    match_split_points,
    sections,
    split_points,
    title_and_rest,
)
from studio.skill.chapter_titles import comparable
from studio.skill.edits import with_body
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.redaction import restored
from studio.skill.source_privacy import texts_of_type
from studio.skill.source_record import ORIGIN_FILE, ChapterKey, Edition, Origin, Recipe, Role, origins_of, with_origins
from studio.skill.titles import shown_name
from studio.skill.unfinished_update import before_unfinished_update
from studio.topics.descriptions import kept_in_step
from studio.wording import listed

CLASH_CAUSES = {
    ClashCause.BOTH_CHANGED: "You and the document both changed this.",
    ClashCause.THEY_REMOVED: "You edited this, and the document has removed or replaced it.",
    ClashCause.THEY_MOVED: "You edited this, and in the document that passage is no longer under the same heading.",
    ClashCause.COLUMN_REMOVED: "You filled in a column that the document has removed or replaced.",
    ClashCause.I_REMOVED: "You removed this, and the document has changed it.",
}


def place_name(place: HeadingPath) -> str:
    """A place for the author to read: its nearest headings, or else its file."""
    return " › ".join(place.headings[place.path == SKILL_FILE :][-2:]) or shown_name(place.path)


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
    merged: Merge
    renamed: Mapping[str, str]
    """The files that the source has renamed, each with its new path."""
    other_file: Edition | None
    """The file that was followed until now, if the new edition is another one and both are there."""
    watches_other_file: bool
    new_chapters: tuple[Section, ...]
    """The chapters that the last edition did not have. `new_chapters.homes_for` suggests a skill for each."""
    adopted: frozenset[str]
    """The keys of those that this skill takes."""

    @property
    def clashes(self) -> list[tuple[str, Clash]]:
        """The passages that the author has to settle, each with its file. `merged.sites` says where and why."""
        return [(path, p) for path, pieces in self.merged.files.items() for p in pieces if isinstance(p, Clash)]

    def applied(self, take_source: Collection[int] = ()) -> Skill:
        """The updated skill. The source wins the clashes at the positions `take_source`, and the author the rest."""
        skill, numbers = self.skill, count()
        for old, new in self.renamed.items():
            skill = skill.with_files({old: None, new: skill.files_by_path[old].read()})
            if old in skill.choices.left_out:
                skill = skill.with_left_out(old, False).with_left_out(new)
        for path, pieces in self.merged.files.items():
            text = resolved(pieces, lambda clash: clash.theirs if next(numbers) in take_source else clash.mine)
            if path == SKILL_FILE:
                skill = skill.with_text(with_body(skill.text, text))
            else:
                skill = skill.with_text_of(path, text) if text.strip() else skill.with_files({path: None})
        return kept_in_step(self.skill, skill) if self.merged.files else skill


def forget_source(skill: Skill, origin: Origin) -> Skill:
    """Stops following a source. The text stays, and so does the review item about any sensitivity label."""
    label_only = replace(origin.without_addresses(), recipe=Recipe(origin.recipe.role, 0), baseline={}, asked=())
    # A save may have put gaps into the record since `origin` was read.
    same = origin if origin in (kept := origins_of(skill)) else None
    same = same or next((each for each in kept if each.without_text() == origin.without_text()), None)
    origins = [label_only if each == same else each for each in kept]
    return with_origins(skill, [kept for kept in origins if kept.baseline or kept.label])


def prepare_update(
    skill: Skill,
    origin: Origin,
    source: Source,
    other: Iterable[str] | None = None,
    watch_both: bool | None = None,
    adopt: Collection[str] = (),
) -> Update:
    """Merges in `source`, a new edition under any name. `other` defaults to the author's last readings.

    `watch_both` says whether the file followed until now is still watched. By default it is, unless `source` is
    named as its successor. `adopt` has the keys of the new chapters that join this skill.
    """
    skill = before_unfinished_update(skill)
    asked = {question.id for question in source.document.questions}
    keys = origin.recipe.other if other is None else source.keys_among(other)
    recipe = replace(origin.recipe, other=tuple(key for key in keys if key in asked))
    recipe, added, notes = same_chapters(source, _same_sheets(source, recipe), origin.baseline)
    adopted = frozenset(chapter.key for chapter in added if chapter.key in adopt)
    recipe = replace(recipe, chapters=(*recipe.chapters, *((c.key,) for c in added if c.key in adopted)))
    newcomers = [(chapter.key, chapter.title) for chapter in added if not (recipe.is_group or adopted)]
    recipe = replace(recipe, newcomers=(*recipe.newcomers, *newcomers))
    notes += [
        Note("new-chapter", f"“{title}” is new. If no skill has it, the Overview will offer to make one of it.")
        for _, title in newcomers
        if source.digest != origin.digest
    ]
    other_file = _other_file(skill, origin, source)
    if watch_both is None:
        watch_both = bool(other_file and not is_successor(source.path.name, other_file.name))
    readings = frozenset(map(source.id_of, recipe.other))

    earlier = {**dict.fromkeys(origin.erased, ""), **origin.baseline}

    def update_avoiding(taken: Collection[str]) -> tuple[Update, Collection[str]]:
        """Also gives the files that the update would write over."""
        new, kept_out = without_erased(convert(source, recipe, taken, earlier), origin)
        new = replace(new, relative=relative_path(skill, new.path), master=other_file if watch_both else None)
        differences, merged, renamed, overwritten = _merged(skill, origin, new)
        recorded = with_origins(skill, [new if kept == origin else kept for kept in origins_of(skill)])
        said = (*notes, *kept_out)
        update = Update(
            differences, readings, said, recorded, merged, renamed, other_file, bool(watch_both), added, adopted
        )
        return update, overwritten

    # A file in the way may hold this very text: from an update that was cut short, or from Make it fit.
    unrecorded = skill.files_by_path.keys() - origin.baseline.keys()
    update, overwritten = update_avoiding(unrecorded & _imported_paths(skill))
    if overwritten:
        after = update.applied()
        if any(path not in skill.files_by_path or after.text_of(path) != skill.text_of(path) for path in overwritten):
            update, _ = update_avoiding(unrecorded)
    return update


def _other_file(skill: Skill, origin: Origin, source: Source) -> Edition | None:
    followed = origin.watched[0]
    if not (path := find_file(skill, followed)) or path.resolve() == source.path:
        return None
    relative = relative_path(skill, str(path))
    return Edition(str(path), followed.digest, followed.size, followed.modified, relative=relative)


def _imported_paths(skill: Skill) -> set[str]:
    return {ORIGIN_FILE, *(path for kept in origins_of(skill) for path in kept.baseline)}


def _merged(skill: Skill, old: Origin, new: Origin) -> tuple[tuple[SourceChange, ...], Merge, dict[str, str], set[str]]:
    """What the source has changed, the merge, the files that it renames, and others that are in its way."""
    # The author's own files, and text from their other sources, are no edits to this one.
    others = "\n".join(kept.baseline.get(SKILL_FILE, "") for kept in origins_of(skill) if kept != old)
    if any(map(has_gap, old.baseline.values())):
        own = texts_of_type(skill, "md") | texts_of_type(skill, "csv")
        old = replace(old, baseline=restored(old.with_paths_found(new.baseline).baseline, own, new.baseline))
    earlier, homes = _earlier_paths(old.baseline, new.baseline), _homes(skill, old)
    gone = sorted(old.baseline.keys() - earlier.values())
    base, mine, theirs = {SKILL_FILE: ""}, _moved_text(skill), {}
    differences, renamed, overwritten = [], {}, set()
    existing = {path.lower() for path in skill.files_by_path}
    for path in [*new.baseline, *gone]:
        old_path = earlier.get(path, path)
        before, after = old.baseline.get(old_path, ""), new.baseline.get(path, "")
        if before != after or old_path != path:
            differences.append(SourceChange(with_gaps_shown(path), with_gaps_shown(before), after))
        home = homes.get(old_path, old_path)
        goal = path if home == old_path else home
        if goal not in old.baseline and goal not in homes.values() and goal.lower() in existing:
            is_same_text = not before and goal in mine and any(_alike({goal: after}, {goal: mine[goal]}))
            overwritten |= set() if is_same_text else {goal}
            mine[goal] = mine[goal] if is_same_text else ""
        if goal != home and home in skill.files_by_path:
            renamed[home] = goal
        if before:
            base[goal], mine[goal] = before, skill.body if path == SKILL_FILE else skill.text_of(home) or ""
        theirs[goal] = after
    if not differences:
        return (), Merge({}), {}, set()
    if old.recipe.role is not Role.INSTRUCTIONS:  # Its lines were added under the skill's own title.
        title = next((f"# {h.title}\n\n" for h in outline(skill.body).headings[:1] if h.level == 1), "")
        base[SKILL_FILE], theirs[SKILL_FILE] = title + base[SKILL_FILE], title + theirs[SKILL_FILE]
    merged = merge(base, mine, theirs, {renamed.get(path, path) for path in skill.choices.left_out} & mine.keys())
    edits = (e for e in merged.edits if e.before or ((e.was.path in base or e.was.headings) and e.after not in others))
    return tuple(differences), replace(merged, edits=tuple(edits)), renamed, overwritten


def _moved_text(skill: Skill) -> dict[str, str]:
    """The author's own Markdown files that the instructions link to, where they may have moved some sections."""
    imported = _imported_paths(skill)
    files = (f for f in skill.files if f.suffix == "md" and f.path not in imported and f.size < LARGEST_FILE)
    return {
        f.path: text for f in files if quote(f.path) in skill.body or f.path in skill.body if (text := f.read_text())
    }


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


def same_chapters(
    source: Source, recipe: Recipe, baseline: Mapping[str, str]
) -> tuple[Recipe, tuple[Section, ...], list[Note]]:
    """The recipe for a new edition, its new chapters, and notes on those gone. None joins the chapter before it.

    A chapter that `baseline` has already stays in the skill: it has only gained a heading, or is now read with one."""
    parts = title_and_rest(source.version(recipe.other).parts)[1]
    places = split_points(parts)
    known = match_split_points([*recipe.splits, *recipe.passed_over], places)
    splits = [known[key] for key in recipe.splits if key in known]
    passed_over = [known[key] for key in recipe.passed_over if key in known]
    first = min((place.position for place in splits), default=0)
    levels = {p.level for p in splits} - {p.level for p in passed_over if p.position > first} - {0}
    added = [place for place in places if place.level in levels and place not in (*splits, *passed_over)]
    if len(splits) < 2 and "" in ([key[0] for key in recipe.chapters] if recipe.is_group else [recipe.section]):
        added = []  # One more split would make the opening a shared one.
    found = sections(parts, [*splits, *added])

    ids = {comparable(key): place.id for key, place in known.items()}

    def now(key: ChapterKey) -> ChapterKey:
        return (ids.get(comparable(key[0]), key[0]), *key[1:])

    (start,) = now((recipe.section,))
    if not recipe.is_group and all(section.key != start for section in found):
        heading = recipe.section.rpartition("#")[0]
        lost = f"a heading like “{heading}”" if heading else "the opening"
        lost = "the heading" if has_gap(heading) else lost
        raise StudioError(f"{source.path.name} no longer has {lost}, from which this skill came. Import it afresh.")
    gone = [key for key in recipe.chapters if not chapter_at(now(key), found, ())]
    notes = [
        Note("chapter-gone", f"{source.path.name} no longer has a heading like “{key[-1].rsplit('#', 1)[0]}”.")
        for key in gone
        if key[-1] and not has_gap(key[-1])
    ]
    new_keys = {place.id for place in added}
    new = [section for section in found if section.key in new_keys]
    kept = chapters_within(new, "\n".join(baseline.values()))
    recipe = replace(
        recipe,
        splits=tuple(place.id for place in (*splits, *added)),
        passed_over=tuple(place.id for place in passed_over),
        section=start,
        chapters=(*(now(key) for key in recipe.chapters if key not in gone), *((key,) for key in kept)),
        given_away=tuple(map(now, recipe.given_away)),
        newcomers=tuple((known[key].id, known[key].title) for key, _ in recipe.newcomers if key in known),
    )
    return recipe, tuple(section for section in new if section.key not in kept), notes


def _earlier_paths(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """For each file that carries on from last time, its path then. It changes with the name of a sheet or a chapter."""
    earlier = {path: path for path in after if path in before}
    new, gone = ({path: text for path, text in files.items() if path not in earlier} for files in (after, before))
    return earlier | {now: then for now, then in _alike(new, gone) if _is_renamed(then, before[then], now, after[now])}


def _is_renamed(old_path: str, old_text: str, path: str, text: str) -> bool:
    """The sheet for one country is much like another's, so a table must keep its name or most of its rows."""
    (old_name, old_suffix), (name, suffix) = (posixpath.splitext(each) for each in (old_path, path))
    rows = (frozenset(each.splitlines()[1:]) for each in (old_text, text))
    return old_suffix == suffix and (suffix == ".md" or is_reworded(old_name, name) or likeness(*rows) > ALIKE)


def _homes(skill: Skill, origin: Origin) -> dict[str, str]:
    """Where the author has since moved an imported file."""
    gone = {p: text for p, text in origin.baseline.items() if p != SKILL_FILE and p not in skill.files_by_path}
    suffixes = {posixpath.splitext(path)[1] for path in gone}
    imported = _imported_paths(skill)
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
