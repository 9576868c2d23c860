"""A table that speaks by colour alone must not become an empty one without a word."""

import docx
import pptx
import pytest
from openpyxl.formatting.rule import CellIsRule
from openpyxl.styles import PatternFill
from pptx.dml.color import RGBColor
from reportlab.platypus import Table

from tests.support.documents import elements, kinds, pdf_file, saved, workbook

COLOURS = {"G": "00B050", "R": "FF0000", "B": "DDEEFF"}


def in_each_format(marks, value="", legend=""):
    """`marks` has a letter for each cell below the header, or a dot if it has no colour."""
    rows = [["Task", "Staff", "Manager"], *([f"Task {n}", value, value] for n, _ in enumerate(marks.split()))]
    book, word, deck, page = workbook(*rows), docx.Document(), pptx.Presentation(), f"<p>{legend}<table>"
    in_word, shapes = word.add_table(len(rows), 3), deck.slides.add_slide(deck.slide_layouts[6]).shapes
    on_slide = shapes.add_table(len(rows), 3, 0, 0, 10**6, 10**6).table
    word.add_paragraph(legend)
    book.create_sheet("Notes")["A1"] = shapes.add_textbox(0, 3 * 10**6, 10**6, 10**6).text = legend
    for number, (row, letters) in enumerate(zip(rows, ["BBB", *marks.split()], strict=True)):
        page += "<tr>"
        for at, (text, letter) in enumerate(zip(row, letters, strict=True)):
            in_word.cell(number, at).text = on_slide.cell(number, at).text = text
            page += f'<td bgcolor="{COLOURS.get(letter, "")}">{text}'
            if colour := COLOURS.get(letter):
                book.active.cell(number + 1, at + 1).fill = PatternFill("solid", colour)
                in_word.cell(number, at)._tc.get_or_add_tcPr().extend(elements(f'<w:shd w:fill="{colour}"/>'))
                (fill := on_slide.cell(number, at).fill).solid()
                fill.fore_color.rgb = RGBColor.from_string(colour)
    return {"a.xlsx": saved(book), "a.docx": saved(word), "a.pptx": saved(deck), "a.html": page.encode()}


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


@pytest.mark.parametrize(
    ("marks", "value", "legend", "is_noted"),
    [
        (".GR .RG .GG .RG", "£50", "Green = allowed, red = ask first", True),
        ("... GGG ... ...", "£50", "Book early. Shaded rows need approval.", True),
        ("GGG ... GGG ...", "£50", "Rows in green need approval.", True),
        ("... " * 70 + "RRR", "£50", "Items marked in red need approval.", True),
        ("... ..R ... ...", "£50", "Key:", True),
        (".GR .RG .GG .RG", "£50", "", False),
        (".GR .RG .GG .RG", "£50", "Ask Ana Green: she runs the green travel plan. Key dates follow.", False),
        ("GGG ... GGG ...", "£50", "Red: leave the building.", False),
        ("G.. G.. G.. G..", "£50", "Red: leave the building.", False),
        ("... ... BBB ...", "£50", "Fill in the yellow cells of the claim form.", False),
        (".R. ..R .RR ...", "Red", "Red = act today", False),
    ],
)
def test_a_legend_for_the_colours_of_cells_with_text_gets_a_note(marks, value, legend, is_noted):
    files = in_each_format(marks, value, legend)
    assert ["colour" in kinds(*file) for file in files.items()] == [is_noted] * 4


def pdf_with_a_table(legend):
    def draw(canvas):
        canvas.drawString(72, 760, legend)
        style = [("GRID", (0, 0), (-1, -1), 1, "black"), ("BACKGROUND", (0, 2), (-1, 2), "yellow")]
        table = Table([["City", "Hotel"], ["Leeds", "£90"], ["London", "£180"]], style=style)
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, 72, 650)

    return pdf_file(draw)


@pytest.mark.parametrize(
    ("legend", "is_noted"),
    [
        ("Rules in force. Changes are in red.", True),
        ("Wording shown in blue applies only in Scotland.", True),
        ("Red text is not yet in force.", True),
        ("Green = allowed", True),
        ("Neue Regeln sind rot markiert.", True),
        ("Les passages surlignés en jaune sont nouveaux.", True),
        ("Do not get caught in red tape, or leave the account in the red.", False),
        ("Put glass items in green bins.", False),
    ],
)
def test_a_legend_for_coloured_letters_gets_a_note(legend, is_noted):
    files = in_each_format("... ...", "£50", legend) | {"a.pdf": pdf_with_a_table(legend)}
    assert ["colour" in kinds(*file) for file in files.items()] == [is_noted] * 5
    assert "colour" not in kinds("a.txt", legend.encode())


@pytest.mark.parametrize(("legend", "is_noted"), [("Shaded rows need approval.", True), ("Book early.", False)])
def test_a_legend_for_cells_that_a_rule_or_a_pdf_colours_gets_a_note(legend, is_noted):
    book = workbook(["City", "Hotel"], ["Leeds", 90], ["London", 180], [], [legend])
    book.active.conditional_formatting.add("B2:B3", CellIsRule(">", ["100"], fill=PatternFill(bgColor="FFFF00")))
    files = {"a.xlsx": saved(book), "a.pdf": pdf_with_a_table(legend)}
    assert ["colour" in kinds(*file) for file in files.items()] == [is_noted] * 2
