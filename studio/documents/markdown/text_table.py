"""The commands for a table that is written as text. Each changes only the cells that it must."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, Self, TypeVar

from studio.documents.markdown.edit import Edit

_Item = TypeVar("_Item")
Cell = tuple[int, int]
"""A row and a column, counted from 0. Row 0 is the header."""


class WrittenRow(NamedTuple):
    """A row's text in parts: what stands before its cells, each with its padding and quotes, and what follows."""

    lead: str
    cells: tuple[str, ...]
    trail: str = ""


class TextTable(ABC):
    """The table from `start` to `end` of `text`. It never changes: a command gives an `Edit` of the whole text, with
    the cell to go on from selected, and `edited` gives the table in that text. Rows are read only when asked for.
    """

    delimiter: str
    escaped: str
    """The mark that takes two characters to write in a value."""

    def __init__(self, text: str, start: int, end: int, lines: list[str]) -> None:
        self.text, self.start, self.end = text, start, end
        self.lines = lines
        """The text of each row."""

    @abstractmethod
    def edited(self, text: str) -> Self:
        """This table in the text that one of its commands gave."""

    @abstractmethod
    def _split(self, line: str) -> WrittenRow: ...

    @abstractmethod
    def _joined(self, row: WrittenRow) -> str: ...

    @abstractmethod
    def _value(self, written: str) -> str: ...

    @abstractmethod
    def _value_span(self, written: str) -> tuple[int, int]: ...

    @abstractmethod
    def _written(self, value: str, old: str, cell: Cell) -> str:
        """`value` as it is written in place of `old`."""

    @abstractmethod
    def _blank(self, column: int | None) -> str:
        """An empty cell in the style of this column, or of a new one."""

    @abstractmethod
    def _with_lines(self, lines: list[str], columns: Sequence[int | None] | None = None) -> Self:
        """The table with other rows. If its columns change, `columns` says where each was, or None for a new one."""

    @abstractmethod
    def row_start(self, row: int) -> int: ...

    @cached_property
    def _lengths_before(self) -> list[int]:
        return list(accumulate(map(len, self.lines), initial=0))

    @property
    def row_count(self) -> int:
        return len(self.lines)

    @cached_property
    def column_count(self) -> int:
        """The cells in the longest row."""
        widest = 0
        for line in self.lines:
            if line.count(self.delimiter) - self._outer_delimiters(line) >= widest:
                widest = max(widest, len(self._split(line).cells))
        return widest

    def _outer_delimiters(self, line: str) -> int:
        return 0

    def row(self, row: int) -> list[str]:
        """The values of the cells that a row has."""
        return [self._value(written) for written in self._split(self.lines[row]).cells]

    def width(self, row: int) -> int:
        """How many cells a row has."""
        return len(self._split(self.lines[row]).cells)

    def resized(self, row: int, width: int) -> str:
        """A row's text, cut short or filled with empty cells."""
        parts = self._split(self.lines[row])
        return self._joined(parts._replace(cells=tuple(self._filled(parts.cells, width)[:width])))

    def cell(self, row: int, column: int) -> str:
        """A cell's value, which is empty if the row stops short of it."""
        return "".join(map(self._value, self._split(self.lines[row]).cells[column : column + 1]))

    def span(self, row: int, column: int) -> tuple[int, int]:
        """Where a cell's value is in `text`: for a cell that the row lacks, the end of its last."""
        lead, cells, _ = self._split(self.lines[row])
        last = min(column, len(cells) - 1)
        at = self.row_start(row) + len(lead) + sum(map(len, cells[:last])) + last
        first, stop = self._value_span(cells[last])
        return at + (first if last == column else stop), at + stop

    def offsets(self, row: int, column: int) -> Sequence[int]:
        """Where in `text` each character of a cell's value starts, and then where the last one ends."""
        (start, end), value = self.span(row, column), self.cell(row, column)
        if end - start == len(value):
            return range(start, end + 1)
        return list(accumulate((1 + (character == self.escaped) for character in value), initial=start))

    def cell_at(self, offset: int) -> Cell:
        """The cell that an offset in `text` is in, or nearest to."""
        row = max(bisect_right(range(self.row_count), offset, key=self.row_start) - 1, 0)
        lead, cells, _ = self._split(self.lines[row])
        starts = accumulate((len(cell) + 1 for cell in cells[:-1]), initial=self.row_start(row) + len(lead))
        return row, max(bisect_right(list(starts), offset) - 1, 0)

    def set_cell(self, row: int, column: int, value: str) -> Edit:
        return self.set_cells({(row, column): value})

    def set_cells(self, values: Mapping[Cell, str]) -> Edit:
        lines = list(self.lines)
        for (row, column), value in values.items():
            if value != self.cell(row, column):
                parts = self._split(lines[row])
                cells = self._filled(parts.cells, column + 1)
                cells[column] = self._written(value, cells[column], (row, column))
                lines[row] = self._joined(parts._replace(cells=tuple(cells)))
        return self._with_lines(lines)._selecting(*min(values))

    def paste(self, row: int, column: int, values: Sequence[Sequence[str]]) -> Edit:
        """Lays `values` over the cells from this one, adding the rows and columns that they need."""
        table = self
        if (lacking := column + max(map(len, values)) - (width := self.column_count)) > 0:
            table = table._with_columns([*range(width), *[None] * lacking])
        if (lacking := row + len(values) - table.row_count) > 0:
            table = table._with_lines([*table.lines, *[table._blank_line(table.row_count)] * lacking])
        return table.set_cells(
            {(r, c): value for r, line in enumerate(values, row) for c, value in enumerate(line, column)}
        )

    def insert_row(self, at: int, column: int = 0) -> Edit:
        """Adds an empty row before the row `at`, which may be one past the last."""
        return self._with_lines([*self.lines[:at], self._blank_line(at), *self.lines[at:]])._selecting(at, column)

    def remove_rows(self, rows: Collection[int], column: int = 0) -> Edit:
        """Without any row, the table goes too."""
        kept = [line for row, line in enumerate(self.lines) if row not in rows]
        return self._with_lines(kept)._selecting(min(rows), column)

    def move_rows(self, rows: range, by: int, column: int = 0) -> Edit:
        lines, at = _moved(self.lines, rows, by)
        return self._with_lines(lines)._selecting(at, column)

    def insert_column(self, at: int, row: int = 0) -> Edit:
        """Adds an empty column before the column `at`, which may be one past the last."""
        return self._with_columns([*range(at), None, *range(at, self.column_count)])._selecting(row, at)

    def remove_columns(self, columns: Collection[int], row: int = 0) -> Edit:
        """Without any column, the table goes too."""
        kept = [column for column in range(self.column_count) if column not in columns]
        table = self._with_columns(kept) if kept else self._with_lines([])
        return table._selecting(row, min(*columns, len(kept) - 1))

    def move_columns(self, columns: range, by: int, row: int = 0) -> Edit:
        order, at = _moved(range(self.column_count), columns, by)
        return self._with_columns(order)._selecting(row, at)

    def _selecting(self, row: int, column: int) -> Edit:
        return Edit(self.text, self.span(min(row, self.row_count - 1), column) if self.lines else (self.start,) * 2)

    def _filled(self, cells: Sequence[str], count: int) -> list[str]:
        return [*cells, *map(self._blank, range(len(cells), count))]

    def _blank_line(self, at: int) -> str:
        neighbour = self._split(self.lines[min(max(at - 1, 1), self.row_count - 1)] if self.lines else "")
        return self._joined(neighbour._replace(cells=tuple(self._filled((), max(self.column_count, 1)))))

    def _with_columns(self, columns: Sequence[int | None]) -> Self:
        blank = self._blank(None)
        return self._with_lines([line and self._rearranged(line, columns, blank) for line in self.lines], columns)

    def _rearranged(self, line: str, columns: Sequence[int | None], blank: str) -> str:
        parts = self._split(line)
        count = len(parts.cells)
        # A row that stops short, such as a title, gains no more cells than keep its values in their columns.
        length = max((at + 1 for at, was in enumerate(columns) if was is not None and was < count), default=1)
        length = len(columns) if count == self.column_count else length
        while length < len(columns) and columns[length] is None and (count > 1 or line is self.lines[0]):
            length += 1
        cells = [parts.cells[was] if was is not None and was < count else blank for was in columns[:length]]
        return line if tuple(cells) == parts.cells else self._joined(self._respaced(parts, cells))

    def _respaced(self, row: WrittenRow, cells: list[str]) -> WrittenRow:
        """`row` with these cells, which may have come from other places in it."""
        return row._replace(cells=tuple(cells))


def _moved(items: Sequence[_Item], chosen: range, by: int) -> tuple[list[_Item], int]:
    """The items with the chosen ones moved, as far as there is room, and where the first of them now is."""
    others = [*items[: chosen.start], *items[chosen.stop :]]
    at = max(0, min(chosen.start + by, len(others)))
    return [*others[:at], *items[chosen.start : chosen.stop], *others[at:]], at
