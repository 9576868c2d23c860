"""What the Overview says: the next step, the things to do, and where each skill stands, each with the way there."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property, partial
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from studio.checks import blocks
from studio.checks.finding import Finding, Severity
from studio.releases.approvals import ApprovalState, Standing
from studio.releases.snapshot import Snapshot
from studio.releases.status import ReleaseStatus
from studio.releases.uploads import SkillUpload, Upload, Uploads
from studio.review.items import tally
from studio.skill.dates import REVIEW_BY
from studio.skill.draft import Draft
from studio.skill.model import SKILL_FILE
from studio.skill.titles import skill_title
from studio.ui.agent_page.approval import start_approval
from studio.ui.agent_page.changes import show_changes
from studio.ui.agent_page.releases import record_upload
from studio.ui.agent_page.skill_table import TableCell, TableRow, Tone
from studio.ui.agent_page.todo_list import Todo
from studio.ui.agent_page.upkeep import Score, day_and_month, is_due, review_date, typed_review_date
from studio.ui.dialogs.compare_dialog import CompareDialog
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.joint_edits import SkillEdit
from studio.ui.state.session import Place, place_of
from studio.wording import counted, listed, listed_titles

if TYPE_CHECKING:
    from studio.evals.runs import RunKind
    from studio.importer.new_chapters import MissedChapters
    from studio.importer.source_changes import OutdatedSkill

HEADINGS = ("Skill", "Uploaded", "Approved", "Picked right", "Answered right", "Look again by")
_FAILURES = (("was picked wrongly for", "question"), ("answered wrongly in", "test"))
_IF_STILL_RIGHT = "If it is still right, say so, and you are asked again in a year."
_FIRST_EXPORT = "The export gives you the files, and the steps for uploading them."
_Act = Callable[[], object]


class NextStep(NamedTuple):
    headline: str
    detail: str = ""
    actions: Mapping[str, _Act] = {}
    """The last is the main one."""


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
    def _ticked(self) -> list[Draft]:
        return [draft for draft in self.context.session.drafts if draft.skill.choices.ticked]

    def next_step(self) -> NextStep:
        session, status = self.context.session, self.context.releases.status
        if not session.drafts:
            return NextStep("Start with a skill", "A skill teaches an agent one job.", self._command("import", "new"))
        if not self._ticked:
            return NextStep("No skill is ticked", "The agent gets the skills that are ticked in the list.")
        if count := sum(len(findings) for _, findings in self._obstacles):
            draft, (gravest, *_) = self._obstacles[0]
            detail = "Something private, or changed without your knowing, may ship. You decide whether it does."
            if gravest.rule.startswith("conflict-"):
                detail = "There are two versions of something, as when two people change it at once."
            elif gravest.severity is Severity.ERROR:
                detail = f"{session.target.short_title} would not take it as it is."
            first = partial(self._open_finding, draft, gravest)
            return NextStep(
                f"{counted(count, 'thing')} to settle before you export", detail, {"Go to the first": first}
            )
        if problem := self.context.releases.problem:
            return NextStep("What is uploaded and approved cannot be read", problem)
        if not status or any(draft not in self.context.checker.reports for draft in self._ticked):
            return NextStep("Looking over your skills…")
        review, update = self._review_step(status), self._update_step()
        urgent = (review or update) if self.context.comments.open else (update or review)
        return urgent or self._export_step(status) or self._upload_step(status)

    def _update_step(self) -> NextStep | None:
        """It comes before a review or an export, which would be of last month's text."""
        ticked = {draft.skill.folder for draft in self._ticked}
        for source in self.sources:
            if source.file and any(skill.folder in ticked for skill in source.skills):
                update = partial(self.context.session.source_wanted.emit, source)
                detail = "See what changed, and bring it into your skills. Your own edits are kept."
                return NextStep(f"Your skills are behind {source.file.name}", detail, {"Update the skills…": update})
        return None

    def _review_step(self, status: ReleaseStatus) -> NextStep | None:
        items, sent = self.context.comments.open, status.copies[-1].when if status.copies else None
        later_steps = [each.when for each in (*status.approvals, status.uploads.live, status.waiting) if each]
        has_moved_on = any(not sent or when > sent for when in later_steps)
        if has_moved_on and not any(item.fit for item in items):
            return None  # A comment may stay open for months, and must not hide what is to be uploaded.
        if items:
            waiting = f"{tally(items)} {'are' if items[1:] else 'is'} waiting for you"
            authors = listed(list(dict.fromkeys(item.author for item in items)))
            actions = self._command("approve") if sent and not any(item.fit for item in items) else {}
            actions["Go to the first"] = partial(self.context.comments.show, items[0])
            return NextStep(waiting, f"From {authors}.", actions)
        if not sent or not self._unapproved():
            return None
        detail = "Take back any copy with changes or comments. Once they agree, record it."
        return NextStep(f"Sent for review on {_day(sent)}", detail, self._command("take-back", "approve"))

    def _export_step(self, status: ReleaseStatus) -> NextStep | None:
        if not (export := status.waiting):
            return None
        detail = f"Upload it to {status.uploads.target.title}. Once you say so, you are told what each update needs."
        now = {skill.name: skill for skill in status.uploads.snapshot.skills}
        if not all(s.name in now and s.says_the_same_as(now[s.name]) for s in export.shipment.snapshot.skills):
            detail = "That export is not what your skills say now. To upload today’s text, export again."
        actions: dict[str, _Act] = {"Export again…": self.commands["export"].trigger}
        actions["I have uploaded it"] = partial(record_upload, self.page, self.context)
        return NextStep(f"You exported on {_day(export.when)}. Is it uploaded?", detail, actions)

    def _upload_step(self, status: ReleaseStatus) -> NextStep:
        uploads, unapproved = status.uploads, self._unapproved()
        approval = f"{listed_titles(unapproved)} {'are' if unapproved[1:] else 'is'} not approved as now written."
        if not (live := uploads.live):
            if not unapproved:
                return NextStep("Approved, and ready to export", _FIRST_EXPORT, self._command("export"))
            headline = f"{counted(len(self._ticked), 'skill')}, not uploaded yet"
            if status.approvals:
                return NextStep(headline, approval, self._command("send-for-review"))
            detail = "Try them in the chat, have them reviewed, and then export."
            steps: dict[str, _Act] = {"Try them in the chat": self.commands["show-chat"].trigger}
            session = self.context.session
            if "instructions" in session.target.details and not session.settings.agent.instructions.strip():
                # Written after the review, the agent's own words would need a second one.
                detail = "Describe the agent, try its skills in the chat, have it all reviewed, and then export."
                steps["Describe the agent"] = partial(session.open_agent, "about")
            return NextStep(headline, detail, steps)
        if uploads.is_up_to_date:
            if status.approvals and unapproved:
                return NextStep("Uploaded, but not all approved", approval, self._command("approve", "send-for-review"))
            detail = f"{uploads.target.title} has had these skills, as they are now, since {_day(live.when)}."
            trace: dict[str, _Act] = {"Trace a wrong answer": self.commands["show-passages"].trigger}
            return NextStep("Everything is uploaded", detail, trace)
        changed = len(uploads.skills) - len(uploads.to(Upload.SAME)) - sum(bool(s.renamed_to) for s in uploads.skills)
        what = counted(changed, "skill has", "skills have") if changed else "The agent’s details have"
        title = f"What has changed since {_day(live.when)}"
        actions = {"See what changed": self._comparison(title, live.snapshot, uploads.snapshot)}
        actions |= self._command("send-for-review" if status.approvals and unapproved else "export")
        return NextStep(f"{what} changed since you uploaded on {_day(live.when)}", _at_the_host(uploads), actions)

    def _command(self, *names: str) -> dict[str, _Act]:
        actions = (self.commands[name] for name in names)
        return {action.text().replace("&", ""): action.trigger for action in actions}

    def _unapproved(self) -> list[str]:
        standings = self.context.releases.standings
        states = {draft: standings.get(draft, Standing()).state for draft in self._ticked}
        return [skill_title(draft.skill) for draft, state in states.items() if state is not ApprovalState.APPROVED]

    def _comparison(self, title: str, before: Snapshot, after: Snapshot, choices: Mapping[str, _Act] = {}) -> _Act:
        status = self.context.releases.status
        assert status
        return partial(show_changes, self.page, self.context.theme, title, status.ledger, before, after, choices)

    @cached_property
    def _findings(self) -> list[tuple[Draft | None, Sequence[Finding]]]:
        """Those of the agent as a whole, and those of each ticked skill that has been checked."""
        checker = self.context.checker
        dismissed = {key for draft in self._ticked for key in draft.skill.choices.dismissed}
        spanning = [finding for finding in checker.agent_findings if not (finding.sides and finding.key in dismissed)]
        own = ((draft, checker.reports[draft].findings) for draft in self._ticked if draft in checker.reports)
        return [(None, spanning), *own]

    @cached_property
    def _obstacles(self) -> list[tuple[Draft | None, list[Finding]]]:
        found = ((draft, list(filter(blocks, findings))) for draft, findings in self._findings)
        held: list[tuple[Draft | None, list[Finding]]] = []
        said = set[str]()  # A doubt about the workspace file holds back every skill, but is one thing to settle.
        for draft, findings in found:
            if new := [finding for finding in findings if not (finding.is_about_choices and finding.key in said)]:
                held.append((draft, new))
                said.update(finding.key for finding in new)
        return sorted(held, key=lambda each: each[1][0].severity is not Severity.ERROR)

    def _open_finding(self, draft: Draft | None, finding: Finding) -> None:
        session = self.context.session
        if draft:
            session.reveal(place_of(finding, draft.skill, SKILL_FILE), draft)
        elif finding.field:
            session.reveal(Place(field=finding.field))
        else:
            session.open_agent("organise")

    def todos(self) -> Iterator[Todo]:
        """The gravest first."""
        labelled: dict[str, dict[Draft, Finding]] = {}
        for draft, findings in self._obstacles:
            for finding in filter(_is_about_a_label, findings):
                labelled.setdefault(finding.key, {}).update({draft: finding} if draft else {})
            if not (rest := [finding for finding in findings if not _is_about_a_label(finding)]):
                continue
            first, *others = rest
            is_shared = first.rule == "conflict-settings" and not others
            where = skill_title(draft.skill) if draft and not is_shared else "The agent"
            what = "to fix" if first.severity is Severity.ERROR else "to decide"
            title = f"{where} has {counted(len(others) + 1, 'thing')} {what}"
            yield Todo(first.severity, title, first.message, {"Open": partial(self._open_finding, draft, first)})
        yield from map(self._labelled_document, labelled.values())
        if wrong := self.wrong_live:
            title = f"The live agent answered {counted(len(wrong), 'question')} wrongly"
            detail = f"“{' '.join(wrong[0].split())}”" + f", and {len(wrong) - 1:,} more" * bool(wrong[1:])
            show = partial(self.context.session.open_agent, "questions", wrong[0])
            yield Todo(Severity.WARNING, title, detail, {"See the answers": show})
        yield from map(self._missed_chapters, self.missed)
        yield from self._details()
        yield from self._figures()
        yield from self._sources()
        yield from self._feedback()
        yield from self._failing_tests()
        for draft, _ in self._findings:  # The checks have read these skills' headers, off this thread.
            if draft and (day := review_date(draft.skill)) and is_due(day):
                verb = "was" if day < date.today() else "is"
                title = f"{skill_title(draft.skill)} {verb} to be looked at again by {day_and_month(day)}"
                read, confirm = partial(self._open, draft), partial(self.confirm_right, draft)
                yield Todo(Severity.WARNING, title, _IF_STILL_RIGHT, {"Read it": read, "Still right": confirm})
        yield from self._records()

    def _labelled_document(self, findings: Mapping[Draft, Finding]) -> Todo:
        """The question is about the document, so it is asked once, however many skills were made from it."""

        def ship() -> None:
            edits = [SkillEdit(each, each.skill, each.skill.with_dismissed(finding.key, True)) for each in findings]
            self.context.joint.apply("Ship a labelled document’s text", edits)

        (draft, finding), *others = findings.items()
        who = f"{len(findings):,} skills have" if others else f"{skill_title(draft.skill)} has"
        actions: dict[str, _Act] = {"Open": partial(self._open_finding, draft, finding), "Ship it anyway": ship}
        return Todo(finding.severity, f"{who} text from a labelled document", finding.message, actions)

    def _details(self) -> Iterator[Todo]:
        for finding in self.context.checker.agent_findings:
            if finding.field and not blocks(finding):
                mend = {"Open": partial(self._open_finding, None, finding)}
                yield Todo(finding.severity, "The agent’s own details need a look", finding.message, mend)

    def _figures(self) -> Iterator[Todo]:
        def compare(finding: Finding) -> None:
            CompareDialog(self.page, self.context.session, finding.sides).open()

        for draft, findings in self._findings:
            who = f"{skill_title(draft.skill)} gives" if draft else "Two skills give"
            for finding in (finding for finding in findings if finding.sides):
                title = f"{who} different figures for the same thing"
                yield Todo(finding.severity, title, finding.message, {"Show both": partial(compare, finding)})

    def _sources(self) -> Iterator[Todo]:
        for source in self.sources:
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
                {f"{verb}…": partial(self.context.session.source_wanted.emit, source)},
            )

    def _missed_chapters(self, missed: "MissedChapters") -> Todo:
        def decline() -> None:
            edits = (
                SkillEdit(each, each.skill, missed.declined_in(each.skill)) for each in self.context.session.drafts
            )
            self.context.joint.apply("Leave out a new chapter", [e for e in edits if e.after is not e.before])

        title, them = ("New chapters are", "them") if len(missed.titles) > 1 else ("A new chapter is", "it")
        make = partial(self.context.session.chapters_wanted.emit, missed)
        actions: dict[str, _Act] = {f"Leave {them} out": decline, missed.remedy: make}
        return Todo(Severity.WARNING, f"{title} in no skill", missed.message, actions)

    def _feedback(self) -> Iterator[Todo]:
        comments = self.context.comments
        for _, group in groupby(comments.open, key=lambda item: item.spot.part.skill):
            first, *others = items = list(group)
            title = f"{listed(list(dict.fromkeys(item.author for item in items)), 3)} left {tally(items)}"
            detail = f"{first.place}: {first.gist}" + f", and {len(others):,} more" * bool(others)
            yield Todo(Severity.WARNING, title, detail, {"Open": partial(comments.show, first)})
        if comments.problem:
            yield Todo(Severity.WARNING, "Some comments cannot be read", comments.problem, {})

    def _failing_tests(self) -> Iterator[Todo]:
        for draft in self._ticked:
            for score, (verb, noun) in zip(self.scores.get(draft, ()), _FAILURES, strict=False):
                if not score.problem and not score.failed:
                    continue
                title = skill_title(draft.skill)
                show = {"Open the tests": partial(self.show_tests, draft, score.kind)}
                if score.problem:
                    yield Todo(Severity.WARNING, f"The tests of {title} cannot be read", score.problem, show)
                else:
                    what = f"{title} {verb} {score.failed:,} of {counted(score.measured, noun)}"
                    yield Todo(Severity.WARNING, what, score.out_of_date or "In the latest run of its tests.", show)

    def _records(self) -> Iterator[Todo]:
        if not (status := self.context.releases.status):
            return
        if (approval := status.agent.approval) and status.agent.state is ApprovalState.CHANGED:
            before, after = (replace(each, skills=()) for each in (approval.snapshot, status.uploads.snapshot))
            title = f"The agent’s own details have changed since {approval.who} approved them"
            detail = f"That was on {day_and_month(approval.day)}."
            yield Todo(Severity.WARNING, title, detail, {"See what changed": self._comparison(title, before, after)})
        yield from (Todo(Severity.WARNING, "A record cannot be read", problem, {}) for problem in status.problems)

    def _open(self, draft: Draft, field: str | None = None) -> None:
        self.context.session.reveal(Place(field=field), draft)

    def rows(self) -> list[TableRow]:
        checked = self.context.checker.reports
        return [partial(self._row, draft) for draft in self.context.session.drafts if draft in checked]

    def _row(self, draft: Draft) -> list[TableCell]:
        title = skill_title(draft.skill)
        name = TableCell(title, Tone.TITLE, f"Open {title}", partial(self._open, draft))
        scores = map(partial(self._tested, draft), self.scores.get(draft, ()), ("Add questions", "Add a test"))
        tested = list(scores) or [TableCell()] * 2
        return [name, self._uploaded(draft), self._approved(draft), *tested, self._due(draft)]

    def _uploaded(self, draft: Draft) -> TableCell:
        status, upload = self.context.releases.status, self.context.releases.uploads.get(draft)
        if not draft.skill.choices.ticked:
            return TableCell("Not ticked", hint="The agent does not get this skill.", go=partial(self._open, draft))
        if not status or not upload:
            return TableCell()
        if not upload.live or not (live := status.uploads.live):
            return TableCell("Not yet", hint="Export it", go=self.commands["export"].trigger)
        if upload.upload is Upload.SAME:
            releases = partial(self.context.session.open_agent, "releases", live.name)
            return TableCell("Up to date", Tone.DONE, f"It is in release {live.number}. See the releases", releases)
        before, after = (replace(live.snapshot, skills=(skill,)) for skill in (upload.live, upload.skill))
        compare = self._comparison(f"What has changed since {_day(live.when)}", before, after)
        return TableCell("Renamed" if upload.renamed_from else "Changed since", Tone.NEWS, "See what changed", compare)

    def _approved(self, draft: Draft) -> TableCell:
        if not (standing := self.context.releases.standings.get(draft)):
            return TableCell()
        record = partial(start_approval, self.page, self.context, [draft.skill.identity])
        if not (approval := standing.approval) or not standing.approved:
            can = draft.skill.choices.ticked
            return TableCell("Not yet", hint="Record an approval" * can, go=record if can else None)
        given = f"{approval.who} approved it on {day_and_month(approval.day)}"
        if standing.state is ApprovalState.APPROVED:
            releases = partial(self.context.session.open_agent, "releases", approval.name)
            return TableCell(f"{approval.who}, {day_and_month(approval.day, True)}", Tone.DONE, given, releases)
        if not (upload := self.context.releases.uploads.get(draft)):
            return TableCell("Changed since", Tone.CAUTION, given)
        before, after = (replace(approval.snapshot, skills=(skill,)) for skill in (standing.approved, upload.skill))
        compare = self._comparison(f"What has changed since {given}", before, after, {"Record an approval…": record})
        return TableCell("Changed since", Tone.CAUTION, f"{given}. See what changed", compare)

    def _tested(self, draft: Draft, score: Score, invitation: str) -> TableCell:
        cell = partial(TableCell, hint="Open the tests", go=partial(self.show_tests, draft, score.kind))
        if score.problem:
            return cell("Cannot be read", Tone.BAD, hint=score.problem)
        if not score.measured:
            return cell("Not run yet") if score.tests else cell(invitation, Tone.LINK)
        figures = f"{score.passed:,} of {score.measured:,}"
        if score.out_of_date:
            return cell("Out of date", hint=f"{score.out_of_date} It scored {figures}.")
        return cell(figures, Tone.BAD if score.failed else Tone.PLAIN)

    def _due(self, draft: Draft) -> TableCell:
        day, edit = review_date(draft.skill), partial(self._open, draft, f"metadata.{REVIEW_BY}")
        if not day:
            words, tone = ("Not a clear date", Tone.BAD) if typed_review_date(draft.skill) else ("Not set", Tone.QUIET)
            return TableCell(words, tone, "Set the date by which to look at it again", edit)
        if is_due(day):
            hint = f"It is due by {day_and_month(day)}. {_IF_STILL_RIGHT}"
            return TableCell("Still right", Tone.LINK, hint, partial(self.confirm_right, draft))
        return TableCell(day_and_month(day), Tone.PLAIN, "Change the date", edit)


def _is_about_a_label(finding: Finding) -> bool:
    return finding.rule == "label-dropped" and bool(finding.about[0])


def _day(when: datetime) -> str:
    return day_and_month(when.astimezone().date())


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
