"""The grids that stand on a page in place of its long tables."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, Qt, Signal
from PySide6.QtWidgets import QTextEdit

from studio.documents.markdown.formatted_text import Caret, FormattedText
from studio.documents.markdown.tables import MarkdownTable
from studio.ui.editor.page_document import PageDocument
from studio.ui.state.context import WorkspaceContext

if TYPE_CHECKING:
    from studio.ui.editor.grid_view import GridView


class PageGrids(QObject):
    edited = Signal(object, object, bool)
    """A grid, its `Edit`, and whether that was typed."""
    moved = Signal()
    left = Signal(int, bool)
    """The cursor has stepped out of the grid at this block, upwards or not."""

    def __init__(self, view: QTextEdit, shown: PageDocument, context: WorkspaceContext) -> None:
        super().__init__(view)
        self._view, self._shown, self._context = view, shown, context
        self._grids: list[GridView] = []
        self._blocks: list[int] = []
        """The number of each grid's block."""

    def __iter__(self) -> Iterator["GridView"]:
        return iter(self._grids)

    @property
    def current(self) -> "GridView | None":
        cursor = self._view.textCursor()
        is_in_one = cursor.blockNumber() in self._blocks and not cursor.hasSelection()
        return self._grids[self._blocks.index(cursor.blockNumber())] if is_in_one else None

    def follow(self, page: FormattedText) -> None:
        self._blocks = page.long_tables()
        self.drop(len(self._blocks))
        for count, number in enumerate(self._blocks):
            if count == len(self._grids):
                self._grids.append(self._new_grid())
            table, span = self._grids[count].table, page.span_of(number)
            if table.text is not page.text or (table.start, table.end) != span:
                self._grids[count].show_table(MarkdownTable(page.text, *span))

    def place(self, rect_of: Callable[[int], QRectF]) -> None:
        for grid, number in zip(self._grids, self._blocks, strict=True):
            rect = rect_of(number).toRect()
            grid.setGeometry(QRect(rect.left(), rect.top(), rect.width(), self._shown.grid_height))

    def drop(self, kept: int) -> None:
        for grid in self._grids[kept:]:
            if grid.isAncestorOf(self._view.window().focusWidget() or self._view):
                self._view.setFocus()
            grid.hide()
            grid.deleteLater()
        del self._grids[kept:], self._blocks[kept:]

    def enter(self, grid: "GridView") -> None:
        """Puts the page's cursor in a grid's block, without scrolling."""
        if grid in self._grids and self.current is not grid:
            bar = self._view.verticalScrollBar()
            caret, top = Caret(self._block_of(grid)), bar.value()
            self._view.setTextCursor(self._shown.cursor_over(caret, caret))
            bar.setValue(top)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.FocusIn:
            for grid in (grid for grid in self._grids if watched in (grid, grid.box)):
                self.enter(grid)
        return False

    def _block_of(self, grid: "GridView") -> int:
        return self._blocks[self._grids.index(grid)]

    def _new_grid(self) -> "GridView":
        from studio.ui.editor.grid_view import GridView

        grid = GridView(self._context)
        grid.setParent(self._view.viewport())
        grid.setCursor(Qt.CursorShape.ArrowCursor)
        grid.edited.connect(lambda edit, is_typing: self.edited.emit(grid, edit, is_typing))
        grid.moved.connect(self.moved)
        grid.left.connect(lambda upwards: self.left.emit(self._block_of(grid), upwards))
        for focusable in (grid, grid.box):
            focusable.installEventFilter(self)
        grid.show()
        return grid
