"""A skill as an immutable value: what is on disk, plus any edits that are not saved yet."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from pathlib import Path, PurePosixPath
from threading import Lock
from weakref import WeakValueDictionary

from studio.documents.text import decode, encode_like
from studio.errors import StudioError, explained
from studio.progress import give_way
from studio.skill.header import Header, body_start, read_header

SKILL_FILE = "SKILL.md"
CHOICE_SETS = ("left_out", "dismissed", "from_server", "removed")


class ChangedError(StudioError):
    """Something on disk is no longer as it was when it was read, so what was concluded from it does not hold."""

    def __init__(self, message: str, what: str = "A file") -> None:
        super().__init__(message)
        self.what = what


@dataclass(eq=False)
class _Content:
    """Stands for the bytes that a file on disk had when they were first read, without holding them."""

    checksum: int | None = None
    """Compared at every read, so it is a quick one."""
    digest: str = ""
    is_outdated: bool = False


_FIRST_READ = Lock()
_CONTENTS = WeakValueDictionary[tuple[Path, int, int], _Content]()


@dataclass(frozen=True)
class SkillFile:
    """A file other than SKILL.md. Equal values have equal content, so one can be the key of a cache.

    Every `read` gives the same bytes or raises `ChangedError`, so nothing can ship that a check has not seen."""

    path: str
    """The path inside the skill, with forward slashes."""
    size: int
    source: Path | bytes = field(repr=False)
    """Where it is on disk, or its content if that is held in memory."""
    modified: int = 0
    _content: _Content | None = field(default=None, init=False, repr=False)
    _held: bytes | None = field(default=None, init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if isinstance(self.source, Path):
            key = (self.source, self.size, self.modified)
            if (content := _CONTENTS.get(key)) is None or content.is_outdated:
                content = _CONTENTS[key] = _Content()
            object.__setattr__(self, "_content", content)

    @staticmethod
    def on_disk(path: str, source: Path) -> "SkillFile":
        status = source.stat()
        return SkillFile(path, status.st_size, source, status.st_mtime_ns)

    @staticmethod
    def holding(path: str, data: bytes) -> "SkillFile":
        return SkillFile(path, len(data), data)

    @cached_property
    def suffix(self) -> str:
        """The file's ending, in lower case and without the dot."""
        return PurePosixPath(self.path).suffix[1:].lower()

    @property
    def in_memory(self) -> bool:
        return isinstance(self.source, bytes) or self._held is not None

    @property
    def is_outdated(self) -> bool:
        """Whether a read has found other content on disk. Its size and time may be the same."""
        return bool(self._content and self._content.is_outdated)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the content."""
        content = self._content or _Content()
        content.digest = content.digest or hashlib.sha256(self.read()).hexdigest()
        return content.digest

    def is_still_on_disk(self) -> bool:
        """Whether it is saved, and has not been erased or replaced since, going by its size and time."""
        with suppress(OSError):
            if isinstance(self.source, Path):
                status = self.source.stat()
                return (status.st_size, status.st_mtime_ns) == (self.size, self.modified)
        return False

    def hold(self) -> None:
        """Reads the content now and keeps it, so that a later `read` does not wait for the disk."""
        object.__setattr__(self, "_held", self.read())

    def read(self) -> bytes:
        if self._held is not None:
            return self._held
        if isinstance(self.source, bytes):
            return self.source
        assert self._content
        give_way()
        with explained(f"read {self.path}"), self.source.open("rb") as file:
            data = file.read(self.size + 1)
        checksum = hash(data)
        with _FIRST_READ:  # Until then, nothing rests on the content but its size.
            if self._content.checksum is None and len(data) == self.size:
                self._content.checksum = checksum
        if checksum != self._content.checksum:
            self._content.is_outdated = True
            message = f"{self.path} has been changed by another program since it was checked. Try again."
            raise ChangedError(message, self.path)
        return data

    def read_text(self) -> str | None:
        return decode(self.read())


@dataclass(frozen=True)
class LeftOutFile:
    path: str
    reason: str
    expected: bool = True
    """False where the author may well think that it ships."""


@dataclass(frozen=True)
class Choices:
    """The author's decisions about a skill. They are kept in its record, and never ship."""

    ticked: bool = True
    left_out: frozenset[str] = frozenset()
    dismissed: frozenset[str] = frozenset()
    from_server: frozenset[str] = frozenset()
    """The paths and digests of scripts that were imported from an MCP server."""
    removed: frozenset[str] = frozenset()
    """Left-out paths that the author knows to be gone. They stay out, should the history bring them back."""

    @property
    def held_back(self) -> "Choices":
        """Only those choices without which more would ship."""
        return Choices(self.ticked, self.left_out, from_server=self.from_server)

    @property
    def holds_back(self) -> bool:
        return self.held_back != Choices()

    def joined(self, other: "Choices") -> "Choices":
        return self.with_change(Choices(), other)

    def with_change(self, before: "Choices", after: "Choices") -> "Choices":
        """These choices with what differs from `before` to `after`, so that someone else's stay."""
        if before == after:
            return self
        pairs = {name: (getattr(before, name), getattr(after, name)) for name in CHOICE_SETS}
        sets = {name: getattr(self, name) - (old - new) | (new - old) for name, (old, new) in pairs.items()}
        return Choices(self.ticked if before.ticked == after.ticked else after.ticked, **sets)


