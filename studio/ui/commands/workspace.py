"""Getting skills into the window: folders, the example, new skills, and whatever is dropped on it."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path

from studio.errors import explained
from studio.progress import Progress
from studio.resources import RESOURCES
from studio.store.files import scratch_folder
from studio.store.folders import documents_folder
from studio.ui.dialogs.file_pickers import pick_files, pick_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.window import MainWindow

_CORE = ("studio.importer.decisions", "studio.importer.bundles", "studio.documents.markdown.render")


def choose_folder(window: MainWindow) -> None:
    pick_folder(window, "Open a skill or a folder of skills", window.open_path)


def open_example(window: MainWindow) -> None:
    def copy(_: Progress) -> Path:
        folder = documents_folder() / "Skill Studio" / "Example"
        if not folder.exists():
            with explained(f"create {folder}"), scratch_folder(folder.parent) as scratch:
                shutil.copytree(RESOURCES / "example", scratch / "copy", copy_function=shutil.copyfile).rename(folder)
        return folder

    run_with_progress(window, "Opening", copy, window.open_path)


def _once_loaded(window: MainWindow, then: Callable[[], object]) -> None:
    """Calls `then` once the importer's code is loaded, which would hold up the window."""
    run_with_progress(window, "Getting ready", lambda _: list(map(import_module, _CORE)), lambda _: then())


def new_skill(window: MainWindow) -> None:
    def show() -> None:
        from studio.ui.importer.new_skill_dialog import NewSkillDialog

        NewSkillDialog(window).open()

    _once_loaded(window, show)


def choose_and_import(window: MainWindow) -> None:
    def choose() -> None:
        from studio.ui.commands.drop_handler import FILE_KINDS, handle_files

        handle = partial(handle_files, window, as_new_skills=True)
        pick_files(window, "Choose documents, or a zip of skills", handle, FILE_KINDS)

    _once_loaded(window, choose)


def update_from_source(window: MainWindow) -> None:
    def choose() -> None:
        from studio.ui.importer.update import choose_source

        choose_source(window, window.context)

    _once_loaded(window, choose)


def forget_source(window: MainWindow) -> None:
    def offer() -> None:
        from studio.ui.importer.update import offer_to_forget

        offer_to_forget(window, window.context)

    _once_loaded(window, offer)


def choose_files_to_add(window: MainWindow) -> None:
    from studio.ui.commands.drop_handler import add_to_skill

    pick_files(window, "Add files to the skill", partial(add_to_skill, window))


def open_files(window: MainWindow, paths: Sequence[Path]) -> None:
    """Opens, imports or adds whatever was dropped, pasted or named at the start."""

    def handle() -> None:
        from studio.ui.commands.drop_handler import handle_files

        handle_files(window, paths)

    def go_on(is_one_folder: bool) -> None:
        if is_one_folder and not window.open_workbench:  # As at most starts, which need no converter.
            window.open_path(paths[0])
        else:
            _once_loaded(window, handle)

    run_with_progress(window, "Opening", lambda _: len(paths) == 1 and paths[0].is_dir(), go_on)
