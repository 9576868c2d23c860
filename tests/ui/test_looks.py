"""Kinds of fault in how the window looks."""

import re
from pathlib import Path

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QApplication, QLabel, QPushButton

import studio.ui
from studio.documents.merge import Clash
from studio.resources import RESOURCES
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.choices import Option, choose_option
from studio.ui.widgets.cards import clash_card
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask
from tests.support.skills import write_skill
from tests.support.sources import imported


def picture(app):
    if focused := QApplication.focusWidget():
        focused.clearFocus()  # The cursor blinks.
    app.settle()
    return app.front.grab().toImage()


@pytest.mark.parametrize("action", ["hosts", "send-for-review", "approve", "export"])
def test_an_open_dialog_takes_on_another_theme_wholly(app, action):
    app.choose(action)
    app.window.theme.choose("dark")
    switched = picture(app)
    app.click(app.front.dismiss_button)
    app.choose(action)
    assert picture(app) == switched


def test_every_role_has_a_rule_in_the_style_sheet():
    source = "".join(path.read_text(encoding="utf-8") for path in Path(studio.ui.__file__).parent.rglob("*.py"))
    used = set(re.findall(r'(?:role=|(?:label|frame|with_role)\([^(),]+, )"(\w+)"', source))
    assert {"warning", "card"} <= used
    assert used - set(re.findall(r'role="(\w+)"', (RESOURCES / "look/window.qss").read_text(encoding="utf-8"))) == set()


def test_no_dialog_opens_larger_than_the_screen(launch):
    window = launch().window
    dialog, room = Dialog(window, "Large", 5000, 5000), window.screen().availableSize()
    assert (dialog.width() < room.width(), dialog.height() < room.height() - 30) == (True, True)


def test_the_export_fits_a_small_screen_with_much_to_say(launch, tmp_path):
    sources = [tmp_path / f"Policy {number}.md" for number in range(3)]
    for number, source in enumerate(sources):
        source.write_text(f"# Policy {number}\n\nPassword: Tr0ub4dor{number}x\n\n[Check with Finance]\n")
        imported(source)
        source.write_text(f"# Policy {number}\n\nIt has changed.\n")
    app = launch(tmp_path / "skills")
    app.choose("export")
    app.click(next(each for each in app.visible(QPushButton) if "will not stop" in each.text()))
    assert (len(app.buttons("See what changed")), app.front.height() <= 660) == (3, True)


def test_the_preview_has_a_tab_only_beside_the_source_or_when_asked_for(app):
    side, has_tab = app.workbench.side, []
    for action in ("show-write", "source", "source", "show-preview", "show-chat"):
        app.choose(action)
        has_tab.append(side.isTabVisible(side.indexOf(app.workbench.preview)))
    assert has_tab == [False, True, False, True, False]


def test_cancel_stands_before_all_choices_and_enter_takes_none(launch):
    app, taken = launch(), []
    ask(app.window, "Which?", {"This": lambda: taken.append("this"), "That": lambda: taken.append("that")})
    app.settle()
    assert [each.text() for each in sorted(app.visible(QPushButton), key=QPushButton.x)] == ["Cancel", "That", "This"]
    app.press("Return")
    assert (app.front, taken) == (app.window, [])


def test_a_single_option_is_the_main_button(launch):
    app, taken = launch(), []
    choose_option(app.window, "Forget it?", [Option("Forget it", "You can undo this.", lambda: taken.append(1))])
    app.settle()
    assert app.buttons("Forget it")[0].property("role") == "primary"
    app.press("Return")
    assert (app.front, taken) == (app.window, [1])


def test_a_wrapped_row_has_room_for_all_its_lines(launch):
    app, entries = launch(), [f"Today\nAdded {'i ' * length}\nand more" for length in range(40)]
    dialog, box = Dialog(app.window, "Versions"), list_box("Versions", entries, maximumWidth=250, wordWrap=True)
    dialog.fill(box)
    dialog.open()
    app.qtbot.wait(20)
    for number, text in enumerate(entries):
        room = box.visualItemRect(box.item(number)).adjusted(8, 5, -8, -5)  # Its border, padding and text margin.
        needed = box.fontMetrics().boundingRect(QRect(0, 0, room.width(), 0), Qt.TextFlag.TextWordWrap, text)
        assert needed.height() <= room.height(), text


def test_findings_that_appear_do_not_cover_the_line_being_typed(app):
    app.write("A line.\n\n" * 60 + "The end")
    app.type(" [check with Finance]")
    app.sees("looks like a note")
    app.settle()
    assert app.editor.viewport().rect().contains(app.editor.cursorRect())


def test_the_focus_of_an_option_is_no_wider_than_its_words(app):
    app.click("Choose a model")
    option = app.buttons("On this computer")[0]
    assert option.width() == option.sizeHint().width()


def test_a_file_that_is_not_text_offers_no_source_and_no_comment(launch, tmp_path):
    app = launch(write_skill(tmp_path, files={"assets/logo.png": b"\x89PNG\0"}))
    app.open(path="assets/logo.png")
    assert app.buttons("Source") + app.buttons("Comment") == []


@pytest.mark.parametrize(
    ("mine", "theirs", "shown"),
    [
        ("**5** days, see [HR](hr.md)", "6 days", "<b><u>5</u></b> days"),
        ("~~5 days~~", "6 days", "~~5"),
        ("**5** days", "5 days", "**"),
    ],
)
def test_a_clash_shows_marks_only_where_they_tell_the_sides_apart(qapp, mine, theirs, shown):
    card = clash_card(Clash("4 days", mine, theirs), [], ("Mine", "Theirs"), None, print)
    words = card.findChildren(QLabel)[0].text()
    assert (shown in words, "](" in words) == (True, False)


def test_an_empty_page_does_not_pass_the_keyboard_to_the_choice_of_target(app):
    app.agent_tab("Releases")
    app.press("Down")
    app.settle()
    assert app.session.target.id == "agent-builder"
