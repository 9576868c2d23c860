import io

import docx
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.styles import Font, PatternFill
from pptx.dml.color import RGBColor
from reportlab.platypus import SimpleDocTemplate, Table

from tests.support.documents import kinds, markdown, questions, saved, tables, workbook

FIRST = ["Purchase|Signed by", "Laptops|Head of IT", "Furniture|Facilities"]
SECOND = ["Incident|Report to", "Data loss|Privacy officer", "Injury|Safety officer"]
MORE = ["Cars|Fleet manager", "Software|Architect", "Flowers|Reception"]


def marked(mark, rows):
    return [mark + rows[0], *rows[1:]]


def parsed(rows):
    """A row opens with * for bold, # for a fill and % for another. One without a bar runs across the grid."""
    return [(row[: len(row) - len(row.lstrip("*#%"))], row.lstrip("*#%").split("|")) for row in rows]


def fill(marks):
    return "DDEEFF" if "#" in marks else "EEEEEE" if "%" in marks else ""


def html(rows):
    def row(marks, texts):
        texts = [f"<b>{text}</b>" if "*" in marks else text for text in texts]
        cells = "".join(f"<td colspan={3 - len(texts)}>{text}" for text in texts)
        return f"<tr style='background: #{fill(marks)}'>{cells}" if fill(marks) else f"<tr>{cells}"

    return f"<h1>Rules</h1><table>{''.join(row(*each) for each in parsed(rows))}</table>".encode()


def word(rows):
    document = docx.Document()
    document.add_heading("Rules")
    for row, (marks, texts) in zip(document.add_table(len(rows), 2).rows, parsed(rows), strict=True):
        cells = row.cells if len(texts) > 1 else [row.cells[0].merge(row.cells[1])]
        for cell, text in zip(cells, texts, strict=True):
            cell.paragraphs[0].add_run(text).bold = "*" in marks
            if fill(marks):
                cell._tc.get_or_add_tcPr().append(parse_xml(f'<w:shd {nsdecls("w")} w:fill="{fill(marks)}"/>'))
    return saved(document)


def slides(rows):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Rules"
    table = slide.shapes.add_table(len(rows), 2, 0, 1_500_000, 6_000_000, 3_000_000).table
    for row, (marks, texts) in zip(table.rows, parsed(rows), strict=True):
        if len(texts) == 1:
            row.cells[0].merge(row.cells[1])
        for cell, text in zip(row.cells, texts, strict=False):
            run = cell.text_frame.paragraphs[0].add_run()
            run.text, run.font.bold = text, "*" in marks
            if fill(marks):
                cell.fill.solid()
                cell.fill.fore_color.rgb = RGBColor.from_string(fill(marks))
    return saved(deck)


@pytest.fixture(params=[("a.html", html), ("a.docx", word), ("a.pptx", slides)], ids=lambda each: each[0])
def read(request):
    """The header of each table in the result, and the notes on tables."""
    name, build = request.param

    def result(rows):
        data = build(rows)
        parts = markdown(name, data).replace("*", "").split("\n\n")
        headers = [part.split("|")[1].strip() for part in parts if part.startswith("|")]
        return headers, [asked.message for asked in questions(name, data) if asked.kind == "table"]

    return result


@pytest.mark.parametrize(
    "rows",
    [
        [*marked("*", FIRST), *marked("*", SECOND)],
        [*marked("#", FIRST), *marked("#", SECOND)],
        [*marked("#", FIRST), "|", *marked("%", SECOND)],
        [*marked("*#", FIRST), "Incidents", *marked("*#", SECOND)],
        ["Purchases", *FIRST, "Incidents", *SECOND],
        ["*Purchases|", *FIRST, "|", "*Incidents|", *SECOND],
        [*FIRST, "|", "|", *SECOND],
        [*marked("*", FIRST[:2]), *marked("*", SECOND[:2])],
    ],
)
def test_tables_are_parted_where_the_layout_shows_a_header(read, rows):
    assert read(rows) == (["Purchase", "Incident"], [])


@pytest.mark.parametrize(
    "rows",
    [
        [*marked("*", FIRST), "|", *MORE],
        [*marked("*", FIRST), "Other things", *MORE],
        [*marked("*", FIRST), "*Other things", *MORE, "*All else|Director"],
        [*marked("*", FIRST), "*Subtotal|500", *MORE],
        [*marked("*", FIRST), "*Desks|Facilities", *MORE],
        ["#" * (number % 2 == 0) + row for number, row in enumerate(FIRST + MORE)],
        ["*#" + FIRST[0], *("%" * (number % 2) + row for number, row in enumerate(FIRST[1:] + MORE))],
        FIRST + MORE,
    ],
)
def test_gaps_groups_totals_and_stripes_leave_a_table_whole(read, rows):
    assert read(rows) == (["Purchase"], [])


