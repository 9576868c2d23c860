"""The hidden folder in which a workspace keeps approvals, releases and comments, and the content that they refer to.

Each record is a small JSON file with a name of its own, and content is named by its SHA-256, so git and sync clients
merge by adding files. Erasing reaches every kind of record, since all keep to these rules:

- A stored skill is a mapping with `identity`, `name` and `files`, and a stored file is one with `path` and `content`.
- A record about a place has `skill` (an identity), `path`, and the words there as `before`, `quote` and `after`.
- An `outline` lists entries that each have such a place as their `part`, and `words` about it.
- A record about another has that one's id as `about`, and goes with it. Two clones may each store one thing, so its
  records share an id and differ in name.
- What an author or a reviewer wrote stands in values, never in keys. `ledger_erasing` lists the keys that hold none.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Generic, TypeVar

from studio.errors import StudioError, explained
from studio.progress import give_way
from studio.skill.model import Skill, SkillFile, new_identity, provisional_identity
from studio.skill.reader import LEDGER_FOLDER, WORKSPACE_FILE, read_skill
from studio.skill.record import read_record, write_record
from studio.skill.settings import FORMAT as WORKSPACE_FORMAT
from studio.skill.settings import update_settings
from studio.skill.stored_yaml import DAMAGE, LARGEST_FILE, read_stored, typed
from studio.skill.workspace import Workspace, is_skill_folder
from studio.store.files import remove_abandoned_files, write_file
from studio.store.folders import data_folder

T = TypeVar("T")

FORMAT = 1
CONTENT_FOLDER = "content"
UNREADABLE = (*DAMAGE, OverflowError)
"""What reading raises when a record is damaged."""
_LAST_EXPORTS, _OWNER_FILE = "last-exports", "workspace.txt"
_ATTRIBUTES = b"# Keeps git from changing line endings, since content is known by its checksum.\n* -text\n"
_DIGEST = re.compile(r"[0-9a-f]{64}")
_RECORD_FILE = re.compile(r"[0-9a-z-]+\.json")


class MissingContentError(StudioError):
    """Content that a record refers to was erased, is damaged, or has not reached this computer."""


class LaterFormatError(StudioError):
    """A record that a newer Skill Studio wrote."""


@dataclass(frozen=True)
class LedgerRecord:
    kind: str
    """The name of its folder, such as `approvals`."""
    name: str
    when: datetime
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Records(Generic[T]):
    """The records of one kind, the oldest first."""

    items: tuple[T, ...] = ()
    problems: tuple[str, ...] = ()
    """A message for each record that is damaged, and so is not among them."""


@dataclass(frozen=True)
class Ledger:
    folder: Path
    """It is made by the first write."""
    _swept: set[Path] = field(default_factory=set, init=False, repr=False, compare=False)
    """Listing a folder at each of thousands of writes would take longer than the writes."""

    def has(self, digest: str) -> bool:
        return bool(_DIGEST.fullmatch(digest)) and (self.folder / CONTENT_FOLDER / digest).is_file()

    def put(self, data: bytes, known_digest: str = "") -> str:
        """Stores content, unless it is there and whole, and returns its digest. Do this before writing its record."""
        digest = known_digest or hashlib.sha256(data).hexdigest()
        path = self.folder / CONTENT_FOLDER / digest
        with suppress(OSError):
            if self.has(digest) and path.stat().st_size == len(data) and path.read_bytes() == data:
                return digest
        self._write(path, data)
        return digest

    def file(self, path: str, digest: str) -> SkillFile:
        """Stored content as a skill's file at `path`, once it is seen to be whole."""
        with suppress(OSError, StudioError):
            if self.has(digest):
                file = SkillFile.on_disk(path, self.folder / CONTENT_FOLDER / digest)
                if file.digest == digest:
                    return file
        raise MissingContentError(
            f"The stored copy of {path} is missing or damaged. If the folder is shared, wait until it has synced."
        )

    def add(self, kind: str, data: Mapping[str, Any], name: str = "", when: datetime | None = None) -> LedgerRecord:
        """Writes a record, by default under a new name. A given one is of small letters, digits and hyphens."""
        when = when or datetime.now(UTC)
        record = LedgerRecord(kind, name or new_record_name(), when, data)
        text = json.dumps({"format": FORMAT, "when": when.isoformat(), "data": data}, indent=1, ensure_ascii=False)
        if len(encoded := text.encode(errors="replace") + b"\n") > LARGEST_FILE:
            raise StudioError("That would make a record of over 5 MB, which is the limit.")
        self._write(self.path_of(record), encoded)
        return record

    def next_time(self, kind: str) -> datetime:
        """Now, or just after the latest record of a kind if a colleague's clock is ahead. Raises `LaterFormatError`."""
        times = self.read(kind, lambda record: record.when + timedelta(microseconds=1)).items
        return max([datetime.now(UTC), *times])

    def read(self, kind: str, parse: Callable[[LedgerRecord], T]) -> Records[T]:
        """Each record as `parse` makes it, which may raise anything in `DAMAGE`. Raises `LaterFormatError`."""
        found, problems = [], []
        for path in self._listed(self.folder / kind):
            try:
                if record := record_at(path):
                    found.append((record.when, record.name, parse(record)))
            except LaterFormatError:
                raise
            except StudioError as error:
                problems.append(str(error))
            except UNREADABLE:
                problems.append(f"{path} is damaged, so it was passed over. Put back an earlier copy, or delete it.")
        return Records(tuple(item for *_, item in sorted(found, key=lambda each: each[:2])), tuple(problems))

    def remove(self, kind: str, name: str) -> None:
        """Removes a record, and the content that only it needed."""
        path = self.folder / kind / f"{name}.json"
        with explained(f"remove {path}"):
            digests = _digests_in(path) if path.exists() else set()  # A colleague may have removed it already.
            path.unlink(missing_ok=True)
        if digests:
            self.drop_unused(lambda content: content.name in digests)

    def drop_unused(self, may_go: Callable[[Path], bool] = lambda _: True) -> None:
        """Deletes content that no record needs. Damaged records count too, since they may be mended."""
        needed = {digest for path in self.record_files() for digest in _digests_in(path)}
        self.drop_content(lambda content: content.name not in needed and may_go(content))

    def drop_content(self, goes: Callable[[Path], bool]) -> None:
        for path in self._listed(self.folder / CONTENT_FOLDER):
            with explained(f"remove {path}"), suppress(FileNotFoundError):
                if not path.is_dir() and goes(path):
                    path.unlink()

    def record_files(self) -> Iterator[Path]:
        """Every file among the records, including what a sync client or a crash has left."""
        for kind in self._listed(self.folder):
            if kind.name != CONTENT_FOLDER:
                yield from (path for path in self._listed(kind) if path.is_file())

    def path_of(self, record: LedgerRecord) -> Path:
        return self.folder / record.kind / f"{record.name}.json"

    def _listed(self, folder: Path) -> list[Path]:
        self._refuse_links(folder)
        with explained(f"read {folder}"):
            return sorted(folder.iterdir()) if folder.is_dir() else []

    def _write(self, path: Path, data: bytes) -> None:
        self._refuse_links(path.parent)
        with explained(f"write to {self.folder}"):
            if not (self.folder / ".gitattributes").exists():
                if is_skill_folder(home := self.folder.parent):  # 0.2.0 would ship the ledger, and refuses this format.
                    update_settings(home, lambda settings: replace(settings, format=WORKSPACE_FORMAT))
                write_file(self.folder / ".gitattributes", _ATTRIBUTES)
            write_file(path, data)
            if path.parent not in self._swept:
                self._swept.add(path.parent)
                remove_abandoned_files(path.parent)

    def _refuse_links(self, folder: Path) -> None:
        if link := next(filter(Path.is_symlink, (self.folder, folder)), None):
            raise StudioError(f"{link} is a link, which is never followed. Put the folder itself there.")


