"""What a web page says by other means than its words, and what it holds without showing it."""

import pytest

from studio.checks.privacy.scanner import scan_file
from studio.documents.clipboard import pasted_markdown
from studio.documents.converter import as_text
from studio.documents.html.reader import markdown_from_html
from tests.support.documents import kinds, markdown

WORD_EQUATION = """<p><!--[if gte msEquation 12]><m:oMath><m:rad><m:radPr><span style='font-family:"Cambria Math"'>
<m:ctrlPr></m:ctrlPr></span></m:radPr><m:deg><i><span lang=EN-GB><m:r>3</m:r></span></i></m:deg><m:e><m:r>8</m:r></m:e>
</m:rad></m:oMath><![endif]--><![if !msEquation]><span><!--[if gte vml 1]><v:shape/><![endif]--><img src=a.png></span>
<![endif]> days"""
MEANINGS = [
    ("<p>Receipt <del>not</del> needed", "Receipt ~~not~~ needed"),
    ("<p>CO<sub>2</sub>, 1<sup>st</sup>, 10<sup>1<b>.5</b></sup>", "CO₂, 1st, 10^(1.5)"),
    ("<style>p .n{vertical-align:super}</style><p>£150<span class=n>2</span>", "£150²"),
    ("<p>£150<span style='position:relative;top:-.5em;font-size:75%'>2</span>", "£150²"),
    ("<style>.old>span{text-decoration-line:line-through}</style><p class=old><span>30</span> 35", "~~30~~ 35"),
    ("<style>#a{text-decoration:none}.b{text-decoration:line-through}</style><p id=a class=b>35", "35"),
    ("<p><font face=Symbol>£</font> 500 <span style='font:9pt \"Wingdings 2\"'>O</span>", "≤ 500 ✗"),
    (
        "<p style='mso-list:l0 level1'><span style='font-family:Wingdings'>"
        "<span style='mso-list:Ignore'>û</span></span>Fines",
        "- ✗ Fines",
    ),
    (
        "<style>.no li::before{content:'\\2717'}li:before{content:'•'}</style><ul class=no><li>Fines</ul><ul><li>Taxi",
        "- ✗ Fines\n- Taxi",
    ),
    ("<style>li::marker{content:'✔ '}</style><ul><li>Taxi", "- ✓ Taxi"),
    ("<ul style=\"list-style:'✗ ' inside\"><li>Fines", "- ✗ Fines"),
    ("<style>p::after{content:' (' attr(data-for) ' only)'}</style><p data-for=UK>Taxi", "Taxi (UK only)"),
    (
        "<style>body{counter-reset:c 3}h2::before{counter-increment:c;content:counter(c) '.'}</style>"
        "<h2>A</h2><h2>B</h2>",
        "## 4. A\n\n## 5. B",
    ),
    ("<ul><li><label><input type=checkbox checked style='opacity:0'></label><div><p>Laptop</div>", "- ☒ Laptop"),
    ("<ul><li aria-checked=false><img alt=unchecked><p>Laptop", "- ☐ Laptop"),
    ("<p>Dental <i class='fa fa-check'></i> Optical <img alt=❌>", "Dental ✓ Optical ✗"),
    ("<p><select><option>UK<option selected>US</select><input value=25><input type=hidden value=9>days", "US 25 days"),
    (
        "<math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><mroot><mn>8</mn><mn>3</mn></mroot></math>",
        "1 1/2+∛(8)",
    ),
    (
        "<p><span hidden><math><msup><mi>x</mi><mn>2</mn></msup></math></span><span aria-hidden=true>x2</span>",
        "x²",
    ),
    (WORD_EQUATION, "∛(8) days"),
    ("<base href=https://example.org/hr/><a href=form>Form</a>", "[Form](https://example.org/hr/form)"),
    ("<div style=display:flex><p style=order:2>Then</p><p>First</p></div>", "First\n\nThen"),
    ("<div style=display:flex><span>150</span><span>2</span></div>", "150 2"),
    ("<p style='position:absolute;top:90px'>Then<p style='position:absolute;top:9px'>First", "First\n\nThen"),
    ("<ol reversed><li>A<li>B</ol>", "2. A\n1) B"),
    (
        "<div role=table><div role=row><span role=cell>Day</span><span role=cell>Pay</span></div>"
        "<div role=row><span role=cell>1</span><span role=cell>5</span></div></div>",
        "| Day | Pay |\n| --- | --- |\n| 1   | 5   |",
    ),
]


