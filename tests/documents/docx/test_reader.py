import re
import zipfile

import pytest
from docx.shared import RGBColor

from studio.documents.converter import as_text
from studio.errors import StudioError
from studio.importer.sources import read_source
from tests.support.documents import (
    deleted,
    heading,
    inserted,
    kinds,
    markdown,
    paragraph,
    questions,
    run,
    saved,
    word_document,
    word_file,
)

NAME = "policy.docx"
LEVELS = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)"), ("lowerRoman", "%4.")]
NUMBERING = (
    '<w:abstractNum w:abstractNumId="90">'
    + "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for depth, (style, text) in enumerate(LEVELS)
    )
    + '</w:abstractNum><w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>'
    '<w:num w:numId="91"><w:abstractNumId w:val="90"/>'
    '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>'
)
MARK_INSERTED = '<w:rPr><w:ins w:id="3" w:author="Legal"/></w:rPr>'


def numbered(depth=0, list_id=90):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>'


def test_a_tracked_change_is_one_question_with_both_readings():
    data = word_file(paragraph(run("Carry over ") + deleted("5") + inserted("10") + run(" days.")))
    [question] = questions(NAME, data)
    assert (question.cautious.text, question.other.text) == ("Carry over 5 days.", "Carry over 10 days.")
    assert "5 days" in question.message
    assert "10 days" in question.message
    assert markdown(NAME, data) == "Carry over 5 days."
    assert markdown(NAME, data, "tracked-change") == "Carry over 10 days."


def test_separate_changes_are_decided_separately():
    data = word_file(paragraph(deleted("5") + inserted("10") + run(" days within ") + deleted("3") + inserted("6")))
    assert [question.other.text for question in questions(NAME, data)] == ["10 days within 3", "5 days within 6"]


def moved(end, name, text):
    mark = f'<w:move{end} w:author="Legal">{run(text)}</w:move{end}>'
    return f'<w:move{end}RangeStart w:name="{name}"/>{mark}<w:move{end}RangeEnd/>'


def test_both_ends_of_a_move_are_one_decision():
    data = word_file(
        paragraph(moved("From", "a", "Ask. ") + moved("From", "b", "Wait. ") + run("Book. ")),
        paragraph(run("Go. ") + moved("To", "b", "Wait. ") + moved("To", "a", "Ask.")),
    )
    assert [question.other.text.split() for question in questions(NAME, data)] == [
        ["Wait.", "Book.", "Go.", "Ask."],
        ["Ask.", "Book.", "Go.", "Wait."],
    ]


def test_characters_of_a_symbol_font_are_read_when_they_are_stored_as_text():
    data = word_file(paragraph(run("\uf0b3", '<w:rFonts w:ascii="Symbol"/>') + run(" 5 years \uf021")))
    assert (markdown(NAME, data), kinds(NAME, data)) == ("≥ 5 years (symbol)", ["symbol"])


def test_legal_numbering_keeps_a_leading_zero():
    numbering = NUMBERING.replace('"decimal"', '"upperRoman"', 1).replace('"decimal"/>', '"decimalZero"/><w:isLgl/>')
    data = word_file(paragraph("Leave", numbered()), paragraph("Ask", numbered(1)), numbering=numbering)
    assert "1.01 Ask" in markdown(NAME, data)


def test_a_proposed_step_takes_a_number_only_once_it_is_accepted():
    steps = [("Ask", ""), (inserted("Wait"), MARK_INSERTED), ("Go", "")]
    data = word_file(*(paragraph(text, numbered() + mark) for text, mark in steps), numbering=NUMBERING)
    assert markdown(NAME, data) == "1. Ask\n2. Go"
    assert markdown(NAME, data, "tracked-change") == "1. Ask\n2. Wait\n3. Go"


def test_a_heading_stays_one_when_the_paragraph_after_it_is_only_proposed():
    data = word_file(heading("Leave", 1, MARK_INSERTED), paragraph(inserted("New rule.")), paragraph("Old rule."))
    assert markdown(NAME, data) == "## Leave\n\nOld rule."


