"""The workspace's skills, each with its status and a tick for whether the agent gets it."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QAbstractListModel, QRect, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from studio.skill.draft import Draft
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.lists import NO_PARENT, Index
from studio.ui.widgets.properties import named, tip

_Role = Qt.ItemDataRole


class _Skills(QAbstractListModel):
    def __init__(self, parent: QListView, context: WorkspaceContext) -> None:
        super().__init__(parent)
        self._context = context
        self.drafts = list(context.session.drafts)

    def reload(self) -> None:
        self.beginResetModel()
        self.drafts = list(self._context.session.drafts)
        self.endResetModel()

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return len(self.drafts)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsUserCheckable

    def status(self, draft: Draft) -> tuple[str, str]:
        """An icon's name, and the same in words."""
        report = self._context.checker.reports.get(draft)
        if not report:
            return "waiting", "Being checked"
        return (report.worst, report.worst.words) if report.worst else ("good", "Ready")

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        draft = self.drafts[index.row()]
        match role:
            case _Role.DisplayRole:
                return draft.skill.folder.name
            case _Role.CheckStateRole:
                return Qt.CheckState.Checked if draft.skill.choices.ticked else Qt.CheckState.Unchecked
            case _Role.AccessibleTextRole:
                return f"{draft.skill.folder.name}. {self.status(draft)[1]}"
            case _Role.ToolTipRole:
                return tip(f"{self.status(draft)[1]}\nThe agent gets the skills that are ticked.\n{draft.skill.folder}")
        return None

    def setData(self, index: Index, value: Any, role: int = _Role.EditRole) -> bool:
        draft = self.drafts[index.row()]
        choices = replace(draft.skill.choices, ticked=Qt.CheckState(value) is Qt.CheckState.Checked)
        self._context.session.edit(replace(draft.skill, choices=choices), draft=draft)
        return True


class _StatusAtRight(QStyledItemDelegate):
    def __init__(self, parent: QListView, skills: _Skills, context: WorkspaceContext) -> None:
        super().__init__(parent)
        self._skills, self._theme = skills, context.theme

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        option.text = option.fontMetrics.elidedText(option.text, Qt.TextElideMode.ElideRight, option.rect.width() - 58)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        status = self._skills.status(self._skills.drafts[index.row()])[0]
        place = QRect(option.rect.right() - 22, option.rect.center().y() - 7, 16, 16)
        self._theme.icon(status, "faint" if status == "waiting" else status).paint(painter, place)


class SkillList(QListView):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__(uniformItemSizes=True)
        self._session = context.session
        self.skills = _Skills(self, context)
        self.setModel(self.skills)
        self.setItemDelegate(_StatusAtRight(self, self.skills, context))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        named(self, "Skills")
        self.selectionModel().selectionChanged.connect(self._open_selected)
        context.session.listed.connect(self._reload)
        context.session.opened.connect(self._select_open)
        context.checker.reported.connect(self._repaint)
        self._select_open()

    def sizeHint(self) -> QSize:
        return QSize(160, max(self.sizeHintForRow(0), 0) * min(len(self.skills.drafts), 9) + 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.sizeHint().height(), 60))

    def _repaint(self) -> None:
        self.viewport().update()

    def _reload(self) -> None:
        self.skills.reload()
        self.updateGeometry()
        self._select_open()

    def _select_open(self) -> None:
        if self._session.draft in self.skills.drafts:
            self.setCurrentIndex(self.skills.index(self.skills.drafts.index(self._session.current)))

    def _open_selected(self) -> None:
        for index in self.selectedIndexes():
            if (draft := self.skills.drafts[index.row()]) is not self._session.draft:
                self._session.open(draft)
