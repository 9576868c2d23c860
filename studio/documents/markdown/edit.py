"""What a writing command gives back: the new text, and the selection in it."""

from collections.abc import Iterable
from typing import NamedTuple


class Edit(NamedTuple):
    """A text after a writing command, and what is selected in it."""

    text: str
    selection: tuple[int, int]


def replacing(text: str, start: int, end: int, new: str, selection: tuple[int, int] | None = None) -> Edit:
    """`text` with one stretch replaced. The cursor goes after `new`, unless a `selection` is given."""
    return Edit(text[:start] + new + text[end:], selection or (start + len(new), start + len(new)))


def replacing_each(text: str, changes: Iterable[tuple[int, int, str]], selection: tuple[int, int]) -> Edit:
    """`text` with each start-to-end replaced. The changes must not overlap, and the selection keeps to its words."""
    parts, done, moved = [], 0, list(selection)
    for start, end, new in sorted(changes):
        parts += [text[done:start], new]
        done = end
        for side, at in enumerate(selection):
            moved[side] += len(new) - (min(at, end) - start) if at > start or at == end else 0
    return Edit("".join(parts) + text[done:], (moved[0], moved[1]))
