"""Traces an answer to the passages that it rests on. It needs no chat model, so the answer may be any agent's.

An answer is traced sentence by sentence, by the words, figures and meaning that each shares with a passage. That shows
where it came from, and not that it is right.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from studio.documents.markdown.tree import plain_words
from studio.passages.cutting import SENTENCE_END, SkillPassage
from studio.passages.figures import Figure, figures_in, values_in
from studio.passages.index import PassageIndex, PassageMatch
from studio.passages.quantities import CURRENCIES, DAYS_IN, quantities_in
from studio.passages.words import terms_of, words_of

_CANDIDATES, _BEST_FOR_QUESTION = 8, 3
_MOST_SENTENCES, _MOST_WITHOUT_FIGURES, _FEWEST_WORDS = 40, 2, 3
_SAYS_THE_SAME, _RESTATES, _ON_THE_SUBJECT = 0.75, 0.5, 0.25  # Shares of a sentence's words.
_SAME_MEANING, _RELATED_MEANING = 0.85, 0.74
_LONGEST_WHOLE_LINE = 160
_ANSWERS, _ANSWERS_IN_WORDS = 0.75, 0.5
_CLEARLY_CLOSER, _CLEARLY_MORE_WORDS = 0.03, 1.5
_DISTINCT_UNITS = {*CURRENCIES, *DAYS_IN, "percent"} - {"night"}  # Three nights may be called three days.


@dataclass(frozen=True)
class Support:
    sources: tuple[SkillPassage, ...] = ()
    """In the order of the sentences that they support."""
    unsupported: tuple[str, ...] = ()
    """The figures, as the answer writes them, that are in none of those."""


class _Claim(NamedTuple):
    """A figure of an answer."""

    figure: Figure
    unit: str
    """Empty unless it is one that cannot be mistaken for another."""

    def is_in(self, text: str) -> bool:
        return not self.figure.values.isdisjoint(_values_in(text, self.unit))


def support_for(
    question: str, answer: str, index: PassageIndex, skills: Collection[str] | None = None, given: Sequence[str] = ()
) -> Support:
    """The passages behind an answer in Markdown or plain text, and its figures that have none.

    Only `skills` are searched, or all if that is None. A figure needs no passage if it is in the question or in one
    of the `given` texts, such as a script's output."""
    text = "\n".join(plain_words(line) for line in _without_list_marks(answer).split("\n"))
    known = values_in("\n".join(given))
    asked = _search(index, question, skills)
    sources: list[SkillPassage] = []
    sentences = [sentence for sentence in SENTENCE_END.split(text) if words_of(sentence)]
    claims = [
        [claim for claim in _claims_in(sentence) if not (claim.figure.values & known or claim.is_in(question))]
        for sentence in sentences
    ]
    for sentence, needed in zip(sentences[:_MOST_SENTENCES], claims, strict=False):
        if needed or (len(sources) < _MOST_WITHOUT_FIGURES and len(words_of(sentence)) >= _FEWEST_WORDS):
            sources += _sources_of(sentence, needed, asked, _search(index, sentence, skills), sources)
    unsupported = (one for each in claims for one in each if not any(one.is_in(_seen(source)) for source in sources))
    return Support(tuple(sources), tuple(dict.fromkeys(claim.figure.text for claim in unsupported)))


def is_still_said(sentence: str, value: Decimal, index: PassageIndex, is_row: bool) -> bool:
    """Whether a sentence or a row of an older text is there with its figure, in the same or like words.

    Rows of one table are all alike, so only the closest counts."""
    for match in index.search(sentence, 1 if is_row else _CANDIDATES):
        for part in [match.passage.words] if is_row else SENTENCE_END.split(match.passage.words):
            if value in values_in(part) and _shared(sentence, part) >= _SAYS_THE_SAME:
                return True
    return False


def quotation(passage: SkillPassage, answer: str) -> str:
    """The lines or sentences of a source that an answer draws on. All of it, if none stands out."""
    lines = (line.removeprefix("• ") for line in passage.words.split("\n"))
    parts = [p for line in lines for p in (SENTENCE_END.split(line) if len(line) > _LONGEST_WHOLE_LINE else [line])]
    values, used = [values_in(part) for part in parts], set()
    for sentence in SENTENCE_END.split(answer)[:_MOST_SENTENCES]:
        shares = [_shared(sentence, part) for part in parts]
        holders = ([n for n, held in enumerate(values) if figure.values & held] for figure in figures_in(sentence))
        choices = list(filter(None, holders)) or [[n for n, share in enumerate(shares) if share >= _ON_THE_SUBJECT]]
        used |= {max(among, key=shares.__getitem__) for among in choices if among}
    shown = sorted(used) or range(len(parts))
    return "\n".join("… " * (n > shown[0] and n - 1 not in shown) + parts[n] for n in shown if parts[n])


