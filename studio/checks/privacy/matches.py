"""What the finders of private text look at, and what they give back."""

import re
import string
from typing import NamedTuple

PLACEHOLDER = re.compile(
    r"example|sample|placeholder|your|change.?(?:me|it|this)|dummy|fake|redacted|removed|xxxx|\.\.\.|…|\*\*\*"
    r"|^test|^(?:my|some|the|insert|replace)[_ -]|^[$%@#/\\]\{?[A-Za-z_]+\}?%?$|^[<\[{]|[<\[{].*[>\]}]"
    r"|^\$[({]|(.)\1{7}",
    re.IGNORECASE,
)
_SHAPES = bytes.maketrans(
    (string.digits + string.ascii_uppercase + string.ascii_lowercase).encode(), b"0" * 10 + b"A" * 26 + b"a" * 26
)


class PrivateMatch(NamedTuple):
    rule: str
    what: str
    """The kind of thing, such as `a payment card number`."""
    start: int
    end: int
    hint: str = ""
    """Enough of the value to recognise it by, and never all of it."""


class SearchableText:
    """A text with two ASCII copies that keep its offsets, in which any other character is `?`.

    Python finds a pattern that opens with a fixed character ten times faster than one that opens with a class. In
    these copies "a digit" and "p or P" are fixed characters.
    """

    def __init__(self, text: str) -> None:
        plain = text.encode("ascii", errors="replace")
        self.text = text
        self.lower = plain.lower()
        self.shape = plain.translate(_SHAPES)
        """Each digit is `0`, each capital `A` and each small letter `a`."""

    def before(self, offset: int, most: int = 60) -> str:
        """What leads up to `offset` on its line."""
        return self.text[max(offset - most, 0) : offset].rpartition("\n")[2]

    def after(self, offset: int, most: int = 60) -> str:
        return self.text[offset : offset + most].partition("\n")[0]
