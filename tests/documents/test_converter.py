import io
import zipfile

import pptx
import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text, check_readable, read_document
from studio.documents.model.blocks import Content
from studio.documents.model.questions import QuestionCollector
from studio.errors import StudioError
from studio.progress import Cancelled
from tests.support.documents import kinds, markdown, paragraph, pdf_file, saved, word_file, workbook

LONG_LINE = "Every employee may carry some days over into the next year, provided that their"


def page(number):
    def draw(canvas):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, 810, "UK staff only")
        canvas.drawString(280, 30, f"Page {number} of 2")
        canvas.setFont("Helvetica-Bold", 18)
        canvas.drawString(72, 760, ["Leave", "Travel"][number - 1])
        canvas.setFont("Helvetica", 11)
        for height, line in {
            730: LONG_LINE,
            717: "manager agrees.",
            690: "2. Ask first.",
            677: "3. Then book.",
        }.items():
            canvas.drawString(72, height, line)

    return draw


def scan(canvas):
    canvas.drawImage(ImageReader(Image.new("L", (8, 8))), 0, 0, 595, 842)


def test_a_pdf_gives_headings_whole_paragraphs_and_its_page_header_once():
    chapter = f"{LONG_LINE} manager agrees.\n\n2. Ask first.\n3. Then book."
    expected = f"UK staff only\n\n# Leave\n\n{chapter}\n\n# Travel\n\n{chapter}"
    assert as_text("policy.pdf", pdf_file(page(1), page(2))) == expected


