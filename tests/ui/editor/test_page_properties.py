"""Random edits through the real page, on public skills. SKILL_STUDIO_THOROUGH=1 takes them all."""

import os
import random
from collections import Counter

import pytest
from PySide6.QtGui import QTextCursor

from studio.documents.markdown.formatted_text import Caret
from studio.documents.markdown.page_blocks import BlockKind, read_blocks, source_of
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import Syntax
from studio.skill.model import Skill

EVERY = 1 if os.environ.get("SKILL_STUDIO_THOROUGH") else 90
WORDS = [
    "x",
    " ",
    "two words",
    "2*3*4",
    "_a_",
    "`",
    "[a](b)",
    "# ",
    "- ",
    "1. ",
    "|",
    "\\",
    "<b>",
    "&amp;",
    "é😀",
    "~~",
    ":",
]
KEYS = [
    "Return",
    "Shift+Return",
    "Backspace",
    "Del",
    "Ctrl+Backspace",
    "Ctrl+X",
    "Ctrl+V",
    "Ctrl+C",
    "Tab",
    "Shift+Tab",
]
COMMANDS = [
    "bold",
    "italic",
    "inline-code",
    "struck",
    "heading2",
    "plain",
    "list",
    "steps",
    "quote",
    "code-block",
    "table",
]
IN_TABLES = ["row-below", "column-right", "rows-up", "columns-left", "remove-rows", "remove-columns"]


@pytest.fixture
def bodies(shared):
    paths = sorted((shared / "corpus").rglob("SKILL.md"))[::EVERY]
    return {
        str(path.parent.relative_to(shared)): Skill(path.parent, path.read_text(encoding="utf-8")).body
        for path in paths
    }


def show(app, body):
    app.session.edit(app.session.skill.with_files({"references/a.md": body.encode(), "references/b.md": b""}))
    app.session.open(app.session.draft, "references/b.md")
    app.session.open(app.session.draft, "references/a.md")
    app.editor.focus()
    return app.editor


def words_on_screen(page):
    """Each of Qt's blocks that has words: its letters, each with how it looks."""
    found, block = [], page.document().begin()
    while block.isValid():
        letters = []
        for part in block.textFormats():
            look, units = part.format, block.text().encode("utf-16-le")[2 * part.start : 2 * (part.start + part.length)]
            marks = look.fontItalic(), look.fontStrikeOut(), look.fontWeight() > 500, bool(look.toolTip())
            letters += [(letter, *marks) for letter in units.decode("utf-16-le") if letter.strip(" \u200b").strip()]
        found += [(block.blockFormat().headingLevel(), letters)] if letters else []
        block = block.next()
    return found


def words_in(text):
    found = []
    for block in read_blocks(text, outline(text).definitions):
        letters = []
        for run in block.runs:
            kinds = {mark.kind for mark in run.marks}
            is_bold = Syntax.BOLD in kinds or bool(block.style.level or (block.cell and not block.cell.row))
            marks = Syntax.ITALIC in kinds, Syntax.STRUCK in kinds, is_bold, bool(kinds & {Syntax.LINK, Syntax.IMAGE})
            letters += [(letter, *marks) for letter in run.text if letter.strip(" \u200b").strip()]
        found += [(block.style.level, letters)] if letters else []
    return found


def place(page, chance):
    """Puts the cursor somewhere, often at an edge, and sometimes selects a little."""

    def somewhere(number):
        length = len(page.page.blocks[number].text)
        return Caret(number, chance.choice([0, length, chance.randint(0, length)]))

    first = chance.randrange(len(page.page.blocks))
    start = somewhere(first)
    end = somewhere(min(first + chance.choice([0, 0, 1, 3]), len(page.page.blocks) - 1))
    page.setTextCursor(page.shown.cursor_over(start, end if chance.random() < 0.4 else start))
    page.setFocus()


def is_tied(block):
    return block.cell or block.style.nest or not block.source


def around_its_words(page):
    """The text before and after the words that the cursor is among, which is all that typing may change."""
    start, end = page.page.span_of(page.carets()[0].block)
    return page.text[:start], page.text[end:].lstrip(" ").rstrip("\n")


def untouched(page):
    """The source of the blocks that an edit at the selection has no reason to change."""
    blocks, (start, end) = page.page.blocks, page.carets()
    first, last = max(start.block - 1, 0), min(end.block + 1, len(blocks) - 1)
    # Steps are counted afresh, an item takes what is under it along, and a column goes through every row.
    while first and is_tied(blocks[first]):
        first -= 1
    while last + 1 < len(blocks) and is_tied(blocks[last]):
        last += 1
    return source_of(blocks[:first]), source_of(blocks[last + 1 :]).lstrip("\n")


def test_typing_a_letter_and_deleting_it_changes_nothing(app, bodies):
    chance = random.Random(1)
    for name, body in bodies.items():
        page = show(app, body)
        for _ in range(3):
            if not page.grid and not (page.block.cell and page.block.cell.missing):
                app.type("q")
                assert app.session.text != body, name
                app.press("Backspace")
                assert app.session.text == body, name
            page.select(*[chance.randint(0, len(body))] * 2)


def test_random_edits_keep_other_bytes_and_read_back_as_shown(app, bodies):
    done = Counter()
    for name, whole in bodies.items():
        chance, body = random.Random(name), whole[: whole.find("\n\n", 3500) + 1 or None]
        page, steps = show(app, body), []
        page.read_all()
        for _ in range(14):
            if not steps or chance.random() < 0.6:
                place(page, chance)
            page.setFocus()
            if page.grid or page.block.kind is BlockKind.SOURCE:  # Source is the text itself.
                continue
            (before, after), was = untouched(page), app.session.text
            kind = chance.choice([WORDS, WORDS, KEYS, KEYS, COMMANDS, *[IN_TABLES] * bool(page.block.cell)])
            steps.append(step := chance.choice(kind))
            if kind is WORDS:
                if page.carets()[0].offset > 4 and not page.textCursor().hasSelection() and page.block.is_prose:
                    before, after = around_its_words(page) if page.block.text.strip() else (before, after)
                app.type(step)
            elif kind is KEYS:
                app.press(step)
            else:
                app.window.commands[step].trigger()
            text, story = app.session.text, f"{name}: {steps}"
            page.read_all()
            assert text == page.text, story
            assert text.startswith(before), story
            assert text.rstrip("\n").endswith(after), story
            assert words_on_screen(page) == words_in(text), story
            assert page.document().blockCount() == len(page.page.blocks), story
            done[text != was] += 1
        page.moveCursor(QTextCursor.MoveOperation.Start)
    app.save()
    assert (app.session.skill.folder / "references/a.md").read_text(encoding="utf-8") == page.text
    assert done[True] > done[False]
