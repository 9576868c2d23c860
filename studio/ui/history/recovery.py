"""Getting work back: versions, deleted skills, clashes with other programs and saves that failed."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from studio.errors import StudioError
from studio.progress import Progress
from studio.skill.changes import rebased
from studio.skill.draft import Draft
from studio.skill.history import Version, VersionKind
from studio.skill.lifecycle import with_name_of
from studio.skill.model import Skill
from studio.skill.names import free_name
from studio.skill.paths import is_own_record
from studio.skill.saving import ConflictError, create_skill, still_readable
from studio.ui.dialogs.base import Dialog, ask_for_text
from studio.ui.dialogs.choices import compare
from studio.ui.dialogs.file_pickers import pick_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import hold_files, hold_for_undo, hold_shown_files
from studio.ui.widgets.controls import label
from studio.ui.widgets.diff_html import skill_differences
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask, tell


def when(version: Version) -> str:
    moment = datetime.fromtimestamp(version.time)
    day = "Today" if moment.date() == datetime.now().date() else f"{moment.day} {moment:%B %Y}"
    return f"{day}, {moment:%H:%M}"


def name_version(parent: QWidget, context: WorkspaceContext) -> None:
    def keep(name: str) -> None:
        if not name:
            raise StudioError("Give the version a name.")
        context.saver.record(context.session.current, VersionKind.NAMED, name)

    ask_for_text(
        parent, "Name the current version", "Such as “Approved by Legal”. It is kept the longest.", "", "Keep", keep
    )


def restore_version(parent: QWidget, context: WorkspaceContext, version: Version) -> None:
    draft, history = context.session.current, context.session.history

    def restore() -> None:
        before = draft.skill

        def apply(restored: Skill) -> None:
            context.session.propose(draft, before, with_name_of(before, restored))
            context.saver.save_now()

        run_with_progress(
            parent, "Restoring", lambda _: hold_for_undo(before, history.restored(version, before)), apply
        )

    context.saver.record(draft, VersionKind.BEFORE, "Before a restore", restore)


def _choose(parent: QWidget, title: str, hint: str, entries: list[str]) -> tuple[Dialog, QListWidget]:
    dialog, choices = Dialog(parent, title, 520, 400), list_box(title, entries)
    choices.setCurrentRow(0)
    dialog.fill(label(hint, "muted", wrap=True), choices, grow=choices)
    return dialog, choices


def restore_deleted(parent: QWidget, context: WorkspaceContext) -> None:
    def read(_: Progress) -> list[Version]:
        return context.session.history.deleted_skills(context.session.workspace.home_for_new_skills)

    offer = partial(_offer_deleted, parent, context)
    context.saver.after_saving(lambda: run_with_progress(parent, "Reading the history", read, offer))


def _offer_deleted(parent: QWidget, context: WorkspaceContext, versions: list[Version]) -> None:
    session, history = context.session, context.session.history
    if not versions:
        raise StudioError("The history holds no deleted skill from this workspace.")
    entries = [f"{version.folder.name}  ({when(version)})" for version in versions]
    dialog, choices = _choose(
        parent, "Restore a deleted skill", "Each comes back as it last was, with its files.", entries
    )

    def restore() -> None:
        version = versions[choices.currentRow()]

        def work(progress: Progress) -> Skill:
            return hold_shown_files(create_skill(history.restored(version, Skill(version.folder, "")), session.root))

        run_with_progress(parent, "Restoring", work, lambda skill: session.add([skill]), writes=True)

    def erase() -> None:
        folder = versions[choices.currentRow()].folder
        work = partial(run_with_progress, parent, "Erasing", lambda _: history.erase_skill(folder), writes=True)
        ask(parent, f"Erase every version of {folder.name} from the history? This cannot be undone.", {"Erase": work})

    dialog.add_button("Erase for good…", erase, primary=False)
    dialog.add_button("Restore", restore)
    dialog.open()


def erase_a_file(parent: QWidget, context: WorkspaceContext) -> None:
    draft = context.session.current

    def read(_: Progress) -> set[str]:
        return {*context.session.history.paths(draft.saved.folder), *draft.skill.files_by_path}

    offer = partial(_offer_to_erase, parent, context, draft)
    context.saver.after_saving(lambda: run_with_progress(parent, "Reading the history", read, offer))


def _offer_to_erase(parent: QWidget, context: WorkspaceContext, draft: Draft, known: set[str]) -> None:
    session = context.session
    if not (paths := sorted(path for path in known if not is_own_record(path))):
        raise StudioError("This skill has never had a file apart from its instructions.")
    hint = (
        "For a file that was added by mistake. It is removed from the skill, from every version in the history "
        "and from the records of test chats. Exports that you made earlier are not changed."
    )
    dialog, choices = _choose(parent, "Erase a file for good", hint, paths)

    def erase(path: str) -> None:
        run_with_progress(parent, "Erasing", lambda _: hold_files(draft.skill, [path]), lambda _: remove(path))

    def remove(path: str) -> None:
        session.edit(draft.skill.with_files({path: None}), draft=draft)
        context.saver.after_saving(partial(erase_copies, path))

    def erase_copies(path: str) -> None:
        if problem := context.saver.problems.get(draft):
            raise problem.error
        draft.forget_steps()
        session.erased.emit()
        run_with_progress(
            parent,
            "Erasing",
            lambda progress: session.history.erase_file(draft.saved.folder, path),
            lambda _: context.saver.saved.emit(draft),
            writes=True,
        )

    def confirm() -> None:
        path = paths[choices.currentRow()]
        ask(parent, f"Erase {path} for good? This cannot be undone.", {"Erase": partial(erase, path)})

    dialog.add_button("Erase…", confirm)
    dialog.open()


def settle_conflict(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    context.saver.after_saving(partial(_compare_versions, parent, context, draft))


def _compare_versions(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    problem = context.saver.problems.get(draft)
    if not problem or not isinstance(conflict := problem.error, ConflictError):
        return
    mine = partial(rebased, draft.skill, draft.saved, conflict.on_disk)
    hint = "Lines marked − are the other program’s, and lines marked + are yours. The history keeps both versions."
    choices = {
        "Use the other version": partial(context.saver.settle, draft, conflict, keep_mine=False),
        "Keep mine": partial(context.saver.settle, draft, conflict, keep_mine=True),
    }
    run_with_progress(
        parent,
        "Comparing",
        lambda progress: skill_differences(conflict.on_disk, mine()),
        lambda html: compare(parent, context.theme, "Choose a version", hint, html, choices),
    )


def save_copy(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    def write(folder: Path, _: Progress) -> str:
        skill = draft.skill
        copy = replace(still_readable(skill), folder=folder / free_name(folder, skill.folder.name))
        return f"A copy is saved in {create_skill(copy, folder).folder}."

    def start(folder: Path) -> None:
        run_with_progress(parent, "Saving a copy", partial(write, folder), partial(tell, parent), writes=True)

    pick_folder(parent, "Save a copy in", start)
