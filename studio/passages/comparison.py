"""Whether two statements are about the same thing, and which of them give different figures for it.

Two are about the same thing if each one's subject is found in the other's sentence or headings, as is all of one's
clause, and neither is limited to a case that the other is not. Words that it cannot account for tell them apart, so it
errs towards silence.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice, product
from typing import NamedTuple

from studio.package import Package
from studio.passages.figure_words import figure_words, telling_words
from studio.passages.quantities import Quantity
from studio.passages.statements import Meaning, Statement, cases_in, statements_of
from studio.progress import give_way
from studio.skill.model import SKILL_FILE

_MOST_RIVALS = 12
_ALLOWANCE = frozenset({"budget", "rat"})  # Stems. A "vacation allowance" is vacation, and a "mileage rate" mileage.
# How many of the smaller unit the larger may stand for: a week has five working days, or seven.
_RATIOS: dict[tuple[str, str], tuple[Decimal | int, ...]] = {
    ("hour", "minute"): (60,),
    ("day", "hour"): (Decimal("7.5"), 7, 8, 24),
    ("week", "day"): (5, 6, 7),
    ("month", "day"): (20, 21, 22, 28, 30, 31),
    ("month", "week"): (4, Decimal(13) / 3),
    ("year", "month"): (12,),
}
_HOURS = {"minute": 1 / 60, "hour": 1, "day": 8, "week": 40, "month": 170, "year": 2000}
_SEVERAL_TOPICS = re.compile(r" (?:and|und|&) |,")
_TOPICS_ALONE = re.compile(r"\w+(?:(?:,| and| und| &) \w+(?: \w+)?)+")  # With no room for "in Leeds".
_HEADING_NUMBER = re.compile(r"^[\d.\\ ]+")


class FigureTopic(NamedTuple):
    """What a figure is for, by its sentence and by where it stands."""

    meaning: Meaning
    subject: frozenset[str]
    clause: frozenset[str]
    known: frozenset[str]
    """The words that account for another statement's subject."""
    cases: frozenset[str]
    headings: tuple[frozenset[str], ...]
    places: frozenset[str]
    """Those in the skill's description, which count only against other such places."""
    chapters: frozenset[str]
    """The words of the skill's name, if it lists several topics."""
    overviews: tuple[frozenset[str], ...]
    """The headings that list its subject among others, as "Vacation and sick leave" does."""


@dataclass(frozen=True, slots=True, eq=False)
class Claim:
    """A statement in its skill."""

    package: Package
    statement: Statement
    topic: FigureTopic


def claims_of(package: Package) -> list[Claim]:
    if not (statements := [statement for file in statements_of(package) for statement in file]):
        return []
    name, places = package.name, cases_in(package.skill.description) & figure_words().places
    company = telling_words(" ".join({s.meaning.giver for s in statements})) - figure_words().cases
    return [Claim(package, s, _topic(s.meaning, s.headings, s.file, name, places, company)) for s in statements]


@lru_cache(maxsize=30_000)
def _topic(
    meaning: Meaning, headings: tuple[str, ...], file: str, skill: str, places: frozenset[str], company: frozenset[str]
) -> FigureTopic:
    titles = [skill.replace("-", " "), *(_HEADING_NUMBER.sub("", heading) for heading in headings)]
    if file != SKILL_FILE and not headings:
        titles.append(file.rpartition("/")[2].rpartition(".")[0].replace("-", " "))
    words = tuple(filter(None, map(telling_words, titles)))
    single = [telling_words(title) for title in titles if not _SEVERAL_TOPICS.search(title)]
    subject, clause = meaning.subject - company, meaning.clause - company
    innermost = words[-1] if words else frozenset()
    subject = subject or clause & innermost or clause
    if subject <= figure_words().vague and (subject or not meaning.is_label):
        subject = subject.union(next((w for w in reversed(words) if w & subject), clause - subject or innermost))
    if subject - figure_words().vague:
        subject, clause = subject - _ALLOWANCE, clause - _ALLOWANCE
    # An import names a skill or a file after its first chapter, so their names tell only of places.
    named = (cases_in(skill) | cases_in(file)) & {*figure_words().places, "usa"}
    cases = (meaning.cases - company).union(named, *map(cases_in, headings))
    known = meaning.words.union(subject, cases, *single)
    chapters = telling_words(titles[0]) if _SEVERAL_TOPICS.search(titles[0]) else frozenset()
    lists = filter(_TOPICS_ALONE.fullmatch, titles[1:])
    overviews = tuple(telling_words(t) for t in lists if subject in map(telling_words, _SEVERAL_TOPICS.split(t)))
    return FigureTopic(meaning, subject, clause, known, cases, words, places, chapters, overviews)


def same_case(one: FigureTopic, other: FigureTopic) -> bool:
    """Whether nothing limits either to a place, a grade, a period or a condition that the other lacks."""
    first, second = one.meaning, other.meaning
    return not (
        one.cases - other.known
        or other.cases - one.known
        or _differ(one.places, other.places)
        or _differ(first.giver, second.giver)
        or _differ(first.party, second.party)
        or _differ(first.period, second.period)
        or _are_variants(one, other)
    )


