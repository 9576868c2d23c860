"""Earlier versions of whole skills, kept outside their folders. Identical content is stored once."""

import json
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from studio.errors import StudioError
from studio.skill.digests import NOT_KEPT, all_files, digests_of
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.store.database import transaction, usual_database

MOST_BYTES = 500_000_000
MOST_AUTOMATIC_VERSIONS = 200
_SECONDS_BETWEEN_VERSIONS = 300
_ERASED = "[erased]"


class VersionKind(StrEnum):
    AUTOMATIC = "automatic"
    """Taken at each save. Each replaces the one before it until five minutes have passed."""
    BEFORE = "before"
    """What was there before something replaced it: the first edit, a restore, another program."""
    NAMED = "named"
    EXPORT = "export"
    DELETED = "deleted"
    UNSAVED = "unsaved"
    """Edits that could not be written to the skill's folder."""


_ROUTINE = (VersionKind.AUTOMATIC, VersionKind.BEFORE)


@dataclass(frozen=True)
class Version:
    id: int
    folder: Path
    time: float
    kind: VersionKind
    label: str


class History:
    def __init__(self, path: Path | None = None, clock: Callable[[], float] = time.time) -> None:
        self.path = path or usual_database()
        self._clock = clock

    def record(self, skill: Skill, kind: VersionKind = VersionKind.AUTOMATIC, label: str = "") -> None:
        if skill.unreadable:
            return
        digests = digests_of(skill)
        with transaction(self.path) as database:
            recent = _versions(database, "WHERE folder = ? ORDER BY id DESC LIMIT 2", str(skill.folder))
            unchanged = bool(recent) and _digests(database, recent[0].id) == digests
            if unchanged and kind in _ROUTINE and recent[0].kind not in (VersionKind.UNSAVED, VersionKind.DELETED):
                # Left as automatic, it would be replaced by the next save.
                if (kind, recent[0].kind) == (VersionKind.BEFORE, VersionKind.AUTOMATIC):
                    relabel = "UPDATE versions SET kind = ?, label = ? WHERE id = ?"
                    database.execute(relabel, (kind, label, recent[0].id))
                return
            superseded = recent[:1] if recent and self._supersedes(kind, recent, unchanged) else []
            insert = "INSERT INTO versions (folder, time, kind, label) VALUES (?, ?, ?, ?)"
            version = database.execute(insert, (str(skill.folder), self._clock(), kind, label)).lastrowid
            rows = [(version, path, digest) for path, digest in digests.items()]
            database.executemany("INSERT INTO version_files VALUES (?, ?, ?)", rows)
            for file in all_files(skill):
                _store(database, digests[file.path], file)
            _delete(database, [old.id for old in superseded])
            self._trim(database, skill.folder)

    def _supersedes(self, kind: VersionKind, recent: list[Version], unchanged: bool) -> bool:
        latest = recent[0]
        still_typing = self._clock() - latest.time < _SECONDS_BETWEEN_VERSIONS
        if latest.kind is VersionKind.UNSAVED:
            return unchanged or (kind is VersionKind.UNSAVED and still_typing)
        if latest.kind is not VersionKind.AUTOMATIC:
            return False
        close_to_previous = len(recent) == 2 and latest.time - recent[1].time < _SECONDS_BETWEEN_VERSIONS
        return unchanged or (kind is VersionKind.AUTOMATIC and still_typing and close_to_previous)

    def _trim(self, database: sqlite3.Connection, folder: Path) -> None:
        """Drops the oldest versions, automatic ones before any that the author made. The newest always stays."""
        automatic = "kind IN ('automatic', 'before')"
        surplus = f"WHERE folder = ? AND {automatic} ORDER BY id DESC LIMIT -1 OFFSET {MOST_AUTOMATIC_VERSIONS}"
        _delete(database, [version.id for version in _versions(database, surplus, str(folder))])
        least_valued = (
            f"WHERE id < (SELECT max(id) FROM versions) ORDER BY NOT {automatic}, kind != 'export', id LIMIT 1"
        )
        while database.execute("SELECT total(size) FROM contents").fetchone()[0] > MOST_BYTES:
            if not (oldest := _versions(database, least_valued)):
                break
            _delete(database, [oldest[0].id])

    def versions(self, folder: Path) -> list[Version]:
        """The versions of the skill in `folder`, the newest first."""
        if not self.path.exists():
            return []
        with transaction(self.path) as database:
            return _versions(database, "WHERE folder = ? ORDER BY id DESC", str(folder))

    def deleted_skills(self, root: Path) -> list[Version]:
        """The last version of each skill that was under `root` and is gone, however it was deleted."""
        if not self.path.exists():
            return []
        with transaction(self.path) as database:
            latest = _versions(database, "WHERE id IN (SELECT max(id) FROM versions GROUP BY folder) ORDER BY id DESC")
        return [version for version in latest if version.folder.is_relative_to(root) and not version.folder.exists()]

    def restored(self, version: Version, current: Skill) -> Skill:
        """`current` with the content of `version`. Files that are the same, or were too large to keep, stay."""
        now = digests_of(current)
        with transaction(self.path) as database:
            then = _digests(database, version.id)
            if SKILL_FILE not in then:
                raise StudioError("That version is no longer in the history.")
            differing = {path: _content(database, d) for path, d in then.items() if d not in (NOT_KEPT, now.get(path))}
        text = differing.pop(SKILL_FILE).decode() if SKILL_FILE in differing else current.text
        gone = [path for path, digest in now.items() if path not in then and digest != NOT_KEPT]
        return replace(current, text=text).with_files({**dict.fromkeys(gone), **differing})

    def paths(self, folder: Path) -> list[str]:
        """Every file, other than the instructions, that any version of the skill holds."""
        query = "SELECT DISTINCT path FROM version_files JOIN versions ON version = id WHERE folder = ? ORDER BY path"
        with transaction(self.path) as database:
            return [path for (path,) in database.execute(query, (str(folder),)) if path != SKILL_FILE]

    def follow_rename(self, old: Path, new: Path) -> None:
        with transaction(self.path) as database:
            for table in ("versions", "test_runs", "test_run_files"):
                database.execute(f"UPDATE OR IGNORE {table} SET folder = ? WHERE folder = ?", (str(new), str(old)))

    def erase_file(self, folder: Path, path: str) -> None:
        """Erases a file for good, from versions and runs, also where the same content had another name or skill."""
        ours = "SELECT digest FROM version_files JOIN versions ON version = id WHERE folder = ? AND path = ?"
        with transaction(self.path) as database:
            _erase_runs(database, "folder = :folder AND path = :path", folder=str(folder), path=path)
            digests = [digest for (digest,) in database.execute(ours, (str(folder), path)) if digest != NOT_KEPT]
            erase = "DELETE FROM version_files WHERE digest = ? AND path != ?"
            database.executemany(erase, [(digest, SKILL_FILE) for digest in digests])
            _drop_unused(database, digests)

    def erase_skill(self, folder: Path) -> None:
        with transaction(self.path) as database:
            _erase_runs(database, "folder = :folder", folder=str(folder))
            _delete(database, [version.id for version in _versions(database, "WHERE folder = ?", str(folder))])


