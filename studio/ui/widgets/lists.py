"""Lists to choose from and to tick."""

from collections.abc import Iterable, Iterator, Sequence

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics, QMouseEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from studio.ui.widgets.properties import named, tip, with_role

Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()
_ROW_PADDING = QSize(18, 10)
_STATES = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class TickList(QListWidget):
    """Entries with tick boxes. With `whole_row`, a click anywhere on one ticks it."""

    ticked = Signal(str, bool)

    def __init__(self, name: str, whole_row: bool = True) -> None:
        super().__init__()
        with_role(named(self, name), "box")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.ensurePolished()  # Rows that are added before the style sheet applies would overlap.
        self._whole_row = whole_row
        self._entries: list[tuple[str, str, bool]] = []
        self.itemChanged.connect(self._report)

    @property
    def ticked_ids(self) -> list[str]:
        return [key for key, _, ticked in self._entries if ticked]

    def go_to(self, wanted: str) -> None:
        self.setCurrentRow(next((row for row, entry in enumerate(self._entries) if entry[0] == wanted), 0))

    def show_entries(self, entries: Iterable[tuple[str, str, bool]]) -> None:
        """Shows entries, each an id, a text and whether it is ticked. Only the rows that differ are touched."""
        before, self._entries = self._entries, list(entries)
        self.blockSignals(True)
        for row in reversed(range(len(self._entries), len(before))):
            self.takeItem(row)
        for row, entry in enumerate(self._entries):
            if row >= len(before) or entry != before[row]:
                item = self.item(row) if row < len(before) else QListWidgetItem(self)
                item.setText(entry[1])
                item.setToolTip(tip(entry[1].strip()))
                item.setCheckState(_STATES[entry[2]])
        self.blockSignals(False)

    def _report(self, item: QListWidgetItem) -> None:
        row, on = self.row(item), item.checkState() is Qt.CheckState.Checked
        self._entries[row] = (*self._entries[row][:2], on)
        self.ticked.emit(self._entries[row][0], on)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        row = self.indexAt(event.position().toPoint()).row()
        before = self._entries[row] if row >= 0 else None
        super().mouseReleaseEvent(event)
        if self._whole_row and before and event.button() is Qt.MouseButton.LeftButton and self._entries[row] == before:
            self.item(row).setCheckState(_STATES[not before[2]])


def list_box(name: str, entries: Sequence[str] = (), **properties: object) -> QListWidget:
    box = with_role(named(QListWidget(), name, **properties), "box")
    box.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    box.ensurePolished()  # Or choosing a row before it is shown lays the rows out without their padding.
    if box.wordWrap():
        box.setItemDelegate(_WrappedRows(box))
        box.setResizeMode(QListWidget.ResizeMode.Adjust)
    box.addItems(list(entries))
    return box


class _WrappedRows(QStyledItemDelegate):
    """The first of several lines is the row's title, in bold. Qt would also cut a wrapped row's last line off."""

    def __init__(self, box: QListWidget) -> None:
        super().__init__(box)
        self._box = box

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(
            self._box.viewport().width(), sum(height for *_, height in self._parts(index)) + _ROW_PADDING.height()
        )

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if "\n" not in (index.data() or ""):
            super().paint(painter, option, index)
            return
        self._box.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, option, painter, self._box)
        room = option.rect.adjusted(
            _ROW_PADDING.width() // 2, _ROW_PADDING.height() // 2, -_ROW_PADDING.width() // 2, 0
        )
        painter.save()
        painter.setPen(option.palette.text().color())
        for text, font, height in self._parts(index):
            painter.setFont(font)
            painter.drawText(room, Qt.TextFlag.TextWordWrap, text)
            room.setTop(room.top() + height)
        painter.restore()

    def _parts(self, index: Index) -> Iterator[tuple[str, QFont, int]]:
        """The title and the rest, each with its font and its height."""
        room = QRect(0, 0, self._box.viewport().width() - _ROW_PADDING.width(), 0)
        title, _, rest = (index.data() or "").partition("\n")
        first = QFont(index.data(Qt.ItemDataRole.FontRole) or self._box.font())
        first.setBold(first.bold() or bool(rest))
        for text, font in [(title, first), (rest, self._box.font())][: 1 + bool(rest)]:
            yield text, font, QFontMetrics(font).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height()
