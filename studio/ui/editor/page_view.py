"""Markdown as a formatted page, which speaks in offsets of the text as the source editor does."""

import re
import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAccessible,
    QAccessibleAnnouncementEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QApplication, QTextEdit, QWidget

from studio.documents.markdown.edit import Edit
from studio.documents.markdown.formatted_text import Caret, FormattedText, fits_a_page
from studio.documents.markdown.page_blocks import BlockKind, BlockStyle, PageBlock
from studio.documents.markdown.page_editing import link_at
from studio.documents.markdown.tree import Syntax
from studio.documents.splice import Splice
from studio.ui.editor.page_document import BOX_PADDING, CELL_PADDING, PageDocument
from studio.ui.editor.page_grids import PageGrids
from studio.ui.editor.page_painter import PagePainter
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.theme import Mark

if TYPE_CHECKING:
    from studio.ui.editor.grid_view import GridView

_WIDEST = 40  # In line heights: longer lines are hard to read.
_TOP = 14
_FIRST_BLOCKS = 50
_SCREENFUL = 6000  # Characters.
_SLICE, _AWAITED_SLICE = 0.004, 0.015
_PAUSE = 150
_LONGEST_COLOURED = 20_000


class PageView(QTextEdit):
    typed = Signal()
    commanded = Signal()
    """The text was changed by a command, which is an undo step of its own."""
    outgrown = Signal(object)
    """An `Edit` that the page did not take, because its text is too long for one."""
    scrolled = Signal(int)
    """The offset of the top line."""
    grid_moved = Signal()
    """The cursor or the rows of a long table have moved."""
    title_changed = Signal(bool)
    """Whether the text now opens with a title, which the header then stands under."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._theme = context, context.theme
        self.page = FormattedText()
        self.shown = PageDocument(self, context.theme)
        self.setDocument(self.shown)
        self.painter = PagePainter(self.shown, context.theme, self._rect_of)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.prompt = ""
        """What an empty page says."""
        self.grids = PageGrids(self, self.shown, context)
        self.grids.edited.connect(self._follow_grid)
        self.grids.moved.connect(self.grid_moved)
        self.grids.left.connect(self._leave_grid)
        self._header: QWidget | None = None
        self._title: int | None = None
        self._margin, self._announced = 0, -1
        self._outlined: QRectF | None = None
        self._marks: dict[str, list[QTextEdit.ExtraSelection]] = {}
        self._unplaced: dict[str, Sequence[Mark]] = {}
        self._destination: int | None = None
        """Where the cursor goes once the page has been filled that far."""
        self._filler = QTimer(self, singleShot=True)
        self._filler.timeout.connect(self._fill)
        self._decorator = QTimer(self, singleShot=True, interval=_PAUSE)
        self._decorator.timeout.connect(self._decorate)
        self.verticalScrollBar().valueChanged.connect(self._follow_scroll)
        self.verticalScrollBar().actionTriggered.connect(self._stay)
        self.cursorPositionChanged.connect(self._follow_cursor)
        context.theme.changed.connect(self._restyle)
        context.spelling.changed.connect(self._decorator.start)
        self._show_blocks()

    @property
    def text(self) -> str:
        return self.page.text

    def load(self, text: str) -> None:
        self.page = FormattedText(text)
        self._marks, self._unplaced, self._destination = {}, {}, None
        self.setExtraSelections([])
        self.shown.start_afresh()
        self.grids.drop(0)
        self.page.block(_FIRST_BLOCKS)
        self._show_blocks()
        self.select(0, 0)
        self.verticalScrollBar().setValue(0)

    def set_text(self, text: str) -> None:
        """Replaces the text, and keeps the cursor and the scroll position."""
        if not (splice := Splice.between(self.text, text)):
            return
        destination = self._destination
        top, carets = self.verticalScrollBar().value(), self.carets()
        last_seen = self.page.span_of(max(self._visible(), default=0))[1]
        blocks = [self.page.blocks[caret.block] for caret in carets]
        offsets = [_moved(self.page.offset_at(caret), splice) for caret in carets]
        self.page.set_text(text)
        pushed_off_screen = max(last_seen, splice.start) + _SCREENFUL
        self.page.read_to(max(min(_moved(last_seen, splice), pushed_off_screen), *offsets))
        self._show_blocks()
        if any(
            self.shown.blocks[c.block : c.block + 1] != [block] for c, block in zip(self.carets(), blocks, strict=True)
        ):
            self.setTextCursor(self.shown.cursor_over(*map(self.page.caret_at, offsets)))
        self.verticalScrollBar().setValue(top)
        self._destination = destination and _moved(destination, splice)

    def apply(self, edit: Edit) -> None:
        """Takes a change that was made to the text."""
        if self.isReadOnly():
            return
        if fits_a_page(edit.text):
            self.set_text(edit.text)
            self.commanded.emit()
            self.select(*edit.selection)
        else:
            self.outgrown.emit(edit)

    def _restyle(self) -> None:
        top = self.top_offset()
        self.rebuild(*self.carets())
        self.scroll_to(top)

    def rebuild(self, start: Caret, end: Caret) -> None:
        """Shows the page afresh, with this selection."""
        self._marks = {}
        self.shown.start_afresh()
        self._arrange()
        self._show_blocks()
        self.setTextCursor(self.shown.cursor_over(self.page.clamped(start), self.page.clamped(end)))

    def _show_blocks(self) -> None:
        self.shown.show_blocks(self.page.blocks)
        if (title := self._title_number()) != self._title:
            self._title = title
            self.title_changed.emit(title is not None)
            self._arrange()
        self._show_grids()
        self._decorator.start()
        if not self.page.is_read:
            self._filler.start(_PAUSE)  # Typing goes first.

    def _title_number(self) -> int | None:
        """The top-level heading that the text opens with, after any empty paragraphs."""
        written = (n for n, block in enumerate(self.page.blocks) if block.source)
        number = next(written, None)
        return number if number is not None and self.page.blocks[number].style == BlockStyle(level=1) else None

    def _fill(self) -> None:
        """Adds a slice more of a long text."""
        deadline = time.perf_counter() + (_AWAITED_SLICE if self._destination else _SLICE)
        while not self.page.is_read and time.perf_counter() < deadline:
            self.page.read_more()
            self.shown.show_blocks(self.page.blocks)
        self._show_grids()
        if self._destination and self._destination <= self.page.read_end:
            self.arrive()
        if self.page.is_read:
            for layer, marks in list(self._unplaced.items()):
                self.mark(layer, marks)
        else:
            self._filler.start(1)

    def return_to(self, offset: int) -> None:
        """Puts the cursor at an offset. Far down a long text, that waits for the slices above it."""
        if self.page.is_read or offset < self.page.read_end + _SCREENFUL:
            self.select(offset, offset)
        else:
            self._destination = min(offset, len(self.text))
            self._filler.start(0)

    def arrive(self) -> None:
        """Finishes a `return_to` now, since what comes next is meant for that place."""
        if offset := self._destination:
            self.select(offset, offset)

    def _stay(self) -> None:
        """Gives up a `return_to`, since the author has turned to what is on screen."""
        self._destination = None

    def read_all(self) -> None:
        self.page.read_to(len(self.text))
        self._show_blocks()

    # From offsets in the text to the page, and back.

    def cursor_over(self, start: int, end: int) -> QTextCursor:
        """The words on the page that a stretch of the text shows."""
        first, last = self.page.caret_at(start), self.page.caret_at(end)
        if len(self.page.blocks) > len(self.shown.blocks):
            self._show_blocks()
        if first.block < last.block and first.offset == len(self.page.blocks[first.block].text):
            first = Caret(first.block + 1)
        return self.shown.cursor_over(first, last)

    def span_of(self, cursor: QTextCursor) -> tuple[int, int]:
        """The stretch of the text that a cursor on the page has selected."""
        start, end = self.carets(cursor)
        return self.page.offset_at(start, ahead=start != end), self.page.offset_at(end)

    def carets(self, cursor: QTextCursor | None = None) -> tuple[Caret, Caret]:
        cursor = cursor or self.textCursor()
        return self.shown.caret_at(cursor.selectionStart()), self.shown.caret_at(cursor.selectionEnd())

    @property
    def block(self) -> PageBlock:
        """The block that the selection starts in."""
        return self.page.blocks[self.carets()[0].block]

    def selection(self) -> tuple[int, int]:
        if self._destination:
            return self._destination, self._destination
        return grid.selection() if (grid := self.grid) else self.span_of(self.textCursor())

    def select(self, start: int, end: int) -> None:
        self._stay()
        had_focus = self.hasFocus() or any(grid.isAncestorOf(self.focusWidget() or self) for grid in self.grids)
        self.setTextCursor(self._marked(start, end) if start < end else self.cursor_over(start, end))
        self.ensureCursorVisible()
        if grid := self.grid:
            grid.select(start, end)
            self._reveal_grid(grid)
        if had_focus:
            self.focus()

    def focus(self) -> None:
        (self.grid or self).setFocus()

    def matches(self, pattern: re.Pattern[str]) -> list[tuple[int, int]]:
        """Where the words that are shown match a pattern."""
        self.read_all()
        return sorted([*self.page.matches(pattern), *(span for grid in self.grids for span in grid.matches(pattern))])

    def top_offset(self) -> int:
        position = self.cursorForPosition(QPoint(self._margin, 0)).position()
        return self.page.offset_at(self.shown.caret_at(position)) if self.verticalScrollBar().value() else 0

    def scroll_to(self, offset: int) -> None:
        """Puts the text at `offset` at the top."""
        self._stay()
        bar, cursor = self.verticalScrollBar(), self.cursor_over(offset, offset)
        self.page.block(cursor.blockNumber() + _FIRST_BLOCKS)
        self._show_blocks()
        self.shown.documentLayout().blockBoundingRect(self.shown.lastBlock())  # So that the bar reaches that far.
        bar.setValue(bar.value() + self.cursorRect(cursor).top() - _TOP if offset else 0)

    def point_of(self, offset: int) -> QPoint:
        """The top of the line at an offset, on the screen. A row that a grid has scrolled away is at its edge."""
        for grid in self.grids:
            if grid.table.start <= offset <= grid.table.end:
                top = grid.mapFromGlobal(grid.point_of(offset)).y()
                return grid.mapToGlobal(QPoint(0, max(min(top, grid.height()), 0)))
        return self.viewport().mapToGlobal(self.cursorRect(self.cursor_over(offset, offset)).topLeft())

    def mark(self, layer: str, marks: Sequence[Mark]) -> None:
        """Replaces a layer of marks."""
        for grid in self.grids:
            grid.mark(layer, marks)
        self._unplaced[layer] = () if self.page.is_read else marks
        if marks or self._marks.get(layer):
            placed = [(self._marked(start, end), kind) for start, end, kind in marks if end <= self.page.read_end]
            self._set_layer(layer, placed)

    def _marked(self, start: int, end: int) -> QTextCursor:
        """What to mark for a stretch. For one that is not shown, such as an address, that is its link or its block."""
        if (cursor := self.cursor_over(start, end)).hasSelection():
            return cursor
        caret = self.carets(cursor)[0]
        link, whole = link_at(self.page, caret), Caret(caret.block, len(self.page.blocks[caret.block].text))
        return self.shown.cursor_over(*(link[1:] if link else (Caret(caret.block), whole)))

    def _set_layer(self, layer: str, marks: Sequence[tuple[QTextCursor, str]]) -> None:
        self._marks[layer] = []
        for cursor, kind in marks:
            for part in _by_cell(cursor):
                selection = QTextEdit.ExtraSelection()
                selection.cursor, selection.format = part, self._theme.marking(kind)
                self._marks[layer].append(selection)
        self.setExtraSelections([selection for marked in self._marks.values() for selection in marked])

    # What is on screen.

    def _visible(self, area: QRect | None = None) -> Iterator[int]:
        """The numbers of the blocks on screen, or in an area of it, and a few more."""
        area = area or self.viewport().rect()
        bottom = self.verticalScrollBar().value() + area.bottom() + BOX_PADDING
        first = self.textCursor().blockNumber()
        if area.top() <= self.cursorRect().top() <= area.bottom():  # Qt takes a while to find a point in a long text.
            while first and self._rect_of(first).top() > area.top():
                first -= 1
        else:
            first = self.cursorForPosition(QPoint(self._margin, area.top())).blockNumber()
        first -= cell.column if (cell := self.shown.blocks[first].cell) else 0
        block, layout = self.shown.findBlockByNumber(max(first - 1, 0)), self.shown.documentLayout()
        for number in range(block.blockNumber(), len(self.shown.blocks)):
            cell = self.shown.blocks[number].cell
            if not (cell and cell.column) and layout.blockBoundingRect(block).top() > bottom:
                return
            yield number
            block = block.next()

    def misspelt(self, block: PageBlock) -> list[tuple[int, int]]:
        if not block.is_prose:
            return []
        words = "".join(
            " " * len(r.text) if any(m.kind is Syntax.CODE for m in r.marks) else r.text for r in block.runs
        )
        return self._context.spelling.misspelt(words)

    def _decorate(self) -> None:
        """Underlines misspelt words and colours code, on screen only and when the keys pause."""
        marks, (caret, _) = [], self.carets()
        for number in self._visible() if self.isVisible() else ():
            block = self.shown.blocks[number]
            for start, end in self.misspelt(block):
                if Caret(number, end) != caret:  # A word is not judged until it is finished.
                    marks.append((self.shown.cursor_over(Caret(number, start), Caret(number, end)), "error"))
            if block.style.language and len(block.text) < _LONGEST_COLOURED:
                self.shown.colour_code(number)
        if marks or self._marks.get("spelling"):
            self._set_layer("spelling", marks)

    def _follow_scroll(self) -> None:
        if not self.shown.is_changing and self.shown.blocks:
            self._decorator.start()
            self.scrolled.emit(self.top_offset())

    def _follow_cursor(self) -> None:
        self._decorator.start()
        if self._outlined or self.textCursor().currentTable():
            self.viewport().update()
        if not self.shown.is_changing and (number := self.textCursor().blockNumber()) != self._announced:
            self._announced = number
            if QAccessible.isActive() and (words := self.spoken_marker(number)):
                QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, words))

    def spoken_marker(self, number: int) -> str:
        """A block's bullet, number or box for a screen reader. It cannot find them, since they are painted."""
        style = self.page.blocks[number].style if number < len(self.page.blocks) else BlockStyle()
        if not style.item:
            return ""
        level = sum(container.is_item for container in style.nest)
        marker = self.page.label_of(number, len(style.nest) - 1) if style.item.is_numbered else "Bullet"
        box = style.box and (", not ticked" if style.box == "[ ]" else ", ticked")
        return marker + f", level {level}" * (level > 1) + box

    # What stands on the page besides its text: the header above it, and the grids of long tables.

    def set_header(self, header: QWidget) -> None:
        """Puts a widget above the text or under its title, to scroll with it. While hidden, it takes no room."""
        self._header = header
        header.setParent(self.viewport())
        header.setCursor(Qt.CursorShape.ArrowCursor)
        header.installEventFilter(self)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._reveal_in_header)

    def _reveal_in_header(self, _: QWidget | None, field: QWidget | None) -> None:
        """Scrolls to a field that has taken the focus, unless it is on screen."""
        if self._header and field and self._header.isAncestorOf(field):
            self._arrange()
            bar = self.verticalScrollBar()
            place = field.rect().translated(field.mapTo(self.viewport(), QPoint(0, bar.value())))
            if place.bottom() < bar.value() or place.top() > bar.value() + self.viewport().height():
                bar.setValue(max(place.bottom() + _TOP - self.viewport().height(), 0))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        types = QEvent.Type
        if watched is self._header and event.type() in (types.LayoutRequest, types.ShowToParent, types.HideToParent):
            self._arrange()
        return super().eventFilter(watched, event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        before = QRect(QPoint(), event.oldSize())
        is_covered = before.contains(self.cursorRect().center()) and self.cursorRect().bottom() > event.size().height()
        super().resizeEvent(event)
        self._arrange()
        if is_covered and self.hasFocus():  # Findings appear below as the author types.
            self.ensureCursorVisible()
        self._decorator.start()

    def _arrange(self) -> None:
        room, line, height = self.viewport().width(), self.shown.line, 0
        self._margin = round(max((room - _WIDEST * line) / 2, min(room * 0.05, 2 * line)))
        width = room - 2 * self._margin
        if (header := self._header) and not header.isHidden():
            height = header.heightForWidth(width) if header.hasHeightForWidth() else header.sizeHint().height()
            header.resize(width, height)
        above, under = (height and height + _TOP, 0) if self._title is None else (0, height and height + _TOP)
        self.shown.leave_room_under(self._title or 0, under)
        margins = self._margin, above + _TOP, round(3 * line) + under  # Qt leaves no room under a title that is last.
        self.shown.set_room(margins, width, max(round(self.height() * 0.75 / line / 4) * 4, 8) * round(line))
        self._place_widgets()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        super().scrollContentsBy(dx, dy)
        self._place_widgets()

    def _rect_of(self, number: int) -> QRectF:
        """Where a block's lines are in the viewport, across the width of the text."""
        rect = self.shown.documentLayout().blockBoundingRect(self.shown.findBlockByNumber(number))
        left, top = self._margin - self.horizontalScrollBar().value(), rect.top() - self.verticalScrollBar().value()
        return QRectF(left, top, self.shown.column_width, rect.height())

    def _place_widgets(self) -> None:
        if self._header and not self.shown.is_changing:
            top = (
                _TOP - self.verticalScrollBar().value() if self._title is None else self._rect_of(self._title).bottom()
            )
            self._header.move(self._margin - self.horizontalScrollBar().value(), round(top))
        if not self.shown.is_changing:
            self.grids.place(self._rect_of)

    @property
    def grid(self) -> "GridView | None":
        """The view of the long table that the cursor is in."""
        return self.grids.current

    def _show_grids(self) -> None:
        self.grids.follow(self.page)
        self._place_widgets()

    def _reveal_grid(self, grid: "GridView") -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + min(max(grid.geometry().bottom() + _TOP - self.viewport().height(), 0), grid.y()))

    def _follow_grid(self, grid: "GridView", edit: Edit, is_typing: bool) -> None:
        self.page.set_text(edit.text)
        self._show_blocks()
        self.grids.enter(grid)
        if grid not in self.grids:  # It has become short enough for the page.
            self.select(*edit.selection)
        (self.typed if is_typing else self.commanded).emit()

    def _leave_grid(self, table_block: int, upwards: bool) -> None:
        number = table_block + (-1 if upwards else 1)
        if block := self.page.block(number):
            caret = Caret(number, len(block.text) if upwards else 0)
            self._show_blocks()
            self.setTextCursor(self.shown.cursor_over(caret, caret))
            self.focus()

    # Painting.

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number in self._visible(event.rect()):
                style = self.shown.blocks[number].style
                if (style.nest or style.kind is not BlockKind.TEXT) and style.kind is not BlockKind.CELL:
                    self.painter.paint(painter, self.page, number)
            if len(self.shown.blocks) == 1 and self.shown.isEmpty() and not any(self.shown.blocks[0].style[1:]):
                painter.setPen(self._theme.colour("faint"))
                painter.setFont(self.shown.text_font)
                if not self.shown.firstBlock().layout().preeditAreaText():
                    painter.drawText(self._rect_of(0).adjusted(2, 0, 0, 200), self.prompt)
        super().paintEvent(event)
        self._outlined = self._cell_outline() if self.hasFocus() else None
        if outline := self._outlined:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QPen(self._theme.colour("accent"), 2, j=Qt.PenJoinStyle.MiterJoin))
                painter.drawRect(outline.toRect())

    def _cell_outline(self) -> QRectF | None:
        start, end = self.carets()
        if start.block != end.block or not (cell := self.shown.blocks[start.block].cell):
            return None
        layout, first = self.shown.documentLayout(), start.block - cell.column
        row = [layout.blockBoundingRect(self.shown.findBlockByNumber(first + n)) for n in range(cell.columns)]
        width = self.textCursor().currentTable().format().columnWidthConstraints()[cell.column].rawValue()
        top, bottom = row[cell.column].top() - CELL_PADDING[1], max(rect.bottom() for rect in row) + CELL_PADDING[1]
        outline = QRectF(row[cell.column].left() - CELL_PADDING[0], top, width, bottom - top)
        return outline.translated(-self.horizontalScrollBar().value(), -self.verticalScrollBar().value())


def _moved(offset: int, splice: Splice) -> int:
    """Where an offset is after a change."""
    if offset <= splice.start:
        return offset
    return offset + len(splice.new) - len(splice.old) if offset >= splice.old_end else min(offset, splice.new_end)


def _by_cell(cursor: QTextCursor) -> Iterator[QTextCursor]:
    """A selection over several cells as one for each, since Qt would mark the cells and not their words."""
    if not cursor.hasComplexSelection():
        yield cursor
        return
    block = cursor.document().findBlock(cursor.selectionStart())
    while block.isValid() and block.position() <= cursor.selectionEnd():
        part = QTextCursor(block)
        part.movePosition(QTextCursor.MoveOperation.EndOfBlock, QTextCursor.MoveMode.KeepAnchor)
        yield part
        block = block.next()
