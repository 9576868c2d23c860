"""What the Tests page's buttons do."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from studio.errors import StudioError, explained
from studio.evals.cases import read_cases
from studio.evals.questions import TriggerQuestion, with_more_questions
from studio.evals.reports import as_html
from studio.evals.runs import RunKind, RunStore
from studio.evals.scorecard import Scorecard, latest_scorecard, scorecard_of
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.store.files import write_file
from studio.ui.dialogs.file_pickers import pick_new_file
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.evals import dialogs
from studio.ui.evals.runner import Runner, Subjects
from studio.ui.models.choice import setup_of
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.messages import ask
from studio.wording import listed

if TYPE_CHECKING:
    from studio.evals.description_search import DescriptionComparison


def workspace_drafts(context: WorkspaceContext) -> list[Draft]:
    """The ticked skills, and the open one."""
    session = context.session
    return [draft for draft in session.drafts if draft.skill.choices.ticked or draft is session.draft]


def run(
    page: QWidget,
    context: WorkspaceContext,
    runner: Runner,
    kinds: Sequence[RunKind],
    drafts: Sequence[Draft],
    compare: bool,
) -> None:
    if not (tested := [draft for draft in drafts if any(scorecard_of(kind, draft.skill).rows for kind in kinds)]):
        raise StudioError("There is nothing to run yet. Add a question, or keep a suggested one.")
    start = partial(runner.run, kinds, tested, compare)
    answers = RunKind.ANSWERS in kinds and any(read_cases(draft.skill) for draft in tested)
    packages = [context.session.package_of(draft) for draft in workspace_drafts(context)] if answers else []
    scripts = [(p, file.path) for p in packages for file in p.companions if file.suffix in p.target.script_types]

    def downloads(progress: Progress) -> list[str]:
        from studio.agent.sandbox.runner import download_notice

        return list(dict.fromkeys(filter(None, (download_notice(*script) for script in scripts))))

    def ask_once(notices: list[str]) -> None:
        names = listed([f"{package.name}/{path}" for package, path in scripts], most=8)
        question = f"May the agent run {names} during these tests?"
        safety = "Scripts run on a copy, with no network and no view of your other files. This is for this run only."
        choices: dict[str, Callable[[], object]] = {"Allow scripts": partial(start, True), "Run without them": start}
        ask(page, "\n\n".join([question, safety, *notices]), choices)

    if scripts:
        run_with_progress(page, "Looking at the scripts", downloads, ask_once)
    else:
        start()


def suggest(context: WorkspaceContext, runner: Runner) -> None:
    draft = context.session.current

    async def work(subjects: Subjects, progress: Progress) -> list[TriggerQuestion]:
        from studio.evals.question_suggestions import suggest_questions

        return await suggest_questions(*subjects[0])

    def add(questions: list[TriggerQuestion]) -> None:
        if draft in context.session.drafts:
            context.session.edit(with_more_questions(draft.skill, questions), draft=draft)

    runner.start("Thinking of questions", [draft], work, add)


def improve(page: QWidget, context: WorkspaceContext, runner: Runner) -> None:
    draft = context.session.current

    async def work(subjects: Subjects, progress: Progress) -> "DescriptionComparison":
        from studio.evals.description_search import improve_description

        return await improve_description(*subjects[0], progress)

    runner.start("Getting ready", [draft], work, partial(dialogs.show_improvement, page, context, draft))


def _scorecards(context: WorkspaceContext, kinds: Sequence[RunKind]) -> Callable[[Progress], list[Scorecard]]:
    """Takes the skills as they are now, and leaves the reading of their results to another thread."""
    setup, packages = setup_of(context), [context.session.package_of(draft) for draft in workspace_drafts(context)]

    def read(progress: Progress) -> list[Scorecard]:
        scorecards = []
        for done, package in enumerate(packages):
            progress(package.name, done, len(packages))
            scorecards += [latest_scorecard(kind, setup, package, RunStore()) for kind in kinds]
        return scorecards

    return read


def show_confusion(page: QWidget, context: WorkspaceContext) -> None:
    show = partial(dialogs.show_confusion, page, context)
    context.saver.after_saving(
        lambda: run_with_progress(page, "Reading the results", _scorecards(context, [RunKind.TRIGGERS]), show)
    )


def save_report(page: QWidget, context: WorkspaceContext) -> None:
    def start(path: Path) -> None:
        read, title = _scorecards(context, list(RunKind)), context.session.workspace.title

        def write(progress: Progress) -> None:
            scorecards = read(progress)
            with explained(f"save {path.name}"):
                write_file(path, as_html(title, scorecards))

        run_with_progress(page, "Saving the report", write, writes=True)

    def save(path: Path) -> None:
        context.saver.after_saving(partial(start, path))

    pick_new_file(page, "Save the results of all skills", "test-report.html", save)
