"""The header's optional fields, and its other metadata as rows."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtWidgets import QFrame, QGridLayout, QLineEdit

from studio.checks.standard import LONGEST
from studio.skill.dates import REVIEW_BY
from studio.skill.edits import clean_value, with_field, with_metadata, with_metadata_renamed, without_field
from studio.skill.header import text_of
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import FittingArea
from studio.ui.widgets.controls import button, icon_button, label, line_edit
from studio.ui.widgets.date_field import DateField
from studio.ui.widgets.keyboard import SharedUndo
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import with_role

_DATE = f"metadata.{REVIEW_BY}"
# By place in the header: the label, an example, and the position in the grid.
_FIELDS = {
    "metadata.owner": ("Owner", "Who keeps it up to date", (0, 0)),
    "metadata.version": ("Version", "Such as 1.0", (0, 1)),
    _DATE: ("Look again by", "", (0, 2)),
    "license": ("Licence", "Who may use or share it", (1, 0)),
    "compatibility": ("Requirements", "Such as Python", (1, 1)),
    "allowed-tools": ("Approved tools", "Usually left empty", (1, 2)),
}
_MOST_ROWS, _TALLEST = 40, 230


@dataclass
class _Row:
    widget: QFrame
    key: QLineEdit
    value: QLineEdit
    stored_key: str = ""


class Details(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.fields: dict[str, QLineEdit] = {}
        self.rows: list[_Row] = []
        self._counter = label(role="hint")
        grid = QGridLayout()
        grid.setSpacing(10)
        for place, (title, example, position) in _FIELDS.items():
            field = self.fields[place] = self._field(title, example, is_date=place == _DATE)
            field.textEdited.connect(lambda _, place=place: self._store(place, _value_of(self.fields[place])))
            heading = row(label(title, "section"), STRETCH, *([self._counter] if place == "compatibility" else []))
            grid.addLayout(column(heading, field, spacing=2), *position)
        self._row_layout = column(spacing=4)
        add = button("+ Add another detail", lambda: self._add_row().key.setFocus(), "link")
        self._area = FittingArea(
            column(grid, self._row_layout, row(add, STRETCH), margins=(4, 6, 4, 0), spacing=4), _TALLEST
        )
        self.setLayout(column(self._area))
        self._session.opened.connect(lambda: self._show(afresh=True))
        self._session.changed.connect(self._show)
        self._session.finishing_input.connect(self._store_keys)
        self._show(afresh=True)

    def focus_field(self, place: str) -> None:
        others = {f"metadata.{entry.stored_key}": entry.value for entry in self.rows}
        field = (self.fields | others).get(place, self.fields["metadata.owner"])
        field.setFocus()
        self._area.ensureWidgetVisible(field)

    def _field(self, title: str, example: str, is_date: bool = False) -> QLineEdit:
        field = DateField(self._context.theme, title) if is_date else line_edit(title, example)
        SharedUndo(field)
        return field

    def _edit(self, change: Callable[[str], str], typing_in: str = "") -> None:
        session = self._session
        attempt(self, lambda: session.edit(session.skill.with_text(change(session.skill.text)), typing_in))
        self._show()

    def _store(self, place: str, typed: str) -> None:
        parent, _, key = place.partition(".")
        self._edit(lambda text: with_metadata(text, key, typed) if key else with_field(text, parent, typed), place)

    def _add_row(self, key: str = "") -> _Row:
        entry = _Row(
            QFrame(), self._field("Name of the detail", "Region"), self._field("Value of the detail", "UK"), key
        )
        remove = icon_button(self._context.theme, "close", "Remove this detail", lambda: self._remove(entry))
        entry.widget.setLayout(row(entry.key, entry.value, remove, grow=entry.value))
        entry.key.setText(key)
        entry.key.editingFinished.connect(self._store_keys)
        entry.value.textEdited.connect(lambda: self._store_row(entry))
        self.rows.append(entry)
        self._row_layout.addWidget(entry.widget)
        entry.widget.show()
        return entry

    def _store_row(self, entry: _Row) -> None:
        if entry.stored_key:
            self._store(f"metadata.{entry.stored_key}", entry.value.text())

    def _store_keys(self) -> None:
        for entry in [entry for entry in self.rows if entry.key.isModified()]:
            entry.key.setModified(False)
            attempt(self, lambda entry=entry: self._rename(entry))  # type: ignore[misc]
            entry.key.setText(entry.stored_key)

    def _rename(self, entry: _Row) -> None:
        skill, new = self._session.skill, clean_value(entry.key.text())
        if new and new != entry.stored_key:
            # A new row is stored under a spare name first, so that renaming it can refuse a name that is taken.
            old = entry.stored_key if entry.stored_key in skill.header.metadata else f"{new} (new)"
            text = skill.text if old == entry.stored_key else with_metadata(skill.text, old, "-")
            text = with_metadata_renamed(text, old, new)
            text = text if old == entry.stored_key else with_metadata(text, new, entry.value.text())
            entry.stored_key = new
            self._session.edit(skill.with_text(text))

    def _remove(self, entry: _Row) -> None:
        field = self._session.skill.header.metadata.get(entry.stored_key)
        self._drop(entry)
        if field:
            self._edit(lambda text: with_metadata(text, field.key, "") if field.value else without_field(text, field))

    def _drop(self, entry: _Row) -> None:
        self.rows.remove(entry)
        entry.widget.hide()
        entry.widget.deleteLater()

    def _show(self, _: object = None, afresh: bool = False) -> None:
        if not self._session.draft:
            return
        header = self._session.skill.header
        for place, field in self.fields.items():
            key = place.partition(".")[2]
            _set(field, text_of(header.metadata.get(key) if key else header.field(place)))
        used, most = len(header.value("compatibility")), LONGEST["compatibility"]
        with_role(self._counter, "error" if used > most else "hint").setText(f"{used} of {most}")
        self._counter.setVisible(used > most * 0.75)

        others = {key: field for key, field in header.metadata.items() if f"metadata.{key}" not in _FIELDS}
        for entry in list(self.rows):
            unfinished = not entry.stored_key or not clean_value(entry.value.text())
            if afresh or (entry.stored_key not in others and not unfinished):
                self._drop(entry)
        shown = {entry.stored_key: entry for entry in self.rows}
        for key, stored in list(others.items())[:_MOST_ROWS]:
            entry = shown.get(key) or self._add_row(key)
            entry.value.setEnabled(stored.value is not None)
            _set(entry.value, "A list or a group. Edit it under Source." if stored.value is None else stored.value)


def _value_of(field: QLineEdit) -> str:
    return field.stored if isinstance(field, DateField) else field.text()


def _set(field: QLineEdit, value: str) -> None:
    if clean_value(_value_of(field)) == clean_value(value):
        return
    if isinstance(field, DateField):
        field.show_stored(clean_value(value))
    else:
        field.setText(clean_value(value))
        field.setCursorPosition(0)
