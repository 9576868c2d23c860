"""A card of the board: what it says, and how it is drawn."""

from dataclasses import dataclass

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import (
    QFont,
    QFontMetrics,
    QPainter,
)
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from studio.ui.widgets.lists import Index
from studio.ui.widgets.properties import tip
from studio.ui.widgets.theme import Theme
from studio.wording import shortened

MOVE_TO = "Move to…"
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter
_ICON_WIDTH, LONGEST_TITLE = 21, 200


@dataclass(frozen=True)
class Card:
    """A section or a table."""

    id: str
    """No other card on the board has it."""
    title: str
    detail: str = ""
    """A word or two on its size."""
    excerpt: str = ""
    """Its tool tip."""
    is_table: bool = False
    parts: tuple["Card", ...] = ()
    """What goes with it when it moves, and may also be moved alone."""


class CardRow(QTreeWidgetItem):
    def __init__(self, parent: QTreeWidgetItem, card: Card) -> None:
        super().__init__(parent, [card.title])
        self.card = card
        self.setToolTip(
            0, tip(f"{card.title} ({card.detail})\n\n{card.excerpt}".strip() if card.detail else card.title)
        )
        self.setData(0, Qt.ItemDataRole.AccessibleDescriptionRole, card.detail)
        for part in card.parts:
            CardRow(self, part)


def has_keyboard_at(cards: QTreeWidget, index: Index) -> bool:
    return cards.hasFocus() and index == cards.currentIndex()


class CardPainter(QStyledItemDelegate):
    """Draws a card's title, wrapped, and at the right its size or, under the pointer, the way to its menu."""

    def __init__(self, cards: QTreeWidget, theme: Theme) -> None:
        super().__init__(cards)
        self._cards, self._theme = cards, theme

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        card, depth = self._card(index), 1
        while (index := index.parent()).isValid():
            depth += 1
        whole = QRect(0, 0, self._cards.viewport().width() - depth * self._cards.indentation(), 9999)
        box = self._title_box(card, whole)
        needed = option.fontMetrics.boundingRect(box, _wrapping(card, box, option.fontMetrics), _title(card))
        return QSize(0, max(needed.height(), option.fontMetrics.height()) + 11)

    def _card(self, index: Index) -> Card:
        card_row = self._cards.itemFromIndex(index)
        assert isinstance(card_row, CardRow)
        return card_row.card

    def _small_font(self) -> QFont:
        small = self._cards.font()
        small.setPointSizeF(small.pointSizeF() - 1.5)
        return small

    def _title_box(self, card: Card, whole: QRect) -> QRect:
        beside = max(map(QFontMetrics(self._small_font()).horizontalAdvance, (card.detail, MOVE_TO)))
        return whole.adjusted(3 + _ICON_WIDTH * card.is_table, 0, -beside - 12, 0)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        card, box = self._card(index), option.rect.adjusted(3, 0, -6, 0)
        if card.is_table:
            self._theme.icon("table").paint(painter, QRect(box.left(), box.center().y() - 7, 16, 16))
        is_offered = option.state & QStyle.StateFlag.State_MouseOver or has_keyboard_at(self._cards, index)
        painter.save()
        painter.setFont(self._small_font())
        painter.setPen(self._theme.colour("accent" if is_offered else "muted"))
        at_right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        painter.drawText(box, at_right, MOVE_TO if is_offered else card.detail)
        painter.setFont(option.font)
        painter.setPen(self._theme.colour("text"))
        box = self._title_box(card, option.rect)
        painter.drawText(box, _wrapping(card, box, option.fontMetrics), _title(card))
        painter.restore()


def _wrapping(card: Card, box: QRect, metrics: QFontMetrics) -> int:
    """A word that is wider than the card, as German ones are, is broken and not cut off."""
    fits = metrics.boundingRect(box, _WRAPPED, _title(card)).width() <= box.width()
    return _WRAPPED if fits else _WRAPPED | Qt.TextFlag.TextWrapAnywhere


def _title(card: Card) -> str:
    return shortened(card.title, LONGEST_TITLE)
