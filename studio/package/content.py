"""The bytes that a file ships as, and facts about them that are worked out once for each version of the file."""

import hashlib
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

from studio.documents.text import decode_exactly
from studio.package.zip_writer import compressed_size
from studio.skill.model import SKILL_FILE, SkillFile

T = TypeVar("T")

# Agents read these as UTF-8. XML, HTML and Python may declare an encoding of their own, so they ship untouched.
PLAIN_TEXT_TYPES = frozenset({"md", "txt", "csv", "tsv", "json", "yaml", "yml", "log", "utf8", "sh", "bash"})


def once_per_version(work: Callable[[SkillFile], T]) -> Callable[[SkillFile], T]:
    """Cache a fact about a file, so that a key press never reads the disk."""
    on_disk = lru_cache(maxsize=30_000)(work)
    in_memory = WeakKeyDictionary[SkillFile, T]()  # Weak, because the key holds the whole content.

    @wraps(work)
    def cached(file: SkillFile) -> T:
        if not isinstance(file.source, bytes):
            return on_disk(file)
        try:
            return in_memory[file]
        except KeyError:
            return in_memory.setdefault(file, work(file))

    return cached


def shipped_content(file: SkillFile) -> bytes:
    """The bytes that ship: plain text as UTF-8 without a byte order mark, and anything else as it is."""
    data = file.read()
    text = decode_exactly(data) if _is_recoded(file) else None
    if text is None:
        return data
    return (text.replace("\r\n", "\n") if file.suffix in ("sh", "bash") else text).encode()  # A shell trips on CR.


def _is_recoded(file: SkillFile) -> bool:
    return file.suffix in PLAIN_TEXT_TYPES and file.path != SKILL_FILE


def shipped_size(file: SkillFile) -> int:
    return _size_and_digest(file)[0] if _is_recoded(file) else file.size


def shipped_digest(file: SkillFile) -> str:
    return _size_and_digest(file)[1]


@once_per_version
def zipped_content_size(file: SkillFile) -> int:
    return compressed_size(shipped_content(file))


@once_per_version
def _size_and_digest(file: SkillFile) -> tuple[int, str]:
    if not _is_recoded(file):
        return file.size, file.digest
    content = shipped_content(file)
    return len(content), hashlib.sha256(content).hexdigest()
