"""A table's first row labels the others only if it is a header."""

import docx
import pytest
from openpyxl.styles import Font

from studio.documents.converter import as_text
from tests.support.documents import pdf_file, saved, workbook


def headers(*lines, is_bold=False):
    """The first cell of the table's header, as each format gives it."""
    rows = [line.split("|") for line in lines]
    word, book = docx.Document(), workbook(*rows)
    table = word.add_table(len(rows), len(rows[0]))
    for cell in book.active[1]:
        cell.font = Font(bold=is_bold)

    def draw(canvas):
        canvas.grid([20 + 140 * at for at in range(len(rows[0]) + 1)], [720 - 20 * at for at in range(len(rows) + 1)])
        for number, row in enumerate(rows):
            canvas.setFont("Helvetica-Bold" if is_bold and not number else "Helvetica", 8)
            for at, text in enumerate(row):
                canvas.drawString(24 + 140 * at, 705 - 20 * number, text)

    for number, row in enumerate(rows):
        for at, text in enumerate(row):
            table.cell(number, at).paragraphs[0].add_run(text).bold = is_bold and not number
    files = {"a.docx": saved(word), "a.xlsx": saved(book), "a.pdf": pdf_file(draw)}
    return {as_text(*file).split("|")[1].strip(" *") for file in files.items()}


@pytest.mark.parametrize(
    "lines",
    [
        ["Annual leave|25 days", "Sick leave|10 days"],
        ["Annual leave|25 days a year", "Notice|3 months", "Pension|5%"],
        ["London|£180|3 nights", "Leeds|£120|1 night"],
        ["Owner:|People team", "Approved by:|The board"],
        ["Laptop|Yes", "Company car|No"],
        ["1 January|New Year", "25 December|Christmas Day"],
        ["Payroll|pay@example.com", "IT|it@example.com"],
        ["Carer|One who looks after a relative.", "Partner|One who lives with you unmarried."],
    ],
)
def test_a_row_of_values_is_no_header(lines):
    assert headers(*lines) == {""}


@pytest.mark.parametrize(
    "lines",
    [
        ["Leave|Days", "Annual|25"],
        ["Office|2025|2026", "Leeds|120|130"],
        ["Plan|2025 rate", "Basic|£10"],
        ["Plan|30-year fixed", "Rate|5%"],
        ["Service|1 year|5 years", "Leave|25 days|28 days"],
        ["Children|1|2|3", "Days|5|8|10"],
        ["Grade|10|20", "Days|25|28"],
        ["Check|Yes|No", "Booked|X|", "Paid||X"],
    ],
)
def test_a_plain_header_stays_one(lines):
    assert headers(*lines) == {lines[0].split("|")[0]}


def test_a_row_of_values_that_is_set_apart_is_a_header():
    assert headers("Loan|£100|£500", "Fee|£5|£10", is_bold=True) == {"Loan"}