@pytest.mark.parametrize(("html", "expected"), MEANINGS)
def test_a_page_says_what_a_browser_shows_whether_imported_or_pasted(html, expected):
    assert as_text("a.html", f"\ufeff{html}".encode()) == markdown_from_html(html) == expected


def test_tick_boxes_of_a_form_confluence_and_notion(shared):
    lines = as_text("a.html", (shared / "failing/import/web-tick-boxes.html").read_bytes()).splitlines()[2:]
    assert [line[:5] for line in lines] == ["- ☒ L", "- ☐ C", "- ☒ B", "- ☐ S", "- ☒ C", "- ☐ R"]


UNSEEN = [
    "<p style=color:white>Secret",
    "<font color=FEFEFE>Secret</font>",
    "<div style='background:navy'><p style='color:rgb(0,0,128)'>Secret",
    "<p style=color:transparent>Secret",
    "<p style=font-size:1px>Secret",
    "<p style='opacity:0.0'>Secret",
    "<p style='position:absolute;left:-9999px'>Secret",
    "<p style='text-indent:-999em'>Secret",
    "<p style='height:0;overflow:hidden'>Secret",
    "<p style='clip:rect(0 0 0 0)'>Secret",
    "<p style='transform:scale(0)'>Secret",
    "<style>@media screen{div > p[data-x]{display:none!important}}</style><div><p data-x style=display:block>Secret",
    "<dialog>Secret</dialog>",
]
SEEN = [
    "<div style='background:#036'><p style=color:white>Secret",
    "<div style='background:url(a.png) no-repeat'><p style=color:white>Secret",
    "<table bgcolor=navy><tr><td><font color=white>Secret</font></table>",
    "<link rel=stylesheet href=dark.css><p style=color:white>Secret",
    "<style>body{background:var(--dark);color:#fff}</style><p>Secret",
    "<div style=font-size:0> <span style=font-size:14px>Secret</span> </div>",
    "<div style=visibility:hidden><p style=visibility:visible>Secret",
    "<style>@media print{p{display:none}}@media (max-width:600px){p{display:none}}</style><p>Secret",
    "<style>.a{display:none}@media (min-width:768px){.a{display:block}}</style><p class=a>Secret",
]


@pytest.mark.parametrize("html", [*UNSEEN, *SEEN])
def test_only_text_that_no_reader_sees_is_left_out_and_raised(html):
    data = html.encode()
    assert ("Secret" not in as_text("a.html", data), bool(scan_file("a.html", data).hidden)) == (html in UNSEEN,) * 2
    assert kinds("a.html", data) == ["hidden-text"] * (html in UNSEEN)
    assert "Secret" in markdown("a.html", data, "hidden-text")


def test_white_text_from_a_dark_page_can_be_pasted():
    assert markdown_from_html("<p style='color:#fff'>Taxi") == "Taxi"


@pytest.mark.parametrize(("third", "tables"), [("<td>Grade<td>Days", 2), ("<td>Rome<td>150", 1)])
def test_an_empty_row_parts_two_tables_if_a_header_follows(third, tables):
    html = f"<table><tr><td>City<td>Hotel<tr><td>Paris<td>190<tr><td><td><tr>{third}<tr><td>A<td>25</table>"
    assert len(markdown_from_html(html).split("\n\n")) == tables


