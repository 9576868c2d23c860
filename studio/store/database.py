"""The one SQLite file in the user's data folder, and the steps that bring it up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from studio.errors import StudioError, explained
from studio.store.folders import data_folder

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
]


def usual_database() -> Path:
    return data_folder() / "studio.sqlite"


@contextmanager
def transaction(path: Path) -> Iterator[sqlite3.Connection]:
    """A transaction on a connection of its own, so that any thread or copy of the app may open one."""
    with explained(f"open {path}"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)
    try:
        with closing(sqlite3.connect(path, timeout=20, isolation_level=None)) as database:
            database.execute("PRAGMA auto_vacuum = FULL")
            database.execute("PRAGMA foreign_keys = ON")
            database.execute("PRAGMA secure_delete = ON")  # Erased content must not linger in free pages.
            database.execute("BEGIN IMMEDIATE")
            _migrate(database, path)
            yield database
            database.execute("COMMIT")
    except sqlite3.DatabaseError as error:
        raise StudioError(f"The history in {path} could not be used: {error}.") from error


def _migrate(database: sqlite3.Connection, path: Path) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > len(MIGRATIONS):
        raise StudioError(f"The history in {path} was written by a newer Skill Studio. Update the app to use it.")
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in statements:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {number}")
