"""What a Word file says by other means than its words, and what it holds without showing it."""

import pytest

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text
from tests.support.documents import heading, kinds, markdown, paragraph, questions, run, word_file
from tests.support.private_files import parts_of, zipped

NAME = "policy.docx"
MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
CHOICE = 'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
DRAWING = 'xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing" xmlns:a="a" xmlns:s="s"'
UP, DOWN, WHITE = '<w:vertAlign w:val="superscript"/>', '<w:vertAlign w:val="subscript"/>', '<w:color w:val="FFFFFF"/>'


def field(instruction, result=None, settings=""):
    separate = "" if result is None else f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}'
    return (
        f'<w:r><w:fldChar w:fldCharType="begin">{settings}</w:fldChar><w:instrText>{instruction}</w:instrText></w:r>'
        f'{separate}<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def shape(left=0, top=0, width=200, height=14, fill="", text="", layer=1):
    colour = f'<a:solidFill><a:srgbClr val="{fill}"/></a:solidFill>' if fill else "<a:noFill/>"
    box = f"<s:txbx><w:txbxContent>{paragraph(text)}</w:txbxContent></s:txbx>" if text else ""
    return (
        f'<w:r><w:drawing><wp:anchor {DRAWING} relativeHeight="{layer}" behindDoc="{int(layer < 0)}">'
        f'<wp:positionH relativeFrom="column"><wp:posOffset>{left * 12700}</wp:posOffset></wp:positionH>'
        f'<wp:positionV relativeFrom="paragraph"><wp:posOffset>{top * 12700}</wp:posOffset></wp:positionV>'
        f'<wp:extent cx="{width * 12700}" cy="{height * 12700}"/><wp:wrapNone/><a:graphic><a:graphicData><s:wsp>'
        f'<s:spPr><a:prstGeom prst="rect"/>{colour}</s:spPr>{box}</s:wsp></a:graphicData></a:graphic>'
        "</wp:anchor></w:drawing></w:r>"
    )


def table(*rows, row="", cell=""):
    cells = ("".join(f"<w:tc><w:tcPr>{cell}</w:tcPr>{content}</w:tc>" for content in contents) for contents in rows)
    return "<w:tbl>" + "".join(f"<w:tr><w:trPr>{row}</w:trPr>{own}</w:tr>" for own in cells) + "</w:tbl>"


def math(text, look=""):
    return f"<m:r><w:rPr>{look}</w:rPr><m:t>{text}</m:t></m:r>"


def with_part(data, kind, xml):
    parts, links = parts_of(data), "word/_rels/document.xml.rels"
    link = f'<Relationship Id="more" Type="{kind}" Target="more.xml"/></Relationships>'.encode()
    return zipped(parts | {links: parts[links].replace(b"</Relationships>", link), "word/more.xml": xml})


@pytest.mark.parametrize(
    ("name", "passages"),
    [
        ("word-tick-bullets.docx", ["- ✓ Train fares\n- ✗ Parking fines", "- ☑ Contract signed\n- ☐ Right-to-work"]),
        ("word-symbol-font.docx", ["Orders ≤ 500 units", "Dental  | ✓", "Optical | ✗", "Physio  | ✓"]),
        ("word-equation.docx", ["Total: ∑\\_(i=1)^(12) pay", "Growth: ∛(8)", "Award: min(20, 5)"]),
    ],
)
def test_files_that_once_changed_their_meaning(shared, name, passages):
    text = as_text(name, (shared / "failing/import" / name).read_bytes())
    assert [passage for passage in passages if passage not in text] == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (run("CO") + run("2", DOWN) + run(" 1") + run("s", UP) + run("t", UP), "CO₂ 1st"),
        (run("10") + run("1", UP) + run(".5", UP), "10^(1.5)"),
        (run("£150") + run("2", '<w:position w:val="8"/>'), "£150²"),
        (run("üû", '<w:rFonts w:ascii="Wingdings"/>'), "✓✗"),
        (field('SYMBOL 252 \\f "Wingdings" \\s 10'), "✓"),
        (field("MACROBUTTON Tick Not agreed"), "Not agreed"),
        (field('HYPERLINK \\o "Tip" https://example.org \\l "meals"', "Rates"), "[Rates](https://example.org#meals)"),
        (field("FORMCHECKBOX", "", "<w:checkBox><w:default w:val='0'/><w:checked/></w:checkBox>"), "☒"),
        (
            field(
                "",
                "No",
                "<w:ddList><w:default w:val='1'/><w:listEntry w:val='Yes'/><w:listEntry w:val='No'/></w:ddList>",
            ),
            "No",
        ),
        ('<w:sdt><w:sdtPr><w:checkbox><w:checked w:val="1"/></w:checkbox></w:sdtPr><w:sdtContent/></w:sdt>', "☒"),
        (
            f"<w:r><mc:AlternateContent {CHOICE}><mc:Choice><symEx/></mc:Choice>"
            "<mc:Fallback><w:t>✅</w:t></mc:Fallback></mc:AlternateContent></w:r>",
            "✅",
        ),
        (
            run("") + f"<m:oMath>{math('1')}<m:f><m:num>{math('1')}</m:num><m:den>{math('2')}</m:den></m:f></m:oMath>",
            "1 1/2",
        ),
        (
            run("") + f"<m:oMathPara><m:oMath>{math('a=1')}</m:oMath><m:oMath>{math('2=b')}</m:oMath></m:oMathPara>",
            "a=1; 2=b",
        ),
        (
            shape(250, 0, text="US") + shape(0, 0, text="UK") + shape(250, 30, text="10") + shape(0, 30, text="25"),
            "UK\n\n25\n\nUS\n\n10",
        ),
    ],
)
def test_a_paragraph_says_what_word_shows(content, expected):
    assert as_text(NAME, word_file(paragraph(content))) == expected


