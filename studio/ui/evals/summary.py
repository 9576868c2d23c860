"""The card above the table: the score, and the three ways side by side."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QGridLayout

from studio.evals.runs import RunKind
from studio.evals.scorecard import Scorecard, compare_modes, confusion_matrix
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import clear, column, frame, row
from studio.ui.widgets.properties import literal, named, tip, with_role
from studio.wording import shortened


class Summary(QFrame):
    def __init__(self, show_confusion: Callable[[], object], improve: Callable[[], object]) -> None:
        super().__init__()
        with_role(self, "card")
        self.score, self.details = label(role="hero"), label(role="hint", wrap=True)
        self._confused, self._rival = label(role="hint"), button("", show_confusion, "link")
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

    def show_scorecard(self, scorecard: Scorecard, busy: bool) -> None:
        picking = scorecard.kind is RunKind.TRIGGERS
        self.score.setText(scorecard.score)
        with_role(self.score, "hero" if scorecard.measured else "title")
        self.details.setText(scorecard.details)
        rival = confusion_matrix([scorecard]).most_confused_with(scorecard.skill)
        self._confused.setText("Most often confused with" if rival else "Confused with no other skill")
        self._rival.setText(literal(shortened(rival, 26) if rival else "See all skills"))
        self._rival.setAccessibleName(f"{self._confused.text()} {rival or ''}: see which skills are confused")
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
