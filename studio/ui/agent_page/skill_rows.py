"""Where each skill stands, as the rows of the Overview's table."""

from dataclasses import replace
from functools import partial

from studio.releases.approvals import ApprovalState
from studio.releases.uploads import Upload
from studio.skill.dates import REVIEW_BY
from studio.skill.draft import Draft
from studio.skill.titles import skill_title
from studio.ui.agent_page.agenda import IF_STILL_RIGHT, Agenda, day_of
from studio.ui.agent_page.approval import start_approval
from studio.ui.agent_page.skill_table import TableCell, TableRow, Tone
from studio.ui.agent_page.upkeep import Score, day_and_month, is_due, review_date, typed_review_date

HEADINGS = ("Skill", "Uploaded", "Approved", "Picked right", "Answered right", "Look again by")


def skill_rows(agenda: Agenda) -> list[TableRow]:
    checked = agenda.context.checker.reports
    return [partial(_row, agenda, draft) for draft in agenda.context.session.drafts if draft in checked]


def _row(agenda: Agenda, draft: Draft) -> list[TableCell]:
    title = skill_title(draft.skill)
    name = TableCell(title, Tone.TITLE, f"Open {title}", partial(agenda.open_skill, draft))
    scores = map(partial(_tested, agenda, draft), agenda.scores.get(draft, ()), ("Add questions", "Add a test"))
    tested = list(scores) or [TableCell()] * 2
    return [name, _uploaded(agenda, draft), _approved(agenda, draft), *tested, _due(agenda, draft)]


def _uploaded(agenda: Agenda, draft: Draft) -> TableCell:
    status, upload = agenda.context.releases.status, agenda.context.releases.uploads.get(draft)
    if not draft.skill.choices.ticked:
        return TableCell("Not ticked", hint="The agent does not get this skill.", go=partial(agenda.open_skill, draft))
    if not status or not upload:
        return TableCell()
    if not upload.live or not (live := status.uploads.live):
        return TableCell("Not yet", hint="Export it", go=agenda.commands["export"].trigger)
    if upload.upload is Upload.SAME:
        releases = partial(agenda.context.session.open_agent, "releases", live.name)
        return TableCell("Up to date", Tone.DONE, f"It is in release {live.number}. See the releases", releases)
    before, after = (replace(live.snapshot, skills=(skill,)) for skill in (upload.live, upload.skill))
    compare = agenda.comparison(f"What has changed since {day_of(live.when)}", before, after)
    return TableCell("Renamed" if upload.renamed_from else "Changed since", Tone.NEWS, "See what changed", compare)


def _approved(agenda: Agenda, draft: Draft) -> TableCell:
    if not (standing := agenda.context.releases.standings.get(draft)):
        return TableCell()
    record = partial(start_approval, agenda.page, agenda.context, [draft.skill.identity])
    if not (approval := standing.approval) or not standing.approved:
        can = draft.skill.choices.ticked
        return TableCell("Not yet", hint="Record an approval" * can, go=record if can else None)
    given = f"{approval.who} approved it on {day_and_month(approval.day)}"
    if standing.state is ApprovalState.APPROVED:
        releases = partial(agenda.context.session.open_agent, "releases", approval.name)
        return TableCell(f"{approval.who}, {day_and_month(approval.day, True)}", Tone.DONE, given, releases)
    if not (upload := agenda.context.releases.uploads.get(draft)):
        return TableCell("Changed since", Tone.CAUTION, given)
    before, after = (replace(approval.snapshot, skills=(skill,)) for skill in (standing.approved, upload.skill))
    compare = agenda.comparison(f"What has changed since {given}", before, after, {"Record an approval…": record})
    return TableCell("Changed since", Tone.CAUTION, f"{given}. See what changed", compare)


def _tested(agenda: Agenda, draft: Draft, score: Score, invitation: str) -> TableCell:
    cell = partial(TableCell, hint="Open the tests", go=partial(agenda.show_tests, draft, score.kind))
    if score.problem:
        return cell("Cannot be read", Tone.BAD, hint=score.problem)
    if not score.measured:
        return cell("Not run yet") if score.tests else cell(invitation, Tone.LINK)
    figures = f"{score.passed:,} of {score.measured:,}"
    if score.out_of_date:
        return cell("Out of date", hint=f"{score.out_of_date} It scored {figures}.")
    return cell(figures, Tone.BAD if score.failed else Tone.PLAIN)


def _due(agenda: Agenda, draft: Draft) -> TableCell:
    day, edit = review_date(draft.skill), partial(agenda.open_skill, draft, f"metadata.{REVIEW_BY}")
    if not day:
        words, tone = ("Not a clear date", Tone.BAD) if typed_review_date(draft.skill) else ("Not set", Tone.QUIET)
        return TableCell(words, tone, "Set the date by which to look at it again", edit)
    if is_due(day):
        hint = f"It is due by {day_and_month(day)}. {IF_STILL_RIGHT}"
        return TableCell("Still right", Tone.LINK, hint, partial(agenda.confirm_right, draft))
    return TableCell(day_and_month(day), Tone.PLAIN, "Change the date", edit)
