"""Are the answers right? The table of tests, and the chosen one's answers side by side."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QSizePolicy, QWidget

from studio.documents.markdown.plain_lines import without_marks
from studio.evals.cases import read_cases, with_cases
from studio.evals.outcomes import NOTHING_TO_CHECK, AnswerMode, Attempt, ExpectationResult, Outcome
from studio.evals.scorecard import CaseRow, Scorecard
from studio.ui.evals.case_dialog import CaseDialog
from studio.ui.evals.table import LOOKS, Cell, ResultsTable
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row, scrolling
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import GrowingText
from studio.wording import shortened

_MOST_ROWS_SHOWN = 4


class AnswersView(QFrame):
    overruled = Signal(object)
    """The author overruled the judge. It carries a function from the run to the run with that verdict."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context = context
        self._rows: list[CaseRow] = []
        self._shown: tuple[CaseRow | None, bool] | None = None
        self._may_overrule = True
        self.table = ResultsTable(context.theme, "Answer tests")
        self.table.setAccessibleDescription("Enter edits, and Delete removes.")
        self.table.setMaximumHeight((_MOST_ROWS_SHOWN + 1) * self.table.verticalHeader().defaultSectionSize())
        edit, remove = button("Edit…", self._edit, "link"), button("Remove", self._remove, "link")
        self._actions = frame(row(edit, remove, STRETCH))
        self._detail = row(spacing=10)
        area = named(scrolling(column(self._detail, STRETCH)), "Answers")
        self.setLayout(column(self.table, self._actions, area, spacing=4, grow=area))
        self.setFocusProxy(self.table)
        self.table.entering.connect(edit.click)
        self.table.cellDoubleClicked.connect(lambda *_: edit.click())
        self.table.removing.connect(remove.click)
        self.table.itemSelectionChanged.connect(self._show_detail)
        context.theme.changed.connect(self._redraw)

    def show_scorecard(self, scorecard: Scorecard, may_overrule: bool) -> None:
        self._rows, self._may_overrule = list(scorecard.cases), may_overrule
        ways = list(AnswerMode) if any(len(tested.attempts) > 1 for tested in self._rows) else [AnswerMode.SKILLS]
        headings = ["Question", "Expectations", *(way.label for way in ways)]
        self.table.show_cells(headings, [_cells(tested, ways) for tested in self._rows])
        if self._rows and not self.table.chosen_rows():
            self.table.selectRow(0)
        self._show_detail()

    def add(self) -> None:
        CaseDialog(self, self._context, self._context.session.current).open()

    def _chosen(self) -> CaseRow | None:
        return next((self._rows[number] for number in self.table.chosen_rows() if number < len(self._rows)), None)

    def _edit(self) -> None:
        if chosen := self._chosen():
            CaseDialog(self, self._context, self._context.session.current, chosen.case, replacing=True).open()

    def _remove(self) -> None:
        session, chosen = self._context.session, set(self.table.chosen_rows())
        cases = [case for number, case in enumerate(read_cases(session.skill)) if number not in chosen]
        session.edit(with_cases(session.skill, cases))

    def _redraw(self) -> None:
        self._shown = None
        self._show_detail()

    def _show_detail(self) -> None:
        chosen = self._chosen()
        self._actions.setVisible(bool(chosen))
        if self._shown == (chosen, self._may_overrule):
            return
        self._shown = (chosen, self._may_overrule)
        clear(self._detail)
        if not chosen:
            hint = "Add a test: a question, and what you expect of the answer."
            self._detail.addWidget(label("" if self._rows else hint, "muted", wrap=True))
        elif not chosen.attempts:
            sentences = [expectation.sentence for expectation in chosen.case.to_check] or [NOTHING_TO_CHECK]
            self._detail.addWidget(_card(label("Expectations", "section"), *map(_wrapped, sentences)))
        else:
            for tried in chosen.attempts:
                self._detail.addWidget(self._attempt(chosen.case.key, tried), 1)

    def _attempt(self, key: str, tried: Attempt) -> QWidget:
        parts: list[QWidget | QLayout] = [label(tried.mode.label, "section")]
        if tried.problem or (tried.mode is AnswerMode.SKILLS and not tried.checks):
            parts.append(_wrapped(tried.summary, "strong"))
        if tried.answer:
            answer = GrowingText(f"Answer: {tried.mode.label}", lines=(1, 12), multiline=True)
            answer.setReadOnly(True)
            answer.setPlainText(without_marks(tried.answer))
            parts.append(answer)
        parts += [self._check(check, partial(self._overrule, key, tried.mode, check)) for check in tried.checks]
        parts += [_wrapped(" · ".join(tried.steps), "hint")] if tried.steps else []
        return _card(*parts)

    def _check(self, check: ExpectationResult, overrule: Callable[[Outcome | None], None]) -> QLayout:
        icon = named(label(), check.outcome.label)
        icon.setPixmap(self._context.theme.icon(*LOOKS[check.outcome]).pixmap(16))
        source = "You overruled the judge, who said: " if check.overruled else "The judge: " * check.judged
        words = column(_wrapped(check.sentence), _wrapped(source + check.evidence, "hint"), spacing=1)
        if check.judged and self._may_overrule:
            verdicts = {"Count as right": Outcome.PASS, "Count as wrong": Outcome.FAIL}
            offers = {"Use the judge’s verdict": None} if check.overruled else verdicts
            for text, verdict in offers.items():
                if verdict is not check.found:
                    link = named(button(text, partial(overrule, verdict), "link"), f"{text}: {check.sentence}")
                    words.addWidget(link, 0, Qt.AlignmentFlag.AlignLeft)
        return row(column(1, icon, STRETCH, spacing=0), words, spacing=6, grow=words)

    def _overrule(self, key: str, way: AnswerMode, check: ExpectationResult, verdict: Outcome | None) -> None:
        self.table.setFocus()  # The link that was pressed is about to go.
        self.overruled.emit(lambda run: run.with_verdict(key, way, check.sentence, verdict))


def _wrapped(text: str, role: str = "") -> QLabel:
    """A wrapping label that a long word cannot widen."""
    shown = label(shortened(text, 1000), role, wrap=True)
    policy = shown.sizePolicy()
    policy.setHorizontalPolicy(QSizePolicy.Policy.Ignored)
    shown.setSizePolicy(policy)
    return shown


def _card(*parts: QWidget | QLayout) -> QWidget:
    return frame(column(*parts, STRETCH, margins=10), "card")


def _cells(tested: CaseRow, ways: list[AnswerMode]) -> list[Cell]:
    sentences = [expectation.sentence for expectation in tested.case.to_check]
    cells = [Cell(tested.case.prompt), Cell(str(len(sentences)), "muted", hint="\n".join(sentences))]
    attempts = {tried.mode: tried for tried in tested.attempts}
    for way in ways:
        if not (tried := attempts.get(way)):
            cells.append(Cell())
        elif way is not AnswerMode.SKILLS and not tried.checks and not tried.problem:
            cells.append(Cell("Does not apply", "muted", hint="This test expects nothing of the answer itself."))
        else:
            words = " · ".join(filter(None, [tried.outcome.label, tested.change * (way is AnswerMode.SKILLS)]))
            cells.append(Cell(words, outcome=tried.outcome, hint=tried.summary))
    return cells
