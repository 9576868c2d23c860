"""Excel workbooks. Values are as displayed, and whatever is hidden becomes a question."""

import hashlib
import io
import warnings
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from studio.documents.model.blocks import Condition, Content, Either, Paragraph, Reading, Sheet, Span, When
from studio.documents.model.grids import cell_text
from studio.documents.model.merged_cells import check_size
from studio.documents.model.questions import INCLUDE, LEAVE_OUT, QuestionCollector
from studio.documents.office import shapes
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import ON, R, related, relations, tree
from studio.documents.xlsx.cell_values import LOCAL_DATES, displayed
from studio.documents.xlsx.hidden import CellFormats
from studio.documents.xlsx.sheet_layout import SheetLayout, read_layout
from studio.documents.zips import RefusedError
from studio.progress import Progress
from studio.wording import listed, shortened

NO_VALUE = "(not calculated)"
_NO_CHARTS = "Charts and pictures were left out."


def read_workbook(data: bytes, asker: QuestionCollector, progress: Progress) -> Content:
    parts = OfficeParts(data)
    main = related(parts, "", "officeDocument")
    links, index = relations(parts, main), tree(parts, main)
    if "purl.oclc.org" in str(index.tag):
        raise RefusedError("is a Strict Open XML workbook. In Excel, save it as an Excel Workbook (.xlsx)")
    paths = {sheet.get("name"): links[sheet.get(f"{R}id", "")].target for sheet in index.iter("{*}sheet")}
    if (strings := related(parts, main, "sharedStrings")) in parts.names:
        parts.read(strings)  # openpyxl would unpack it whatever its size.
    looks = CellFormats(tree(parts, related(parts, main, "styles")))
    xml = {name: parts.read(path) for name, path in paths.items()}
    check_size(sum(sheet.count(b"</v>") + sheet.count(b"</is>") for sheet in xml.values()), 1, "The workbook")
    # Programs that cannot calculate write 0 for every formula, and ask Excel to work them out on opening.
    distrust_zero = any(calculation.get("fullCalcOnLoad") in ON for calculation in index.iter("{*}calcPr"))
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        sheets = []
        for sheet in book.worksheets:
            progress(f"Reading the sheet {sheet.title}", 0, 0)
            reader = _SheetReader(sheet, read_layout(xml.pop(sheet.title), distrust_zero), looks, asker)
            sheets.append(reader.read(parts, paths[sheet.title], progress))
    if book.chartsheets:
        asker.note("object", _NO_CHARTS)
    return Content(sheets=tuple(sheets))


