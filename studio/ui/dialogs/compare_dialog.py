"""Shows how two values of a skill differ, and asks what to do about it."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.controls import label
from studio.ui.widgets.properties import with_role
from studio.ui.widgets.text_boxes import RichText
from studio.ui.widgets.theme import Theme


def compare(
    parent: QWidget,
    theme: Theme,
    title: str,
    hint: str,
    html: str,
    choices: Mapping[str, Callable[[], object]],
    dismiss: str = "Cancel",
) -> None:
    """Shows differences, with a button for each of `choices`. The last is the main one."""
    dialog, view = Dialog(parent, title, 760, 520, dismiss), with_role(RichText(theme, "Differences"), "box")
    view.show_html(html)
    dialog.fill(label(hint, "muted", wrap=True), view, grow=view)
    for number, (text, act) in enumerate(choices.items(), 1):
        dialog.add_button(text, act, primary=number == len(choices))
    dialog.open()
