"""One asyncio loop on a thread of its own, for everything that talks to a model."""

from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from studio.errors import StudioError
from studio.progress import Cancelled

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

T = TypeVar("T")


class AsyncLoop(QObject):
    _called = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._loop: AbstractEventLoop | None = None
        self._running: set[Future[Any]] = set()
        self._stop: Callable[[], object] | None = None
        self._called.connect(self._run_call, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def start(
        self,
        work: Callable[[], Coroutine[Any, Any, T]],
        done: Callable[[T], object],
        failed: Callable[[StudioError], object],
    ) -> Callable[[], object]:
        """Returns a function that cancels it, after which nothing is reported. `work` may import slow libraries."""
        import asyncio

        async def run() -> T:
            return await work()

        future = asyncio.run_coroutine_threadsafe(run(), self._started())
        self._running.add(future)
        future.add_done_callback(lambda _: self.call(partial(self._report, future, done, failed)))
        return partial(self._cancel, future)

    def call(self, function: Callable[[], object]) -> None:
        """From any thread: have the UI thread call it."""
        if isValid(self):
            self._called.emit(function)

    def close(self) -> None:
        for future in list(self._running):
            self._cancel(future)
        if self._stop:
            self._stop()
        self._loop = self._stop = None

    def _started(self) -> "AbstractEventLoop":
        import asyncio

        if not self._loop:
            loop = self._loop = asyncio.new_event_loop()
            closed = asyncio.Event()

            def serve() -> None:
                with asyncio.Runner(loop_factory=lambda: loop) as runner:  # Lets cancelled work tidy up at the end.
                    runner.run(closed.wait())

            self._stop = partial(loop.call_soon_threadsafe, closed.set)
            Thread(target=serve, daemon=True).start()
        return self._loop

    def _cancel(self, future: Future[Any]) -> None:
        self._running.discard(future)
        future.cancel()

    def _run_call(self, function: Callable[[], object]) -> None:
        function()

    def _report(self, future: Future[T], done: Callable[[T], object], failed: Callable[[StudioError], object]) -> None:
        if future not in self._running:
            return
        self._running.remove(future)
        error = None if future.cancelled() else future.exception()
        if future.cancelled() or isinstance(error, Cancelled):
            failed(StudioError("Stopped."))
        elif error:
            failed(error if isinstance(error, StudioError) else StudioError("Something went wrong. Try again."))
            if not isinstance(error, StudioError):
                raise error
        else:
            done(future.result())
