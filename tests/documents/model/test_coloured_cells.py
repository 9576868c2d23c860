"""A table that speaks by colour alone must not become an empty one without a word."""

import docx
import pptx
import pytest
from openpyxl.styles import PatternFill
from pptx.dml.color import RGBColor

from tests.support.documents import elements, kinds, saved, workbook

COLOURS = {"G": "00B050", "R": "FF0000"}


def in_each_format(marks):
    """`marks` has a letter for each cell below the header, or a dot if it has no colour."""
    rows = [["Task", "Staff", "Manager"], *([task, "", ""] for task in ("Book", "Approve", "Pay"))]
    book, word, deck, page = workbook(*rows), docx.Document(), pptx.Presentation(), ""
    in_word = word.add_table(4, 3)
    on_slide = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(4, 3, 0, 0, 10**6, 10**6).table
    for number, (row, letters) in enumerate(zip(rows, ["...", *marks.split()], strict=True)):
        page += "<tr>"
        for at, (text, letter) in enumerate(zip(row, letters, strict=True)):
            in_word.cell(number, at).text = on_slide.cell(number, at).text = text
            page += f'<td bgcolor="{COLOURS.get(letter, "")}">{text}'
            if colour := COLOURS.get(letter):
                book.active.cell(number + 1, at + 1).fill = PatternFill("solid", colour)
                in_word.cell(number, at)._tc.get_or_add_tcPr().extend(elements(f'<w:shd w:fill="{colour}"/>'))
                (fill := on_slide.cell(number, at).fill).solid()
                fill.fore_color.rgb = RGBColor.from_string(colour)
    return {"a.xlsx": saved(book), "a.docx": saved(word), "a.pptx": saved(deck), "a.html": f"<table>{page}".encode()}


@pytest.mark.parametrize(
    ("marks", "is_noted"),
    [
        (".GG ..G ..G", True),
        (".G. .R. .G.", True),
        ("GGG ... GGG", False),
        (".GG .GG .GG", False),
        ("..G ... ..G", False),
    ],
)
def test_colours_that_say_something_get_a_note(marks, is_noted):
    assert ["colour" in kinds(*file) for file in in_each_format(marks).items()] == [is_noted] * 4
