"""Finds the passage that a question rests on, what of its correct answer is not there, and the untested sections."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from studio.evals.cases import ExpectationKind
from studio.evals.correct_answers import amounts_in, own_expectations
from studio.evals.rows import AgentQuestion
from studio.passages.cutting import SkillPassage
from studio.passages.figures import figures_in, values_in
from studio.passages.index import PassageIndex, PassageMatch
from studio.passages.words import excerpt, quoted_from, terms_of, words_of
from studio.skill.model import SKILL_FILE
from studio.topics.vocabulary import language_in, vocabulary_for
from studio.wording import listed

_CANDIDATES, _LANGUAGE_SAMPLE, _FEWEST_QUOTED = 12, 60, 3
_NEARLY_AS_CLOSE, _NEARLY_AS_MANY_WORDS = 0.04, 0.6
_SAME_MEANING, _CLOSE, _RELATED = 0.76, 0.72, 0.68
_MOST_WORDS, _SOME_WORDS = 0.5, 0.3  # Shares of a question's telling words.
EXAMPLE = re.compile(r"(?i)\b(?:for (?:example|instance)|e\.g\.|suppose|imagine|zum beispiel|z\. ?b\.)")
_NAME = re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+|(?<=[a-z,] )[A-Z][a-z]{2,}|^[A-Z][a-z]{3,}(?=(?: [A-Z]\w+)*\.?$)")


@dataclass(frozen=True)
class Grounds:
    passage: SkillPassage | None = None
    """None if no passage fits well."""
    missing: tuple[str, ...] = ()
    """The figures and names of the correct answer that the skill does not give."""
    elsewhere: SkillPassage | None = None
    """A passage of another skill that does answer it, where this skill falls short."""
    is_guess: bool = False
    """Whether the passage is only on the question's subject, and there is no correct answer to confirm it by."""
    nearest: SkillPassage | None = None
    """For the author to judge, where there is no `passage` and no correct answer."""

    @property
    def problem(self) -> str:
        if not self.passage:
            return "No passage found"
        return f"Does not say {listed(self.missing, 3)}" if self.missing else ""

    def hedged(self, words: str) -> str:
        """The passage's name or words, as they are to be shown."""
        return f"Perhaps: {words}" if self.is_guess else words


class SectionKey(NamedTuple):
    """The text under one heading, or a file that has none."""

    skill: str
    file: str
    headings: tuple[str, ...]


def section_of(passage: SkillPassage) -> SectionKey:
    return SectionKey(passage.skill, passage.file, passage.headings)


