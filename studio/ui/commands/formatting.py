"""The Format menu, at the editor's selection."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath

from PySide6.QtWidgets import QApplication, QMenu

from studio.documents.markdown.edit import Edit
from studio.documents.markdown.formatting import (
    insert_link,
    insert_table,
    set_heading,
    toggle_emphasis,
    toggle_list,
)
from studio.errors import StudioError
from studio.skill.fitter import section_at, with_parts_moved
from studio.skill.mentions import link_target
from studio.skill.model import SKILL_FILE
from studio.skill.titles import file_title, in_words
from studio.ui.editor.links import edit_link
from studio.ui.editor.page import MARKS
from studio.ui.editor.text_pane import TextPane
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.properties import literal


def _in_source(pane: TextPane, command: Callable[[str, int, int], Edit]) -> None:
    editor = pane.source_editor
    if editor.selection()[0] >= editor.highlighter.header_end:
        editor.apply(command(editor.text, *editor.selection()))


def heading(pane: TextPane, level: int) -> None:
    pane.page.set_level(level) if pane.shows_page else _in_source(pane, partial(set_heading, level=level))
    pane.focus()


def toggle_mark(pane: TextPane, name: str) -> None:
    if pane.shows_page:
        pane.page.toggle_mark(MARKS[name])
    else:
        _in_source(pane, partial(toggle_emphasis, stars=2 if name == "bold" else 1))
    pane.focus()


def list_items(pane: TextPane, numbered: bool) -> None:
    pane.page.toggle_items(numbered) if pane.shows_page else _in_source(pane, partial(toggle_list, numbered=numbered))
    pane.focus()


def table(pane: TextPane) -> None:
    pane.page.insert_table() if pane.shows_page else _in_source(pane, insert_table)
    pane.focus()


def paste_plain(pane: TextPane) -> None:
    pane.editor.paste_text(QApplication.clipboard().text())


def _link(pane: TextPane, address: str, words: str) -> None:
    if pane.shows_page:
        pane.page.set_link(address, words)
    else:
        _in_source(pane, partial(insert_link, address=address, label=words))
    pane.focus()


def link_to_web(pane: TextPane) -> None:
    """Adds a link, or on the page changes the one that the cursor is in."""
    address = pane.page.select_link() if pane.shows_page else None
    words = pane.page.selected_words() if pane.shows_page else pane.editor.text[slice(*pane.editor.selection())]
    edit_link(pane, words, address, partial(_link, pane))


def link_to_file(pane: TextPane, context: WorkspaceContext, add_file: Callable[[], object]) -> None:
    session, menu = context.session, QMenu(pane)
    paths = [file.path for file in session.package_of(session.current).companions if file.path != session.path]
    titles = Counter(map(file_title, paths))
    for path in paths:
        title = file_title(path) if titles[file_title(path)] == 1 else path
        words = pane.page.selected_words() or in_words(PurePosixPath(path).stem)
        menu.addAction(literal(title), partial(_link, pane, link_target(path, session.path), words))
    menu.addSeparator()
    menu.addAction("Add a file from this computer…", add_file)
    menu.aboutToHide.connect(menu.deleteLater)
    menu.popup(pane.editor.viewport().mapToGlobal(pane.editor.cursorRect().bottomLeft()))


def move_section(pane: TextPane, context: WorkspaceContext) -> None:
    session = context.session
    if session.path != SKILL_FILE:
        raise StudioError("Only a section of the instructions can be moved to a reference file.")
    offset = pane.start + pane.editor.selection()[0] - session.skill.body_start
    section = section_at(session.skill.body, offset)
    session.edit(with_parts_moved(session.skill, [section]))
    session.reveal(Place(span=(session.skill.body_start + section.start,) * 2))
