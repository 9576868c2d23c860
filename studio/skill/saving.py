"""Writes skills to disk: saves edits, creates a skill's folder, and records the choices about it.

A save never overwrites another program's change. What it replaces, and what it cannot write, go into the history.
"""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from studio.documents.text import encode_like
from studio.errors import StudioError, explained
from studio.skill.changes import changed_files, changed_paths, content_of, rebased
from studio.skill.digests import lines_of
from studio.skill.export_record import is_inner_path
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.left_out_notes import left_out_of_its_original, write_note
from studio.skill.model import (
    SKILL_FILE,
    Choices,
    Doubt,
    DoubtKind,
    Skill,
    SkillFile,
    new_identity,
    provisional_identity,
)
from studio.skill.record import RECORD_FILE, forget_former_folders, is_record, write_record
from studio.skill.settings import FORMAT, Settings, settings_folder, update_settings
from studio.skill.source_record import ORIGIN_FILE, origins_of, usable_origins, with_origins
from studio.skill.stored_yaml import read_stored
from studio.skill.unfinished_update import MERGED_TYPES, SPARE_SUFFIX, UNFINISHED_FILE, note_of
from studio.skill.workspace import read_again
from studio.store.files import remove_abandoned_files, rename, scratch_folder, write_file

log = logging.getLogger(__name__)
_UNWRITABLE = (DoubtKind.UNREADABLE, DoubtKind.CONFLICT_MARKERS)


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
        what = "The text" if paths[0] == SKILL_FILE else PurePosixPath(paths[0]).name
        super().__init__(f"{what} was changed by a colleague or another program while you were editing it.")
        self.on_disk = on_disk
        self.paths = paths


def save_with_history(
    base: Skill, edited: Skill, root: Path, history: History, keep_base: bool, is_retry: bool = False
) -> SaveResult | SaveFailure:
    """Saves and records a version, or keeps the edits in the history. `keep_base` first records what is on disk."""
    changed = edited != base
    if changed and keep_base and not is_retry:
        with history_may_fail():
            history.record(read_again(base), VersionKind.BEFORE)
    try:
        saved = save_skill(base, edited, root)
    except StudioError as error:
        return _not_saved(error, base, edited, history, is_retry)
    except Exception:  # Whatever the cause, the edits are kept and the author is told.
        log.exception("A save failed")
        return _not_saved(StudioError("Something went wrong in Skill Studio."), base, edited, history, is_retry)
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


def _not_saved(error: StudioError, base: Skill, edited: Skill, history: History, is_retry: bool) -> SaveFailure:
    with suppress(StudioError):
        base = _after_failed_save(base, edited)
    if not is_retry:
        with history_may_fail():  # Only against this can the edits later be told from what others have changed.
            history.record(still_readable(base), VersionKind.BEFORE)
    with history_may_fail():
        history.record(replace(still_readable(edited), folder=base.folder), VersionKind.UNSAVED)
        return SaveFailure(error, True, base)
    return SaveFailure(error, False, base)


def _after_failed_save(base: Skill, edited: Skill) -> Skill:
    """`base` with whatever of `edited` did reach the disk, which must not pass for another program's work."""
    on_disk = read_again(base)
    if on_disk.unreadable:
        return base
    touched = changed_paths(base, edited) & changed_paths(base, on_disk)
    written = {path for path in touched if _agree(edited, on_disk, path)}
    files = [*(f for f in base.files if f.path not in written), *(f for f in on_disk.files if f.path in written)]
    text = on_disk.text if SKILL_FILE in written else base.text
    return replace(base, text=text, files=tuple(sorted(files, key=lambda f: f.path)), main_file=on_disk.main_file)


def still_readable(skill: Skill) -> Skill:
    """A skill whose files, unless they are in memory, are as they now are on disk, or gone."""
    files = []
    for file in skill.files:
        with suppress(OSError):
            on_disk = not file.in_memory and isinstance(file.source, Path) and SkillFile.on_disk(file.path, file.source)
            files.append(on_disk or file)
    return replace(skill, files=tuple(files))


