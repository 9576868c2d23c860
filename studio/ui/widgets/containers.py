"""Areas that hold other widgets."""

from collections.abc import Callable
from typing import Generic

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QPaintEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QLayout, QScrollArea, QSizePolicy, QWidget

from studio.ui.widgets.controls import button
from studio.ui.widgets.layouts import column, frame, row
from studio.ui.widgets.properties import W
from studio.ui.widgets.theme import Theme

_SHORTEST = 44


class FittingArea(QScrollArea):
    """Takes the room it needs, and gives it up when the window is short of room."""

    def __init__(self, layout: QLayout, tallest: int) -> None:
        super().__init__(widgetResizable=True)
        self._content, self._tallest = layout, tallest
        self.setWidget(frame(layout, "clear"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)

    def sizeHint(self) -> QSize:
        needed = self._content.totalHeightForWidth(self.width()) if self._content.hasHeightForWidth() else 0
        return QSize(0, min(needed or self._content.totalSizeHint().height(), self._tallest))

    def minimumSizeHint(self) -> QSize:
        return QSize(0, min(self.sizeHint().height(), _SHORTEST))

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().viewportEvent(event)


class LazyPage(QWidget, Generic[W]):
    """Builds its content when first needed, so that the window does not wait for pages that nobody has opened."""

    def __init__(self, build: Callable[[], W], after_drawing: bool = False) -> None:
        """One that shows from the start waits until the window is drawn if built `after_drawing`."""
        super().__init__()
        self._build, self._after_drawing = build, after_drawing
        self._layout = column()
        self.setLayout(self._layout)
        self.built: W | None = None

    def content(self) -> W:
        if not self.built:
            self.built = self._build()
            self._layout.addWidget(self.built)
        return self.built

    def showEvent(self, event: QShowEvent) -> None:
        if not self._after_drawing:
            self.content()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.built:
            QTimer.singleShot(0, self, self.content)


class Fold(QFrame):
    """A line that opens to show more."""

    def __init__(
        self, theme: Theme, title: str, content: QWidget, role: str = "quiet", beside: QWidget | None = None
    ) -> None:
        super().__init__()
        self._theme, self.content = theme, content
        self.toggle = button(title, lambda: self.set_open(not self.is_open), role)
        self.toggle.setMinimumWidth(60)
        self.setLayout(
            column(row(self.toggle, *([beside] if beside else []), grow=self.toggle), content, spacing=4, grow=content)
        )
        self.set_open(False)

    def set_open(self, opened: bool) -> None:
        self.is_open = opened
        self.content.setVisible(opened)
        self._theme.adorn(self.toggle, "down" if opened else "closed")
        self.toggle.setAccessibleDescription("Open" if opened else "Closed")
