"""A PDF means the same after import."""

import io
import random
import re

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, DictionaryObject, FloatObject, NameObject, StreamObject
from reportlab.pdfbase.pdfmetrics import stringWidth

from studio.documents.converter import as_text, read_document
from studio.documents.model.renderer import Renderer, joined
from studio.documents.pdf import reader
from tests.support.documents import kinds, pdf_file, questions

LEFT = [
    "Everyone who travels for the firm may",
    "claim the cost of a train or a bus and",
    "of one meal on each day away.",
]
RIGHT = ["Nobody who works from their home may", "claim the cost of heat or of light or", "of any furniture they buy."]
BOTH = f"{' '.join(LEFT)}\n\n{' '.join(RIGHT)}"


def page(*texts):
    """Each text is its x, y and words, and perhaps its size and font."""

    def draw(canvas):
        for x, y, words, size, font in (text + (11, "Helvetica")[len(text) - 3 :] for text in texts):
            canvas.setFont(font, size)
            canvas.drawString(x, y, words)

    return draw


def lines(x, y, texts, *look):
    return [(x, y - 14 * number, text, *look) for number, text in enumerate(texts)]


def read(*pages):
    return as_text("a.pdf", pdf_file(*pages))


def rows_in(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines() if "---" not in line]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("raised-mark", "The hotel cap is £150² a night.\n\n² Outside London."),
        (
            "drawn-out-of-order",
            "# You may accept\n\nPens, calendars and a working lunch.\n\n"
            "# You must refuse\n\nCash, vouchers and event tickets.",
        ),
        ("tight-spaces", "Claims must be made within one hundred days."),
        (
            "running-header",
            "Example Ltd\n\nStaff handbook, 2026 edition\n\nInternal use only\n\n"
            "Claims must be made within thirty days of the trip, and are paid with the next salary.",
        ),
        (
            "broken-word",
            "Everyone who travels for the company can ask for reimbursement within thirty days of the end of the "
            "journey.",
        ),
        ("right-to-left", "כל עובד זכאי לחופשה 25 ימים בשנה  \nיש להגיש בקשה למנהל הישיר HR לפני תחילת החופשה"),
        ("tagged-empty-first-row", "| City  | Hotel | Meal |\n| ----- | ----- | ---- |\n| Leeds | 110   |      |"),
    ],
)
def test_reported_faults(shared, name, expected):
    assert as_text("a.pdf", (shared / f"failing/import/pdf-{name}.pdf").read_bytes()) == expected


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([("CO", 11, 0), ("2", 7, -2), (" in 20 m", 11, 0), ("3", 7, 4)], "CO₂ in 20 m³"),
        ([("1", 7, 4), ("25 days", 11, 0)], "¹25 days"),
        ([("10", 11, 0), ("6", 11, 4), (" units", 11, 0)], "10⁶ units"),
        ([("Leave", 11, 0), ("a", 7, 4), (" from the 1", 11, 0), ("st", 7, 4)], "Leaveᵃ from the 1st"),
        ([("£150", 11, 0), (".50", 8, 0)], "£150.50"),
    ],
)
def test_raised_and_lowered_text(runs, expected):
    texts, x = [], 72
    for words, size, rise in runs:
        texts.append((x, 700 + rise, words, size))
        x += stringWidth(words, "Helvetica", size)
    assert read(page(*texts)) == expected


def test_a_raised_mark_in_a_cell():
    cells = [(72, 700, "City"), (200, 700, "Cap"), (72, 680, "Oslo"), (200, 680, "150"), (218.4, 684, "2", 7)]
    assert rows_in(read(page(*cells))) == [["City", "Cap"], ["Oslo", "150²"]]


def test_symbols_and_ticks():
    signs = [(72, 700, "Orders"), (110, 700, "≤×", 11, "Symbol"), (126, 700, "500")]
    ticks = [(72, 660, "✔", 11, "ZapfDingbats"), (90, 660, "Train"), (72, 646, "✘", 11, "ZapfDingbats")]
    assert read(page(*signs, *ticks, (90, 646, "Fines"))) == "Orders ≤× 500\n\n- ✔ Train\n- ✘ Fines"


