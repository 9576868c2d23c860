"""Excel workbooks: `convert` gives their tables as displayed, and `inspect` all that they hold, seen or not."""

import hashlib
from collections.abc import Iterator

from studio.documents.model.blocks import Condition, Content, Either, Paragraph, Reading, Sheet, Span, When
from studio.documents.model.grids import cell_text
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.merged_cells import check_size
from studio.documents.model.questions import INCLUDE, LEAVE_OUT, QuestionCollector
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import kinds_of, tree
from studio.documents.xlsx.cell_values import LOCAL_DATES, OUT_OF_RANGE, displayed, typed_value
from studio.documents.xlsx.styles import CellStyle
from studio.documents.xlsx.workbook import (
    SheetRow,
    Workbook,
    Worksheet,
    column_letters,
    comments,
    position_of,
    text_boxes,
)
from studio.documents.zips import RefusedError
from studio.progress import Progress
from studio.wording import counted, listed, shortened

NO_VALUE = "(not calculated)"
_NO_CHARTS = "Charts and pictures were left out."
_PLAIN = CellStyle()
_COPIED_DATA = ("connections", "pivotCacheDefinition", "pivotCacheRecords", "externalLink")


def inspect(parts: OfficeParts) -> Iterator[Found]:
    """Every word of a workbook, and what is out of sight in it."""
    book, said = Workbook(parts), []
    book.strings = [" ".join(text.split()) for text in book.strings]  # A passage has each row on one line.
    for sheet in book.sheets():
        yield from _inspect_sheet(sheet)
    for part, kind in kinds_of(parts).items():
        if kind == "comments":
            said += [text for _, text in comments(tree(parts, part))]
        elif kind in ("drawing", "chartUserShapes", "chartshapes"):
            boxes = list(text_boxes(tree(parts, part)))
            yield Passage("a text box", "\n".join("".join(piece or " " for piece in box.pieces) for box in boxes))
            if words := sum(len(piece.split()) for box in boxes if box.is_hidden for piece in box.pieces):
                yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} in a hidden text box")
        elif kind in _COPIED_DATA:
            values = (v.get("v") or v.get("connection") or v.text or "" for v in parts.elements(part, "s", "v", "dbPr"))
            yield Passage("the data behind a pivot table or a link", "\n".join(values))
    if said:
        yield Passage("a comment", "\n".join(said))
        yield HiddenContent(HiddenKind.COMMENTS, counted(len(said), "comment"))


def _inspect_sheet(sheet: Worksheet) -> Iterator[Found]:
    lines, invisible, place = [], 0, f"sheet “{sheet.name}”"
    for _, cells, unseen in sheet.rows(with_styles=False):
        values = [""] * max(cells)
        for column, (stored, cell_type, _) in cells.items():
            values[column - 1] = stored if cell_type in ("s", "n") else " ".join(stored.split())
        sheet.book.parts.allowance.spend(len(values) + sum(map(len, values)))  # One string can fill a million cells.
        if line := "\t".join(values).rstrip("\t"):
            lines.append(line)
        invisible += len(unseen)
    yield Passage(place, "\n".join(lines))
    yield Passage(place, "\n".join([*sheet.uncalculated.values(), *sheet.margins]))
    counts = {
        "hidden row": len(sheet.hidden_rows_in_use),
        "hidden column": len(sheet.hidden_columns_in_use),
        "invisible cell": invisible,
    }
    if sheet.is_hidden and (lines or sheet.uncalculated or sheet.boxed_text()):
        yield HiddenContent(HiddenKind.CELLS, f"the hidden {place}")
    elif hidden := [counted(number, noun) for noun, number in counts.items() if number]:
        yield HiddenContent(HiddenKind.CELLS, f"{listed(hidden)} in {place}")


def convert(data: bytes, asker: QuestionCollector, progress: Progress) -> Content:
    """A workbook's sheets as tables."""
    book = Workbook(OfficeParts(data))
    if book.is_strict:
        raise RefusedError("is a Strict Open XML workbook. In Excel, save it as an Excel Workbook (.xlsx)")
    sheets = list(book.sheets())
    check_size(sum(sheet.xml.count(b"</v>") + sheet.xml.count(b"</is>") for sheet in sheets), 1, "The workbook")
    tables = tuple(_SheetConverter(sheet, asker).convert(progress) for sheet in sheets if sheet.part not in book.charts)
    if book.charts:
        asker.note("object", _NO_CHARTS)
    return Content(sheets=tables)


