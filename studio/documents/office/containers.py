"""The wrappers that documents come in: a zip of XML parts, the older compound file, and PDF."""

import io
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from studio.documents.model.failures import DamagedError
from studio.documents.zips import RefusedError, open_zip, read_entry
from studio.wording import file_size

if TYPE_CHECKING:
    from lxml.etree import _Element as Element
    from olefile import OleFileIO

LARGEST_UNPACKED = 400_000_000
_ALWAYS_ALLOWED, _MOST_GROWTH = 20_000_000, 100

# Both log each oddity of a file, which would reach the terminal.
for _library in ("pypdf", "olefile"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def is_zip(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def is_compound(data: bytes) -> bool:
    """Whether the bytes are a compound file: a .doc, .xls or .ppt, or any Office file that is encrypted."""
    return data.startswith(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")


def is_pdf(data: bytes) -> bool:
    """Whether the bytes are a PDF. A little rubbish may come first, but a note that quotes the signature is a note."""
    return data.startswith(b"%PDF-") or (b"\n%PDF-" in data[:1024] and b"startxref" in data[-1024:])


class ReadLimit:
    """What may still be unpacked from one file, with all that is embedded in it."""

    def __init__(self, packed: int) -> None:
        self._limit = self._left = min(LARGEST_UNPACKED, _ALWAYS_ALLOWED + _MOST_GROWTH * packed)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise RefusedError(f"unpacks to more than {file_size(self._limit)}, which is the limit for its size")


class Relation(NamedTuple):
    """A reference from one part of an Office file to another, or to an address."""

    kind: str
    """The last word of its type, such as `styles` or `header`."""
    target: str
    """A part's name, or an address outside the file."""


class OfficeParts:
    """The parts of an Office file, unpacked only when asked for."""

    def __init__(self, data: bytes, allowance: ReadLimit | None = None) -> None:
        self._archive = open_zip(io.BytesIO(data))
        self.allowance = allowance or ReadLimit(len(data))
        self._entries = {e.filename.replace("\\", "/"): e for e in self._archive.infolist() if not e.is_dir()}
        self.names = self._entries.keys()
        self.known_relations: dict[str, Mapping[str, Relation]] = {}
        self._counted: set[str] = set()

    def size_of(self, name: str) -> int:
        if name not in self._entries:
            raise DamagedError("A part is missing")
        return self._entries[name].file_size

    def read(self, name: str) -> bytes:
        self.allowance.spend(self.size_of(name))
        self._counted.add(name)
        return read_entry(self._archive, self._entries[name])

    def read_again(self, name: str) -> bytes:
        """For one more pass over the whole file, which must not put it past its limit."""
        return read_entry(self._archive, self._entries[name]) if name in self._counted else self.read(name)

    def elements(self, name: str, *tags: str) -> Iterator["Element"]:
        return elements(self.read(name), *tags) if name in self.names else iter(())


def elements(xml: bytes, *tags: str) -> Iterator["Element"]:
    """Each element with one of these local names, in any namespace. It is emptied once the next is asked for."""
    from lxml import etree

    wanted = [f"{{*}}{tag}" for tag in tags]
    for _, element in etree.iterparse(io.BytesIO(xml), tag=wanted, resolve_entities=False, remove_comments=True):
        yield element
        element.clear(keep_tail=True)


def local_name(element: "Element") -> str:
    return str(element.tag).rpartition("}")[2]


@contextmanager
def compound_file(data: bytes) -> Iterator["OleFileIO[str]"]:
    from olefile import OleFileIO

    # `olefile` trusts the header's sector size and counts, and would build tables of any size from them.
    shift, tables = int.from_bytes(data[30:32], "little"), int.from_bytes(data[44:48], "little")
    if shift not in (9, 12) or tables << shift > len(data):
        raise ValueError("Not a compound file")
    with OleFileIO(io.BytesIO(data)) as file:
        yield file


def stream_of(file: "OleFileIO[str]", name: str, most: int) -> bytes:
    """A stream of a compound file. Empty if there is none of that name, or it claims to be larger than `most`."""
    if not file.exists(name) or max(file.get_size(name), getattr(file.root, "size", 0)) > most:
        return b""
    return file.openstream(name).read()
