"""The top of a skill's page: its name, and a card for the rest. Each field edits its own span."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from studio.checks.standard import LONGEST
from studio.errors import StudioError
from studio.skill.edits import clean_value, with_field
from studio.skill.lifecycle import renamed
from studio.skill.names import derive_name
from studio.skill.titles import in_words
from studio.ui.editor.spelling_marks import SpellingMarks
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.controls import button, label, line_edit
from studio.ui.widgets.keyboard import SharedUndo
from studio.ui.widgets.layouts import column, frame, row
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.text_boxes import GrowingText

if TYPE_CHECKING:
    from studio.ui.editor.details import Details

DESCRIPTION_LABEL = "What does it do, and when should the agent use it?"
_WRITTEN = 2_000
"""Characters from which a skill is no longer offered a draft on its page."""


class HeaderForm(QFrame):
    finished = Signal()
    """Enter was pressed in the last field."""

    def __init__(self, context: WorkspaceContext, suggest: Callable[[], object], draft: Callable[[], object]) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.name = line_edit("Name", "The skill’s name")
        self.name_hint = label(role="hint")
        self.name_hint.setMinimumWidth(1)  # A long name must not widen the window.
        self.description = GrowingText(
            DESCRIPTION_LABEL, "Answers questions about … Use when someone asks …", lines=(1, 16)
        )
        self.counter = label(role="hint")
        self._details = LazyPage(self._build_details)
        self._details.hide()
        self.more = button("More details", lambda: self.show_details(self._details.isHidden()), "link")
        self.more.setToolTip("Owner, version, licence and requirements")
        suggesting = named(button("Suggest", suggest, "link"), "Suggest a description")
        asking = label("When the agent should use it", "hint", wrap=True)
        top = row(asking, self.counter, suggesting, self.more, margins=(4, 0, 0, 0), spacing=6, grow=asking)
        card = frame(column(top, self.description, self._details, margins=(8, 6, 8, 4), spacing=0), "summary")
        with_role(self.name, "page_title")
        with_role(self.description, "bare").setToolTip(DESCRIPTION_LABEL)
        self._name_label = label("Short name", "hint")
        self._name_label.hide()
        self._draft = button("Draft it for me", draft, "link")
        title = row(self._name_label, self.name, self._draft, grow=self.name)
        self.setLayout(column(title, self.name_hint, 4, card, spacing=2))
        for field in (self.name, self.description):
            SharedUndo(field)
        SpellingMarks(context, self.description, partial(self.description.show_layer, "spelling"))
        self._showing = False
        self._stored_name = ""
        self.name.textEdited.connect(self._hint_name)
        self.name.editingFinished.connect(self._store_name)
        self.name.returnPressed.connect(self.description.setFocus)
        self.description.textChanged.connect(lambda: attempt(self, self._store_description))
        self.description.submitted.connect(self.finished)
        self._session.finishing_input.connect(self._store_name)
        self._session.opened.connect(lambda: self._show(afresh=True))
        self._session.changed.connect(lambda draft: self._show() if draft is self._session.draft else None)
        self._show(afresh=True)

    def _build_details(self) -> "Details":
        from studio.ui.editor.details import Details

        return Details(self._context)

    def show_details(self, shown: bool) -> None:
        self._details.setVisible(shown)
        self.more.setText("Fewer details" if shown else "More details")

    def focus_field(self, field: str) -> None:
        if field in ("name", "description"):
            (self.name if field == "name" else self.description).setFocus()
        else:
            self.show_details(True)
            self._details.content().focus_field(field)

    def _show(self, afresh: bool = False) -> None:
        if not self._session.draft:
            return
        header = self._session.skill.header
        self.setEnabled(header.editable and not self._session.skill.unreadable)
        name, description = header.value("name"), clean_value(header.value("description"))
        if afresh or name != self._stored_name:
            self._stored_name = name
            if afresh or derive_name(self.name.text()) != name:
                self._show_name()
            self._hint_name()
        if afresh or clean_value(self.description.text()) != description:
            self._showing = True
            self.description.setPlainText(description)
            self._showing = False
        self._draft.setVisible(len(self._session.skill.text) < _WRITTEN)
        self.counter.setText(f"{len(description):,} of {LONGEST['description']:,}")
        self.counter.setVisible(len(description) > LONGEST["description"] * 0.75)
        with_role(self.counter, "error" if len(description) > LONGEST["description"] else "hint")

    def put_under_title(self, is_under: bool) -> None:
        """The name is the page's title, unless the instructions open with one of their own."""
        self._name_label.setVisible(is_under)
        with_role(self.name, "subtitle" if is_under else "page_title")
        self._show_name()

    def _show_name(self) -> None:
        """A name that breaks the rules is shown as it is, so that it can be seen and mended."""
        name = self._stored_name
        self.name.setText(in_words(name) if self._name_label.isHidden() and derive_name(name) == name else name)
        self.name.setCursorPosition(0)  # In a narrow page, its start is what shows.

    def _hint_name(self) -> None:
        name = derive_name(self.name.text()) if self.name.isModified() else self._stored_name
        hint = f"Saved as {name}" if name else "Needs a letter from a to z, or a digit"
        with_role(self.name_hint, "hint").setText(
            hint if self.isEnabled() else "The details cannot be read. See below."
        )
        self.name_hint.setVisible(self.name.isModified() or not name or not self.isEnabled())

    def _store_name(self) -> None:
        if not self.name.isModified() or not self._session.draft:
            return
        self.name.setModified(False)
        try:
            self._session.edit(renamed(self._session.skill, self.name.text()))
        except StudioError as error:
            self._show_name()
            with_role(self.name_hint, "error").setText(str(error))
            self.name_hint.show()

    def _store_description(self) -> None:
        if not self._showing:
            skill = self._session.skill
            self._session.edit(
                skill.with_text(with_field(skill.text, "description", self.description.text())), "description"
            )
