"""How long work reports its progress, learns that it should stop, and lets the window go first."""

from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

Progress = Callable[[str, int, int], None]
"""Called with what is being done, steps done and steps in all (0 if unknown). It may raise `Cancelled`."""

ON_GIVING_WAY: ContextVar[Callable[[], None]] = ContextVar("on_giving_way", default=lambda: None)
"""What `give_way` does. Only the window's workers set it."""

_T = TypeVar("_T")


class Cancelled(Exception):
    """The author asked for the work to stop."""


def silently(doing: str, done: int, total: int) -> None:
    """Progress for callers that show none."""


def give_way() -> None:
    """Marks a step that long work takes every few milliseconds, before which it may have to wait for the window.

    Threads take equal turns at the interpreter, so beside three busy ones the window is many times slower.
    It never raises. Do not call it while holding a lock that the UI thread takes.
    """
    ON_GIVING_WAY.get()()


def reported(items: Sequence[_T], doing: str, progress: Progress, step: int = 500) -> Iterator[_T]:
    """The items, with a report of progress after each `step` of them."""
    for start in range(0, len(items), step):
        if start:
            progress(doing, start, len(items))
        yield from items[start : start + step]