def _erase_runs(database: sqlite3.Connection, which: str, **values: str) -> None:
    """Deletes the test runs, and blanks the chat runs of every workspace, that may repeat these files' content.

    This must come before the versions are erased, which know the files from before their skill was renamed."""

    def runs_in(table: str) -> str:
        return f"""SELECT run FROM {table} WHERE digest IN (SELECT digest FROM {table} WHERE {which}
            UNION SELECT digest FROM version_files JOIN versions ON version = id WHERE {which})"""

    database.execute(f"DELETE FROM test_runs WHERE id IN ({runs_in('test_run_files')})", values)
    chats = f"SELECT id, record FROM chat_runs WHERE id IN ({runs_in('chat_run_files')})"
    for number, record in database.execute(chats, values).fetchall():
        run = json.loads(record)  # A model may reword a file anywhere after reading it, so all that it wrote goes.
        run |= {"answer": _ERASED, "failure": run["failure"] and _ERASED}
        for step in run["steps"]:
            names = {name: value for name, value in step["arguments"].items() if name.endswith("_name")}
            step |= {"arguments": names, "result": _ERASED, "files": []}
        database.execute("UPDATE chat_runs SET record = ? WHERE id = ?", (json.dumps(run), number))


def _versions(database: sqlite3.Connection, clauses: str, *values: str) -> list[Version]:
    rows = database.execute(f"SELECT id, folder, time, kind, label FROM versions {clauses}", values)
    return [Version(number, Path(folder), when, VersionKind(kind), label) for number, folder, when, kind, label in rows]


def _digests(database: sqlite3.Connection, version: int) -> Mapping[str, str]:
    return dict(database.execute("SELECT path, digest FROM version_files WHERE version = ?", (version,)))


def _store(database: sqlite3.Connection, digest: str, file: SkillFile) -> None:
    if digest != NOT_KEPT and not database.execute("SELECT 1 FROM contents WHERE digest = ?", (digest,)).fetchone():
        content = file.read()
        data = zlib.compress(content, 1 if len(content) < 1_000_000 else 0)  # Large files are mostly packed already.
        database.execute("INSERT INTO contents VALUES (?, ?, ?)", (digest, len(data), data))


def _content(database: sqlite3.Connection, digest: str) -> bytes:
    return zlib.decompress(database.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).fetchone()[0])


def _delete(database: sqlite3.Connection, versions: Collection[int]) -> None:
    for version in versions:
        digests = list(_digests(database, version).values())
        database.execute("DELETE FROM versions WHERE id = ?", (version,))
        _drop_unused(database, digests)


def _drop_unused(database: sqlite3.Connection, digests: Collection[str]) -> None:
    unused = "DELETE FROM contents WHERE digest = :d AND NOT EXISTS (SELECT 1 FROM version_files WHERE digest = :d)"
    database.executemany(unused, [{"d": digest} for digest in digests])
