"""Follows a recipe: converts sections or sheets of a source into their part of SKILL.md and reference files."""

import posixpath
import re
from bisect import bisect_left
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate
from urllib.parse import unquote

from studio.documents.markdown.pieces import Heading
from studio.documents.model.grids import Grid
from studio.documents.model.inline import escaped_words
from studio.documents.model.renderer import RenderedBlock, joined
from studio.importer.letterheads import full_title_of, title_of, titled_apart
from studio.importer.sources import Source
from studio.importer.splits import Section, chapter_at, match_split_points, sections, split_points, title_and_rest
from studio.progress import Progress, silently
from studio.skill.edits import with_body
from studio.skill.fitter import Excerpt, fit_document, reference_path, weight
from studio.skill.large_tables import with_tables_split
from studio.skill.mentions import link_target, link_to
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import path_apart_from
from studio.skill.source_record import Origin, Recipe, Role, mark_of, origins_of, with_origins
from studio.topics.vocabulary import ENGLISH, Vocabulary, vocabulary_for
from studio.wording import listed, shortened

_MOST_ROWS_INLINE = 40
_UNNAMED_SHEET = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad|Foglio)1?")
_LINK = re.compile(r"\[([^][\n]{1,400})\]\(([^\s()]{1,2000})\)")
_NEEDLESS_ESCAPE = re.compile(r"(?i)%(?:2[147ACDE]|3A|40|5F|7E)|(?:%[89A-F][0-9A-F])+")
"""Not those of the signs that divide an address, such as `/` and `&`."""


