"""Adds cutting, copying, pasting and dragging to the page: cells, addresses, HTML and plain words."""

import re
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragLeaveEvent, QDropEvent

from studio.documents.cell_ranges import formatted_cells, pasted_cells
from studio.documents.clipboard import copied_forms, markdown_in, pasted_text, shown_text
from studio.documents.markdown import page_clipboard
from studio.documents.markdown import page_editing as editing
from studio.documents.markdown.edit import Edit
from studio.documents.markdown.formatted_text import Caret
from studio.documents.markdown.formatting import insert_block
from studio.documents.markdown.page_blocks import BlockKind, read_blocks
from studio.documents.markdown.runs import plain_runs
from studio.progress import give_way
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.editor.markdown_editor import NO_PICTURES, local_files
from studio.ui.editor.page_editor import PageEditor
from studio.ui.widgets.messages import attempt, tell

_OWN_MARKDOWN = "application/x-skill-studio-markdown"
_ADDRESS = re.compile(r"https?://\S+")
_LONGEST_PASTED_AS_BLOCKS = 40_000


class PageWithClipboard(PageEditor):
    files_pasted = Signal(list)

    def cut(self) -> None:
        if self.textCursor().hasSelection():
            self.copy()
            if not self.tables.remove_selected():
                self._edit(partial(editing.delete, self.page))

    def createMimeDataFromSelection(self) -> QMimeData:
        markdown, html, plain = copied_forms(self.page, *self.carets())
        data = QMimeData()
        data.setText(plain)
        data.setHtml(html)
        data.setData(_OWN_MARKDOWN, markdown.encode(errors="replace"))
        return data

    def canInsertFromMimeData(self, source: QMimeData) -> bool:
        """Dropped files are left to the window."""
        return not local_files(source) and (source.hasText() or source.hasHtml())

    def insertFromMimeData(self, source: QMimeData) -> None:
        if files := local_files(source):
            self.files_pasted.emit(files)
        elif source.hasImage() and not source.text():
            tell(self, NO_PICTURES)
        else:
            attempt(self, partial(self._paste, source))

    def _paste(self, source: QMimeData) -> None:
        plain, html, block = source.text(), source.html(), self.block
        own = bytes(source.data(_OWN_MARKDOWN).data()).decode(errors="replace")
        if block.cell and ("\t" in plain or "<table" in html.lower()):
            cells = pasted_cells(plain, html)
            if len(cells) > 1 or len(cells[0]) > 1:
                return self.tables.paste(cells, own, formatted_cells(cells, html))
        if not own and self._is_much(plain):
            return self._convert_much(lambda: markdown_in(html, plain) or _escaped(shown_text(html, plain)))
        markdown = own or (markdown_in(html, plain) if block.is_prose else "")
        words = self.selected_words()
        if words and block.is_prose and _ADDRESS.fullmatch(plain.strip()) and not _ADDRESS.match(words):
            return self.set_link(plain.strip(), words)
        if not markdown or not block.is_prose:
            plain = shown_text(html, plain)
            return self.paste_text(plain.strip("\r\n") if html and block.is_prose else plain)
        if len(markdown) > _LONGEST_PASTED_AS_BLOCKS and not block.cell:
            return self._paste_much(markdown)
        self.tables.complete_row()
        blocks = read_blocks(markdown, self.page.definitions)
        if len(blocks) == 1:  # Word selects a word with its space.
            before, after = (plain_runs(" " * is_spaced(" ")) for is_spaced in (plain.startswith, plain.endswith))
            blocks = [blocks[0].with_runs(before + blocks[0].runs + after)] if blocks[0].is_prose else blocks
        return self._edit(lambda start, end: page_clipboard.paste_blocks(self.page, start, end, blocks))

    def paste_text(self, text: str) -> None:
        """Pastes characters as they are."""
        marks = self.typing_marks
        if self.grid:
            self.grid.paste()
        elif self._is_much(text):
            self._convert_much(lambda: _escaped(text))
        elif words := pasted_text(text):
            self.tables.complete_row()
            self._edit(lambda start, end: page_clipboard.paste_lines(self.page, start, end, words, marks))

    def _is_much(self, text: str) -> bool:
        return len(text) > _LONGEST_PASTED_AS_BLOCKS and self.block.kind is BlockKind.TEXT

    def _convert_much(self, as_markdown: Callable[[], str]) -> None:
        """Off this thread, since a long document takes seconds. It goes where the cursor is by then."""
        page = self.page

        def paste(markdown: str) -> None:
            if self.page is not page or self.isReadOnly():
                tell(self, "Another text was opened in the meantime, so nothing was pasted.")
            elif markdown.strip():
                self._paste_much(markdown)

        run_with_progress(self, "Pasting", lambda _: as_markdown(), paste)

    def _paste_much(self, markdown: str) -> None:
        """Puts it into the text as it is, so that the page can take it in by slices."""
        at = editing.delete(self.page, *self.carets())
        offset = self.page.end_of_outermost(at.block)
        edit = insert_block(self.text, offset, offset, markdown.strip("\n"))
        self._show_blocks()
        self.apply(Edit(edit.text, (offset, offset)))

    def dropEvent(self, event: QDropEvent) -> None:
        source, target = event.mimeData(), self.cursorForPosition(event.position().toPoint())
        if not self.canInsertFromMimeData(source):
            event.ignore()
            return
        is_move = event.source() in (self, self.viewport()) and event.dropAction() is Qt.DropAction.MoveAction
        super().dragLeaveEvent(QDragLeaveEvent())  # So that Qt takes its marker away.
        if is_move:
            self.move_selection(self.shown.caret_at(target.position()))
        else:
            self.setTextCursor(target)
            self.insertFromMimeData(source)
        event.accept()
        self.setFocus()

    def move_selection(self, target: Caret) -> None:
        self._edit(lambda start, end: page_clipboard.move(self.page, start, end, target))


def _escaped(text: str) -> str:
    """Markdown that shows just these characters."""
    from studio.documents.model.inline import escaped_line

    lines = []
    for line in pasted_text(text).split("\n"):
        give_way()
        lines.append(escaped_line(line))
    return "\n".join(lines)
