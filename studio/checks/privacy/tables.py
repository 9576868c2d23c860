"""Rows and columns in any text: a Markdown or HTML table, a CSV file, or the text of a sheet."""

import csv
import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest

from studio.documents.csv.delimiters import delimiter_of
from studio.progress import give_way

LONGEST_ROW = 4000
_HEADING_ROWS = 5
_ROW_TAG = re.compile(r"<tr\b", re.IGNORECASE)
_MARKUP = re.compile(r"<(/?\w+)[^<>]*>|&#?\w{2,8};|[\t\r\n]")
_TAG_MARKS = {"tr": "\n", "/table": "\n\n", "td": "\t", "th": "\t"}


def without_tags(text: str) -> str | None:
    """A text's HTML tables as lines of cells, with every word at the offset that it had. None if it has none.

    A row's line break stands where the `<` of its tag stood.
    """
    if not (first := _ROW_TAG.search(text)):
        return None

    def plain(markup: re.Match[str]) -> str:
        give_way()
        mark = html.unescape(markup[0]) if markup[0][0] == "&" else _TAG_MARKS.get((markup[1] or "").lower(), "")
        return mark.ljust(len(markup[0]))

    return " " * first.start() + _MARKUP.sub(plain, text[first.start() :])


def _split(line: str, delimiter: str) -> list[str]:
    quoted = delimiter in ",;" and '"' in line and "\r" not in line
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if quoted else line.split(delimiter)


def cells_of(line: str, delimiter: str) -> list[str]:
    return [" ".join(cell.strip(' \t*`"').split()) for cell in _split(line, delimiter)]


def lines_from(text: str, start: int) -> Iterator[tuple[int, str]]:
    """The lines from `start` on, each with its offset."""
    while start < len(text):
        end = text.find("\n", start, start + LONGEST_ROW)
        line = text[start : end if end >= 0 else start + LONGEST_ROW]
        yield start, line
        start += len(line) + 1


class Headings:
    """Finds what stands at the top of the column that holds an offset."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._by_table: dict[int, tuple[str | None, list[str]]] = {}

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(blank.end() for blank in re.finditer(r"\n\n+", self._text))]

    def _start_of(self, offset: int) -> int:
        return self._starts[bisect_right(self._starts, offset) - 1]

    def top(self, offset: int) -> str:
        """The beginning of the table or paragraph."""
        start = self._start_of(offset)
        return self._text[start : min(start + 400, offset)]

    def above(self, offset: int) -> str:
        """The column's first few cells, since a title may stand above the heading."""
        start = self._start_of(offset)
        if start not in self._by_table:
            lines = self._text[start : start + LONGEST_ROW].partition("\n\n")[0].split("\n")[:_HEADING_ROWS]
            delimiter = delimiter_of("".join(lines))
            rows = [row for line in lines if len(row := cells_of(line, delimiter or "\t")) > 1]
            columns = zip_longest(*rows, fillvalue="")
            tops = ["\n".join(cell for cell in cells if len(cell) < 50) for cells in columns]
            self._by_table[start] = delimiter, tops
        delimiter, tops = self._by_table[start]
        if not delimiter:
            return ""
        line_start = max(self._text.rfind("\n", earliest := max(offset - LONGEST_ROW, start), offset) + 1, earliest)
        column = len(_split(self._text[line_start:offset], delimiter)) - 1
        return tops[column] if 0 <= column < len(tops) else ""