def test_a_proposed_row_stays_out():
    rows = [("", run("Days")), ("", run("25")), ('<w:ins w:id="4" w:author="Legal"/>', inserted("40"))]
    cells = "".join(f"<w:tr><w:trPr>{mark}</w:trPr><w:tc>{paragraph(text)}</w:tc></w:tr>" for mark, text in rows)
    data = word_file(f"<w:tbl>{cells}</w:tbl>")
    assert kinds(NAME, data) == ["tracked-change"]
    assert "40" not in markdown(NAME, data)
    assert "| 40" in markdown(NAME, data, "tracked-change")


def test_accepting_a_change_does_not_reveal_hidden_text_inside_it():
    change = f'<w:ins w:id="1" w:author="Legal">{run(" now")}{run(" secretly", "<w:vanish/>")}</w:ins>'
    data = word_file(paragraph(run("Apply") + change))
    assert kinds(NAME, data) == ["tracked-change", "hidden-text"]
    assert markdown(NAME, data, "tracked-change") == "Apply now"


def test_comments_and_text_that_is_hidden_in_any_way_are_left_out_and_noted():
    document = word_document(paragraph(run("Direct", "<w:vanish/>")))
    document.add_comment(document.add_paragraph().add_run("Shown."), "Not approved", author="Legal")
    document.styles.add_style("Aside", 1).font.hidden = True
    document.add_paragraph("By style", "Aside")
    document.add_paragraph("Also shown.").add_run("White").font.color.rgb = RGBColor(255, 255, 255)
    data = saved(document)
    assert markdown(NAME, data) == "Shown.\n\nAlso shown."
    assert kinds(NAME, data) == ["hidden-text", "comment", "hidden-text", "hidden-text"]
    assert "(Comment: Not approved)" in markdown(NAME, data, "comment")
    assert "By style" in markdown(NAME, data, "hidden-text")


def test_white_text_in_a_table_is_hidden_unless_its_cell_is_shaded():
    cells = [("Grade", '<w:shd w:val="clear" w:fill="000080"/>'), ("Secret", "")]
    white = '<w:color w:val="FFFFFF"/>'
    row = "".join(f"<w:tc><w:tcPr>{fill}</w:tcPr>{paragraph(run(text, white))}</w:tc>" for text, fill in cells)
    assert markdown(NAME, word_file(f"<w:tbl><w:tr>{row}</w:tr></w:tbl>")) == "| Grade |\n| ----- |"


def test_a_page_header_is_kept_once_and_a_page_number_is_not():
    document = word_document(paragraph("Text"))
    document.sections[0].header.paragraphs[0].text = "UK staff only"
    page = word_document(paragraph(f'{run("Page ")}<w:fldSimple w:instr=" PAGE ">{run("1")}</w:fldSimple>'))
    document.sections[0].footer._element.append(page.paragraphs[0]._element)
    document.add_section()
    assert markdown(NAME, saved(document)) == "UK staff only\n\nText"
    assert markdown(NAME, saved(document), "page-header") == "Text"


def test_numbering_resumes_after_a_paragraph_and_restarts_where_word_does():
    body = [paragraph("A", numbered()), paragraph("B", numbered()), paragraph("Aside"), paragraph("C", numbered())]
    data = word_file(*body, paragraph("D", numbered(0, 91)), paragraph("E", numbered(0, 91)), numbering=NUMBERING)
    assert markdown(NAME, data) == "1. A\n2. B\n\nAside\n\n3. C\n1) D\n2) E"


def test_headings_and_clauses_have_the_numbers_that_word_shows():
    clauses = [paragraph(text, numbered(depth)) for text, depth in [("Ask", 2), ("Early", 3), ("Wait", 2)]]
    chapter = [heading("Leave", 1, numbered()), heading("Booking", 2, numbered(1)), *clauses]
    text = markdown(NAME, word_file(*chapter, *chapter, numbering=NUMBERING))
    assert text.split("\n\n")[5:] == ["## 2. Leave", "### 2.1 Booking", "(a) Ask", "i. Early", "(b) Wait"]