def test_a_tracked_change_in_an_equation_is_a_question():
    data = word_file(
        paragraph(run("") + f"<m:oMath>{math('x=')}<w:del>{math('5')}</w:del><w:ins>{math('9')}</w:ins></m:oMath>")
    )
    assert (markdown(NAME, data), markdown(NAME, data, "tracked-change")) == ("x=5", "x=9")


def test_a_drop_cap_is_part_of_its_word():
    assert as_text(NAME, word_file(paragraph("N", '<w:framePr w:dropCap="drop"/>'), paragraph("o pets"))) == "No pets"


def test_an_odd_element_costs_only_itself():
    odd = '<w:r><w:sym w:char="tick"/></w:r>'
    data = word_file(heading("Meals"), paragraph(run("Up to ") + odd + run("£35")))
    assert as_text(NAME, data) == "## Meals\n\nUp to £35"
    assert "under “Meals” could not be read" in questions(NAME, data)[0].message


def test_a_link_that_leads_nowhere_else_is_noted():
    data = word_file(paragraph(field('HYPERLINK "C:/Users/ana/form.docx"', "the form")))
    assert (as_text(NAME, data), kinds(NAME, data)) == ("the form", ["link"])


def test_tables_side_by_side_stay_two():
    hotels, seats = ([["City", "Hotel"], ["Paris", "190"]], [["Grade", "Seat"], ["Director", "Business"]])
    apart = [table(*([paragraph(text) for text in row] for row in rows)) for rows in (hotels, seats)]
    one_grid = table(
        *([paragraph(text) for text in [*left, "", *right]] for left, right in zip(hotels, seats, strict=True))
    )
    expected = as_text(NAME, word_file(*apart))
    assert expected.count("\n\n") == 1
    assert as_text(NAME, word_file(table(apart))) == as_text(NAME, word_file(one_grid)) == expected


def test_a_web_page_that_word_would_bring_in_is_read():
    assert (
        as_text(NAME, with_part(word_file('<w:altChunk r:id="more"/>'), "aFChunk", "<html><p>Up to 35")) == "Up to 35"
    )