def ledger_of(folder: Path) -> Ledger:
    """The ledger of the workspace that a folder is, or is a part of. Pass `Settings.folder`."""
    places = (folder, *folder.parents)
    homes = (place for place in places if any(os.path.exists(place / n) for n in (WORKSPACE_FILE, LEDGER_FOLDER)))
    return Ledger(next(homes, folder) / LEDGER_FOLDER)


def workspace_ledger(workspace: Workspace) -> Ledger:
    """The same, also where a command has joined skills that it named one by one."""
    folder = workspace.settings.folder
    places = (folder, *folder.parents)
    around = (place for place in places if all(skill.folder.is_relative_to(place) for skill in workspace.skills))
    return ledger_of(next(around, folder))


def export_ledger(ledger: Ledger) -> Ledger:
    """The ledger in the app's own folder that remembers a workspace's last exports. It goes to no colleague."""
    return Ledger(data_folder() / _LAST_EXPORTS / hashlib.sha256(os.fsencode(ledger.folder)).hexdigest()[:32])


def open_export_ledger(ledger: Ledger) -> Ledger:
    """`export_ledger`, made ready to be written to."""
    own = export_ledger(ledger)
    with explained(f"write to {own.folder}"):
        if not (own.folder / _OWNER_FILE).exists():
            write_file(own.folder / _OWNER_FILE, os.fsencode(ledger.folder.parent))
    forget_exports_of_gone_workspaces()
    return own


