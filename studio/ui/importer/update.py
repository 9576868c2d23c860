"""Finds the new edition of a source, and takes each skill that came from it through its update."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.importer.editions import new_questions, same_edition
from studio.importer.new_chapters import MissedChapters, homes_for, missed_chapters
from studio.importer.source_changes import changed_file, find_file
from studio.importer.sources import Source, read_source
from studio.importer.update import Update, forget_source, prepare_update
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.source_record import Origin, followed_origins
from studio.skill.titles import skill_title
from studio.ui.dialogs.choices import Option, choose_option
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.importer.comments import store_comments
from studio.ui.importer.documents import make_missed_skills
from studio.ui.importer.update_dialog import UpdateDialog
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.messages import ask, tell
from studio.wording import shortened

_Waiting = tuple[Draft, Origin, frozenset[str]]
"""A skill to update, its record of the source, and the keys of the new chapters that it is offered."""


def _origins(context: WorkspaceContext) -> tuple[Origin, ...]:
    context.session.finishing_input.emit()
    if not (origins := followed_origins(context.session.skill)):
        raise StudioError(f"{skill_title(context.session.skill)} does not follow any document.")
    return origins


def offer_to_forget(parent: QWidget, context: WorkspaceContext) -> None:
    session, origins = context.session, _origins(context)

    def forget(origin: Origin) -> None:
        session.edit(forget_source(session.skill, origin))

    why = "The skill keeps its text, but can no longer be updated from it. You can undo this."
    options = [Option(f"Forget {shortened(origin.name, 45)}", why, partial(forget, origin)) for origin in origins]
    choose_option(parent, f"Forget where {skill_title(session.skill)} came from", options)


def choose_source(parent: QWidget, context: WorkspaceContext) -> None:
    origins, skill = _origins(context), context.session.skill

    def option_for(origin: Origin, changed: Path | None) -> Option:
        if changed:
            title = f"See what changed in {shortened(changed.name, 45)}"
            return Option(title, "It has changed.", partial(review_update, parent, context, origin))
        state = (
            "The document has not changed. Is there a new edition under another name?"
            if find_file(skill, origin.watched[0])
            else "The document has been moved, or lies on another computer."
        )
        title = f"Choose the new edition of {shortened(origin.watched[0].name, 45)}…"
        return Option(title, state, partial(pick_edition, parent, context, origin))

    def look(progress: Progress) -> tuple[list[Path], list[Option]]:
        files = [changed_file(skill, origin) for origin in origins]
        return list(filter(None, files)), list(map(option_for, origins, files))

    def offer(changed: list[Path], options: list[Option]) -> None:
        if len(changed) == len(options) == 1:
            options[0].act()
        else:
            choose_option(parent, f"Update {skill_title(skill)}", options)

    run_with_progress(parent, "Looking for the source", look, lambda found: offer(*found))


def pick_edition(parent: QWidget, context: WorkspaceContext, origin: Origin) -> None:
    title = f"Choose the new edition of {origin.watched[0].name}"
    pick_files(parent, title, lambda paths: review_update(parent, context, origin, paths[0]), several=False)


def review_update(parent: QWidget, context: WorkspaceContext, origin: Origin, path: Path | None = None) -> None:
    """Takes the open skill through its update, and then each other one that came from the same edition."""
    session = context.session
    session.finishing_input.emit()
    drafts = [(draft, draft.skill) for draft in sorted(session.drafts, key=lambda draft: draft is not session.draft)]

    def read(progress: Progress) -> tuple[Source, list[_Waiting]]:
        same = [(draft, skill, kept) for draft, skill in drafts for kept in same_edition(skill, origin)]
        files = (changed_file(skill, kept) or find_file(skill, kept) for _, skill, kept in same)
        source = read_source(path or next(filter(None, files), Path(origin.path)), progress)
        homes = homes_for(source, origin, [skill for _, skill in drafts])
        return source, [(draft, kept, homes.get(kept, frozenset())) for draft, _, kept in same]

    def start(source: Source, waiting: list[_Waiting]) -> None:
        def end() -> None:
            store_comments(context, [source])
            session.update_ended.emit(dict(drafts))

        _review_next(parent, context, source, waiting, end, {}, is_first=True)

    run_with_progress(parent, "Reading", read, lambda found: start(*found))


def _offer_missed_chapters(parent: QWidget, context: WorkspaceContext, source: Source) -> None:
    skills = [draft.skill for draft in context.session.drafts]

    def offer(found: list[MissedChapters]) -> None:
        for missed in (each for each in found if each.origin.digest == source.digest):
            ask(parent, missed.message, {missed.remedy: partial(make_missed_skills, parent, missed)}, "Not now")

    run_with_progress(parent, "Looking for new chapters", lambda _: missed_chapters(skills), offer)


def _review_next(
    parent: QWidget,
    context: WorkspaceContext,
    source: Source,
    waiting: Sequence[_Waiting],
    end: Callable[[], None],
    decided: dict[str, bool],
    watch_both: bool | None = None,
    is_first: bool = False,
) -> None:
    """`decided` and `watch_both` hold what the author has chosen for the skills before this one."""
    if not waiting:
        end()
        _offer_missed_chapters(parent, context, source)
        return
    (draft, origin, adopt), *later = waiting
    skill, go_on = draft.skill, partial(_review_next, parent, context, source, later, end, decided)
    readings = dict.fromkeys(map(source.id_of, origin.recipe.other), True) | decided

    def fail(error: StudioError) -> None:
        tell(parent, f"{skill_title(skill)} cannot be updated. {error}").finished.connect(lambda: go_on(watch_both))

    def show(update: Update) -> None:
        # The first dialog asks about the document as a whole. If nothing has changed at all, the last skill says so.
        must_show = is_first and (not later or update.notes or update.other_file or new_questions(origin, source))
        if not update.differences and not must_show:
            context.session.propose(draft, skill, update.applied())
            go_on(watch_both, is_first)
            return
        if not context.session.at_agent:  # The Overview says what comes after the update.
            context.session.open(draft)
        dialog = UpdateDialog(parent, context, draft, skill, origin, source, update, len(later))
        dialog.another_wanted.connect(partial(pick_edition, parent, context, origin))

        def carry_on() -> None:
            decided.update({key: key in dialog.questions.other for key in dialog.questions.other ^ update.other})
            go_on(dialog.watch_both.isChecked() if update.other_file else watch_both)

        dialog.accepted.connect(carry_on)
        dialog.rejected.connect(end)  # For the skills before this one.
        dialog.open()

    other = [key for key, taken in readings.items() if taken]
    prepare = partial(prepare_update, skill, origin, source, other, watch_both, adopt)
    run_with_progress(parent, "Comparing", lambda progress: prepare(), show, fail)
