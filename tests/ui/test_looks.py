"""Kinds of fault in how the window looks."""

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtWidgets import QApplication, QPushButton

from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.choices import Option, choose_option
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask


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


def test_no_dialog_opens_larger_than_the_screen(launch):
    window = launch().window
    dialog, room = Dialog(window, "Large", 5000, 5000), window.screen().availableSize()
    assert (dialog.width() < room.width(), dialog.height() < room.height() - 30) == (True, True)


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


def test_an_empty_page_does_not_pass_the_keyboard_to_the_choice_of_target(app):
    app.agent_tab("Releases")
    app.press("Down")
    app.settle()
    assert app.session.target.id == "agent-builder"
