"""The review: what was left out or can be read two ways, where to split, and the skills that result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from studio.documents.model.blocks import ImportQuestion
from studio.errors import StudioError
from studio.importer.decisions import (
    Decisions,
    ImportPreview,
    PagePosition,
    TypedFieldError,
    TypedFields,
    first_difference,
    preview_import,
    toggled,
    with_typed_fields,
)
from studio.importer.drafts import ProposedSkill
from studio.importer.editions import source_parts
from studio.importer.sources import Source
from studio.skill.model import Skill
from studio.skill.names import derive_name
from studio.ui.dialogs.base import LargeDialog
from studio.ui.editor.form import DESCRIPTION_LABEL
from studio.ui.importer.destination import Destination, skills_in, target_in
from studio.ui.importer.draft_preview import DraftPreview
from studio.ui.importer.questions import QuestionList
from studio.ui.tasks import Work, Worker
from studio.ui.widgets.controls import label, line_edit
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.lists import TickList
from studio.ui.widgets.text_boxes import GrowingText
from studio.ui.widgets.theme import Theme
from studio.ui.window import MainWindow
from studio.wording import counted, listed, shortened

_TABLES = "Tables that this skill gets"
_MOST_TABLES_IN_VIEW = 2.6  # Part of a row shows that there are more.
_SPLITS = "Start a new skill at"
_DRAFTS = "Skills to create"


class ReviewDialog(LargeDialog):
    def __init__(
        self, window: MainWindow, sources: Sequence[Source], first: ImportPreview, top: Sequence[QWidget]
    ) -> None:
        super().__init__(
            window, f"Make skills from {listed([shortened(s.path.name, 45) for s in sources], 3)}", 1500, 900
        )
        self._sources, self._target, self._outcome = sources, target_in(window), first
        self._others = sum(skill.choices.ticked for skill in skills_in(window))
        self._made = {part for skill in skills_in(window) for part in source_parts(skill)}
        self._decisions = Decisions(first.plan.other, first.plan.splits)
        self._ticks: dict[str, bool] = {}
        """Whether to create each draft, where the author has said."""
        self._wanted = ""
        self.worker = Worker(self)
        self.questions = QuestionList(sources, first.plan.other, top)
        self.splits, self.drafts = TickList(_SPLITS), TickList(_DRAFTS, whole_row=False)
        self._split_box = frame(column(label(_SPLITS, "section"), self.splits, 4, spacing=4))
        self._advice = label(role="hint", wrap=True)
        self.panel = DraftPanel(window.theme)
        lists = column(self._split_box, label(_DRAFTS, "section"), self.drafts, self._advice, spacing=4)
        lists.setStretch(0, 3)
        lists.setStretch(2, 2)
        asked = [question for _, question in self.questions.asked]
        found = f"1. Check what was found ({len(asked):,})"
        advice = "The first choice is the cautious one" if any(question.other for question in asked) else ""
        steps = row(spacing=18)
        for width, step in (
            (42, _step(found, advice, self.questions)),
            (19, _step("2. Choose the skills", "", lists)),
            (39, _step("3. Read the result", "You can edit it afterwards too", self.panel)),
        ):
            steps.addWidget(step, width)
        self.fill(steps, grow=steps)
        title = next((source for source in sources if source.document.content.blocks), sources[0]).title
        self._destination = Destination(window, self, title)
        self._create = self.add_button("Create", self._write, closes=False)
        self._create.setDefault(False)  # Enter in a field must not end the review.

        self.questions.decided.connect(lambda question: self._decide(question, other=self.questions.other))
        self.questions.sought.connect(self._seek)
        self.splits.ticked.connect(self._tick_split)
        self.panel.tables.ticked.connect(
            lambda key, on: self._decide(tables={**self._decisions.tables, (key, self.panel.draft_id): on})
        )
        self.drafts.ticked.connect(self._tick_draft)
        self.drafts.currentRowChanged.connect(self._show_draft)
        self.panel.reworded.connect(self._reword)
        self._show(first)
        self.questions.focus_first()

    def _decide(self, question: ImportQuestion | None = None, **changes: object) -> None:
        self.touch()
        self._decisions = decisions = replace(self._decisions, **changes)  # type: ignore[arg-type]
        sources, target, before, preferred = self._sources, self._target, self._outcome, self.panel.draft_id

        def work(_: object) -> tuple[ImportPreview, PagePosition | None]:
            after = preview_import(sources, decisions, target)
            return after, first_difference(after.pages, before.pages, preferred) if question else None

        self._refresh(work, question)

    def _seek(self, question: ImportQuestion) -> None:
        """Shows a question's passage, which is wherever the other reading would make a difference."""
        decisions, sources, target, preferred = self._decisions, self._sources, self._target, self.panel.draft_id
        flipped = replace(decisions, other=decisions.other ^ {question.id})
        shown = None if self.worker.busy else self._outcome

        def work(_: object) -> tuple[ImportPreview, PagePosition | None]:
            now = shown or preview_import(sources, decisions, target)
            return now, first_difference(now.pages, preview_import(sources, flipped, target).pages, preferred)

        self._refresh(work, question)

    def _refresh(self, work: Work[tuple[ImportPreview, PagePosition | None]], question: ImportQuestion | None) -> None:
        self.show_problem("")
        self.worker.run_latest(work, lambda result: self._show(*result, question), self.show_problem)

    def _show(
        self, outcome: ImportPreview, spot: PagePosition | None = None, question: ImportQuestion | None = None
    ) -> None:
        self._outcome, splits = outcome, outcome.review.splits
        several = len({split.source for split in splits}) > 1
        self.splits.show_entries(
            (
                split.id,
                "    " * (split.level - 1 if split.level else 1)
                + shortened(split.title, 120)
                + (f" · {split.source.title}" if several else ""),
                split.ticked,
            )
            for split in splits
        )
        self._split_box.setVisible(bool(splits))
        wanted, self._wanted = spot.draft if spot else self._wanted or self.panel.draft_id, ""
        self._list_drafts()
        self.drafts.go_to(wanted)
        self._show_draft()
        if spot and question:
            self.panel.reader.go_to(spot.path, spot.offset, self.questions.words_for(question))

    def _exists(self, draft: ProposedSkill) -> bool:
        return bool(self._made and self._made & source_parts(draft.skill))

    def _is_ticked(self, draft: ProposedSkill) -> bool:
        """Whether to create a draft: by default not if it exists, as two copies would come to disagree."""
        return self._ticks.get(draft.id, not self._exists(draft))

    def _list_drafts(self) -> None:
        drafts, most = self._outcome.review.drafts, self._target.limits.skills
        self.drafts.show_entries((d.id, self.panel.name_of(d) or d.title, self._is_ticked(d)) for d in drafts)
        count, existing = len(self.drafts.ticked_ids), sum(map(self._exists, drafts))
        self._create.setText(f"Create {counted(count, 'skill')}")
        self._create.setEnabled(bool(count))
        host, total = self._target.short_title, count + self._others
        advice = {
            "All of it is left out. Include something.": not drafts,
            f"You already have {existing:,} of these. For those, use Skill > Update from its document.": existing,
            f"One agent in {host} takes {most} skills, and this makes {total}.": most and total > most,
        }
        self._advice.setText(" ".join(words for words, applies in advice.items() if applies))
        self._advice.setVisible(bool(self._advice.text()))

    def _show_draft(self) -> None:
        wanted = self.drafts.current_id
        self.panel.show_draft(self._outcome, next((d for d in self._outcome.review.drafts if d.id == wanted), None))

    def _tick_split(self, key: str, on: bool) -> None:
        self._wanted = key if on else ""  # A draft has the id of the split at which it starts.
        self._decide(splits=toggled(self._decisions.splits, [key], on))

    def _tick_draft(self, key: str, on: bool) -> None:
        self._ticks[key] = on
        self._list_drafts()

    def _reword(self) -> None:
        self.touch()
        self._list_drafts()

    def _write(self) -> None:
        typed = dict(self.panel.typed)
        latest = partial(preview_import, self._sources, self._decisions, self._target)
        shown = None if self.worker.busy else self._outcome

        def make() -> list[Skill]:
            return with_typed_fields(
                [draft for draft in (shown or latest()).review.drafts if self._is_ticked(draft)], typed
            )

        self._destination.write(make, failed=self._refuse)

    def _refuse(self, error: StudioError) -> None:
        self.show_problem(error)
        if isinstance(error, TypedFieldError):
            self.drafts.go_to(error.draft)


