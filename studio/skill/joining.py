"""Joins two versions of a text that two people made from one, so that the changes of both are kept."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from studio.documents.diff import matching_stretches
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import plain_words
from studio.documents.merge import Clash, HeadingPath, merge, resolved
from studio.documents.merge.parts import likeness, words_in
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.unfinished_update import MERGED_TYPES

_RIVALS = 0.4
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
    body, sites = _joined_body(path, *(text[start:] for text, start in zip(sides, starts, strict=True)))
    places = [HeadingPath(path, ("", "Name, description and details")) for each in header if isinstance(each, Clash)]
    return JoinedText(path, mine, theirs, [*header, *body], [*places, *sites])


def joined_from_history(
    path: str, history: Sequence[str], shareable: Sequence[str], original: str, copy: str
) -> JoinedText | None:
    """None unless `history` has a `shared_ancestor`. `shareable` is the part of it that is older than both versions.

    An edit from that part which the colleague's version lacks either never reached them or was undone by them. The
    texts do not tell which, so the author is asked."""
    if (base := shared_ancestor(history, original, copy)) is None:
        return None
    both = joined(path, base, original, copy)
    latest = next((text for text in history if text in shareable and text not in (original, copy)), base)
    if history.index(latest) >= history.index(base):
        return both
    ways = both, joined(path, latest, original, copy)
    outcomes = [way.text(lambda _: False) for way in ways], [way.text(lambda _: True) for way in ways]
    if all(one.split() == other.split() for one, other in outcomes):
        return both
    nearest = (min(texts, key=partial(_distance, own)) for own, texts in zip((original, copy), outcomes, strict=True))
    return _line_by_line(both, *nearest)


def _line_by_line(both: JoinedText, mine: str, theirs: str) -> JoinedText:
    """`both` as a choice wherever two outcomes differ."""
    pieces: list[str | Clash] = []
    places, done, headings = [], 0, outline(mine).headings if both.path.lower().endswith(".md") else ()
    for own, other in matching_stretches(mine.splitlines(True), theirs.splitlines(True)):
        for one, another in (
            zip(own, other, strict=True) if len(own) == len(other) else [("".join(own), "".join(other))]
        ):
            is_same = one.split() == another.split()
            pieces.append(one if is_same else Clash("", one, another))
            if not is_same:
                above = [plain_words(heading.title) for heading in headings if heading.offset < done]
                places.append(HeadingPath(both.path, tuple(above[-2:])))
            done += len(one)
    return replace(both, pieces=pieces, places=places)


def _joined_body(path: str, base: str, mine: str, theirs: str) -> tuple[list[str | Clash], list[HeadingPath]]:
    """A merge guards my edits more closely than theirs, as suits a new edition. So it is tried both ways round."""

    def merged(own: str, other: str) -> tuple[list[str | Clash], list[HeadingPath]]:
        result = merge({path: base}, {path: own}, {path: other})
        return list(result.files.get(path, [own])), [site.place for site in result.sites]

    pieces, places = merged(theirs, mine)
    turned = [Clash(each.base, each.theirs, each.mine) if isinstance(each, Clash) else each for each in pieces]
    ways = merged(mine, theirs), (turned, places)
    pieces, places = max(ways, key=lambda way: sum(len(c.mine + c.theirs) for c in way[0] if isinstance(c, Clash)))
    placed = zip((each for each in pieces if isinstance(each, Clash)), places, strict=True)
    pieces = [(_with_both_additions(each) or each) if isinstance(each, Clash) else each for each in pieces]
    return pieces, [place for clash, place in placed if not _with_both_additions(clash)]


def _with_both_additions(clash: Clash) -> str | None:
    """A paragraph to whose end both have added sentences, unless those are so alike that they may be rivals."""
    base, mine, theirs = (text.rstrip() for text in (clash.base, clash.mine, clash.theirs))
    if not all(text.startswith(base) and text.endswith((".", "!", "?")) for text in (base, mine, theirs)):
        return None
    own, other = mine[len(base) :], theirs[len(base) :]
    are_unlike = own[:1].isspace() and other[:1].isspace() and likeness(words_in(own), words_in(other)) < _RIVALS
    return mine + clash.theirs[len(base) :] if are_unlike else None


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

    A sync client does not say. It is taken to be the one nearest to the version that was made elsewhere. The history
    does not keep every save, though, and a text that is too late would pass edits off as ones that they had undone."""
    if copy in history:
        history, elsewhere = history[history.index(copy) :], original
    else:
        elsewhere = copy
    texts, theirs = [text for text in reversed(history) if text not in (original, copy)], _phrases(elsewhere)
    if not texts:
        return None
    at = min(range(len(texts)), key=lambda at: len(_phrases(texts[at]) ^ theirs))
    while at and (_phrases(texts[at - 1]) - _phrases(texts[at])) & theirs:  # They never had all of this step.
        at -= 1
    return texts[at]


def _distance(one: str, other: str) -> int:
    return len(_phrases(one) ^ _phrases(other))


def _phrases(text: str) -> set[tuple[str, ...]]:
    """Each run of four words, which is enough not to be shared by chance."""
    words = ["", "", "", *text.split(), "", "", ""]
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))
