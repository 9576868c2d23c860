"""A new edition of a skill's source: what changed, what to decide, and applying it as one undo step."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from html import escape
from itertools import groupby

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QRadioButton, QTabWidget, QWidget

from studio.documents.markdown.plain_lines import without_marks
from studio.documents.merge import Clash, ClashCause, ClashSite, OwnEdit
from studio.importer.editions import new_questions
from studio.importer.sources import Source
from studio.importer.update import CLASH_CAUSES, SourceChange, Update, place_name, prepare_update
from studio.skill.changes import changed_paths
from studio.skill.draft import Draft
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.source_record import ORIGIN_FILE, Origin
from studio.skill.titles import shown_name, skill_title
from studio.ui.dialogs.base import LargeDialog
from studio.ui.importer.questions import QuestionList
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import hold_for_undo
from studio.ui.tasks import Worker
from studio.ui.widgets.cards import CardPager, clash_card, quoted
from studio.ui.widgets.containers import Fold
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.diff_html import file_differences, markdown_differences
from studio.ui.widgets.layouts import STRETCH, clear, column, frame, row
from studio.ui.widgets.properties import literal, named
from studio.ui.widgets.text_boxes import RichText
from studio.ui.widgets.theme import Theme
from studio.wording import counted, shortened

_CHARACTERS_IN_A_PART = 25_000
_EDITS_IN_A_PART = 100


class UpdateDialog(LargeDialog):
    another_wanted = Signal()

    def __init__(
        self,
        parent: QWidget,
        context: WorkspaceContext,
        draft: Draft,
        before: Skill,
        origin: Origin,
        source: Source,
        first: Update,
        later: int,
    ) -> None:
        self._draft, self._before = draft, before
        super().__init__(parent, f"Update {skill_title(self._before)} from {shortened(source.path.name)}", 1240, 760)
        self._session, self._origin, self._source, self._update = context.session, origin, source, first
        self._after: Skill | None = None
        self._taken = frozenset[tuple[str, Clash]]()
        self.worker = Worker(self)
        self._clashes = column()
        notes = [frame(column(label(note.message, wrap=True), margins=10), "notice") for note in first.notes]
        self._offers = {
            chapter.key: QCheckBox(literal(f"Add the new chapter “{shortened(chapter.title, 45)}” to this skill"))
            for chapter in first.new_chapters
            if chapter.key in first.adopted
        }
        for offer in self._offers.values():
            offer.setChecked(True)
            offer.clicked.connect(self._decide)
        new = new_questions(origin, source)
        self.questions = QuestionList([source], first.other, notes, finds=False, new=new)
        found = Fold(
            context.theme, "Check what was found" if new or notes else "What you decided before", self.questions, "fold"
        )
        found.set_open(bool(new or notes or not first.clashes))
        is_same = source.digest == origin.digest
        self.in_source = ChangeView(
            context.theme, "What is read differently" if is_same else "What changed in the document"
        )
        self.in_skill = ChangeView(context.theme, "What will change in your skill")
        self.own_edits = ChangeView(context.theme, "Where your edits go")
        views = self._views = named(QTabWidget(), "Changes")
        for view in (self.in_source, self.in_skill, self.own_edits):
            views.addTab(view, view.text.accessibleName())
        views.setTabVisible(views.indexOf(self.own_edits), bool(first.merged.edits))
        has_found = bool(notes or self.questions.asked)
        if not has_found:
            found.setParent(self)
            found.hide()
        self._left = column(self._clashes, found if has_found else STRETCH, *self._offers.values(), spacing=6)
        both = row(spacing=18)
        both.addLayout(self._left, 4 * bool(has_found or first.clashes or self._offers))
        both.addWidget(views, 5)
        more = f" Next come any changes to {counted(later, 'other skill')} from the same file." if later else ""
        watched = shortened(first.other_file.name if first.other_file else "")
        self.watch_both = QCheckBox(literal(f"This is a copy: keep watching {watched} for changes too"))
        self.watch_both.setChecked(first.watches_other_file)
        self.watch_both.clicked.connect(self._decide)
        same = "The document has not changed. Any difference comes from how it is now read. " if is_same else ""
        promise = label(f"{same}Your own edits are kept, and you can undo this.{more}", "muted", wrap=True)
        self.fill(promise, both, self.watch_both, grow=both)
        self.watch_both.setVisible(first.other_file is not None)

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
        adopt = [key for key, offer in self._offers.items() if offer.isChecked()]
        choices = self.questions.other, self.watch_both.isChecked(), adopt
        prepare = partial(prepare_update, before, self._origin, self._source, *choices)

        def work(_: object) -> tuple[Update, Skill, list[list[str]]]:
            update = known or prepare()
            after = update.applied([number for number, clash in enumerate(update.clashes) if clash in taken])
            hold_for_undo(before, after)
            in_source = in_parts(update.differences, "The part that this skill came from reads the same as before.")
            in_skill = in_parts(_edits(before, after), "Its text stays as it is.")
            return update, after, [in_source, in_skill, _own_edits_in_parts(update)]

        self._after = None
        self._apply.setEnabled(False)
        self.show_problem("")
        self.worker.run_latest(work, lambda result: self._show(*result), self.show_problem)

    def _show(self, update: Update, after: Skill, texts: list[list[str]]) -> None:
        other_clashes = update.clashes != self._update.clashes
        self._update, self._after = update, after
        if other_clashes:
            self._list_clashes()
        for view, parts in zip((self.in_source, self.in_skill, self.own_edits), texts, strict=True):
            view.show_parts(parts)
        self._views.setTabVisible(self._views.indexOf(self.in_skill), texts[0] != texts[1] or bool(update.clashes))
        self._apply.setText("Apply the update" if update.differences else "Mark as up to date")
        self._apply.setEnabled(True)

    def _list_clashes(self) -> None:
        clear(self._clashes)
        clashes, sites = self._update.clashes, self._update.merged.sites
        if clashes:
            self._clashes.addWidget(
                label(f"You and the document both changed {counted(len(clashes), 'passage')}", "strong")
            )
            cards = CardPager(len(clashes), lambda number, _: [self._clash_card(clashes[number], sites[number])])
            self._clashes.addWidget(cards, 1)
        self._left.setStretch(0, 3 * bool(clashes))
        self._left.setStretch(1, 2 * (self.questions.isVisibleTo(self) or not clashes))

    def _clash_card(self, entry: tuple[str, Clash], site: ClashSite) -> QWidget:
        heading = [label(place_name(site.place), "strong", wrap=True)]
        if site.cause is not ClashCause.BOTH_CHANGED:  # The words above the cards say that.
            heading.append(label(CLASH_CAUSES[site.cause], wrap=True))

        def choose(theirs: bool) -> None:
            self.touch()
            self._taken = self._taken | {entry} if theirs else self._taken - {entry}
            self._refresh(None if self.worker.busy else self._update)

        return clash_card(entry[1], heading, ("Keep mine", "Take the document’s"), entry in self._taken, choose)

    def _propose(self) -> None:
        if self._after:
            self._session.propose(self._draft, self._before, self._after, f"Updated {skill_title(self._before)}.")


def _own_edits_in_parts(update: Update) -> list[str]:
    """Each of the author's edits under the place where it ends up, as HTML."""
    parts = []
    for start in range(0, len(update.merged.edits), _EDITS_IN_A_PART):
        places = groupby(update.merged.edits[start : start + _EDITS_IN_A_PART], key=lambda edit: place_name(edit.now))
        parts.append("".join(f"<h4>{escape(place)}</h4>{''.join(map(_own_edit, edits))}" for place, edits in places))
    none = "You have not edited this text." if update.differences else "They all stay where they are."
    return parts or [f'<p class="muted">{none}</p>']


