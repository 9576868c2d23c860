"""CSV and its relatives, as people's spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator
from functools import partial

from studio.documents.csv.delimiters import delimiter_of
from studio.documents.model.blocks import Content, Either, Reading, Sheet
from studio.documents.model.grids import cell_text, with_tables_asked
from studio.documents.model.merged_cells import check_size
from studio.documents.model.questions import QuestionCollector
from studio.documents.zips import RefusedError
from studio.progress import Progress

Rows = dict[int, dict[int, str | Either]]

_CELLS_A_STEP = 20_000
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')
_AMOUNT = r"([-+−(]?(?:[$£€¥]|[A-Z]{{3}})?\s?[-−]?){}(\s?(?:[$£€¥%]|[A-Z]{{3}})?[)-]?)"
_COMMA_NUMBER = re.compile(_AMOUNT.format(r"(\d+|[1-9]\d{0,2}(?:[.\s']\d{3})+)(?:,(\d+))?"))
_POINT_NUMBER = re.compile(_AMOUNT.format(r"(?:\d+\.(?:\d{1,2}|\d{4,})|\d{1,3}(?:,\d{3})+\.\d+)"))
_LIST_OF_NUMBERS = re.compile(r"\d+(?:,\d{1,2}){2,}")
_COULD_BE_THOUSANDS = re.compile(_AMOUNT.format(r"[1-9]\d{0,2}[.,]\d{3}"))


def convert(name: str, text: str, asker: QuestionCollector, progress: Progress) -> Content:
    """The text as one sheet. A CSV file hides nothing, so the privacy review reads it as plain text."""
    declared = _DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else ";" if _is_one_column(text) else delimiter_of(f"{text}\n") or ","
    lines, read = list(io.StringIO(text)), partial(csv.reader, delimiter=delimiter, skipinitialspace=True)
    reader = read(lines)
    rows: Rows = {}
    widest, began = 0, 1
    try:
        for number, row in enumerate(reader):
            if number % 2000 == 0:
                progress("Reading the table", reader.line_num, len(lines))
            rows[number] = {column: cell for column, cell in enumerate(_cells(row)) if cell}
            widest = max(widest, max(rows[number], default=0) + 1)
            check_size(number + 1, widest, "The table")
            if reader.line_num > began:  # A stray quote swallows rows up to the next one, or to the end.
                next(read(lines[began - 1 : reader.line_num], strict=True))
            began = reader.line_num + 1
    except csv.Error as error:
        cause = f'has a " on line {began:,} that is never closed, or a cell of over 130,000 characters'
        raise RefusedError(f"{cause}. Correct it, and try again") from error
    if delimiter != ",":
        _ask_about_decimal_commas(rows, asker, progress)
    progress("Finding tables", 0, 0)
    return Content(sheets=(with_tables_asked(Sheet(name, rows), asker),))


def _cells(row: list[str]) -> Iterator[str]:
    whole = "".join(row)
    if whole.isprintable() and "  " not in whole and '="' not in whole:
        return map(str.strip, row)
    return (found[1] if (found := _KEPT_AS_TEXT.fullmatch(cell)) else cell for cell in map(cell_text, row))


def _is_one_column(text: str) -> bool:
    """Whether the text is one column of numbers with decimal commas, which would pass for two."""
    header, *lines = text[:10_000].split("\n")
    return "," not in header and all(_COMMA_NUMBER.fullmatch(line) for line in lines[:-1] if line) and any(lines[:-1])


def _with_a_point(before: str, whole: str, decimals: str, after: str) -> str:
    digits = whole if whole.isdigit() else "".join(filter(str.isdigit, whole))
    return f"{before}{digits}.{decimals}{after}" if decimals else f"{before}{digits}{after}"


def _ask_about_decimal_commas(rows: Rows, asker: QuestionCollector, progress: Progress) -> None:
    cells = [(row, column, cell) for row in rows.values() for column, cell in row.items() if isinstance(cell, str)]
    lists = {column for _, column, cell in cells if cell.count(",") > 1 and _LIST_OF_NUMBERS.fullmatch(cell)}
    numbers = []
    for start in range(0, len(cells), _CELLS_A_STEP):
        progress("Reading the numbers", start, len(cells))
        numbers += [
            (row, column, cell, _with_a_point(*found.groups("")))
            for row, column, cell in cells[start : start + _CELLS_A_STEP]
            if column not in lists and ("," in cell or "." in cell) and (found := _COMMA_NUMBER.fullmatch(cell))
        ]
    with_commas = [number for number in numbers if "," in number[2]]
    if not with_commas:
        return
    plain = [number for number in with_commas if not _COULD_BE_THOUSANDS.fullmatch(number[2])]
    point_columns = {column for _, column, cell in cells if "." in cell and _POINT_NUMBER.fullmatch(cell)}
    is_certain = bool(plain) and not point_columns & {column for _, column, _, _ in with_commas}
    *_, typed, pointed = (plain or with_commas)[0]
    as_typed, converted = Reading("Keep them as typed", typed), Reading("Use a decimal point", pointed)
    if is_certain:
        message = f"The table has decimal commas, so “{typed}” now reads “{pointed}”."
        question = asker.ask("decimal-comma", message, converted, as_typed, "certain")
    else:
        message = f"The comma in “{typed}” may be a decimal comma or not. Such numbers were kept as typed."
        question = asker.ask("decimal-comma", message, as_typed, converted, "unsure", variant="unsure")
    # In a column with no decimal comma, 1.200 may be a code or a clause.
    columns = {column for _, column, _, _ in with_commas}
    for done, (row, column, typed, pointed) in enumerate(numbers):
        if done % _CELLS_A_STEP == 0:
            progress("Marking the numbers", done, len(numbers))
        if column in columns:
            row[column] = Either(question, pointed, typed) if is_certain else Either(question, typed, pointed)
