"""Make it fit: proposes which parts of over-long instructions to move into reference files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from studio.documents.markdown.fences import with_inner_fences_masked
from studio.documents.markdown.pieces import Heading, outline, pieces
from studio.documents.text import estimated_tokens, utf16_length
from studio.skill.model import Skill
from studio.skill.sections import Excerpt, title_of, with_parts_moved

_MOST_FILES = 12
"""Hosts count files too, so short sections are grouped until about this many are enough."""
_ROOM_TO_EDIT = 0.95
_LOOKED_UP = re.compile(
    r"\b(?:example|sample|appendi|annex|reference|template|table|faq|glossar|troubleshoot|background|histor|resource)",
    re.IGNORECASE,
)
_ALWAYS_NEEDED = re.compile(
    r"\b(?:step|workflow|process|procedure|instruction|rule|never|always|must|safety|guardrail|important|when to)",
    re.IGNORECASE,
)


class Size(NamedTuple):
    """As a limit, 0 means that there is none."""

    characters: int = 0
    lines: int = 0
    tokens: int = 0

    @staticmethod
    def of(text: str) -> "Size":
        return Size(utf16_length(text), text.count("\n"), estimated_tokens(text))

    def minus(self, other: "Size") -> "Size":
        return Size(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))

    def share_of(self, limit: "Size") -> float:
        return max(used / most for used, most in zip(self, limit, strict=True) if most)


@dataclass(frozen=True)
class Proposal:
    parts: tuple[Excerpt, ...]
    """All that could be moved, in the order of the text. None overlaps another."""
    suggested: tuple[Excerpt, ...]
    size: Size
    limit: Size

    def size_after(self, chosen: Iterable[Excerpt]) -> Size:
        """Of the whole SKILL.md. A few characters short if a new file's name has to be numbered."""
        size = self.size
        for part in chosen:
            size = size.minus(saving(part))
        return size

    def fits(self, chosen: Iterable[Excerpt]) -> bool:
        return self.size_after(chosen).share_of(self.limit) <= 1


def saving(part: Excerpt) -> Size:
    return Size.of(part.text).minus(Size.of(part.pointer(part.path)))


def propose(skill: Skill, limit: Size) -> Proposal:
    """What is looked up now and then goes first; the steps, the rules and the opening go last."""
    body, size = skill.body, Size.of(skill.text)
    room = int(len(skill.text) / max(size.share_of(limit), 1))
    shortest = max(len(skill.text) - room, 0) // _MOST_FILES
    as_meant = with_inner_fences_masked(body)
    cutter = _Cutter(body, as_meant, outline(as_meant).headings, max(room // 2, shortest), shortest)
    parts = tuple(part for part in cutter.parts(Excerpt(0, body, "Instructions")) if saving(part).characters > 0)
    proposal = Proposal(parts, (), size, limit)

    def enough(chosen: Iterable[Excerpt]) -> bool:
        return proposal.size_after(chosen).share_of(limit) <= _ROOM_TO_EDIT

    chosen: list[Excerpt] = []
    for part in sorted(parts, key=_readiness_to_go):
        if not enough(chosen):
            chosen.append(part)
    for part in chosen[::-1]:
        if enough(others := [other for other in chosen if other is not part]):
            chosen = others
    return replace(proposal, suggested=tuple(sorted(chosen, key=lambda part: part.start)))


def made_to_fit(skill: Skill, limit: Size) -> Skill:
    return with_parts_moved(skill, propose(skill, limit).suggested)


def _readiness_to_go(part: Excerpt) -> tuple[int, int]:
    if not part.start or not part.level:
        return (3 if part.start else 4), -part.start
    return (0 if _LOOKED_UP.search(part.title) else 2 if _ALWAYS_NEEDED.search(part.title) else 1), -len(part.text)


@dataclass(frozen=True)
class _Cutter:
    body: str
    as_meant: str
    headings: Sequence[Heading]
    longest: int
    shortest: int

    def parts(self, whole: Excerpt) -> Iterator[Excerpt]:
        """`whole`, cut at its highest headings, and again wherever a section is still long."""
        inside = [h for h in self.headings if whole.start + bool(whole.level) <= h.offset < whole.end]
        if len(whole.text) <= self.longest:
            yield whole
        elif not inside:
            yield from self._stretches(whole)
        else:
            highest = min(heading.level for heading in inside)
            for section in self._grouped(self._sections(whole, [h for h in inside if h.level == highest])):
                yield from [section] if section.later_titles else self.parts(section)

    def _sections(self, whole: Excerpt, headings: Sequence[Heading]) -> Iterator[Excerpt]:
        if opening := self.body[whole.start : headings[0].offset]:
            yield replace(whole, text=opening)
        for heading, end in zip(headings, [*(h.offset for h in headings[1:]), whole.end], strict=True):
            yield Excerpt(heading.offset, self.body[heading.offset : end], title_of(heading), heading.level)

    def _grouped(self, sections: Iterable[Excerpt]) -> Iterator[Excerpt]:
        runs: list[list[Excerpt]] = []
        for section in sections:
            run = runs[-1] if runs else []
            is_short = bool(run) and run[-1].end - run[0].start < self.shortest
            if is_short and run[0].level == section.level and len(section.text) <= self.longest:
                run.append(section)
            else:
                runs.append([section])
        for first, *later in runs:
            text = self.body[first.start : (later or [first])[-1].end]
            yield replace(first, text=text, later_titles=tuple(section.title for section in later))

    def _stretches(self, whole: Excerpt) -> Iterator[Excerpt]:
        """Cut between paragraphs, and never inside a table or a block of code."""
        cuts = [0]
        for piece in pieces(self.as_meant[whole.start : whole.end]):
            if not piece.lead and piece.start > cuts[-1] and piece.end - cuts[-1] > self.longest:
                cuts.append(piece.start)
        for number, (start, end) in enumerate(pairwise([*cuts, len(whole.text)]), 1):
            text = whole.text[start:end]
            yield (
                Excerpt(whole.start + start, text, f"{whole.title}, part {number}")
                if start
                else replace(whole, text=text)
            )
