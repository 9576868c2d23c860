"""The search for a better description.

A model writes some from the failures among 60% of the skill's questions, and they are ranked on the other 40%.
"""

import asyncio
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from studio.agent.clients import connect
from studio.agent.setup import Setup, hold_back_if_private
from studio.agent.structured_output import ask_for_texts
from studio.agent.suggestions import as_description
from studio.checks.standard import LONGEST
from studio.errors import StudioError
from studio.evals.outcomes import Outcome, Picks
from studio.evals.question_suggestions import skill_introduction
from studio.evals.questions import TriggerQuestion, kept_questions
from studio.evals.trigger_runner import measure_picks
from studio.package import Package
from studio.progress import Progress, silently
from studio.skill.edits import with_field
from studio.wording import shortened

FEWEST_QUESTIONS = 5
_HELD_BACK = 0.4
_MOST_FAILURES_SHOWN = 12
_APPROACHES = (
    "Say what the skill does, then add a sentence that starts 'Use when' and names the kinds of request.",
    "Name the subjects that it covers in people's everyday words, then say briefly what it is not for.",
    "Keep the present wording as far as you can, and add only what these mistakes show to be missing.",
)


@dataclass(frozen=True)
class DescriptionTrial:
    """One description, and what the model picked with it for each question."""

    skill: str
    description: str
    picks: Mapping[str, Picks] = field(default_factory=dict)

    def outcome(self, question: TriggerQuestion) -> Outcome:
        return self.picks[question.query].outcome(self.skill, question.should_trigger)

    def passes(self, questions: Sequence[TriggerQuestion]) -> int:
        return sum(self.outcome(question) is Outcome.PASS for question in questions)

    def margin(self, questions: Sequence[TriggerQuestion]) -> float:
        """How far the chances point the right way. It only breaks ties."""
        return sum(self.picks[q.query].chance(self.skill) * (1 if q.should_trigger else -1) for q in questions)


@dataclass(frozen=True)
class DescriptionComparison:
    now: DescriptionTrial
    rewrites: tuple[DescriptionTrial, ...]
    """The best first."""
    learning: tuple[TriggerQuestion, ...]
    held_back: tuple[TriggerQuestion, ...]

    @property
    def gained(self) -> bool:
        """Whether the best rewrite passes more of the held-back questions, and more of all the questions."""
        return bool(self.rewrites) and self._gain(self.held_back) > 0 and self._gain(self.learning + self.held_back) > 0

    def _gain(self, questions: Sequence[TriggerQuestion]) -> int:
        return self.rewrites[0].passes(questions) - self.now.passes(questions)

    @property
    def summary(self) -> str:
        everything = self.learning + self.held_back
        if self.now.passes(everything) == len(everything):
            return "No gain is possible: every question goes as expected already. Add harder ones."
        if self.now.passes(self.learning) == len(self.learning):
            return (
                "No gain: the only questions that go wrong are among those held back for checking, so there was"
                " nothing to learn from. Add more questions like the ones that fail."
            )
        if not self.rewrites:
            return "No gain: the model wrote no description that could be used."
        held = f"{self._before_and_after(self.held_back)} of the questions that the writer never saw"
        if self._gain(self.held_back) <= 0:
            return f"No gain. The best rewrite goes from {held}."
        both = f"The best rewrite goes from {held}, and from {self._before_and_after(everything)} in all."
        return both if self.gained else f"No gain. {both}"

    def _before_and_after(self, questions: Sequence[TriggerQuestion]) -> str:
        return f"{self.now.passes(questions)} to {self.rewrites[0].passes(questions)} out of {len(questions)}"


def split_questions(questions: Sequence[TriggerQuestion]) -> tuple[list[TriggerQuestion], list[TriggerQuestion]]:
    """The questions to learn from and those held back, each with its share of Yes and No. Always the same split."""
    unique = {question.query: question for question in questions}.values()
    mixed = sorted(unique, key=lambda q: (q.should_trigger, hashlib.sha256(q.query.encode()).digest()))
    held = {q.query for n, q in enumerate(mixed) if round((n + 1) * _HELD_BACK) > round(n * _HELD_BACK)}
    return [q for q in unique if q.query not in held], [q for q in unique if q.query in held]


