"""Wherever the keyboard is, that can be seen."""

import pytest
from PySide6.QtWidgets import QApplication, QLineEdit, QPlainTextEdit, QRadioButton

from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.text_boxes import RichText


def is_shown(widget):
    if isinstance(widget, QLineEdit | QPlainTextEdit) and not widget.isReadOnly():
        return True  # By its cursor, which blinks.
    focused = widget.grab().toImage()
    widget.clearFocus()
    plain = widget.grab().toImage()
    widget.setFocus()
    return focused != plain


def unseen_stops(app):
    seen = {}
    while (widget := QApplication.focusWidget()) not in seen:
        seen[widget] = is_shown(widget)
        app.press("Tab")
    assert len(seen) > 2
    return [f"{type(widget).__name__} {widget.accessibleName()}" for widget, shown in seen.items() if not shown]


@pytest.mark.parametrize("tab", ["Overview", "About the agent", "Organise", "Questions", "Releases"])
def test_on_the_agents_page(app, example, tab):
    app.agent_tab(tab)
    assert unseen_stops(app) == []


def test_in_the_export_dialog(app, example):
    app.choose("export")
    assert unseen_stops(app) == []


def test_on_a_choice_and_a_text_to_read_before_any_key_is_pressed(app):
    dialog, choice = Dialog(app.window, "Update", 400), QRadioButton("Keep mine")
    dialog.fill(choice, RichText(app.window.theme, "Changes"))
    dialog.open()
    choice.setFocus()
    app.wait(choice.hasFocus)
    assert unseen_stops(app) == []
    dialog.reject()
