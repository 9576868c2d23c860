"""Finds the tables that lie one below another in a single grid of a document, a slide or a web page."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import groupby, islice, takewhile
from typing import NamedTuple

from studio.documents.model.blocks import Block, Paragraph, Row, Span, Table, holds, plain_text
from studio.documents.model.headers import (
    FIGURE,
    Evidence,
    are_column_names,
    are_labels,
    could_head_words,
    evidence_of_header,
    heads_words,
    possible_headers,
)
from studio.documents.model.merged_cells import BOLD, HEADER
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.progress import Progress, reported
from studio.wording import listed, shortened

_FINDING = "Finding tables"
_SAMPLE = 12
"""How many rows tell what a column holds."""
_MOST_HEADER_ROWS = 2


class _Line(NamedTuple):
    """A row that holds something."""

    row: Row
    texts: list[str]
    look: frozenset[str]
    gap: int
    """How many empty rows are above it."""
    is_wide: bool
    """Whether it has several values."""

    @property
    def is_title(self) -> bool:
        return not self.is_wide and bool(self.gap or self.look or len(set(map(id, self.row.cells))) == 1)

    @property
    def widths(self) -> list[int]:
        return [len(list(places)) for _, places in groupby(self.row.cells, id)]


class StackedTables:
    """A grid's rows as tables. One starts at a row of labels that the layout sets apart as it does a header."""

    def __init__(self, rows: Sequence[Row], taken: Collection[int], progress: Progress) -> None:
        self._lines = lines = list(_lines(reported(rows, _FINDING, progress), taken))
        self._wide = [at for at, line in enumerate(lines) if line.is_wide]
        self.doubts: list[list[str]] = []
        """The texts of each row that was kept in its table, though it could be a header."""
        self._starts, self._header = [0], 0
        suspects = possible_headers([*filter(None, lines[at].texts)] for at in self._wide)
        for number, at in enumerate(reported(self._wide, _FINDING, progress, 5_000)):
            if number > self._header + 1 and (
                self._starts_table(number) or (number in suspects and self._reads_as_header(number))
            ):
                between = range(at - 1, self._wide[number - 1], -1)
                titles = list(takewhile(lambda above: lines[above].is_title, between))
                # A line that touches the table above, and not the next, stays with the first.
                start = next((place for place in (*titles[::-1], at) if lines[place].gap), min(titles, default=at))
                self._starts.append(start)
                self._header = number

    def tables(self) -> Iterator[list[Row]]:
        """The rows of each table, without the empty ones. A title above its header is one cell."""
        if len(self._starts) == 1:
            yield [line.row for line in self._lines]
            return
        for start, end in zip(self._starts, [*self._starts[1:], None], strict=True):
            lines = self._lines[start:end]
            titles = list(takewhile(lambda line: not line.is_wide, lines))
            cells = (line.row.cells[line.texts.index(max(line.texts))] for line in titles)
            yield [*(Row((cell,)) for cell in cells), *_narrowed([line.row for line in lines[len(titles) :]])]

    def _wide_lines(self, start: int, end: int) -> list[_Line]:
        return [self._lines[at] for at in self._wide[start : min(end, start + _SAMPLE)]]

    def _starts_table(self, number: int) -> bool:
        """Whether the row with this number among the wide ones is a header."""
        at, last = self._wide[number], self._wide[number - 1]
        line, before = self._lines[at], self._lines[last]
        if number + 1 == len(self._wide) or not are_labels(labels := [text for text in line.texts if text]):
            return False
        if at == last + 1 and not line.gap and line.look <= before.look:
            is_regridded = len(line.row.cells) != len(before.row.cells) or line.widths != before.widths
            if not is_regridded and not are_column_names(labels):
                return False  # Nearly every row.
        above, coming = self._wide_lines(self._header, number), self._wide_lines(number, len(self._wide))
        header, between = above[0], self._lines[last + 1 : at + 1]
        gap, titles = sum(each.gap for each in between), [each for each in between if each.is_title]
        below = [line, *takewhile(lambda each: not each.gap, coming[1:])]
        over, under = [each.texts for each in above], [each.texts for each in below]
        could_head = could_head_words(line.texts, [*over[1:], *(texts for texts in under[1:] if texts != line.texts)])
        header_marks = header.look - above[-1].look
        marks = line.look - before.look - frozenset.intersection(*(c.look for c in coming[1 : _MOST_HEADER_ROWS + 1]))
        is_stripe = marks.isdisjoint((BOLD, HEADER)) and any(
            each.look == line.look for each in (*above[1:], *coming[2:3])
        )
        if marks and not is_stripe:
            if gap or line.texts == header.texts or (could_head and (titles or marks >= header_marks > frozenset())):
                return True
        elif header_marks:  # A header here would be marked too.
            if not (marks >= header_marks and (gap or titles)):
                return False
        elif not (gap or titles or are_column_names(labels) or _is_regridded(above, below)):
            return False
        is_set_apart = gap or titles or (marks and not is_stripe) or _is_regridded(above, below)
        if is_set_apart and (heads_words(over, under) or (_has_figure(before) and _has_figure(coming[1]) and gap)):
            return True
        if could_head and (gap > 1 or (titles and self._has_title_like(titles[0]))):
            return True
        if could_head:
            self.doubts.append(list(dict.fromkeys(labels)))
        return False

    def _reads_as_header(self, number: int) -> bool:
        """Whether a row's words show it to be a header, though the layout does not. If they only may, it is a doubt."""
        above, below = self._wide_lines(self._header, number), self._wide_lines(number, len(self._wide))
        is_marked = BOLD in below[0].look - self._lines[self._wide[number - 1]].look - below[1].look
        evidence = evidence_of_header([each.texts for each in above], [each.texts for each in below], is_marked)
        labels = list(dict.fromkeys(filter(None, below[0].texts)))
        is_noted = self.doubts[-1:] == [labels]
        if evidence is Evidence.CLEAR and is_noted:
            self.doubts.pop()
        elif evidence is Evidence.DOUBTFUL and not is_noted:
            self.doubts.append(labels)
        return evidence is Evidence.CLEAR

    def _has_title_like(self, title: _Line) -> bool:
        """Whether such a title stands above the present table's header, and none below it, as that of a group would."""
        header = self._wide[self._header]
        if header == self._starts[-1] or not self._lines[header + 1].is_wide:
            return False
        return self._lines[header - 1].look == title.look


