"""A new edition of a skill's source: what changed, what to decide, and applying it as one undo step."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QRadioButton, QTabWidget, QWidget

from studio.documents.merging import Clash
from studio.intake.editions import new_questions
from studio.intake.sources import Source
from studio.intake.updating import Difference, Update, prepare_update
from studio.skill.changes import changed_paths
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.origin import ORIGIN_FILE, Origin
from studio.skill.paths import shown_name
from studio.ui.dialogs.base import LargeDialog
from studio.ui.look.areas import Fold
from studio.ui.look.layouts import clear, column, frame, row
from studio.ui.look.marking import named
from studio.ui.look.widgets import button, label
from studio.ui.model import Desk
from studio.ui.starting.cards import Paged, either
from studio.ui.starting.changes import ChangeView, in_parts
from studio.ui.starting.live import Live
from studio.ui.starting.questions import QuestionList
from studio.wording import counted, shortened

_LONGEST_QUOTED = 600


class UpdateDialog(LargeDialog):
    another_wanted = Signal()

    def __init__(
        self, parent: QWidget, desk: Desk, before: Skill, origin: Origin, source: Source, first: Update, later: int
    ) -> None:
        self._draft, self._before = desk.session.current, before
        super().__init__(parent, f"Update {self._before.name} from {shortened(source.path.name)}", 1240, 760)
        self._session, self._origin, self._source, self._update = desk.session, origin, source, first
        self._after: Skill | None = None
        self._taken = frozenset[tuple[str, Clash]]()
        self.live = Live(self)
        self._clashes = column()
        notes = [frame(column(label(note.message, wrap=True), margins=10), "notice") for note in first.notes]
        new = new_questions(origin, source)
        self.questions = QuestionList([source], first.other, notes, finds=False, new=new)
        found = Fold(
            desk.theme, "Check what was found" if new or notes else "What you decided before", self.questions, "fold"
        )
        found.set_open(bool(new or notes or not first.clashes))
        self.in_source = ChangeView(desk.theme, "What changed in the document")
        self.in_skill = ChangeView(desk.theme, "What will change in your skill")
        views = named(QTabWidget(), "Changes")
        for view in (self.in_source, self.in_skill):
            views.addTab(view, view.text.accessibleName())
        self._left = column(self._clashes, found, spacing=6)
        both = row(spacing=18)
        both.addLayout(self._left, 4)
        both.addWidget(views, 5)
        more = f" Next come any changes to {counted(later, 'other skill')} from the same file." if later else ""
        self.fill(label(f"Your own edits are kept, and you can undo this.{more}", "muted", wrap=True), both, grow=both)

        def pick_another() -> None:
            self.done(self.DialogCode.Rejected)
            self.another_wanted.emit()

        self.buttons.insertWidget(0, button("Use another file…", pick_another))
        self._apply = self.add_button("Apply the update", self._propose)
        self.questions.decided.connect(self._decide)
        found.toggle.clicked.connect(self._list_clashes)
        self._list_clashes()
        self._refresh(first)
        options: list[QWidget] = [option for option in self.findChildren(QRadioButton) if option.isVisibleTo(self)]
        [*options, views][0].setFocus()

    def _decide(self) -> None:
        self.touch()
        self._refresh(None)

    def _refresh(self, known: Update | None) -> None:
        before, taken = self._before, self._taken
        prepare = partial(prepare_update, before, self._origin, self._source, self.questions.other)

        def work() -> tuple[Update, Skill, list[str], list[str]]:
            update = known or prepare()
            after = update.applied([number for number, clash in enumerate(update.clashes) if clash in taken])
            in_source = in_parts(update.differences, "The part that this skill came from reads the same as before.")
            return update, after, in_source, in_parts(_edits(before, after), "Its text stays as it is.")

        self._after = None
        self._apply.setEnabled(False)
        self.live.refresh(work, lambda result: self._show(*result))

    def _show(self, update: Update, after: Skill, in_source: list[str], in_skill: list[str]) -> None:
        other_clashes = update.clashes != self._update.clashes
        self._update, self._after = update, after
        if other_clashes:
            self._list_clashes()
        self.in_source.show_parts(in_source)
        self.in_skill.show_parts(in_skill)
        self._apply.setText("Apply the update" if update.differences else "Mark as up to date")
        self._apply.setEnabled(True)

    def _list_clashes(self) -> None:
        clear(self._clashes)
        clashes = self._update.clashes
        if clashes:
            self._clashes.addWidget(
                label(f"You and the document both changed {counted(len(clashes), 'passage')}", "strong")
            )
            self._clashes.addWidget(Paged(len(clashes), lambda number, _: [self._clash_card(clashes[number])]), 1)
        self._left.setStretch(0, 3 * bool(clashes))
        self._left.setStretch(1, 2 * (self.questions.isVisibleTo(self) or not clashes))

    def _clash_card(self, entry: tuple[str, Clash]) -> QWidget:
        path, clash = entry
        texts = [shortened(text.strip(), _LONGEST_QUOTED) or "(removed)" for text in (clash.mine, clash.theirs)]
        content = column(label(shown_name(path), "section"), margins=(12, 8, 8, 8), spacing=3)
        card = frame(content, "card")

        def choose(theirs: bool) -> None:
            self.touch()
            self._taken = self._taken | {entry} if theirs else self._taken - {entry}
            self._refresh(None if self.live.busy else self._update)

        about = f"Yours: {texts[0]} The document’s: {texts[1]}"
        options = either(card, ("Keep mine", "Take the document’s"), about, entry in self._taken, choose)
        for option, text in zip(options, texts, strict=True):
            content.addWidget(option)
            content.addLayout(row(label(text, "muted", wrap=True), margins=(23, 0, 0, 2)))
        return card

    def _propose(self) -> None:
        if self._after:
            self._session.propose(self._draft, self._before, self._after)


def _edits(before: Skill, after: Skill) -> Iterator[Difference]:
    for path in sorted(changed_paths(before, after) - {ORIGIN_FILE}):
        old, new = (skill.body if path == SKILL_FILE else skill.text_of(path) or "" for skill in (before, after))
        yield Difference(path, old, new)
