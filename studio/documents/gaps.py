"""The mark that stands in a stored text where words have been taken out. It holds only checksums."""

import hashlib
import re

_OPENING, _CLOSING = "\ufdd0", "\ufdd1"  # Unicode keeps these for a program's own use, so no document has them.
GAP = re.compile(f"{_OPENING}([0-9a-z_]*){_CLOSING}")


def gap(checksums: str) -> str:
    return f"{_OPENING}{checksums}{_CLOSING}"


def has_gap(text: str) -> bool:
    return _OPENING in text


def checksum_of(*texts: str) -> str:
    return hashlib.blake2s("\0".join(texts).encode(errors="replace"), digest_size=5).hexdigest()


def with_gaps_shown(text: str) -> str:
    return GAP.sub("…", text)
