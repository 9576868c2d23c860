"""The one table of actions: each menu entry with its words, shortcut, icon, what it needs and what it does."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from studio import __version__
from studio.ui.widgets.messages import tell
from studio.ui.widgets.theme import THEMES
from studio.ui.window import Action, MainWindow, Menus, Needs


class _LazyModule:
    """Stands in for a module until an action uses it, so that the first window need not load it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> object:
        return getattr(import_module(self._name), attribute)


HANDLER_MODULES: list[str] = []
"""The modules behind the actions, which the app loads once the window is idle."""


def _lazy(package: str, names: str) -> list[_LazyModule]:
    modules = [f"studio.ui.{package}.{name}" for name in names.split()]
    HANDLER_MODULES.extend(modules)
    return list(map(_LazyModule, modules))


if TYPE_CHECKING:
    from studio.ui.commands import drop_handler, files, formatting, skills, suggestions, workspace
    from studio.ui.dialogs import agent_details, file_pickers, hosts, manual
    from studio.ui.editor.text_pane import TextPane
    from studio.ui.export import code_dialog, export_dialog, install_dialog, share_dialog
    from studio.ui.history import recovery
    from studio.ui.importer import new_skill_dialog, server_dialog, update
else:
    files, formatting, skills, suggestions, workspace = _lazy(
        "commands", "files formatting skills suggestions workspace"
    )
    agent_details, file_pickers, hosts, manual = _lazy("dialogs", "agent_details file_pickers hosts manual")
    code_dialog, export_dialog = _lazy("export", "code_dialog export_dialog")
    install_dialog, share_dialog = _lazy("export", "install_dialog share_dialog")
    (recovery,), (server_dialog,) = _lazy("history", "recovery"), _lazy("importer", "server_dialog")
    # These are left out of HANDLER_MODULES, since they bring the whole importer with them.
    drop_handler, update = _LazyModule("studio.ui.commands.drop_handler"), _LazyModule("studio.ui.importer.update")
    new_skill_dialog = _LazyModule("studio.ui.importer.new_skill_dialog")

_Key = QKeySequence.StandardKey
_ANY, _WORKSPACE, _MARKDOWN = Needs.NOTHING, Needs.WORKSPACE, Needs.MARKDOWN


def _pane(window: MainWindow) -> "TextPane":
    return window.workbench.write.pane


def _chosen(window: MainWindow) -> str:
    return window.workbench.sidebar.files.chosen_path()


def _is_left_out(window: MainWindow) -> bool:
    session = window.context.session
    return bool(session.draft and session.path in session.skill.choices.left_out)


def _on_focused(method: str, window: MainWindow) -> None:
    if act := getattr(QApplication.focusWidget(), method, None):
        act()


def _find(window: MainWindow, everywhere: bool = False, again: bool = False) -> None:
    window.workbench.tabs.setCurrentWidget(window.workbench.write)
    window.workbench.write.find_text(everywhere, again)


def _importing(run: Callable[[MainWindow], object]) -> Callable[[MainWindow], object]:
    return lambda window: workspace.with_importer(window, partial(run, window))


def _theme_action(name: str, title: str) -> Action:
    return Action(
        f"theme-{name}",
        title,
        lambda window: window.theme.choose(name),
        _ANY,
        checked=lambda window: window.theme.choice == name,
    )


