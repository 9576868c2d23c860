import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

from studio.ui.organise.board import Board, Column
from studio.ui.organise.cards import Card
from tests.support.board import click, column, drop, pick


@pytest.fixture
def board(launch, qtbot):
    board = Board(launch().window.theme)
    qtbot.addWidget(board)
    leave = (Card("h", "Holiday", parts=(Card("c", "Carrying over"),)), Card("s", "Sickness"), Card("b", "Bonus"))
    board.show_columns([Column("leave", "Leave", leave), Column("pay", "Pay", (Card("p", "Payday"),))])
    board.resize(1000, 600)
    board.show()
    board.activateWindow()
    qtbot.waitUntil(board.isActiveWindow)
    board.asked = []
    for name in ("moved", "split", "merged", "renamed"):
        getattr(board, name).connect(lambda *given, name=name: board.asked.append((name, *given)))
    return board


def press(*keys):
    for key in keys:
        QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))


def test_cards_are_dropped_in_a_gap_or_on_a_new_skill_in_the_order_shown(board):
    click(board, "Bonus")
    click(board, "Holiday", Qt.KeyboardModifier.ControlModifier)
    drop(board, column(board, "Pay"), above="Payday")
    drop(board, board.new_skill)
    assert board.asked == [("moved", ["h", "b"], "pay", "p"), ("split", ["h", "b"])]


def test_a_drop_where_the_card_already_is_asks_nothing(board):
    click(board, "Sickness")
    drop(board, column(board, "Leave"), above="Sickness")
    drop(board, column(board, "Leave"), above="Bonus")
    assert board.asked == []


def test_the_keyboard_and_the_menu_move_cards_too(board):
    click(board, "Sickness")
    press("Alt+Shift+Up", "Alt+Shift+Down", "Alt+Shift+Left", "Alt+Shift+Right")
    click(board, "Payday", on_link=True)
    pick("Leave")
    goals = [(["s"], "leave", "h"), (["s"], "leave", ""), (["s"], "pay", ""), (["p"], "leave", "")]
    assert board.asked == [("moved", *goal) for goal in goals]


def test_renaming_and_merging(board):
    click(board, "Payday")
    press("F2", "X", "Esc", "F2", "Y", "Return")
    column(board, "Pay").findChild(QToolButton).click()
    pick("Merge into", "Leave")
    assert board.asked == [("renamed", "pay", "y"), ("merged", "pay", "leave")]


def test_a_column_still_grows_with_its_cards_after_the_columns_were_laid_out_again(board, qtbot):
    board.resize(700, 600)
    QApplication.processEvents()
    board.show_columns([Column("leave", "Leave", tuple(Card(str(n), "Holiday") for n in range(8)))])
    view = column(board, "Leave")
    qtbot.wait(20)
    board.show_columns([Column("leave", "Leave", tuple(Card(str(n), "Holiday") for n in range(12)))])
    qtbot.waitUntil(lambda: view.cards.geometry().bottom() < view.height(), timeout=3000)
