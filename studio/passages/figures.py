"""The figures in a text, compared by value: `1,000`, `1.000`, `1 000` and `1k` are the same."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from studio.resources import RESOURCES

STRIKE = "\u0336"
"""Follows each character that is struck out, which would otherwise read as if it still applied."""
CENTS = re.compile(r"[ \u00a0]?(?:[Cc]ents?|ct|pence)\b|p\b(?!\.m)")

_SCALES = {
    **dict.fromkeys(("k", "thousand", "tsd"), 10**3),
    "万": 10**4,
    **dict.fromkeys(("m", "million", "millionen", "mio"), 10**6),
    **dict.fromkeys(("bn", "billion", "milliarde", "milliarden", "mrd"), 10**9),
}
_GROUPED = r"(?!0)\d{1,3}(?:[,.'’ \u00a0\u202f]\d{3}(?!\d)){1,6}(?:[.,]\d{1,2}(?!\d))?"
_DIGITS = rf"(?P<grouped>{_GROUPED})|\d{{1,30}}(?:[.,:]\d{{1,30}})?"
_SCALE = (
    r"(?:[kK]|m|bn|[ \u00a0](?:thousand|million|billion|Million(?:en)?|Milliarden?))\b|万"
    r"|[ \u00a0]?(?:Tsd|Mio|Mrd)\b\.?|,[-–—]{1,2}(?![\w-])"  # A dash stands for no cents.
)
_FIGURE = re.compile(rf"(?:[$£€¥₹] ?)?(?P<digits>{_DIGITS})(?P<scale>{_SCALE})?(?: ?%)?")
_THOUSANDS = re.compile(r"[,.'’ \u00a0\u202f](?=\d{3}(?!\d))")
_LIST_NUMBER = re.compile(r"^ *\(?\d{1,2}[.)] ", re.MULTILINE)
_WORD = re.compile(r"([^\W\d_]+)(?:-([^\W\d_]+))?")


class Figure(NamedTuple):
    start: int
    end: int
    text: str
    values: frozenset[Decimal]
    """What it may mean: `5m` is five metres or five million, and `45p` is also £0.45."""


def figures_in(text: str) -> list[Figure]:
    """The figures that a text states, in digits or in English words. The numbers of a list's items are not figures."""
    text = without_list_numbers(text)
    spelled = (figure for figure in _in_words(text, "en") if min(figure.values) > 1)  # "One" is seldom a count.
    return sorted([*_in_digits(text), *spelled])


def without_list_numbers(text: str) -> str:
    """The text with spaces for the numbers of a list's items."""
    return _LIST_NUMBER.sub(lambda found: " " * len(found[0]), text)


def values_in(text: str) -> set[Decimal]:
    """Every number that a text may hold, in digits or in words. What is struck out does not count."""
    text = re.sub(f".{STRIKE}", " ", text)
    apart = _in_digits(re.sub(r"(?<=\d)[ \u00a0,:](?=\d)", "|", text)) if re.search(r"\d \d|,\d+,", text) else ()
    spelled = (figure for language in _number_words() for figure in _in_words(text, language))
    return {value for figure in (*_in_digits(text), *apart, *spelled) for value in figure.values}


def _in_digits(text: str) -> Iterator[Figure]:
    for found in _FIGURE.finditer(text):
        digits = _THOUSANDS.sub("", found["digits"]) if found["grouped"] else found["digits"]
        value, scale = Decimal(re.sub("[,:]", ".", digits)), (found["scale"] or "").strip(" \u00a0.").lower()
        values = {value * _SCALES.get(scale, 1), *([value] if scale == "m" else [])}
        if CENTS.match(text, found.end()):
            values.add(value / 100)
        yield Figure(*found.span(), found[0], frozenset(values))


def _in_words(text: str, language: str) -> Iterator[Figure]:
    numbers = _number_words()[language]
    for found in _WORD.finditer(text):
        if value := numbers.get(found[1].lower()):
            units = numbers.get((found[2] or "").lower(), 0)
            start, end = found.span(0 if units else 1)
            # "Two-three days" is a range, and "twenty-three" a sum.
            values = [value + units] if value > units else [value, units]
            yield Figure(start, end, text[start:end], frozenset(map(Decimal, values)))


@cache
def _number_words() -> dict[str, dict[str, int]]:
    """By language. The file lists each one's words for 1 to 20, then for the tens up to 100."""
    languages = json.loads((RESOURCES / "numbers.json").read_bytes())
    values = [*range(1, 21), *range(30, 101, 10)]
    return {name: dict(zip(words.split(), values, strict=True)) for name, words in languages.items()}
