"""The page as someone who lives in Word would use it. In a text, ‸ is the cursor, and two of them a selection."""

import re

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt
from PySide6.QtGui import QDropEvent, QInputMethodEvent, QTextCursor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.documents.markdown.formatted_text import Caret
from studio.skill.search import pattern_for, with_replaced
from studio.skill.titles import skill_title
from studio.ui.widgets.diff_html import skill_differences
from tests.support.skills import tree, write_skill

TABLE = "| a | b |\n|---|---|\n| c | d |\n"
LONG_TABLE = "| Code | Place |\n|---|---|\n" + "".join(f"| {number} | Town {number} |\n" for number in range(300))


def begin(app, marked):
    app.editor.load("")
    app.write(marked.replace("‸", ""))
    first = marked.index("‸")
    app.editor.select(first, max(marked.rindex("‸") - 1, first))


def use(app, *steps):
    """A step is a <key>, a {menu entry}, or else words to type."""
    for step in steps:
        if step.startswith("<") and step.endswith(">"):
            app.press(step[1:-1])
        elif step.startswith("{"):
            app.window.commands[step[1:-1]].trigger()
        else:
            app.type(step)


def after_table(cell):
    return TABLE.replace(cell, cell + "‸")


HABITS = [
    # What is typed is what is read.
    ("‸", ["2*3*4"], "2\\*3*4\n"),
    ("‸", ["2 * 3 and snake_case, a < b & c [sic]"], "2 * 3 and snake_case, a < b & c [sic]\n"),
    ("‸", ["# of days"], "\\# of days\n"),
    ("‸", ["<!-- x"], "\\<!-- x\n"),
    ("a‸\n", ["  ", "<Backspace>", "b "], "a b\n"),
    ("**Note:** ‸b\n", ["<Backspace>"], "**Note**:b\n"),
    ("**Note:** ‸b\n", ["<Backspace>", "<Ctrl+B>", " "], "**Note:** b\n"),
    ("one‸\n   two\n", ["s"], "ones\n   two\n"),
    ("a‸\n", ["<Shift+Return>", "B"], "a\nB\n"),
    ("a‸\n", ["<Shift+Return>", "b"], "a  \nb\n"),
    ("a😀‸b\n", ["<Backspace>", "é"], "aéb\n"),
    ("one two‸\n", ["<Ctrl+Backspace>", "x"], "one x\n"),
    # Enter.
    ("a‸\n\nz\n", ["\n\n\nb"], "a\n\nb\n\nz\n"),
    ("**one‸ two**\n", ["\n"], "**one**\n\n**two**\n"),
    ("## A‸\n", ["\nb"], "## A\n\nb\n"),
    ("## ‸A\n", ["\n", "<Up>", "b"], "b\n\n## A\n"),
    ("* a‸\n* z\n", ["\nb"], "* a\n* b\n* z\n"),
    ("- a‸\n\n- z\n", ["\nb"], "- a\n\n- b\n\n- z\n"),
    ("1. a‸\n2. z\n", ["\nb"], "1. a\n2. b\n3. z\n"),
    ("1. a‸\n1. z\n", ["\nb"], "1. a\n1. b\n1. z\n"),
    ("9. a‸\n", ["\nb\n", "<Tab>", "c\nd\n\ne\n\nf"], "9. a\n10. b\n    1. c\n    2. d\n11. e\n\nf\n"),
    ("- [x] a‸\n", ["\nb"], "- [x] a\n- [ ] b\n"),
    ("> a‸\n", ["\nb\n\nc"], "> a\n>\n> b\n\nc\n"),
    ("```py\na‸\n```\n", ["\n*b*\n\n\nc"], "```py\na\n*b*\n```\n\nc\n"),
    ("```\na‸\n```\n", ["\n```"], "````\na\n```\n````\n"),
    ("```\na‸", ["<Down>", "b"], "```\na\n```\n\nb"),
    # Backspace and Delete at an edge.
    ("a\n\n‸b\n", ["<Backspace>"], "ab\n"),
    ("## A‸\n\nb\n", ["<Del>"], "## Ab\n"),
    ("## ‸A\n", ["<Backspace>"], "A\n"),
    ("- a\n- ‸b\n- c\n", ["<Backspace>"], "- a\n\nb\n\n- c\n"),
    ("- a\n- ‸b\n- c\n", ["<Backspace>", "<Backspace>"], "- ab\n- c\n"),
    ("1. a\n   - ‸b\n2. c\n", ["<Backspace>"], "1. a\n2. b\n3. c\n"),
    ("> ‸a\n", ["<Backspace>"], "a\n"),
    ("a\n\n---\n\n‸b\n", ["<Backspace>"], "a\n\nb\n"),
    ("```\na\n```\n\n‸b\n", ["<Backspace>", "x"], "```\nax\n```\n\nb\n"),
    (TABLE + "\n‸z\n", ["<Backspace>", "x"], TABLE.replace("d", "dx") + "\nz\n"),
    ("z‸\n\n" + TABLE, ["<Del>"], "z\n\n" + TABLE),
    (after_table("c"), ["<Del>", "<Home>", "<Backspace>"], TABLE),
    # Selections.
    ("o‸ne\n\n- x\n- y\n\ntw‸o\n", ["-"], "o-o\n"),
    ("a‸b\n\n" + TABLE + "\nc‸d\n", ["<Del>"], "a\n\nd\n"),
    ("# A‸\n\n" + TABLE, ["<Ctrl+A>", "x"], "x\n"),
    ("| a | b |\n|---|---|\n| ‸c | d‸ |\n", ["<Del>"], "| a | b |\n|---|---|\n|  |  |\n"),
    ("| a | b |\n|---|---|\n| ‸c | d‸ |\n", ["<Backspace>"], "| a | b |\n|---|---|\n"),
    ("‸**a** b‸ c\n", ["<Ctrl+X>", "<End>", " ", "<Ctrl+V>"], "c **a** b\n"),
    ("‸## A\n\n- b‸\n\nc\n", ["<Ctrl+C>", "<Ctrl+End>", "<Ctrl+V>"], "## A\n\n- b\n\nc\n\n## A\n\n- b\n"),
    # Styles, in the file's own way.
    ("‸", ["- a\nb\n\n1. c"], "- a\n- b\n\n1. c\n"),
    ("‸", ["- ", "<Ctrl+Z>"], "\\-\n"),
    ("a‸\n", [" ", "<Ctrl+B>", "b c ", "<Ctrl+B>", "d"], "a **b c** d\n"),
    ("one t‸wo\n", ["<Ctrl+B>"], "one **two**\n"),
    ("_a_\n\n‸b ‸c\n", ["<Ctrl+I>"], "_a_\n\n_b_ c\n"),
    ("**a ‸b‸ c**\n", ["<Ctrl+B>"], "**a** b **c**\n"),
    ("‸a\n\nb‸\n", ["{steps}"], "1. a\n2. b\n"),
    ("- ‸a\n- b‸\n", ["{list}"], "a\n\nb\n"),
    ("- a\n- b‸\n  - c\n- d\n", ["<Tab>"], "- a\n  - b\n    - c\n- d\n"),
    ("A‸\n=\n", ["s"], "As\n=\n"),
    ("‸a\n\nb‸\n", ["{quote}"], "> a\n>\n> b\n"),
    ("‸a\\*\n\nb‸\n", ["{code-block}"], "```\na*\nb\n```\n"),
    ("[a‸b](x.md) c\n", ["x", "<Right>", "y"], "[axb](x.md)y c\n"),
    ("[a‸]\n\n[a]: http://x.org\n", ["<Left>", "<Right>", "<Backspace>"], "[a]: http://x.org\n"),
    ("<!-- a‸ -->\n", ["*b*"], "<!-- a*b* -->\n"),
    ("- a‸\n", ["\n\n1. b\nc"], "- a\n\n1. b\n2. c\n"),
    ("a‸\n", ["!", "<Tab>", "b", "<Home>", "<Tab>", "c"], "ca!\tb\n"),
    # Moving paragraphs and items.
    ("1. a\n   - x\n2. b‸\n3. c\n", ["<Alt+Shift+Up>", "<Alt+Shift+Up>", "!"], "1. b!\n2. a\n   - x\n3. c\n"),
    ("1. a‸\n   - x\n2. b\n3. c\n", ["<Alt+Shift+Down>", "!"], "1. b\n2. a!\n   - x\n3. c\n"),
    ("- a\n  - x\n  - y‸\n- b\n", ["<Alt+Shift+Down>", *["<Alt+Shift+Up>"] * 2], "- a\n  - y\n  - x\n- b\n"),
    ("a‸\n\n" + TABLE + "\n__z__\n", ["<Alt+Shift+Down>", "!"], TABLE + "\na!\n\n__z__\n"),
    ("y\n\n" + TABLE + "\nz‸\n", ["<Alt+Shift+Up>", "<Alt+Shift+Up>", "!"], "z!\n\ny\n\n" + TABLE),
    # Tables.
    (
        "z‸\n",
        ["{table}", "A", "{remove-columns}", "{remove-columns}"],
        "z\n\n| Column 3 |\n| -------- |\n|          |\n|          |\n",
    ),
    ("| Grade | b |\n| ----- | - |\n| c‸     | d |\n", ["xy"], "| Grade | b |\n| ----- | - |\n| cxy   | d |\n"),
    (after_table("c"), ["\nx | y ", "<Tab>", "z"], "| a | b |\n|---|---|\n| c<br>x \\| y | z |\n"),
    (after_table("d"), ["<Tab>", "e"], TABLE + "| e |  |\n"),
    (after_table("d"), ["<Down>", "e"], TABLE + "\ne\n"),
    (after_table("a"), ["<Up>", "e"], "e\n\n" + TABLE),
    (after_table("c"), ["{column-right}", "x"], "| a |  | b |\n|---|---|---|\n| c | x | d |\n"),
    (after_table("c"), ["{columns-right}", "x"], "| b | a |\n|---|---|\n| d | cx |\n"),
    (after_table("c"), ["{row-above}", "x", "<Alt+Shift+Down>"], TABLE + "| x |  |\n"),
    ("z\n\n" + after_table("c"), ["{remove-table}"], "z\n"),
    ("| a | b |\n|---|---|\n| c‸ |\n", ["<Tab>", "d"], TABLE),
]


