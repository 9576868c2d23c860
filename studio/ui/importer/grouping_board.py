"""The proposed skills on a board, where the author moves their sections, with a way back from each step."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QComboBox, QFrame

from studio.importer.drafts import Group, ImportPlan, Member, ProposedSkill
from studio.importer.planning import inner_sections, with_merged, with_moved, with_title
from studio.passages import search_model
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.organise.board import Board, Column
from studio.ui.organise.cards import Card
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named, with_role
from studio.ui.widgets.theme import Theme
from studio.wording import counted, file_size, shortened

_MOST_SKILLS, _FEWEST_TO_GROUP = 20, 9


class GroupingBoard(QFrame):
    changed = Signal(tuple)
    """The author wants these groups."""
    regrouping_wanted = Signal(int)
    """The author wants a new suggestion, of this many skills."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.board, self._plan = Board(theme), ImportPlan()
        self._earlier: list[tuple[Group, ...]] = []
        self._later: list[tuple[Group, ...]] = []
        self._moved: Sequence[str] = ()
        self._count = with_role(named(QComboBox(), "Number of skills"), "small")
        self._undo = button("Undo", lambda: self._go(self._earlier, self._later), "small")
        self._redo = button("Redo", lambda: self._go(self._later, self._earlier), "small")
        for keys, step in ((QKeySequence.StandardKey.Undo, self._undo), (QKeySequence.StandardKey.Redo, self._redo)):
            QShortcut(keys, self, context=Qt.ShortcutContext.WindowShortcut).activated.connect(step.click)
        self._count.activated.connect(self._regroup)
        words = (
            "These were grouped by their words. The search model groups by meaning too. It comes from Hugging Face"
            f" once ({file_size(search_model.SEARCH_MODEL_BYTES)}), and your text stays on this computer."
        )
        offer = row(label(words, "hint", wrap=True), button("Download", self._download, "small"), margins=8)
        offer.setStretch(0, 1)
        self._offer = frame(offer, "summary")
        tools = row(self._count, STRETCH, self._undo, self._redo)
        self.setLayout(column(tools, self.board, self._offer, spacing=6, grow=self.board))
        self.board.moved.connect(self._move)
        self.board.split.connect(self._move)
        self.board.merged.connect(lambda group, into: self.take(with_merged(self._plan, group, into).groups))
        self.board.renamed.connect(lambda group, title: self.take(with_title(self._plan, group, title).groups))

    def show_drafts(self, plan: ImportPlan, drafts: Sequence[ProposedSkill], left_out: Collection[str]) -> None:
        if len(drafts) != len(self.board.views):
            self._count.clear()
            self._count.addItems([counted(n + 1, "skill") for n in range(max(len(drafts), _MOST_SKILLS))])
            self._count.setCurrentIndex(len(drafts) - 1)
        self._plan, moved, self._moved = plan, self._moved, ()
        self.board.show_columns([_column(draft, draft.id in left_out) for draft in drafts], moved)
        members = sum(len(draft.members) for draft in drafts)
        is_grouped = members >= _FEWEST_TO_GROUP and 1 < len(drafts) < members
        self._offer.setVisible(is_grouped and not search_model.has_search_model())
        self._undo.setEnabled(bool(self._earlier))
        self._redo.setEnabled(bool(self._later))

    def take(self, groups: tuple[Group, ...]) -> None:
        """Makes one step, which can be undone."""
        if groups != self._plan.groups:
            self._later.clear()
            self._go([groups], self._earlier)

    def _go(self, to: list[tuple[Group, ...]], behind: list[tuple[Group, ...]]) -> None:
        if to:
            behind.append(self._plan.groups)
            self._plan = replace(self._plan, groups=to.pop())
            self.changed.emit(self._plan.groups)

    def _move(self, cards: list[str], group: str = "", before: str = "") -> None:
        self._moved = cards
        self.take(with_moved(self._plan, cards, group, before).groups)

    def _regroup(self) -> None:
        self.regrouping_wanted.emit(self._count.currentIndex() + 1)

    def _download(self) -> None:
        def use(_: None) -> None:
            self._offer.hide()
            self._regroup()

        run_with_progress(self, "Getting the search model", search_model.download_search_model, use)


def _column(draft: ProposedSkill, is_left_out: bool) -> Column:
    size = "Left out" if is_left_out else counted(len(draft.members), "section")
    return Column(draft.id, draft.title, tuple(map(_card, draft.members)), size, draft.share * (not is_left_out))


def _card(member: Member) -> Card:
    rows = sum(len(table.rows[1:]) for table in member.grid.tables) if member.grid else 0
    detail = counted(rows, "row") if member.grid else counted(len(member.text.split()), "word")
    parts = tuple(Card(*inner) for inner in inner_sections(member))
    excerpt = f"{shortened(member.text, 300)}\n\n{member.source.path.name}"
    return Card(member.id, member.title, detail, excerpt, bool(member.grid), parts)
