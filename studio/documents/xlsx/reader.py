"""Excel workbooks: `convert` gives their tables as displayed, and `inspect` all that they hold, seen or not."""

import hashlib
from collections.abc import Iterator
from itertools import chain, islice

from studio.documents.model.blocks import (
    MARKS,
    Block,
    Condition,
    Content,
    Either,
    Paragraph,
    Reading,
    Sheet,
    Span,
    When,
)
from studio.documents.model.coloured_cells import ROWS_JUDGED, Shade, note_colours, record_shading
from studio.documents.model.grids import MarkedText, cell_text, marked_text, with_tables_asked
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.inline import is_usable, with_heights_spelled
from studio.documents.model.merged_cells import check_size, look_of
from studio.documents.model.questions import INCLUDE, LEAVE_OUT, OBJECTS_LEFT_OUT, STRUCK_OUT, QuestionCollector
from studio.documents.model.symbols import in_unicode, tick_box
from studio.documents.office import shapes
from studio.documents.office.cell_values import LOCAL_DATES, OUT_OF_RANGE, displayed, typed_value
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.drawn_text import ShapeText, typed_text, written
from studio.documents.office.graphics import GRAPHICS, graphic_blocks, plotted_ranges
from studio.documents.office.relations import Element, R, kinds_of, related, relations, tree
from studio.documents.office.text import DRAWN_PARTS, all_text, unescaped
from studio.documents.xlsx.copied_data import CopiedData
from studio.documents.xlsx.formulas import StoredCell, area_of, column_letters, position_of
from studio.documents.xlsx.marks import CellMarks, Position
from studio.documents.xlsx.styles import CellStyle, FormattedString
from studio.documents.xlsx.workbook import SheetRow, Workbook, Worksheet, comments
from studio.progress import Progress
from studio.wording import counted, listed, shortened

NO_VALUE = "(not calculated)"
_PLAIN = CellStyle()
_WIDEST_SPACER = 4
"""In characters."""


def inspect(parts: OfficeParts) -> Iterator[Found]:
    """Every word of a workbook, and what is out of sight in it."""
    book, said, cells, names = Workbook(parts), [], list[str](), []
    # A passage has each row on one line.
    book.strings = [text if type(text) is FormattedString else " ".join(text.split()) for text in book.strings]
    for sheet in book.sheets():
        names.append(sheet.name)
        yield from _inspect_sheet(sheet, cells)
    copied = CopiedData(parts, names, cells)
    for part, kind in kinds_of(parts).items():
        if kind == "comments":
            said += [text for _, text in comments(tree(parts, part))]
        elif kind in DRAWN_PARTS:
            yield Passage(
                "a text box" if kind == "drawing" else "a chart or a diagram", all_text(root := tree(parts, part))
            )
            boxes = filter(shapes.is_hidden, root.iter("{*}sp"))
            if words := sum(
                len(typed_text(line).split()) for box in boxes for line in written(box) if not _is_control(box)
            ):
                yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} in a hidden text box")
            if any(map(shapes.is_hidden, root.iter("{*}graphicFrame"))):
                yield HiddenContent(HiddenKind.TEXT, "a hidden chart or diagram")
        else:
            yield from copied.inspect(part, kind)
    if said:
        yield Passage("a comment", "\n".join(said))
        yield HiddenContent(HiddenKind.COMMENTS, counted(len(said), "comment"))


def _is_control(box: Element) -> bool:
    """Whether a shape only stands for a form control, such as a tick box. Excel marks all of them as hidden."""
    return next(box.iter("{*}compatExt"), None) is not None


