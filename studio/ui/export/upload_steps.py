"""After an export: what to do at the host, the agent's details to paste there, and the word that it is uploaded."""

from collections.abc import Iterator

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QLabel, QLayout, QPushButton, QWidget

from studio.export.plan import CHANGE_NOTE, ExportPlan
from studio.export.steps import DETAILS_FILE, PastedDetail, UploadStep, pasted_details, upload_steps
from studio.releases.live import Release, record_release
from studio.releases.uploads import Uploads
from studio.ui.dialogs.base import LargeDialog
from studio.ui.dialogs.file_pickers import show_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import Fold
from studio.ui.widgets.controls import button, label, line_edit, web_link
from studio.ui.widgets.layouts import STRETCH, Item, column, frame, row, scrolling
from studio.ui.widgets.properties import named, tip
from studio.ui.widgets.text_boxes import GrowingText
from studio.wording import counted, folder_trail

_COPIED_FOR_MS = 1500


class UploadSteps(LargeDialog):
    def __init__(
        self, parent: QWidget, context: WorkspaceContext, plan: ExportPlan, uploads: Uploads, problem: str
    ) -> None:
        """`problem` says why the export cannot be recorded as uploaded, if it cannot."""
        details, note = pasted_details(uploads), plan.outputs.get(CHANGE_NOTE)
        beside = (
            [*_details(details, bool(uploads.live)), *_change_note(note.decode() if isinstance(note, bytes) else "")]
            if not uploads.is_up_to_date
            else []
        )
        size = (680, 200) if uploads.is_up_to_date else (1040 if beside else 760, 680)
        super().__init__(parent, "Exported", *size)
        self._context, self._target = context, uploads.target
        self.dismiss_button.setText("Close")
        way = folder_trail(plan.destination)
        where = label(f"{counted(len(uploads.snapshot.skills), 'skill')} saved in {way}", "muted", wrap=True)
        where.setToolTip(tip(str(plan.destination)))
        body = row(scrolling(column(*self._steps(uploads, plan), STRETCH, margins=(0, 0, 8, 0))), spacing=16)
        if beside:
            body.addWidget(frame(column(scrolling(column(*beside, STRETCH, margins=14)), margins=1), "summary"))
        self.note = line_edit("Note for this release", "A note for this release, if you like")
        self._record = button("I have uploaded it", self._release)
        self._recorded = label(
            "Once it is live, say so. The next export then tells you only what to change.", wrap=True
        )
        last = frame(row(self._recorded, self.note, self._record, margins=10, grow=self._recorded), "card")
        self.note.setFixedWidth(260)
        self.fill(where, body, last, grow=body)
        last.setVisible(not uploads.is_up_to_date and not problem)
        self.show_problem(problem)
        show = self.add_button("Show the folder", lambda: show_folder(self, plan.destination), closes=False)
        show.setDefault(False)  # Enter in the note records the release.
        show.setFocus()
        self.note.returnPressed.connect(self._record.click)

    def _steps(self, uploads: Uploads, plan: ExportPlan) -> Iterator[Item]:
        target, steps = uploads.target, upload_steps(uploads)
        if uploads.live:
            yield _selectable(" ".join(uploads.summary), "strong")
        yield from map(_selectable, plan.notes)
        if not steps:
            return
        yield label("What to do next", "section")
        yield from (_listed(f"{number}.", step) for number, step in enumerate(steps, 1))
        yield _selectable(target.untried, "hint")
        needs = frame(column(*(_listed("•", UploadStep(need)) for need in target.before_upload), spacing=4))
        fold = Fold(self._context.theme, "What can stand in the way", needs, "fold")
        fold.set_open(not uploads.live)
        yield fold
        yield row(web_link(f"The host’s own rules, as of {target.checked}", target.source), STRETCH)

    def _release(self) -> None:
        session, note = self._context.session, self.note.text()

        def record() -> None:
            run_with_progress(
                self,
                "Recording the release",
                lambda progress: record_release(session.current_workspace(), self._target.id, note, progress),
                self._released,
                self.show_problem,
                writes=True,
            )

        self._context.saver.after_saving(record)

    def _released(self, release: Release) -> None:
        self._recorded.setText(
            f"Recorded as release {release.number}. You find it on the agent’s page, under Releases."
        )
        self.note.hide()
        self._record.hide()
        self.dismiss_button.setFocus()
        self._context.saver.rescan()  # Skills may have been given their identities.


def _selectable(text: str, role: str = "") -> QLabel:
    words = label(text, role, wrap=True)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return words


def _listed(marker: str, step: UploadStep) -> QWidget:
    words = column(*([_selectable(step.title, "strong")] if step.title else []), _selectable(step.text), spacing=1)
    return frame(row(column(label(marker, "muted"), STRETCH), words, grow=words))


def _details(details: list[PastedDetail], is_update: bool) -> Iterator[Item]:
    """After a release, only those that have changed."""
    if shown := [detail for detail in details if detail.has_changed or not is_update]:
        yield label("To paste into the agent", "section")
    for detail in shown:
        yield label(detail.title + (": changed since the release" if is_update else ""), "strong")
        for number, text in enumerate(detail.texts, 1):
            yield _to_copy(detail.title + (f" {number}" if len(detail.texts) > 1 else ""), text, 5)
        if not detail.texts:
            yield label("It is empty now. Delete the old text.", wrap=True)
    if shown:
        yield label(f"All of the agent’s details are also in {DETAILS_FILE}, beside the zips.", "hint", wrap=True)
        yield 6


def _change_note(note: str) -> Iterator[Item]:
    if note:
        yield label("Change note", "section")
        yield _to_copy("Change note", note.strip(), 22)


def _to_copy(name: str, text: str, most_lines: int) -> QLayout:
    box = GrowingText(name, lines=(1, most_lines), multiline=True)
    box.setReadOnly(True)
    box.setPlainText(text)

    def copy() -> None:
        QApplication.clipboard().setText(text)
        copier.setText("Copied")
        QTimer.singleShot(_COPIED_FOR_MS, copier, lambda: copier.setText("Copy"))

    copier: QPushButton = named(button("Copied", copy, "small"), f"Copy {name.lower()}")
    copier.setFixedWidth(copier.sizeHint().width() + 8)
    copier.setText("Copy")
    return row(box, column(copier, STRETCH), grow=box)