def test_the_habits_of_word_give_the_smallest_change(app):
    wrong = []
    for marked, steps, expected in HABITS:
        begin(app, marked)
        use(app, *steps)
        if app.session.skill.body != expected:
            wrong.append((marked, steps, app.session.skill.body))
    assert wrong == []


def paste(app, plain, html=""):
    data = QMimeData()
    data.setText(plain)
    if html:
        data.setHtml(html)
    app.editor.insertFromMimeData(data)
    return app.session.skill.body


@pytest.mark.parametrize(("html", "line"), [("", "A \\*star."), ("<p>A <b>star</b>.</p>", "A **star**.")])
def test_a_long_paste_is_converted_in_the_background_and_is_one_step(app, html, line):
    app.write("Above.\n\nBelow.\n")
    app.editor.select(0, 0)
    paste(app, "A *star.\r\n\r\n" * 4000, html * 4000)
    app.settle()
    assert app.session.skill.body == "Above.\n\n" + f"{line}\n\n" * 4000 + "Below.\n"
    app.session.undo()
    assert app.session.skill.body == "Above.\n\nBelow.\n"


def test_a_long_paste_never_lands_in_another_skill(app):
    before = [draft.skill for draft in app.session.drafts]
    paste(app, "Some words.\n\n" * 4000)
    app.session.open(next(draft for draft in app.session.drafts if draft is not app.session.draft))
    app.sees("nothing was pasted")
    assert [draft.skill for draft in app.session.drafts] == before