def missed_passage(question: str, index: PassageIndex, loaded: Collection[str]) -> SkillPassage | None:
    """The passage that seems to answer a question, if it is in none of the `loaded` skills and clearly beats theirs."""
    best = next(iter(_search(index, question, None)), None)
    if not best or best.passage.skill in loaded:
        return None
    rival = max((match.score for match in _search(index, question, loaded)), default=0)
    in_words = _shared(question, _seen(best.passage)) >= _ANSWERS_IN_WORDS
    if best.similarity is None:
        return best.passage if in_words and best.score > _CLEARLY_MORE_WORDS * rival else None
    return best.passage if (in_words or best.score >= _ANSWERS) and best.score > rival + _CLEARLY_CLOSER else None


def _without_list_marks(answer: str) -> str:
    return re.sub(r"^[ >]*(?:\d{1,2}[.)]|[-*+]|#+) ", "", answer, flags=re.MULTILINE)


def _claims_in(sentence: str) -> Iterator[_Claim]:
    amounts = [amount for amount in quantities_in(sentence) if amount.unit in _DISTINCT_UNITS]
    for figure in figures_in(sentence):
        yield _Claim(figure, next((a.unit for a in amounts if a.span[0] < figure.end and figure.start < a.span[1]), ""))


@lru_cache(maxsize=256)
def _values_in(text: str, unit: str) -> frozenset[Decimal]:
    """Without those that it gives only in other units: “30 hours” is no ground for “$30”."""
    converted = set[Decimal]()
    for other in quantities_in(text) if unit else ():
        if other.unit in _DISTINCT_UNITS and other.unit != unit:
            start, end = other.span
            text = text[:start] + " " * (end - start) + text[end:]
            if "cent" in (unit, other.unit) and {unit, other.unit} <= CURRENCIES:
                converted |= {value * 100 if unit == "cent" else value / 100 for value in (other.low, other.high)}
    return frozenset(values_in(text) | converted)


def _search(index: PassageIndex, text: str, skills: Collection[str] | None) -> list[PassageMatch]:
    """Scripts are left out: what counts is their output."""
    each: list[str | None] = [None] if skills is None else list(skills)
    found = (match for skill in each for match in index.search(text, _CANDIDATES, skill))
    readable = (match for match in found if not match.passage.file.startswith("scripts/"))
    return sorted(readable, key=lambda match: -match.score)


def _sources_of(
    sentence: str,
    needed: Sequence[_Claim],
    asked: Sequence[PassageMatch],
    said: Sequence[PassageMatch],
    shown: Sequence[SkillPassage],
) -> Iterator[SkillPassage]:
    """What a sentence adds to the passages `shown`: those with its `needed` figures or else one that it restates.

    `asked` and `said` are the matches for the question and for the sentence."""
    fitting = [match.passage for match in asked[:_BEST_FOR_QUESTION]]
    alike = [match.passage for match in said[:1] if (match.similarity or 0) >= _SAME_MEANING]
    shares = {passage: _shared(sentence, _seen(passage)) for passage in (*shown, *(m.passage for m in (*asked, *said)))}
    ranked = sorted(shares, key=lambda p: -shares[p] - _ON_THE_SUBJECT * ((p in shown) + (p in fitting)))
    found = []
    for passage in (p for p in ranked if p in fitting or p in alike or _is_on_subject(shares[p], p)):
        if len(rest := [claim for claim in needed if not claim.is_in(_seen(passage))]) < len(needed):
            found.append(passage)
            needed = rest
    # "The company does not say" shares most of its words with many a passage, but not its meaning.
    related = [*shown, *(m.passage for m in said if m.similarity is None or m.similarity >= _RELATED_MEANING)]
    restated = [p for p in ranked if (shares[p] >= _RESTATES and p in related) or p in alike]
    return (passage for passage in found or restated[:1] if passage not in shown)


def _is_on_subject(share: float, passage: SkillPassage) -> bool:
    """Rows of one table share their columns' names, so a figure from any other row would pass on few words."""
    return share >= (_RESTATES if passage.cells else _ON_THE_SUBJECT)


def _seen(passage: SkillPassage) -> str:
    return "\n".join([*passage.headings, passage.words])


def _shared(text: str, source: str) -> float:
    """How much of a text's wording a source has, from 0 to 1. Long words count for more."""
    theirs = set(terms_of(source).tolist())
    words = [terms_of(word).tolist() for word in set(words_of(text))]
    shared = sum(len(terms) for terms in words if 2 * len(theirs.intersection(terms)) >= len(terms))
    return shared / max(sum(map(len, words)), 1)
