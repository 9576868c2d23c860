"""A spreadsheet of questions and correct answers: read however it was typed, and written so that it reads back."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from studio.documents.converter import check_readable, read_document, type_of
from studio.documents.model.blocks import Document, Sheet, holds
from studio.documents.model.grids import TextRows
from studio.errors import StudioError, explained
from studio.evals.files import folded
from studio.evals.live_replies import LiveReply, replies_in_json, replies_in_rows
from studio.progress import Progress, silently
from studio.store.files import write_file
from studio.wording import counted, listed, shortened

SHEET_TYPES = ("xlsx", "xlsm", "csv", "tsv")
MOST_ROWS = 10_000
EXCEL_ENCODING = "utf-8-sig"  # Without the mark, Excel reads a code page.
_LONGEST_CELL = 32_767  # Excel's.
_HEADER_ROWS, _LONGEST_HEADING = 20, 5
_HEADINGS = ("Question", "Correct answer", "Skill", "Passage")
_QUESTION = re.compile(r"question|quer(y|ies)|prompt|utterance|\basks?\b|\binput\b|frage|pregunta|domand|vra+g|^[qf]$")
_ANSWER = re.compile(r"answer|response|repl(y|ies)|expect|truth|antwo+r[td]|lösung|r[ée]ponse|respuesta|rispost|^a$")
_CORRECT = re.compile(
    r"correct|expect|right|truth|ideal|model|richtig|korrekt|erwart|soll|muster|attendu|bonne|esperad"
)
_ABOUT_AN_ANSWER = re.compile(r"\b(actual|given|agent|bot|copilot|wrong|by|date|source|ok|von|falsche?|ist)\b|\?")
_SKILL = re.compile(r"skills?( name)?|fähigkeit")
_ASKS = re.compile(
    r"[?？؟]|^(how|what|when|where|which|who|why|can|could|may|do|does|is|are|am|should|will|tell|explain"
    r"|wie|was|wann|wo|wer|welche\w?|warum|darf|kann|muss|gibt|combien|comment|quel\w*|quand)\b.* "
)
_NUMBER = re.compile(r"[^\W\d]{0,3}[-# ]?(\d{1,9})[.)]?")
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}( [\d:]+)?")
_FORMULA = re.compile(r"'*[=+@-]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_Cells = Mapping[int, str]
_Rows = Mapping[int, _Cells]


class SheetQuestion(NamedTuple):
    question: str
    answer: str = ""
    skill: str = ""
    """A skill's title or name, as it was typed."""
    passage: str = ""
    """Only written: it is found afresh on reading."""


@dataclass(frozen=True)
class QuestionSheet:
    rows: tuple[SheetQuestion, ...]
    notes: tuple[str, ...] = ()
    """What was left out, or read in one of two ways."""
    replies: tuple[LiveReply, ...] = ()
    """In place of `rows`, if the file holds a live agent's results."""


class _Columns(NamedTuple):
    question: int
    answer: int | None
    skill: int | None
    first_row: int
    header: _Cells


def read_sheet_file(path: Path, skills: Collection[str], progress: Progress = silently) -> QuestionSheet:
    """`skills` are the titles and names that a column of skills may hold."""
    if type_of(path.name) not in (*SHEET_TYPES, "json", "xls", "ods", "numbers"):
        raise StudioError(
            f"{path.name} is not a sheet. Questions are read from an .xlsx or a .csv file, and a live agent’s results"
            " also from a .json file."
        )
    with explained(f"read {path.name}"):
        is_json = type_of(path.name) == "json"
        check_readable(f"{path.stem}.txt" if is_json else path.name, path.stat().st_size)
        data = path.read_bytes()
    if is_json:
        return QuestionSheet((), replies=tuple(replies_in_json(path.name, data)))
    return _read(path.name, read_document(path.name, data, progress, cross_check=False), skills)


def read_pasted_sheet(text: str, skills: Collection[str]) -> QuestionSheet:
    """Cells copied from a spreadsheet, or lines with a question each."""
    data = f"sep=\t\n{text}".encode(errors="replace")
    return _read("What you pasted", read_document("Pasted text.tsv", data, cross_check=False), skills)


def _read(name: str, document: Document, skills: Collection[str]) -> QuestionSheet:
    sheets, counts_from_zero = document.content.sheets, type_of(document.name) in ("csv", "tsv")
    found: list[SheetQuestion] = []
    replies: list[LiveReply] = []
    notes, known = [], set(map(folded, skills))
    for sheet in (_as_typed(sheet, document) for sheet in sheets if sheet.rows):
        where = f"The sheet “{sheet.name}” of {name}" if len(sheets) > 1 else name
        rows = {number + counts_from_zero: cells for number, cells in _shown_rows(sheet).items()}
        if len(found) + len(rows) > MOST_ROWS + _HEADER_ROWS:
            raise StudioError(f"{name} has over {MOST_ROWS:,} rows, which is the limit for questions.")
        if hidden := sum(bool(cells) for cells in sheet.rows.values()) - len(rows):
            notes.append(f"{where}: {counted(hidden, 'hidden row')} left out.")
        if results := replies_in_rows(list(rows.values())):
            replies += results
        elif columns := None if replies else _by_headings(where, rows) or _by_content(where, rows, known):
            read, remarks = _questions(rows, columns)
            found += read
            notes += [f"{where}: {remark}" for remark in remarks]
        elif rows:
            notes.append(f"{where} has no questions, and was left out.")
    if replies:
        return QuestionSheet((), tuple(notes), tuple(replies))
    if not found:
        raise StudioError(f"{name} has no questions. Put them under the heading “Question”, beside “Correct answer”.")
    return QuestionSheet(tuple(found), tuple(notes))


