"""The open Markdown, formatted. It is never saved back."""

from functools import lru_cache
from urllib.parse import unquote

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QImage, QShowEvent, QTextDocument

from studio.documents.markdown.pieces import Piece
from studio.documents.markdown.render import render_piece
from studio.skill.mentions import readings
from studio.skill.model import SKILL_FILE, SkillFile
from studio.skill.rearranging import PICTURE_TYPES
from studio.ui.look.marking import named
from studio.ui.look.pictures import read_picture
from studio.ui.look.texts import open_web_link
from studio.ui.model import Desk
from studio.ui.side.piece_view import MARGIN, PieceView
from studio.ui.worker import Worker

_KEPT_PIECES = 120
_LONGEST_RENDERED = 30_000  # Only a single line can be this long, and laying it out would hold up typing.


class Preview(PieceView):
    def __init__(self, desk: Desk) -> None:
        super().__init__(lambda piece: self._document(piece._replace(start=0)))
        self._desk, self._session = desk, desk.session
        self._document = lru_cache(_KEPT_PIECES)(self._build)
        self._definitions = desk.checker.outline.definitions
        self._pictures: dict[SkillFile, QImage | None] = {}
        self._picture_files: list[SkillFile] = []
        self._shown: tuple[object, str] = (None, SKILL_FILE)
        self._loader = Worker(self)
        named(self, "Preview")
        self.link_clicked.connect(self._follow)
        desk.session.opened.connect(self._refresh)
        desk.session.changed.connect(self._refresh)
        desk.checker.checked.connect(self._take_definitions)
        desk.theme.changed.connect(self._rebuild)
        self._refresh()

    def follow(self, offset: int, top: bool) -> None:
        if self.isVisible():
            (self.scroll_to if top else self.keep_in_view)(offset)

    def showEvent(self, event: QShowEvent) -> None:
        self.scroll_by(0)

    def _refresh(self) -> None:
        session = self._session
        if not session.draft:
            self.set_text("")
            return
        other = session.text if session.path != SKILL_FILE and session.path.lower().endswith(".md") else None
        shown = (session.draft, SKILL_FILE if other is None else session.path)
        pictures = [file for file in session.skill.files if file.suffix in PICTURE_TYPES]
        if shown != self._shown or pictures != self._picture_files:
            self._pictures = {file: image for file, image in self._pictures.items() if file in pictures}
            self._picture_files = pictures
            self._document.cache_clear()
        if shown != self._shown:
            self._shown = shown
            self.set_text("")
        self.set_text(session.skill.body if other is None else other)

    def _take_definitions(self) -> None:
        if self._desk.checker.outline.definitions != self._definitions:
            self._definitions = self._desk.checker.outline.definitions
            self._rebuild()

    def _rebuild(self) -> None:
        self._document.cache_clear()
        self.scroll_by(0)

    def _file_at(self, address: str) -> SkillFile | None:
        files = self._session.skill.files_by_path
        return next((files[p] for p in readings(unquote(address.split("#")[0]), self._shown[1]) if p in files), None)

    def _build(self, piece: Piece) -> QTextDocument:
        document = QTextDocument()
        document.setUndoRedoEnabled(False)
        document.setDocumentMargin(0)
        document.setIndentWidth(26)
        document.setDefaultFont(self.font())
        document.setDefaultStyleSheet(self._desk.theme.document_css)
        pictures: list[QImage] = []

        def source(address: str) -> str | None:
            if (file := self._file_at(address)) and file.suffix in PICTURE_TYPES and (image := self._picture(file)):
                pictures.append(image)
                return f"picture:{len(pictures)}"
            return None

        if len(piece.source) > _LONGEST_RENDERED:
            piece = piece._replace(source=piece.source[:_LONGEST_RENDERED] + " … (the rest of this line is not shown)")
        document.setHtml(render_piece(piece, self._definitions, source))
        for number, image in enumerate(pictures, 1):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture:{number}"), image)
        return document

    def _picture(self, file: SkillFile) -> QImage | None:
        def arrived(image: QImage) -> None:
            self._pictures[file] = None if image.isNull() else image
            self._rebuild()

        if file not in self._pictures:
            self._pictures[file] = None
            room = QSize(max(self.viewport().width() - 3 * MARGIN, 100), 1200)
            self._loader.run(lambda: read_picture(file, room), arrived, lambda error: None)
        return self._pictures[file]

    def _follow(self, address: str) -> None:
        if file := self._file_at(address):
            self._session.open(self._session.draft, file.path)
        else:
            open_web_link(QUrl(address))
