"""What an import left out or could read two ways, for the author to decide."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QRadioButton, QWidget

from studio.documents.model.blocks import ImportQuestion
from studio.importer.decisions import toggled
from studio.importer.sources import Source
from studio.ui.widgets.cards import CardPager, option_pair
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named, with_role
from studio.wording import shortened

_FEWEST_DECIDED_TOGETHER = 3
_LONGEST_QUOTED = 240
_LONGEST_MARKED = 200


class QuestionList(QFrame):
    decided = Signal(object)
    """A reading was chosen. It carries the question, or None where several were decided at once."""
    sought = Signal(object)

    def __init__(
        self,
        sources: Sequence[Source],
        other: frozenset[str] = frozenset(),
        top: Sequence[QWidget] = (),
        finds: bool = True,
        new: frozenset[str] = frozenset(),
    ) -> None:
        """With `finds`, each question has a link that asks to be shown its passage. The `new` come first."""
        super().__init__()
        self.other, self._finds, self._new = other, finds, new
        self.asked = [(source, question) for source in sources for question in source.questions]
        self._options: dict[str, list[QRadioButton]] = {}
        """The radio buttons of each question on the page that is showing."""
        self.asked.sort(key=lambda entry: entry[1].id not in new)
        pages = CardPager(len(self.asked), self._card, [*top, *self._together()])
        self.setLayout(column(pages))

    def _together(self) -> list[QWidget]:
        alike: defaultdict[tuple[str, str], list[ImportQuestion]] = defaultdict(list)
        for _, question in self.asked:
            if question.other:
                alike[question.kind, question.variant].append(question)
        rows = []
        for (kind, _), questions in alike.items():
            ids = [question.id for question in questions]
            labels = [reading.label for reading in (questions[0].cautious, questions[0].other) if reading]
            if len(ids) >= _FEWEST_DECIDED_TOGETHER:
                title = f"{kind.replace('-', ' ').capitalize()}, all {len(ids):,}"
                options = [
                    named(button(text, partial(self._decide_all, ids, bool(number)), "small"), f"{title}: {text}")
                    for number, text in enumerate(labels)
                ]
                rows.append(row(label(title, "strong"), STRETCH, *options))
        return [frame(column(*rows, margins=(10, 6, 10, 6), spacing=4), "panel")] if rows else []

    def _decide_all(self, ids: list[str], other: bool) -> None:
        self.other = toggled(self.other, ids, other)
        for key in self._options.keys() & ids:
            self._options[key][other].setChecked(True)
        self.decided.emit(None)

    def _group(self, number: int) -> str:
        source, question = self.asked[number]
        if not self._new:
            return shortened(source.path.name)
        return "Not shown to you before" if question.id in self._new else "As you decided before"

    def _card(self, number: int, opens_page: bool) -> list[QWidget]:
        question, group = self.asked[number][1], self._group(number)
        if opens_page:
            self._options.clear()
        opens_group = opens_page or self._group(number - 1) != group
        content = column(label(question.message, wrap=True), margins=(12, 6, 8, 3), spacing=0)
        card = frame(content, "card")
        if question.cautious and question.other:
            now = label(role="strong", wrap=True)
            now.setContentsMargins(0, 0, 0, 4)
            words = f"Now: “{shortened(question.other.text, _LONGEST_QUOTED)}”" if question.other.text else ""

            def show(other: bool) -> None:
                with_role(card, "notice" if other else "card")
                now.setText(words)
                now.setVisible(other and bool(words))

            def choose(other: bool) -> None:
                show(other)
                if other != (question.id in self.other):  # Otherwise it was decided along with its like.
                    self.other = toggled(self.other, [question.id], other)
                    self.decided.emit(question)

            labels = question.cautious.label, question.other.label
            options = option_pair(card, labels, question.message, question.id in self.other, choose)
            self._options[question.id] = options
            seek = [button("Show me", partial(self.sought.emit, question), "link")] if self._finds else []
            content.addLayout(row(*options, STRETCH, *seek, margins=(0, 5, 0, 0), spacing=14))
            content.addWidget(now)
            show(question.id in self.other)
        else:
            content.addSpacing(4)
        return [*([label(group, "section")] if opens_group else []), card]

    def focus_first(self) -> None:
        (self.findChild(QRadioButton) or self).setFocus()

    def words_for(self, question: ImportQuestion) -> str:
        """The start of what its passage says as things stand, to highlight in the result."""
        reading = question.other if question.id in self.other else question.cautious
        return reading.text.strip("…\n ").partition("\n")[0][:_LONGEST_MARKED] if reading else ""
