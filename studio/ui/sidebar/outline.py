"""The headings of the Markdown that is open."""

from PySide6.QtCore import QModelIndex, QStringListModel, Qt
from PySide6.QtWidgets import QListView

from studio.documents.markdown.tree import plain_words
from studio.skill.model import SKILL_FILE
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.properties import named


class OutlineList(QListView):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__(uniformItemSizes=True)
        self._context = context
        self.titles = QStringListModel(self)
        self._shown: list[tuple[int, str]] = []
        self.setModel(self.titles)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(40)
        named(self, "Outline")
        self.clicked.connect(self._go)
        self.activated.connect(self._go)
        context.checker.checked.connect(self._show)

    def _show(self) -> None:
        headings = [(level, title) for _, level, title in self._context.checker.outline.headings]
        if headings != self._shown:
            self._shown, top = headings, min((level for level, _ in headings), default=1)
            self.titles.setStringList(["   " * (level - top) + plain_words(title) for level, title in headings])

    def _go(self, index: QModelIndex) -> None:
        session = self._context.session
        path = session.markdown_path
        offset = self._context.checker.outline.headings[index.row()].offset
        offset += session.skill.body_start if path == SKILL_FILE else 0
        self.clearSelection()
        session.reveal(Place(path, (offset, offset), at_top=True))
