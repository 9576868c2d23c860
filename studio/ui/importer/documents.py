"""Reading documents, and then making skills of them or adding them to the open one."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.documents.model.blocks import ImportQuestion
from studio.errors import StudioError
from studio.importer.decisions import (
    ImportPreview,
    PagePosition,
    Pages,
    first_difference,
    pages_of,
    preview_import,
)
from studio.importer.drafts import ImportPlan, add_converted
from studio.importer.editions import earlier_readings, others_beside
from studio.importer.new_chapters import MissedChapters
from studio.importer.planning import suggest_plan
from studio.importer.sources import Source, read_source
from studio.passages.search_model import load_encoder
from studio.progress import Progress
from studio.review.imported import with_comments_kept
from studio.skill.changes import changed_files
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.ui.dialogs.base import LargeDialog
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.importer.comments import comments_offer, store_comments
from studio.ui.importer.destination import skills_in, target_in
from studio.ui.importer.draft_preview import DraftPreview
from studio.ui.importer.questions import QuestionList
from studio.ui.importer.review_dialog import ReviewDialog
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place, hold_for_undo
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import label
from studio.ui.widgets.layouts import column, frame, row
from studio.ui.window import MainWindow
from studio.wording import first_few, listed, shortened

_MOST_PROBLEMS = 10


def _read(paths: Sequence[Path], progress: Progress) -> tuple[list[Source], str]:
    """The sources that can be read, and why the rest cannot."""
    sources, problems = {}, []
    for path in paths:
        try:
            source = read_source(path, progress)
            sources[source.path] = source
        except StudioError as error:
            problems.append(str(error))
    words = "\n\n".join(first_few(problems, _MOST_PROBLEMS))
    if not sources:
        raise StudioError(words)
    return list(sources.values()), words


def _unread(problems: str) -> list[QWidget]:
    words = label("Not imported", "strong"), label(problems, wrap=True)
    return [frame(column(*words, margins=10, spacing=2), "notice")] if problems else []


def make_skills(window: MainWindow, paths: Sequence[Path]) -> None:
    target, skills = target_in(window), skills_in(window)

    def work(progress: Progress) -> tuple[list[Source], ImportPreview, str]:
        sources, problems = _read(paths, progress)
        other, existing = earlier_readings(sources, skills), others_beside(skills, sources)
        plan = suggest_plan(sources, target, other=other, existing=existing, encoder=load_encoder(), progress=progress)
        first = preview_import(sources, plan, target, progress)
        return sources, first, problems

    def show(sources: list[Source], first: ImportPreview, problems: str) -> None:
        ReviewDialog(window, sources, first, _unread(problems)).open()

    run_with_progress(window, "Reading", work, lambda read: show(*read))


def make_missed_skills(parent: QWidget, missed: MissedChapters) -> None:
    """Ticks only the chapters that none of the document's other skills has."""
    window = parent.window()
    assert isinstance(window, MainWindow)
    target = target_in(window)

    def work(progress: Progress) -> tuple[Source, ImportPreview]:
        source = read_source(missed.file, progress)
        return source, preview_import([source], missed.plan_for(source), target, progress)

    def show(source: Source, first: ImportPreview) -> None:
        ReviewDialog(window, [source], first, [], only=frozenset(map(source.id_of, missed.titles))).open()

    run_with_progress(window, "Reading", work, lambda read: show(*read))


def add_as_text(parent: QWidget, context: WorkspaceContext, paths: Sequence[Path]) -> None:
    """Adds documents to the open skill as text, in one undo step, after a review if there is anything to decide."""

    def show(sources: list[Source], problems: str) -> None:
        if problems or any(source.questions for source in sources):
            AddDialog(parent, context, sources, _unread(problems)).open()
        else:
            _add(parent, context, sources, frozenset())

    run_with_progress(parent, "Reading", partial(_read, paths), lambda read: show(*read))


def _adder(context: WorkspaceContext, sources: Sequence[Source]) -> Callable[[frozenset[str]], Skill]:
    """The skill as it is now, with the sources added in a given reading."""
    before, target = context.session.skill, context.session.target

    def added(other: frozenset[str]) -> Skill:
        skill = before
        for source in sources:
            skill = add_converted(skill, source, ImportPlan(other), target)
        return skill

    return added


def _add(
    parent: QWidget,
    context: WorkspaceContext,
    sources: Sequence[Source],
    other: frozenset[str],
    with_comments: bool = False,
) -> None:
    session, draft, before, added = (
        context.session,
        context.session.current,
        context.session.skill,
        _adder(context, sources),
    )

    def add() -> Skill:
        return with_comments_kept(added(other), sources) if with_comments else added(other)

    def finish(after: Skill) -> None:
        session.propose(draft, before, after)
        session.reveal(Place(span=(len(after.text),) * 2), draft)
        if with_comments:
            store_comments(context, sources)

    run_with_progress(parent, "Adding", lambda _: hold_for_undo(before, add()), finish)


class AddDialog(LargeDialog):
    def __init__(
        self, parent: QWidget, context: WorkspaceContext, sources: Sequence[Source], top: Sequence[QWidget]
    ) -> None:
        names = listed([shortened(source.path.name, 45) for source in sources], 3)
        super().__init__(parent, f"Add {names} to {skill_title(context.session.skill)}", 1100, 700)
        self._before, self._added = context.session.skill, _adder(context, sources)
        self.worker, offer = Worker(self), comments_offer(sources)
        self.questions, self.reader = (
            QuestionList(sources, top=[*top, *offer]),
            DraftPreview(context.theme, "What the agent will read"),
        )
        both = row(spacing=18)
        both.addWidget(self.questions, 4)
        both.addWidget(self.reader, 5)
        self.fill(label("Check what was found. The first choice is the cautious one.", "muted"), both, grow=both)
        self.add_button(
            "Add it", lambda: _add(parent, context, sources, self.questions.other, any(b.isChecked() for b in offer))
        )
        self.questions.decided.connect(self._refresh)
        self.questions.sought.connect(self._refresh)
        self._refresh(None)
        self.questions.focus_first()

    def _refresh(self, question: ImportQuestion | None) -> None:
        before, added, other = self._before, self._added, self.questions.other
        self.touched = bool(other)

        def pages(reading: frozenset[str]) -> dict[str, Pages]:
            after = added(reading)
            return {"": pages_of(after, sorted(changed_files(before, after)))}

        def work(_: Progress) -> tuple[Pages, PagePosition | None]:
            now = pages(other)
            try:
                return now[""], first_difference(now, pages(other ^ {question.id})) if question else None
            except StudioError:  # The other reading leaves nothing.
                return now[""], None

        def show(shown: Pages, spot: PagePosition | None) -> None:
            self.reader.show_pages(shown)
            if spot and question:
                self.reader.go_to(spot.path, spot.offset, self.questions.words_for(question))

        self.show_problem("")
        self.worker.run_latest(work, lambda result: show(*result), self.show_problem)
