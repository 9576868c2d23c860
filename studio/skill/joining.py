"""Joins two versions of a text that two people made from one, so that the changes of both are kept."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from studio.documents.merge import Clash, HeadingPath, merge, resolved
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.unfinished_update import MERGED_TYPES

_FIELD_START = re.compile(r"^(?=[^\s#-]|---)", re.MULTILINE)


@dataclass(frozen=True)
class JoinedText:
    path: str
    mine: str
    theirs: str
    pieces: Sequence[str | Clash]
    places: Sequence[HeadingPath]
    """One for each clash."""

    @property
    def clashes(self) -> list[Clash]:
        return [piece for piece in self.pieces if isinstance(piece, Clash)]

    def text(self, takes_theirs: Callable[[int], bool]) -> str:
        """The whole text, given for each clash, by its number, which side to take."""
        numbers = iter(range(len(self.pieces)))
        return resolved(self.pieces, lambda clash: clash.theirs if takes_theirs(next(numbers)) else clash.mine)


def can_be_joined(path: str) -> bool:
    return path.lower().endswith(MERGED_TYPES)


def joined(path: str, base: str, mine: str, theirs: str) -> JoinedText:
    sides = base, mine, theirs
    starts = [Skill(Path(), text).body_start if path == SKILL_FILE else 0 for text in sides]
    header = _joined_fields(*(text[:start] for text, start in zip(sides, starts, strict=True)))
    old, own, other = ({path: text[start:]} for text, start in zip(sides, starts, strict=True))
    body = merge(old, own, other)
    places = [HeadingPath(path, ("", "Name, description and details")) for each in header if isinstance(each, Clash)]
    pieces = [*header, *body.files.get(path, own.values())]
    return JoinedText(path, mine, theirs, pieces, [*places, *(site.place for site in body.sites)])


def _joined_fields(base: str, mine: str, theirs: str) -> list[str | Clash]:
    if not (mine and theirs):
        return [_chosen(base, mine, theirs)]
    old, own, other = map(_fields, (base, mine, theirs))
    keys = sorted({**own, **other}, key=lambda key: key == ("---", 1))  # The closing fence stays last.
    return [_chosen(*(side.get(key, "") for side in (old, own, other))) for key in keys]


def _fields(header: str) -> dict[tuple[str, int], str]:
    """The lines of each field, and each fence, by its key and how often that has come before."""
    fields, seen = {}, Counter[str]()
    for lines in filter(None, _FIELD_START.split(header)):
        key = re.split(r"[:\s]", lines, maxsplit=1)[0]
        fields[key, seen[key]] = lines
        seen[key] += 1
    return fields


def _chosen(base: str, mine: str, theirs: str) -> str | Clash:
    return theirs if mine == base else mine if theirs in (base, mine) else Clash(base, mine, theirs)


def shared_ancestor(history: Sequence[str], original: str, copy: str) -> str | None:
    """Of the texts that a file has had here, the newest first, the one that both versions were made from.

    A sync client does not say. It is taken to be the one nearest to the version that was made elsewhere."""
    if copy in history:
        history, elsewhere = history[history.index(copy) :], original
    else:
        elsewhere = copy
    theirs = _word_pairs(elsewhere)

    def distance(text: str) -> int:
        return (pairs := _word_pairs(text)).total() + theirs.total() - 2 * (pairs & theirs).total()

    return min((text for text in reversed(history) if text not in (original, copy)), key=distance, default=None)


def _word_pairs(text: str) -> Counter[tuple[str, str]]:
    return Counter(pairwise(text.split()))
