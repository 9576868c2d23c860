"""Rules for a row with more or fewer cells than its table's header, in Markdown and in CSV files."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

from studio.checks.finding import Finding, Fix
from studio.documents.csv.table import DELIMITERS, CsvTable, read_csv_table
from studio.documents.markdown.edit import replacing_each
from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.tables import MarkdownTable
from studio.documents.markdown.text_table import TextTable
from studio.documents.markdown.tree import Syntax, nodes_over, plain_words, table_row
from studio.documents.text import line_at, line_span
from studio.package import Package
from studio.package.content import once_per_version
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.wording import counted, shortened

_DASHES = re.compile(r"\n(?=[ \t>]*+[|:-])[ \t>]*+(?=.*\|)\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++[ \t]*+$", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t>]*+(?:\n|\Z)|\Z")


class _Fault(Enum):
    TOO_MANY = auto()
    TOO_FEW = auto()
    SPLIT = auto()
    HEADER = auto()
    OPEN_QUOTE = auto()
    EMPTY_EXTRA = auto()
    ONE_CELL = auto()


_HARMLESS = (_Fault.EMPTY_EXTRA, _Fault.ONE_CELL)
_PROBLEMS = {
    _Fault.TOO_MANY: "{row} has {cells}, but the table has {columns}, so a value is lost or in the wrong column.",
    _Fault.TOO_FEW: "{row} has {cells}, but the table has {columns}, so its values may be in the wrong columns.",
    _Fault.SPLIT: "{row} is broken over several lines, so its values are in the wrong columns.",
    _Fault.HEADER: "{row} has {cells}, but the line of dashes under it has {columns}, so it is not read as a table.",
    _Fault.OPEN_QUOTE: "{row} has a quotation mark that is never closed, so the rows after it are read as one cell.",
    _Fault.EMPTY_EXTRA: "{row} ends in empty cells that the table has no columns for.",
    _Fault.ONE_CELL: "{row} has one cell, but the table has {columns}.",
}
_ADVICE = {
    _Fault.TOO_MANY: "Move each value to its column, or give the table another column.",
    _Fault.TOO_FEW: "Check that each value is under its heading.",
    _Fault.OPEN_QUOTE: "Close it or remove it.",
}
_FIXES = {
    _Fault.TOO_FEW: "Add empty cells at the end",
    _Fault.SPLIT: "Join the lines",
    _Fault.HEADER: "Match the dashes to the headings",
    _Fault.EMPTY_EXTRA: "Remove the empty cells",
    _Fault.ONE_CELL: "Add empty cells at the end",
}


class _Row(NamedTuple):
    """A faulty row of the table that starts at `table`. `mended` is what could stand from `start` to `end`."""

    table: int
    fault: _Fault
    start: int
    end: int
    cells: Sequence[str]
    columns: int
    mended: str = ""


def shifted_values(package: Package) -> Iterator[Finding]:
    return (finding for fault, finding in _in_package(package) if fault not in _HARMLESS)


def uneven_rows(package: Package) -> Iterator[Finding]:
    return (finding for fault, finding in _in_package(package) if fault in _HARMLESS)


def _in_package(package: Package) -> Iterator[tuple[_Fault, Finding]]:
    yield from _in_instructions(package.skill.text)
    for file in package.companions:
        yield from _in_file(file) if file.suffix == "md" or file.suffix in DELIMITERS else ()


@lru_cache(maxsize=1)
def _in_instructions(text: str) -> tuple[tuple[_Fault, Finding], ...]:
    return tuple(_findings(SKILL_FILE, text))


@once_per_version
def _in_file(file: SkillFile) -> tuple[tuple[_Fault, Finding], ...]:
    return tuple(_findings(file.path, file.read_text() or ""))


def _findings(path: str, text: str) -> Iterator[tuple[_Fault, Finding]]:
    """One finding for each kind of fault in each table."""
    for rows in _faults(path, text):
        first, fault = rows[0], rows[0].fault
        words = shortened(plain_words(next(filter(None, first.cells), "")[:200]), 40)
        problem = _PROBLEMS[fault].format(
            row=f"The row that starts “{words}”" if words else "A row",
            cells=counted(len(first.cells), "cell"),
            columns=counted(first.columns, "column"),
        )
        problem += f" The same goes for {counted(len(rows) - 1, 'more row')}." if rows[1:] else ""
        about, label = _about(path, text, rows), _FIXES.get(fault)
        fixes = (Fix(label, partial(_mend, path, about), fault is not _Fault.EMPTY_EXTRA),) if label else ()
        line, span, advice = line_at(text, first.start), (first.start, first.end), _ADVICE.get(fault, "")
        yield fault, Finding(problem, path, line, span, advice=advice, about=about, fixes=fixes)


def _about(path: str, text: str, rows: Sequence[_Row]) -> tuple[str, ...]:
    return path, str(rows[0].columns), "\n".join(text[row.start : row.end] for row in rows)


def _mend(path: str, about: tuple[str, ...], skill: Skill) -> Skill:
    text = skill.text_of(path) or ""
    rows = [row for rows in _faults(path, text) if _about(path, text, rows) == about for row in rows]
    mended = replacing_each(text, [(row.start, row.end, row.mended) for row in rows], (0, 0)).text
    return skill.with_text_of(path, mended) if rows else skill


def _faults(path: str, text: str) -> list[list[_Row]]:
    delimiter = DELIMITERS.get(path.rpartition(".")[2].lower())
    rows = _in_csv(read_csv_table(text, delimiter)) if delimiter else _in_markdown(text)
    ordered = sorted(rows, key=lambda row: (row.table, row.fault.value))
    return [list(alike) for _, alike in groupby(ordered, key=lambda row: (row.table, row.fault))]


def _judged(table: TextTable, row: int, columns: int, table_start: int) -> _Row:
    cells = table.row(row)
    if len(cells) > columns:
        fault = _Fault.TOO_MANY if any(cells[columns:]) else _Fault.EMPTY_EXTRA
    else:  # A lone cell is a heading or a note, and has nothing to shift.
        fault = _Fault.TOO_FEW if any(cells[1:]) else _Fault.ONE_CELL
    start = table.row_start(row)
    return _Row(table_start, fault, start, start + len(table.lines[row]), cells, columns, table.resized(row, columns))


def _in_markdown(text: str) -> Iterator[_Row]:
    """Bars are counted first, and only a row that looks wrong is parsed, to see whether it is really in a table."""
    index, done = PieceIndex(text), 0
    for dashes in _DASHES.finditer(text) if "|" in text else ():
        start = line_span(text, dashes.start())[0]
        if start < done or "|" not in text[start : dashes.start()]:
            continue
        done = next(_BLANK_LINE.finditer(text, dashes.end())).start()
        shape = _shape(dashes[0][1:])
        if any(_shape(line) != shape for line in text[start:done].split("\n")):
            start += len(text[start : dashes.start()]) - len(text[start : dashes.start()].lstrip(" \t>"))
            yield from _in_markdown_table(index, MarkdownTable(text, start, done), dashes)


def _shape(line: str) -> int:
    line = line.strip(" \t>").replace("\\|", "")
    return line.count("|") - line.startswith("|") - line.endswith("|")


def _block_at(index: PieceIndex, offset: int) -> Syntax | None:
    blocks = nodes_over(index.blocks(offset, offset), offset, offset + 1)
    return next((block.kind for block in blocks if block.kind in (Syntax.TABLE, Syntax.PARAGRAPH)), None)


def _in_markdown_table(index: PieceIndex, table: MarkdownTable, dashes: re.Match[str]) -> Iterator[_Row]:
    text, lines, row = table.text, table.lines, 0
    rule = dashes[0].lstrip("\n \t>")
    columns, headings = len(table_row(rule, 0, len(rule)).children), table.row(0)
    if _block_at(index, dashes.end() - len(rule)) is Syntax.PARAGRAPH and len(headings) != columns:
        mended = text[table.start : dashes.end()].removesuffix(rule) + table.rule_for(len(headings))
        yield _Row(table.start, _Fault.HEADER, table.start, dashes.end(), headings, columns, mended)
        return
    while (row := row + 1) < table.row_count:
        start, line = table.row_start(row), lines[row]
        is_open = line.lstrip(" \t>").startswith("|") and not line.rstrip().endswith("|")
        if "|" not in line or (_shape(line) == columns - 1 and not is_open):
            continue
        if _block_at(index, start + line.index("|")) is not Syntax.TABLE:
            return
        rest = _rest_of_row(lines, row) if is_open else []
        joined = "<br>".join([line.rstrip(), *rest])
        if rest and _shape(joined) == columns - 1:
            end = table.row_start(row + len(rest)) + len(lines[row + len(rest)])
            yield _Row(table.start, _Fault.SPLIT, start, end, table.row(row), columns, joined)
            row += len(rest)
        elif table.width(row) != columns:
            yield _judged(table, row, columns, table.start)


def _rest_of_row(lines: Sequence[str], row: int) -> list[str]:
    """The lines after a row with no closing bar, up to the one that closes it. Empty if none does."""
    rest = []
    for line in (line.strip(" \t>") for line in lines[row + 1 : row + 20]):
        rest.append(line)
        if line.endswith("|"):
            return rest
    return []


def _in_csv(table: CsvTable) -> Iterator[_Row]:
    widths = [table.width(row) if line.strip() and line[0] != "#" else 0 for row, line in enumerate(table.lines)]
    has_columns = 2 * widths.count(1) <= len(widths) - widths.count(0)
    header, columns = 0, 0
    for row, width in enumerate(widths):
        if width in (0, columns) or (width == 1 and has_columns and not columns):  # Titles may stand above the header.
            continue
        follows_gap = row and not table.lines[row - 1].strip()
        if not columns or (follows_gap and width > 1 and widths[row + 1 : row + 2] == [width]):
            header, columns = table.row_start(row), width
        elif width > 1 or (not follows_gap and any(later > 1 for later in widths[row + 1 : row + 9])):  # Else a note.
            yield _judged(table, row, columns, header)
    if (start := table.unread) is not None:
        end = line_span(table.text, start)[1]
        yield _Row(header, _Fault.OPEN_QUOTE, start, end, [table.text[start:end]], columns)
