"""Grades a live agent's answer with no model. It is right or wrong only where figures and words decide."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from studio.evals.cases import Expectation, ExpectationKind, agreeing_with
from studio.evals.correct_answers import amounts_in, expectations_for
from studio.evals.exact_checks import check_words, passage_with, plain_text
from studio.evals.outcomes import Outcome
from studio.evals.rows import AgentQuestion
from studio.passages.cutting import SENTENCE_END
from studio.passages.figure_words import figure_words, telling_words
from studio.passages.figures import Figure, values_in
from studio.passages.quantities import CURRENCIES, DAYS_IN, Quantity, quantities_in
from studio.passages.statements import bound_of, clause_around
from studio.wording import listed

_YES_OR_NO = re.compile(r"(?i)(?:(yes|ja)|no|nein)(?: ?[-,.!:;]|$)")
_DENIAL = re.compile(r"(?i)\b(?:no|not|never|cannot|without|unpaid|instead|rather|nicht|kein\w*)\b|n't\b")
_NEARLY = 0.1
_JUDGED = (ExpectationKind.JUDGED, ExpectationKind.DOES_NOT_KNOW)


class LiveVerdict(NamedTuple):
    outcome: Outcome
    reason: str = ""


_RIGHT = LiveVerdict(Outcome.PASS)
_SENSE = LiveVerdict(Outcome.UNSURE, "Does it mean the same as the correct answer?")


class _Stated(NamedTuple):
    """A figure with its unit, and the words around it that can change what it says."""

    quantity: Quantity
    text: str
    bound: str
    period: str
    is_denied: bool
    words: frozenset[str]
    """Those of its clause, which say what it is the figure for."""

    @property
    def values(self) -> set[Decimal]:
        return {self.quantity.low, self.quantity.high}


def grade(row: AgentQuestion, answer: str) -> LiveVerdict:
    """`answer` is plain words. Which skills and files the agent used cannot be known, so does not count."""
    expected = [one for one in row.case.to_check if one.kind.about_the_answer] if row.case else []
    if not expected:
        return LiveVerdict(Outcome.UNSURE, "This question has no correct answer to compare it with.")
    # The correct answer is compared as a whole, with its units, in place of the expectations that follow from it.
    is_compared = agreeing_with(row.answer) in expected
    derived = expectations_for(row.question, row.answer) if is_compared else []
    verdicts = [_meets(one, answer) for one in expected if one not in derived]
    if is_compared:
        verdicts += _compare(plain_text(row.question), plain_text(row.answer), answer)
    return worst_of(verdicts)


def for_a_judge(row: AgentQuestion) -> list[Expectation]:
    return [one for one in row.case.to_check if one.kind in _JUDGED] if row.case else []


def worst_of(verdicts: Sequence[LiveVerdict]) -> LiveVerdict:
    worst = min((verdict.outcome for verdict in verdicts), key=lambda outcome: outcome.rank)
    reasons = dict.fromkeys(verdict.reason for verdict in verdicts if verdict.outcome is worst)
    return LiveVerdict(worst, " ".join(filter(None, reasons)))


def _meets(expectation: Expectation, answer: str) -> LiveVerdict:
    if expectation.kind in _JUDGED:
        return LiveVerdict(Outcome.UNSURE, f"Is this so? {expectation.sentence.rstrip('.')}.")
    if check_words(expectation, answer).outcome is Outcome.PASS:
        return _RIGHT
    verb = "should not say" if expectation.kind is ExpectationKind.LACKS else "does not say"
    return LiveVerdict(Outcome.FAIL, f"It {verb} “{expectation.text}”.")


def _compare(question: str, correct: str, answer: str) -> Iterator[LiveVerdict]:
    asked, stated = values_in(question), [_stated_in(text) for text in (correct, answer, question)]
    currencies = [one.quantity.unit for each in stated for one in each if one.quantity.unit in CURRENCIES - {"cent"}]
    wanted, given, in_question = ([_without_cents(one, currencies) for one in each] for each in stated)
    known = {(one.quantity.unit, value) for one in (*wanted, *in_question) for value in one.values}
    amounts = [forms for forms in amounts_in(correct) if not any(figure.values & asked for figure in forms)]
    for forms in amounts:
        own = [one for one in wanted if any(figure.values & one.values for figure in forms)]
        verdict = _compare_amount(forms, own, given, known, answer)
        yield _compare_subject(question, own, wanted, given) if verdict == _RIGHT else verdict
    should, does = _YES_OR_NO.match(correct), _YES_OR_NO.match(plain_text(answer))
    if should and does and bool(should[1]) != bool(does[1]):
        yield LiveVerdict(
            Outcome.FAIL, f"It says {'yes' if does[1] else 'no'}, and the correct answer is the opposite."
        )
    elif should and not does:
        yield _SENSE
    else:
        yield _RIGHT if _has_the_words(question, correct[should.end() if should else 0 :], answer, amounts) else _SENSE


def _without_cents(stated: _Stated, currencies: Sequence[str]) -> _Stated:
    """“30 Cent” as “0,30 €”, in the first of the currencies that has such a coin."""
    amount, is_pence = stated.quantity, stated.text.lower().endswith(("p", "pence"))
    unit = next((each for each in currencies if (each == "pound") == is_pence), None)
    if amount.unit != "cent" or not unit:
        return stated
    return stated._replace(quantity=amount._replace(low=amount.low / 100, high=amount.high / 100, unit=unit))


def _has_the_words(question: str, correct: str, answer: str, amounts: Sequence[object]) -> bool:
    """Whether an answer has what a correct one says beside its amounts, and does not deny it."""
    if not (correct := correct.strip(" .!")):
        return True
    words = {word for word in telling_words(correct) - telling_words(question) if not values_in(word)}
    if amounts and not _DENIAL.search(correct):
        return words <= telling_words(answer)
    holders = [sentence for sentence in SENTENCE_END.split(answer) if passage_with(correct, sentence)]
    denials = len(_DENIAL.findall(correct))
    is_whole = any(re.search(rf"(?i)(?<!\w){re.escape(correct)}(?!\w)", plain_text(one)) for one in holders)
    return bool(words or amounts) and is_whole and all(len(_DENIAL.findall(plain_text(s))) == denials for s in holders)


def _compare_amount(
    forms: Sequence[Figure],
    wanted: Sequence[_Stated],
    given: Sequence[_Stated],
    known: set[tuple[str, Decimal]],
    answer: str,
) -> LiveVerdict:
    """How an answer gives one amount. `known` holds the figures of the question and of the whole correct answer."""
    values = {value for figure in forms for value in figure.values}
    name, units = wanted[0].text if wanted else forms[0].text, {one.quantity.unit for one in wanted}
    with_value = [one for one in given if one.values & values]
    pairs = [(a, b) for a in wanted for b in with_value if a.quantity.unit == b.quantity.unit and a.values & b.values]
    same = [one for _, one in pairs] if wanted else with_value
    units = units or {one.quantity.unit for one in same}
    rivals = [
        one
        for one in given
        if one.quantity.unit in units
        and one not in same
        and not any((one.quantity.unit, value) in known for value in one.values)
    ]
    if not same:
        in_other_units = [one for one in given if one.quantity.unit not in units]
        if alike := next((b for a in wanted for b in in_other_units if _is_as_much(a.quantity, b.quantity)), None):
            return LiveVerdict(Outcome.UNSURE, f"It says {alike.text}, which may be the same as {name}.")
        if others := [one.text for one in rivals or with_value]:
            return LiveVerdict(Outcome.FAIL, f"It says {listed(list(dict.fromkeys(others)), 2)}, not {name}.")
        if not values & values_in(answer):
            return LiveVerdict(Outcome.FAIL, f"It does not say {name}.")
        is_plain = not wanted and any(figure.values & values for own in amounts_in(answer) for figure in own)
        return (
            _RIGHT if is_plain else LiveVerdict(Outcome.UNSURE, f"It has the number, but does not plainly say {name}.")
        )
    for unit in units:  # An agent leads with its answer, and what follows is background.
        first = next((one for one in given if one.quantity.unit == unit and one in (*same, *rivals)), None)
        if first and first in rivals:
            return LiveVerdict(Outcome.UNSURE, f"It says {same[0].text}, but also {first.text}.")
    is_reworded = any(_differs(a, b) for a, b in pairs if b is same[0]) if wanted else same[0].is_denied
    return (
        LiveVerdict(Outcome.UNSURE, f"It says {same[0].text}, but perhaps in another sense.") if is_reworded else _RIGHT
    )


def _compare_subject(
    question: str, own: Sequence[_Stated], wanted: Sequence[_Stated], given: Sequence[_Stated]
) -> LiveVerdict:
    """Whether the right figure is given for the right thing, where there are several in its unit."""
    asked = telling_words(question)
    for one in own:
        alike = [other for other in given if other.quantity.unit == one.quantity.unit]
        if not (same := [other for other in alike if other.values & one.values]):
            continue
        said = frozenset[str]().union(*(other.words for other in same))
        siblings = [other for other in wanted if other.quantity.unit == one.quantity.unit and other not in own]
        is_swapped = any(said & (s.words - one.words) and not said & (one.words - s.words) for s in siblings)
        is_aside = not siblings and any(len(other.words & asked) > len(said & asked) for other in alike)
        if is_swapped or is_aside:
            return LiveVerdict(Outcome.UNSURE, f"It says {same[0].text}, but perhaps of something else.")
    return _RIGHT


def _differs(wanted: _Stated, given: _Stated) -> bool:
    limits = ((wanted.bound, given.bound), (wanted.period, given.period))
    return (
        wanted.values != given.values
        or wanted.is_denied != given.is_denied
        or any(a and b and a != b for a, b in limits)
    )


def _is_as_much(one: Quantity, other: Quantity) -> bool:
    """Whether amounts in different units are the same sum, or about the same time in calendar or working days."""
    if not {one.unit, other.unit} <= DAYS_IN.keys():
        return one.gives(other)
    scales = (DAYS_IN, DAYS_IN | {"hour": 1 / 8, "week": 5})
    lengths = ((float(one.high) * days[one.unit], float(other.high) * days[other.unit]) for days in scales)
    return any(abs(a - b) <= _NEARLY * max(a, b) for a, b in lengths)


def _stated_in(text: str) -> list[_Stated]:
    found, words = [], figure_words()
    for sentence in map(plain_text, SENTENCE_END.split(text)):
        lowered, quantities = sentence.lower(), quantities_in(sentence)
        for quantity in quantities:
            start, end = quantity.whole
            first, last = clause_around(lowered, start, end, quantities)
            bound, period = bound_of(lowered, quantity), words.period.search(lowered, end, last)
            per = period[1] or period[2] if period else ""
            # "Cannot accrue more than 5 days" is a limit, and an opening "No," answers the question.
            is_denied = not bound and bool(_DENIAL.search(_YES_OR_NO.sub("", lowered[first:start])))
            every = words.units.get(per) or words.periods.get(per, "")
            about = telling_words(f"{lowered[first:start]} {lowered[end:last]}")
            found.append(_Stated(quantity, sentence[start:end], bound, every, is_denied, about))
    return found
