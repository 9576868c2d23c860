"""Erases a file, a secret or a deleted skill for good: from its records, the ledger, the history and stray copies."""

import json
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import count
from pathlib import Path

from studio.documents.text import decode, encode_like
from studio.errors import StudioError, explained
from studio.skill.digests import NOT_KEPT, all_files, are_alike, digests_of, lines_of
from studio.skill.history import GoneFolder, History
from studio.skill.history_runs import with_texts_changed
from studio.skill.ledger_erasing import (
    digests_in_ledgers,
    erase_file_from_ledgers,
    erase_skill_from_ledgers,
    erase_words_from_ledgers,
)
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import derive_name
from studio.skill.paths import TESTS_FOLDER, is_own_record
from studio.skill.reader import read_skill
from studio.skill.record import RECORD_FILE, forget_former_folders, read_record
from studio.skill.source_record import ORIGIN_FILE, Origin, hidden_path, is_source_record, origins_of, with_origins
from studio.skill.titles import shown_name, skill_title
from studio.store.database import damaged_copies
from studio.store.files import TEMPORARY_PREFIX, write_file
from studio.store.temporary import remove_what_crashes_left

_LARGEST_COMPARED_FILE = 5_000_000


@dataclass(frozen=True)
class FileErasure:
    """One file, through all its renames and editions."""

    names: frozenset[str]
    digests: frozenset[str]
    present: frozenset[str]
    """Its paths in the skill now."""
    imported: frozenset[str]
    """Its paths in the source record, which holds each file as it was imported."""
    unshared_names: frozenset[str]
    """Those of its names that no other file has now."""

    def applied(self, skill: Skill) -> Skill:
        return _with_sources_changed(skill.with_files(dict.fromkeys(self.present)), self._without)

    def _without(self, origin: Origin) -> Origin:
        origin = origin.with_paths_found(self.imported)
        if not (gone := self.imported & origin.baseline.keys()):
            return origin
        baseline = {path: text for path, text in origin.baseline.items() if path not in gone}
        return replace(origin, baseline=baseline, erased=tuple(sorted({*origin.erased, *gone})))

    def erase_copies(self, history: History, folder: Path) -> None:
        stored = digests_in_ledgers(folder, read_record(folder).identity, self.unshared_names.__contains__)
        history.erase_files(folder, self.names, self.digests | stored)
        history.rewrite_files(folder, is_source_record, lambda _, record: _changed_record(record, self._without))
        _erase_strays(history, folder)
        erase_file_from_ledgers(folder, self.unshared_names, self.digests | stored)


def file_erasure(history: History, skill: Skill, path: str) -> FileErasure:
    """All that is to go with the file that is, or once was, at `path`."""
    now = digests_of(skill)
    on_disk = {now[file.path]: file for file in skill.files if now[file.path] != NOT_KEPT}

    @cache
    def lines_in(digest: str) -> frozenset[str]:
        data = on_disk[digest].read() if digest in on_disk else history.content(digest)
        return lines_of(decode(data) or "") if len(data) <= _LARGEST_COMPARED_FILE else frozenset()

    lists = [*history.file_lists(skill.folder), now]
    lives = [life for life in _lives(lists, lines_in) if any(name == path for _, name in life)]
    places = {place for life in lives for place in life}
    names, digests = {path, *(name for _, name in places)}, {lists[number][name] for number, name in places}
    present = frozenset(name for number, name in places if number == len(lists) - 1)
    imported = set()
    for name, text in (entry for origin in origins_of(skill) for entry in origin.baseline.items()):
        is_no_other_file = name not in now or name in present
        if is_no_other_file and (name in names or any(are_alike(lines_of(text), lines_in(d)) for d in digests)):
            imported.add(name)
    imported |= {name for name in names if name not in now}  # An earlier record may have it, if this one does not.
    unshared = frozenset(name for name in names if name not in now or name in present)
    kept = frozenset(digests - {NOT_KEPT})
    return FileErasure(frozenset(names), kept, present, frozenset(imported - {SKILL_FILE}), unshared)


