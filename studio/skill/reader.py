"""Reads a skill's folder. Links are never followed, so nothing outside it is read."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from studio.documents.text import decode, doubtful_encoding, guesses_for, take_guesses
from studio.errors import StudioError, explained
from studio.progress import give_way
from studio.skill.export_record import EXPORT_RECORD, is_inner_path
from studio.skill.model import SKILL_FILE, Choices, Doubt, DoubtKind, LeftOutFile, Skill, SkillFile
from studio.skill.paths import TESTS_FOLDER, is_own_record
from studio.skill.record import Record, is_record, read_record
from studio.skill.samples import is_like, sample_of_text
from studio.store.cache import cache_key, recall
from studio.store.files import TEMPORARY_PREFIX

WORKSPACE_FILE = "skill-studio.yaml"
LEDGER_FOLDER = ".skill-studio"
WORD_LIST_FILE = "skill-studio-words.txt"
WORKSPACE_FILES = r"skill-studio(?:[-_ .(].*)?\.ya?ml(?:\.orig|\.txt)?"
"""A pattern for the workspace file, and for the copies that sync clients, merge tools and Notepad make of it."""
LARGEST_SKILL_FILE = 5_000_000
MOST_FILES = 10_000
LARGEST_SKILL = 1_000_000_000

_WORD_LISTS = r"skill-studio-words.*\.txt(?:\.orig)?"  # With the copies that merging and syncing leave.
_EXPORT_NOTES = r"skill-studio-(?:agent-details|change-note)\.txt"
_LEDGERS = r"\.skill-studio(?:[ (].*)?"
_USUAL_FOLDERS = ("references/", "assets/", "scripts/", f"{TESTS_FOLDER}/")
_MAIN_FILE_SPELLINGS = ("skill.md", "skill.md.txt", "skill.md.md")
_LITTER = {
    "May hold passwords or keys": r"\.env|\.env\..*|\.envrc|\.netrc|\.npmrc|\.pypirc|\.ssh|\.aws",
    "Skill Studio’s own file": "|".join(
        [
            WORKSPACE_FILES,
            _WORD_LISTS,
            _EXPORT_NOTES,
            _LEDGERS,
            re.escape(EXPORT_RECORD),
            re.escape(TEMPORARY_PREFIX) + ".*",
        ]
    ),
    "Belongs to version control": r"\.git|\.git(?:ignore|attributes|keep|modules)|\.svn|\.hg",
    "Left by the computer": r"\.ds_store|thumbs\.db|desktop\.ini|__macosx|\._.*",
    "Marks a document as open": r"~\$.*|\.~lock\..*",
    "Left by a programming tool": r"__pycache__|node_modules|\.venv|.*\.pyc|\.\w+_cache",
}
_LITTER_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _LITTER.values()), re.IGNORECASE)
_UNPORTABLE = re.compile(r"[\x00-\x1f\\\ud800-\udfff]")


def litter_reason(name: str) -> str | None:
    """Why a file or folder of this name is never part of a skill."""
    found = _LITTER_PATTERN.fullmatch(name)
    return list(_LITTER)[(found.lastindex or 1) - 1] if found else None


def main_file_among(names: list[str]) -> str | None:
    if SKILL_FILE in names:
        return SKILL_FILE
    return min((name for name in names if name.lower() in _MAIN_FILE_SPELLINGS), key=len, default=None)


def is_link(entry: os.DirEntry[str]) -> bool:
    if entry.is_symlink() or os.name != "nt":
        return entry.is_symlink()
    # A junction. OneDrive's placeholders are reparse points too, but they are real files.
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == 0xA0000003


def read_skill(folder: Path, choices: Choices | None = None) -> Skill:
    """Reads a skill. A bad one gets `Skill.unreadable` and raises nothing, so the workspace still opens.

    `choices` are those of the workspace file, which hold beside the ones in the skill's own record."""
    record, choices = Record(), choices or Choices()
    try:
        with explained(f"read {folder.name}"):
            if folder.is_symlink():
                raise StudioError(f"{folder.name} is a link, which is never followed. Open {folder.resolve()} itself.")
            names = os.listdir(folder)
            record = read_record(folder, names)
            if not (main_file := main_file_among(names)):
                raise StudioError(
                    f"{folder.name} has no instructions, which are the file {SKILL_FILE}. "
                    "If a colleague has just changed it, wait for the folder to sync."
                )
            text = main_text(main_file, data := _main_bytes(folder / main_file))
            doubt = "" if data == text.encode() else doubtful_encoding(data)
            files, ignored = _list_files(folder, main_file)
        skill = Skill(folder, text, files, main_file, ignored, record.choices_among(files), doubtful_encoding=doubt)
    except StudioError as error:
        skill = Skill(folder, "", choices=record.choices, unreadable=str(error))
    skill = replace(skill, choices=skill.choices.joined(choices), doubts=record.doubts)
    if not record.identity:
        return skill
    skill = replace(skill, identity=record.identity, identity_is_provisional=False)
    if _lies_beside_its_original(folder, record):
        return skill.as_copy()
    former = (folder.parent / name for name in record.former_folders if is_inner_path(name) and "/" not in name)
    behind = tuple(Doubt(DoubtKind.LEFT_BEHIND, old, old.name) for old in former if _is_left_behind(old, skill))
    return replace(skill, doubts=skill.doubts + behind) if behind else skill


