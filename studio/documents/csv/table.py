"""A CSV file as a table to edit, in its own delimiter and quoting."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Self

from studio.documents.csv.delimiters import delimiter_of
from studio.documents.markdown.text_table import Cell, TextTable, WrittenRow
from studio.documents.splice import Splice

DELIMITERS = {"csv": ",", "tsv": "\t"}
"""The usual one for each type of file."""

_DECLARED = re.compile(r'"?sep=([^"\n])"?[,;\t]*\n', re.IGNORECASE)
_QUOTED = re.compile(r' *+"((?:[^"]++|"")*+)"')


@cache
def _patterns(delimiter: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """For a cell and for a row, each with the mark that ends it."""
    mark = re.escape(delimiter)
    cell = rf'(?: *+"(?:[^"]++|"")*+"|(?! *+"))[^{mark}\n]*+'
    return re.compile(rf"({cell}){mark}"), re.compile(rf'([^"\n]*+|{cell}(?:{mark}{cell})*+)\n')


def _lines(text: str, delimiter: str) -> list[str]:
    """The rows of a text that ends in a line break, up to any with a quote that is never closed."""
    if '"' not in text:
        return text.split("\n")[:-1]
    lines, at, row = [], 0, _patterns(delimiter)[1]
    while found := row.match(text, at):
        lines.append(found[1])
        at = found.end()
    return lines


class CsvTable(TextTable):
    """A blank line is a row of one empty cell. Spaces before a value are padding."""

    escaped = '"'

    def __init__(self, text: str, start: int, delimiter: str, lines: list[str]) -> None:
        super().__init__(text, start, len(text), lines)
        self.delimiter = delimiter

    def edited(self, text: str) -> Self:
        change = Splice.between(self.text, text)
        rows = range(self.row_count)
        first, stop = (bisect_right(rows, at, key=self.row_start) for at in (change.start, change.old_end))
        first = max(first - 1, 0)
        end = self.row_start(stop) + len(text) - len(self.text)
        part = text[self.row_start(first) : end] if stop < self.row_count else _ended(text[self.row_start(first) :])
        lines = _lines(part, self.delimiter)
        if sum(map(len, lines)) + len(lines) != len(part):  # The change ends within quotes.
            return type(self)(text, self.start, self.delimiter, _lines(_ended(text[self.start :]), self.delimiter))
        return type(self)(text, self.start, self.delimiter, [*self.lines[:first], *lines, *self.lines[stop:]])

    @property
    def unread(self) -> int | None:
        """Where a row starts that has a quote which is never closed. The table stops short of it."""
        return at if (at := self.row_start(self.row_count)) < len(self.text) else None

    def row_start(self, row: int) -> int:
        return self.start + self._lengths_before[row] + row

    def width(self, row: int) -> int:
        return super().width(row) if '"' in (line := self.lines[row]) else line.count(self.delimiter) + 1

    def _split(self, line: str) -> WrittenRow:
        cells = _patterns(self.delimiter)[0].findall(line + self.delimiter) if '"' in line else None
        return WrittenRow("", tuple(cells or line.split(self.delimiter)))

    def _joined(self, row: WrittenRow) -> str:
        if len(row.cells) == 1 and not _QUOTED.match(cell := row.cells[0]):
            # Readers skip a blank line, and would take a mark in a lone column for the delimiter.
            return _quoted(self._value(cell)) if not cell.strip() or re.search(r"[,;\t|]", cell) else cell
        return self.delimiter.join(row.cells)

    def _value(self, written: str) -> str:
        found = _QUOTED.match(written)
        return found[1].replace('""', '"') + written[found.end() :] if found else written.lstrip(" ")

    def _value_span(self, written: str) -> tuple[int, int]:
        found = _QUOTED.fullmatch(written)
        return found.span(1) if found else (len(written) - len(written.lstrip(" ")), len(written))

    @cached_property
    def _quotes_everything(self) -> bool:
        cells = [cell for line in self.lines[:3] if line for cell in self._split(line).cells]
        return any(map(self._value, cells)) and all(map(_QUOTED.match, cells))

    def _written(self, value: str, old: str, cell: Cell) -> str:
        padding = old[: len(old) - len(old.lstrip(" "))]
        by_choice = _QUOTED.match(old) and not self._needs_quotes(self._value(old)) and old != '""'
        if by_choice or self._quotes_everything:
            return padding + _quoted(value)
        return _quoted(value) if self._needs_quotes(value) else padding + value

    def _needs_quotes(self, value: str) -> bool:
        return value.startswith(" ") or any(mark in value for mark in (self.delimiter, '"', "\n"))

    def _blank(self, column: int | None) -> str:
        return '""' if self._quotes_everything else ""

    def _with_lines(self, lines: list[str], columns: Sequence[int | None] | None = None) -> Self:
        ending = "\n" if lines and (self.text.endswith("\n") or not self.text or not lines[-1]) else ""
        return type(self)(self.text[: self.start] + "\n".join(lines) + ending, self.start, self.delimiter, lines)


def _quoted(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def read_csv_table(text: str, usual_delimiter: str = ",") -> CsvTable:
    """A CSV file's text as a table. `usual_delimiter` applies if the text does not show one."""
    declared = _DECLARED.match(text)
    start = declared.end() if declared else 0
    delimiter = declared[1] if declared else delimiter_of(text) or usual_delimiter
    first, *others = [line for line in text[start : start + 10_000].split("\n") if line] or [""]
    if not declared and delimiter not in first and 2 * sum(delimiter in line for line in others) < len(others):
        delimiter = usual_delimiter  # It is one column, with such a mark in a few of its values.
    return CsvTable(text, start, delimiter, _lines(_ended(text[start:]), delimiter))
