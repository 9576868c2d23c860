"""A skill's sections as its author thinks of them, whether they stand in the instructions or in a reference file.

A *pointer* is a paragraph of one line that ends in a link to a Markdown file by that file's name, as the fitter leaves
where text stood. The file's sections count as standing there.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import NamedTuple

from studio.documents.markdown.fences import with_inner_fences_masked
from studio.documents.markdown.pieces import Heading, outline
from studio.documents.markdown.tree import plain_words
from studio.skill.fitter import reference_path
from studio.skill.large_tables import sheets_in_parts
from studio.skill.mentions import link_to, mentions, readings
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_content
from studio.skill.search import LARGEST_EDITED_FILE
from studio.skill.source_record import Role, usable_origins
from studio.skill.titles import in_words, skill_title
from studio.topics.vocabulary import is_guidance

_TABLE_TYPES = ("csv", "tsv", "xlsx")
_PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*\S.*)*")
_NOT_PROSE = re.compile(r"[-*+] |\d+[.)] |[>|]")


class FileSpan(NamedTuple):
    """A stretch of `Skill.text_of(path)`."""

    path: str
    start: int
    end: int

    def text_in(self, skill: Skill) -> str:
        return (skill.text_of(self.path) or "")[self.start : self.end]


@dataclass(frozen=True)
class SkillSection:
    """A heading with all that is under it, the text before the first heading, or a table's file."""

    title: str
    span: FileSpan
    """Empty for a table's file."""
    level: int = 0
    """That of its heading, or 0 if it has none."""
    parts: tuple["SkillSection", ...] = ()
    held_in: str = ""
    """The reference file that has its text, if only its heading and a pointer stand at `span`."""
    is_table: bool = False

    @property
    def is_file(self) -> bool:
        return self.span.start == self.span.end

    def text_in(self, skill: Skill) -> str:
        return (skill.text_of(self.held_in) or "") if self.held_in else self.span.text_in(skill)


@dataclass(frozen=True)
class Pointer:
    """The place in SKILL.md that stands for the sections in a reference file."""

    path: str
    span: FileSpan
    level: int = 0
    """That of the heading above it, if that is the file's own and `span` takes it in."""


@dataclass(frozen=True)
class SkillOutline:
    sections: tuple[SkillSection, ...]
    pointers: tuple[Pointer, ...]
    level: int
    """That of the sections in the instructions."""
    title: FileSpan | None


def headings_in(text: str, start: int = 0) -> list[Heading]:
    found = outline(with_inner_fences_masked(text[start:])).headings
    return [heading._replace(offset=start + heading.offset) for heading in found]


def heading_end(text: str, heading: Heading) -> int:
    """Where a heading's lines end, with its underline if it has one."""
    lines = 1 if re.match(r" {0,3}#", text[heading.offset : heading.offset + 4]) else heading.title.count("\n") + 2
    return heading.offset + len("\n".join(text[heading.offset :].split("\n", lines)[:lines]))


def linked_files(skill: Skill, text: str, written_in: str) -> list[str]:
    """The skill's files that a text links to or names."""
    meant = (readings(mention.path, written_in) for mention in mentions(text))
    found = (next((path for path in paths if path in skill.files_by_path), "") for paths in meant)
    return list(dict.fromkeys(filter(None, found)))


def outline_of(skill: Skill) -> SkillOutline:
    return _Reader(skill).outline()


def with_all_parts(sections: Sequence[SkillSection]) -> Iterator[SkillSection]:
    for section in sections:
        yield section
        yield from with_all_parts(section.parts)


def _outermost(headings: Sequence[Heading], end: int) -> Iterator[tuple[Heading, Sequence[Heading], int]]:
    """Each heading that is under no other, with those under it and the offset at which its section ends."""
    first = 0
    for number in range(1, len(headings) + 1):
        if number == len(headings) or headings[number].level <= headings[first].level:
            stop = headings[number].offset if number < len(headings) else end
            yield headings[first], headings[first + 1 : number], stop
            first = number


def _is_title(headings: Sequence[Heading]) -> bool:
    return bool(headings) and headings[0].level == 1 and all(later.level > 1 for later in headings[1:])