def files_left_in(folder: Path) -> list[SkillFile]:
    """What people have written in a folder that may be only part of a skill."""
    return [file for file in _list_files(folder, "")[0] if not is_own_record(file.path)]


def _is_left_behind(old: Path, skill: Skill) -> bool:
    """To a sync client a new name is a deletion, and it deletes no file that has been changed meanwhile."""
    with suppress(OSError, StudioError):
        if skill.unreadable or old.is_symlink() or old.samefile(skill.folder):
            return False
        record, files = read_record(old), {file.path: file for file in files_left_in(old)}
        if record.former_folders and record.identity != skill.identity:  # It was given the name on purpose.
            return False
        if main := files.get(SKILL_FILE):
            return is_like(sample_of_text(main.read_text() or ""), sample_of_text(skill.text))
        return any(path in skill.files_by_path or path.startswith(_USUAL_FOLDERS) for path in files)
    return False


def digest_if_saved(skill: Skill) -> str:
    """The digest of the main file's bytes. Empty unless the skill is on disk just as it is here."""
    with suppress(OSError, StudioError):
        data = _main_bytes(skill.folder / skill.main_file)
        if decode(data) == skill.text and all(file.is_still_on_disk() for file in skill.files):
            return hashlib.sha256(data).hexdigest()
    return ""


def encodings_to_keep(folder: Path, digests: Iterable[str]) -> dict[str, object]:
    """An entry for the cache: the encodings of a skill's files, by their digests."""
    return {_encodings_key(folder): guesses_for(digests)}


def recall_encodings(folders: Iterable[Path]) -> None:
    """Takes from the cache the encodings in these skills. Guessing them is most of the time that reading takes."""
    for guesses in recall(map(_encodings_key, folders)).values():
        take_guesses(guesses)


def _encodings_key(folder: Path) -> str:
    return cache_key("encodings", str(folder))


def _lies_beside_its_original(folder: Path, record: Record) -> bool:
    if record.folder.lower() == folder.name.lower() or not is_inner_path(record.folder):
        return False
    original = folder.parent / record.folder
    return read_record(original).identity == record.identity and not original.samefile(folder)


def _main_bytes(path: Path) -> bytes:
    if not stat.S_ISREG(path.lstat().st_mode):
        raise StudioError(f"{path.name} is a link or a folder, which is never followed. Put the file itself there.")
    with path.open("rb") as file:
        return file.read(LARGEST_SKILL_FILE + 1)


def main_text(name: str, data: bytes) -> str:
    if len(data) > LARGEST_SKILL_FILE:
        raise StudioError(f"{name} is over 5 MB, which is the limit. Move most of it into reference files.")
    if (text := decode(data)) is None:
        raise StudioError(f"{name} is not a text file. If it came from Word, save it there as plain text.")
    return text


def _list_files(folder: Path, main_file: str) -> tuple[tuple[SkillFile, ...], tuple[LeftOutFile, ...]]:
    files: list[SkillFile] = []
    ignored: list[LeftOutFile] = []
    waiting, entries_seen = [""], 0
    while waiting:
        inside = waiting.pop()
        for entry in list(os.scandir(folder / inside)):
            give_way()
            path = inside + entry.name
            if (entries_seen := entries_seen + 1) > MOST_FILES:
                raise StudioError(f"{folder.name} holds more than {MOST_FILES:,} files, which is the limit.")
            if is_record(path):
                continue
            if left_out := _ignored(entry, path):
                ignored.append(left_out)
            elif entry.is_dir():
                waiting.append(f"{path}/")
            elif path != main_file:
                status = entry.stat()
                files.append(SkillFile(path, status.st_size, Path(entry.path), status.st_mtime_ns))
    if sum(file.size for file in files) > LARGEST_SKILL:
        raise StudioError(f"{folder.name} holds more than 1 GB, which is the limit.")
    return tuple(sorted(files, key=lambda file: file.path)), tuple(sorted(ignored, key=lambda item: item.path))


def _ignored(entry: os.DirEntry[str], path: str) -> LeftOutFile | None:
    if reason := litter_reason(entry.name):
        return LeftOutFile(path, reason)
    if _UNPORTABLE.search(entry.name):
        return LeftOutFile(
            _UNPORTABLE.sub("?", path), "Its name has characters that other computers cannot store", False
        )
    if is_link(entry):
        return LeftOutFile(path, "It is a link to somewhere else, and links are never followed", False)
    if entry.is_dir():
        return LeftOutFile(path, "An earlier export") if os.path.exists(os.path.join(entry, EXPORT_RECORD)) else None
    return None if entry.is_file() else LeftOutFile(path, "It is not an ordinary file", False)