def test_pasting_from_word_excel_and_plain_text(app):
    begin(app, "One‸\n\nTwo\n")
    word = "<h2>Rates</h2><p class=MsoNormal>Pay <b>in full</b>.</p><table><tr><td>A</td><td>15%</td></tr></table>"
    assert paste(app, "Rates", word).startswith("One\n\n## Rates\n\nPay **in full**.\n\n| A   | 15% |")
    app.press("Ctrl+Z")
    assert app.session.skill.body == "One\n\nTwo\n"
    begin(app, after_table("d"))
    assert paste(app, "2*3*4\tx\r\ny\tz\r\n").endswith("| c | 2\\*3*4 | x |\n|  | y | z |\n")
    begin(app, "- a‸\n")
    assert paste(app, " *b*\r\nc") == "- a \\*b*\n- c\n"
    begin(app, "‸")
    assert paste(app, "## Steps\n\n1. **Ask**\n") == "## Steps\n\n1. **Ask**\n"
    begin(app, "a‸\n")
    paste(app, "*b* and more words\n" * 2500)
    app.settle()
    assert app.session.skill.body.startswith("a\n\n\\*b\\* and")
    assert not app.workbench.write.pane.shows_page
    app.press("Ctrl+Z")
    begin(app, "See ‸this‸\n")
    assert paste(app, "https://example.org/a") == "See [this](https://example.org/a)\n"


