"""A passage as the author sees it: where it is, and its words. A click opens the place."""

from collections.abc import Callable, Sequence
from html import escape

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from studio.errors import StudioError
from studio.passages.cutting import SkillPassage
from studio.skill.model import SKILL_FILE
from studio.skill.titles import file_title
from studio.ui.state.session import Place, Session
from studio.ui.widgets.controls import button, label, shrinkable
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import literal, tip, with_role
from studio.wording import shortened

_LONGEST_TITLE, _PADDING = 18, 30


class PassageCard(QFrame):
    chosen = Signal(SkillPassage)

    def __init__(self) -> None:
        super().__init__()
        with_role(self, "card").setCursor(Qt.CursorShape.PointingHandCursor)
        self.passage: SkillPassage | None = None
        self._names = "", ""
        self._place = shrinkable(button("", lambda: self.chosen.emit(self.passage), "link"))
        self._quote = label(wrap=True)
        self._quote.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # A word may be endless.
        quote = row(self._quote, margins=(6, 0, 6, 0))
        self.setLayout(column(row(self._place, STRETCH), quote, margins=(6, 6, 6, 10), spacing=0))

    def show_passage(
        self, passage: SkillPassage, skill_title: str, quoted: str = "", bold: Sequence[tuple[int, int]] = ()
    ) -> None:
        """`quoted` is the part of its words to show, by default all of them, and `bold` has spans of that."""
        self.passage = passage
        place = place_name(passage, skill_title)
        # The end is what a narrow card cuts off, and the section says more than the rest of a long title.
        brief = place if place == skill_title else shortened(skill_title, _LONGEST_TITLE) + place[len(skill_title) :]
        self._names = place, brief
        self._name_place()
        self._place.setToolTip(tip(place if passage.file == SKILL_FILE else f"{place}\n{passage.file}"))
        words = quoted or passage.words
        self._quote.setTextFormat(Qt.TextFormat.RichText if bold else Qt.TextFormat.PlainText)
        self._quote.setText(f"“{_with_bold(words, bold) if bold else words}”")
        self._place.setAccessibleDescription(f"“{words}”")

    def _name_place(self) -> None:
        whole, brief = self._names
        fits = self._place.fontMetrics().horizontalAdvance(whole) + _PADDING < self.width()
        self._place.setText(literal(whole if fits else brief))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._name_place()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            attempt(self, lambda: self.chosen.emit(self.passage))


def _with_bold(words: str, spans: Sequence[tuple[int, int]]) -> str:
    html, done = "", 0
    for start, end in spans:
        html, done = f"{html}{escape(words[done:start])}<b>{escape(words[max(start, done) : end])}</b>", max(end, done)
    return (html + escape(words[done:])).replace("\n", "<br>")


def place_name(passage: SkillPassage, skill_title: str) -> str:
    inside = passage.heading or ("" if passage.file == SKILL_FILE else file_title(passage.file))
    return skill_title if inside in ("", skill_title) else f"{skill_title} › {inside}"


def open_passage(session: Session, passage: SkillPassage, then: Callable[[], object] = lambda: None) -> None:
    """Opens a passage's skill and file, and selects the passage."""
    draft = next((draft for draft in session.drafts if session.package_of(draft).name == passage.skill), None)
    if not draft:
        raise StudioError(f"There is no longer a skill called {passage.skill}.")
    session.reveal(Place(passage.file, passage.span), draft, then)
