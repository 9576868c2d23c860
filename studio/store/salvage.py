"""Reads what is left of a damaged SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_HEADER_SIZE, _PAGE_COUNT = 100, slice(28, 32)  # https://www.sqlite.org/fileformat.html#the_database_header
_MOST_MISSES_IN_A_ROW = 10_000
_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)


def opened_leniently(path: Path) -> sqlite3.Connection:
    """A copy of the file in memory, under a sound header: SQLite reads nothing of a file whose header is wrong."""
    with closing(sqlite3.connect(":memory:")) as sound:
        sound.execute("CREATE TABLE any (thing)")
        header = bytearray(sound.serialize()[:_HEADER_SIZE])
    header[_PAGE_COUNT] = bytes(4)  # So that it is taken from the size of the file, which may have been cut short.
    data = bytearray(path.read_bytes())
    data[:_HEADER_SIZE] = header
    database = sqlite3.connect(":memory:")
    database.deserialize(data)
    with suppress(*_UNREADABLE):
        database.execute("PRAGMA writable_schema = ON")  # It then passes over the parts of the schema that are lost.
    return database


def tables_of(database: sqlite3.Connection) -> set[str]:
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    with suppress(*_UNREADABLE):
        return {name for (name,) in database.execute(query)}
    return set()


def copy_readable_rows(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """Fills the tables of `new` from those of the same name in `old`."""
    for table in tables_of(new) & tables_of(old):
        columns = [name for (name,) in new.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        (definition,) = new.execute("SELECT sql FROM sqlite_master WHERE name = ?", (table,)).fetchone()
        key = columns[0] if definition.endswith("WITHOUT ROWID") else "rowid"
        for rows in _rows_by_key(old, table, key):
            with suppress(sqlite3.DatabaseError):
                new.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)


def _rows_by_key(database: sqlite3.Connection, table: str, key: str) -> Iterator[list[Any]]:
    """The rows of each value of a whole-number key, all or none. Each is sought afresh, to get past lost pages."""
    number = misses = 0
    while misses < _MOST_MISSES_IN_A_ROW:
        number, misses = number + 1, misses + 1
        with suppress(*_UNREADABLE, TypeError, OverflowError):
            following = f"SELECT {key} FROM {table} WHERE {key} >= ? ORDER BY {key} LIMIT 1"
            if not (found := database.execute(following, (number,)).fetchone()):
                return
            number = max(number, found[0])
            yield database.execute(f"SELECT * FROM {table} WHERE {key} = ?", (number,)).fetchall()
            misses = 0
