"""Reads what is left of a damaged SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

_PAGE_SIZE, _PAGE_COUNT = 4096, slice(28, 32)  # https://www.sqlite.org/fileformat.html#the_database_header
_MOST_MISSES_IN_A_ROW = 10_000
_UNREADABLE = (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError)


def copy_readable_rows(damaged: bytes, new: sqlite3.Connection) -> None:
    """Fills the empty tables of `new` from a file that was made by the same statements."""
    query = "SELECT name, rootpage, sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
    for table, root, definition in new.execute(query).fetchall():
        columns = [name for (name,) in new.execute("SELECT name FROM pragma_table_info(?)", (table,))]
        key = columns[0] if definition.endswith("WITHOUT ROWID") else "rowid"
        with closing(_with_one_table(damaged, table, root, definition)) as old:
            for rows in _rows_by_key(old, table, key):
                with suppress(sqlite3.DatabaseError):
                    new.executemany(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)


def _with_one_table(damaged: bytes, table: str, root: int, definition: str) -> sqlite3.Connection:
    """A copy of the file under a sound first page. SQLite reads nothing if the header or the list of tables is lost."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as sound:
        sound.execute(f"PRAGMA page_size = {_PAGE_SIZE}")
        sound.execute("PRAGMA writable_schema = ON")
        entry = (table, table, root, definition.replace("AUTOINCREMENT", ""))
        sound.execute("INSERT INTO sqlite_master VALUES ('table', ?, ?, ?, ?)", entry)
        first = bytearray(sound.serialize())
    first[_PAGE_COUNT] = bytes(4)  # So that it is taken from the size of the file, which may have been cut short.
    database = sqlite3.connect(":memory:")
    database.deserialize((first + damaged[_PAGE_SIZE:]).ljust(root * _PAGE_SIZE, b"\0"))
    return database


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