class _SheetReader:
    def __init__(self, sheet: Any, layout: SheetLayout, looks: CellFormats, asker: QuestionCollector) -> None:
        self._sheet, self._layout, self._looks, self._asker = sheet, layout, looks, asker
        self._place = f"the sheet “{sheet.title}”"
        self._rows: dict[int, dict[int, str | Either]] = {}

    def read(self, parts: OfficeParts, path: str, progress: Progress) -> Sheet:
        self._read_values(progress)
        self._mark_uncalculated()
        self._fill_merged()
        check_size(len(self._rows), len({column for row in self._rows.values() for column in row}), "A sheet")
        when: When = ()
        is_hidden = self._sheet.sheet_state != "visible"
        if is_hidden and self._rows:
            message = f"The hidden sheet “{self._sheet.title}” was left out."
            when = self._ask_hidden("hidden-sheet", message, [list(row.values()) for row in self._rows.values()])
        remarks = () if is_hidden else self._remarks(parts, path)
        return Sheet(self._sheet.title, self._rows, when, self._hidden_rows(), self._hidden_columns(), remarks)

    def _read_values(self, progress: Progress) -> None:
        self._sheet.reset_dimensions()  # Some programs state a wrong size.
        counts_from_1904 = self._sheet.parent.epoch == CALENDAR_MAC_1904
        last = self._layout.last_row
        for number, row in enumerate(self._sheet.iter_rows(max_row=last) if last else (), 1):
            if number % 1000 == 0:
                progress(f"Reading the sheet {self._sheet.title}", number, last)
            if cells := {cell.column: self._value(cell, counts_from_1904) for cell in row if cell.value is not None}:
                self._rows[number] = cells

    def _value(self, cell: Any, counts_from_1904: bool) -> str | Either:
        number_format = cell.number_format
        text = cell_text(displayed(cell.value, number_format, counts_from_1904))
        if number_format in LOCAL_DATES:
            self._asker.note("date", "Dates that Excel shows in each computer’s own order now read year-month-day.")
        if cell.data_type == "e":
            self._asker.note("error-value", f"Some cells of {self._place} show an error, {text}, and were kept so.")
        is_unseen = self._looks.hides(cell._style_id, cell.value, self._layout.is_painted)
        if is_unseen and (value := text or cell_text(str(cell.value))):
            message = f"Cell {cell.coordinate} of {self._place} is formatted to look empty, and was left out."
            return Either(
                self._asker.ask("hidden-cell", message, LEAVE_OUT, Reading(INCLUDE.label, value), value), "", value
            )
        return f"{text} (struck out)" if text and cell.font.strike else text

    def _mark_uncalculated(self) -> None:
        if not (formulas := self._layout.uncalculated):
            return
        message = (
            f"No value is saved for the formula in {listed(list(formulas))} of {self._place}, so each reads "
            f"“{NO_VALUE}”. To get the values, open the workbook in Excel, save it and import it again."
        )
        shown = {place: f"(formula: ={formula})" if formula else NO_VALUE for place, formula in formulas.items()}
        readings = Reading("Mark as not calculated", NO_VALUE), Reading("Show the formula", next(iter(shown.values())))
        question = self._asker.ask("formula", message, *readings, repr(formulas))
        for place, formula in shown.items():
            row, column = coordinate_to_tuple(place)
            self._rows.setdefault(row, {})[column] = Either(question, NO_VALUE, formula)

    def _fill_merged(self) -> None:
        last_column, covered = max((max(row) for row in self._rows.values()), default=0), 0
        for merged in self._layout.merged:
            left, top, right, bottom = (edge or 0 for edge in range_boundaries(merged))
            if value := self._rows.get(top, {}).get(left):
                rows, columns = (
                    range(top, min(bottom, self._layout.last_row) + 1),
                    range(left, min(right, last_column) + 1),
                )
                check_size(covered := covered + len(rows) * len(columns), 1, "A sheet")
                for row in (self._rows[number] for number in rows if number in self._rows):
                    row.update(dict.fromkeys(columns, value))

    def _hidden_rows(self) -> dict[int, When]:
        if not (rows := sorted(self._layout.hidden_rows & self._rows.keys())):
            return {}
        message = f"Hidden or filtered rows of {self._place} were left out: {listed([str(row) for row in rows])}."
        return dict.fromkeys(
            rows, self._ask_hidden("hidden-rows", message, [list(self._rows[r].values()) for r in rows])
        )

    def _hidden_columns(self) -> dict[int, When]:
        conditions = {}
        for column in sorted(self._layout.hidden_columns & {at for row in self._rows.values() for at in row}):
            message = f"The hidden column {get_column_letter(column)} of {self._place} was left out."
            values = [row[column] for row in self._rows.values() if column in row]
            conditions[column] = self._ask_hidden("hidden-column", message, [values])
        return conditions

    def _ask_hidden(self, kind: str, message: str, rows: list[list[str | Either]]) -> When:
        text = "\n".join(", ".join(cell if isinstance(cell, str) else cell.cautious for cell in row) for row in rows)
        evidence = hashlib.sha256(f"{self._place}\n{text}".encode(errors="replace")).hexdigest()
        question = self._asker.ask(kind, message, LEAVE_OUT, Reading(INCLUDE.label, shortened(text, 300)), evidence)
        return (Condition(question, True),)

    def _remarks(self, parts: OfficeParts, path: str) -> tuple[Paragraph, ...]:
        spans = [
            Span(text, self._asker.kept("page-header", f"A page header or footer of {self._place} was kept"))
            for text in filter(None, self._layout.margins)
        ]
        for comment in tree(parts, related(parts, path, "comments")).iter("{*}comment"):
            text = "".join(run.text or "" for run in comment.iter("{*}t")).rpartition("\nComment:\n")[2]
            when = self._asker.left_out("comment", f"A comment in {self._place} was left out")
            spans.append(Span(f"Comment on {comment.get('ref')}: {' '.join(text.split())}", when))
        drawing = tree(parts, related(parts, path, "drawing"))
        if next(drawing.iter("{*}pic", "{*}graphicFrame"), None) is not None:
            self._asker.note("object", _NO_CHARTS)
        for box in drawing.iter("{*}sp"):
            lines = ("".join(run.text or "" for run in line.iter("{*}t")) for line in box.iter("{*}p"))
            is_hidden = any(map(shapes.is_hidden, [box, *box.iterancestors("{*}grpSp")]))
            ask, outcome = (self._asker.left_out, "left out") if is_hidden else (self._asker.kept, "kept")
            spans.append(Span("\n".join(lines), ask("text-box", f"A text box in {self._place} was {outcome}")))
        return tuple(Paragraph((span,)) for span in spans)
