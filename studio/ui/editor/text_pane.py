"""Shows the open file in the view that suits it, and sends the author's edits to the session."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from PySide6.QtCore import QUrl, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.documents.csv.table import DELIMITERS, read_csv_table
from studio.documents.markdown.edit import Edit
from studio.documents.markdown.formatted_text import fits_a_page
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.text_table import TextTable
from studio.documents.markdown.tree import plain_words
from studio.documents.text import line_span
from studio.skill.edits import with_body
from studio.skill.file_operations import PICTURE_TYPES
from studio.skill.mentions import link_target, linked_path
from studio.skill.model import SKILL_FILE
from studio.skill.names import unaccented_name
from studio.ui.editor.highlighter import MARKDOWN
from studio.ui.editor.markdown_editor import MarkdownEditor
from studio.ui.editor.page_document import is_file_link
from studio.ui.editor.page_pasting import PageWithClipboard
from studio.ui.editor.page_tables import PageTables
from studio.ui.editor.spelling_marks import SpellingMarks
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.keyboard import focus_in
from studio.ui.widgets.messages import attempt, tell
from studio.ui.widgets.text_boxes import open_web_link

if TYPE_CHECKING:
    from studio.ui.editor.file_view import FileView
    from studio.ui.editor.grid_view import GridView

_MOST_UNDERLINED = 100
_PROMPT = "Write the steps here, as you would for a new colleague."


class TextPane(QStackedWidget):
    view_changed = Signal()
    moved = Signal()
    """The cursor has moved, or the text has on the screen."""
    files_pasted = Signal(list)
    looked_at = Signal(int, bool)
    """An offset in the Markdown that the preview shows, and whether it is the top line (else the cursor)."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.source = context.preferences.get("source", False)
        """Whether to show the file as it is: Markdown with its marks, SKILL.md with its header, a table as text."""
        self.page = PageWithClipboard(context)
        self.page.outgrown.connect(self._go_on_in_source)
        self.page.link_opened.connect(self._open_link)
        self.source_editor = source = MarkdownEditor(context.theme, self._paths)
        spelling = SpellingMarks(context, source, partial(source.show_layer, "spelling"), source.is_prose)
        source.caught_up.connect(spelling.underline_soon)
        self._sheet, self._file = LazyPage(self._new_grid), LazyPage(self._new_file_view)
        for view in (self.page, source, self._sheet, self._file):
            self.addWidget(view)
        self.setMinimumHeight(60)
        self._shown: tuple[object, ...] = ()
        self._cursors: dict[tuple[Path, str], int] = {}
        self._cursor_key: tuple[Path, str] | None = None
        self._shown_start = 0
        self._line_before_undo = (0, 0)
        self._session.undoing.connect(self._note_line)
        for editor in (self.page, source):
            editor.typed.connect(lambda: attempt(self, lambda: self._store(typing=True)))
            editor.commanded.connect(lambda: self._store(typing=False))
            editor.scrolled.connect(lambda offset: self._look_at(offset, top=True))
            editor.files_pasted.connect(self.files_pasted)
            bar = editor.verticalScrollBar()
            for signal in (editor.cursorPositionChanged, bar.valueChanged, bar.rangeChanged):
                signal.connect(self.moved)
        self.page.grid_moved.connect(self.moved)
        self._session.opened.connect(self._open)
        self._session.changed.connect(lambda draft: self.refresh() if draft is self._session.draft else None)
        context.checker.checked.connect(self._underline)
        context.theme.changed.connect(self._underline)

    @property
    def shows_page(self) -> bool:
        return self.currentWidget() is self.page

    @property
    def shows_text(self) -> bool:
        return self.currentWidget() is not self._file

    @property
    def editor(self) -> PageWithClipboard | MarkdownEditor:
        """The page if that is showing, and otherwise the editor of source and scripts."""
        return self.page if self.shows_page else self.source_editor

    @property
    def shows_body(self) -> bool:
        return self._session.path == SKILL_FILE and self.shows_page

    @property
    def start(self) -> int:
        """Where the editor's text starts in the file."""
        return self._session.skill.body_start if self.shows_body else 0

    @property
    def writes_markdown(self) -> bool:
        is_source = self.currentWidget() is self.source_editor and self.source_editor.highlighter.language == MARKDOWN
        return bool(self._session.draft) and (self.shows_page or is_source)

    @property
    def table(self) -> "GridView | PageTables | None":
        """What carries out the Table menu, if the cursor is in a table."""
        if not self.shows_page:
            return self.grid
        return self.page.grid or (self.page.tables if self.page.block.cell else None)

    def _open(self) -> None:
        self.source = self._context.preferences.get("source", False)
        self.refresh()

    @property
    def grid(self) -> "GridView | None":
        """The view of the open file, if that is a table."""
        return self._sheet.built if self.currentWidget() is self._sheet else None

    def _new_file_view(self) -> "FileView":
        from studio.ui.editor.file_view import FileView

        return FileView(self._context)

    def _new_grid(self) -> "GridView":
        from studio.ui.editor.grid_view import GridView

        grid = GridView(self._context)
        grid.edited.connect(lambda edit, typing: attempt(self, lambda: self._session.edit_text(edit.text, typing)))
        grid.moved.connect(self.moved)
        return grid

    def show_source(self, source: bool, for_now: bool = False) -> None:
        """Shows or hides the file's source. `for_now` lasts until another file opens: the author did not ask."""
        cursor = self.start + (self.grid or self.editor).selection()[0]
        self._session.finishing_input.emit()
        self.source = source
        if not for_now:
            self._context.preferences.set(source=source)
        self.refresh()
        self._return_to(max(cursor - self.start, 0))
        if not for_now:
            self.focus()

    def focus(self) -> None:
        self.page.focus() if self.shows_page else focus_in(self.currentWidget() or self)

    def reveal(self, place: Place) -> None:
        if place.span and not self.source and place.span[0] < self.start:
            self.show_source(True, for_now=True)
        if place.at_top and place.span and self.shows_page:
            self.page.scroll_to(place.span[0] - self.start)
        elif place.at_top:  # Coming from below, Qt scrolls just far enough, which leaves the place at the top.
            self.editor.select(len(self.editor.text), len(self.editor.text))
        if span := self._same_line(place) or place.span:
            (self.grid or self.editor).select(span[0] - self.start, span[1] - self.start)
        self.focus()

    def bring_into_view(self, offset: int) -> None:
        """Puts the cursor at an offset of the editor's text, without taking the focus. Words follow it on screen."""
        view = self.grid or self.editor
        is_seen = 0 <= self.mapFromGlobal(view.point_of(offset)).y() < self.height() - 3 * self.fontMetrics().height()
        view.select(offset, offset)
        if not is_seen and view is self.page:
            bar = self.page.verticalScrollBar()
            bar.setValue(bar.value() + self.mapFromGlobal(view.point_of(offset)).y() - self.height() // 4)
        elif not is_seen and view is self.source_editor:
            self.source_editor.centerCursor()

    def _note_line(self) -> None:
        text, cursor = self._session.text or "", self.start + (self.grid or self.editor).selection()[0]
        self._line_before_undo = text.count("\n", 0, cursor), cursor - line_span(text, cursor)[0]

    def _same_line(self, place: Place) -> tuple[int, int] | None:
        """Where the cursor was before an undo, by its line, if that is one of those that `place` allows."""
        if not place.or_within:
            return None
        text, (line, column) = self._session.text or "", self._line_before_undo
        start, end = line_span(text, len("\n".join(text.split("\n")[: line + 1])))
        return (min(start + column, end),) * 2 if start <= place.or_within[1] and end >= place.or_within[0] else None

    def refresh(self) -> None:
        session = self._session
        if not session.draft:
            return
        skill, text = session.skill, session.text
        file = skill.files_by_path.get(session.path)
        suffix = file.suffix if file else MARKDOWN
        sheet = self._read_sheet(text, suffix) if text is not None and not self.source else None
        if text is None or (suffix in PICTURE_TYPES and not self.source):
            self._show_page(self._file)
            self._file.content().show_file(file, skill.unreadable)
        elif sheet:
            is_another = self._show_page(self._sheet)
            self._sheet.content().show_table(sheet, from_the_top=is_another)
        elif suffix == MARKDOWN and not self.source and fits_a_page(text):
            self._show_text(self.page, skill.body if session.path == SKILL_FILE else text)
        else:
            highlighter = self.source_editor.highlighter
            highlighter.language, highlighter.header_end = suffix, skill.body_start if session.path == SKILL_FILE else 0
            self._show_text(self.source_editor, text)

    def _read_sheet(self, text: str, suffix: str) -> TextTable | None:
        if suffix not in DELIMITERS:
            return None
        if self.grid and self.grid.table.text == text:
            return self.grid.table
        return sheet if (sheet := read_csv_table(text, DELIMITERS[suffix])).unread is None else None

    def _show_page(self, page: QWidget) -> bool:
        """Puts a view in front, and returns whether that changed what is shown."""
        showing = (self._session.draft, self._session.path, self.source, page)
        if showing == self._shown:
            return False
        self._shown = showing
        if self._cursor_key:
            self._cursors[self._cursor_key], self._cursor_key = self._shown_start + self.editor.selection()[0], None
        for editor in (self.page, self.source_editor):
            editor.setReadOnly(page is not editor)
            if page is not editor and editor.text:  # An edit to the last file's text would be stored in this one.
                editor.load("")
        self.setCurrentWidget(page)
        self.view_changed.emit()
        return True

    def _show_text(self, editor: PageWithClipboard | MarkdownEditor, text: str) -> None:
        session, is_another = self._session, self._show_page(editor)
        self._shown_start = self.start
        if not is_another:
            editor.set_text(text)
            return
        self._cursor_key = (session.skill.folder, session.path)
        self.page.prompt = _PROMPT if self.shows_body else ""
        editor.setAccessibleName("Instructions" if self.shows_body else f"Text of {session.path}")
        editor.load(text)
        if (cursor := self._cursors.get(self._cursor_key, 0) - self.start) > 0:
            self._return_to(cursor)

    def _return_to(self, offset: int) -> None:
        self.page.return_to(offset) if self.shows_page else (self.grid or self.editor).select(offset, offset)

    def _go_on_in_source(self, edit: Edit) -> None:
        start = self.start
        self._session.edit_text(self._whole(edit.text))
        self.editor.select(*(start + offset for offset in edit.selection))

    def _whole(self, text: str) -> str:
        return with_body(self._session.skill.text, text) if self.shows_body else text

    def _store(self, typing: bool) -> None:
        self._session.edit_text(self._whole(self.editor.text), typing)
        self._look_at(self.editor.selection()[1], top=False)

    def _look_at(self, offset: int, top: bool) -> None:
        if self.writes_markdown:
            self.looked_at.emit(
                max(offset - (0 if self.shows_page else self.source_editor.highlighter.header_end), 0), top
            )

    def _open_link(self, address: str) -> None:
        session = self._session
        if address.startswith("#"):
            headings, wanted = outline(self.page.text).headings, unaccented_name(unquote(address))
            named = (h.offset for h in headings if unaccented_name(plain_words(h.title)) == wanted)
            if (offset := next(named, None)) is None:
                tell(self, "This page has no such heading.")
            else:
                self.reveal(Place(session.path, (self.start + offset,) * 2, at_top=True))
        elif path := linked_path(address, session.path, session.skill.files_by_path):
            session.open(session.draft, path)
        elif is_file_link(address):
            tell(self, f"{unquote(address)} is not in this skill.")
        else:
            open_web_link(QUrl(address))

    def _paths(self, for_link: bool) -> list[str]:
        session = self._session
        paths = [file.path for file in session.package_of(session.current).companions if file.path != session.path]
        return [link_target(path, session.path) for path in paths] if for_link else paths

    def _underline(self) -> None:
        report, session = self._context.checker.report, self._session
        if report and report.package.skill is session.skill and self.shows_text:
            start = self.start
            spans = [(f.span, f.severity) for f in report.findings if f.span and f.file == session.path]
            marks = [(first - start, last - start, str(kind)) for (first, last), kind in spans if first >= start]
            (self.grid or self.editor).mark("findings", marks[:_MOST_UNDERLINED])
