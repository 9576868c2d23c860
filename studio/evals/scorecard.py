"""The scorecard: a skill's tests as they are now, beside their latest results, and the tables drawn from those.

The Tests page, the `test` command and the reports all show scorecards.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from statistics import mean

from studio.agent.setup import Setup
from studio.errors import StudioError
from studio.evals.cases import Case, read_cases
from studio.evals.outcomes import NO_SKILL, AnswerMode, Attempt, Outcome, Picks
from studio.evals.questions import TriggerQuestion, read_questions
from studio.evals.runs import Run, RunKind, RunStore, inputs_of
from studio.package import Package
from studio.skill.dates import spelled_out
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.wording import counted, listed_titles

MEANT_FOR_ANOTHER = "Something else"
TITLES = {RunKind.TRIGGERS: "Is it picked?", RunKind.ANSWERS: "Are the answers right?"}


class ScoreChange(StrEnum):
    NONE = ""
    BETTER = "better"
    WORSE = "worse"


@dataclass(frozen=True)
class ScoreRow:
    outcome: Outcome | None
    """None if it has not been run."""
    before: Outcome | None

    @property
    def change(self) -> ScoreChange:
        """How the outcome differs from that of the run before."""
        now, then = self.outcome, self.before
        if not now or not then or now is then or Outcome.NOT_MEASURED in (now, then):
            return ScoreChange.NONE
        return ScoreChange.BETTER if now.rank > then.rank else ScoreChange.WORSE


@dataclass(frozen=True)
class QuestionRow(ScoreRow):
    question: TriggerQuestion
    picks: Picks | None


@dataclass(frozen=True)
class CaseRow(ScoreRow):
    case: Case
    attempts: Sequence[Attempt]


@dataclass(frozen=True)
class Scorecard:
    kind: RunKind
    skill: str
    run: Run | None = None
    questions: Sequence[QuestionRow] = ()
    cases: Sequence[CaseRow] = ()
    out_of_date: str = ""

    @property
    def rows(self) -> Sequence[ScoreRow]:
        """The rows that count, which leaves out suggested questions."""
        return [*(row for row in self.questions if not row.question.suggested), *self.cases]

    @property
    def name_in_run(self) -> str:
        return self.run.skill if self.run else self.skill

    def count(self, *outcomes: Outcome | None) -> int:
        return sum(row.outcome in outcomes for row in self.rows)

    @property
    def measured(self) -> int:
        return self.count(Outcome.PASS, Outcome.FAIL, Outcome.UNSURE)

    @property
    def score(self) -> str:
        if self.measured:
            return f"{self.count(Outcome.PASS)} of {self.measured}"
        return "Not measured" if self.count(Outcome.NOT_MEASURED) else "Not run yet"

    @property
    def details(self) -> str:
        """The words that follow the score."""
        if not self.measured:
            return counted(len(self.rows), "question" if self.kind is RunKind.TRIGGERS else "test")
        changes = Counter(row.change for row in self.rows)
        moved = " and ".join(f"{changes[change]} {change}" for change in ScoreChange if change and changes[change])
        same = "no change since the run before" if any(row.before for row in self.rows) else ""
        rest = {"unsure": Outcome.UNSURE, "not measured": Outcome.NOT_MEASURED, "not run yet": None}
        counts = [f"{self.count(outcome)} {words}" for words, outcome in rest.items() if self.count(outcome)]
        return " · ".join(filter(None, ["as expected", *counts, f"{moved} than the run before" if moved else same]))

    @property
    def summary(self) -> str:
        return f"{self.score}{' ' if self.measured else ': '}{self.details}"

    @property
    def origin(self) -> str:
        if not self.run:
            return ""
        when = datetime.fromtimestamp(self.run.time)
        return f"Run with {self.run.basis.model_title} on {spelled_out(when.date())} at {when:%H:%M}."

    def problems(self, how_to_allow_scripts: str = "") -> list[str]:
        """Why tests were not measured, each reason once."""
        tried = [row.attempts[0] for row in self.cases if row.outcome is Outcome.NOT_MEASURED]
        reasons = [row.picks.problem for row in self.questions if row.picks]
        reasons += [one.problem + how_to_allow_scripts * one.scripts_refused for one in tried]
        reasons += [check.evidence for one in tried for check in one.checks if check.outcome is Outcome.NOT_MEASURED]
        return list(dict.fromkeys(filter(None, reasons)))


def scorecard_of(kind: RunKind, skill: Skill, run: Run | None = None, before: Run | None = None) -> Scorecard:
    """A skill's tests beside the given runs. Raises if the file of tests cannot be read."""
    if kind is RunKind.TRIGGERS:
        questions = [_question_row(question, run, before) for question in read_questions(skill)]
        return Scorecard(kind, skill.folder.name, run, questions=questions)
    return Scorecard(kind, skill.folder.name, run, cases=[_case_row(case, run, before) for case in read_cases(skill)])


def _question_row(question: TriggerQuestion, run: Run | None, before: Run | None) -> QuestionRow:
    def outcome(of: Run | None) -> Outcome | None:
        measured = of.picks.get(question.query) if of and not question.suggested else None
        return measured.outcome(of.skill, question.should_trigger, question.meant_for) if of and measured else None

    now = outcome(run)
    return QuestionRow(now, outcome(before), question, run.picks[question.query] if run and now else None)


def _case_row(case: Case, run: Run | None, before: Run | None) -> CaseRow:
    now, then = (of.attempts.get(case.key, ()) if of else () for of in (run, before))
    return CaseRow(now[0].outcome if now else None, then[0].outcome if then else None, case, now)