def test_form_fields_stand_beside_their_labels():
    def draw(canvas):
        page((90, 700, "Laptop"), (90, 680, "Car"), (72, 600, "Limit:"), (90, 500, "Yes"), (190, 500, "No"))(canvas)
        canvas.acroForm.checkbox(name="a", x=72, y=697, size=12, checked=True)
        canvas.acroForm.checkbox(name="b", x=72, y=677, size=12)
        canvas.acroForm.textfield(name="Text1", value="150", x=110, y=595, height=18)
        for x in (72, 172):
            canvas.acroForm.radio(name="c", value=str(x), selected=x > 72, x=x, y=497, size=12)

    assert read(draw) == "- ☒ Laptop\n- ☐ Car\n\nLimit: 150\n\n- ☐ Yes | ☒ No"


def test_a_link_keeps_its_address():
    def draw(canvas):
        canvas.drawString(72, 700, "Claim on this form, today.")
        left, right = (72 + canvas.stringWidth(words) for words in ("Claim ", "Claim on this form"))
        canvas.linkURL("https://example.com/claim", (left, 697, right, 711))

    assert read(draw) == "Claim [on this form](https://example.com/claim), today."


def test_words_that_a_reviewer_struck_out():
    writer = PdfWriter(clone_from=io.BytesIO(pdf_file(page((72, 700, "Receipt not needed")))))
    corners = ArrayObject(map(FloatObject, [111, 710, 128, 710, 111, 697, 128, 697]))
    mark = Highlight(rect=(111, 697, 128, 710), quad_points=corners)
    mark[NameObject("/Subtype")] = NameObject("/StrikeOut")
    writer.add_annotation(0, mark)
    writer.write(file := io.BytesIO())
    assert as_text("a.pdf", file.getvalue()) == "Receipt ~~not~~ needed"


@pytest.mark.parametrize(
    ("end", "start", "expected"),
    [
        ("part-", "time", "part-time"),
        ("self-", "employed", "self-employed"),
        ("accommo-", "dation", "accommodation"),
        ("10-", "20", "10-20"),
        ("non-", "EU", "non-EU"),
        ("pre-", "and post-natal", "pre- and post-natal"),
        ("co-", "pay or a co-pay", "co-pay or a co-pay"),
        ("part-", "ner or a partner", "partner or a partner"),
        ("737–", "27", "737–27"),
    ],
)
def test_a_word_at_the_end_of_a_line(end, start, expected):
    opening = "The allowance is paid to all who ask for"
    assert read(page(*lines(72, 700, [f"{opening} {end}", f"{start} leave."]))) == f"{opening} {expected} leave."


def test_a_number_that_wraps_starts_no_list():
    wrapped = ["The limit that applies to each of these claims is", "250. Ask before you go over it."]
    assert read(page(*lines(72, 700, wrapped))) == " ".join(wrapped)


@pytest.mark.parametrize(
    "drawn",
    [
        lambda left, right: left + right,
        lambda left, right: right + left,
        lambda left, right: [line for pair in zip(left, right, strict=True) for line in pair],
        lambda left, right: (left + right)[::-1],
    ],
)
def test_columns_are_read_down(drawn):
    assert read(page(*drawn(lines(72, 700, LEFT), lines(320, 700, RIGHT)))) == BOTH


@pytest.mark.parametrize("seed", range(12))
def test_blocks_are_read_in_order_however_they_were_drawn(seed):
    blocks = [
        [(250, 780, "Claims", 20)],
        [(72, 725, "Travel", 14)],
        lines(72, 700, LEFT),
        [(320, 725, "Home", 14)],
        lines(320, 700, RIGHT),
        [(72, 600, "Questions", 14)],
        [(72, 580, "Ask the finance team, who will answer within a week, or else ask your own manager.")],
    ]
    random.Random(seed).shuffle(blocks)
    assert read(page(*(text for block in blocks for text in block))).split("\n\n") == [
        "# Claims",
        "## Travel",
        " ".join(LEFT),
        "## Home",
        " ".join(RIGHT),
        "## Questions",
        "Ask the finance team, who will answer within a week, or else ask your own manager.",
    ]


@pytest.mark.parametrize("pitch", [14, 24])
@pytest.mark.parametrize("order", [lambda cell: cell[0], lambda cell: cell[1], lambda cell: cell[1] == 700])
def test_a_table_keeps_its_rows_however_it_was_drawn(order, pitch):
    rows = [["City", "Hotel", "Meals"], ["Oslo", "210", "50"], ["Rome", "190", "45"], ["Bern", "230", "60"]]
    cells = [(72 + 100 * x, 700 - pitch * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)]
    assert rows_in(read(page(*sorted(cells, key=order)))) == rows


