"""The SQLite file in the user's data folder: its tables, the steps that bring it up to date, and its repair."""

import hashlib
import logging
import re
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from studio.errors import StudioError, explained
from studio.progress import give_way
from studio.store.files import rename, temporary_path, write_file
from studio.store.folders import data_folder
from studio.store.salvage import copy_readable_rows, loose_rows, user_version_of

T = TypeVar("T")
log = logging.getLogger(__name__)
_SECONDS_TO_WAIT = 3
_REPAIRING = threading.Lock()
_DIGEST = re.compile("(?:[0-9a-f]{64})?")
_SKILL_HEADER = re.compile(r"---\n(?:(?!---).*\n)*?name: *[\"']?([\w-]+)")
_SKILL_RECORD = re.compile(r"#.*\nformat: \d+\nidentity: '?(\w+)'?\nfolder: '?([\w-]+)")

# The file's `user_version` is the number of steps applied. Add steps; never change a released one.
MIGRATIONS: list[list[str]] = [
    [
        "CREATE TABLE contents (digest TEXT PRIMARY KEY, size INTEGER NOT NULL, data BLOB NOT NULL)",
        """CREATE TABLE versions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            folder TEXT NOT NULL,
            time REAL NOT NULL,
            kind TEXT NOT NULL,
            label TEXT NOT NULL
        )""",
        "CREATE INDEX versions_by_folder ON versions (folder)",
        """CREATE TABLE version_files (
            version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
            path TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (version, path)
        ) WITHOUT ROWID""",
        "CREATE INDEX version_files_by_digest ON version_files (digest)",
        "CREATE TABLE chat_runs (id INTEGER PRIMARY KEY AUTOINCREMENT, workspace TEXT NOT NULL, record TEXT NOT NULL)",
        """CREATE TABLE chat_run_files (
            run INTEGER NOT NULL REFERENCES chat_runs ON DELETE CASCADE,
            folder TEXT NOT NULL,
            path TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (run, folder, path, digest)
        ) WITHOUT ROWID""",
        """CREATE TABLE test_runs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            folder TEXT NOT NULL,
            kind TEXT NOT NULL,
            record TEXT NOT NULL
        )""",
        "CREATE INDEX test_runs_by_folder ON test_runs (folder)",
        """CREATE TABLE test_run_files (
            run INTEGER NOT NULL REFERENCES test_runs ON DELETE CASCADE,
            folder TEXT NOT NULL,
            path TEXT NOT NULL,
            digest TEXT NOT NULL,
            PRIMARY KEY (run, folder, path, digest)
        ) WITHOUT ROWID""",
    ],
    [
        # `skill` is a key that stays with a skill. For rows from before this step, it is the folder's path then.
        "ALTER TABLE versions ADD COLUMN skill TEXT NOT NULL DEFAULT ''",
        "UPDATE versions SET skill = folder",
        "DROP INDEX versions_by_folder",
        "CREATE INDEX versions_by_skill ON versions (skill)",
        "ALTER TABLE test_runs RENAME COLUMN folder TO skill",
        "ALTER TABLE test_run_files RENAME COLUMN folder TO skill",
        "ALTER TABLE chat_run_files RENAME COLUMN folder TO skill",
        "CREATE TABLE identities (identity TEXT PRIMARY KEY, skill TEXT NOT NULL)",
        # Where each skill was last seen, once for each clone, and the digest of its SKILL.md there.
        """CREATE TABLE homes (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            folder TEXT NOT NULL,
            skill TEXT NOT NULL,
            digest TEXT NOT NULL DEFAULT '',
            UNIQUE (folder, skill)
        )""",
        "CREATE INDEX homes_by_skill ON homes (skill)",
        """INSERT INTO homes (folder, skill) SELECT skill, skill FROM (
            SELECT skill FROM versions UNION SELECT skill FROM test_runs
            UNION SELECT skill FROM test_run_files UNION SELECT skill FROM chat_run_files
        ) WHERE skill != ''""",
        """UPDATE homes SET digest = coalesce(
            (SELECT digest FROM test_run_files WHERE skill = homes.skill AND path = 'SKILL.md' ORDER BY run DESC),
            (SELECT digest FROM chat_run_files WHERE skill = homes.skill AND path = 'SKILL.md' ORDER BY run DESC),
            ''
        )""",
        "CREATE TABLE waiting_renames (id INTEGER PRIMARY KEY, old TEXT NOT NULL, new TEXT NOT NULL)",
    ],
]

