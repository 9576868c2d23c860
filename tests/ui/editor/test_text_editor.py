import pytest
from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QFont, QImage, QInputMethodEvent
from PySide6.QtWidgets import QApplication, QTableView

from studio.skill.model import SKILL_FILE
from tests.support.skills import tree, write_skill


@pytest.fixture
def source(app):
    """A Markdown file with no header, as source."""
    app.session.edit(app.session.skill.with_files({"notes.md": b""}))
    app.choose("source")
    app.open(path="notes.md")


@pytest.mark.usefixtures("source")
def test_source_is_written_with_shortcuts_and_no_markdown(app):
    app.write("")
    app.press("Ctrl+2")
    app.type("Steps\n")
    app.press("Ctrl+Shift+S")
    app.type("Ask the ")
    app.press("Ctrl+B")
    app.type("grade")
    app.press("Ctrl+B")
    app.type(".\nLook it up.\n\n")
    app.press("Ctrl+Shift+T")
    for cell in ("Grade", "Days", "Note", "A"):
        app.type(cell)
        app.press("Tab")
    app.type("25")
    app.press("Tab")
    assert app.session.text == (
        "## Steps\n1. Ask the **grade**.\n2. Look it up.\n\n"
        "| Grade | Days | Note |\n| ----- | ---- | ---- |\n| A     | 25   |      |\n|       |      |      |\n"
    )


@pytest.mark.usefixtures("source")
def test_headings_and_emphasis_are_styled_where_they_are_after_an_emoji(app):
    app.write("# Title\n😀 **bold**\n```\n**code**\n```\n")

    def styles(line):
        return {
            (r.start, r.length): r.format.font()
            for r in app.editor.document().findBlockByNumber(line).layout().formats()
        }

    assert styles(0)[1, 6].pointSizeF() > app.editor.font().pointSizeF()
    assert styles(1)[5, 4].weight() == QFont.Weight.DemiBold
    assert list(styles(3)) == [(0, 8)]


def test_typing_changes_no_other_character(launch, tmp_path):
    body = "a\xa0b\u2028c\u2029d\ufdd0 😀\tend  \n"
    folder = write_skill(tmp_path, body=body)
    (folder / SKILL_FILE).write_bytes(original := (folder / SKILL_FILE).read_bytes().replace(b"\n", b"\r\n"))
    app = launch(folder)
    app.choose("source")
    app.press("Ctrl+End")
    app.type("x")
    app.press("Shift+Return")
    app.save()
    assert (folder / SKILL_FILE).read_bytes() == original + b"x\r\n"


@pytest.mark.usefixtures("source")
def test_an_input_method_and_right_to_left_text(app):
    app.write("**a** ")
    QApplication.sendEvent(app.editor, QInputMethodEvent("きゅうか", []))
    assert app.session.text == "**a** "
    commit = QInputMethodEvent()
    commit.setCommitString("休暇")
    QApplication.sendEvent(app.editor, commit)
    app.type("\nחופשה")
    assert app.session.text == "**a** 休暇\nחופשה"
    assert app.editor.cursorRect().left() > app.editor.width() / 2


@pytest.mark.usefixtures("source")
def test_what_is_pasted_from_word_arrives_as_markdown_in_one_step(app):
    app.write("")
    data = QMimeData()
    data.setHtml(
        "<h2>Rates</h2><p class=MsoNormal>Pay <b>in full</b>.</p><table><tr><td>A</td><td>15%</td></tr></table>"
    )
    data.setText("Rates\nPay in full.\nA\t15%")
    app.editor.insertFromMimeData(data)
    assert app.session.text.startswith("## Rates\n\nPay **in full**.\n\n| A   | 15% |")
    app.press("Ctrl+Z")
    assert app.session.text == ""


def test_typing_a_path_offers_the_skill_s_files(app):
    app.choose("source")
    app.write("")
    app.type("See [rates](all")
    popup = app.wait(QApplication.activePopupWidget)
    app.qtbot.keyClick(popup, Qt.Key.Key_Return)
    assert app.session.skill.body == "See [rates](references/allowances.csv)"


@pytest.mark.parametrize("in_source", [False, True])
def test_find_and_replace_in_the_file_and_across_the_workspace(app, example, in_source):
    app.workbench.write.pane.show_source(in_source)
    app.press("Ctrl+F")
    app.type("never\n")
    assert app.editor.textCursor().selectedText() == "Never"
    app.fill("Replace with", r"Do not \1")
    app.click("Replace")
    assert r"## Do not \1" in app.session.skill.body
    app.click("In all skills")
    app.fill("Find", "£")
    app.fill("Replace with", "GBP ")
    assert app.sees("9 places")  # Two are in tests.
    app.click("Replace all")
    app.click("Replace all")
    app.save()
    assert not any("£".encode() in content for content in tree(example).values())
    assert b"GBP 190" in tree(example)["travel-expenses/references/limits.md"]


