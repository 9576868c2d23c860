"""Keeps a message from the chat as a test."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from studio.agent.steps import LOAD, Reply
from studio.evals.questions import TriggerQuestion, with_more_questions
from studio.evals.rows import with_answer
from studio.skill.draft import Draft
from studio.skill.titles import skill_title
from studio.ui.dialogs.base import Dialog
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import captioned, label, line_edit
from studio.ui.widgets.properties import named
from studio.wording import shortened


class KeepDialog(Dialog):
    kept = Signal(str)
    """Says where the test now is."""

    def __init__(self, parent: QWidget, context: WorkspaceContext, message: str, reply: Reply) -> None:
        super().__init__(parent, "Keep as a test")
        self._context, self._message = context, message
        session = context.session
        loaded = next((step.skill for step in reply.steps if step.tool == LOAD and step.succeeded), None)
        self._choices: list[Draft | None] = [*session.drafts, None]
        self._loaded = next((draft for draft in session.drafts if draft.skill.folder.name == loaded), None)
        self._otherwise = self._loaded or session.current
        self.skill = named(QComboBox(), "Which skill should it use?")
        self.skill.addItems([skill_title(draft.skill) if draft else "No skill" for draft in self._choices])
        missed = reply.evidence.missed
        likely = (session.draft_named(missed.skill) if missed else None) or self._loaded
        self.skill.setCurrentIndex(self._choices.index(likely))
        self.answer = line_edit("Correct answer", "Such as 5 days")
        self._hint = label(role="hint", wrap=True)
        question = label(f"“{shortened(message, 300)}”", wrap=True)
        skill, answer = captioned("Which skill should it use?", self.skill), captioned("Correct answer", self.answer)
        self.fill(question, skill, answer, self._hint)
        self.add_button("Keep", self._keep)
        self.skill.currentIndexChanged.connect(self._explain)
        self._explain()

    @property
    def _subject(self) -> tuple[Draft, bool]:
        """Whose test it becomes, and whether that skill should be used."""
        chosen = self._choices[self.skill.currentIndex()]
        return chosen or self._otherwise, bool(chosen)

    def _explain(self) -> None:
        draft, should = self._subject
        self.answer.setEnabled(should)
        unused = f"It is kept as a question that should not use {skill_title(draft.skill)}."
        self._hint.setText("Without one, the test only checks that the skill is picked." if should else unused)

    def _keep(self) -> None:
        draft, should = self._subject
        skill = with_more_questions(draft.skill, [TriggerQuestion(self._message, should)])
        if should and (answer := self.answer.text().strip()):
            skill = with_answer(skill, self._message, answer)
        self._context.session.edit(skill, draft=draft)
        self.kept.emit(f"The question is now among the tests of {skill_title(draft.skill)}.")
