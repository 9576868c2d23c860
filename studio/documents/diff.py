"""What changed between two texts, line by line and then word by word."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

_CONTEXT = 2
_TOKENS = re.compile(r"\w+(?:(?<=\d)[.,:](?=\d)\w+)*|\W")  # A figure changes as a whole.
_MOST_COMPARED_WORDS = 400
_MOST_COMPARED_PAIRS = 250_000


class DiffLine(NamedTuple):
    """One line of a comparison, or a gap where unchanged lines are skipped."""

    change: Literal["same", "removed", "added", "gap"]
    parts: tuple[tuple[str, bool], ...] = ()
    """Its text in parts, each with whether those words are the ones that differ."""


def differences(before: str, after: str) -> Iterator[DiffLine]:
    changes = matching_stretches(before.splitlines(), after.splitlines())
    runs = [(is_same, list(run)) for is_same, run in groupby(changes, key=lambda change: change[0] == change[1])]
    for number, (is_same, run) in enumerate(runs):
        if is_same:
            lines = [DiffLine("same", ((line, False),)) for old, _ in run for line in old]
            head, tail = lines[: _CONTEXT * (number > 0)], lines[-_CONTEXT:] * (number < len(runs) - 1)
            gap = [DiffLine("gap")] * bool(head and tail)
            yield from lines if len(lines) <= len(head) + len(tail) else [*head, *gap, *tail]
            continue
        for removed, added in run:
            if len(removed) == len(added):
                for was, now in zip(removed, added, strict=True):
                    yield from reworded(was, now) if was != now else [DiffLine("same", ((was, False),))]
            else:
                yield from (DiffLine("removed", ((line, False),)) for line in removed)
                yield from (DiffLine("added", ((line, False),)) for line in added)


def matching_stretches(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Both texts in matching stretches. `SequenceMatcher` takes quadratic time, so it gets only short ones."""
    if len(old) * len(new) <= _MOST_COMPARED_PAIRS:
        yield from ((old[a:b], new[c:d]) for _, a, b, c, d in SequenceMatcher(None, old, new).get_opcodes())
        return
    places: dict[str, deque[int]] = defaultdict(deque)
    counts = Counter(old)
    for at, line in enumerate(new):
        places[line].append(at)
    shared = {line for line, count in counts.items() if count == len(places[line]) and line.strip()}
    pairs = [(at, places[line].popleft()) for at, line in enumerate(old) if line in shared]
    if not (anchors := [pairs[at] for at in longest_rising([to for _, to in pairs])]):
        same = next(
            (n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
        )
        yield from (pair for pair in ((old[:same], new[:same]), (old[same:], new[same:])) if any(pair))
        return
    for (a, c), (b, d) in pairwise([(-1, -1), *anchors, (len(old), len(new))]):
        if old[a + 1 : b] != new[c + 1 : d]:
            yield from matching_stretches(old[a + 1 : b], new[c + 1 : d])
            a = b - 1
        if same_lines := old[a + 1 : b + 1]:
            yield same_lines, same_lines


def longest_rising(numbers: Sequence[int]) -> list[int]:
    """The positions of the longest run of numbers that rises, as in a patience diff."""
    ends: list[int] = []
    before: list[int] = []
    for at, number in enumerate(numbers):
        length = bisect_left(ends, number, key=numbers.__getitem__)
        before.append(ends[length - 1] if length else -1)
        ends[length : length + 1] = [at]
    run = ends[-1:]
    while run and before[run[-1]] >= 0:
        run.append(before[run[-1]])
    return run[::-1]


def reworded(before: str, after: str) -> tuple[DiffLine, DiffLine]:
    """Both texts, with the words in which they differ marked."""
    old, new = _TOKENS.findall(before), _TOKENS.findall(after)
    if max(len(old), len(new)) > _MOST_COMPARED_WORDS:
        return DiffLine("removed", ((before, False),)), DiffLine("added", ((after, False),))
    changes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        DiffLine("removed", tuple(("".join(old[a:b]), change != "equal") for change, a, b, _, _ in changes)),
        DiffLine("added", tuple(("".join(new[a:b]), change != "equal") for change, _, _, a, b in changes)),
    )