# After a repair, these drop what has lost a part that it needs. A file without content counts as one that was not kept.
_TIDYING = [
    "UPDATE version_files SET digest = '' WHERE digest NOT IN (SELECT digest FROM contents)",
    "DELETE FROM versions WHERE id NOT IN (SELECT version FROM version_files WHERE path = 'SKILL.md' AND digest != '')",
    "DELETE FROM version_files WHERE version NOT IN (SELECT id FROM versions)",
    "DELETE FROM contents WHERE digest NOT IN (SELECT digest FROM version_files)",
    "DELETE FROM chat_runs WHERE NOT json_valid(record)",
    "DELETE FROM test_runs WHERE NOT json_valid(record)",
    "DELETE FROM chat_run_files WHERE run NOT IN (SELECT id FROM chat_runs)",
    "DELETE FROM test_run_files WHERE run NOT IN (SELECT id FROM test_runs)",
    "INSERT OR IGNORE INTO homes (folder, skill) SELECT folder, skill FROM versions ORDER BY id",
]


class DatabaseBusyError(StudioError):
    """The database cannot be used now, but can be later."""


class DamagedContentError(sqlite3.DatabaseError):
    """A stored file is not what was put in. SQLite checks only its own structure."""

    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def usual_database() -> Path:
    return data_folder() / "studio.sqlite"


def transact(path: Path, work: Callable[[sqlite3.Connection], T], wait: bool = True) -> T:
    """Runs `work` in a transaction on a connection of its own, so that any thread or copy of the app may.

    A damaged file is repaired, and `work` is run again. Without `wait`, a lock or damage raises `DatabaseBusyError`."""
    give_way()
    with explained(f"open {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():  # Closing a handle of the file would drop this process's locks on it.
            path.touch(mode=0o600)
        repairs = damaged_copies(path)
    try:
        try:
            return _run(path, work, wait)
        except sqlite3.DatabaseError as error:
            if _code(error) not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
            if not wait:
                raise DatabaseBusyError(f"The history in {path} has yet to be repaired.") from error
        with _REPAIRING, explained(f"repair the history in {path}"):
            if damaged_copies(path) == repairs:  # Or another thread has just done it.
                _repair(path)
        return _run(path, work, wait)
    except sqlite3.DatabaseError as error:
        if _code(error) == sqlite3.SQLITE_BUSY:
            raise DatabaseBusyError("Another program is using the history. Try again in a moment.") from error
        raise StudioError(f"The history in {path} could not be used: {error}.") from error


def _code(error: sqlite3.DatabaseError) -> int:
    """SQLite's primary result code. Python's own errors, as for text that is not UTF-8, have none."""
    usual = sqlite3.SQLITE_CORRUPT if isinstance(error, sqlite3.OperationalError) else sqlite3.SQLITE_ERROR
    return getattr(error, "sqlite_errorcode", usual) & 0xFF


def _run(path: Path, work: Callable[[sqlite3.Connection], T], wait: bool) -> T:
    with closing(_connect(path, _SECONDS_TO_WAIT if wait else 0)) as database:
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("BEGIN EXCLUSIVE")  # So that any wait is here, before `work` takes other locks.
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise StudioError(f"The history in {path} was written by a newer Skill Studio. Update the app to use it.")
        _migrate(database, range(version, len(MIGRATIONS)))
        result = work(database)
        database.execute("COMMIT")
        return result


def _connect(path: Path, timeout: float) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=timeout, isolation_level=None)
    database.execute("PRAGMA secure_delete = ON")  # Erased content must not linger in free pages.
    if not path.stat().st_size:
        database.execute("PRAGMA auto_vacuum = FULL")
    return database


def _migrate(database: sqlite3.Connection, steps: range) -> None:
    for step in steps:
        for statement in MIGRATIONS[step]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {step + 1}")


def unpacked(digest: str, data: bytes) -> bytes:
    """A stored file's content, checked against its digest."""
    try:
        if hashlib.sha256(content := zlib.decompress(data)).hexdigest() == digest:
            return content
    except (zlib.error, TypeError):
        pass
    raise DamagedContentError("a stored file is damaged")


def _is_intact(digest: str, data: bytes) -> bool:
    try:
        unpacked(digest, data)
    except DamagedContentError:
        return False
    return True


