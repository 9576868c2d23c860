"""‹ and › mark the selection, and ¦ the cursor."""

from functools import partial

import pytest

from studio.documents.clipboard import pasted_markdown
from studio.documents.markdown import formatting
from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.tables import next_cell

bold, italic = partial(formatting.toggle_emphasis, stars=2), partial(formatting.toggle_emphasis, stars=1)
heading = partial(formatting.set_heading, level=2)
steps, bullets = partial(formatting.toggle_list, numbered=True), partial(formatting.toggle_list, numbered=False)


def nest(text, start, end, outwards=False):
    return formatting.shift_items(PieceIndex(text), start, end, outwards)


unnest = partial(nest, outwards=True)


def enter(text, start, end):
    return formatting.continue_list(PieceIndex(text), start)


def tab(text, start, end):
    return next_cell(PieceIndex(text), start)


def back_tab(text, start, end):
    return next_cell(PieceIndex(text), start, backwards=True)


def paste(html, plain):
    return partial(pasted_markdown, html=html, plain=plain)


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        (bold, "a ‹word ›b", "a **‹word›** b"),
        (bold, "a wo¦rd", "a **‹word›**"),
        (bold, "a **‹word›**", "a ‹word›"),
        (bold, "‹**word**›", "‹word›"),
        (bold, "a ¦", "a **¦**"),
        (bold, "a **¦**", "a ¦"),
        (bold, "**word¦**", "**word**¦"),
        (bold, "‹- a\n\n- b›", "- **‹a**\n\n- **b›**"),
        (italic, "**‹word›**", "***‹word›***"),
        (italic, "***‹word›***", "**‹word›**"),
        (heading, "Ti¦tle", "## Ti¦tle"),
        (heading, "# Title¦", "## Title¦"),
        (heading, "## Title¦", "Title¦"),
        (steps, "‹- a\n- b\n›c", "‹1. a\n2. b›\nc"),
        (steps, "1. a\nb¦", "1. a\n2. b¦"),
        (bullets, "- a¦", "a¦"),
        (enter, "- a¦", "- a\n- ¦"),
        (enter, "- [x] a¦", "- [x] a\n- [ ] ¦"),
        (enter, "8. a¦ b\n9. c\n", "8. a\n9. ¦b\n10. c\n"),
        (enter, "- a\n- ¦", "- a\n\n¦"),
        (enter, "1. a\n   - ¦", "1. a\n- ¦"),
        (enter, "words¦", None),
        (nest, "1. a\n2. b¦\n3. c", "1. a\n   1. b¦\n2. c"),
        (unnest, "1. a\n   1. b¦\n2. c", "1. a\n2. b¦\n3. c"),
        (nest, "words¦", None),
        (tab, "|a¦|long|\n|-|-:|\n|休暇|\\||", "| a    | ‹long› |\n| ---- | ---: |\n| 休暇 | \\|   |"),
        (tab, "a|b¦\n-|-", "| a   | b   |\n| --- | --- |\n| ¦    |     |"),
        (back_tab, "|a|b|\n|-|-|\n|¦c|d|", "| a   | ‹b›   |\n| --- | --- |\n| c   | d   |"),
        # Code, tables and rules are not lists, headings or prose.
        (
            enter,
            "9. a¦\n   ```\n   10. Pay\n   40. Travel\n   ```",
            "9. a\n10. ¦\n    ```\n    10. Pay\n    40. Travel\n    ```",
        ),
        (
            enter,
            "1. a\n   ```\n   10. Pay\n   40. Travel\n   ```\n2. b¦",
            "1. a\n   ```\n   10. Pay\n   40. Travel\n   ```\n2. b\n3. ¦",
        ),
        (enter, "* * *¦", None),
        (steps, "‹a\n```\n- b\n```\nc›", "‹1. a\n```\n- b\n```\n1. c›"),
        (heading, "```\n# com¦ment\n```", "```\n# com¦ment\n```"),
        (bullets, "a|b\n-|-\nc¦|d", "a|b\n-|-\nc¦|d"),
        (bold, "‹a\n```\nb\n```›", "**‹a›**\n```\nb\n```"),
        (bold, "```\nwo¦rd\n```", "```\nwo¦rd\n```"),
        (bold, "‹a|b\n-|-›", "**‹a**|**b›**\n-|-"),
        # A task's box, a quote's marks and an item's contents stay.
        (steps, "‹- [x] a\n- [ ] b›", "‹1. [x] a\n2. [ ] b›"),
        (bullets, "1. [x] a¦", "- [x] a¦"),
        (bullets, "- [x] a¦", "[x] a¦"),
        (bold, "‹> - [x] a›", "> - [x] **‹a›**"),
        (steps, "‹- a\n  more\n  - b\n  - c\n- d›", "‹1. a\n   more\n   1. b\n   2. c\n2. d›"),
        (steps, "‹> a\n>\n> b›", "‹> 1. a\n>\n> 2. b›"),
        (heading, "> a¦", "> ## a¦"),
        (heading, "Ti¦tle\n===\nb", "## Ti¦tle\nb"),
        (heading, "‹Title\n---›", "‹Title›"),
        (heading, "## Ti¦tle ##", "Ti¦tle"),
        (heading, "¦", "## ¦"),
        (bullets, "a\n¦", "a\n- ¦"),
        (bullets, "a\n- ¦", "a\n¦"),
        (enter, "> 1. a¦\n>\n> 2. b", "> 1. a\n> 2. ¦\n>\n> 3. b"),
        (enter, "> - a\n> - ¦", "> - a\n>\n> ¦"),
        (enter, "- [ ] a\n- [ ] ¦", "- [ ] a\n\n¦"),
        (nest, "- a\n- ¦", "- a\n  - ¦"),
        (nest, "- a¦", "- a¦"),
        (nest, "1. a\n2. b¦\n   ```\n   c\n   ```", "1. a\n   1. b¦\n      ```\n      c\n      ```"),
        (unnest, "1. a\n\t1. b¦\n\t2. c", "1. a\n2. b¦\n\t1. c"),
        (tab, "> a¦|b\n> -|-", "> | a   | ‹b›   |\n> | --- | --- |"),
        (tab, "a|b¦|new\n-|-", "| a   | b   | ‹new› |\n| --- | --- | --- |"),
        (tab, "a | b¦\nnot a table", None),
        (
            partial(formatting.insert_link, address="a.md", label="x"),
            "see ‹the [1] ›now",
            "see [the \\[1\\]](a.md) ¦now",
        ),
        (paste("<p>in <b>full</b></p>", "in full "), "pay ¦now", "pay in **full** ¦now"),
        (paste("<table><tr><td>15%</td></tr></table>", "15%\r\n"), "rate ¦", "rate 15%¦"),
        (paste("<div><span>**as typed**</span></div>", "**as typed**"), "¦", "**as typed**¦"),
        (paste("<ul><li>a</li><li>b</li></ul>", "a\nb"), "x¦y", "x\n\n- a\n- b¦\n\ny"),
    ],
)
def test_commands(command, before, after):
    marked = before.replace("¦", "‹›")
    edit = command(marked.replace("‹", "").replace("›", ""), marked.index("‹"), marked.index("›") - 1)
    if after is None:
        assert edit is None
    else:
        text, (start, end) = edit
        assert f"{text[:start]}‹{text[start:end]}›{text[end:]}".replace("‹›", "¦") == after


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("gov.uk/holiday (2027)", "https://gov.uk/holiday%20%282027%29"),
        ("intranet:8080/leave", "https://intranet:8080/leave"),
        ("hr@example.com", "mailto:hr@example.com"),
        ("example.com/@hr", "https://example.com/@hr"),
        ("http://example.com", "http://example.com"),
        ("tel:02079460000", "tel:02079460000"),
    ],
)
def test_an_address_as_typed_becomes_one_that_a_link_can_follow(typed, address):
    assert formatting.web_address(typed) == address


