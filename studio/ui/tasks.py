"""The one way to do work off the UI thread: give it to a `Worker`, and get a `Task` to follow or cancel it by."""

from collections import deque
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import cache, partial
from math import inf
from threading import Event, Lock, Thread
from time import perf_counter
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from studio.errors import StudioError
from studio.progress import ON_GIVING_WAY, Cancelled, give_way
from studio.ui.widgets.messages import attempt

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")
Work: TypeAlias = Callable[["Task"], Coroutine[Any, Any, T] | T]
"""A plain function or a coroutine function. It gets its task, which serves as its `Progress`."""
Failed = Callable[[StudioError], object]

_WORK_BETWEEN_WAITS, _LONGEST_WAIT = 0.004, 0.1  # In seconds.


def ignore(_: object) -> None:
    """Takes a result or an error that nobody needs."""


class Task:
    """The handle on one piece of background work."""

    def __init__(self, worker: "Worker", done: Callable[[Any], object], failed: Failed | None, writes: bool) -> None:
        self._worker, self._done, self._failed, self._writes = worker, done, failed, writes
        self._coroutine: Future[Any] | None = None
        self.progress = ("", 0, 0)
        """What is being done, the steps done and the steps in all, as last reported."""
        self.stopping = False
        self.pending = True
        """Whether it may still report: it has neither ended nor been cancelled."""

    def __call__(self, doing: str, done: int, total: int) -> None:
        self.progress = (doing, done, total)
        give_way()
        if self.stopping:
            raise Cancelled

    def post(self, function: Callable[..., object], *arguments: object) -> None:
        """From the work: have the UI thread call a function, unless the task is over by then."""
        self._worker.post(lambda: function(*arguments) if self.pending else None)

    def stop(self) -> None:
        """Asks the work to stop. If it `writes` and has gone too far for that, its result is still reported."""
        self.stopping = True
        self.pending &= self._writes
        if self._coroutine:
            self._coroutine.cancel()

    def cancel(self) -> None:
        """Asks the work to stop, and reports nothing more."""
        self.pending = False
        self.stop()

    def perform(self, work: Work[Any]) -> object:
        """Runs the work to its end, on the worker's thread."""
        if self.stopping and not self._writes:
            raise Cancelled
        if not isinstance(result := work(self), Coroutine):
            return result
        self._coroutine = _LOOP.start(result)
        if self.stopping:
            self._coroutine.cancel()
        return self._coroutine.result()

    def deliver(self, outcome: Future[Any]) -> None:
        """Reports how the work ended, on the UI thread."""
        error = outcome.exception()
        if not error:
            self._done(outcome.result())
        elif isinstance(error, Cancelled | CancelledError):
            if self._failed and not self.stopping:
                self._failed(StudioError("Stopped."))
        elif self._failed and isinstance(error, StudioError):
            self._failed(error)
        else:
            if self._failed:  # A bug must not leave a page waiting.
                self._failed(StudioError("Something went wrong. Try again."))
            raise error


class _Relay(QObject):
    """Carries calls to the UI thread. It outlives every worker: a signal from an object being destroyed crashes Qt."""

    posted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.posted.connect(self._call, Qt.ConnectionType.QueuedConnection)
        self._answered = Event()
        self._ask_at = self._give_up_at = 0.0
        self.let_workers_run()  # The event loop may not have started.

    def _call(self, function: Callable[[], object]) -> None:
        function()

    def wait_for_ui(self) -> None:
        """From a worker: waits until the UI thread has finished what it is doing, which it shows by answering.

        Qt's own `awake` and `aboutToBlock` cannot tell: on Linux, events are handled between the two.
        """
        if self._answered.is_set():
            if (now := perf_counter()) < self._ask_at:
                return
            self._give_up_at = now + _LONGEST_WAIT
            self._answered.clear()
            self.posted.emit(self._answer)
        self._answered.wait(self._give_up_at - perf_counter())

    def let_workers_run(self) -> None:
        """No worker waits until the event loop next turns."""
        self._ask_at = inf
        self._answered.set()
        self.posted.emit(self._answer)

    def _answer(self) -> None:
        self._ask_at = perf_counter() + _WORK_BETWEEN_WAITS
        self._answered.set()


_relay = cache(_Relay)


class Worker(QObject):
    """One thread, whose tasks run and report in the order given. They are cancelled when its parent is destroyed."""

    ended = Signal()
    """The work of a task is over. Its outcome is reported next."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._relay = _relay()
        self._thread = ThreadPoolExecutor(1, initializer=partial(ON_GIVING_WAY.set, self._relay.wait_for_ui))
        self._queue: deque[tuple[Task, Future[Any]]] = deque()
        self.destroyed.connect(partial(_shut_down, self._thread, self._queue))

    @property
    def busy(self) -> bool:
        return any(task.pending for task, _ in self._queue)

    def run(
        self, work: Work[T], done: Callable[[T], object] = ignore, failed: Failed | None = None, writes: bool = False
    ) -> Task:
        """`done` or `failed` is called on the UI thread. With no `failed`, the author is told of the error.

        Work that `writes` changes something outside the window, so it has its turn even if it is cancelled first.
        """
        task = Task(self, done, failed, writes)
        outcome = self._thread.submit(task.perform, work)
        self._queue.append((task, outcome))
        outcome.add_done_callback(lambda _: self.post(self._report))
        return task

    def run_latest(self, work: Work[T], done: Callable[[T], object] = ignore, failed: Failed | None = None) -> Task:
        """Cancels the earlier tasks and runs this one, for work of which only the latest counts."""
        self.cancel()
        return self.run(work, done, failed)

    def cancel(self) -> None:
        for task, _ in reversed(self._queue):  # Or the next would start as soon as the running one stopped.
            task.cancel()

    def wait(self) -> None:
        """Holds up the UI thread until every task has reported. Only for closing, when there is no later."""
        while self._queue:
            self._relay.let_workers_run()
            wait([self._queue[0][1]])
            self._report()

    def post(self, function: Callable[[], object]) -> None:
        """From any thread: have the UI thread call a function."""
        self._relay.posted.emit(lambda: isValid(self) and function())

    def _report(self) -> None:
        while self._queue and self._queue[0][1].done():
            task, outcome = self._queue.popleft()
            wanted, task.pending = task.pending, False
            self.ended.emit()
            if wanted:
                attempt(_widget_above(self), partial(task.deliver, outcome))


def _shut_down(thread: ThreadPoolExecutor, queue: deque[tuple[Task, Future[Any]]], *_: object) -> None:
    for task, _outcome in reversed(queue):
        task.cancel()
    thread.shutdown(wait=False)


def _widget_above(owner: Any) -> QWidget:
    return owner if isinstance(owner, QWidget) else _widget_above(owner.parent())


class _SharedLoop:
    """All coroutines run on one asyncio loop, since a model's client is bound to the loop that first used it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._loop: AbstractEventLoop | None = None
        self.running: set[Future[Any]] = set()

    def start(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        import asyncio

        with self._lock:
            if not self._loop:
                self._loop = asyncio.new_event_loop()
                Thread(target=self._loop.run_forever, daemon=True).start()
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        self.running.add(future)
        future.add_done_callback(self.running.discard)
        return future


_LOOP = _SharedLoop()


def coroutines_running() -> bool:
    return bool(_LOOP.running)