def test_a_copy_has_no_marks_for_other_programs(app):
    begin(app, "‸## A\n\n1. **b**\n\n" + TABLE + "\nz‸\n")
    data = app.editor.createMimeDataFromSelection()
    assert data.text() == "A\n1. b\n\na\tb\nc\td\n\nz"
    assert "<strong>b</strong>" in data.html()


def test_words_are_dragged_and_dropped(app):
    begin(app, "‸**one** ‸two three\n")
    app.editor.move_selection(Caret(0, 8))
    assert app.session.skill.body == "two **one** three\n"
    data, point = QMimeData(), QPointF(app.editor.cursorRect().center())
    data.setText("and ")
    app.editor.dropEvent(QDropEvent(point, Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.NoModifier))
    assert app.session.skill.body == "two **one** and three\n"


def test_input_methods_dictation_and_right_to_left_text(app):
    begin(app, "**a** ‸b‸\n")
    QApplication.sendEvent(app.editor, QInputMethodEvent("きゅうか", []))
    app.settle()
    assert app.editor.textCursor().block().layout().preeditAreaText() == "きゅうか"
    assert app.session.skill.body == "**a**\n"
    commit = QInputMethodEvent()
    commit.setCommitString("休暇")
    QApplication.sendEvent(app.editor, commit)
    QTextCursor(app.editor.textCursor()).insertText(" *x*")
    app.wait(lambda: "x" in app.session.skill.body)
    app.type("\nחופשה")
    assert app.session.skill.body == "**a** 休暇 \\*x*\n\nחופשה\n"
    assert app.editor.cursorRect().left() > app.editor.width() / 2


def test_a_link_is_made_changed_and_removed_by_its_words(app):
    begin(app, "See ‸the rules ‸now.\n")
    use(app, "<Ctrl+K>")
    app.activate()
    app.type("gov.uk/a b\n")
    app.activate()
    assert app.session.skill.body == "See [the rules](https://gov.uk/a%20b) now.\n"
    app.editor.select(7, 7)
    assert app.sees("https://gov.uk/a b")
    app.click("Change")
    app.fill("Words to show", "this\n")
    app.activate()
    assert app.session.skill.body == "See [this](https://gov.uk/a%20b) now.\n"
    app.editor.select(7, 7)
    app.click("Remove the link")
    assert app.session.skill.body == "See this now.\n"


