"""Checks skills and agents. A finding may carry fixes, each an edit to a skill.

The rules take longer to load than a cached check takes, so they are imported only where they are run.
"""

import os
from collections import deque
from collections.abc import Collection, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from studio.checks.finding import AgentPackages, Finding, Severity
from studio.checks.results import (
    SkillResult,
    agent_key,
    keep_results,
    may_be_stored,
    recall_findings,
    recall_results,
    skill_key,
)
from studio.errors import StudioError
from studio.package import Package
from studio.progress import Progress, silently
from studio.skill.model import Skill, SkillFile
from studio.skill.settings import Settings
from studio.skill.workspace import Workspace
from studio.store.cache import keep
from studio.targets import Target, all_targets

WORTH_A_PROCESS = 4_000_000
"""The bytes of skills that take a few times as long to check as a process takes to start and load the rules."""

_BYTES_FOR_A_SKILL = 5000
"""What any skill costs, however short, as the bytes that take as long."""
_LARGEST_SENT = 500_000
_MOST_PROCESSES, _SKILLS_AT_ONCE = 7, 12


@dataclass(frozen=True)
class SkillReport:
    package: Package
    findings: tuple[Finding, ...]
    """The findings that are still open, the gravest first."""
    dismissed: tuple[Finding, ...] = ()
    claims: bytes = field(default=b"", compare=False, repr=False)
    """Its figures for `AgentPackages.claims`, if they are at hand."""

    @property
    def worst(self) -> Severity | None:
        return self.findings[0].severity if self.findings else None

    @property
    def may_be_cached(self) -> bool:
        return may_be_stored(self.findings + self.dismissed)


@dataclass(frozen=True)
class Report:
    skills: tuple[SkillReport, ...]
    findings: tuple[Finding, ...]
    """The findings that span the ticked skills, or concern the agent."""

    @property
    def all_findings(self) -> list[Finding]:
        return [*self.findings, *(finding for skill in self.skills for finding in skill.findings)]

    def blocking(self, accepted_rules: Collection[str] = ()) -> list[Finding]:
        return [finding for finding in self.all_findings if blocks(finding, accepted_rules)]


def blocks(finding: Finding, accepted_rules: Collection[str] = ()) -> bool:
    """Whether a finding stops an export: an error does, and so does a review item until it is accepted."""
    return finding.severity is Severity.ERROR or (
        finding.severity is Severity.REVIEW and finding.rule not in accepted_rules
    )


def check_skill(
    package: Package, severities: Collection[Severity] = tuple(Severity), progress: Progress = silently
) -> SkillReport:
    """Checks a skill without the cache of results, which suits one that is being edited."""
    from studio.checks.runner import skill_findings

    _scan_ahead([package], severities, progress)
    return SkillReport(package, *skill_findings(package, severities))


def check_skills(
    packages: Sequence[Package], severities: Collection[Severity] = tuple(Severity), progress: Progress = silently
) -> list[SkillReport]:
    """As `check_skill` for each, but a rule that has found nothing in the very same skill is not run again."""
    return _Check(packages, severities, progress).reports(with_fixes=True)


class _Check:
    """Some skills' results: from the cache, from other processes or, failing those, worked out here."""

    def __init__(self, packages: Sequence[Package], severities: Collection[Severity], progress: Progress) -> None:
        self._packages, self._severities, self._progress = packages, severities, progress
        self._reports: dict[int, SkillReport] = {}
        keys: list[str] = []
        for package in packages:
            progress(f"Reading {package.name}", len(keys), len(packages))
            keys.append(skill_key(package, severities))
        known = recall_results(keys)
        self.results = {number: known[key] for number, key in enumerate(keys) if key in known}
        missing = [number for number in range(len(packages)) if number not in self.results]
        try:
            self._share_out(missing)
            left = [number for number in missing if number not in self.results]
            _scan_ahead([packages[number] for number in left], severities, progress)
            for number in left:
                self._check_here(number)
        finally:  # Cancelling keeps what was done.
            new = {number: self.results[number] for number in missing if number in self.results}
            # A key differs if something changed during the check.
            kept = keep_results((packages[n], result) for n, result in new.items() if result.key == keys[n])
            self.results |= {n: result._replace(key="") for n, result in new.items() if result.key not in kept}

    def _check_here(self, number: int) -> None:
        from studio.checks.runner import checked

        package = self._packages[number]
        self._progress(f"Checking {package.skill.name}", len(self.results), len(self._packages))
        self.results[number], findings = checked(package, self._severities)
        self._reports[number] = SkillReport(package, *findings)

    def _share_out(self, numbers: Sequence[int]) -> None:
        """Checks small skills on every core, if there are enough of them. Large files are `scan_ahead`'s to share."""
        skills = {number: self._packages[number].skill for number in numbers}
        sizes = {number: len(s.text) + sum(file.size for file in s.files) for number, s in skills.items()}
        waiting = deque(sorted((n for n in sizes if sizes[n] <= _LARGEST_SENT), key=sizes.__getitem__, reverse=True))
        worth = sum(sizes[number] + _BYTES_FOR_A_SKILL for number in waiting) // WORTH_A_PROCESS
        if not (count := min(worth, (os.cpu_count() or 1) - 1, _MOST_PROCESSES)):
            return
        from studio.checks.process_pool import results_by_processes

        def arguments_for(number: int) -> tuple[object, ...]:
            package = self._packages[number]
            # Read here, since only this process can see that a file has changed.
            files = tuple(SkillFile.holding(file.path, file.read()) for file in package.skill.files)
            return Package(replace(package.skill, files=files), package.target), self._severities

        def meanwhile() -> float:
            if waiting:
                self._check_here(waiting.pop())
            return 0 if waiting else 0.1

        with closing(results_by_processes(_result, waiting, arguments_for, count, meanwhile, _SKILLS_AT_ONCE)) as done:
            self.results.update(done)

    def reports(self, with_fixes: bool) -> list[SkillReport]:
        """Fixes cannot be stored, so the rules that found something are run again for them."""
        reports = []
        for number, package in enumerate(self._packages):
            result = self.results[number]
            package.skill.take_as_read(result.name, result.description)
            report = self._reports.get(number) or SkillReport(package, result.findings, result.dismissed)
            if with_fixes and number not in self._reports and (found := result.findings + result.dismissed):
                from studio.checks.runner import skill_findings

                self._progress(f"Checking {result.name}", number, len(self._packages))
                _scan_ahead([package], {finding.severity for finding in found}, self._progress)
                report = SkillReport(package, *skill_findings(package, self._severities, {f.rule for f in found}))
            reports.append(replace(report, claims=result.claims))
        return reports


