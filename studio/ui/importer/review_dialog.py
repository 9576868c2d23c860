"""The review: what was left out or can be read two ways, which sections go together, and the skills that result."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFrame, QLayout, QWidget

from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import plain_words
from studio.documents.model.blocks import ImportQuestion
from studio.errors import StudioError
from studio.importer.decisions import (
    ImportPreview,
    PagePosition,
    TypedFieldError,
    TypedFields,
    first_difference,
    preview_import,
    with_typed_fields,
)
from studio.importer.drafts import ImportPlan, ProposedSkill
from studio.importer.editions import source_parts
from studio.importer.planning import suggest_plan
from studio.importer.sources import Source
from studio.passages.search_model import load_encoder
from studio.progress import Progress
from studio.review.imported import with_comments_kept
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import derive_name
from studio.ui.dialogs.base import LargeDialog
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.editor.form import DESCRIPTION_LABEL
from studio.ui.importer.comments import comments_offer, store_comments
from studio.ui.importer.destination import Destination, skills_in, target_in
from studio.ui.importer.draft_preview import DraftPreview
from studio.ui.importer.grouping_board import GroupingBoard
from studio.ui.importer.questions import QuestionList
from studio.ui.tasks import Work, Worker
from studio.ui.widgets.controls import label, line_edit
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import GrowingText
from studio.ui.widgets.theme import Theme
from studio.ui.window import MainWindow
from studio.wording import counted, listed, shortened


class ReviewDialog(LargeDialog):
    def __init__(
        self,
        window: MainWindow,
        sources: Sequence[Source],
        first: ImportPreview,
        top: Sequence[QWidget],
        only: frozenset[str] = frozenset(),
    ) -> None:
        """With `only`, just the drafts that hold one of those sections start ticked."""
        super().__init__(
            window, f"Make skills from {listed([shortened(s.path.name, 45) for s in sources], 3)}", 1500, 900
        )
        self._sources, self._target, self._outcome = sources, target_in(window), first
        self._others = sum(skill.choices.ticked for skill in skills_in(window))
        self._made = {part for skill in skills_in(window) for part in source_parts(skill)}
        self._plan, self._only = first.review.plan, only
        self._ticks: dict[str, bool] = {}
        """Whether to create each draft, where the author has said."""
        self.worker = Worker(self)
        self._window, self._keep_comments = window, comments_offer(sources)
        self.questions = QuestionList(sources, self._plan.other, [*top, *self._keep_comments])
        self.grouping = GroupingBoard(window.theme)
        self._advice = label(role="hint", wrap=True)
        self.panel = DraftPanel(window.theme)
        lists = column(self.grouping, self._advice, spacing=4, grow=self.grouping)
        asked = [question for _, question in self.questions.asked]
        advice = "The first choice is the cautious one" if any(question.other for question in asked) else ""
        choosing = (
            (25, "Drag the sections") if asked or top else (62, "Nothing was left out. Drag a section to move it")
        )
        wanted: list[tuple[int, str, str, QWidget | QLayout]] = [
            (42, f"Check what was found ({len(asked):,})", advice, self.questions),
            (choosing[0], "Choose the skills", choosing[1], lists),
            (33, "Read the result", "You can edit it afterwards too", self.panel),
        ]
        steps = row(spacing=18)
        for number, (width, name, hint, content) in enumerate(wanted if asked or top else wanted[1:], 1):
            steps.addWidget(_step(f"{number}. {name}", hint, content), width)
        self.fill(steps, grow=steps)
        title = next((source for source in sources if source.document.content.blocks), sources[0]).title
        self._destination = Destination(window, self, title)
        self._create = self.add_button("Create", self._write, closes=False)
        self._create.setDefault(False)  # Enter in a field must not end the review.

        self.questions.decided.connect(lambda question: self._decide(question, other=self.questions.other))
        self.questions.sought.connect(self._seek)
        self.grouping.changed.connect(lambda groups: self._decide(groups=groups))
        self.grouping.regrouping_wanted.connect(self._regroup)
        self.grouping.board.opened.connect(self._open)
        self.panel.wanted.clicked.connect(self._tick_draft)
        self.panel.chooser.activated.connect(lambda: self._open(self.panel.chooser.currentData()))
        self.panel.reworded.connect(self.touch)
        self._show(first)
        if only:
            self._open(next((draft.id for draft in first.review.drafts if self._is_ticked(draft)), ""))
        if asked or top:
            self.questions.focus_first()
        else:
            self.panel.chooser.setFocus()

    def _decide(self, question: ImportQuestion | None = None, **changes: object) -> None:
        self.touch()
        self._plan = plan = replace(self._plan, **changes)  # type: ignore[arg-type]
        sources, target, before, preferred = self._sources, self._target, self._outcome, self.panel.draft_id

        def work(_: object) -> tuple[ImportPreview, PagePosition | None]:
            after = preview_import(sources, plan, target)
            return after, first_difference(after.pages, before.pages, preferred) if question else None

        self._refresh(work, question)

    def _seek(self, question: ImportQuestion) -> None:
        """Shows a question's passage, which is wherever the other reading would make a difference."""
        plan, sources, target, preferred = self._plan, self._sources, self._target, self.panel.draft_id
        flipped = replace(plan, other=plan.other ^ {question.id})
        shown = None if self.worker.busy else self._outcome

        def work(_: object) -> tuple[ImportPreview, PagePosition | None]:
            now = shown or preview_import(sources, plan, target)
            return now, first_difference(now.pages, preview_import(sources, flipped, target).pages, preferred)

        self._refresh(work, question)

    def _refresh(self, work: Work[tuple[ImportPreview, PagePosition | None]], question: ImportQuestion | None) -> None:
        self.show_problem("")
        self.worker.run_latest(work, lambda result: self._show(*result, question), self.show_problem)

    def _show(
        self, outcome: ImportPreview, spot: PagePosition | None = None, question: ImportQuestion | None = None
    ) -> None:
        self._outcome = outcome
        self._list_drafts()
        self._open(spot.draft if spot else self.panel.draft_id)
        if spot and question:
            self.panel.reader.go_to(spot.path, spot.offset, self.questions.words_for(question))

    def _exists(self, draft: ProposedSkill) -> bool:
        return bool(self._made and self._made & source_parts(draft.skill))

    def _is_ticked(self, draft: ProposedSkill) -> bool:
        """Whether to create a draft: by default not if it exists, as two copies would come to disagree."""
        is_wanted = not self._only or any(member.id in self._only for member in draft.members)
        return self._ticks.get(draft.id, is_wanted and not self._exists(draft))

    def _list_drafts(self) -> None:
        drafts, most = self._outcome.review.drafts, self._target.limits.skills
        left_out = {draft.id for draft in drafts if not self._is_ticked(draft)}
        self.grouping.show_drafts(self._outcome.review.plan, drafts, left_out)
        count, existing = len(drafts) - len(left_out), sum(map(self._exists, drafts))
        self._create.setText(f"Create {counted(count, 'skill')}")
        self._create.setEnabled(bool(count))
        host, holder, total = self._target.short_title, self._target.holder, count + self._others
        existing *= not self._only  # Those have just been updated.
        advice = {
            "All of it is left out. Include something.": not drafts,
            f"You already have {existing:,} of these. For those, use Skill > Update from its document.": existing,
            f"One {holder} in {host} takes {most} skills, and this makes {total}.": most and total > most,
        }
        self._advice.setText(" ".join(words for words, applies in advice.items() if applies))
        self._advice.setVisible(bool(self._advice.text()))

    def _open(self, draft_id: str, member_id: str = "") -> None:
        drafts = self._outcome.review.drafts
        draft = next((each for each in drafts if each.id == draft_id), drafts[0] if drafts else None)
        self.panel.show_draft(self._outcome, draft, bool(draft and self._is_ticked(draft)))
        titles = [member.title for member in draft.members if member_id.startswith(member.id)] if draft else []
        if draft and titles:
            headings = outline(draft.skill.body).headings
            self.panel.reader.go_to(SKILL_FILE, next((h.offset for h in headings if plain_words(h.title) in titles), 0))

    def _regroup(self, wanted: int) -> None:
        sources, target, other = self._sources, self._target, self._plan.other

        def work(progress: Progress) -> ImportPlan:
            return suggest_plan(sources, target, other=other, wanted=wanted, encoder=load_encoder(), progress=progress)

        def take(plan: ImportPlan) -> None:
            self._plan = replace(self._plan, splits=plan.splits)
            self.grouping.take(plan.groups)

        run_with_progress(self, "Grouping by topic", work, take)

    def _tick_draft(self, on: bool) -> None:
        self.touch()
        self._ticks[self.panel.draft_id] = on
        self._list_drafts()

    def _write(self) -> None:
        typed = dict(self.panel.typed)
        latest = partial(preview_import, self._sources, self._plan, self._target)
        shown = None if self.worker.busy else self._outcome

        def make() -> list[Skill]:
            drafts = [draft for draft in (shown or latest()).review.drafts if self._is_ticked(draft)]
            return [with_comments_kept(skill, kept) if kept else skill for skill in with_typed_fields(drafts, typed)]

        window, kept = self._window, self._sources if any(box.isChecked() for box in self._keep_comments) else ()
        self._destination.write(make, lambda: store_comments(window.context, kept) if kept else None, self._refuse)

    def _refuse(self, error: StudioError) -> None:
        self.show_problem(error)
        if isinstance(error, TypedFieldError):
            self._open(error.draft)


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
        self.description = GrowingText(DESCRIPTION_LABEL, lines=(2, 6))
        self.chooser, self.wanted = named(QComboBox(), "Skill to read"), QCheckBox("Include this skill")
        self.chooser.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        top = row(self.chooser, self.wanted)
        top.setStretch(0, 1)
        self.reader = DraftPreview(theme, "What the agent will read")
        fields = (
            row(label("Short name", "strong"), STRETCH, self._saved_as),
            self.name,
            2,
            label(DESCRIPTION_LABEL, "strong"),
        )
        self.setLayout(column(top, 2, *fields, self.description, 4, self.reader, spacing=4, grow=self.reader))
        self._showing = False
        self.name.textEdited.connect(lambda: self._store(name=self.name.text()))
        self.description.textChanged.connect(lambda: self._store(description=self.description.text()))

    def show_draft(self, outcome: ImportPreview, draft: ProposedSkill | None, is_wanted: bool) -> None:
        afresh, self.draft_id = not draft or draft.id != self.draft_id, draft.id if draft else ""
        name, description = self.typed.get(self.draft_id, TypedFields()).of(draft) if draft else ("", "")
        self.chooser.clear()
        for each in outcome.review.drafts:
            self.chooser.addItem(shortened(each.title), each.id)
        self.chooser.setCurrentIndex(self.chooser.findData(self.draft_id))
        self.wanted.setChecked(is_wanted)
        self.setEnabled(bool(draft))
        self._showing = True
        if name != self.name.text():
            self.name.setText(name)
            self.name.setCursorPosition(0)  # A long name would show only its end.
        if description != self.description.text():
            self.description.setPlainText(description)
        self._showing = False
        self._hint_name()
        self.reader.show_pages(outcome.pages.get(self.draft_id, {}), afresh)

    def _store(self, **field: str) -> None:
        if not self._showing:
            self.typed[self.draft_id] = self.typed.get(self.draft_id, TypedFields())._replace(**field)
            self._hint_name()
            self.reworded.emit()

    def _hint_name(self) -> None:
        name = derive_name(self.name.text())
        self._saved_as.setText(f"Saved as {name}" if name and name != self.name.text() else "")