def test_a_link_to_a_file_opens_it_and_a_box_is_ticked_by_a_click(app):
    begin(app, "- [ ] [da‸ys](references/allowances.csv)\n")
    QTest.mouseClick(
        app.editor.viewport(), Qt.MouseButton.LeftButton, pos=app.editor.painter.marker_rect(0, 0).center().toPoint()
    )
    assert app.session.skill.body.startswith("- [x] [days]")
    app.press("Ctrl+Return")
    app.wait(lambda: app.session.path == "references/allowances.csv")


def test_a_screen_reader_is_told_of_bullets_and_numbers(app):
    begin(app, "‸a\n\n1. b\n1. c\n   - [x] d\n")
    assert list(map(app.editor.spoken_marker, range(4))) == ["", "1.", "2.", "Bullet, level 2, ticked"]


def test_a_link_to_a_heading_goes_there(app):
    begin(app, "[do‸wn](#who-may-ask)\n\n## Who may ask?\n")
    app.press("Ctrl+Return")
    assert app.editor.block.text == "Who may ask?"


def test_source_keeps_the_place_brings_the_preview_and_is_remembered(launch, example):
    app = launch(example)
    begin(app, "## A\n\n- one **t‸wo**\n")
    app.click("Source")
    app.type("X")
    assert app.workbench.preview.isVisible()
    app.click("Source")
    app.type("Y")
    assert (app.session.skill.body, app.workbench.preview.isVisible()) == ("## A\n\n- one **tXYwo**\n", False)
    app.click("Source")
    app.window.close()
    assert launch(example).editor.toPlainText().startswith("---")


def test_a_skill_opens_at_its_first_cell_and_the_title_scrolls_away(launch, tmp_path):
    app = launch(write_skill(tmp_path, body=TABLE + "\nWords.\n" * 80))
    app.type("x")
    assert app.session.skill.body.startswith("| xa |")
    title = app.field("Name")
    app.press("Ctrl+End")
    assert title.visibleRegion().isEmpty()
    app.press("Ctrl+Home")
    assert not title.visibleRegion().isEmpty()
    use(app, "<Ctrl+End>", "<Shift+Tab>")
    assert not QApplication.focusWidget().visibleRegion().isEmpty()


@pytest.mark.parametrize("below", ["Words.\n", TABLE])
def test_a_skill_has_one_title_which_is_that_of_the_list(launch, tmp_path, below):
    app = launch(write_skill(tmp_path, body=f"# Time off\n\n{below}"))
    form, editor = app.workbench.write.form, app.editor
    app.type("Paid ")
    assert editor.cursorRect().bottom() <= form.y() < form.geometry().bottom() < editor.cursorRect(end_of(editor)).top()
    assert (form.name.text(), app.sees("Short name")) == ("leave", True)
    app.choose("rename")
    app.type("Days *off*\n")
    app.activate()
    assert (app.session.skill.name, skill_title(app.session.skill)) == ("days-off", "Days *off*")
    editor.select(2, 2)
    use(app, "{plain}")
    app.settle()
    assert (form.name.text(), form.geometry().bottom() < editor.cursorRect().top()) == ("Days off", True)


def end_of(editor):
    return editor.cursor_over(*[len(editor.text)] * 2)


def test_all_skills_are_searched_and_changed_by_their_words(launch, tmp_path):
    notes = {"references/more-days.md": "## The 5 days\n\n" + LONG_TABLE.replace("Town 250", "5 days")}
    app = launch(write_skill(tmp_path, body="Up to **5** days, [see](https://a.org).\n", files=notes))
    use(app, "<Ctrl+Shift+F>", "5 days")
    places = app.field("Places found")
    app.wait(places.count)
    assert [places.item(number).text() for number in range(places.count())] == [
        "Leave › instructions:  Up to 5 days, see.",
        "Leave › More days:  The 5 days",
        "Leave › More days:  250 · 5 days",
    ]
    changed = with_replaced(app.session.skill, pattern_for("5 days", False), "*six*", as_shown=True)
    assert changed.body == "Up to **\\*six\\***, [see](https://a.org).\n"
    assert "| 250 | \\*six* |" in changed.text_of("references/more-days.md")
    differences = re.sub("<.*?>", "", skill_differences(app.session.skill, changed))
    assert "+\tUp to *six*, see → https://a.org." in differences
    assert set(differences).isdisjoint("#|[\\")


