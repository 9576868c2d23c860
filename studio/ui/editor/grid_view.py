"""A long Markdown table or a CSV file as a grid to edit. Only the rows on screen cost time."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QMimeData, QPoint, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QApplication, QMenu, QTableView

from studio.documents.markdown.edit import Edit
from studio.documents.markdown.text_table import Cell, TextTable
from studio.documents.splice import Splice
from studio.ui.editor.grid_cells import CellBox, Marks
from studio.ui.editor.grid_clipboard import copied_cells, pasted_values, words_to_type
from studio.ui.editor.grid_sizes import SizedGrid
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.lists import Index
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named

_Key, _Standard = Qt.Key, QKeySequence.StandardKey


@dataclass
class _Typing:
    """The cell being typed in. Each key is applied to the table as it was before, so that no key leaves a trace."""

    cell: Cell
    before: TextTable
    value: str
    """It may end in a space or a line break, which the table would not keep."""


class GridView(SizedGrid):
    """Give it a table with `show_table`, store what comes from `edited`, and call `show_table` when the text changes
    in any other way. All offsets are in the table's `text`.
    """

    edited = Signal(object, bool)
    """The `Edit`, and whether it is typing, which joins the last step of undo. `table` is up to date already."""
    left = Signal(bool)
    """The cursor was moved past the first row (True) or the last (False)."""
    moved = Signal()
    """The cursor or the rows have moved."""

    def __init__(self, context: WorkspaceContext) -> None:
        self._typing: _Typing | None = None
        super().__init__(context)
        self._spelling = context.spelling
        self._marks: dict[str, Sequence[tuple[int, int, str]]] = {}
        self.box = named(CellBox(self.viewport(), self._takes_key), "Cell")
        self.box.typed.connect(self._follow_typing)
        self.box.pasted.connect(lambda data: attempt(self, lambda: self._paste(data)))
        self.box.cursorPositionChanged.connect(self._show_cursor)
        for signal in (self.selectionModel().currentChanged, self.verticalScrollBar().valueChanged):
            signal.connect(self.moved)
        self.box.cursorPositionChanged.connect(self.moved)
        named(self, "Table").setEditTriggers(QTableView.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)

    @property
    def table(self) -> TextTable:
        return self.cells.table

    def show_table(self, table: TextTable, from_the_top: bool = False) -> None:
        """Shows a table: unless `from_the_top`, at the same row and column as the last."""
        old = self.table
        if self._wanted and not from_the_top and type(table) is type(old) and table.lines == old.lines:
            self.cells.table = table
            if self._typing and table.text != old.text:
                self._typing.before = table
            return
        cell = (0, 0) if from_the_top else self._cell
        self._end_typing()
        self._marks, self.painter.marks = {}, {}
        self.cells.show(table)
        self.painter.restyle()
        self.measure()
        self._go_to(*cell, scroll=from_the_top)
        self.viewport().update()

    # The cursor, and what is marked.

    @property
    def _cell(self) -> Cell:
        index = self.currentIndex()
        return max(index.row(), 0), max(index.column(), 0)

    @property
    def _range(self) -> tuple[range, range]:
        """The rows and the columns that are selected."""
        row, column = self._cell
        selection = self.selectionModel().selection()
        parts = [selection.at(number) for number in range(selection.count())]
        rows = [edge for part in parts for edge in (part.top(), part.bottom())] or [row]
        columns = [edge for part in parts for edge in (part.left(), part.right())] or [column]
        return range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1)

    def _go_to(self, row: int, column: int, scroll: bool = True) -> None:
        index = self.cells.index(min(row, self.cells.rows - 1), min(column, self.cells.columns - 1))
        self.setAutoScroll(False)
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self.setAutoScroll(True)
        if scroll:
            self.scrollTo(index)

    def currentChanged(self, current: Index, previous: Index) -> None:  # noqa: N802
        self._end_typing()
        self.painter.outlined = self._cell if self.hasFocus() else None
        super().currentChanged(current, previous)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.painter.outlined = self._cell
        super().focusInEvent(event)
        if self._typing and event.reason() is not Qt.FocusReason.MouseFocusReason:
            self.box.setFocus()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self.painter.outlined = None
        super().focusOutEvent(event)

    def selection(self) -> tuple[int, int]:
        return self.cells.text_span(self._cell, *(self.box.selection() if self._typing else (0, 0)))

    def selected_words(self) -> tuple[int, int]:
        """What is selected in the cell, or else all of it."""
        start, end = self.selection()
        return (start, end) if start < end else self.cells.text_span(self._cell, 0, len(self.table.text))

    def point_of(self, offset: int) -> QPoint:
        """The top of the row at an offset, on the screen."""
        row = self.table.cell_at(offset)[0] if self.table.row_count else 0
        return self.viewport().mapToGlobal(QPoint(0, self.rowViewportPosition(row)))

    def select(self, start: int, end: int) -> None:
        """Goes to the cell at `start`, and selects as much of the stretch as is in it."""
        if self.table.row_count:
            self._go_to(*(cell := self.table.cell_at(start)))
            self._begin_typing(self.cells.words_span(cell, start, end))

    def top_offset(self) -> int:
        return self.cells.text_span((max(self.rowAt(0), 0), 0), 0, 0)[0]

    def mark(self, layer: str, marks: Sequence[tuple[int, int, str]]) -> None:
        """Replaces a layer of marks: each a start, an end, and a kind that `Theme.marking` knows."""
        if not marks and not self._marks.get(layer):
            return
        self._marks[layer], table = marks, self.table
        by_cell: dict[Cell, Marks] = {}
        for start, end, kind in (mark for marks in self._marks.values() for mark in marks):
            if table.row_count and start <= table.end and end >= table.start:
                (row, first), (last_row, last) = table.cell_at(start), table.cell_at(end)
                for cell in ((row, at) for at in range(first, (last if row == last_row else self.cells.columns) + 1)):
                    by_cell[cell] = (*by_cell.get(cell, ()), (*self.cells.words_span(cell, start, end), kind))
        self.painter.marks = by_cell
        self._dress_box()
        self.viewport().update()

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        return self.cells.matches(pattern)

    def replace(self, spans: Sequence[tuple[int, int]], new: str) -> None:
        """Puts `new` in place of some of the `matches`, as one step of undo."""
        values: dict[Cell, str] = {}
        for start, end in sorted(spans, reverse=True):
            first, last = self.cells.words_span(cell := self.table.cell_at(start), start, end)
            change = Splice(first, self.cells.words(*cell).text[first:last], new)
            values[cell] = self.cells.reworded(values.get(cell, self.cells.value(*cell)), change)
        if values:
            self._apply(self.table.set_cells(values))
            if len(spans) == 1:  # So that the search goes on from there.
                self._begin_typing((change.new_end,) * 2)

    # Typing in a cell.

    def _begin_typing(self, selection: tuple[int, int] | None = None) -> None:
        """Puts the cursor in the current cell: by default at its end."""
        cell = self._cell
        self._typing = self._typing or _Typing(cell, self.table, self.cells.value(*cell))
        self._dress_box()
        self.box.show()
        self.place_cell()
        self.box.select(*(selection or (len(self.box.text),) * 2))
        if self.hasFocus():
            self.box.setFocus()

    def _end_typing(self) -> None:
        if typing := self._typing:
            if self.box.hasFocus():
                QApplication.inputMethod().commit()
                self._typing = None
                self.setFocus()
            self._typing = None
            self.box.hide()
            self.refit(typing.cell[0])

    def _follow_typing(self) -> None:
        if typing := self._typing:
            change = Splice.between(self.cells.words_of(typing.value).text, self.box.text)
            self._write(typing, self.cells.reworded(typing.value, change), is_typing=True)

    def _write(self, typing: _Typing, value: str, is_typing: bool) -> None:
        typing.value, before = value, typing.before
        line_break = "<br>" if self.cells.is_markdown else "\n"
        while value.endswith(line_break) and not (before.row_count and before.cell(*typing.cell).endswith(line_break)):
            value = value.removesuffix(line_break)  # From habit, Enter is often pressed to finish.
        edit = before.set_cell(*typing.cell, value) if before.row_count else before.paste(0, 0, [[value]])
        is_new = edit.text != self.table.text
        self.cells.table = self.table.edited(edit.text)
        self._marks = {}  # Their offsets are out of date, but in other cells what they show still holds.
        self.painter.marks.pop(typing.cell, None)
        self._dress_box()
        self.refit(typing.cell[0])
        if is_new:
            self.edited.emit(edit, is_typing)

    def _dress_box(self) -> None:
        if typing := self._typing:
            words = self.cells.words_of(typing.value)
            # The last word is not judged until it is finished.
            unfinished = len(words.text) if self.table is not typing.before else -1
            marks = [(start, end, "error") for start, end in self.painter.misspelt(words) if end != unfinished]
            looks = self.painter.formats(words, not typing.cell[0], (*marks, *self.painter.marks.get(typing.cell, ())))
            self.box.show_words(words.text, looks)

    def _redraw(self) -> None:
        super()._redraw()
        self._dress_box()

    def least_height(self, row: int) -> int:
        is_typed_in = self._typing and self._typing.cell[0] == row
        return int(self.box.document().size().height()) + 5 if is_typed_in else super().least_height(row)

    def place_cell(self) -> None:
        if self._typing:
            self.box.setGeometry(self.visualRect(self.cells.index(*self._typing.cell)))
            self.box.verticalScrollBar().setValue(0)

    def _show_cursor(self) -> None:
        if self._typing and self.box.isVisible():
            self.updateGeometries()  # The row may just have grown.
            cursor, bar = self.box.cursorRect().translated(self.box.pos()), self.verticalScrollBar()
            top = self.covered if self._typing.cell[0] else 0
            bar.setValue(bar.value() + max(cursor.bottom() + 10 - self.viewport().height(), min(cursor.top() - top, 0)))

    def format_words(self, command: Callable[[str, int, int], Edit]) -> None:
        """Applies a command for Markdown, such as bold or a link, to the selected words, or else to whole cells."""
        if not self.cells.is_markdown:
            return
        if typing := self._typing:
            start, end = self.cells.words_of(typing.value).written_span(*self.box.selection())
            edit = command(typing.value, start, end)
            if start < end or self.cells.words_of(edit.text).text.strip("*") == self.cells.words_of(edit.text).text:
                self._write(typing, edit.text, is_typing=False)
                self.box.select(*self.cells.words_of(edit.text).shown_span(*edit.selection))
        else:
            self._change_cells(lambda value: value and command(value, 0, len(value)).text)

    # Keys and the mouse.

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and not self._typing:
            is_ours = event.key() in (_Key.Key_F2, _Key.Key_Delete, _Key.Key_Backspace)
            if event.type() is QEvent.Type.ShortcutOverride and (is_ours or self._clipboard_command(event)):
                event.accept()
                return True
            if event.type() is QEvent.Type.KeyPress and self._takes_key(event):
                return True
        return super().event(event)

    def _clipboard_command(self, event: QKeyEvent) -> Callable[[], None] | None:
        commands = {_Standard.Copy: self.copy, _Standard.Cut: self.cut, _Standard.Paste: self.paste}
        return next(
            (act for key, act in (commands | {_Standard.SelectAll: self.selectAll}).items() if event.matches(key)), None
        )

    def _takes_key(self, event: QKeyEvent) -> bool:
        """Acts on a key that moves between cells, and returns whether it was one."""
        key, (row, column) = event.key(), self._cell
        is_plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
        if key in (_Key.Key_Tab, _Key.Key_Backtab) and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._tab(backwards=not is_plain or key == _Key.Key_Backtab)
        elif key in (_Key.Key_Return, _Key.Key_Enter) and self._typing:
            self.box.insertPlainText("\n")
        elif key == _Key.Key_Escape and self._typing:
            self._end_typing()
        elif is_plain and (step := self._step_out(key)):
            was_typing, backwards = bool(self._typing), min(step) < 0
            row, column = divmod((row + step[0]) * self.cells.columns + column + step[1], self.cells.columns)
            if not 0 <= row < self.cells.rows:
                self.left.emit(backwards)
                return True
            self._go_to(row, column)
            if was_typing and self.cells.is_markdown:
                self._begin_typing(None if backwards else (0, 0))
        else:
            return False
        return True

    def _step_out(self, key: int) -> Cell | None:
        """The rows and columns by which an arrow key leaves the cell, if it does."""
        moves = QTextCursor.MoveOperation
        steps = {_Key.Key_Up.value: ((-1, 0), moves.Up), _Key.Key_Down.value: ((1, 0), moves.Down)}
        if self._typing and not self.box.textCursor().hasSelection():
            steps |= {_Key.Key_Left.value: ((0, -1), moves.Left), _Key.Key_Right.value: ((0, 1), moves.Right)}
        if key not in steps or (self._typing and self.box.textCursor().movePosition(steps[key][1])):
            return None
        return steps[key][0]

    def _tab(self, backwards: bool) -> None:
        row, column = self._cell
        row, column = divmod(row * self.cells.columns + column + (-1 if backwards else 1), self.cells.columns)
        if row < 0:
            self.left.emit(True)
        elif row == self.cells.rows:
            self._apply(self.table.insert_row(self.table.row_count))
        else:
            self._go_to(row, column)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        if self._typing:  # The box had no use for it.
            if key in (_Key.Key_PageUp, _Key.Key_PageDown):
                super().keyPressEvent(event)
            else:
                event.ignore()
        elif act := self._clipboard_command(event):
            attempt(self, act)
        elif key in (_Key.Key_Delete, _Key.Key_Backspace):
            self._change_cells(lambda _: "")
        elif key in (_Key.Key_Return, _Key.Key_Enter, _Key.Key_F2):
            self._begin_typing()
        elif _is_a_letter(event):
            self._type_over(event)
        else:
            super().keyPressEvent(event)

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        if not self._typing and (event.commitString() or event.preeditString()):
            self._type_over(event)

    def _type_over(self, event: QEvent) -> None:
        self._go_to(*self._cell)
        self._begin_typing()
        self.box.selectAll()
        QApplication.sendEvent(self.box, event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """In a document, a click puts the cursor among the words, as in Word. In a sheet it selects, as in Excel."""
        super().mouseReleaseEvent(event)
        if self.cells.is_markdown and event.button() is Qt.MouseButton.LeftButton:
            self._type_at(event.position().toPoint())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        super().mouseDoubleClickEvent(event)
        self._type_at(event.position().toPoint())

    def _type_at(self, point: QPoint) -> None:
        if self.indexAt(point) == self.currentIndex() and all(len(part) == 1 for part in self._range):
            self._begin_typing()
            self.box.setTextCursor(self.box.cursorForPosition(self.box.viewport().mapFrom(self.viewport(), point)))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for group in (
            {"Cut": self.cut, "Copy": self.copy, "Paste": self.paste},
            {
                "Insert a row above": partial(self.insert_row, below=False),
                "Insert a row below": partial(self.insert_row, below=True),
                "Insert a column to the left": partial(self.insert_column, right=False),
                "Insert a column to the right": partial(self.insert_column, right=True),
            },
            {
                "Move the rows up": partial(self.move_rows, -1),
                "Move the rows down": partial(self.move_rows, 1),
                "Move the columns left": partial(self.move_columns, -1),
                "Move the columns right": partial(self.move_columns, 1),
            },
            {"Remove the rows": self.remove_rows, "Remove the columns": self.remove_columns},
        ):
            for title, act in group.items():
                menu.addAction(title, partial(attempt, self, act))
            menu.addSeparator()
        if event.reason() is QContextMenuEvent.Reason.Mouse:
            self._offer_spelling(menu, self.viewport().mapFromGlobal(event.globalPos()))
        elif self._typing:
            self._offer_spelling(menu, self.box.cursorRect().center() + self.box.pos())
        menu.popup(event.globalPos())

    def _offer_spelling(self, menu: QMenu, point: QPoint) -> None:
        was_typing = self._typing
        if not (was_typing and self.box.textCursor().hasSelection()):
            self._type_at(point)
        at = self.box.selection()[0]
        for start, end in self.painter.misspelt(self.cells.words(*self._cell)) if self._typing else ():
            if start <= at <= end:
                replace = partial(self.replace, [self.cells.text_span(self._cell, start, end)])
                self._spelling.offer(menu, self.box.text[start:end], replace)
        if not was_typing:
            self._end_typing()

    # Commands, for the selected cells.

    def _apply(self, edit: Edit, selecting: tuple[range, range] | None = None) -> None:
        if edit.text == self.table.text:
            return
        self.show_table(table := self.table.edited(edit.text))
        if selecting:
            rows, columns = selecting
            self._go_to(rows[0], columns[0])
            corners = self.cells.index(rows[0], columns[0]), self.cells.index(rows[-1], columns[-1])
            self.selectionModel().select(QItemSelection(*corners), QItemSelectionModel.SelectionFlag.ClearAndSelect)
        elif table.row_count:
            self._go_to(*table.cell_at(edit.selection[0]))
        self.edited.emit(edit, False)

    def _change_cells(self, change: Callable[[str], str]) -> None:
        rows, columns = self._range
        if self.table.row_count:
            values = {(row, column): change(self.cells.value(row, column)) for row in rows for column in columns}
            self._apply(self.table.set_cells(values), (rows, columns))

    def insert_row(self, below: bool) -> None:
        rows, columns = self._range
        self._apply(self.table.insert_row(min(rows.stop if below else rows.start, self.table.row_count), columns[0]))

    def insert_column(self, right: bool) -> None:
        rows, columns = self._range
        if self.table.row_count:
            self._apply(self.table.insert_column(columns.stop if right else columns.start, rows[0]))

    def remove_rows(self) -> None:
        self._apply(self.table.remove_rows(self._range[0], self._cell[1]))

    def remove_columns(self) -> None:
        self._apply(self.table.remove_columns(self._range[1], self._cell[0]))

    def move_rows(self, by: int) -> None:
        rows, columns = self._range
        if rows.start + by >= 0 and rows.stop + by <= self.cells.rows:
            self._apply(self.table.move_rows(rows, by), (range(rows.start + by, rows.stop + by), columns))

    def move_columns(self, by: int) -> None:
        rows, columns = self._range
        if columns.start + by >= 0 and columns.stop + by <= self.cells.columns:
            self._apply(self.table.move_columns(columns, by), (rows, range(columns.start + by, columns.stop + by)))

    def copy(self) -> None:
        if self._typing and self.box.textCursor().hasSelection():
            return self.box.copy()
        return QApplication.clipboard().setMimeData(copied_cells(self.cells, *self._range))

    def cut(self) -> None:
        if self._typing and self.box.textCursor().hasSelection():
            self.box.cut()
        else:
            self.copy()
            self._change_cells(lambda _: "")

    def paste(self) -> None:
        if data := QApplication.clipboard().mimeData():
            self._paste(data)

    def _paste(self, data: QMimeData) -> None:
        if not data.text():
            return None
        if self._typing and (words := words_to_type(data)) is not None:
            return self.box.insertPlainText(words)
        values = pasted_values(self.cells, data)
        rows, columns = self._range
        if len(values) == len(values[0]) == 1:  # One cell fills all that is selected, as in Excel.
            values = [values[0] * len(columns)] * len(rows)
        area = range(rows[0], rows[0] + len(values)), range(columns[0], columns[0] + len(values[0]))
        return self._apply(self.table.paste(rows[0], columns[0], values), area)


def _is_a_letter(event: QKeyEvent) -> bool:
    """Ctrl with Alt is how Windows reports AltGr, which types letters too."""
    held = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
    return bool(event.text()) and event.text().isprintable() and held != Qt.KeyboardModifier.ControlModifier
