"""The one walk through a workbook, for import and the privacy review: its cells and notes, and which are hidden."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from lxml import etree

from studio.documents.model.blocks import Area
from studio.documents.model.failures import DamagedError
from studio.documents.model.merged_cells import MOST_COLUMNS
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.drawn_text import setting, typed_text, written
from studio.documents.office.relations import (
    ON,
    Element,
    listed_in,
    parsed,
    related,
    relations,
    tree,
    with_one_alternative,
)
from studio.documents.office.text import unescaped
from studio.documents.xlsx.covers import Covers
from studio.documents.xlsx.formulas import LAST_COLUMN, StoredCell, area_of, column_letters, column_number, position_of
from studio.documents.xlsx.overlays import Overlay, Overlays, conditional_formats, table_colours
from studio.documents.xlsx.styles import CellStyle, FormattedString, StyleSheet
from studio.progress import Progress, silently

_VALUE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}v"
"""The tag as nearly every workbook has it, which is quicker to compare than a local name."""
_PIECE = 32_768
_LOWEST_ROW, _NARROWEST_COLUMN = 1.0, 0.2
"""In points and in characters. Dragging one shut by hand can leave a pixel."""
_MARGIN_CODES = re.compile(r'(?:Page )?&P(?: of &N)?|&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[A-Z])')


class SheetRow(NamedTuple):
    number: int
    cells: dict[int, StoredCell]
    """Those that have a value, by column. Rows and columns count from 1."""
    invisible: set[int]
    """The columns of the cells that are formatted to look empty, or to lack some of their words."""
    styles: dict[int, CellStyle]
    """Those that differ from the cell's own, by column."""


class Workbook:
    def __init__(self, parts: OfficeParts, progress: Progress = silently) -> None:
        self.parts, self._main = parts, related(parts, "", "officeDocument")
        index = tree(parts, self._main)
        if local_name(index) != "workbook":
            raise DamagedError("Not a workbook")
        self.counts_from_1904 = any(about.get("date1904") in ON for about in index.iter("{*}workbookPr"))
        self.calculates_on_opening = any(about.get("fullCalcOnLoad") in ON for about in index.iter("{*}calcPr"))
        self.styles = StyleSheet(*(tree(parts, related(parts, self._main, kind)) for kind in ("styles", "theme")))
        self.has_rich_text = False
        self.strings: list[str] = []
        for item in parts.elements(related(parts, self._main, "sharedStrings"), "si"):
            if len(self.strings) % 20_000 == 0:
                progress("Reading the workbook", 0, 0)
            self.strings.append(self.text_of(item))

    def text_of(self, item: Element) -> str:
        """A shared or inline string, without the readings that Japanese Excel keeps beside it."""
        if len(item) == 1 and not len(plain := item[0]):
            return unescaped(text) if "_x" in (text := plain.text or "") else text
        texts = (text for child in item.iterchildren("{*}t", "{*}r") for text in child.iter("{*}t"))
        runs = [(unescaped(text.text or ""), next(text.itersiblings("{*}rPr", preceding=True), None)) for text in texts]
        rich, self.has_rich_text = FormattedString("".join(text for text, _ in runs)), True
        rich.runs = [(text, None if font is None else self.styles.font(font)) for text, font in runs]
        return rich

    def sheets(self) -> Iterator["Worksheet"]:
        for part, about in listed_in(self.parts, self._main, "sheet").items():
            yield Worksheet(self, part, about.get("name", ""), about.get("state", "visible") != "visible")


