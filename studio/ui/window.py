"""The main window: the menus, and either the welcome page or a workbench."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QMenuBar

from studio.errors import StudioError
from studio.progress import Progress
from studio.store.preferences import Preferences, recent_workspaces, remember_workspace
from studio.ui.tasks import Worker
from studio.ui.welcome import Opening, Welcome
from studio.ui.widgets.keyboard import tab_as_it_reads
from studio.ui.widgets.messages import ask, attempt
from studio.ui.widgets.properties import tip
from studio.ui.widgets.theme import Theme
from studio.wording import listed_titles

if TYPE_CHECKING:
    from studio.skill.workspace import Workspace
    from studio.ui.state.context import WorkspaceContext
    from studio.ui.workbench import Workbench

_FRAME = QSize(0, 40)  # The title bar, which would push the status bar off a small screen.


class Needs(Enum):
    """What must be open or chosen for an action to be enabled."""

    NOTHING = auto()
    WORKSPACE = auto()
    SKILL = auto()
    SHOWN_SKILL = auto()
    """A skill in view, which none is on the agent's page."""
    FILE = auto()
    """A file or a folder chosen in the list, other than the instructions."""
    MARKDOWN = auto()
    """Markdown showing in the editor."""
    PAGE = auto()
    """Markdown showing as a page."""
    TABLE = auto()
    """The cursor in a table on the page, or in a CSV file."""
    PAGE_TABLE = auto()
    REDO = auto()


@dataclass(frozen=True)
class Action:
    id: str
    text: str
    run: Callable[["MainWindow"], object]
    needs: Needs = Needs.SKILL
    shortcut: str | QKeySequence.StandardKey = ""
    icon: str = ""
    checked: Callable[["MainWindow"], bool] | None = None
    also: tuple[str, ...] = ()
    """Further shortcuts that people bring from other programs."""


Menus = dict[str, "list[Action | Menus | None]"]
"""The entries under each title: actions, further menus, and None for a separator."""


