"""Excel workbooks: every cell as text, and the sheets, rows and columns that are out of sight."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, compress, count

from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.office import shapes
from studio.documents.office.containers import OfficeParts, elements, local_name
from studio.documents.office.inspection import text_of
from studio.documents.office.relations import Element, listed_in, related, tree
from studio.documents.xlsx.hidden import CellFormats, is_hidden, is_painted
from studio.wording import counted, listed

_COMMENTS = re.compile(r"xl/(?:comments/)?comments?\d*\.xml")
_DRAWING = re.compile(r"xl/drawings/[^/]+\.xml")
_COPIED_DATA = re.compile(r"xl/(?:connections|pivotCache/[^/]+|externalLinks/[^/]+)\.xml")


def in_workbook(parts: OfficeParts, main: str) -> Iterator[Found]:
    shared = [_string(item) for item in parts.elements(related(parts, main, "sharedStrings"), "si")]
    looks = CellFormats(tree(parts, related(parts, main, "styles")))
    for name, sheet in listed_in(parts, main, "sheet").items():
        title = f"“{sheet.get('name', '')}”"
        text, hidden = _read_sheet(parts, name, shared, looks)
        yield Passage(f"sheet {title}", text)
        if text and sheet.get("state", "visible") != "visible":
            yield HiddenContent(HiddenKind.CELLS, f"the hidden sheet {title}")
        elif hidden:
            yield HiddenContent(HiddenKind.CELLS, f"{listed(hidden)} in sheet {title}")
    comments: list[str] = []
    for name in parts.names:
        if _COMMENTS.fullmatch(name):  # A threaded comment has a copy here, for older versions of Excel.
            comments += ["".join(comment.itertext()) for comment in parts.elements(name, "comment")]
        elif _DRAWING.fullmatch(name):
            yield Passage("a text box", text_of(parts, name, Counter()))
            if words := shapes.hidden_words(tree(parts, name)):
                yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} in a hidden text box")
        elif _COPIED_DATA.fullmatch(name):
            values = (v.get("v") or v.get("connection") or v.text or "" for v in parts.elements(name, "s", "v", "dbPr"))
            yield Passage("the data behind a pivot table or a link", "\n".join(values))
    if comments:
        yield Passage("a comment", "\n".join(comments))
        yield HiddenContent(HiddenKind.COMMENTS, counted(len(comments), "comment"))


def _string(item: Element) -> str:
    """On one line, and without the readings that Japanese Excel keeps beside the text."""
    if len(item) == 1 and (plain := item[0].text) and not len(item[0]):
        return " ".join(plain.split())
    texts = chain(item.iterchildren("{*}t"), item.iterfind("{*}r/{*}t"))
    return " ".join("".join([text.text or "" for text in texts]).split())


def _read_sheet(parts: OfficeParts, name: str, shared: list[str], looks: CellFormats) -> tuple[str, list[str]]:
    """Its text, and what is hidden in it. Hidden rows and columns count only if they hold something."""
    xml = parts.read(name)
    lines, hidden_rows, hidden_cells, painted = [], 0, 0, is_painted(xml)
    hidden_ranges: list[range] = []
    used: set[int] = set()
    for element in elements(xml, "row", "col"):
        if local_name(element) == "col":
            if is_hidden(element):
                hidden_ranges.append(range(int(element.get("min", 1)), int(element.get("max", 1)) + 1))
        elif any(values := _by_column(element, shared)):
            parts.allowance.spend(len(values) + sum(map(len, values)))  # One string can fill a million cells.
            lines.append("\t".join(values).rstrip("\t"))
            used.update(compress(count(1), values) if hidden_ranges else ())
            hidden_rows += is_hidden(element)
            hidden_cells += _invisible_cells(element, shared, looks, painted) if looks.suspects else 0
    columns = sum(any(column in hidden for hidden in hidden_ranges) for column in used)
    counts = {"hidden row": hidden_rows, "hidden column": columns, "invisible cell": hidden_cells}
    return "\n".join(lines), [counted(number, noun) for noun, number in counts.items() if number]


def _invisible_cells(row: Element, shared: list[str], looks: CellFormats, painted: bool) -> int:
    found = 0
    for cell in row:
        if (style := int(cell.get("s", 0))) in looks.suspects and (value := _value(cell, shared)):
            found += looks.hides(style, float(value) if cell.get("t", "n") == "n" else value, painted)
    return found


def _value(cell: Element, shared: list[str]) -> str:
    if not len(cell):
        return ""
    last, kind = cell[-1], cell.get("t")
    value = _string(last) if kind == "inlineStr" else last.text or ""
    return shared[int(value)] if value and kind == "s" else value


def _by_column(row: Element, shared: list[str]) -> list[str]:
    """Most rows have no gaps, which spares reading where each cell is."""
    values = [_value(cell, shared) for cell in row]
    if not values or _column_of(row[-1]) == len(values):
        return values
    placed, column = {}, 0
    for cell, value in zip(row, values, strict=True):
        column = _column_of(cell) or column + 1
        if value:
            placed[column] = value
    return [placed.get(column, "") for column in range(1, max(placed, default=0) + 1)]


def _column_of(cell: Element) -> int:
    """Zero if the cell does not say."""
    return _column_number(cell.get("r", "").rstrip("0123456789"))


@lru_cache(maxsize=1024)
def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters[:3].upper())))
