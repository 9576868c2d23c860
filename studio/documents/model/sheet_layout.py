"""Finds the tables on a sheet. Two are parted only if the second has a header of its own."""

from collections.abc import Collection
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from studio.documents.model.blocks import Area, Sheet
from studio.documents.model.headers import (
    FIGURE,
    Evidence,
    are_labels,
    could_head_words,
    evidence_of_header,
    heads_words,
    is_label,
    possible_headers,
)

Cells = dict[int, dict[int, str]]
"""The texts that are shown, by row and column. The rows are in order."""

_MOST_TITLE_ROWS = 12
_SAMPLE = 12
"""How many rows tell what a column holds."""
_DEEPEST = 4
_SHORTEST_NOTE = 4
"""In words."""


class Stretch(NamedTuple):
    """A table, after the lines of text that stand above it. Either may be missing."""

    lines: list[list[str]]
    cells: Cells


class SheetLayout:
    def __init__(self, sheet: Sheet, hidden_rows: Collection[int], hidden_columns: Collection[int]) -> None:
        self._sheet, self._hidden_rows, self._hidden_columns = sheet, hidden_rows, hidden_columns
        self.doubts: list[str] = []
        """The first cell of each row that was kept in its table, though it could be a header."""

    def stretches(self, rows: Cells, parted: bool) -> list[Stretch]:
        """The tables and notes in reading order. There is always one. Unless `parted`, there is no more."""
        return self._parts(rows, 0) if parted and rows else [self._titled(rows)]

    def _parts(self, rows: Cells, depth: int) -> list[Stretch]:
        found: list[Stretch] = []
        for band in self._below_each_other(rows) if depth < _DEEPEST else [rows]:
            lines, body = self._titled(band)
            notes = [list(body.pop(number).values()) for number in self._note_rows(body)]
            beside = self._beside_each_other(body)
            inner = [s for part in beside for s in self._parts(part, depth + 1)] if len(beside) > 1 else []
            first, *rest = inner or [Stretch([], body)]
            found += [Stretch(lines + first.lines, first.cells), *rest, *([Stretch(notes, {})] if notes else [])]
        return found

    def _titled(self, rows: Cells) -> Stretch:
        body = dict(rows)
        return Stretch([list(body.pop(number).values()) for number in self._title_rows(rows)], body)

    def _gap(self, above: int, below: int) -> int:
        """How many empty rows a reader sees between two, up to a few."""
        return (
            0
            if below == above + 1
            else len(list(islice((r for r in range(above + 1, below) if r not in self._hidden_rows), 3)))
        )

    def _table_at(self, row: int, cells: Collection[int]) -> Area | None:
        return next((area for area in self._sheet.tables if any(area.has(row, column) for column in cells)), None)

    def _title_rows(self, rows: Cells) -> list[int]:
        """Rows of one value above a wider one, and any narrower rows that an empty row parts from the table."""
        numbers = list(islice(rows, _MOST_TITLE_ROWS + 1))
        widths = [len(set(rows[number].values())) for number in numbers]
        widest = max(map(len, rows.values()), default=0)
        if widest < 2:
            return []
        first_column = min(set[int]().union(*rows.values()))
        start = 0
        for position in range(1, len(numbers)):
            above, is_parted = numbers[position - 1], numbers[position] > numbers[position - 1] + 1
            is_alone = start == position - 1 and widths[start] == 1
            is_title = is_alone and (first_column in rows[above] or widest > 2 or is_parted)
            is_preface = is_parted and max(widths[:position]) <= 2 < widths[position] and position + 1 < len(rows)
            if is_title or is_preface:
                start = position
        return numbers[:start] if widths[start] > 1 else []

    def _note_rows(self, rows: Cells) -> list[int]:
        """The lines of prose below a table, from an empty row or a footnote mark on."""
        notes: list[int] = []
        tail = list(islice(reversed(rows), _MOST_TITLE_ROWS + 1))
        for count, (below, above) in enumerate(pairwise(tail), 1):
            if _is_wide(rows[below]):
                break
            is_prose = any(len(text.split()) >= _SHORTEST_NOTE for at in tail[:count] for text in rows[at].values())
            notes = tail[:count] if is_prose and (self._gap(above, below) or _is_footnote(rows[below])) else notes
        return notes[::-1] if notes and any(map(_is_wide, rows.values())) else []

    def _below_each_other(self, rows: Cells) -> list[Cells]:
        numbers, starts = list(rows), [0]
        suspects = possible_headers([*row.values()] for row in rows.values())
        if (
            numbers
            and not suspects
            and not may_be_parted(self._sheet, rows[numbers[0]].values())
            and numbers[-1] - numbers[0] < len(numbers)
        ):  # No row is empty.
            return [rows]
        wide: list[int] = []
        """The places in `numbers` of the present table's rows that have several values."""
        for at, number in enumerate(numbers):
            if not _is_wide(rows[number]):
                continue
            is_apart = bool(wide) and (number > numbers[wide[-1]] + 1 or len(self._sheet.tables) > 1)
            if (
                (is_apart or at in suspects or number in self._sheet.bold or number in self._sheet.fills)
                and len(wide) > 1
                and self._starts_table(
                    rows, [numbers[i] for i in wide[:_SAMPLE]], numbers[wide[-1]], numbers[at : at + _SAMPLE]
                )
            ):
                between = range(wide[-1] + 1, at + 1)  # Lines that touch the table above stay with it.
                starts.append(next((i for i in between if self._gap(numbers[i - 1], numbers[i])), between[0]))
                wide = []
            wide.append(at)
        if len(starts) == 1:
            return [rows]
        return [
            {number: rows[number] for number in numbers[start:end]} for start, end in pairwise([*starts, len(rows)])
        ]

    def _starts_table(self, rows: Cells, table: list[int], last: int, coming: list[int]) -> bool:
        """Whether the first of the `coming` rows is a header. `table` has the first rows of the one above."""
        number, row, header = coming[0], rows[coming[0]], rows[table[0]]
        own, above = self._table_at(number, row), self._table_at(last, rows[last])
        if own:
            return own != above and own.top > last
        if len(coming) < 2 or not are_labels(row.values()):
            return False
        if not (gap := self._gap(last, number)):
            return not above and (
                self._is_set_as_header(rows, table, last, coming) or self._reads_as_header(rows, table, last, coming)
            )
        if all(min(rows[earlier].items())[1].endswith(":") for earlier in table):  # Such as “Owner: Finance”.
            return False
        is_bold, next_is_bold = self._is_bold(number, row), self._is_bold(coming[1], rows[coming[1]])
        repeats = sum(header.get(column) == text for column, text in row.items())
        if (
            above
            or (is_bold and not next_is_bold)
            or self._is_set_as_header(rows, table, last, coming)
            or 2 * repeats >= len(row)
            or (repeats and min(header.items()) == min(row.items()))
        ):
            return True
        is_like_a_row = any(rows[earlier].get(column) == text for earlier in table[1:] for column, text in row.items())
        has_marked_headers = self._is_bold(table[0], header) and not is_bold
        if is_like_a_row or self._gap(number, coming[1]):
            return False
        if has_marked_headers:
            return self._reads_as_header(rows, table, last, coming)
        columns = set().union(*(rows[earlier] for earlier in table))
        is_shifted = max(row) > max(columns) or min(row) < min(columns)
        over_figures = (_holds_figures(rows, part, column) for part in (table[1:], coming[1:]) for column in row)
        if gap > 1 or is_shifted or any(over_figures):
            return True
        band = [number, *(later for _, later in takewhile(lambda pair: not self._gap(*pair), pairwise(coming)))]
        before, after = (
            [[rows[at].get(column, "") for column in sorted(columns)] for at in own] for own in (table, band)
        )
        if not (is_header := heads_words(before, after)) and could_head_words(after[0], [*before[1:], *after[1:]]):
            self.doubts.append(row[min(row)])
        return is_header

    def _reads_as_header(self, rows: Cells, table: list[int], last: int, coming: list[int]) -> bool:
        """Whether a row's words show it to be a header, though the layout does not. If they only may, it is a doubt."""
        number, fills = coming[0], self._sheet.fills
        parts = [*dict.fromkeys((*table, last))], [at for at in coming if _is_wide(rows[at])]
        columns = sorted(set[int]().union(*(rows[at] for part in parts for at in part)))
        above, below = ([[rows[at].get(column, "") for column in columns] for at in part] for part in parts)
        is_bold = [self._is_bold(at, rows[at]) for at in (last, number, coming[1])] == [False, True, False]
        is_filled = fills.get(number) not in (None, *(fills.get(at) for at in (*table[1:], last, *coming[1:3])))
        evidence = evidence_of_header(above, below, is_bold or is_filled)
        if evidence is Evidence.DOUBTFUL:
            self.doubts.append(rows[number][min(rows[number])])
        return evidence is Evidence.CLEAR

    def _is_set_as_header(self, rows: Cells, table: list[int], last: int, coming: list[int]) -> bool:
        """Whether a row alone shares the look of the header above: its bold type, its fill, or a title over it."""
        header, number, fills = table[0], coming[0], self._sheet.fills
        bold = [self._is_bold(at, rows[at]) for at in (header, number, last, coming[1])]
        body = [fills.get(at) for at in (*table[1:], last, *coming[1:3])]
        titled = [at - 1 in rows and not _is_wide(rows[at - 1]) for at in (header, number, table[1])]
        is_alike = (
            bold == [True, True, False, False]
            or fills.get(header) == fills.get(number) not in (None, *body)
            or (titled == [True, True, False] and (bold[0], fills.get(header)) == (bold[1], fills.get(number)))
        )
        others = ([rows[at].get(column, "") for column in rows[number]] for at in (*table[1:], *coming[1:]))
        return is_alike and could_head_words([*rows[number].values()], list(others))

    def _is_bold(self, number: int, cells: Collection[int]) -> bool:
        return self._sheet.bold.get(number, frozenset()).issuperset(cells)

    def _beside_each_other(self, rows: Cells) -> list[Cells]:
        edges = {area.left for area in self._sheet.tables} & {area.right + 1 for area in self._sheet.tables}
        columns = sorted(set().union(*rows.values()))
        groups, gaps = [columns[:1]], []
        for left, right in pairwise(columns):
            gap = sum(column not in self._hidden_columns for column in range(left + 1, right))
            if gap or right in edges:
                groups.append([])
                gaps.append(gap)
            groups[-1].append(right)
        if not gaps:
            return [rows]
        tables = groups[:1]
        for group, gap in zip(groups[1:], gaps, strict=True):
            if self._stands_apart(_within(rows, tables[-1][:_SAMPLE] + tables[-1][-1:]), _within(rows, group), gap):
                tables.append(group)
            else:
                tables[-1] += group
        return [_within(rows, table) for table in tables] if len(tables) > 1 else [rows]

    def _stands_apart(self, left: Cells, right: Cells, gap: int) -> bool:
        """Whether the cells on the right are a table of their own, and not more columns after a spacer."""
        left, right = self._titled(left).cells, self._titled(right).cells
        (left_top, left_header), (top, header) = next(iter(left.items())), next(iter(right.items()))
        own, other = self._table_at(top, header), self._table_at(left_top, left_header)
        if own or other:
            return own != other and bool((own and other) or (gap and len(header) > 1 and len(left_header) > 1))
        if len(header) < 2 or len(right) < 2 or max(map(len, left.values())) < 2:
            return False
        key = min(header)
        keys = [row.get(key, "") for row in islice(right.values(), 1, None)]
        if are_labels(header.values()) and (
            top > left_top + 1 or sum(number not in left for number in right) > (top < left_top)
        ):
            return True  # Its header is beside the other's rows, or it has rows where the other has none.
        if top != left_top:
            return are_labels(header.values())
        if header[key] == left_header[min(left_header)] and not _holds_figures(right, list(right)[1:_SAMPLE], key):
            return True
        if key - 1 in self._sheet.spacers:
            return False
        has_own_keys = len(set(keys)) == len(keys) and all(map(is_label, keys))
        is_as_long = right.keys() == left.keys()
        ends_in_figures = _holds_figures(left, list(left)[1:_SAMPLE], max(left_header))
        has_figures = any(_holds_figures(right, list(right)[1:_SAMPLE], column) for column in header)
        return has_own_keys and (gap > 1 or not is_as_long or ends_in_figures or has_figures)


def may_be_parted(sheet: Sheet, first_row: Collection[object]) -> bool:
    """Whether something other than an empty row could part a sheet's tables: a marked area, a look or a title."""
    return bool(sheet.tables) or len(sheet.bold) > 1 or len(sheet.fills) > 1 or len(set(first_row)) == 1


def _within(rows: Cells, columns: list[int]) -> Cells:
    return {number: own for number, row in rows.items() if (own := {at: row[at] for at in columns if at in row})}


def _is_wide(row: dict[int, str]) -> bool:
    return len(set(row.values())) > 1


def _is_footnote(row: dict[int, str]) -> bool:
    return row[min(row)][0] in "*†¹"


def _holds_figures(rows: Cells, numbers: list[int], column: int) -> bool:
    texts = [rows[number][column] for number in numbers if column in rows[number]]
    return bool(texts) and 4 * sum(bool(FIGURE.fullmatch(text[:40])) for text in texts) >= 3 * len(texts)
