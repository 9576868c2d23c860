"""One answer to an answer test, and how it met each expectation."""

import posixpath
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from studio.agent.steps import LOAD, READ, RUN, Reply
from studio.evals.cases import Expectation, ExpectationKind
from studio.evals.files import folded
from studio.evals.outcomes import Outcome, passing_if, worst

NOTHING_TO_CHECK = "This test expects nothing yet. Add an expectation."
SCRIPTS_NOT_ALLOWED = "The agent asked to run a script, and scripts were not allowed in this run."
_TOOLS = {
    ExpectationKind.LOADED: LOAD,
    ExpectationKind.NOT_LOADED: LOAD,
    ExpectationKind.READ: READ,
    ExpectationKind.RAN: RUN,
}
_TYPOGRAPHY = str.maketrans("‘’“”‐‑–—", "''\"\"----", "*`")
_AROUND = 50


class AnswerMode(StrEnum):
    SKILLS = "with-skills"
    WITHOUT = "without-skills"
    PASTED = "pasted"

    @property
    def words(self) -> str:
        return {"with-skills": "With the skills", "without-skills": "Without them", "pasted": "All pasted in"}[self]


@dataclass(frozen=True)
class Check:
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
    way: AnswerMode
    answer: str = ""
    steps: Sequence[str] = ()
    checks: Sequence[Check] = ()
    wrong_skill: bool = False
    tokens: int = 0
    seconds: float = 0
    problem: str = ""
    """Why nothing was measured."""

    @property
    def outcome(self) -> Outcome:
        return Outcome.NOT_MEASURED if self.problem else worst(c.outcome for c in self.checks) or Outcome.UNSURE

    @property
    def summary(self) -> str:
        """Why it did not pass."""
        unmet = [f"{c.sentence}: {c.evidence}" for c in self.checks if c.outcome is not Outcome.PASS]
        return self.problem or ("\n".join(unmet) if self.checks else NOTHING_TO_CHECK)

    def with_verdict(self, sentence: str, verdict: Outcome | None) -> "Attempt":
        checks = [replace(c, overruled=verdict) if c.judged and c.sentence == sentence else c for c in self.checks]
        return replace(self, checks=tuple(checks))


def check_exactly(expectation: Expectation, reply: Reply) -> Check:
    """Any expectation that needs no judge."""
    kind = expectation.kind
    if kind.about_the_answer:
        place = passage_with(expectation.text, reply.answer)
        evidence = f"Found in “{place}”" if place else "It is not in the answer."
        return Check(expectation.sentence, passing_if(bool(place) == (kind is ExpectationKind.CONTAINS)), evidence)
    wanted = folded(expectation.text).replace("\\", "/")
    subjects = [step.subject.casefold() for step in reply.steps if step.tool == _TOOLS[kind] and step.succeeded]
    done = any(wanted in (subject, posixpath.basename(subject)) for subject in subjects)
    evidence = f"{'. '.join(step.summary for step in reply.steps) or 'The agent used no skill'}."
    outcome = passing_if(done != (kind is ExpectationKind.NOT_LOADED))
    return Check(expectation.sentence, outcome, evidence, about_the_answer=False)


def passage_with(wanted: str, answer: str) -> str | None:
    """Case, spacing, bold and curly quotes do not matter. A figure is whole: "5 days" is not in "25 days"."""
    wanted, answer = _plain(wanted) or wanted, _plain(answer)
    before = r"(?<!\d)(?<!\d[.,])" if wanted[:1].isdigit() else ""
    after = r"(?!\d|,\d|\.0*[1-9])" if wanted[-1:].isdigit() else ""
    found = re.search(before + re.escape(wanted) + after, answer, re.IGNORECASE)
    if not found:
        return None
    start, end = max(found.start() - _AROUND, 0), found.end() + _AROUND
    return f"{'…' if start else ''}{answer[start:end]}{'…' if end < len(answer) else ''}"


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())


def loaded_a_wrong_skill(skill: str, expectations: Sequence[Expectation], reply: Reply) -> bool:
    """Any but the one being tested and those that the test expects."""

    def named(kind: ExpectationKind) -> set[str]:
        return {folded(expectation.text) for expectation in expectations if expectation.kind is kind}

    right = ({skill} | named(ExpectationKind.LOADED)) - named(ExpectationKind.NOT_LOADED)
    return any(step.tool == LOAD and step.skill not in right for step in reply.steps)
