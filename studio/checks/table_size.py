"""The rule for a table that is too large for an agent to read whole. It can be split, or looked up by a script."""

import posixpath
from collections.abc import Iterator
from functools import lru_cache, partial
from string import Template

from studio.checks.finding import Finding, Fix
from studio.checks.mention_cache import is_for_people
from studio.documents.csv.table import DELIMITERS, read_csv_table
from studio.documents.text import line_at
from studio.package import Package
from studio.package.content import once_per_version
from studio.resources import RESOURCES
from studio.skill.large_tables import (
    LARGEST_TABLE,
    TABLE_TYPES,
    division_for,
    large_tables,
    with_table_split,
)
from studio.skill.mentions import link_to
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.skill.paths import with_new_file
from studio.topics.vocabulary import ENGLISH, language_in
from studio.wording import counted, shortened

_MOST_PARTS = 200
_LARGEST_SPLIT_FILE = _MOST_PARTS * LARGEST_TABLE


def too_large(package: Package) -> Iterator[Finding]:
    target, limits = package.target, package.target.limits
    share = limits.agent_files // (limits.skills or 1) if limits.agent_files else None
    room = min(filter(None, [limits.safe_files, limits.files, share, _MOST_PARTS])) - len(package.files)
    may_run = target.runs_scripts and target.accepts("py")
    for file in package.files:
        if file.size <= LARGEST_TABLE or file.suffix not in TABLE_TYPES or is_for_people(file.path):
            continue
        is_sheet, path = file.suffix in DELIMITERS, file.path
        if is_sheet and any(
            _names(script, path) for script in package.companions if script.path.startswith("scripts/")
        ):
            continue
        for line, head, rows, column in _measured(file, room):
            fixes = []
            if column:
                split = partial(_with_parts, path=path, head=head, most_parts=room)
                fixes.append(Fix(f"Split it by {shortened(column, 24)}", split, needs_decision=True))
            if is_sheet and may_run:
                fixes.append(
                    Fix("Add a lookup script", partial(_with_script, path=path, head=head), needs_decision=True)
                )
            size = f" has {counted(rows, 'row')}, which" if rows else ""
            problem = (
                f"{path if is_sheet else 'This table'}{size} is more than an agent reads at once, so it may miss a row."
            )
            advice = "" if column else f"It does not split into few enough files for {target.short_title}."
            yield Finding(problem, path, line, advice=advice, about=(path, head), fixes=tuple(fixes))


@lru_cache(maxsize=64)
def _measured(file: SkillFile, room: int) -> list[tuple[int, str, int, str]]:
    """Each large table's line, head and number of rows, and the column that splits it within `room` files, if any."""
    text = file.read_text() or ""
    if len(text) > _LARGEST_SPLIT_FILE and file.suffix in DELIMITERS:
        return [(1, text[: text.find("\n") + 1], 0, "")]
    divided = ((table, division_for(table, room)) for table in large_tables(file.path, text))
    return [(line_at(text, t.span[0]), t.head, len(t.rows), by.column if by else "") for t, by in divided]


def _names(script: SkillFile, path: str) -> bool:
    """Whether a script reads the table, so that the agent need not."""
    name = posixpath.basename(path)
    return name in _source(script) or repr(name)[1:-1] in _source(script)


@once_per_version
def _source(script: SkillFile) -> str:
    return (script.read_text() or "") if script.size < _LARGEST_SPLIT_FILE else ""


def _with_parts(skill: Skill, path: str, head: str, most_parts: int) -> Skill:
    return with_table_split(skill, path, head, most_parts, language_in(skill.body, is_table=True) == ENGLISH)


def _with_script(skill: Skill, path: str, head: str) -> Skill:
    usual = DELIMITERS[path.rpartition(".")[2].lower()]
    delimiter = read_csv_table((skill.text_of(path) or "")[:LARGEST_TABLE], usual).delimiter
    source = Template((RESOURCES / "code" / "look_up.py.txt").read_text("utf-8")).substitute(
        table=repr(path), delimiter=repr(delimiter), header_lines=head.count("\n")
    )
    skill, script = with_new_file(skill, "scripts/look_up.py", source.encode())
    instruction = (
        f"{link_to(path, SKILL_FILE)} is too large to read whole. To find its rows, run `{script}` with the words "
        "that they hold, such as a name, as its arguments. Quote the values exactly."
    )
    return skill.with_text(f"{skill.text.rstrip()}\n\n{instruction}\n")
