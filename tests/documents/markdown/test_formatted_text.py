import random
import re

import pytest

from studio.documents.markdown import page_clipboard
from studio.documents.markdown import page_editing as editing
from studio.documents.markdown.formatted_text import Caret, FormattedText, fits_a_page
from studio.documents.markdown.page_blocks import BlockKind, read_blocks, source_of
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import Syntax
from tests.support.markdown import FRAGMENTS, sample_document

ODD = [*FRAGMENTS, "\t", "- ", "> ", "1) ", "[ ] ", "|", "\\", "<i>", "   ", "_a_"]


def looks(blocks):
    """What a reader would see, but for spaces."""
    return [
        (block.kind, block.style.level, len(block.style.nest), block.cell and block.cell[:2], words)
        for block in blocks
        if (words := "".join(block.text.split()))
    ]


def afresh(text):
    return read_blocks(text, outline(text).definitions)


def whole(text):
    page = FormattedText(text)
    page.read_to(len(text))
    return page


def somewhere(page, chance):
    number = chance.randrange(len(page.blocks))
    return Caret(number, chance.randint(0, len(page.blocks[number].text)))


@pytest.mark.parametrize("seed", range(3))
def test_a_text_read_in_slices_and_changed_from_outside_is_as_if_read_afresh(seed):
    chance = random.Random(seed)
    page = FormattedText(sample_document(chance, 7))
    for _ in range(12):
        at = chance.randint(0, len(page.text))
        page.set_text(page.text[:at] + chance.choice(ODD) + page.text[at + chance.choice([0, 1, 40]) :])
        page.read_to(len(page.text))
        assert looks(page.blocks) == looks(afresh(page.text))
        assert source_of(page.blocks).rstrip("\n> \t") == page.text.rstrip("\n> \t")


def test_however_odd_the_markdown_the_page_is_what_the_text_says():
    for seed in range(120):
        chance = random.Random(seed)
        page = whole("".join(chance.choices(ODD, k=14)))
        for _ in range(5):
            start, end = sorted([somewhere(page, chance), somewhere(page, chance)])
            end = chance.choice([start, end])
            if (block := page.blocks[start.block]).kind is BlockKind.SOURCE or (block.cell and block.cell.missing):
                continue
            command, *given = chance.choice(
                [
                    (editing.type_text, start, end, chance.choice(ODD), ()),
                    (editing.press_enter, start, end),
                    (editing.backspace_at_start, start.block),
                    (editing.toggle_items, start.block, end.block, chance.random() < 0.5),
                    (editing.shift_items, start.block, end.block, chance.random() < 0.5),
                    (editing.toggle_quote, start.block, end.block),
                    (editing.set_level, start.block, end.block, 2),
                    (editing.set_mark, start, end, Syntax.BOLD, editing.mark_for(page, Syntax.BOLD)),
                    (page_clipboard.move, start, end, somewhere(page, chance)),
                ]
            )
            was = page.text
            command(page, *given)
            page.read_to(len(page.text))
            assert looks(page.blocks) == looks(afresh(page.text)), (seed, was, command, given)
            assert page.text.startswith(source_of(page.blocks)), (seed, was, command, given)


def test_every_letter_on_the_page_leads_to_its_place_in_the_text_and_back():
    text = "## A *b*\n\n> - [x] c `d`\n>   E\\*\n\n| f | g \\| h |\n|-|-|\n\n  ```\n  i\n   j\n  ```\n"
    page = whole(text)
    for number, block in enumerate(page.blocks):
        for offset, letter in enumerate(block.text):
            start, end = page.offset_at(Caret(number, offset), ahead=True), page.offset_at(Caret(number, offset + 1))
            assert text[start:end].removeprefix("\\")[0] == letter
            assert (page.caret_at(start), page.caret_at(end)) == (Caret(number, offset), Caret(number, offset + 1))


def test_a_long_table_or_list_fits_a_page_and_an_endless_paragraph_does_not():
    assert fits_a_page("| a | b |\n" * 9000)
    assert fits_a_page("- an item\n" * 9000)
    assert not fits_a_page("A line.\n" * 9000)
    assert not fits_a_page("Words.\n\n" * 90_000)


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_an_endless_code_block_does_not_fit_a_page(fence):
    rows = "| a | b |\n\n" * 9000
    assert fits_a_page(f"{fence}\ncode\n{fence}\n{rows}")
    assert not fits_a_page(f"{fence}\n{rows}")
    assert not fits_a_page(f"Words.\n\n{fence}`\n{fence}\n{rows}{fence}`\n".replace("~`", "~~"))


def test_every_match_is_replaced_whatever_it_stands_in():
    text = "day\n===\n\n- **d**ay day\n\n|day|day|\n|-|-|\n\n```\nday\n```\n\n    day\n\n<!-- day -->\n"
    page = FormattedText(text)
    editing.replace_words(page, page.matches(re.compile("day")), "week")
    assert page.text == text.replace("**d**ay", "**day**").replace("day", "week")
