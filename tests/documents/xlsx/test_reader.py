import io
from datetime import date

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from xlfmt import format_value

from studio.documents.converter import as_text
from studio.documents.office.cell_values import displayed
from tests.support.documents import kinds, questions, saved, tables, workbook

NAME = "rates.xlsx"
CLEAN = [["Code", "Region", "Rate"], ["0042", "NA", "45.50"], ["0107", "Zürich", "1260.00"]]


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        ("NA", "General", "NA"),
        (42, "0000", "0042"),
        (0.15, "0%", "15%"),
        (0.0725, "0.0%", "7.3%"),
        (0.15 * 3, "0.0", "0.5"),
        (60, '"€"#,##0.00', "€60.00"),
        (1260.5, "[$£-809]#,##0.00", "£1,260.50"),
        (-3, "0;[Red](0)", "(3)"),
        (123456789012345, "General", "123456789012345"),
        (date(2027, 4, 1), "dd/mm/yyyy", "01/04/2027"),
        (date(2027, 4, 1), "dd.mm.yyyy", "01.04.2027"),
        (date(2027, 4, 1), "d mmm yyyy", "1 Apr 2027"),
        (date(2027, 4, 1), "mm-dd-yy", "2027-04-01"),
        (date(2027, 3, 4), "[$-407]dddd, d. mmmm yyyy", "Donnerstag, 4. März 2027"),
        (date(2027, 3, 4), '[$-es-ES]d "de" mmmm', "4 de marzo"),
        (date(2027, 3, 4), "[$-419]d mmmm, ddd", "4 марта, чт"),
        (date(2027, 3, 4), "[$-411]d aaaa", "4 木曜日"),
        (date(2027, 3, 4), "[$-F800]d mmmm", "4 March"),
        (date(2027, 3, 4), '[$-411]ggge"年"m"月"d"日"', "令和9年3月4日"),
        (date(2019, 4, 30), "[$-ja-JP]gee/m/d", "H31/4/30"),
        (1.5, "[h]:mm", "36:00"),
        (True, "General", "TRUE"),
    ],
)
def test_values_are_as_displayed(value, number_format, shown):
    book = workbook(["Value"], [value])
    book.active["A2"].number_format = number_format
    assert tables(NAME, saved(book)) == [[["Value"], [shown]]]


def test_a_title_and_empty_rows_leave_the_same_table_and_the_title_is_kept():
    book = workbook(["Rates, excluding VAT"], [], ["Owner:", "Finance"], [], CLEAN[0], CLEAN[1], [], CLEAN[2])
    book.active.merge_cells("A1:C1")
    assert tables(NAME, saved(book)) == [CLEAN]
    assert as_text(NAME, saved(book)).startswith("## Rates\n\nRates, excluding VAT\n\nOwner: Finance\n\n| Code")


def test_a_merged_value_is_in_each_of_its_rows():
    book = workbook(["Grade", "Days"], ["A", 25], [None, 30])
    book.active.merge_cells("A2:A3")
    assert tables(NAME, saved(book)) == [[["Grade", "Days"], ["A", "25"], ["A", "30"]]]


@pytest.fixture
def with_hidden_parts():
    book = workbook(["Code", "Cost", "Margin", "Rate"], ["a", 71, 72, 1], ["secret", 73, 74, 2], ["c", 75, 76, 77])
    book.active.column_dimensions.group("B", "C", hidden=True)
    book.active.row_dimensions[3].hidden = True
    book.active["D4"].number_format = ";;;"
    book.active["A2"].comment = Comment("Under dispute", "Ana")
    salaries = book.create_sheet("Salaries")
    salaries.append(["Ana", 81000])
    salaries.sheet_state = "veryHidden"
    return saved(book)


def test_hidden_sheets_rows_columns_and_cells_are_left_out_and_noted(with_hidden_parts):
    assert tables(NAME, with_hidden_parts) == [[["Code", "Rate"], ["a", "1"], ["c", ""]]]
    assert "dispute" not in as_text(NAME, with_hidden_parts)
    assert set(kinds(NAME, with_hidden_parts)) == {
        "hidden-sheet",
        "hidden-rows",
        "hidden-column",
        "hidden-cell",
        "comment",
    }
    assert not any("81000" in question.message for question in questions(NAME, with_hidden_parts))


def test_the_author_can_include_one_hidden_part_without_the_others(with_hidden_parts):
    assert tables(NAME, with_hidden_parts, "hidden-rows")[0][2] == ["secret", "2"]
    assert tables(NAME, with_hidden_parts, "hidden-sheet")[1] == [["Ana", "81000"]]


def test_a_formula_with_no_saved_value_is_marked_and_noted():
    data = saved(workbook(["Day", "Week"], [10, "=A2*5"]))
    assert tables(NAME, data)[0][1] == ["10", "(not calculated)"]
    assert tables(NAME, data, "formula")[0][1] == ["10", "(formula: =A2*5)"]
    assert "B2" in questions(NAME, data)[0].message


@pytest.mark.parametrize(("result", "shown"), [(50, ["50", "0"]), (0, ["(not calculated)"] * 2)])
def test_saved_results_are_used_but_not_the_zeros_of_a_program_that_cannot_calculate(result, shown):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Week", "Rest"])
        sheet.write_formula(1, 0, "=5*10", value=result)
        sheet.write_formula(1, 1, "=50-A2")
    assert tables(NAME, file.getvalue())[0][1] == shown


def test_white_text_is_hidden_unless_its_cell_is_coloured():
    book = workbook(["Rate"], [45], [81000])
    book.active["A1"].font = book.active["A3"].font = Font(color="FFFFFF")
    book.active["A1"].fill = PatternFill("solid", fgColor="000080")
    assert tables(NAME, saved(book)) == [[["Rate"], ["45"]]]
    assert kinds(NAME, saved(book)) == ["hidden-cell"]


def test_a_value_that_is_struck_out_says_so():
    book = workbook(["Rate"], [45])
    book.active["A2"].font = Font(strike=True)
    assert tables(NAME, saved(book))[0][1] == ["45 (struck out)"]


@given(st.integers(-(10**11), 10**11), st.integers(0, 12))
def test_a_number_with_no_format_reads_as_the_library_shows_it(digits, places):
    for value in (digits // 10 ** (places + 1), digits % 10**places / 10**places, digits // 10**places / 100):
        assert displayed(value, "General", False) == str(format_value(value, "General"))
