"""What each action of `studio.ui.actions` does."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from studio import __version__
from studio.documents.markdown.formatting import insert_table, set_heading, toggle_emphasis, toggle_list
from studio.ui.commands import files, formatting, history, skills, suggestions, workspace
from studio.ui.dialogs.agent_details import AgentDetailsDialog
from studio.ui.dialogs.file_pickers import pick_files, show_folder
from studio.ui.dialogs.hosts import show_hosts
from studio.ui.dialogs.manual import Manual
from studio.ui.export.code_dialog import CodeDialog
from studio.ui.export.export_dialog import start_export
from studio.ui.export.install_dialog import InstallDialog
from studio.ui.export.share_dialog import ShareDialog
from studio.ui.importer.server_dialog import ServerDialog
from studio.ui.widgets.messages import tell
from studio.ui.widgets.theme import THEMES

if TYPE_CHECKING:
    from studio.ui.window import MainWindow

Command = Callable[["MainWindow"], object]

_FORMATS = {
    **{f"heading{level}": partial(set_heading, level=level) for level in (1, 2, 3)},
    "plain": partial(set_heading, level=0),
    "bold": partial(toggle_emphasis, stars=2),
    "italic": partial(toggle_emphasis, stars=1),
    "list": partial(toggle_list, numbered=False),
    "steps": partial(toggle_list, numbered=True),
    "table": partial(insert_table),
}


def _format(name: str, w: "MainWindow") -> None:
    formatting.format_selection(w.bench.write.pane, _FORMATS[name])


def _on_focused(method: str, w: "MainWindow") -> None:
    if act := getattr(QApplication.focusWidget(), method, None):
        act()


def _choose_theme(name: str, w: "MainWindow") -> None:
    w.theme.choose(name)


def _add_files(w: "MainWindow") -> None:
    pick_files(w, "Add files to the skill", lambda paths: workspace.add_to_skill(w, paths))


def _find(w: "MainWindow", everywhere: bool = False, again: bool = False) -> None:
    w.bench.tabs.setCurrentWidget(w.bench.write)
    w.bench.write.find_text(everywhere, again)


COMMANDS: dict[str, Command] = {
    "new": workspace.new_skill,
    "import": workspace.choose_and_import,
    "open": workspace.choose_folder,
    "example": workspace.open_example,
    "save": lambda w: w.context.saver.save_all(),
    "restore-deleted": lambda w: history.restore_deleted(w, w.context),
    "agent-details": lambda w: AgentDetailsDialog(w, w.context).open(),
    "export": lambda w: start_export(w, w.context),
    "import-server": lambda w: ServerDialog(w, w.context).open(),
    "share": lambda w: ShareDialog(w, w.bench.sharing).open(),
    "install": lambda w: InstallDialog(w, w.context).open(),
    "code": lambda w: CodeDialog(w, w.context).open(),
    "close": lambda w: w.leave_workspace(w.show_welcome),
    "quit": lambda w: w.close(),
    "undo": lambda w: w.context.session.undo(),
    "redo": lambda w: w.context.session.redo(),
    **{method: partial(_on_focused, method) for method in ("cut", "copy", "paste")},
    "paste-plain": lambda w: formatting.paste_plain(w.bench.write.pane),
    "find": _find,
    "find-next": partial(_find, again=True),
    "find-everywhere": partial(_find, everywhere=True),
    **{name: partial(_format, name) for name in _FORMATS},
    "link": lambda w: formatting.link_to_web(w.bench.write.pane),
    "link-file": lambda w: formatting.link_to_file(w.bench.write.pane, w.context, w.commands["add-file"].trigger),
    "move-section": lambda w: formatting.move_section(w.bench.write.pane, w.context),
    "rename": lambda w: skills.rename(w, w.context),
    "duplicate": lambda w: skills.duplicate(w, w.context),
    "delete": lambda w: skills.delete(w, w.context),
    "show-folder": lambda w: show_folder(w.context.session.current.saved.folder),
    "draft-it": lambda w: suggestions.draft_it(w, w.context),
    "suggest-description": lambda w: suggestions.suggest_description(w, w.context),
    "update-from-source": workspace.update_from_source,
    "forget-source": workspace.forget_source,
    "add-file": _add_files,
    "new-file": lambda w: files.new_file(w, w.context),
    "move-file": lambda w: files.move(w, w.context, w.bench.sidebar.files.chosen_path()),
    "leave-out": lambda w: files.toggle_left_out(w.context, w.bench.sidebar.files.chosen_path()),
    "remove-file": lambda w: files.remove(w.context, w.bench.sidebar.files.chosen_path()),
    "name-version": lambda w: history.name_version(w, w.context),
    "hosts": lambda w: show_hosts(w, w.context),
    "show-write": lambda w: w.bench.show_page(w.bench.write),
    "show-tests": lambda w: w.bench.show_page(w.bench.tests),
    "show-history": lambda w: w.bench.show_page(w.bench.history),
    "show-preview": lambda w: w.bench.show_page(w.bench.preview),
    "show-agent": lambda w: w.bench.show_page(w.bench.agent_view),
    "show-chat": lambda w: w.bench.show_page(w.bench.chat),
    "show-findings": lambda w: w.bench.show_findings(),
    "next-panel": lambda w: w.bench.focus_next_panel(),
    "source": lambda w: w.bench.write.pane.show_source(not w.bench.write.pane.source),
    "zoom-in": lambda w: w.theme.zoom(1),
    "zoom-out": lambda w: w.theme.zoom(-1),
    "zoom-reset": lambda w: w.theme.zoom(0),
    **{f"theme-{name}": partial(_choose_theme, name) for name in THEMES},
    "manual": lambda w: Manual(w, w.theme).show(),
    "about": lambda w: tell(w, f"Skill Studio {__version__}\n\nWrite, check, try and export Agent Skills."),
}
