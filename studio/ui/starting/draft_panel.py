"""One draft in the review: its name, its description, its tables and its text."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from studio.intake.deciding import Outcome, Wording
from studio.intake.drafts import Draft
from studio.skill.names import derive_name
from studio.ui.look.layouts import STRETCH, column, frame, row
from studio.ui.look.lists import TickList
from studio.ui.look.texts import GrowingText
from studio.ui.look.theme import Theme
from studio.ui.look.widgets import label, line_edit
from studio.ui.starting.reader import Reader
from studio.ui.write.form import DESCRIPTION_LABEL
from studio.wording import counted

_TABLES = "Tables that this skill gets"
_MOST_TABLES_IN_VIEW = 2.6  # Part of a row shows that there are more.


class DraftPanel(QFrame):
    reworded = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.typed: dict[str, Wording] = {}
        self.draft_id = ""
        self.name, self._saved_as = line_edit("Name"), label(role="hint")
        self.description = GrowingText(DESCRIPTION_LABEL, lines=(2, 4))
        self.tables = TickList(_TABLES)
        self._table_box = frame(column(2, label(_TABLES, "strong"), self.tables, spacing=4))
        self.reader = Reader(theme, "What the agent will read")
        fields = row(label("Name", "strong"), STRETCH, self._saved_as), self.name, 2, label(DESCRIPTION_LABEL, "strong")
        self.setLayout(column(*fields, self.description, self._table_box, 4, self.reader, spacing=4, grow=self.reader))
        self._showing = False
        self.name.textEdited.connect(self._store)
        self.description.textChanged.connect(self._store)

    def name_of(self, draft: Draft) -> str:
        return derive_name(self.typed[draft.id].name) if draft.id in self.typed else draft.skill.name

    def show_draft(self, outcome: Outcome, draft: Draft | None) -> None:
        afresh, self.draft_id = not draft or draft.id != self.draft_id, draft.id if draft else ""
        suggested = Wording(draft.skill.name, draft.skill.description) if draft else Wording("", "")
        name, description = self.typed.get(self.draft_id, suggested)
        self.setEnabled(bool(draft))
        self._showing = True
        if name != self.name.text():
            self.name.setText(name)
        if description != self.description.text():
            self.description.setPlainText(description)
        self._showing = False
        self._hint_name()
        tables = outcome.review.tables if draft and draft.takes_tables else ()
        self.tables.show_entries(
            (
                table.id,
                f"{table.title} · {counted(table.rows, 'row')} · {table.source.path.name}",
                (table.id, self.draft_id) in outcome.plan.attached,
            )
            for table in tables
        )
        self.tables.setFixedHeight(
            int(min(len(tables), _MOST_TABLES_IN_VIEW) * (self.fontMetrics().height() + 10)) + 12
        )
        self._table_box.setVisible(bool(tables))
        self.reader.show_pages(outcome.pages.get(self.draft_id, {}), afresh)

    def _store(self) -> None:
        if not self._showing:
            self.typed[self.draft_id] = Wording(self.name.text(), self.description.text())
            self._hint_name()
            self.reworded.emit()

    def _hint_name(self) -> None:
        name = derive_name(self.name.text())
        self._saved_as.setText(f"Saved as {name}" if name and name != self.name.text() else "")
