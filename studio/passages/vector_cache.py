"""Keeps the search model's vectors on disk, under digests of their texts. The texts themselves are never stored."""

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing

import numpy as np

from studio.passages.encoder import WIDTH, Encoder, Vectors
from studio.passages.search_model import REVISION, forget_vectors, vector_file
from studio.progress import Progress, silently

_MOST_KEPT = 100_000
_STEP = 16


def vectors_of(
    texts: Sequence[str], encoder: Encoder, progress: Progress = silently, known: Mapping[str, Vectors] | None = None
) -> Vectors:
    """As `Encoder.encode`, but a text is encoded only once on this computer. Cancelling keeps what was done."""
    found = dict(known or {})
    digests = {text: _digest(text) for text in texts if text not in found}
    stored = dict(_rows("SELECT digest, vector FROM vectors WHERE digest = ?", zip(digests.values())))
    for text, digest in digests.items():
        if digest in stored:
            found[text] = np.frombuffer(stored[digest], np.float16).astype(np.float32)
    missing = [text for text in digests if text not in found]
    try:
        for done in range(0, len(missing), _STEP):
            progress("Reading for meaning", done, len(missing))
            some = missing[done : done + _STEP]
            # Rounded as they are stored, so that the second search agrees with the first.
            found.update(zip(some, encoder.encode(some).astype(np.float16).astype(np.float32), strict=True))
    finally:
        if new := [(digests[text], found[text].astype(np.float16).tobytes()) for text in missing if text in found]:
            _rows("INSERT OR REPLACE INTO vectors VALUES (?, ?)", new)
            _rows("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [(_MOST_KEPT,)])
    return np.array([found[text] for text in texts], np.float32).reshape(-1, WIDTH)


def _digest(text: str) -> bytes:
    return hashlib.sha256(f"{REVISION}{text}".encode(errors="replace")).digest()[:16]


def _rows(statement: str, values: Iterable[tuple[object, ...]]) -> list[tuple[bytes, bytes]]:
    """Runs a statement with each of the values. A cache that is busy, read-only or damaged only costs time."""
    try:
        vector_file().parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(vector_file())) as cache, cache:
            cache.execute("CREATE TABLE IF NOT EXISTS vectors (digest BLOB PRIMARY KEY, vector BLOB)")
            return [row for value in values for row in cache.execute(statement, value)]
    except (OSError, sqlite3.OperationalError):
        pass
    except sqlite3.DatabaseError:
        forget_vectors()
    return []
