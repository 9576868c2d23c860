"""The Format menu, at the editor's selection."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QApplication, QMenu

from studio.documents.markdown.edit import Edit
from studio.documents.markdown.formatting import (
    insert_link,
    insert_table,
    set_heading,
    toggle_emphasis,
    toggle_list,
    web_address,
)
from studio.errors import StudioError
from studio.skill.fitter import section_at, with_parts_moved
from studio.skill.mentions import link_target
from studio.skill.model import SKILL_FILE
from studio.ui.dialogs.base import ask_for_text
from studio.ui.editor.text_pane import TextPane
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.properties import literal

_MOST_OFFERED_FILES = 40


def format_selection(pane: TextPane, command: Callable[[str, int, int], Edit]) -> None:
    start, end = pane.editor.selection()
    if start >= pane.editor.highlighter.header_end:
        pane.editor.apply(command(pane.editor.text, start, end))
    pane.focus()


def heading(pane: TextPane, level: int) -> None:
    format_selection(pane, partial(set_heading, level=level))


def emphasis(pane: TextPane, stars: int) -> None:
    format_selection(pane, partial(toggle_emphasis, stars=stars))


def list_items(pane: TextPane, numbered: bool) -> None:
    format_selection(pane, partial(toggle_list, numbered=numbered))


def table(pane: TextPane) -> None:
    format_selection(pane, insert_table)


def paste_plain(pane: TextPane) -> None:
    pane.editor.paste_text(QApplication.clipboard().text())


def link_to_web(pane: TextPane) -> None:
    def insert(typed: str) -> None:
        if not typed:
            raise StudioError("Give the address.")
        format_selection(pane, partial(insert_link, address=web_address(typed), label=typed))

    ask_for_text(
        pane,
        "Link to a web page",
        "An agent can quote the address, but most cannot open it.",
        "",
        "Add the link",
        insert,
    )


def link_to_file(pane: TextPane, context: WorkspaceContext, add_file: Callable[[], object]) -> None:
    session, menu = context.session, QMenu(pane)
    paths = [file.path for file in session.package_of(session.current).companions if file.path != session.path]
    for path in paths[:_MOST_OFFERED_FILES]:
        insert = partial(insert_link, address=link_target(path, session.path), label=path.rpartition("/")[2])
        menu.addAction(literal(path), partial(format_selection, pane, insert))
    if len(paths) > _MOST_OFFERED_FILES:
        menu.addAction("For any other, type its folder and a slash").setEnabled(False)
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
