"""A CSV file as rows that can be edited one at a time, leaving the other rows' text as it was."""

import csv
import io
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate, pairwise

from studio.documents.csv.delimiters import delimiter_of


@dataclass(frozen=True)
class CsvTable:
    text: str
    delimiter: str
    rows: list[list[str]]
    ends: list[int]
    """Where each row's text ends."""

    def with_cell(self, row: int, column: int, value: str) -> "CsvTable":
        """The table with one cell changed. The row after the last is a new one."""
        cells = list(self.rows[row]) if row < len(self.rows) else [""] * len(self.rows[0] if self.rows else [])
        cells += [""] * (column + 1 - len(cells))
        cells[column] = value
        before = self.text[: self.ends[row - 1]] if row else ""
        after = self.text[self.ends[row] :] if row < len(self.rows) else ""
        before += "\n" * (bool(before) and not before.endswith("\n"))
        text = before + self._line(cells) + after
        grown = len(text) - len(self.text)
        earlier = [*self.ends[: row - 1], len(before)] if row else []
        ends = [*earlier, len(text) - len(after), *(end + grown for end in self.ends[row + 1 :])]
        return CsvTable(text, self.delimiter, [*self.rows[:row], cells, *self.rows[row + 1 :]], ends)

    def _line(self, cells: list[str]) -> str:
        written = io.StringIO()
        csv.writer(written, delimiter=self.delimiter, lineterminator="\n").writerow(cells)
        return written.getvalue()

    def _row_texts(self) -> list[str]:
        return [self.text[start:end] for start, end in pairwise([0, *self.ends])]

    def text_with_blanks(self, cells: Collection[tuple[int, int]]) -> str:
        lines = self._row_texts()
        for row in {row for row, _ in cells if row < len(self.rows)}:
            lines[row] = self._line(["" if (row, at) in cells else cell for at, cell in enumerate(self.rows[row])])
        return "".join(lines)

    def text_without(self, rows: Collection[int]) -> str:
        return "".join(line for row, line in enumerate(self._row_texts()) if row not in rows)

    def text_with_row_above(self, row: int) -> str:
        at, width = self.ends[row - 1] if row else 0, max(map(len, self.rows))
        return self.text[:at] + self._line([""] * width) + self.text[at:]


def read_csv_table(text: str) -> CsvTable | None:
    """A CSV file's text as a table. None if it cannot be read as rows."""
    lines = list(io.StringIO(text, newline="\n"))
    ends = list(accumulate(map(len, lines)))
    try:
        reader = csv.reader(lines, delimiter=(delimiter := delimiter_of(text) or ","))
        rows = [(cells, ends[reader.line_num - 1]) for cells in reader]
    except csv.Error:
        return None
    return CsvTable(text, delimiter, [cells for cells, _ in rows], [end for _, end in rows])
