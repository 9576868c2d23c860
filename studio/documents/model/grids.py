"""A sheet as clean tables: each with its own header, its titles set apart, and without empty rows or columns."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, groupby, islice, repeat
from operator import itemgetter
from typing import NamedTuple, cast

from studio.documents.model.blocks import Condition, Either, Reading, Sheet, Span, holds
from studio.documents.model.headers import possible_headers
from studio.documents.model.inline import (
    escaped,
    inline_markdown,
    is_usable,
    may_need_escaping,
    tidied,
    with_safe_line_starts,
)
from studio.documents.model.questions import QuestionCollector
from studio.documents.model.renderer import RenderedBlock, Renderer, table_markdown
from studio.documents.model.sheet_layout import Cells, SheetLayout, Stretch, may_be_parted
from studio.wording import listed

_RUNS_ON = re.compile(r"(?<=[a-z,])\n(?=[a-z]+ )")
"""Where a sentence that was typed over two rows goes on."""
_READS_AS_FORMULA = re.compile(r"[=@]|[+-](?![\d.,%$£€¥ ]*$)")


class MarkedText(str):
    """A cell with struck words or a link. As a string, it says the same in plain text, for a CSV file."""

    spans: Sequence[Span]


def marked_text(spans: Sequence[Span]) -> str:
    runs = [(is_struck, "".join(span.text for span in run)) for is_struck, run in groupby(spans, lambda s: s.struck)]
    text = cell_text("".join(re.sub(r"(?s)\S(?:.*\S)?", r"~~\g<0>~~", run) if struck else run for struck, run in runs))
    link = next((span.link for span in spans if is_usable(span.link) and span.link.removeprefix("mailto:") != text), "")
    if not text or not (link or any(is_struck for is_struck, _ in runs)):
        return text
    marked = MarkedText(f"{text} ({link})" if link else text)
    marked.spans = spans
    return marked


def cell_text(text: str) -> str:
    return tidied(text.replace("\r\n", "\n")).strip()


def _markdown(cell: str) -> str:
    return inline_markdown(cell.spans) if isinstance(cell, MarkedText) else escaped(cell)


def _are_all_plain(rows: Iterable[Iterable[object]]) -> bool:
    return {*map(type, chain.from_iterable(rows))} <= {str}


class TextRows(Mapping[int, dict[int, str]]):
    """Rows of texts as a sheet's cells. These are only made if the rows have to be searched for tables."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self._rows = rows

    def __getitem__(self, number: int) -> dict[int, str]:
        return self._cells[number]

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self._rows)))

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def _cells(self) -> Cells:
        return {number: {at: cell for at, cell in enumerate(row) if cell} for number, row in enumerate(self._rows)}

    @cached_property
    def one_table(self) -> tuple[tuple[str, ...], ...]:
        """The rows, if they are plainly one table: one whole header, no gap, and no note below. Otherwise none."""
        rows = self._rows
        if not (rows and all(rows[0]) and all(map(any, rows))) or min(len({*rows[at]} - {""}) for at in (0, -1)) < 2:
            return ()
        if possible_headers(rows):
            return ()
        if (widths := set(map(len, rows))) == {width := len(rows[0])}:
            return tuple(map(tuple, rows))
        return tuple((*row, *[""] * (width - len(row))) for row in rows) if max(widths) == width else ()


class Grid(NamedTuple):
    name: str
    remarks: tuple[RenderedBlock, ...]
    """What stood above the table or round it."""
    rows: tuple[tuple[str, ...], ...]
    """The first is the header."""
    further: "tuple[Grid, ...]" = ()
    """The other tables of the same sheet, and the notes below them."""
    is_plain: bool = False
    """True if it is known that no cell is a `MarkedText`."""
    has_header: bool = False
    """True if the sheet marks the first row as one."""

    @property
    def tables(self) -> "tuple[Grid, ...]":
        return (self, *self.further)

    def markdown(self) -> str:
        if not may_need_escaping("".join(map("".join, self.rows))) and (self.is_plain or _are_all_plain(self.rows)):
            return table_markdown(self.rows, self.has_header)
        return table_markdown([[_markdown(cell) for cell in row] for row in self.rows], self.has_header)

    def file(self) -> tuple[str, str]:
        """A suffix and a text. CSV, unless a spreadsheet that opened it would run some of the text as a formula."""
        if any(map(_READS_AS_FORMULA.match, chain.from_iterable(self.rows))):
            return "md", f"{self.markdown()}\n"
        text = io.StringIO()
        csv.writer(text, lineterminator="\n").writerows(self.rows)
        return "csv", text.getvalue()


def grid_of(sheet: Sheet, taken: Collection[int]) -> Grid | None:
    if not holds(sheet.when, taken):
        return None
    if isinstance(stored := _stored(sheet, taken), TextRows) and stored.one_table:
        return Grid(sheet.name, tuple(Renderer(taken).parts(sheet.remarks)), stored.one_table, is_plain=True)
    first, *further = (_grid(sheet, stretch) for stretch in _stretches(sheet, taken)[0])
    remarks = (*first.remarks, *Renderer(taken).parts(sheet.remarks))
    return first._replace(remarks=remarks, further=tuple(further)) if first.rows or remarks or further else None


