import io
import random

import pytest
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Frame, Paragraph, SimpleDocTemplate, Table

from studio.documents.converter import as_text
from tests.support.documents import pdf_file, questions

GRID = ("GRID", (0, 0), (-1, -1), 0.5, "black")
PROSE = "The table below sets out what applies to each case, and any change to it is announced well in advance."
LEAVE = [
    ["Type of leave", "Who can take it and when", "Days a year", "Paid"],
    ["Annual leave", "Every employee, from the first day of their employment", "25", "Yes"],
    ["Compassionate leave after a bereavement", "Close family only", "5", ""],
    ["Study leave", "", "10", "Half pay after the first week"],
]
HOTELS = [
    ["Region", "Hotel limit", "Hotel limit"],
    ["Region", "Low", "High"],
    ["Europe", "140", "190"],
    ["Europe", "", "210"],
]
MERGES = [("SPAN", (0, 0), (0, 1)), ("SPAN", (1, 0), (2, 0)), ("SPAN", (0, 2), (0, 3))]


def printed(rows, widths, *style, **options):
    file, figures = io.BytesIO(), ParagraphStyle("figures", alignment=2)
    cells = [[Paragraph(text, figures if text.isdigit() else None) for text in row] for row in rows]
    table = Table(cells, widths, style=style, spaceBefore=8, spaceAfter=8, **options)
    SimpleDocTemplate(file).build([Paragraph(PROSE), table, Paragraph(PROSE)])
    return file.getvalue()


def rows_in(data):
    lines = [line for line in as_text("a.pdf", data).splitlines() if line.startswith("|") and "---" not in line]
    return [[cell.strip().replace("<br>", " ") for cell in line.split("|")[1:-1]] for line in lines]


def doubts(data):
    return [question.message.partition(",")[0] for question in questions("a.pdf", data) if question.kind == "table"]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize(("rules", "noted"), [([GRID], []), ([("INNERGRID", *GRID[1:])], []), ([], ["On page 1"])])
def test_wrapped_cells_keep_their_rows_and_columns(align, rules, noted):
    data = printed(LEAVE, [100, 150, 55, 80], ("VALIGN", (0, 0), (-1, -1), align), *rules)
    assert (rows_in(data), doubts(data)) == (LEAVE, noted)
    assert as_text("a.pdf", data).count("what applies to each case") == 2


@pytest.mark.parametrize("rules", [[GRID], []])
def test_cells_that_touch_stay_apart(rules):
    rows = [["Grade", "North", "South"], ["A", "112500", "113000"], ["B", "", "145000"], ["C", "182000", ""]]
    padding = [(f"{side}PADDING", (0, 0), (-1, -1), 0.8) for side in ("LEFT", "RIGHT")]
    assert rows_in(printed(rows, [35.5] * 3, *padding, *rules)) == rows


def test_a_merged_cell_is_in_each_place_that_it_covers():
    assert rows_in(printed(HOTELS, [80] * 3, GRID, *MERGES)) == HOTELS


def test_lines_round_only_the_columns_do_not_make_one_row_of_all():
    rows = [["Grade", "Days"], ["A", "20"], ["B", ""], ["C", "30"]]
    data = printed(rows, [80] * 2, ("BOX", *GRID[1:]), ("LINEAFTER", *GRID[1:]))
    assert (rows_in(data), doubts(data)) == (rows, ["On page 1"])


@pytest.mark.parametrize("repeated", [0, 1])
@pytest.mark.parametrize("rules", [[GRID], []])
def test_a_table_over_several_pages_keeps_its_one_header(rules, repeated):
    rows = [["Code", "Limit"], *([f"K{number}", str(number * 7)] for number in range(110))]
    assert rows_in(printed(rows, [80] * 2, *rules, repeatRows=repeated)) == rows


def test_a_row_that_a_page_break_cuts_is_put_together():
    rows = [["Code", "Covers"], *[["A", "rail"]] * 30, ["B", " ".join(["meals"] * 20)], ["C", "taxi"]]
    data = printed(rows, [60, 50], GRID, ("VALIGN", (0, 0), (-1, -1), "TOP"), splitInRow=1, splitByRow=0)
    assert (rows_in(data), doubts(data)) == (rows, ["On page 2"])


