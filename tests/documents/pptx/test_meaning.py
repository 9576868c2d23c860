"""A deck says after import what its slides show. Charts and SmartArt read the same in Word."""

import io

import pptx
import pytest
from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text
from tests.support.documents import kinds, paragraph, saved, word_document, word_file
from tests.support.private_files import parts_of, zipped

A = 'xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"'


def deck(change):
    made = pptx.Presentation()
    change(made.slides.add_slide(made.slide_layouts[6]).shapes)
    return saved(made)


def box(shapes, text, *place):
    (shape := shapes.add_textbox(*map(Inches, place or (1, 1, 4, 1)))).text_frame.text = text
    return shape


def bar(shapes, *place):
    (shape := shapes.add_shape(1, *map(Inches, place))).fill.solid()
    shape.fill.fore_color.rgb = RGBColor(0, 0, 0)
    return shape


def picture(shapes, *place):
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), "PNG")
    return shapes.add_picture(file, *map(Inches, place))


def chart(shapes):
    data = CategoryChartData(number_format="0%")
    data.categories = ["UK", "US"]
    data.add_series("Uptake", (0.25, 0.5))
    drawn = shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, Inches(4), Inches(4), data).chart
    drawn.chart_title.text_frame.text = "Pensions"


def words(data, name="a.pptx"):
    assert "difference" not in kinds(name, data)
    return " ".join(as_text(name, data).replace("## Slide 1", "").split())


def raised(data, name="a.pptx"):
    scan = scan_file(name, data)
    assert not scan.unread
    return [hidden.what for hidden in scan.hidden]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("equation", "by the hour. hours×0.1207 - The cap is 28 days."),
        ("two-columns", "You may accept - Pens and calendars You must refuse - Cash and vouchers"),
    ],
)
def test_reported_cases(shared, name, shown):
    assert shown in words((shared / "failing" / "import" / f"slides-{name}.pptx").read_bytes())


@pytest.mark.parametrize(
    "name",
    ["pivot-cache.xlsx", "chart-workbook.pptx", "cropped-picture.pptx", "black-box-on-slide.pptx", "properties.docx"],
)
def test_unseen_content_is_raised_and_never_imported(shared, name):
    data = (shared / "failing" / "unseen" / name).read_bytes()
    assert len(raised(data, name)) == 1
    assert not {"Leeds", "Anna"} & set(words(data, name).split())


@pytest.mark.parametrize(
    ("xml", "shown"),
    [
        ('<a:pPr><a:buFont typeface="Wingdings"/><a:buChar char="û"/></a:pPr><a:r><a:t>Fines</a:t></a:r>', "- ✗ Fines"),
        ('<a:r><a:t>CO</a:t></a:r><a:r><a:rPr baseline="-25000"/><a:t>2</a:t></a:r>', "CO₂"),
        ('<a:r><a:rPr><a:sym typeface="Symbol"/></a:rPr><a:t>\uf0a3 £5</a:t></a:r>', "≤ £5"),
        ('<a:r><a:rPr strike="sngStrike"/><a:t>not</a:t></a:r>', "~~not~~"),
    ],
)
def test_formatting_that_carries_meaning(xml, shown):
    data = deck(lambda shapes: box(shapes, "").element.txBody.append(etree.fromstring(f"<a:p {A}>{xml}</a:p>")))
    assert words(data) == shown


def test_columns_follow_their_headings_and_values_their_labels():
    def columns(shapes):
        box(shapes, "Ask HR", 1, 6, 8, 0.5)
        box(shapes, "Cash\nWine", 5, 2, 4, 3), box(shapes, "Pens\nMugs", 1, 2, 4, 3)
        box(shapes, "Refuse", 5, 1.4, 4, 0.5), box(shapes, "Accept", 1, 1.5, 4, 0.5)
        box(shapes, "Gifts", 1, 0.5, 8, 0.5)

    def labels(shapes):
        for top, (label, value) in enumerate([("Hotel", "£120"), ("Meals", "£30")], 1):
            box(shapes, value, 5, top - 0.05, 2, 1), box(shapes, label, 1, top, 2, 1)

    assert words(deck(columns)) == "Gifts Accept Pens Mugs Refuse Cash Wine Ask HR"
    assert words(deck(labels)) == "Hotel £120 Meals £30"


def test_an_odd_shape_costs_only_itself():
    def shapes_with_one_odd(shapes):
        box(shapes, "Kept", 1, 3, 2, 1)
        box(shapes, "Odd").text_frame.paragraphs[0].runs[0].font._element.set("baseline", "high")

    assert as_text("a.pptx", data := deck(shapes_with_one_odd)).endswith("Kept")
    assert "unreadable" in kinds("a.pptx", data)


def in_word(reference, kind, xml):
    links, part = "word/_rels/document.xml.rels", "word/graphic.xml"
    parts = parts_of(word_file(paragraph(f"<w:r><w:drawing>{reference}</w:drawing></w:r>")))
    link = f'<Relationship Id="g" Type="{kind}" Target="graphic.xml"/></Relationships>'.encode()
    return zipped(parts | {links: parts[links].replace(b"</Relationships>", link), part: xml})