def test_the_style_sheets_of_a_page_in_one_file_apply():
    data = (
        b'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n'
        b"--b\nContent-Type: text/html\nContent-Location: https://example.org/hr/\n\n"
        b"<link rel=stylesheet href=site.css><p>Shown<p class=old>Secret\n"
        b"--b\nContent-Type: text/css\nContent-Location: https://example.org/hr/site.css\n\n.old{display:none}\n--b--\n"
    )
    assert (as_text("a.mht", data), len(scan_file("a.mht", data).hidden)) == ("Shown", 1)


@pytest.mark.parametrize(
    ("html", "plain", "expected"),
    [
        ("<table><tr><td>£<s>30</s> 35</table>", "£30 35\n", "£~~30~~ 35"),
        ("<span>£150<sup>2</sup></span>", "£1502", "£150²"),
    ],
)
def test_one_cell_or_a_few_words_keep_their_meaning_when_pasted(html, plain, expected):
    assert pasted_markdown("", 0, 0, html, plain).text == expected


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (":root{--paper:#fff}b{color:var(--paper)}", "Pay"),
        (":root{--ink:#000;--bar:var(--ink)}b{background:var(--bar)}", "Pay"),
        (":root{--paper:#fff;--bar:#036}b{color:var(--paper);background:var(--bar)}", "Pay **rises**"),
        (":root{--ink:#fff}p{--ink:#000}b{color:var(--ink)}", "Pay **rises**"),
    ],
)
def test_colours_are_followed_through_variables(sheet, expected):
    assert markdown("a.html", f"<style>{sheet}</style><p>Pay <b>rises</b></p>".encode()) == expected


def test_an_equation_that_a_script_would_draw_is_kept():
    assert markdown("a.html", b'<p>Area <script type="math/tex">r^2</script></p>') == "Area r^2"


def test_what_follows_the_end_of_the_page_is_read_as_a_browser_does():
    assert markdown("a.html", b"<html><body><p>One</p></body></html><p>Two</p>") == "One\n\nTwo"


def test_a_pasted_figure_that_word_moved_up_stays_raised():
    html = '150<span style="font-size:7pt;position:relative;top:-4pt;mso-text-raise:4pt">2</span>'
    assert pasted_markdown("", 0, 0, html, "1502").text == "150²"


def test_two_tables_of_words_in_one_grid_are_parted_at_a_header():
    rows = [("Grade", "Cabin"), ("Staff", "Economy"), ("", ""), ("System", "Owner"), ("Payroll", "Finance")]
    page = "".join(f"<tr><td>{left}<td>{right}" for left, right in rows)
    assert as_text("a.html", f"<table>{page}</table>".encode()).count("\n| ---") == 2


def test_a_plain_row_after_a_gap_is_no_header_where_the_header_is_bold():
    rows = [("<b>Item</b>", "<b>Cost</b>"), ("Taxi", "10"), ("", ""), ("Lunch", "Ask Finance"), ("Dinner", "25")]
    page = "".join(f"<tr><td>{left}<td>{right}" for left, right in rows)
    assert as_text("a.html", f"<table>{page}</table>".encode()).count("\n| ---") == 1


@pytest.mark.parametrize(("names", "shows"), [("d-none", False), ("hidden", False), ("d-none d-md-block", True)])
def test_usual_classes_hide_text_where_the_style_sheet_is_missing(names, shows):
    page = f'<link rel="stylesheet" href="a.css"><p>25 days.</p><p class="{names}">Old: 20 days.</p>'
    assert ("Old" in markdown("a.html", page.encode())) == shows


@pytest.mark.parametrize(("head", "noted"), [("<link rel=stylesheet href=a.css>", ["styles"]), ("<style></style>", [])])
def test_a_missing_style_sheet_is_named_since_any_class_may_hide_text(head, noted):
    assert kinds("a.html", f"{head}<p>25 days.</p><p class=superseded>20 days.</p>".encode()) == noted