def _step(title: str, hint: str, content: QWidget | QLayout) -> QFrame:
    words = row(label(title, "strong"), STRETCH, label(hint, "hint"), margins=(0, 0, 4, 6))
    step = frame(column(frame(words, "ruled"), content, spacing=6, grow=content))
    step.setMinimumWidth(200)
    return step


class DraftPanel(QFrame):
    reworded = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.typed: dict[str, TypedFields] = {}
        self.draft_id = ""
        self.name, self._saved_as = line_edit("Name"), label(role="hint")
        self.description = GrowingText(DESCRIPTION_LABEL, lines=(2, 4))
        self.tables = TickList(_TABLES)
        self._table_box = frame(column(2, label(_TABLES, "strong"), self.tables, spacing=4))
        self.reader = DraftPreview(theme, "What the agent will read")
        fields = row(label("Name", "strong"), STRETCH, self._saved_as), self.name, 2, label(DESCRIPTION_LABEL, "strong")
        self.setLayout(column(*fields, self.description, self._table_box, 4, self.reader, spacing=4, grow=self.reader))
        self._showing = False
        self.name.textEdited.connect(self._store)
        self.description.textChanged.connect(self._store)

    def name_of(self, draft: ProposedSkill) -> str:
        return derive_name(self.typed[draft.id].name) if draft.id in self.typed else draft.skill.name

    def show_draft(self, outcome: ImportPreview, draft: ProposedSkill | None) -> None:
        afresh, self.draft_id = not draft or draft.id != self.draft_id, draft.id if draft else ""
        suggested = TypedFields(draft.skill.name, draft.skill.description) if draft else TypedFields("", "")
        name, description = self.typed.get(self.draft_id, suggested)
        self.setEnabled(bool(draft))
        self._showing = True
        if name != self.name.text():
            self.name.setText(name)
        if description != self.description.text():
            self.description.setPlainText(description)
        self._showing = False
        self._hint_name()
        tables = outcome.review.tables if draft and draft.takes_tables else ()
        self.tables.show_entries(
            (
                table.id,
                f"{table.title} · {counted(table.rows, 'row')} · {table.source.path.name}",
                (table.id, self.draft_id) in outcome.plan.attached,
            )
            for table in tables
        )
        self.tables.setFixedHeight(
            int(min(len(tables), _MOST_TABLES_IN_VIEW) * (self.fontMetrics().height() + 10)) + 12
        )
        self._table_box.setVisible(bool(tables))
        self.reader.show_pages(outcome.pages.get(self.draft_id, {}), afresh)

    def _store(self) -> None:
        if not self._showing:
            self.typed[self.draft_id] = TypedFields(self.name.text(), self.description.text())
            self._hint_name()
            self.reworded.emit()

    def _hint_name(self) -> None:
        name = derive_name(self.name.text())
        self._saved_as.setText(f"Saved as {name}" if name and name != self.name.text() else "")
