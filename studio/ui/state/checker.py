"""Keeps findings and meters up to date: the open skill at once, and the others as time allows."""

import time
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from studio.checks import SkillReport, check_agent, check_skill, check_skills
from studio.checks.finding import AgentPackages, Finding, Severity
from studio.checks.meters import Meter, meters
from studio.documents.markdown.pieces import Outline, outline
from studio.errors import StudioError
from studio.package import Package
from studio.progress import Progress
from studio.skill.draft import Draft
from studio.ui.state.session import Session
from studio.ui.tasks import Worker

# A busy thread slows the painting of a key, so each waits for that to be over.
_AFTER_A_KEY_MS, _OTHERS_AFTER_A_KEY_MS = 6, 250
_BATCH_SECONDS = 0.05
_SKILLS_AT_ONCE = 16  # Opening the cache for each one would slow a large library.
_FEW_SKILLS = 24


@dataclass(frozen=True)
class CheckResult:
    report: SkillReport
    meters: tuple[Meter, ...]
    outline: Outline
    """The outline of the instructions, or of the Markdown file that is open."""
    agent_findings: tuple[Finding, ...] | None


class Checker(QObject):
    checked = Signal()
    """There is news about the open skill, or about the agent as a whole."""
    reported = Signal(list)
    """These drafts have new reports."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.reports: dict[Draft, SkillReport] = {}
        self.meters: tuple[Meter, ...] = ()
        self.outline = Outline()
        self.agent_findings: tuple[Finding, ...] = ()
        self._agent: AgentPackages | None = None
        self.worker, self.timer = Worker(self), QTimer(self, singleShot=True, interval=_AFTER_A_KEY_MS)
        """The worker and the timer for the open skill, which never waits for the others."""
        self._others, self._others_soon = Worker(self), QTimer(self, singleShot=True, interval=_OTHERS_AFTER_A_KEY_MS)
        self._checking: Draft | None = None
        self.timer.timeout.connect(self._check_open_skill)
        self._others_soon.timeout.connect(self._check_others)
        self._wanted = False
        session.opened.connect(self._clear)
        for signal in (session.changed, session.opened, session.listed, session.settings_changed):
            signal.connect(self._schedule)
        self._schedule()

    @property
    def report(self) -> SkillReport | None:
        return self.reports.get(self._session.draft) if self._session.draft else None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*self._renamed(), *(self.report.findings if self.report else ()), *self._spanning(dismissed=False))

    def _renamed(self) -> list[Finding]:
        """Whoever goes on writing in a skill that a colleague has renamed must hear of it there."""
        about = (self._session.draft.skill.folder.name,) if self._session.draft else ()
        found = (
            finding for report in self.reports.values() if report.package.skill.doubts for finding in report.findings
        )
        return [replace(f, is_clash=True) for f in found if f.rule == "conflict-rename" and f.about == about]

    @property
    def dismissed(self) -> tuple[Finding, ...]:
        return (*(self.report.dismissed if self.report else ()), *self._spanning(dismissed=True))

    def _spanning(self, dismissed: bool) -> list[Finding]:
        """The findings about the whole agent, and those between the open skill and another."""
        whole = [f for f in self.agent_findings if not f.sides and self.is_dismissed(f) == dismissed]
        return whole + (self._with_sides_in(self._session.draft, dismissed) if self._session.draft else [])

    def is_dismissed(self, finding: Finding) -> bool:
        """Whether a finding that spans skills is dismissed."""
        return any(finding.key in d.skill.choices.dismissed for d in self._session.drafts if d.skill.choices.ticked)

    def dismiss(self, finding: Finding, dismissed: bool = True) -> None:
        """Records the decision in the open skill. One that spans skills may lie in any that is ticked."""
        session, own = self._session, self.report and finding in (*self.report.findings, *self.report.dismissed)
        ticked = [] if own else [draft for draft in session.drafts if draft.skill.choices.ticked]
        holding = [draft for draft in ticked if finding.key in draft.skill.choices.dismissed]
        for draft in holding or ([session.current] if session.draft in ticked or not ticked else ticked[:1]):
            session.edit(draft.skill.with_dismissed(finding.key, dismissed), draft=draft)

    def _with_sides_in(self, draft: Draft, dismissed: bool) -> list[Finding]:
        here = [f for f in self.agent_findings if any(side.identity == draft.skill.identity for side in f.sides)]
        return [f for f in here if self.is_dismissed(f) == dismissed]

    def worst_in(self, draft: Draft) -> Severity | None:
        """Of a checked skill's own findings or, if it has none, of those between it and another."""
        between = (finding.severity for finding in self._with_sides_in(draft, dismissed=False))
        return self.reports[draft].worst or next(between, None)

    def _clear(self) -> None:
        """Forgets the last skill's meters and outline, which must not pass for those of the one just opened."""
        if self._checking is not self._session.draft:
            self.worker.cancel()
        if not self.report:
            self.meters, self.outline = (), Outline()
            self.checked.emit()

    def _schedule(self) -> None:
        self._wanted, self._agent = True, None
        if not self.timer.isActive():
            self.timer.start()
        self._others_soon.start()

    def _agent_now(self) -> AgentPackages:
        return AgentPackages(self._session.ticked_packages(), self._session.target, self._session.settings)

    def _with_known_claims(self, agent: AgentPackages) -> AgentPackages:
        """Spares reading the figures in every skill whose report is up to date."""
        these = set(map(id, agent.packages))
        reports = (report for report in self.reports.values() if id(report.package) in these)
        return replace(agent, claims={report.package.skill.folder: report.claims for report in reports})

    def _check_open_skill(self) -> None:
        session = self._session
        if self.worker.busy:
            return
        self._wanted = False
        if not (draft := session.draft):
            self.meters, self.outline = (), Outline()
            self.checked.emit()
            return

        self._checking = draft
        work = partial(_check, session.package_of(draft), self._agent_now(), session.markdown)
        self.worker.run(work, partial(self._show, draft, session.path))

    def _show(self, draft: Draft, path: str, checked: CheckResult) -> None:
        if self._wanted:
            self.timer.start()

        self.reports[draft] = checked.report
        if checked.agent_findings is not None:
            self.agent_findings = checked.agent_findings
        if (draft, path) == (self._session.draft, self._session.path):
            self.meters, self.outline = checked.meters, checked.outline
            self.checked.emit()
        self.reported.emit([draft])

    def _check_others(self) -> None:
        if self._others.busy or self._others_soon.isActive():
            return
        session = self._session
        self.reports = {draft: self.reports[draft] for draft in session.drafts if draft in self.reports}
        packages = ((draft, session.package_of(draft)) for draft in session.drafts if draft is not session.draft)
        stale = [
            (d, package) for d, package in packages if d not in self.reports or self.reports[d].package is not package
        ]
        if stale:
            self._others.run(partial(_check_some, stale), self._show_others)
        elif not self._agent:
            agent = self._agent = self._with_known_claims(self._agent_now())
            self._others.run(lambda _: check_agent(agent, with_dismissed=True), partial(self._show_agent, agent))

    def _show_others(self, reports: dict[Draft, SkillReport]) -> None:
        before = self._renamed()
        self.reports |= {draft: report for draft, report in reports.items() if report.package.skill is draft.skill}
        self.reported.emit(list(reports))
        if self._renamed() != before:
            self.checked.emit()
        self._check_others()

    def _show_agent(self, agent: AgentPackages, findings: tuple[Finding, ...]) -> None:
        if agent is self._agent and findings != self.agent_findings:
            self.agent_findings = findings
            self.checked.emit()
        self._check_others()


def _check(package: Package, agent: AgentPackages, markdown: str, progress: Progress) -> CheckResult:
    report = check_skill(package, progress=progress)
    try:
        measured = meters(package, agent)
    except StudioError:  # A file cannot be read, which the report says.
        measured = ()
    spanning = check_agent(agent, with_dismissed=True) if len(agent.packages) <= _FEW_SKILLS else None
    return CheckResult(report, measured, outline(markdown), spanning)


def _check_some(stale: list[tuple[Draft, Package]], progress: Progress) -> dict[Draft, SkillReport]:
    reports: dict[Draft, SkillReport] = {}
    deadline = time.monotonic() + _BATCH_SECONDS
    for start in range(0, len(stale), _SKILLS_AT_ONCE):
        drafts, packages = zip(*stale[start : start + _SKILLS_AT_ONCE], strict=True)
        reports |= zip(drafts, check_skills(packages, progress=progress), strict=True)
        if time.monotonic() > deadline:
            break
    return reports