class Worksheet:
    """A sheet's cells are streamed by `rows`, which fills in the attributes that describe them as it goes."""

    def __init__(self, book: Workbook, part: str, name: str, is_hidden: bool) -> None:
        self.book, self.part, self.name, self.is_hidden = book, part, name, is_hidden
        self.xml = book.parts.read(part)
        self.settings = parsed(_without_cells(self.xml))
        self.hidden_rows: set[int] = set()
        self.hidden_columns = self.columns_under(_NARROWEST_COLUMN)
        self.hidden_rows_in_use: set[int] = set()
        self.hidden_columns_in_use: set[int] = set()
        """Those that hold more than spaces. Hiding any other row or column hides nothing."""
        self.uncalculated: dict[str, str] = {}
        """The formulas that have no saved value, by their cell's address."""
        self._has_formulas = b"f>" in self.xml
        # A program that cannot calculate writes 0 for every formula, and asks Excel to work them out on opening.
        self._doubtful_zeros: dict[str, str] | None = {} if book.calculates_on_opening else None

    @property
    def merged(self) -> list[Area]:
        return [area_of(cells.get("ref", "A1")) for cells in self.settings.iter("{*}mergeCell")]

    @property
    def margins(self) -> list[str]:
        """The page header and footer."""
        texts = (margin.text or "" for margin in self.settings.iter("{*}oddHeader", "{*}oddFooter"))
        return [_MARGIN_CODES.sub(" ", unescaped(text)).replace("&&", "&") for text in texts]

    @cached_property
    def tables(self) -> dict[Area, str]:
        """The areas that are formatted as tables, each with the name of its style."""
        links = relations(self.book.parts, self.part).values()
        tables = [tree(self.book.parts, link.target) for link in links if link.kind == "table"]
        return {
            area_of(cells): setting(table.iterfind("{*}tableStyleInfo"), "name")
            for table in tables
            if (cells := table.get("ref"))
        }

    @cached_property
    def drawing(self) -> Element:
        return with_one_alternative(self.related_part("drawing"))

    @cached_property
    def overlays(self) -> list[Overlay]:
        """Tables and most conditional formats matter only where they may bring hidden text to light."""
        may_hide = any(style.may_hide for style in self.book.styles.cells.values()) or self._has_rich_text
        tables = table_colours(self.tables) if may_hide else ()
        formats = conditional_formats(self.settings, self.book.styles, may_hide)
        covered = self.covers.overlays(self.name, self.merged, self.book.styles.cells) if len(self.drawing) else ()
        return [*tables, *formats, *covered]

    @cached_property
    def covers(self) -> Covers:
        parts = self.book.parts
        return Covers(parts, related(parts, self.part, "drawing"), self.drawing, self.settings, self.xml)

    @cached_property
    def _has_rich_text(self) -> bool:
        return self.book.has_rich_text or b"rPr>" in self.xml

    def columns_under(self, width: float) -> set[int]:
        """The columns that are hidden, or narrower than so many characters."""
        narrow = (column for column in self.settings.iter("{*}col") if _is_hidden(column, b"width", width))
        return {at for c in narrow for at in range(int(c.get("min", 1)), min(int(c.get("max", 1)), LAST_COLUMN) + 1)}

    def rows(self, with_styles: bool = True) -> Iterator[SheetRow]:
        """The rows that have a value. It is quicker without styles, which are then read only if one could hide."""
        styles, has_rich_text = self.book.styles.cells, self._has_rich_text
        suspects = {number for number, style in styles.items() if style.may_hide}
        overlays = Overlays(self.overlays, styles) if self.overlays else None
        may_hide, number = bool(suspects or overlays or has_rich_text), 0
        for element in _row_elements(self.xml):
            number = int(element.get(b"r", number + 1))
            if _is_hidden(element, b"ht", _LOWEST_ROW):
                self.hidden_rows.add(number)
            if not (cells := self._cells(element, number, with_styles or may_hide)):
                continue
            changed, invisible = overlays.changed_styles(number, cells) if overlays else {}, set()
            for column, (stored, cell_type, style) in cells.items() if may_hide else ():
                is_suspect = style in suspects or column in changed or type(stored) is FormattedString
                if is_suspect and (changed.get(column) or styles.get(style, CellStyle())).hides(stored, cell_type):
                    invisible.add(column)
            yield SheetRow(number, cells, invisible, changed)
        self.uncalculated |= self._doubtful_zeros or {}
        for row, column in map(position_of, self.uncalculated):
            self._note_use(row, [column])

    def styles_by_row(self) -> Iterator[tuple[int, dict[int, str]]]:
        """Each row's number, with the styles of all its cells, even the empty ones."""
        for number, row in enumerate(_row_elements(self.xml), 1):
            styles = {_column_of(cell) or at: cell.get(b"s", "0") for at, cell in enumerate(row[:MOST_COLUMNS], 1)}
            yield int(row.get(b"r", number)), styles

    def related_part(self, kind: str) -> Element:
        """The sheet's `comments` or `drawing`, which is empty if it has none."""
        return tree(self.book.parts, related(self.book.parts, self.part, kind))

    def boxed_text(self) -> list[str]:
        """What the sheet's text boxes say. A sheet may hold nothing else."""
        return [
            text for box in self.drawing.iter("{*}sp") if (text := "\n".join(map(typed_text, written(box))).strip())
        ]

    def _note_use(self, row: int, columns: list[int]) -> None:
        self.hidden_columns_in_use |= self.hidden_columns.intersection(columns)
        if columns and row in self.hidden_rows:
            self.hidden_rows_in_use.add(row)

    def _cells(self, row: Element, number: int, with_styles: bool) -> dict[int, StoredCell]:
        """A row's values. This runs for every cell, and lxml finds an attribute sooner by its name in bytes."""
        cells, strings, column = {}, self.book.strings, 0
        children = row[:]
        # This spares reading where each is.
        has_no_gaps = children and children[-1].get(b"r") == f"{column_letters(len(children))}{number}"
        for cell in children:
            column = column + 1 if has_no_gaps else _column_of(cell) or column + 1
            if not (size := len(cell)):
                continue
            content, cell_type = cell[-1], cell.get(b"t", "n")
            style = cell.get(b"s", "0") if with_styles else "0"
            if cell_type == "inlineStr" and (len(content) or local_name(content) == "is"):
                cells[column] = self.book.text_of(content), cell_type, style
                continue
            stored = content.text
            is_value = stored and (content.tag == _VALUE if size > 1 or self._has_formulas else True)
            if not is_value or (size > 1 and self._doubtful_zeros is not None):
                stored = self._result(cell, number, column)
            if stored:
                cells[column] = strings[int(stored)] if cell_type == "s" else stored, cell_type, style
        if self.hidden_columns or number in self.hidden_rows:
            self._note_use(number, [column for column, (stored, _, _) in cells.items() if stored.strip()])
        return cells

    def _result(self, cell: Element, row: int, column: int) -> str | None:
        """The saved value of a cell that may have a formula, which is noted if it was never calculated."""
        texts = {local_name(child): child.text or "" for child in cell}
        stored, address = texts.get("v"), f"{column_letters(column)}{row}"
        if "f" not in texts:
            return stored
        if stored is None or (not stored and cell.get("t") != "str"):
            self.uncalculated[address] = texts["f"]
        elif stored != "0":
            self._doubtful_zeros = None
        elif self._doubtful_zeros is not None:
            self._doubtful_zeros[address] = texts["f"]
        return stored


