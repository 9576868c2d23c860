"""Dialogs about figures: two that disagree, side by side, and the places that still have an old one."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from studio.checks.finding import Side
from studio.documents.markdown.plain_lines import plain_line
from studio.documents.markdown.tree import plain_words
from studio.errors import StudioError
from studio.passages.statements import Statement
from studio.skill.model import SKILL_FILE
from studio.skill.titles import file_title, skill_title
from studio.ui.dialogs.base import Dialog
from studio.ui.state.session import Place, Session
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.lists import TickList
from studio.wording import shortened

if TYPE_CHECKING:
    from studio.evals.old_figures import OldFigure

_START, _END = "\ue000", "\ue001"


def open_side(session: Session, side: Side) -> None:
    if not (draft := next((draft for draft in session.drafts if draft.skill.identity == side.identity), None)):
        raise StudioError(f"There is no longer a skill called {side.skill}.")
    session.reveal(Place(side.file, side.span), draft)


class CompareDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, sides: Sequence[Side]) -> None:
        super().__init__(parent, "These figures disagree", 760, dismiss="Close")
        self._session = session
        hint = "Change the one that is wrong. If both are right, say in each whom it is for, or dismiss the finding."
        cards = row(spacing=12)
        for side in sides:
            cards.addWidget(self._card(side), 1)
        self.fill(label(hint, "muted", wrap=True), cards, grow=cards)

    def _card(self, side: Side) -> QFrame:
        inside = side.headings[-1:] or ([] if side.file == SKILL_FILE else [file_title(side.file)])
        place = " › ".join(shortened(name) for name in dict.fromkeys([side.skill, *inside]))
        quote = label(wrap=True)
        quote.setTextFormat(Qt.TextFormat.RichText)
        quote.setText(_marked(side))
        go = button("Go there", partial(self._go, side))
        go.setAccessibleDescription(place)
        content = column(label(place, "strong", wrap=True), quote, STRETCH, row(go, STRETCH), margins=14, spacing=10)
        return frame(content, "card")

    def _go(self, side: Side) -> None:
        open_side(self._session, side)
        self.accept()


def _marked(side: Side) -> str:
    """The sentence as a reader sees it, with its figure in bold."""
    start, end = (at - side.start for at in side.span)
    text = f"{side.text[:start]}{_START}{side.text[start:end]}{_END}{side.text[end:]}"
    words = plain_line(" ".join(text.split())).words.replace("**", "")  # Bold may begin in the sentence before.
    return f"<p>{escape(words).replace(_START, '<b><u>').replace(_END, '</u></b>')}</p>"


class OldFiguresDialog(Dialog):
    def __init__(
        self, parent: QWidget, places: Sequence["OldFigure"], change: Callable[[list["OldFigure"]], object]
    ) -> None:
        super().__init__(parent, "Places with the old figure", 760, 420, dismiss="Leave them")
        ticks = TickList("Places to change")
        ticks.setWordWrap(True)
        ticks.show_entries((str(number), _described(place), True) for number, place in enumerate(places))
        hint = "A figure has changed, but not in these places. Untick any that should stay. You can undo this."
        self.fill(label(hint, "muted", wrap=True), ticks, grow=ticks)
        go = self.add_button("Change the ticked ones", lambda: change([places[int(n)] for n in ticks.ticked_ids]))
        ticks.ticked.connect(lambda: go.setEnabled(bool(ticks.ticked_ids)))


def _described(old: "OldFigure") -> str:
    inside = map(plain_words, old.place.headings[-1:]) if isinstance(old.place, Statement) else ["Tests"]
    place = " › ".join(dict.fromkeys([skill_title(old.package.skill), *inside]))
    return f"{place}: {old.difference}\n{shortened(old.words, 240)}"