class GroundsFinder:
    """Remembers what it has found in one index."""

    def __init__(self, index: PassageIndex) -> None:
        self.index = index
        step = max(len(index.passages) // _LANGUAGE_SAMPLE, 1)
        self.vocabulary = vocabulary_for(language_in("\n".join(passage.words for passage in index.passages[::step])))
        self._words: dict[str, set[str]] = {}
        self._asked: dict[str, tuple[list[str], list[list[str]]]] = {}
        self._ranked = cache(self._rank)  # The search model takes its time over each question.
        self._found: dict[tuple[str, str, str], Grounds] = {}

    def best_skill(self, question: str, answer: str) -> str | None:
        """The name of the skill with the best passage, however poor. None if nothing matches at all."""
        return next((match.passage.skill for match in self._ranked(question, answer, None)), None)

    def of_row(self, row: AgentQuestion) -> Grounds:
        key = (row.question, _expected(row), row.folder.name)
        if key not in self._found:
            grounds = self._within(*key)
            if grounds.problem and (other := self.best_skill(*key[:2])) not in (None, row.folder.name):
                better = self._within(*key[:2], other or "")
                grounds = Grounds(grounds.passage, grounds.missing, None if better.problem else better.passage)
            if not (key[1] or grounds.passage or grounds.elsewhere):
                grounds = self._guess(row.question, row.folder.name)
            self._found[key] = grounds
        return self._found[key]

    def _guess(self, question: str, skill: str) -> Grounds:
        """People ask in other words than the text's, so half of the questions that it answers fit no passage well."""
        found = self.index.search(question, _CANDIDATES, skill)
        prose = [match for match in found if is_knowledge(match.passage) and not match.passage.cells]
        # Any lower, and the questions that the text does not answer would pass as often as those that it does.
        guesses = (Grounds(match.passage, is_guess=True) for match in prose if (match.similarity or 0) >= _RELATED)
        return next(guesses, Grounds(nearest=prose[0].passage if prose else None))

    def untested(self, grounds: Iterable[Grounds]) -> list[SkillPassage]:
        """The first passage of each section that no question rests on. A skill's opening lines are no section."""
        tested = {section_of(one.passage) for one in grounds if one.passage and not one.is_guess}
        first: dict[SectionKey, SkillPassage] = {}
        for passage in filter(is_knowledge, self.index.passages):
            first.setdefault(section_of(passage), passage)
        sizes = Counter(section.skill for section in first)
        openings = {next(t for t in first if t.skill == skill) for skill, size in sizes.items() if size > 1}
        openings = {t for t in openings if t.file == SKILL_FILE and t.headings in ((), (self.index.titles[t.skill],))}
        return [passage for key, passage in first.items() if key not in tested and key not in openings]

    def _within(self, question: str, answer: str, skill: str) -> Grounds:
        anywhere = self._ranked(question, answer, None)
        ranked = [match for match in anywhere if match.passage.skill == skill]
        if not ranked or ranked[0] is not anywhere[0]:
            ranked = self._ranked(question, answer, skill)
        if not (best := next((match for match in ranked if self._fits(question, answer, match)), None)):
            return Grounds()
        # An answer may draw on several passages, but a figure of some other subject proves nothing.
        missing = _missing_amounts(question, answer, [best.passage])
        if missing and len(missing) < len(amounts_in(answer)) and not best.passage.cells:
            missing = _missing_amounts(question, answer, [match.passage for match in ranked])
        if self.vocabulary.language != "de":  # Where every noun has a capital.
            names = [name for name in _NAME.findall(answer) if self.vocabulary.is_telling(name.lower())]
            missing += [name for name in names if not self._words_in(skill).issuperset(words_of(name))]
        return Grounds(best.passage, tuple(dict.fromkeys(missing)))

    def _rank(self, question: str, answer: str, skill: str | None) -> list[PassageMatch]:
        """The best match that fits and those nearly as good, first any that has the answer's figures or words.

        The figures are not searched for: one that has been changed must not lead away from its passage."""
        words = answer
        for figure in (figure for forms in amounts_in(answer) for figure in forms):
            words = words.replace(figure.text, " ", 1)
        wanted = f"{question} {words}"
        if not self.index.has_meaning and len(telling := self._telling(wanted)) > 1:
            # Or "how long is" would count for as much as the subject.
            wanted = " ".join([*telling, *re.findall(r"(?<=. )[A-Z\d][\w&]*", question)])
        near = self._near_best(wanted, question, answer, skill)
        if self._has_all(question, answer, near) or not (others := self.vocabulary.other_names(question)):
            return near
        by_other_names = self._near_best(" ".join([wanted, *others]), question, answer, skill)
        return by_other_names if not near or self._has_all(question, answer, by_other_names) else near

    def _has_all(self, question: str, answer: str, ranked: Sequence[PassageMatch]) -> bool:
        return any(
            self._fits(question, answer, m) and not _missing_amounts(question, answer, [m.passage]) for m in ranked
        )

    def _near_best(self, wanted: str, question: str, answer: str, skill: str | None) -> list[PassageMatch]:
        found = self.index.search(wanted, _CANDIDATES, skill)
        found = [match for match in found if is_knowledge(match.passage)] or found
        fitting = [match for match in found if self._fits(question, answer, match)]
        if not fitting:  # Some row of a long table shares a few letters with anything.
            return sorted(found, key=lambda match: bool(match.passage.cells))[:1]
        best = fitting[0]
        least = best.score * _NEARLY_AS_MANY_WORDS if best.similarity is None else best.score - _NEARLY_AS_CLOSE
        share = self._share(question, best.passage) * (1 if best.passage.cells else _NEARLY_AS_MANY_WORDS)
        near = [match for match in fitting if match.score >= least and self._share(question, match.passage) >= share]
        is_in_words = not amounts_in(answer) and len(self._telling(answer)) > 1

        def shortfall(match: PassageMatch) -> tuple[int, bool, bool]:
            passage = match.passage
            lacks_words = is_in_words and self._share(answer, passage) <= _MOST_WORDS
            return len(_missing_amounts(question, answer, [passage])), lacks_words, _only_in_example(answer, passage)

        return sorted(near, key=shortfall)

    def _fits(self, question: str, answer: str, match: PassageMatch) -> bool:
        passage = match.passage
        share, similarity = self._share(question, passage), match.similarity or 0
        if share > _MOST_WORDS or self._is_quoted(answer, passage):
            return True
        if not passage.cells and (similarity >= _SAME_MEANING or (share >= _MOST_WORDS and similarity >= _CLOSE)):
            return True
        if amounts_in(answer):
            gives_it = not _missing_amounts(question, answer, [passage]) and _share_of(words_of(answer), passage) > 0.6
        else:
            gives_it = len(self._telling(answer)) > 1 and self._share(answer, passage) > _MOST_WORDS
        return gives_it and (share >= _SOME_WORDS or similarity >= _RELATED)

    def _is_quoted(self, answer: str, passage: SkillPassage) -> bool:
        """Whether the author has settled it, by copying the correct answer from the passage."""
        is_long = len(self._telling(answer)) >= _FEWEST_QUOTED
        return is_long and " ".join(["", *words_of(answer), ""]) in " ".join(["", *words_of(passage.words), ""])

    def _telling(self, text: str) -> list[str]:
        return [word for word in dict.fromkeys(words_of(text)) if self.vocabulary.is_telling(word)]

    def _share(self, text: str, passage: SkillPassage) -> float:
        """How many of a text's telling words a passage has, from 0 to 1. One may be there under another name."""
        if text not in self._asked:
            words = self._telling(text) or [word for word in words_of(text) if len(word) > 3]
            self._asked[text] = words, [words_of(name) for name in self.vocabulary.other_names(text)]
        words, others = self._asked[text]
        renamed = [name for name in others if set(name).isdisjoint(words) and _share_of(name, passage) == 1]
        found = _share_of(words, passage) * len(words)
        is_named = any(not set(name).isdisjoint(words) and _share_of(name, passage) == 1 for name in others)
        return min((found + (bool(renamed) and not is_named)) / max(len(words), 1), 1)

    def _words_in(self, skill: str) -> set[str]:
        if skill not in self._words:
            self._words[skill] = {word for p in self.index.passages if p.skill == skill for word in words_of(_seen(p))}
        return self._words[skill]


def is_knowledge(passage: SkillPassage) -> bool:
    """Whether a passage could answer a question, unlike a script or the line that sends the agent to a file."""
    leads_on = "\n" not in passage.text and re.search(r"\[[^\]]+\.(?:md|csv)\]\(references/", passage.text)
    return not (passage.file.startswith("scripts/") or leads_on)


def _expected(row: AgentQuestion) -> str:
    """The correct answer, and any further words or figures that an answer must have."""
    exact = (ExpectationKind.CONTAINS, ExpectationKind.FIGURE)
    facts = [one.text for one in own_expectations(row.case) if one.kind in exact] if row.case else []
    return "; ".join(filter(None, [row.answer, *facts]))


def _missing_amounts(question: str, answer: str, passages: Sequence[SkillPassage]) -> list[str]:
    given = values_in(question).union(*(_values(passage) for passage in passages))
    return [forms[0].text for forms in amounts_in(answer) if not any(figure.values & given for figure in forms)]


def _only_in_example(answer: str, passage: SkillPassage) -> bool:
    """Whether a passage has an answer's figures only by way of example. The rule itself stands elsewhere."""
    rule, *examples = EXAMPLE.split(passage.words, maxsplit=1)
    return bool(examples and values_in(answer) & (values_in(examples[0]) - values_in(rule)))


def _share_of(words: Sequence[str], passage: SkillPassage) -> float:
    """How many of some words a passage has, in any inflection."""
    theirs, terms = _terms(passage), [terms_of(word).tolist() for word in words if not word[0].isdigit()]
    return sum(2 * len(theirs.intersection(own)) > len(own) for own in terms) / len(terms) if terms else 1


def _seen(passage: SkillPassage) -> str:
    return "\n".join([*passage.headings, passage.words])


_values = lru_cache(maxsize=5000)(lambda passage: values_in(_seen(passage)))
_terms = lru_cache(maxsize=5000)(lambda passage: frozenset(terms_of(_seen(passage)).tolist()))


def excerpt_for(row: AgentQuestion, passage: SkillPassage, longest: int, said: str = "") -> str:
    """The part of a passage that answers a row.

    It is never cut off before the correct answer's figure or, if it lacks that, before one that an agent `said`."""
    words = passage.words
    wanted = (values_in(_expected(row)) & values_in(words) or values_in(said)) - values_in(row.question)
    quoted = excerpt(words, f"{row.question} {row.answer}", longest)
    figure = next((figure for figure in figures_in(words) if figure.values & wanted), None)
    if not figure or wanted & values_in(quoted):
        return quoted
    start = words.rfind(" ", 0, max(figure.start - longest // 2, 0)) + 1
    return quoted_from(words, start, longest)
