"""The one thing that the Overview says to do next, with the way there."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from studio.checks.finding import Severity
from studio.releases.approvals import ApprovalState, Standing
from studio.releases.status import ReleaseStatus
from studio.releases.uploads import SkillUpload, Upload, Uploads
from studio.review.items import tally
from studio.skill.titles import skill_title
from studio.ui.agent_page.agenda import Act, Agenda, day_of
from studio.ui.agent_page.releases import record_upload
from studio.wording import counted, listed, listed_titles

_FIRST_EXPORT = "The export gives you the files, and the steps for uploading them."


class NextStep(NamedTuple):
    headline: str
    detail: str = ""
    actions: Mapping[str, Act] = {}
    """The last is the main one."""


def _title_at_host(skill: SkillUpload) -> str:
    return skill.skill.title + " (its old name)" * bool(skill.renamed_to)


def _at_the_host(uploads: Uploads) -> str:
    """In short, and by title. The export's steps give the names that the host knows."""
    verbs = {Upload.REPLACE: "Replace", Upload.NEW: "Add", Upload.REMOVE: "Remove"}
    titles = {verb: [_title_at_host(each) for each in uploads.to(upload)] for upload, verb in verbs.items()}
    said = [f"{verb} {listed_titles(some)}." for verb, some in titles.items() if some]
    if said and (same := len(uploads.to(Upload.SAME))):
        said.append(f"The other {same:,} stay as they are." if same > 1 else "The other one stays as it is.")
    return " ".join([*said, *([f"Update the agent’s {listed(uploads.details)}."] if uploads.details else [])])


def next_step(agenda: Agenda) -> NextStep:
    session, status = agenda.context.session, agenda.context.releases.status
    if not session.drafts:
        return NextStep("Start with a skill", "A skill teaches an agent one job.", _command(agenda, "import", "new"))
    if not agenda.ticked:
        return NextStep("No skill is ticked", "The agent gets the skills that are ticked in the list.")
    if count := sum(len(findings) for _, findings in agenda.obstacles):
        draft, (gravest, *_) = agenda.obstacles[0]
        detail = "Something private, or changed without your knowing, may ship. You decide whether it does."
        if gravest.rule.startswith("conflict-"):
            detail = "There are two versions of something, as when two people change it at once."
        elif gravest.severity is Severity.ERROR:
            detail = f"{session.target.short_title} would not take it as it is."
        first = partial(agenda.open_finding, draft, gravest)
        return NextStep(f"{counted(count, 'thing')} to settle before you export", detail, {"Go to the first": first})
    if problem := agenda.context.releases.problem:
        return NextStep("What is uploaded and approved cannot be read", problem)
    if not status or any(draft not in agenda.context.checker.reports for draft in agenda.ticked):
        return NextStep("Looking over your skills…")
    review, update = _review_step(agenda, status), _update_step(agenda)
    urgent = (review or update) if agenda.context.comments.open else (update or review)
    return urgent or _export_step(agenda, status) or _upload_step(agenda, status)


def _update_step(agenda: Agenda) -> NextStep | None:
    """It comes before a review or an export, which would be of last month's text."""
    ticked = {draft.skill.folder for draft in agenda.ticked}
    for source in agenda.sources:
        if source.file and any(skill.folder in ticked for skill in source.skills):
            update = partial(agenda.context.session.source_wanted.emit, source)
            detail = "See what changed, and bring it into your skills. Your own edits are kept."
            return NextStep(f"Your skills are behind {source.file.name}", detail, {"Update the skills…": update})
    return None


