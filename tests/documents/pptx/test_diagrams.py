"""Shapes whose meaning lies in how they are arranged."""

import pptx
from lxml import etree
from pptx.util import Inches

from studio.documents.converter import as_text
from tests.support.documents import kinds, saved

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