def _repair(path: Path) -> None:
    """Puts a new file, with every row that can still be read, in the place of a damaged one, which is set aside."""
    fresh, data = temporary_path(path.parent), path.read_bytes()
    try:
        formats, stated = range(len(MIGRATIONS), 0, -1), user_version_of(data)
        tries = (_recovered(data, steps) for steps in ([stated] if stated in formats else formats))
        fresh.touch(mode=0o600)
        write_file(fresh, max(tries, key=lambda found: found[0])[1])
        aside = path.with_name(f"{path.name}.damaged-{time.time_ns()}")
        rename(path, aside)
        fresh.replace(path)
    finally:
        fresh.unlink(missing_ok=True)
    log.warning("The history was damaged. What could be read was recovered, and the file is set aside as %s.", aside)


def _recovered(data: bytes, steps: int) -> tuple[int, bytes]:
    """How many versions and runs a damaged file yields if it has had these `steps`, and a sound file with them."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as new:
        new.execute("PRAGMA secure_delete = ON")
        new.execute("PRAGMA auto_vacuum = FULL")
        new.create_function("is_intact", 2, _is_intact)
        _migrate(new, range(steps))
        copy_readable_rows(data, new)
        _migrate(new, range(steps, len(MIGRATIONS)))
        _add_loose_rows(data, new)
        new.execute("DELETE FROM contents WHERE NOT is_intact(digest, data)")
        _give_texts_a_version(new)
        for statement in _TIDYING:
            new.execute(statement)
        sources = ("versions WHERE skill != ''", "chat_runs", "test_runs")
        counts = (new.execute(f"SELECT count(*) FROM {source}") for source in sources)
        return sum(count for [(count,)] in counts), new.serialize()


def _add_loose_rows(data: bytes, new: sqlite3.Connection) -> None:
    """Adds the rows of versions that their tables no longer lead to. Each is known by the types of its values."""
    whole = {number for (number,) in new.execute("SELECT version FROM version_files")}
    for row in loose_rows(data):
        with suppress(sqlite3.DatabaseError):
            match row:
                case (int(), str(digest), int(size), bytes(packed)):
                    new.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (digest, size, packed))
                case (int(), str(folder), float() | int(), str(), str(), *skill):
                    new.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", (*row[:5], *(skill or [folder])))
                case (int(version), str(path), str(digest)) | (str(digest), int(version), str(path)):
                    if _DIGEST.fullmatch(digest):
                        new.execute("INSERT OR IGNORE INTO version_files VALUES (?, ?, ?)", (version, path, digest))
    in_part = {row for row in new.execute("SELECT id FROM versions") if row[0] not in whole}
    new.executemany("UPDATE versions SET kind = 'recovered' WHERE id = ?", in_part)


def _give_texts_a_version(new: sqlite3.Connection) -> None:
    """Makes a version of each skill's instructions that have lost theirs, with the files that are still known.

    It is of the skill whose folder has the name in them, and counts as older than any whole version."""
    listed = "SELECT digest FROM version_files WHERE path != 'SKILL.md' OR version IN (SELECT id FROM versions)"
    places = new.execute("SELECT folder, skill FROM versions UNION ALL SELECT folder, skill FROM homes").fetchall()
    homes = {Path(str(folder)).name: (folder, skill) for folder, skill in places}
    found = []
    for digest, data in new.execute(f"SELECT digest, data FROM contents WHERE digest NOT IN ({listed}) ORDER BY rowid"):
        text = unpacked(digest, data)[:4096].decode(errors="replace")
        if header := _SKILL_HEADER.match(text):
            found.append((digest, homes.get(header[1], (header[1], header[1]))))
        elif (record := _SKILL_RECORD.match(text)) and not homes.get(record[2]):
            new.execute("INSERT OR IGNORE INTO identities VALUES (?, ?)", record.groups())
    if not found:
        return
    highest = "SELECT max(id) FROM (SELECT id FROM versions UNION SELECT version FROM version_files)"
    (room,) = new.execute(highest).fetchone()
    for table, column in (("versions", "id"), ("version_files", "version")):
        new.execute(f"UPDATE OR IGNORE {table} SET {column} = {column} + ?", ((room or 0) + len(found),))
    for number, (digest, (folder, skill)) in enumerate(found, 1):
        row = (number, folder, time.time(), "recovered", "Its date is not known", skill)
        new.execute("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)", row)
        others = """INSERT INTO version_files SELECT ?, path, digest FROM version_files
            WHERE version = (SELECT max(version) FROM version_files WHERE digest = ? AND path = 'SKILL.md')"""
        new.execute(others, (number, digest))
        new.execute("INSERT OR IGNORE INTO version_files VALUES (?, 'SKILL.md', ?)", (number, digest))


def damaged_copies(path: Path) -> list[Path]:
    """The damaged files that were set aside from beside a database, the oldest first."""
    return sorted(path.parent.glob(f"{path.stem}*.damaged-*"))