@pytest.mark.parametrize("x", [400, 20])
@pytest.mark.parametrize("place", [0, 4, 8])
def test_a_side_box_stays_with_the_text_beside_it(x, place):
    texts = [(150, 760, "Travel", 16), *lines(150, 735, LEFT), (150, 660, "Home", 16), *lines(150, 635, RIGHT)]
    texts[place:place] = lines(x, 735, ["Taxis need to be agreed", "by your boss before you", "set off."], 9)
    openings = [part[:6] for part in read(page(*texts)).split("\n\n")]
    assert openings == ["# Trav", "Everyo", "Taxis ", "# Home", "Nobody"]


def test_a_heading_in_the_margin_comes_before_its_text():
    assert read(page((72, 700, "Travel", 14), *lines(200, 700, LEFT))) == f"# Travel\n\n{' '.join(LEFT)}"


def test_headings_that_are_drawn_as_one_line_keep_their_own_lists():
    headings = (72, 760, "You may accept", 16), (320, 760, "You must refuse", 16)
    text = read(
        page(*headings, *lines(72, 735, ["• Pens and pencils", "• Diaries", "• Lunch"]), *lines(320, 735, ["• Cash"]))
    )
    assert text == "# You may accept\n\n- Pens and pencils\n- Diaries\n- Lunch\n\n# You must refuse\n\n- Cash"


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([(72, 700, "The hotel cap is £150"), (72, 600, "Ask."), (176, 704, "2", 7)], "The hotel cap is £150²"),
        ([(72, 700, "Limit: ________ a night"), (72, 600, "Ask."), (110, 702, "150", 10)], "Limit: 150 a night"),
        ([(72, 700, "Limit:"), (72, 600, "Ask."), (200, 701, "150", 10)], "Limit: 150"),
    ],
)
def test_words_that_are_drawn_last_return_to_their_line(texts, expected):
    assert read(page(*texts)) == f"{expected}\n\nAsk."


def test_figures_that_count_up_at_the_foot_of_pages_are_not_page_numbers():
    pages = [page((72, 700, f"Days for {grade}:"), (72, 100, days)) for grade, days in [("A", "25"), ("B", "26")]]
    assert read(*pages) == "Days for A:\n\n25\n\nDays for B:\n\n26"


def test_a_watermark_is_given_once_and_is_no_heading():
    def draw(canvas):
        page(*lines(72, 700, LEFT))(canvas)
        canvas.rotate(45)
        page((400, 200, "DRAFT", 60))(canvas)

    assert read(draw, draw).split("\n\n") == ["DRAFT", " ".join(LEFT), " ".join(LEFT)]


def test_bullets_that_are_drawn_last_and_lists_within_lists():
    texts = [(90, 700, "Rail fares of any class"), (110, 686, "Sleepers"), (90, 672, "Buses")]
    assert read(page(*texts, (72, 700, "•"), (92, 686, "•"), (72, 672, "•"))) == (
        "- Rail fares of any class\n  - Sleepers\n- Buses"
    )


def test_a_sentence_runs_on_past_a_footnote():
    first = page(*lines(72, 200, LEFT[:2]), (72, 150, "1 Not taxis.", 8))
    assert read(first, page((72, 700, LEFT[2]))) == f"{' '.join(LEFT)}\n\n1 Not taxis."


def test_a_header_that_holds_for_some_pages_stays_with_them():
    heads = ["UK staff", "UK staff", "UK staff", "US staff", "US staff"]
    pages = [page((72, 800, head, 9), (72, 600, f"Rule {n}."), (300, 30, str(n + 7))) for n, head in enumerate(heads)]
    assert read(*pages).split("\n\n") == ["UK staff", "Rule 0.", "Rule 1.", "Rule 2.", "US staff", "Rule 3.", "Rule 4."]


@pytest.mark.parametrize(("top", "foot"), [("Step {}", "Limit: {}00"), ("Grade {} staff", "Ask first.")])
def test_lines_that_recur_with_a_meaning_are_kept(top, foot):
    texts = [[top.format(n), f"Rule {n}.", foot.format(n)] for n in (1, 2, 3)]
    pages = [page((72, 760, a), (72, 600, b), (72, 60 if "{" in foot else 300, c)) for a, b, c in texts]
    assert read(*pages).split("\n\n") == [text for of_page in texts for text in of_page]