@pytest.mark.parametrize(("header", "tables"), [("Pay", 2), ("2028", 1)])
def test_another_table_on_the_next_page_is_not_joined_unnoticed(header, tables):
    def page(*rows):
        return lambda canvas: Frame(50, 50, 400, 700).addFromList([Table(rows, [80, 80], style=[GRID])], canvas)

    data = pdf_file(page(["Grade", "Days"], ["A", "25"]), page(["Grade", header], ["A", "900"]))
    assert (as_text("a.pdf", data).count("\n| ---"), doubts(data)) == (tables, ["On page 2"])


def test_a_table_on_a_page_that_is_turned():
    def draw(canvas):
        canvas.rotate(90)
        table = Table(HOTELS, style=[GRID, *MERGES])
        table.wrapOn(canvas, 500, 500)
        table.drawOn(canvas, 100, -300)

    assert rows_in(pdf_file(draw)) == HOTELS


def test_columns_of_running_text_in_a_border_are_no_table():
    def draw(canvas):
        for left in (50, 300):
            justified = ParagraphStyle("justified", alignment=4)
            Frame(left, 50, 250, 700, showBoundary=1).addFromList([Paragraph(f"{PROSE} " * 22, justified)], canvas)

    assert rows_in(pdf_file(draw)) == []
    assert as_text("a.pdf", pdf_file(draw)).count(PROSE) == 44


def tagged(rows):
    """Each cell is its text, how far from the left it stands and how many columns it covers."""

    def draw(canvas):
        cells = [(text, x, 700 - 14 * number) for number, row in enumerate(rows) for text, x, _ in row]
        for mark, (text, x, y) in enumerate(cells):
            canvas.addLiteral(f"/TD <</MCID {mark}>> BDC")
            canvas.drawString(x, y, text)
            canvas.addLiteral("EMC")

    writer = PdfWriter(clone_from=io.BytesIO(pdf_file(draw)))
    page, cells = writer.pages[0], ArrayObject()

    def entries(**values):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})

    def element(kind, parent, **more):
        made = writer._add_object(entries(S=NameObject(kind), P=parent, Pg=page.indirect_reference, **more))
        parent.get_object()["/K"].append(made)
        return made

    parents = entries(Nums=ArrayObject([NumberObject(0), cells]))
    root = writer._add_object(entries(Type=NameObject("/StructTreeRoot"), K=ArrayObject(), ParentTree=parents))
    table = element("/Table", root, K=ArrayObject())
    for row in rows:
        parent = element("/TR", table, K=ArrayObject())
        for *_, span in row:
            cells.append(element("/TD", parent, K=NumberObject(len(cells)), A=entries(ColSpan=NumberObject(span))))
    page.update(entries(StructParents=NumberObject(0)))
    writer.root_object.update(entries(StructTreeRoot=root, MarkInfo=entries(Marked=NumberObject(1))))
    writer.write(file := io.BytesIO())
    return file.getvalue()


def test_tags_say_which_columns_a_heading_covers():
    data = tagged([[("City", 72, 1), ("Limit", 200, 2)], [("Oslo", 72, 1), ("140", 200, 1), ("190", 300, 1)]])
    assert (rows_in(data), doubts(data)) == ([["City", "Limit", "Limit"], ["Oslo", "140", "190"]], [])


def test_an_empty_cell_that_the_tags_leave_out_keeps_its_place():
    data = tagged([[("City", 72, 1), ("Low", 200, 1), ("High", 300, 1)], [("Oslo", 72, 1), ("190", 300, 1)]])
    assert (rows_in(data), doubts(data)) == ([["City", "Low", "High"], ["Oslo", "", "190"]], ["On page 1"])


