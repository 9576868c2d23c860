"""A PDF's page as its lines of text and its tables."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from pypdfium2 import PdfMatrix  # type: ignore[import-untyped]

from studio.documents.pdf.document import Annotation, OpenPage
from studio.documents.pdf.drawing import Drawing
from studio.documents.pdf.fragments import PageText
from studio.documents.pdf.hidden import Visibility
from studio.documents.pdf.layout import Fragment, PlacedTable, TextLine, lines_of
from studio.documents.pdf.tables.ruled import frames_on, ruled_table
from studio.documents.pdf.tables.tagged import Tags
from studio.documents.pdf.tables.unruled import unruled_tables


@dataclass
class Page:
    fragments: list[Fragment]
    tables: dict[Fragment, PlacedTable]
    """The tables that ruling lines or tags mark, by each of their fragments."""
    visibility: Visibility
    annotations: list[Annotation]

    @property
    def lines(self) -> list[TextLine]:
        return list(lines_of(self.fragments))

    def passages(self) -> Iterator[PlacedTable | list[TextLine]]:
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


def read_page(source: OpenPage) -> Page:
    tags = Tags(source.page)
    fragments = list(PageText(source.text_page, source.visibility.unseen, source.drawing, tags.cells).fragments())
    tables = _ruled_tables(source.drawing, fragments)
    tables |= _by_fragment(tags.tables([fragment for fragment in fragments if fragment not in tables]))
    return Page(fragments, tables, source.visibility, source.annotations)


def _ruled_tables(drawing: Drawing, fragments: list[Fragment]) -> dict[Fragment, PlacedTable]:
    angles = Counter(round(math.degrees(fragment.angle)) for fragment in fragments)
    turn = PdfMatrix().rotate(max(angles, key=angles.__getitem__, default=0))
    tables: dict[Fragment, PlacedTable] = {}
    for frame in frames_on(drawing, turn):
        if table := ruled_table(frame, [fragment for fragment in fragments if fragment not in tables], turn):
            tables |= _by_fragment([table])
    return tables


def _by_fragment(tables: Iterable[PlacedTable]) -> dict[Fragment, PlacedTable]:
    return {fragment: table for table in tables for row in table.rows for cell in row for fragment in cell}
