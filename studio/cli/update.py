"""The `update` command, which brings skills up to date with the documents that they were made from."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cache
from pathlib import Path

from studio.cli import COULD_NOT_WORK, FOUND_PROBLEMS, SUCCESS, common
from studio.errors import StudioError
from studio.importer.editions import new_questions
from studio.importer.new_chapters import homes_for
from studio.importer.source_changes import changed_file, unwatched
from studio.importer.sources import Source, read_source
from studio.importer.update import CLASH_CAUSES, place_name, prepare_update
from studio.package import Package
from studio.skill.changes import changed_paths
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.model import Skill
from studio.skill.reader import read_skill
from studio.skill.saving import history_may_fail, save_skill
from studio.skill.source_record import ORIGIN_FILE, Origin, followed_origins, usable_origins
from studio.skill.workspace import Workspace, is_skill_folder, open_paths, read_again
from studio.targets import load_target
from studio.wording import counted, listed, shortened

_LONGEST_QUOTED = 200

_Adopter = Callable[[Source, Origin], frozenset[str]]
"""Gives the keys of the new chapters of a source that join the skill with a given record."""


class UpdateStatus(StrEnum):
    UNCHANGED = "unchanged"
    UPDATED = "updated"
    CLASH = "clash"
    FAILED = "failed"


@dataclass
class UpdateReport:
    """What happened to one skill. Its fields are those of the JSON."""

    name: str
    path: str
    status: UpdateStatus = UpdateStatus.UNCHANGED
    sources: list[str] = field(default_factory=list)
    """The files that had changed."""
    missing: list[str] = field(default_factory=list)
    clashes: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def was_saved(self) -> bool:
        """Even a skill whose text stays as it is records the new edition."""
        return bool(self.sources) and self.status in (UpdateStatus.UPDATED, UpdateStatus.UNCHANGED)


def add_arguments(parser: ArgumentParser) -> None:
    common.add_paths(parser)
    common.add_json(parser)


def run(options: Namespace) -> int:
    read, reports = cache(read_source), list[UpdateReport]()
    for workspace in open_paths(options.paths):
        adopted, first = _adopter(workspace), len(reports)
        for skill in workspace.skills:
            reports.append(report := UpdateReport(skill.name, str(skill.folder)))
            try:
                _update(skill, workspace.root, read, adopted, report)
            except StudioError as error:
                report.status = UpdateStatus.FAILED
                report.notes.append(str(error))
        if saved := [report for report in reports[first:] if report.was_saved]:
            common.store_choices(workspace)
            _keep_comments(workspace, saved, read)
            _note_old_figures(workspace, reports[first:])
        for report in () if options.json else reports[first:]:
            _print(report)
    if options.json:
        common.print_json({"skills": [vars(report) for report in reports]})
    if any(report.status is UpdateStatus.FAILED for report in reports):
        return COULD_NOT_WORK
    return FOUND_PROBLEMS if any(report.clashes or report.missing for report in reports) else SUCCESS


def _keep_comments(workspace: Workspace, saved: Sequence[UpdateReport], read: Callable[[Path], Source]) -> None:
    if not any(origin.recipe.keeps_comments for skill in workspace.skills for origin in usable_origins(skill)):
        return
    from studio.review.imported import keep_comments

    updated = replace(workspace, skills=tuple(map(read_again, workspace.skills)))
    neighbours = _with_neighbours(updated.skills)[len(updated.skills) :]
    last_of = {path: report for report in saved for path in report.sources}
    for path, report in last_of.items():
        try:
            if count := keep_comments(updated, [read(Path(path))], neighbours):
                report.notes.append(f"Kept {counted(count, 'new comment')} from {Path(path).name} beside the text.")
        except StudioError as error:
            report.notes.append(str(error))


def _note_old_figures(workspace: Workspace, reports: Sequence[UpdateReport]) -> None:
    from studio.evals.old_figures import left_by_update

    target = load_target(workspace.settings.target)
    before = [Package(skill, target) for skill in workspace.skills]
    after = [
        Package(read_again(s) if r.was_saved else s, target) for s, r in zip(workspace.skills, reports, strict=True)
    ]
    for old in left_by_update(before, after):
        reports[after.index(old.package)].notes.append(f"This still has an old figure ({old.difference}): {old.words}")


def _adopter(workspace: Workspace) -> _Adopter:
    """It looks at the skills' neighbours too, so that a chapter has one home whichever of them are updated."""
    homes: dict[tuple[Source, str], dict[Origin, frozenset[str]]] = {}

    def adopted(source: Source, origin: Origin) -> frozenset[str]:
        if not origin.recipe.is_group:
            return frozenset()
        if (source, origin.digest) not in homes:
            homes[source, origin.digest] = homes_for(source, origin, _with_neighbours(workspace.skills))
        return homes[source, origin.digest].get(origin, frozenset())

    return adopted


