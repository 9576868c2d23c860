"""A dialog that shows the progress of a task that the author is waiting for, and offers to stop it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from studio.ui.dialogs.base import Dialog
from studio.ui.tasks import Failed, Task, Work, Worker, ignore
from studio.ui.widgets.controls import label
from studio.ui.widgets.properties import named
from studio.wording import shortened

T = TypeVar("T")
_QUIET_MS, _REFRESH_MS = 250, 80


def run_with_progress(
    parent: QWidget,
    title: str,
    work: Work[T],
    done: Callable[[T], object] = ignore,
    failed: Failed | None = None,
    writes: bool = False,
) -> None:
    """Runs work as `Worker.run` does, and shows the dialog if it lasts long enough to be noticed."""
    owner = parent.window()
    if any(other.kind == _kind_of(work) and not other.task.stopping for other in awaited_work(owner)):
        return  # A double click, before the dialog shows.
    worker = ProgressWorker(owner, title, _kind_of(work))
    worker.task = worker.run(work, done, failed, writes)


def _kind_of(work: object) -> object:
    """The code behind a function, which is the same each time that a command is given."""
    function = getattr(work, "func", work)
    return getattr(function, "__code__", function)


def awaited_work(window: QWidget) -> list["ProgressWorker"]:
    return [worker for worker in window.findChildren(ProgressWorker) if worker.busy]


class ProgressWorker(Worker):
    """The worker of a single task, with that task's dialog."""

    task: Task

    def __init__(self, owner: QWidget, title: str, kind: object) -> None:
        super().__init__(owner)
        self._owner, self._title, self.kind = owner, title, kind
        self._dialog: Dialog | None = None
        self._timer = QTimer(self, interval=_QUIET_MS)
        self._timer.timeout.connect(self._show)
        self._timer.start()
        self.ended.connect(self._close)
        self.ended.connect(self.deleteLater)

    def cancel(self) -> None:
        super().cancel()
        self._close()

    def _show(self) -> None:
        if not self._dialog:
            self._dialog = Dialog(self._owner, self._title, 440)
            self._doing, self._bar = label(role="muted"), named(QProgressBar(), "Progress")
            self._dialog.fill(self._doing, self._bar)
            self._dialog.rejected.connect(self._stop)
            self._dialog.open()
            self._timer.setInterval(_REFRESH_MS)
        doing, done, total = self.task.progress
        self._doing.setText(shortened(doing))
        self._bar.setRange(0, 1000 if total else 0)
        self._bar.setValue(1000 * done // total if total else 0)

    def _stop(self) -> None:
        self.task.stop()
        self._timer.stop()
        self._dialog = None

    def _close(self) -> None:
        self._timer.stop()
        if self._dialog:
            self._dialog.accept()
            self._dialog = None
