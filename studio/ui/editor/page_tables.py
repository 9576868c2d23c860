"""The Table menu and the Tab key in a table on the page. A long table's grid has the same commands."""

from typing import NamedTuple

from studio.documents.markdown.cell_words import reworded
from studio.documents.markdown.edit import Edit
from studio.documents.markdown.formatted_text import Caret
from studio.documents.markdown.page_blocks import read_blocks
from studio.documents.markdown.page_editing import stretches
from studio.documents.markdown.tables import MarkdownTable
from studio.documents.splice import Splice
from studio.errors import StudioError
from studio.ui.editor.page_view import PageView


class _Selected(NamedTuple):
    table: MarkdownTable
    rows: range
    columns: range


class PageTables:
    def __init__(self, editor: PageView) -> None:
        self._editor = editor

    def _selected(self) -> _Selected:
        page, (start, end) = self._editor.page, self._editor.carets()
        if not (cell := page.blocks[start.block].cell):
            raise StudioError("Put the cursor in a table first.")
        origin = start.block - cell.number
        end = min(end, Caret(start.block + cell.following))
        cells = [cell for number, _, _ in stretches(page, start, max(start, end)) if (cell := page.blocks[number].cell)]
        rows, columns = range(cells[0].row, cells[-1].row + 1), range(cells[0].column, cells[-1].column + 1)
        return _Selected(MarkdownTable(page.text, *page.table_span(origin)), rows, columns)

    def _apply(self, edit: Edit, rows: range | None = None, columns: range | None = None) -> None:
        """Goes on from the cell that the edit selects, or else selects the given ones."""
        editor = self._editor
        editor.apply(Edit(edit.text, (edit.selection[1],) * 2))
        number = editor.carets()[0].block
        if rows and columns and (cell := editor.page.blocks[number].cell):
            first, last = (number - cell.number + rows[end] * cell.columns + columns[end] for end in (0, -1))
            whole = Caret(last, len(editor.page.blocks[last].text))
            editor.setTextCursor(editor.shown.cursor_over(Caret(first) if first != last else whole, whole))

    def select_cell(self, number: int) -> None:
        editor = self._editor
        editor.setTextCursor(
            editor.shown.cursor_over(Caret(number), Caret(number, len(editor.page.blocks[number].text)))
        )

    def next_cell(self, backwards: bool) -> None:
        number, cell = self._editor.carets()[0].block, self._editor.block.cell
        if cell and not backwards and not cell.following:
            table = self._selected().table
            self._apply(table.insert_row(cell.rows))
        elif cell and (cell.number or not backwards):
            self.select_cell(number + (-1 if backwards else 1))

    def complete_row(self) -> None:
        """Before typing in a cell that its row is too short to have, adds it."""
        editor = self._editor
        if (cell := editor.block.cell) and cell.missing:
            table, number = self._selected().table, editor.carets()[0].block
            filled = table.edited(table.set_cell(cell.row, cell.column, "-").text)
            editor.set_text(filled.set_cell(cell.row, cell.column, "").text)
            self.select_cell(number)

    def remove_selected(self) -> bool:
        """Removes the selected cells if they are whole rows or whole columns, and returns whether it did."""
        start, end = (self._editor.page.blocks[caret.block].cell for caret in self._editor.carets())
        if not start or not end or not self._editor.textCursor().hasComplexSelection():
            return False
        _, rows, columns = self._selected()
        if len(columns) == start.columns:
            self.remove_rows()
        elif len(rows) == start.rows:
            self.remove_columns()
        return len(columns) == start.columns or len(rows) == start.rows

    def insert_row(self, below: bool) -> None:
        table, rows, columns = self._selected()
        self._apply(table.insert_row(rows.stop if below else rows.start, columns[0]))

    def insert_column(self, right: bool) -> None:
        table, rows, columns = self._selected()
        self._apply(table.insert_column(columns.stop if right else columns.start, rows[0]))

    def remove_rows(self) -> None:
        table, rows, columns = self._selected()
        self._apply(table.remove_rows(rows, columns[0]))

    def remove_columns(self) -> None:
        table, rows, columns = self._selected()
        self._apply(table.remove_columns(columns, rows[0]))

    def remove_table(self) -> None:
        table = self._editor.grid.table if self._editor.grid else self._selected().table
        self._editor.apply(table.remove_rows(range(table.row_count)))

    def move_rows(self, by: int) -> None:
        table, rows, columns = self._selected()
        if rows.start + by >= 0 and rows.stop + by <= table.row_count:
            self._apply(table.move_rows(rows, by), range(rows.start + by, rows.stop + by), columns)

    def move_columns(self, by: int) -> None:
        table, rows, columns = self._selected()
        if columns.start + by >= 0 and columns.stop + by <= table.column_count:
            self._apply(table.move_columns(columns, by), rows, range(columns.start + by, columns.stop + by))

    def paste(self, words: list[list[str]], markdown: str, formatted: dict[tuple[int, int], str]) -> None:
        """Lays a range over the cells from the cursor's. One from a page has `markdown`, and keeps its styles."""
        table, rows, columns = self._selected()
        cells = [block.source.content for block in read_blocks(markdown) if block.cell and block.source]
        width = len(words[0])
        if len(cells) != len(words) * width:
            cells = [reworded("", Splice(0, "", cell)) for row in words for cell in row]
            for (row, column), cell in formatted.items():
                cells[row * width + column] = cell
        values = [cells[start : start + width] for start in range(0, len(cells), width)]
        area = range(rows[0], rows[0] + len(values)), range(columns[0], columns[0] + width)
        self._apply(table.paste(rows[0], columns[0], values), *area)
