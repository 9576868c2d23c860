"""Tables that were typed with tabs. As plain lines, a value could not be told from its neighbour or an empty cell."""

import re
from collections.abc import Iterable, Iterator

from studio.documents.model.blocks import Block, Paragraph, Row, Span, Table, plain_text
from studio.documents.model.questions import QuestionCollector
from studio.wording import shortened


class _Tab(str):
    """A space that was typed as a tab."""


TAB = _Tab(" ")
_FEWEST_COLUMNS = 3
"""Two read well enough as a line, and are mostly a number and its clause."""
_MARKER = re.compile(r"\W|\(?(?:\d+(?:\.\d+)+\.?|(?:\d+|[a-z]|[ivx]+)[.)])")

_Cells = list[list[Span]]


def with_tabbed_tables(blocks: Iterable[Block], questions: QuestionCollector) -> Iterator[Block]:
    """The blocks, with a table for each run of such lines. Empty lines between them part nothing."""
    run: list[Paragraph] = []
    for block in blocks:
        if isinstance(block, Paragraph) and (_is_row(block) or (run and not block.spans and not block.ends)):
            run.append(block)
            continue
        if run:
            yield from _as_table(run, questions)
            run = []
        yield block
    yield from _as_table(run, questions)


def _is_row(paragraph: Paragraph) -> bool:
    if not (tabs := [span for span in paragraph.spans if span.text is TAB]):
        return False
    if paragraph.heading or paragraph.item or paragraph.ends or any(tab.when for tab in tabs):
        return False
    texts = [text for cell in _cells(paragraph) if (text := plain_text(cell).strip())]
    is_form = any(text.endswith(":") for text in texts[1:])
    return len(texts) > 1 and not is_form and not _MARKER.fullmatch(texts[0]) and not any("\n" in t for t in texts)


def _cells(paragraph: Paragraph) -> _Cells:
    cells: _Cells = [[]]
    for span in paragraph.spans:
        if span.text is TAB:
            cells.append([])
        elif cells[-1] or span.text.strip():
            cells[-1].append(span)
    return cells


def _as_table(lines: list[Paragraph], questions: QuestionCollector) -> Iterable[Block]:
    typed = [_cells(line) for line in lines if line.spans]
    filled = [list(filter(None, cells)) for cells in typed]
    width = max(map(len, filled), default=0)
    if len(typed) < 2 or width < _FEWEST_COLUMNS:
        return lines
    if all(len(cells) == width for cells in filled):  # However many tabs it took to reach each column.
        rows = filled
    else:
        columns = [at for at in range(max(map(len, typed))) if any(any(cells[at : at + 1]) for cells in typed)]
        if len(columns) > width:
            start = shortened(" ".join(plain_text(lines[0].spans).split()))
            message = (
                f"The columns at “{start}” are lined up with tabs, and could not be told apart. Make them a table."
            )
            questions.note("table", message, start)
            return lines
        rows = [[cells[at] if at < len(cells) else [] for at in columns] for cells in typed]
    return [Table(tuple(Row(tuple((Paragraph(tuple(cell)),) for cell in cells)) for cells in rows))]