@pytest.mark.parametrize(
    ("rows", "start"),
    [
        ([*FIRST, "|", *SECOND], "Incident | Report to"),
        ([*FIRST, "Incidents", *SECOND], "Incident | Report to"),
        ([*FIRST, *marked("*", SECOND)], "Incident | Report to"),
        ([*marked("*#", FIRST), *marked("*", SECOND)], "Incident | Report to"),
        ([*FIRST, "Topic|Contact", *SECOND[1:]], "Topic | Contact"),
    ],
)
def test_a_row_that_may_be_a_header_gets_a_note(read, rows, start):
    headers, [note] = read(rows)
    assert (headers, f"under “Rules” was taken to go on at “{start}”" in note) == (["Purchase"], True)


def test_each_table_keeps_its_title_and_only_its_own_columns():
    page = (
        "<table><tr><th>Grade<th>Rail<th>Air<tr><td>Staff<td>Standard<td>Economy<tr><td colspan=3>Who to tell"
        "<tr><th>Incident<th colspan=2>Report to<tr><td>Injury<td colspan=2>Safety officer</table>"
    )
    _, title, table = markdown("a.html", page.encode()).split("\n\n")
    assert (title, table.count("Safety officer")) == ("Who to tell", 1)


def sheet_headers(rows):
    book = workbook(*(texts for _, texts in parsed(rows)))
    for number, (marks, texts) in enumerate(parsed(rows), 1):
        for cell in book.active[number]:
            cell.font = Font(bold="*" in marks)
            cell.fill = PatternFill("solid", fill(marks)) if fill(marks) else PatternFill()
        if len(texts) == 1:
            book.active.merge_cells(f"A{number}:B{number}")
    return [table[0][0] for table in tables("a.xlsx", saved(book))]


def pdf_headers(rows):
    style, file = [("GRID", (0, 0), (-1, -1), 0.5, "black")], io.BytesIO()
    for number, (marks, texts) in enumerate(parsed(rows)):
        row = (0, number), (1, number)
        style += [("FONT", *row, "Helvetica-Bold")] * ("*" in marks) + [("SPAN", *row)] * (len(texts) == 1)
        style += [("BACKGROUND", *row, f"#{fill(marks)}")] * bool(fill(marks))
    SimpleDocTemplate(file).build([Table([texts for _, texts in parsed(rows)], style=style)])
    parts = markdown("a.pdf", file.getvalue()).split("\n\n")
    return [part.split("|")[1].strip() for part in parts if part.startswith("|")]


@pytest.mark.parametrize("headers", [sheet_headers, pdf_headers])
@pytest.mark.parametrize(
    ("rows", "count"),
    [
        ([*marked("*", FIRST), *marked("*", SECOND)], 2),
        ([*marked("#", FIRST), *marked("#", SECOND)], 2),
        (["Purchases", *FIRST, "Incidents", *SECOND], 2),
        (["Purchases", *marked("*", FIRST), "Other things", *MORE], 1),
        (["#" * (number % 2 == 0) + row for number, row in enumerate(FIRST + MORE)], 1),
        (["#" + row for row in FIRST + MORE], 1),
    ],
)
def test_sheets_and_pdfs_are_parted_by_the_same_signs(headers, rows, count):
    assert headers(rows) == ["Purchase", "Incident"][:count]


@pytest.mark.parametrize("left_open", ["<b>", "<font size=2>", ""])
def test_a_cell_with_no_end_tag_ends_at_the_next(left_open):
    rows = ["<tr>" + "".join(f"<td>{left_open}{text}" for text in row.split("|")) for row in FIRST + SECOND]
    page = f"<table><thead>{rows[0]}</thead>{rows[1]}{rows[2]}<thead>{rows[3]}</thead>{rows[4]}{rows[5]}</table>"
    lines = markdown("a.html", page.encode()).replace("*", "").splitlines()
    cells = ["|".join(map(str.strip, line.strip("|").split("|"))) for line in lines if "---" not in line]
    assert cells == [*FIRST, "", *SECOND]


LIMITS = ["Grade|Hotel", "Staff|120", "Manager|150"]
WIDE = ["Grade|Hotel|Meals", "Staff|£120|£30", "Manager|£150|£40"]


