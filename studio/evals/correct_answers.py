"""Turns an author's correct answer into expectations: its figures exactly, and its sense by the judge."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from studio.evals.cases import Case, Expectation, ExpectationKind, agreeing_with
from studio.passages.figures import CENTS, Figure, figures_in, values_in

# What holds digits but no amount, and so may be said in many ways or left unsaid: an address, a date in digits, a time,
# a place in a document, a telephone number, a code.
_NO_AMOUNT = re.compile(
    r"https?://\S+|\S+@\S+|\b\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}\b|\b\d+[:/]\d+"
    r"|\b\d{1,2}(?:\.\d\d)? ?(?i:[ap]\.?m\b|uhr)"
    r"|(?i:\b(?:section|page|chapter|clause|abschnitt|seite|kapitel|p\.)|§) ?[\d.]+"
    r"|\+\d[\d ()-]{6,}|\b\d{3}-\d{3,4}(?:-\d{4})?\b(?<!00)"
    r"|\b(?!USD|EUR|GBP|CHF)[A-Z]+-?\d+|\d+ ?\([a-z]\)|\b40[13][kb]\b|~~.*?~~"
)
_SAID_AGAIN = re.compile(r"[^\d,.;(]{0,20}(?:\(|,? (?:or|oder|i\.e\.) |=)[^\d,.;)]{0,12}")


@lru_cache(maxsize=5000)
def amounts_in(answer: str) -> Sequence[Sequence[Figure]]:
    """The amounts that an answer states, each with its other forms: “3 weeks (15 days)” is one amount."""
    text = _NO_AMOUNT.sub(lambda found: " " * len(found[0]), answer)
    amounts: list[list[Figure]] = []
    for figure in figures_in(text):
        if amounts and _SAID_AGAIN.fullmatch(text, amounts[-1][-1].end, figure.start):
            amounts[-1].append(figure)
        else:
            amounts.append([figure])
    return amounts


def expectations_for(question: str, answer: str) -> list[Expectation]:
    """A figure that the question gives need not be repeated."""
    asked = values_in(question)
    new = (forms for forms in amounts_in(answer) if not any(figure.values & asked for figure in forms))
    figures = dict.fromkeys(" or ".join(_written(figure, answer) for figure in forms) for forms in new)
    exact = [Expectation(ExpectationKind.FIGURE, text) for text in figures]
    return [*exact, agreeing_with(answer)] if answer.strip() else []


def _written(figure: Figure, answer: str) -> str:
    """Cents keep their word, without which “£0.45” would not count as “45p”."""
    return figure.text + (cents[0] if (cents := CENTS.match(answer, figure.end)) else "")


def own_expectations(case: Case) -> list[Expectation]:
    """Those of a test that do not follow from its correct answer."""
    derived = expectations_for(case.prompt, case.expected_output)
    return [expectation for expectation in case.expectations if expectation not in derived]


def with_correct_answer(case: Case, question: str, answer: str) -> Case:
    """The test with another question or correct answer. Expectations that the author added stay."""
    own = own_expectations(case)
    if answer == case.expected_output and (question == case.prompt or len(own) == len(case.expectations)):
        return replace(case, prompt=question)
    expectations = tuple(dict.fromkeys([*expectations_for(question, answer), *own]))
    return replace(case, prompt=question, expected_output=answer, expectations=expectations)