def test_hidden_words_in_a_header_are_the_authors_to_choose():
    def numbered(number):
        def draw(canvas):
            page((72, 600, f"Rule {number}."), (72, 800, "Handbook", 9))(canvas)
            canvas.setFillGray(1)
            page((130, 800, "Leeds closes", 9))(canvas)

        return draw

    document = read_document("a.pdf", pdf_file(numbered(1), numbered(2)))
    [hidden] = [at for at, question in enumerate(document.questions) if question.kind == "hidden-text"]
    assert joined(Renderer().parts(document.content.margins)) == "Handbook"
    assert joined(Renderer({hidden}).parts(document.content.margins)) == "Handbook\n\nLeeds closes"


def recoded(meanings, *texts):
    """A PDF whose font says that some of its codes are other characters."""
    writer = PdfWriter(clone_from=io.BytesIO(pdf_file(page(*texts))))
    pairs = "".join(f"<{ord(code):02x}><{text.encode('utf-16-be').hex()}>" for code, text in meanings.items())
    chart = StreamObject()
    ranges = "1 begincodespacerange<00><ff>endcodespacerange"
    chart.set_data(f"begincmap {ranges} {len(meanings)} beginbfchar{pairs}endbfchar endcmap".encode())
    font: DictionaryObject = writer.pages[0]["/Resources"]["/Font"]["/F1"]
    font[NameObject("/ToUnicode")] = writer._add_object(chart)
    writer.write(file := io.BytesIO())
    return file.getvalue()


HEBREW = dict(zip("abcde", "אבגדה", strict=True))


@pytest.mark.parametrize(
    ("meanings", "seen", "expected"),
    [
        (HEBREW, ".edc (1,500.25) ba", "אב (1,500.25) גדה."),
        (HEBREW, "ed 10-20 c 3.5% ba", "אב 3.5% ג 10-20 דה"),
        (HEBREW, "edc HR PLUS 2 cba", "אבג HR PLUS 2 גדה"),
        (HEBREW, "SAY dc ba TO ALL 7", "SAY אב גד TO ALL 7"),
        ({"a": "س", "b": "لا", "c": "م"}, "cba 25 cba", "سلام 25 سلام"),
        ({"a": "\ufeb3", "b": "\ufefc", "c": "\ufee1"}, "cba 25 cba", "سلام 25 سلام"),
        ({"X": "\ufb03", "Y": "ti"}, "oXce noYce", "office notice"),
        ({"X": "\xad"}, "10X20 days", "10-20 days"),
    ],
)
def test_letters_come_in_the_order_that_they_are_read(meanings, seen, expected):
    assert as_text("a.pdf", recoded(meanings, (72, 700, seen))) == expected


def test_a_right_to_left_table_starts_on_the_right():
    cells = [(300, 700, "cba"), (200, 700, "edc"), (300, 680, "dca"), (200, 680, "25")]
    assert rows_in(as_text("a.pdf", recoded(HEBREW, *cells))) == [["אבג", "גדה"], ["אגד", "25"]]


def test_a_character_that_the_font_does_not_name_is_pointed_out():
    data = recoded({"X": "\ue123"}, (72, 700, "Up to X 500"))
    assert as_text("a.pdf", data) == "Up to \ufffd 500"
    assert "symbol" in kinds("a.pdf", data)


def test_a_page_that_cannot_be_read_costs_only_itself():
    data = pdf_file(page((72, 700, "First.")), page((72, 700, "Second."))).replace(b"/Count 2", b"/Count 3")
    assert as_text("a.pdf", data) == "First.\n\nSecond."
    assert [q.message[:6] for q in questions("a.pdf", data) if q.kind == "unreadable"] == ["Page 3"]


@pytest.mark.parametrize("step", ["frames_on", "passages_of"])
def test_a_fault_in_finding_the_layout_costs_no_words(monkeypatch, step):
    monkeypatch.setattr(reader, step, lambda *given: [][0])
    data = pdf_file(page((72, 700, "Take 27 days.")))
    assert (as_text("a.pdf", data), kinds("a.pdf", data)) == ("Take 27 days.", ["layout", "table"])


