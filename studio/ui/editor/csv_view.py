"""A CSV file as a table to edit."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtWidgets import QAbstractItemDelegate, QTableView, QWidget

from studio.documents.csv.table import CsvTable
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.keyboard import OwnKeys
from studio.ui.widgets.lists import NO_PARENT, Index
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named


class _CsvModel(QAbstractTableModel):
    edited = Signal(str)

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.sheet = CsvTable("", ",", [], [])
        self._columns = 1

    def show(self, sheet: CsvTable) -> None:
        self.beginResetModel()
        self.sheet, self._columns = sheet, max([1, *map(len, sheet.rows)])
        self.endResetModel()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.sheet.rows) + 1  # The last is for adding a row.

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return self._columns

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole):
            return None
        cells = self.sheet.rows[index.row()] if index.row() < len(self.sheet.rows) else []
        return cells[index.column()] if index.column() < len(cells) else ""

    def setData(self, index: Index, value: Any, role: int = Qt.ItemDataRole.EditRole) -> bool:
        if value != self.data(index):
            adds_row = index.row() == len(self.sheet.rows)
            if adds_row:
                self.beginInsertRows(NO_PARENT, index.row() + 1, index.row() + 1)
            self.sheet = self.sheet.with_cell(index.row(), index.column(), value)
            if adds_row:
                self.endInsertRows()
            self.dataChanged.emit(index, index)
            self.edited.emit(self.sheet.text)
        return True


class CsvView(QTableView):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self.csv_model = _CsvModel(self)
        self.setModel(self.csv_model)
        self.horizontalHeader().hide()
        self.horizontalHeader().setResizeContentsPrecision(60)
        named(self, "Table", tabKeyNavigation=False)
        self._session = context.session
        self.csv_model.edited.connect(self._store)
        context.session.finishing_input.connect(self._finish_cell)
        OwnKeys(self, {Qt.Key.Key_F2: lambda: self.edit(self.currentIndex()), Qt.Key.Key_Delete: self._delete})
        self.addAction("Insert a row above", self._insert_row)
        self.addAction("Remove the chosen rows", self._remove_rows)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _store(self, text: str) -> None:
        attempt(self, lambda: self._session.edit_text(text))

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:  # noqa: N802
        """Enter moves down, as in Excel. Otherwise the next figure would replace the last."""
        super().closeEditor(editor, hint)
        cell = self.currentIndex()
        if hint is QAbstractItemDelegate.EndEditHint.SubmitModelCache and cell.row() < len(self.csv_model.sheet.rows):
            self.setCurrentIndex(cell.siblingAtRow(cell.row() + 1))

    def _delete(self) -> None:
        sheet = self.csv_model.sheet
        if self.selectionModel().selectedRows():
            self._remove_rows()
        else:
            self._store(sheet.text_with_blanks({(cell.row(), cell.column()) for cell in self.selectedIndexes()}))

    def _remove_rows(self) -> None:
        self._store(self.csv_model.sheet.text_without({cell.row() for cell in self.selectedIndexes()}))

    def _insert_row(self) -> None:
        if 0 <= (row := self.currentIndex().row()) < len(self.csv_model.sheet.rows):
            self._store(self.csv_model.sheet.text_with_row_above(row))

    def _finish_cell(self) -> None:
        """Stores the cell being edited. Qt would do so on losing the focus, when another file may be open."""
        if self.state() is QTableView.State.EditingState:
            self.commitData(editor := self.indexWidget(self.currentIndex()))
            self.closeEditor(editor, QAbstractItemDelegate.EndEditHint.NoHint)

    def show_table(self, sheet: CsvTable) -> None:
        cell = self.currentIndex()
        place = (max(cell.row(), 0), max(cell.column(), 0))
        self.csv_model.show(sheet)
        self.resizeColumnsToContents()
        self.setCurrentIndex(self.csv_model.index(*place))
