"""One replacement in a text, small enough to keep for undo."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Splice:
    """The text `old` at the offset `start`, replaced by `new`."""

    start: int
    old: str
    new: str

    @staticmethod
    def between(before: str, after: str) -> "Splice":
        """The shortest single replacement that turns `before` into `after`."""
        if before is after:
            return Splice(len(before), "", "")
        most = min(len(before), len(after))
        head = matching_length(most, lambda a, b: before[a:b] == after[a:b])
        old_end, new_end = len(before), len(after)
        tail = matching_length(
            most - head, lambda a, b: before[old_end - b : old_end - a] == after[new_end - b : new_end - a]
        )
        return Splice(head, before[head : old_end - tail], after[head : new_end - tail])

    @property
    def old_end(self) -> int:
        return self.start + len(self.old)

    @property
    def new_end(self) -> int:
        return self.start + len(self.new)

    def __bool__(self) -> bool:
        return self.old != self.new

    def apply(self, text: str) -> str:
        return "".join((text[: self.start], self.new, text[self.old_end :])) if self else text

    def inverse(self) -> "Splice":
        return Splice(self.start, self.new, self.old)


def matching_length(most: int, same: Callable[[int, int], bool]) -> int:
    """How many items match, found by halving: slices compare hundreds of times faster than their items."""
    low, high = 0, most
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if same(low, middle) else (low, middle - 1)
    return low
