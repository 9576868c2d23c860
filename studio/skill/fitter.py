"""Make it fit: proposes which parts of over-long instructions to move into reference files."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from studio.documents.markdown.fences import with_inner_fences_masked
from studio.documents.markdown.pieces import Heading, outline, pieces
from studio.documents.text import estimated_tokens, utf16_length
from studio.errors import StudioError
from studio.skill.edits import with_body
from studio.skill.model import Skill
from studio.skill.names import derive_name
from studio.skill.paths import free_path
from studio.wording import listed, shortened


@dataclass(frozen=True)
class Excerpt:
    """One section, a run of short ones, or a stretch of text that has no heading of its own."""

    start: int
    """In the instructions, that is, after the header."""
    text: str
    title: str
    level: int = 0
    """Of the heading that it starts with. 0 if it starts with none."""
    later_titles: tuple[str, ...] = ()

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def path(self) -> str:
        """Where it goes, unless a file of that name is there."""
        name = derive_name(self.title[:200])
        return f"references/{(name if len(name) <= 40 else name[:41].rsplit('-', 1)[0]) or 'section'}.md"

    def pointer(self, path: str) -> str:
        """What is left in its place."""
        link = f"[{path}]({path})"
        if not self.level:
            return f"The instructions continue in {link}. Read it before you go on.\n\n"
        titles = [f"“{shortened(title)}”" for title in (self.title, *self.later_titles)]
        wanted = f"any of {listed(titles, most=12)}" if self.later_titles else "this section"
        return f"{'#' * self.level} {self.title}\n\nRead {link} when you need {wanted}.\n\n"


def title_of(heading: Heading) -> str:
    return " ".join(heading.title.split())


def with_parts_moved(skill: Skill, parts: Iterable[Excerpt]) -> Skill:
    body = skill.body
    definitions = outline(body).definitions
    kept, done = [], 0
    for part in sorted(parts, key=lambda part: part.start):
        if part.start < done or body[part.start : part.end] != part.text:
            raise StudioError("The instructions have changed since these sections were chosen. Choose them again.")
        path = free_path(skill, part.path)
        moved = _with_definitions(part.text.rstrip("\n") + "\n", definitions)
        skill = skill.with_files({path: moved.encode(errors="replace")})
        gap = "" if part.level or not part.start or body.endswith("\n\n", 0, part.start) else "\n"
        kept += [body[done : part.start], gap, part.pointer(path)]
        done = part.end
    rest = "".join(kept) + body[done:] if done < len(body) else "".join(kept).removesuffix("\n")
    return skill.with_text(with_body(skill.text, _with_definitions(rest, definitions))) if kept else skill


def _with_definitions(text: str, definitions: tuple[tuple[str, str], ...]) -> str:
    """A reference link and its definition may now be in different files."""
    if not definitions:
        return text
    wanted = {label.upper() for label in re.findall(r"\[([^\[\]]+)\]", text)} - dict(outline(text).definitions).keys()
    lines = [f"[{label.lower()}]: {href}\n" for label, href in definitions if label in wanted]
    return text.rstrip("\n") + "\n\n" + "".join(lines) if lines else text


def section_at(body: str, offset: int) -> tuple[Heading, int] | None:
    """The heading above `offset`, and where its section ends."""
    headings = outline(with_inner_fences_masked(body)).headings
    heading = next((heading for heading in reversed(headings) if heading.offset <= offset), None)
    if not heading:
        return None
    return heading, next(
        (h.offset for h in headings if h.offset > heading.offset and h.level <= heading.level), len(body)
    )


def with_section_moved(skill: Skill, offset: int) -> tuple[Skill, str]:
    """Move the section at `offset` in the instructions to a reference file, and leave its heading and a link."""
    body = skill.body
    section = section_at(body, offset)
    if not section:
        raise StudioError("Put the cursor under a heading first. A section runs from one heading to the next.")
    heading, end = section
    part = Excerpt(heading.offset, body[heading.offset : end], title_of(heading), heading.level)
    return with_parts_moved(skill, [part]), free_path(skill, part.path)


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
