"""The system's own windows: its file pickers and its file manager."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from studio.store.folders import documents_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.widgets.messages import attempt


def _picker(
    parent: QWidget, title: str, mode: QFileDialog.FileMode, start: str, act: Callable[[list[Path]], object]
) -> QFileDialog:
    owner = parent.window()
    # Qt goes back to the last folder that was used, but the first time it would show the program's own.
    first = (
        "" if owner.property("has_picked") else str(documents_folder() if documents_folder().is_dir() else Path.home())
    )
    owner.setProperty("has_picked", True)
    picker = QFileDialog(owner, title, start or first, fileMode=mode)
    picker.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    picker.accepted.connect(lambda: attempt(owner, lambda: act([Path(name) for name in picker.selectedFiles()])))
    return picker


def pick_folder(parent: QWidget, title: str, act: Callable[[Path], object], start: Path | str = "") -> None:
    picker = _picker(parent, title, QFileDialog.FileMode.Directory, str(start), lambda paths: act(paths[0]))
    picker.setOption(QFileDialog.Option.ShowDirsOnly)
    picker.open()


def pick_files(
    parent: QWidget, title: str, act: Callable[[list[Path]], object], kinds: str = "", several: bool = True
) -> None:
    mode = QFileDialog.FileMode.ExistingFiles if several else QFileDialog.FileMode.ExistingFile
    picker = _picker(parent, title, mode, "", act)
    picker.setNameFilters([*filter(None, [kinds]), "All files (*)"])
    picker.open()


def pick_new_file(parent: QWidget, title: str, name: str, act: Callable[[Path], object]) -> None:
    picker = _picker(parent, title, QFileDialog.FileMode.AnyFile, "", lambda paths: act(paths[0]))
    picker.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    picker.setDefaultSuffix(Path(name).suffix)
    picker.selectFile(name)
    picker.open()


def show_folder(parent: QWidget, folder: Path) -> None:
    """Shows a folder in the file manager, or its parent if its name has a dot: on a Mac it could be a program."""

    def nearest(_: object) -> Path:
        return next(path for path in (folder, *folder.parents) if not path.suffix and path.is_dir())

    run_with_progress(parent, "Opening", nearest, lambda found: QDesktopServices.openUrl(QUrl.fromLocalFile(found)))
