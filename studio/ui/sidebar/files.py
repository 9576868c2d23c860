"""The open skill's files, in their folders."""

import re

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from studio.checks.finding import Severity
from studio.skill.model import SKILL_FILE
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.properties import named, tip
from studio.wording import file_size

_PATH = Qt.ItemDataRole.UserRole
_NOT_LISTED = re.compile(r"\.skill-studio|evals/eval(s|_queries)\.json$")  # The Tests page shows the tests.
_MOST_OPEN_AT_FIRST = 40
_WORTH_A_SIZE = 1_000_000  # A smaller file's name needs the room more.


class FileTree(QTreeWidget):
    chosen = Signal()

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__(columnCount=2)
        self._context, self._session = context, context.session
        self.items_by_path: dict[str, QTreeWidgetItem] = {}
        self._folders: dict[str, QTreeWidgetItem] = {}
        self._listed: object = None
        self._looks: dict[str, object] = {}
        self._files: object = None
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance("Left out") + 12)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        named(self, "Files in this skill", headerHidden=True, indentation=12, uniformRowHeights=True)
        self.currentItemChanged.connect(self._open_item)
        self.expanded.connect(self._show_opened)
        self.collapsed.connect(self.updateGeometry)
        for signal in (context.session.opened, context.checker.checked, context.theme.changed):
            signal.connect(self._show)
        self._show()

    def sizeHint(self) -> QSize:
        return QSize(160, min(self.viewportSizeHint().height() + 4, 300))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.sizeHint().height(), 60))

    @property
    def has_chosen(self) -> bool:
        return self.chosen_path() != SKILL_FILE

    def chosen_path(self) -> str:
        """The path of the file or the folder that is chosen."""
        return str(item.data(0, _PATH)) if (item := self.currentItem()) else SKILL_FILE

    def _open_item(self, item: QTreeWidgetItem | None) -> None:
        if item and not item.childCount():
            self._session.open(self._session.draft, item.data(0, _PATH))
        self.chosen.emit()

    def _show_opened(self) -> None:
        """Files get their size and status only once their folder is open, so a full skill is quick to switch to."""
        self._files = None
        self._show()
        self.updateGeometry()

    def _show(self) -> None:
        session, report = self._session, self._context.checker.report
        skill = session.draft.skill if session.draft else None
        worst = {f.file: f.severity for f in reversed(report.findings)} if report else {}
        content = skill and (skill.files, skill.choices)
        state = (content, session.draft, session.path, worst, self._context.theme.document_css)
        if state == self._files:
            return
        self._files = state
        files = [f for f in (skill.files if skill else ()) if f.path == session.path or not _NOT_LISTED.match(f.path)]
        self.blockSignals(True)
        if self._listed != (listed := (session.draft, [file.path for file in files])):
            self._listed = listed
            self._fill(listed[1])
        closed = tuple(f"{path}/" for path, item in self._folders.items() if not item.isExpanded())
        for file in (file for file in files if not file.path.startswith(closed)):
            left_out = bool(skill and file.path in skill.choices.left_out)
            self._decorate(file.path, file.size, left_out, worst.get(file.path))
        current = self.currentItem()
        if not (current and current.childCount() and self.hasFocus()) and session.path in self.items_by_path:
            self.setCurrentItem(self.items_by_path[session.path])
        self.blockSignals(False)
        self.chosen.emit()

    def _fill(self, paths: list[str]) -> None:
        self.clear()
        self.items_by_path.clear()
        self._looks.clear()
        if self._session.draft:
            self._item(SKILL_FILE).setText(0, "Instructions")
        for path in paths:
            self._item(path)
        self._folders = {path: self.items_by_path[path] for path in self.items_by_path.keys() - {*paths, SKILL_FILE}}
        if len(paths) <= _MOST_OPEN_AT_FIRST:
            self.expandAll()
        self.updateGeometry()

    def _item(self, path: str) -> QTreeWidgetItem:
        if path not in self.items_by_path:
            folder, _, name = path.rpartition("/")
            item = self.items_by_path[path] = QTreeWidgetItem(self._item(folder) if folder else self, [name])
            item.setData(0, _PATH, path)
            item.setFirstColumnSpanned(not folder)
        return self.items_by_path[path]

    def _decorate(self, path: str, size: int, left_out: bool, severity: Severity | None) -> None:
        theme = self._context.theme
        if self._looks.get(path) == (look := (size, left_out, severity, theme.document_css)):
            return
        self._looks[path], item = look, self.items_by_path[path]
        item.setText(1, "Left out" if left_out else file_size(size) if size >= _WORTH_A_SIZE else "")
        item.setFirstColumnSpanned(not item.text(1))
        item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        item.setForeground(1, theme.colour("muted"))
        item.setData(0, Qt.ItemDataRole.DecorationRole, theme.icon(severity, severity) if severity else None)
        described = f"{path}, {file_size(size)}" + (f". {severity.words}" if severity else "")
        item.setToolTip(0, tip(described))
        item.setData(0, Qt.ItemDataRole.AccessibleTextRole, described)
