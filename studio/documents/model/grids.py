"""A sheet as a clean table: its titles set apart, and without empty rows or columns."""

import csv
import io
import re
from collections.abc import Collection
from typing import NamedTuple

from studio.documents.model.blocks import Either, Sheet, holds
from studio.documents.model.inline import escaped, escaped_line, tidied
from studio.documents.model.renderer import RenderedBlock, Renderer, table_markdown

_MOST_TITLE_ROWS = 12
_READS_AS_FORMULA = re.compile(r"[=@]|[+-](?![\d.,%$£€¥ ]*$)")


class Grid(NamedTuple):
    name: str
    remarks: tuple[RenderedBlock, ...]
    """What stood above the table or round it."""
    rows: tuple[tuple[str, ...], ...]
    """The first is the header."""

    def markdown(self) -> str:
        return table_markdown([[escaped(cell) for cell in row] for row in self.rows])

    def file(self) -> tuple[str, str]:
        """A suffix and a text. CSV, unless a spreadsheet that opened it would run some of the text as a formula."""
        if any(_READS_AS_FORMULA.match(cell) for row in self.rows for cell in row):
            return "md", f"{self.markdown()}\n"
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(self.rows)
        return "csv", text.getvalue()


def grid_of(sheet: Sheet, taken: Collection[int]) -> Grid | None:
    if not holds(sheet.when, taken):
        return None
    hidden = {column for column, when in sheet.column_conditions.items() if not holds(when, taken)}
    rows: dict[int, dict[int, str]] = {}
    for number, cells in sorted(sheet.rows.items()):
        if holds(sheet.row_conditions.get(number, ()), taken):
            shown = {at: text for at, cell in cells.items() if at not in hidden and (text := _shown(cell, taken))}
            rows |= {number: shown} if shown else {}
    titles = [rows.pop(number) for number in _title_rows(rows)]
    remarks = [RenderedBlock(escaped_line(" ".join(dict.fromkeys(title.values())))) for title in titles]
    remarks += Renderer(taken).parts(sheet.remarks)
    columns = sorted({column for row in rows.values() for column in row})
    table = tuple(tuple(row.get(column, "") for column in columns) for row in rows.values())
    return Grid(sheet.name, tuple(remarks), table) if table or remarks else None


def _shown(cell: str | Either, taken: Collection[int]) -> str:
    return cell if isinstance(cell, str) else cell.other if cell.question in taken else cell.cautious


def cell_text(text: str) -> str:
    return tidied(text.replace("\r\n", "\n")).strip()


def _title_rows(rows: dict[int, dict[int, str]]) -> list[int]:
    """Rows of one value above a wider one, and any narrower rows that an empty row parts from the table."""
    numbers = list(rows)[: _MOST_TITLE_ROWS + 1]
    widths = [len(set(rows[number].values())) for number in numbers]
    widest = max(map(len, rows.values()), default=0)
    if widest < 2:
        return []
    first_column = min(min(row) for row in rows.values())
    start = 0
    for position in range(1, len(numbers)):
        above, is_parted = numbers[position - 1], numbers[position] > numbers[position - 1] + 1
        is_alone = start == position - 1 and widths[start] == 1
        is_title = is_alone and (first_column in rows[above] or widest > 2 or is_parted)
        is_preface = is_parted and max(widths[:position]) <= 2 < widths[position] and position + 1 < len(rows)
        if is_title or is_preface:
            start = position
    return numbers[:start] if widths[start] > 1 else []