MENUS: Menus = {
    "&File": [
        Action(
            "new",
            "&New skill…",
            _importing(lambda window: new_skill_dialog.NewSkillDialog(window).open()),
            _ANY,
            _Key.New,
        ),
        Action(
            "import",
            "Start from a &document or zip…",
            _importing(lambda window: drop_handler.choose_and_import(window)),
            _ANY,
            "Ctrl+Shift+N",
        ),
        Action(
            "import-server",
            "&Bring in skills from a server…",
            lambda window: server_dialog.ServerDialog(window, window.context).open(),
            _WORKSPACE,
        ),
        Action("open", "&Open a folder…", lambda window: workspace.choose_folder(window), _ANY, _Key.Open),
        Action("example", "Open the e&xample", lambda window: workspace.open_example(window), _ANY),
        None,
        Action("save", "&Save now", lambda window: window.context.saver.save_all(), _WORKSPACE, _Key.Save),
        Action(
            "restore-deleted",
            "&Restore a deleted skill…",
            lambda window: recovery.restore_deleted(window, window.context),
            _WORKSPACE,
        ),
        Action(
            "agent-details",
            "About the &agent…",
            lambda window: agent_details.AgentDetailsDialog(window, window.context).open(),
            _WORKSPACE,
        ),
        None,
        Action(
            "export", "&Export…", lambda window: export_dialog.start_export(window, window.context), shortcut="Ctrl+E"
        ),
        Action(
            "share",
            "S&hare with other programs…",
            lambda window: share_dialog.ShareDialog(window, window.workbench.sharing).open(),
            _WORKSPACE,
        ),
        Action(
            "install",
            "&Install for an agent on this computer…",
            lambda window: install_dialog.InstallDialog(window, window.context).open(),
        ),
        Action(
            "code",
            "Hand on as code (&Python or C#)…",
            lambda window: code_dialog.CodeDialog(window, window.context).open(),
        ),
        None,
        Action(
            "close",
            "&Close the workspace",
            lambda window: window.leave_workspace(window.show_welcome),
            _WORKSPACE,
            "Ctrl+W",
        ),
        Action("quit", "&Quit", MainWindow.close, _ANY, "Ctrl+Q"),
    ],
    "&Edit": [
        # Enabled even with no step yet: a name that is being typed becomes one.
        Action("undo", "&Undo", lambda window: window.context.session.undo(), Needs.SKILL, _Key.Undo, "undo"),
        Action(
            "redo",
            "&Redo",
            lambda window: window.context.session.redo(),
            Needs.REDO,
            _Key.Redo,
            "redo",
            also=("Ctrl+Y", "Ctrl+Shift+Z"),
        ),
        None,
        Action("cut", "Cu&t", partial(_on_focused, "cut"), _WORKSPACE, _Key.Cut),
        Action("copy", "&Copy", partial(_on_focused, "copy"), _WORKSPACE, _Key.Copy),
        Action("paste", "&Paste", partial(_on_focused, "paste"), _WORKSPACE, _Key.Paste),
        Action(
            "paste-plain",
            "Paste without f&ormatting",
            lambda window: formatting.paste_plain(_pane(window)),
            _MARKDOWN,
            "Ctrl+Shift+V",
        ),
        None,
        Action("find", "&Find and replace…", _find, shortcut=_Key.Find, icon="search", also=("Ctrl+H",)),
        Action("find-next", "Find &next", partial(_find, again=True), shortcut=_Key.FindNext),
        Action("find-everywhere", "Find in &all skills…", partial(_find, everywhere=True), shortcut="Ctrl+Shift+F"),
    ],
    "F&ormat": [
        Action("heading1", "&Title", lambda window: formatting.heading(_pane(window), 1), _MARKDOWN, "Ctrl+1"),
        Action("heading2", "&Heading", lambda window: formatting.heading(_pane(window), 2), _MARKDOWN, "Ctrl+2"),
        Action("heading3", "S&ubheading", lambda window: formatting.heading(_pane(window), 3), _MARKDOWN, "Ctrl+3"),
        Action("plain", "&Ordinary text", lambda window: formatting.heading(_pane(window), 0), _MARKDOWN, "Ctrl+4"),
        None,
        Action(
            "bold", "&Bold", lambda window: formatting.emphasis(_pane(window), stars=2), _MARKDOWN, _Key.Bold, "bold"
        ),
        Action(
            "italic",
            "&Italic",
            lambda window: formatting.emphasis(_pane(window), stars=1),
            _MARKDOWN,
            _Key.Italic,
            "italic",
        ),
        Action(
            "list",
            "Bulleted &list",
            lambda window: formatting.list_items(_pane(window), numbered=False),
            _MARKDOWN,
            "Ctrl+Shift+L",
            "list",
        ),
        Action(
            "steps",
            "Numbered &steps",
            lambda window: formatting.list_items(_pane(window), numbered=True),
            _MARKDOWN,
            "Ctrl+Shift+S",
            "steps",
        ),
        Action("table", "T&able", lambda window: formatting.table(_pane(window)), _MARKDOWN, "Ctrl+Shift+T", "table"),
        Action(
            "link",
            "Link to a &web page…",
            lambda window: formatting.link_to_web(_pane(window)),
            _MARKDOWN,
            "Ctrl+K",
            "link",
        ),
        Action(
            "link-file",
            "Link a &file",
            lambda window: formatting.link_to_file(_pane(window), window.context, window.commands["add-file"].trigger),
            _MARKDOWN,
            "Ctrl+Shift+K",
            "attach",
        ),
        None,
        Action(
            "move-section",
            "&Move this section to a reference file",
            lambda window: formatting.move_section(_pane(window), window.context),
            _MARKDOWN,
            "Ctrl+Shift+M",
        ),
    ],
    "&Skill": [
        Action("rename", "&Rename…", lambda window: skills.rename(window, window.context), shortcut="F2"),
        Action("duplicate", "D&uplicate", lambda window: skills.duplicate(window, window.context)),
        Action("delete", "&Delete…", lambda window: skills.delete(window, window.context), icon="delete"),
        Action(
            "show-folder",
            "Show its &folder",
            lambda window: file_pickers.show_folder(window, window.context.session.current.saved.folder),
        ),
        None,
        Action("draft-it", "Draft &it for me…", lambda window: suggestions.draft_it(window, window.context)),
        Action(
            "suggest-description",
            "&Suggest a description…",
            lambda window: suggestions.suggest_description(window, window.context),
        ),
        Action(
            "update-from-source",
            "U&pdate from its document…",
            _importing(lambda window: update.choose_source(window, window.context)),
        ),
        Action(
            "forget-source",
            "For&get its document…",
            _importing(lambda window: update.offer_to_forget(window, window.context)),
        ),
        None,
        Action(
            "add-file", "&Add files…", lambda window: drop_handler.choose_files_to_add(window), shortcut="Ctrl+Shift+A"
        ),
        Action("new-file", "&New file…", lambda window: files.new_file(window, window.context)),
        Action(
            "move-file",
            "Rename or &move the file…",
            lambda window: files.move(window, window.context, _chosen(window)),
            Needs.FILE,
        ),
        Action(
            "leave-out",
            "&Leave the file out of exports",
            lambda window: files.toggle_left_out(window.context, _chosen(window)),
            Needs.FILE,
            checked=_is_left_out,
        ),
        Action(
            "remove-file",
            "Remo&ve the file",
            lambda window: files.remove(window, window.context, _chosen(window)),
            Needs.FILE,
        ),
        None,
        Action("name-version", "Name this versi&on…", lambda window: recovery.name_version(window, window.context)),
        Action("hosts", "&Which hosts take this skill?", lambda window: hosts.show_hosts(window, window.context)),
    ],
    "&View": [
        Action(
            "show-write", "&Write", lambda window: window.workbench.show_page(window.workbench.write), shortcut="Alt+1"
        ),
        Action(
            "show-tests", "&Tests", lambda window: window.workbench.show_page(window.workbench.tests), shortcut="Alt+2"
        ),
        Action(
            "show-history",
            "&History",
            lambda window: window.workbench.show_page(window.workbench.history),
            shortcut="Alt+3",
        ),
        Action(
            "show-preview",
            "&Preview",
            lambda window: window.workbench.show_page(window.workbench.preview),
            _WORKSPACE,
            "Alt+4",
        ),
        Action(
            "show-agent",
            "What the &agent sees",
            lambda window: window.workbench.show_page(window.workbench.agent_view),
            _WORKSPACE,
            "Alt+5",
        ),
        Action(
            "show-chat",
            "Test &chat",
            lambda window: window.workbench.show_page(window.workbench.chat),
            _WORKSPACE,
            "Alt+6",
        ),
        Action("show-findings", "&Findings", lambda window: window.workbench.show_findings(), shortcut="F8"),
        Action("next-panel", "&Next panel", lambda window: window.workbench.focus_next_panel(), _WORKSPACE, "F6"),
        # Not Ctrl+U, which is Word's underline.
        Action(
            "source",
            "&Source",
            lambda window: _pane(window).show_source(not _pane(window).source),
            shortcut="Ctrl+/",
            icon="source",
            checked=lambda window: _pane(window).source,
        ),
        None,
        Action("zoom-in", "&Larger text", lambda window: window.theme.zoom(1), _ANY, _Key.ZoomIn, also=("Ctrl+=",)),
        Action("zoom-out", "S&maller text", lambda window: window.theme.zoom(-1), _ANY, _Key.ZoomOut),
        Action("zoom-reset", "N&ormal text size", lambda window: window.theme.zoom(0), _ANY, "Ctrl+0"),
        None,
        *(_theme_action(name, title) for name, title in THEMES.items()),
    ],
    "&Help": [
        Action("manual", "&Manual", lambda window: manual.Manual(window, window.theme).show(), _ANY, _Key.HelpContents),
        Action(
            "about",
            "&About Skill Studio",
            lambda window: tell(window, f"Skill Studio {__version__}\n\nWrite, check, try and export Agent Skills."),
            _ANY,
        ),
    ],
}