def _inspect_sheet(sheet: Worksheet, all_lines: list[str]) -> Iterator[Found]:
    lines, invisible, place = [], 0, f"sheet “{sheet.name}”"
    on_one_line = ("n",) if sheet.book.has_rich_text else ("n", "s")
    for _, cells, unseen, _ in sheet.rows(with_styles=False):
        values = [""] * max(cells)
        for column, (stored, cell_type, _) in cells.items():
            values[column - 1] = stored if cell_type in on_one_line else " ".join(stored.split())
        line = "\t".join(values)
        sheet.book.parts.allowance.spend(len(line))  # One string can fill a million cells.
        if line := line.rstrip("\t"):
            lines.append(line)
        invisible += len(unseen)
    all_lines += lines
    yield Passage(place, "\n".join(lines))
    yield Passage(place, "\n".join([*sheet.uncalculated.values(), *sheet.margins]))
    if covered := sheet.covers.hidden:
        yield HiddenContent(HiddenKind.TEXT, f"the words of {counted(len(covered), 'covered shape')} in {place}")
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
    sheets = list(Workbook(OfficeParts(data), progress).sheets())
    check_size(sum(sheet.xml.count(b"</v>") + sheet.xml.count(b"</is>") for sheet in sheets), 1, "The workbook")
    shown = {sheet.name for sheet in sheets if not sheet.is_hidden}
    return Content(sheets=tuple(_SheetConverter(sheet, shown, asker).convert(progress) for sheet in sheets))