def _lives(lists: Sequence[Mapping[str, str]], lines_in: Callable[[str], frozenset[str]]) -> list[set[tuple[int, str]]]:
    """For each file, the versions that it is in and its path in each. One that goes as its like comes was renamed."""
    lives: defaultdict[int, set[tuple[int, str]]] = defaultdict(set)
    numbers = count()
    latest: dict[str, tuple[int, str]] = {}
    for version, files in enumerate(lists):
        own = {path: digest for path, digest in files.items() if path != SKILL_FILE and not is_own_record(path)}
        gone = {digest: life for path, (life, digest) in latest.items() if path not in own and digest != NOT_KEPT}
        following = {}
        for path, digest in own.items():
            alike = (life for old, life in gone.items() if are_alike(lines_in(old), lines_in(digest)))
            life = latest[path][0] if path in latest else gone[digest] if digest in gone else next(alike, next(numbers))
            following[path] = (life, digest)
            lives[life].add((version, path))
        latest = following
    return list(lives.values())


@dataclass(frozen=True)
class TextErasure:
    """Private words that the author has removed, such as a password."""

    rule: str
    """The rule that found them, by which an update from the source keeps them out. Empty if none did."""
    values: frozenset[str]
    replacement: str
    any_case: bool = False
    """Whether they go whatever their capitals. A secret in other capitals is not that secret."""
    spared: str = ""
    """A spelling that stays because it is another word, as “may” is beside “May”."""
    neighbours: tuple[Path, ...] = ()
    """The folders of the workspace's other skills, whose source records may name the words in a title."""

    def applied(self, skill: Skill) -> Skill:
        """The skill with the words gone from its source record. The fix itself takes them from the text."""
        try:
            return _with_sources_changed(skill, partial(self._without, title=skill_title(skill)))
        except StudioError:  # The checks report a damaged record.
            return skill.with_text_of(ORIGIN_FILE, self.blanked(skill.text_of(ORIGIN_FILE) or ""))

    def _without(self, origin: Origin, title: str = "") -> Origin:
        baseline = {path: self.blanked(text) for path, text in origin.baseline.items()}
        if baseline != origin.baseline:
            origin = replace(origin, baseline=baseline, removed=tuple(sorted({*origin.removed, self.rule} - {""})))
        return self._without_titles(origin, title)

    def _without_titles(self, origin: Origin, title: str = "") -> Origin:
        """`title` is the skill's present one, which an update should find in place of an erased one."""
        from studio.skill.chapter_titles import with_private_hidden, with_unsaid_hidden

        recipe = with_unsaid_hidden(with_private_hidden(origin.recipe, self._is_in_name), origin.baseline.values())
        if self.blanked(recipe.title) != recipe.title:
            recipe = replace(recipe, title=self.blanked(title or recipe.title))
        recipe = replace(recipe, document_title=self.blanked(recipe.document_title))
        erased = tuple(hidden_path(p) if p.endswith(".md") and self._is_in_name(p) else p for p in origin.erased)
        return replace(origin, recipe=recipe, erased=erased)

    def blanked(self, text: str) -> str:
        for value in sorted(self.values, key=len, reverse=True):
            if self.any_case or value in text:  # A short one may also stand by chance inside a longer word or number.
                # In capitals, ß is SS.
                words = f"(?i:{re.escape(value)}|{re.escape(value.upper())})" if self.any_case else re.escape(value)
                text = re.sub(rf"(?<![^\W_]){words}(?![^\W_])", self._in_place_of, text)
        return text

    def _in_place_of(self, found: re.Match[str]) -> str:
        return found[0] if found[0] == self.spared else self.replacement

    def erase_copies(self, history: History, folder: Path) -> None:
        def change(path: str, data: bytes) -> bytes:
            if is_source_record(path):
                return _changed_record(data, self._without)
            text = decode(data) or ""
            with suppress(ValueError, RecursionError):  # In JSON, as in a skill's tests, some characters are escaped.
                old = json.loads(text) if path.endswith(".json") else None
                is_authors_data = not path.lower().startswith(f"{TESTS_FOLDER}/")  # Where a key may be a person's name.
                if (new := with_texts_changed(old, self.blanked, keys_too=is_authors_data)) != old:
                    return json.dumps(new, indent=2).encode()
                if old is not None and not is_authors_data:
                    return data
            return data if (blanked := self.blanked(text)) == text else encode_like(blanked, data)

        history.rewrite_files(folder, RECORD_FILE.__ne__, change)
        forget_former_folders(folder, self._is_in_name)
        for neighbour in self.neighbours:
            self._erase_titles(history, neighbour)
        history.rewrite_runs(self.blanked)
        _erase_strays(history, folder)
        erase_words_from_ledgers(
            folder, self.blanked, self._blanked_name, change, lambda skill: bool(self.first_holder(skill))
        )

    def _erase_titles(self, history: History, folder: Path) -> None:
        """From another skill's records, unless that skill has the words itself."""
        from studio.skill.source_privacy import with_private_record

        skill = read_skill(folder)
        if self.first_holder(skill):
            return
        forget_former_folders(folder, self._is_in_name)
        change = partial(self._without_titles, title=skill_title(skill))
        for file in (file for file in with_private_record(skill).files if is_source_record(file.path)):
            if (record := _changed_record(file.read(), change)) not in (b"", skill.files_by_path[file.path].read()):
                with explained(f"save {folder / file.path}"):
                    write_file(folder / file.path, record)
        history.rewrite_files(folder, is_source_record, lambda _, record: _changed_record(record, change) or record)

    def _is_in_name(self, name: str) -> bool:
        return self._blanked_name(name) != name

    def _blanked_name(self, name: str) -> str:
        """A skill's or a file's name without the words, which it may spell as `zoe-smith` or `Zoe_Smith`."""
        for spelling in (each for value in self.values for each in (value, derive_name(value))):
            if words := re.findall(r"[^\W_]+", spelling):
                pattern = r"[ _.-]*".join(words)
                name = re.sub(rf"(?i)(?<![^\W_])(?<!\[){pattern}(?![^\W_])", self.replacement, name)
        return name

    def first_holder(self, skill: Skill) -> str:
        """The path of the first of the author's files in a skill that has the words. Empty if none has."""
        files = (f for f in all_files(skill) if f.size <= _LARGEST_COMPARED_FILE and not is_own_record(f.path))
        return next((file.path for file in files if self.blanked(text := file.read_text() or "") != text), "")


