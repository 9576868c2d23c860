"""A table of results. Each status has a sign and words as well as a colour."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from studio.evals.outcomes import Outcome
from studio.ui.widgets.lists import Index
from studio.ui.widgets.properties import named, tip
from studio.ui.widgets.theme import Theme
from studio.wording import shortened

LOOKS = {
    Outcome.PASS: ("good", "good"),
    Outcome.FAIL: ("error", "error"),
    Outcome.UNSURE: ("unsure", "warning"),
    Outcome.NOT_MEASURED: ("waiting", "muted"),
}
"""The icon and the colour of each outcome."""
_BAR_WIDTH, _BAR_HEIGHT, _PADDING = 56, 6, 6


@dataclass(frozen=True)
class Cell:
    text: str = ""
    colour: str = "text"
    outcome: Outcome | None = None
    hint: str = ""
    bar: float | None = None
    shade: float = 0
    """How strongly the outcome's colour fills the cell."""
    editable: bool = False


class ResultsTable(QTableWidget):
    """A table as tall as its rows, until there is no more room. The first column takes the spare width."""

    edited = Signal(int, str)
    removing = Signal()
    switching = Signal()
    entering = Signal()
    pasted = Signal(str)

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self._theme = theme
        self.cells: list[Sequence[Cell]] = []
        named(self, name, iconSize=QSize(16, 16), showGrid=False, wordWrap=False, tabKeyNavigation=False)
        self.setItemDelegate(_Painter(self, theme))
        self.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableWidget.EditTrigger.DoubleClicked | QTableWidget.EditTrigger.EditKeyPressed)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.verticalHeader().hide()
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setResizeContentsPrecision(100)
        self.itemChanged.connect(self._follow_edit)
        theme.changed.connect(self._restyle)
        self._restyle()

    def show_cells(self, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        """Shows the rows, touching only cells that differ so that the selection and any typing carry on."""
        before = self.cells if len(headings) == self.columnCount() else []
        self.cells = list(rows)
        header = self.horizontalHeader()
        self.setColumnCount(len(headings))
        self.setHorizontalHeaderLabels(list(headings))
        self.setRowCount(len(rows))
        for number, cells in enumerate(rows):
            if number >= len(before) or cells != before[number]:
                self._fill(number)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in range(1, len(headings)):
            self.resizeColumnToContents(column)
        self.updateGeometry()

    def chosen_rows(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def paste(self) -> None:
        self.pasted.emit(QApplication.clipboard().text())

    def sizeHint(self) -> QSize:
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length()
        return QSize(
            400, height + self.horizontalScrollBar().sizeHint().height() * self.horizontalScrollBar().isVisible()
        )

    def minimumSizeHint(self) -> QSize:
        return QSize(200, min(self.sizeHint().height(), 4 * self.verticalHeader().defaultSectionSize()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        keys = {
            Qt.Key.Key_Delete: self.removing,
            Qt.Key.Key_Backspace: self.removing,
            Qt.Key.Key_Space: self.switching,
            Qt.Key.Key_Return: self.entering,
            Qt.Key.Key_Enter: self.entering,
        }
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste()
        elif event.key() in keys and self.state() is not QTableWidget.State.EditingState and self.currentRow() >= 0:
            if not self.chosen_rows():
                self.selectRow(self.currentRow())
            keys[Qt.Key(event.key())].emit()
        else:
            super().keyPressEvent(event)

    def _fill(self, number: int) -> None:
        for column, cell in enumerate(self.cells[number]):
            item = QTableWidgetItem(cell.text)
            icon, colour = LOOKS[cell.outcome] if cell.outcome else ("", cell.colour)
            item.setForeground(self._theme.colour("text" if cell.shade else colour))
            if cell.outcome:
                item.setIcon(self._theme.icon(icon, colour))
                item.setData(Qt.ItemDataRole.AccessibleTextRole, f"{cell.outcome.label}: {cell.text}")
            if cell.shade:
                fill = self._theme.colour(colour)
                fill.setAlphaF(0.1 + 0.25 * cell.shade)
                item.setBackground(fill)
            item.setToolTip(tip(shortened(cell.hint or cell.text, 600)))
            if not cell.editable:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            self.setItem(number, column, item)

    def _restyle(self) -> None:
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 15)
        for number in range(len(self.cells)):
            self._fill(number)

    def _follow_edit(self, item: QTableWidgetItem) -> None:
        """Passes an edit on, and puts the cell back as it was until the edit comes round as new cells."""
        shown = self.cells[item.row()][item.column()].text
        if (typed := item.text()) != shown:
            item.setText(shown)
            self.edited.emit(item.row(), typed)


class _Painter(QStyledItemDelegate):
    def __init__(self, table: ResultsTable, theme: Theme) -> None:
        super().__init__(table)
        self._table, self._theme = table, theme

    def _bar(self, index: Index) -> float | None:
        return self._table.cells[index.row()][index.column()].bar

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = " ".join(option.text.split())
        if self._bar(index) is not None:  # Room for it, where an icon would be.
            option.features |= QStyleOptionViewItem.ViewItemFeature.HasDecoration
            option.decorationSize = QSize(_BAR_WIDTH + _PADDING, _BAR_HEIGHT)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        size = super().sizeHint(option, index)
        return QSize(min(size.width() + 2 * _PADDING, self._table.fontMetrics().averageCharWidth() * 30), size.height())

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        area = QRect(option.rect)
        if self._table.selectionModel().isSelected(index):
            painter.fillRect(area, self._theme.colour("selected"))
        option.rect = area.adjusted(_PADDING // 2, 0, 0, 0)
        super().paint(painter, option, index)
        painter.fillRect(area.left(), area.bottom(), area.width(), 1, self._theme.colour("line"))
        if (share := self._bar(index)) is not None:
            track = QRect(area.left() + _PADDING, area.center().y() - _BAR_HEIGHT // 2 + 1, _BAR_WIDTH, _BAR_HEIGHT)
            _pill(painter, track, self._theme.colour("line"))
            _pill(painter, track.adjusted(0, 0, -round(_BAR_WIDTH * (1 - share)), 0), self._theme.colour("accent"))


def _pill(painter: QPainter, area: QRect, colour: QColor) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(area, _BAR_HEIGHT / 2, _BAR_HEIGHT / 2)
    painter.restore()
