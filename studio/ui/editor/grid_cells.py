"""The cells of a grid: their words, how they are laid out and painted, and the box in which one is typed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from math import ceil
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QMimeData, QObject, QPointF, QRect, Qt, Signal
from PySide6.QtGui import (
    QFont,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QTextCharFormat,
    QTextCursor,
    QTextLayout,
    QTextOption,
)
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTextEdit, QWidget

from studio.documents.csv.table import read_csv_table
from studio.documents.markdown.cell_words import CellWords, cell_words, reworded
from studio.documents.markdown.tables import MarkdownTable
from studio.documents.markdown.text_table import Cell, TextTable
from studio.documents.markdown.tree import Syntax
from studio.documents.splice import Splice
from studio.documents.text import utf16_length
from studio.ui.state.spelling import Spelling
from studio.ui.widgets.lists import NO_PARENT, Index
from studio.ui.widgets.theme import Theme

PADDING = 7
Marks = tuple[tuple[int, int, str], ...]
"""Start, end, and `found` or the severity of a finding."""

_ESCAPE = re.compile(r'\\(?=\W|_)|"(?=")')
_MARKUP = re.compile(r"\]\([^)]*\)|[\\`*_~\[\]<>]")
_UNBOUNDED = 1_000_000
_LONGEST_SHOWN = 20_000  # Of a cell that is not being typed in.
_SELECTED = QStyle.StateFlag.State_Selected
_SPOKEN = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)


class GridModel(QAbstractTableModel):
    """Shows a table. One with no cells has an empty one to start in."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table: TextTable = read_csv_table("")
        self.rows = self.columns = 1
        self._read: dict[str, list[str]] = {}

    @property
    def is_markdown(self) -> bool:
        return isinstance(self.table, MarkdownTable)

    def show(self, table: TextTable) -> None:
        """Grows or shrinks at its end, since a reset would lose the view's place."""
        self.table, self._read = table, {}
        rows, columns = max(table.row_count, 1), max(table.column_count, 1)
        if rows != self.rows:
            grows = rows > self.rows
            begin = self.beginInsertRows if grows else self.beginRemoveRows
            begin(NO_PARENT, min(rows, self.rows), max(rows, self.rows) - 1)
            self.rows = rows
            (self.endInsertRows if grows else self.endRemoveRows)()
        if columns != self.columns:
            grows = columns > self.columns
            begin = self.beginInsertColumns if grows else self.beginRemoveColumns
            begin(NO_PARENT, min(columns, self.columns), max(columns, self.columns) - 1)
            self.columns = columns
            (self.endInsertColumns if grows else self.endRemoveColumns)()

    def value(self, row: int, column: int) -> str:
        if row >= self.table.row_count:
            return ""
        if (values := self._read.get(line := self.table.lines[row])) is None:
            self._read = self._read if len(self._read) < 1000 else {}
            values = self._read[line] = self.table.row(row)
        return values[column] if column < len(values) else ""

    def words_of(self, value: str) -> CellWords:
        return cell_words(value) if self.is_markdown else CellWords(value)

    def reworded(self, value: str, change: Splice) -> str:
        """A cell's value after a change to the words that it shows."""
        return reworded(value, change) if self.is_markdown else change.apply(value)

    def words(self, row: int, column: int) -> CellWords:
        return self.words_of(self.value(row, column))

    def text_span(self, cell: Cell, start: int, end: int) -> tuple[int, int]:
        """Where some of a cell's words are in the table's text."""
        if cell[0] >= self.table.row_count:
            return self.table.start, self.table.start
        offsets, words = self.table.offsets(*cell), self.words(*cell)
        first, last = words.written_span(min(start, len(words.text)), min(end, len(words.text)))
        return offsets[first], offsets[last]

    def words_span(self, cell: Cell, start: int, end: int) -> tuple[int, int]:
        """Which of a cell's words a stretch of the table's text holds."""
        offsets = self.table.offsets(*cell)
        return self.words(*cell).shown_span(max(bisect_right(offsets, start) - 1, 0), bisect_left(offsets, end))

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """Where the words that are shown match a pattern."""
        return [
            self.text_span(cell, *found.span())
            for cell in self._cells_with(pattern)
            for found in pattern.finditer(self.words(*cell).text)
        ]

    def _cells_with(self, pattern: re.Pattern[str]) -> Iterator[Cell]:
        for row, line in enumerate(self.table.lines):
            # Reading a cell is slow, so rows that cannot match, with their marks or without, are passed over.
            if "&" in line or any(map(pattern.search, (line, _ESCAPE.sub("", line), _MARKUP.sub("", line)))):
                values = enumerate(self.table.row(row))
                yield from ((row, at) for at, value in values if pattern.search(self.words_of(value).text))

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return self.rows

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return self.columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _EDITABLE

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.words(index.row(), index.column()).text if role in _SPOKEN else None


_EDITABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable


class CellPainter(QStyledItemDelegate):
    def __init__(self, model: GridModel, theme: Theme, spelling: Spelling) -> None:
        super().__init__(model)
        self._model, self._theme, self._spelling = model, theme, spelling
        self.marks: dict[Cell, Marks] = {}
        self.outlined: Cell | None = None
        self._layout = lru_cache(maxsize=1000)(self._laid_out)
        self.restyle()

    def restyle(self) -> None:
        self.font = QFont()
        self.font.setPointSizeF(self._theme.text_size)
        self._colours = {token: self._theme.colour(token) for token in ("text", "panel", "selected", "accent")}
        self._layout.cache_clear()
        self.line_height = self._laid_out("x", False, _UNBOUNDED, None)[1]

    def misspelt(self, words: CellWords) -> list[tuple[int, int]]:
        code = [(start, end) for start, end, kinds in words.styles if Syntax.CODE in kinds]
        spans = self._spelling.misspelt(words.text[:_LONGEST_SHOWN])
        return [(start, end) for start, end in spans if not any(a < end and start < b for a, b in code)]

    def formats(self, words: CellWords, is_header: bool, marks: Marks) -> list[tuple[int, int, QTextCharFormat]]:
        """The looks of a cell's words, with their places as Qt counts. Later ones are laid over earlier ones."""
        looks = [(0, len(words.text), self._style(frozenset([Syntax.BOLD])))] if is_header else []
        looks += [(start, end, self._style(kinds)) for start, end, kinds in words.styles]
        looks += [(start, end, self._theme.marking(kind)) for start, end, kind in marks]
        return [(utf16_length(words.text[:start]), utf16_length(words.text[:end]), look) for start, end, look in looks]

    def _style(self, kinds: frozenset[Syntax]) -> QTextCharFormat:
        style = QTextCharFormat()
        if Syntax.BOLD in kinds:
            style.setFontWeight(QFont.Weight.DemiBold)
        style.setFontItalic(Syntax.ITALIC in kinds)
        style.setFontStrikeOut(Syntax.STRUCK in kinds)
        if Syntax.CODE in kinds:
            style.setFontFamilies([self._theme.mono])
            style.setFontPointSize(self._theme.text_size * 0.88)
            style.setBackground(self._theme.colour("hover"))
        if Syntax.LINK in kinds:
            style.setForeground(self._theme.colour("accent"))
            style.setFontUnderline(True)
        return style

    def _laid_out(self, value: str, is_header: bool, width: int, marks: Marks | None) -> tuple[QTextLayout, int]:
        """A cell's words, wrapped, and their height. With no `marks` it is only to be measured."""
        words = self._model.words_of(value)
        text = words.text if len(words.text) <= _LONGEST_SHOWN else words.text[:_LONGEST_SHOWN] + "…"
        layout, option = QTextLayout(text.replace("\n", "\u2028"), self.font), QTextOption()
        wrap = QTextOption.WrapMode
        option.setWrapMode(wrap.WordWrap if marks is None else wrap.WrapAtWordBoundaryOrAnywhere)
        layout.setTextOption(option)
        layout.setCacheEnabled(True)
        marks = () if marks is None else (*((*span, "error") for span in self.misspelt(words)), *marks)
        layout.setFormats([_format_range(*look) for look in self.formats(words, is_header, marks)])
        height = 0.0
        layout.beginLayout()
        while (line := layout.createLine()).isValid():
            line.setLineWidth(width - 2 * PADDING - 1)
            line.setPosition(QPointF(0, height))
            height += ceil(line.height())
        layout.endLayout()
        return layout, ceil(height)

    def widths(self, value: str, is_header: bool) -> tuple[int, int]:
        """The width of a cell for its longest word, and for its longest line."""
        layout, _ = self._laid_out(value, is_header, _UNBOUNDED, None)
        longest = max(layout.lineAt(number).naturalTextWidth() for number in range(layout.lineCount()))
        return ceil(layout.minimumWidth()) + 2 * PADDING + 3, ceil(longest) + 2 * PADDING + 3

    def height(self, cell: Cell, width: int) -> int:
        return self._layout(self._model.value(*cell), not cell[0], width, self.marks.get(cell, ()))[1] + 2 * PADDING + 1

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        self.paint_cell(painter, (index.row(), index.column()), option.rect, _SELECTED in option.state)

    def paint_cell(self, painter: QPainter, cell: Cell, place: QRect, is_selected: bool = False) -> None:
        """`place` is without the grid's line, which takes one pixel of a cell's width."""
        if is_selected or not cell[0]:
            painter.fillRect(place, self._colours["selected" if is_selected else "panel"])
        if value := self._model.value(*cell):
            painter.setPen(self._colours["text"])
            layout, _ = self._layout(value, not cell[0], place.width() + 1, self.marks.get(cell, ()))
            layout.draw(painter, QPointF(place.x() + PADDING, place.y() + PADDING))
        if cell == self.outlined:
            painter.setPen(self._colours["accent"])
            painter.drawRects([place.adjusted(0, 0, -1, -1), place.adjusted(1, 1, -2, -2)])