def test_a_chart_is_a_table_in_a_deck_and_in_word_and_its_own_workbook_is_no_item():
    data = deck(chart)
    [xml] = [part for name, part in parts_of(data).items() if name.startswith("ppt/charts/chart")]
    shown = "Chart: Pensions | | Uptake | | --- | ------ | | UK | 25% | | US | 50% |"
    assert words(data) == words(in_word('<chart r:id="g"/>', "chart", xml), "a.docx") == shown
    assert raised(data) == []


def test_smartart_is_a_list_in_its_own_order():
    points = "".join(f'<pt modelId="{t}"><t><p><r><t>{t}</t></r></p></t></pt>' for t in ("Pay", "Receipts", "Claim"))
    edges = [("top", "Pay", 1), ("top", "Claim", 0), ("Claim", "Receipts", 0)]
    links = "".join(f'<cxn srcId="{a}" destId="{b}" srcOrd="{order}"/>' for a, b, order in edges)
    xml = f'<dataModel><ptLst><pt modelId="top" type="doc"/>{points}</ptLst><cxnLst>{links}</cxnLst></dataModel>'
    assert as_text("a.docx", in_word('<relIds r:dm="g"/>', "diagramData", xml)) == "- Claim\n  - Receipts\n- Pay"


def animated(shapes):
    box(shapes, "Secret")
    target = f'<timing><spTgt spid="{bar(shapes, 1, 1, 4, 1).shape_id}"/></timing>'
    shapes.parent.element.append(etree.fromstring(target))


@pytest.mark.parametrize(
    ("change", "shown"),
    [
        (lambda s: (box(s, "Open\nSecret\nPlain"), bar(s, 1, 1.36, 3, 0.28)), "Open Plain"),
        (lambda s: (box(s, "Secret"), picture(s, 0, 0, 6, 3)), ""),
        (lambda s: (box(s, "Secret"), s.add_group_shape([bar(s, 1, 1, 4, 1)])), ""),
        (lambda s: (picture(s, 0, 0, 6, 3), box(s, "Secret")), "Secret"),
        (lambda s: (box(s, "Secret"), bar(s, 3, 1, 2, 1)), "Secret"),
        (animated, "Secret"),
    ],
)
def test_covered_words_are_raised_and_left_out(change, shown):
    assert words(data := deck(change)) == shown
    assert bool(raised(data)) == ("Secret" not in shown)


@pytest.mark.parametrize(("part", "count"), [(0.05, 0), (0.5, 1)])
def test_a_cropped_picture_is_raised_unless_only_its_edge_is_trimmed(part, count):
    assert len(raised(deck(lambda shapes: setattr(picture(shapes, 1, 1, 2, 2), "crop_left", part)))) == count


def test_an_author_is_listed_and_is_no_item():
    document = word_document(paragraph("Hello"))
    document.core_properties.author, document.core_properties.title = "Ana Ruiz", "Leave policy for all staff"
    assert (scan_file("a.docx", saved(document)).names, raised(saved(document), "a.docx")) == (("Ana Ruiz",), [])


@pytest.mark.parametrize(
    ("kind", "labels", "axis", "shown"),
    [
        (XL_CHART_TYPE.PIE, "0%", "", "25%"),
        (XL_CHART_TYPE.COLUMN_CLUSTERED, "", "0%", "25%"),
        (XL_CHART_TYPE.COLUMN_STACKED_100, "", "0%", "0.25"),
        (XL_CHART_TYPE.COLUMN_CLUSTERED, "", "0", "0.25"),
    ],
)
def test_a_charts_figures_read_as_its_labels_or_its_axis_show_them(kind, labels, axis, shown):
    def add(shapes):
        (figures := CategoryChartData()).categories = ["North"]
        figures.add_series("Share", [0.25])
        chart = shapes.add_chart(kind, 0, 0, Inches(6), Inches(4), figures).chart
        if labels:
            chart.plots[0].has_data_labels = True
            own = chart.plots[0].data_labels
            own.show_value, own.show_percentage, own.number_format = True, False, labels
        else:
            chart.value_axis.tick_labels.number_format = axis

    assert f"| North | {shown:5} |" in as_text("a.pptx", deck(add))


def test_words_that_a_master_or_a_layout_draws_are_kept_where_they_show():
    made = pptx.Presentation()
    slides = [made.slides.add_slide(made.slide_layouts[layout]) for layout in (0, 5, 6, 6)]
    drawn = [
        (made.slide_master, "Valid until May", 1),
        (made.slide_master, "Beside the slide", 20),
        (made.slide_layouts[5], "UK staff only", 1),
        (made.slide_layouts[1], "On no slide", 1),
    ]
    for sheet, text, left in drawn:
        sheet.shapes.element.append(box(slides[0].shapes, text, left, 6, 4, 1).element)
    body = "## Slide 1\n\n## Slide 2\n\nUK staff only\n\n## Slide 3\n\n## Slide 4"
    assert (as_text("a.pptx", saved(made)), kinds("a.pptx", saved(made))) == (
        f"Valid until May\n\n{body}",
        ["page-header"],
    )
    for slide in slides[1:]:
        slide.element.set("showMasterSp", "0")
    assert as_text("a.pptx", saved(made)) == "## Slide 1\n\nValid until May\n\n## Slide 2\n\n## Slide 3\n\n## Slide 4"
