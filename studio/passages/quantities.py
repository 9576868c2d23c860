"""The figures of a short text that have a unit, such as "25 days" or "£150", each read as an amount or a range."""

import json
import re
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from studio.passages.figure_words import figure_words, unit_of
from studio.passages.figures import CENTS, Figure, figures_in, values_in
from studio.resources import RESOURCES

DAYS_IN = {"minute": 1 / 1440, "hour": 1 / 24, "night": 1, "day": 1, "week": 7, "month": 30.4, "year": 365}
"""The units of time."""
CURRENCIES = frozenset({"dollar", "euro", "pound", "franc", "cent"})
RANGE = re.compile(r" ?(?:[-–]|to|bis) ?")
_AFTER = re.compile(r"\)?[ \u00a0]*-?(%|[$€£]|per cent|\w+)(?: +(\w+))?(?: +(\w+))?")
_CURRENCY_BEFORE = re.compile(r"([$€£]|\b(?:usd|eur|gbp|chf))[ \u00a0]?$")
_UNIT_AS_LABEL = re.compile(r"(\w+)(?: (?:per|a|pro|im) \w+)?\W*(?::|\bis|\bbeträgt) +$")
_NO_PART_OF_A_UNIT = frozenset("a an per each every of the this next in on for pro im am to and or und".split())  # noqa: SIM905
Span = tuple[int, int]
_LANGUAGES = ("en", "de")


class Quantity(NamedTuple):
    """A figure with its unit. A single value has the same `low` and `high`."""

    span: Span
    """The number alone, without a currency or a unit."""
    whole: Span
    low: Decimal
    high: Decimal
    unit: str

    def gives(self, other: "Quantity") -> bool:
        """Whether it, or an end of its range, is the other's amount. “30 cents” is “€0.30”."""
        if self.unit == other.unit:
            return other.high in (self.low, self.high)
        cents, whole = (self, other) if self.unit == "cent" else (other, self)
        return cents.unit == "cent" and whole.unit in CURRENCIES and cents.high == 100 * whole.high


@cache
def spelled_numbers() -> frozenset[str]:
    words = json.loads((RESOURCES / "numbers.json").read_bytes())
    return frozenset(word for language in _LANGUAGES for word in words[language].split())


def quantities_in(text: str) -> list[Quantity]:
    """The figures with a unit in a short, plain text."""
    lowered, found = text.lower(), list[Quantity]()
    figures = _figures(text) if len(lowered) == len(text) else []
    first: Figure | None = None
    for figure, following in zip(figures, [*figures[1:], None], strict=False):
        if following and RANGE.fullmatch(lowered, figure.end, following.start):
            first = figure
            continue
        quantity, first = _quantity(lowered, first or figure, figure), None
        found += [quantity] if quantity else []
    return found


def _figures(text: str) -> list[Figure]:
    """With "one" and German number words too, which before a unit can be nothing else."""
    figures = figures_in(text)
    for word in re.finditer(r"\w+", text) if not spelled_numbers().isdisjoint(re.findall(r"\w+", text.lower())) else ():
        if word[0].lower() in spelled_numbers() and not any(f.start <= word.start() < f.end for f in figures):
            figures.append(Figure(*word.span(), word[0], frozenset(values_in(word[0]))))
    return sorted(figures)


def _quantity(lowered: str, first: Figure, last: Figure) -> Quantity | None:
    start = first.start + len(first.text) - len(first.text.lstrip("$£€ "))
    end = last.start + len(last.text.rstrip("% "))
    if ":" in last.text or re.match(r"[\w./:#]", lowered[max(first.start - 1, 0) : first.start]):
        return None
    low, high = (max if CENTS.match(lowered, first.end) else min)(first.values), max(last.values)
    if before := _CURRENCY_BEFORE.search(lowered, max(start - 5, 0), start):
        return Quantity((start, end), (before.start(), end), low, high, figure_words().units[before[1]])
    if after := _AFTER.match(lowered, end):
        for group, word in enumerate(after.groups(""), 1):
            if unit := unit_of(word):
                return Quantity((start, end), (start, after.end(group)), low, high, unit)
            if not word.isalpha() or word in _NO_PART_OF_A_UNIT or word in spelled_numbers():
                break
    label = _UNIT_AS_LABEL.search(lowered, max(start - 50, 0), start) if not lowered[end:].strip(" .") else None
    if label and (unit := unit_of(label[1])):  # "Vacation days: 25"
        return Quantity((start, end), (start, end), low, high, unit)
    return None