def test_real_files(shared):
    def real(name):
        return as_text(name, next((shared / "real/documents").rglob(name)).read_bytes())

    register = real("federal-register-2020-17221.pdf")
    assert register.count("Vol. 85, No. 152 / Thursday") == 1
    assert "reference a specific portion of the proposal, explain" in register
    assert ["AFM revisions", "1 work-hour × $85 per hour = $85", "$0", "$85", "$6,205."] in rows_in(register)
    assert "VerDate" not in register
    assert "Agência" in register
    assert "on these products.\n\nDATES: The FAA" in register
    assert "\n\n**Explanation of Change to the Applicability**\n\n" in register
    assert "%20Final%20Report.pdf), indicated" in register
    manual = real("Woodgrove - Mortgage Product Manual - 1.0.pdf")
    assert re.findall(r"(?m)^### (\d+)\. ", manual) == [str(number) for number in range(1, 14)]
    assert "\n#### 7.3 Documents" in manual
    assert "bone-anchored hearing aids" in real("Northwind_Standard_Benefits_Details.pdf")
    assert real("right_to_left_01.pdf").startswith("# تحسين الإنتاجية وحل المشكلات من خلال البرمجة")


def stroke(canvas, *points, fill=False):
    path = canvas.beginPath()
    path.moveTo(*points[0])
    for point in points[1:]:
        path.lineTo(*point)
    canvas.drawPath(path, fill=fill, stroke=not fill)


def test_boxes_that_are_drawn_with_lines_say_what_is_ticked():
    def draw(canvas):
        for number, words in enumerate(["Laptop", "Car", "Phone", "Desk"]):
            canvas.rect(72, 699 - 20 * number, 10, 10)
            canvas.drawString(88, 700 - 20 * number, words)
        canvas.lines([(72, 699, 82, 709), (72, 709, 82, 699)])
        stroke(canvas, (73, 664), (76, 660), (81, 668))
        canvas.drawString(73, 640, "X")

    assert read(draw) == "- ☒ Laptop\n- ☐ Car\n- ☒ Phone\n- ☒ Desk"
    assert "symbol" in kinds("a.pdf", pdf_file(draw))


def test_a_drawn_tick_or_cross_stands_in_its_cell():
    def draw(canvas):
        canvas.grid([72, 172, 272], [640, 620, 600, 580, 560])
        page((76, 626, "Item"), (176, 626, "Paid"), (76, 606, "Taxi"), (76, 586, "Bar"), (76, 566, "Bus"))(canvas)
        stroke(canvas, (200, 610), (203, 606), (209, 615))
        canvas.lines([(200, 586, 208, 594), (200, 594, 208, 586)])
        stroke(canvas, (200, 569), (203, 566), (210, 573), (209, 574), (203, 568), (201, 570), (200, 569), fill=True)

    assert rows_in(read(draw))[1:] == [["Taxi", "✓"], ["Bar", "✗"], ["Bus", "✓"]]


def test_other_small_shapes_are_no_ticks():
    def draw(canvas):
        canvas.rect(72, 699, 8, 8, fill=True)
        stroke(canvas, (72, 668), (76, 660), (80, 668))
        stroke(canvas, (72, 628), (77, 624), (72, 620))
        canvas.circle(76, 584, 4)
        page(*((88, y, "Words.") for y in (700, 660, 620, 580)))(canvas)

    assert read(draw).split() == ["Words."] * 4


def test_a_mark_stays_raised_after_a_sum_that_stands_alone():
    assert read(page((72, 700, "£150"), (96.6, 704, "2", 7))) == "£150²"


def test_the_tightest_spaces_are_found_and_kerning_is_not():
    line = "BT /F1 11 Tf 72 470 Td [(within)-100(ninety)-100(da)20(ys)-100(of)-100(tra)-30(v)10(el)] TJ ET"
    assert read(lambda canvas: canvas.addLiteral(line)) == "within ninety days of travel"


def test_a_compound_that_is_met_only_at_a_break_keeps_its_hyphen():
    texts = [
        "Staff may claim for the whole cost of their accom-",
        "modation, if it is the most clearly cost-",
        "effective.",
    ]
    assert read(page(*lines(72, 700, texts))).endswith("accommodation, if it is the most clearly cost-effective.")