def _review_step(agenda: Agenda, status: ReleaseStatus) -> NextStep | None:
    items, sent = agenda.context.comments.open, status.copies[-1].when if status.copies else None
    later_steps = [each.when for each in (*status.approvals, status.uploads.live, status.waiting) if each]
    has_moved_on = any(not sent or when > sent for when in later_steps)
    if has_moved_on and not any(item.fit for item in items):
        return None  # A comment may stay open for months, and must not hide what is to be uploaded.
    if items:
        waiting = f"{tally(items)} {'are' if items[1:] else 'is'} waiting for you"
        authors = listed(list(dict.fromkeys(item.author for item in items)))
        actions = _command(agenda, "approve") if sent and not any(item.fit for item in items) else {}
        actions["Go to the first"] = partial(agenda.context.comments.show, items[0])
        return NextStep(waiting, f"From {authors}.", actions)
    if not sent or not _unapproved(agenda):
        return None
    detail = "Take back any copy with changes or comments. Once they agree, record it."
    return NextStep(f"Sent for review on {day_of(sent)}", detail, _command(agenda, "take-back", "approve"))


def _export_step(agenda: Agenda, status: ReleaseStatus) -> NextStep | None:
    if not (export := status.waiting):
        return None
    detail = f"Upload it to {status.uploads.target.title}. Once you say so, you are told what each update needs."
    now = {skill.name: skill for skill in status.uploads.snapshot.skills}
    if not all(s.name in now and s.says_the_same_as(now[s.name]) for s in export.shipment.snapshot.skills):
        detail = "That export is not what your skills say now. To upload today’s text, export again."
    actions: dict[str, Act] = {"Export again…": agenda.commands["export"].trigger}
    actions["I have uploaded it"] = partial(record_upload, agenda.page, agenda.context)
    return NextStep(f"You exported on {day_of(export.when)}. Is it uploaded?", detail, actions)


def _upload_step(agenda: Agenda, status: ReleaseStatus) -> NextStep:
    uploads, unapproved = status.uploads, _unapproved(agenda)
    approval = f"{listed_titles(unapproved)} {'are' if unapproved[1:] else 'is'} not approved as now written."
    if not (live := uploads.live):
        if not unapproved:
            return NextStep("Approved, and ready to export", _FIRST_EXPORT, _command(agenda, "export"))
        headline = f"{counted(len(agenda.ticked), 'skill')}, not uploaded yet"
        if status.approvals:
            return NextStep(headline, approval, _command(agenda, "send-for-review"))
        detail = "Try them in the chat, have them reviewed, and then export."
        steps: dict[str, Act] = {"Try them in the chat": agenda.commands["show-chat"].trigger}
        session = agenda.context.session
        if "instructions" in session.target.details and not session.settings.agent.instructions.strip():
            # Written after the review, the agent's own words would need a second one.
            detail = "Describe the agent, try its skills in the chat, have it all reviewed, and then export."
            steps["Describe the agent"] = partial(session.open_agent, "about")
        return NextStep(headline, detail, steps)
    if uploads.is_up_to_date:
        if status.approvals and unapproved:
            return NextStep("Uploaded, but not all approved", approval, _command(agenda, "approve", "send-for-review"))
        detail = f"{uploads.target.title} has had these skills, as they are now, since {day_of(live.when)}."
        trace: dict[str, Act] = {"Trace a wrong answer": agenda.commands["show-passages"].trigger}
        return NextStep("Everything is uploaded", detail, trace)
    changed = len(uploads.skills) - len(uploads.to(Upload.SAME)) - sum(bool(s.renamed_to) for s in uploads.skills)
    what = counted(changed, "skill has", "skills have") if changed else "The agent’s details have"
    title = f"What has changed since {day_of(live.when)}"
    actions = {"See what changed": agenda.comparison(title, live.snapshot, uploads.snapshot)}
    actions |= _command(agenda, "send-for-review" if status.approvals and unapproved else "export")
    return NextStep(f"{what} changed since you uploaded on {day_of(live.when)}", _at_the_host(uploads), actions)


def _command(agenda: Agenda, *names: str) -> dict[str, Act]:
    actions = (agenda.commands[name] for name in names)
    return {action.text().replace("&", ""): action.trigger for action in actions}


def _unapproved(agenda: Agenda) -> list[str]:
    standings = agenda.context.releases.standings
    states = {draft: standings.get(draft, Standing()).state for draft in agenda.ticked}
    return [skill_title(draft.skill) for draft, state in states.items() if state is not ApprovalState.APPROVED]
