"""Importing and the privacy review agree on what is hidden."""

import pptx
import pytest
from openpyxl.styles import Font, PatternFill
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text
from tests.support.documents import paragraph, pdf_file, run, saved, word_file, workbook
from tests.support.private_files import parts_of, zipped

WHITE, NAVY = '<w:color w:val="FFFFFF"/>', '<w:shd w:fill="000080"/>'


def word(look, shape="", cell=None):
    text = paragraph(run("Secret", look), shape)
    table = f"<w:tbl><w:tr><w:tc><w:tcPr>{cell}</w:tcPr>{text}</w:tc></w:tr></w:tbl>"
    return "a.docx", word_file(paragraph("Shown"), text if cell is None else table)


def sheet(**look):
    book = workbook(["Shown", "Value"], ["Secret", -5])
    for name, value in look.items():
        setattr(book.active["A2"], name, value)
    return "a.xlsx", saved(book)


def row_of_height(height):
    name, data = sheet()
    parts, path = parts_of(data), "xl/worksheets/sheet1.xml"
    return name, zipped(parts | {path: parts[path].replace(b'<row r="2"', b'<row r="2" ht="%s"' % height)})


def slide(left):
    deck = pptx.Presentation()
    page = deck.slides.add_slide(deck.slide_layouts[5])
    page.shapes.title.text = "Shown"
    page.shapes.add_textbox(left, 0, 500_000, 500_000).text = "Secret"
    return "a.pptx", saved(deck)


def pdf(*steps):
    def draw(canvas):
        canvas.drawString(72, 700, "Shown")
        for step in steps:
            canvas.saveState()
            step(canvas)
            canvas.restoreState()

    return "a.pdf", pdf_file(draw)


def words(grey=0, **options):
    return lambda canvas: (canvas.setFillGray(grey), canvas.drawString(72, 600, "Secret", **options))


def small_print(size, scale=1):
    def draw(canvas):
        canvas.scale(scale, scale)
        canvas.setFontSize(size)
        canvas.drawString(72, 300, "Secret terms apply")

    return draw


def box(grey=0, alpha=1, fill=1):
    return lambda canvas: (canvas.setFillGray(grey, alpha), canvas.rect(70, 597, 60, 14, fill=fill, stroke=not fill))


def box_in_a_form(canvas):
    canvas.beginForm("box")
    canvas.rect(0, 0, 60, 14, fill=1)
    canvas.endForm()
    canvas.translate(70, 597)
    canvas.doForm("box")


def scan(canvas):
    picture = Image.new("L", (595, 842), 255)
    for x in range(72, 300, 2):
        ImageDraw.Draw(picture).line([(x, 130), (x, 250)])
    canvas.drawImage(ImageReader(picture), 0, 0, 595, 842)
    canvas.drawString(72, 650, "Shown again, as the scanner read it", mode=3)


HIDDEN = {
    "white in Word": lambda: word(WHITE),
    "white in a plain cell": lambda: word(WHITE, cell='<w:shd w:fill="auto"/>'),
    "blacked out in Word": lambda: word('<w:highlight w:val="black"/>'),
    "tiny in Word": lambda: word('<w:sz w:val="2"/>'),
    "tiny in Excel": lambda: sheet(font=Font(size=1)),
    "tiny in a PDF": lambda: pdf(small_print(size=1)),
    "shrunk in a PDF": lambda: pdf(small_print(size=10, scale=0.1)),
    "white on a turned page": lambda: pdf(lambda canvas: canvas.setPageRotation(180), words(1)),
    "blank format": lambda: sheet(number_format=";;;"),
    "white in Excel": lambda: sheet(font=Font(color="FFFFFF")),
    "white on a white fill": lambda: sheet(font=Font(color="FFFFFF"), fill=PatternFill("solid", "FFFFFF")),
    "row of no height": lambda: row_of_height(b"0.0"),
    "beside the slide": lambda: slide(-900_000),
    "web page": lambda: ("a.html", b"<style>.a{display:none}</style><p>Shown<p class=a>Secret"),
    "white in a PDF": lambda: pdf(words(1)),
    "no ink": lambda: pdf(words(mode=3)),
    "under a black box": lambda: pdf(words(), box()),
    "under a white box": lambda: pdf(words(), box(1)),
    "on a black box": lambda: pdf(box(), words()),
    "under a box that was moved": lambda: pdf(words(), box_in_a_form),
    "blacked out on a scan": lambda: pdf(scan, words(mode=3), box()),
}
SHOWN = {
    "white on shading": lambda: word(WHITE, NAVY),
    "white in a shaded cell": lambda: word(WHITE, cell=NAVY),
    "highlighted": lambda: word('<w:highlight w:val="yellow"/>'),
    "small in Word": lambda: word('<w:sz w:val="10"/>'),
    "small in a PDF": lambda: pdf(small_print(size=4)),
    "enlarged in a PDF": lambda: pdf(small_print(size=1, scale=2)),
    "white on black on a turned page": lambda: pdf(lambda canvas: canvas.setPageRotation(180), box(), words(1)),
    "white on a fill": lambda: sheet(font=Font(color="FFFFFF"), fill=PatternFill("solid", "000080")),
    "format that blanks zeros": lambda: sheet(number_format="0;-0;;@"),
    "low row": lambda: row_of_height(b"9"),
    "on the slide": lambda: slide(0),
    "web page": lambda: ("a.html", b"<p>Shown<p>Secret<script hidden>a</script><p hidden> </p>"),
    "white on black": lambda: pdf(box(), words(1)),
    "under a see-through box": lambda: pdf(words(), box(0.5, alpha=0.3)),
    "in a frame": lambda: pdf(words(), box(fill=0)),
    "read from a scan": lambda: pdf(scan, words(mode=3)),
}


@pytest.mark.parametrize("case", HIDDEN)
def test_what_does_not_show_is_left_out_and_raised(case):
    name, data = HIDDEN[case]()
    text = as_text(name, data)
    assert "Shown" in text
    assert "Secret" not in text
    assert len(scan_file(name, data).hidden) == 1


@pytest.mark.parametrize("case", SHOWN)
def test_what_shows_is_kept_and_not_raised(case):
    name, data = SHOWN[case]()
    scan = scan_file(name, data)
    assert "Secret" in as_text(name, data)
    assert (scan.hidden, scan.unread) == ((), ())


def test_a_box_over_part_of_a_line_hides_only_that_part():
    data = pdf_file(lambda canvas: (canvas.drawString(42, 600, "Pay: 550005500 a year"), box()(canvas)))
    assert as_text("a.pdf", data).split() == ["Pay:", "a", "year"]