def test_each_value_of_merged_cells_is_under_its_own_column_and_row():
    document = word_document()
    table = document.add_table(4, 3)
    for (row, column), text in {
        (0, 0): "Allowances",
        (1, 0): "Grade",
        (1, 1): "Region",
        (1, 2): "Days",
        (2, 0): "A",
        (2, 1): "UK | IE",
        (2, 2): "25",
        (3, 1): "None",
    }.items():
        table.cell(row, column).text = text
    for first, last in [((0, 0), (0, 2)), ((2, 0), (3, 0)), ((3, 1), (3, 2))]:
        table.cell(*first).merge(table.cell(*last))
    assert markdown(NAME, saved(document)).splitlines() == [
        "Allowances",
        "",
        "| Grade | Region   | Days |",
        "| ----- | -------- | ---- |",
        "| A     | UK \\| IE | 25   |",
        "| A     | None     | None |",
    ]


def test_fields_give_what_they_show():
    def field(instruction, shown):
        begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{k}"/></w:r>' for k in ("begin", "separate", "end"))
        return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(shown)}{end}"

    link = field('HYPERLINK "https://example.org/a b"', "the form")
    data = word_file(paragraph(run("See ") + field("REF _Ref1 \\r", "2.1") + run(" and ") + link))
    assert markdown(NAME, data) == "See 2.1 and [the form](https://example.org/a%20b)"


def test_raised_figures_and_ticks_keep_their_meaning():
    tick = '<w:r><w:sym w:font="Wingdings" w:char="F0FC"/></w:r>'
    data = word_file(paragraph(run("10") + run("3", '<w:vertAlign w:val="superscript"/>') + run(" ") + tick))
    assert markdown(NAME, data) == "10³ ✓"


@pytest.mark.parametrize(
    ("name", "kind"), [("footnotes.docx", "footnote"), ("endnotes.docx", "footnote"), ("text-box.docx", "text-box")]
)
def test_notes_and_text_boxes_are_kept_once_and_noted(shared, name, kind):
    data = (shared / "samples/word" / name).read_bytes()
    assert len(re.findall("A tachyon walks into a bar|Datum plane", as_text(name, data))) == 1
    assert kinds(name, data) == [kind]
    assert ("(¹ A tachyon" in as_text(name, data)) == (kind == "footnote")


def test_every_file_saved_by_word_loses_no_word_or_names_the_cause(shared):
    refusals = {}
    for path in (shared / "samples/word").glob("*.docx"):
        try:
            read_source(path)
        except StudioError as error:
            refusals[path.name] = str(error)
            continue
        with zipfile.ZipFile(path) as file:
            xml = "".join(file.read(n).decode() for n in file.namelist() if re.match(r"word/(doc|foot|end|comm)", n))
        result = markdown(path.name, path.read_bytes(), "comment")
        assert all(word in result for text in re.findall(r"<w:t(?: [^>]*)?>([^<]*)", xml) for word in text.split())
    assert refusals.keys() == {"empty.docx", "tiny-picture.docx"}
    assert "is empty" in refusals["empty.docx"]
    assert "only pictures" in refusals["tiny-picture.docx"]


def test_a_moved_paragraph_is_asked_about_with_both_its_places():
    ends = [
        paragraph(moved(end, "a", "Ask first."), f'<w:rPr><w:move{end} w:author="Legal"/></w:rPr>')
        for end in ("From", "To")
    ]
    data = word_file(heading("UK"), ends[0], heading("US"), paragraph("Book."), ends[1])
    [question] = questions(NAME, data)
    assert "now under “UK”, to stand under “US”, after “Book.”. They say “Ask first.”" in question.message
    assert markdown(NAME, data, "tracked-change") == "## UK\n\n## US\n\nBook.\n\nAsk first."


def test_decisions_that_format_1_stored_still_match(shared):
    data = (shared / "samples/People Handbook (final v3).docx").read_bytes()
    stored = ["2228da925d0f4de4", "efade0f959635de4", "a51160fdbd233357", "10332ae27f250b3c"]
    assert [question.id for question in questions(NAME, data) if question.other] == stored
