"""A grid's frame: columns as wide as their words need, rows measured only when they are seen, and a fixed header."""

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView, QWidget

from studio.ui.editor.grid_cells import PADDING, CellPainter, GridModel
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.lists import Index

_SAMPLED_CELLS = 1500
_MEASURED = 3  # Of a column's sampled cells, this many of the longest are laid out.
# In widths of a line's height, so that they follow the zoom.
_NARROWEST, _NARROWEST_WRAPPED, _WIDEST = 3, 8, 24


class SizedGrid(QTableView):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._theme = context.theme
        self.cells = GridModel(self)
        self.painter = CellPainter(self.cells, context.theme, context.spelling)
        self.setModel(self.cells)
        self.setItemDelegate(self.painter)
        self._wanted: list[tuple[int, int]] = []
        """For each column, the width of its longest word and of its longest line."""
        self._fitted: set[int] = set()
        self._fitting = False
        self._header = _FixedHeader(self)
        self.horizontalHeader().hide()
        self.setCornerWidget(QWidget())
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignTop)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        context.theme.changed.connect(self._restyle)
        context.spelling.changed.connect(self._redraw)

    def _restyle(self) -> None:
        self._redraw()
        self.measure()

    def _redraw(self) -> None:
        self.painter.restyle()
        self.viewport().update()
        self.place_cell()

    def place_cell(self) -> None:
        """Called when cells have moved, or changed their size or their look."""

    def measure(self) -> None:
        """Sizes the columns by rows from all over the table. A longer word widens its column when it is seen."""
        cells = self.cells
        rows = range(1, cells.rows, 1 + cells.rows * cells.columns // _SAMPLED_CELLS)
        sample = [[cells.value(row, column) for column in range(cells.columns)] for row in (0, *rows)]
        self._wanted = []
        self.verticalHeader().setVisible(not cells.is_markdown)
        for header, *values in zip(*sample, strict=True):
            longest = sorted(dict.fromkeys(values), key=len)[-_MEASURED:]
            widths = [self.painter.widths(header, True), *(self.painter.widths(value, False) for value in longest)]
            self._wanted.append((max(word for word, _ in widths), max(line for _, line in widths)))
        self.verticalHeader().setDefaultSectionSize(self._line)
        self.verticalScrollBar().setSingleStep(self._line)
        self._share_width()

    def _share_width(self) -> None:
        """Each column has what it needs. What is left goes first to those that wrap, and then to all."""
        unit = self.painter.line_height
        least = [
            max(min(word, self._widest), min(line, _NARROWEST_WRAPPED * unit), _NARROWEST * unit)
            for word, line in self._wanted
        ]
        wished = [max(min(line, self._widest) - has, 0) for (_, line), has in zip(self._wanted, least, strict=True)]
        # Always leaving room for a scroll bar, or its coming and going would change the widths that bring it about.
        room = self.maximumViewportSize().width() - self.verticalScrollBar().sizeHint().width()
        share = min(max(room - sum(least), 0) / max(sum(wished), 1), 1)
        widths = [has + wish * share for has, wish in zip(least, wished, strict=True)]
        for column, width in enumerate(widths):
            self.setColumnWidth(column, int(width * max(room / sum(widths), 1)))
        self._fitted.clear()
        self._fit_visible()

    def refit(self, row: int) -> None:
        """Sizes a row again, after its words have changed."""
        self._fitted.discard(row)
        self._fit_visible()

    def _fit(self, row: int) -> None:
        if row in self._fitted:
            return
        heights = []
        for column, (word, line) in enumerate(self._wanted):
            height = self.painter.height((row, column), width := self.columnWidth(column))
            if height > self._line:
                needed = min(self.painter.widths(self.cells.value(row, column), not row)[0], self._widest)
                if needed > width:
                    self._wanted[column] = (max(word, needed), max(line, needed))
                    self.setColumnWidth(column, needed)
                    self._fitted.clear()
                    height = self.painter.height((row, column), needed)
            heights.append(height)
        self.setRowHeight(row, max([*heights, self.least_height(row)]))
        self._fitted.add(row)

    @property
    def _line(self) -> int:
        """The height of a row of one line."""
        return self.painter.line_height + 2 * PADDING + 1

    @property
    def _widest(self) -> int:
        return _WIDEST * self.painter.line_height

    def least_height(self, row: int) -> int:
        return self._line

    def _fit_visible(self) -> None:
        if self._fitting or len(self._wanted) != self.cells.columns:
            return
        self._fitting = True
        self._fit(0)
        row = max(self.rowAt(0), 0)
        while row < self.cells.rows and self.rowViewportPosition(row) < self.viewport().height():
            self._fit(row)
            row += 1
        self._fitting = False
        self._header.setGeometry(0, self.viewport().y(), self.viewport().geometry().right() + 1, self.covered)
        self._header.setVisible(self.verticalOffset() > 0 and self.covered > 0)
        self._header.update()
        self.place_cell()

    @property
    def covered(self) -> int:
        """The height of the fixed header. One that would hide much of the table scrolls away with the rest."""
        return height if (height := self.rowHeight(0)) < self.viewport().height() / 3 else 0

    def scrollTo(self, index: Index, hint: QTableView.ScrollHint = QTableView.ScrollHint.EnsureVisible) -> None:  # noqa: N802
        row, room = index.row(), self.viewport().height()
        if not index.isValid() or len(self._wanted) != self.cells.columns:
            return
        if row not in self._fitted or self.rowViewportPosition(row) + self.rowHeight(row) > room:
            for above in range(row, max(row - room // self._line - 2, -1), -1):
                self._fit(above)
            self.updateGeometries()
        super().scrollTo(index, hint)
        if row and (hidden := self.covered - self.rowViewportPosition(row)) > 0:
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() - hidden)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._fit_visible()

    def resizeEvent(self, event: QResizeEvent) -> None:
        current, old = self.currentIndex(), event.oldSize()
        was_in_view = not old.isValid() or QRect(QPoint(), old).contains(self.visualRect(current))
        super().resizeEvent(event)
        self._share_width()
        if was_in_view:  # A cell is chosen before the grid has its size, or before comments take their room.
            self.scrollTo(current)


class _FixedHeader(QWidget):
    """The first row, painted over the top of the grid once it has been scrolled away."""

    def __init__(self, grid: SizedGrid) -> None:
        super().__init__(grid)
        self._grid = grid
        self.hide()

    def paintEvent(self, event: QPaintEvent) -> None:
        grid = self._grid
        with QPainter(self) as painter:
            painter.fillRect(0, 0, grid.viewport().x(), self.height(), self.palette().base())  # Over the row numbers.
            painter.translate(grid.viewport().x(), 0)
            painter.setClipRect(0, 0, self.width(), self.height())
            painter.fillRect(0, 0, grid.horizontalHeader().length(), self.height(), self.palette().mid())
            for column in range(grid.cells.columns):
                place = QRect(grid.columnViewportPosition(column), 0, grid.columnWidth(column) - 1, self.height() - 1)
                if place.intersects(self.rect()):
                    grid.painter.paint_cell(painter, (0, column), place)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (column := self._grid.columnAt(event.position().toPoint().x() - self._grid.viewport().x())) >= 0:
            self._grid.setCurrentIndex(index := self._grid.cells.index(0, column))
            self._grid.scrollTo(index)
            self._grid.setFocus()
