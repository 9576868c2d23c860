"""Where new skills will be written, said before they are; and writing and opening them."""

from collections.abc import Callable, Sequence
from functools import cache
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
from studio.ui.state.session import hold_shown_files
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import row
from studio.ui.widgets.messages import tell
from studio.ui.widgets.properties import named, tip
from studio.ui.window import MainWindow
from studio.wording import folder_trail, shortened


def target_in(window: MainWindow) -> Target:
    return window.context.session.target if window.open_workbench else load_target("")


def skills_in(window: MainWindow) -> tuple[Skill, ...]:
    return window.context.session.workspace.skills if window.open_workbench else ()


class Destination(QFrame):
    """Says where new skills will go, at the left of a dialog's buttons, and writes them there."""

    def __init__(self, window: MainWindow, dialog: Dialog, title: str) -> None:
        """`title` names the new folder, if one is needed."""
        super().__init__()
        self._window, self._dialog = window, dialog
        workspace = window.context.session.workspace if window.open_workbench else None
        self._home = cache(lambda: workspace.home_for_new_skills if workspace else None)
        self.find_folder: Callable[[], Path] = cache(lambda: self._home() or new_workspace_folder(title))
        """Gives the folder to write to. It looks at the disk, so it is for a worker to call."""
        self._worker, self._writing = Worker(self), False
        self._words = label(role="muted")
        change = button("Change…", lambda: pick_folder(self, "Save the skills in", self._choose), "link")
        self.setLayout(row(self._words, named(change, "Change the folder"), spacing=4))
        dialog.buttons.insertWidget(0, self)
        self._worker.run_latest(self._describe, self._show)

    def _choose(self, folder: Path) -> None:
        self.find_folder = lambda: folder
        self._worker.run_latest(self._describe, self._show)

    def _describe(self, _: Progress) -> tuple[Path, str]:
        folder = self.find_folder()
        return folder, shortened(folder.name, 40) if folder == self._home() else folder_trail(folder)

    def _show(self, described: tuple[Path, str]) -> None:
        folder, way = described
        self._words.setText(f"Will be saved in {way}")
        self._words.setToolTip(tip(str(folder)))

    def write(
        self,
        make: Callable[[], Sequence[Skill]],
        then: Callable[[], object] = lambda: None,
        failed: Callable[[StudioError], object] | None = None,
    ) -> None:
        """Close the dialog and show the skills, once they are on disk. `make` runs off the UI thread."""
        window, dialog = self._window, self._dialog
        if self._writing:  # A double click.
            return

        def work(progress: Progress) -> tuple[list[Skill], Path, bool]:
            try:
                folder = self.find_folder().resolve()
                skills = list(map(hold_shown_files, import_skills(make(), folder, progress)))
                return skills, folder, folder == self._home()
            except BaseException:
                self._writing = False
                raise

        def finish(skills: list[Skill], folder: Path, is_home: bool) -> None:
            def show() -> None:
                window.context.session.add(skills)
                if skills[1:]:
                    window.context.session.open_agent("overview")
                else:
                    window.workbench.show_page(window.workbench.write)
                then()

            if isValid(dialog):
                dialog.accept()
            if window.open_workbench and (is_home or folder.is_relative_to(window.context.session.root)):
                show()
            else:
                window.open_path(folder, show)

        def fail(error: StudioError) -> None:
            (failed or dialog.show_problem)(error) if isValid(dialog) else tell(window, str(error))

        self._writing = True
        run_with_progress(window, "Creating the skills", work, lambda made: finish(*made), fail, writes=True)
