"""The words by which a figure's meaning is read, from `resources/statements.yaml`, and a text's telling words."""

import re
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any

import yaml

from studio.resources import RESOURCES

_WORD = re.compile(r"part[- ]time|(?:in|out-of)-network|\w+(?:['’]\w+)?")
_ENDING = re.compile(
    r"(?:(?<=\w\w([gmnprt]))\1(?:ing|ed)|"
    r"(?<=\w{3})s?(?:ing|ed|es|en|e)|(?<=\w{2})y|(?<=\w{2})ie[sd]|(?<=\w{3})s+)$"
)
_GERMAN_FRAME = re.compile(r"^(?:jahres|gesamt)(?=\w{4})|(?<=\w{4})s?(?:anspruch|dauer|höhe)$")
_GERMAN_UNIT = re.compile(r"(\w{4,}?)s?(tage?n?|wochen?|monate?n?|jahre?n?|stunden?)")
_UNMARKED = re.compile(r"full[- ]time|vollzeit\w*")


class FigureWords:
    def __init__(self, lists: Mapping[str, Any]) -> None:
        self.units, self.bounds, self.periods = (_by_word(lists[key]) for key in ("units", "bounds", "periods"))
        self.giving = frozenset(_entries(lists["giving"]))
        synonyms = lists["synonyms"]
        self.synonyms = _by_word({line.split()[0]: line for line in synonyms})
        self.phrase = re.compile(any_of(word for word in self.synonyms if " " in word))
        self.neutral, self.places, self.ordinals, self.vague, cases = (
            frozenset(_ENDING.sub("", word, 1) for word in _entries(lists[key]))
            for key in ("neutral", "places", "ordinals", "vague", "cases")
        )
        self.cases = cases | self.places
        self.example = re.compile(rf"\b(?:{any_of(_entries(lists['examples']))})\b")
        self.bound = re.compile(
            rf"(?<!\w)(?<!carry )(?<!roll )(?:{any_of(self.bounds)})"
            r"(?=\W*(?:(?:of|is|at|a|von|beträgt) )*\W*$)"
        )
        time = any_of(word for word, unit in self.units.items() if unit in {*self.periods.values(), "night", "person"})
        self.period = re.compile(
            rf"(?:\b(?:an?|per|each|every|pro|je|im|jede[sn]?) (?:calendar |kalender)?|/ ?)({time})\b"
            rf"|\b({any_of(self.periods)})(?:e[nrs]?)?\b"
        )

    def with_synonyms(self, lowered: str) -> str:
        """The text with one word for each phrase that has one, such as "vacation" for "paid time off"."""
        return self.phrase.sub(lambda found: self.synonyms[found[0]], lowered)


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of the words, which prefers the longest."""
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _entries(line: str) -> list[str]:
    return [entry.replace("_", " ") for entry in line.split()]


def _by_word(lines: Mapping[str, str]) -> dict[str, str]:
    return {word: name for name, line in lines.items() for word in _entries(line)}


@cache
def figure_words() -> FigureWords:
    return FigureWords(yaml.load((RESOURCES / "statements.yaml").read_bytes(), Loader=yaml.CSafeLoader))


def unit_of(word: str) -> str | None:
    """The unit that a word in lower case names, alone or as the end of a compound such as "Urlaubstage"."""
    units, compound = figure_words().units, _GERMAN_UNIT.fullmatch(word)
    return units.get(word) or (units.get(compound[2]) if compound else None)


@lru_cache(maxsize=20_000)
def telling_words(text: str) -> frozenset[str]:
    """The stems of the words that say what a text is about."""
    lowered = figure_words().with_synonyms(_UNMARKED.sub("", text.lower()))
    return frozenset(filter(None, map(_stem, _WORD.findall(lowered))))


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    known, word = figure_words(), re.split("['’]", word)[0].replace(" ", "-").strip("_")
    if compound := _GERMAN_UNIT.fullmatch(word):
        word = compound[1]
    word = _GERMAN_FRAME.sub("", word)
    stem = _ENDING.sub("", known.synonyms.get(word, word), 1)
    return (
        ""
        if stem in known.neutral
        or word in known.units
        or _ENDING.sub("", word, 1) in known.periods
        or word in known.periods
        else stem
    )
