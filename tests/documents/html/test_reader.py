import subprocess
import sys
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml.html import fromstring
from markdown_it import MarkdownIt

from studio.documents.html.reader import markdown_from_html
from studio.errors import StudioError
from tests.support.documents import kinds, markdown


def word_item(label, text, level=1):
    return (
        f"<p class=MsoListParagraph style='text-indent:-18pt;mso-list:l0 level{level} lfo1'><![if !supportLists]>"
        f"<span><span style='mso-list:Ignore'>{label}<span style='font:7.0pt'>&nbsp;&nbsp; </span></span></span>"
        f"<![endif]>{text}<o:p></o:p></p>\n"
    )


def test_what_word_puts_on_the_clipboard():
    html = f"""Version:1.0\r\nStartHTML:0000000105\r\n<html xmlns:o="urn:schemas-microsoft-com:office:office"><head>
<!--[if gte mso 9]><xml><o:Author>Ana</o:Author></xml><![endif]-->
<style><!-- p.MsoNormal {{margin:0}} span.Aside {{display:none}} @list l0:level1 {{mso-level-text:x}} --></style>
</head><body><!--StartFragment--><h1>Annual
leave</h1>{word_item("3.", "Ask")}{word_item("o", "Early", 2)}{word_item("4.", "Wait")}
<p class=MsoNormal><span style='font-weight:bold'>Carry </span><b>over </b><span class=msoDel><del>5</del></span><span
class=msoIns><ins>10</ins></span> days<span style='display:none;mso-hide:all'> or 13</span><span class=Aside>!</span>
<![if !supportAnnotations]><a class=msocomanchor href="#_msocom_1">[A1]</a><![endif]>
<img src="file:///C:/Users/ana/Temp/clip_image002.png"></p><p class=MsoNormal><o:p>&nbsp;</o:p></p>
<div style='mso-element:comment-list'><p class=MsoCommentText>Not approved</p></div><!--EndFragment--></body></html>"""
    assert markdown_from_html(html) == "# Annual leave\n\n3. Ask\n   - Early\n4. Wait\n\n**Carry over** ~~5~~10 days"


def test_what_excel_puts_on_the_clipboard():
    html = """<style><!--table {mso-displayed-decimal-separator:"\\.";} .xl65 {font-weight:700;} --></style><table>
<col width=64><tr><td class=xl65>Grade</td><td>Top-up</td><td style='display:none'>Salary</td></tr>
<tr><td rowspan=2>A|B</td><td x:num="0.15">15%</td><td style='display:none'>81000</td></tr><tr><td>0042</td></tr>
<tr style='display:none'><td>C</td><td>99%</td></tr>
<![if supportMisalignedColumns]><tr height=0 style='display:none'><td></td></tr><![endif]></table>"""
    assert markdown_from_html(html).splitlines() == [
        "| **Grade** | Top-up |",
        "| --------- | ------ |",
        "| A\\|B      | 15%    |",
        "| A\\|B      | 0042   |",
    ]


def test_what_google_docs_puts_on_the_clipboard():
    html = """<meta charset="utf-8"><b style="font-weight:normal;" id="docs-internal-guid-1"><p dir="ltr"><span
style="font-weight:400">Book </span><span style="font-weight:700">early</span></p><ol start="2"><li aria-level="1"><p>
<span>Ask</span></p></li><ol><li aria-level="2" style="list-style-type:lower-alpha"><p>Twice</p></li></ol>
<li aria-level="1"><p><a href="https://example.org"><span>Go</span></a></p></li></ol></b><br>"""
    assert markdown_from_html(html) == "Book **early**\n\n2. Ask\n   - a. Twice\n3. [Go](https://example.org)"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("", ""),
        ("<script>x()</script>one<br>two", "one  \ntwo"),
        ("<pre>a  *b*\n```</pre>", "````\na  *b*\n```\n````"),
        ("<ul><li><p>One</p><p>More</p></li><li>Two</li></ul>", "- One\n\n  More\n- Two"),
        ('<a href="javascript:x()">Go</a> <a href="file:///C:/Users/ana/a.docx">here</a>', "Go here"),
        ("<blockquote>Run <code>a_b</code></blockquote>", "> Run `a_b`"),
        ("<p>snake_case costs 5 &lt; 6 [sic] R&amp;D</p>", "snake_case costs 5 < 6 [sic] R&D"),
        ("<table><tr><td>Only cell</td></tr></table>", "Only cell"),
    ],
)
def test_what_a_browser_gives(html, expected):
    assert markdown_from_html(html) == expected


def test_a_page_has_questions_about_what_it_hides():
    data = b"<p>Shown <span hidden>secret</span></p>"
    assert kinds("page.html", data) == ["hidden-text"]
    assert markdown("page.html", data, "hidden-text") == "Shown secret"


def test_a_change_in_a_page_is_for_the_author_to_decide():
    data = b"<p><del>5</del><ins>10</ins> days</p>"
    assert (markdown("page.html", data), markdown("page.html", data, "tracked-change")) == ("5 days", "10 days")


def test_deep_nesting_is_refused():
    with pytest.raises(StudioError, match="200 levels"):
        markdown_from_html("<div>" * 5000 + "text")


TEXT = st.lists(st.sampled_from([*'ab1 \\`*_[]()<>!#&;~|-+=.:@/"', "amp;", "1. ", "http:"]), max_size=6).map("".join)
STYLED = st.lists(st.tuples(st.sampled_from(["span", "b", "i", "s", "code", "a", "br"]), TEXT), max_size=4)


@given(STYLED, st.sampled_from(["<p>{}</p>", "<h2>{}</h2>", "<li>{}</li>", "<table><tr><td>x{}<td>x</table>"]))
def test_text_stays_text(runs, frame):
    html = frame.format("x" + "".join(f'<{tag} href="https://e.org">{escape(text)}</{tag}>' for tag, text in runs))
    shown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown_from_html(html))
    assert "".join(fromstring(shown).text_content().split()) == "".join(fromstring(html).text_content().split())


def test_pasting_loads_no_office_library():
    code = (
        "import sys, studio.documents.html.reader; print({'openpyxl', 'pptx', 'pypdf', 'pypdfium2'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
