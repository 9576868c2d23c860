"""Links on the page: the small bar under the one that the cursor is in, and the dialog that edits one."""

from collections.abc import Callable
from urllib.parse import unquote

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from studio.documents.markdown.formatting import web_address
from studio.documents.markdown.page_editing import link_at
from studio.errors import StudioError
from studio.ui.dialogs.base import Dialog
from studio.ui.editor.page_editor import PageEditor
from studio.ui.widgets.controls import button, captioned, label, line_edit
from studio.ui.widgets.layouts import row
from studio.ui.widgets.properties import with_role
from studio.wording import shortened


class LinkBar(QFrame):
    def __init__(self, editor: PageEditor, change: Callable[[], object]) -> None:
        super().__init__(editor.viewport())
        self._editor, self._address = editor, ""
        self.where = label(role="hint")
        buttons = [
            button("Open", lambda: editor.link_opened.emit(self._address), "link"),
            button("Change", change, "link"),
            button("Remove the link", self._remove, "link"),
        ]
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Ctrl+Enter opens it, and Ctrl+K changes it.
        self.setLayout(row(self.where, 4, *buttons, margins=(10, 2, 6, 2), spacing=4))
        with_role(self, "floating").setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()
        editor.moved.connect(self._follow)
        editor.typed.connect(self.hide)

    def _follow(self) -> None:
        editor, (start, end) = self._editor, self._editor.carets()
        link = link_at(editor.page, start) if start == end else None
        self.setVisible(is_inside := bool(link and link[1] < start < link[2]))
        if link and is_inside:
            self._address = link[0].address
            self.where.setText(shortened(unquote(self._address), 44))
            self.adjustSize()
            cursor, room = editor.cursorRect(), editor.viewport().rect()
            below = cursor.bottom() + 4 + self.height() < room.height()
            left = max(min(cursor.left() - 40, room.width() - self.width() - 8), 0)
            self.move(left, cursor.bottom() + 4 if below else cursor.top() - 4 - self.height())

    def _remove(self) -> None:
        self._editor.select_link()
        self._editor.set_link("", self._editor.selected_words())


def edit_link(parent: QWidget, words: str, address: str | None, done: Callable[[str, str], object]) -> None:
    """Asks for a link's address and words, and gives them to `done`. An existing link may lose its address."""
    dialog = Dialog(parent, "Link to a web page" if address is None else "Change the link", 460)
    words_field, address_field = line_edit("Words to show", text=words), line_edit("Address", text=address or "")
    hint = label("An agent can quote the address, but most cannot open it.", "hint", wrap=True)
    dialog.fill(captioned("Address", address_field, hint), captioned("Words to show", words_field))

    def accept() -> None:
        if not (typed := address_field.text().strip()):
            raise StudioError("Give the address.")
        is_in_skill = (
            address is not None and ":" not in address and typed.partition("/")[0] == address.partition("/")[0]
        )
        kept = typed == address or typed.startswith("#") or is_in_skill
        done(typed if kept else web_address(typed), words_field.text().strip() or typed)

    if address is not None:
        dialog.add_button("Remove the link", lambda: done("", words), primary=False)
    dialog.add_button("Add the link" if address is None else "Change the link", accept)
    address_field.selectAll()
    dialog.open()
