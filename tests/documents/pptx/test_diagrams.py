"""Shapes whose meaning lies in how they are arranged."""

import pptx
import pytest
from lxml import etree
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Inches

from studio.documents.converter import as_text
from tests.support.documents import kinds, questions, saved

A = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'


def box(shapes, text, *place):
    (shape := shapes.add_textbox(*map(Inches, place))).text_frame.text = text
    return shape


def words(draw):
    deck = pptx.Presentation()
    draw(deck.slides.add_slide(deck.slide_layouts[6]).shapes)
    data = saved(deck)
    assert "difference" not in kinds("a.pptx", data)
    return " ".join(as_text("a.pptx", data).split())


def test_a_grid_of_boxes_with_figures_is_a_table():
    rows = [["Grade", "From you", "From us"], ["Staff", "", "2 months"], ["Director", "6 months", "12 months"]]

    def grid(shapes):
        for top, row in enumerate(rows):
            for left, text in enumerate(row):
                box(shapes, text, 3 * left, top, 2.5, 0.9)

    assert "| Staff | | 2 months | | Director | 6 months | 12 months |" in words(grid)


def test_a_flowchart_says_what_leads_to_what_and_nothing_that_is_hidden():
    def flowchart(shapes):
        asked = box(shapes, "Over £5,000?", 4, 1, 2, 1)
        for left, label, text, head in [(1, "No", "You sign", "tailEnd"), (7, "Yes", "Finance signs", "headEnd")]:
            ends = [asked, box(shapes, text, left, 4, 2, 1)][:: 1 if head == "tailEnd" else -1]
            line = shapes.add_connector(1, 0, 0, 0, 0)
            line.begin_connect(ends[0], 2), line.end_connect(ends[1], 0)
            line.line._get_or_add_ln().append(etree.fromstring(f'<a:{head} {A} type="triangle"/>'))
            box(shapes, label, (left + 5) / 2, 2.7, 1, 0.5)
        secret = asked.text_frame.paragraphs[0].add_run()
        secret.text, secret.font.size = " Secret", 12700

    said = words(flowchart)
    assert said.endswith("- Over £5,000? → No → You sign - Over £5,000? → Yes → Finance signs")
    assert "Secret" not in said


def test_numbered_tiles_are_no_table_and_are_read_in_their_order():
    def tiles(shapes):
        for at in range(9):
            box(shapes, f"{at + 1}. Step", 3 * (at % 3), at // 3, 2.5, 0.9)

    assert words(tiles).endswith(" ".join(f"{number}. Step" for number in range(1, 10)))


def loose_line(shapes, *ends, head="triangle"):
    line = shapes.add_connector(1, *map(Inches, ends))
    line.line._get_or_add_ln().append(etree.fromstring(f'<a:tailEnd {A} type="{head}"/>'))


def block_arrow(shapes, form, rotation=0):
    shapes.add_shape(form, *map(Inches, (3.2, 1.25, 1.6, 0.5))).rotation = rotation


@pytest.mark.parametrize(
    ("draw", "step", "note"),
    [
        (lambda shapes: loose_line(shapes, 3.1, 1.5, 4.9, 1.5), "Pay → Ask", "read as a list"),
        (lambda shapes: loose_line(shapes.add_group_shape().shapes, 5, 1.2, 3, 1.8), "Ask → Pay", "read as a list"),
        (lambda shapes: block_arrow(shapes, MSO_SHAPE.LEFT_ARROW), "Ask → Pay", "read as a list"),
        (lambda shapes: block_arrow(shapes, MSO_SHAPE.LEFT_ARROW, 180), "Pay → Ask", "read as a list"),
        (lambda shapes: block_arrow(shapes, MSO_SHAPE.DOWN_ARROW), "", "left out"),
        (lambda shapes: loose_line(shapes, 3, 1.5, 4, 5), "", "left out"),
        (lambda shapes: loose_line(shapes, 3, 1.5, 5, 1.5, head="none"), "", None),
    ],
)
def test_a_loose_arrow_is_read_by_where_it_lies_or_gets_a_note(draw, step, note):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    box(shapes, "Pay", 1, 1, 2, 1), box(shapes, "Ask", 5, 1, 2, 1), draw(shapes)
    assert as_text("a.pptx", data := saved(deck)).partition("- ")[2].strip() == step
    assert [note in question.message for question in questions("a.pptx", data)] == [True] * bool(note)


def test_a_label_is_what_lies_beside_the_line_as_it_is_drawn():
    def loop(shapes):
        box(shapes, "Submit", 1, 3, 2, 1), box(shapes, "Complete?", 5, 3, 2, 1), box(shapes, "Manager", 3.5, 4.2, 2, 1)
        (
            loose_line(shapes, 3, 3.5, 5, 3.5),
            loose_line(shapes, 6, 3, 2, 3),
            box(shapes, "not if a page is gone", 3, 1.6, 2, 0.3),
        )
        form, frame = (shapes[-2]._element.find(f".//{{*}}{tag}") for tag in ("prstGeom", "xfrm"))
        form.set("prst", "bentConnector3"), frame.attrib.clear(), frame.set("rot", "16200000"), frame.set("flipV", "1")
        form[0].append(etree.fromstring(f'<a:gd {A} name="adj1" fmla="val 7250000"/>'))
        shapes[-2].left, shapes[-2].top, shapes[-2].width, shapes[-2].height = Inches(4), Inches(1), 12700, Inches(4)

    assert words(loop).endswith("- Submit → Complete? - Complete? → not if a page is gone → Submit")


def test_arrows_that_are_bullets_join_nothing():
    def bullets(shapes):
        for left, text in [(1, "Book early"), (4.6, "No alcohol")]:
            shapes.add_shape(MSO_SHAPE.RIGHT_ARROW, *map(Inches, (left, 2, 0.4, 0.3)))
            box(shapes, text, left + 0.5, 1.95, 3, 0.4)

    assert "→" not in words(bullets)


def test_an_arrow_with_words_is_its_own_label():
    def worded(shapes):
        box(shapes, "Pay", 1, 1, 2, 1), box(shapes, "Ask", 5, 1, 2, 1), block_arrow(shapes, MSO_SHAPE.LEFT_ARROW)
        shapes[-1].text = "if agreed"

    assert words(worded).endswith("- Ask → if agreed → Pay")


def test_tiles_that_each_have_a_name_and_a_figure_are_no_table():
    def tiles(shapes):
        for at in range(9):
            box(shapes, f"Leave {at + 20} days", 3 * (at % 3), at // 3, 2.5, 0.9)

    assert "|" not in words(tiles)
