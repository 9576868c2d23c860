"""A skill that is not open yet, formatted for reading."""

from PySide6.QtWidgets import QComboBox, QFrame

from studio.importer.decisions import Pages
from studio.skill.mentions import linked_path
from studio.skill.titles import shown_name
from studio.ui.preview.markdown_view import MarkdownView
from studio.ui.widgets.controls import label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.theme import Theme

_ABOVE_A_SPOT = 70


class DraftPreview(QFrame):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__()
        self._pages: Pages = {}
        self.page = MarkdownView(theme, title)
        self.files = with_role(named(QComboBox(), "File to show"), "small")
        self.files.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.files.setMaximumWidth(260)
        self.files.activated.connect(lambda: self.go_to(self.files.currentData()))
        self.page.link_clicked.connect(self._follow)
        bar = frame(row(label(title, "section"), STRETCH, self.files, margins=(16, 4, 6, 4)), "ruled")
        bar.setMinimumHeight(36)
        with_role(self, "card").setLayout(column(bar, self.page, margins=(1, 1, 1, 6), spacing=0, grow=self.page))

    def show_pages(self, pages: Pages, afresh: bool = False) -> None:
        """Shows a draft's pages. Unless `afresh`, the same place stays in view."""
        path = self.files.currentData()
        if list(pages) != list(self._pages):
            self.files.clear()
            for each in pages:
                self.files.addItem(shown_name(each), each)
        self._pages = pages
        self.files.setVisible(len(pages) > 1)
        if afresh or path not in pages:
            self.go_to(next(iter(pages), ""))
        else:
            self._show(path)

    def go_to(self, path: str, offset: int = 0, words: str = "") -> None:
        self.page.marked = (offset, words)
        self._show(path)
        self.page.scroll_to(offset, _ABOVE_A_SPOT)

    def _show(self, path: str) -> None:
        self.files.setCurrentIndex(self.files.findData(path))
        self.page.set_text(self._pages.get(path, ""))

    def _follow(self, address: str) -> None:
        if path := linked_path(address, self.files.currentData(), self._pages):
            self.go_to(path)