def save_skill(base: Skill, edited: Skill, root: Path) -> SaveResult:
    """Write what `edited` changes in `base`, the skill as it was last read. `root` is the folder that was opened."""
    on_disk = read_again(base)
    outside = frozenset(changed_paths(base, on_disk))
    if edited == base:
        return SaveResult(on_disk, outside)
    if on_disk.unreadable:
        raise StudioError(on_disk.unreadable)
    if clashes := [path for path in changed_paths(base, edited) & outside if not _agree(edited, on_disk, path)]:
        raise ConflictError(on_disk, sorted(clashes))
    merged = _identified(rebased(edited, base, on_disk), on_disk.folder)
    # Whenever this stops, all that is held back before or after it is held back.
    if merged.choices.held_back != on_disk.choices.held_back:
        _record_choices(on_disk, replace(merged, choices=merged.choices.joined(on_disk.choices.held_back)), root)
    _write_files(on_disk, _with_private_record(merged), _is_update(on_disk, merged))
    _record_choices(on_disk, merged, root)
    if merged.folder != on_disk.folder:
        with explained(f"rename the folder to {merged.folder.name}"):
            rename(on_disk.folder, merged.folder)
    return SaveResult(read_again(merged), outside)


def _agree(one: Skill, other: Skill, path: str) -> bool:
    return one.text == other.text if path == SKILL_FILE else content_of(one, path) == content_of(other, path)


def _with_private_record(skill: Skill) -> Skill:
    if ORIGIN_FILE not in skill.files_by_path:
        return skill
    from studio.skill.source_privacy import with_private_record

    return with_private_record(skill)


def _is_update(before: Skill, after: Skill) -> bool:
    return ORIGIN_FILE in changed_files(before, after) and 0 < len(usable_origins(after)) == len(usable_origins(before))


def _write_files(before: Skill, after: Skill, is_update: bool) -> None:
    """Writes in an order that a stop at any point leaves no link without its file, and no moved text in neither.

    New files come first and removals last. Only then does the source record say that an update has been made.
    """
    folder = before.folder
    changed = changed_files(before, after)
    removed = changed - after.files_by_path.keys()
    in_the_way = {old for old in removed if any(_nested(old, new) for new in changed - removed)}
    _remove(folder, in_the_way)
    respelled = {path.lower(): path for path in removed}
    last = {ORIGIN_FILE} if is_update else set()
    if is_update:
        _write_new_labels(before, after)
    order, at_risk = _writing_order(before, after, changed - removed - last)
    if is_update and (note := note_of(before, after)):
        with explained(f"save {UNFINISHED_FILE}"):
            write_file(folder / UNFINISHED_FILE, note)
    spares = {path + SPARE_SUFFIX: path for path in at_risk if not os.path.lexists(folder / (path + SPARE_SUFFIX))}
    for spare, path in spares.items():  # After a stop, the checks take it for a second version and offer to compare.
        with explained(f"save {path}"):
            write_file(folder / spare, (before.text_of(path) or "").encode())
    for path in order:
        if path == SKILL_FILE:
            _write_main_file(before, after)
            continue
        with explained(f"save {path}"):
            if old := respelled.pop(path.lower(), None):  # On a case-blind disk these are one file.
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                rename(folder / old, folder / path)
                removed.remove(old)
            write_file(_inside(folder, path), after.files_by_path[path].read())
    _remove(folder, removed - in_the_way - {UNFINISHED_FILE} | spares.keys())
    if is_update or UNFINISHED_FILE in removed:
        _remove(folder, {UNFINISHED_FILE})
    for path in last:
        with explained(f"save {path}"):
            write_file(folder / path, after.files_by_path[path].read())
    remove_abandoned_files(folder)


def _write_new_labels(before: Skill, after: Skill) -> None:
    """Records a new edition's sensitivity label before any of its text is written."""
    pairs = list(zip(origins_of(before), origins_of(after), strict=False))
    if any(new.label not in ("", old.label) for old, new in pairs):
        labelled = with_origins(before, [replace(old, label=new.label or old.label) for old, new in pairs])
        with explained(f"save {ORIGIN_FILE}"):
            write_file(before.folder / ORIGIN_FILE, labelled.files_by_path[ORIGIN_FILE].read())


def _write_main_file(before: Skill, after: Skill) -> None:
    with explained(f"save {before.main_file}"):
        main = before.folder / before.main_file
        if after.text != before.text:
            write_file(main, encode_like(after.text, main.read_bytes()))
        if after.main_file != before.main_file:
            rename(main, before.folder / after.main_file)


def _writing_order(before: Skill, after: Skill, paths: set[str]) -> tuple[list[str], list[str]]:
    """`paths` and SKILL.md, where a file that lines have moved into comes before the one that they have left.

    Files that swap lines have no such order. The second list has those that lose lines too early."""
    texts = (path for path in paths & before.files_by_path.keys() if path.endswith(MERGED_TYPES))
    waiting, at_risk = [*sorted(texts), SKILL_FILE], []
    order = sorted(paths.difference(waiting))
    if len(waiting) > 1:
        old, new = ({p: lines_of(skill.text_of(p) or "") for p in waiting} for skill in (before, after))
        arriving, leaving = ({p: one[p] - other[p] for p in waiting} for one, other in ((new, old), (old, new)))
        while len(waiting) > 1:
            awaited = set[str]().union(*(arriving[path] for path in waiting))
            order.append(path := min(waiting, key=lambda path: len(leaving[path] & awaited)))
            waiting.remove(path)
            at_risk += [path] if leaving[path] & awaited else []
    return order + waiting, at_risk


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


