"""Duplicating, renaming and deleting whole skills."""

import shutil
from functools import partial

from PySide6.QtCore import QFile
from PySide6.QtWidgets import QWidget

from studio.errors import explained
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.history_versions import VersionKind
from studio.skill.lifecycle import duplicated, renamed
from studio.skill.model import Skill
from studio.skill.saving import create_skill, forget_skill, history_may_fail, still_readable
from studio.skill.titles import skill_title, with_title
from studio.ui.dialogs.base import ask_for_text
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import hold_shown_files
from studio.ui.widgets.messages import ask


def duplicate(parent: QWidget, context: WorkspaceContext) -> None:
    session, draft = context.session, context.session.current

    def copy(_: Progress) -> list[Skill]:
        return [hold_shown_files(create_skill(duplicated(draft.skill), session.root))]

    context.saver.after_saving(lambda: run_with_progress(parent, "Duplicating", copy, session.add, writes=True))


def rename(parent: QWidget, context: WorkspaceContext) -> None:
    session = context.session
    hint = "Its short name follows, in small letters and hyphens, and so does its folder."
    ask_for_text(
        parent,
        "Rename the skill",
        hint,
        skill_title(session.skill),
        "Rename",
        lambda name: session.edit(with_title(renamed(session.skill, name), name.strip())),
    )


def delete(parent: QWidget, context: WorkspaceContext) -> None:
    draft = context.session.current
    question = f"Delete “{skill_title(draft.skill)}”? It goes to the bin, and the File menu can restore it."
    ask(parent, question, {"Delete": lambda: context.saver.after_saving(partial(_delete, parent, context, draft))})


def _delete(parent: QWidget, context: WorkspaceContext, draft: Draft) -> None:
    session, folder, is_kept = context.session, draft.saved.folder, False

    def trash(progress: Progress) -> bool:
        nonlocal is_kept
        with history_may_fail():
            session.history.record(still_readable(draft.skill), VersionKind.DELETED)
            is_kept = True
        progress("Moving it to the bin", 0, 0)
        return not folder.exists() or QFile(folder).moveToTrash()

    def destroy(progress: Progress) -> bool:
        with explained(f"delete {folder.name}"):
            shutil.rmtree(folder)
        return True

    def finish(gone: bool) -> None:
        if not gone:
            question = f"“{skill_title(draft.skill)}” could not go to the bin."
            question += " It may be in use, or on a drive that has no bin."
            question += "" if is_kept else " The history could not keep it either, so it would be lost."
            anyway = partial(run_with_progress, parent, "Deleting", destroy, finish, writes=True)
            ask(parent, question, {"Delete it without the bin": anyway})
            return
        if draft in session.drafts:
            session.remove(draft)
        context.saver.forget(draft)
        context.saver.disk.run(lambda _: forget_skill(draft.saved, session.root), writes=True)

    run_with_progress(parent, "Deleting", trash, finish, writes=True)
