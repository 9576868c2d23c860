"""Joins a table that runs over several pages, and names the pages whose tables may have been misread."""

from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from studio.documents.model.questions import QuestionCollector
from studio.documents.pdf.layout import (
    LARGER,
    Cell,
    Fragment,
    PlacedTable,
    Rows,
    TableOrText,
    TextLine,
    left_of,
    right_of,
)
from studio.documents.pdf.tables.columns import are_side_by_side, is_figure
from studio.progress import Progress, reported
from studio.wording import listed

_MOST_HEADER_ROWS = _MOST_NOTES = 4
_MOST_PAGES_NAMED = 60


def join_tables(pages: Sequence[list[TableOrText]], asker: QuestionCollector, progress: Progress) -> None:
    """Joins tables across pages, in place. Otherwise the first figures on each page would become headings."""
    _gather_lone_rows(pages)
    unsure = {number for number, passages in enumerate(pages, 1) if any(map(_is_unsure, passages))}
    table: PlacedTable | None = None
    for number, passages in enumerate(reported(pages, "Joining tables", progress, 50), 1):
        if table and len(passages) > 1 and isinstance(opening := passages[0], list):
            if _is_header_of(table, opening):  # Repeated, and so left out of the tags.
                del passages[0]
            elif (cut := _cell_cut_by(table, opening)) and _carries_on(table, passages[1]):
                cut.extend(fragment for line in opening for fragment in line.fragments)
                unsure.add(number)
                del passages[0]
        if table and passages and isinstance(rest := passages[0], PlacedTable):
            if rows := _continuation(table.rows, rest.rows):
                # The page break may have cut a row in two. And a plain first row may be another table's header.
                is_same_table = len(rows) < len(rest.rows) or _is_bold(table.rows[0])
                if not (all(rows[0]) and is_same_table):
                    unsure.add(number)
                table.rows.extend(_with_cut_row_mended(table.rows, rows))
                del passages[0]
            elif not _is_bold(rest.rows[0]):
                unsure.add(number)
        if passages:
            table = _closing_table(passages)
    if unsure:
        where = f"page{'s' * (len(unsure) > 1)} {listed(list(map(str, sorted(unsure))), _MOST_PAGES_NAMED)}"
        asker.note(
            "table",
            f"On {where}, rows and columns were worked out from where the words lie. "
            "Check that each value is in its row and under its heading.",
        )


def _closing_table(passages: list[TableOrText]) -> PlacedTable | None:
    """The table that a page ends with, but for footnotes in smaller type."""
    sizes = [_largest_type(passage) for passage in passages[-_MOST_NOTES:]]
    for at, passage in enumerate(passages[-_MOST_NOTES:]):
        if isinstance(passage, PlacedTable) and all(LARGER * size < sizes[at] for size in sizes[at + 1 :]):
            return passage
    return None


def _largest_type(passage: TableOrText) -> float:
    if isinstance(passage, PlacedTable):
        return max((fragment.size for cell in passage.rows[-1] for fragment in cell), default=0)
    return max((line.size for line in passage), default=0)


def _gather_lone_rows(pages: Sequence[list[TableOrText]]) -> None:
    """Makes a table of one row that a page break has parted from the rest, which by itself passes for a line."""
    for before, after in pairwise(pages):
        match before[-1:], after[:1]:
            case [[*lines, last]], [PlacedTable() as table] if row := _as_row(last, table):
                before[-1:] = [lines, row] if lines else [row]
            case [PlacedTable() as table], [[first, *lines]] if row := _as_row(first, table):
                after[:1] = [row, lines] if lines else [row]


def _as_row(line: TextLine, table: PlacedTable) -> PlacedTable | None:
    row = [[fragment] for fragment in line.fragments]
    fits = line.wide_gaps + 1 == len(row) == len(table.rows[0]) > 1 and are_side_by_side([row, *table.rows[:10]])
    return PlacedTable([row], is_certain=False) if fits and not table.is_certain else None


def _is_unsure(passage: TableOrText) -> bool:
    if isinstance(passage, PlacedTable):
        return not passage.is_certain
    return sum(bool(line.wide_gaps) for line in passage) > 1


def _letters(fragments: Iterable[Fragment]) -> str:
    return "".join("".join(fragment.text.split()) for fragment in fragments)


def _is_bold(row: list[Cell]) -> bool:
    return all(fragment.bold for cell in row for fragment in cell)


def _is_lower(cell: Cell) -> bool:
    return cell[0].text[:1].islower()


def _is_header_of(table: PlacedTable, lines: list[TextLine]) -> bool:
    header = dict.fromkeys(fragment for row in table.rows[:_MOST_HEADER_ROWS] for cell in row for fragment in cell)
    letters = _letters(fragment for line in lines for fragment in line.fragments)
    first_row = _letters(dict.fromkeys(fragment for cell in table.rows[0] for fragment in cell))
    return letters.startswith(first_row) and _letters(header).startswith(letters)


def _cell_cut_by(table: PlacedTable, lines: list[TextLine]) -> Cell | None:
    """The cell of the last row whose sentence these lines finish."""
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    above = [cell for cell in table.rows[-1] if cell and left_of(cell) < right and left < right_of(cell)]
    return above[0] if len(above) == 1 and lines[0].text[:1].islower() else None


def _carries_on(table: PlacedTable, passage: TableOrText) -> bool:
    return isinstance(passage, PlacedTable) and bool(_continuation(table.rows, passage.rows))


def _continuation(before: Rows, after: Rows) -> Rows:
    """The rows that carry a table on, without its repeated header. Empty if they are another table."""
    if len(before[0]) != len(after[0]) or not are_side_by_side([*before[-len(after) - 5 :], *after]):
        return []
    pairs = zip(before[:_MOST_HEADER_ROWS], after[:-1], strict=False)
    repeated = len(list(takewhile(lambda pair: list(map(_letters, pair[0])) == list(map(_letters, pair[1])), pairs)))
    return [] if not repeated and _has_header(after) else after[repeated:]


def _has_header(rows: Rows) -> bool:
    """Whether a header comes first: a bold row over a plain one, or a row of words over one with figures."""
    if len(rows) < 2:
        return False
    are_words = all(rows[0]) and not any(map(is_figure, rows[0])) and any(map(is_figure, filter(None, rows[1])))
    return are_words or (_is_bold(rows[0]) and not _is_bold(rows[1]))


def _with_cut_row_mended(before: Rows, after: Rows) -> Rows:
    """A row of words in lower case is the rest of the row above, if no other row begins as it does."""
    pairs = [(above, cell) for above, cell in zip(before[-1], after[0], strict=True) if cell]
    are_words = all(above and _is_lower(cell) for above, cell in pairs)
    if not are_words or not all(row[0] and not _is_lower(row[0]) for row in before[-20:]):
        return after
    for above, cell in {id(cell): (above, cell) for above, cell in pairs}.values():
        above.extend(cell)
    return after[1:]
