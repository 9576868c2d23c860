"""The page as the editor. Qt lays out, selects and moves the cursor; every change goes to the text, and comes back."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import (
    QAction,
    QContextMenuEvent,
    QFocusEvent,
    QInputMethodEvent,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QResizeEvent,
    QTextCursor,
)
from PySide6.QtWidgets import QMenu, QWidget

from studio.documents.clipboard import pasted_text
from studio.documents.markdown import page_editing as editing
from studio.documents.markdown.cell_words import with_mark_toggled
from studio.documents.markdown.formatted_text import Caret
from studio.documents.markdown.formatting import insert_link
from studio.documents.markdown.page_blocks import SPACER, BlockKind, read_blocks
from studio.documents.markdown.runs import LINKS, Marks, link_mark, sliced
from studio.documents.markdown.tables import format_table
from studio.documents.markdown.tree import Syntax
from studio.documents.splice import Splice
from studio.ui.editor.page_tables import PageTables
from studio.ui.editor.page_view import PageView
from studio.ui.editor.text_editor import keep_cursor_in_view
from studio.ui.state.context import WorkspaceContext

_Key, _Standard, _Move, _Held = Qt.Key, QKeySequence.StandardKey, QTextCursor.MoveOperation, Qt.KeyboardModifier
_DELETIONS = {
    _Standard.DeleteStartOfWord: _Move.PreviousWord,
    _Standard.DeleteEndOfWord: _Move.NextWord,
    _Standard.Delete: _Move.NextCharacter,
    _Standard.Backspace: _Move.PreviousCharacter,
}
_QT_WOULD_EDIT = (_Standard.DeleteEndOfLine, _Standard.DeleteCompleteLine, _Standard.Undo, _Standard.Redo)
_TYPING = (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress, QEvent.Type.InputMethod)
_TO_THE_END = (_Standard.MoveToEndOfDocument, _Standard.SelectEndOfDocument, _Standard.SelectAll)


class PageEditor(PageView):
    link_opened = Signal(str)
    moved = Signal()
    """The cursor has settled somewhere, or what would be typed there has another style."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__(context)
        self.tables = PageTables(self)
        self.table_actions: list[QAction] = []
        """Offered in the context menu of a cell."""
        self._next_marks: tuple[Caret, Marks] | None = None
        """The marks that were chosen for what is typed next, as long as the cursor stays there."""
        self._is_editing = False
        self._is_writing = False
        """Whether the author has typed or clicked here. Then Tab stays, or their next words would press buttons."""
        self.cursorPositionChanged.connect(self._forget_marks)
        self.shown.contentsChange.connect(self._note_stray_change)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        keep_cursor_in_view(self, event)

    def _forget_marks(self) -> None:
        if not self._is_editing and not self.shown.is_changing and self.shown.blocks:
            self._next_marks = None
            self.moved.emit()

    def _edit(self, change: Callable[[Caret, Caret], Caret | bool | None], is_typing: bool = False) -> None:
        """Runs a change on the selection. Unless it gives a place for the cursor, the selection stays."""
        if self.isReadOnly():
            return
        self._stay()
        before, (start, end), top = self.text, self.carets(), self.verticalScrollBar().value()
        self._is_editing, self._next_marks = True, None
        try:
            caret = change(start, end)
            carets = [self.page.clamped(at) for at in ((caret, caret) if isinstance(caret, Caret) else (start, end))]
            self._show_blocks()
            self.verticalScrollBar().setValue(top)
            self.setTextCursor(self.shown.cursor_over(*carets))
            self.ensureCursorVisible()
        finally:
            self._is_editing = False
        is_a_letter = is_typing and start == end and carets[0] == Caret(start.block, start.offset + 1)
        if is_typing:  # It shows first, and then the rest of the window hears of it. Qt adds the lines that moved.
            self.viewport().repaint(self.cursorRect() if is_a_letter and before else self.viewport().rect())
        if self.text != before:
            (self.typed if is_typing else self.commanded).emit()
        if not is_a_letter:
            self.moved.emit()

    def replace(self, spans: Sequence[tuple[int, int]], new: str) -> None:
        """Puts `new` in place of some of the `matches`, as one step of undo."""

        def change(start: Caret, _: Caret) -> Caret:
            first = self.page.caret_at(spans[0][0])
            editing.replace_words(self.page, spans, new)
            return Caret(first.block, first.offset + len(new)) if len(spans) == 1 else start

        if len(spans) == 1 and self.grid:
            self.grid.replace(spans, new)
        elif spans:
            self._edit(change)

    # Typing.

    @property
    def typing_marks(self) -> Marks:
        return self._next_marks[1] if self._next_marks else editing.marks_at(self.page, *self.carets())

    def type_text(self, text: str) -> None:
        marks, chosen = self.typing_marks, self._next_marks
        self.tables.complete_row()
        self._edit(lambda start, end: editing.type_text(self.page, start, end, text, marks), is_typing=True)
        self._next_marks = chosen and (self.carets()[0], marks)
        if text == " " and self.carets()[0].offset <= len("100. "):
            self._edit(lambda start, _: editing.start_list_if_typed(self.page, start))

    def event(self, event: QEvent) -> bool:
        if event.type() in _TYPING and not self._is_for_a_child():
            self.arrive()
        is_asking = event.type() is QEvent.Type.ShortcutOverride
        if is_asking and isinstance(event, QKeyEvent) and self._is_not_ours(event):
            return False
        return super().event(event)

    def _is_not_ours(self, event: QKeyEvent) -> bool:
        return self._is_for_a_child() or any(map(event.matches, _QT_WOULD_EDIT))

    def _is_for_a_child(self) -> bool:
        """Keys that the header or a grid has no use for come here too."""
        focused = self.window().focusWidget()
        return bool(focused and self.viewport().isAncestorOf(focused))

    def focusNextPrevChild(self, forwards: bool) -> bool:  # noqa: N802
        return self._is_for_a_child() and QWidget.focusNextPrevChild(self, forwards)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._is_writing &= event.reason() not in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        super().focusInEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, held, text = event.key(), event.modifiers(), event.text()
        deletion = next((move for keys, move in _DELETIONS.items() if event.matches(keys)), None)
        if self._is_not_ours(event):
            event.ignore()
        elif event.matches(_Standard.Cut):
            self.cut()
        elif deletion or key == _Key.Key_Backspace:
            self._delete(deletion or _Move.PreviousCharacter)
        elif key in (_Key.Key_Return, _Key.Key_Enter) or event.matches(_Standard.InsertLineSeparator):
            self._enter(held)
        elif key in (_Key.Key_Up, _Key.Key_Down) and _Held.AltModifier | _Held.ShiftModifier in held:
            self._move_blocks(upwards=key == _Key.Key_Up)
        elif key == _Key.Key_Escape:
            self._is_writing = False
            event.ignore()
        elif key in (_Key.Key_Tab, _Key.Key_Backtab):
            self._tab(backwards=key == _Key.Key_Backtab or bool(held & _Held.ShiftModifier))
        # Ctrl with Alt is how Windows reports AltGr, which types letters too.
        elif (
            text
            and text >= " "
            and text != "\x7f"
            and not (held & _Held.ControlModifier and not held & _Held.AltModifier)
        ):
            self._is_writing = True
            self.type_text(text)
        else:
            if any(map(event.matches, _TO_THE_END)):
                self.read_all()
            super().keyPressEvent(event)
            self._settle_after(event)

    def _settle_after(self, event: QKeyEvent) -> None:
        """Takes the cursor on from a block that has no place for it."""
        upwards = event.key() in (_Key.Key_Up, _Key.Key_Left, _Key.Key_PageUp)
        if event.matches(_Standard.MoveToStartOfDocument):
            self.select(0, 0)
            self.verticalScrollBar().setValue(0)
        elif grid := self.grid:
            self.select(*[grid.table.end if upwards else grid.table.start] * 2)
        elif self.textCursor().position() == 0 and not self.textCursor().hasSelection():
            self.verticalScrollBar().setValue(0)

    def _delete(self, move: QTextCursor.MoveOperation) -> None:
        (start, end), page = self.carets(), self.page
        backwards = move in (_Move.PreviousCharacter, _Move.PreviousWord)
        if start != end:
            if not (backwards and self.tables.remove_selected()):
                self._edit(partial(editing.delete, page))
        elif start.offset == (0 if backwards else len(self.block.text)):
            join = editing.backspace_at_start if backwards else editing.delete_at_end
            self._edit(lambda at, _: join(page, at.block), is_typing=True)
        else:
            cursor = self.textCursor()
            cursor.movePosition(move)
            other = self.shown.caret_at(cursor.position())
            other = max(Caret(start.block), min(other, Caret(start.block, len(self.block.text))))
            if move is _Move.PreviousCharacter and self.block.text[start.offset - 1] < "\u2000":
                other = Caret(start.block, start.offset - 1)  # An accent goes by itself, and an emoji whole.
            first, last = sorted((start, other))
            marks = tuple(m for m in editing.marks_at(page, first, last) if m.kind not in LINKS)
            self._edit(lambda *_: editing.delete(page, first, last), is_typing=True)
            if backwards and not any(mark.kind in LINKS for mark in self.typing_marks):
                self._next_marks = (first, marks)
                self.moved.emit()

    def _enter(self, held: Qt.KeyboardModifier) -> None:
        link = editing.link_at(self.page, self.carets()[0])
        if held & _Held.ControlModifier and link:
            self.link_opened.emit(link[0].address)
        elif self.block.cell or (held & _Held.ShiftModifier and not self.block.style.level):
            self.type_text("\n")
        else:
            self._edit(partial(editing.press_enter, self.page), is_typing=True)

    def _tab(self, backwards: bool) -> None:
        if self.block.cell:
            self.tables.next_cell(backwards)
        elif self.block.style.item:
            self._edit(lambda start, end: editing.shift_items(self.page, start.block, end.block, backwards))
        elif self.block.kind is BlockKind.CODE and not backwards:
            self.type_text("    ")
        elif backwards or not self._is_writing:
            QWidget.focusNextPrevChild(self, not backwards)
        elif self.carets()[0].offset and not self.textCursor().hasSelection():  # An indent would make code of it.
            self.type_text("\t")

    def _move_blocks(self, upwards: bool) -> None:
        start, end = self.carets()
        last = end.block - (end.block > start.block and not end.offset)

        def change(*_: Caret) -> None:
            nonlocal start, end
            by = editing.move_blocks(self.page, start.block, last, upwards)
            start, end = (caret._replace(block=caret.block + by) for caret in (start, end))

        self._edit(change)
        self.setTextCursor(self.shown.cursor_over(self.page.clamped(start), self.page.clamped(end)))
        self.ensureCursorVisible()

    def inputMethodEvent(self, event: QInputMethodEvent) -> None:
        """What is finished is typed. What is still being composed is left to Qt, which keeps it out of the document."""
        if self._is_for_a_child():
            return
        if (
            event.commitString()
            or event.replacementLength()
            or (event.preeditString() and self.textCursor().hasSelection())
        ):
            if not self.textCursor().hasSelection():
                super().inputMethodEvent(QInputMethodEvent())
            if event.replacementLength():
                cursor, last = self.textCursor(), self.shown.characterCount() - 1
                cursor.setPosition(start := max(0, min(cursor.position() + event.replacementStart(), last)))
                cursor.setPosition(min(start + event.replacementLength(), last), QTextCursor.MoveMode.KeepAnchor)
                self.setTextCursor(cursor)
            self.type_text(pasted_text(event.commitString()))
        if not self.textCursor().hasSelection():
            super().inputMethodEvent(QInputMethodEvent(event.preeditString(), event.attributes()))

    def _note_stray_change(self, position: int, removed: int, added: int) -> None:
        if not self.shown.is_changing and (removed or added):
            QTimer.singleShot(0, self, partial(self._take_stray_change, position))

    def _take_stray_change(self, position: int) -> None:
        """Dictation and screen readers write to Qt's document themselves. Words within a block are taken as typed."""
        shown = self.shown.findBlock(min(position, self.shown.characterCount() - 1))
        number, is_whole = shown.blockNumber(), self.shown.blockCount() == len(self.shown.blocks)
        splice = Splice.between(self.shown.text_of(number), shown.text()) if is_whole else None
        if splice is not None and not splice:
            return
        self.rebuild(Caret(number), Caret(number))
        if splice:
            carets = (self.page.clamped(Caret(number, offset)) for offset in (splice.start, splice.old_end))
            self.setTextCursor(self.shown.cursor_over(*carets))
            self.type_text(pasted_text(splice.new))

    # Styles.

    def has_mark(self, kind: Syntax) -> bool:
        start, end = self.carets()
        if start == end or start.block != end.block:
            return any(mark.kind is kind for mark in self.typing_marks)
        return editing.has_mark(self.page, start, end, kind)

    def toggle_mark(self, kind: Syntax) -> None:
        """Bold, italic and so on: for the selection, the word that the cursor is inside, or what is typed next."""
        (start, end), page, text = self.carets(), self.page, self.block.text
        if self.grid:
            return self.grid.format_words(partial(with_mark_toggled, kind=kind))
        around = text[max(start.offset - 1, 0) : start.offset + 1]
        if start == end and not self._next_marks and len(around) == 2 and around.isalnum():
            cursor = self.textCursor()
            cursor.select(QTextCursor.SelectionType.WordUnderCursor)
            start, end = self.carets(cursor)
        if start != end:
            mark = None if editing.has_mark(page, start, end, kind) else editing.mark_for(page, kind)
            self._edit(lambda *_: editing.set_mark(page, start, end, kind, mark))
        else:
            others = tuple(mark for mark in self.typing_marks if mark.kind is not kind)
            self._next_marks = start, others if self.has_mark(kind) else (*others, editing.mark_for(page, kind))
            self.moved.emit()
        return None

    def _restyle_blocks(self, command: Callable[..., Caret | None], **options: object) -> None:
        def change(start: Caret, end: Caret) -> Caret | None:
            return command(self.page, start.block, end.block - (end.block > start.block and not end.offset), **options)

        self._edit(change)

    def set_level(self, level: int) -> None:
        self._restyle_blocks(editing.set_level, level=level)

    def toggle_items(self, numbered: bool) -> None:
        self._restyle_blocks(editing.toggle_items, numbered=numbered)

    def toggle_quote(self) -> None:
        self._restyle_blocks(editing.toggle_quote)

    def toggle_code(self) -> None:
        self._restyle_blocks(editing.toggle_code)

    def insert_table(self) -> None:
        """Adds a table under the cursor's paragraph or table, and selects its first heading."""
        cells = read_blocks(format_table([["Column 1", "Column 2", "Column 3"], [], []]))

        def change(_: Caret, end: Caret) -> Caret:
            block = self.page.blocks[end.block]
            after = end.block + 1 + (block.cell.following if block.cell else 0)
            is_empty = not block.source and block is not SPACER
            return Caret(self.page.replace(after - is_empty, after, cells))

        self._edit(change)
        self.tables.select_cell(self.carets()[0].block)

    # Links.

    def selected_words(self) -> str:
        start, end = self.carets()
        return self.block.text[start.offset : end.offset] if start.block == end.block else ""

    def select_link(self) -> str | None:
        """Selects the link that the cursor is in, and returns its address."""
        start, end = self.carets()
        if (link := editing.link_at(self.page, end)) and link[1] <= start:
            self.setTextCursor(self.shown.cursor_over(*link[1:]))
            return link[0].address
        return None

    def set_link(self, address: str, words: str) -> None:
        """Makes a link of the selection, or of `words` put in its place. With no address, it stops being one."""

        def change(start: Caret, end: Caret) -> Caret:
            old = [mark for mark in self.typing_marks if mark.kind in LINKS]
            kind = old[0].kind if old else Syntax.LINK
            mark = old[0] if old and old[0].address == address else link_mark(address, kind) if address else None
            if words.strip() != self.selected_words().strip():
                marks = tuple(mark for mark in self.typing_marks if mark not in old)
                end = editing.type_text(self.page, start, end, words, marks)
                start = Caret(end.block, max(end.offset - len(words), 0))
            selected = sliced(self.page.blocks[end.block].runs, start.offset, end.offset)
            spaces = (
                selected[-1].text.endswith(" ") if selected and address else 0
            )  # Word selects a word with its space.
            editing.set_mark(self.page, start, Caret(end.block, end.offset - spaces), kind, mark)
            return end

        self.tables.complete_row()
        if self.grid:
            self.grid.format_words(partial(insert_link, address=address, label=words))
        else:
            self._edit(change)

    def _link_under(self, point: QPoint) -> str:
        at = self.shown.documentLayout().hitTest(self._on_page(point), Qt.HitTestAccuracy.ExactHit)
        link = editing.link_at(self.page, self.shown.caret_at(at)) if at >= 0 else None
        return link[0].address if link else ""

    def _on_page(self, point: QPoint) -> QPoint:
        return point + QPoint(self.horizontalScrollBar().value(), self.verticalScrollBar().value())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        opens = event.modifiers() & _Held.ControlModifier and self._link_under(event.position().toPoint())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if opens else Qt.CursorShape.IBeamCursor)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._stay()
        point = event.position().toPoint()
        number = self.cursorForPosition(point).blockNumber()
        style, is_left = self.page.blocks[number].style, event.button() is Qt.MouseButton.LeftButton
        if self._header and self._header.isVisible() and self._header.geometry().contains(point):
            return
        if is_left and style.box and self.painter.marker_rect(number, len(style.nest) - 1).contains(point):
            self.setTextCursor(self.cursorForPosition(point))
            self._edit(lambda *_: editing.toggle_box(self.page, number))
        elif is_left and event.modifiers() & _Held.ControlModifier and (address := self._link_under(point)):
            self.link_opened.emit(address)
        else:
            self._is_writing = True
            super().mousePressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        cursor, under = self.textCursor(), self.cursorForPosition(event.pos())
        is_by_mouse = event.reason() is QContextMenuEvent.Reason.Mouse
        if is_by_mouse and not cursor.selectionStart() <= under.position() <= cursor.selectionEnd():
            self.setTextCursor(under)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for title, act in {"Cut": self.cut, "Copy": self.copy}.items():
            menu.addAction(title, act).setEnabled(self.textCursor().hasSelection())
        menu.addAction("Paste", self.paste)
        menu.addActions(self.actions())
        if self.block.cell:
            menu.addSeparator()
            menu.addActions(self.table_actions)
        caret = self.carets()[0]
        for start, end in self.misspelt(self.block):
            if start <= caret.offset <= end:
                span = (
                    self.page.offset_at(Caret(caret.block, start), True),
                    self.page.offset_at(Caret(caret.block, end)),
                )
                self._context.spelling.offer(menu, self.block.text[start:end], partial(self.replace, [span]))
        menu.popup(event.globalPos())
