"""Cards with two options, a page at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QFrame, QLabel, QRadioButton, QWidget

from studio.documents.diff import DiffLine, reworded
from studio.documents.markdown.plain_lines import without_marks
from studio.documents.merge import Clash
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row, scrolling
from studio.ui.widgets.properties import literal
from studio.wording import shortened

_ON_A_PAGE = 10
_EASY_TO_HIT = 24
_LONGEST_QUOTED = 600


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


def clash_card(
    clash: Clash,
    heading: Sequence[QWidget],
    labels: Sequence[str],
    theirs: bool | None,
    choose: Callable[[bool], object],
) -> QWidget:
    """Both wordings of a passage, each under its option."""
    sides = [clash.base, clash.mine, clash.theirs]
    base, mine, other = map(without_marks, sides)
    base, *both = sides if mine == other else (base, mine, other)  # The marks may be all that differs.
    texts = [quoted(text, base) for text in both]
    content = column(*heading, margins=(12, 8, 8, 8), spacing=3)
    card = frame(content, "card")
    about = " ".join(f"{words}: {text}" for words, text in zip(labels, texts, strict=True))
    for option, side in zip(option_pair(card, labels, about, theirs, choose), reworded(*texts), strict=True):
        content.addLayout(column(option))
        content.addLayout(row(_marked(side), margins=(25, 0, 0, 2)))
    return card


def _marked(side: DiffLine) -> QLabel:
    """Two sides of a clash often differ in one figure, which would be hard to find unmarked."""
    words = "".join(f"<b><u>{escape(text)}</u></b>" if differs else escape(text) for text, differs in side.parts)
    shown = label(f'<div style="white-space: pre-wrap">{words}</div>', wrap=True)
    shown.setTextFormat(Qt.TextFormat.RichText)
    return shown


def quoted(text: str, base: str) -> str:
    """One side of a clash. Of a long one, the first line and those that are new."""
    lines, old = [line for line in text.splitlines() if line.strip()], set(base.splitlines())
    if len(text) > _LONGEST_QUOTED:
        runs = groupby(lines[1:], key=old.__contains__)
        lines = [*lines[:1], *("…" if is_old else "\n".join(run) for is_old, run in runs)]
    return shortened("\n".join(lines), _LONGEST_QUOTED) or "(removed)"
