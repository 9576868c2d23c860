"""Formatted Markdown to read, select and follow links in."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, QUrl, Signal
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QContextMenuEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
)
from PySide6.QtWidgets import QApplication, QMenu

from studio.documents.markdown.pieces import Piece
from studio.documents.markdown.render import render_piece
from studio.ui.preview.scroller import MARGIN, MarkdownScroller
from studio.ui.widgets.properties import named
from studio.ui.widgets.theme import Theme

_KEPT_PIECES = 120
_LONGEST_RENDERED = 30_000  # Only a single line can be this long, and laying it out would hold up typing.
_NEAR = 600
_STEADY = 3  # Pixels that a hand may move during a click.

Spot = tuple[int, int]
"""A piece's start in the text, and a position in what it shows."""


class MarkdownView(MarkdownScroller):
    link_clicked = Signal(str)

    def __init__(self, theme: Theme, name: str, pictures: Callable[[str], QImage | None] = lambda _: None) -> None:
        super().__init__(lambda piece: self._document(piece._replace(start=0)))  # One that only moved is kept.
        self._theme, self._picture_at = theme, pictures
        self._document = lru_cache(_KEPT_PIECES)(self._typeset)
        self.definitions: tuple[tuple[str, str], ...] = ()
        self.marked = (0, "")
        """Words to highlight, where they stand near the offset."""
        self._selection: tuple[Spot, Spot] | None = None
        self._pressed: tuple[QPointF, str] = (QPointF(), "")
        """Where the button went down, and the link there until the click turns out to be a selection."""
        self._opening = QTimer(self, singleShot=True, interval=min(QApplication.doubleClickInterval(), 300))
        self._opening.timeout.connect(lambda: self.link_clicked.emit(self._pressed[1]))
        named(self, name).setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFrameShape(MarkdownScroller.Shape.NoFrame)
        self.viewport().setMouseTracking(True)
        theme.changed.connect(self.rebuild)

    def set_text(self, text: str) -> None:
        if text != self.index.text:
            self.index.set_text(text)
            self._selection = None
            self.scroll_by(0)

    def rebuild(self) -> None:
        self._document.cache_clear()
        self.scroll_by(0)

    def _typeset(self, piece: Piece) -> QTextDocument:
        document = QTextDocument(undoRedoEnabled=False, documentMargin=0, indentWidth=26, defaultFont=self.font())
        document.setDefaultStyleSheet(self._theme.document_css)
        pictures: list[QImage] = []

        def source(address: str) -> str | None:
            if not (image := self._picture_at(address)):
                return None
            pictures.append(image)
            return f"picture:{len(pictures)}"

        if len(piece.source) > _LONGEST_RENDERED:
            piece = piece._replace(source=piece.source[:_LONGEST_RENDERED] + " … (the rest of this line is not shown)")
        document.setHtml(render_piece(piece, self.definitions, source))
        for number, image in enumerate(pictures, 1):
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(f"picture:{number}"), image)
        return document

    def copy(self) -> None:
        """Named as in Qt's own text widgets, so that the Edit menu finds it. So is `selectAll`."""
        if text := self.selected_text():
            QApplication.clipboard().setText(text)

    def selectAll(self) -> None:  # noqa: N802
        self._selection = ((self.index.start, 0), (len(self.index.text), len(self.index.text)))
        self.viewport().update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("Copy", self.copy).setEnabled(bool(self._selection and len(set(self._selection)) > 1))
        menu.addAction("Select all", self.selectAll)
        menu.popup(event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self.selectAll()
        elif event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self.scroll_to(len(self.index.text) if event.key() == Qt.Key.Key_End else 0)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            for piece, y in self.visible():
                context = QAbstractTextDocumentLayout.PaintContext()
                context.palette = self.palette()
                context.clip = QRectF(event.rect()).translated(-MARGIN, -round(y))
                context.selections = list(self._highlights(piece))
                painter.save()
                painter.translate(MARGIN, round(y))
                self.laid_out(piece).documentLayout().draw(painter, context)
                painter.restore()

    def _highlights(self, piece: Piece) -> Iterator[QAbstractTextDocumentLayout.Selection]:
        offset, words = self.marked
        if (
            words
            and piece.start - _NEAR <= offset <= piece.end
            and not (at := self.laid_out(piece).find(words)).isNull()
        ):
            yield _highlight(at, self._theme.colour("found"), self._theme.colour("text"))
        if cursor := self._selected_in(piece):
            yield _highlight(cursor, self._theme.colour("accent"), self._theme.colour("on_accent"))

    def _selected_in(self, piece: Piece) -> QTextCursor | None:
        if not self._selection or not min(self._selection)[0] <= piece.start <= max(self._selection)[0]:
            return None
        (first, start), (last, end) = sorted(self._selection)
        cursor, length = QTextCursor(document := self.laid_out(piece)), document.characterCount() - 1
        cursor.setPosition(min(start, length) if piece.start == first else 0)
        cursor.setPosition(min(end, length) if piece.start == last else length, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    def selected_text(self) -> str:
        parts, piece = [], self.index.at(min(self._selection)[0]) if self._selection else None
        while piece and (cursor := self._selected_in(piece)):
            parts.append(cursor.selection().toPlainText().strip("\n").rstrip(" "))
            piece = self.index.at(piece.end)
        return "\n\n".join(parts)

    def _under(self, event: QMouseEvent) -> tuple[Spot, str]:
        """The spot under the mouse, and the link there if there is one."""
        shown = list(self.visible())
        if not shown:
            return (0, 0), ""
        piece, y = next((entry for entry in reversed(shown) if entry[1] <= event.position().y()), shown[0])
        layout, point = self.laid_out(piece).documentLayout(), event.position() - QPointF(MARGIN, y)
        return (piece.start, max(layout.hitTest(point, Qt.HitTestAccuracy.FuzzyHit), 0)), layout.anchorAt(point)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            spot, link = self._under(event)
            self._selection, self._pressed = (spot, spot), (event.position(), link)
            self._opening.stop()
            self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._opening.stop()
        self._pressed, (start, position) = (event.position(), ""), self._under(event)[0]
        if piece := self.index.at(start):
            word = QTextCursor(self.laid_out(piece))
            word.setPosition(position)
            word.select(QTextCursor.SelectionType.WordUnderCursor)
            self._selection = ((start, word.selectionStart()), (start, word.selectionEnd()))
            self.viewport().update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot, link = self._under(event)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if link else Qt.CursorShape.IBeamCursor)
        if self._selection and event.buttons() & Qt.MouseButton.LeftButton:
            if (event.position() - self._pressed[0]).manhattanLength() > _STEADY:
                self._pressed = (self._pressed[0], "")
            self._selection, y = (self._selection[0], spot), event.position().y()
            self.scroll_by(min(y, 0) + max(y - self.viewport().height(), 0))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        is_steady = (event.position() - self._pressed[0]).manhattanLength() <= _STEADY
        if self._pressed[1] and is_steady and event.button() is Qt.MouseButton.LeftButton:
            self._opening.start()  # A second click would select the word instead.


def _highlight(cursor: QTextCursor, behind: QColor, letters: QColor) -> QAbstractTextDocumentLayout.Selection:
    selection, style = QAbstractTextDocumentLayout.Selection(), QTextCharFormat()
    style.setBackground(behind)
    style.setForeground(letters)
    selection.cursor, selection.format = cursor, style
    return selection
