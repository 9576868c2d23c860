"""A PDF's page as its lines of text and its tables."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from pypdfium2 import PdfMatrix  # type: ignore[import-untyped]

from studio.documents.convert.pdf.fragments import PageText
from studio.documents.convert.pdf.model import Fragment, Line, PlacedTable, lines_of
from studio.documents.convert.pdf.ruled import ruled_table
from studio.documents.convert.pdf.rules import frames_on
from studio.documents.convert.pdf.tagged import Tags
from studio.documents.convert.pdf.unruled import unruled_tables
from studio.documents.inspection.pdf import annotations
from studio.documents.inspection.pdf_drawing import Drawing
from studio.documents.inspection.unseen.pdf import Sight, sight_of


@dataclass
class Page:
    fragments: list[Fragment]
    tables: dict[Fragment, PlacedTable]
    """Those that ruling lines or tags mark, by each of their fragments."""
    sight: Sight
    comments: list[str]
    fields: list[str]

    @property
    def lines(self) -> list[Line]:
        return list(lines_of(self.fragments))

    def passages(self) -> Iterator[PlacedTable | list[Line]]:
        """Tables and running text, in order. Ask once the page header is gone, which could pass for a row."""
        tables = dict(self.tables)
        for is_taken, fragments in groupby(self.fragments, self.tables.__contains__):
            if not is_taken:
                tables |= _by_fragment(PlacedTable(rows, is_certain=False) for rows in unruled_tables(list(fragments)))
        given: set[PlacedTable] = set()
        for table, fragments in groupby(self.fragments, tables.get):
            if not table:
                yield list(lines_of(fragments))
            elif table not in given:
                given.add(table)
                yield table


def read_page(page: Any) -> Page:
    text_page, drawing, tags = page.get_textpage(), Drawing(page), Tags(page)
    sight = sight_of(page, text_page, drawing)
    fragments = list(PageText(text_page, sight.unseen, drawing, tags.cells).fragments())
    text_page.close()
    tables = _ruled_tables(page, fragments)
    tables |= _by_fragment(tags.tables([fragment for fragment in fragments if fragment not in tables]))
    notes = list(annotations(page))
    comments, fields = ([text for kind, text in notes if kind == wanted] for wanted in ("comment", "field"))
    return Page(fragments, tables, sight, comments, fields)


def _ruled_tables(page: Any, fragments: list[Fragment]) -> dict[Fragment, PlacedTable]:
    angles = Counter(round(math.degrees(fragment.angle)) for fragment in fragments)
    turn = PdfMatrix().rotate(max(angles, key=angles.__getitem__, default=0))
    tables: dict[Fragment, PlacedTable] = {}
    for frame in frames_on(page, turn):
        if table := ruled_table(frame, [fragment for fragment in fragments if fragment not in tables], turn):
            tables |= _by_fragment([table])
    return tables


def _by_fragment(tables: Iterable[PlacedTable]) -> dict[Fragment, PlacedTable]:
    return {fragment: table for table in tables for row in table.rows for cell in row for fragment in cell}
