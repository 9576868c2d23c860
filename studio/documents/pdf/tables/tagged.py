"""Tables that a PDF's tags describe. Word, LibreOffice and browsers write those for screen readers."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import pypdfium2.raw as pdfium  # type: ignore[import-untyped]

from studio.documents.model.merged_cells import MergedCell, spread
from studio.documents.pdf.layout import Cell, Fragment, PlacedTable, is_page_layout
from studio.documents.pdf.tables.columns import are_side_by_side, in_columns

_DEEPEST = 60
_WIDEST_SPAN = 100
_HEADINGS = {"H", "H1", "H2", "H3", "H4", "H5", "H6"}


class Tags:
    def __init__(self, page: Any) -> None:
        self.cells: dict[int, int] = {}
        """The number of a cell, by the id of each piece of marked content in it."""
        self.headings: set[int] = set()
        """The ids of the marked content in headings."""
        self._numbers = count()
        self._tables: list[list[list[MergedCell[int]]]] = []
        if tree := pdfium.FPDF_StructTree_GetForPage(page.raw):
            for at in range(pdfium.FPDF_StructTree_CountChildren(tree)):
                for kind, element in _within(pdfium.FPDF_StructTree_GetChildAtIndex(tree, at), {"Table", *_HEADINGS}):
                    if kind in _HEADINGS:
                        self.headings.update(_content_ids(element))
                    else:
                        rows = _within(element, {"TR"})
                        self._tables.append([list(map(self._cell, _children(row))) for _, row in rows])
            pdfium.FPDF_StructTree_Close(tree)

    def _cell(self, element: Any) -> MergedCell[int]:
        """A cell's number and spans. PDFium gives no element for a cell with nothing on this page."""
        number = next(self._numbers)
        self.cells.update(dict.fromkeys(_content_ids(element), number))
        return MergedCell(number, _span(element, b"ColSpan"), _span(element, b"RowSpan"))

    def tables(self, fragments: Sequence[Fragment]) -> Iterator[PlacedTable]:
        held: defaultdict[int | None, Cell] = defaultdict(list)
        for fragment in fragments:
            held[fragment.tag].append(fragment)
        for table in self._tables:
            filled = [[held[cell.content] for cell in row if held[cell.content]] for row in table]
            if any(len(row) > 1 for row in filled) and not is_page_layout(filled):
                rows = [[held[number] for number in row] for row in spread(table, -1)]
                # Some programs leave out empty cells, or do not say which are merged.
                if len(set(map(len, rows))) == 1 and are_side_by_side(rows):
                    yield PlacedTable(rows, is_certain=True)
                else:
                    yield PlacedTable(in_columns([row for row in filled if row]), is_certain=False)


def _children(element: Any) -> list[Any]:
    total = pdfium.FPDF_StructElement_CountChildren(element)
    return [pdfium.FPDF_StructElement_GetChildAtIndex(element, at) for at in range(total)]


def _within(element: Any, kinds: set[str], depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The outermost elements of those kinds, each after its kind."""
    name = ctypes.create_string_buffer(32)
    pdfium.FPDF_StructElement_GetType(element, name, len(name))
    if (kind := name.raw.decode("utf-16-le", "replace").rstrip("\0")) in kinds:
        yield kind, element
    elif depth < _DEEPEST:
        for child in filter(None, _children(element)):
            yield from _within(child, kinds, depth + 1)


def _content_ids(element: Any, depth: int = 0) -> Iterator[int]:
    for at, child in enumerate(_children(element)):
        if child and depth < _DEEPEST:
            yield from _content_ids(child, depth + 1)
        elif (content := pdfium.FPDF_StructElement_GetChildMarkedContentID(element, at)) >= 0:
            yield content


def _span(cell: Any, name: bytes) -> int:
    for at in range(pdfium.FPDF_StructElement_GetAttributeCount(cell)):
        value = pdfium.FPDF_StructElement_Attr_GetValue(pdfium.FPDF_StructElement_GetAttributeAtIndex(cell, at), name)
        if pdfium.FPDF_StructElement_Attr_GetNumberValue(value, span := ctypes.c_float()):
            return int(min(span.value, _WIDEST_SPAN))
    return 1
