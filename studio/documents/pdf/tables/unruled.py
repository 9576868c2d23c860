"""Tables with nothing to mark their cells. Programs write a table cell by cell, so the order of the text tells."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise, takewhile

from studio.documents.model.headers import are_labels, heads_words
from studio.documents.pdf.layout import BULLETS, LARGER, Cell, Fragment, Gap, Rows, left_of, right_of
from studio.documents.pdf.tables.columns import in_columns, is_figure

_TALLEST_CELL = 15
"""In lines. A taller one is a column of running text."""
_MOST_COLUMNS = 30
_NEXT_LINE, _NEXT_PARAGRAPH, _NEXT_ROW = 1.5, 2.4, 4.0
"""The most from one baseline to the next, in type sizes."""
_SET_OFF = 1.15
"""A step down to a row that is this many times the next step shows a gap."""
_AFTER_BULLET = 2
"""The widest gap between a bullet and its words, in type sizes."""
_SAMPLE = 12

Row = list[Cell]


def unruled_tables(fragments: Sequence[Fragment]) -> Iterator[Rows]:
    for rows in _runs(_rows(fragments)):
        placed = in_columns(rows)
        is_clear = [len({id(cell) for cell in row if cell}) == sum(map(bool, row)) > 1 for row in placed]
        if sum(is_clear) > max(sum(len(row) > 1 for row in rows) / 2, 1):
            yield from _apart(placed)


def _apart(rows: Rows) -> list[Rows]:
    """The tables that stand side by side in these rows: an empty column parts them, and each has its own labels."""
    columns = [[cell for cell in column if cell] for column in zip(*rows, strict=True)]
    if len(columns) < 4 or len(rows) < 3 or not all(columns):
        return [rows]
    lefts, rights = [min(map(left_of, cells)) for cells in columns], [max(map(right_of, cells)) for cells in columns]
    gaps = [left - right for left, right in zip(lefts[1:], rights, strict=False)]
    steps = [left - before for before, left in pairwise(lefts)]
    at = gaps.index(max(gaps)) + 1
    if not 2 <= at <= len(columns) - 2 or any(own[at - 1] < 1.8 * sorted(own)[-2] for own in (gaps, steps)):
        return [rows]
    has_labels = not any(map(is_figure, columns[at])) and all(rows[0])
    is_whole = all(map(is_figure, columns[at - 1][1:])) or columns[0][0][0].text == columns[at][0][0].text
    if not (has_labels and is_whole) or any(row[at] and row[at] is row[at - 1] for row in rows):
        return [rows]
    return [[row[part] for row in rows if any(row[part])] for part in (slice(at), slice(at, None))]


def _rows(fragments: Sequence[Fragment]) -> list[Row]:
    """The fragments in rows of cells. A line of running text is a row with one cell."""
    rows: list[Row] = []
    for at, fragment in enumerate(fragments):
        if not rows:
            rows.append([[fragment]])
        elif _goes_on(rows[-1], fragment):
            rows[-1][-1].append(fragment)
        elif _is_beside(rows[-1], fragment) and not _is_next_table(rows, fragment):
            if len(rows[-1]) == 1:
                later = fragments[at + 1 : at + _MOST_COLUMNS]
                _gather_first_cell(rows, fragment, next((f for f in later if f.right < fragment.left), None))
            rows[-1].append([fragment])
        else:
            rows.append([[fragment]])
    return rows


def _goes_on(row: Row, fragment: Fragment) -> bool:
    cell, last = row[-1], row[-1][-1]
    if fragment.gap is not Gap.NEW_LINE:
        is_close = fragment.left - last.right < _AFTER_BULLET * fragment.size
        if len(last.text) == 1 and last.text in BULLETS.strip("–-") and is_close and len(fragment.text) > 2:
            return True  # A dash may stand for nil, and a bullet far from any words for a tick.
        return last.is_marker and last.gap is Gap.NEW_LINE and (len(row) == 1 or len(cell) > 1)
    is_within = len(row) > 1 and right_of(row[-2]) < fragment.left < right_of(cell)
    return is_within and _is_under(last, fragment, _NEXT_PARAGRAPH)


def _is_under(above: Fragment, below: Fragment, most: float) -> bool:
    return 0 < above.baseline - below.baseline < most * below.size


def _is_beside(row: Row, fragment: Fragment) -> bool:
    rise, last = fragment.baseline - _bottom(row), row[-1][-1]
    if len(row) == len(last.text) == 1 and last.is_marker and rise > fragment.size:  # A list's bullets, drawn first.
        return False
    return fragment.left > right_of(row[-1]) - 1 and -fragment.size < rise < _TALLEST_CELL * 1.2 * fragment.size


def _is_next_table(rows: list[Row], fragment: Fragment) -> bool:
    """Whether the text goes back up beyond the row before, and so to another table beside this one."""
    if len(rows) < 2 or min(len(rows[-2]), len(rows[-1])) < 2:
        return False
    return fragment.baseline > _top(rows[-2]) - fragment.size / 2 > _top(rows[-1])


def _gather_first_cell(rows: list[Row], second: Fragment, next_row: Fragment | None) -> None:
    """Only once a row has a second cell does it show that the lines before were its first, wrapped."""

    def could_join(at: int) -> bool:
        if at < 0 or len(rows[at]) > 1:
            return False
        return right_of(rows[at][0]) < second.left and left_of(rows[at][0]) < right_of(rows[at + 1][0])

    def is_close(at: int, most: float) -> bool:
        return _is_under(rows[at][-1][-1], rows[at + 1][0][0], most)

    def is_level(at: int) -> bool:
        return is_close(at, _NEXT_PARAGRAPH) and _bottom(rows[at]) < second.baseline + second.size / 2

    first = len(rows) - 1
    while could_join(first - 1) and is_level(first - 1):
        first -= 1
    # Lines above the second cell belong too, unless rows are as close as lines and so nothing tells them apart.
    top, last = first, rows[-1][0][-1]
    while could_join(top - 1) and is_close(top - 1, _NEXT_LINE) and _looks_like(rows[top - 1][0][0], last):
        top -= 1
    above = _bottom(rows[top - 1]) - rows[top][0][0].baseline if top else 0
    below = last.baseline - next_row.baseline if next_row and top and len(rows[top - 1]) > 1 else 0
    if not any(0 < step < 1.03 * _pitch(rows[top:]) for step in (above, below)):
        first = top
    rows[first:] = [[[fragment for row in rows[first:] for fragment in row[0]]]]


def _looks_like(one: Fragment, other: Fragment) -> bool:
    return (one.size, one.bold) == (other.size, other.bold)


def _pitch(lines: list[Row]) -> float:
    return _bottom(lines[0]) - _bottom(lines[1]) if len(lines) > 1 else 0


def _top(row: Row) -> float:
    return max(cell[0].baseline for cell in row)


def _bottom(row: Row) -> float:
    return min(cell[-1].baseline for cell in row)


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Rows that follow each other closely. One with a single value counts between two others."""

    def follows(at: int) -> bool:
        above, row = rows[at - 1], rows[at]
        return _top(above) > _top(row) > _bottom(above) - _NEXT_ROW * row[0][0].size

    @cache
    def is_wide(at: int) -> bool:
        if not 0 <= at < len(rows) or len(rows[at]) < 2 or is_numbered_heading(at):
            return False
        return max(map(len, rows[at])) <= _TALLEST_CELL

    def is_numbered_heading(at: int) -> bool:
        (number, *_), (title, *_), *others = rows[at]
        neighbour = rows[at + 1 if at + 1 < len(rows) else at - 1]
        is_larger = title.size > LARGER * max(cell[0].size for cell in neighbour)
        return is_larger and not others and number.text.isdigit()

    def has_figures(at: int) -> bool:
        return is_wide(at) and any(map(is_figure, rows[at][1:]))

    def texts(start: int, end: int) -> list[list[str]]:
        own = takewhile(is_wide, range(start, end))
        return [[" ".join(fragment.text for fragment in cell) for cell in rows[at]] for at in own]

    def is_bold(at: int) -> bool:
        return all(fragment.bold for cell in rows[at] for fragment in cell)

    def is_new_header(at: int) -> bool:
        """Whether a row of labels, set off or in bold and perhaps under a title, starts another table."""
        last = at - 1 if is_wide(at - 1) else at - 2
        if not (is_wide(at) and is_wide(last) and is_wide(at + 1)):
            return False
        pitch = _bottom(rows[at]) - _top(rows[at + 1])
        is_set_off = _bottom(rows[last]) - _top(rows[last + 1]) > _SET_OFF * pitch
        stands_out = rows[at][0][0].bold and is_bold(at) and not is_bold(last) and not is_bold(at + 1)
        if not (is_set_off or stands_out) or not are_labels(texts(at, at + 1)[0]):
            return False
        if stands_out or (has_figures(last) and has_figures(at + 1)):
            return is_wide(last - 1)
        first = last - len(list(takewhile(is_wide, range(last - 1, last - _SAMPLE, -1))))
        return first < last and heads_words(texts(first, last + 1), texts(at, at + _SAMPLE))

    def is_row(at: int) -> bool:
        if is_wide(at) or not (is_wide(at - 1) and is_wide(at + 1)):
            return is_wide(at)
        if is_new_header(at + 1):
            return False
        is_alike = rows[at][0][0].size == rows[at + 1][0][0].size and len(rows[at]) == 1
        return is_alike and follows(at) and follows(at + 1) and left_of(rows[at][0]) < right_of(rows[at + 1][-1])

    for are_rows, places in groupby(range(len(rows)), is_row):
        run: list[Row] = []
        for at in places if are_rows else ():
            if run and (not follows(at) or is_new_header(at)):
                yield run
                run = []
            run.append(rows[at])
        if run:
            yield run