@pytest.mark.parametrize("seed", range(10))
def test_no_word_is_lost_however_words_and_lines_are_scattered(seed):
    chance = random.Random(seed)
    pages = [[f"w{page}x{number}z" for number in range(chance.randint(1, 60))] for page in range(5)]

    def scattered(words):
        def draw(canvas):
            places = chance.sample([(x, y) for x in range(50, 500, 70) for y in range(50, 400, 16)], len(words))
            places.sort(key=chance.choice([lambda p: (-p[1], p[0]), lambda p: (-p[1] // 48, p[0], -p[1]), hash]))
            for word, (x, y) in zip(words, places, strict=True):
                canvas.drawString(x + chance.choice([0, 0, 15]), y, word)
            for _ in range(chance.choice([0, 4, 30])):
                x, y = chance.randrange(47, 500, 70), chance.randrange(46, 400, 16)
                canvas.rect(x, y, 70 * chance.randint(1, 4), 16 * chance.randint(1, 8))

        return draw

    text = as_text("a.pdf", pdf_file(*map(scattered, pages)))
    assert [word for words in pages for word in words if word not in text] == []


def test_a_list_in_a_cell_stays_in_its_row_and_a_numbered_heading_ends_the_table():
    def draw(page):
        def row(y, *cells):
            for x, text in cells:
                page.drawString(x, y, text)

        row(700, (72, "Case"), (200, "Conditions"), (400, "Approver"))
        row(680, (72, "Short"), (200, "•"), (218, "fit note"))
        row(666, (200, "•"), (218, "no warning"))
        row(680, (400, "Manager"))
        row(646, (72, "Long"), (200, "Review"), (400, "Director"))
        page.setFontSize(16)
        row(616, (72, "3"), (104, "Pay"))
        page.setFontSize(12)
        row(596, (72, "Grade"), (300, "Weeks"))
        row(576, (72, "Staff"), (300, "8"))

    cases = [["Short", "• fit note • no warning", "Manager"], ["Long", "Review", "Director"]]
    assert rows_in(data := pdf_file(draw))[1:] == [*cases, ["Grade", "Weeks"], ["Staff", "8"]]
    assert "# 3 Pay" in as_text("a.pdf", data)


@pytest.mark.parametrize(
    ("places", "texts", "row"),
    [
        ([140, 152, 230, 272, 350, 386], ["1", "£", "24,100", "£", "12.50", "Bar"], ["1", "£24,100", "£12.50", "Bar"]),
        ([140, 170, 230, 290, 350, 400], ["1", "$", "(86)", "$", "-", "Bar"], ["1", "$(86)", "$-", "Bar"]),
        ([140, 200, 300, 400], ["1", "120 $", "12", "Bar"], ["1", "120 $", "12", "Bar"]),
        ([140, 200, 300, 400], ["1", "24,00 €", "12", "Bar"], ["1", "24,00 €", "12", "Bar"]),
    ],
)
def test_a_currency_sign_stays_with_its_own_amount(places, texts, row):
    def draw(page):
        for x, text in zip([120, 200, 300, 390], ["Point", "Salary", "Hourly", "Note"], strict=True):
            page.drawString(x, 700, text)
        for y in (680, 660):
            for x, text in zip(places, texts, strict=True):
                page.drawString(x, y, f"{text} ")

    assert rows_in(pdf_file(draw))[1:] == [row] * 2


def test_a_table_goes_on_past_the_footnotes_of_its_page():
    def page(rows, note):
        def draw(canvas):
            for at, row in enumerate(rows):
                canvas.drawString(72, 500 - 20 * at, row[0]), canvas.drawString(300, 500 - 20 * at, row[1])
            canvas.setFontSize(8)
            canvas.drawString(72, 200, note)

        return draw

    rows = [["City", "Limit"], ["Oslo", "190"], ["Rome", "150"], ["Lima", "90"], ["Pune", "70"]]
    data = pdf_file(page(rows[:3], "* Before tax."), page(rows[3:], ""))
    assert (rows_in(data), "Before tax." in as_text("a.pdf", data)) == (rows, True)


@pytest.mark.parametrize(("signs", "style"), [("£$€", ()), ("£££", (GRID,))])
def test_a_column_of_currency_signs_stays_a_column(signs, style):
    rows = [["Site", "Paid in", "Rate"], *([f"Site {sign}x", sign, "120"] for sign in signs)]
    assert rows_in(printed(rows, [100] * 3, *style)) == rows


@pytest.mark.parametrize(("marks", "are_notes"), [("12", True), ("2", False)])
def test_footnotes_with_hanging_numbers_are_no_table(marks, are_notes):
    def draw(page):
        text = page.beginText(72, 700)
        for mark in marks:
            text.textOut(" Each desk has 9 m"), text.setFont("Helvetica", 7), text.setRise(5)
            text.textOut(mark), text.setFont("Helvetica", 12), text.setRise(0)
        page.drawText(text), page.setFontSize(9)
        for number, note in enumerate(["Only in Scotland.", "28 days at most."], 1):
            page.drawString(72, 200 - 11 * number, str(number)), page.drawString(92, 200 - 11 * number, note)

    said = as_text("a.pdf", pdf_file(draw))
    assert ("² 28 days at most." in said, "|" not in said) == (are_notes, are_notes)
