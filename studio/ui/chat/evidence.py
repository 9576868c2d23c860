"""What stands under an answer: the passages behind it, the figures that have none, and a skill that was passed over."""

from functools import partial

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QFrame, QTextEdit, QWidget

from studio.agent.descriptions import unmentioned_topic, with_question_described
from studio.agent.steps import RUN, Reply
from studio.passages.cutting import SkillPassage
from studio.passages.figures import figures_in
from studio.skill.draft import Draft
from studio.ui.passages.card import PassageCard, open_passage, place_name
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place, Session
from studio.ui.widgets.controls import button, label, shrinkable, status_icon
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import tip, with_role
from studio.ui.widgets.theme import Theme
from studio.wording import listed

_MOST_CARDS, _LONGEST_QUOTE = 6, 400


def caution(theme: Theme, text: str) -> QWidget:
    icon, words = status_icon(theme, "warning", "Caution"), label(text, "hint", wrap=True)
    return frame(row(column(icon, STRETCH, spacing=0), words, spacing=6, grow=words))


def evidence_widgets(context: WorkspaceContext, question: str, reply: Reply, is_earlier: bool) -> list[QWidget]:
    """The passages of an earlier release are quoted, but lead nowhere: today's text may differ."""
    from studio.passages.support import quotation  # The chat has loaded NumPy by now.
    from studio.passages.words import excerpt

    session, evidence = context.session, reply.evidence
    widgets: list[QWidget] = []
    if reply.steps and not evidence.skills:
        widgets.append(caution(context.theme, "This answer is not from your skills."))
    elif evidence.skills and evidence.unsupported:
        widgets.append(caution(context.theme, f"No passage was found for {listed(evidence.unsupported)}."))
    elif evidence.skills and not evidence.sources and not any(step.tool == RUN for step in reply.steps):
        widgets.append(label("No passage was found for this answer.", "hint", wrap=True))
    for passage in evidence.sources[:_MOST_CARDS]:
        quoted = excerpt(quotation(passage, reply.answer), reply.answer, _LONGEST_QUOTE)
        if is_earlier:
            place = label(place_name(passage, session.title_of(passage.skill)), "section", wrap=True)
            widgets.append(frame(column(place, label(f"“{quoted}”", wrap=True), margins=10, spacing=2), "card"))
            continue
        widgets.append(card := PassageCard())
        card.show_passage(passage, session.title_of(passage.skill), quoted)
        card.chosen.connect(partial(open_passage, session))
    if evidence.missed and not is_earlier:
        widgets.append(MissCard(session, question, evidence.missed))
    return widgets


def mark_figures(answer: QTextEdit, theme: Theme, unsupported: tuple[str, ...]) -> None:
    """Underlines those figures wherever the answer states them."""
    look, text = QTextCharFormat(), answer.document().toRawText().replace("\u2029", "\n")
    look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
    look.setUnderlineColor(theme.colour("error"))
    look.setBackground(theme.colour("removed"))
    look.setToolTip(tip("No passage was found for this figure."))
    for figure in (figure for figure in figures_in(text) if figure.text in unsupported):
        start, end = (len(text[:at].encode("utf-16-le", "surrogatepass")) // 2 for at in (figure.start, figure.end))
        cursor = QTextCursor(answer.document())
        cursor.setPosition(start)
        cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeCharFormat(look)


class MissCard(QFrame):
    """Says where a question seems to be answered, and offers to get that skill picked."""

    def __init__(self, session: Session, question: str, passage: SkillPassage) -> None:
        super().__init__()
        self._session, self._question, self._passage = session, question, passage
        draft, place = session.draft_named(passage.skill), place_name(passage, session.title_of(passage.skill))
        unmentioned = draft and unmentioned_topic(draft.skill, passage)
        why = "That skill’s description does not mention it." if unmentioned else "That skill was not picked."
        link = shrinkable(button(place, partial(open_passage, session, passage), "link"))
        link.setToolTip(tip(passage.words))
        self._outcome = label(why, wrap=True)
        lines = [row(label("This seems to be answered in"), margins=(6, 0, 6, 0)), row(link, STRETCH)]
        lines.append(row(self._outcome, margins=(6, 0, 6, 0)))
        if draft:
            self._offer = shrinkable(button("Add it to the description", partial(self._describe, draft), "small"))
            lines.append(row(self._offer, STRETCH, margins=(6, 6, 6, 0)))
        with_role(self, "notice").setLayout(column(*lines, margins=(6, 10, 6, 10), spacing=0))

    def _describe(self, draft: Draft) -> None:
        self._session.finishing_input.emit()
        self._session.edit(with_question_described(draft.skill, self._question, self._passage), draft=draft)
        self._session.reveal(Place(field="description"), draft)
        self._outcome.setText("The description now mentions it. Check the wording, then ask again.")
        self._offer.setEnabled(False)
