"""A board with a column of cards for each skill. It shows plain values, says what the author asks, and changes nothing.

Its owner answers each signal with `show_columns`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QEvent, QMimeData, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QCursor,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QMenu,
    QProgressBar,
    QScrollArea,
    QSizePolicy,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
)

from studio.ui.organise.cards import LONGEST_TITLE, MOVE_TO, Card, CardPainter, CardRow, has_keyboard_at
from studio.ui.widgets.controls import button, icon_button, label, line_edit
from studio.ui.widgets.keyboard import OwnKeys
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.lists import Index
from studio.ui.widgets.properties import literal, named, tip, with_role
from studio.ui.widgets.theme import Theme
from studio.wording import shortened

CARDS_TYPE = "application/x-skill-studio-cards"
"""Marks a drag as that of the chosen cards."""
_NARROWEST_COLUMN, _GAP = 14, 14  # The first is in lines of text, so that it follows Larger text.
_SCROLLING_EDGE = 40
_MOVING = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ShiftModifier
_STEPS = {Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1), Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0)}


@dataclass(frozen=True)
class Column:
    """A skill."""

    id: str
    title: str
    cards: tuple[Card, ...]
    size: str = ""
    share: float = 0
    """How much of its limit it takes up. Over 1 is too much."""
    advice: str = ""
    """The words of a link under the cards, for something that the author should do next."""


class Board(QScrollArea):
    moved = Signal(list, str, str)
    """These cards should go to this column, before this card or, if that is empty, last."""
    split = Signal(list)
    """These cards should become a new skill."""
    merged = Signal(str, str)
    """The first column should become part of the second."""
    renamed = Signal(str, str)
    opened = Signal(str, str)
    """The author wants to read this column, at this card unless that is empty."""
    advice_taken = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__(widgetResizable=True)
        self.theme = theme
        self.views: dict[str, _ColumnView] = {}
        self.new_skill = _NewSkill(self)
        self._lanes: list[QVBoxLayout] = []
        self._across, self._laid_out = row(spacing=_GAP, margins=(0, 0, 4, 12)), (0, list[str]())
        self.setWidget(frame(self._across, "clear"))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.dragging = QTimer(self, interval=30)
        self.dragging.timeout.connect(self._scroll_at_edge)

    @property
    def chosen(self) -> list[str]:
        return [card for view in self.views.values() for card in view.cards.chosen]

    def show_columns(self, columns: Sequence[Column], choose: Collection[str] = ()) -> None:
        """Shows the columns. The cards in `choose` become the chosen ones, with the keyboard at them."""
        before = self.views
        self.views = {shown.id: before.pop(shown.id) if shown.id in before else _ColumnView(self) for shown in columns}
        for gone in before.values():
            gone.hide()
            gone.deleteLater()
        for shown in columns:
            self.views[shown.id].show_column(shown)
        self._lay_out()
        for view in self.views.values() if choose else ():
            view.cards.choose(choose)

    def start_renaming(self, column_id: str) -> None:
        self.views[column_id].start_renaming()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._lay_out()

    def _lay_out(self) -> None:
        count = max(1, self.width() // (_NARROWEST_COLUMN * self.fontMetrics().height() + _GAP))
        if self._laid_out == (wanted := (count, list(self.views))) or not (self.views or self._lanes):
            return
        self._laid_out = wanted
        for lane in self._lanes:
            for view in (*self.views.values(), self.new_skill):
                lane.removeWidget(view)  # After `takeAt`, its old item would live on, and its height never be renewed.
            self._across.removeItem(lane)
            lane.deleteLater()
        self._lanes = [column(spacing=_GAP) for _ in range(count)]
        for lane in self._lanes:
            self._across.addLayout(lane, 1)
        for number, view in enumerate([*self.views.values(), self.new_skill]):
            self._lanes[number % count].addWidget(view)
            view.show()
        for lane in self._lanes:
            lane.addStretch(1)

    def _scroll_at_edge(self) -> None:
        y, bar = self.mapFromGlobal(QCursor.pos()).y(), self.verticalScrollBar()
        bar.setValue(bar.value() + (min(y - _SCROLLING_EDGE, 0) + max(y + _SCROLLING_EDGE - self.height(), 0)) // 3)


class _DropArea(QFrame):
    """Takes the cards that are dragged from its own board, and lights up under them."""

    def __init__(self, board: Board, role: str) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.board, self._role = board, role
        with_role(self, role).setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.mimeData().hasFormat(CARDS_TYPE) and self.board.chosen:
            with_role(self, "drop")
            event.accept()

    def dragLeaveEvent(self, event: QDragLeaveEvent | None) -> None:
        with_role(self, self._role)

    def dropEvent(self, event: QDropEvent) -> None:
        self.dragLeaveEvent(None)
        event.accept()
        # Later, since the answer may delete the list whose drag is still under way.
        QTimer.singleShot(0, self, partial(self.take, self.board.chosen, event.position().toPoint()))

    def take(self, cards: list[str], at: QPoint) -> None:
        raise NotImplementedError


class _NewSkill(_DropArea):
    def __init__(self, board: Board) -> None:
        super().__init__(board, "empty")
        self.hint = label("Drop sections here", "hint", wrap=True)
        title = label("A new skill", "section")
        for words in (title, self.hint):
            words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(column(title, self.hint, margins=(16, 26, 16, 26), spacing=2))

    def take(self, cards: list[str], at: QPoint) -> None:
        self.board.split.emit(cards)


class _ColumnView(_DropArea):
    def __init__(self, board: Board) -> None:
        super().__init__(board, "summary")
        self.shown = Column("", "", ())
        self.title, self._size = label(role="strong", wrap=True), label(role="hint")
        self._name, self._bar = line_edit("The skill’s title"), QProgressBar(maximum=100, textVisible=False)
        self._bar.setFixedWidth(48)
        self._name.hide()
        self._name.editingFinished.connect(self._finish_renaming)
        OwnKeys(self._name, {Qt.Key.Key_Escape: partial(self._finish_renaming, keep=False)})
        self._more = icon_button(board.theme, "more", "More", self._show_menu)
        self._advice = button("", lambda: board.advice_taken.emit(self.shown.id), "link")
        self.cards, self._mark = _CardList(self), with_role(QFrame(self), "mark")
        self._mark.hide()
        heading = column(
            row(self.title, self._name, self._more),
            row(self._size, STRETCH, self._bar),
            margins=(4, 0, 2, 0),
            spacing=4,
        )
        self.setLayout(column(heading, self.cards, self._advice, margins=8))

    def show_column(self, shown: Column) -> None:
        before, self.shown = self.shown, shown
        if shown == before:
            return
        self.title.setText(shortened(shown.title, LONGEST_TITLE))
        named(self._more, f"Rename or merge {shown.title}", toolTip=tip("Rename, merge or open this skill"))
        with_role(self._size, "error" if shown.share > 1 else "hint").setText(shown.size)
        named(with_role(self._bar, "over" if shown.share > 1 else ""), shown.size)
        self._bar.setValue(max(min(round(100 * shown.share), 100), 3))
        self._advice.setText(literal(shown.advice))
        self._advice.setVisible(bool(shown.advice))
        named(self.cards, f"Sections of {shown.title}")
        if shown.cards != before.cards or not before.id:
            self.cards.show_cards(shown.cards)

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.LayoutRequest:
            self.updateGeometry()  # Or the column keeps the height that its old cards needed.
        return super().event(event)

    def others(self) -> list[Column]:
        return [view.shown for view in self.board.views.values() if view is not self]

    def _show_menu(self) -> None:
        menu = _new_menu(self)
        menu.addAction("&Open", partial(self.board.opened.emit, self.shown.id, ""))
        menu.addAction("&Rename\tF2", self.start_renaming)
        if others := self.others():
            into = menu.addMenu("&Merge into")
            for other in others:
                into.addAction(_entry(other), partial(self.board.merged.emit, self.shown.id, other.id))
        menu.popup(self._more.mapToGlobal(self._more.rect().bottomLeft()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.title.geometry().contains(event.position().toPoint()):
            self.start_renaming()

    def start_renaming(self) -> None:
        self.title.hide()
        self._name.setText(self.shown.title)
        self._name.show()
        self._name.selectAll()
        self._name.setFocus()
        QTimer.singleShot(0, self, lambda: self.board.ensureWidgetVisible(self._name))

    def _finish_renaming(self, keep: bool = True) -> None:
        if not self.title.isHidden():
            return
        self.title.show()
        if self._name.hasFocus():
            self.cards.setFocus()
        self._name.hide()
        if keep and (typed := " ".join(self._name.text().split())) not in ("", self.shown.title):
            self.board.renamed.emit(self.shown.id, typed)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        y = self.cards.gap_at(event.position().toPoint().y() - self.cards.y())[1]
        self._mark.setGeometry(self.cards.x(), self.cards.y() + y - 1, self.cards.width(), 3)
        self._mark.show()
        self._mark.raise_()

    def dragLeaveEvent(self, event: QDragLeaveEvent | None) -> None:
        super().dragLeaveEvent(event)
        self._mark.hide()

    def take(self, cards: list[str], at: QPoint) -> None:
        self.put(cards, self.cards.gap_at(at.y() - self.cards.y())[0])

    def put(self, cards: list[str], position: int) -> None:
        """Asks for `cards` to stand at `position` among this column's, unless that is where they are."""
        own = [card.id for card in self.shown.cards]
        above, below = ([card for card in part if card not in cards] for part in (own[:position], own[position:]))
        if [*above, *cards, *below] != own:
            self.board.moved.emit(cards, self.shown.id, below[0] if below else "")


