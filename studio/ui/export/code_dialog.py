"""Skills as code for a developer."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QApplication, QComboBox, QWidget
from shiboken6 import isValid

from studio.export import Export, write_export
from studio.export.code import LANGUAGES, InlineCode, inline_code, plan_code
from studio.export.plan import ExportPlan
from studio.progress import Progress
from studio.skill.workspace import with_choices_on_disk
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.file_pickers import pick_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.export.names_notice import NamesNotice
from studio.ui.export.preconditions import confirm_losses, settled_export
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import label
from studio.ui.widgets.layouts import STRETCH, row
from studio.ui.widgets.messages import tell
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import abridged, code_box
from studio.wording import counted


class CodeDialog(Dialog):
    def __init__(self, parent: QWidget, context: WorkspaceContext) -> None:
        super().__init__(parent, "Hand on as code", 780, 600, dismiss="Close")
        self._context, self._code, self._writer = context, "", Worker(self)
        self.language = named(QComboBox(), "Language")
        for language in LANGUAGES.values():
            self.language.addItem(language.title, language.id)
        self.text, self.notes = code_box("Code", most_lines=0), label(role="muted", wrap=True)
        self.text.setPlaceholderText("Writing the code…")
        hint = (
            "For a developer who uses Microsoft Agent Framework. Copy the open skill, "
            "or save a package for each ticked one."
        )
        intro = label(hint, "muted", wrap=True), NamesNotice(context, on_change=self._generate)
        self.fill(*intro, row(self.language, STRETCH), self.text, self.notes, grow=self.text)
        self.copy = self.add_button(
            "Copy this code", lambda: QApplication.clipboard().setText(self._code), False, False
        )
        self.add_button(
            "Save as packages…", partial(pick_folder, self, "Save the packages in", self._plan), closes=False
        )
        self.language.currentIndexChanged.connect(self._generate)
        self._generate()

    def _generate(self) -> None:
        skill, language = self._context.session.skill, LANGUAGES[self.language.currentData()]
        self._show(InlineCode("", ()))
        self._writer.run_latest(
            lambda _: inline_code(with_choices_on_disk(skill), language), self._show, self.show_problem
        )

    def _show(self, code: InlineCode) -> None:
        self._code = code.text
        self.text.setPlainText(abridged(code.text))
        self.notes.setText("\n".join(code.notes))
        self.copy.setEnabled(bool(code.text))

    def _plan(self, folder: Path) -> None:
        session, language = self._context.session, LANGUAGES[self.language.currentData()]

        def work(progress: Progress) -> tuple[Export, ExportPlan, list[str]]:
            plan = plan_code(export := settled_export(session.current_workspace(), progress), language, folder)
            return export, plan, plan.losses()

        def confirm(export: Export, plan: ExportPlan, losses: list[str]) -> None:
            done = "\n\n".join(
                [f"{counted(len(export.packages), 'package')} saved in {plan.destination}.", *plan.notes]
            )
            write = partial(write_export, export, plan, ())
            confirm_losses(
                self,
                losses,
                lambda: run_with_progress(
                    self, "Saving", write, lambda _: tell(self, done), self.show_problem, writes=True
                ),
            )

        start = partial(run_with_progress, self, "Getting ready", work, lambda made: confirm(*made), self.show_problem)
        self._context.saver.after_saving(lambda: isValid(self) and start())
