"""The first page: ways to start, and recent workspaces."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QPushButton, QStackedWidget, QToolButton, QWidget

from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.widgets.properties import named
from studio.ui.widgets.theme import Theme
from studio.wording import folder_trail, shortened

_OPENING_MS = 1500
_WAYS = {
    "import": ("document", "Start from a document", "A handbook in Word, a spreadsheet, a PDF, or a zip of skills."),
    "new": ("template", "Start from a template", "Pick a kind of skill, or answer four short questions."),
    "example": ("example", "Open the example", "Three finished skills for a People team, to explore and change."),
    "open": ("folder", "Open a folder", "One skill, or a folder of skills that go to one agent."),
}


class Welcome(QFrame):
    def __init__(
        self,
        theme: Theme,
        actions: Mapping[str, QAction],
        recent: Mapping[Path, str],
        open_path: Callable[[Path], object],
    ) -> None:
        super().__init__()
        self.tiles = {name: _tile(theme, actions[name], *looks) for name, looks in _WAYS.items()}
        grid = QGridLayout()
        grid.setSpacing(12)
        for number, tile in enumerate(self.tiles.values()):
            grid.addWidget(tile, *divmod(number, 2))
        self.recent = [
            button(shortened(" ".join(title.split()), 40), partial(open_path, path), "link")
            for path, title in recent.items()
        ]
        places = [
            row(link, label(shortened(folder_trail(path), 70), "hint"), STRETCH)
            for link, path in zip(self.recent, recent, strict=True)
        ]
        content = frame(
            column(
                label("Skill Studio", "hero"),
                label(
                    "Teach an agent what you know: write a skill, try it, and export it for Microsoft 365.",
                    "muted",
                    wrap=True,
                ),
                18,
                grid,
                18,
                label("Recent" if recent else "", "section"),
                *places,
                12,
                label(
                    "You can also drop a file or a folder here. Nothing leaves this computer unless you choose that.",
                    "hint",
                    wrap=True,
                ),
                spacing=4,
            )
        )
        content.setFixedWidth(740)
        self.setLayout(column(scrolling(column(STRETCH, row(STRETCH, content, STRETCH), STRETCH, STRETCH, margins=20))))


class Opening(QStackedWidget):
    """Says that a path is opening, in place of the welcome page, which it becomes if no workspace comes."""

    def __init__(self, name: str, welcome: Callable[[], QWidget]) -> None:
        super().__init__()
        self.addWidget(frame(row(STRETCH, label(f"Opening {name}…", "muted"), STRETCH)))
        QTimer.singleShot(_OPENING_MS, self, lambda: self.setCurrentIndex(self.addWidget(welcome())))


def _tile(theme: Theme, action: QAction, icon: str, title: str, explanation: str) -> QPushButton:
    tile, picture = named(button("", action.trigger, "tile"), title), QToolButton()
    picture.setIconSize(QSize(28, 28))
    theme.adorn(picture, icon, "accent")
    picture.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    picture.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    words = column(STRETCH, label(title, "title"), label(explanation, "muted", wrap=True), STRETCH, spacing=2)
    tile.setLayout(row(picture, words, margins=14, spacing=10, grow=words))
    tile.setAccessibleDescription(explanation)
    tile.setMinimumHeight(100)
    return tile
