"""What the Overview's next step, things to do and table of skills are all drawn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from studio.checks import blocks
from studio.checks.finding import Finding, Severity
from studio.releases.snapshot import Snapshot
from studio.skill.draft import Draft
from studio.skill.model import SKILL_FILE
from studio.ui.agent_page.changes import show_changes
from studio.ui.agent_page.upkeep import Score, day_and_month
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place, place_of

if TYPE_CHECKING:
    from studio.evals.runs import RunKind
    from studio.importer.new_chapters import MissedChapters
    from studio.importer.source_changes import OutdatedSkill

IF_STILL_RIGHT = "If it is still right, say so, and you are asked again in a year."
Act = Callable[[], object]


@dataclass
class Agenda:
    """It is made afresh for each showing, from what is already in memory."""

    page: QWidget
    context: WorkspaceContext
    commands: Mapping[str, QAction]
    scores: Mapping[Draft, Sequence[Score]]
    sources: Sequence["OutdatedSkill"]
    missed: Sequence["MissedChapters"]
    wrong_live: Sequence[str]
    """The questions that the live agent answers wrongly."""
    show_tests: Callable[[Draft, "RunKind"], object]
    confirm_right: Callable[[Draft], object]

    @cached_property
    def ticked(self) -> list[Draft]:
        return [draft for draft in self.context.session.drafts if draft.skill.choices.ticked]

    def comparison(self, title: str, before: Snapshot, after: Snapshot, choices: Mapping[str, Act] = {}) -> Act:
        status = self.context.releases.status
        assert status
        return partial(show_changes, self.page, self.context.theme, title, status.ledger, before, after, choices)

    @cached_property
    def findings(self) -> list[tuple[Draft | None, Sequence[Finding]]]:
        """Those of the agent as a whole, and those of each ticked skill that has been checked."""
        checker = self.context.checker
        dismissed = {key for draft in self.ticked for key in draft.skill.choices.dismissed}
        spanning = [finding for finding in checker.agent_findings if not (finding.sides and finding.key in dismissed)]
        own = ((draft, checker.reports[draft].findings) for draft in self.ticked if draft in checker.reports)
        return [(None, spanning), *own]

    @cached_property
    def obstacles(self) -> list[tuple[Draft | None, list[Finding]]]:
        found = ((draft, list(filter(blocks, findings))) for draft, findings in self.findings)
        held: list[tuple[Draft | None, list[Finding]]] = []
        said = set[str]()  # A doubt about the workspace file holds back every skill, but is one thing to settle.
        for draft, findings in found:
            if new := [finding for finding in findings if not (finding.is_about_choices and finding.key in said)]:
                held.append((draft, new))
                said.update(finding.key for finding in new)
        return sorted(held, key=lambda each: each[1][0].severity is not Severity.ERROR)

    def open_finding(self, draft: Draft | None, finding: Finding) -> None:
        session = self.context.session
        if draft:
            session.reveal(place_of(finding, draft.skill, SKILL_FILE), draft)
        elif finding.field:
            session.reveal(Place(field=finding.field))
        else:
            session.open_agent("organise")

    def open_skill(self, draft: Draft, field: str | None = None) -> None:
        self.context.session.reveal(Place(field=field), draft)


def day_of(when: datetime) -> str:
    return day_and_month(when.astimezone().date())
