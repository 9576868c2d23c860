"""Writes skills to disk: saves edits, creates a skill's folder, and records the choices about it.

A save never overwrites another program's change. What it replaces, and what it cannot write, go into the history.
"""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from studio.documents.text import encode_like
from studio.errors import StudioError, explained
from studio.skill.changes import changed_files, changed_paths, content_of, rebased
from studio.skill.export_record import is_inner_path
from studio.skill.history import History, VersionKind
from studio.skill.model import SKILL_FILE, Choices, Skill
from studio.skill.reader import read_skill
from studio.skill.settings import settings_folder, update_settings
from studio.store.files import remove_abandoned_files, rename, scratch_folder, write_file

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SaveResult:
    """A skill as it is on disk after a save."""

    on_disk: Skill
    changed_outside: frozenset[str]
    """Paths that another program had changed."""


@dataclass(frozen=True)
class SaveFailure:
    """A save that did not finish."""

    error: StudioError
    in_history: bool
    """Whether the edits can be recovered after the app has closed."""
    base: Skill
    """What the next attempt starts from."""


class ConflictError(StudioError):
    """The same file was changed here and on disk. Nothing has been written."""

    def __init__(self, on_disk: Skill, paths: list[str]) -> None:
        super().__init__(f"{paths[0]} was changed by another program while it was being edited here.")
        self.on_disk = on_disk
        self.paths = paths


def save_with_history(
    base: Skill, edited: Skill, root: Path, history: History, keep_base: bool
) -> SaveResult | SaveFailure:
    """Saves and records a version, or keeps the edits in the history. `keep_base` first records what is on disk."""
    changed = edited != base
    if changed and keep_base:
        with history_may_fail():
            history.record(read_skill(base.folder), VersionKind.BEFORE, "Before a change")
    try:
        saved = save_skill(base, edited, root)
    except StudioError as error:
        return _not_saved(error, base, edited, history)
    except Exception:  # Whatever the cause, the edits are kept and the author is told.
        log.exception("A save failed")
        return _not_saved(StudioError("Something went wrong in Skill Studio."), base, edited, history)
    with history_may_fail():
        if edited.folder != base.folder:
            history.follow_rename(base.folder, edited.folder)
        if changed:
            history.record(saved.on_disk)
    return saved


@contextmanager
def history_may_fail() -> Iterator[None]:
    """Logs a failure of the history, which must not stop a save. The History page shows the cause."""
    try:
        yield
    except Exception:
        log.warning("The history was not updated", exc_info=True)


def _not_saved(error: StudioError, base: Skill, edited: Skill, history: History) -> SaveFailure:
    with suppress(StudioError):
        base = _after_failed_save(base, edited)
    with history_may_fail():
        history.record(replace(still_readable(edited), folder=base.folder), VersionKind.UNSAVED)
        return SaveFailure(error, True, base)
    return SaveFailure(error, False, base)


def _after_failed_save(base: Skill, edited: Skill) -> Skill:
    """`base` with whatever of `edited` did reach the disk, which must not pass for another program's work."""
    on_disk = read_skill(base.folder, base.choices)
    if on_disk.unreadable:
        return base
    touched = changed_paths(base, edited) & changed_paths(base, on_disk)
    written = {path for path in touched if _agree(edited, on_disk, path)}
    files = [*(f for f in base.files if f.path not in written), *(f for f in on_disk.files if f.path in written)]
    text = on_disk.text if SKILL_FILE in written else base.text
    return replace(base, text=text, files=tuple(sorted(files, key=lambda f: f.path)), main_file=on_disk.main_file)


def still_readable(skill: Skill) -> Skill:
    """A skill without the files that have gone from the disk since it was read."""
    return replace(skill, files=tuple(f for f in skill.files if isinstance(f.source, bytes) or f.source.is_file()))