NAVY = '<w:shd w:fill="000080"/>'
UNSEEN = {
    "nearly white": paragraph(run("Secret", '<w:color w:val="FEFEFE"/>')),
    "the colour of its cell": table([paragraph(run("Secret", '<w:color w:val="000080"/>'))], cell=NAVY),
    "the colour of its paragraph": paragraph(run("Secret", '<w:color w:val="000080"/>'), NAVY),
    "the colour of its highlight": paragraph(run("Secret", '<w:color w:val="FFFF00"/><w:highlight w:val="yellow"/>')),
    "white in a white box": paragraph(shape(fill="FFFFFF", text=run("Secret", WHITE))),
    "white far from a backdrop": paragraph(shape(layer=-1)) + paragraph("") * 6 + paragraph(run("Secret", WHITE)),
    "without ink": paragraph(run("Secret", '<x:textFill xmlns:x="x"><x:noFill/></x:textFill>')),
    "squeezed": paragraph(run("Secret", '<w:w w:val="1"/>')),
    "in a flat row": table([paragraph("Secret")], row='<w:trHeight w:val="5" w:hRule="exact"/>'),
    "indented off the page": paragraph("Secret", '<w:ind w:left="-30000"/>'),
    "in a box beside the page": paragraph(shape(left=2000, text="Secret")),
    "under a black box": paragraph(shape(fill="000000") + run("Secret")),
    "under a box from the line above": paragraph(shape(top=25, fill="000000") + run("Shown")) + paragraph("Secret"),
    "in a box under another": paragraph(shape(text="Secret") + shape(fill="FF0000", layer=2)),
    "in an equation": paragraph(run("") + f"<m:oMath>{math('Secret', '<w:vanish/>')}</m:oMath>"),
}
SEEN = {
    "white before a backdrop": paragraph(shape(fill="000080", height=60, layer=-1)) + paragraph(run("Secret", WHITE)),
    "white in a coloured box": paragraph(shape(fill="000080", text=run("Secret", WHITE))),
    "beside a black box": paragraph(shape(left=100, fill="000000") + run("Secret")),
    "above a black box": paragraph(shape(top=16, fill="000000") + run("Secret")),
    "on a rule": paragraph(shape(top=6, height=1, fill="000000") + run("Secret")),
    "in a frame": paragraph(shape() + run("Secret")),
}


@pytest.mark.parametrize("case", [*UNSEEN, *SEEN])
def test_only_text_that_no_reader_sees_is_left_out_and_raised(case):
    data = word_file(paragraph("Shown"), (UNSEEN | SEEN)[case])
    assert ("Secret" not in as_text(NAME, data), bool(scan_file(NAME, data).hidden)) == (case in UNSEEN,) * 2
    assert "Secret" in markdown(NAME, data, "hidden-text")


@pytest.mark.parametrize(
    ("kind", "xml", "is_raised"),
    [
        ("customXml", "<staff><name>Ada Obi</name></staff>", True),
        ("customXml", "<form><title>Shown</title><done>true</done></form>", False),
        ("customXml", '<p xmlns="http://schemas.microsoft.com/office/2006/metadata/properties">Draft</p>', False),
        ("header", f'<w:hdr xmlns:w="{MAIN}">{paragraph("For Ada Obi")}</w:hdr>', True),
        ("header", f'<w:hdr xmlns:w="{MAIN}">{paragraph("Shown")}{paragraph("2")}</w:hdr>', False),
        ("glossaryDocument", f'<w:docPart xmlns:w="{MAIN}">{paragraph("Ada Obi")}</w:docPart>', True),
        (
            "glossaryDocument",
            f'<w:docPart xmlns:w="{MAIN}"><w:gallery w:val="placeholder"/>{paragraph("Click here")}</w:docPart>',
            False,
        ),
    ],
)
def test_what_is_stored_beside_the_pages_is_raised_unless_it_is_ordinary(kind, xml, is_raised):
    data = with_part(word_file(paragraph("Shown")), kind, xml)
    assert (as_text(NAME, data), bool(scan_file(NAME, data).hidden)) == ("Shown", is_raised)


def test_the_source_of_a_mail_merge_is_raised_and_searched():
    merge = (
        b'<w:mailMerge><w:connectString w:val="Data Source=pay.xlsx;Password=Tr0ub4dor-3"/></w:mailMerge></w:settings>'
    )
    parts = parts_of(word_file(paragraph("Shown")))
    found = scan_file(
        NAME, zipped(parts | {"word/settings.xml": parts["word/settings.xml"].replace(b"</w:settings>", merge)})
    )
    assert ([seen.match.rule for seen in found.matches], len(found.hidden)) == (["secret"], 1)


