"""A three-way merge for prose and tables: edits to neighbouring lines, or to other words of one line, do not clash."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise, product
from typing import NamedTuple

_ALIKE = 0.6
_MOST_PAIRS = 2_500
_LONGEST_COMPARED = 5_000
_WORDS = re.compile(r"\d+(?:[.,:/]\d+)*|\w+|\s+|.", re.DOTALL)


class Clash(NamedTuple):
    """A passage that both sides changed, as it was and as each has it."""

    base: str
    mine: str
    theirs: str


class _Edit(NamedTuple):
    start: int
    end: int
    is_mine: bool
    new: Sequence[str]


def merge(base: str, mine: str, theirs: str, by_words: bool = True) -> list[str | Clash]:
    """Merges two edits of `base` into text and clashes. Without `by_words`, two edits to one line always clash."""
    old, own, new = (
        re.findall(r".*\n", text if text.endswith("\n") or not text else f"{text}\n") for text in (base, mine, theirs)
    )
    kept = list(old)
    edits = [*_line_edits(old, new, kept, is_mine=False), *_line_edits(old, own, kept, is_mine=True)]
    merged: list[str | Clash] = []
    for piece in _combined(kept, edits, touching_clash=False):
        if isinstance(piece, Clash) and by_words:
            piece = _merged_by_words(piece)
        merged.append(piece)
    return merged


def _key(line: str) -> str:
    """A line without its table padding, since one longer value pads a whole column anew and edits no other row."""
    return re.sub(r" +| ?-{3,} ?", " ", line) if line.startswith("|") else line


def _line_edits(old: list[str], new: list[str], kept: list[str], is_mine: bool) -> Iterator[_Edit]:
    """The edits from `old` to `new`. A line that differs only in its padding is put into `kept` instead."""
    for kind, start, end, new_start, new_end in _compared(list(map(_key, old)), list(map(_key, new))):
        lines = new[new_start:new_end]
        if kind != "equal":
            yield from _paired(old, start, end, lines, is_mine)
        else:
            kept[start:end] = [kept[at] if line == old[at] else line for at, line in enumerate(lines, start)]


def _compared(old: list[str], new: list[str]) -> Iterator[tuple[str, int, int, int, int]]:
    """`SequenceMatcher` takes quadratic time over many changes, so it gets only the stretches between anchors."""
    for (at, to), (until, up_to) in pairwise([(0, 0), *_anchors(old, new), (len(old), len(new))]):
        end, new_end = until, up_to
        while end > at and new_end > to and old[end - 1] == new[new_end - 1]:
            end, new_end = end - 1, new_end - 1
        if (end, new_end) != (at, to):
            for kind, a, b, c, d in SequenceMatcher(str.isspace, old[at:end], new[to:new_end]).get_opcodes():
                yield kind, at + a, at + b, to + c, to + d
        yield "equal", end, until, new_end, up_to


def _anchors(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run of lines that occur once in each text and in the same order, as in a patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: to for to, line in enumerate(new) if in_old[line] == in_new[line] == 1 and line.strip()}
    ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((at, places[line]) for at, line in enumerate(old) if line in places):
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]


def _paired(old: list[str], start: int, end: int, new: list[str], is_mine: bool) -> Iterator[_Edit]:
    """Breaks a change to several lines into a change to each, so that a clash stays as small as it can."""
    pairs = (end - start) * len(new)
    if pairs > 1 and end - start == len(new):
        yield from (_Edit(at, at + 1, is_mine, [line]) for at, line in enumerate(new, start) if line != old[at])
        return
    candidates = product(range(start, end), range(len(new))) if 1 < pairs <= _MOST_PAIRS else ()
    score, at, to = max(((_likeness(old[at], new[to]), at, to) for at, to in candidates), default=(0.0, 0, 0))
    if score > _ALIKE:
        yield from _paired(old, start, at, new[:to], is_mine)
        yield _Edit(at, at + 1, is_mine, [new[to]])
        yield from _paired(old, at + 1, end, new[to + 1 :], is_mine)
    elif old[start:end] != new:
        yield _Edit(start, end, is_mine, new)


def _likeness(one: str, other: str) -> float:
    words = [set(re.findall(r"\w+", text)) for text in (one, other)]
    return 2 * len(words[0] & words[1]) / max(len(words[0]) + len(words[1]), 1)


def _combined(old: Sequence[str], edits: list[_Edit], touching_clash: bool) -> Iterator[str | Clash]:
    # Where both add at one place, the source's lines stay next to the rest of the source's text.
    edits = sorted(edits, key=lambda edit: (edit.start, edit.end, edit.is_mine == bool(edit.start)))
    groups: list[list[_Edit]] = []
    reach = -1
    for edit in edits:
        last = groups[-1][-1] if groups else None
        adds_the_same = (
            last
            and last.start == edit.end
            and (last.new == edit.new or _likeness("".join(last.new), "".join(edit.new)) > _ALIKE)
        )
        if edit.start < reach + touching_clash or adds_the_same:
            groups[-1].append(edit)
        else:
            groups.append([edit])
        reach = max(reach, edit.end)
    position = 0
    for group in groups:
        start, end = group[0].start, max(edit.end for edit in group)
        yield "".join(old[position:start])
        base = "".join(old[start:end])
        mine, theirs = (_applied(old, start, end, [e for e in group if e.is_mine == side]) for side in (True, False))
        if mine == base or _key(mine) == _key(theirs):
            yield theirs
        else:
            yield mine if theirs == base else Clash(base, mine, theirs)
        position = end
    yield "".join(old[position:])


def _applied(old: Sequence[str], start: int, end: int, edits: list[_Edit]) -> str:
    pieces: list[str] = []
    for edit in edits:
        pieces += [*old[start : edit.start], *edit.new]
        start = edit.end
    return "".join([*pieces, *old[start:end]])


def _merged_by_words(clash: Clash) -> str | Clash:
    """Merges a line of prose that both sides changed a little. In a table it might be another row altogether."""
    is_prose = all(text.count("\n") == 1 and len(text) < _LONGEST_COMPARED for text in clash) and clash.base[0] != "|"
    if not is_prose or min(_likeness(clash.base, clash.mine), _likeness(clash.base, clash.theirs)) <= _ALIKE:
        return clash
    old, own, new = map(_WORDS.findall, clash)
    edits = [
        _Edit(start, end, is_mine, words[new_start:new_end])
        for is_mine, words in ((True, own), (False, new))
        for kind, start, end, new_start, new_end in SequenceMatcher(None, old, words, autojunk=False).get_opcodes()
        if kind != "equal"
    ]
    pieces = list(_combined(old, edits, touching_clash=True))
    return clash if any(isinstance(piece, Clash) for piece in pieces) else "".join(map(str, pieces))