def _differ(one: object, other: object) -> bool:
    return bool(one and other and one != other)


def _are_variants(one: FigureTopic, other: FigureTopic) -> bool:
    """Whether they stand under headings such as "Berlin office" and "Paris office"."""
    own, others = (
        [h for h in a.headings if not h <= b.known.union(*b.headings)] for a, b in ((one, other), (other, one))
    )
    for heading, rival in product(own, others):
        # A skill called "Expenses, benefits and pay" is no variant of a section called "Benefits at a glance".
        is_wider = (heading == one.chapters and rival != other.headings[0]) or (
            rival == other.chapters and heading != one.headings[0]
        )
        is_overview = heading in one.overviews or rival in other.overviews
        shared = (heading & rival) - (one.subject & other.subject) if is_overview else heading & rival
        if shared and not is_wider:
            return True
    if not (own and others) or one.subject & one.headings[-1] or other.subject & other.headings[-1]:
        return False
    # Neighbouring sections that fill in the same form are about whatever their headings name.
    are_siblings = one.headings[:-1] == other.headings[:-1]
    are_labels = one.meaning.is_label and other.meaning.is_label
    return are_labels or (are_siblings and one.meaning.words == other.meaning.words and len(one.headings) > 2)


def same_thing(one: FigureTopic, other: FigureTopic) -> bool:
    covered = one.subject <= other.known and other.subject <= one.known
    is_whole = one.clause <= other.known or other.clause <= one.known
    return covered and is_whole and not one.subject.isdisjoint(other.subject) and same_case(one, other)


def stand_together(one: Claim, other: Claim) -> bool:
    """Whether they are in one sentence or one table, where the author means them to differ."""
    first, second = one.statement, other.statement
    is_one_table = first.table is not None and first.table == second.table
    return one.package is other.package and first.file == second.file and (first.start == second.start or is_one_table)


def _disagree(one: Claim, other: Claim) -> bool:
    first, second = one.statement, other.statement
    if stand_together(one, other) or (first.text == second.text and first.table is None):  # Or in a copy of it.
        return False
    bounds, periods = {first.meaning.bound, second.meaning.bound}, {first.meaning.period, second.meaning.period}
    if len(bounds) > 1 and not (bounds < {"", "most", "least"} and "" in bounds):
        return False
    limit, plain = (first, second) if first.meaning.bound else (second, first)
    if len(bounds) > 1:
        # "Take at least 10 days" and "up to 10 days at once" both go with "25 days a year".
        is_within_year = plain.meaning.period == "year" != limit.meaning.period and limit.quantity.unit in _HOURS
        if _size(limit.quantity) < _size(plain.quantity) and (limit.meaning.bound == "least" or is_within_year):
            return False
    if first.quantity.unit in _HOURS and len(periods) > 1 and periods != {"", "year"} and first.quantity.unit != "hour":
        return False  # "2 days a month" is a rate, and "25 days" is not.
    return _values_differ(first.quantity, second.quantity)


def _size(quantity: Quantity) -> float:
    """Enough to tell which of two is the larger."""
    return float(quantity.low) * _HOURS.get(quantity.unit, 1)


def _values_differ(one: Quantity, other: Quantity) -> bool:
    if (other.unit, one.unit) in _RATIOS:
        one, other = other, one
    ratios = (1,) if one.unit == other.unit else _RATIOS.get((one.unit, other.unit), ())

    def agree(low: Decimal, high: Decimal) -> bool:
        if low < high and other.low < other.high:
            return (low, high) == (other.low, other.high)
        return round(low, 2) <= other.high and other.low <= round(high, 2)

    return bool(ratios) and not any(agree(one.low * ratio, one.high * ratio) for ratio in ratios)


def conflicts(claims: Sequence[Claim], across_skills: bool) -> Iterator[tuple[Claim, Claim]]:
    """Pairs that disagree, within one skill or between two. A sentence is the later of at most one pair."""
    uses = Counter(word for claim in claims for word in claim.topic.subject)
    having = defaultdict[tuple[str, str], dict[object, Claim]](dict)
    settled: set[object] = set()
    for claim in claims:
        give_way()
        statement, topic = claim.statement, claim.topic
        kind = "time" if statement.quantity.unit in _HOURS else statement.quantity.unit
        sentence = (id(claim.package), statement.file, statement.start)
        # Only the latest few that share a rare word are compared, which keeps the time linear.
        for word in sorted((w for w in topic.subject if uses[w] > 1), key=lambda w: (uses[w], w))[:3]:
            rivals = having[kind, word]
            for rival in islice(reversed(rivals.values()), _MOST_RIVALS) if sentence not in settled else ():
                is_due = (rival.package is not claim.package) == across_skills
                if is_due and same_thing(rival.topic, topic) and _disagree(rival, claim):
                    settled.add(sentence)
                    yield rival, claim
                    break
            rivals.setdefault((id(claim.package), topic, statement.quantity[2:]), claim)
