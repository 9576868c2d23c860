"""Shows the open file in the view that suits it, and sends the author's edits to the session."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from studio.documents.csv.table import DELIMITERS, read_csv_table
from studio.documents.markdown.text_table import TextTable
from studio.skill.edits import with_body
from studio.skill.file_operations import PICTURE_TYPES
from studio.skill.mentions import link_target
from studio.skill.model import SKILL_FILE
from studio.ui.editor.file_view import FileView
from studio.ui.editor.grid_view import GridView
from studio.ui.editor.highlighter import MARKDOWN
from studio.ui.editor.markdown_editor import MarkdownEditor
from studio.ui.editor.spelling_marks import SpellingMarks
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.keyboard import focus_in
from studio.ui.widgets.messages import attempt

_MOST_UNDERLINED = 100
_PROMPT = "Write the steps here, as you would for a new colleague."


class TextPane(QStackedWidget):
    view_changed = Signal()
    looked_at = Signal(int, bool)
    """An offset in the Markdown that the preview shows, and whether it is the top line (else the cursor)."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.source = False
        """Whether to show the file as it is: SKILL.md with its header, a table as text."""
        self._source_for_now = False
        self.editor = MarkdownEditor(context.theme, self._paths)
        self._sheet, self._file = LazyPage(self._new_grid), LazyPage(lambda: FileView(context))
        for view in (self.editor, self._sheet, self._file):
            self.addWidget(view)
        SpellingMarks(context, self.editor, partial(self.editor.show_layer, "spelling"), self.editor.is_prose)
        self.setMinimumHeight(60)
        self._shown: tuple[object, ...] = ()
        self._cursors: dict[tuple[Path, str], int] = {}
        self._cursor_key: tuple[Path, str] | None = None
        self.editor.typed.connect(lambda: attempt(self, lambda: self._store(typing=True)))
        self.editor.commanded.connect(lambda: self._store(typing=False))
        self.editor.scrolled.connect(lambda offset: self._look_at(offset, top=True))
        self._session.opened.connect(self._open)
        self._session.changed.connect(lambda draft: self.refresh() if draft is self._session.draft else None)
        context.checker.checked.connect(self._underline)

    @property
    def shows_body(self) -> bool:
        return self._session.path == SKILL_FILE and not self.source

    @property
    def start(self) -> int:
        """Where the editor's text starts in the file."""
        return self._session.skill.body_start if self.shows_body else 0

    @property
    def writes_markdown(self) -> bool:
        return (
            self.currentWidget() is self.editor
            and self.editor.highlighter.language == MARKDOWN
            and bool(self._session.draft)
        )

    def _open(self) -> None:
        self.source &= not self._source_for_now
        self.refresh()

    @property
    def grid(self) -> GridView | None:
        """The view of the open file, if that is a table."""
        return self._sheet.built if self.currentWidget() is self._sheet else None

    def _new_grid(self) -> GridView:
        grid = GridView(self._context)
        grid.edited.connect(lambda edit, typing: attempt(self, lambda: self._session.edit_text(edit.text, typing)))
        return grid

    def show_source(self, source: bool, for_now: bool = False) -> None:
        """Shows or hides the file's source. `for_now` lasts until another file opens: the author did not ask."""
        cursor = self.start + (self.grid or self.editor).selection()[0]
        self._session.finishing_input.emit()
        self.source, self._source_for_now = source, for_now
        self.refresh()
        (self.grid or self.editor).select(cursor - self.start, cursor - self.start)
        if not for_now:
            self.focus()

    def focus(self) -> None:
        focus_in(self.currentWidget() or self)

    def reveal(self, place: Place) -> None:
        if place.span and not self.source and place.span[0] < self.start:
            self.show_source(True, for_now=True)
        if place.at_top:  # Coming from below, Qt scrolls just far enough, which leaves the place at the top.
            self.editor.select(len(self.editor.text), len(self.editor.text))
        if place.span:
            (self.grid or self.editor).select(place.span[0] - self.start, place.span[1] - self.start)
        self.focus()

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
        else:
            self._show_text(skill.body if self.shows_body else text, suffix)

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
            self._cursors[self._cursor_key], self._cursor_key = self.editor.selection()[0], None
        self.editor.setReadOnly(page is not self.editor)
        if page is not self.editor:  # An edit to the last file's text would be stored in this one.
            self.editor.load("")
        self.setCurrentWidget(page)
        self.view_changed.emit()
        return True

    def _show_text(self, text: str, language: str) -> None:
        session, editor = self._session, self.editor
        editor.highlighter.language = language
        editor.highlighter.header_end = session.skill.body_start if session.path == SKILL_FILE and self.source else 0
        if not self._show_page(editor):
            editor.set_text(text)
            return
        self._cursor_key = (session.skill.folder, session.path)
        editor.setPlaceholderText(_PROMPT if self.shows_body else "")
        editor.setAccessibleName("Instructions" if self.shows_body else f"Text of {session.path}")
        editor.load(text)
        if cursor := self._cursors.get(self._cursor_key):
            editor.select(cursor, cursor)

    def _store(self, typing: bool) -> None:
        text = self.editor.text

        self._session.edit_text(with_body(self._session.skill.text, text) if self.shows_body else text, typing)
        self._look_at(self.editor.selection()[1], top=False)

    def _look_at(self, offset: int, top: bool) -> None:
        if self.writes_markdown:
            self.looked_at.emit(max(offset - self.editor.highlighter.header_end, 0), top)

    def _paths(self, for_link: bool) -> list[str]:
        session = self._session
        paths = [file.path for file in session.package_of(session.current).companions if file.path != session.path]
        return [link_target(path, session.path) for path in paths] if for_link else paths

    def _underline(self) -> None:
        report, session = self._context.checker.report, self._session
        if report and report.package.skill is session.skill and self.currentWidget() is not self._file:
            start = self.start
            spans = [(f.span, f.severity) for f in report.findings if f.span and f.file == session.path]
            marks = [(first - start, last - start, str(kind)) for (first, last), kind in spans if first >= start]
            (self.grid or self.editor).mark("findings", marks[:_MOST_UNDERLINED])
