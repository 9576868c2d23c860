"""The history's tables of versions and their contents: which versions are kept, replaced and dropped."""

import hashlib
import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from sqlite3 import Connection

from studio.skill.digests import NOT_KEPT
from studio.store.database import unpacked

MOST_BYTES = 500_000_000
MOST_AUTOMATIC_VERSIONS = 200
_SECONDS_BETWEEN_VERSIONS = 300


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
    RECOVERED = "recovered"
    """From a damaged database, which may no longer list every file that it had."""


_ROUTINE = (VersionKind.AUTOMATIC, VersionKind.BEFORE)


@dataclass(frozen=True)
class Version:
    id: int
    folder: Path
    """The clone in which it was made."""
    time: float
    kind: VersionKind
    label: str


def add_version(
    database: Connection, key: str, version: Version, digests: Mapping[str, str], read: Callable[[str], bytes]
) -> None:
    kind = version.kind
    recent = versions_where(database, "skill = ? AND folder = ? ORDER BY id DESC LIMIT 2", key, str(version.folder))
    unchanged = bool(recent) and digests_in(database, recent[0].id) == digests
    if unchanged and kind in _ROUTINE and recent[0].kind not in (VersionKind.UNSAVED, VersionKind.DELETED):
        # Left as automatic, it would be replaced by the next save.
        if (kind, recent[0].kind) == (VersionKind.BEFORE, VersionKind.AUTOMATIC):
            database.execute("UPDATE versions SET kind = ? WHERE id = ?", (kind, recent[0].id))
        return
    insert = "INSERT INTO versions (skill, folder, time, kind, label) VALUES (?, ?, ?, ?, ?)"
    number = database.execute(insert, (key, str(version.folder), version.time, kind, version.label)).lastrowid
    for path, digest in digests.items():
        if digest != NOT_KEPT and not is_stored(database, digest):
            digest = store_content(
                database, read(digest)
            )  # Another program may have changed the file since it was hashed.
        elif digest != NOT_KEPT and kind not in _ROUTINE:
            content_of(database, digest)  # The author counts on this version, so what it shares must not be damaged.
        database.execute("INSERT INTO version_files VALUES (?, ?, ?)", (number, path, digest))
    if recent and _supersedes(version, recent, unchanged):
        delete_versions(database, [recent[0].id])
    _trim(database, key)


def _supersedes(new: Version, recent: Sequence[Version], unchanged: bool) -> bool:
    latest = recent[0]
    still_typing = new.time - latest.time < _SECONDS_BETWEEN_VERSIONS
    if latest.kind is VersionKind.UNSAVED:
        return unchanged or (new.kind is VersionKind.UNSAVED and still_typing)
    if latest.kind is not VersionKind.AUTOMATIC:
        return False
    close_to_previous = len(recent) == 2 and latest.time - recent[1].time < _SECONDS_BETWEEN_VERSIONS
    return unchanged or (new.kind is VersionKind.AUTOMATIC and still_typing and close_to_previous)


def _trim(database: Connection, key: str) -> None:
    """Drops the oldest versions, automatic ones first. The newest always stays.

    So does one that the author named, which takes none of the room: it would crowd out every later version."""
    automatic = "kind IN ('automatic', 'before')"
    surplus = f"skill = ? AND {automatic} ORDER BY id DESC LIMIT -1 OFFSET {MOST_AUTOMATIC_VERSIONS}"
    delete_versions(database, ids_where(database, surplus, key))
    droppable = "kind != 'named' AND id < (SELECT max(id) FROM versions)"
    least_valued = f"{droppable} ORDER BY NOT {automatic}, kind != 'export', id LIMIT 1"
    total = "SELECT total(size) FROM contents"
    named = "SELECT digest FROM version_files JOIN versions ON version = id WHERE kind = 'named'"
    sizes = (total, f"{total} WHERE digest NOT IN ({named})")  # The first is quicker, and nearly always settles it.
    while all(database.execute(size).fetchone()[0] > MOST_BYTES for size in sizes):
        if not (oldest := ids_where(database, least_valued)):
            break
        delete_versions(database, oldest)


def versions_where(database: Connection, which: str, *values: str | None) -> list[Version]:
    rows = database.execute(f"SELECT id, folder, time, kind, label FROM versions WHERE {which}", values)
    return [Version(number, Path(folder), when, VersionKind(kind), label) for number, folder, when, kind, label in rows]


def ids_where(database: Connection, which: str, *values: str | None) -> list[int]:
    return [number for (number,) in database.execute(f"SELECT id FROM versions WHERE {which}", values)]


def digests_in(database: Connection, version: int) -> Mapping[str, str]:
    return dict(database.execute("SELECT path, digest FROM version_files WHERE version = ?", (version,)))


def is_stored(database: Connection, digest: str) -> bool:
    return bool(database.execute("SELECT 1 FROM contents WHERE digest = ?", (digest,)).fetchone())


def store_content(database: Connection, content: bytes) -> str:
    """Stores a file's content, and returns its digest."""
    digest = hashlib.sha256(content).hexdigest()
    data = zlib.compress(content, 1 if len(content) < 1_000_000 else 0)  # Large files are mostly packed already.
    database.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", (digest, len(data), data))
    return digest


def content_of(database: Connection, digest: str) -> bytes:
    (data,) = database.execute("SELECT data FROM contents WHERE digest = ?", (digest,)).fetchone() or (b"",)
    return unpacked(digest, data)


def delete_versions(database: Connection, versions: Collection[int]) -> None:
    for version in versions:
        digests = list(digests_in(database, version).values())
        database.execute("DELETE FROM versions WHERE id = ?", (version,))
        drop_unused(database, digests)


def drop_unused(database: Connection, digests: Collection[str]) -> None:
    unused = "DELETE FROM contents WHERE digest = :d AND NOT EXISTS (SELECT 1 FROM version_files WHERE digest = :d)"
    database.executemany(unused, [{"d": digest} for digest in digests])
