"""Moves parts of the instructions into reference files, word for word.

Paths in the moved text stay as they were. Agents read every path from the top of the skill, and cannot follow `../`.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from studio.documents.markdown.fences import with_inner_fences_masked
from studio.documents.markdown.pieces import Heading, outline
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
