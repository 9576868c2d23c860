"""Names for skills, files and folders that the standard allows and any disk can store."""

import re
import unicodedata
from collections.abc import Container
from pathlib import Path

LONGEST_NAME = 64
VALID_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)
_NOT_ON_WINDOWS = re.compile(r'[<>:"/|?*\\\x00-\x1f\ud800-\udfff]|[. ]$')
_HEADING_NUMBER = re.compile(
    r"(?:(?:chapter|part|section|article)\s+\w{1,4}\b[.:)]?|\d{1,2}(?:\.\d+)*[.)]?|[A-Z][.)])\s+(?:[-–—:]\s*)?(?=\S)",
    re.I,
)
_CLAUSE_NUMBER = re.compile(
    r"(?:§§?|(?:kapitel|abschnitt|artikel|teil|ziffer|chapitre|capítulo|artículo)\s|art\.|ziff\.)"
    r"\s*(?:\d+(?:\.\d+)*[a-z]?|[IVX]+)\b[.:)]?\s+(?:[-–—:]\s*)?(?=\S)",
    re.I,
)

# Letters that Unicode does not decompose into a base letter and an accent.
_SPELLED_OUT = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i", "'": "", "’": ""}
)
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_NOT_GERMAN = re.compile(r"[^\W\d_a-zäöü]|gü[ei]|ää|yö")  # Other accents, and what is Spanish or Finnish.


def topic_of(title: str) -> str:
    """A title without its number, which changes from one edition to the next.

    Imported files and sections are named so, and an update finds them by these names."""
    return (title[found.end() :] if (found := _HEADING_NUMBER.match(title)) else title).rstrip(":. ") or title


def subject_of(title: str) -> str:
    """A title as a new skill or a description names it: also without “§ 4” or “Kapitel 2”."""
    return topic_of(title[found.end() :] if (found := _CLAUSE_NUMBER.match(title)) else title)


def derive_name(typed: str) -> str:
    """The name for typed words: “Congés payés” gives `conges-payes`, and “Müller” `mueller`. It may be empty."""
    letters = unicodedata.normalize("NFKC", typed).casefold()
    return unaccented_name(letters if _NOT_GERMAN.search(letters) else letters.translate(_UMLAUTS))


def unaccented_name(typed: str) -> str:
    """The words without their accents. Empty with no Latin letter or digit.

    Imported files are named so, and an update finds them by these names."""
    letters = unicodedata.normalize("NFKD", typed).casefold().translate(_SPELLED_OUT)
    words = re.findall(r"[a-z0-9]+", "".join(c for c in letters if not unicodedata.combining(c)))
    name = "-".join(words)[:LONGEST_NAME].rstrip("-")
    return f"{name}-skill" if _WINDOWS_DEVICES.fullmatch(name) else name


def storable_name(name: str) -> str:
    """The name of a file or folder, changed only if Windows cannot store it."""
    name = _NOT_ON_WINDOWS.sub("_", name) or "_"
    return f"_{name}" if _WINDOWS_DEVICES.fullmatch(name.partition(".")[0]) else name


def is_valid_name(name: str) -> bool:
    return len(name) <= LONGEST_NAME and VALID_NAME.fullmatch(name) is not None


def free_name(parent: Path, name: str) -> str:
    """`name`, or `name-2` and so on if `parent` already holds that."""
    return name_apart_from({path.name.casefold() for path in parent.iterdir()} if parent.is_dir() else set(), name)


def name_apart_from(taken: Container[str], name: str) -> str:
    candidate, number = name, 1
    while candidate.casefold() in taken:
        number += 1
        candidate = f"{name[: LONGEST_NAME - len(str(number)) - 1].rstrip('-')}-{number}"
    return candidate