def test_the_cursor_stays_through_changes_from_outside_and_of_size(launch, tmp_path):
    folder = write_skill(tmp_path, body="One.\n\n- two three\n")
    app = launch(folder)
    app.editor.select(*[app.editor.text.index("three")] * 2)
    (folder / "SKILL.md").write_text(app.session.text.replace("One.", "# New\n\n" + TABLE))
    app.wait(lambda: "New" in app.editor.toPlainText())
    height = app.editor.cursorRect().height()
    use(app, "{zoom-in}", "{zoom-in}", "{theme-dark}", "x ")
    assert app.editor.cursorRect().height() > height
    assert app.session.skill.body.endswith("- two x three\n")


def test_find_sees_the_words_and_not_the_marks(app):
    begin(app, "‸Up to **5** days, [see](days.md).\n\n" + LONG_TABLE.replace("Town 250", "5 days"))
    use(app, "<Ctrl+F>", "5 days")
    assert app.sees("2 places")
    app.fill("Replace with", "*six*")
    app.click("Replace all")
    assert app.session.skill.body.startswith("Up to **\\*six\\***, [see](days.md).")
    assert "| 250 | \\*six* |" in app.session.skill.body


def test_a_long_table_is_a_grid_on_the_page(launch, tmp_path):
    folder = write_skill(tmp_path, body=f"Above\n\n{LONG_TABLE}\nBelow\n")
    before, app = tree(folder), launch(folder)
    use(app, "x", "<Down>", "y", "<Down>", "<End>", "z", "{row-below}")
    assert app.session.skill.body.startswith("xAbove\n\n| yCode | Place |\n|---|---|\n| 0z | Town 0 |\n|  |  |\n| 1 |")
    app.editor.select(*[app.editor.text.index("299")] * 2)
    use(app, "<Shift+End>", "<Ctrl+B>", "<End>", "<Down>", "w")
    assert app.session.skill.body.endswith("| **299** | Town 299 |\n\nwBelow\n")
    use(app, *["<Ctrl+Z>"] * 6)
    app.save()
    assert tree(folder) == before


@pytest.mark.parametrize("shown", ["<!-- secret -->", "[//]: # (a note)", '[a](b "a title")', "extra"])
def test_nothing_that_the_agent_reads_is_invisible(app, shown):
    app.write(f"{TABLE}| e | f | {shown} |\n" if shown == "extra" else f"Words.\n\n{shown}\n")
    assert shown in app.editor.toPlainText()


def test_a_long_text_is_filled_in_while_it_is_edited(launch, tmp_path):
    body = "".join(f"## Part {number}\n\nSome **words**.\n\n" for number in range(1500))
    app = launch(write_skill(tmp_path, body=body))
    app.type("A ")
    assert app.editor.cursor_over(len(body) - 13, len(body) - 3).selectedText() == "me words"
    app.wait(lambda: app.editor.document().blockCount() == 3000)
    assert app.session.skill.body == body.replace("Part 0", "A Part 0")


@pytest.mark.parametrize("source", [False, True])
def test_a_finding_does_not_cover_the_line_that_is_being_typed(launch, tmp_path, source):
    app = launch(write_skill(tmp_path / "hr", body="Ask first.\n\n" * 60 + "The end.\n").parent)
    if source:
        app.click("Source")
    app.editor.setFocus()
    use(app, "<Ctrl+End>", " TBC")
    app.sees("looks like a note to yourself")
    app.settle()
    assert app.editor.viewport().rect().contains(app.editor.cursorRect().center())
