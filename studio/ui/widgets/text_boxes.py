"""Boxes of text that size themselves to what they hold."""

from math import ceil

from PySide6.QtCore import QEvent, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QFontMetricsF, QImage, QKeyEvent, QResizeEvent, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QTextBrowser, QTextEdit

from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.theme import Theme

_MOST_SHOWN_CHARACTERS = 60_000


class GrowingText(QPlainTextEdit):
    """A text box as tall as its text, within `lines`; with a most of 0 it fills its place.

    Tab moves on, and Enter submits unless it is `multiline`.
    """

    submitted = Signal()

    def __init__(
        self, name: str, placeholder: str = "", lines: tuple[int, int] = (2, 5), multiline: bool = False
    ) -> None:
        super().__init__(placeholderText=placeholder, tabChangesFocus=True)
        self._lines, self._multiline = lines, multiline
        self._layers: dict[str, list[QTextEdit.ExtraSelection]] = {}
        named(self, name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)  # Its lines wrap.
        self.document().documentLayout().documentSizeChanged.connect(self._fit)

    def text(self) -> str:
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def show_layer(self, layer: str, selections: list[QTextEdit.ExtraSelection]) -> None:
        """Replaces one kind of marks, such as those of spelling."""
        self._layers[layer] = selections
        self.setExtraSelections([selection for marked in self._layers.values() for selection in marked])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not self._multiline and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.submitted.emit()
        else:
            super().keyPressEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        fewest, most = self._lines
        if not most:
            return
        document, layout = self.document(), self.document().documentLayout()
        blocks = (document.findBlockByNumber(number) for number in range(min(document.blockCount(), most)))
        spacing = self.fontMetrics().height() + 1
        needed = sum(layout.blockBoundingRect(block).height() for block in blocks) - document.documentMargin()
        height = int(max(fewest * spacing, needed)) + 16
        if needed > most * spacing:  # It scrolls, and must end between two lines.
            edges = self.contentsMargins().top() + self.contentsMargins().bottom() + document.documentMargin()
            height = int(edges + most * ceil(QFontMetricsF(self.font()).height()))
        self.setFixedHeight(height)


def code_box(name: str, text: str = "", most_lines: int = 16) -> GrowingText:
    box = with_role(GrowingText(name, lines=(1, most_lines), multiline=True), "code")
    box.setReadOnly(True)
    box.setTextInteractionFlags(
        Qt.TextInteractionFlag.TextBrowserInteraction | Qt.TextInteractionFlag.TextSelectableByKeyboard
    )
    box.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    box.setPlainText(abridged(text))
    return box


def abridged(text: str) -> str:
    more = len(text) - _MOST_SHOWN_CHARACTERS
    return f"{text[:_MOST_SHOWN_CHARACTERS]}\n\n[{more:,} more characters are not shown here.]" if more > 0 else text


def open_web_link(address: QUrl) -> None:
    if address.scheme() in ("http", "https", "mailto"):
        QDesktopServices.openUrl(address)


class RichText(QTextBrowser):
    """HTML that the app has made itself. It shows only the `pictures` that it is given, and follows only web links."""

    def __init__(self, theme: Theme, name: str, fit: bool = False) -> None:
        super().__init__(openLinks=False)
        self._theme, self._html = theme, ""
        self.pictures: dict[str, QImage] = {}
        named(self, name)
        self.document().setIndentWidth(24)
        self.setTabStopDistance(20)  # As far as document.css indents a line of differences, after its sign.
        self.anchorClicked.connect(open_web_link)
        theme.changed.connect(self._restyle)
        if fit:
            self.document().setDocumentMargin(0)
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.document().documentLayout().documentSizeChanged.connect(
                lambda size: self.setFixedHeight(int(size.height()) + 2)
            )

    def show_html(self, html: str) -> None:
        self._html = html
        self._restyle()

    def _restyle(self) -> None:
        self.document().setDefaultStyleSheet(self._theme.document_css)
        self.setHtml(self._html.rstrip())

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        blank = QImage(1, 1, QImage.Format.Format_Mono)  # With None, Qt would look on the disk.
        return self.pictures.get(QUrl(name).toString(), blank)
