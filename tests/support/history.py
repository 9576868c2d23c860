"""Erasing as the window does it, a locked database, and a search of every stored byte."""

import shutil
import sqlite3
import zlib
from contextlib import closing, contextmanager, suppress

from studio.skill.history import History
from studio.skill.reader import read_skill


def erase_file(folder, path, history=None):
    from studio.skill.erasing import file_erasure

    history = history or History()
    file_erasure(history, read_skill(folder), path).erase_copies(history, folder)


def erase_skill(folder):
    shutil.rmtree(folder)
    (gone,) = (gone for gone in History().gone_folders(folder.parent) if gone.folder == folder)
    History().erase_gone(gone)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None, timeout=20)) as database:
        database.execute("BEGIN EXCLUSIVE")
        yield


def holders_of(words, *folders):
    """The names of the files under the data folder and `folders` that hold the words, compressed or not."""
    files = [path for folder in (History().path.parent, *folders) for path in folder.rglob("*") if path.is_file()]
    return sorted({path.name for path in files if any(words.encode() in data for data in _readings(path))})


def _readings(path):
    yield (data := path.read_bytes())
    for start in (n for n in range(len(data)) if data[n] == 0x78):  # A zlib stream, also one that no row refers to.
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(data[start : start + 4096])
    if data.startswith(b"SQLite"):
        with closing(sqlite3.connect(path, timeout=20)) as database, suppress(sqlite3.DatabaseError):
            yield from (zlib.decompress(packed) for (packed,) in database.execute("SELECT data FROM contents"))