def _row_elements(xml: bytes) -> Iterator[Element]:
    """Parses a piece at a time and drops its rows together, which is a quarter quicker than `iterparse`."""
    parser = etree.XMLPullParser(("start",), tag="{*}sheetData", resolve_entities=False, remove_comments=True)
    holders: list[Element] = []
    for start in range(0, len(xml), _PIECE):
        parser.feed(xml[start : start + _PIECE])
        holders += [element for _, element in parser.read_events()]
        for holder in holders[:1]:
            yield from holder[:-1]  # The last may be unfinished.
            del holder[:-1]
    parser.close()
    yield from (row for holder in holders[:1] for row in holder)


def _without_cells(xml: bytes) -> bytes:
    """A sheet's XML with only what comes before and after its cells, which must be known before they are read."""
    first, last = xml.find(b"sheetData>"), xml.rfind(b"sheetData>")
    return xml[: xml.find(b">", first) + 1] + xml[xml.rfind(b"<", 0, last) :] if first < last else xml


def _is_hidden(row_or_column: Element, measure: bytes, least: float) -> bool:
    return row_or_column.get(b"hidden") in ON or float(row_or_column.get(measure) or least) < least


def _column_of(cell: Element) -> int:
    """A cell's column, or 0 if it does not say."""
    return column_number(cell.get(b"r", "").rstrip("0123456789"))


def comments(part: Element) -> Iterator[tuple[str, str]]:
    """The address and text of each comment. A threaded one has a copy here, for older versions of Excel."""
    for comment in part.iter("{*}comment"):
        yield comment.get("ref", ""), "".join(run.text or "" for run in comment.iter("{*}t"))
