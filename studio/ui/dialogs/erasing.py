"""The last step of erasing for good, with its progress and a second try if it fails."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.skill.draft import Draft
from studio.skill.erasing import FileErasure, TextErasure
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.messages import ask


def erase_copies(
    parent: QWidget,
    context: WorkspaceContext,
    draft: Draft,
    erasure: FileErasure | TextErasure,
    once_saved: Callable[[], object] = lambda: None,
) -> None:
    """Saves the skill, from which something has been erased, and then erases every other copy of that."""

    def start() -> None:
        if problem := context.saver.problems.get(draft):
            offer_again(problem.error)
            return
        once_saved()
        context.session.erased.emit()
        work = partial(erasure.erase_copies, context.session.history, draft.saved.folder)
        run_with_progress(parent, "Erasing", lambda _: work(), finish, offer_again, writes=True)

    def finish(_: None) -> None:
        context.session.erased.emit()  # Again, for whatever has read the history meanwhile.
        context.saver.saved.emit(draft)

    def offer_again(error: StudioError) -> None:
        again = partial(context.saver.after_saving, start)
        ask(parent, f"Copies of it are still stored on this computer. {error}", {"Try again": again})

    context.saver.after_saving(start)