def setup_for_testing(setup: Setup, package: Package) -> Setup:
    """The setup with this skill among its others, even if it is not ticked for the agent."""
    others = [other for other in setup.packages if other.skill.folder != package.skill.folder]
    return replace(setup, packages=sorted([*others, package], key=lambda one: (one.name.lower(), one.skill.folder)))


def out_of_date(run: Run | None, setup: Setup, package: Package) -> str:
    """A sentence on what has changed since a run, or "". It may read every file of every skill."""
    if not run:
        return ""
    setup = setup_for_testing(setup, package)
    return inputs_of(setup, package).changes_since(run.basis, run.kind, _titles(setup.packages).__getitem__)


def _titles(packages: Sequence[Package]) -> dict[str, str]:
    return {package.name: skill_title(package.skill) for package in packages}


def latest_scorecard(kind: RunKind, setup: Setup, package: Package, results: RunStore) -> Scorecard:
    run, before = results.last_two(package.skill.folder, kind)
    return replace(scorecard_of(kind, package.skill, run, before), out_of_date=out_of_date(run, setup, package))


def latest_summary(setup: Setup, packages: Sequence[Package], results: RunStore) -> str:
    """A few sentences on these skills' latest results, for whoever is about to export them."""
    try:
        cards = [latest_scorecard(kind, setup, package, results) for package in packages for kind in RunKind]
    except StudioError as error:
        return str(error)
    if not (measured := [card for card in cards if card.measured]):
        return "No tests have been run yet."
    scores = []
    for kind, words in {RunKind.TRIGGERS: "questions picked as expected", RunKind.ANSWERS: "answers right"}.items():
        if own := [card for card in measured if card.kind is kind]:
            scores.append(f"{sum(s.count(Outcome.PASS) for s in own)} of {sum(s.measured for s in own)} {words}")
    unmeasured = sum(card.count(Outcome.NOT_MEASURED, None) for card in cards)
    titles = _titles(packages)
    stale = list(dict.fromkeys(titles[card.skill] for card in measured if card.out_of_date))
    untested = [title for name, title in titles.items() if all(card.skill != name for card in measured)]
    sentences = {
        f"Latest tests: {' and '.join(scores)}.": True,
        f"{counted(unmeasured, 'test has', 'tests have')} no result.": unmeasured,
        f"Out of date for {listed_titles(stale)}.": stale,
        f"Not tested: {listed_titles(untested)}.": untested,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


@dataclass(frozen=True)
class ConfusionMatrix:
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


def confusion_matrix(cards: Sequence[Scorecard]) -> ConfusionMatrix:
    """Which skills are chosen in place of which. A question marked No counts only if it went where it must not."""
    renamed = {card.name_in_run: card.skill for card in cards}
    owners = {row.question.query: s.skill for s in cards for row in s.questions if row.question.should_trigger}
    found = set()
    for card in cards:
        for row in card.questions:
            if row.picks and not row.picks.problem:
                query, chosen = row.question.query, row.picks.chosen(card.name_in_run) or NO_SKILL
                chosen = renamed.get(chosen, chosen)
                if row.question.should_trigger:
                    found.add((query, card.skill, chosen))
                elif row.question.meant_for:
                    found.add((query, row.question.meant_for, chosen))
                elif chosen == card.skill:
                    found.add((query, owners.get(query, NO_SKILL), chosen))
    return ConfusionMatrix(Counter((meant, chosen) for _, meant, chosen in found))


@dataclass(frozen=True)
class ModeTotals:
    mode: AnswerMode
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
        names = ("Checks passed", "Wrong skill", "Tokens each", "Time each")
        wrong = "–" if self.wrong_skill_rate is None else f"{self.wrong_skill_rate:.0%}"
        tokens = f"{self.tokens:,}" if self.tokens else "Not given"
        figures = (f"{self.passed} of {self.checks}", wrong, tokens, f"{self.seconds:.1f} s")
        return dict(zip(names, figures if self.tests else (Outcome.NOT_MEASURED.label, "–", "–", "–"), strict=True))


def compare_modes(card: Scorecard) -> list[ModeTotals]:
    """Totals for each mode, over the tests that every mode measured. A mode that measured none is set aside."""
    tried = {one.mode for row in card.cases for one in row.attempts}
    measured = [{one.mode: one for one in row.attempts if _fully_measured(one)} for row in card.cases]
    working = {mode for attempts in measured for mode in attempts}
    common = [attempts for attempts in measured if attempts.keys() == working]
    modes = [mode for mode in AnswerMode if mode in tried] if len(tried) > 1 else []
    return [_totals(mode, [attempts[mode] for attempts in common if mode in attempts]) for mode in modes]


def _fully_measured(attempt: Attempt) -> bool:
    return not attempt.problem and all(check.outcome is not Outcome.NOT_MEASURED for check in attempt.checks)


def _totals(mode: AnswerMode, attempts: Sequence[Attempt]) -> ModeTotals:
    if not attempts:
        return ModeTotals(mode, 0)
    checks = [check for attempt in attempts for check in attempt.checks if check.about_the_answer]
    return ModeTotals(
        mode,
        len(attempts),
        sum(check.outcome is Outcome.PASS for check in checks),
        len(checks),
        mean(attempt.wrong_skill for attempt in attempts) if mode is AnswerMode.SKILLS else None,
        round(mean(attempt.tokens for attempt in attempts)),
        round(mean(attempt.seconds for attempt in attempts), 3),
    )