def test_a_list_or_table_of_many_pieces_is_changed_as_one():
    text = "".join(f"{number}. Step\n" for number in range(1, 1001))
    middle = text.index("\n500. ")
    assert enter(text, middle, middle).text.split()[-2:] == ["1001.", "Step"]
    text = "a|b\n-|-\n" + "".join(f"{number}|row\n" for number in range(1000))
    new, (start, end) = tab(text, text.index("501|") - 1, 0)
    assert new[start:end] == "501"
    assert new == text  # Aligning a long table would make every Tab slow.
    for before, after in (("", ""), ("Intro\n\n", "\nAfter\n"), ("# Title\n", "# Next\n" + text)):
        whole, last = before + text + after, len(before + text) - 2
        assert tab(whole, last, 0).text == before + text + "|||\n" + after
        assert whole[slice(*back_tab(whole, last, 0).selection)] == "999"
        assert tab(whole, len(before), 0).selection == (len(before) + 2, len(before) + 3)


@pytest.mark.parametrize("margin", ["", "> "])
def test_code_in_a_long_step_is_never_renumbered(margin):
    lines = ["1. First", "   ```", *["   40. Travel"] * 600, "   ```", "2. Second"]
    text = "\n".join(margin + line for line in lines)
    new = enter(text, text.index("\n"), 0).text
    assert new.count("40. Travel") == 600
    assert new.endswith("3. Second")
