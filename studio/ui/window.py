"""The main window: the menus, and either the welcome page or a workbench."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence, QPaintEvent
from PySide6.QtWidgets import QMainWindow

from studio.errors import StudioError
from studio.progress import Progress
from studio.store.preferences import Preferences, recent_workspaces, remember_workspace
from studio.ui.actions import ACTIONS, MENUS, Action, Needs
from studio.ui.welcome import Opening, Welcome
from studio.ui.widgets.keyboard import tab_as_it_reads
from studio.ui.widgets.messages import ask, attempt
from studio.ui.widgets.properties import tip
from studio.ui.widgets.theme import Theme

if TYPE_CHECKING:
    from studio.skill.workspace import Workspace
    from studio.ui.state.context import WorkspaceContext
    from studio.ui.workbench import Workbench

_FRAME = QSize(0, 40)  # The title bar, which would push the status bar off a small screen.


class MainWindow(QMainWindow):
    first_drawn = Signal()

    def __init__(self, theme: Theme, preferences: Preferences) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.theme: Theme = theme
        self.preferences: Preferences = preferences
        self._drawn = False
        self.open_bench: Workbench | None = None
        self.commands: dict[str, QAction] = {action.id: self._make(action) for action in ACTIONS}
        for title, entries in MENUS.items():
            menu = self.menuBar().addMenu(title)
            menu.aboutToShow.connect(self.update_actions)
            for entry in entries:
                menu.addAction(self.commands[entry.id]) if entry else menu.addSeparator()
        if not self.restoreGeometry(QByteArray.fromBase64(preferences.get("geometry", "").encode())):
            self.resize((self.screen().availableSize() - _FRAME).boundedTo(QSize(1440, 900)))
        self.update_actions()

    @property
    def bench(self) -> "Workbench":
        if not self.open_bench:
            raise StudioError("Open a folder of skills first.")
        return self.open_bench

    @property
    def context(self) -> "WorkspaceContext":
        return self.bench.context

    def _make(self, action: Action) -> QAction:
        made = QAction(action.text, self, checkable=action.checkable)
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
        made.triggered.connect(partial(lambda name, *_: self._run(name), action.id))
        return made

    def _run(self, name: str) -> None:
        from studio.ui.commands.table import COMMANDS

        attempt(self, lambda: COMMANDS[name](self))
        self.update_actions()

    def update_actions(self) -> None:
        bench = self.open_bench
        draft = bench.context.session.draft if bench else None
        writing = bench and bench.write.pane.writes_markdown and bench.tabs.currentWidget() is bench.write
        met = {
            Needs.NOTHING: True,
            Needs.WORKSPACE: bench,
            Needs.SKILL: draft,
            Needs.FILE: bench and bench.sidebar.files.has_chosen,
            Needs.MARKDOWN: writing,
            Needs.UNDO: draft,  # Even with no step yet: a name that is being typed becomes one.
            Needs.REDO: draft and draft.can_redo,
        }
        for action in ACTIONS:
            self.commands[action.id].setEnabled(bool(met[action.needs]))
            if action.id.startswith("theme-"):
                self.commands[action.id].setChecked(action.id == f"theme-{self.theme.choice}")
        self.commands["leave-out"].setChecked(
            bool(bench and draft and bench.context.session.path in draft.skill.choices.left_out)
        )

    def show_welcome(self, opening: str = "") -> None:
        """With `opening`, it says only that, until whatever was asked for has opened or has come to nothing."""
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

            workspace = open_workspace(path, progress)
            load_target(workspace.settings.target)
            return workspace

        def show(workspace: "Workspace") -> None:
            self.leave_workspace(lambda: self.show_workspace(workspace, then))

        start = partial(run_with_progress, self, "Opening", read, show)
        self.context.saver.after_saving(start) if self.open_bench else start()

    def show_workspace(self, workspace: "Workspace", then: Callable[[], object] | None = None) -> None:
        from studio.ui.workbench import Workbench

        bench = self.open_bench = Workbench(workspace, self.theme, self.preferences, self.commands)
        self.setCentralWidget(bench)
        for signal in (
            bench.context.session.opened,
            bench.write.pane.view_changed,
            bench.tabs.currentChanged,
            bench.sidebar.files.chosen,
        ):
            signal.connect(self.update_actions)
        bench.context.session.changed.connect(self._follow_edit)
        bench.context.session.settings_changed.connect(self._remember)
        bench.write.pane.editor.files_pasted.connect(lambda names: self.take_files([Path(name) for name in names]))
        bench.write.pane.focus()
        self._remember()
        self.update_actions()
        if then:
            then()

    def _follow_edit(self) -> None:
        draft = self.context.session.draft if self.open_bench else None
        self.commands["redo"].setEnabled(bool(draft and draft.can_redo))

    def _remember(self) -> None:
        session = self.context.session
        self.setWindowTitle(f"{session.workspace.title.replace('[*]', '')} – Skill Studio")
        remember_workspace(self.preferences, session.root, session.workspace.title)

    def leave_workspace(self, then: Callable[[], object]) -> bool:
        """Whether it was left at once. If edits could not be saved, the author is asked first."""

        def leave() -> None:
            if self.open_bench:
                self.open_bench.stop()
                self.open_bench = None
            then()

        if self.open_bench:
            self.context.saver.save_before_closing()
        problems = self.context.saver.problems if self.open_bench else {}
        if not problems:
            leave()
            return True
        names = ", ".join(draft.skill.folder.name for draft in problems)
        kept = all(problem.in_history for problem in problems.values())
        fate = "They are kept, and will be offered when you open it again." if kept else "They will be lost."
        ask(self, f"Your latest edits to {names} are not saved. {fate}", {"Close anyway": leave}, "Go back")
        return False

    def take_files(self, paths: list[Path]) -> None:
        from studio.ui.commands.workspace import take_files

        attempt(self, lambda: take_files(self, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.set(geometry=self.saveGeometry().toBase64().toStdString())
        event.setAccepted(
            self.leave_workspace(lambda: QTimer.singleShot(0, self, self.close) if self.isVisible() else None)
        )

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.ActivationChange and self.open_bench:
            (self.context.saver.rescan if self.isActiveWindow() else self.context.saver.save_now)()
        super().changeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.setDropAction(Qt.DropAction.CopyAction)  # A move would have the file manager delete the original.
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        self.take_files([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])
