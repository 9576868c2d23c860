"""Underlines the misspelt words in a plain text box, and offers corrections in its menu."""

from collections.abc import Callable

from PySide6.QtCore import QObject, QPoint, QTimer
from PySide6.QtGui import QTextBlock, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QMenu, QPlainTextEdit, QTextEdit

from studio.documents.text import utf16_length
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.keyboard import SharedUndo

_DELAY = 150  # In ms. Underlines move with the text, so a key never has to wait for them.
_LONGEST_LINE = 20_000


class SpellingMarks(QObject):
    """Only the lines on screen are checked, and of those only the ones for which `is_prose` holds."""

    def __init__(
        self,
        context: WorkspaceContext,
        field: QPlainTextEdit,
        show: Callable[[list[QTextEdit.ExtraSelection]], object],
        is_prose: Callable[[QTextBlock], bool] = lambda _: True,
    ) -> None:
        super().__init__(field)
        self._context, self._field, self._show, self._is_prose = context, field, show, is_prose
        self._words: list[QTextCursor] = []
        self._typed_at = -1
        self._soon = QTimer(self, singleShot=True, interval=_DELAY)
        self._soon.timeout.connect(self._underline)
        field.textChanged.connect(self._follow_typing)
        for signal in (
            field.cursorPositionChanged,
            field.verticalScrollBar().valueChanged,
            field.verticalScrollBar().rangeChanged,
            context.spelling.changed,
            context.theme.changed,
        ):
            signal.connect(self.underline_soon)
        for owner in field.findChildren(SharedUndo):
            owner.menu_made.connect(self._offer)

    def _follow_typing(self) -> None:
        self._typed_at = self._field.textCursor().position() if self._field.hasFocus() else -1
        self._soon.start()

    def underline_soon(self) -> None:
        self._soon.start()

    def _underline(self) -> None:
        field, style = self._field, QTextCharFormat()
        style.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
        style.setUnderlineColor(self._context.theme.colour("error"))
        self._words, selections, block = [], [], field.firstVisibleBlock()
        last = field.cursorForPosition(field.viewport().rect().bottomRight()).blockNumber()
        while block.isValid() and block.blockNumber() <= last:
            line = block.text()[:_LONGEST_LINE] if self._is_prose(block) else ""
            for span in self._context.spelling.misspelt(line):
                start, end = (block.position() + utf16_length(line[:offset]) for offset in span)
                self._words.append(word := QTextCursor(block))
                word.setPosition(start)
                word.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
                if not end == self._typed_at == field.textCursor().position():  # Else it is not finished yet.
                    selections.append(selection := QTextEdit.ExtraSelection())
                    selection.cursor, selection.format = word, style
            block = block.next()
        self._show(selections)

    def _offer(self, menu: QMenu, point: QPoint) -> None:
        at = self._field.cursorForPosition(point).position()
        for word in self._words:
            if word.hasSelection() and word.selectionStart() <= at <= word.selectionEnd():
                self._context.spelling.offer(menu, word.selectedText(), QTextCursor(word).insertText)
