"""The Overview's things to do, each with the way there."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from studio.checks import blocks
from studio.checks.finding import Finding, Severity
from studio.releases.approvals import ApprovalState
from studio.review.items import tally
from studio.skill.draft import Draft
from studio.skill.titles import skill_title
from studio.ui.agent_page.agenda import IF_STILL_RIGHT, Act, Agenda
from studio.ui.agent_page.todo_list import Todo
from studio.ui.agent_page.upkeep import day_and_month, is_due, review_date
from studio.ui.dialogs.compare_dialog import CompareDialog
from studio.ui.state.joint_edits import SkillEdit
from studio.wording import counted, listed, listed_titles

if TYPE_CHECKING:
    from studio.importer.new_chapters import MissedChapters

_FAILURES = (("was picked wrongly for", "question"), ("answered wrongly in", "test"))


def _is_about_a_label(finding: Finding) -> bool:
    return finding.rule == "label-dropped" and bool(finding.about[0])


def todos(agenda: Agenda) -> Iterator[Todo]:
    """The gravest first."""
    labelled: dict[str, dict[Draft, Finding]] = {}
    for draft, findings in agenda.obstacles:
        for finding in filter(_is_about_a_label, findings):
            labelled.setdefault(finding.key, {}).update({draft: finding} if draft else {})
        if not (rest := [finding for finding in findings if not _is_about_a_label(finding)]):
            continue
        first, *others = rest
        is_shared = first.rule == "conflict-settings" and not others
        where = skill_title(draft.skill) if draft and not is_shared else "The agent"
        what = "to fix" if first.severity is Severity.ERROR else "to decide"
        title = f"{where} has {counted(len(others) + 1, 'thing')} {what}"
        yield Todo(first.severity, title, first.message, {"Open": partial(agenda.open_finding, draft, first)})
    yield from map(partial(_labelled_document, agenda), labelled.values())
    if wrong := agenda.wrong_live:
        title = f"The live agent answered {counted(len(wrong), 'question')} wrongly"
        detail = f"“{' '.join(wrong[0].split())}”" + f", and {len(wrong) - 1:,} more" * bool(wrong[1:])
        show = partial(agenda.context.session.open_agent, "questions", wrong[0])
        yield Todo(Severity.WARNING, title, detail, {"See the answers": show})
    yield from map(partial(_missed_chapters, agenda), agenda.missed)
    yield from _details(agenda)
    yield from _figures(agenda)
    yield from _sources(agenda)
    yield from _feedback(agenda)
    yield from _failing_tests(agenda)
    for draft, _ in agenda.findings:  # The checks have read these skills' headers, off this thread.
        if draft and (day := review_date(draft.skill)) and is_due(day):
            verb = "was" if day < date.today() else "is"
            title = f"{skill_title(draft.skill)} {verb} to be looked at again by {day_and_month(day)}"
            read, confirm = partial(agenda.open_skill, draft), partial(agenda.confirm_right, draft)
            yield Todo(Severity.WARNING, title, IF_STILL_RIGHT, {"Read it": read, "Still right": confirm})
    yield from _records(agenda)


def _labelled_document(agenda: Agenda, findings: Mapping[Draft, Finding]) -> Todo:
    """The question is about the document, so it is asked once, however many skills were made from it."""

    def ship() -> None:
        edits = [SkillEdit(each, each.skill, each.skill.with_dismissed(finding.key, True)) for each in findings]
        agenda.context.joint.apply("Ship a labelled document’s text", edits)

    (draft, finding), *others = findings.items()
    who = f"{len(findings):,} skills have" if others else f"{skill_title(draft.skill)} has"
    actions: dict[str, Act] = {"Open": partial(agenda.open_finding, draft, finding), "Ship it anyway": ship}
    return Todo(finding.severity, f"{who} text from a labelled document", finding.message, actions)


def _details(agenda: Agenda) -> Iterator[Todo]:
    for finding in agenda.context.checker.agent_findings:
        if finding.field and not blocks(finding):
            mend = {"Open": partial(agenda.open_finding, None, finding)}
            yield Todo(finding.severity, "The agent’s own details need a look", finding.message, mend)


def _figures(agenda: Agenda) -> Iterator[Todo]:
    def compare(finding: Finding) -> None:
        CompareDialog(agenda.page, agenda.context.session, finding.sides).open()

    for draft, findings in agenda.findings:
        who = f"{skill_title(draft.skill)} gives" if draft else "Two skills give"
        for finding in (finding for finding in findings if finding.sides):
            title = f"{who} different figures for the same thing"
            yield Todo(finding.severity, title, finding.message, {"Show both": partial(compare, finding)})


def _sources(agenda: Agenda) -> Iterator[Todo]:
    for source in agenda.sources:
        names = listed_titles([skill_title(skill) for skill in source.skills])
        title, detail, verb = (
            f"{source.origin.watched[0].name} cannot be found",
            "Its changes do not reach",
            "Find it",
        )
        if source.file:
            title, detail, verb = f"{source.file.name} has changed", "It is the source of", "Update"
        yield Todo(
            Severity.WARNING,
            title,
            f"{detail} {names}.",
            {f"{verb}…": partial(agenda.context.session.source_wanted.emit, source)},
        )


def _missed_chapters(agenda: Agenda, missed: "MissedChapters") -> Todo:
    def decline() -> None:
        edits = (SkillEdit(each, each.skill, missed.declined_in(each.skill)) for each in agenda.context.session.drafts)
        agenda.context.joint.apply("Leave out a new chapter", [e for e in edits if e.after is not e.before])

    title, them = ("New chapters are", "them") if len(missed.titles) > 1 else ("A new chapter is", "it")
    make = partial(agenda.context.session.chapters_wanted.emit, missed)
    actions: dict[str, Act] = {f"Leave {them} out": decline, missed.remedy: make}
    return Todo(Severity.WARNING, f"{title} in no skill", missed.message, actions)


def _feedback(agenda: Agenda) -> Iterator[Todo]:
    comments = agenda.context.comments
    for _, group in groupby(comments.open, key=lambda item: item.spot.part.skill):
        first, *others = items = list(group)
        title = f"{listed(list(dict.fromkeys(item.author for item in items)), 3)} left {tally(items)}"
        detail = f"{first.place}: {first.gist}" + f", and {len(others):,} more" * bool(others)
        yield Todo(Severity.WARNING, title, detail, {"Open": partial(comments.show, first)})
    if comments.problem:
        yield Todo(Severity.WARNING, "Some comments cannot be read", comments.problem, {})


def _failing_tests(agenda: Agenda) -> Iterator[Todo]:
    for draft in agenda.ticked:
        for score, (verb, noun) in zip(agenda.scores.get(draft, ()), _FAILURES, strict=False):
            if not score.problem and not score.failed:
                continue
            title = skill_title(draft.skill)
            show = {"Open the tests": partial(agenda.show_tests, draft, score.kind)}
            if score.problem:
                yield Todo(Severity.WARNING, f"The tests of {title} cannot be read", score.problem, show)
            else:
                what = f"{title} {verb} {score.failed:,} of {counted(score.measured, noun)}"
                yield Todo(Severity.WARNING, what, score.out_of_date or "In the latest run of its tests.", show)


def _records(agenda: Agenda) -> Iterator[Todo]:
    if not (status := agenda.context.releases.status):
        return
    if (approval := status.agent.approval) and status.agent.state is ApprovalState.CHANGED:
        before, after = (replace(each, skills=()) for each in (approval.snapshot, status.uploads.snapshot))
        title = f"The agent’s own details have changed since {approval.who} approved them"
        detail = f"That was on {day_and_month(approval.day)}."
        yield Todo(Severity.WARNING, title, detail, {"See what changed": agenda.comparison(title, before, after)})
    yield from (Todo(Severity.WARNING, "A record cannot be read", problem, {}) for problem in status.problems)
