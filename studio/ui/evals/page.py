"""The Tests tab."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QFrame, QGridLayout, QProgressBar, QPushButton

from studio.errors import StudioError
from studio.evals.files import UnreadableTestsError
from studio.evals.runs import Run, RunKind, RunStore
from studio.evals.scorecard import TITLES, Scorecard, compare_modes, confusion_matrix, out_of_date, scorecard_of
from studio.skill.draft import Draft
from studio.ui.evals import commands
from studio.ui.evals.answers import AnswersView
from studio.ui.evals.runner import Runner
from studio.ui.evals.triggers import TriggersView
from studio.ui.models.choice import ModelButton, setup_of
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label, shrinkable
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row
from studio.ui.widgets.properties import literal, named, tip, with_role
from studio.wording import shortened

_BETWEEN_REDRAWS_MS = 100


@dataclass(frozen=True)
class _Stored:
    subject: tuple[Draft, RunKind]
    run: Run | None = None
    before: Run | None = None
    remark: str = ""


class TestsPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.kind, self.runner = RunKind.TRIGGERS, Runner(self, context)
        self._reader, self._writer = Worker(self), Worker(self)
        self._stored: _Stored | None = None
        self._unreadable_file = ""
        self.picked, self.answers = TriggersView(context), AnswersView(context)
        self.summary = Summary(
            partial(commands.show_confusion, self, context), partial(commands.improve, self, context, self.runner)
        )
        self._suggest = shrinkable(button("Suggest questions", partial(commands.suggest, context, self.runner)))
        self._add = button("Add a test…", self.answers.add)
        self._run = button("Run", self._run_or_stop, "primary")
        self._doing, self._bar = label(role="hint"), named(QProgressBar(), "Progress")
        self._progress = frame(row(self._doing, self._bar, spacing=12, grow=self._bar))
        self._remark, self._origin = label(wrap=True), label(role="hint", wrap=True)
        self._open_file = button("Open the file", lambda: self._session.reveal(Place(self._unreadable_file)), "small")
        self._notice = frame(row(self._remark, self._open_file, margins=(12, 7, 8, 7), grow=self._remark), "notice")
        views = column(self.picked, self.answers, STRETCH)
        views.setStretch(0, 1000)
        views.setStretch(1, 1000)
        top = row(*self._switches(), STRETCH, self._suggest, self._add, self._run)
        report = button("Save a report…", partial(commands.save_report, self, context), "quiet")
        bottom = column(self._origin, row(ModelButton(context), STRETCH, report), spacing=4)
        parts = (top, self.summary, self._progress, self._notice, views, bottom)
        self.setLayout(column(*parts, margins=(20, 14, 20, 10), spacing=10, grow=views))
        self.setFocusProxy(self.picked)
        self._redraw = QTimer(self, singleShot=True, interval=_BETWEEN_REDRAWS_MS)
        self._redraw.timeout.connect(self._show)
        self.runner.changed.connect(self._show)
        self.runner.progressed.connect(self._show_soon)
        self.answers.overruled.connect(self._overrule)
        session = context.session
        session.opened.connect(self.picked.table.clearSelection)
        for signal in (session.opened, session.changed, session.listed, session.settings_changed):
            signal.connect(self._refresh)
        for signal in (context.model.changed, context.saver.saved, self.runner.stored):
            signal.connect(self._refresh)

    def show_kind(self, kind: RunKind) -> None:
        self._kinds.buttons()[list(TITLES).index(kind)].setChecked(True)

    def _switches(self) -> list[QPushButton]:
        group, switches = QButtonGroup(self), []
        self._kinds = group
        for kind, title in TITLES.items():
            switch = button(title)
            switch.setCheckable(True)
            switch.setChecked(kind is self.kind)
            switch.toggled.connect(partial(self._switch, kind))
            group.addButton(switch)
            switches.append(switch)
        return switches

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _switch(self, kind: RunKind, chosen: bool) -> None:
        if chosen:
            self.kind = kind
            self._refresh()

    def _run_or_stop(self) -> None:
        if self.runner.busy:
            self.runner.stop()
        else:
            self.picked.add_typed()
            compare = self.summary.compare.isChecked()
            commands.run(self, self._context, self.runner, [self.kind], [self._session.current], compare)

    def _overrule(self, change: Callable[[Run], Run]) -> None:
        if self._stored and self._stored.run:
            run = change(self._stored.run)
            self._reader.cancel()  # A reading that is under way would bring back the old verdict.
            self._receive(replace(self._stored, run=run))
            self._writer.run(lambda _: RunStore().update(run), lambda _: self._refresh(), writes=True)

    def _show_soon(self) -> None:
        if not self._redraw.isActive():
            self._redraw.start()

    def _refresh(self) -> None:
        """Shows what is known at once, and reads the stored results again."""
        if not self.isVisible() or not (draft := self._session.draft):
            return
        subject, package, setup = (draft, self.kind), self._session.package_of(draft), setup_of(self._context)
        folder = draft.saved.folder

        def read(_: object) -> _Stored:
            run, before = RunStore().last_two(folder, subject[1])
            return _Stored(subject, run, before, out_of_date(run, setup, package))

        self._show()
        self._reader.run_latest(read, self._receive, lambda error: self._receive(_Stored(subject, remark=str(error))))

    def _receive(self, stored: _Stored) -> None:
        self._stored = stored
        self._show()

    def _scorecard(self, draft: Draft) -> Scorecard:
        subject, live = (draft, self.kind), self.runner.live
        stored = self._stored if self._stored and self._stored.subject == subject else _Stored(subject)
        if draft.skill.unreadable:
            raise StudioError(draft.skill.unreadable)
        if live and (live[0], live[1].kind) == subject:
            return scorecard_of(self.kind, draft.skill, live[1])
        return replace(scorecard_of(self.kind, draft.skill, stored.run, stored.before), out_of_date=stored.remark)

    def _show(self) -> None:
        if not self.isVisible() or not (draft := self._session.draft):
            return
        busy, picking, (doing, done, total) = self.runner.busy, self.kind is RunKind.TRIGGERS, self.runner.progress
        self._run.setText("Stop" if busy else "Run")
        self._progress.setVisible(busy)
        self._doing.setText(doing)
        self._bar.setRange(0, total if done else 0)
        self._bar.setValue(done)
        scorecard, self._unreadable_file = None, ""
        try:
            scorecard = self._scorecard(draft)
            remarks = [] if busy else [scorecard.out_of_date, *scorecard.problems()[:2]]
        except StudioError as error:
            self._unreadable_file, remarks = error.path if isinstance(error, UnreadableTestsError) else "", [str(error)]
        self._remark.setText("\n".join(filter(None, remarks)))
        self._notice.setVisible(any(remarks))
        self._open_file.setVisible(bool(self._unreadable_file))
        model = self._context.model.chosen
        self._origin.setText(f"{scorecard.origin if scorecard else ''} {model.destination if model else ''}".strip())
        self._suggest.setEnabled(not busy)
        self._run.setEnabled(busy or bool(scorecard))
        self.summary.setVisible(bool(scorecard and scorecard.rows))
        for widget in (self.picked, self._suggest):
            widget.setVisible(bool(scorecard) and picking)
        for other in (self.answers, self._add):
            other.setVisible(bool(scorecard) and not picking)
        self.setFocusProxy(self.picked if picking else self.answers)
        if scorecard:
            self.summary.show_scorecard(scorecard, busy, self._session.title_of)
            if picking:
                self.picked.show_scorecard(scorecard)
            else:
                self.answers.show_scorecard(scorecard, may_overrule=not busy)


class Summary(QFrame):
    """The card above the table: the score, and the three ways of answering side by side."""

    def __init__(self, show_confusion: Callable[[], object], improve: Callable[[], object]) -> None:
        super().__init__()
        with_role(self, "card")
        self.score, self.details = label(role="hero"), label(role="hint", wrap=True)
        self._confused, self._rival = label("Most often confused with", "hint"), button("", show_confusion, "link")
        self._confused.setIndent(5)  # In line with the link's text.
        self._confusion = frame(column(self._confused, self._rival, spacing=0))
        self.improve = button("Improve the description", improve)
        self.compare = QCheckBox("Compare three ways")
        self.compare.setToolTip(tip("Also answer without the skills, and with everything pasted into the prompt"))
        self._ways = QGridLayout()
        self._ways.setHorizontalSpacing(14)
        self._ways.setVerticalSpacing(4)
        self._comparison = frame(self._ways)
        self._ways.setContentsMargins(0, 2, 0, 0)
        words = column(self.score, self.details, spacing=0)
        left = column(words, self.compare, spacing=6)
        parts = row(
            left, self._confusion, self.improve, self._comparison, margins=(14, 8, 14, 10), spacing=14, grow=left
        )
        parts.setAlignment(self._confusion, Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(parts)

    def show_scorecard(self, scorecard: Scorecard, busy: bool, title_of: Callable[[str], str]) -> None:
        picking = scorecard.kind is RunKind.TRIGGERS
        self.score.setText(scorecard.score)
        with_role(self.score, "hero" if scorecard.measured else "title")
        self.details.setText(scorecard.details)
        rival = title_of(confusion_matrix([scorecard]).most_confused_with(scorecard.skill) or "")
        self._confused.setVisible(bool(rival))
        self._rival.setText(literal(shortened(rival, 26) if rival else "Which skills are confused?"))
        self._rival.setAccessibleName(
            f"{self._confused.text()} {rival}: see which skills are confused" if rival else ""
        )
        self._confusion.setVisible(picking and bool(scorecard.measured) and not busy)
        self.improve.setVisible(picking and bool(scorecard.measured))
        self.compare.setVisible(not picking)
        for control in (self.improve, self.compare):
            control.setEnabled(not busy)
        clear(self._ways)
        totals = compare_modes(scorecard)
        self._comparison.setVisible(bool(totals))
        for down, way in enumerate(totals, 1):
            self._ways.addWidget(label(way.mode.label, "strong"), down, 0)
            for across, (name, figure) in enumerate(way.figures.items(), 1):
                if down == 1:
                    self._ways.addWidget(label(name, "section"), 0, across)
                self._ways.addWidget(named(label(figure), f"{way.mode.label}, {name}: {figure}"), down, across)
