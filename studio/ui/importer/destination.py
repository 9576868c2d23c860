"""Where new skills will be written, said before they are; and writing and opening them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QFrame
from shiboken6 import isValid

from studio.errors import StudioError
from studio.importer.bundles import import_skills
from studio.importer.workspace_location import new_workspace_folder
from studio.progress import Progress
from studio.skill.model import Skill
from studio.targets import Target, load_target
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.file_pickers import pick_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import row
from studio.ui.widgets.messages import tell
from studio.ui.widgets.properties import named, tip
from studio.ui.window import MainWindow
from studio.wording import shortened


def target_in(window: MainWindow) -> Target:
    return window.context.session.target if window.open_workbench else load_target("")


def skills_in(window: MainWindow) -> tuple[Skill, ...]:
    return window.context.session.workspace.skills if window.open_workbench else ()


class Destination(QFrame):
    """Sits at the left of a dialog's buttons."""

    def __init__(self, window: MainWindow, dialog: Dialog, title: str) -> None:
        """`title` names the new folder, if one is needed."""
        super().__init__()
        self._window, self._dialog = window, dialog
        self._home = window.context.session.workspace.home_for_new_skills if window.open_workbench else None
        self._writing = False
        self._words = label(role="muted")
        change = button("Change…", lambda: pick_folder(self, "Save the skills in", self._choose), "link")
        self.setLayout(row(self._words, named(change, "Change the folder"), spacing=4))
        dialog.buttons.insertWidget(0, self)
        self._choose(self._home or new_workspace_folder(title))

    def _choose(self, folder: Path) -> None:
        self.folder = folder
        way = " › ".join(shortened(part, 30) for part in folder.parts[-1 if folder == self._home else -3 :])
        self._words.setText(f"Will be saved in {way}")
        self._words.setToolTip(tip(str(folder)))

    def write(
        self,
        make: Callable[[], Sequence[Skill]],
        then: Callable[[], object] = lambda: None,
        failed: Callable[[StudioError], object] | None = None,
    ) -> None:
        """Close the dialog and show the skills, once they are on disk. `make` runs off the UI thread."""
        window, dialog, folder = self._window, self._dialog, self.folder.resolve()
        if self._writing:  # A double click.
            return

        def work(progress: Progress) -> list[Skill]:
            try:
                return import_skills(make(), folder, progress)
            except BaseException:
                self._writing = False
                raise

        def finish(skills: list[Skill]) -> None:
            def show() -> None:
                window.context.session.add(skills)
                window.workbench.show_page(window.workbench.write)
                then()

            if isValid(dialog):
                dialog.accept()
            if window.open_workbench and (folder == self._home or folder.is_relative_to(window.context.session.root)):
                show()
            else:
                window.open_path(folder, show)

        def fail(error: StudioError) -> None:
            (failed or dialog.show_problem)(error) if isValid(dialog) else tell(window, str(error))

        self._writing = True
        run_with_progress(window, "Creating the skills", work, finish, fail, writes=True)