def test_invisible_text_and_comments_in_a_pdf_stay_out():
    def draw(canvas):
        canvas.drawString(72, 700, "Shown")
        canvas.textAnnotation("Not approved")
        canvas.rect(60, 490, 200, 30, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(72, 600, "White on white")
        canvas.drawString(72, 500, "White on black")

    data = pdf_file(draw)
    assert markdown("a.pdf", data) == "Shown\n\nWhite on black"
    assert kinds("a.pdf", data) == ["layout", "hidden-text", "comment"]


def test_a_table_in_a_pdf_keeps_each_value_in_its_column():
    def draw(canvas):
        for y, row in {
            700: ("Grade", "Top-up", "Days"),
            680: ("Senior staff", "", "25"),
            660: ("B", "5%", "30"),
        }.items():
            for x, text in zip((72, 200, 300), row, strict=True):
                canvas.drawString(x, y, text)

    assert as_text("a.pdf", pdf_file(draw)).splitlines()[2:] == [
        "| Senior staff |        | 25   |",
        "| B            | 5%     | 30   |",
    ]


def rows_drawn(*rows, right=False):
    def draw(canvas):
        for number, row in enumerate(rows):
            for x, text in zip((72, 200, 300), row, strict=True):
                is_right = right and text.isdigit()
                (canvas.drawRightString if is_right else canvas.drawString)(x + 70 * is_right, 700 - 20 * number, text)

    return draw


@pytest.mark.parametrize("right", [False, True])
@pytest.mark.parametrize(
    "rows",
    [
        [["Grade", "Days", "Pay"], ["A", "", "100"], ["B", "25", ""]],
        [["Grade", "Days", "Pay"], ["A", "20", "90"], ["B", "", ""], ["C", "", "100"]],
        [["", "Days", "Pay"], ["A", "", "100"], ["B", "25", ""]],
    ],
)
def test_empty_cells_of_a_pdf_table_keep_their_places(rows, right):
    header, _, *body = as_text("a.pdf", pdf_file(rows_drawn(*rows, right=right))).splitlines()
    assert [[cell.strip() for cell in line.split("|")[1:-1]] for line in [header, *body]] == rows


def test_a_blacked_out_cell_leaves_the_table_whole():
    def draw(canvas):
        rows_drawn(["Grade", "Pay", "Days"], ["A", "55000", "25"])(canvas)
        canvas.rect(198, 677, 50, 14, fill=1)

    assert as_text("a.pdf", pdf_file(draw)).splitlines()[2].replace(" ", "") == "|A||25|"


def test_text_that_is_struck_out_in_a_pdf_is_marked_but_not_by_an_underline_or_a_border():
    def draw(canvas):
        canvas.drawString(72, 700, "Carry over 510 days.")
        five, ten, end = (72 + canvas.stringWidth(f"Carry over {more}") for more in ("", "5", "510"))
        for line in [(five, 703.5, ten, 703.5), (ten, 698, end, 698), (20, 603.5, 500, 603.5)]:
            canvas.line(*line)
        canvas.drawString(72, 600, "Ask first.")

    assert as_text("a.pdf", pdf_file(draw)) == "Carry over ~~5~~10 days.\n\nAsk first."
    assert "struck-out" in kinds("a.pdf", pdf_file(draw))


def stamped_scan(canvas):
    scan(canvas)
    canvas.drawString(280, 30, "Scanned on 4 March, page 1")


def test_a_scanned_page_among_others_is_noted():
    assert "scan" in kinds("a.pdf", pdf_file(page(1), scan))
    assert "scan" in kinds("a.pdf", pdf_file(page(1), stamped_scan))


def test_slides_keep_their_text_and_tables_but_not_what_the_audience_never_sees():
    deck = pptx.Presentation()
    for title in ("Leave", "Redundancies"):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, "Ask\nBook"
    slide.element.set("show", "0")
    first = deck.slides[0]
    first.notes_slide.notes_text_frame.text = "Do not mention the freeze"
    first.shapes.add_textbox(-900_000, 0, 500_000, 500_000).text = "Parked"
    table = first.shapes.add_table(2, 2, 0, 5_000_000, 900_000, 900_000).table
    table.cell(0, 0).text, table.cell(0, 1).text, table.cell(1, 0).text = "UK", "IE", "25"
    table.cell(1, 0).merge(table.cell(1, 1))
    data = saved(deck)
    assert markdown("a.pptx", data) == "## Leave\n\n- Ask\n- Book\n\n| UK  | IE  |\n| --- | --- |\n| 25  | 25  |"
    assert kinds("a.pptx", data) == ["hidden-text", "speaker-notes", "hidden-slide"]
    assert "## Redundancies" in markdown("a.pptx", data, "hidden-slide")


def test_markdown_is_kept_as_written_but_for_its_comments():
    text = "Leave\n=====\n\n*Ask* first.<!-- or not -->\n\n```\n# code <!-- kept -->\n```\n\n## Pay ##\n\nMonthly.\n"
    expected = "# Leave\n\n*Ask* first.\n\n```\n# code <!-- kept -->\n```\n\n## Pay\n\nMonthly."
    assert as_text("a.md", text.encode()) == expected
    assert kinds("a.md", text.encode()) == ["comment"]


def test_plain_text_does_not_turn_into_markup():
    text = "# of days: 5 * 2\r\n<b> costs £45\r\n\r\n3. Ask\r\n   - early\r\n"
    assert as_text("a.txt", text.encode("cp1252")) == "\\# of days: 5 \\* 2  \n\\<b> costs £45\n\n3. Ask\n   - early"


def test_a_type_that_is_not_converted_gives_none():
    assert as_text("photo.png", b"\x89PNG") is None


def swollen(data, part):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name))
        new.getinfo(part).file_size = 300_000_000
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "build", "cause"),
    [
        ("a.doc", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Open it in Word and save it as .docx"),
        ("a.docx", lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "old format"),
        ("a.pdf", lambda: pdf_file(page(1), encrypt="secret"), "encrypted with a password"),
        ("a.docx", lambda: b".pfile", "encrypted with Microsoft Purview"),
        ("a.pdf", lambda: pdf_file(scan), "scan"),
        ("a.pdf", lambda: pdf_file(stamped_scan), "scan"),
        ("a.docx", lambda: word_file(paragraph("Text"))[:2000], "damaged"),
        ("a.docx", lambda: saved(workbook(["a"])), "not really a .docx"),
        ("a.xlsx", lambda: word_file(paragraph("Text")), "not really a .xlsx"),
        ("~$a.docx", lambda: b"Ana", "marks a document as open"),
        ("a.docx", lambda: swollen(word_file(), "word/document.xml"), "unpacks to more than"),
        ("a.xlsx", lambda: swollen(saved(workbook(["a"])), "xl/styles.xml"), "unpacks to more than"),
        ("a.csv", lambda: b"a," * 2000, "1,000 columns"),
        ("a.html", lambda: b"<table><tr><td colspan=999999999>a", "1,000 columns"),
    ],
)
def test_a_refusal_names_the_cause(name, build, cause):
    with pytest.raises(StudioError, match=cause):
        read_document(name, build())


