"""Scrolls through Markdown and lays out only the pieces on screen, so a key costs the same at any length."""

from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent, QShowEvent, QTextDocument, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QAbstractSlider

from studio.documents.markdown.pieces import Piece, PieceIndex

MARGIN = 18
_STEP = 40
_JOINED = 10  # The gap under a block, which is closed where a table or code goes on in the next piece.
_Slide = QAbstractSlider.SliderAction


class MarkdownScroller(QAbstractScrollArea):
    def __init__(self, document_for: Callable[[Piece], QTextDocument]) -> None:
        super().__init__()
        self._document_for = document_for
        self.index = PieceIndex()
        self._top, self._hidden = 0, 0.0
        """An offset in the first piece on screen, and how much of its height is above the edge."""
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().actionTriggered.connect(self._slide)

    def laid_out(self, piece: Piece) -> QTextDocument:
        document, width = self._document_for(piece), self.viewport().width() - 2 * MARGIN
        if document.textWidth() != width:
            document.setTextWidth(width)
        return document

    def _height(self, piece: Piece) -> float:
        if not piece.source.strip() and not piece.lead:
            return 0
        return self.laid_out(piece).size().height() + (-_JOINED if piece.structure.left_open else 0) + self._gap(piece)

    def _gap(self, piece: Piece) -> float:
        """Qt leaves off the bottom margin of a document's last paragraph, but not of its last table."""
        ends_in_table = self.laid_out(piece).lastBlock().length() <= 1
        return 0 if ends_in_table else _JOINED

    def visible(self) -> Iterator[tuple[Piece, float]]:
        """Each piece on screen, with where its top is."""
        piece: Piece | None = self.index.at(self._top)
        y = MARGIN - self._hidden
        if piece and y > 0 and (above := self.index.at(piece.start - 1)):
            yield above, y - self._height(above)
        while piece and y < self.viewport().height():
            yield piece, y
            y += self._height(piece)
            piece = self.index.at(piece.end)

    def scroll_to(self, offset: int, from_top: float = 0) -> None:
        """Put the text at `offset` that far below the top."""
        if piece := self.index.at(min(offset, len(self.index.text) - 1)):
            self._top, self._hidden = piece.start, self._depth(piece, offset)
        self.scroll_by(-from_top)

    def _depth(self, piece: Piece, offset: int) -> float:
        return self._height(piece) * min(offset - piece.start, len(piece.source)) / len(piece.source)

    def keep_in_view(self, offset: int) -> None:
        room = self.viewport().height()
        depths = (y + self._depth(piece, offset) for piece, y in self.visible() if piece.start <= offset <= piece.end)
        if not any(0 <= depth <= room for depth in depths):
            self.scroll_to(offset, room * 0.6)

    def scroll_by(self, pixels: float) -> None:
        if not self.isVisible():
            return
        self._move(pixels)
        for last, y in list(self.visible())[-1:]:
            if last.end == len(self.index.text):
                self._move(min(y + self._height(last) + MARGIN - self.viewport().height(), 0))
        self._place_slider()
        self.viewport().update()

    def _move(self, pixels: float) -> None:
        piece, hidden = self.index.at(min(self._top, len(self.index.text) - 1)), self._hidden + pixels
        while piece and hidden < 0 and (above := self.index.at(piece.start - 1)):
            piece, hidden = above, hidden + self._height(above)
        while piece and hidden > self._height(piece) and (below := self.index.at(piece.end)):
            piece, hidden = below, hidden - self._height(piece)
        self._top, self._hidden = (piece.start, max(hidden, 0)) if piece else (0, 0)

    def _place_slider(self) -> None:
        """Places the scroll bar by characters, since the height of what is off screen is not known."""
        bar, shown = self.verticalScrollBar(), list(self.visible())
        if bar.isSliderDown():
            return

        def offset_at(piece: Piece, pixels: float) -> int:
            return piece.start + int(len(piece.source) * min(max(pixels, 0) / max(self._height(piece), 1), 1))

        first = offset_at(shown[0][0], MARGIN - shown[0][1]) if shown else 0
        last = offset_at(shown[-1][0], self.viewport().height() - shown[-1][1]) if shown else 0
        bar.setRange(0, len(self.index.text) - (last - first))
        bar.setPageStep(last - first)
        bar.setValue(first)
        bar.setEnabled(bar.maximum() > 0)

    def _slide(self, action: int) -> None:
        bar, page = self.verticalScrollBar(), self.viewport().height() - _STEP
        steps = {_Slide.SliderSingleStepAdd: _STEP, _Slide.SliderPageStepAdd: page}
        steps |= {_Slide.SliderSingleStepSub: -_STEP, _Slide.SliderPageStepSub: -page}
        if _Slide(action) in steps:
            self.scroll_by(steps[_Slide(action)])
        else:
            self.scroll_to(len(self.index.text) if bar.sliderPosition() == bar.maximum() else bar.sliderPosition())

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        """The slider follows the view, not the other way round."""

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.scroll_by(-(event.pixelDelta().y() or event.angleDelta().y() / 2))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.scroll_by(0)

    def showEvent(self, event: QShowEvent) -> None:
        self.scroll_by(0)