def test_ticks_that_are_drawn_before_their_items_join_them():
    ticks = lines(72, 700, "✔✘", 11, "ZapfDingbats")
    rest = (72, 650, "Orders"), (110, 650, "≤", 11, "Symbol"), (120, 650, "500 pass.")
    assert (
        read(page(*ticks, *lines(88, 700, ["Train", "Fines"]), *rest)) == "- ✔ Train\n- ✘ Fines\n\nOrders ≤ 500 pass."
    )


def test_a_title_comes_before_all_three_columns():
    columns = [text for x in (40, 230, 420) for text in lines(x, 700, LEFT, 9)]
    assert read(page((270, 740, "Travel", 24), *columns)).startswith("# Travel\n")


@pytest.mark.parametrize(
    ("above", "below", "expected"),
    [("100", "12", "100/12"), ("annual pay", "260", "(annual pay)/260"), ("a+b", "2c", "(a+b)/(2c)")],
)
def test_a_stacked_fraction_is_written_on_one_line_with_a_note(above, below, expected):
    end = 114 + stringWidth(above, "Helvetica", 11)

    def draw(canvas):
        page((72, 340, "Rate is"), (end + 4, 340, "a day."))(canvas)
        canvas.drawCentredString((112 + end) / 2, 347, above)
        canvas.drawCentredString((112 + end) / 2, 332, below)
        canvas.line(112, 343, end, 343)

    assert (read(draw), kinds("a.pdf", pdf_file(draw))) == (f"Rate is {expected} a day.", ["layout", "equation"])


def test_the_line_over_a_total_is_no_fraction():
    def draw(canvas):
        page((72, 347, "Meals"), (110, 347, "100"), (72, 332, "Total"), (110, 332, "100"))(canvas)
        canvas.line(109, 343, 129, 343)

    assert read(draw).split() == ["Meals", "100", "Total", "100"]


def test_one_tiny_word_is_left_out():
    assert read(page((72, 700, "Sign in first."), (72, 650, "hunter22", 1))) == "Sign in first."


MEALS, CARS = [["City", "Meals"], ["Paris", "50"], ["Rome", "45"]], [["Car", "Pence"], ["Small", "30"], ["Big", "40"]]


def cells(x, y, rows):
    return [(x + 60 * at, y - 14 * number, text) for number, row in enumerate(rows) for at, text in enumerate(row)]


@pytest.mark.parametrize(
    "texts",
    [
        cells(72, 700, MEALS) + cells(260, 700, CARS),
        sorted(cells(72, 700, MEALS) + cells(260, 700, CARS), key=lambda text: -text[1]),
        cells(72, 700, MEALS) + cells(72, 644, CARS),
        cells(72, 700, MEALS) + cells(72, 653, CARS),
        cells(72, 700, MEALS)
        + [(*text, 11, "Helvetica-Bold") for text in cells(72, 658, CARS[:1])]
        + cells(72, 644, CARS[1:]),
        cells(72, 700, MEALS) + cells(72, 644, [["Mileage"], *CARS]),
        sorted(cells(72, 700, MEALS), key=lambda text: text[2] == "50") + cells(72, 500, CARS),
    ],
    ids=[
        "beside",
        "beside, drawn across",
        "under",
        "close under",
        "touching, in bold",
        "under a title",
        "a cell drawn late",
    ],
)
def test_two_tables_without_lines_stay_two(texts):
    tables = [rows_in(part) for part in read(page(*texts)).split("\n\n") if part.startswith("|")]
    assert tables == [MEALS, CARS]


def test_a_figure_that_is_typed_on_a_patch_over_the_old_one_is_whole():
    def draw(canvas):
        page((50, 440, "Pay 50000"))(canvas)
        canvas.setFillGray(1)
        canvas.rect(70, 436, 50, 14, fill=True, stroke=False)
        canvas.setFillGray(0)
        canvas.drawString(72, 440, "41000")

    assert read(draw).split() == ["Pay", "41000"]


def test_a_few_words_that_are_stretched_over_a_column_are_no_row():
    texts = [LEFT[0], "claim expenses", "for their accommodation and for meals", "provided receipts exist."]

    def draw(canvas):
        for number, text in enumerate(texts):
            spare = 200 - stringWidth(text, "Helvetica", 11)
            canvas.setFont("Helvetica", 11)
            canvas.drawString(72, 700 - 14 * number, text, wordSpace=spare / text.count(" "))

    assert read(draw) == " ".join(texts)


