"""What is known of each skill's upkeep: its tests' latest scores, and when it should be looked at again."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import TYPE_CHECKING, NamedTuple

from studio.errors import StudioError
from studio.package import Package
from studio.progress import Progress
from studio.skill.dates import REVIEW_BY, dates_meant_by, spelled_out
from studio.skill.draft import Draft
from studio.skill.edits import with_metadata
from studio.skill.header import text_of
from studio.skill.model import Skill
from studio.skill.workspace import Workspace
from studio.targets import Target

if TYPE_CHECKING:
    from studio.agent.setup import Setup
    from studio.evals.runs import RunKind

_NOTICE = timedelta(days=14)


class Score(NamedTuple):
    """The latest results of one kind of test."""

    kind: "RunKind"
    tests: int = 0
    passed: int = 0
    failed: int = 0
    measured: int = 0
    out_of_date: str = ""
    problem: str = ""
    """Why the tests cannot be read."""


def read_scores(setup: "Setup", packages: Mapping[Draft, Package], progress: Progress) -> dict[Draft, list[Score]]:
    """For each skill, whether it is picked and whether its answers are right. It reads the history."""
    from studio.evals.outcomes import Outcome
    from studio.evals.runs import RunKind, RunStore
    from studio.evals.scorecard import latest_scorecard, scorecard_of

    def score(package: Package, kind: RunKind) -> Score:
        progress("", 0, 0)
        try:
            if not scorecard_of(kind, package.skill).rows:  # Most skills of a library, which spares the history.
                return Score(kind)
            card = latest_scorecard(kind, setup, package, results)
        except StudioError as error:
            return Score(kind, problem=str(error))
        counts = card.count(Outcome.PASS), card.count(Outcome.FAIL), card.measured
        return Score(kind, len(card.rows), *counts, card.out_of_date)

    results = RunStore()
    return {draft: [score(package, kind) for kind in RunKind] for draft, package in packages.items()}


def wrong_live_answers(workspace: Workspace, target: Target) -> list[str]:
    """The questions that the live agent answers wrongly. It reads the history."""
    from studio.evals.live_runs import LiveAgent

    return list(dict.fromkeys(row.question for row in LiveAgent(workspace, target).wrong()))


def typed_review_date(skill: Skill) -> str:
    return text_of(skill.header.metadata.get(REVIEW_BY))


def review_date(skill: Skill) -> date | None:
    """None unless it is one certain date."""
    dates = dates_meant_by(typed_review_date(skill))
    return dates[0] if len(dates) == 1 else None


def is_due(day: date | None) -> bool:
    return bool(day and day <= date.today() + _NOTICE)


def next_review_date() -> date:
    """A year from today."""
    today = date.today()
    return date(today.year + 1, today.month, 28 if (today.month, today.day) == (2, 29) else today.day)


def found_still_right(skill: Skill) -> Skill:
    return skill.with_text(with_metadata(skill.text, REVIEW_BY, next_review_date().isoformat()))


def day_and_month(day: date, short: bool = False) -> str:
    """Such as `4 January` or `4 Jan`, with the year unless it is this one."""
    return spelled_out(day, short, with_this_year=False)
