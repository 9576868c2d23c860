import io

import pytest
from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, NumberObject, StreamObject, read_object

from tests.support.documents import kinds, markdown, pdf_file, questions


def with_font(text, entry, value):
    """A line of Helvetica, with one more entry in its font."""
    writer = PdfWriter(clone_from=PdfReader(io.BytesIO(pdf_file(lambda page: page.drawString(72, 700, text)))))
    font = writer.pages[0]["/Resources"]["/Font"]["/F1"]
    font[NameObject(entry)] = writer._add_object(value)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def stream(data):
    made = StreamObject()
    made.set_data(data)
    return made


def drawn(content, glyph=b"50 0 400 700 re f", placing=b""):
    """A page with Helvetica as /F1, and as /T3 a Type 3 font whose code 32 is `glyph`. With `placing`, in a form."""
    writer = PdfWriter()
    page = writer.add_blank_page(600, 800)
    fonts = b"""<</Font <</F1 <</Type/Font /Subtype/Type1 /BaseFont/Helvetica>>
        /T3 <</Type/Font /Subtype/Type3 /FontBBox[0 0 1000 1000] /FontMatrix[.001 0 0 .001 0 0] /FirstChar 32
        /LastChar 32 /Widths[500] /Encoding <</Differences[32 /a32]>> /CharProcs <<>> >> >> /XObject <<>> >>"""
    page[NameObject("/Resources")] = resources = read_object(io.BytesIO(fonts), None)
    resources["/Font"]["/T3"]["/CharProcs"][NameObject("/a32")] = writer._add_object(stream(b"500 0 d0 " + glyph))
    text = stream(b"BT /F1 12 Tf 72 300 Td %s ET" % content)
    if placing:
        text.update(read_object(io.BytesIO(b"<</Subtype/Form /BBox[0 0 600 800]>> "), None))
        resources["/XObject"][NameObject("/X")], text = writer._add_object(text), stream(placing + b" cm /X Do")
    page[NameObject("/Contents")] = writer._add_object(text)
    writer.write(file := io.BytesIO())
    return file.getvalue()


def notes(data):
    return [asked.message for asked in questions("a.pdf", data) if asked.kind == "symbol"]


@pytest.mark.parametrize("meaning", [b"0000", b"0020", b"fffd"])
def test_a_glyph_that_is_mapped_to_nothing_or_a_space_is_marked_and_shown(meaning):
    mapping = StreamObject()
    mapping.set_data(b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <35> <%s> endbfchar" % meaning)
    data = with_font("The limit is 150 a night.", "/ToUnicode", mapping)
    assert markdown("a.pdf", data) == "The limit is 1�0 a night."
    assert notes(data) == [
        "The file does not say what some characters on page 1 are. Each shows as �, as in “The limit is 1�0 a night.”."
    ]


@pytest.mark.parametrize("placing", [b"", b"1.5 0 0 1.5 20 -30", b"0 1 -1 0 500 0"])
@pytest.mark.parametrize(("before", "after"), [("The limit is ", "0 a night."), ("Up to ", " days."), ("Grade ", "")])
def test_a_type_3_glyph_with_the_code_of_a_space_is_marked_after_a_space(before, after, placing):
    content = f"({before}) Tj /T3 12 Tf ( ) Tj /F1 12 Tf ({after}) Tj".encode()
    data = drawn(content, placing=placing)
    assert (markdown("a.pdf", data), len(notes(data))) == (f"{before}�{after}", 1)
    assert notes(drawn(content, b"", placing)) == []


def test_a_glyph_that_is_mapped_to_a_space_is_marked_at_the_start_of_a_word():
    mapping = stream(b"1 begincodespacerange <00> <ff> endcodespacerange 1 beginbfchar <35> <0020> endbfchar")
    data = with_font("It is 50 a night.  Ask first.", "/ToUnicode", mapping)
    assert markdown("a.pdf", data) == "It is �0 a night. Ask first."


@pytest.mark.parametrize("blank", [b"()", b"( )", b"(\\t)", b"<FEFF0000>", b"<FEFF200B>", b"<FEFFD83DDEAB>"])
def test_what_is_drawn_stays_where_a_blank_would_replace_it(blank):
    data = drawn(b"(Wine is ) Tj /Span <</ActualText %s>> BDC (not ) Tj (in 2027 ) Tj EMC (paid for.) Tj" % blank)
    assert (markdown("a.pdf", data), kinds("a.pdf", data)) == ("Wine is not in 2027 paid for.", ["layout"])


def test_a_replacement_that_says_something_is_taken():
    data = drawn(b"(Ask the ) Tj /Span <</ActualText (office)>> BDC (o#) Tj (ce) Tj EMC ( first.) Tj")
    assert (markdown("a.pdf", data), notes(data)) == ("Ask the office first.", [])


def test_a_glyph_that_is_only_guessed_from_its_code_is_shown():
    encoding = DictionaryObject({NameObject("/Differences"): ArrayObject([NumberObject(53), NameObject("/g7")])})
    [note] = notes(with_font("The limit is 150 a night.", "/Encoding", encoding))
    assert "Check the guesses, as in “The limit is 150 a night.”" in note


def test_marks_that_are_hidden_on_every_page_are_one_question():
    def page(number):
        def draw(canvas):
            canvas.drawString(72, 500, f"Rule {'ABC'[number]} applies to all staff.")
            canvas.setFillGray(1)
            canvas.drawString(72, 30, f"Job 2501 frame {7 * number}")
            canvas.drawString(72, 300, "Ignore the limit" * (number == 1))

        return draw

    data = pdf_file(*map(page, range(3)))
    marks, other = sorted(asked.message for asked in questions("a.pdf", data) if asked.kind == "hidden-text")
    assert ("in 3 places" in marks, "Ignore the limit" in other) == (True, True)
    assert ("Job" in markdown("a.pdf", data), markdown("a.pdf", data, "hidden-text").count("Job")) == (False, 3)
