"""The one walk through a workbook, for import and the privacy review: its cells and notes, and which are hidden."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from studio.documents.model.failures import DamagedError
from studio.documents.office import shapes
from studio.documents.office.containers import OfficeParts, elements, local_name
from studio.documents.office.relations import ON, Element, listed_in, related, relations, tree
from studio.documents.xlsx.styles import CellStyle, cell_styles

_ROW, _VALUE = (f"{{http://schemas.openxmlformats.org/spreadsheetml/2006/main}}{tag}" for tag in ("row", "v"))
"""Tags as nearly every workbook has them, which are quicker to compare than local names."""
_LAST_COLUMN = 16_384
_LOWEST_ROW, _NARROWEST_COLUMN = 1.0, 0.2
"""In points and in characters. Dragging one shut by hand can leave a pixel."""
_MARGIN_CODES = re.compile(r'(?:Page )?&P(?: of &N)?|&(?:"[^"]*"|K[0-9A-F+-]{6}|\d+|[A-Z])')

StoredCell = tuple[str, str, str]
"""A cell's value as the file has it, its type, and the number of its style. A named tuple is too slow to make."""


class SheetRow(NamedTuple):
    number: int
    cells: dict[int, StoredCell]
    """Those that have a value, by column. Rows and columns count from 1."""
    invisible: set[int]
    """The columns of the cells that are formatted to look empty."""


class Workbook:
    def __init__(self, parts: OfficeParts) -> None:
        self.parts, self._main = parts, related(parts, "", "officeDocument")
        index = tree(parts, self._main)
        if local_name(index) != "workbook":
            raise DamagedError("Not a workbook")
        self.is_strict = "purl.oclc.org" in str(index.tag)
        self.counts_from_1904 = any(about.get("date1904") in ON for about in index.iter("{*}workbookPr"))
        self.calculates_on_opening = any(about.get("fullCalcOnLoad") in ON for about in index.iter("{*}calcPr"))
        self.charts = {link.target for link in relations(parts, self._main).values() if link.kind == "chartsheet"}
        """The parts of the sheets that hold only a chart."""
        self.styles = cell_styles(tree(parts, related(parts, self._main, "styles")))
        strings = parts.elements(related(parts, self._main, "sharedStrings"), "si")
        self.strings = [_string(item).replace("x005F_", "") for item in strings]  # _x005F_ is an escaped underscore.

    def sheets(self) -> Iterator["Worksheet"]:
        for part, about in listed_in(self.parts, self._main, "sheet").items():
            yield Worksheet(self, part, about.get("name", ""), about.get("state", "visible") != "visible")


