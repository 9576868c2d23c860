"""A sheet as clean tables: each with its own header, its titles set apart, and without empty rows or columns."""

import csv
import io
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from studio.documents.model.blocks import Condition, Either, Reading, Sheet, Span, holds
from studio.documents.model.inline import (
    escaped,
    inline_markdown,
    is_usable,
    tidied,
    with_safe_line_starts,
)
from studio.documents.model.questions import QuestionCollector
from studio.documents.model.renderer import RenderedBlock, Renderer, table_markdown
from studio.documents.model.sheet_layout import Cells, SheetLayout, Stretch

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


class Grid(NamedTuple):
    name: str
    remarks: tuple[RenderedBlock, ...]
    """What stood above the table or round it."""
    rows: tuple[tuple[str, ...], ...]
    """The first is the header."""
    further: "tuple[Grid, ...]" = ()
    """The other tables of the same sheet, and the notes below them."""

    @property
    def tables(self) -> "tuple[Grid, ...]":
        return (self, *self.further)

    def markdown(self) -> str:
        return table_markdown([[_markdown(cell) for cell in row] for row in self.rows])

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
    first, *further = (_grid(sheet.name, stretch) for stretch in _stretches(sheet, taken))
    remarks = (*first.remarks, *Renderer(taken).parts(sheet.remarks))
    return Grid(sheet.name, remarks, first.rows, tuple(further)) if first.rows or remarks or further else None


def with_tables_asked(sheet: Sheet, questions: QuestionCollector) -> Sheet:
    """The sheet, with a question if it seems to hold several tables: only its author can be sure."""
    if sheet.when or (count := sum(bool(stretch.cells) for stretch in _stretches(sheet, ()))) < 2:
        return sheet
    message = f"The sheet “{sheet.name}” seems to hold {count} tables. Each was kept apart, with its own header."
    question = questions.ask("tables", message, Reading("Keep them apart"), Reading("Make them one table"), sheet.name)
    return replace(sheet, is_parted=(Condition(question, False),))


def _stretches(sheet: Sheet, taken: Collection[int]) -> list[Stretch]:
    hidden_columns = {column for column, when in sheet.column_conditions.items() if not holds(when, taken)}
    hidden_rows = {row for row, when in sheet.row_conditions.items() if not holds(when, taken)}
    rows: Cells = {}
    for number, cells in sorted(sheet.rows.items()):
        if number not in hidden_rows:
            shown = {
                at: text
                for at, cell in cells.items()
                if at not in hidden_columns and (text := cell if isinstance(cell, str) else _chosen(cell, taken))
            }
            if shown:
                rows[number] = shown
    return SheetLayout(sheet, hidden_rows, hidden_columns).stretches(rows, holds(sheet.is_parted, taken))


def _chosen(cell: Either, taken: Collection[int]) -> str:
    return cell.other if cell.question in taken else cell.cautious


def _grid(name: str, stretch: Stretch) -> Grid:
    lines = (" ".join(" ".join(map(_markdown, dict.fromkeys(line))).split()) for line in stretch.lines)
    columns = sorted(set().union(*stretch.cells.values()))
    rows = tuple(tuple([row.get(column, "") for column in columns]) for row in stretch.cells.values())
    return Grid(name, tuple(RenderedBlock(with_safe_line_starts(line)) for line in lines), rows)
