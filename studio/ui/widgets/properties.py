"""What a widget is told about itself. Text that it is given stays text, and never becomes markup."""

from html import escape
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

W = TypeVar("W", bound=QWidget)


def with_role(widget: W, role: str) -> W:
    """Gives a widget the role that picks its rule in the style sheet."""
    if (widget.property("role") or "") != role:
        widget.setProperty("role", role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().polish(widget)
    return widget


def named(widget: W, name: str, **properties: object) -> W:
    """Gives a widget the name that a screen reader says, and any of Qt's own `properties`."""
    widget.setAccessibleName(name)
    for key, value in properties.items():
        widget.setProperty(key, value)
    return widget


def literal(text: str) -> str:
    """Text escaped for buttons, tabs and menus, where `&` would mark a shortcut."""
    return text.replace("&", "&&")


def tip(text: str) -> str:
    """Text escaped for a tool tip, which Qt would read as HTML if it looked like it."""
    return f"<qt>{escape(text).replace(chr(10), '<br>')}</qt>" if text else ""
