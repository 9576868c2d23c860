"""Keeps a passage index up to date, off the UI thread. It does nothing, and loads nothing, until it is started."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from studio.errors import StudioError
from studio.package import Package
from studio.progress import Progress
from studio.ui.state.session import Session
from studio.ui.tasks import Task, Worker

if TYPE_CHECKING:
    from studio.passages.index import PassageIndex

_AFTER_A_KEY_MS = 300
_WORTH_WAITING_FOR = 30  # Sentences. For more, results by words alone are shown in the meantime.


class LiveIndex(QObject):
    changed = Signal()
    """There is a new `index`, or a `problem`."""

    def __init__(self, parent: QObject, packages: Callable[[], Sequence[Package]]) -> None:
        super().__init__(parent)
        self._packages = packages
        self.index: PassageIndex | None = None
        self.lacks_model = False
        self.problem = ""
        self.task: Task | None = None
        """The latest work, for its progress."""
        self._started = False
        self._cutter, self._reader = Worker(self), Worker(self)
        self._timer = QTimer(self, singleShot=True, interval=_AFTER_A_KEY_MS)
        self._timer.timeout.connect(self._update)

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self._cutter.busy or self._reader.busy

    def start(self) -> None:
        """Builds the index now, and from then on after each `schedule`. Also takes up a model that has just come."""
        self._started = True
        self._update()

    def schedule(self) -> None:
        if self._started:
            self._timer.start()

    def stop(self) -> None:
        self._started = False
        self._timer.stop()
        self._cutter.cancel()
        self._reader.cancel()

    def forget(self) -> None:
        """Empties the cache on disk, which may hold vectors of text that has been erased."""
        self._reader.cancel()
        self._reader.run(_forget_vectors, writes=True)
        self.schedule()

    def _update(self) -> None:
        if self._cutter.busy:  # Cancelling would throw away a long PDF at every pause in typing.
            self._timer.start()
            return
        self._reader.cancel()
        self.task = self._cutter.run(partial(_by_words, self._packages(), self.index), self._add_meaning, self._failed)

    def _add_meaning(self, built: tuple["PassageIndex", bool]) -> None:
        by_words, has_model = built
        self.lacks_model = not has_model
        if not (has_model and self.index and self.index.has_meaning):
            self._show(by_words)
        if has_model:
            work = partial(_by_meaning, by_words, partial(self._show, by_words))
            self.task = self._reader.run(work, self._show, partial(self._show, by_words))

    def _show(self, index: "PassageIndex | None", problem: StudioError | None = None) -> None:
        if index is not self.index or problem:
            self.index, self.problem = index, str(problem or "")
            self.changed.emit()

    def _failed(self, problem: StudioError) -> None:
        self._show(self.index, problem)


def workspace_index(session: Session) -> LiveIndex:
    """The index of the ticked skills, with their unsaved edits."""
    live = LiveIndex(session, session.ticked_packages)
    for signal in (session.changed, session.listed, session.settings_changed):
        signal.connect(live.schedule)
    session.erased.connect(live.forget)
    return live


# These import slow libraries, and are called off the UI thread.


def _by_words(
    packages: Sequence[Package], earlier: "PassageIndex | None", progress: Progress
) -> tuple["PassageIndex", bool]:
    from studio.passages.index import build_index
    from studio.passages.search_model import has_search_model

    return build_index(packages, progress, earlier), has_search_model()


def _by_meaning(index: "PassageIndex", takes_long: Callable[[], None], task: Task) -> "PassageIndex":
    from studio.passages.search_model import load_encoder

    def progress(doing: str, done: int, total: int) -> None:
        task(doing, done, total)
        if not done and total > _WORTH_WAITING_FOR:
            task.post(takes_long)

    return index.with_meaning(load_encoder(), progress)


def _forget_vectors(_: Progress) -> None:
    from studio.passages.search_model import forget_vectors

    forget_vectors()
