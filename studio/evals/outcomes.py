"""What came of one test: the picks for a trigger test's question, or an attempt at an answer test."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any

NO_SKILL = ""
LONGEST_KEPT_ANSWER = 20_000
_CLEAR_LEAD = 3
NOTHING_TO_CHECK = "This test expects nothing yet. Add an expectation."


class Outcome(StrEnum):
    """How a test can end, from the worst to the best."""

    FAIL = "fail"
    NOT_MEASURED = "not-measured"
    UNSURE = "unsure"
    PASS = "pass"

    @property
    def label(self) -> str:
        return {"fail": "Failed", "not-measured": "Not measured", "unsure": "Unsure", "pass": "Passed"}[self]

    @property
    def sign(self) -> str:
        return {"fail": "✕", "not-measured": "–", "unsure": "?", "pass": "✓"}[self]

    @property
    def rank(self) -> int:
        return list(Outcome).index(self)


def passing_if(holds: bool) -> Outcome:
    return Outcome.PASS if holds else Outcome.FAIL


@dataclass(frozen=True)
class Picks:
    """Which skills a model picked for one question."""

    chances: Mapping[str, float] = field(default_factory=dict)
    """By skill, and for `NO_SKILL`. They add up to over 1 only where a model loads several skills at once."""
    tries: int = 1
    """With more than one, a chance is the share of tries. With one, it is the model's own probability."""
    problem: str = ""
    """Why nothing was measured."""

    def chosen(self, skill: str) -> str | None:
        """The likeliest skill, or None for no skill. A tie goes to `skill`."""
        return max(self.chances, key=lambda name: (self.chances[name], name == skill), default=NO_SKILL) or None

    def chance(self, skill: str) -> float:
        return self.chances.get(skill, 0)

    def how_often(self, skill: str) -> str:
        chance = self.chance(skill)
        return f"{round(chance * self.tries)} of {self.tries}" if self.tries > 1 else f"{chance:.0%}"

    def outcome(self, skill: str, should_trigger: bool, meant_for: str = "") -> Outcome:
        """How the test ends: unsure unless the skill is three times as likely as its best rival, or a third.

        A question that is `meant_for` another skill passes only if that one is picked."""
        if self.problem:
            return Outcome.NOT_MEASURED
        if meant_for and not should_trigger:
            return min(self.outcome(skill, False), self.outcome(meant_for, True), key=lambda outcome: outcome.rank)
        own = self.chance(skill)
        rival = min(max((chance for name, chance in self.chances.items() if name != skill), default=0), 1 - own)
        if max(own, rival) < _CLEAR_LEAD * min(own, rival):
            return Outcome.UNSURE
        return passing_if((own > rival) == should_trigger)

    def summary(self, skill: str, title_of: Callable[[str], str] = str) -> str:
        """Each skill that was in the running with its chance, the likeliest first."""
        likely = sorted((name for name in self.chances if self.chance(name) >= 0.05), key=self.chance, reverse=True)
        names = {name: title_of(name) or "no skill" for name in (*likely, skill)}
        return self.problem or ", ".join(f"{words} ({self.how_often(name)})" for name, words in names.items())


class AnswerMode(StrEnum):
    SKILLS = "with-skills"
    WITHOUT = "without-skills"
    PASTED = "pasted"

    @property
    def label(self) -> str:
        return {"with-skills": "With the skills", "without-skills": "Without them", "pasted": "All pasted in"}[self]


@dataclass(frozen=True)
class ExpectationResult:
    sentence: str
    found: Outcome
    evidence: str
    judged: bool = False
    about_the_answer: bool = True
    overruled: Outcome | None = None
    """The author's own verdict, in place of the judging model's."""

    @property
    def outcome(self) -> Outcome:
        return self.overruled or self.found


@dataclass(frozen=True)
class Attempt:
    """One answer to an answer test, and how it met each expectation."""

    mode: AnswerMode
    answer: str = ""
    steps: tuple[str, ...] = ()
    checks: tuple[ExpectationResult, ...] = ()
    wrong_skill: bool = False
    tokens: int = 0
    seconds: float = 0
    problem: str = ""
    """Why nothing was measured."""
    scripts_refused: bool = False
    """The problem is that the run allowed no scripts."""

    @property
    def outcome(self) -> Outcome:
        worst = min((check.outcome for check in self.checks), key=lambda outcome: outcome.rank, default=Outcome.UNSURE)
        return Outcome.NOT_MEASURED if self.problem else worst

    @property
    def summary(self) -> str:
        """Why the attempt did not pass: a line for each expectation, the worst first."""
        checks = sorted((c for c in self.checks if c.outcome is not Outcome.PASS), key=lambda c: c.outcome.rank)
        unmet = [f"Expected: {check.sentence.rstrip('.')}. {check.evidence}" for check in checks]
        return self.problem or ("\n".join(unmet) if self.checks else NOTHING_TO_CHECK)

    def with_verdict(self, sentence: str, verdict: Outcome | None) -> "Attempt":
        checks = [replace(c, overruled=verdict) if c.judged and c.sentence == sentence else c for c in self.checks]
        return replace(self, checks=tuple(checks))


def stored_name(field_name: str) -> str:
    """A field's name in stored runs and in `test --json`, where a mode was released as `way`."""
    return "way" if field_name == "mode" else field_name


def as_record(value: Any) -> dict[str, Any]:
    """A dataclass of results as it is stored and printed."""
    return asdict(value, dict_factory=lambda pairs: {stored_name(name): item for name, item in pairs})