@pytest.mark.usefixtures("source")
@pytest.mark.parametrize("act", ["type at the end", "select all", "change the end", "paste at the top"])
def test_a_long_text_is_edited_rightly_while_it_is_still_being_shown(app, monkeypatch, act):
    monkeypatch.setattr("studio.ui.editor.text_editor._SLICE", 50)
    text, editor = "".join(f"Line {number} 🙂\n" for number in range(40)), app.editor
    editor.load(text)
    assert editor.toPlainText() != text
    if act == "type at the end":
        app.qtbot.keyClick(editor, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
        app.qtbot.keyClicks(editor, "x")
        wanted = f"{text}x"
    elif act == "select all":
        editor.selectAll()
        editor.paste_text(wanted := "All new")
    elif act == "change the end":
        editor.set_text(wanted := text.replace("Line 39", "The last"))
    else:
        editor.insertPlainText("Top ")
        wanted = f"Top {text}"
    assert editor.text == wanted
    app.wait(lambda: editor.toPlainText() == wanted)


@pytest.mark.usefixtures("source")
def test_the_end_of_a_long_source_is_styled_once_the_text_above_is_read(app):
    app.write("".join(f"## Part {number}\n\n`Words`.\n\n" for number in range(4000)) + "# The end")
    app.editor.select(*[len(app.editor.text)] * 2)
    app.wait(lambda: app.editor.textCursor().block().layout().formats())


@pytest.mark.parametrize("waits", [True, False])
def test_coming_back_to_a_long_page_goes_on_where_the_cursor_was(app, waits):
    app.write(text := "".join(f"Paragraph {number} has a few words in it.\n\n" for number in range(600)) + "End\n")
    app.editor.select(*[len(text) - 1] * 2)
    long, other = app.session.draft, next(d for d in app.session.drafts if d is not app.session.draft)
    app.session.open(other)
    app.session.open(long)
    assert not app.editor.page.is_read
    if waits:
        app.wait(lambda: app.editor.textCursor().block().text() == "End")
    app.qtbot.keyClicks(app.editor, "s")
    assert app.session.skill.body == text.replace("End", "Ends")


def test_the_outline_leads_to_a_heading_and_the_preview_scrolls_along(app):
    app.choose("source")
    app.write("".join(f"## Part {number}\n\nWords.\n\n" for number in range(200)))
    tree = app.field("Skills")
    tree.setFocus()
    tree.setCurrentItem(tree.currentItem().child(120))
    app.press("Return")
    assert app.editor.textCursor().block().text() == "## Part 120"
    assert any("Part 120" in piece.source for piece, _ in app.workbench.preview.visible())


def test_a_dropped_file_is_copied_to_its_folder_and_linked_in_one_step(app, example, tmp_path):
    (tmp_path / "org chart.png").write_bytes(b"\x89PNG")
    app.write("See")
    app.drop(tmp_path / "org chart.png")
    app.save()
    assert app.session.skill.body == "See [org chart.png](assets/org%20chart.png)"
    assert (example / "annual-leave/assets/org chart.png").read_bytes() == (tmp_path / "org chart.png").read_bytes()
    app.press("Ctrl+Z")
    app.save()
    assert (app.session.skill.body, (example / "annual-leave/assets").exists()) == ("See", False)


def test_renaming_and_removing_a_file(app, example):
    before = tree(example)
    app.open(path="references/allowances.csv")
    app.choose("move-file")
    app.type("data/days.csv\n")
    app.save()
    assert "[the allowances](data/days.csv)" in (example / "annual-leave/SKILL.md").read_text()
    assert app.session.path == "data/days.csv"
    app.choose("remove-file")
    app.save()
    assert not (example / "annual-leave/data").exists()
    app.choose("undo")
    app.choose("undo")
    app.save()
    assert tree(example) == before


def test_a_section_moves_to_a_reference_file_in_one_step(app, example):
    before = tree(example)
    app.editor.select(*[app.editor.text.index("holiday year")] * 2)
    app.press("Ctrl+Shift+M")
    app.save()
    assert "holiday year" in (example / "annual-leave/references/rules.md").read_text()
    assert "holiday year" not in app.editor.text
    app.press("Ctrl+Z")
    app.save()
    assert tree(example) == before


def test_a_table_is_edited_by_cell_and_keeps_its_form(launch, tmp_path):
    folder = write_skill(tmp_path, files={"a.csv": 'Rates\r\n"Meal";Limit\r\nDinner;45,50\r\n'.encode("utf-8-sig")})
    app = launch(folder)
    app.open(path="a.csv")
    (table,) = app.visible(QTableView)
    assert table.model().index(2, 1).data() == "45,50"
    table.setCurrentIndex(table.model().index(2, 1))
    app.type("50;00\n")
    app.wait(lambda: "50;00" in app.session.text)
    app.save()
    assert (folder / "a.csv").read_bytes() == 'Rates\r\n"Meal";Limit\r\nDinner;"50;00"\r\n'.encode("utf-8-sig")


def test_a_script_opens_with_colours_and_a_picture_as_a_picture(app, example):
    image = QImage(30, 20, QImage.Format.Format_RGB32)
    image.fill(0)
    image.save(str(example / "annual-leave/a.png"))
    app.open(path="scripts/pro_rata.py")
    keyword = app.editor.document().findBlockByNumber(2).layout().formats()[0]
    assert keyword.format.foreground().color() == app.window.theme.colour("keyword")
    app.wait(lambda: "a.png" in app.session.skill.files_by_path)
    app.open(path="a.png")
    assert app.wait(lambda: app.field("Picture").pixmap().width()) == 30


@pytest.mark.parametrize(("name", "opens"), [("a.docx", True), ("a.exe", False), ("a.docx.lnk", False), ("run", False)])
def test_only_documents_open_in_their_own_program(launch, tmp_path, monkeypatch, name, opens):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    app = launch(write_skill(tmp_path, files={name: bytes(range(256))}))
    app.open(path=name)
    for button in app.buttons("Open in its own program"):
        app.click(button)
    assert opened == [QUrl.fromLocalFile(tmp_path / "leave" / name)] * opens
