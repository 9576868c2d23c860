"""Labels, fields and buttons. Whatever text they are given is shown as text, never as markup."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QLabel,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionButton,
    QToolButton,
    QVBoxLayout,
)

from studio.ui.widgets.layouts import Item, column
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import literal, named, tip, with_role
from studio.ui.widgets.text_boxes import open_web_link
from studio.ui.widgets.theme import Theme

_NARROWEST_BUTTON = 56


class _StatusIcon(QLabel):
    def __init__(self, theme: Theme, status: str) -> None:
        super().__init__()
        self._theme, self._status = theme, status
        self._draw()
        theme.changed.connect(self._draw)

    def _draw(self) -> None:
        self.setPixmap(self._theme.icon(self._status, self._status).pixmap(18))


def status_icon(theme: Theme, status: str, meaning: str) -> QLabel:
    """An icon for a status, which is good or a severity, with its meaning in words."""
    return named(_StatusIcon(theme, status), meaning, toolTip=tip(meaning))


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setWordWrap(wrap)
    return with_role(widget, role)


def captioned(caption: str, *items: Item) -> QVBoxLayout:
    """A field of a form, under its caption."""
    return column(label(caption, "strong"), *items, spacing=4)


def line_edit(name: str, placeholder: str = "", text: str = "") -> QLineEdit:
    return named(QLineEdit(text, placeholderText=placeholder), name)


class Button(QPushButton):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Qt would pass Enter on to a dialog's main button, even from Cancel."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Short of room, Qt would cut the words off at both ends."""
        if (lack := self.sizeHint().width() - self.width()) <= 0 or not self.text():
            return super().paintEvent(event)
        self.initStyleOption(look := QStyleOptionButton())
        room = look.fontMetrics.horizontalAdvance(look.text) - lack
        look.text = look.fontMetrics.elidedText(look.text, Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, look, painter, self)
        return None


def button(text: str, on_click: Callable[[], object] | None = None, role: str = "") -> QPushButton:
    widget = with_role(Button(literal(text)), role)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # A click leaves the cursor where the author was typing.
    if on_click:
        widget.clicked.connect(lambda: attempt(widget, on_click))
    return widget


def web_link(words: str, address: str) -> QPushButton:
    link = button(words, lambda: open_web_link(QUrl(address)), "link")
    link.setToolTip(tip(address))
    return link


def shrinkable(widget: QPushButton) -> QPushButton:
    """Lets a button shorten its words in a narrow window, before its neighbours have to."""
    widget.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
    widget.setMinimumWidth(_NARROWEST_BUTTON)
    return widget


def action_button(text: str, action: QAction, role: str = "") -> QPushButton:
    """A button for an action, greyed out whenever its menu entry is."""
    widget = button(text, action.trigger, role)
    widget.setEnabled(action.isEnabled())
    action.enabledChanged.connect(widget.setEnabled)
    return widget


def icon_button(theme: Theme, icon: str, name: str, on_click: Callable[[], object]) -> QToolButton:
    widget = named(QToolButton(), name, toolTip=tip(name))
    theme.adorn(widget, icon)
    widget.clicked.connect(lambda: attempt(widget, on_click))
    return widget
