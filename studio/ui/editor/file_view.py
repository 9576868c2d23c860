"""A file that is not edited here: a picture, or a document that belongs to another program."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QPixmap
from PySide6.QtWidgets import QFrame

from studio.errors import StudioError
from studio.skill.file_operations import PICTURE_TYPES
from studio.skill.model import SkillFile
from studio.skill.titles import file_title
from studio.ui.dialogs.file_pickers import show_folder
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.pictures import read_picture
from studio.ui.widgets.properties import named
from studio.wording import file_size

# A list of what may be opened, because no list of what may be run is ever complete.
DOCUMENT_TYPES = {
    *(PICTURE_TYPES - {"svg"}),
    *("pdf", "rtf", "txt", "csv", "tsv", "log", "md", "epub", "msg", "eml", "vsdx", "zip"),
    *("doc", "docx", "docm", "dotx", "odt", "xls", "xlsx", "xlsm", "xltx", "ods", "ppt", "pptx", "potx", "odp"),
    *("tif", "tiff", "heic", "mp3", "mp4", "wav", "mov"),
}


class FileView(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context = context
        self._file: SkillFile | None = None
        self._loader = Worker(self)
        self.picture = named(label(), "Picture")
        self.caption = label(role="muted", wrap=True)
        for centred in (self.picture, self.caption):
            centred.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setMinimumSize(1, 1)
        self.open_button = button("Open in its own program", self._open)
        self._folder_button = button(
            "Show its folder", lambda: show_folder(self, (context.session.skill.folder / context.session.path).parent)
        )
        buttons = row(STRETCH, self.open_button, self._folder_button, STRETCH)
        self.setLayout(column(STRETCH, self.picture, self.caption, buttons, STRETCH, margins=20, spacing=12))
        starts_at(self, self._folder_button)

    def show_file(self, file: SkillFile | None, problem: str = "") -> None:
        if file and file == self._file:
            return
        self._file = file
        self._loader.cancel()
        self.picture.clear()
        may_open = bool(file and file.suffix in DOCUMENT_TYPES)
        self.open_button.setVisible(may_open)
        why_not = "" if may_open else "\nFiles of this kind are not opened from here, in case they are programs."
        self.caption.setText(f"{file_title(file.path)}, {file_size(file.size)}{why_not}" if file else problem)
        if file and file.suffix in PICTURE_TYPES:
            self.caption.setText(f"{file_title(file.path)}, {file_size(file.size)}")
            room = self.window().size() * 0.45
            self._loader.run(
                lambda _: read_picture(file, room),
                lambda image: self.picture.setPixmap(QPixmap.fromImage(image)),
                lambda error: self.caption.setText(str(error)),
            )

    def _open(self) -> None:
        draft, file = self._context.session.current, self._file
        if file and file.suffix in DOCUMENT_TYPES:

            def launch() -> None:
                if not QDesktopServices.openUrl(QUrl.fromLocalFile(draft.skill.folder / file.path)):
                    raise StudioError(f"This computer has no program for .{file.suffix} files.")

            self._context.saver.after_saving(launch)