class _SheetConverter:
    def __init__(self, sheet: Worksheet, shown_sheets: set[str], asker: QuestionCollector) -> None:
        self._sheet, self._shown_sheets, self._asker = sheet, shown_sheets, asker
        self._place = f"the sheet “{sheet.name}”"
        self._rows: dict[int, dict[int, str | Either]] = {}
        self._texts: dict[StoredCell, str] = {}

    def convert(self, progress: Progress) -> Sheet:
        sheet, total = self._sheet, self._sheet.xml.count(b"</row>")
        in_bold = {number for number, style in sheet.book.styles.cells.items() if style.font.is_bold}
        filled = {number: style.fill for number, style in sheet.book.styles.cells.items() if style.fill}
        stored, bold, fills, known = {}, {}, {}, self._texts.get
        for done, row in enumerate(sheet.rows()):
            if done % 500 == 0:
                progress(f"Reading the sheet {sheet.name}", done, total)
            stored[row.number] = cells = row.cells
            if row.invisible or row.styles or sheet.book.has_rich_text:
                self._rows[row.number] = {column: self._value(row, column) for column in cells}
            else:
                self._rows[row.number] = {at: known(cell) or self._value(row, at) for at, cell in cells.items()}
            if in_bold and (columns := [at for at, cell in cells.items() if cell[2] in in_bold]):
                bold[row.number] = frozenset(columns)
            if filled and len(own := {filled.get(cell[2]) for cell in cells.values()}) == 1 and (fill := own.pop()):
                fills[row.number] = fill
        progress(f"Finding the tables of the sheet {sheet.name}", 0, 0)
        self._add_marks(CellMarks(sheet, stored))
        self._mark_uncalculated()
        self._fill_merged()
        check_size(len(self._rows), len(set[int]().union(*self._rows.values())), "A sheet")
        if filled and not sheet.is_hidden:
            note_colours(self._shades(filled), self._place, self._asker)
            shaded = {number: fill for number, fill in filled.items() if look_of(fill)}
            record_shading(([shaded.get(cell[2]) for cell in row.values()] for row in stored.values()), self._asker)
        if not sheet.is_hidden and sheet.settings.find("{*}conditionalFormatting") is not None:
            self._asker.shading.add(True)  # A rule colours cells by what they hold.
        when, remarks = self._hidden_sheet() if sheet.is_hidden else ((), self._remarks())
        filtered = (area_of(cells.get("ref", "A1")) for cells in sheet.settings.iterfind("{*}autoFilter"))
        tables = (*sheet.tables, *(area._replace(bottom=max(area.bottom, area.top + 1)) for area in filtered))
        spacers = frozenset(sheet.columns_under(_WIDEST_SPACER))
        conditions = self._hidden_rows(), self._hidden_columns()
        return with_tables_asked(
            Sheet(sheet.name, self._rows, when, *conditions, remarks, tables, bold, spacers, fills), self._asker
        )

    def _shades(self, fills: dict[str, str]) -> Iterator[list[Shade]]:
        for number, styles in islice(self._sheet.styles_by_row(), ROWS_JUDGED):
            texts = self._rows.get(number, {})
            columns = range(1, max([0, *styles, *texts]) + 1)
            yield [Shade(bool(texts.get(at)), look_of(fills.get(styles.get(at, "0"), ""))) for at in columns]

    def _value(self, row: SheetRow, column: int) -> str | Either:
        stored, cell_type, style_number = cell = row.cells[column]
        style = row.styles.get(column) or self._sheet.book.styles.cells.get(style_number, _PLAIN)
        if column in row.invisible:
            return self._invisible(cell, style, f"{column_letters(column)}{row.number}")
        if column in row.styles or type(stored) is FormattedString:  # The same text may look otherwise in another cell.
            return self._text(stored, cell_type, style)
        if cell not in self._texts:
            self._texts[cell] = self._text(stored, cell_type, style)
        return self._texts[cell]

    def _invisible(self, cell: StoredCell, style: CellStyle, address: str) -> Either:
        stored, cell_type, _ = cell
        text, seen = self._text(stored, cell_type, style) or cell_text(str(typed_value(stored, cell_type))), ""
        if isinstance(stored, FormattedString) and not style.has_blank_section:
            rest = FormattedString(stored)
            rest.runs = [(" " if style.loses(font) else words, font) for words, font in stored.runs]
            seen = self._text(rest, cell_type, style)
        cause = "lies under a picture or a box" if style.is_covered else "is formatted to look empty"
        message = f"{'Part of cell' if seen else 'Cell'} {address} of {self._place} {cause}, and was left out."
        question = self._asker.ask(
            "hidden-cell", message, Reading(LEAVE_OUT.label, seen), Reading(INCLUDE.label, text), text
        )
        return Either(question, seen, text)

    def _text(self, stored: str, cell_type: str, style: CellStyle) -> str:
        """What a cell shows."""
        font = style.font
        if isinstance(stored, FormattedString):
            runs = [(text, own or font) for text, own in stored.runs]
            spans = [
                Span(in_unicode(t, own.name, self._asker), struck=own.is_struck, height=own.height) for t, own in runs
            ]
            return self._from_spans(spans)
        try:
            value = typed_value(unescaped(stored) if cell_type == "str" else stored, cell_type)
        except ValueError:
            value = stored
        if style.is_tick_box and cell_type == "b":
            return tick_box(value)
        text = displayed(value, style.number_format, self._sheet.book.counts_from_1904)
        if style.number_format in LOCAL_DATES:
            self._asker.note("date", "Dates that Excel shows in each computer’s own order now read year-month-day.")
        if cell_type == "e" or (text == OUT_OF_RANGE and cell_type == "n"):
            self._asker.note("error-value", f"Some cells of {self._place} show an error, {text}, and were kept so.")
        text = in_unicode(text, font.name, self._asker)
        if font.is_struck or font.height:
            return self._from_spans([Span(text, struck=font.is_struck, height=font.height)])
        return cell_text(text)

    def _from_spans(self, spans: list[Span]) -> str:
        spelled = with_heights_spelled(spans)
        struck = {span.struck for span in spelled if span.text.strip()}
        if True in struck:
            self._asker.note("struck-out", STRUCK_OUT)
        if struck == {True}:
            return f"{cell_text(''.join(span.text for span in spelled))} (struck out)"
        return marked_text(spelled)

    def _add_marks(self, marks: CellMarks) -> None:
        if any(overlay.is_unsure for overlay in self._sheet.overlays):
            message = f"A rule in {self._place} may strike out cells, and could not be worked out. Compare the two."
            self._asker.note("struck-out", message)
        with self._asker.reading("A link", f"in {self._place}"):
            for position, address in marks.links():
                self._link(position, address)
            for (row, column), link in marks.link_formulas():
                if link and link[1] and self._sheet.uncalculated.pop(f"{column_letters(column)}{row}", None):
                    self._rows.setdefault(row, {})[column] = cell_text(link[1])
                self._link((row, column), link[0] if link else "")
        with self._asker.reading("A tick box or an icon", f"in {self._place}"):
            for (row, column), mark in chain(marks.tick_boxes(), marks.icons()):
                cells = self._rows.setdefault(row, {})
                text = cells.get(column, "")
                if isinstance(text, Either) or text in ("", "TRUE", "FALSE"):  # A box is often linked to its own cell.
                    cells[column] = text._replace(cautious=mark) if isinstance(text, Either) else mark
                else:
                    cells[column] = f"{text} {mark}" if text[0] in MARKS else f"{mark} {text}"

    def _link(self, position: Position, address: str) -> None:
        cells = self._rows.get(position[0], {})
        if not isinstance(text := cells.get(position[1]), str) or not text or address.startswith("#"):
            return
        if is_usable(address):
            spans = text.spans if isinstance(text, MarkedText) else [Span(text)]
            cells[position[1]] = marked_text([span._replace(link=address) for span in spans])
        else:
            message = (
                f"Links in {self._place} whose web address is not known were kept as plain words. Say where they lead."
            )
            self._asker.note("link", message)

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
        for top, left, bottom, right in self._sheet.merged:
            if value := self._rows.get(top, {}).get(left):
                rows, columns = range(top, min(bottom, last_row) + 1), range(left, min(right, last_column) + 1)
                check_size(covered := covered + len(rows) * len(columns), 1, "A sheet")
                for row in (self._rows[number] for number in rows if number in self._rows):
                    row.update({column: value for column in columns if column not in unused})

    def _hidden_sheet(self) -> tuple[When, tuple[Block, ...]]:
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

    def _remarks(self) -> tuple[Block, ...]:
        """The page header and footer, comments, text boxes, charts and diagrams."""
        spans = [
            Span(text, self._asker.kept("page-header", f"A page header or footer of {self._place} was kept"))
            for text in filter(None, map(cell_text, self._sheet.margins))
        ]
        for address, text in comments(self._sheet.related_part("comments")):
            words = text.rpartition("\nComment:\n")[2].split()  # Excel puts a notice before a threaded comment.
            when = self._asker.left_out("comment", f"A comment in {self._place} was left out")
            spans.append(Span(f"Comment on {address}: {' '.join(words)}", when))
        blocks: list[Block] = [Paragraph((span,)) for span in spans]
        if next(self._sheet.settings.iter("{*}oleObject"), None) is not None:
            self._asker.note("object", OBJECTS_LEFT_OUT)
        for anchor in sorted(self._sheet.drawing, key=_corner):
            for shape in anchor.iter("{*}sp", "{*}pic", *GRAPHICS):
                with self._asker.reading("A shape", f"in {self._place}"):
                    blocks += self._drawn(shape)
        return tuple(blocks)

    def _drawn(self, shape: Element) -> list[Block]:
        parts, name = self._sheet.book.parts, local_name(shape)
        part = related(parts, self._sheet.part, "drawing")
        if name == "pic":
            self._asker.note("picture", "Pictures were left out.")
            return []
        if name == "sp":
            if _is_control(shape) or not written(shape):
                return []
            is_hidden = shapes.is_hidden(shape) or shape in self._sheet.covers.hidden
            ask, outcome = (self._asker.left_out, "left out") if is_hidden else (self._asker.kept, "kept")
            when = ask("text-box", f"A text box in {self._place} was {outcome}")
            return list(ShapeText(relations(parts, part), self._asker).paragraphs(shape, when))
        frames = shape.iterancestors("{*}graphicFrame")
        is_hidden = any(shapes.is_hidden(frame) or frame in self._sheet.covers.hidden for frame in frames)
        when = (
            self._asker.left_out("hidden-text", f"A hidden chart or diagram in {self._place} was left out")
            if is_hidden
            else ()
        )
        ranges = (
            plotted_ranges(tree(parts, relations(parts, part)[shape.get(f"{R}id", "")].target))
            if name == "chart"
            else []
        )
        sources = {cells.rpartition("!")[0].strip("('").replace("''", "'") for cells in ranges}
        if is_repeat := bool(sources) and sources <= self._shown_sheets:
            self._asker.note("chart", "A chart that draws the workbook’s own cells was left out, but for its title.")
        return graphic_blocks(parts, part, shape, self._asker, when, figures=not is_repeat)


def _corner(anchor: Element) -> list[int]:
    """The row and column at which a drawing starts."""
    places = (anchor.findtext(f"{{*}}from/{{*}}{axis}", "") for axis in ("row", "col"))
    return [int(place) if place.isdecimal() else 0 for place in places]