async def improve_description(setup: Setup, package: Package, progress: Progress = silently) -> DescriptionComparison:
    """Compares the description with rewrites, and changes nothing. Raises `HeldBackError` before sending."""
    learning, held_back = split_questions(kept_questions(package.skill))
    if len(learning) + len(held_back) < FEWEST_QUESTIONS:
        raise StudioError(f"This needs at least {FEWEST_QUESTIONS} questions, and works best with 20. Add some more.")
    await asyncio.to_thread(hold_back_if_private, setup)
    done, total = 0, 2 * len(learning) + len(held_back) + len(_APPROACHES) * (1 + len(held_back))

    def step(doing: str, steps: int = 1) -> None:
        nonlocal done
        progress(doing, done := done + steps, total)

    async def tried(trial: DescriptionTrial, questions: Sequence[TriggerQuestion], doing: str) -> DescriptionTrial:
        picks = dict(trial.picks)

        def take(query: str, measured: Picks) -> None:
            picks[query] = measured
            step(doing)

        step(doing, 0)
        await measure_picks(*_described_as(setup, package, trial.description), [q.query for q in questions], take)
        if problem := next((measured.problem for measured in picks.values() if measured.problem), None):
            raise StudioError(f"The descriptions could not be compared. {problem}")
        return replace(trial, picks=picks)

    now = DescriptionTrial(package.name, package.skill.description)
    now = await tried(now, [*learning, *held_back], "Trying the description as it is")
    failures = [question for question in learning if now.outcome(question) is not Outcome.PASS]
    descriptions = []
    for approach in _APPROACHES if failures else ():
        step("Writing other descriptions")
        descriptions.append(await _rewrite(setup, package, failures, now.picks, approach))
    usable = [d for d in dict.fromkeys(descriptions) if 0 < len(d) <= LONGEST["description"] and d != now.description]
    trials = [
        await tried(DescriptionTrial(package.name, description), held_back, f"Trying rewrite {number} of {len(usable)}")
        for number, description in enumerate(usable, 1)
    ]
    trials.sort(key=lambda trial: (trial.passes(held_back), trial.margin(held_back)), reverse=True)
    if trials and trials[0].passes(held_back) > now.passes(held_back):
        trials[0] = await tried(trials[0], learning, "Trying the best on the other questions")
    return DescriptionComparison(now, tuple(trials), tuple(learning), tuple(held_back))


def _described_as(setup: Setup, package: Package, description: str) -> tuple[Setup, Package]:
    if description == package.skill.description:
        return setup, package
    edited = replace(package, skill=package.skill.with_text(with_field(package.skill.text, "description", description)))
    return replace(setup, packages=[edited if other is package else other for other in setup.packages]), edited


async def _rewrite(
    setup: Setup, package: Package, failures: Sequence[TriggerQuestion], picks: Mapping[str, Picks], approach: str
) -> str:
    shown = failures[:_MOST_FAILURES_SHOWN]
    rivals = {picks[question.query].chosen(package.name) for question in shown} - {package.name}
    sections = {
        "It should have been picked for these messages, and was not:": [q.query for q in shown if q.should_trigger],
        "It should not have been picked for these:": [q.query for q in shown if not q.should_trigger],
        "These other skills keep their own work:": [
            f"{other.name}: {other.skill.description}" for other in setup.packages if other.name in rivals
        ],
    }
    listed = ["\n- ".join([title, *(shortened(t, 400) for t in texts)]) for title, texts in sections.items() if texts]
    task = (
        "The assistant picks a skill by its description alone. Write a better description of this skill, in at most"
        f" 60 words. Describe kinds of request; do not copy the messages. Claim nothing that it cannot do. {approach}"
    )
    async with connect(setup.model) as connection:
        request = "\n\n".join([skill_introduction(package), *listed, task])
        filled = await ask_for_texts(connection, request, "rewrite", {"description": None})
    return as_description(filled["description"])
