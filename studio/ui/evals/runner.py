"""Starts the Tests page's work with a model, once a model is chosen, the skills are saved and sending is agreed."""

from collections.abc import Callable, Coroutine, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.agent.chat_log import ChatFile
from studio.agent.models import Model
from studio.agent.setup import HeldBackError, Setup
from studio.errors import StudioError
from studio.evals.runs import Run, RunKind, RunStore
from studio.evals.scorecard import setup_for_testing
from studio.package import Package
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.skill.model import ChangedError
from studio.skill.titles import skill_title
from studio.ui.models.choice import ask_before_sending, setup_of, with_model
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Task, Worker
from studio.ui.widgets.messages import ask, tell

T = TypeVar("T")
Subjects = Sequence[tuple[Setup, Package]]


class Runner(QObject):
    changed = Signal()
    """Work has begun or ended."""
    progressed = Signal()
    stored = Signal()

    def __init__(self, page: QWidget, context: WorkspaceContext) -> None:
        super().__init__(page)
        self._page, self._context, self._worker = page, context, Worker(self)
        self._keeper: _Keeper | None = None
        self.progress = ("", 0, 0)
        self.live: tuple[Draft, Run] | None = None
        """The run that is going on, as far as it has got."""
        self._worker.ended.connect(self._show_end)
        context.session.erased.connect(self._discard)

    @property
    def busy(self) -> bool:
        return self._worker.busy

    def start(
        self,
        doing: str,
        drafts: Sequence[Draft],
        work: Callable[[Subjects, Progress], Coroutine[Any, Any, T]],
        done: Callable[[T], object],
    ) -> None:
        """Runs `work` on another thread, with the skills as they are now."""
        context = self._context

        def begin(model: Model) -> None:
            setup = setup_of(context, model)
            subjects = [(setup_for_testing(setup, p), p) for p in map(context.session.package_of, drafts)]

            async def perform(task: Task) -> T:
                return await work(subjects, lambda *progress: task.post(self._show_progress, progress))

            if not self.busy:
                self.progress = (doing, 0, 0)
                self._worker.run(perform, done, partial(fail, model))
                self.changed.emit()

        def fail(model: Model, error: StudioError) -> None:
            if isinstance(error, ChangedError):
                context.saver.rescan()
                ask(self._page, str(error), {"Run again": partial(self.start, doing, drafts, work, done)}, "Close")
            elif isinstance(error, HeldBackError):
                ask_before_sending(self._page, context, model, error, begin)
            else:
                tell(self._page, str(error))

        if not self.busy:
            with_model(self._page, context, lambda model: context.saver.after_saving(partial(begin, model)))

    def run(
        self, kinds: Sequence[RunKind], drafts: Sequence[Draft], compare: bool = False, allow_scripts: bool = False
    ) -> None:
        post, titles = self._worker.post, {draft: skill_title(draft.skill) for draft in drafts}

        def show(draft: Draft, run: Run) -> None:
            self.live = (draft, run) if self.busy else None

        async def work(subjects: Subjects, progress: Progress) -> None:
            from studio.evals.runner import run_tests

            def watch(draft: Draft, run: Run, done: int, total: int) -> None:
                post(partial(show, draft, run))
                progress(f"Testing {titles[draft]}: {done} of {total} done", done, total)

            for draft, (setup, package) in zip(drafts, subjects, strict=True):
                self._keeper = _Keeper(draft, partial(post, self.stored.emit))
                for kind in kinds:
                    await run_tests(kind, setup, package, self._keeper, partial(watch, draft), compare, allow_scripts)

        self.start("Getting ready", drafts, work, lambda _: None)

    def stop(self) -> None:
        self._worker.cancel()
        self._show_end()

    def _show_progress(self, progress: tuple[str, int, int]) -> None:
        self.progress = progress
        self.progressed.emit()

    def _show_end(self) -> None:
        self.live = None
        self.changed.emit()

    def _discard(self) -> None:
        if self._keeper:
            self._keeper.draft = None
        self.stop()


class _Keeper(RunStore):
    """Stores a run under its skill's present folder, and not at all if a file that it read has been erased."""

    def __init__(self, draft: Draft, announce: Callable[[], object]) -> None:
        super().__init__()
        self.draft: Draft | None = draft
        self._announce = announce

    def add(self, folder: Path, run: Run, sources: Iterable[ChatFile]) -> Run:
        if draft := self.draft:
            run = super().add(draft.saved.folder, run, sources)
            self._announce()
        return run
