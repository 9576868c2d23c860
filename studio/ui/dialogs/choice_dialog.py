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


def choose_option(parent: QWidget, question: str, ways: Sequence[Option]) -> None:
    """One click answers it."""
    owner, dialog = parent.window(), Dialog(parent, question, 560)

    def take(way: Option) -> None:
        dialog.accept()
        attempt(owner, way.act)

    tiles = []
    for way in ways:
        tile = named(button("", partial(take, way), "tile"), way.title, accessibleDescription=way.explanation)
        words = label(way.title, "strong"), label(way.explanation, "muted", wrap=True)
        tile.setLayout(column(STRETCH, *words, STRETCH, margins=(14, 6, 14, 6), spacing=2))
        tile.setMinimumHeight(tile.fontMetrics().height() * 3 + 28)
        tile.setAutoDefault(True)
        tiles.append(tile)
    dialog.fill(*tiles)
    dialog.open()
    tiles[0].setFocus()
