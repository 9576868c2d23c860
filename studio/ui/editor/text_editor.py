"""A text editor that speaks in Python's offsets and changes only the characters that the author changes."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QInputMethodEvent, QKeyEvent, QResizeEvent, QTextBlock, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from studio.documents.splice import Splice
from studio.documents.text import line_span
from studio.ui.editor.highlighter import Highlighter
from studio.ui.widgets.keyboard import SharedUndo
from studio.ui.widgets.theme import Mark, Theme

_WIDE = re.compile("[\U00010000-\U0010ffff]")
_SLICE = 120_000
_PARSING_SECONDS = 0.01
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


class TextEditor(QPlainTextEdit):
    typed = Signal()
    scrolled = Signal(int)
    """The offset of the top line."""
    caught_up = Signal()
    """The text has been parsed as far as the screen, after a jump."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self.highlighter = Highlighter(theme)
        self.text = ""
        self._raw = ""
        self._to_come = ""
        """The end of a long text, which Qt is given a slice at a time."""
        self._filler = QTimer(self, singleShot=True, interval=1)
        self._filler.timeout.connect(lambda: self._fill_to(len(self._raw) + _SLICE))
        self._parser = QTimer(self, singleShot=True, interval=1)
        self._parser.timeout.connect(self._catch_up)
        self._characters = 1
        self._wide: tuple[str, list[int]] = ("", [])
        self._showing = False
        self._marks: dict[str, list[QTextEdit.ExtraSelection]] = {}
        self.document().setDocumentMargin(18)
        SharedUndo(self)
        self.textChanged.connect(self._follow_typing)
        self.verticalScrollBar().valueChanged.connect(self._follow_scroll)
        theme.changed.connect(self._restyle)

    def load(self, text: str) -> None:
        self._showing = True
        self._marks.clear()
        self._parser.stop()
        self.setExtraSelections([])
        first, self._to_come = _cut(text, _SLICE)
        self.setPlainText(_shown(first))
        self._settle(text)
        self._filler.start()

    def _fill_to(self, offset: int) -> None:
        if not self._to_come or offset < len(self._raw):
            return
        more, self._to_come = _cut(self._to_come, offset - len(self._raw) + 1)
        self._showing, own, end = True, self.textCursor(), QTextCursor(self.document())
        anchor, position = own.anchor(), own.position()
        end.movePosition(QTextCursor.MoveOperation.End)
        end.insertText(_shown(more))
        if (own.anchor(), own.position()) != (anchor, position):  # It was at the end, and Qt took it along.
            own.setPosition(anchor)
            own.setPosition(position, QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(own)
        self._settle(self.text)
        self._filler.start()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._fill_to(len(self.text))
        super().keyPressEvent(event)

    def selectAll(self) -> None:  # noqa: N802
        self._fill_to(len(self.text))
        super().selectAll()

    def set_text(self, text: str) -> None:
        """Replaces the text, and keeps the cursor and the scroll position."""
        if splice := Splice.between(self.text, text):
            cursor = self._cursor_over(splice.start, splice.old_end)
            self._showing = True
            cursor.insertText(_shown(splice.new))
            self._settle(text)

    def _settle(self, text: str) -> None:
        self._showing = False
        self.text, self._raw = text, self.document().toRawText()
        self._characters = self.document().characterCount()
        self.highlight()

    def _follow_typing(self) -> None:
        # Qt stores line breaks and a few other characters in its own way, so only the difference is carried over.
        if not self._showing and (splice := Splice.between(self._raw, raw := self.document().toRawText())):
            typed = splice.new.replace("\u2029", "\n").replace("\u2028", "\n")
            self._wide = (raw, _moved(self._wide[1], splice)) if self._wide[0] is self._raw else self._wide
            self.text, self._raw = Splice(splice.start, splice.old, typed).apply(self.text), raw
            self._characters = self.document().characterCount()
            self.typed.emit()
            self.highlight()

    def selection(self) -> tuple[int, int]:
        cursor = self.textCursor()
        return self._offset(cursor.selectionStart()), self._offset(cursor.selectionEnd())

    def select(self, start: int, end: int) -> None:
        self.setTextCursor(self._cursor_over(start, end))
        self.highlight()
        self.ensureCursorVisible()

    def point_of(self, offset: int) -> QPoint:
        """The top of the line at an offset, on the screen. Far outside the view, only the side is right."""
        cursor, lines = self._cursor_over(offset, offset), self.viewport().height() // self.fontMetrics().height()
        away = cursor.blockNumber() - self.firstVisibleBlock().blockNumber()
        top = self.cursorRect(cursor).top() if 0 <= away <= lines else away * 1000
        return self.viewport().mapToGlobal(QPoint(0, top))

    def mark(self, layer: str, marks: Sequence[Mark]) -> None:
        if not marks and not self._marks.get(layer):
            return
        self._fill_to(max((end for _, end, _ in marks), default=0))
        self._marks[layer] = []
        block = QTextCursor(self.document())
        block.beginEditBlock()  # Outside one, Qt lays out each line that a cursor is put on.
        for start, end, kind in marks:
            selection = QTextEdit.ExtraSelection()
            selection.cursor, selection.format = self._cursor_over(start, end), self._theme.marking(kind)
            self._marks[layer].append(selection)
        block.endEditBlock()
        self.show_layer(layer, self._marks[layer])

    def show_layer(self, layer: str, selections: list[QTextEdit.ExtraSelection]) -> None:
        self._marks[layer] = selections
        self.setExtraSelections([selection for marked in self._marks.values() for selection in marked])

    def is_prose(self, block: QTextBlock) -> bool:
        return not (self._parser.isActive() or self.highlighter.is_code(self.text, self._offset(block.position())))

    def _wide_characters(self) -> list[int]:
        """The offsets of the characters, such as emoji, that Qt counts as two."""
        if self._wide[0] is not self._raw:
            plain = len(self._raw) == self.document().characterCount() - 1
            self._wide = (self._raw, [] if plain else [found.start() for found in _WIDE.finditer(self._raw)])
        return self._wide[1]

    def _offset(self, position: int) -> int:
        wide = self._wide_characters()
        return position - bisect_left(range(len(wide)), position, key=lambda number: wide[number] + number)

    def _cursor_over(self, start: int, end: int) -> QTextCursor:
        self._fill_to(max(start, end))
        cursor = QTextCursor(self.document())
        for offset, mode in ((start, QTextCursor.MoveMode.MoveAnchor), (end, QTextCursor.MoveMode.KeepAnchor)):
            offset = max(0, min(offset, len(self._raw)))
            cursor.setPosition(offset + bisect_left(self._wide_characters(), offset), mode)
        return cursor

    def _visible_blocks(self) -> Iterator[tuple[QTextBlock, int, int]]:
        block = self.firstVisibleBlock()
        start = self._offset(block.position())
        for _ in range(self.viewport().height() // max(int(self.fontMetrics().height() * 0.8), 1) + 2):
            if not block.isValid():
                return
            end = start + len(block.text())
            yield block, start, end
            block, start = block.next(), end + 1

    def highlight(self) -> None:
        if self._showing or self._parser.isActive() or not (blocks := list(self._visible_blocks())):
            return
        if self.highlighter.index_of(self.text).reaches(blocks[0][1], _PARSING_SECONDS):
            self.highlighter.highlight(self.text, blocks)
        else:  # All that is above decides what is code. Until it has been read, the lines show unstyled.
            self._parser.start()
        self._align(self.text[blocks[0][1] : blocks[-1][2]][:2000])

    def _catch_up(self) -> None:
        self.highlight()
        if not self._parser.isActive():
            self.caught_up.emit()

    def _align(self, on_screen: str) -> None:
        """Aligns the text to suit most of what is on screen: Qt's plain editor has one alignment for all lines."""
        right_to_left = len(_RIGHT_TO_LEFT.findall(on_screen))
        mostly = right_to_left > 0 and 2 * right_to_left > sum(map(str.isalpha, on_screen))
        option = self.document().defaultTextOption()
        side = Qt.AlignmentFlag.AlignRight if mostly else Qt.AlignmentFlag.AlignLeft
        if option.alignment() != side:
            option.setAlignment(side)
            self.document().setDefaultTextOption(option)

    def top_offset(self) -> int:
        return self._offset(self.firstVisibleBlock().position())

    def _follow_scroll(self) -> None:
        # Qt scrolls in the middle of an edit too, before `text` has caught up.
        if not self._showing and self._raw and self.document().characterCount() == self._characters:
            self.highlight()
            self.scrolled.emit(self.top_offset())

    def _restyle(self) -> None:
        self.highlighter.restyle()
        self.highlight()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        keep_cursor_in_view(self, event)
        self.highlight()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        super().inputMethodEvent(event)
        if not event.preeditString():  # Composing has wiped the line's styles.
            self.textCursor().block().setUserState(-1)
            self.highlight()


def keep_cursor_in_view(editor: QPlainTextEdit | QTextEdit, event: QResizeEvent) -> None:
    """Scrolls if the editor has lost the height where its cursor is, as when a finding comes up under it."""
    if editor.hasFocus() and event.size().height() < editor.cursorRect().bottom() <= event.oldSize().height():
        editor.ensureCursorVisible()


def _cut(text: str, least: int) -> tuple[str, str]:
    """The text in two parts, of which the first ends with a whole line."""
    end = line_span(text, min(least, len(text)))[1]
    return text[:end], text[end:]


def _shown(text: str) -> str:
    """The text with a sign for each CR. Qt would make one line break of CR LF, and offsets would drift."""
    return text.replace("\r", "\u240d")


def _moved(wide: list[int], splice: Splice) -> list[int]:
    """The offsets of wide characters after a splice, found without searching a long text again."""
    typed = [splice.start + found.start() for found in _WIDE.finditer(splice.new)]
    later = [offset + len(splice.new) - len(splice.old) for offset in wide[bisect_left(wide, splice.old_end) :]]
    return wide[: bisect_left(wide, splice.start)] + typed + later