class MainWindow(QMainWindow):
    first_drawn = Signal()
    workspace_shown = Signal()
    files_offered = Signal(list)
    """Paths were dropped on the window, pasted into it, or handed over by the system."""

    def __init__(self, theme: Theme, preferences: Preferences, menus: Menus) -> None:
        super().__init__()
        self._preference_writer = writer = Worker(self)
        preferences.schedule = lambda write: writer.run(lambda _: write(), writes=True)
        self._actions: list[Action] = []
        self.setAcceptDrops(True)
        self.theme: Theme = theme
        self.preferences: Preferences = preferences
        self._drawn = False
        self.open_workbench: Workbench | None = None
        self.commands: dict[str, QAction] = {}
        self._add_menus(self.menuBar(), menus)
        if not self.restoreGeometry(QByteArray.fromBase64(preferences.get("geometry", "").encode())):
            self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1440, 900)))
        self.update_actions()

    @property
    def workbench(self) -> "Workbench":
        if not self.open_workbench:
            raise StudioError("Open a folder of skills first.")
        return self.open_workbench

    @property
    def context(self) -> "WorkspaceContext":
        return self.workbench.context

    def _add_menus(self, parent: QMenuBar | QMenu, menus: Menus) -> None:
        for title, entries in menus.items():
            menu = parent.addMenu(title)
            menu.aboutToShow.connect(self.update_actions)
            for entry in entries:
                if isinstance(entry, Action):
                    self._actions.append(entry)
                    self.commands[entry.id] = self._make(entry)
                    menu.addAction(self.commands[entry.id])
                elif entry:
                    self._add_menus(menu, entry)
                else:
                    menu.addSeparator()

    def _make(self, action: Action) -> QAction:
        made = QAction(action.text, self, checkable=bool(action.checked), iconVisibleInMenu=False)
        if action.shortcut:
            keys = action.shortcut
            standard = [QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys)
            made.setShortcuts(
                [*standard, *(QKeySequence(other) for other in action.also if QKeySequence(other) not in standard)]
            )
            made.setToolTip(
                tip(f"{made.iconText()} ({made.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
            )
        if action.icon:
            self.theme.adorn(made, action.icon)
        made.triggered.connect(lambda: self._run(action))
        return made

    def _run(self, action: Action) -> None:
        attempt(self, partial(action.run, self))
        self.update_actions()

    def update_actions(self) -> None:
        workbench = self.open_workbench
        draft = workbench.context.session.draft if workbench else None
        at_skill = workbench and draft and not workbench.context.session.at_agent
        shows_text = workbench and at_skill and workbench.tabs.currentWidget() is workbench.write
        pane = workbench.write.pane if workbench and shows_text else None
        writing, on_page, in_table = (pane.writes_markdown, pane.shows_page, pane.table) if pane else (False,) * 3
        met = {
            Needs.NOTHING: True,
            Needs.WORKSPACE: workbench,
            Needs.SKILL: draft,
            Needs.SHOWN_SKILL: at_skill,
            Needs.FILE: workbench and at_skill and workbench.sidebar.tree.has_chosen,
            Needs.MARKDOWN: writing,
            Needs.PAGE: on_page,
            Needs.TABLE: in_table,
            Needs.PAGE_TABLE: on_page and in_table,
            Needs.REDO: workbench and workbench.context.joint.can_redo,
        }
        for action in self._actions:
            self.commands[action.id].setEnabled(enabled := bool(met[action.needs]))
            if action.checked:
                self.commands[action.id].setChecked(enabled and action.checked(self))

    def show_welcome(self, opening: str = "") -> None:
        """Shows the welcome page. With `opening`, the name of a path, it first says only that this is opening."""
        welcome = partial(Welcome, self.theme, self.commands, recent_workspaces(self.preferences), self.open_path)
        self.setCentralWidget(Opening(opening, welcome) if opening else welcome())
        self.setWindowTitle("Skill Studio")
        self.update_actions()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._drawn:
            self._drawn = True
            self.first_drawn.emit()

    def focusNextPrevChild(self, forwards: bool) -> bool:  # noqa: N802
        return tab_as_it_reads(self, forwards) or super().focusNextPrevChild(forwards)

    def open_path(self, path: Path, then: Callable[[], object] | None = None) -> None:
        from studio.ui.dialogs.progress import run_with_progress

        def read(progress: Progress) -> "Workspace":
            from studio.skill.workspace import open_workspace
            from studio.targets import load_target
            from studio.ui.state.session import hold_shown_files

            workspace = open_workspace(path, progress)
            load_target(workspace.settings.target)
            for skill in workspace.skills:
                hold_shown_files(skill)
            return workspace

        def show(workspace: "Workspace") -> None:
            def start() -> None:
                if workspace.skills[1:]:
                    self.context.session.open_agent("overview")

            self.leave_workspace(lambda: self.show_workspace(workspace, then or start))

        begin = partial(run_with_progress, self, "Opening", read, show)
        self.context.saver.after_saving(begin) if self.open_workbench else begin()

    def show_workspace(self, workspace: "Workspace", then: Callable[[], object] | None = None) -> None:
        from studio.ui.workbench import Workbench

        workbench = self.open_workbench = Workbench(self, workspace, self.theme, self.preferences, self.commands)
        self.setCentralWidget(workbench)
        for signal in (
            workbench.context.session.opened,
            workbench.context.session.agent_opened,
            workbench.context.session.agent_left,
            workbench.context.joint.ended,
            workbench.write.pane.view_changed,
            workbench.write.pane.page.moved,
            workbench.tabs.currentChanged,
            workbench.sidebar.tree.chosen,
        ):
            signal.connect(self.update_actions)
        workbench.context.session.changed.connect(self._follow_edit)
        workbench.context.session.settings_changed.connect(self._remember)
        workbench.write.pane.files_pasted.connect(lambda names: self.files_offered.emit(list(map(Path, names))))
        workbench.write.pane.focus()
        self._remember()
        self.update_actions()
        self.workspace_shown.emit()
        if then:
            then()

    def _follow_edit(self) -> None:
        self.commands["redo"].setEnabled(bool(self.open_workbench and self.context.joint.can_redo))

    def _remember(self) -> None:
        session = self.context.session
        self.setWindowTitle(f"{session.workspace.title.replace('[*]', '')} – Skill Studio")
        remember_workspace(self.preferences, session.root, session.workspace.title)

    def leave_workspace(self, then: Callable[[], object]) -> bool:
        """Saves and closes the workspace, asking first if edits could not be saved. Returns whether it closed now."""

        def leave() -> None:
            if self.open_workbench:
                self.open_workbench.stop()
                self.open_workbench = None
            then()

        if self.open_workbench:
            self.context.saver.save_before_closing()
        problems = self.context.saver.problems if self.open_workbench else {}
        if not problems:
            leave()
            return True
        from studio.skill.titles import skill_title

        names = listed_titles([skill_title(draft.skill) for draft in problems])
        kept = all(problem.in_history for problem in problems.values())
        fate = "They are kept, and will be offered when you open it again." if kept else "They will be lost."
        ask(self, f"Your latest edits to {names} are not saved. {fate}", {"Close anyway": leave}, "Go back")
        return False

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.set(geometry=self.saveGeometry().toBase64().toStdString())
        event.setAccepted(
            self.leave_workspace(lambda: QTimer.singleShot(0, self, self.close) if self.isVisible() else None)
        )
        self._preference_writer.wait()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.open_workbench:
            (self.context.saver.rescan if self.isActiveWindow() else self.context.saver.save_now)()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the file manager delete the original.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.files_offered.emit([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])
