"""Which editions of documents have been on this computer. A skill's record does not say whose they were."""

import hashlib
from contextlib import suppress
from pathlib import Path

from studio.store.folders import data_folder


def note_as_seen(digest: str) -> None:
    with suppress(OSError):
        if not was_seen(digest):
            _mark(digest).parent.mkdir(parents=True, exist_ok=True)
            _mark(digest).touch()


def was_seen(digest: str) -> bool:
    return _mark(digest).exists()


def _mark(digest: str) -> Path:
    return data_folder() / "editions" / hashlib.sha256(digest.encode(errors="replace")).hexdigest()[:16]
