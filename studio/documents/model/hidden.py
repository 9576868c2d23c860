"""What a format's reader tells the privacy review: the words of a file, what it hides and what could not be read."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

SMALLEST_TYPE = 1.5
"""Text below this size, in points, counts as hidden. Office goes down to 1, which looks like a dotted line."""
_FAINTEST = 12
"""Colours that differ by less, out of 255 in each of red, green and blue, cannot be told apart."""


class HiddenKind(Enum):
    CELLS = auto()
    TEXT = auto()
    COMMENTS = auto()
    CHANGES = auto()
    DATA = auto()
    """What a file keeps besides its pages, such as the rows behind a pivot table or the rest of a cropped picture."""


class Passage(NamedTuple):
    """Text, hidden or not. A table has a row on each line, tabs between its cells and a blank line on each side."""

    place: str
    """Such as `page 3`. Empty for the body of the file."""
    text: str
    is_page: bool = False
    """Whether the place is a page or a slide, which text is on rather than in."""


class HiddenContent(NamedTuple):
    """Something in a file that a person who opens it would not see at once."""

    kind: HiddenKind
    what: str
    """Such as `2 comments`. It never quotes the content."""


class UnreadPart(NamedTuple):
    """A file, or a part of one, that could not be reviewed."""

    why: str
    """Follows the file's name to make a sentence."""


class Name(NamedTuple):
    """A person or a folder that a file names outside its pages. It is listed, and is never a finding."""

    text: str


class EmbeddedFile(NamedTuple):
    name: str
    data: bytes


Found = Passage | HiddenContent | UnreadPart | Name


@lru_cache(maxsize=500)
def looks_alike(colour: str, other: str) -> bool:
    """Whether text in one colour is lost against the other. Anything but six hexadecimal digits is not known to be."""
    if not re.fullmatch("[0-9A-Fa-f]{12}", colour + other) or len(colour) != len(other):
        return False
    return all(abs(a - b) < _FAINTEST for a, b in zip(bytes.fromhex(colour), bytes.fromhex(other), strict=True))
