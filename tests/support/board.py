"""Uses a board of skills and sections as a person would."""

from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.ui.organise.board import CARDS_TYPE


def titles(board):
    return {view.shown.title: [card.title for card in view.shown.cards] for view in board.views.values()}


def column(board, title):
    return next(view for view in board.views.values() if view.shown.title == title)


def _find(board, title):
    lists = (view.cards for view in board.views.values())
    return next((cards, cards.visualItemRect(row)) for cards in lists for row in cards.rows if row.card.title == title)


def click(board, title, modifier=Qt.KeyboardModifier.NoModifier, on_link=False):
    cards, box = _find(board, title)
    at = QPoint(box.right() - 10, box.center().y()) if on_link else box.center()
    QTest.mouseClick(cards.viewport(), Qt.MouseButton.LeftButton, modifier, at)


def drop(board, area, above=""):
    """Ends a drag of the chosen cards on a column, or on the place for a new skill."""
    at = area.rect().bottomLeft()
    if above:
        cards, box = _find(board, above)
        at = cards.mapTo(area, box.topLeft())
    data = QMimeData()
    data.setData(CARDS_TYPE, b"cards")
    how = (Qt.DropAction.MoveAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(area, QDragEnterEvent(QPointF(at), *how))
    QApplication.sendEvent(area, QDropEvent(QPointF(at), *how))
    QApplication.processEvents()


def pick(*entries):
    """From the menu that is open, and the menus under it."""
    menu = top = QApplication.activePopupWidget()
    for entry in entries:
        action = next(action for action in menu.actions() if action.text().replace("&", "").startswith(entry))
        menu = action.menu()
    top.close()
    action.trigger()
