"""What to do with an export once it is written."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from studio.export import Export
from studio.export.plan import Plan
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.system import show_folder
from studio.ui.look.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.look.widgets import label
from studio.wording import counted


class UploadSteps(Dialog):
    def __init__(self, parent: QWidget, export: Export, plan: Plan) -> None:
        super().__init__(parent, "Exported, and read back to be sure", 660, 520, dismiss="Close")
        target = export.target
        where = label(f"{counted(len(export.packages), 'skill')} saved in {plan.destination}", "muted", wrap=True)

        def listed(marker: str, text: str) -> QWidget:
            words = label(text, wrap=True)
            words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            return frame(row(column(label(marker, "muted"), STRETCH), words, grow=words))

        steps = [listed(f"{number}.", step) for number, step in enumerate(target.upload_steps, 1)]
        needs = (
            [label("Good to know", "strong"), *(listed("•", need) for need in target.before_upload)]
            if target.before_upload
            else []
        )
        source = label(f"Limits as of {target.checked}. For the latest, see {target.source}", "hint", wrap=True)
        notes = [label(note, wrap=True) for note in plan.notes]
        body = scrolling(column(*notes, label("What to do next", "strong"), *steps, 6, *needs, 6, source, STRETCH))
        self.fill(where, body, grow=body)
        self.add_button("Show the folder", lambda: show_folder(plan.destination), closes=False)