class _SheetConverter:
    def __init__(self, sheet: Worksheet, asker: QuestionCollector) -> None:
        self._sheet, self._asker = sheet, asker
        self._place = f"the sheet “{sheet.name}”"
        self._rows: dict[int, dict[int, str | Either]] = {}

    def convert(self, progress: Progress) -> Sheet:
        sheet, total = self._sheet, self._sheet.xml.count(b"</row>")
        for done, row in enumerate(sheet.rows()):
            if done % 1000 == 0:
                progress(f"Reading the sheet {sheet.name}", done, total)
            self._rows[row.number] = {column: self._value(row, column) for column in row.cells}
        self._mark_uncalculated()
        self._fill_merged()
        check_size(len(self._rows), len({column for row in self._rows.values() for column in row}), "A sheet")
        when, remarks = self._hidden_sheet() if sheet.is_hidden else ((), self._remarks())
        return Sheet(sheet.name, self._rows, when, self._hidden_rows(), self._hidden_columns(), remarks)

    def _value(self, row: SheetRow, column: int) -> str | Either:
        stored, cell_type, style_number = row.cells[column]
        book, value = self._sheet.book, typed_value(stored, cell_type)
        style = book.styles.get(style_number, _PLAIN)
        text = cell_text(displayed(value, number_format := style.number_format, book.counts_from_1904))
        if number_format in LOCAL_DATES:
            self._asker.note("date", "Dates that Excel shows in each computer’s own order now read year-month-day.")
        if cell_type == "e" or (text == OUT_OF_RANGE and cell_type == "n"):
            self._asker.note("error-value", f"Some cells of {self._place} show an error, {text}, and were kept so.")
        if column in row.invisible:
            text, address = text or cell_text(str(value)), f"{column_letters(column)}{row.number}"
            message = f"Cell {address} of {self._place} is formatted to look empty, and was left out."
            question = self._asker.ask("hidden-cell", message, LEAVE_OUT, Reading(INCLUDE.label, text), text)
            return Either(question, "", text)
        return f"{text} (struck out)" if text and style.is_struck else text

    def _mark_uncalculated(self) -> None:
        if not (formulas := self._sheet.uncalculated):
            return
        message = (
            f"No value is saved for the formula in {listed(list(formulas))} of {self._place}, so each reads "
            f"“{NO_VALUE}”. To get the values, open the workbook in Excel, save it and import it again."
        )
        shown = {place: f"(formula: ={formula})" if formula else NO_VALUE for place, formula in formulas.items()}
        readings = Reading("Mark as not calculated", NO_VALUE), Reading("Show the formula", next(iter(shown.values())))
        question = self._asker.ask("formula", message, *readings, repr(formulas))
        for place, formula in shown.items():
            row, column = position_of(place)
            self._rows.setdefault(row, {})[column] = Either(question, NO_VALUE, formula)

    def _fill_merged(self) -> None:
        """Repeats a merged cell's value wherever it reaches, but not in a hidden column that holds nothing else."""
        last_row, last_column = max(self._rows, default=0), max(map(max, self._rows.values()), default=0)
        unused, covered = self._sheet.hidden_columns - self._sheet.hidden_columns_in_use, 0
        for (top, left), (bottom, right) in self._sheet.merged:
            if value := self._rows.get(top, {}).get(left):
                rows, columns = range(top, min(bottom, last_row) + 1), range(left, min(right, last_column) + 1)
                check_size(covered := covered + len(rows) * len(columns), 1, "A sheet")
                for row in (self._rows[number] for number in rows if number in self._rows):
                    row.update({column: value for column in columns if column not in unused})

    def _hidden_sheet(self) -> tuple[When, tuple[Paragraph, ...]]:
        """Asks about the sheet's cells or, if it has none, about its text boxes, which then become its remarks."""
        rows = [list(row.values()) for row in self._rows.values()]
        boxes = [] if any(map(any, rows)) else self._sheet.boxed_text()
        if not boxes and not any(map(any, rows)):
            return (), ()
        message = f"The hidden sheet “{self._sheet.name}” was left out."
        when = self._ask_hidden("hidden-sheet", message, [[*boxes]] if boxes else rows)
        return when, tuple(Paragraph((Span(text),)) for text in boxes)

    def _hidden_rows(self) -> dict[int, When]:
        rows = sorted(self._sheet.hidden_rows & self._rows.keys())
        if not self._sheet.hidden_rows_in_use:
            for row in rows:  # They hold only spaces, or a copy of a merged cell.
                del self._rows[row]
            return {}
        message = f"Hidden or filtered rows of {self._place} were left out: {listed([str(row) for row in rows])}."
        return dict.fromkeys(
            rows, self._ask_hidden("hidden-rows", message, [list(self._rows[r].values()) for r in rows])
        )

    def _hidden_columns(self) -> dict[int, When]:
        conditions = {}
        for column in sorted(self._sheet.hidden_columns_in_use):
            message = f"The hidden column {column_letters(column)} of {self._place} was left out."
            values = [row[column] for row in self._rows.values() if column in row]
            conditions[column] = self._ask_hidden("hidden-column", message, [values])
        return conditions

    def _ask_hidden(self, kind: str, message: str, rows: list[list[str | Either]]) -> When:
        text = "\n".join(", ".join(cell if isinstance(cell, str) else cell.cautious for cell in row) for row in rows)
        evidence = hashlib.sha256(f"{self._place}\n{text}".encode(errors="replace")).hexdigest()
        question = self._asker.ask(kind, message, LEAVE_OUT, Reading(INCLUDE.label, shortened(text, 300)), evidence)
        return (Condition(question, True),)

    def _remarks(self) -> tuple[Paragraph, ...]:
        """The page header and footer, comments and text boxes."""
        spans = [
            Span(text, self._asker.kept("page-header", f"A page header or footer of {self._place} was kept"))
            for text in filter(None, map(cell_text, self._sheet.margins))
        ]
        for address, text in comments(self._sheet.related_part("comments")):
            words = text.rpartition("\nComment:\n")[2].split()  # Excel puts a notice before a threaded comment.
            when = self._asker.left_out("comment", f"A comment in {self._place} was left out")
            spans.append(Span(f"Comment on {address}: {' '.join(words)}", when))
        drawing = self._sheet.related_part("drawing")
        if next(drawing.iter("{*}pic", "{*}graphicFrame"), None) is not None:
            self._asker.note("object", _NO_CHARTS)
        for box in text_boxes(drawing):
            ask, outcome = (self._asker.left_out, "left out") if box.is_hidden else (self._asker.kept, "kept")
            spans.append(Span("".join(box.pieces), ask("text-box", f"A text box in {self._place} was {outcome}")))
        return tuple(Paragraph((span,)) for span in spans)