def forget_exports_of_gone_workspaces() -> None:
    for owner in (data_folder() / _LAST_EXPORTS).glob(f"*/{_OWNER_FILE}"):
        with explained(f"remove {owner.parent}"), suppress(FileNotFoundError):
            if not os.path.exists(owner.read_bytes()):
                shutil.rmtree(owner.parent)


def new_record_name() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{os.urandom(6).hex()}"


def new_name_for(record_id: str) -> str:
    """A name that no other clone gives to a record with this id, so that git never has two files to merge."""
    return f"{record_id}--{os.urandom(4).hex()}"


def id_in(name: str) -> str:
    return name.partition("--")[0]


def identified_skills(workspace: Workspace, skills: Sequence[Skill]) -> list[Skill]:
    """Some of a workspace's skills, each with a lasting identity, which is written into its record if it had none.

    It comes from the name and the description, so that two clones write the same record and git can merge them."""
    taken, found = {skill.identity for skill in workspace.skills}, []
    for skill in skills:
        if skill.identity_is_provisional and not (on_disk := read_skill(skill.folder)).unreadable:
            identity = skill.identity  # That of a copy, which must not have its original's.
            if identity == provisional_identity(skill.folder):
                derived = provisional_identity(Path(skill.folder.name), on_disk.description)
                unused = new_identity() if derived in taken else derived
                taken.add(identity := unused if on_disk.identity_is_provisional else on_disk.identity)
            if identity != read_record(skill.folder).identity and not on_disk.doubts:
                write_record(replace(on_disk, identity=identity), skill.folder)
            skill = replace(skill, identity=identity, identity_is_provisional=False)
        found.append(skill)
    return found


def record_at(path: Path) -> LedgerRecord | None:
    """None for a file that is not named as a record. Raises one of `UNREADABLE`, or `LaterFormatError`."""
    if not _RECORD_FILE.fullmatch(path.name):
        return None
    give_way()
    stored = json.loads(read_stored(path))
    json.dumps(stored, ensure_ascii=False).encode()  # JSON can escape half of a character, which cannot be shown.
    if typed(stored["format"], int) > FORMAT:
        raise LaterFormatError(f"{path} was written by a newer Skill Studio. Update the app to open it.")
    when = datetime.fromisoformat(stored["when"]).astimezone(UTC)
    return LedgerRecord(path.parent.name, path.stem, when, typed(stored["data"], dict))


def _digests_in(path: Path) -> set[str]:
    return set(_DIGEST.findall(read_stored(path).decode(errors="replace")))
