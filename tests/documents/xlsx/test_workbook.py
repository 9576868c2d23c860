"""Import and the privacy review walk a workbook in the same way."""

import io
import re

import pytest
import xlsxwriter
from openpyxl.comments import Comment
from openpyxl.styles import Font

from studio.documents.converter import as_text
from studio.documents.inspector import look_inside
from studio.documents.model.hidden import HiddenContent, Passage
from studio.documents.office.containers import OfficeParts
from studio.documents.xlsx.reader import inspect
from tests.support.documents import kinds, questions, saved, tables, workbook
from tests.support.private_files import parts_of, zipped

NAME, SHEET = "a.xlsx", "xl/worksheets/sheet1.xml"
HIDING = {"hidden-sheet", "hidden-rows", "hidden-column", "hidden-cell", "comment"}


def reported(data):
    return [found.what for found in look_inside(data) if isinstance(found, HiddenContent)]


def reviewed(data):
    return "\n".join(found.text for found in look_inside(data) if isinstance(found, Passage))


def with_everything_hidden():
    book = workbook(["Code", "Cost", "Rate"], ["a", 71, 1], ["b", 73, 2], ["c", 75, 77])
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.active["C4"].number_format = ";;;"
    book.active["A2"].comment = Comment("Under dispute", "Ana")
    book.create_sheet("Pay").append(["Ana", 81000])
    book["Pay"].sheet_state = "hidden"
    return saved(book)


def test_both_agree_on_real_workbooks(shared):
    paths = [path for folder in ("real", "samples") for path in (shared / folder).rglob("*.xlsx")]
    assert paths
    for path in paths:
        data = path.read_bytes()
        assert bool(HIDING.intersection(kinds(NAME, data))) == bool(reported(data)), path.name
        cells = " ".join(cell for table in tables(NAME, data) for row in table for cell in row)
        assert set(re.findall(r"[^\W\d]{6,}", cells)) - {"calculated"} <= set(re.findall(r"[^\W\d]+", reviewed(data)))


def test_decisions_made_in_the_first_release_still_match():
    data = with_everything_hidden()
    assert [question.id for question in questions(NAME, data)] == [
        "edcad3af607f068a",
        "1966a8b8a1786e0b",
        "44b44683a7b7fef0",
        "b4fdb634f7463390",
        "ecb7ca060437c7fd",
    ]
    assert reported(data) == [
        "1 hidden row, 1 hidden column and 1 invisible cell in sheet “Rates”",
        "the hidden sheet “Pay”",
        "1 comment",
    ]


def test_parts_are_found_whatever_they_are_called():
    def renamed(text):
        return re.sub(r"(sharedStrings|styles|comment1|sheet1|workbook)\.xml", r"my-\1.xml", text)

    usual = with_everything_hidden()
    data = zipped({renamed(name): renamed(part.decode()) for name, part in parts_of(usual).items()})
    assert list(inspect(OfficeParts(data))) == list(inspect(OfficeParts(usual)))
    assert questions(NAME, data) == questions(NAME, usual)


def test_cells_and_rows_need_not_say_where_they_are():
    parts = parts_of(saved(workbook(["Code", "Rate"], ["a", 1])))
    data = zipped(parts | {SHEET: re.sub(rb' r="\w+"', b"", parts[SHEET])})
    assert tables(NAME, data) == [[["Code", "Rate"], ["a", "1"]]]
    assert "Code\tRate\na\t1" in reviewed(data)


def test_a_hidden_row_of_formulas_without_values_is_raised():
    book = workbook(["Rate"], ["=81000*2"])
    book.active.row_dimensions[2].hidden = True
    assert "hidden-rows" in kinds(NAME, saved(book))
    assert reported(saved(book)) == ["1 hidden row in sheet “Rates”"]
    assert "81000" in reviewed(saved(book))


def test_hiding_an_empty_row_or_column_hides_nothing():
    book = workbook(["Rates"], ["Code", None, "Rate"], ["a", None, 1], [None, None, " "])
    book.active.merge_cells("A1:C1")
    book.active.merge_cells("A3:A4")
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[4].hidden = True
    assert tables(NAME, saved(book)) == [[["Code", "Rate"], ["a", "1"]]]
    assert kinds(NAME, saved(book)) == reported(saved(book)) == []


@pytest.mark.parametrize(
    ("value", "number_format", "colour"), [(False, "General", "FFFFFF"), (True, ";;;", "000000"), (0, "h:mm", "FFFFFF")]
)
def test_an_invisible_truth_value_or_midnight_is_hidden_from_both(value, number_format, colour):
    book = workbook(["Rate"], [value])
    book.active["A2"].number_format, book.active["A2"].font = number_format, Font(color=colour)
    assert kinds(NAME, saved(book)) == ["hidden-cell"]
    assert reported(saved(book)) == ["1 invisible cell in sheet “Rates”"]


def test_a_hidden_sheet_with_only_a_text_box_is_raised_and_a_page_header_is_reviewed():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().set_header("&CPayroll only")
        notes = book.add_worksheet("Notes")
        notes.insert_textbox(0, 0, "Secret")
        notes.hide()
    data = file.getvalue()
    assert "Secret" not in as_text(NAME, data)
    assert "hidden-sheet" in kinds(NAME, data)
    assert reported(data) == ["the hidden sheet “Notes”"]
    assert {"Secret", "Payroll"} <= set(reviewed(data).split())