def test_a_side_box_does_not_cut_the_sentence_that_it_was_drawn_in():
    text, box = (
        lines(50, 700, [*LEFT[:2], "of any tram or ferry or boat, as well as", LEFT[2]]),
        ["Do ask us if a", "taxi is."],
    )
    assert read(page(*text[:3], *lines(300, 690, box), text[3])).startswith(" ".join(words for *_, words in text))


@pytest.mark.parametrize("is_round", [True, False])
def test_a_button_or_box_that_is_filled_in_is_the_chosen_one(is_round):
    def draw(canvas):
        for x, side, is_filled in ((150, 10, False), (150, 5, True), (210, 10, False)):
            canvas.roundRect(x - side / 2, 584 - side / 2, side, side, side / 2 * is_round, fill=is_filled)
        page((72, 580, "Approved?"), (160, 580, "Yes"), (220, 580, "No"))(canvas)

    assert read(draw) == "Approved? | ☒ Yes | ☐ No"


@pytest.mark.parametrize(
    ("second", "count"), [([["System", "Owner"], ["Pay", "Ana"]], 2), ([["Oslo", "Bo"], ["Bern", "Cy"]], 1)]
)
def test_tables_of_words_without_lines_are_parted_at_a_header(second, count):
    first = [["Office", "Lead"], ["York", "Di"], ["Leeds", "Ed"]]
    assert read(page(*cells(72, 700, first), *cells(72, 648, second))).count("\n| ---") == count


def test_a_currency_sign_in_the_corner_of_a_table_is_no_bullet():
    rows = [["€", "1997", "1998"], ["15,000", "23%", "20%"], ["20,000", "28%", "25%"]]
    assert rows_in(read(page(*cells(72, 700, rows)))) == rows


def test_dashes_that_are_set_off_by_a_tab_are_bullets():
    assert read(page((72, 700, "-"), (100, 700, "Taxis"), (72, 686, "-"), (100, 686, "Trains"))) == "- Taxis\n- Trains"


def test_a_lone_figure_on_the_next_page_does_not_finish_a_sentence():
    assert read(page((72, 400, "Spend less a day")), page((72, 500, "0.8"))) == "Spend less a day\n\n0.8"


@pytest.mark.parametrize("count", [3, 4, 5, 6])
@pytest.mark.parametrize("is_numbered", [False, True])
def test_headers_that_alternate_stand_once_in_a_short_file(count, is_numbered):
    texts = [f"Rule {letter} holds." for letter in "ABCDEF"[:count]]
    headers = [("Staff handbook", "Example Ltd")[at % 2] + f" | {at + 1}" * is_numbered for at in range(count)]
    pages = (page((72, 800, header, 9), (72, 700, text)) for header, text in zip(headers, texts, strict=True))
    *margins, body = read(*pages).split("\n\n", 2)
    assert (sorted(margins), body) == (["Example Ltd", "Staff handbook"], "\n\n".join(texts))


@pytest.mark.parametrize(
    ("says", "expected"), [("F0A3", "Spend ≤ 500"), ("0020", "Spend 500"), ("00610062", "Spend 500")]
)
def test_a_symbol_that_has_no_width_is_kept(says, expected):
    def draw(canvas):
        page((72, 700, "Spend"))(canvas)
        canvas.addLiteral("BT /S 11 Tf 106 700 Td <01> Tj ET")
        page((114, 700, "500"))(canvas)

    writer, codes = PdfWriter(clone_from=io.BytesIO(pdf_file(draw))), StreamObject()
    codes.set_data(f"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <01> <{says}> endbfchar".encode())
    names = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Symbol"}
    font = DictionaryObject({NameObject(key): NameObject(value) for key, value in names.items()})
    font[NameObject("/ToUnicode")] = writer._add_object(codes)
    writer.pages[0]["/Resources"]["/Font"][NameObject("/S")] = font
    writer.write(file := io.BytesIO())
    assert as_text("a.pdf", file.getvalue()) == expected


@pytest.mark.parametrize("cut", [1, 2])
def test_one_row_that_a_page_break_parts_from_its_table_stays_in_it(cut):
    assert rows_in(read(page(*cells(72, 200, MEALS[:cut])), page(*cells(72, 700, MEALS[cut:])))) == MEALS
