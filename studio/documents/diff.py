"""What changed between two texts, line by line and then word by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

_CONTEXT = 2
_MOST_COMPARED_WORDS = 400


class DiffLine(NamedTuple):
    """One line of a comparison, or a gap where unchanged lines are skipped."""

    change: Literal["same", "removed", "added", "gap"]
    parts: tuple[tuple[str, bool], ...] = ()
    """Its text in parts, each with whether those words are the ones that differ."""


def differences(before: str, after: str) -> Iterator[DiffLine]:
    old, new = before.splitlines(), after.splitlines()
    for number, group in enumerate(SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT)):
        if number:
            yield DiffLine("gap")
        for change, old_start, old_end, new_start, new_end in group:
            removed, added = old[old_start:old_end], new[new_start:new_end]
            if change == "equal":
                yield from (DiffLine("same", ((line, False),)) for line in removed)
            elif len(removed) == len(added):
                for was, now in zip(removed, added, strict=True):
                    yield from _reworded(was, now)
            else:
                yield from (DiffLine("removed", ((line, False),)) for line in removed)
                yield from (DiffLine("added", ((line, False),)) for line in added)


def _reworded(before: str, after: str) -> tuple[DiffLine, DiffLine]:
    old, new = re.findall(r"\w+|\W", before), re.findall(r"\w+|\W", after)
    if max(len(old), len(new)) > _MOST_COMPARED_WORDS:
        return DiffLine("removed", ((before, False),)), DiffLine("added", ((after, False),))
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        DiffLine("removed", tuple(("".join(old[a:b]), change != "equal") for change, a, b, _, _ in changes)),
        DiffLine("added", tuple(("".join(new[a:b]), change != "equal") for change, _, _, a, b in changes)),
    )