def in_each_format(rows):
    """For a workbook, a CSV file and a web page: the first heading of each table, and whether there is a note."""
    cells = [row.split("|") for row in rows]
    page = "".join("<tr>" + "".join(f"<td>{text}" for text in row) for row in cells)
    bold = workbook(*cells)
    for cell in bold.active[1]:
        cell.font = Font(bold=True)
    files = [
        ("a.xlsx", saved(workbook(*cells))),
        ("a.xlsx", saved(bold)),
        ("a.csv", "\n".join(map(",".join, cells)).encode()),
    ]
    found = [([table[0][0] for table in tables(*file)], "table" in kinds(*file)) for file in files]
    file = "a.html", f"<table>{page}</table>".encode()
    return [*found, ([part.split("|")[1].strip() for part in markdown(*file).split("\n\n")], "table" in kinds(*file))]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (LIMITS, ["City|Daily rate", "Leeds|40", "Paris|55"]),
        (LIMITS, ["City|Rate", "Leeds|40"]),
        (LIMITS, ["Scheme|Employer pays", "Basic|3%", "Plus|6%"]),
        (LIMITS, ["Vehicle|Town|Motorway", "Car|45|25", "Van|50|30"]),
        (WIDE, ["Grade|Rail|Taxi", "Intern|£20|£10", "Director|£90|£40"]),
        (WIDE, ["Scheme|2026|2027", "Basic|£20|£25", "Plus|£90|£95"]),
        (WIDE, ["Leave|Days a year|Days carried over", "Annual|25|5"]),
        (WIDE, ["Length of service|Days of leave|", "Short|25|", "Long|28|"]),
        (FIRST, ["City|Rate", "Leeds|40", "Paris|55"]),
        (LIMITS, ["Topic|Owner", "Leave|People team", "Pay|Finance"]),
    ],
)
def test_tables_that_touch_are_parted_where_their_words_leave_no_doubt(first, second):
    assert in_each_format(first + second) == [([rows[0].split("|")[0] for rows in (first, second)], False)] * 4


@pytest.mark.parametrize(
    "rows",
    [
        [*LIMITS, "Vehicle|Mileage", "Car|45", "Van|50"],
        ["Step|Within", "Plan|1 week", "Draft|1 week", "Alert|At once", "Hire|2 weeks", "Move|2 weeks"],
        ["Rule|Value", "Hotel|£120", "Meals|£30", "Signed by|Line manager", "Tax|20%", "Tips|10%"],
        [*LIMITS, "Other items|Actual cost", "Intern|90", "Trainee|80"],
        [*WIDE, "Director|By agreement|Not eligible", "Intern|£90|£20", "Trainee|£80|£20"],
        [*WIDE, "Director|Statutory amount|Statutory rate", "Intern|£90|£20", "Trainee|£80|£20"],
        [
            *(f"{row}|" for row in WIDE),
            "Director|By agreement|Reasonable|ask HR",
            "Intern|£90|£20|new",
            "Temp|£80|£20|new",
        ],
        [*FIRST, "Topic|Contact", *SECOND[1:]],
        [
            *(f"{row}|" for row in FIRST),
            "Incident|Report to|How soon",
            "Data loss|Privacy officer|At once",
            "Injury|Nurse|Same day",
        ],
    ],
)
def test_a_row_that_touches_and_may_be_a_header_stays_with_a_note(rows):
    assert in_each_format(rows) == [([rows[0].split("|")[0]], True)] * 4


@pytest.mark.parametrize(
    "rows",
    [
        ["Feature|Rule", "Notice|30 days", "Sponsor|People team", "Review|Yearly", "Scope|All staff"],
        [*LIMITS, "Director|n/a", "Intern|90"],
        [*LIMITS, "Director|By agreement"],
        ["Scheme|Cycle to work", "Owner|Payroll", "Limit|1000", "Months|12", "Shop|Any", "Ends|On leaving"],
        [*WIDE, "Director|By agreement|By agreement", "Intern|£90|£20"],
        [*WIDE, "Director|By agreement|£60", "Intern|£90|£20"],
        [*LIMITS, LIMITS[0], "Intern|90", "Trainee|80"],
        ["Scheme|From|To", "Old|2018|2020", "Interim|2021|2022", "New|2023|2026"],
        ["Grade|Hotel|Hotel", "Band|London|Elsewhere", "Staff|150|120", "Manager|190|150"],
    ],
)
def test_words_among_figures_are_not_a_header(rows):
    assert in_each_format(rows) == [([rows[0].split("|")[0]], False)] * 4
