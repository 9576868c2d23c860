"""Tables drawn from results: which skills are confused with which, and the three ways side by side."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean

from studio.evals.attempts import AnswerMode, Attempt
from studio.evals.outcomes import Outcome
from studio.evals.picks import NO_SKILL
from studio.evals.scorecard import Scorecard

MEANT_FOR_ANOTHER = "Something else"


@dataclass(frozen=True)
class Confusion:
    counts: Counter[tuple[str, str]]
    """Questions, by the skill that they were meant for and the one that was chosen. Either may be `NO_SKILL`."""

    @property
    def meant(self) -> list[str]:
        return sorted({meant for meant, _ in self.counts}, key=_no_skill_last)

    @property
    def chosen(self) -> list[str]:
        return sorted({name for pair in self.counts for name in pair}, key=_no_skill_last)

    def share(self, meant: str, chosen: str) -> float:
        return self.counts[meant, chosen] / sum(count for pair, count in self.counts.items() if pair[0] == meant)

    def most_confused_with(self, skill: str) -> str | None:
        rivals: Counter[str] = Counter()
        for pair, count in self.counts.items():
            if skill in pair:
                rivals.update({name: count for name in pair if name not in (skill, NO_SKILL)})
        return max(sorted(rivals), key=rivals.__getitem__, default=None)


def _no_skill_last(name: str) -> tuple[bool, str]:
    return name == NO_SKILL, name


def confusion_in(sheets: Sequence[Scorecard]) -> Confusion:
    """A question marked No says only where it must not go, so it counts only if it went there."""
    renamed = {sheet.name_in_run: sheet.skill for sheet in sheets}
    owners = {row.question.query: s.skill for s in sheets for row in s.questions if row.question.should_trigger}
    found = set()
    for sheet in sheets:
        for row in sheet.questions:
            if row.picks and not row.picks.problem:
                query, chosen = row.question.query, row.picks.chosen(sheet.name_in_run) or NO_SKILL
                chosen = renamed.get(chosen, chosen)
                if row.question.should_trigger:
                    found.add((query, sheet.skill, chosen))
                elif chosen == sheet.skill:
                    found.add((query, owners.get(query, NO_SKILL), chosen))
    return Confusion(Counter((meant, chosen) for _, meant, chosen in found))


@dataclass(frozen=True)
class ModeTotals:
    way: AnswerMode
    tests: int
    passed: int = 0
    checks: int = 0
    """Expectations about the answer alone, since no other can be met without the skills."""
    wrong_skill_rate: float | None = None
    tokens: int = 0
    seconds: float = 0
    """Like `tokens`, the mean for an answer."""

    @property
    def figures(self) -> dict[str, str]:
        figures = {
            "Checks passed": f"{self.passed} of {self.checks}",
            "Wrong skill": "–" if self.wrong_skill_rate is None else f"{self.wrong_skill_rate:.0%}",
            "Tokens each": f"{self.tokens:,}" if self.tokens else "Not given",
            "Time each": f"{self.seconds:.1f} s",
        }
        return figures if self.tests else dict.fromkeys(figures, "–") | {"Checks passed": Outcome.NOT_MEASURED.words}


def compare_modes(sheet: Scorecard) -> list[ModeTotals]:
    """Over the same tests for each way: those that every way measured, leaving aside a way that measured none."""
    tried = {one.way for row in sheet.cases for one in row.attempts}
    measured = [{one.way: one for one in row.attempts if _fully_measured(one)} for row in sheet.cases]
    working = {way for attempts in measured for way in attempts}
    common = [attempts for attempts in measured if attempts.keys() == working]
    ways = [way for way in AnswerMode if way in tried] if len(tried) > 1 else []
    return [_totals(way, [attempts[way] for attempts in common if way in attempts]) for way in ways]


def _fully_measured(attempt: Attempt) -> bool:
    return not attempt.problem and all(check.outcome is not Outcome.NOT_MEASURED for check in attempt.checks)


def _totals(way: AnswerMode, attempts: Sequence[Attempt]) -> ModeTotals:
    if not attempts:
        return ModeTotals(way, 0)
    checks = [check for attempt in attempts for check in attempt.checks if check.about_the_answer]
    return ModeTotals(
        way,
        len(attempts),
        sum(check.outcome is Outcome.PASS for check in checks),
        len(checks),
        mean(attempt.wrong_skill for attempt in attempts) if way is AnswerMode.SKILLS else None,
        round(mean(attempt.tokens for attempt in attempts)),
        round(mean(attempt.seconds for attempt in attempts), 3),
    )