def test_a_huge_file_is_refused_unread():
    with pytest.raises(StudioError, match="over 200 MB"):
        check_readable("a.pdf", 200_000_001)


def test_reading_reports_progress_and_can_be_cancelled():
    def stop_half_way(doing, done, total):
        if total and done >= total / 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_document("a.docx", word_file(*[paragraph("Text")] * 300), stop_half_way)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("Grade\tDays\tPay\nA\t\t100", "| Grade | Days | Pay |\n| ----- | ---- | --- |\n| A     |      | 100 |"),
        ("Grade   Days   Pay\nA              100", "```\nGrade   Days   Pay\nA              100\n```"),
        ("Senior staff\t30\nA\t\t25", "```\nSenior staff    30\nA               25\n```"),
    ],
)
def test_columns_in_plain_text_keep_each_value_in_its_place(rows, expected):
    assert as_text("a.txt", f"Rates:\n{rows}\nAsk first.".encode()) == f"Rates:\n\n{expected}\n\nAsk first."


def test_clauses_in_plain_text_are_not_columns():
    assert as_text("a.txt", b"1.1\tAsk first.\n1.2\tBook.   Then go.") == "1.1 Ask first.  \n1.2 Book. Then go."


def test_rows_of_a_web_page_are_found_in_any_wrapper_and_its_foot_comes_last():
    html = "<table><tfoot><tr><td>Sum<td>5</tfoot><tr><th>City<th>Rate</tr><div><tr><form><td>Oslo<td>5</form></div>"
    rows = as_text("a.html", html.encode()).replace(" ", "").splitlines()
    assert [rows[0], *rows[2:]] == ["|City|Rate|", "|Oslo|5|", "|Sum|5|"]


CONFLUENCE = b"""Date: Mon, 4 Jan 2027 09:00:00 +0000 (UTC)
Subject: Exported From Confluence
MIME-Version: 1.0
Content-Type: multipart/related;
\tboundary="part"

--part
Content-Type: text/html; charset=UTF-8
Content-Transfer-Encoding: quoted-printable
Content-Location: file:///C:/exported.html

<html><body><h1>Meals</h1><p>Up to =C2=A3=
35<span style=3D"display:none"> card 4539 1488 =
0343 6467</span></p></body></html>
--part--
""".replace(b"\n", b"\r\n")


@pytest.mark.parametrize("name", ["Meals.doc", "Meals.mht", "Meals.mhtml"])
def test_a_web_page_in_one_file_is_imported_and_reviewed(name):
    assert as_text(name, CONFLUENCE) == "# Meals\n\nUp to £35"
    found = scan_file(name, CONFLUENCE)
    assert ([seen.match.rule for seen in found.matches], len(found.hidden)) == (["card-number"], 1)


def test_a_file_opens_under_an_older_name_as_it_does_in_office():
    assert as_text("a.doc", word_file(paragraph("Text"))) == "Text"
    assert as_text("a.xls", "<html><p>£5".encode("utf-16")) == "£5"


def test_a_fault_of_ours_is_not_called_damage(monkeypatch):
    monkeypatch.setattr("studio.documents.plain_text.read_text", lambda text: [][0])
    with pytest.raises(StudioError, match="The fault is Skill Studio’s"):
        read_document("a.txt", b"Text")


def test_the_id_of_a_note_does_not_depend_on_its_wording():
    def note_id(message, evidence):
        collector = QuestionCollector()
        collector.note("label", message, evidence)
        return collector.worded(Content())[0].id

    assert note_id("It has a label.", "Secret") == note_id("Es hat ein Etikett.", "Secret")
    assert note_id("It has a label.", "Secret") != note_id("It has a label.", "Public")