def _as_typed(sheet: Sheet, document: Document) -> Sheet:
    """An answer is the author's words, so “0,30 €” keeps its comma, unlike a figure in a table for the agent."""
    typed = (rows for at, rows in sheet.other_rows.items() if not document.questions[at].variant)
    return next((replace(sheet, rows=TextRows(rows)) for rows in typed), sheet)


def _shown_rows(sheet: Sheet) -> _Rows:
    """Those that are not hidden. A title that is merged across columns counts as one cell."""
    rows = {}
    for number, cells in sorted(sheet.rows.items()):
        texts = {
            column: _unguarded((cell if isinstance(cell, str) else cell.cautious).replace("\u00a0", " "))
            for column, cell in sorted(cells.items())
            if holds(sheet.column_conditions.get(column, ()), ())
        }
        if len(texts) > 1 and len(set(texts.values())) == 1:
            texts = dict([min(texts.items())])
        if any(texts.values()) and holds((*sheet.when, *sheet.row_conditions.get(number, ())), ()):
            rows[number] = {column: text for column, text in texts.items() if text}
    return rows


def _asks(text: str) -> bool:
    return bool(_ASKS.search(folded(text)))


def _share(rows: _Rows, column: int, test: Callable[[str], object]) -> float:
    return sum(bool(test(cells[column])) for cells in rows.values() if column in cells) / max(len(rows), 1)


def _by_headings(where: str, rows: _Rows) -> _Columns | None:
    def under(pattern: re.Pattern[str], cells: _Cells) -> list[int]:
        short = {at: folded(text).strip(":*. ") for at, text in cells.items() if len(text.split()) <= _LONGEST_HEADING}
        return [at for at, text in short.items() if pattern.search(text) and not (_asks(text) and " " in text)]

    is_one_column = all(len(cells) == 1 for cells in rows.values())
    headers, has_asked = [], False
    for number, cells in list(rows.items())[:_HEADER_ROWS]:
        if (asking := under(_QUESTION, cells)) and (len(cells) > 1 or is_one_column):
            answers = under(_ANSWER, cells)
            if (asking := [at for at in asking if at not in answers]) and (answers or not has_asked):
                headers.append((bool(answers), number, asking, answers))
        elif any(map(_asks, cells.values())):
            has_asked = True
            if len(cells) > 1:  # Alone in its row, it may be a title.
                break
    if not headers:
        return None
    _, number, asking, answers = max(headers, key=lambda header: (header[0], -header[1] if header[0] else header[1]))
    header, body = rows[number], {at: cells for at, cells in rows.items() if at > number}
    question = max(asking, key=lambda at: (_share(body, at, _asks), _share(body, at, lambda text: " " in text)))
    skill = next((at for at, text in header.items() if _SKILL.fullmatch(folded(text))), None)
    if not answers:
        others = {at for at in header if at not in asking and at != skill}
        answers = _answer_columns(body, question, others)
    else:
        answers = [at for at in answers if not _ABOUT_AN_ANSWER.search(folded(header[at]))] or answers
        answers = [at for at in answers if _CORRECT.search(folded(header[at]))] or answers
    answer = _only(where, answers, "correct answers", header)
    if answer is not None and _share(body, answer, _asks) > 0.5 > _share(body, question, _asks):
        raise StudioError(f"{where} has its questions under “{header[answer]}”. Swap the two headings, and try again.")
    return _Columns(question, answer, skill, number + 1, header)


def _by_content(where: str, rows: _Rows, skills: Collection[str]) -> _Columns | None:
    """The columns of a sheet with no headings that we know."""
    first = next((number for number, cells in rows.items() if any(map(_asks, cells.values()))), None)
    body = {number: cells for number, cells in rows.items() if first and number >= first}
    columns = sorted({column for cells in body.values() for column in cells})
    shares = {at: _share(body, at, _asks) + _share(body, at, lambda text: text.endswith("?")) for at in columns}
    if first is None or (best := max(shares.values())) < 0.5:
        return None
    question = _only(where, [at for at in columns if shares[at] > 0.75 * best], "questions", {})
    assert question is not None
    skill = next((at for at in columns if _share(body, at, lambda text: folded(text) in skills) > 0.5), None)
    answers = _answer_columns(body, question, set(columns) - {question, skill})
    # A question need not look like one, but a heading is short.
    for number in sorted((number for number in rows if number < first), reverse=True):
        if len(rows[number].get(question, "").split()) < 3 or not all(at in rows[number] for at in answers[:1]):
            break
        first = number if answers else first
    return _Columns(question, _only(where, answers, "correct answers", {}), skill, first, {})


