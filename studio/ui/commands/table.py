"""What each action of `studio.ui.actions` does."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication

from studio import __version__
from studio.documents.markdown import formatting
from studio.ui.commands import files, opening, recovery, skills, writing
from studio.ui.dialogs.agent_details import AgentDetailsDialog
from studio.ui.dialogs.hosts import show_hosts
from studio.ui.dialogs.manual import Manual
from studio.ui.dialogs.system import pick_files, show_folder
from studio.ui.handing.code_dialog import CodeDialog
from studio.ui.handing.export_dialog import start_export
from studio.ui.handing.install_dialog import InstallDialog
from studio.ui.handing.share_dialog import ShareDialog
from studio.ui.look.messages import tell
from studio.ui.look.theme import THEMES
from studio.ui.starting import proposing
from studio.ui.starting.from_server import ServerDialog

if TYPE_CHECKING:
    from studio.ui.window import MainWindow

Command = Callable[["MainWindow"], object]

_FORMATS = {
    **{f"heading{level}": partial(formatting.set_heading, level=level) for level in (1, 2, 3)},
    "plain": partial(formatting.set_heading, level=0),
    "bold": partial(formatting.toggle_emphasis, stars=2),
    "italic": partial(formatting.toggle_emphasis, stars=1),
    "list": partial(formatting.toggle_list, numbered=False),
    "steps": partial(formatting.toggle_list, numbered=True),
    "table": partial(formatting.insert_table),
}


def _format(name: str, w: "MainWindow") -> None:
    writing.format_selection(w.bench.write.pane, _FORMATS[name])


def _on_focused(method: str, w: "MainWindow") -> None:
    if act := getattr(QApplication.focusWidget(), method, None):
        act()


def _choose_theme(name: str, w: "MainWindow") -> None:
    w.theme.choose(name)


def _add_files(w: "MainWindow") -> None:
    pick_files(w, "Add files to the skill", lambda paths: opening.add_to_skill(w, paths))


def _find(w: "MainWindow", everywhere: bool = False, again: bool = False) -> None:
    w.bench.tabs.setCurrentWidget(w.bench.write)
    w.bench.write.find_text(everywhere, again)


COMMANDS: dict[str, Command] = {
    "new": opening.new_skill,
    "import": opening.choose_and_import,
    "open": opening.choose_folder,
    "example": opening.open_example,
    "save": lambda w: w.desk.saver.save_all(),
    "restore-deleted": lambda w: recovery.restore_deleted(w, w.desk),
    "agent-details": lambda w: AgentDetailsDialog(w, w.desk).open(),
    "export": lambda w: start_export(w, w.desk),
    "import-server": lambda w: ServerDialog(w, w.desk).open(),
    "share": lambda w: ShareDialog(w, w.bench.sharing).open(),
    "install": lambda w: InstallDialog(w, w.desk).open(),
    "code": lambda w: CodeDialog(w, w.desk).open(),
    "close": lambda w: w.leave_workspace(w.show_welcome),
    "quit": lambda w: w.close(),
    "undo": lambda w: w.desk.session.undo(),
    "redo": lambda w: w.desk.session.redo(),
    **{method: partial(_on_focused, method) for method in ("cut", "copy", "paste")},
    "paste-plain": lambda w: writing.paste_plain(w.bench.write.pane),
    "find": _find,
    "find-next": partial(_find, again=True),
    "find-everywhere": partial(_find, everywhere=True),
    **{name: partial(_format, name) for name in _FORMATS},
    "link": lambda w: writing.link_to_web(w.bench.write.pane),
    "link-file": lambda w: writing.link_to_file(w.bench.write.pane, w.desk, w.commands["add-file"].trigger),
    "move-section": lambda w: writing.move_section(w.bench.write.pane, w.desk),
    "rename": lambda w: skills.rename(w, w.desk),
    "duplicate": lambda w: skills.duplicate(w, w.desk),
    "delete": lambda w: skills.delete(w, w.desk),
    "show-folder": lambda w: show_folder(w.desk.session.current.saved.folder),
    "draft-it": lambda w: proposing.draft_it(w, w.desk),
    "suggest-description": lambda w: proposing.suggest_description(w, w.desk),
    "update-from-source": opening.update_from_source,
    "forget-source": opening.forget_source,
    "add-file": _add_files,
    "new-file": lambda w: files.new_file(w, w.desk),
    "move-file": lambda w: files.move(w, w.desk, w.bench.sidebar.files.chosen_path()),
    "leave-out": lambda w: files.toggle_left_out(w.desk, w.bench.sidebar.files.chosen_path()),
    "remove-file": lambda w: files.remove(w.desk, w.bench.sidebar.files.chosen_path()),
    "name-version": lambda w: recovery.name_version(w, w.desk),
    "hosts": lambda w: show_hosts(w, w.desk),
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
