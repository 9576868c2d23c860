"""The Questions tab's parts for the live agent: the steps for asking it, and one answer with its verdict."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QSizePolicy, QWidget

from studio.evals.grounds import excerpt_for
from studio.evals.live_results import LiveResult
from studio.evals.live_sets import UNTRIED, SetFormat, WrittenSet
from studio.evals.outcomes import Outcome
from studio.evals.rows import AgentQuestion
from studio.passages.cutting import SkillPassage
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.choices import Option, choose_option
from studio.ui.passages.card import PassageCard
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.properties import with_role
from studio.ui.widgets.text_boxes import GrowingText
from studio.wording import shortened

_LONGEST_QUOTE, _LONGEST_REASON = 200, 240


def choose_way(
    page: QWidget, paste: Callable[[], object], save: Callable[[SetFormat], object], read: Callable[[], object]
) -> None:
    by_hand = "Ask your agent in Agent Builder or Copilot, copy each answer, and paste it beside its question."
    studio = "Save the questions as a test set. Copilot Studio asks them all, and gives you a file of results."
    tool = "Save the questions for Microsoft’s testing tool. Someone in IT runs it, and gives you a file of results."
    options = [
        Option("Paste its answers", by_hand, paste),
        Option("Have Copilot Studio ask it", studio, partial(save, SetFormat.COPILOT_STUDIO)),
        Option("Have IT ask it", tool, partial(save, SetFormat.M365_EVAL)),
        Option("Read a file of results", "The answers are graded here, against your own correct answers.", read),
    ]
    choose_option(page, "Test the live agent", options)


def show_steps(page: QWidget, kind: SetFormat, written: WrittenSet, read: Callable[[], object]) -> None:
    last = "Choose Read the results, or drop that file on the grid of questions at any time."
    steps = "\n\n".join(f"{n}. {step}" for n, step in enumerate([*kind.steps(written.paths[0].name), last], 1))
    dialog, text = Dialog(page, "Ask the live agent", 620, dismiss="Close"), label(steps, wrap=True)
    text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    notes = (label(note, "warning", wrap=True) for note in written.notes)
    dialog.fill(label(written.summary, "muted", wrap=True), *notes, text, label(UNTRIED, "hint", wrap=True))
    if kind is SetFormat.M365_EVAL:
        copy = partial(QApplication.clipboard().setText, "\n".join(kind.steps(written.paths[0].name)))
        dialog.add_button("Copy the steps for IT", copy, primary=False, closes=False)
    dialog.add_button("Read the results…", read).setFocus()
    dialog.open()


class LiveDetails(QFrame):
    """A live answer, beside what the release says."""

    marked = Signal(object)
    """The author's `Outcome`, or None to take a mark off."""
    opening = Signal(SkillPassage)

    def __init__(self) -> None:
        super().__init__()
        self._place: SkillPassage | None = None
        self._card, self._words = PassageCard(), GrowingText("The live agent’s answer", lines=(3, 3))
        self._words.setReadOnly(True)
        self._origin, self._change = label(role="hint", wrap=True), label(role="warning", wrap=True)
        self._reason = label(wrap=True)
        for text in (self._reason, self._change):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # A word may be endless.
        marks = {Outcome.PASS: "Count as right", Outcome.FAIL: "Count as wrong", None: "Take the mark off"}
        self._marks = {mark: button(text, partial(self.marked.emit, mark), "small") for mark, text in marks.items()}
        self._card.chosen.connect(lambda _: self.opening.emit(self._place) if self._place else None)
        verdict = row(self._reason, *self._marks.values(), spacing=6, grow=self._reason)
        said = column(label("The live agent said", "hint"), self._words, verdict, STRETCH, spacing=2)
        halves = row(column(self._origin, self._card, self._change, STRETCH, spacing=2), said, spacing=16, grow=said)
        halves.setStretch(0, 1)
        self.setLayout(halves)

    def show_result(self, question: AgentQuestion, result: LiveResult, skill_title: str) -> None:
        self._place = result.place
        self._card.setVisible(bool(result.passage))
        if result.passage:
            quoted = excerpt_for(question, result.passage, _LONGEST_QUOTE, result.words)
            self._card.show_passage(result.passage, skill_title, quoted)
        if self._words.text() != result.words:
            self._words.setPlainText(result.words)
        is_changed = result.change and not result.is_out_of_date
        now = f" It now says: “{excerpt_for(question, result.place, 120)}”" if result.place and is_changed else ""
        self._origin.setText(result.origin if result.passage else "No passage was found that answers this question.")
        self._change.setText(" ".join(f"{result.change}{now}".split()))
        self._change.setVisible(bool(result.change))
        self._reason.setText(shortened(f"{result.label}. {result.reason}", _LONGEST_REASON))
        with_role(self._reason, "error" if result.outcome is Outcome.FAIL else "")
        for mark, control in self._marks.items():
            can_mark = bool(result.words) and not result.is_marked and mark is not result.outcome
            control.setVisible(can_mark if mark else result.is_marked)
