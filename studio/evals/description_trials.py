"""What came of trying other descriptions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from studio.evals.outcomes import Outcome
from studio.evals.picks import Picks
from studio.evals.questions import TriggerQuestion


@dataclass(frozen=True)
class Trial:
    skill: str
    description: str
    picks: Mapping[str, Picks] = field(default_factory=dict)

    def outcome(self, question: TriggerQuestion) -> Outcome:
        return self.picks[question.query].outcome(self.skill, question.should_trigger)

    def passes(self, questions: Sequence[TriggerQuestion]) -> int:
        return sum(self.outcome(question) is Outcome.PASS for question in questions)

    def lean(self, questions: Sequence[TriggerQuestion]) -> float:
        """How far the chances point the right way. It only breaks ties."""
        return sum(self.picks[q.query].chance(self.skill) * (1 if q.should_trigger else -1) for q in questions)


@dataclass(frozen=True)
class Improvement:
    now: Trial
    rewrites: tuple[Trial, ...]
    """The best first."""
    learning: tuple[TriggerQuestion, ...]
    held_back: tuple[TriggerQuestion, ...]

    @property
    def gained(self) -> bool:
        """The best rewrite passes more of the held-back questions, and more of all the questions."""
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
