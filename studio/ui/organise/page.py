"""The Organise tab: the board of all the skills, on which each change is made at once and is one step to undo."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from studio.documents.markdown.tree import plain_words
from studio.organise import moves
from studio.organise.sections import SkillSection, outline_of, with_all_parts
from studio.package import Package
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.targets import Target
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.organise.board import Board, Column
from studio.ui.organise.cards import Card
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.joint_edits import SkillEdit
from studio.ui.state.session import Place, hold_for_undo
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import column, row
from studio.ui.widgets.properties import with_role
from studio.wording import counted, file_size, listed, shortened

T = TypeVar("T")
_MOST_COLUMNS, _COLUMNS_AT_ONCE = 60, 3
_EXCERPT = 240
_HINT = (
    "Drag a section to the skill where people would look for it. "
    "It takes along its files, its tests and its link to the document."
)


@dataclass(frozen=True)
class _Read:
    """A skill as the board shows it."""

    skill: Skill
    target: Target
    characters: int
    cards: tuple[Card, ...]
    sections: dict[str, SkillSection]
    """By the ids of their cards."""


class OrganisePage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session, self._joint = context, context.session, context.joint
        self._read: dict[Draft, _Read] = {}
        self._after_showing: Callable[[], object] | None = None
        self._to_choose: tuple[Draft | None, Sequence[str]] = (None, ())
        self._descriptions: dict[Draft, str] = {}
        """Those that stayed as they were while their skills' sections changed."""
        self.worker, self.soon = Worker(self), QTimer(self, singleShot=True, interval=0)
        self.board, self._count = Board(context.theme), label("Reading the skills…", "muted")
        self.message = label(_HINT, "muted", wrap=True)
        self._undo = button("Undo", self._session.undo)
        self._redo = button("Redo", self._session.redo)
        context.theme.adorn(self._undo, "undo")
        context.theme.adorn(self._redo, "redo")
        title = row(label("Organise", "page_title"), 8, self._count, self._undo, self._redo, grow=self._count)
        heading = column(title, self.message, spacing=2, margins=(0, 0, 4, 0))
        self.setLayout(column(heading, self.board, margins=(32, 18, 28, 0), spacing=14, grow=self.board))
        self.board.moved.connect(self._move)
        self.board.split.connect(self._split)
        self.board.merged.connect(self._merge)
        self.board.renamed.connect(self._rename)
        self.board.opened.connect(self._open)
        self.board.advice_taken.connect(self._open_description)
        self.soon.timeout.connect(self._refresh)
        session = self._session
        for signal in (session.changed, session.listed, session.settings_changed, context.checker.reported):
            signal.connect(lambda *_: self.soon.start())
        self._joint.ended.connect(self._tell_what_happened)
        self._undone = 0
        self._places = WeakKeyDictionary[Draft, int]()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        self._undo.setEnabled(bool(self._joint.done))
        self._redo.setEnabled(bool(self._joint.undone))
        if not self.isVisible() or self._joint.busy:
            return
        readable = (draft for draft in self._session.drafts if not draft.skill.unreadable)
        drafts = sorted(readable, key=lambda draft: not draft.skill.choices.ticked)[:_MOST_COLUMNS]
        # Columns keep their places, though a new title would sort elsewhere, and one that Undo brings back has its own.
        for draft in drafts:
            self._places.setdefault(draft, len(self._places))
        drafts.sort(key=self._places.__getitem__)
        later = [draft for draft in drafts if draft not in self._read][_COLUMNS_AT_ONCE:]  # Or the window would stall.
        skills = {draft: draft.skill for draft in drafts if draft not in later}
        known, target = self._read, self._session.target

        def read(progress: Progress) -> dict[Draft, _Read]:
            same = {d: old for d, old in known.items() if old.skill is skills.get(d) and old.target is target}
            return {draft: same.get(draft) or _read(_id_of(draft), skill, target) for draft, skill in skills.items()}

        self.worker.run_latest(read, partial(self._show, len(later)), lambda error: self.message.setText(str(error)))

    def _show(self, to_come: int, read: dict[Draft, _Read]) -> None:
        session, (draft, titles), self._read = self._session, self._to_choose, read
        cards = read[draft].cards if draft in read else ()
        self.board.show_columns(list(map(self._column, read)), [card.id for card in cards if card.title in titles])
        ticked, most = sum(each.skill.choices.ticked for each in session.drafts), session.target.limits.skills
        count = counted(ticked, "skill") + (f", and {session.target.short_title} takes {most}" if most else "")
        count += f". {left_off:,} are not shown" if (left_off := len(session.drafts) - len(read) - to_come) > 0 else ""
        with_role(self._count, "error" if most and ticked > most else "muted").setText(count)
        if to_come:
            self.soon.start()
            return
        then, self._after_showing, self._to_choose = self._after_showing, None, (None, ())
        if then:
            then()

    def _column(self, draft: Draft) -> Column:
        read, report = self._read[draft], self._context.checker.reports.get(draft)
        limit = moves.text_limit(read.target)
        size = f"{read.characters:,} of {limit:,} characters" + ("" if read.skill.choices.ticked else " · not ticked")
        advice = "Check its description" if self._descriptions.get(draft) == read.skill.description else ""
        if report and any(finding.field == "description" for finding in report.findings):
            advice = "Mend its description"
        return Column(_id_of(draft), skill_title(read.skill), read.cards, size, read.characters / limit, advice)

    def _tell_what_happened(self) -> None:
        joint = self._joint
        if len(joint.undone) > self._undone:
            self.message.setText(f"Undone: {joint.undone[-1].summary}")
            self._descriptions.clear()
        elif joint.done:
            self.message.setText(joint.done[-1].summary)
        self._undone = len(joint.undone)
        self._refresh()

    def _draft(self, column_id: str) -> Draft:
        return next(draft for draft in self._read if _id_of(draft) == column_id)

    def _sections(self, cards: list[str]) -> tuple[Draft, list[SkillSection]]:
        draft = next(draft for draft, read in self._read.items() if cards[0] in read.sections)
        return draft, [self._read[draft].sections[card] for card in cards]

    def _is_all(self, draft: Draft, cards: list[str]) -> bool:
        """Whether the skill would be left empty, and yet draw the questions that its description names."""
        return {card.id for card in self._read[draft].cards} <= set(cards)

    def _work_out(self, doing: str, work: Callable[[Progress], T], then: Callable[[T], object]) -> None:
        if not self._joint.busy:  # A key that is held down.
            run_with_progress(self, doing, work, then)

    def _apply(self, summary: str, edits: Sequence[SkillEdit], chosen: Sequence[SkillSection] = ()) -> None:
        def done() -> None:
            self._to_choose = edits[0].draft, [section.title for section in chosen]
            for draft, before, after in edits if edits[1:] else ():
                if before and after and before.description == after.description:
                    self._descriptions[draft] = after.description
            if not edits[0].before:
                self._after_showing = partial(self.board.start_renaming, _id_of(edits[0].draft))

        self._joint.apply(summary, edits, done)

    def _move(self, cards: list[str], column_id: str, before_id: str) -> None:
        (giver, sections), receiver, target = self._sections(cards), self._draft(column_id), self._session.target
        old, other, before = (
            self._read[giver].skill,
            self._read[receiver].skill,
            self._read[receiver].sections.get(before_id),
        )

        def reorder(_: Progress) -> list[SkillEdit]:
            return [_edit(giver, old, moves.reorder(old, sections, before, target))]

        def move(progress: Progress) -> tuple[str, list[SkillEdit]]:
            moved = moves.move(old, sections, other, before, target, progress)
            edits = [_edit(receiver, other, moved.receiver), _edit(giver, old, moved.giver)]
            return moved.summary(f"Moved {_named(sections)} to {skill_title(other)}"), edits

        if giver is receiver:
            summary = f"Moved {_named(sections)} within {skill_title(old)}."
            self._work_out("Moving", reorder, lambda edits: self._apply(summary, edits, sections))
        elif self._is_all(giver, cards):
            self._merge(_id_of(giver), column_id, before)
        else:
            self._work_out("Moving", move, lambda worked: self._apply(*worked, sections))

    def _split(self, cards: list[str]) -> None:
        (giver, sections), target = self._sections(cards), self._session.target
        old, workspace = self._read[giver].skill, self._session.workspace

        def split(progress: Progress) -> tuple[str, list[SkillEdit]]:
            moved = moves.split(old, sections, workspace.home_for_new_skills, target, progress)
            edits = [SkillEdit(Draft(moved.receiver), None, moved.receiver), _edit(giver, old, moved.giver)]
            return moved.summary(f"Made a new skill of {_named(sections)}"), edits

        if self._is_all(giver, cards):
            self.board.start_renaming(_id_of(giver))
        else:
            self._work_out("Making a new skill", split, lambda worked: self._apply(*worked))

    def _merge(self, giver_id: str, receiver_id: str, before: SkillSection | None = None) -> None:
        giver, receiver, target = self._draft(giver_id), self._draft(receiver_id), self._session.target
        old, other = self._read[giver].skill, self._read[receiver].skill

        def merge(_: Progress) -> tuple[str, list[SkillEdit]]:
            moved = moves.merge(old, other, target, before)
            edits = [_edit(receiver, other, moved.receiver), SkillEdit(giver, old, None)]
            return moved.summary(f"Merged {skill_title(old)} into {skill_title(other)}"), edits

        self._work_out("Merging", merge, lambda worked: self._apply(*worked))

    def _rename(self, column_id: str, title: str) -> None:
        draft = self._draft(column_id)
        old = self._read[draft].skill
        summary = f"Renamed {skill_title(old)} to {title}."
        self._work_out(
            "Renaming", lambda _: [_edit(draft, old, moves.retitled(old, title))], partial(self._apply, summary)
        )

    def _open(self, column_id: str, card: str) -> None:
        draft = self._draft(column_id)
        section = self._read[draft].sections.get(card)
        if not section or section.held_in or section.is_file:
            place = Place(section.held_in or section.span.path) if section else Place()
        else:
            place = Place(section.span.path, (section.span.start,) * 2, at_top=True)
        self._session.reveal(place, draft)

    def _open_description(self, column_id: str) -> None:
        draft = self._draft(column_id)
        self._descriptions.pop(draft, None)
        self._session.reveal(Place(field="description"), draft)