def _record_choices(on_disk: Skill, skill: Skill, root: Path) -> None:
    """Writes the record of `skill` where `on_disk` lies, and takes its choices out of the workspace file."""
    folder = on_disk.folder
    if doubt := _obstacle_to_recording(on_disk):
        if (skill.choices, skill.folder) != (on_disk.choices, folder):
            raise StudioError(f"First settle the review item about {doubt.file.name}.")
        return
    home = settings_folder(folder, root)
    _bar_earlier_releases(skill, home)
    write_note(skill, left_out_of_its_original(on_disk))
    write_record(skill, folder)
    _drop_listed_choices(folder, home)


def _drop_listed_choices(folder: Path, home: Path) -> None:
    def without(kept: Settings) -> Settings:
        return kept.with_choices(folder, Choices())

    for farther in update_settings(home, without).farther:
        if farther.key_of(folder) in farther.skills:
            update_settings(farther.folder, without)


def with_listed_choices(settings: Settings, skills: Sequence[Skill]) -> list[Skill]:
    """The skills whose left-out files only a workspace file lists, and whose choices can move into their records.

    Those stay that are the only sign that a copy of the skill has a left-out file."""
    doubts = (doubt for skill in skills for doubt in skill.doubts if doubt.kind is DoubtKind.LEFT_OUT_NEXT_DOOR)
    needed = {doubt.file.parent / doubt.within[-1] for doubt in doubts}
    files = (settings, *settings.farther)
    listed = {file.folder / key for file in files for key, chosen in file.skills.items() if chosen.left_out}
    return [skill for skill in skills if skill.folder in listed - needed]


def move_choices_into_record(skill: Skill, root: Path) -> bool:
    """Does for a skill's choices what its first save would, so that they go wherever its folder does.

    False if the skill or its choices cannot be read, which the checks say."""
    if (on_disk := read_again(skill)).unreadable or _obstacle_to_recording(on_disk):
        return False
    _record_choices(on_disk, _identified(on_disk, on_disk.folder), root)
    return True


def _obstacle_to_recording(skill: Skill) -> Doubt | None:
    return next((doubt for doubt in skill.doubts if is_record(doubt.file.name) or doubt.kind in _UNWRITABLE), None)


def _identified(skill: Skill, folder: Path) -> Skill:
    """A skill without the identity that comes from its folder's path, which a later skill there would have too."""
    is_from_path = skill.identity_is_provisional and skill.identity == provisional_identity(folder)
    return replace(skill, identity=new_identity()) if is_from_path else skill


def _bar_earlier_releases(skill: Skill, home: Path) -> None:
    """Stops 0.2.0 from opening a workspace in which it would ship what a record holds back."""
    if skill.choices.holds_back:
        update_settings(home, lambda kept: replace(kept, format=FORMAT))


def create_skill(skill: Skill, root: Path) -> Skill:
    """Write a skill that has no folder yet. The folder appears whole, with its record, or not at all."""
    in_doubt = left_out_of_its_original(skill)
    if skill.identity_is_provisional:
        skill = replace(skill, identity=new_identity(), identity_is_provisional=False)
    with explained(f"create {skill.folder.name}"), scratch_folder(skill.folder.parent) as scratch:
        write_file(scratch / "new" / SKILL_FILE, skill.text.encode())
        for file in _with_private_record(skill).files:
            write_file(_inside(scratch / "new", file.path), file.read())
        write_note(skill, in_doubt)
        write_record(skill, scratch / "new")
        _bar_earlier_releases(skill, settings_folder(skill.folder, root))
        rename(scratch / "new", skill.folder)
    _take_over_name(skill.folder)
    return read_again(skill)


def _take_over_name(folder: Path) -> None:
    """A new skill must not pass for what a neighbour left behind when it had this name."""
    for record in folder.parent.glob(f"*/{RECORD_FILE}"):
        with suppress(OSError, StudioError):
            if not record.parent.is_symlink() and b"former_folders" in read_stored(record):  # Quicker than parsing.
                forget_former_folders(record.parent, folder.name.__eq__)


def forget_skill(skill: Skill, root: Path) -> None:
    """Drop the choices about a skill whose folder is gone."""
    _drop_listed_choices(skill.folder, settings_folder(skill.folder, root))