class Worksheet:
    """A sheet's cells are streamed by `rows`, which fills in the attributes that describe them as it goes."""

    def __init__(self, book: Workbook, part: str, name: str, is_hidden: bool) -> None:
        self.book, self.part, self.name, self.is_hidden = book, part, name, is_hidden
        self.xml = book.parts.read(part)
        self.hidden_rows: set[int] = set()
        self.hidden_columns: set[int] = set()
        self.hidden_rows_in_use: set[int] = set()
        self.hidden_columns_in_use: set[int] = set()
        """Those that hold more than spaces. Hiding any other row or column hides nothing."""
        self.merged: list[list[tuple[int, int]]] = []
        """The row and column of the first and the last cell of each range."""
        self.uncalculated: dict[str, str] = {}
        """The formulas that have no saved value, by their cell's address."""
        self.margins: list[str] = []
        """The page header and footer."""
        self._has_formulas = b"f>" in self.xml
        # A program that cannot calculate writes 0 for every formula, and asks Excel to work them out on opening.
        self._doubtful_zeros: dict[str, str] | None = {} if book.calculates_on_opening else None

    def rows(self, with_styles: bool = True) -> Iterator[SheetRow]:
        """The rows that have a value. It is quicker without styles, which are then read only if one could hide."""
        suspects = {number: style for number, style in self.book.styles.items() if style.may_hide}
        # A table's style or a conditional format may colour cells that have no fill of their own.
        is_painted = b"tablePart " in self.xml or b"cfRule " in self.xml
        number = 0
        for element in elements(self.xml, "row", "col", "mergeCell", "oddHeader", "oddFooter"):
            if element.tag == _ROW or (tag := local_name(element)) == "row":
                number = int(element.get(b"r", number + 1))
                if _is_hidden(element, b"ht", _LOWEST_ROW):
                    self.hidden_rows.add(number)
                if cells := self._cells(element, number, with_styles or bool(suspects)):
                    yield SheetRow(number, cells, _invisible(cells, suspects, is_painted) if suspects else set())
            elif tag == "mergeCell":
                corners = element.get("ref", "").split(":")
                self.merged.append([position_of(corners[0]), position_of(corners[-1])])
            elif tag != "col":
                self.margins.append(_MARGIN_CODES.sub(" ", element.text or "").replace("&&", "&"))
            elif _is_hidden(element, b"width", _NARROWEST_COLUMN):
                first, last = int(element.get("min", 1)), int(element.get("max", 1))
                self.hidden_columns.update(range(first, min(last, _LAST_COLUMN) + 1))
        self.uncalculated |= self._doubtful_zeros or {}
        for row, column in map(position_of, self.uncalculated):
            self._note_use(row, [column])

    def related_part(self, kind: str) -> Element:
        """The sheet's `comments` or `drawing`, which is empty if it has none."""
        return tree(self.book.parts, related(self.book.parts, self.part, kind))

    def boxed_text(self) -> list[str]:
        """What the sheet's text boxes say. A sheet may hold nothing else."""
        return [text for box in text_boxes(self.related_part("drawing")) if (text := "".join(box.pieces).strip())]

    def _note_use(self, row: int, columns: list[int]) -> None:
        self.hidden_columns_in_use |= self.hidden_columns.intersection(columns)
        if columns and row in self.hidden_rows:
            self.hidden_rows_in_use.add(row)

    def _cells(self, row: Element, number: int, with_styles: bool) -> dict[int, StoredCell]:
        """A row's values. This runs for every cell, and lxml finds an attribute sooner by its name in bytes."""
        cells, strings, column = {}, self.book.strings, 0
        children = row[:]
        has_no_gaps = children and _column_of(children[-1]) == len(children)  # This spares reading where each is.
        for cell in children:
            column = column + 1 if has_no_gaps else _column_of(cell) or column + 1
            if not (size := len(cell)):
                continue
            content, cell_type = cell[-1], cell.get(b"t", "n")
            style = cell.get(b"s", "0") if with_styles else "0"
            if cell_type == "inlineStr" and (len(content) or local_name(content) == "is"):
                cells[column] = _string(content), cell_type, style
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


def _invisible(cells: dict[int, StoredCell], suspects: dict[str, CellStyle], is_painted: bool) -> set[int]:
    styled = ((at, suspects[style], stored, kind) for at, (stored, kind, style) in cells.items() if style in suspects)
    return {at for at, style, stored, kind in styled if style.hides(stored, kind, is_painted)}


def _is_hidden(row_or_column: Element, measure: bytes, least: float) -> bool:
    return row_or_column.get(b"hidden") in ON or float(row_or_column.get(measure) or least) < least


def _string(item: Element) -> str:
    """The text of a shared or inline string, without the readings that Japanese Excel keeps beside it."""
    if len(item) == 1 and not len(plain := item[0]):
        return plain.text or ""
    return "".join([text.text or "" for text in chain(item.iterchildren("{*}t"), item.iterfind("{*}r/{*}t"))])


def _column_of(cell: Element) -> int:
    """A cell's column, or 0 if it does not say."""
    return _column_number(cell.get(b"r", "").rstrip("0123456789"))


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters[:3].upper())))


def column_letters(column: int) -> str:
    return column_letters((column - 1) // 26) + chr(65 + (column - 1) % 26) if column > 0 else ""


def position_of(address: str) -> tuple[int, int]:
    """The row and column of an address such as `B7`."""
    letters = address.rstrip("0123456789")
    return int(address[len(letters) :] or 0), _column_number(letters.replace("$", ""))


class TextBox(NamedTuple):
    pieces: list[str]
    """Its runs of text, with a newline before each paragraph and an empty piece for a break within one."""
    is_hidden: bool


def text_boxes(drawing: Element) -> Iterator[TextBox]:
    for box in drawing.iter("{*}sp"):
        pieces = ["\n" if local_name(e) == "p" else e.text or "" for e in box.iter("{*}p", "{*}t", "{*}br")]
        yield TextBox(pieces[1:], any(map(shapes.is_hidden, [box, *box.iterancestors("{*}grpSp")])))


def comments(part: Element) -> Iterator[tuple[str, str]]:
    """The address and text of each comment. A threaded one has a copy here, for older versions of Excel."""
    for comment in part.iter("{*}comment"):
        yield comment.get("ref", ""), "".join(run.text or "" for run in comment.iter("{*}t"))
