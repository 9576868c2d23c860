"""The open Markdown, formatted. It is never saved back."""

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QImage

from studio.skill.file_operations import PICTURE_TYPES
from studio.skill.mentions import linked_path
from studio.skill.model import SKILL_FILE, SkillFile
from studio.ui.preview.markdown_view import MarkdownView
from studio.ui.preview.scroller import MARGIN
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker, ignore
from studio.ui.widgets.pictures import read_picture
from studio.ui.widgets.text_boxes import open_web_link


class Preview(MarkdownView):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__(context.theme, "Preview", self._picture)
        self._checker, self._session = context.checker, context.session
        self._pictures: dict[SkillFile, QImage | None] = {}
        self._picture_files: list[SkillFile] = []
        self._shown: tuple[object, str] = (None, SKILL_FILE)
        self._loader = Worker(self)
        self.definitions = context.checker.outline.definitions
        self.link_clicked.connect(self._follow)
        context.session.opened.connect(self._refresh)
        context.session.changed.connect(self._refresh)
        context.checker.checked.connect(self._follow_definitions)
        self._refresh()

    def follow(self, offset: int, top: bool) -> None:
        if self.isVisible():
            (self.scroll_to if top else self.keep_in_view)(offset)

    def _refresh(self) -> None:
        session = self._session
        if not session.draft:
            self.set_text("")
            return
        shown = (session.draft, session.markdown_path)
        pictures = [file for file in session.skill.files if file.suffix in PICTURE_TYPES]
        if shown != self._shown:
            self.set_text("")  # Back to the top.
        if (shown, pictures) != (self._shown, self._picture_files):
            self._pictures = {file: image for file, image in self._pictures.items() if file in pictures}
            self._shown, self._picture_files = shown, pictures
            self.rebuild()
        self.set_text(session.markdown)

    def _follow_definitions(self) -> None:
        if self._checker.outline.definitions != self.definitions:
            self.definitions = self._checker.outline.definitions
            self.rebuild()

    def _file_at(self, address: str) -> SkillFile | None:
        files = self._session.skill.files_by_path
        return files.get(linked_path(address, self._shown[1], files))

    def _picture(self, address: str) -> QImage | None:
        if not (file := self._file_at(address)) or file.suffix not in PICTURE_TYPES:
            return None

        def arrived(image: QImage) -> None:
            self._pictures[file] = None if image.isNull() else image
            self.rebuild()

        if file not in self._pictures:
            self._pictures[file] = None
            room = QSize(max(self.viewport().width() - 3 * MARGIN, 100), 1200)
            self._loader.run(lambda _: read_picture(file, room), arrived, ignore)
        return self._pictures[file]

    def _follow(self, address: str) -> None:
        if file := self._file_at(address):
            self._session.open(self._session.draft, file.path)
        else:
            open_web_link(QUrl(address))