def with_tables_asked(sheet: Sheet, questions: QuestionCollector) -> Sheet:
    """The sheet, with a question if it seems to hold several tables: only its author can be sure."""
    if sheet.when or _is_one_block(sheet):
        return sheet
    stretches, doubts = _stretches(sheet, ())
    if doubts:
        starts = listed([f"“{start}”" for start in doubts], 3)
        message = (
            f"In the sheet “{sheet.name}”, the table was taken to go on at {starts}. "
            "If another table starts there, leave two empty rows above it, and import the file again."
        )
        questions.note("table", message, sheet.name)
    if (count := sum(bool(stretch.cells) for stretch in stretches)) < 2:
        return sheet
    message = f"The sheet “{sheet.name}” seems to hold {count} tables. Each was kept apart, with its own header."
    question = questions.ask("tables", message, Reading("Keep them apart"), Reading("Make them one table"), sheet.name)
    return replace(sheet, is_parted=(Condition(question, False),))


def _is_one_block(sheet: Sheet) -> bool:
    """Whether the cells fill a rectangle, and nothing in it could part them."""
    if isinstance(sheet.rows, TextRows):
        return bool(sheet.rows.one_table)
    if sheet.row_conditions or sheet.column_conditions or not sheet.rows:
        return False
    if may_be_parted(sheet, sheet.rows[min(sheet.rows)].values()):
        return False
    columns, cells = set[int]().union(*sheet.rows.values()), [row.values() for row in sheet.rows.values()]
    height, width = (max(places, default=0) - min(places, default=0) + 1 for places in (sheet.rows, columns))
    is_full = sum(map(len, cells)) == height * width and all(map(all, cells)) and _are_all_plain(cells)
    return is_full and not possible_headers(map(list, cast(list[Collection[str]], cells)))


def _stored(sheet: Sheet, taken: Collection[int]) -> Mapping[int, Mapping[int, str | Either]]:
    return next((TextRows(rows) for question, rows in sheet.other_rows.items() if question in taken), sheet.rows)


def _stretches(sheet: Sheet, taken: Collection[int]) -> tuple[list[Stretch], list[str]]:
    """The sheet's tables and notes, and the doubts of its layout."""
    hidden_columns = {column for column, when in sheet.column_conditions.items() if not holds(when, taken)}
    hidden_rows = {row for row, when in sheet.row_conditions.items() if not holds(when, taken)}
    stored = _stored(sheet, taken)
    rows = {number: stored[number] for number in sorted(stored) if number not in hidden_rows}
    shown = {number: row for number, row in _shown(rows, hidden_columns, taken).items() if row}
    layout = SheetLayout(sheet, hidden_rows, hidden_columns)
    return layout.stretches(shown, holds(sheet.is_parted, taken)), layout.doubts


def _shown(rows: Mapping[int, Mapping[int, str | Either]], hidden_columns: set[int], taken: Collection[int]) -> Cells:
    cells = [row.values() for row in rows.values()]
    if not hidden_columns and _are_all_plain(cells) and all(map(all, cells)):
        return cast(Cells, rows)
    return {
        number: {
            at: text
            for at, cell in row.items()
            if at not in hidden_columns and (text := cell if isinstance(cell, str) else _chosen(cell, taken))
        }
        for number, row in rows.items()
    }


def _chosen(cell: Either, taken: Collection[int]) -> str:
    return cell.other if cell.question in taken else cell.cautious


def _grid(sheet: Sheet, stretch: Stretch) -> Grid:
    typed = (" ".join(" ".join(map(_markdown, dict.fromkeys(line))).split()) for line in stretch.lines)
    lines = _RUNS_ON.sub(" ", "\n".join(typed)).splitlines()
    columns = sorted(set().union(*stretch.cells.values()))
    is_full = len(columns) > 1 and sum(map(len, stretch.cells.values())) == len(columns) * len(stretch.cells)
    texts_of = itemgetter(*columns) if is_full else lambda row: tuple(map(row.get, columns, repeat("")))
    rows = tuple(map(texts_of, stretch.cells.values()))
    remarks = tuple(RenderedBlock(with_safe_line_starts(line)) for line in lines)
    return Grid(sheet.name, remarks, rows, has_header=_has_marked_header(sheet, stretch.cells))


def _has_marked_header(sheet: Sheet, cells: Cells) -> bool:
    if len(numbers := list(islice(cells, 3))) < 2:
        return False
    is_bold = [sheet.bold.get(number, frozenset()).issuperset(cells[number]) for number in numbers]
    is_filled = sheet.fills.get(numbers[0]) not in (None, *map(sheet.fills.get, numbers[1:]))
    return is_bold[0] > is_bold[1] or is_filled or any(area.top == numbers[0] for area in sheet.tables)
