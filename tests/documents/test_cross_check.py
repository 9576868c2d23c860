"""Each reader is given a fault, and the comparison with the original must point at it."""

from dataclasses import replace
from importlib import import_module

import pytest
from pptx import Presentation

from studio.documents.model.blocks import Paragraph, Span, plain_text
from tests.support.documents import paragraph, pdf_file, questions, run, saved, word_file, workbook

LINES = ["Staff have 25 days of leave.", "Hotels cost at most 150 a night.", "Receipts are always needed for taxis."]


def deck(lines):
    slides = Presentation()
    slides.slides.add_slide(slides.slide_layouts[1]).placeholders[1].text = "\n".join(lines)
    return saved(slides)


def pdf(lines):
    return pdf_file(lambda canvas: [canvas.drawString(72, 700 - 40 * n, line) for n, line in enumerate(lines)])


FILES = {
    "docx": lambda lines: word_file(*map(paragraph, lines)),
    "pptx": deck,
    "pdf": pdf,
    "html": lambda lines: "".join(f"<p>{line}</p>" for line in lines).encode(),
    "xlsx": lambda lines: saved(workbook(*([line] for line in lines))),
}


def notes(kind, data):
    return [question.message for question in questions(f"a.{kind}", data) if question.kind == "difference"]


@pytest.fixture
def misread(monkeypatch):
    def give_fault(kind, old, new):
        reader = import_module(f"studio.documents.{kind}.reader")
        convert = reader.convert

        def faulty(*arguments):
            content = convert(*arguments)
            blocks = [Paragraph((Span(plain_text(block.spans).replace(old, new)),)) for block in content.blocks]
            for row in (row for sheet in content.sheets for row in sheet.rows.values()):
                row.update({column: cell.replace(old, new) for column, cell in row.items()})
            return replace(content, blocks=tuple(blocks))

        monkeypatch.setattr(reader, "convert", faulty)

    return give_fault


@pytest.mark.parametrize("kind", FILES)
def test_a_faithful_result_gets_no_note(kind):
    assert notes(kind, FILES[kind](LINES)) == []


@pytest.mark.parametrize("kind", FILES)
def test_a_changed_figure_is_shown_with_its_sentence(kind, misread):
    misread(kind, "150", "1502")
    said = " ".join(notes(kind, FILES[kind](LINES)))
    assert "The figure 150 is missing" in said
    assert LINES[1] in said
    assert kind == "xlsx" or "The result has the figure 1502" in said


@pytest.mark.parametrize(("kind", "place"), [("docx", ""), ("pptx", ", on slide 1"), ("pdf", ", on page 1")])
def test_lost_words_are_shown_with_their_place(kind, place, misread):
    misread(kind, "are always needed ", "")
    (note,) = notes(kind, FILES[kind](LINES))
    assert f"Words are missing from the result. The original says{place}: “{LINES[2]}”" in note


def test_a_figure_is_missed_though_the_same_one_stands_elsewhere(misread):
    misread("docx", "have 25", "have")
    (note,) = notes("docx", FILES["docx"]([*LINES, "Parking costs 25 a week."]))
    assert LINES[0] in note


def test_a_number_in_a_cell_is_found_as_it_is_displayed(misread):
    book = workbook(["Limit", "Code", "Share", "Day"], [12500, 42, 1, 45000])
    for cell, number_format in zip(book.active[2], ['"£"#,##0.00', "0000", "0%", "d mmm yy"], strict=True):
        cell.number_format = number_format
    assert notes("xlsx", saved(book)) == []
    misread("xlsx", "12,500", "12,50")
    assert "The figure 12500 is missing" in notes("xlsx", saved(book))[0]


@pytest.mark.parametrize(
    ("value", "number_format", "right", "wrong"),
    [
        (0.45, "General", "45", "4"),
        (1234.565, '"£"#,##0.00', "57", "56"),
        (0.125, "0.0%", "12.5", "0.125"),
        (0.3, "0%", "30", "3"),
        (46113, "dd.mm.yyyy", "2026", "2030"),
        (46127, "mm-dd-yy", "15", "14"),
    ],
)
def test_decimals_percentages_and_dates_are_compared(misread, value, number_format, right, wrong):
    book = workbook(["Limit"], [value])
    book.active["A2"].number_format = number_format
    assert notes("xlsx", saved(book)) == []
    misread("xlsx", right, wrong)
    assert "is missing" in notes("xlsx", saved(book))[0]


def test_digits_of_another_size_are_not_silently_joined():
    data = word_file(paragraph(run("Hotels cost 150") + run("2", '<w:sz w:val="12"/>') + run(" a night.")))
    assert any("1502" in note for note in notes("docx", data))


def test_page_numbers_and_what_a_question_leaves_out_are_no_difference():
    def page(number):
        def draw(canvas):
            canvas.drawString(72, 700, LINES[number])
            canvas.drawString(72, 30, f"Page {number + 1} of 3")

        return draw

    assert notes("pdf", pdf_file(*map(page, range(3)))) == []
    assert notes("docx", word_file(paragraph(run("Shown. ") + run("Hidden: 99 more days", "<w:vanish/>")))) == []


def test_a_form_field_and_roman_page_numbers_are_no_difference():
    def page(line, number):
        def draw(canvas):
            canvas.drawString(72, 700, line)
            canvas.drawString(300, 30, number)
            canvas.acroForm.textfield(name=f"Days {number}", value="77", x=72, y=600)

        return draw

    assert notes("pdf", pdf_file(*map(page, LINES, ["i", "ii", "iii"]))) == []


def test_many_differences_are_summed_up(misread):
    misread("docx", "0 days", " days")
    said = notes("docx", FILES["docx"]([f"Grade {chr(65 + n)} has {n + 3}00 days" for n in range(20)]))
    assert len(said) == 9
    assert "more places" in said[-1]


def test_real_documents_get_no_note(shared):
    files = [
        path for folder in ("real", "samples") for path in (shared / folder).rglob("*") if path.suffix[1:] in FILES
    ]
    assert len(files) > 10
    assert {path.name: said for path in files if (said := notes(path.suffix[1:], path.read_bytes()))} == {}


@pytest.mark.parametrize(
    "page",
    [
        "<div style='display:flex'><span>Hotel</span><span>150</span><span>200</span></div>",
        "<style>body{counter-reset:n 76}h2:before{counter-increment:n;content:counter(n)}</style><h2>Leave</h2>",
    ],
)
def test_what_a_style_sheet_adds_is_no_difference(page):
    assert notes("html", page.encode()) == []


@pytest.mark.parametrize(
    "body",
    [
        '<p>The angles <font face="Symbol">a b g</font> are equal.</p>',
        '<style>.s {font-family: Symbol}</style><p><span class="s">m</span>mol</p>',
        '<p>Meals <span style="font-family: Marlett">a a a</span></p><p><font face="Monotype Sorts">4</font> Taxis</p>',
    ],
)
def test_text_in_a_symbol_font_is_not_taken_for_missing(body):
    assert questions("a.html", body.encode()) == []
