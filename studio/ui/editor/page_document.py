"""The blocks of a page as Qt's rich text, one of Qt's blocks for each. It is only shown, and never read back."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import ceil

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import (
    QBrush,
    QFont,
    QFontMetricsF,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextLayout,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
    QTextTableFormat,
)

from studio.documents.markdown.formatted_text import Caret
from studio.documents.markdown.page_blocks import SPACER, BlockKind, BlockStyle, Nest, PageBlock
from studio.documents.markdown.runs import LINKS, Marks, sliced
from studio.documents.markdown.tree import Syntax
from studio.documents.splice import Splice, matching_length
from studio.documents.syntax_colours import coloured
from studio.documents.text import utf16_length
from studio.ui.widgets.properties import tip
from studio.ui.widgets.theme import Theme

CELL_PADDING = 9, 6
BOX_PADDING = 10
"""Between code and the edge of its background."""

_HEADING_SIZES = {1: 1.5, 2: 1.28, 3: 1.1}
_CODE_SIZE = 0.9
_HOLDER = "\u200b"  # Qt would tuck an empty paragraph away at the side of the table above it.
# Qt would start a new block at any of these.
_WITHIN_A_BLOCK = str.maketrans("\n\r\u2029\ufdd0\ufdd1", "\u2028\u240d\u2028\ufffd\ufffd")
_ALIGNMENTS = {(True, True): Qt.AlignmentFlag.AlignHCenter, (False, True): Qt.AlignmentFlag.AlignRight}
_KEEP = QTextCursor.MoveMode.KeepAnchor


def is_file_link(address: str) -> bool:
    return bool(address) and not address.startswith(("#", "www.")) and ":" not in address


class PageDocument(QTextDocument):
    def __init__(self, parent: QObject, theme: Theme) -> None:
        super().__init__(parent)
        self.setUndoRedoEnabled(False)
        self._theme = theme
        self.blocks: list[PageBlock] = []
        self.is_changing = False
        self.column_width = 600
        self.grid_height = 400
        self._room_under = (0, 0)
        self._char_format = lru_cache(2000)(self._new_char_format)
        self._block_format = lru_cache(500)(self._new_block_format)
        self._text_widths = lru_cache(4000)(self._measure)
        self._cell_formats: dict[bool, QTextTableCellFormat] = {}
        self.start_afresh()

    def start_afresh(self) -> None:
        """Empties it, and takes up the theme."""
        self.blocks, self.is_changing = [], True  # First, as the view may be resized while Qt clears.
        margins = self.rootFrame().frameFormat()
        self.clear()
        self.rootFrame().setFrameFormat(margins)
        self.is_changing = False
        self.text_font = QFont()
        self.text_font.setPointSizeF(self._theme.text_size)
        self.setDefaultFont(self.text_font)
        self.setIndentWidth(1)
        self.line = QFontMetricsF(self.text_font).height()
        for cached in (self._char_format, self._block_format, self._text_widths):
            cached.cache_clear()
        for is_header in (False, True):
            look = self._cell_formats[is_header] = QTextTableCellFormat()
            look.setBorder(1)
            look.setBorderStyle(QTextTableFormat.BorderStyle.BorderStyle_Solid)
            look.setBorderBrush(self._theme.colour("border"))
            look.setPadding(CELL_PADDING[1])
            look.setLeftPadding(CELL_PADDING[0])
            look.setRightPadding(CELL_PADDING[0])
            if is_header:
                look.setBackground(self._theme.colour("panel"))

    def position_of(self, caret: Caret) -> int:
        before = self.blocks[caret.block].text[: caret.offset]
        return self.findBlockByNumber(caret.block).position() + utf16_length(before)

    def caret_at(self, position: int) -> Caret:
        block = self.findBlock(position)
        number = min(block.blockNumber(), len(self.blocks) - 1)
        text, units = self.blocks[number].text, position - block.position()
        if not text.isascii():
            units = len(text.encode("utf-16-le", "surrogatepass")[: 2 * units].decode("utf-16-le", "ignore"))
        return Caret(number, min(units, len(text)))

    def cursor_over(self, start: Caret, end: Caret) -> QTextCursor:
        cursor = QTextCursor(self)
        cursor.beginEditBlock()  # Outside one, Qt lays out each line that a cursor is put on.
        cursor.setPosition(self.position_of(start))
        cursor.setPosition(self.position_of(end), _KEEP)
        cursor.endEditBlock()
        return cursor

    def text_of(self, number: int) -> str:
        """What Qt's block should hold."""
        block = self.blocks[number]
        is_held = not block.runs and not block.cell and number and self.blocks[number - 1].cell
        return _HOLDER if is_held else block.text.translate(_WITHIN_A_BLOCK)

    def indent_of(self, nest: Nest) -> float:
        return sum(self.line * (1.5 if container.is_item else 0.9) for container in nest)

    def table_at(self, number: int) -> QTextTable:
        return QTextCursor(self.findBlockByNumber(number)).currentTable()

    def show_blocks(self, blocks: list[PageBlock]) -> None:
        """Changes as little as will make it show `blocks`."""
        old, most = self.blocks, min(len(self.blocks), len(blocks))
        first = matching_length(most, lambda a, b: old[a:b] == blocks[a:b])
        after = matching_length(
            most - first, lambda a, b: old[len(old) - b : len(old) - a] == blocks[len(blocks) - b : len(blocks) - a]
        )
        if first == len(old) == len(blocks):
            return
        self.blocks, self.is_changing = list(blocks), True
        cursor = QTextCursor(self)
        cursor.beginEditBlock()
        while first + after < most and _looks_alike(old[first], blocks[first]):
            first += 1
        while first + after < most and _looks_alike(old[-after - 1], blocks[-after - 1]):
            after += 1
        changed = range(first, len(blocks) - after)
        if len(old) == len(blocks) and all(_place_of(old[n]) == _place_of(blocks[n]) for n in changed):
            self._reword(cursor, old, changed)
        else:
            self._rebuild(cursor, old, first, after)
        cursor.endEditBlock()
        self.is_changing = False

    def _reword(self, cursor: QTextCursor, old: list[PageBlock], numbers: range) -> None:
        tables = set()
        for number in numbers:
            was, block, shown = old[number], self.blocks[number], self.findBlockByNumber(number)
            if _looks_alike(was, block):
                continue
            splice = Splice.between(was.text, block.text)
            keeps_its_ends = (
                was.style == block.style
                and was.runs
                and block.runs
                and sliced(was.shown, 0, splice.start) == sliced(block.shown, 0, splice.start)
                and sliced(was.shown, splice.old_end) == sliced(block.shown, splice.new_end)
            )
            if keeps_its_ends:  # Which also keeps a screen reader from saying the whole paragraph again.
                cursor.setPosition(start := shown.position() + utf16_length(was.text[: splice.start]))
                cursor.setPosition(start + utf16_length(splice.old), _KEEP)
                cursor.removeSelectedText()
                self._write_words(cursor, block, splice.start, splice.new_end)
            else:
                cursor.setPosition(shown.position())
                cursor.setPosition(shown.position() + shown.length() - 1, _KEEP)
                cursor.removeSelectedText()
                self._write(cursor, number, is_new=False)
            if block.cell:
                tables.add(number - block.cell.number)
        self._reformat(cursor, numbers.start - 1)
        for number in tables:
            self._fit_table(number)

    def _rebuild(self, cursor: QTextCursor, old: list[PageBlock], first: int, after: int) -> None:
        """Writes a stretch afresh. It begins and ends outside tables, so that Qt removes them whole."""
        new = self.blocks
        is_appended = bool(old) and first == len(old)
        if is_appended:
            cursor.movePosition(QTextCursor.MoveOperation.End)
        else:
            first, after = max(first - 1, 0), max(after - 1, 0)
            while first and new[first].cell:
                first -= 1
            while after and new[-after - 1].cell:
                after -= 1
            last = self.findBlockByNumber(max(len(old) - after - 1, 0))
            cursor.setPosition(self.findBlockByNumber(first).position())
            cursor.setPosition(last.position() + last.length() - 1, _KEEP)
            cursor.removeSelectedText()
        for number in range(first, len(new) - after):
            if (cell := new[number].cell) and not cell.number:
                table = cursor.insertTable(cell.rows, cell.columns, self._table_format(number))
            if cell:
                table.cellAt(cell.row, cell.column).setFormat(self._cell_formats[not cell.row])
            self._write(
                cursor, number, is_new=not cell and (number > first or is_appended) and not new[number - 1].cell
            )
            if cell:
                cursor.setPosition(cursor.position() + 1)
        if is_appended:
            self._reformat(cursor, first - 1)

    def _write(self, cursor: QTextCursor, number: int, is_new: bool) -> None:
        block = self.blocks[number]
        look = self._char_format(block.style._replace(nest=()), (), self._tone_of(block))
        if is_new:
            cursor.insertBlock(self._format_of(number), look)
        else:
            cursor.setBlockFormat(self._format_of(number))
            if not block.cell:  # A cell keeps its own format there.
                cursor.setBlockCharFormat(look)
        if not block.runs:
            cursor.insertText(self.text_of(number), look)
        self._write_words(cursor, block, 0, None)

    def _write_words(self, cursor: QTextCursor, block: PageBlock, start: int, end: int | None) -> None:
        style, tone = block.style._replace(nest=()), self._tone_of(block)
        for run in block.shown if end is None else sliced(block.shown, start, end):
            cursor.insertText(run.text.translate(_WITHIN_A_BLOCK), self._char_format(style, run.marks, tone))

    def _reformat(self, cursor: QTextCursor, number: int) -> None:
        """The room under a block depends on the next."""
        if number < 0 or self.blocks[number].cell:
            return
        if (block := self.findBlockByNumber(number)).blockFormat() != (wanted := self._format_of(number)):
            cursor.setPosition(block.position())
            cursor.setBlockFormat(wanted)

    @staticmethod
    def _tone_of(block: PageBlock) -> str:
        if block.cell and not block.cell.row:
            return "header"
        return "quote" if any(not container.is_item for container in block.style.nest) else ""

    def _new_char_format(self, style: BlockStyle, marks: Marks, tone: str) -> QTextCharFormat:
        look, theme, kinds = QTextCharFormat(), self._theme, {mark.kind for mark in marks}
        is_fixed = style.kind in (BlockKind.CODE, BlockKind.SOURCE) or Syntax.CODE in kinds
        look.setFontPointSize(theme.text_size * _HEADING_SIZES.get(style.level, 1) * (_CODE_SIZE if is_fixed else 1))
        if is_fixed:
            look.setFontFamilies([theme.mono])
        if style.level or tone == "header" or Syntax.BOLD in kinds:
            look.setFontWeight(QFont.Weight.Bold)
        look.setFontItalic(Syntax.ITALIC in kinds)
        look.setFontStrikeOut(Syntax.STRUCK in kinds)
        if tone == "quote" or style.kind is BlockKind.SOURCE:
            look.setForeground(theme.colour("muted"))
        if Syntax.CODE in kinds:
            look.setBackground(theme.colour("hover"))
        for mark in (mark for mark in marks if mark.kind in LINKS):
            is_picture = mark.kind is Syntax.IMAGE
            look.setForeground(theme.colour("accent"))
            look.setToolTip(tip(f"{'Picture: ' * is_picture}{mark.address[:300]}"))
            if is_picture or is_file_link(mark.address):
                look.setBackground(theme.colour("selected"))
            else:
                look.setFontUnderline(True)
        return look

    def _format_of(self, number: int) -> QTextBlockFormat:
        block = self.blocks[number]
        if block.cell:
            return self._block_format(BlockStyle(BlockKind.CELL), block.cell.dashes[:1] + block.cell.dashes[-1:])
        following = self.blocks[number + 1] if number + 1 < len(self.blocks) else None
        if block is SPACER and not number and following and following.cell:
            return self._block_format(BlockStyle(BlockKind.CELL), "")  # Qt gives it no room.
        if self._room_under[1] and number == self._room_under[0]:
            look = QTextBlockFormat(self._block_format(block.style, ""))
            look.setTopMargin(0)
            look.setBottomMargin(self._room_under[1])
            return look
        in_list = following and following.style.item and any(container.is_item for container in block.style.nest)
        nest = tuple(container._replace(marker="-" if container.is_item else ">") for container in block.style.nest)
        return self._block_format(BlockStyle(block.kind, nest, block.style.level), "list" if in_list else "")

    def _new_block_format(self, style: BlockStyle, variant: str) -> QTextBlockFormat:
        look, line = QTextBlockFormat(), self.line
        if style.kind is BlockKind.CELL:
            if alignment := _ALIGNMENTS.get((variant.startswith(":"), variant.endswith(":"))):
                look.setAlignment(alignment)
            return look
        padding = BOX_PADDING * (style.kind in (BlockKind.CODE, BlockKind.SOURCE))
        look.setIndent(round(self.indent_of(style.nest)))  # Unlike a margin, it changes sides for Arabic or Hebrew.
        look.setLeftMargin(padding)
        look.setRightMargin(padding)
        look.setTopMargin(line * 0.85 if style.level else 1.8 * padding)
        look.setBottomMargin(padding + line * (0.15 if variant == "list" else 0.3 if style.level else 0.5))
        look.setHeadingLevel(style.level)
        look.setBackground(QBrush(Qt.BrushStyle.NoBrush))  # Without one, an empty paragraph before a table has no room.
        if style.kind is BlockKind.LONG_TABLE:
            look.setBottomMargin(self.grid_height - line / 2)
        elif not padding and not style.level:
            look.setLineHeight(110, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
        return look

    def colour_code(self, number: int) -> None:
        shown, block = self.findBlockByNumber(number), self.blocks[number]
        state = hash((block.text, block.style.language)) & 0x7FFFFFFF
        if (shown.userState() == state and shown.layout().formats()) or shown.layout().preeditAreaText():
            return
        ranges, at = [], 0
        for part, role in coloured(block.text + "\n", block.style.language.split()[0]):
            if role:
                ranges.append(styled := QTextLayout.FormatRange())
                look = QTextCharFormat()
                look.setForeground(self._theme.colour(role))
                styled.start, styled.length, styled.format = at, utf16_length(part), look
            at += utf16_length(part)
        if ranges or shown.layout().formats():
            shown.setUserState(state)
            shown.layout().setFormats(ranges)
            self.markContentsDirty(shown.position(), shown.length())

    def leave_room_under(self, number: int, height: int) -> None:
        """Keeps a gap clear under one block, in place of any that there was."""
        was, self._room_under, self.is_changing = self._room_under[0], (number, height), True
        for each in {was, number, was + 1, max(was - 1, 0)}:  # It may have moved by one.
            if each < len(self.blocks):
                self._reformat(QTextCursor(self), each)
            if any(block.cell and not block.cell.number for block in self.blocks[each + 1 : each + 2]):
                self._fit_table(each + 1)
        self.is_changing = False

    def set_room(self, margins: tuple[int, int, int], column_width: int, grid_height: int) -> None:
        """Sets the margins at the sides, the top and the bottom, and fits tables to the room that there is."""
        frame = self.rootFrame().frameFormat()
        margins_differ = margins != (frame.leftMargin(), frame.topMargin(), frame.bottomMargin())
        room_differs = (column_width, grid_height) != (self.column_width, self.grid_height)
        if not (margins_differ or room_differs):
            return
        self.column_width, self.grid_height, self.is_changing = column_width, grid_height, True
        self._block_format.cache_clear()
        cursor = QTextCursor(self)
        cursor.beginEditBlock()  # So that a long text is laid out once.
        if margins_differ:
            frame.setMargin(margins[0])
            frame.setLeftMargin(margins[0])
            frame.setRightMargin(margins[0])
            frame.setTopMargin(margins[1])
            frame.setBottomMargin(margins[2])
            self.rootFrame().setFrameFormat(frame)
        for number, block in enumerate(self.blocks if room_differs else ()):
            if block.cell and not block.cell.number:
                self._fit_table(number)
            elif block.kind is BlockKind.LONG_TABLE:
                self._reformat(cursor, number)
        cursor.endEditBlock()
        self.is_changing = False

    def _fit_table(self, number: int) -> None:
        table, wanted = self.table_at(number), self._table_format(number)
        was, now = ((f.columnWidthConstraints(), f.leftMargin(), f.topMargin()) for f in (table.format(), wanted))
        if was != now:
            table.setFormat(wanted)

    def _table_format(self, number: int) -> QTextTableFormat:
        look, indent = QTextTableFormat(), self.indent_of(self.blocks[number].style.nest)
        look.setBorderCollapse(True)
        look.setBorder(0)
        look.setCellSpacing(0)
        look.setLeftMargin(indent)
        look.setTopMargin(max(self.line * 0.45, self._format_of(number - 1).bottomMargin()))  # Qt ignores that one.
        look.setBottomMargin(self.line * 0.7)
        widths = _shared(list(self._column_needs(number)), self.column_width - indent - 2)
        look.setColumnWidthConstraints([QTextLength(QTextLength.Type.FixedLength, width) for width in widths])
        return look

    def _column_needs(self, number: int) -> Iterator[tuple[float, float]]:
        """For each column, the least width that breaks no word, and the width at which nothing wraps."""
        cell, step = self.blocks[number].cell, self.line
        assert cell
        cells = self.blocks[number : number + cell.rows * cell.columns]
        for column in range(cell.columns):
            widths = [self._text_widths(block) for block in cells[column :: cell.columns]]
            word, whole = (max(sizes) + 2 * CELL_PADDING[0] + 2 for sizes in zip(*widths, strict=True))
            least = max(min(word, 24 * step), min(whole, 7 * step), 3 * step)
            # In steps, so that the columns do not move at every key.
            yield ceil(least / 8) * 8, max(ceil(min(whole, 30 * step) / step / 2) * 2 * step, ceil(least / 8) * 8)

    def _measure(self, block: PageBlock) -> tuple[float, float]:
        marks = tuple(mark for run in block.shown for mark in run.marks if mark.kind in (Syntax.BOLD, Syntax.CODE))
        metrics = QFontMetricsF(self._char_format(BlockStyle(), tuple(set(marks)), self._tone_of(block)).font())
        words = sorted(block.text.split(), key=len)[-3:]
        longest_line = max(block.text.split("\n"), key=len)[:200]
        word = max((metrics.horizontalAdvance(w) for w in words if w[0] < "\u2e80"), default=0)  # Chinese has no words.
        return word, metrics.horizontalAdvance(longest_line)


def _shared(needs: Sequence[tuple[float, float]], room: float) -> list[int]:
    """Each column has what it needs. What is left goes first to those that would wrap, and then to all."""
    spare = max(room - sum(least for least, _ in needs), 0)
    share = min(spare / max(sum(whole - least for least, whole in needs), 1), 1)
    widths = [least + (whole - least) * share for least, whole in needs]
    return [int(width * max(room / sum(widths), 1)) for width in widths]


def _place_of(block: PageBlock) -> object:
    return block.cell and block.cell[:4]


def _looks_alike(one: PageBlock, other: PageBlock) -> bool:
    is_alike = (one.style, one.shown, one.cell) == (other.style, other.shown, other.cell)
    return is_alike and (one is SPACER) == (other is SPACER)
