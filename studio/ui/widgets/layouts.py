"""Rows, columns and the frames that hold them."""

from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QLayout,
    QRadioButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from studio.ui.widgets.properties import with_role

L = TypeVar("L", bound=QBoxLayout)
Margins = int | tuple[int, int, int, int]
STRETCH = None
Item = QWidget | QLayout | int | None
"""A number is that much space, and `STRETCH` takes what is left."""


def row(*items: Item, margins: Margins = 0, spacing: int = 8, grow: QWidget | QLayout | None = None) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing, grow)


def column(*items: Item, margins: Margins = 0, spacing: int = 8, grow: QWidget | QLayout | None = None) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing, grow)


def _filled(layout: L, items: tuple[Item, ...], margins: Margins, spacing: int, grow: object) -> L:
    layout.setContentsMargins(*((margins,) * 4 if isinstance(margins, int) else margins))
    layout.setSpacing(spacing)
    for item in items:
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, int):
            layout.addSpacing(item)
        elif isinstance(item, QLayout):
            layout.addLayout(item, int(item is grow))
        elif isinstance(item, QCheckBox | QRadioButton) and isinstance(layout, QVBoxLayout):
            layout.addWidget(item, 0, Qt.AlignmentFlag.AlignLeft)  # Or its focus would be a bar across the column.
        else:
            layout.addWidget(item, int(item is grow))
    return layout


def frame(layout: QLayout, role: str = "") -> QFrame:
    widget = with_role(QFrame(), role)
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(frame(layout, "clear"))
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear(inner)
