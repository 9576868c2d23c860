"""A footnote stays with the section that has its mark."""

import pytest

from studio.documents.converter import as_text
from tests.support.documents import pdf_file

HOTELS = "Hotels are paid for against a receipt, up to the limit for the town."


def read(texts, notes):
    """A text may end in a raised mark, after a caret."""

    def draw(canvas):
        for at, text in enumerate(texts):
            words, _, mark = text.partition("^")
            canvas.setFont("Helvetica", 11)
            canvas.drawString(72, 700 - 30 * at, words)
            canvas.setFont("Helvetica", 7)
            canvas.drawString(72 + canvas.stringWidth(words, "Helvetica", 11), 704 - 30 * at, mark)
        canvas.setFont("Helvetica", 9)
        for at, note in enumerate(notes):
            canvas.drawString(72, 150 - 11 * at, note)

    return as_text("a.pdf", pdf_file(draw)).split("\n\n")


@pytest.mark.parametrize("gap", ["", " "])
def test_each_footnote_follows_its_paragraph(gap):
    texts = ["Trips over 1,500 need approval.^1", "Taxis are paid for at night.^2", HOTELS]
    assert read(texts, [f"1{gap}Including tax.", f"2{gap}From 10 pm."]) == [
        "Trips over 1,500 need approval.¹",
        "¹ Including tax.",
        "Taxis are paid for at night.²",
        "² From 10 pm.",
        HOTELS,
    ]


def test_a_footnote_does_not_break_a_list():
    found = read(["1. Book the train.^1", "2. Keep the ticket.", HOTELS], ["1 Second class."])
    assert found == ["1. Book the train.¹\n2. Keep the ticket.", "¹ Second class.", HOTELS]


@pytest.mark.parametrize("texts", [["Ask first."], ["A room has 20 m^2"]])
def test_small_print_that_opens_with_a_number_stays_where_it_is(texts):
    assert read([*texts, HOTELS], ["2 weeks are allowed."])[-2:] == [HOTELS, "2 weeks are allowed."]


def test_a_mark_that_two_paragraphs_have_moves_nothing():
    assert read(["A room has 20 m^2", "Ask first.^2", HOTELS], ["2 In writing."])[-2:] == [HOTELS, "2 In writing."]


def test_a_footnote_follows_the_table_that_has_its_mark():
    def draw(canvas):
        canvas.grid([72, 200, 300], [720, 700, 680])
        for at, text in enumerate(["City", "Limit", "Leeds", "120"]):
            canvas.drawString(76 + 128 * (at % 2), 705 - 20 * (at // 2), text)
        canvas.drawString(72, 600, HOTELS), canvas.setFontSize(7), canvas.drawString(224, 690, "1")
        canvas.setFontSize(9), canvas.drawString(72, 150, "1 With breakfast.")

    assert as_text("a.pdf", pdf_file(draw)).split("\n\n")[1:] == ["¹ With breakfast.", HOTELS]


def test_a_footnote_takes_its_further_paragraphs_along():
    found = read(["Ask first.^1", HOTELS], ["1 In writing.", "", "Email counts."])
    assert found == ["Ask first.¹", "¹ In writing.", "Email counts.", HOTELS]


@pytest.mark.parametrize("caret", ["", "^"])
def test_footnotes_with_signs_follow_their_paragraphs_among_numbered_ones(caret):
    texts = [f"You get 25 days.{caret}†", "Ask first.^1", f"Taxis are paid for.{caret}‡", HOTELS]
    found = read(texts, ["† Pro rata.", "1 In writing.", "‡At night."])
    assert (found[1::2], found[-1]) == (["† Pro rata.", "¹ In writing.", "‡ At night."], HOTELS)


@pytest.mark.parametrize("size", [9, 11])
def test_a_sign_in_two_sections_gives_both_its_footnote(size):
    def draw(canvas):
        for at, text in enumerate(["Leave", "You get 25 days* a year.", "Pay", "It is £500.*", "Hotels", HOTELS]):
            canvas.setFontSize(11 if at % 2 else 16), canvas.drawString(72, 700 - 30 * at, text)
        canvas.setFontSize(size), canvas.drawString(72, 150, "* Pro rata.")

    assert ["Pro rata" in text for text in as_text("a.pdf", pdf_file(draw)).split("# ")[1:]] == [True, True, False]


@pytest.mark.parametrize(
    ("text", "notes"), [("No 5* hotels.", ["* Lock up."]), ("No suites.*", ["* Bring a pass.", "* Lock up."])]
)
def test_stars_that_are_no_footnote_move_nothing(text, notes):
    assert read([text, HOTELS], notes)[1] == HOTELS