class _References:
    """The reference files that one conversion writes, under paths that the skill does not have yet."""

    def __init__(self, taken: Collection[str], vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.texts: dict[str, str] = {}
        self._taken = {path.lower() for path in taken}

    def add(self, wanted_path: str, text: str) -> str:
        path = path_apart_from(self._taken, wanted_path)
        self._taken.add(path)
        self.texts[path] = text
        return path

    def pointer(self, topics: Sequence[str], link: str) -> str:
        return self.vocabulary.say("read", topics=self.listed(topics), link=link)

    def listed(self, names: Sequence[str], most: int = 12) -> str:
        if self.vocabulary.language == ENGLISH:
            return escaped_words(listed(names, most))
        return escaped_words(", ".join([*names[:most], *["…"] * (len(names) > most)]))


def grids_for(source: Source, recipe: Recipe) -> list[Grid]:
    return [grid for grid in source.version(recipe.other).grids if not recipe.sheets or grid.name in recipe.sheets]


def sheet_title(grid: Grid, source_title: str) -> str:
    return source_title if _UNNAMED_SHEET.fullmatch(grid.name) else grid.name


def convert(
    source: Source,
    recipe: Recipe,
    taken: Collection[str] = (),
    earlier: Mapping[str, str] | None = None,
    progress: Progress = silently,
) -> Origin:
    """The record of a conversion, with the text of each file.

    `taken` are paths that the skill already uses, and `earlier` has the files of the last conversion."""
    vocabulary, version, title = vocabulary_for(recipe.language), source.version(recipe.other), title_of(source, recipe)
    files, grids, blocks = _References(taken, vocabulary), grids_for(source, recipe), title_and_rest(version.parts)[1]
    found = sections(blocks, match_split_points(recipe.splits, split_points(blocks)).values())
    section = None if recipe.is_group else chapter_at((recipe.section,), found, recipe.given_away)
    own_title = recipe.title or (section and section.title) or title
    heading, margins = RenderedBlock(escaped_words(own_title), 1), version.margins if recipe.has_preamble else ()
    shared = found[-1].opening if recipe.has_preamble else ()
    text = _under(1, [*shared, *(section.parts if section else ())])
    opening, parts = list[RenderedBlock](), list[RenderedBlock]()
    if (
        recipe.role is Role.CHAPTERS
    ):  # Other documents share the skill, so what holds for this one goes in its chapters.
        parts = _chapters(recipe, found, title, margins, shared)
    elif recipe.role is Role.REFERENCE and not grids:
        path = files.add(reference_path(title), f"{joined([heading, *margins, *text])}\n")
        opening = [RenderedBlock(files.pointer([shortened(title, 100)], link_to(path, SKILL_FILE)))]
    elif recipe.role is Role.REFERENCE:
        parts = [part for grid in grids for part in _table(grid, title, files, room=0)]
    else:
        named = escaped_words(shortened(full_title_of(source, recipe), 100))
        sentences = vocabulary.say("source", title=named), vocabulary.say("guidance")
        guidance = [] if source.header.value("description") else [RenderedBlock(" ".join(sentences).strip())]
        opening = [heading, *guidance, *margins]
        tables = [part for grid in grids for part in _table(grid, title, files, recipe.room // len(grids))]
        if recipe.is_group:
            opening, text = [*opening, *shared], []
        parts = [*text, *_chapters(recipe, found, title), *tables]
    rest = _fitted(own_title, parts, recipe.room - weight(joined(opening)), files, _moved_chapters(earlier or {}))
    baseline = {SKILL_FILE: "\n\n".join(filter(None, [joined(opening), rest])) + "\n", **files.texts}
    baseline = with_tables_split(baseline, taken, earlier or {}, vocabulary.language == ENGLISH, progress)
    baseline = _with_pointers_as_before(_with_links_as_before(baseline, earlier), earlier) if earlier else baseline
    label, asked = source.document.label, tuple(mark_of(question.id) for question in source.questions)
    return Origin(str(source.path), source.digest, source.size, source.modified, label, recipe, baseline, asked)


def _moved_chapters(earlier: Mapping[str, str]) -> list[str] | None:
    """The titles of the chapters that a conversion gave a file each. None if it was not laid out by chapter."""
    lines = set(earlier.get(SKILL_FILE, "").splitlines())
    tops = [text.partition("\n")[0] for path, text in earlier.items() if path != SKILL_FILE and path.endswith(".md")]
    titles = [top[2:] for top in tops if top.startswith("# ")]
    return titles if lines and all(f"## {title}" in lines for title in titles) else None


def _with_links_as_before(texts: Mapping[str, str], earlier: Mapping[str, str]) -> dict[str, str]:
    """A link that is only spelled another way is no change. Each word processor escapes an address as it likes."""

    def meaning(link: re.Match[str], path: str) -> str:
        # Its words may be the file's name or its title.
        if link[1] == posixpath.basename(link[2]) and ":" not in link[2]:
            return link_to(posixpath.join(posixpath.dirname(path), link[2]), path)
        return _NEEDLESS_ESCAPE.sub(lambda escape: unquote(escape[0]), link[0])

    def kept(path: str, text: str) -> str:
        before = {meaning(link, path): link[0] for link in _LINK.finditer(earlier.get(path, ""))}
        same = {link[0] for link in _LINK.finditer(earlier.get(path, ""))}
        return _LINK.sub(lambda link: link[0] if link[0] in same else before.get(meaning(link, path), link[0]), text)

    return {path: kept(path, text) if path.endswith(".md") else text for path, text in texts.items()}


def _with_pointers_as_before(texts: Mapping[str, str], earlier: Mapping[str, str]) -> dict[str, str]:
    """While a file stays the same, so does the sentence that sends the agent to it, which Organise may have worded."""
    lines, before = texts[SKILL_FILE].split("\n"), earlier.get(SKILL_FILE, "").split("\n")
    for path, text in texts.items():
        if text.startswith("# ") and text == earlier.get(path) and path != SKILL_FILE:
            link = f"]({link_target(path, SKILL_FILE)})"
            if pointer := next((line for line in before if link in line), ""):
                lines = [pointer if link in line else line for line in lines]
    return {**texts, SKILL_FILE: "\n".join(lines)}


def _chapters(
    recipe: Recipe,
    found: Sequence[Section],
    document_title: str,
    in_each: Sequence[RenderedBlock] = (),
    in_first: Sequence[RenderedBlock] = (),
) -> list[RenderedBlock]:
    parts: list[RenderedBlock] = []
    for key in recipe.chapters:
        if chapter := chapter_at(key, found, recipe.given_away):
            heading = RenderedBlock(escaped_words(chapter.title or document_title), 2)
            parts += [heading, *in_each, *(() if parts else in_first), *_under(2, chapter.parts)]
    return parts


def _under(level: int, parts: Sequence[RenderedBlock]) -> list[RenderedBlock]:
    """`parts` with their headings renumbered to follow one of `level`, leaving no gaps."""
    levels = sorted({part.heading for part in parts} - {0})
    return [p._replace(heading=level + 1 + levels.index(p.heading)) if p.heading else p for p in parts]


def _fitted(title: str, parts: Sequence[RenderedBlock], room: int, files: _References, moved: list[str] | None) -> str:
    """The Markdown that stays in SKILL.md. Each part that moves becomes a file with one top heading."""
    texts = [f"{joined([part])}\n\n" for part in parts]
    starts = list(accumulate(map(len, texts), initial=0))
    headings = (
        Heading(start, part.heading, text[:-2].partition(" ")[2])
        for start, part, text in zip(starts, parts, texts, strict=False)
        if part.heading
    )

    def store(excerpt: Excerpt) -> str:
        held = parts[bisect_left(starts, excerpt.start) : bisect_left(starts, excerpt.end)]
        is_one_chapter = excerpt.level and not excerpt.later_titles
        titled = _under(0, held) if is_one_chapter else [RenderedBlock(escaped_words(title), 1), *_under(1, held)]
        return files.add(excerpt.path, f"{joined(titled)}\n")

    pointer = None if files.vocabulary.language == ENGLISH else files.pointer
    whole = Excerpt(0, "".join(texts), title, tuple(headings))
    return fit_document(whole, room, store, pointer, moved).removesuffix("\n\n")


def _table(grid: Grid, source_title: str, files: _References, room: int) -> list[RenderedBlock]:
    name = sheet_title(grid, source_title)
    share = room // max(sum(bool(table.rows) for table in grid.tables), 1)
    parts = [RenderedBlock(escaped_words(name), 2)]
    for table in grid.tables:
        parts += [*table.remarks, *([_rows_or_link(table, name, files, share)] if table.rows else [])]
    return parts


def _rows_or_link(grid: Grid, name: str, files: _References, room: int) -> RenderedBlock:
    if len(grid.rows) <= _MOST_ROWS_INLINE and weight(markdown := grid.markdown()) <= room:
        return RenderedBlock(markdown)
    suffix, text = grid.file()
    link = link_to(files.add(reference_path(name, suffix), text), SKILL_FILE)
    columns = files.listed([shortened(cell, 40) for cell in dict.fromkeys(grid.rows[0]) if cell])
    rows = files.vocabulary.say("row" if len(grid.rows) == 2 else "rows", count=f"{len(grid.rows) - 1:,}")
    return RenderedBlock(files.vocabulary.say("table", link=link, rows=rows, columns=columns))


def with_converted(skill: Skill, origin: Origin) -> Skill:
    """Adds the source's part to the end of the instructions, with its references and its record."""
    files = {path: text.encode(errors="replace") for path, text in origin.baseline.items() if path != SKILL_FILE}
    converted = with_appended(skill, origin.baseline[SKILL_FILE]).with_files(files)
    return with_origins(converted, [*origins_of(skill), origin])


def with_appended(skill: Skill, markdown: str) -> Skill:
    gap = "\n\n"[len(skill.body) - len(skill.body.rstrip("\n")) :] if skill.body.strip() else ""
    return skill.with_text(with_body(skill.text, skill.body + gap + markdown))


def with_source_as_reference(
    skill: Skill,
    source: Source,
    other: Sequence[str],
    room: int,
    language: str,
    sheets: Sequence[str] = (),
    progress: Progress = silently,
) -> Skill:
    """Adds a source's text or `sheets` as reference files, linked from the end of the instructions."""
    left = max(room * 9 // 8 - weight(skill.text), 0)  # Into half of what was kept spare.
    recipe = Recipe(Role.REFERENCE, left, tuple(other), sheets=tuple(sheets), language=language)
    recipe = titled_apart({source: recipe})[source]
    return with_converted(skill, convert(source, recipe, skill.files_by_path, progress=progress))
