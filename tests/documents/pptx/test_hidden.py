import pptx
import pytest
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import MSO_SHAPE
from pptx.util import Inches, Pt

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text
from tests.support.private_files import saved

WHITE, NAVY = RGBColor(255, 255, 255), RGBColor(0, 0, 128)
HERE, ELSEWHERE = [Inches(n) for n in (1, 4, 3, 1)], [Inches(n) for n in (6, 6, 1, 1)]


def write(holder, colour=WHITE, size=18):
    run = holder.text_frame.paragraphs[0].add_run()
    run.text, run.font.size = "Secret", Pt(size)
    setattr(run.font.color, "rgb" if isinstance(colour, RGBColor) else "theme_color", colour)
    return holder


def paint(thing, colour=NAVY):
    thing.fill.solid()
    thing.fill.fore_color.rgb = colour
    return thing


def box(slide):
    return slide.shapes.add_textbox(*HERE)


def panel(slide, place=HERE):
    return slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *place)


def cell(slide):
    return slide.shapes.add_table(1, 1, *HERE).table.cell(0, 0)


def on_the_layout(slide):
    slide.slide_layout.shapes._spTree.append(paint(panel(slide)).element)


def grouped(slide, *shapes):
    slide.shapes.add_group_shape(shapes)


HIDDEN = {
    "white": lambda s: write(box(s)),
    "the theme's background colour": lambda s: write(box(s), MSO_THEME_COLOR.BACKGROUND_1),
    "tiny": lambda s: write(box(s), NAVY, size=1),
    "white in a placeholder": lambda s: write(s.placeholders[1]),
    "white beside a panel": lambda s: (panel(s, ELSEWHERE), write(box(s))),
    "white in a group": lambda s: grouped(s, write(box(s)), box(s)),
    "navy in a navy shape": lambda s: write(paint(panel(s)), NAVY),
    "navy on a navy slide": lambda s: (paint(s.background), write(box(s), NAVY)),
    "white in a white cell": lambda s: write(paint(cell(s), WHITE)),
}
SHOWN = {
    "navy": lambda s: write(box(s), NAVY),
    "small": lambda s: write(box(s), NAVY, size=6),
    "white in a shape of the theme's": lambda s: write(panel(s)),
    "white over a panel": lambda s: (panel(s), write(box(s))),
    "white over the layout's panel": lambda s: (on_the_layout(s), write(box(s))),
    "white over a panel of its group": lambda s: grouped(s, panel(s), write(box(s))),
    "white on a navy slide": lambda s: (paint(s.background), write(box(s))),
    "white on a navy master": lambda s: (paint(s.slide_layout.slide_master.background), write(box(s))),
    "white on a gradient": lambda s: (s.background.fill.gradient(), write(box(s))),
    "white in a placeholder that the layout fills": lambda s: (
        paint(s.slide_layout.placeholders[1]),
        write(s.placeholders[1]),
    ),
    "white in a table's heading": lambda s: write(cell(s)),
}


def deck_with(change):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Shown"
    change(slide)
    return saved(deck)


@pytest.mark.parametrize("case", HIDDEN)
def test_words_that_do_not_show_are_raised(case):
    [hidden] = scan_file("a.pptx", data := deck_with(HIDDEN[case])).hidden
    assert "Secret" not in as_text("a.pptx", data)
    assert hidden.what.startswith("1 word hidden")


@pytest.mark.parametrize("case", SHOWN)
def test_words_that_show_are_not(case):
    scan = scan_file("a.pptx", data := deck_with(SHOWN[case]))
    assert "Secret" in as_text("a.pptx", data)
    assert (scan.hidden, scan.unread) == ((), ())
