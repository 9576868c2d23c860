"""Tables that were typed with tabs. As plain lines, a value could not be told from its neighbour or an empty cell."""

import re
from collections.abc import Iterable, Iterator

from studio.documents.model.blocks import Block, Paragraph, Row, Span, Table, plain_text
from studio.documents.model.headers import FIGURE, are_labels
from studio.documents.model.questions import QuestionCollector
from studio.wording import shortened


class _Tab(str):
    """A space that was typed as a tab."""


TAB = _Tab(" ")
_FEWEST_COLUMNS = 3
"""Two read well enough as a line, and are mostly a number and its clause."""
_MARKER = re.compile(r"\W|\(?(?:\d+(?:\.\d+)+\.?|(?:\d+|[a-z]|[ivx]+)[.)])")
_ON_A_FORM = re.compile(r":$|___|[☐☑☒□]\s*\w")
_SHORT_LINE = re.compile(r".{0,40}[^.]")
_DIGITS = re.compile(r"\d[\d.,]*")
_OVERRUN = 10
"""A text with so many more letters than the others in its column may have passed a tab stop."""

_Cells = list[list[Span]]


def with_tabbed_tables(blocks: Iterable[Block], questions: QuestionCollector) -> Iterator[Block]:
    """The blocks, with a table for each run of such lines. Empty lines between them part nothing."""
    run: list[Paragraph] = []
    between: list[Paragraph] = []
    for block in blocks:
        line = block if isinstance(block, Paragraph) and not (block.heading or block.item or block.ends) else None
        if line and run and _may_lie_between(line, between):
            between.append(line)
            continue
        if run and not (line and _is_row(line, run) and (len(run) == 1 or _goes_on(line, between))):
            yield from (*_as_table(run, questions), *between)
            run, between = [], []
        if line and _is_row(line, run):
            run += [*between, line]
            between = []
        else:
            yield block
    yield from (*_as_table(run, questions), *between)


def _is_row(line: Paragraph, above: list[Paragraph]) -> bool:
    if not (tabs := [span for span in line.spans if span.text is TAB]) or any(tab.when for tab in tabs):
        return False
    if len(texts := _texts(_cells(line))) < 2 or any("\n" in text for text in texts):
        return False
    if not above:
        is_form = any(map(_ON_A_FORM.search, texts)) and not all(text.endswith(":") for text in texts)
        return not is_form and not _MARKER.fullmatch(texts[0])
    if any(map(_ON_A_FORM.search, texts[1:])):
        return False
    # A numbered clause may follow a table, so rows are numbered only if the first is.
    first = next((_texts(_cells(row)) for row in above[1:3] if row.spans), None)
    is_numbered = _MARKER.fullmatch("".join(first[:1])) if first else len(texts) == len(_texts(_cells(above[0])))
    return bool(is_numbered) or not _MARKER.fullmatch(texts[0])


def _may_lie_between(line: Paragraph, before: list[Paragraph]) -> bool:
    """Whether it is empty, or could be the title of some rows or the second line of a cell."""
    if not (texts := _texts(_cells(line))):
        return not line.spans
    is_plain = not any(span.when for span in line.spans) and sum(bool(each.spans) for each in before) < 3
    return is_plain and len(texts) == 1 and bool(_SHORT_LINE.fullmatch(texts[0]))


def _goes_on(row: Paragraph, between: list[Paragraph]) -> bool:
    """After a title, a row of labels starts another table."""
    return not any(_cells(line)[0] for line in between) or not are_labels(_texts(_cells(row)))


def _texts(cells: _Cells) -> list[str]:
    return [text for cell in cells if (text := plain_text(cell).strip())]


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
    if len(typed) < 2:
        return lines
    has_empty_corner = not typed[0][0] and all(cells[0] for cells in typed[1:])
    if (width := max(len(filled[0]) + has_empty_corner, *map(len, filled))) < _FEWEST_COLUMNS:
        return lines
    if all(len(row) == width or len(cells) == 1 for row, cells in zip(filled, typed, strict=True)):
        if _opens_with_values(filled):
            return lines
        rows = [row + [[]] * (width - len(row)) for row in filled]  # However many tabs it took to reach each column.
    else:
        columns = [at for at in range(max(map(len, typed))) if any(any(cells[at : at + 1]) for cells in typed)]
        rows = [[cells[at] if at < len(cells) else [] for at in columns] for cells in typed]
        if len(columns) > width or not rows[0][-1] or _has_overrun(rows):
            start = shortened(" ".join(plain_text(lines[0].spans).split()))
            message = (
                f"The columns at “{start}” are lined up with tabs, and could not be told apart. Make them a table."
            )
            questions.note("table", message, start)
            return lines
    return [Table(tuple(Row(tuple((Paragraph(tuple(cell)),) for cell in cells)) for cells in rows))]


def _opens_with_values(rows: list[_Cells]) -> bool:
    """Whether the first row has a figure like one below it. Such lines have no header, and read well as they are."""
    first, *others = map(_texts, rows)
    forms = {(at, _DIGITS.sub("0", text)) for row in others for at, text in enumerate(row)}
    figures = {(at, _DIGITS.sub("0", text)) for at, text in enumerate(first) if FIGURE.fullmatch(text[:40])}
    return bool(forms & figures) and not are_labels(first)


def _has_overrun(rows: list[_Cells]) -> bool:
    """Whether a row that stops short has a long text, which may have pushed its next value a column further."""
    lengths = [[len(plain_text(cell)) for cell in row] for row in rows]
    longest = [max(column) for column in zip(*(row for row in lengths if row[-1]), strict=True)]
    return any(row[at] > most + _OVERRUN and any(row[at + 1 :]) for row in lengths for at, most in enumerate(longest))