def has_marked_header(rows: Sequence[Row], taken: Collection[int]) -> bool:
    """Whether the first row of several values is set apart from the next, by more than a stripe."""
    looks = [line.look for line in islice((line for line in _lines(rows, taken) if line.is_wide), 3)]
    return len(looks) > 1 and bool(looks[0].difference(*looks[1:]) or {BOLD, HEADER} & looks[0] - looks[1])


def note_doubtful_headers(blocks: Iterable[Block], questions: QuestionCollector, progress: Progress) -> None:
    """Adds a note for each table with rows that may be the header of another."""
    heading = ""
    for block in blocks:
        if isinstance(block, Paragraph) and block.heading:
            heading = plain_text(block.spans).strip()
        elif isinstance(block, Table):
            if doubts := StackedTables(block.rows, (), progress).doubts:
                rows = listed([f"“{shortened(' | '.join(texts))}”" for texts in doubts], 3)
                place = f" under “{shortened(heading)}”" * bool(heading)
                message = (
                    f"A table{place} was taken to go on at {rows}. If another table starts there, "
                    "leave two empty rows above it, and import the file again."
                )
                questions.note("table", message, rows)
            cells = {id(cell): cell for row in block.rows for cell in row.cells}
            inner = (each for cell in cells.values() for each in cell if type(each) is Table)
            note_doubtful_headers(inner, questions, progress)


def _lines(rows: Iterable[Row], taken: Collection[int]) -> Iterator[_Line]:
    gap = 0
    for row in rows:
        if not holds(row.when, taken):
            continue
        cells = [_shown(cell, taken) for cell in row.cells]
        texts = [(own[0].text if len(own) == 1 else "".join([span.text for span in own])).strip() for own in cells]
        if not (filled := {id(cell) for cell, text in zip(row.cells, texts, strict=True) if text}):
            gap += 1
            continue
        is_bold = all(span.bold or not span.text.strip() for own in cells for span in own)
        yield _Line(row, texts, row.look | {BOLD} if is_bold else row.look, gap, len(filled) > 1)
        gap = 0


def _shown(cell: tuple[Block, ...], taken: Collection[int]) -> Sequence[Span]:
    if len(cell) == 1 and type(only := cell[0]) is Paragraph and len(only.spans) == 1 and not only.spans[0].when:
        return only.spans
    return [span for paragraph in paragraphs_in(cell) for span in paragraph.spans if holds(span.when, taken)]


def _has_figure(line: _Line) -> bool:
    return any(FIGURE.match(text[:40]) for text in line.texts)


def _is_regridded(above: Sequence[_Line], below: Sequence[_Line]) -> bool:
    """Whether the rows below are divided into cells in one way, and those above in another."""
    old, new = ({tuple(line.widths) for line in islice(lines, 3)} for lines in (above, below))
    return len(below) > 1 and len(old) == len(new) == 1 and old != new


def _narrowed(rows: list[Row]) -> list[Row]:
    """A table without the columns that only carry on merged cells, and were there for another table's sake."""
    own = {at for row in rows for at, cell in enumerate(row.cells) if not at or cell is not row.cells[at - 1]}
    return [row._replace(cells=tuple(cell for at, cell in enumerate(row.cells) if at in own)) for row in rows]
