"""Who approved exactly which content, and when. An approval is a record that the author makes, not a signature."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum

from studio.errors import StudioError
from studio.progress import Progress, silently
from studio.releases.snapshot import (
    SkillSnapshot,
    Snapshot,
    changed_details,
    counterparts,
    snapshot_from,
    store_snapshot,
)
from studio.skill.ledger import Ledger, LedgerRecord, Records, ledger_of
from studio.skill.model import Skill
from studio.skill.settings import AgentDetails
from studio.skill.stored_yaml import typed
from studio.skill.workspace import Workspace
from studio.targets import load_target
from studio.wording import listed_titles

APPROVED_DETAILS = ("name", "description", "instructions", "starters")
"""The agent's own details that an approval covers: those that its users meet."""
_KIND = "approvals"
_MOST_NAMED = 8
COPIES = "copies"
"""The kind of record for a copy that was sent for review."""


@dataclass(frozen=True)
class ApprovalRecord:
    name: str
    """Its record's name."""
    who: str
    day: date
    note: str
    snapshot: Snapshot
    """It holds only the skills that were approved."""
    covers_agent: bool
    """Whether the agent's own details were approved too."""
    when: datetime
    """When it was recorded, which may be long after its day."""


@dataclass(frozen=True)
class SentCopy:
    """What reviewers were sent, which is what they approve however the author has edited since."""

    when: datetime
    snapshot: Snapshot


class ApprovalState(Enum):
    NONE = "none"
    APPROVED = "approved"
    CHANGED = "changed"


@dataclass(frozen=True)
class Standing:
    """Whether a skill, or the agent's own details, are approved as they are now."""

    state: ApprovalState = ApprovalState.NONE
    approval: ApprovalRecord | None = None
    """The latest approval of exactly this content, or else the latest of any."""
    approved: SkillSnapshot | None = None
    """The skill as it is in that approval."""


def record_approval(
    workspace: Workspace,
    skills: Sequence[Skill],
    who: str,
    covers_agent: bool = False,
    note: str = "",
    day: date | None = None,
    progress: Progress = silently,
) -> ApprovalRecord:
    """Records that `who` approved these skills as they would ship, by default today."""
    if not (who := " ".join(who.split())):
        raise StudioError("Say who approved it.")
    if not skills and not covers_agent:
        raise StudioError("Choose what was approved.")
    if (day := day or date.today()) > date.today():
        raise StudioError("That day has not come yet. Give the day on which it was approved.")
    ledger = ledger_of(workspace.settings.folder)
    when = ledger.next_time(_KIND)
    snapshot = store_snapshot(workspace, skills, load_target(workspace.settings.target), progress)
    data = {"who": who, "day": day.isoformat(), "note": note.strip(), "covers_agent": covers_agent}
    return _approval_from(ledger.add(_KIND, {**data, "snapshot": snapshot}, when=when))


def withdraw_approval(ledger: Ledger, approval: ApprovalRecord) -> None:
    """For one that was recorded by mistake."""
    ledger.remove(_KIND, approval.name)


def read_approvals(ledger: Ledger) -> Records[ApprovalRecord]:
    return ledger.read(_KIND, _approval_from)


def read_sent_copies(ledger: Ledger) -> Records[SentCopy]:
    return ledger.read(COPIES, lambda record: SentCopy(record.when, snapshot_from(record.data["snapshot"])))


def _approval_from(record: LedgerRecord) -> ApprovalRecord:
    data = record.data
    who, note, day = typed(data["who"], str), typed(data["note"], str), date.fromisoformat(data["day"])
    return ApprovalRecord(
        record.name, who, day, note, snapshot_from(data["snapshot"]), typed(data["covers_agent"], bool), record.when
    )


def skill_standings(skills: Sequence[SkillSnapshot], approvals: Sequence[ApprovalRecord]) -> dict[str, Standing]:
    """By identity. Pass all of a workspace's skills, so that one that has taken another's name is told from it."""
    standings = {skill.identity: Standing() for skill in skills}
    for approval in approvals:
        then = counterparts(skills, approval.snapshot.skills)
        for skill in (skill for skill in skills if skill.identity in then):
            approved = then[skill.identity]
            if approved.says_the_same_as(skill):
                standings[skill.identity] = Standing(ApprovalState.APPROVED, approval, approved)
            elif standings[skill.identity].state is not ApprovalState.APPROVED:
                standings[skill.identity] = Standing(ApprovalState.CHANGED, approval, approved)
    return standings


def approval_warning(workspace: Workspace, shipped: Snapshot) -> str:
    """Names what would ship without an approval. Empty where none was ever recorded: not every agent needs one."""
    if not (approvals := read_approvals(ledger_of(workspace.settings.folder)).items):
        return ""
    standings = skill_standings(shipped.skills, approvals)
    names = [skill.title for skill in shipped.skills if standings[skill.identity].state is not ApprovalState.APPROVED]
    if agent_standing(shipped.agent, approvals).state is ApprovalState.CHANGED:
        names.insert(0, "the agent’s own details")
    return f"Not approved as now written: {listed_titles(names, _MOST_NAMED)}." if names else ""


def agent_standing(agent: AgentDetails, approvals: Sequence[ApprovalRecord]) -> Standing:
    covering = [approval for approval in approvals if approval.covers_agent]
    if same := [each for each in covering if not changed_details(each.snapshot.agent, agent, APPROVED_DETAILS)]:
        return Standing(ApprovalState.APPROVED, same[-1])
    return Standing(ApprovalState.CHANGED, covering[-1]) if covering else Standing()
