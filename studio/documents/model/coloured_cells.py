"""Notes a table that says something by colour alone, as a rota or a chart of who may do what does."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, islice
from typing import NamedTuple

from studio.documents.model.blocks import Block
from studio.documents.model.merged_cells import HEADER, MergedCell, spread
from studio.documents.model.questions import QuestionCollector, paragraphs_in

ROWS_JUDGED = 60


class Shade(NamedTuple):
    """How a cell looks."""

    has_text: bool = False
    fill: frozenset[str] = frozenset()


def note_colours(rows: Iterable[Sequence[Shade]], place: str, questions: QuestionCollector) -> None:
    """Stripes colour whole rows, and a form one column in one colour. Neither says anything."""
    worded = [row for row in islice(rows, ROWS_JUDGED) if any(cell.has_text for cell in row)]
    header, *body = list(dropwhile(lambda row: sum(cell.has_text for cell in row) < 2, worded)) or [()]
    own = [next(cell.fill for cell in row if cell.has_text) for row in body]
    columns: list[set[frozenset[str]]] = []
    for at in (at for at, cell in enumerate(header) if cell.has_text):
        cells = [(row[at] if at < len(row) else Shade(), fill) for row, fill in zip(body, own, strict=True)]
        if not any(cell.has_text for cell, _ in cells):
            columns.append({cell.fill if cell.fill != fill else frozenset() for cell, fill in cells})
    if any(len(fills) > 1 for fills in columns) and sum(bool(fill) for fills in columns for fill in fills) > 1:
        message = f"In {place}, some cells have only a colour, and now read as empty. Type in what each colour means."
        questions.note("colour", message)


def note_colours_in(
    rows: Sequence[Sequence[MergedCell[tuple[Block, ...]]]], place: str, questions: QuestionCollector
) -> None:
    """The same for a table of paragraphs."""
    if not any(cell.look for row in rows[1:ROWS_JUDGED] for cell in row):
        return

    def shade(cell: MergedCell[tuple[Block, ...]]) -> MergedCell[Shade]:
        has_text = any(span.text.strip() for paragraph in paragraphs_in(cell.content) for span in paragraph.spans)
        return MergedCell(Shade(has_text, cell.look - {HEADER}), cell.columns, cell.rows)

    note_colours(spread([list(map(shade, row)) for row in rows[:ROWS_JUDGED]], Shade()), place, questions)
