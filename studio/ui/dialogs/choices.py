"""Dialogs that ask the author to choose: among explained options, or after seeing differences."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named, with_role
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


class Option(NamedTuple):
    title: str
    explanation: str
    act: Callable[[], object]


def choose_option(parent: QWidget, question: str, options: Sequence[Option]) -> None:
    """Asks a question with a tile for each option, so that one click answers it."""
    owner, dialog = parent.window(), Dialog(parent, question, 560)

    def choose(option: Option) -> None:
        dialog.accept()
        attempt(owner, option.act)

    if len(options) == 1:  # A lone tile does not look like a button.
        dialog.fill(label(options[0].explanation, "muted", wrap=True))
        dialog.add_button(options[0].title, partial(choose, options[0]), closes=False).setFocus()
        dialog.open()
        return
    tiles = []
    for option in options:
        tile = named(
            button("", partial(choose, option), "tile"), option.title, accessibleDescription=option.explanation
        )
        words = label(option.title, "strong"), label(option.explanation, "muted", wrap=True)
        tile.setLayout(column(STRETCH, *words, STRETCH, margins=(14, 6, 14, 6), spacing=2))
        tile.setMinimumHeight(tile.fontMetrics().height() * 3 + 28)
        tile.setAutoDefault(True)
        tiles.append(tile)
    dialog.fill(*tiles)
    dialog.open()
    tiles[0].setFocus()
