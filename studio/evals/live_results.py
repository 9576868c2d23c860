"""Sets a live agent's graded answers beside the text of the release that gave them, and beside today's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from studio.errors import StudioError
from studio.evals.grounds import GroundsFinder, section_of
from studio.evals.live_replies import spoken_words
from studio.evals.live_runs import LiveAgent, LiveAnswer, awaits_a_judge, is_superseded, mark_on, verdict_on
from studio.evals.outcomes import Outcome
from studio.evals.rows import AgentQuestion
from studio.passages.cutting import SkillPassage
from studio.passages.support import support_for
from studio.progress import Progress, silently
from studio.releases.live import Release
from studio.releases.snapshot import counterparts
from studio.releases.tracing import release_index
from studio.skill.ledger import ledger_of
from studio.skill.workspace import Workspace
from studio.wording import listed

LIVE_LABELS = {
    Outcome.PASS: "Right",
    Outcome.FAIL: "Wrong",
    Outcome.UNSURE: "Not judged",
    Outcome.NOT_MEASURED: "No answer",
}


@dataclass(frozen=True)
class LiveResult:
    outcome: Outcome
    words: str
    """The answer, without its formatting and citations."""
    reason: str
    is_marked: bool
    origin: str
    """A heading for the passage, which says whose text it is."""
    is_out_of_date: bool
    passage: SkillPassage | None = None
    """What the release says on the question or, without a release, today's text."""
    place: SkillPassage | None = None
    """Where that is today."""
    change: str = ""
    """A sentence on how today's text differs."""
    awaits_a_judge: bool = False

    @property
    def label(self) -> str:
        return LIVE_LABELS[self.outcome]


class LiveGrader:
    """Sets answers beside the released text and today's. It remembers what it has found while today's is the same."""

    def __init__(self, today: GroundsFinder, earlier: "LiveGrader | None" = None) -> None:
        self.today = today
        self._released: dict[Release, GroundsFinder] = earlier._released if earlier else {}
        self._results: dict[object, LiveResult] = {}

    def results(self, agent: LiveAgent, progress: Progress = silently) -> dict[AgentQuestion, LiveResult]:
        answers, found = agent.answers(), dict[AgentQuestion, LiveResult]()
        releases = tuple(agent.releases()) if answers else ()
        state = hash((releases, agent.target.id))
        for row, answer in answers.items():
            progress("Grading the live answers", len(found), len(answers))
            if (key := (row, answer, state)) not in self._results:
                self._results[key] = self._result(agent, releases, row, answer)
            found[row] = self._results[key]
        return found

    def _result(
        self, agent: LiveAgent, releases: Sequence[Release], row: AgentQuestion, answer: LiveAnswer
    ) -> LiveResult:
        release = next((release for release in releases if release.name == answer.release), None)
        finder, then, is_old = self.today, row, is_superseded(answer, releases, agent.target)
        origin = "Today’s text, as no release is recorded for this answer"
        if release:
            origin = f"Release {release.number} says"
            try:
                finder, then = self._finder_for(agent, release), _as_released(row, agent.workspace, release)
            except StudioError as error:
                origin = f"{error} Today’s text says"
        words, (outcome, reason) = spoken_words(answer.text), verdict_on(row, answer)
        is_marked, is_open = bool(mark_on(row, answer)), not is_old and awaits_a_judge(row, answer)
        if outcome in (Outcome.PASS, Outcome.UNSURE) and not is_marked:
            support = support_for(row.question, words, finder.index, given=[row.answer])
            if figures := support.unsupported:
                outcome, reason = Outcome.UNSURE, f"No passage was found for {listed(figures)}. {reason}".strip()
        grounds = finder.of_row(then)
        passage = grounds.elsewhere or grounds.passage
        if outcome is Outcome.FAIL and grounds.problem and not grounds.elsewhere:
            text = "today’s text" if finder is self.today else "the released text"
            lack = f"does not say {listed(grounds.missing, 3)} either" if passage else "does not seem to answer it"
            reason += f" But {text} {lack}."
        place, change = (passage, "") if finder is self.today else self._place_today(row, passage)
        change = "A later release is live, so ask again." if is_old else change
        return LiveResult(outcome, words, reason, is_marked, origin, is_old, passage, place, change, is_open)

    def _finder_for(self, agent: LiveAgent, release: Release) -> GroundsFinder:
        if release not in self._released:
            ledger = ledger_of(agent.workspace.settings.folder)
            self._released[release] = GroundsFinder(release_index(ledger, release, self.today.index.has_meaning))
        return self._released[release]

    def _place_today(self, row: AgentQuestion, released: SkillPassage | None) -> tuple[SkillPassage | None, str]:
        grounds, passages = self.today.of_row(row), self.today.index.passages
        found = grounds.elsewhere or grounds.passage
        if not released:
            return found, "Today’s text does answer it, and is not uploaded yet." if found else ""
        if same := [passage for passage in passages if passage.words == released.words]:
            return max(
                same, key=lambda one: (section_of(one) == section_of(released), one.skill == row.folder.name)
            ), ""
        found = found or next((passage for passage in passages if section_of(passage) == section_of(released)), None)
        return found, "That passage has been changed since." if found else "That passage has been removed since."


def live_tally(results: Iterable[LiveResult]) -> str:
    counts = Counter(None if result.is_out_of_date else result.outcome for result in results)
    names = {outcome: label.lower() for outcome, label in LIVE_LABELS.items()}
    names[Outcome.NOT_MEASURED] = "with no answer"
    parts = (*names.items(), (None, "from an earlier release"))
    return " · ".join(f"{counts[outcome]:,} {name}" for outcome, name in parts if counts[outcome])


def _as_released(row: AgentQuestion, workspace: Workspace, release: Release) -> AgentQuestion:
    """The row under the name that its skill had then."""
    skills = [skill for skill in workspace.skills if skill.folder == row.folder]
    then = next(iter(counterparts(skills, release.snapshot.skills).values()), None)
    return replace(row, folder=row.folder.with_name(then.name)) if then else row
