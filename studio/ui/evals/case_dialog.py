"""Writes one answer test."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFrame, QWidget

from studio.agent.attachments import Attachment, read_attachment
from studio.errors import StudioError
from studio.evals.cases import Case, Expectation, ExpectationKind, with_case
from studio.skill.draft import Draft
from studio.ui.dialogs.base import LargeDialog
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import button, captioned, icon_button, label, line_edit
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row, scrolling
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import GrowingText
from studio.wording import shortened

_EXAMPLES = {
    ExpectationKind.CONTAINS: "5 days",
    ExpectationKind.LACKS: "guaranteed",
    ExpectationKind.FIGURE: "1,500",
    ExpectationKind.JUDGED: "It says who to ask",
}
_BLANK = Case("")


class _ExpectationRow(QFrame):
    def __init__(self, context: WorkspaceContext, draft: Draft, start: Expectation) -> None:
        super().__init__()
        self._context, self._draft, self._start = context, draft, start
        self.kind = named(QComboBox(), "Kind of expectation")
        self.kind.addItems([kind.value for kind in ExpectationKind])
        self.kind.setCurrentIndex(list(ExpectationKind).index(start.kind))
        self.text = line_edit("What is expected", text=start.text if start.kind.about_the_answer else "")
        self.text.setCursorPosition(0)
        self.choice = named(QComboBox(), "Which one", minimumContentsLength=10)
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.remove = icon_button(context.theme, "close", "Remove this expectation", self._remove)
        value = frame(row(self.text, self.choice))
        self.setLayout(row(self.kind, value, self.remove, grow=value))
        self.kind.currentIndexChanged.connect(self._offer)
        self._offer()

    @property
    def _kind(self) -> ExpectationKind:
        return list(ExpectationKind)[self.kind.currentIndex()]

    @property
    def expectation(self) -> Expectation | None:
        """The row's expectation: the original unless that was changed, so that what other tools put in it stays."""
        kind = self._kind
        if kind is ExpectationKind.DOES_NOT_KNOW and not self.isHidden():
            return self._start if kind is self._start.kind else Expectation(kind)
        text = self.text.text() if kind.about_the_answer else self.choice.currentText()
        if self.isHidden() or not text.strip():
            return None
        return self._start if Expectation(kind, text) == self._start else Expectation(kind, text.strip())

    def _offer(self) -> None:
        kind, session = self._kind, self._context.session
        self.text.setVisible(kind in _EXAMPLES)
        self.choice.setVisible(not kind.about_the_answer)
        self.text.setPlaceholderText(f"For example: {_EXAMPLES.get(kind)}")
        own = session.package_of(self._draft)
        if kind in (ExpectationKind.READ, ExpectationKind.RAN):
            types = session.target.script_types
            names = [file.path for file in own.companions if (file.suffix in types) == (kind is ExpectationKind.RAN)]
        else:
            others = [draft.skill.folder.name for draft in session.drafts if draft is not self._draft]
            names = [own.name, *others] if kind is ExpectationKind.LOADED else [*others, own.name]
        self.choice.clear()
        self.choice.addItems(list(dict.fromkeys([self._start.text] * (kind is self._start.kind) + names)))
        self.choice.setPlaceholderText("This skill has none")

    def _remove(self) -> None:
        self.focusNextChild()
        self.hide()


class CaseDialog(LargeDialog):
    def __init__(
        self, parent: QWidget, context: WorkspaceContext, draft: Draft, case: Case = _BLANK, replacing: bool = False
    ) -> None:
        super().__init__(parent, f"{'Edit an' if replacing else 'New'} answer test", 680, 520)
        self._context, self._draft, self._case, self._replacing = context, draft, case, replacing
        self._files: list[str | Attachment] = list(case.files)
        self._rows: list[_ExpectationRow] = []
        self.question = GrowingText("Question", "Ask as one of your colleagues would…", multiline=True)
        self.question.setPlainText(case.prompt)
        self.ideal = GrowingText(
            "A good answer", "Optional. With no expectations, a model judges by this.", (1, 3), True
        )
        self.ideal.setPlainText(case.expected_output)
        self._attached, self._expectations = column(spacing=0), column(spacing=6)
        attach = button("Attach a file…", partial(pick_files, self, "Files for the question", self._attach), "link")
        more = button("Add an expectation", lambda: self._add_row().kind.setFocus(), "link")
        area = scrolling(column(self._expectations, row(more, STRETCH), STRETCH, spacing=4))
        self.fill(
            captioned("Question", self.question, self._attached, row(attach, STRETCH)),
            expected := captioned("What you expect", area),
            captioned("A good answer", self.ideal),
            grow=expected,
        )
        self.add_button("Save", self._save)
        for expectation in case.expectations or [Expectation(ExpectationKind.CONTAINS, "")]:
            self._add_row(expectation)
        self._show_files()
        for typed_in in (self.question, self.ideal):
            typed_in.textChanged.connect(self.touch)
        self.question.setFocus()

    def _add_row(self, start: Expectation | None = None) -> _ExpectationRow:
        added = _ExpectationRow(self._context, self._draft, start or Expectation(ExpectationKind.CONTAINS, ""))
        added.text.textChanged.connect(self.touch)
        self._rows.append(added)
        self._expectations.addWidget(added)
        added.show()
        return added

    def _attach(self, paths: list[Path]) -> None:
        def add(attachments: list[Attachment]) -> None:
            self._files += attachments
            self._show_files()

        run_with_progress(self, "Reading", lambda progress: list(map(read_attachment, paths)), add)

    def _detach(self, file: str | Attachment) -> None:
        self._files.remove(file)
        self._show_files()

    def _show_files(self) -> None:
        clear(self._attached)
        for file in self._files:
            name = file if isinstance(file, str) else file.name
            remove = icon_button(self._context.theme, "close", f"Remove {name}", partial(self._detach, file))
            self._attached.addLayout(row(label(shortened(name, 70), "muted"), remove, STRETCH))

    def _save(self) -> None:
        case = replace(
            self._case,
            prompt=self.question.text(),
            expectations=tuple(filter(None, (added.expectation for added in self._rows))),
            files=tuple(file for file in self._files if isinstance(file, str)),
            expected_output=self.ideal.text(),
        )
        if not case.prompt.strip():
            raise StudioError("Type the question.")
        if not case.to_check:
            raise StudioError("Say what you expect of the answer.")
        new_files = [file for file in self._files if isinstance(file, Attachment)]
        edited = with_case(self._draft.skill, case, new_files, self._case if self._replacing else None)
        self._context.session.edit(edited, draft=self._draft)