def _id_of(draft: Draft) -> str:
    return str(id(draft))


def _edit(draft: Draft, before: Skill, after: Skill) -> SkillEdit:
    return SkillEdit(draft, before, hold_for_undo(before, after))


def _named(sections: Sequence[SkillSection]) -> str:
    return listed([f"“{shortened(section.title, 40)}”" for section in sections], 3)


def _read(column_id: str, skill: Skill, target: Target) -> _Read:
    sections = outline_of(skill).sections
    ids = {id(section): f"{column_id}/{number}" for number, section in enumerate(with_all_parts(sections))}
    texts: dict[str, str] = {}

    def card(section: SkillSection) -> Card:
        if section.is_file:
            size = file_size(skill.files_by_path[section.span.path].size)
            return Card(ids[id(section)], section.title, size, section.span.path, is_table=True)
        path, start, end = (section.held_in, 0, None) if section.held_in else section.span
        text = (texts.get(path) or texts.setdefault(path, skill.text_of(path) or ""))[start:end]
        words = text.partition("\n")[2] if section.level else text
        excerpt = shortened(" ".join(plain_words(words[: 2 * _EXCERPT].replace("#", "")).split()), _EXCERPT)
        size = "table" if section.is_table else counted(len(words.split()), "word")
        return Card(ids[id(section)], section.title, size, excerpt, section.is_table, tuple(map(card, section.parts)))

    by_card = {ids[id(section)]: section for section in with_all_parts(sections)}
    return _Read(skill, target, Package(skill, target).characters, tuple(map(card, sections)), by_card)
