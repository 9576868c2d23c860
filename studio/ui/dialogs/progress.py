"""Long work, off the UI thread, with its progress and a way to stop it."""

from collections.abc import Callable, Coroutine
from functools import partial
from threading import Event
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from studio.errors import StudioError
from studio.progress import Cancelled, Progress
from studio.ui.dialogs.base import Dialog
from studio.ui.widgets.controls import label
from studio.ui.widgets.messages import attempt, tell
from studio.ui.widgets.properties import named
from studio.ui.worker import Worker
from studio.wording import shortened

if TYPE_CHECKING:
    from studio.ui.state.context import WorkspaceContext

T = TypeVar("T")
_QUIET_MS, _REFRESH_MS = 250, 80


class Job(QObject):
    """Shows its dialog only if the work lasts long enough to be noticed."""

    def __init__(self, owner: QWidget, title: str, writes: bool) -> None:
        super().__init__(owner)
        self._owner, self._title, self._writes = owner, title, writes
        self.setObjectName(title)
        self.running = True
        self._state = ("", 0, 0)
        self._stop = Event()
        self._dialog: Dialog | None = None
        self._timer = QTimer(self, interval=_QUIET_MS)
        self._timer.timeout.connect(self._show)
        self.destroyed.connect(lambda _=None, stop=self._stop: stop.set())  # Its window has closed.

    def start(
        self, work: Callable[[Progress], T], done: Callable[[T], object], failed: Callable[[StudioError], object]
    ) -> None:
        def outcome() -> Callable[[], object]:
            try:
                result = work(self._report)
            except Exception as error:
                return lambda error=error: _fail(error, failed)  # type: ignore[misc]
            return lambda: done(result)

        self._timer.start()
        Worker(self).run(outcome, self._finish)

    def _report(self, doing: str, done: int, total: int) -> None:
        self._state = (doing, done, total)
        if self._stop.is_set():
            raise Cancelled

    def _show(self) -> None:
        if not self._dialog:
            self._dialog = Dialog(self._owner, self._title, 440)
            self._doing, self._bar = label(role="muted"), named(QProgressBar(), "Progress")
            self._dialog.fill(self._doing, self._bar)
            self._dialog.rejected.connect(self._cancel)
            self._dialog.open()
            self._timer.setInterval(_REFRESH_MS)
        doing, done, total = self._state
        self._doing.setText(shortened(doing))
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)

    @property
    def awaited(self) -> bool:
        return self.running and not self._stop.is_set()

    def abandon(self) -> None:
        """It stops when it next can, and reports nothing."""
        if self.running:
            self.running = False
            if self._dialog:
                self._dialog.reject()
            self._cancel()

    def _cancel(self) -> None:
        self._stop.set()
        self._timer.stop()
        self._dialog = None

    def _finish(self, report: Callable[[], object]) -> None:
        wanted, self.running = self.running if self._writes else self.awaited, False
        self._timer.stop()
        if self._dialog:
            self._dialog.accept()
        self.deleteLater()
        if wanted:
            attempt(self._owner, report)


def _fail(error: Exception, failed: Callable[[StudioError], object]) -> None:
    if isinstance(error, StudioError):
        failed(error)
    elif not isinstance(error, Cancelled):
        raise error


def run_with_progress(
    parent: QWidget,
    title: str,
    work: Callable[[Progress], T],
    done: Callable[[T], object],
    failed: Callable[[StudioError], object] | None = None,
    writes: bool = False,
) -> None:
    """Nothing is reported after Cancel, unless the work `writes` to the disk and had gone too far to stop."""
    owner = parent.window()
    if not any(job.awaited for job in owner.findChildren(Job, title)):  # A double click, before the dialog shows.
        Job(owner, title, writes).start(work, done, failed or (lambda error: tell(owner, str(error))))


def wait_for(
    parent: QWidget,
    context: "WorkspaceContext",
    title: str,
    work: Callable[[], Coroutine[Any, Any, T]],
    done: Callable[[T], object],
    failed: Callable[[StudioError], object] | None = None,
) -> None:
    """As `run_with_progress`, for a model, which gives no sign of how far it has got."""
    owner, dialog = parent.window(), Dialog(parent, title, 440)
    dialog.fill(named(QProgressBar(maximum=0), "Working"))

    def finish(report: Callable[[], object]) -> None:
        dialog.accept()
        attempt(owner, report)

    report_failure = failed or (lambda error: tell(owner, str(error)))
    cancel = context.loop.start(
        work, lambda result: finish(partial(done, result)), lambda error: finish(partial(report_failure, error))
    )
    dialog.rejected.connect(cancel)
    dialog.open()