class DoubtKind(Enum):
    UNREADABLE = auto()
    UNKNOWN_KEY = auto()
    LOST_SKILL = auto()
    """The workspace file has choices about a folder that is not there."""
    LEFT_OUT_NEXT_DOOR = auto()
    """The workspace file leaves the very same file out of another skill, of which this one may be a copy."""
    CONFLICT_COPY = auto()
    CONFLICT_MARKERS = auto()
    LEFT_BEHIND = auto()
    """A folder with the skill's former name holds what someone changed before the new name reached them."""


@dataclass(frozen=True)
class Doubt:
    """Something in a workspace file or a skill's record that leaves it unsure what the author chose."""

    kind: DoubtKind
    file: Path
    subject: str = ""
    """The key, the lost folder, the left-out file, or why the file cannot be read."""
    within: tuple[str, ...] = ()
    """The keys above an unknown one, or those of the other skill."""
    choices: Choices = Choices()
    """What was chosen for a lost skill."""


def new_identity() -> str:
    return os.urandom(16).hex()


def provisional_identity(folder: Path, copy_of: str = "") -> str:
    """The identity of a skill whose record gives it none of its own."""
    return hashlib.sha256(copy_of.encode() + os.fsencode(folder)).hexdigest()[:32]


@dataclass(frozen=True)
class Skill:
    folder: Path
    text: str = field(repr=False)
    """The whole SKILL.md, with LF line endings."""
    files: tuple[SkillFile, ...] = ()
    main_file: str = SKILL_FILE
    """SKILL.md's name as spelled on disk: `skill.md` and `SKILL.md.txt` open too."""
    ignored: tuple[LeftOutFile, ...] = ()
    """Things in the folder that are no part of the skill and are never read."""
    choices: Choices = Choices()
    unreadable: str = ""
    """Why the skill could not be opened. If set, `text` is empty and must not be saved."""
    doubtful_encoding: str = ""
    """The encoding of SKILL.md on disk, if that was a weak guess."""
    identity: str = ""
    """What the skill is known by, whatever it is called and wherever it lies. Never empty."""
    identity_is_provisional: bool = False
    """The identity comes from the folder's path, and is not yet in the skill's record."""
    doubts: tuple[Doubt, ...] = ()

    def __post_init__(self) -> None:
        if not self.identity:
            object.__setattr__(self, "identity", provisional_identity(self.folder))
            object.__setattr__(self, "identity_is_provisional", True)

    def as_copy(self) -> "Skill":
        """This skill as one of its own, where its record came from another in the same workspace."""
        return replace(self, identity=provisional_identity(self.folder, self.identity), identity_is_provisional=True)

    def lying_in(self, folder: Path) -> "Skill":
        """This skill after another program has moved its folder."""
        files = (replace(f, source=folder / f.path) if isinstance(f.source, Path) else f for f in self.files)
        return replace(self, folder=folder, files=tuple(files))

    @cached_property
    def header(self) -> Header:
        return read_header(self.text)

    @cached_property
    def name(self) -> str:
        return self.header.value("name").strip() or self.folder.name

    @cached_property
    def description(self) -> str:
        return self.header.value("description").strip()

    def take_as_read(self, name: str, description: str) -> None:
        """Spares reading the header, where these are known from an equal skill."""
        vars(self).update(name=name, description=description)

    @property
    def body_start(self) -> int:
        return body_start(self.text, self.header)

    @cached_property
    def body(self) -> str:
        return self.text[self.body_start :]

    @cached_property
    def files_by_path(self) -> dict[str, SkillFile]:
        return {file.path: file for file in self.files}

    def with_text(self, text: str) -> "Skill":
        return replace(self, text=text)

    def with_files(self, changes: Mapping[str, bytes | None]) -> "Skill":
        """Add or replace files. None removes one."""
        if not changes:
            return self
        files = [file for file in self.files if file.path not in changes]
        files += [SkillFile.holding(path, data) for path, data in changes.items() if data is not None]
        gone = {path for path, data in changes.items() if data is None and path in self.choices.left_out}
        choices = replace(self.choices, removed=self.choices.removed.difference(changes) | gone)
        return replace(self, files=tuple(sorted(files, key=lambda file: file.path)), choices=choices)

    def text_of(self, path: str) -> str | None:
        """The text of SKILL.md or of any other file. None if there is no such file or it is not text."""
        if path == SKILL_FILE:
            return self.text
        return self.files_by_path[path].read_text() if path in self.files_by_path else None

    def with_text_of(self, path: str, text: str) -> "Skill":
        if path == SKILL_FILE:
            return self.with_text(text)
        original = self.files_by_path[path].read() if path in self.files_by_path else b""
        return self.with_files({path: encode_like(text, original)})

    def with_left_out(self, path: str, left_out: bool = True) -> "Skill":
        respelled = {p for p in self.choices.left_out if p.lower() == path.lower() and p not in self.files_by_path}
        paths = self.choices.left_out | {path} if left_out else self.choices.left_out - {path, *respelled}
        return replace(self, choices=replace(self.choices, left_out=paths, removed=self.choices.removed & paths))

    def with_dismissed(self, key: str, dismissed: bool = True) -> "Skill":
        keys = self.choices.dismissed | {key} if dismissed else self.choices.dismissed - {key}
        return replace(self, choices=replace(self.choices, dismissed=keys))
