"""Lines of a PDF as paragraphs, in running text and in the cells of tables."""

import re
from collections.abc import Iterable, Iterator, Sequence

from studio.documents.model.blocks import Paragraph, Row, Span, Table, When
from studio.documents.model.questions import QuestionCollector
from studio.documents.pdf.layout import STARTS_AN_ITEM, Cell, Gap, Rows, TextLine, TextRun, lines_of

_LEADER = re.compile(r"(?:\. ?){6,}")
_HYPHENATED = re.compile(r"\w-$")
_LONGEST_HEADING, _SHORTEST_WRAPPED = 150, 35


def paragraphs(lines: list[TextLine], heading_sizes: Sequence[float], asker: QuestionCollector) -> Iterator[Paragraph]:
    for group in _grouped(lines):
        words, size = " ".join(line.text for line in group), group[0].size
        is_heading = size in heading_sizes and len(words) < _LONGEST_HEADING and not _LEADER.search(words)
        yield Paragraph(tuple(_running_text(group, asker)), heading_sizes.index(size) + 1 if is_heading else 0)


def table_of(rows: Rows, asker: QuestionCollector) -> Table:
    cells = {id(cell): cell for row in rows for cell in row}
    blocks = {key: (Paragraph(tuple(_cell_text(cell, asker))),) for key, cell in cells.items()}
    return Table(tuple(Row(tuple(blocks[id(cell)] for cell in row)) for row in rows))


def _grouped(lines: list[TextLine]) -> Iterator[list[TextLine]]:
    group: list[TextLine] = []
    for line in lines:
        if group:
            above = group[-1]
            runs_on = line.text[:1].islower() and not above.text.endswith((".", ":", ";"))
            is_close = -1 < above.baseline - line.baseline < (2.5 if runs_on else 1.6) * line.size
            if not is_close or (above.size, above.bold) != (line.size, line.bold) or STARTS_AN_ITEM.match(line.text):
                yield group
                group = []
        group.append(line)
    if group:
        yield group


def _running_text(lines: list[TextLine], asker: QuestionCollector) -> Iterator[Span]:
    """A paragraph's spans. A line that ran to the edge is joined to the next, and any other keeps its break."""
    edge, when = max(line.right for line in lines), _left_out(lines, asker)
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        yield from (_span(piece, when, line.bold) for piece in (_with_bars(line) if line.wide_gaps else line.pieces))
        if following and not _HYPHENATED.search(line.text):
            is_wrapped = len(line.text) > _SHORTEST_WRAPPED and line.right + _first_word(following) > edge
            yield Span(" " if is_wrapped and not line.wide_gaps else "\n", (), line.bold)


def _cell_text(cell: Cell, asker: QuestionCollector) -> Iterator[Span]:
    """A cell's spans. Figures one above the other keep their break, or 25 and 300 would read as one."""
    lines = list(lines_of(cell))
    widest, when = max((line.right - line.left for line in lines), default=0), _left_out(lines, asker)
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        yield from (_span(piece, when) for piece in line.pieces)
        if following and not _HYPHENATED.search(line.text):
            is_wrapped = line.right - line.left + _first_word(following) > widest
            are_figures = line.text[-1:].isdigit() and not following.text[:1].isalpha()
            yield Span(" " if is_wrapped and not are_figures and not STARTS_AN_ITEM.match(following.text) else "\n")


def _first_word(line: TextLine) -> float:
    """About how much room a line's first word would have needed on the line above."""
    return (len(line.text.partition(" ")[0]) + 2) * 0.6 * line.size


def _with_bars(line: TextLine) -> Iterator[TextRun]:
    for position, fragment in enumerate(line.fragments):
        if position and fragment.gap is Gap.WIDE:
            yield TextRun(" | ")
        yield from fragment.pieces


def _span(piece: TextRun, when_hidden: When, bold: bool = False) -> Span:
    return Span(_LEADER.sub(" … ", piece.text), when_hidden if piece.hidden else (), bold, struck=piece.struck)


def _left_out(lines: Iterable[TextLine], asker: QuestionCollector) -> When:
    is_hidden = any(piece.hidden for line in lines for piece in line.pieces)
    return asker.left_out("hidden-text", "Invisible or covered text was left out") if is_hidden else ()