def _own_edit(edit: OwnEdit) -> str:
    verb = "changed this" if edit.before and edit.after else "added this" if edit.after else "removed this"
    was = f" It was under {place_name(edit.was)}." if edit.was.headings[-1:] != edit.now.headings[-1:] else ""
    was += f" It moves to {shown_name(edit.now.path)}." if edit.was.path != edit.now.path else ""
    remark = f"You {verb}.{was}{' It is in a clash: choose on the left.' if edit.clashes else ''}"
    text = escape(quoted(without_marks(edit.after or edit.before), "")).replace("\n", "<br>")
    change, sign = ("added", "+") if edit.after else ("removed", "−")
    return f'<p class="{change}">{sign}\t{text}</p><p class="muted">{escape(remark)}</p>'


def _edits(before: Skill, after: Skill) -> Iterator[SourceChange]:
    for path in sorted(changed_paths(before, after) - {ORIGIN_FILE}):
        old, new = (skill.body if path == SKILL_FILE else skill.text_of(path) or "" for skill in (before, after))
        yield SourceChange(path, old, new)


def in_parts(differences: Iterable[SourceChange], if_none: str) -> list[str]:
    """Differences as HTML, in parts short enough to show. Comparing is slow, so this belongs on a worker."""
    parts = [""]
    for difference in differences:
        title = heading = f"<h4>{escape(shown_name(difference.path))}</h4>"
        is_body = difference.path == SKILL_FILE
        compared = markdown_differences if is_body else partial(file_differences, difference.path)
        for line in compared(difference.before, difference.after).split("</p>")[:-1]:
            if len(parts[-1]) > _CHARACTERS_IN_A_PART:
                parts.append("")
                heading = title
            parts[-1] += f"{heading}{line}</p>"
            heading = ""
    return parts if parts[0] else [f'<p class="muted">{if_none}</p>']


class ChangeView(QFrame):
    def __init__(self, theme: Theme, title: str) -> None:
        super().__init__()
        self._parts: Sequence[str] = ()
        self._shown = ""
        self.text, self._chooser = RichText(theme, title), named(QComboBox(), "Part of the changes")
        self._chooser.hide()
        self._chooser.activated.connect(self._show)
        self.setLayout(column(self._chooser, self.text, margins=(6, 8, 0, 0), grow=self.text))

    def show_parts(self, parts: Sequence[str]) -> None:
        self._parts = parts
        if len(parts) != self._chooser.count():
            self._chooser.clear()
            self._chooser.addItems([f"Part {number} of {len(parts)}" for number in range(1, len(parts) + 1)])
        self._chooser.setVisible(len(parts) > 1)
        self._show()

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def _show(self) -> None:
        if self._parts and self.isVisible() and (part := self._parts[self._chooser.currentIndex()]) != self._shown:
            self._shown = part
            self.text.show_html(part)
