"""Reads a zip or a tar into memory. Nothing is written, and no path that comes out leads outside the archive."""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from studio.documents.zips import DAMAGE, MOST_ENTRIES, RefusedError, entry_names, open_zip, read_entry
from studio.errors import StudioError, explained
from studio.progress import Progress, silently
from studio.wording import shortened

LARGEST_UNPACKED = 1_000_000_000

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_CHUNK = 1 << 20
_LARGEST_TAR_HEADER, _MOST_TAR_HEADERS = 100_000, 50_000_000
_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_LEADS_OUTSIDE = re.compile(r"^/|^[A-Za-z]:/|(?:^|/)\.\.(?:/|$)")


@dataclass(frozen=True)
class ArchiveContents:
    files: Mapping[str, bytes]
    """By relative path, with forward slashes."""
    notes: tuple[str, ...] = ()
    """A sentence on each entry that was left out."""


class _Entry(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes] | None
    """None for a link or a device."""


def is_archive(head: bytes) -> bool:
    """Whether a file's first 512 bytes are those of a zip or a tar. Office files are zips too."""
    return head.startswith((*_ZIP, *_COMPRESSIONS)) or head[257:262] == b"ustar"


def read_archive(source: bytes | Path, progress: Progress = silently) -> ArchiveContents:
    name = source.name if isinstance(source, Path) else "The archive"
    with explained(f"read {name}"), source.open("rb") if isinstance(source, Path) else io.BytesIO(source) as file:
        head = file.read(tarfile.BLOCKSIZE)
        file.seek(0)
        if not is_archive(head):
            raise StudioError(f"{name} is not a zip or tar file, whatever its name says.")
        try:
            entries = _zip_entries(file) if head.startswith(_ZIP) else _tar_entries(file, head)
            return _unpack(_listed(entries, progress), progress)
        except RefusedError as refusal:
            raise StudioError(f"{name} {refusal}.") from refusal
        except (*DAMAGE, tarfile.TarError, lzma.LZMAError, RecursionError) as error:
            raise StudioError(f"{name} is damaged or incomplete. Download it again, or ask for a new copy.") from error


def _listed(entries: Iterator[_Entry], progress: Progress) -> list[_Entry]:
    """The entries, with their sizes added up before any is read, so that a refusal is quick and costs no memory."""
    found, size = [], 0
    for entry in entries:
        progress("Opening the archive", 0, 0)
        found.append(entry)
        if (size := size + entry.size) > LARGEST_UNPACKED:
            raise RefusedError("unpacks to more than 1 GB, which is the limit")
    return found


def _unpack(entries: list[_Entry], progress: Progress) -> ArchiveContents:
    files: dict[str, bytes] = {}
    notes = []
    for done, entry in enumerate(entries):
        name = unicodedata.normalize("NFC", entry.name).replace("\\", "/")  # macOS stores é as e and an accent.
        path = "/".join(part for part in name.split("/") if part not in ("", "."))
        progress(f"Unpacking {shortened(path)}", done, len(entries))
        if _LEADS_OUTSIDE.search(name) or not path:
            notes.append(f"Left out {shortened(name)}: Its path leads outside the archive.")
        elif not entry.read:
            notes.append(f"Left out {shortened(path)}: It is a link to somewhere else, and links are never followed.")
        else:
            data = entry.read()
            if files.get(path, data) != data:
                notes.append(f"Left out an earlier copy of {shortened(path)}: The archive holds it twice.")
            files[path] = data
    return ArchiveContents(files, tuple(notes))


def _zip_entries(file: IO[bytes]) -> Iterator[_Entry]:
    archive = open_zip(file)
    for entry, name in zip(archive.infolist(), entry_names(archive), strict=True):
        if not name.endswith(("/", "\\")):
            is_link = stat.S_ISLNK(entry.external_attr >> 16)
            yield _Entry(name, entry.file_size, None if is_link else partial(read_entry, archive, entry))


class _Headers:
    """The stream that `tarfile` lists. Left alone, it reads a header of whatever size the header claims."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._left = stream, _MOST_TAR_HEADERS
        self.seek, self.tell = stream.seek, stream.tell

    def read(self, size: int) -> bytes:
        self._left -= size
        if not 0 <= size <= _LARGEST_TAR_HEADER or self._left < 0:
            raise tarfile.ReadError
        return self._stream.read(size)


def _tar_entries(file: IO[bytes], head: bytes) -> Iterator[_Entry]:
    stream = next((opened(file) for magic, opened in _COMPRESSIONS.items() if head.startswith(magic)), file)
    headers: Any = _Headers(stream)
    archive = tarfile.TarFile(fileobj=headers, encoding="utf-8", errors="replace")
    files: dict[str, tarfile.TarInfo] = {}

    @cache  # Going back in a compressed stream means starting again, which each hard link would ask for.
    def read(member: tarfile.TarInfo) -> bytes:
        archive.fileobj = stream
        content = archive.extractfile(member)
        return content.read() if content else b""

    for count, member in enumerate(archive, 1):
        if count > MOST_ENTRIES:
            raise RefusedError.too_many()
        if member.size < 0:
            raise tarfile.ReadError
        # tar stores the second name of a file as a hard link to the first.
        original = member if member.isfile() else files.get(member.linkname) if member.islnk() else None
        if original:
            files[member.name] = original
            yield _Entry(member.name, original.size, partial(read, original))
        elif not member.isdir():
            yield _Entry(member.name, member.size, None)
    # `tarfile` takes a damaged header for the end. Only zeros may follow, and reading them tests the checksum.
    stream.seek(archive.offset)
    if not (rest := stream.read(_CHUNK)) or any(rest):
        raise tarfile.ReadError
