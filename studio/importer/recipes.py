"""Follows a recipe: from one source to the part of SKILL.md and the references that it gives."""

import re
from collections.abc import Collection, Sequence

from studio.documents.model.grids import Grid
from studio.documents.model.inline import escaped_words
from studio.documents.model.renderer import RenderedBlock, joined
from studio.importer.fitter import Files, fitted, under, weight
from studio.importer.sources import Source
from studio.importer.splits import Section, title_and_rest
from studio.skill.edits import with_body
from studio.skill.mentions import link_to
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.source_record import Origin, Recipe, Role, mark_of, origins_of, with_origins
from studio.wording import counted, listed, shortened

_MOST_ROWS_INLINE = 40
_UNNAMED_SHEET = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad|Foglio)1?")


def title_of(source: Source, recipe: Recipe) -> str:
    return title_and_rest(source.version(recipe.other).parts)[0] or source.title


def grids_for(source: Source, recipe: Recipe) -> list[Grid]:
    return [grid for grid in source.version(recipe.other).grids if not recipe.sheets or grid.name in recipe.sheets]


def convert_section(source: Source, recipe: Recipe, section: Section, taken: Collection[str] = ()) -> Origin:
    """`taken` are the paths that the skill already uses for something else."""
    files, title = Files(taken), title_of(source, recipe)
    margins = source.version(recipe.other).margins
    heading = RenderedBlock(escaped_words(section.title or title), 1)
    grids = grids_for(source, recipe)
    if recipe.role is Role.REFERENCE and not grids:
        path = files.add(title, "md", f"{joined([heading, *margins, *under(1, section.parts)])}\n")
        opening, parts = (
            [RenderedBlock(f"For {escaped_words(shortened(title, 100))}, read {link_to(path, SKILL_FILE)}.")],
            [],
        )
    elif recipe.role is Role.REFERENCE:
        opening, parts = [], [part for grid in grids for part in _table(grid, title, files, room=0)]
    else:
        guidance = (
            f"This comes from “{escaped_words(shortened(title, 100))}”. Keep its figures and conditions exact. "
            "Where it does not cover a question, say so rather than guess."
        )
        opening = [heading, *([] if source.header.value("description") else [RenderedBlock(guidance)]), *margins]
        tables = [part for grid in grids for part in _table(grid, title, files, recipe.room // len(grids))]
        parts = [*under(1, section.parts), *tables]
    parts = fitted(section.title or title, parts, recipe.room - weight(joined(opening)), files)
    baseline = {SKILL_FILE: f"{joined([*opening, *parts])}\n", **files.texts}
    label, asked = source.document.label, tuple(mark_of(question.id) for question in source.questions)
    return Origin(str(source.path), source.digest, source.size, source.modified, label, recipe, baseline, asked)


def _table(grid: Grid, source_title: str, files: Files, room: int) -> list[RenderedBlock]:
    name = source_title if _UNNAMED_SHEET.fullmatch(grid.name) else grid.name
    parts = [RenderedBlock(escaped_words(name), 2), *grid.remarks]
    if not grid.rows:
        return parts
    if len(grid.rows) <= _MOST_ROWS_INLINE and weight(markdown := grid.markdown()) <= room:
        return [*parts, RenderedBlock(markdown)]
    link = link_to(files.add(name, *grid.file()), SKILL_FILE)
    columns = escaped_words(listed([shortened(cell, 40) for cell in dict.fromkeys(grid.rows[0]) if cell], 12))
    size = counted(len(grid.rows) - 1, "row")
    return [*parts, RenderedBlock(f"Look values up in {link}, and quote them exactly. It has {size}, under {columns}.")]


def with_converted(skill: Skill, origin: Origin) -> Skill:
    """Adds the source's part to the end of the instructions, with its references and its record."""
    files = {path: text.encode(errors="replace") for path, text in origin.baseline.items() if path != SKILL_FILE}
    return with_origins(
        with_appended(skill, origin.baseline[SKILL_FILE]).with_files(files), [*origins_of(skill), origin]
    )


def with_appended(skill: Skill, markdown: str) -> Skill:
    gap = "\n\n"[len(skill.body) - len(skill.body.rstrip("\n")) :] if skill.body.strip() else ""
    return skill.with_text(with_body(skill.text, skill.body + gap + markdown))


def with_source_as_reference(
    skill: Skill, source: Source, other: Sequence[str], room: int, sheets: Sequence[str] = ()
) -> Skill:
    left = max(room * 9 // 8 - weight(skill.text), 0)  # Into half of what was kept spare.
    recipe = Recipe(Role.REFERENCE, left, tuple(other), sheets=tuple(sheets))
    whole = Section("", "", tuple(title_and_rest(source.version(other).parts)[1]))
    return with_converted(skill, convert_section(source, recipe, whole, skill.files_by_path))
