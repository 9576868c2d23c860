"""What one person keeps of their skills outside the folders: versions, chats and test runs. It owns those tables.

Identical content is stored once. Recording a version never waits: while the database is locked or damaged, versions
go to a second file with the same tables, and move across when the first can next be used.
"""

import math
import os
import time
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from sqlite3 import Connection, DatabaseError
from typing import TypeVar

from studio.documents.text import decode
from studio.errors import StudioError
from studio.progress import give_way
from studio.skill import history_runs as runs
from studio.skill.digests import NOT_KEPT, all_files, digests_of, text_digest
from studio.skill.history_keys import Sighting, has_identity, homes_of, key_at, key_of, rename_home
from studio.skill.history_versions import (
    Version,
    VersionKind,
    add_version,
    content_of,
    delete_versions,
    digests_in,
    drop_unused,
    ids_where,
    is_stored,
    store_content,
    versions_where,
)
from studio.skill.model import SKILL_FILE, ChangedError, Choices, Skill, SkillFile
from studio.skill.record import RECORD_FILE, Record, record_bytes, record_from
from studio.store.database import DatabaseBusyError, transact, usual_database

T = TypeVar("T")


@dataclass(frozen=True)
class GoneFolder:
    """A folder that is no longer there, of which the history still holds something."""

    folder: Path
    key: str
    """The skill's key in the history. Empty for a workspace, of which it holds chats."""
    version: Version | None = None
    """The last version, unless there are only chats and test runs."""
    text: str = ""
    """That version's SKILL.md."""


class _FirstFileError(Exception):
    """Carries an error of the first file past the transaction on the second, which would take it for its own."""