class _Reader:
    def __init__(self, skill: Skill) -> None:
        self._skill, self._pointers = skill, dict[str, Pointer]()
        self._texts = {SKILL_FILE: skill.text}
        self._origins = usable_origins(skill)
        self._tables: set[str] = set()
        self._parts = sheets_in_parts(skill.files_by_path)

    def outline(self) -> SkillOutline:
        skill, text = self._skill, self._skill.text
        headings, title = headings_in(text, skill.body_start), None
        if _is_title(headings) and not text[skill.body_start : headings[0].offset].strip():
            title = FileSpan(SKILL_FILE, headings[0].offset, heading_end(text, headings.pop(0)))
        sections = self._opening(
            title.end if title else skill.body_start, headings[0].offset if headings else len(text)
        )
        for heading, inner, end in _outermost(headings, len(text)):
            sections += self._chapter(heading, inner, end)
        others = (file.path for file in skill.files if file.suffix in _TABLE_TYPES and is_content(file.path))
        sections += [_table(path) for path in others if path not in self._tables]
        level = min((heading.level for heading in headings), default=2)
        return SkillOutline(tuple(sections), tuple(self._pointers.values()), level, title)

    def _opening(self, start: int, end: int) -> list[SkillSection]:
        paragraphs = list(_PARAGRAPH.finditer(self._skill.text, start, end))
        end, followed = self._closing_pointers(paragraphs, end, anywhere=True)
        own = [
            origin.baseline.get(SKILL_FILE, "") for origin in self._origins if origin.recipe.role is Role.INSTRUCTIONS
        ]
        # An import or a split opens with a sentence on how to use the text, which is the skill's and no section's.
        first = paragraphs[0][0] if paragraphs else ""
        if first and (any(imported.split("\n\n")[1:2] == [first] for imported in own) or is_guidance(first)):
            del paragraphs[0]
        if not paragraphs:
            return followed
        span = FileSpan(SKILL_FILE, paragraphs[0].start(), end)
        return [SkillSection(skill_title(self._skill), span, parts=self._tables_in(span)), *followed]

    def _chapter(self, heading: Heading, inner: Sequence[Heading], end: int) -> list[SkillSection]:
        text = self._skill.text
        paragraphs = list(_PARAGRAPH.finditer(text, heading_end(text, heading), end))
        path = self._pointed_at(paragraphs[0][0]) if paragraphs and not inner else ""
        held = headings_in(self._texts[path]) if path else []
        if not held or plain_words(held[0].title) != plain_words(heading.title):
            path = ""
        end, followed = self._closing_pointers(paragraphs, end, keep=bool(path))
        span = FileSpan(SKILL_FILE, heading.offset, end)
        if not path or len(paragraphs) > 1:
            return [self._section(span, heading, inner), *followed]
        self._pointers[path] = Pointer(path, span, heading.level)
        found = self._sections(path, held, len(self._texts[path]))
        return [*(found if found[1:] else [replace(found[0], span=span, level=heading.level, held_in=path)]), *followed]

    def _closing_pointers(
        self, paragraphs: list[re.Match[str]], end: int, anywhere: bool = False, keep: int = 0
    ) -> tuple[int, list[SkillSection]]:
        """Takes pointers off the end of `paragraphs`, and gives where the rest ends and the sections pointed at.

        A file that the author links from a section is that section's, so unless `anywhere` only imported ones count.
        """
        followed: list[SkillSection] = []
        while len(paragraphs) > keep and (path := self._pointed_at(paragraphs[-1][0])):
            text = self._texts[path]
            if not (headings := headings_in(text)) or not (anywhere or any(path in o.baseline for o in self._origins)):
                break
            paragraph = paragraphs.pop()
            span = FileSpan(SKILL_FILE, paragraph.start(), end)
            self._pointers[path], end = Pointer(path, span), span.start
            title = plain_words(headings[0].title)
            # A file is one section if the pointer calls it by its title. Otherwise the title is only the skill's.
            is_named = title != skill_title(self._skill) and title in plain_words(paragraph[0])
            if _is_title(headings) and (is_named or not headings[1:]):
                followed.insert(
                    0, replace(self._sections(path, headings, len(text))[0], span=span, level=0, held_in=path)
                )
            else:
                followed[:0] = self._sections(path, headings[_is_title(headings) :], len(text))
        return end, followed

    def _pointed_at(self, paragraph: str) -> str:
        skill = self._skill
        if "\n" in paragraph or _NOT_PROSE.match(paragraph) or len(paths := linked_files(skill, paragraph, "")) != 1:
            return ""
        file = skill.files_by_path[paths[0]]
        is_text = file.suffix == "md" and file.size <= LARGEST_EDITED_FILE and file.path not in self._pointers
        # What is left out must not come to ship by moving into the instructions.
        if not is_text or file.path in skill.choices.left_out:
            return ""
        self._texts[file.path] = file.read_text() or ""
        links = tuple(link_to(file.path, SKILL_FILE, words) for words in ("", file.path.rpartition("/")[2]))
        return file.path if paragraph.rstrip(". ").endswith(links) else ""

    def _sections(self, path: str, headings: Sequence[Heading], end: int) -> list[SkillSection]:
        return [self._section(FileSpan(path, h.offset, stop), h, inner) for h, inner, stop in _outermost(headings, end)]

    def _section(self, span: FileSpan, heading: Heading, inner: Sequence[Heading]) -> SkillSection:
        title = " ".join(plain_words(heading.title).split())
        tables = self._tables_in(span._replace(end=inner[0].offset if inner else span.end))
        if len(tables) == 1 and not inner and tables[0].span.path.startswith(reference_path(title, "").rstrip(".")):
            return SkillSection(title, span, heading.level, is_table=True)
        return SkillSection(title, span, heading.level, (*tables, *self._sections(span.path, inner, span.end)))

    def _tables_in(self, span: FileSpan) -> tuple[SkillSection, ...]:
        """The tables that a stretch is the first to name. The index of a split table stands for all its parts."""
        paths = linked_files(self._skill, self._texts[span.path][span.start : span.end], span.path)
        new = [
            path
            for path in paths
            if self._skill.files_by_path[path].suffix in _TABLE_TYPES and path not in self._tables
        ]
        self._tables.update(new)
        for index in paths:
            if parts := self._parts.get(index, set()) - self._tables:
                self._tables |= parts
                new.append(index)
        return tuple(map(_table, new))


def _table(path: str) -> SkillSection:
    return SkillSection(in_words(PurePosixPath(path).stem), FileSpan(path, 0, 0), is_table=True)