def tabbed(*lines):
    return word_file(*(paragraph("<w:r><w:tab/></w:r>".join(map(run, line.split(">")))) for line in lines))


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        (["Leave>Weeks>Pay", "Adoption>>100%", "Study>2"], ["Leave|Weeks|Pay", "Adoption||100%", "Study|2|"]),
        (["Leave>>Weeks>Pay", "", "Maternity leave>26>>90%"], ["Leave|Weeks|Pay", "Maternity leave|26|90%"]),
        (["No.>Step>Days", "1.>Ask>2", "2.>Pay>5"], ["No.|Step|Days", "1.|Ask|2", "2.|Pay|5"]),
        (
            ["Leave>Weeks>Who", "Study>2>New", ">>staff", "Jury>4>All"],
            ["Leave|Weeks|Who", "Study|2|New", "||staff", "Jury|4|All"],
        ),
        (["Grade>Hotel>Meals", "UK", "Staff>>20"], ["Grade|Hotel|Meals", "UK||", "Staff||20"]),
        (["Service>1 year>5 years", "Staff>25>28"], ["Service|1 year|5 years", "Staff|25|28"]),
        (["Question>Yes>No", "Receipts>X", "Alcohol>>X"], ["Question|Yes|No", "Receipts|X|", "Alcohol||X"]),
        (["Grade:>Hotel:>Meals:", "Staff>>20"], ["Grade:|Hotel:|Meals:", "Staff||20"]),
        ([">Staff>Manager", "Car>>Yes", "Phone>Yes"], ["|Staff|Manager", "Car||Yes", "Phone|Yes|"]),
        ([">2026>2027", "Staff>25>28"], ["|2026|2027", "Staff|25|28"]),
    ],
)
def test_columns_that_are_typed_with_tabs_are_a_table(lines, rows):
    header, _, *body = markdown("a.docx", tabbed(*lines)).splitlines()
    assert ["|".join(map(str.strip, line.split("|")[1:-1])) for line in (header, *body)] == rows


@pytest.mark.parametrize(
    ("lines", "noted"),
    [
        (["1.1>Leave>Ask first.", "1.2>Pay>Monthly."], []),
        (["Name:>Ana>Date:>Today", "Team:>HR>Site:>Leeds"], []),
        (["Hotel>120", "Meals>30"], []),
        (["1>Leave>Ask first.", "2>Pay>Monthly."], []),
        (["To:>All staff>HR/12", "From:>HR>March"], []),
        (["Leave>☐ Annual>☐ Sick", "Paid>☐ Yes>☐ No"], []),
        (["_____>_____>_____", "Employee>Manager>Date"], []),
        (["Monday>9:00>17:00", "Friday>9:00>13:00"], []),
        (["Item>2026>2027", "Hotel>£>120>£>130"], ["table"]),
        (["Item>Nights>Cost", "Hotel>2>200", "Taxis to and from the airport>60"], ["table"]),
        (["Leave>>Weeks>Pay", "Maternity leave>26", "Study>>>50%"], ["table"]),
    ],
)
def test_other_lines_with_tabs_stay_lines(lines, noted):
    assert ("|" in markdown("a.docx", data := tabbed(*lines)), kinds("a.docx", data)) == (False, noted)


def test_a_numbered_clause_is_no_row_of_the_columns_above_it():
    data = tabbed("Grade>Hotel>Meals", "Staff>100>20", "4.2>Receipts>Keep them.", ">>Or ask")
    assert markdown("a.docx", data).strip().endswith("|\n\n4.2 Receipts Keep them.\n\nOr ask")


@pytest.mark.parametrize(("head", "noted"), [("block", ["layout"]), ("none", [])])
def test_a_drawn_arrow_gets_a_note(head, noted):
    line = f'<v:line xmlns:v="urn:schemas-microsoft-com:vml"><v:stroke endarrow="{head}"/></v:line>'
    assert kinds("a.docx", word_file(paragraph(f"{run('Steps')}<w:r><w:pict>{line}</w:pict></w:r>"))) == noted
