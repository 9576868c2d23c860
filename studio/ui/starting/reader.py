"""A skill that is not open yet, formatted for reading."""

from functools import lru_cache
from urllib.parse import unquote

from PySide6.QtCore import QEvent
from PySide6.QtGui import QShowEvent, QTextCharFormat, QTextDocument
from PySide6.QtWidgets import QComboBox, QFrame

from studio.documents.markdown.pieces import Piece
from studio.documents.markdown.render import render_piece
from studio.intake.deciding import Pages
from studio.skill.mentions import readings
from studio.skill.model import SKILL_FILE
from studio.ui.look.layouts import STRETCH, column, frame, row
from studio.ui.look.marking import named, with_role
from studio.ui.look.theme import Theme
from studio.ui.look.widgets import label
from studio.ui.side.piece_view import PieceView
from studio.wording import shortened

_KEPT_PIECES = 60
_LONGEST_RENDERED = 30_000
_ABOVE_A_SPOT = 70
_NEAR = 600


class _Page(PieceView):
    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__(lambda piece: self._document(piece))
        self._theme, self._document = theme, lru_cache(_KEPT_PIECES)(self._build)
        self._marked = (0, "")
        named(self, name).setFrameShape(QFrame.Shape.NoFrame)

    def mark(self, offset: int, words: str) -> None:
        """Highlight `words` where they stand near `offset`."""
        if (offset, words) != self._marked:
            self._marked = (offset, words)
            self._document.cache_clear()
            self.viewport().update()

    def showEvent(self, event: QShowEvent) -> None:
        self.scroll_by(0)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange:
            self._document.cache_clear()

    def _build(self, piece: Piece) -> QTextDocument:
        document = QTextDocument(undoRedoEnabled=False, documentMargin=0, indentWidth=26, defaultFont=self.font())
        document.setDefaultStyleSheet(self._theme.document_css)
        shown = piece._replace(source=shortened(piece.source, _LONGEST_RENDERED))
        document.setHtml(render_piece(shown, (), lambda address: None))
        offset, words = self._marked
        if words and piece.start - _NEAR <= offset <= piece.end and not (found := document.find(words)).isNull():
            look = QTextCharFormat()
            look.setBackground(self._theme.colour("found"))
            found.mergeCharFormat(look)
        return document


class Reader(QFrame):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__()
        self._pages: Pages = {}
        self.page = _Page(theme, title)
        self.files = with_role(named(QComboBox(), "File to show"), "small")
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.files.setMaximumWidth(260)
        self.files.activated.connect(lambda: self.go_to(self.files.currentData()))
        self.page.link_clicked.connect(self._follow)
        bar = frame(row(label(title, "section"), STRETCH, self.files, margins=(16, 4, 6, 4)), "ruled")
        bar.setMinimumHeight(36)
        with_role(self, "card").setLayout(column(bar, self.page, margins=(1, 1, 1, 6), spacing=0, grow=self.page))

    def show_pages(self, pages: Pages, afresh: bool = False) -> None:
        """Unless `afresh`, the same place stays in view."""
        path = self.files.currentData()
        if list(pages) != list(self._pages):
            self.files.clear()
            for each in pages:
                self.files.addItem("Instructions" if each == SKILL_FILE else each.rpartition("/")[2], each)
        self._pages = pages
        self.files.setVisible(len(pages) > 1)
        if afresh or path not in pages:
            self.go_to(next(iter(pages), ""))
        else:
            self._show(path)

    def go_to(self, path: str, offset: int = 0, words: str = "") -> None:
        self.page.mark(offset, words)
        self._show(path)
        self.page.scroll_to(offset, _ABOVE_A_SPOT)

    def _show(self, path: str) -> None:
        self.files.setCurrentIndex(self.files.findData(path))
        self.page.set_text(self._pages.get(path, ""))

    def _follow(self, address: str) -> None:
        paths = readings(unquote(address.partition("#")[0]), self.files.currentData())
        if path := next((path for path in paths if path in self._pages), None):
            self.go_to(path)
