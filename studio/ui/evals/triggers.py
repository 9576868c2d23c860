"""Is it picked? The table of questions."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QMimeData, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QFrame, QPushButton

from studio.evals.outcomes import Outcome, Picks
from studio.evals.questions import (
    TriggerQuestion,
    read_questions,
    with_more_questions,
    with_pasted_questions,
    with_questions,
)
from studio.evals.scorecard import QuestionRow, Scorecard
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.ui.evals.table import Cell, ResultsTable
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import tip
from studio.ui.widgets.text_boxes import GrowingText
from studio.wording import counted

_HEADINGS = ("Question", "Should use it", "The agent chose", "Chance of this skill")
_SHOULD_COLUMN = 1
_UNTIL_LAID_OUT_MS = 50


class _Entry(GrowingText):
    pasted = Signal(str)

    def insertFromMimeData(self, source: QMimeData) -> None:
        text = source.text().strip("\r\n")
        if "\n" in text or "\t" in text:
            self.pasted.emit(text)
        else:
            self.insertPlainText(text)


class TriggersView(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._session = context.session
        self._questions: list[TriggerQuestion] = []
        self.table = ResultsTable(context.theme, "Questions")
        self.table.setAccessibleDescription("Space switches Yes and No, Enter edits, and Delete removes.")
        self.entry = _Entry("New question", "Type a question, or paste from Excel", lines=(1, 4))
        self.should = QCheckBox("Should use it")
        self.should.setChecked(True)
        self._suggested = label(wrap=True)
        keep_all = button("Keep all", lambda: self._change(_kept, self._suggestions()), "small")
        discard = button("Discard", lambda: self._change(_removed, self._suggestions()), "small")
        self._suggestion = frame(
            row(self._suggested, keep_all, discard, margins=(12, 6, 8, 6), grow=self._suggested), "notice"
        )
        self._keep = self._for_chosen("Keep", _kept, "It will be run from now on")
        switch = self._for_chosen("Switch Yes and No", _switched, "Space")
        remove = self._for_chosen("Remove", _removed, "Delete")
        self._actions = frame(row(self._keep, switch, remove, STRETCH))
        self._empty = label(
            "Add questions that should use this skill, and near misses that should not. About ten of each is enough.",
            "hint",
            wrap=True,
        )
        adding = row(self.entry, self.should, spacing=12, grow=self.entry)
        self.setLayout(column(self._suggestion, self.table, adding, self._empty, self._actions, STRETCH))
        self.setFocusProxy(self.entry)
        self.entry.submitted.connect(lambda: attempt(self, self.add_typed))
        for pasted in (self.entry.pasted, self.table.pasted):
            pasted.connect(lambda text: attempt(self, partial(self._add, text)))
        self.table.edited.connect(lambda number, text: attempt(self, partial(self._reword, number, text)))
        self.table.switching.connect(switch.click)
        self.table.removing.connect(remove.click)
        self.table.entering.connect(lambda: self.table.edit(self.table.currentIndex().siblingAtColumn(0)))
        self.table.cellClicked.connect(self._clicked)
        self.table.itemSelectionChanged.connect(self._show_actions)

    def show_scorecard(self, scorecard: Scorecard) -> None:
        were_waiting = len(self._suggestions())
        self._questions = [asked.question for asked in scorecard.questions]
        title_of = cache(self._session.title_of)
        self.table.show_cells(_HEADINGS, [_cells(one, scorecard.name_in_run, title_of) for one in scorecard.questions])
        for at in range(_SHOULD_COLUMN + 1, len(_HEADINGS)):  # Until there are results, the questions need the room.
            self.table.setColumnHidden(at, not any(cells[at].text for cells in self.table.cells))
            self.table.resizeColumnToContents(at)
        waiting = len(self._suggestions())
        if waiting > were_waiting:
            self._show_the_end()
        self._suggested.setText(f"{counted(waiting, 'suggested question')}. Check Yes and No, and keep the good ones.")
        self._suggestion.setVisible(bool(waiting))
        self._empty.setVisible(not self._questions)
        self._show_actions()

    def _for_chosen(
        self, text: str, change: Callable[[TriggerQuestion], TriggerQuestion | None], hint: str
    ) -> QPushButton:
        link = button(text, lambda: self._change(change, self.table.chosen_rows()), "link")
        link.setToolTip(tip(hint))
        return link

    def _suggestions(self) -> list[int]:
        return [number for number, question in enumerate(self._questions) if question.suggested]

    def _show_actions(self) -> None:
        chosen = self.table.chosen_rows()
        self._actions.setVisible(bool(chosen))
        self._keep.setVisible(not set(chosen).isdisjoint(self._suggestions()))

    def _clicked(self, number: int, column: int) -> None:
        if column == _SHOULD_COLUMN and self.table.chosen_rows() == [number]:
            attempt(self, partial(self._change, _switched, [number]))

    def _change(self, change: Callable[[TriggerQuestion], TriggerQuestion | None], numbers: list[int]) -> None:
        skill, chosen = self._session.skill, set(numbers)
        changed = (change(question) if n in chosen else question for n, question in enumerate(read_questions(skill)))
        self._session.edit(with_questions(skill, list(filter(None, changed))))

    def _reword(self, number: int, text: str) -> None:
        if text.strip():
            self._change(partial(replace, query=text.strip(), suggested=False), [number])

    def add_typed(self) -> None:
        if text := self.entry.text().strip():
            self._grow(with_more_questions(self._session.skill, [TriggerQuestion(text, self.should.isChecked())]))
        self.entry.clear()

    def _add(self, cells: str) -> None:
        titles = {draft.skill.folder.name: skill_title(draft.skill) for draft in self._session.drafts}
        self._grow(with_pasted_questions(self._session.skill, cells, self.should.isChecked(), titles))

    def _grow(self, skill: Skill) -> None:
        self._session.edit(skill)
        self._show_the_end()

    def _show_the_end(self) -> None:
        QTimer.singleShot(_UNTIL_LAID_OUT_MS, self.table, self.table.scrollToBottom)


def _kept(question: TriggerQuestion) -> TriggerQuestion:
    return replace(question, suggested=False)


def _switched(question: TriggerQuestion) -> TriggerQuestion:
    return replace(question, should_trigger=not question.should_trigger, meant_for="")


def _removed(question: TriggerQuestion) -> None:
    return None


def _cells(asked: QuestionRow, skill: str, title_of: Callable[[str], str]) -> list[Cell]:
    question, picks = asked.question, asked.picks
    colour = "muted" if question.suggested else "text"
    cells = [
        Cell(question.query, colour, editable=True),
        Cell(question.expectation, colour, hint="Click to switch, or press Space"),
    ]
    if not picks or not asked.outcome:
        return [*cells, Cell("Suggested" if question.suggested else "", "review"), Cell()]
    chosen = chosen_cell(picks, skill, asked.outcome, title_of)
    chance = " · ".join(filter(None, [picks.how_often(skill), asked.change]))
    return [*cells, chosen, Cell() if picks.problem else Cell(chance, "muted", None, chosen.hint, picks.chance(skill))]


def chosen_cell(picks: Picks, skill: str, outcome: Outcome, title_of: Callable[[str], str]) -> Cell:
    picked = title_of(name) if (name := picks.chosen(skill)) else "No skill"
    chosen = picked if outcome in (Outcome.PASS, Outcome.FAIL) else outcome.label
    return Cell(chosen, outcome=outcome, hint=f"{outcome.label}: {picks.summary(skill, title_of)}")