def save_skill(base: Skill, edited: Skill, root: Path) -> SaveResult:
    """Write what `edited` changes in `base`, the skill as it was last read. `root` is the folder that was opened."""
    on_disk = read_skill(base.folder, base.choices)
    outside = frozenset(changed_paths(base, on_disk))
    if edited == base:
        return SaveResult(on_disk, outside)
    if on_disk.unreadable:
        raise StudioError(on_disk.unreadable)
    if clashes := [path for path in changed_paths(base, edited) & outside if not _agree(edited, on_disk, path)]:
        raise ConflictError(on_disk, sorted(clashes))
    merged = rebased(edited, base, on_disk)
    _write_files(on_disk, merged)
    _move_and_record(on_disk, merged, root)
    return SaveResult(read_skill(merged.folder, merged.choices), outside)


def _agree(one: Skill, other: Skill, path: str) -> bool:
    return one.text == other.text if path == SKILL_FILE else content_of(one, path) == content_of(other, path)


def _write_files(before: Skill, after: Skill) -> None:
    """New files first and removals last, so that a crash in between leaves no link without its file."""
    folder = before.folder
    changed = changed_files(before, after)
    removed = changed - after.files_by_path.keys()
    in_the_way = {old for old in removed if any(_nested(old, new) for new in changed - removed)}
    _remove(folder, in_the_way)
    respelled = {path.lower(): path for path in removed}
    for path in sorted(changed - removed):
        with explained(f"save {path}"):
            if old := respelled.pop(path.lower(), None):  # On a case-blind disk these are one file.
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                rename(folder / old, folder / path)
                removed.remove(old)
            write_file(_inside(folder, path), after.files_by_path[path].read())
    with explained(f"save {before.main_file}"):
        main = folder / before.main_file
        if after.text != before.text:
            write_file(main, encode_like(after.text, main.read_bytes()))
        if after.main_file != before.main_file:
            rename(main, folder / after.main_file)
    _remove(folder, removed - in_the_way)
    remove_abandoned_files(folder)


def _nested(one: str, other: str) -> bool:
    """Whether a file would have the name of the other's folder."""
    return one.startswith(f"{other}/") or other.startswith(f"{one}/")


def _remove(folder: Path, paths: set[str]) -> None:
    for path in paths:
        with explained(f"remove {path}"):
            (folder / path).unlink(missing_ok=True)
        with suppress(OSError):
            for emptied in Path(path).parents[:-1]:
                (folder / emptied).rmdir()


def _inside(folder: Path, path: str) -> Path:
    if not is_inner_path(path) or not (folder / path).resolve().is_relative_to(folder.resolve()):
        raise StudioError(f"{path} is outside the skill’s folder, so it was not written.")
    return folder / path


def _move_and_record(before: Skill, after: Skill, root: Path) -> None:
    old, new = before.folder, after.folder
    home = settings_folder(old, root)
    if new != old:
        with explained(f"rename the folder to {new.name}"):
            rename(old, new)
    if home == old:  # The workspace file is in the skill's own folder and has moved with it.
        home = old = new
    try:
        if new != old or after.choices != before.choices:
            update_settings(home, lambda kept: kept.with_choices(old, Choices()).with_choices(new, after.choices))
    except StudioError:
        with suppress(OSError):  # The next attempt looks for the folder where it was.
            rename(new, before.folder)
        raise


def create_skill(skill: Skill, root: Path) -> Skill:
    """Write a skill that has no folder yet. The folder appears whole or not at all."""
    with explained(f"create {skill.folder.name}"), scratch_folder(skill.folder.parent) as scratch:
        write_file(scratch / "new" / SKILL_FILE, skill.text.encode())
        for file in skill.files:
            write_file(_inside(scratch / "new", file.path), file.read())
        rename(scratch / "new", skill.folder)
    home = settings_folder(skill.folder, root)
    try:
        update_settings(home, lambda kept: kept.with_choices(skill.folder, skill.choices))
    except StudioError:
        shutil.rmtree(skill.folder, ignore_errors=True)  # Without its choices, it would ship what was left out.
        raise
    return read_skill(skill.folder, skill.choices)


def forget_skill(skill: Skill, root: Path) -> None:
    """Drop the choices about a skill whose folder is gone."""
    update_settings(settings_folder(skill.folder, root), lambda kept: kept.with_choices(skill.folder, Choices()))
