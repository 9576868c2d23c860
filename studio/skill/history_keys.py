"""Which skill in the history a folder holds. This is the part of `History` that follows renames and moves.

A skill's versions, chats and test runs are stored under one key. Its identity leads to that key, so clones share it.
A skill with no identity yet is known by its folder or, once that has gone, by the text of its SKILL.md.
"""

import os
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from studio.skill.digests import are_alike, lines_of
from studio.skill.record import read_record
from studio.store.database import unpacked


class Sighting(NamedTuple):
    """A skill as it was seen in a folder."""

    folder: Path
    identity: str = ""
    digest: str = ""
    """That of its SKILL.md."""
    text: str = ""


def key_at(database: Connection, folder: Path) -> str | None:
    """The key of the skill that was last seen in `folder`."""
    found = database.execute("SELECT skill FROM homes WHERE folder = ? ORDER BY id DESC", (str(folder),)).fetchone()
    return found[0] if found else None


def has_identity(database: Connection, identity: str) -> bool:
    return bool(database.execute("SELECT 1 FROM identities WHERE identity = ?", (identity,)).fetchone())


def key_of(database: Connection, seen: Sighting) -> str:
    """The key of a skill, which is from now on the one in that folder."""
    folder, here = seen.folder, key_at(database, seen.folder)
    known = database.execute("SELECT skill FROM identities WHERE identity = ?", (seen.identity,)).fetchone()
    if known:
        key: str = known[0]
        if here and here != key and not _is_identified(database, here) and not _was_deleted(database, here, folder):
            _join(database, here, key)  # This clone had a history of its own before the identity reached it.
    elif here and (not _is_identified(database, here) or _carries_on(database, here, seen)):
        key = here
    else:
        key = _key_by_content(database, seen) or os.urandom(16).hex()
    if seen.identity and not known:
        database.execute("INSERT INTO identities VALUES (?, ?)", (seen.identity, key))
    if key != key_at(database, folder):
        left = [old for old in homes_of(database, key) if not _is_a_clone(old, seen)]
        if left and folder not in left:
            _follow_move(database, key, left[0], folder)
        database.execute("INSERT OR REPLACE INTO homes (folder, skill) VALUES (?, ?)", (str(folder), key))
    if seen.digest:
        note = "UPDATE homes SET digest = :digest WHERE folder = :folder AND skill = :key AND digest != :digest"
        database.execute(note, {"digest": seen.digest, "folder": str(folder), "key": key})
    return key


def _carries_on(database: Connection, key: str, seen: Sighting) -> bool:
    """Whether a skill is the one that was last in its folder, though its record is lost or is now a colleague's."""
    if _was_deleted(database, key, seen.folder):
        return False
    home = "SELECT digest FROM homes WHERE folder = ? AND skill = ?"
    if database.execute(home, (str(seen.folder), key)).fetchone() == (seen.digest,):
        return True
    latest = """SELECT digest, data FROM version_files JOIN versions ON version = id JOIN contents USING (digest)
        WHERE skill = ? AND path = 'SKILL.md' ORDER BY id DESC"""
    found = database.execute(latest, (key,)).fetchone() if seen.identity else None
    return found is not None and are_alike(lines_of(unpacked(*found).decode()), lines_of(seen.text))


def _is_a_clone(other: Path, seen: Sighting) -> bool:
    """Whether a folder in which a skill was seen earlier still holds it. Its neighbour would be a duplicate."""
    if other.parent == seen.folder.parent or not os.path.exists(other):
        return False
    return not seen.identity or read_record(other).identity == seen.identity


def homes_of(database: Connection, key: str) -> list[Path]:
    return [Path(f) for (f,) in database.execute("SELECT folder FROM homes WHERE skill = ? ORDER BY id DESC", (key,))]


def _is_identified(database: Connection, key: str) -> bool:
    return bool(database.execute("SELECT 1 FROM identities WHERE skill = ?", (key,)).fetchone())


def _was_deleted(database: Connection, key: str, folder: Path) -> bool:
    latest = "SELECT kind FROM versions WHERE skill = ? AND folder = ? ORDER BY id DESC LIMIT 1"
    return bool(database.execute(latest, (key, str(folder))).fetchone() == ("deleted",))


def _key_by_content(database: Connection, seen: Sighting) -> str | None:
    """The key of a skill with this text whose folder has gone."""
    query = """SELECT skill, folder FROM homes WHERE digest = :digest OR skill IN (
        SELECT skill FROM version_files JOIN versions ON version = id WHERE digest = :digest AND path = 'SKILL.md'
    ) ORDER BY id DESC"""
    for key, place in database.execute(query, {"digest": seen.digest}).fetchall() if seen.digest else ():
        old = Path(place)
        if not os.path.exists(old) and not _was_deleted(database, key, old):
            return str(key)
    return None


def _join(database: Connection, old: str, new: str) -> None:
    for table in ("versions", "test_runs", "test_run_files", "chat_run_files", "homes"):
        database.execute(f"UPDATE OR REPLACE {table} SET skill = ? WHERE skill = ?", (new, old))


def _follow_move(database: Connection, key: str, old: Path, new: Path) -> None:
    """Follows a skill to a new folder. If the folder around it has gone too, all that lay in that comes along."""
    old_root, new_root = old, new
    while old_root.name and old_root.name == new_root.name and not os.path.exists(old_root.parent):
        old_root, new_root = old_root.parent, new_root.parent
    rename_home(database, old, new, key)
    if old_root == old:
        return
    for table, column in (("homes", "folder"), ("versions", "folder"), ("chat_runs", "workspace")):
        for (place,) in database.execute(f"SELECT DISTINCT {column} FROM {table}").fetchall():
            if Path(place).is_relative_to(old_root):
                moved = str(new_root / Path(place).relative_to(old_root))
                database.execute(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", (moved, place))


def rename_home(database: Connection, old: Path, new: Path, key: str | None = None) -> None:
    values = {"old": str(old), "new": str(new), "key": key or key_at(database, old)}
    database.execute(  # A new row, since the latest says which skill is in a folder.
        """INSERT OR REPLACE INTO homes (folder, skill, digest)
        SELECT :new, skill, digest FROM homes WHERE folder = :old AND skill = :key""",
        values,
    )
    database.execute("DELETE FROM homes WHERE folder = :old AND skill = :key AND folder != :new", values)
    database.execute("UPDATE versions SET folder = :new WHERE folder = :old AND skill = :key", values)
    database.execute("UPDATE chat_runs SET workspace = :new WHERE workspace = :old", values)  # Opened by itself.