def _format_range(start: int, end: int, look: QTextCharFormat) -> QTextLayout.FormatRange:
    styled = QTextLayout.FormatRange()
    styled.start, styled.length, styled.format = start, end - start, look
    return styled


class CellBox(QTextEdit):
    """The box that lies over the cell being typed in. It speaks in Python's offsets."""

    typed = Signal()
    pasted = Signal(QMimeData)

    def __init__(self, parent: QWidget, takes_key: Callable[[QKeyEvent], bool]) -> None:
        super().__init__(parent, acceptRichText=False, undoRedoEnabled=False)
        self._takes_key = takes_key
        self._showing = False
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.document().setDocumentMargin(PADDING - 2)
        self.document().contentsChanged.connect(self._follow_typing)
        self.text = ""
        self.hide()

    def _follow_typing(self) -> None:
        text = self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
        if not self._showing and text != self.text:
            self.text = text
            self.typed.emit()

    def show_words(self, text: str, looks: Sequence[tuple[int, int, QTextCharFormat]]) -> None:
        if self.textCursor().block().layout().preeditAreaText():  # An input method is at work.
            return
        self._showing = True
        if text != self.text:
            self.text = text
            self.setPlainText(text)
        block = self.document().begin()
        while block.isValid():
            at, stop = block.position(), block.position() + block.length()
            inside = ((max(start, at) - at, end - at, look) for start, end, look in looks if start < stop and end > at)
            block.layout().setFormats([_format_range(*look) for look in inside])
            block = block.next()
        self.document().markContentsDirty(0, self.document().characterCount())
        self._showing = False

    def offset(self, position: int) -> int:
        return bisect_left(range(len(self.text)), position, key=lambda offset: utf16_length(self.text[:offset]))

    def selection(self) -> tuple[int, int]:
        cursor = self.textCursor()
        return self.offset(cursor.selectionStart()), self.offset(cursor.selectionEnd())

    def select(self, start: int, end: int) -> None:
        cursor = self.textCursor()
        cursor.setPosition(utf16_length(self.text[:start]))
        cursor.setPosition(utf16_length(self.text[:end]), QTextCursor.MoveMode.KeepAnchor)
        self.setTextCursor(cursor)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent):
            if event.matches(QKeySequence.StandardKey.Undo) or event.matches(QKeySequence.StandardKey.Redo):
                return False  # The window keeps one history for the whole skill.
            if event.type() is QEvent.Type.KeyPress and self._takes_key(event):
                return True
        return super().event(event)

    def insertFromMimeData(self, source: QMimeData) -> None:
        self.pasted.emit(source)

    def createMimeDataFromSelection(self) -> QMimeData:
        data = QMimeData()
        data.setText(self.text[slice(*self.selection())])
        return data