def _answer_columns(body: _Rows, question: int, columns: Iterable[int]) -> list[int]:
    """Those that may hold answers: no row numbers and, if others are left, no dates, categories or rare remarks."""
    asked = [cells for cells in body.values() if question in cells]
    values = {at: [cells[at] for cells in asked if at in cells] for at in sorted(columns)}
    filled = [at for at, texts in values.items() if texts and not _is_numbering(texts, at < question)]
    undated = [at for at in filled if not all(map(_DATE.fullmatch, values[at]))]
    return [at for at in undated if 2 * len(set(values[at])) > len(asked)] or undated or filled


def _is_numbering(texts: Sequence[str], is_before_questions: bool) -> bool:
    numbers = [int(found[1]) for text in texts if (found := _NUMBER.fullmatch(text))]
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    if len(numbers) < len(texts):
        return False
    return 2 * steps.count(1) >= len(steps) if is_before_questions else len(steps) > 1 and set(steps) == {1}


def _only(where: str, columns: Sequence[int], content: str, header: _Cells) -> int | None:
    if len(columns) < 2:
        return columns[0] if columns else None
    from openpyxl.utils import get_column_letter

    names = [f"“{shortened(header[at], 30)}”" if at in header else get_column_letter(at + 1) for at in columns]
    raise StudioError(
        f"{where} could have its {content} in any of the columns {listed(names, 6)}. "
        "Head one column “Question” and one “Correct answer”, and try again."
    )


def _questions(rows: _Rows, columns: _Columns) -> tuple[list[SheetQuestion], list[str]]:
    body = {n: cells for n, cells in rows.items() if n >= columns.first_row and cells != columns.header}
    filled = {number: cells for number, cells in body.items() if columns.question in cells and len(cells) > 1}
    are_marked = _share(filled, columns.question, _asks) > 0.5
    read, unasked, titles = [], [], [] if columns.header else [n for n in rows if n < columns.first_row]
    for number, cells in body.items():
        row = SheetQuestion(*("" if at is None else cells.get(at, "") for at in columns[:3]))
        if not row.question:
            unasked += [number] * bool(row.answer)
        elif are_marked and len(cells) == 1 and not _asks(row.question):
            titles.append(number)
        else:
            read.append(row)
    return read, [*_left_out(rows, titles, "a heading"), *_left_out(rows, unasked, "it has no question")]


def _left_out(rows: _Rows, numbers: Sequence[int], why: str) -> Iterator[str]:
    if numbers:
        named = [f"{number} (“{shortened(max(rows[number].values(), key=len), 30)}”)" for number in numbers]
        yield f"{'rows' if len(named) > 1 else 'row'} {listed(named)} left out, as {why}."


def write_sheet(path: Path, rows: Sequence[SheetQuestion]) -> None:
    """Writes a workbook or a CSV file, as the name says. No cell of either is a formula."""
    if (kind := type_of(path.name)) not in ("xlsx", "csv"):
        raise StudioError(f"Questions are saved as .xlsx or .csv, so {path.name} needs one of those endings.")
    if long := next((row for row in rows if max(map(len, row)) > _LONGEST_CELL), None):
        raise StudioError(
            f"“{shortened(long.question)}” is too long for a cell, which holds {_LONGEST_CELL:,} letters."
        )
    data = (
        _workbook([_HEADINGS, *rows])
        if kind == "xlsx"
        else csv_text([_HEADINGS, *rows]).encode(EXCEL_ENCODING, "replace")
    )
    with explained(f"save {path.name}"):
        write_file(path, data)


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def csv_text(rows: Sequence[Sequence[str]]) -> str:
    """Every cell is quoted, and one that Excel would take for a formula has an apostrophe before it."""
    text = io.StringIO()
    guarded = ([f"'{cell}" if _FORMULA.match(cell.lstrip()) else cell for cell in row] for row in rows)
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(guarded)
    return text.getvalue()


def _workbook(rows: Sequence[Sequence[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book, data, wrapped = Workbook(), io.BytesIO(), Alignment(wrap_text=True, vertical="top")
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Questions", "A2"
    for letter, width in zip("ABCD", (60, 44, 26, 80), strict=True):
        sheet.column_dimensions[letter].width = width
    for down, row in enumerate(rows, 1):
        for across, text in enumerate(row, 1):
            guarded = f"'{text}" if _unguarded(text) != text else text
            cell = sheet.cell(down, across, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", guarded))
            cell.data_type, cell.number_format, cell.alignment = "s", "@", wrapped
    for heading in sheet[1]:
        heading.font = Font(bold=True)
    book.save(data)
    return data.getvalue()