def _result(package: Package, severities: Collection[Severity]) -> SkillResult:
    from studio.checks.runner import checked

    return checked(package, severities)[0]


def _scan_ahead(packages: Sequence[Package], severities: Collection[Severity], progress: Progress) -> None:
    if packages and Severity.REVIEW in severities:
        from studio.checks.privacy.scan_cache import scan_ahead

        scan_ahead((file for package in packages for file in package.companions), progress)


def first_obstacles(packages: Sequence[Package], accepted_rules: Collection[str] = ()) -> list[Finding | None]:
    """For each skill, the gravest finding that stops it from being handed on. Warnings are not looked for."""
    reports = _Check(packages, [Severity.ERROR, Severity.REVIEW], silently).reports(with_fixes=False)
    return [next((found for found in report.findings if blocks(found, accepted_rules)), None) for report in reports]


def check_agent(agent: AgentPackages, with_dismissed: bool = False) -> tuple[Finding, ...]:
    """The findings that span skills. One is dismissed once any of the skills has dismissed it."""
    from studio.checks.runner import agent_findings

    found = agent_findings(agent)
    return found if with_dismissed else _still_open(found, agent)


def _still_open(findings: Iterable[Finding], agent: AgentPackages) -> tuple[Finding, ...]:
    dismissed = {key for package in agent.packages for key in package.skill.choices.dismissed}
    return tuple(finding for finding in findings if not (finding.can_be_dismissed and finding.key in dismissed))


def check_workspace(
    workspace: Workspace, target: Target, progress: Progress = silently, with_fixes: bool = True
) -> Report:
    """Without fixes, a workspace that has not changed since its last check needs no rule at all."""
    packages = [Package(skill, target) for skill in workspace.skills]
    check = _Check(packages, tuple(Severity), progress)
    reports = _without_repeats(check.reports(with_fixes))
    ticked = [(package, check.results[n]) for n, package in enumerate(packages) if package.skill.choices.ticked]
    claims = {package.skill.folder: result.claims for package, result in ticked}
    agent = AgentPackages([package for package, _ in ticked], target, workspace.settings, claims)
    key = agent_key(agent, [result for _, result in ticked])
    if (spanning := recall_findings(key).get(key)) is None:
        from studio.checks.runner import agent_findings

        spanning = agent_findings(agent)
        if key and may_be_stored(spanning) and not any(finding.fixes for finding in spanning):
            keep({key: spanning})
    return Report(tuple(reports), _still_open(spanning, agent))


def _without_repeats(reports: list[SkillReport]) -> list[SkillReport]:
    """The reports, with a doubt about the workspace file only in the first of the skills that it holds back."""
    first = {f.key: report for report in reversed(reports) for f in report.findings if f.is_about_choices}
    return [replace(r, findings=tuple(f for f in r.findings if first.get(f.key, r) is r)) for r in reports]


def undecided_reviews(packages: Iterable[Package]) -> list[tuple[Package, Finding]]:
    """What holds skills back from leaving this computer. A file that cannot be read stops the review, so it raises."""
    undecided = []
    for report in check_skills(list(packages), [Severity.REVIEW]):
        for finding in report.findings:
            if finding.severity is Severity.REVIEW:
                undecided.append((report.package, finding))
            elif not report.package.skill.unreadable:
                raise StudioError(finding.message)
    return undecided


@dataclass(frozen=True)
class Verdict:
    target: Target
    errors: tuple[Finding, ...]
    """Empty if the target takes the skill. Review items are the same for every target, and are not among them."""


def verdicts(skill: Skill, progress: Progress = silently) -> list[Verdict]:
    """Each target's verdict on the skill, as an agent's only one."""
    targets, found = all_targets(), list[Verdict]()
    for target in targets:
        progress(f"Checking for {target.short_title}", len(found), len(targets))
        package = Package(skill, target)
        own = check_skill(package, [Severity.ERROR]).findings
        spanning = check_agent(AgentPackages([package], target, Settings(skill.folder)))
        found.append(Verdict(target, (*own, *(f for f in spanning if f.severity is Severity.ERROR))))
    return found
