"""A table with a row for each skill, in which every cell leads somewhere. It shows plain values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cache

from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from studio.ui.widgets.keyboard import OwnKeys
from studio.ui.widgets.lists import NO_PARENT, Index
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named, tip
from studio.ui.widgets.theme import Theme

_Role = Qt.ItemDataRole
_PADDING, _PILL_PADDING = 6, 9
_FIRST_COLUMN_SHARE = 0.27
_AT_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class Tone(Enum):
    """How a cell looks: the theme's colours for its words and for a pill behind them, and whether it is bold."""

    TITLE = "text", "", True
    PLAIN = "text", "", False
    QUIET = "muted", "", False
    BAD = "error", "", False
    LINK = "accent", "", True
    DONE = "good", "added", False
    NEWS = "accent", "selected", False
    CAUTION = "warning", "notice", False


@dataclass(frozen=True)
class TableCell:
    text: str = ""
    tone: Tone = Tone.QUIET
    hint: str = ""
    """What a click does, and whatever else there is no room for."""
    go: Callable[[], object] | None = field(default=None, compare=False)


TableRow = Callable[[], Sequence[TableCell]]
"""A row is worked out when it is first shown, since a library has a thousand."""


class _Cells(QAbstractTableModel):
    def __init__(self, parent: QObject, headings: Sequence[str]) -> None:
        super().__init__(parent)
        self._headings = headings
        self.rows: Sequence[TableRow] = ()

    def show(self, rows: Sequence[TableRow]) -> None:
        """Without a reset, so that the keyboard stays in its cell."""
        before, after, cached = len(self.rows), len(rows), [cache(row) for row in rows]
        if after > before:
            self.beginInsertRows(NO_PARENT, before, after - 1)
        elif after < before:
            self.beginRemoveRows(NO_PARENT, after, before - 1)
        self.rows = cached
        if after > before:
            self.endInsertRows()
        elif after < before:
            self.endRemoveRows()
        if rows:
            self.dataChanged.emit(self.index(0, 0), self.index(after - 1, len(self._headings) - 1))

    def cell(self, index: Index) -> TableCell:
        return self.rows[index.row()]()[index.column()] if index.isValid() else TableCell()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self._headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> object:  # noqa: N802
        is_heading = orientation is Qt.Orientation.Horizontal and role == _Role.DisplayRole
        return self._headings[section] if is_heading else None

    def data(self, index: Index, role: int = _Role.DisplayRole) -> object:
        cell = self.cell(index)
        if role == _Role.AccessibleTextRole and index.column() > 0:
            return f"{self.rows[index.row()]()[0].text}, {self._headings[index.column()]}: {cell.text}"
        if role in (_Role.DisplayRole, _Role.AccessibleTextRole):
            return cell.text
        if role == _Role.ToolTipRole:
            return tip(cell.hint)
        return cell.hint if role == _Role.AccessibleDescriptionRole else None


class SkillTable(QTableView):
    """As tall as its rows, so that only the page scrolls."""

    moved = Signal(QRect)
    """The keyboard has gone to the cell in this part of the viewport."""

    def __init__(self, theme: Theme, headings: Sequence[str]) -> None:
        super().__init__()
        self.cells = _Cells(self, headings)
        self.setModel(self.cells)
        named(self, "Where each skill stands", showGrid=False, tabKeyNavigation=False, mouseTracking=True)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_CellPainter(self, theme))
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(_AT_LEFT)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        keys = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
        OwnKeys(self, dict.fromkeys(keys, lambda: self._go(self.currentIndex())))
        self.clicked.connect(self._go)
        self.selectionModel().currentChanged.connect(self._follow_keyboard)

    def show_rows(self, rows: Sequence[TableRow]) -> None:
        self.cells.show(rows)
        self._fit()

    def _go(self, index: Index) -> None:
        if go := self.cells.cell(index).go:
            attempt(self, go)

    def _follow_keyboard(self) -> None:
        if self.hasFocus():
            self.moved.emit(self.visualRect(self.currentIndex()))

    def _fit(self) -> None:
        self.verticalHeader().setDefaultSectionSize(height := 2 * self.fontMetrics().height())
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + height * len(self.cells.rows))
        self.setColumnWidth(0, round(self.width() * _FIRST_COLUMN_SHARE))

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() in (QEvent.Type.Resize, QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._fit()
        return handled

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        leads_on = self.cells.cell(self.indexAt(event.position().toPoint())).go
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if leads_on else Qt.CursorShape.ArrowCursor)
        super().mouseMoveEvent(event)

    def minimumSizeHint(self) -> QSize:
        return QSize()


class _CellPainter(QStyledItemDelegate):
    def __init__(self, table: SkillTable, theme: Theme) -> None:
        super().__init__(table)
        self._table, self._theme = table, theme

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, colour, whole = self._table.cells.cell(index), self._theme.colour, option.rect
        (ink, pill, is_bold), font = cell.tone.value, QFont(option.font)
        font.setWeight(QFont.Weight.DemiBold if is_bold else QFont.Weight.Normal)
        font.setPointSizeF(font.pointSizeF() - bool(pill))
        metrics, inset = QFontMetrics(font), _PILL_PADDING * bool(pill)
        box = whole.adjusted(_PADDING + inset, 0, -inset - 2, 0)
        text = metrics.elidedText(" ".join(cell.text.split()), Qt.TextElideMode.ElideRight, box.width())
        painter.save()
        if index.row():
            painter.setPen(colour("line"))
            painter.drawLine(whole.topLeft(), whole.topRight())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        is_pointed_at = cell.go and option.state & QStyle.StateFlag.State_MouseOver
        has_focus = option.state & QStyle.StateFlag.State_HasFocus
        painter.setPen(colour("accent") if has_focus else Qt.PenStyle.NoPen)
        painter.setBrush(colour("hover") if is_pointed_at else Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(whole.toRectF().adjusted(0.5, 3.5, -0.5, -2.5), 6, 6)
        if pill:
            behind = QRect(
                whole.left() + _PADDING, 0, metrics.horizontalAdvance(text) + 2 * inset, metrics.height() + 4
            )
            behind.moveTop(whole.center().y() - behind.height() // 2 + 1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour(pill))
            painter.drawRoundedRect(behind, behind.height() / 2, behind.height() / 2)
        painter.setFont(font)
        painter.setPen(colour(ink))
        painter.drawText(box, _AT_LEFT, text)
        painter.restore()
