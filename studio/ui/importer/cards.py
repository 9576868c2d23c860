"""Cards with two options, a page at a time."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QButtonGroup, QFrame, QRadioButton, QWidget

from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row, scrolling
from studio.ui.widgets.properties import literal

_ON_A_PAGE = 10
_EASY_TO_HIT = 24


class CardPager(QFrame):
    """Builds only the cards of one page, so that a thousand cost no more than ten."""

    def __init__(
        self, count: int, build: Callable[[int, bool], Sequence[QWidget]], top: Sequence[QWidget] = ()
    ) -> None:
        """`build` gets a card's number and whether it is the first on its page. `top` stands above every page."""
        super().__init__()
        self._count, self._build, self._first = count, build, 0
        self._cards = column(spacing=6)
        self._area = scrolling(column(*top, self._cards, STRETCH, margins=(0, 0, 4, 0), spacing=6))
        self._position = label(role="hint")
        self._back = button("Previous", partial(self._turn, -_ON_A_PAGE), "small")
        self._on = button("Next", partial(self._turn, _ON_A_PAGE), "small")
        pager = frame(row(self._position, STRETCH, self._back, self._on, margins=(0, 0, 4, 0)))
        self.setLayout(column(pager, self._area, grow=self._area))
        pager.setVisible(count > _ON_A_PAGE)
        self._rebuild()

    def _rebuild(self) -> None:
        clear(self._cards)
        numbers = range(self._first, min(self._first + _ON_A_PAGE, self._count))
        widgets = [widget for number in numbers for widget in self._build(number, number == self._first)]
        for widget in widgets:
            self._cards.addWidget(widget)
        self._position.setText(f"{numbers.start + 1:,} to {numbers.stop:,} of {self._count:,}")
        self._back.setEnabled(numbers.start > 0)
        self._on.setEnabled(numbers.stop < self._count)

    def _turn(self, step: int) -> None:
        self._first += step
        self._rebuild()
        self._area.verticalScrollBar().setValue(0)


def option_pair(
    owner: QWidget, labels: Sequence[str], about: str, second: bool | None, choose: Callable[[bool], object]
) -> list[QRadioButton]:
    """Two options. `second` says which is ticked, if either is, and `choose` is told the same."""
    group = QButtonGroup(owner)
    options = [QRadioButton(literal(text)) for text in labels]
    for number, option in enumerate(options):
        group.addButton(option, number)
        option.setAccessibleDescription(about)
        option.setMinimumHeight(_EASY_TO_HIT)
        option.setChecked(second is not None and number == second)
    group.idToggled.connect(lambda number, on: choose(bool(number)) if on else None)
    return options
