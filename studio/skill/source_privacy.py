"""Keeps out of the source record, which travels with the folder, what the author has deleted and who they are."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from studio.documents.gaps import has_gap
from studio.errors import StudioError
from studio.skill.chapter_titles import with_unsaid_hidden
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.skill.paths import is_content
from studio.skill.redaction import redacted
from studio.skill.source_record import (
    ORIGIN_FILE,
    Origin,
    hidden_path,
    is_as_written,
    is_source_record,
    origins_in,
    record_of,
)
from studio.skill.unfinished_update import UNFINISHED_FILE, without_stale_notes


def with_private_record(skill: Skill) -> Skill:
    """The skill as it is to be saved. A sync client's copy of the record goes, unless it is of another edition."""
    changes: dict[str, bytes | None] = {}
    editions = None
    for path in sorted((p for p in skill.files_by_path if is_source_record(p)), key=ORIGIN_FILE.__ne__):
        try:
            stored = origins_in(file := skill.files_by_path[path]) if path != UNFINISHED_FILE else ()
        except StudioError:  # The checks report a damaged record.
            continue
        origins = tuple(_redacted(origin, skill) for origin in stored)
        if path == ORIGIN_FILE:
            editions = [origin.without_text() for origin in origins]
        if stored and path != ORIGIN_FILE and editions == [origin.without_text() for origin in origins]:
            changes[path] = None
        elif origins != stored or (stored and not is_as_written(file)):
            changes[path] = record_of(origins)
    return without_stale_notes(skill).with_files(changes)


def texts_of_type(skill: Skill, suffix: str) -> dict[str, str]:
    """The instructions and the author's files of one type, among which imported lines may now stand."""
    files = {file.path: file.read_text() or "" for file in _files_of_type(skill, suffix)}
    return {SKILL_FILE: skill.body, **files} if suffix == "md" else files


def _files_of_type(skill: Skill, suffix: str) -> tuple[SkillFile, ...]:
    return tuple(file for file in skill.files if file.suffix == suffix and is_content(file.path))


def _redacted(origin: Origin, skill: Skill) -> Origin:
    baseline, markdown = {}, None
    for path, text in origin.with_paths_found(skill.files_by_path).baseline.items():
        file = skill.files_by_path.get(path)
        if path.endswith(".csv"):
            baseline[path] = _redacted_table(path, text, (file,) if file else _files_of_type(skill, "csv"))
        elif not has_gap(text) and text in (skill.text_of(path) or ""):
            baseline[path] = text
        else:
            baseline[path] = redacted(path, text, markdown := markdown or texts_of_type(skill, "md"))
    recipe = with_unsaid_hidden(origin.recipe, (text for path, text in baseline.items() if path.endswith(".md")))
    baseline = {hidden_path(p) if _is_deleted_chapter(p, baseline, skill) else p: t for p, t in baseline.items()}
    master = origin.master and origin.master.seen_from(skill.folder)
    return replace(origin.seen_from(skill.folder), recipe=recipe, baseline=baseline, master=master)


def _is_deleted_chapter(path: str, baseline: Mapping[str, str], skill: Skill) -> bool:
    """Whether an imported file has gone, with its title and the link to it."""
    is_named = path == SKILL_FILE or path in skill.files_by_path or path in baseline.get(SKILL_FILE, "")
    return path.endswith(".md") and not is_named and has_gap(baseline[path].partition("\n")[0])


@lru_cache(maxsize=32)
def _redacted_table(path: str, imported: str, files: tuple[SkillFile, ...]) -> str:
    """Cached, since a table may be long and most saves leave it alone."""
    now = {file.path: file.read_text() or "" for file in files}
    if imported in now.values():
        return imported
    old, new = imported.split("\n"), now.get(path, "").split("\n")
    if old[0] != new[0] or any(line.count('"') % 2 for line in (*old, *new)):
        return redacted(path, imported, now)
    # With the same columns and a line to each row, only the rows that differ need be read.
    same = set(old).intersection(new)
    was, edited = ("\n".join([old[0], *(line for line in side if line not in same), ""]) for side in (old, new))
    rows = iter(redacted(path, was, {path: edited}).split("\n")[1:])
    return "\n".join(line if line in same else next(rows) for line in old)
