import random
from html import unescape
from itertools import pairwise

import pytest
from markdown_it import MarkdownIt

from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import LISTS, Syntax, parse_blocks, parse_inlines, plain_words, walk

PARTS = [
    *("\n", "\n", "\n", "\n\n", " ", "  ", "\t", "    ", "> ", ">", "- ", "-\t", "1. ", "10) ", "[x] ", "# ", " #"),
    *("```", "~~~", "`", "``", "*", "**", "_", "~~", "\\", "\\*", "&amp;", "&#35;", "===", "---", "\xa0", "\r\n"),
    *("[", "]", "![", "](a.md)", "](<a b> 't')", "](\n", ")", "[r]", "[r]: ", "<http://a.b>", "word", "word", "😀"),
    *("|", "\\|", "| a | b |\n|-|-|\n", "> a|b\n> -|-\n> "),
]
MARKS = {
    Syntax.QUOTE: ">",
    Syntax.ROW: "|",
    Syntax.HEADING: "#=-",
    Syntax.FENCED_CODE: "`~",
    Syntax.CODE: "`",
    Syntax.BOLD: "*_",
    Syntax.ITALIC: "*_",
    Syntax.STRUCK: "~",
}


def check_spans(text, nodes, start, end, definitions):
    assert all(a <= b for a, b in pairwise([start, *(at for n in nodes for at in (n.start, n.end)), end]))
    for node in nodes:
        source, marks = text[node.start : node.end], [text[a:b] for a, b in node.marks]
        assert all(node.start <= a < b <= node.end for a, b in node.marks)
        inlines = parse_inlines(node, definitions)
        if node.runs:
            assert "".join(text[a:b] for a, b in node.runs).replace("\r", " ") == node.text
            assert not inlines or inlines[-1].end == node.runs[-1][1]
        if node.kind in MARKS:
            assert not "".join(marks).strip(MARKS[node.kind])
        elif node.kind in (Syntax.TEXT, Syntax.TASK_BOX):
            assert source.replace("\r", " ").replace("\\|", "|") == node.text.replace("\\|", "|")
        elif node.kind is Syntax.ESCAPE:
            assert source.replace("\\\\|", "\\|") == "\\" + node.text
        elif node.kind is Syntax.ENTITY:
            assert unescape(source) == node.text
        elif node.kind is Syntax.ITEM:
            assert marks == [node.text]
        elif node.kind in (Syntax.LINK, Syntax.IMAGE):
            assert marks[0] + marks[1][0] + marks[1][-1] in ("[])", "[]]", "![])", "![]]", "<>>")
        elif node.kind is Syntax.DESTINATION:
            assert source == node.text or set(source) & set("\\&\r")
        check_spans(text, node.children or inlines, node.start, node.end, definitions)


def check(text):
    check_spans(text, parse_blocks(text), 0, len(text), outline(text).definitions)


@pytest.mark.parametrize("seed", range(10))
def test_every_node_of_any_text_is_placed_on_its_own_characters(seed):
    chance = random.Random(seed)
    for _ in range(200):
        check("".join(chance.choices(PARTS, k=25)))


def test_every_node_in_the_corpus_is_placed_on_its_own_characters(shared):
    whole = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    for path in sorted((shared / "corpus").rglob("SKILL.md"))[::12]:
        text = path.read_text(encoding="utf-8")
        check(text)
        cells = {node.text for node in walk(parse_blocks(text)) if node.kind is Syntax.CELL}
        assert {b.content for a, b in pairwise(whole.parse(text)) if a.tag == "td" and a.nesting > 0} <= cells | {""}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "> 1.\t[x] 😀 **a\nlazy** &amp;",
            "QUOTE ITEM TASK_BOX=[x] PARAGRAPH TEXT=😀_ BOLD TEXT=a SOFT_BREAK=\n TEXT=lazy TEXT=_ ENTITY=&amp;",
        ),
        ("a|\n-|\n\\|`b`|c", "TABLE ROW CELL TEXT=a ROW CELL TEXT=- ROW CELL ESCAPE=\\| CODE=`b` CELL TEXT=c"),
        ("[a](<b c> 't')[r]\n\n[r]: d", "PARAGRAPH LINK TEXT=a DESTINATION=b_c LINK TEXT=r DEFINITION DESTINATION=d"),
        ("## ![a](file:///b) ##", "HEADING IMAGE TEXT=a DESTINATION=file:///b"),
    ],
)
def test_the_tree_has_each_kind_where_it_is_written(text, expected):
    definitions = outline(text).definitions
    nodes = [node for block in walk(parse_blocks(text)) for node in (block, *walk(parse_inlines(block, definitions)))]
    assert expected.split(" ") == [
        node.kind.name + ("" if node.children or node.runs else "=" + text[node.start : node.end].replace(" ", "_"))
        for node in nodes
        if node.kind not in LISTS
    ]


def test_plain_words_are_what_a_reader_sees():
    assert plain_words("**Pay** [in\n full](a.md) 2\\*3 &amp; `a*b`") == "Pay in full 2*3 & a*b"
