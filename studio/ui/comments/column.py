"""The column beside a text: a card for each comment or suggestion on screen, level with the words that it marks."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QWidget

from studio.documents.text import line_span
from studio.errors import StudioError
from studio.review.anchors import Spot
from studio.review.comments import Remark
from studio.review.items import ReviewItem
from studio.review.suggestions import Fit
from studio.ui.comments.cards import CommentCard, RemarkBox
from studio.ui.comments.views import TextView
from studio.ui.state.comments import Then
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Failed
from studio.ui.widgets.controls import button, icon_button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.messages import tell
from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.theme import Mark
from studio.wording import counted

_WIDTH = 14  # In line heights, so that it follows the size of the text.
_GAP, _JUST_ABOVE = 8, 40
_FOLLOW_MS = 15
_MOST_CARDS, _MOST_MARKS = 30, 300


class CommentColumn(QFrame):
    def __init__(self, context: WorkspaceContext, views: Sequence[TextView], margin: QWidget) -> None:
        """`views` are in reading order. The `margin` that holds the column is hidden while there is nothing to show."""
        super().__init__(margin)
        self._context, self._comments, self._views, self._margin = context, context.comments, views, margin
        self._shown: dict[TextView, list[ReviewItem]] = {}
        self._order: list[str] = []
        """The ids of all the workspace's items, as they last were."""
        self.cards: dict[str, CommentCard] = {}
        self._cursor: object = None
        self._board, self._area = with_role(QWidget(), "clear"), QScrollArea()
        self._area.setWidget(self._board)
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._composer = RemarkBox(context, "Comment", "Add", self._add)
        self._new_card = frame(column(self._composer, margins=8), "current_comment")
        self._new_card.setParent(self._board)
        self._new_card.hide()
        self._new: tuple[TextView, Spot, str] | None = None
        """Where the comment that is being written belongs, and the text as it was."""
        self._new_in: object = None
        self._count = label(role="hint")
        self._accept_all = button("Accept all", partial(accept_and_report, self, context), "link")
        steps = [
            icon_button(context.theme, icon, f"{word} comment or suggestion", partial(self._comments.step, forwards))
            for icon, word, forwards in (("up", "Previous", False), ("down", "Next", True))
        ]
        head = row(*steps, 4, self._count, STRETCH, self._accept_all, margins=(6, 2, 8, 0), spacing=0)
        self.setLayout(column(head, self._area, spacing=0, grow=self._area))
        named(self, "Comments and suggestions")
        self._refresher, self._follower = (QTimer(self, singleShot=True, interval=ms) for ms in (0, _FOLLOW_MS))
        self._refresher.timeout.connect(self._refresh)
        self._follower.timeout.connect(self._follow)
        self._composer.closed.connect(self._end_comment)
        self._comments.sought.connect(self._seek)
        for signal in (self._comments.changed, context.theme.changed, context.session.opened):
            signal.connect(self._refresh_soon)
        for view in views:
            view.reloaded.connect(self._refresh_soon)
            view.moved.connect(self._follow_soon)
        for watched in (self._board, self._area.viewport()):
            watched.installEventFilter(self)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_focus)
        self._refresher.start()

    def _refresh_soon(self) -> None:
        self._refresher.start()

    def _follow_soon(self) -> None:
        if self.isVisible() and not self._follower.isActive():
            self._follower.start()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self._follow_soon()
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self._follower.start()

    # What is shown.

    def _refresh(self) -> None:
        self._refresher.stop()
        earlier = [item.id for items in self._shown.values() for item in items]
        parts = {view: shown[0] for view in self._views if (shown := view.shown())}
        self._shown = {view: [i for i in self._comments.items if i.spot.part == part] for view, part in parts.items()}
        now = {item.id: item for items in self._shown.values() for item in items}
        if self._new and self._new_in != (self._context.session.draft, self._context.session.path):
            self._new = None  # What was typed stays in the box, for the next time.
        order, self._order = self._order, [item.id for item in self._comments.items]
        if (gone := self._comments.current) in earlier and gone not in now:
            later = [now[key] for key in earlier[earlier.index(gone) :] if key in now]
            self._move_on(later, set(order[order.index(gone) :]), self.cards.get(gone))
        self.setFixedWidth(_WIDTH * self.fontMetrics().height() + 16)
        self._margin.setVisible(bool(now or self._new))
        self._mark()
        self._arrange()

    def _move_on(self, later: Sequence[ReviewItem], following: set[str], card: CommentCard | None) -> None:
        """After an item is settled, the focus goes to the next in its text, to a suggestion elsewhere, or up a card."""
        if not card or not card.is_in_use or card.item.id in self._order:
            return
        if later:
            self._seek(later[0])
            return
        self._view_of(card.item).focus()
        waiting = [item for item in self._comments.open if item.fit is not None and item.id in following]
        if waiting and card.item.fit is not None:
            QTimer.singleShot(0, self, partial(self._comments.show, waiting[0]))
        elif above := [item for item in self._comments.open if item.id in self.cards]:
            QTimer.singleShot(0, self, partial(self._comments.show, above[-1]))  # Or the next key would be typed.

    def _view_of(self, item: ReviewItem) -> TextView:
        own = (view for view in self._views if (shown := view.shown()) and shown[0] == item.spot.part)
        return next(own, self._views[-1])

    def _is_up_to_date(self, view: TextView) -> bool:
        """Whether the spots fit the text. While they lag behind typing, the editor moves the marks by itself."""
        shown = view.shown()
        return bool(shown and self._comments.texts.get(shown[0], shown[1]) == shown[1])

    def _mark(self) -> None:
        for view in self._views:
            if not (shown := view.shown()):
                view.mark([])
            elif self._is_up_to_date(view):
                items = [item for item in self._shown.get(view, ()) if item.is_open and not item.is_adrift]
                at = next((n for n, item in enumerate(items) if item.id == self._comments.current), 0)
                near = sorted(items[max(at - _MOST_MARKS // 2, 0) :][:_MOST_MARKS], key=self._is_current)
                marks = [_mark_of(item, shown[1], self._is_current(item)) for item in near]
                new = [(*self._new[1][1:3], "found")] if self._new and self._new[0] is view else []
                view.mark([*marks, *new])

    def _is_current(self, item: ReviewItem) -> bool:
        return item.id == self._comments.current

    def _on_screen(self, view: TextView) -> list[ReviewItem]:
        """The items whose words are on screen, and those whose cards are in use."""

        def top(item: ReviewItem) -> int:
            return self._top_of(view, item.spot)

        items, height = self._shown[view], self._area.viewport().height()
        first = bisect_left(items, -_JUST_ABOVE - self._area.y(), key=top)
        seen = {item.id for item in takewhile(lambda item: top(item) < height, items[first : first + _MOST_CARDS])}
        seen.update(key for key, card in self.cards.items() if card.is_in_use)
        return [item for item in items if item.id in seen]

    def _top_of(self, view: TextView, spot: Spot) -> int:
        return self._area.viewport().mapFromGlobal(view.point_of(spot.start)).y() - _GAP

    def _arrange(self) -> None:
        placed: list[tuple[int, QWidget]] = []
        wanted = [(self._top_of(view, item.spot), item) for view in self._shown for item in self._on_screen(view)]
        for top, item in wanted:
            if item.id not in self.cards:
                self.cards[item.id] = CommentCard(self._context, self._board, item)
            self.cards[item.id].show_item(item, self._is_current(item))
            placed.append((top, self.cards[item.id]))
        for key in self.cards.keys() - {item.id for _, item in wanted}:
            is_kept = self.cards[key].is_in_use and any(item.id == key for item in self._comments.items)
            self.cards[key].hide()
            if not is_kept:
                self.cards.pop(key).deleteLater()
        self._new_card.setVisible(bool(self._new))
        self._stack([*placed, *([(self._top_of(*self._new[:2]), self._new_card)] if self._new else [])])
        items = self._comments.items
        at = next((f"{n + 1:,} of " for n, item in enumerate(items) if self._is_current(item)), "")
        self._count.setText(f"{at}{len(items):,}" + " in all" * (not at) if items else "")
        self._accept_all.setVisible(sum(item.fit is Fit.APPLIES and item.is_open for item in items) > 1)

    def _stack(self, placed: list[tuple[int, QWidget]]) -> None:
        """Each card as near to its words as the others leave room for. Those that do not fit can be scrolled to."""
        room = self._area.viewport().size()
        width, cards = room.width() - 2 * _GAP, [card for _, card in sorted(placed, key=lambda each: each[0])]
        heights = [
            card.heightForWidth(width) if card.hasHeightForWidth() else card.sizeHint().height() for card in cards
        ]
        rest, bottom = sum(heights) + _GAP * len(cards), 2
        for card, height, top in zip(cards, heights, sorted(top for top, _ in placed), strict=True):
            top = max(min(top, room.height() - rest), bottom)
            card.setGeometry(_GAP, top, width, height)
            card.show()
            rest, bottom = rest - height - _GAP, top + height + _GAP
        self._board.resize(room.width(), bottom)

    # From the text to a card, and back.

    def _follow(self) -> None:
        if not all(self._is_up_to_date(view) for view, items in self._shown.items() if items):
            return  # Typing goes first. The column is refreshed at the next pause.
        cursor = self._selection() if not self.isAncestorOf(self.window().focusWidget() or self) else None
        item = None
        if cursor and cursor != self._cursor and self._is_up_to_date(cursor[0]):
            view, start, end = self._cursor = cursor
            text = (view.shown() or (None, ""))[1]
            spans = ((i, *_mark_of(i, text, False)[:2]) for i in self._shown.get(view, ()) if not i.is_adrift)
            under = [
                (not self._is_current(i), b - a, n, i) for n, (i, a, b) in enumerate(spans) if a <= end and start <= b
            ]
            item = min(under)[-1] if under else None
        if item and not self._is_current(item):
            self._make_current(item)
            self._area.ensureWidgetVisible(self.cards.get(item.id, self._board), 0, _GAP)
        else:
            self._arrange()

    def _selection(self) -> tuple[TextView, int, int] | None:
        return next(((view, *span) for view in self._views if view.shown() and (span := view.selection())), None)

    def _make_current(self, item: ReviewItem) -> None:
        self._comments.current = item.id
        self._mark()
        self._arrange()

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        card = next((card for card in self.cards.values() if focused and card.isAncestorOf(focused)), None)
        if card and not self._is_current(card.item):
            self._comments.current = card.item.id
            self._mark()
            for each in self.cards.values():  # They stay where they are, since a click may be under way.
                each.show_item(each.item, each is card)
            self._go_to_words(card.item)
        if card and focused and not QApplication.mouseButtons():
            QTimer.singleShot(2 * _FOLLOW_MS, focused, partial(self._area.ensureWidgetVisible, focused, 0, 80))

    def _go_to_words(self, item: ReviewItem) -> None:
        view = self._view_of(item)
        view.go_to(item.spot.start)
        self._cursor = self._selection()

    def _seek(self, item: ReviewItem) -> None:
        if not any((shown := view.shown()) and shown[0] == item.spot.part for view in self._views):
            return
        self._comments.current = item.id
        self._refresh()
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)  # The text is narrower once the column shows.
        self._go_to_words(item)
        if item.id not in self.cards:
            self.cards[item.id] = CommentCard(self._context, self._board, item)
        self.cards[item.id].show()
        self.cards[item.id].setFocus()
        self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        card = self.cards.get(self._comments.current)
        if event.key() == Qt.Key.Key_Escape:
            (self._view_of(card.item) if card else self._views[-1]).focus()
        else:
            super().keyPressEvent(event)

    # A new comment.

    def begin_comment(self) -> None:
        """Opens the box for a comment on what is selected, or else on the word at the cursor."""
        if not (selection := self._selection()) or not (shown := selection[0].shown()):
            raise StudioError("First select the words that you want to comment on.")
        (view, start, end), (part, text) = selection, shown
        start, end = min(start, len(text)), min(end, len(text))
        self._new = view, Spot(part, *((start, end) if start < end else _word_near(text, start))), text
        self._new_in, self._comments.current = (self._context.session.draft, self._context.session.path), ""
        self._refresh()
        self._composer.begin()
        self._area.ensureWidgetVisible(self._new_card, 0, _GAP)

    def _add(self, remark: Remark, then: Then, failed: Failed) -> None:
        if self._new:
            self._comments.add(*self._new[1:], remark, then, failed)

    def _end_comment(self) -> None:
        if self._new:
            self._new[0].focus()
        self._new = None
        self._refresh_soon()


def accept_and_report(parent: QWidget, context: WorkspaceContext) -> None:
    comments, window = context.comments, parent.window()
    waiting = sum(item.fit is not None for item in comments.open)
    if not waiting:
        raise StudioError("No suggestions are waiting.")

    def report(count: int) -> None:
        rest = f" {counted(waiting - count, 'other needs', 'others need')} you to choose." if waiting > count else ""
        tell(window, f"Accepted {counted(count, 'suggestion')}.{rest}")

    comments.accept(then=report)


def _mark_of(item: ReviewItem, text: str, is_current: bool) -> Mark:
    start, end = item.spot.start, item.spot.end
    if not text[start:end].strip():  # An addition has no words of its own to mark.
        return *_word_near(text, start), "found" if is_current else "commented"
    is_struck = item.fit is Fit.APPLIES and any(words.change == "removed" for words in item.words)
    kinds = ("struck", "found-struck") if is_struck else ("commented", "found")
    return start, end, kinds[is_current]


def _word_near(text: str, offset: int) -> tuple[int, int]:
    """The word at an offset, or else the nearest in its line, or else the last before it."""
    first, last = line_span(text, offset)
    word = re.compile(r"\w+(?:[.,:'’/-]\w+)*")
    spans = [found.span() for found in word.finditer(text, max(first, offset - 200), min(last, offset + 200))]
    spans = spans or [found.span() for found in word.finditer(text, max(offset - 200, 0), offset)]
    return min(spans, key=lambda span: max(span[0] - offset, offset - span[1], 0), default=(offset, offset))
