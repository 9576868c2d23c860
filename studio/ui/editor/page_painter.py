"""What Qt's rich text does not draw on the page: bullets, numbers, boxes, bars and rules."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QPen

from studio.documents.markdown.formatted_text import FormattedText
from studio.documents.markdown.page_blocks import BlockKind
from studio.ui.editor.page_document import BOX_PADDING, PageDocument
from studio.ui.widgets.theme import Theme

_BULLETS = "•◦▪"


class PagePainter:
    def __init__(self, shown: PageDocument, theme: Theme, rect_of: Callable[[int], QRectF]) -> None:
        """`rect_of` says where the block with a number is in the viewport."""
        self._shown, self._theme, self._rect_of = shown, theme, rect_of

    def marker_rect(self, number: int, depth: int) -> QRectF:
        """The room before a block's first line that belongs to one of the lists or quotes that it is in."""
        nest, rect = self._shown.blocks[number].style.nest, self._rect_of(number)
        shown = self._shown.findBlockByNumber(number)
        start, end = self._shown.indent_of(nest[:depth]), self._shown.indent_of(nest[: depth + 1])
        left = rect.right() - end if shown.textDirection() is Qt.LayoutDirection.RightToLeft else rect.left() + start
        return QRectF(left, rect.top(), end - start, shown.layout().lineAt(0).height())

    def paint(self, painter: QPainter, page: FormattedText, number: int) -> None:
        style, rect, line = self._shown.blocks[number].style, self._rect_of(number), self._shown.line
        colour, inner = self._theme.colour, rect.adjusted(self._shown.indent_of(style.nest), 0, 0, 0)
        if style.kind is BlockKind.RULE:
            painter.fillRect(QRectF(inner.left(), round(inner.center().y()), inner.width(), 1), colour("border"))
        elif style.kind in (BlockKind.CODE, BlockKind.SOURCE):
            is_code = style.kind is BlockKind.CODE
            painter.setPen(QPen(colour("line"), 1) if is_code else QPen(colour("border"), 1, Qt.PenStyle.DashLine))
            painter.setBrush(colour("panel") if is_code else Qt.BrushStyle.NoBrush)
            box = inner.adjusted(0.5, -BOX_PADDING + 2, -0.5, BOX_PADDING - 2)
            painter.drawRoundedRect(box, 6, 6)
            small = QFont(self._shown.text_font)
            small.setPointSizeF(self._theme.text_size * 0.72)
            painter.setFont(small)
            painter.setPen(colour("faint"))
            painter.drawText(box.adjusted(0, 1, -6, 0), Qt.AlignmentFlag.AlignRight, style.language)
        painter.setFont(self._shown.text_font)
        for depth, container in enumerate(style.nest):
            if container.is_item and not container.opens:
                continue
            room, shown = self.marker_rect(number, depth), self._shown.findBlockByNumber(number)
            mirrored = shown.textDirection() is Qt.LayoutDirection.RightToLeft
            if not container.is_item:
                later = self._shown.blocks[number + 1 : number + 2]
                goes_on = any(c.marker == ">" and not c.opens for b in later for c in b.style.nest[depth : depth + 1])
                bottom = self._rect_of(number + 1).top() if goes_on else rect.bottom()
                bar = QRectF(room.right() - 3 if mirrored else room.left(), rect.top(), 3, bottom - rect.top())
                painter.fillRect(bar, colour("border"))
                continue
            if style.box and depth == len(style.nest) - 1:
                self._paint_box(painter, room.center(), is_ticked=style.box != "[ ]")
                if not container.is_numbered:
                    continue
                room.translate((1 if mirrored else -1) * line * 0.9, 0)
            lists = sum(outer.is_item for outer in style.nest[:depth])
            label = page.label_of(number, depth) if container.is_numbered else _BULLETS[lists % len(_BULLETS)]
            gap = line * (0.35 if container.is_numbered else 0.55)
            painter.setPen(colour("text"))
            left = (
                room.left() + gap if mirrored else room.right() - gap - painter.fontMetrics().horizontalAdvance(label)
            )
            painter.drawText(QPointF(left, room.top() + shown.layout().lineAt(0).ascent()), label)

    def _paint_box(self, painter: QPainter, centre: QPointF, is_ticked: bool) -> None:
        half = self._shown.line * 0.33
        box = QRectF(centre.x() - half, centre.y() - half, 2 * half, 2 * half)
        painter.setPen(self._theme.colour("accent" if is_ticked else "faint"))
        painter.setBrush(self._theme.colour("accent" if is_ticked else "page"))
        painter.drawRoundedRect(box, 3, 3)
        if is_ticked:
            self._theme.icon("good", "on_accent").paint(painter, box.toRect())
