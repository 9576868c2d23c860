"""Shows what each of two people changed in one text, and keeps the changes of both."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from studio.errors import StudioError
from studio.importer.update import place_name
from studio.skill.joining import JoinedText
from studio.skill.titles import shown_name
from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.cards import CardPager, clash_card
from studio.ui.widgets.controls import label
from studio.ui.widgets.diff_html import file_differences
from studio.ui.widgets.layouts import column, row
from studio.ui.widgets.properties import with_role
from studio.ui.widgets.text_boxes import RichText
from studio.ui.widgets.theme import Theme
from studio.wording import counted


class Joining(NamedTuple):
    texts: Sequence[JoinedText]
    names: tuple[str, str]
    """What the two versions are called."""
    changes: str
    """What each has changed apart from the clashes, as HTML."""


def joining_of(texts: Sequence[JoinedText], names: tuple[str, str]) -> Joining:
    """Comparing is slow, so this belongs on a worker."""
    html = ""
    for text in texts:
        where = f" · {shown_name(text.path)}" * (len(texts) > 1)
        lacking = (text.theirs, text.text(lambda _: True)), (text.mine, text.text(lambda _: False))
        for name, (before, after) in zip(names, lacking, strict=True):
            if differences := file_differences(text.path, before, after):
                html += f"<h4>{escape(f'Changed in {name}{where}')}</h4>{differences}"
    return Joining(texts, names, html or '<p class="muted">Nothing else differs.</p>')


class JoinDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        theme: Theme,
        joining: Joining,
        keep: Callable[[dict[str, str]], object],
        others: Mapping[str, Callable[[], object]],
    ) -> None:
        """`keep` gets the joined texts by their paths. `others` are the ways to keep only one version."""
        self._clashes = [(text, number) for text in joining.texts for number in range(len(text.places))]
        super().__init__(parent, "Keep both people’s changes", 1100 if self._clashes else 760, 560)
        self._joining, self._keep = joining, keep
        self._takes_theirs: dict[tuple[str, int], bool] = {}
        view = with_role(RichText(theme, "Differences"), "box")
        view.show_html(joining.changes)
        both = row(spacing=18)
        if count := len(self._clashes):
            cards = CardPager(count, lambda number, _: [self._card(*self._clashes[number])])
            both.addLayout(
                column(label(f"Choose a wording for {counted(count, 'passage')}", "strong"), cards, grow=cards), 1
            )
        both.addWidget(view, 1)
        self.fill(label("Lines marked + replace those marked −.", "muted", wrap=True), both, grow=both)
        for words, act in others.items():
            self.add_button(words, act, primary=False)
        self.add_button("Keep both", self._join)

    def _card(self, text: JoinedText, number: int) -> QWidget:
        key, labels = (text.path, number), [f"As in {name}" for name in self._joining.names]
        choose = partial(self._takes_theirs.__setitem__, key)
        heading = [label(place_name(text.places[number]), "strong", wrap=True)]
        return clash_card(text.clashes[number], heading, labels, self._takes_theirs.get(key), choose)

    def _join(self) -> None:
        if left := len(self._clashes) - len(self._takes_theirs):
            raise StudioError(f"First choose a wording for {counted(left, 'passage')}.")
        self._keep({text.path: text.text(partial(self._is_theirs, text.path)) for text in self._joining.texts})

    def _is_theirs(self, path: str, number: int) -> bool:
        return self._takes_theirs[path, number]