class _CardList(QTreeWidget):
    """As tall as its cards, so that only the board scrolls."""

    def __init__(self, view: _ColumnView) -> None:
        super().__init__()
        self._view, self._board = view, view.board
        with_role(named(self, "", headerHidden=True, indentation=16, dragEnabled=True), "cards")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setExpandsOnDoubleClick(False)
        self.setItemDelegate(CardPainter(self, view.board.theme))
        self.itemExpanded.connect(self._fit)
        self.itemCollapsed.connect(self._fit)
        self.itemSelectionChanged.connect(self._be_the_only_choice)
        self.itemDoubleClicked.connect(self._open)
        OwnKeys(self, {Qt.Key.Key_F2: view.start_renaming, Qt.Key.Key_Return: self._open})

    @property
    def rows(self) -> list[CardRow]:
        found = self.findItems("", Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive)
        return [item for item in found if isinstance(item, CardRow)]

    @property
    def chosen(self) -> list[str]:
        """In the order shown, and without those that go along with another."""
        return [card_row.card.id for card_row in self.rows if card_row.isSelected() and not _has_chosen_above(card_row)]

    def show_cards(self, cards: Sequence[Card]) -> None:
        unfolded = {card_row.card.title for card_row in self.rows if card_row.isExpanded()}
        self.clear()
        for card in cards:
            CardRow(self.invisibleRootItem(), card)
        for card_row in self.rows:
            card_row.setExpanded(card_row.card.title in unfolded)
        self._fit()

    def choose(self, cards: Collection[str]) -> None:
        if wanted := [card_row for card_row in self.rows if card_row.card.id in cards]:
            self.setFocus()
            self.setCurrentItem(wanted[0])
            for card_row in wanted:
                card_row.setSelected(True)
            QTimer.singleShot(0, self, self._show_current)

    def gap_at(self, y: int) -> tuple[int, int]:
        """The gap between the outermost cards that is nearest to a height: its number, and its own height."""
        tops = [self.visualRect(self.model().index(number, 0)).top() for number in range(self.topLevelItemCount())]
        return min(enumerate([*tops, self.height() if tops else 0]), key=lambda gap: abs(gap[1] - y))

    def drawRow(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:  # noqa: N802
        theme, is_chosen = self._board.theme, self.selectionModel().isSelected(index)
        left = self.visualRect(index).left() - self.indentation()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(theme.colour("accent" if has_keyboard_at(self, index) else "line"))
        painter.setBrush(theme.colour("selected" if is_chosen else "page"))
        painter.drawRoundedRect(option.rect.toRectF().adjusted(left + 0.5, 1.5, -0.5, -1.5), 5, 5)
        painter.restore()
        super().drawRow(painter, option, index)

    def _fit(self) -> None:
        self.setFixedHeight(max(sum(self.visualItemRect(card_row).height() for card_row in self.rows), 24))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():  # Titles wrap.
            self.doItemsLayout()
            self._fit()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            QTimer.singleShot(0, self, self._fit)

    def _be_the_only_choice(self) -> None:
        for view in self._board.views.values() if self.selectedItems() else ():
            if view.cards is not self:
                view.cards.clearSelection()

    def _show_current(self) -> None:
        middle = self.mapTo(self._board.widget() or self, self.visualRect(self.currentIndex()).center())
        self._board.ensureVisible(middle.x(), middle.y(), 0, _SCROLLING_EDGE)

    def _open(self) -> None:
        if isinstance(current := self.currentItem(), CardRow):
            self._board.opened.emit(self._view.shown.id, current.card.id)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.modifiers() & _MOVING == _MOVING and event.key() in _STEPS:
            self._step(*_STEPS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)
            self._show_current()

    def _step(self, across: int, down: int) -> None:
        views, own = list(self._board.views.values()), [card.id for card in self._view.shown.cards]
        places = [own.index(card) for card in self.chosen if card in own]
        if across and self.chosen and 0 <= (number := views.index(self._view) + across) < len(views):
            views[number].put(self.chosen, len(views[number].shown.cards))
        elif down and places:
            self._view.put(self.chosen, max(places[0] - 1, 0) if down < 0 else places[-1] + 2)

    def startDrag(self, actions: Qt.DropAction) -> None:  # noqa: N802
        drag, data, box = QDrag(self._board), QMimeData(), self.visualRect(self.currentIndex())
        data.setData(CARDS_TYPE, b"cards")
        drag.setMimeData(data)
        drag.setPixmap(self.viewport().grab(box.adjusted(-self.indentation(), 0, 0, 0)))
        drag.setHotSpot(QPoint(-12, -6))
        self._board.dragging.start()
        drag.exec(Qt.DropAction.MoveAction)
        self._board.dragging.stop()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at, cards = event.position().toPoint(), self.chosen
        on_link = at.x() > self.width() - self.fontMetrics().horizontalAdvance(MOVE_TO) - 8 and self.itemAt(at)
        if on_link and cards and event.button() is Qt.MouseButton.LeftButton and not event.modifiers():
            self.setState(QAbstractItemView.State.NoState)
            self._show_menu()
        else:
            super().mouseReleaseEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if not self.chosen and (current := self.currentItem()):
            current.setSelected(True)
        if self.chosen:
            self._show_menu()

    def _show_menu(self) -> None:
        menu, cards, view = _new_menu(self), self.chosen, self._view
        menu.addAction("Move to").setEnabled(False)
        for other in view.others():
            menu.addAction(_entry(other), partial(self._board.moved.emit, cards, other.id, ""))
        menu.addAction("A &new skill", partial(self._board.split.emit, cards))
        menu.addSeparator()
        menu.addAction("Move &up\tAlt+Shift+Up", partial(self._step, 0, -1))
        menu.addAction("Move &down\tAlt+Shift+Down", partial(self._step, 0, 1))
        menu.addAction("&Read it\tEnter", self._open)
        menu.popup(self.mapToGlobal(self.visualRect(self.currentIndex()).bottomRight() - QPoint(80, 0)))


def _has_chosen_above(item: QTreeWidgetItem) -> bool:
    parent = item.parent()
    return parent is not None and (parent.isSelected() or _has_chosen_above(parent))


def _new_menu(owner: QFrame) -> QMenu:
    menu = QMenu(owner)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return menu


def _entry(shown: Column) -> str:
    return literal(shortened(" ".join(shown.title.split())))
