"""Getting work back: versions, deleted skills, clashes with other programs and saves that failed."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial, reduce
from pathlib import Path

from PySide6.QtWidgets import QListWidget, QWidget

from studio.documents.gaps import has_gap
from studio.errors import StudioError
from studio.progress import Progress
from studio.skill.changes import rebased
from studio.skill.dates import spelled_out
from studio.skill.draft import Draft
from studio.skill.erasing import FileErasure, TextErasure, erase_gone_folder, file_erasure, words_erasure
from studio.skill.history import GoneFolder
from studio.skill.history_versions import Version, VersionKind
from studio.skill.joining import JoinedText, can_be_joined, joined
from studio.skill.lifecycle import with_name_of
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import free_name
from studio.skill.paths import is_own_record
from studio.skill.saving import ConflictError, create_skill, still_readable
from studio.skill.source_record import ORIGIN_FILE, usable_origins
from studio.skill.titles import skill_title
from studio.skill.unsaved_edits import with_edits_of
from studio.ui.dialogs.base import Dialog, ask_for_text
from studio.ui.dialogs.choices import compare
from studio.ui.dialogs.erasing import erase_copies
from studio.ui.dialogs.file_pickers import pick_folder
from studio.ui.dialogs.join_dialog import JoinDialog, joining_of
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import hold_files, hold_for_undo, hold_shown_files
from studio.ui.widgets.controls import label
from studio.ui.widgets.diff_html import skill_differences
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask, tell
from studio.wording import listed


def when(version: Version) -> str:
    moment = datetime.fromtimestamp(version.time)
    day = "Today" if moment.date() == datetime.now().date() else spelled_out(moment.date())
    return f"{day}, {moment:%H:%M}"


def name_version(parent: QWidget, context: WorkspaceContext) -> None:
    def keep(name: str) -> None:
        if not name:
            raise StudioError("Give the version a name.")
        context.saver.record(context.session.current, VersionKind.NAMED, name)

    ask_for_text(
        parent, "Name the current version", "Such as “Before the 2028 rates”. It is kept the longest.", "", "Keep", keep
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

    context.saver.record(draft, VersionKind.BEFORE, "", restore)


def bring_back(parent: QWidget, context: WorkspaceContext, versions: list[Version], done: Callable[[], object]) -> None:
    """Shows what the unsaved edits, which are the first of `versions`, would change now, and offers to apply them."""
    draft, history = context.session.current, context.session.history
    before = draft.skill
    start = next((version for version in versions if version.kind is not VersionKind.UNSAVED), None)

    def work(_: Progress) -> tuple[Skill, str]:
        edited, base = history.restored(versions[0], before), history.restored(start, before) if start else before
        after = hold_for_undo(before, with_name_of(before, with_edits_of(edited, base, before)))
        return after, skill_differences(before, after)

    def offer(after: Skill, differences: str) -> None:
        def apply() -> None:
            context.session.propose(draft, before, after)
            context.saver.save_now()
            done()

        hint = (
            "Lines marked + come back. Lines marked − are in the skill now, and may be someone’s later work. "
            "The history keeps the skill as it is now."
        )
        keep_first = partial(context.saver.record, draft, VersionKind.BEFORE, "", apply)
        compare(parent, context.theme, "Bring back your edits", hint, differences, {"Bring them back": keep_first})

    run_with_progress(parent, "Comparing", work, lambda result: offer(*result))


def _choose(parent: QWidget, title: str, hint: str, entries: list[str]) -> tuple[Dialog, QListWidget]:
    dialog, choices = Dialog(parent, title, 520, 400), list_box(title, entries)
    choices.setCurrentRow(0)
    dialog.fill(label(hint, "muted", wrap=True), choices, grow=choices)
    return dialog, choices


def restore_deleted(parent: QWidget, context: WorkspaceContext) -> None:
    session = context.session

    def read(_: Progress) -> tuple[list[GoneFolder], Path]:
        session.history.follow(draft.saved for draft in session.drafts)
        return session.history.gone_folders(home := session.workspace.home_for_new_skills), home

    def offer(found: tuple[list[GoneFolder], Path]) -> None:
        _offer_deleted(parent, context, *found)

    context.saver.after_saving(lambda: run_with_progress(parent, "Reading the history", read, offer))


def _offer_deleted(parent: QWidget, context: WorkspaceContext, found: list[GoneFolder], home: Path) -> None:
    session, history = context.session, context.session.history
    if not found:
        raise StudioError("The history holds no skill that was deleted from this folder.")

    def title(gone: GoneFolder) -> str:
        return skill_title(Skill(gone.folder, gone.text)) if gone.key else gone.folder.name

    def described(gone: GoneFolder) -> str:
        place = "" if gone.folder.is_relative_to(home) else f", from {gone.folder.parent}"
        return f"{title(gone)}  ({when(gone.version) if gone.version else 'only chats or test results'}{place})"

    hint = "Each comes back as it last was, with its files."
    dialog, choices = _choose(parent, "Restore a deleted skill", hint, [described(gone) for gone in found])

    def restore() -> None:
        gone = found[choices.currentRow()]
        if not gone.version:
            raise StudioError(f"The history holds no version of {title(gone)}. Its records can only be erased.")
        version, parent_folder = gone.version, gone.folder.parent if gone.folder.is_relative_to(home) else home

        def work(progress: Progress) -> Skill:
            skill = history.revived(version, parent_folder / free_name(parent_folder, gone.folder.name))
            created = create_skill(with_name_of(Skill(skill.folder, ""), skill), session.root)
            history.follow_return(gone, created)
            return hold_shown_files(created)

        run_with_progress(parent, "Restoring", work, lambda skill: session.add([skill]), writes=True)

    def erase() -> None:
        gone = found[choices.currentRow()]

        def start() -> None:
            session.erased.emit()
            run_with_progress(parent, "Erasing", lambda _: erase_gone_folder(history, gone), writes=True)

        question = (
            f"Erase all that the history holds of {title(gone)}? This cannot be undone. "
            "If its folder is in the bin, empty the bin too."
        )
        ask(parent, question, {"Erase": start})

    dialog.add_button("Erase for good…", erase, primary=False)
    dialog.add_button("Restore", restore)
    dialog.open()


def erase_a_file(parent: QWidget, context: WorkspaceContext) -> None:
    draft, history = context.session.current, context.session.history

    def read(_: Progress) -> set[str]:
        history.follow([draft.saved])
        imported = (path for origin in usable_origins(draft.skill) for path in origin.baseline if path != SKILL_FILE)
        return {*history.paths(draft.saved.folder), *draft.skill.files_by_path, *imported}

    offer = partial(_offer_to_erase, parent, context, draft)
    context.saver.after_saving(lambda: run_with_progress(parent, "Reading the history", read, offer))


def _offer_to_erase(parent: QWidget, context: WorkspaceContext, draft: Draft, known: set[str]) -> None:
    if not (paths := sorted(path for path in known if not (is_own_record(path) or has_gap(path)))):
        raise StudioError("This skill has never had a file apart from its instructions.")
    hint = (
        "For a file that was added by mistake. It is removed from the skill, from every version in the history "
        "and from the records of test chats. Exports that you made earlier are not changed."
    )
    dialog, choices = _choose(parent, "Erase a file for good", hint, paths)

    def find(path: str, _: Progress) -> FileErasure:
        erasure = file_erasure(context.session.history, replace(draft.skill, folder=draft.saved.folder), path)
        hold_files(draft.skill, [*erasure.present, ORIGIN_FILE])
        return erasure

    def confirm(path: str, erasure: FileErasure) -> None:
        def erase() -> None:
            context.session.edit(erasure.applied(draft.skill), draft=draft)
            erase_copies(parent, context, draft, erasure, draft.forget_steps)

        others = sorted(erasure.names - {path})
        also = f" It also goes under the name {listed(others)}." if others else ""
        ask(parent, f"Erase {path} for good?{also} This cannot be undone.", {"Erase": erase})

    def start() -> None:
        path = paths[choices.currentRow()]
        run_with_progress(parent, "Reading the history", partial(find, path), partial(confirm, path))

    dialog.add_button("Erase…", start)
    dialog.open()


def erase_words(parent: QWidget, context: WorkspaceContext) -> None:
    draft = context.session.current

    def start(words: str) -> None:
        others = [each.saved for each in context.session.drafts if each is not draft]

        def find(_: Progress) -> TextErasure:
            hold_files(draft.skill, [ORIGIN_FILE])
            return words_erasure(draft.skill, words, others)

        def erase(erasure: TextErasure) -> None:
            context.session.edit(erasure.applied(draft.skill), draft=draft)
            erase_copies(parent, context, draft, erasure, draft.forget_steps)

        def confirm(erasure: TextErasure) -> None:
            stays = f" The word “{erasure.spared}” stays, since it is still in use." * bool(erasure.spared)
            ask(parent, f"Erase “{words}” for good?{stays} This cannot be undone.", {"Erase": partial(erase, erasure)})

        run_with_progress(parent, "Searching", find, confirm)

    hint = (
        "For words that you have already deleted from the skill. Whatever their capitals, they are removed "
        "from every version in the history, and from the records of chats and tests."
    )
    ask_for_text(parent, "Erase words for good", hint, "", "Erase…", start)


def settle_conflict(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    context.saver.after_saving(partial(_compare_versions, parent, context, draft))


def _compare_versions(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    problem = context.saver.problems.get(draft)
    if not problem or not isinstance(conflict := problem.error, ConflictError):
        return
    base, edited = draft.saved, draft.skill
    hint = "Lines marked − are the other program’s, and lines marked + are yours. The history keeps both versions."

    def settle(keep_mine: bool) -> None:
        def not_kept(error: StudioError) -> None:
            lost = "the other version" if keep_mine else "your version"
            ways: dict[str, Callable[[], object]] = {
                f"Go on, and lose {lost}": partial(context.saver.settle_unkept, draft, conflict, keep_mine),
                "Save a copy of yours…": partial(save_copy, parent, context, draft),
            }
            ask(parent, f"Nothing has been changed, because the history could not keep both versions. {error}", ways)

        context.saver.settle(draft, conflict, keep_mine, not_kept)

    def keep_both(texts: dict[str, str]) -> None:
        both = reduce(lambda skill, text: skill.with_text_of(*text), texts.items(), edited)
        context.session.propose(draft, edited, both)
        settle(True)

    def read(_: Progress) -> Callable[[], None]:
        if texts := _joined_texts(base, edited, conflict):
            joining = joining_of(texts, ("your version", "the other version"))
            return lambda: JoinDialog(parent, context.theme, joining, keep_both, choices).open()
        html = skill_differences(conflict.on_disk, rebased(edited, base, conflict.on_disk))
        return partial(compare, parent, context.theme, "Choose a version", hint, html, choices)

    choices = {"Use the other version": partial(settle, False), "Keep mine": partial(settle, True)}
    run_with_progress(parent, "Comparing", read, lambda show: show())


def _joined_texts(base: Skill, edited: Skill, conflict: ConflictError) -> list[JoinedText]:
    """Empty unless every file that both have changed is a text that can be joined."""
    with suppress(StudioError):  # The other program has replaced a file that was never held.
        sides = {p: [side.text_of(p) or "" for side in (base, edited, conflict.on_disk)] for p in conflict.paths}
        if all(can_be_joined(path) and all(texts) for path, texts in sides.items()):
            return [joined(path, *texts) for path, texts in sides.items()]
    return []


def save_copy(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    def write(folder: Path, _: Progress) -> str:
        skill = draft.skill
        copy = replace(still_readable(skill), folder=folder / free_name(folder, skill.folder.name))
        return f"A copy is saved in {create_skill(copy, folder).folder}."

    def start(folder: Path) -> None:
        run_with_progress(parent, "Saving a copy", partial(write, folder), partial(tell, parent), writes=True)

    pick_folder(parent, "Save a copy in", start)
