"""Keeps the search model's vectors on disk, under digests of their texts. The texts themselves are never stored."""

import hashlib
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from threading import Lock

import numpy as np

from studio.passages.encoder import WIDTH, Encoder, Vectors
from studio.passages.search_model import REVISION, forget_vectors, vector_file
from studio.progress import Progress, silently

_MOST_KEPT = 100_000
_STEP = 64
_TURN = Lock()  # The window and its chat often read the same texts at once. In turns, each uses the other's work.


def vectors_of(
    texts: Sequence[str], encoder: Encoder, progress: Progress = silently, known: Mapping[str, Vectors] | None = None
) -> Vectors:
    """As `Encoder.encode`, but a text is encoded only once on this computer. Cancelling keeps what was done."""
    found = dict(known or {})
    found |= _stored([text for text in texts if text not in found])
    missing = list(dict.fromkeys(text for text in texts if text not in found))
    for done in range(0, len(missing), _STEP):
        progress("Reading for meaning", done, len(missing))
        with _TURN:
            some = missing[done : done + _STEP]
            found |= _stored(some)
            found |= _encoded([text for text in some if text not in found], encoder)
    if missing:
        _rows("DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?", [(_MOST_KEPT,)])
    return np.array([found[text] for text in texts], np.float32).reshape(-1, WIDTH)


def _stored(texts: Iterable[str]) -> dict[str, Vectors]:
    by_digest = {_digest(text): text for text in texts}
    rows = _rows("SELECT digest, vector FROM vectors WHERE digest = ?", zip(by_digest))
    return {by_digest[digest]: np.frombuffer(vector, np.float16).astype(np.float32) for digest, vector in rows}


def _encoded(texts: Sequence[str], encoder: Encoder) -> dict[str, Vectors]:
    """Stores the vectors too. They are rounded as they are stored, so that the second search agrees with the first."""
    rounded = dict(zip(texts, encoder.encode(texts).astype(np.float16), strict=True)) if texts else {}
    _rows("INSERT OR REPLACE INTO vectors VALUES (?, ?)", [(_digest(t), v.tobytes()) for t, v in rounded.items()])
    return {text: vector.astype(np.float32) for text, vector in rounded.items()}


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
