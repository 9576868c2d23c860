"""Runs the table of rules. It is apart from the package's own functions, which a cached check answers without it."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date

from studio.checks.dismissals import key_of, stored_key
from studio.checks.figures import packed_claims
from studio.checks.finding import AgentPackages, Finding, Rule, Severity, Subject
from studio.checks.results import SkillResult, may_be_stored, skill_key, without_fixes
from studio.checks.rules import AGENT_RULES, HEADER_CONFLICT, SKILL_RULES, UNREADABLE
from studio.errors import StudioError
from studio.package import Package
from studio.progress import give_way
from studio.skill.dates import REVIEW_BY
from studio.targets import Target

_GRAVEST_FIRST = list(Severity)

Findings = tuple[Finding, ...]


def skill_findings(
    package: Package, severities: Collection[Severity], only: Collection[str] | None = None
) -> tuple[Findings, Findings]:
    """The findings that are open, and those that are dismissed. `only` names the rules to run, if not all."""
    rules = [rule for rule in SKILL_RULES if rule.severity in severities and (only is None or rule.id in only)]
    found = _run([UNREADABLE] if package.skill.unreadable else rules, package, package.target)
    if any(finding.rule == HEADER_CONFLICT.id for finding in found):
        # The fields are misread until a version is chosen, and repairing them would make the markers part of them.
        found = tuple(each for each in found if not (each.field and each.severity is Severity.ERROR))
    copies = {finding.file for finding in found if finding.is_clash} - {None}  # What is amiss in one will not ship.
    found = tuple(each for each in found if not (each.file in copies and each.severity is Severity.WARNING))
    keyed = [(finding, stored_key(finding, package.skill)) for finding in found]
    dismissed = tuple(replace(finding, key=key) for finding, key in keyed if key)
    return tuple(finding for finding, key in keyed if not key), dismissed


def agent_findings(agent: AgentPackages) -> Findings:
    """Dismissed ones included."""
    return _run(AGENT_RULES, agent, agent.target)


def _run(rules: Iterable[Rule[Subject]], subject: Subject, target: Target) -> Findings:
    findings: list[Finding] = []
    try:
        for rule in rules:
            give_way()
            for finding in rule.find(subject) if rule.applies_to(target) else ():
                key = key_of(rule.id, *finding.about)
                findings.append(replace(finding, rule=rule.id, severity=rule.severity, key=key))
    except StudioError as error:  # A file went away, or is locked.
        return (Finding(str(error), file=None, rule=UNREADABLE.id),)
    return tuple(sorted(findings, key=lambda finding: _GRAVEST_FIRST.index(finding.severity)))


def checked(package: Package, severities: Collection[Severity]) -> tuple[SkillResult, tuple[Findings, Findings]]:
    """The skill's result, and the same findings with their fixes."""
    skill, today = package.skill, str(date.today())
    found, dismissed = skill_findings(package, severities)
    is_stored = Severity.REVIEW in severities and may_be_stored(found + dismissed)
    result = SkillResult(
        without_fixes(found),
        without_fixes(dismissed),
        skill.name,
        skill.description,
        packed_claims(package) if Severity.WARNING in severities else b"",
        today if REVIEW_BY in skill.header.metadata else "",
        skill_key(package, severities) if is_stored else "",
    )
    return result, (found, dismissed)