class History:
    """The history on this computer. A folder stands for the skill that `follow` or `record` last saw in it."""

    def __init__(self, path: Path | None = None, clock: Callable[[], float] = time.time) -> None:
        self.path = path or usual_database()
        self._waiting = self.path.with_stem(f"{self.path.stem}-waiting")
        self._clock = clock
        self.is_behind = False
        """Whether something has gone to the second file since the first was last used."""

    def _use(self, work: Callable[[Connection], T], wait: bool = True) -> T:
        def catch_up(database: Connection) -> None:
            try:
                transact(self._waiting, partial(_take_in, database))
            except _FirstFileError as carrier:
                raise carrier.args[0] from None

        if self._waiting.exists() and transact(self._waiting, _holds_anything):
            transact(self.path, catch_up, wait)
        self.is_behind = False
        return transact(self.path, work, wait)

    def _use_at_once(self, work: Callable[[Connection], object], put_off: Callable[[Connection], object]) -> None:
        try:
            self._use(work, wait=False)
        except DatabaseBusyError:
            transact(self._waiting, put_off)
            self.is_behind = True

    def follow(self, skills: Iterable[Skill]) -> None:
        """Finds what is stored for these skills, wherever they were when it was stored."""
        seen = [_sighting(skill) for skill in skills if not skill.unreadable]

        def follow(database: Connection) -> None:
            # Known skills first: one may have left the folder in which another now lies.
            for sighting in sorted(seen, key=lambda each: not has_identity(database, each.identity)):
                give_way()
                if os.path.exists(sighting.folder):
                    key_of(database, sighting)

        self._use(follow)

    def follow_rename(self, old: Path, new: Path) -> None:
        def put_off(waiting: Connection) -> None:
            waiting.execute("INSERT INTO waiting_renames (old, new) VALUES (?, ?)", (str(old), str(new)))
            waiting.execute("UPDATE versions SET folder = ? WHERE folder = ?", (str(new), str(old)))

        self._use_at_once(lambda database: rename_home(database, old, new), put_off)

    def record(self, skill: Skill, kind: VersionKind = VersionKind.AUTOMATIC, label: str = "") -> None:
        """Keeps a version, without waiting. Once this returns, the version is on disk."""
        if skill.unreadable:
            return
        version, whole = Version(0, skill.folder, self._clock(), kind, label), _with_record(skill)
        digests = digests_of(whole)
        files = {digests[file.path]: file for file in all_files(whole)}

        def add(database: Connection, key: str) -> None:
            add_version(database, key, version, digests, lambda digest: _latest_content(files[digest]))

        self._use_at_once(
            lambda database: add(database, key_of(database, _sighting(skill))),
            lambda waiting: add(waiting, _sighting(skill).identity),
        )

    def versions(self, folder: Path) -> list[Version]:
        """The versions of the skill in `folder`, the newest first."""
        return self._use(
            lambda database: versions_where(database, "skill = ? ORDER BY id DESC", key_at(database, folder))
        )

    def texts_of(self, folder: Path, path: str, until: float = math.inf) -> list[str]:
        """The texts that one file of a skill has had on disk up to a time, the newest first."""

        def read(database: Connection) -> list[bytes]:
            found = database.execute(
                "SELECT digest FROM version_files JOIN versions ON version = id WHERE skill = ? AND path = ? "
                "AND kind != ? AND digest != ? AND time <= ? GROUP BY digest ORDER BY max(id) DESC",
                (key_at(database, folder), path, VersionKind.UNSAVED, NOT_KEPT, until),
            )
            return [content_of(database, digest) for (digest,) in found.fetchall()]

        return [text for data in self._use(read) if (text := decode(data)) is not None]

    def gone_folders(self, root: Path) -> list[GoneFolder]:
        """The skills that were under `root`, however they were deleted, and then what no workspace accounts for."""
        gone, in_use = self._use(_gone_folders)
        listed = [each for each in gone if each.folder.is_relative_to(root) or each.folder.parent not in in_use]
        return sorted(listed, key=lambda each: (not each.folder.is_relative_to(root), not each.version))

    def restored(self, version: Version, current: Skill) -> Skill:
        """`current` with the content of `version`. Its choices stay, and so do files that were too large to keep."""
        now = digests_of(current)

        def read(database: Connection) -> tuple[Mapping[str, str], dict[str, bytes]]:
            then = {path: digest for path, digest in digests_in(database, version.id).items() if path != RECORD_FILE}
            return then, {p: content_of(database, d) for p, d in then.items() if d not in (NOT_KEPT, now.get(p))}

        then, differing = self._use(read)
        if SKILL_FILE not in then:
            raise StudioError("That version is no longer in the history.")
        text = differing.pop(SKILL_FILE).decode() if SKILL_FILE in differing else current.text
        gone = [path for path, digest in now.items() if path not in then and digest != NOT_KEPT]
        gone = [] if version.kind is VersionKind.RECOVERED else gone
        skill = replace(current, text=text).with_files({**dict.fromkeys(gone), **differing})
        left_out_then = self._use(lambda database: _record(database, version)).choices.left_out
        # A left-out file may have been renamed since, and taken the choice with it.
        return reduce(Skill.with_left_out, left_out_then & (differing.keys() - now.keys()), skill)

    def revived(self, version: Version, folder: Path) -> Skill:
        """A deleted skill as it was, with its identity and the files that it left out, to be created in `folder`."""
        record = self._use(lambda database: _record(database, version))
        return replace(self.restored(version, Skill(folder, "", identity=record.identity)), choices=record.choices)

    def follow_return(self, gone: GoneFolder, skill: Skill) -> None:
        """Gives a skill that was created from a deleted one that one's history."""

        def follow(database: Connection) -> None:
            database.execute("INSERT OR REPLACE INTO identities VALUES (?, ?)", (skill.identity, gone.key))
            rename_home(database, gone.folder, skill.folder, gone.key)

        self._use(follow)
        self.record(skill)

    def differing(self, earlier: Version, later: Version) -> tuple[Skill, Skill]:
        """Two versions with only the files in which they differ, which is quick however large the skill is."""

        def read(version: Version, other: Version, database: Connection) -> Skill:
            own, others = digests_in(database, version.id), digests_in(database, other.id)
            files = {p: content_of(database, d) if d else b"" for p, d in own.items() if others.get(p) != d}
            text = files.pop(SKILL_FILE, b"").decode()
            choices = _record(database, version).choices if RECORD_FILE in others else Choices()
            return replace(Skill(later.folder, text).with_files(files), choices=choices)

        return self._use(lambda database: (read(earlier, later, database), read(later, earlier, database)))

    def file_lists(self, folder: Path) -> list[Mapping[str, str]]:
        """The digests of each version's files by path, the oldest version first."""

        def read(database: Connection) -> list[Mapping[str, str]]:
            return [
                digests_in(database, n) for n in ids_where(database, "skill = ? ORDER BY id", key_at(database, folder))
            ]

        return self._use(read)

    def content(self, digest: str) -> bytes:
        """The stored file with this digest, or nothing if there is none."""
        return self._use(lambda database: content_of(database, digest) if is_stored(database, digest) else b"")

    def paths(self, folder: Path) -> list[str]:
        """Every file, other than the instructions, that a version of the skill holds or that a run has read."""
        query = """SELECT path FROM version_files JOIN versions ON version = id WHERE skill = :key
            UNION SELECT path FROM chat_run_files WHERE skill = :key
            UNION SELECT path FROM test_run_files WHERE skill = :key"""
        rows = self._use(lambda database: database.execute(query, {"key": key_at(database, folder)}).fetchall())
        return sorted(path for (path,) in rows if path not in (SKILL_FILE, RECORD_FILE))

    def add_chat_run(self, workspace: Path, record: str, sources: Collection[runs.SeenFile]) -> None:
        self._use(lambda database: runs.add_chat(database, workspace, record, sources))

    def chat_runs(self, workspace: Path) -> list[str]:
        """The records of a workspace's chats, the oldest first."""
        query = "SELECT record FROM chat_runs WHERE workspace = ? ORDER BY id"
        return self._use(lambda database: [record for (record,) in database.execute(query, (str(workspace),))])

    def erase_chat_runs(self, workspace: Path) -> None:
        self._use(lambda database: database.execute("DELETE FROM chat_runs WHERE workspace = ?", (str(workspace),)))

    def add_test_run(self, folder: Path, kind: str, record: str, sources: Collection[runs.SeenFile]) -> int | None:
        return self._use(lambda database: runs.add_test(database, folder, kind, record, sources))

    def update_test_run(self, number: int | None, record: str) -> None:
        self._use(lambda database: database.execute("UPDATE test_runs SET record = ? WHERE id = ?", (record, number)))

    def test_runs(self, folder: Path, kind: str) -> list[tuple[int, str]]:
        """The id and the record of each of a skill's test runs, the newest first."""
        query = "SELECT id, record FROM test_runs WHERE skill = ? AND kind = ? ORDER BY id DESC"
        return self._use(lambda database: database.execute(query, (key_at(database, folder), kind)).fetchall())

    def tested_folders(self, kind: str) -> set[Path]:
        """Folders that may have runs of a kind. No other has any."""
        query = "SELECT DISTINCT homes.folder FROM homes JOIN test_runs USING (skill) WHERE kind = ?"
        return {Path(folder) for (folder,) in self._use(lambda database: database.execute(query, (kind,)).fetchall())}

    def erase_files(self, folder: Path, paths: Collection[str], digests: Collection[str]) -> None:
        """Erases content from every skill's versions and runs, and the runs that read this skill's `paths`."""

        def erase(database: Connection) -> None:
            key = key_at(database, folder)
            runs.erase(database, {*digests, *(d for path, d in runs.seen_digests(database, key) if path in paths)})
            delete = "DELETE FROM version_files WHERE digest = ? AND path != ?"
            database.executemany(delete, [(digest, SKILL_FILE) for digest in digests if digest != NOT_KEPT])
            drop_unused(database, digests)

        self._use(erase)

    def rewrite_files(self, folder: Path, wanted: Callable[[str], bool], change: Callable[[str, bytes], bytes]) -> None:
        """Passes each of the `wanted` paths, in every version of a skill, through `change`."""
        ours = "version IN (SELECT id FROM versions WHERE skill = ?)"

        def rewrite(database: Connection) -> None:
            key = key_at(database, folder)
            files = database.execute(f"SELECT DISTINCT path, digest FROM version_files WHERE {ours}", (key,)).fetchall()
            for path, old in ((path, digest) for path, digest in files if digest != NOT_KEPT and wanted(path)):
                if (changed := change(path, content := content_of(database, old))) != content:
                    new = store_content(database, changed)
                    update = f"UPDATE version_files SET digest = ? WHERE path = ? AND digest = ? AND {ours}"
                    database.execute(update, (new, path, old, key))
                    drop_unused(database, [old])

        self._use(rewrite)

    def rewrite_runs(self, change: Callable[[str], str]) -> None:
        """Passes every text in every chat and test run through `change`."""
        self._use(lambda database: runs.rewrite(database, change))

    def erase_gone(self, gone: GoneFolder) -> None:
        """Erases what is stored of a folder that has gone. Another clone of the skill keeps its own versions."""

        def erase(database: Connection) -> None:
            database.execute("DELETE FROM homes WHERE folder = ? AND skill = ?", (str(gone.folder), gone.key))
            versions = ids_where(database, "skill = ? AND folder = ?", gone.key, str(gone.folder))
            digests = {digest for _, digest in runs.seen_digests(database, gone.key)}
            if not homes_of(database, gone.key):
                versions = ids_where(database, "skill = ?", gone.key)
                for table in ("test_runs", "identities"):
                    database.execute(f"DELETE FROM {table} WHERE skill = ?", (gone.key,))
            runs.erase(database, digests.union(*(digests_in(database, version).values() for version in versions)))
            delete_versions(database, versions)

        self._use(erase) if gone.key else self.erase_chat_runs(gone.folder)