def _with_neighbours(skills: Sequence[Skill]) -> list[Skill]:
    folders = {folder for place in {skill.folder.parent for skill in skills} for folder in place.glob("*/")}
    others = sorted(folders - {skill.folder for skill in skills})
    return [*skills, *map(read_skill, filter(is_skill_folder, others))]


def _update(skill: Skill, root: Path, read: Callable[[Path], Source], adopted: _Adopter, report: UpdateReport) -> None:
    """Applies every changed source of a skill, or with a clash none."""
    if skill.unreadable:
        raise StudioError(skill.unreadable)
    for gone in unwatched([skill]):
        report.missing.append(gone.origin.watched[0].path)
        report.notes.append(gone.message)
    updated = skill
    for origin in followed_origins(skill):
        if not (path := changed_file(skill, origin)):
            continue
        report.sources.append(str(path))
        source = read(path)
        update = prepare_update(updated, origin, source, adopt=adopted(source, origin))
        updated, new = update.applied(), new_questions(origin, source)
        report.notes += [note.message for note in update.notes]
        joining = (chapter for chapter in update.new_chapters if chapter.key in update.adopted)
        report.notes += [
            f"“{chapter.title}” is new, and is closest to this skill, which takes it." for chapter in joining
        ]
        report.notes += [f"{path.name}: {question.message}" for question in source.questions if question.id in new]
        report.clashes += [
            {"file": file, "place": place_name(site.place), "cause": CLASH_CAUSES[site.cause], **clash._asdict()}
            for (file, clash), site in zip(update.clashes, update.merged.sites, strict=True)
        ]
    if report.clashes:
        report.status = UpdateStatus.CLASH
    elif report.sources:
        if changed := set(changed_paths(skill, updated)) - {ORIGIN_FILE}:
            for file in filter(None, map(skill.files_by_path.get, changed)):
                file.hold()  # Its figures are compared after the save.
            with history_may_fail():
                History().record(skill, VersionKind.BEFORE, "Before an update")
            report.status = UpdateStatus.UPDATED
        save_skill(skill, updated, root)


def _print(report: UpdateReport) -> None:
    place, sources = common.shown_path(Path(report.path)), listed([Path(path).name for path in report.sources])
    nothing = f"nothing in it is affected by the changes to {sources}" if report.sources else "nothing to update"
    outcomes = {
        UpdateStatus.UNCHANGED: "left as it is" if report.missing else nothing,
        UpdateStatus.UPDATED: f"updated from {sources}",
        UpdateStatus.CLASH: f"left as it is, because your edits clash with {sources}. Choose in the window",
        UpdateStatus.FAILED: "could not be updated",
    }
    common.say(f"{place}: {outcomes[report.status]}.")
    for clash in report.clashes:
        mine, theirs = (shortened(" ".join(clash[side].split()), _LONGEST_QUOTED) for side in ("mine", "theirs"))
        common.say(f"  {clash['place']}: {clash['cause']}")
        common.say(f"    Yours: {mine or '(removed)'}\n    The document’s: {theirs or '(removed)'}")
    for note in report.notes:
        common.say(f"  {note}")