def words_erasure(skill: Skill, words: str, others: Sequence[Skill] = ()) -> TextErasure:
    """Erases words that the author names, and has already deleted from the skill. `others` are those beside it."""
    if not words:
        raise StudioError("Type the words to erase.")
    folders = tuple(other.folder for other in others)
    erasure = TextErasure("", frozenset([words]), "[erased]", any_case=True, neighbours=folders)
    if words.isalpha() and (small := words.lower()) != words:
        exact = TextErasure("", frozenset([small]), "")
        erasure = replace(erasure, spared=small) if any(map(exact.first_holder, (skill, *others))) else erasure
    if path := erasure.first_holder(skill):
        raise StudioError(f"Those words are still in {shown_name(path)}. Delete them there first.")
    return erasure


def erase_gone_folder(history: History, gone: GoneFolder) -> None:
    if gone.key:  # First, since only the history knows the skill's identity, should this have to be done again.
        identity = history.revived(gone.version, gone.folder).identity if gone.version else ""
        history.erase_files(gone.folder, (), digests_in_ledgers(gone.folder, identity, lambda _: True))
        erase_skill_from_ledgers(gone.folder, identity)
    history.erase_gone(gone)
    _erase_strays(history, gone.folder)


def _with_sources_changed(skill: Skill, change: Callable[[Origin], Origin]) -> Skill:
    """Raises `StudioError` if the record cannot be read, since it may then hold what is to be erased."""
    copies = (file for file in skill.files if is_source_record(file.path) and file.path != ORIGIN_FILE)
    skill = skill.with_files({copy.path: _changed_record(copy.read(), change) or None for copy in copies})
    origins = origins_of(skill)
    changed = tuple(map(change, origins))
    return skill if changed == origins else with_origins(skill, changed)


def _changed_record(record: bytes, change: Callable[[Origin], Origin]) -> bytes:
    holder = Skill(Path(), "").with_files({ORIGIN_FILE: record})
    try:
        return _with_sources_changed(holder, change).files_by_path[ORIGIN_FILE].read()
    except StudioError:  # What cannot be read cannot be searched.
        return b""


def _erase_strays(history: History, folder: Path) -> None:
    """Deletes the files that may hold a copy of anything, and that nothing needs."""
    data, left_by_a_crash = history.path.parent, f"{TEMPORARY_PREFIX}*"
    strays: Iterable[Path] = (
        *damaged_copies(history.path),
        *data.glob("errors.log*"),
        data / "cache",
        *data.glob(left_by_a_crash),
        *folder.rglob(left_by_a_crash),
        *folder.parent.glob(left_by_a_crash),
    )
    for path in strays:
        with explained(f"erase {path}"), suppress(FileNotFoundError):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    remove_what_crashes_left(at_once=True)
