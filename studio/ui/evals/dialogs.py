"""What the results lead to: which skills are confused, and other descriptions."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QHeaderView, QWidget

from studio.errors import StudioError
from studio.evals.outcomes import passing_if
from studio.evals.questions import TriggerQuestion
from studio.evals.scorecard import MEANT_FOR_ANOTHER, Scorecard, confusion_matrix
from studio.skill.draft import Draft
from studio.skill.edits import with_field
from studio.ui.dialogs.base import Dialog
from studio.ui.evals.table import Cell, ResultsTable
from studio.ui.evals.triggers import chosen_cell
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import label
from studio.ui.widgets.diff_html import differences_html
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.messages import tell
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import RichText
from studio.wording import counted, listed_titles

if TYPE_CHECKING:
    from studio.evals.description_search import DescriptionComparison, DescriptionTrial


def show_confusion(parent: QWidget, context: WorkspaceContext, scorecards: Sequence[Scorecard]) -> None:
    confusion, title = confusion_matrix(scorecards), cache(context.session.title_of)

    def cell(meant: str, chosen: str) -> Cell:
        if not (count := confusion.counts[meant, chosen]):
            return Cell()
        hint = f"{counted(count, 'question')} meant for {title(meant) or 'something else'}"
        hint += f" went to {title(chosen) or 'no skill'}."
        return Cell(str(count), outcome=passing_if(meant == chosen), hint=hint, shade=confusion.share(meant, chosen))

    table = ResultsTable(context.theme, "Questions by the skill meant and the skill chosen")
    table.setSelectionMode(ResultsTable.SelectionMode.NoSelection)
    table.show_cells(
        ["Meant for", *(title(name) or "No skill" for name in confusion.chosen)],
        [[Cell(title(m) or MEANT_FOR_ANOTHER), *map(partial(cell, m), confusion.chosen)] for m in confusion.meant],
    )
    table.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
    notes = {
        "Each row holds the questions meant for a skill, and each column the skill that the agent chose.": True,
        f"Out of date for {listed_titles([title(s.skill) for s in scorecards if s.out_of_date])}.": any(
            s.out_of_date for s in scorecards
        ),
        f"Not run for {listed_titles([title(s.skill) for s in scorecards if not s.measured])}.": not all(
            s.measured for s in scorecards
        ),
    }
    size = min(260 + 130 * len(confusion.chosen), 1200), min(190 + table.sizeHint().height(), 680)
    dialog = Dialog(parent, "Which skills are confused?", *size, dismiss="Close")
    dialog.fill(label(" ".join(note for note, applies in notes.items() if applies), "muted", wrap=True), table, STRETCH)
    dialog.open()


def show_improvement(
    parent: QWidget, context: WorkspaceContext, draft: Draft, improvement: "DescriptionComparison"
) -> None:
    if improvement.rewrites:
        _RewritesDialog(parent, context, draft, improvement).open()
    else:
        tell(parent, improvement.summary)


class _RewritesDialog(Dialog):
    def __init__(
        self, parent: QWidget, context: WorkspaceContext, draft: Draft, improvement: "DescriptionComparison"
    ) -> None:
        super().__init__(
            parent,
            "A better description" if improvement.gained else "No better description",
            780,
            560,
            dismiss="Keep mine",
        )
        self._context, self._draft, self._improvement = context, draft, improvement
        held = improvement.held_back
        self._choice = named(QComboBox(), "Rewrite")
        self._choice.addItems(
            [f"Rewrite {n}: {t.passes(held)} of {len(held)} as expected" for n, t in enumerate(improvement.rewrites, 1)]
        )
        now = label(f"Your description: {improvement.now.passes(held)} of {len(held)}", "muted")
        self._texts = RichText(context.theme, "Before and after", fit=True)
        self._table = ResultsTable(context.theme, "Held-back questions, before and after")
        results = column(label("Questions held back from the writer", "section"), self._table, STRETCH, spacing=2)
        check = label(
            "Read it first: a model wrote it, and it may promise what the skill cannot do.", "hint", wrap=True
        )
        summary = label(improvement.summary, wrap=True)
        self.fill(summary, row(self._choice, now, STRETCH, spacing=12), self._texts, check, results, grow=results)
        self.add_button("Use this description", self._use, primary=improvement.gained)
        self._choice.currentIndexChanged.connect(self._show)
        self._show()

    @property
    def _chosen(self) -> "DescriptionTrial":
        return self._improvement.rewrites[self._choice.currentIndex()]

    def _show(self) -> None:
        now = self._improvement.now
        self._texts.show_html(differences_html(now.description, self._chosen.description))

        def result(trial: "DescriptionTrial", asked: TriggerQuestion) -> Cell:
            picks, outcome = trial.picks[asked.query], trial.outcome(asked)
            return chosen_cell(picks, trial.skill, outcome, self._context.session.title_of)

        rows = [
            [Cell(q.query), Cell("Yes" if q.should_trigger else "No"), result(now, q), result(self._chosen, q)]
            for q in self._improvement.held_back
        ]
        self._table.show_cells(["Question", "Should use it", "Before", "After"], rows)

    def _use(self) -> None:
        skill = self._draft.skill
        if skill.description != self._improvement.now.description:
            raise StudioError("You have changed the description since this was measured, so it was left as it is.")
        edited = skill.with_text(with_field(skill.text, "description", self._chosen.description))
        self._context.session.edit(edited, draft=self._draft)
