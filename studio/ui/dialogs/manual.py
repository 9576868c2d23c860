"""Help: the pages of `docs/`, so that there is one manual."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from studio.documents.markdown.render import render
from studio.resources import MANUAL
from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.layouts import row
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.text_boxes import RichText
from studio.ui.widgets.theme import Theme

_FIRST_PAGES = (
    "first-skill",
    "descriptions",
    "editing",
    "importing",
    "organising",
    "finding",
    "chat",
    "scripts",
    "testing",
    "privacy",
    "exporting",
    "targets",
    "checks",
    "sharing",
    "data",
    "installing",
)
_PICTURE_WIDTH = 660


class Manual(Dialog):
    def __init__(self, parent: QWidget, theme: Theme) -> None:
        super().__init__(parent, "Skill Studio manual", 1020, 680, dismiss="Close")
        order = {name: number for number, name in enumerate(_FIRST_PAGES)}
        pages = sorted(MANUAL.glob("*.md"), key=lambda page: (order.get(page.stem, len(order)), page.stem))
        self._texts = {page.name: page.read_text(encoding="utf-8") for page in pages}
        self.topics = list_box("Topics", maximumWidth=250, wordWrap=True)
        self.topics.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts.values()])
        self.page = RichText(theme, "Page")
        both = row(self.topics, self.page, spacing=16, grow=self.page)
        self.fill(both, grow=both)
        self.topics.currentRowChanged.connect(self._show)
        self.page.anchorClicked.connect(self._follow)
        self.topics.setCurrentRow(0)

    def _show(self, number: int) -> None:
        self.page.pictures.clear()

        def picture(address: str) -> str:
            width = round(_PICTURE_WIDTH * self.devicePixelRatioF())  # The page itself would scale it coarsely.
            self.page.pictures[address] = QImage(MANUAL / address).scaledToWidth(
                width, Qt.TransformationMode.SmoothTransformation
            )
            return address

        html = render(list(self._texts.values())[number], picture, keep_line_breaks=False)
        self.page.show_html(html.replace("<img ", f'<img width="{_PICTURE_WIDTH}" '))

    def _follow(self, address: QUrl) -> None:
        if address.isRelative() and address.fileName() in self._texts:
            self.topics.setCurrentRow(list(self._texts).index(address.fileName()))
