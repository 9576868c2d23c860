"""A question with a few answers, each explained."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named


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
