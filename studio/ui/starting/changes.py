"""How several files have changed, a part at a time, since a long page would hold up the window."""

from collections.abc import Iterable, Sequence
from html import escape

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFrame

from studio.intake.updating import Difference
from studio.skill.paths import shown_name
from studio.ui.look.differences import differences_html
from studio.ui.look.layouts import column
from studio.ui.look.marking import named
from studio.ui.look.texts import RichText
from studio.ui.look.theme import Theme

_CHARACTERS_IN_A_PART = 25_000


def in_parts(differences: Iterable[Difference], if_none: str) -> list[str]:
    """As HTML. Comparing is slow, so this belongs on a worker."""
    parts = [""]
    for difference in differences:
        title = heading = f"<h4>{escape(shown_name(difference.path))}</h4>"
        for line in differences_html(difference.before, difference.after).split("</p>")[:-1]:
            if len(parts[-1]) > _CHARACTERS_IN_A_PART:
                parts.append("")
                heading = title
            parts[-1] += f"{heading}{line}</p>"
            heading = ""
    return parts if parts[0] else [f'<p class="muted">{if_none}</p>']


class ChangeView(QFrame):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__()
        self._parts: Sequence[str] = ()
        self._shown = ""
        self.text, self._chooser = RichText(theme, title), named(QComboBox(), "Part of the changes")
        self._chooser.hide()
        self._chooser.activated.connect(self._show)
        self.setLayout(column(self._chooser, self.text, margins=(6, 8, 0, 0), grow=self.text))

    def show_parts(self, parts: Sequence[str]) -> None:
        self._parts = parts
        if len(parts) != self._chooser.count():
            self._chooser.clear()
            self._chooser.addItems([f"Part {number} of {len(parts)}" for number in range(1, len(parts) + 1)])
        self._chooser.setVisible(len(parts) > 1)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if self._parts and self.isVisible() and (part := self._parts[self._chooser.currentIndex()]) != self._shown:
            self._shown = part
            self.text.show_html(part)
