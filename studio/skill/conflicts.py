"""What two people's changes leave behind when they meet: git's markers in a text, and a sync client's second file."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

_MARKED = re.compile(
    r"^<{7}(?: [^\n]*)?\n(?P<ours>(?:(?!<{7}|={7}\n|\|{7})[^\n]*\n)*+)"
    r"(?:\|{7}(?: [^\n]*)?\n(?:(?!<{7}|={7}\n)[^\n]*\n)*+)?"
    r"={7}\n(?P<theirs>(?:(?!<{7}|>{7})[^\n]*\n)*+)>{7}(?: [^\n]*)?(?:\n|\Z)",
    re.MULTILINE,
)
_SYNC_MARK = re.compile(
    r" \([^()]*(?:conflicted copy|[Cc]ase [Cc]onflict)[^()]*(?:\(\d+\))?\)"  # Dropbox, Nextcloud
    r"| \([^()]*(?i:[ck]onfli[ck]?t)[^()]*\d{4}-\d\d-\d\d[^()]*\)"  # The same in other languages
    r"|\.sync-conflict-\d{8}-\d{6}(?:-[A-Z0-9]{7})?"  # Syncthing
    r"|-(?:DESKTOP|LAPTOP)-[A-Z0-9]{7,8}(?:-\d+)?(?=\.|$)"  # OneDrive, with the name that Windows gave the computer
    r"|\.orig$"  # git mergetool
)
_ANY_COMPUTER = re.compile(r"-(?:(?=.*[A-Z\d]{3})[A-Z][A-Z\d-]{3,17}|.*(?:MacBook|iMac|Mac mini).*)")


def marked_conflicts(text: str) -> list[re.Match[str]]:
    return list(_MARKED.finditer(text)) if "<<<<<<<" in text else []


def sides_of(text: str, conflicts: Sequence[re.Match[str]] | None = None) -> tuple[str, ...]:
    """The two versions that git's markers set side by side, or the text alone if it has none."""
    if not (conflicts := marked_conflicts(text) if conflicts is None else conflicts):
        return (text,)
    starts = [0, *(conflict.end() for conflict in conflicts)]
    return tuple(
        "".join(text[start : found.start()] + found[side] for start, found in zip(starts, conflicts, strict=False))
        + text[starts[-1] :]
        for side in ("ours", "theirs")
    )


class Original(NamedTuple):
    """The file of which another may be a copy, to judge by its name."""

    path: str
    is_sure: bool
    """Only a sync client would make that name. `rates-UK.md` and `rates-LAPTOP.md` cannot be told apart."""


def is_named_as_copy(path: str, original: str) -> bool:
    """Whether a sync client would call its copy of `original` this. OneDrive adds whatever the computer is called."""
    stem, suffix = posixpath.splitext(original)
    if path.startswith(stem) and path.endswith(suffix) and _ANY_COMPUTER.fullmatch(path[len(stem) : -len(suffix)]):
        return True
    return (original, True) in possible_originals(path)


@lru_cache(maxsize=30_000)
def possible_originals(path: str) -> tuple[Original, ...]:
    """What a file would be a copy of, the likeliest first."""
    folder, slash, name = path.rpartition("/")
    stem, suffix = posixpath.splitext(name)
    sure = [plain] if (plain := _SYNC_MARK.sub("", name)) != name else []
    bare = [stem[: cut.start()] + suffix for cut in re.finditer(r"(?<=[^- ])[- ]", stem)][::-1]
    bare += [name.removeprefix("Copy of ")] if name.startswith("Copy of ") else []
    return tuple(Original(folder + slash + other, other in sure) for other in (*sure, *bare))