def _sighting(skill: Skill) -> Sighting:
    give_way()
    identity = "" if skill.identity_is_provisional else skill.identity
    return Sighting(skill.folder, identity, text_digest(skill), skill.text)


def _with_record(skill: Skill) -> Skill:
    return skill.with_files({RECORD_FILE: record_bytes(skill)})


def _record(database: Connection, version: Version) -> Record:
    """The skill's identity and choices in a version. Format 1 kept none."""
    digest = digests_in(database, version.id).get(RECORD_FILE)
    return record_from(content_of(database, digest), version.folder / RECORD_FILE) if digest else Record()


def _latest_content(file: SkillFile) -> bytes:
    """A version is better kept with a file as it now is than not at all."""
    try:
        return file.read()
    except ChangedError:
        assert isinstance(file.source, Path)
        return SkillFile.on_disk(file.path, file.source).read()


def _holds_anything(waiting: Connection) -> bool:
    return bool(waiting.execute("SELECT id FROM versions UNION ALL SELECT id FROM waiting_renames LIMIT 1").fetchone())


def _take_in(database: Connection, waiting: Connection) -> None:
    """Moves everything out of the second file, whose versions have the skill's identity in place of a key."""
    renames = waiting.execute("SELECT old, new FROM waiting_renames ORDER BY id").fetchall()
    identities = dict(waiting.execute("SELECT id, skill FROM versions"))
    versions = {version: digests_in(waiting, version.id) for version in versions_where(waiting, "true ORDER BY id")}
    for digest in {digest for digests in versions.values() for digest in digests.values()} - {NOT_KEPT}:
        content_of(waiting, digest)  # Damage to the second file must show here.
    try:
        for old, new in renames:
            rename_home(database, Path(old), Path(new))
        for version, digests in versions.items():
            text = content_of(waiting, digests[SKILL_FILE]).decode()
            key = key_of(database, Sighting(version.folder, identities[version.id], digests[SKILL_FILE], text))
            add_version(database, key, version, digests, partial(content_of, waiting))
        database.execute("COMMIT")  # Before the second file lets go of them.
        database.execute("BEGIN")
    except DatabaseError as error:
        raise _FirstFileError(error) from error
    for table in ("waiting_renames", "versions", "contents"):
        waiting.execute(f"DELETE FROM {table}")


def _gone_folders(database: Connection) -> tuple[list[GoneFolder], set[Path]]:
    """All the folders that have gone, the latest first, and the folders in which skills still lie."""
    gone, in_use = [], set()
    for place, key in database.execute("SELECT folder, skill FROM homes ORDER BY id DESC").fetchall():
        if os.path.exists(folder := Path(place)) and key_at(database, folder) == key:
            in_use.add(folder.parent)
        elif last := versions_where(database, "skill = ? AND folder = ? ORDER BY id DESC LIMIT 1", key, place):
            text = content_of(database, digests_in(database, last[0].id)[SKILL_FILE]).decode()
            gone.append(GoneFolder(folder, key, last[0], text))
        elif runs.seen_digests(database, key) and not any(map(os.path.exists, set(homes_of(database, key)) - {folder})):
            gone.append(GoneFolder(folder, key))
    gone.sort(key=lambda each: -each.version.time if each.version else 0)
    workspaces = database.execute("SELECT DISTINCT workspace FROM chat_runs")
    return gone + [GoneFolder(Path(place), "") for (place,) in workspaces if not os.path.exists(place)], in_use
