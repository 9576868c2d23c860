"""Send for review: what the copy holds, and then saving it for Word or as a PDF, or printing it."""

import re
import sys
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from studio.checks.finding import Finding
from studio.errors import explained
from studio.progress import Cancelled, Progress
from studio.review.word.copies import ReviewCopy, Undecided, check_destination, held_back, prepare_copy, write_copy
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.skill.workspace import Workspace
from studio.store.files import write_file
from studio.targets import load_target
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.file_pickers import pick_new_file, show_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.review_copy.printing import draw_copy, pdf_of
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import place_of
from studio.ui.widgets.controls import button, label, status_icon
from studio.ui.widgets.layouts import STRETCH, column, row, scrolling
from studio.ui.widgets.messages import ask
from studio.ui.widgets.properties import named, with_role
from studio.wording import counted, shortened

if TYPE_CHECKING:
    from PySide6.QtPrintSupport import QPrinter

_MOST_LISTED_FINDINGS = 100
_NOT_IN_A_NAME = re.compile(r'[\\/:*?"<>|]+')


def start_sending(parent: QWidget, context: WorkspaceContext) -> None:
    def prepare(progress: Progress) -> tuple[Workspace, ReviewCopy | Undecided]:
        workspace = context.session.current_workspace()
        target = load_target(workspace.settings.target)
        progress("Looking for private content", 0, 0)
        return workspace, held_back(workspace, target) or prepare_copy(workspace, target, progress=progress)

    def show(ready: tuple[Workspace, ReviewCopy | Undecided]) -> None:
        workspace, found = ready
        if isinstance(found, ReviewCopy):
            SendDialog(parent, context, workspace, found).open()
        else:
            _show_undecided(parent, context, found)

    context.saver.after_saving(partial(run_with_progress, parent, "Getting the copy ready", prepare, show))


def _show_undecided(parent: QWidget, context: WorkspaceContext, undecided: Undecided) -> None:
    dialog, session = Dialog(parent, "Send for review", 640, 260, dismiss="Close"), context.session

    def go(skill: Skill | None, finding: Finding) -> None:
        dialog.reject()
        if not skill:
            session.open_agent("about", (finding.field or "").removeprefix("agent."))
        elif draft := session.draft_in(skill.folder):
            session.open(draft)
            session.reveal(place_of(finding, session.skill, session.path))

    rows = []
    for skill, finding in undecided[:_MOST_LISTED_FINDINGS]:
        icon = status_icon(context.theme, finding.severity, finding.severity.words)
        message = label(f"{skill_title(skill)}: {finding.message}" if skill else finding.message, wrap=True)
        rows.append(row(icon, message, button("Go there", partial(go, skill, finding), "small"), grow=message))
    why = f"{counted(len(undecided), 'thing')} to settle before reviewers see it."
    dialog.fill(label(why, wrap=True), listed := scrolling(column(*rows, STRETCH)), grow=listed)
    dialog.open()


class SendDialog(Dialog):
    def __init__(self, parent: QWidget, context: WorkspaceContext, workspace: Workspace, copy: ReviewCopy) -> None:
        super().__init__(parent, "Send for review", 680, 500)
        self._owner, self._context, self._workspace, self._copy = parent.window(), context, workspace, copy
        self.contents = named(QTreeWidget(columnCount=2), "In the copy", headerHidden=True, rootIsDecorated=False)
        with_role(self.contents, "box")
        self.contents.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.contents.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.contents.header().setStretchLastSection(False)
        self.contents.addTopLevelItems([QTreeWidgetItem(list(chapter)) for chapter in copy.contents])
        about = (
            "Reviewers get one Word document of the whole agent, and need install nothing. They change and comment "
            "on it as on any other. When it comes back, you accept or reject each change."
        )
        notes = ["What has changed since the last approval is marked."] if copy.has_marks else []
        if unticked := len(workspace.skills) - len(workspace.ticked):
            notes.append(f"It leaves out {counted(unticked, 'skill')} that you have not ticked.")
        self.fill(
            label(about, "muted", wrap=True),
            label("In the copy", "section"),
            self.contents,
            *([label(" ".join(notes), "muted", wrap=True)] if notes else []),
            grow=self.contents,
        )
        self.buttons.insertWidget(0, button("Print…", self._choose_printer))
        self.buttons.insertWidget(1, button("Save as PDF…", lambda: self._choose_file("pdf")))
        self.add_button("Save the Word copy…", lambda: self._choose_file("docx"), closes=False).setFocus()

    def _choose_file(self, suffix: str) -> None:
        title = shortened(_NOT_IN_A_NAME.sub(" ", self._copy.title), 80)
        name = f"{title} for review {date.today().isoformat()}.{suffix}"
        pick_new_file(self, "Save the copy as", name, self._save_pdf if suffix == "pdf" else self._save_for_word)

    def _save_for_word(self, path: Path) -> None:
        def finish(_: None) -> None:
            self._context.saver.rescan()  # A skill may have been given its lasting identity.
            next_step = "When a copy comes back, choose Review > Take back a reviewed copy."
            self._finish(path, f"Send it to each reviewer, or share it with them all. {next_step}")

        write = partial(write_copy, self._workspace, self._copy, path)
        run_with_progress(self, "Saving the copy", write, finish, self.show_problem, writes=True)

    def _save_pdf(self, path: Path) -> None:
        workspace, copy = self._workspace, self._copy

        def write(progress: Progress) -> None:
            check_destination(workspace, path)
            content = pdf_of(copy, progress)
            with explained(f"write {path.name}"):
                write_file(path, content)

        note = "A PDF is for reading: changes and comments come back only from the Word copy."
        run_with_progress(self, "Saving the PDF", write, lambda _: self._finish(path, note), self.show_problem, True)

    def _finish(self, path: Path, note: str) -> None:
        owner = self._owner
        self.accept()
        show = partial(show_folder, owner, path.parent)
        ask(owner, f"{path.name} is saved.\n\n{note}", {"Show the folder": show}, "Close")

    def _choose_printer(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        printer = QPrinter(QPrinter.PrinterMode.HighResolution)
        # Without a printer, only Linux's dialog opens. The others do nothing.
        if sys.platform != "linux" and printer.outputFormat() != QPrinter.OutputFormat.NativeFormat:
            self.show_problem("This computer has no printer. Choose Save as PDF instead.")
            return
        printer.setDocName(self._copy.title)
        chooser = QPrintDialog(printer, self)
        chooser.finished.connect(lambda is_accepted: self._print(printer) if is_accepted else None)
        chooser.finished.connect(chooser.deleteLater)
        QDialog.open(chooser)  # Its own `open` wants a slot by name.

    def _print(self, printer: "QPrinter") -> None:
        workspace, copy = self._workspace, self._copy

        def work(progress: Progress) -> None:
            def go_on(doing: str, done: int, total: int) -> None:
                try:
                    progress(doing, done, total)
                except Cancelled:
                    printer.abort()  # Or the pages so far would be printed.
                    raise

            if printer.outputFileName():
                check_destination(workspace, Path(printer.outputFileName()))
            draw_copy(copy, printer, go_on)

        run_with_progress(self, "Printing", work, lambda _: self.accept(), self.show_problem, writes=True)
