"""What a widget is told about itself. Text that it is given stays text, and never becomes markup."""

from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QWidget,
)

W = TypeVar("W", bound=QWidget)


def with_role(widget: W, role: str) -> W:
    """`role` picks a rule in the style sheet."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)
    return widget


def named(widget: W, name: str, **properties: object) -> W:
    """`name` is what a screen reader says. `properties` are Qt's own."""
    widget.setAccessibleName(name)
    for key, value in properties.items():
        widget.setProperty(key, value)
    return widget


def literal(text: str) -> str:
    """For buttons, tabs and menus, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """For tool tips, which Qt would read as HTML if they looked like it."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""
