"""Applies the fixes that need no decision, until none is left."""

from dataclasses import dataclass

from studio.checks import check_skill
from studio.checks.finding import Finding, Fix, Severity
from studio.errors import StudioError
from studio.package import Package
from studio.skill.model import Skill
from studio.targets import Target


@dataclass(frozen=True)
class FixResult:
    skill: Skill
    """The fixed skill, not saved yet."""
    applied: tuple[tuple[Finding, Fix], ...]
    refusals: tuple[str, ...]
    """Why fixes that were tried could not be applied."""


def fixed(skill: Skill, target: Target, make_it_fit: bool = False, may_move: bool = True) -> FixResult:
    """The skill after every fix that needs no decision. `make_it_fit` also moves sections where length is an error."""
    applied: list[tuple[Finding, Fix]] = []
    seen = {skill}  # So that a fix that changes nothing, or undoes another, cannot go round for ever.

    def is_due(finding: Finding, fix: Fix) -> bool:
        return not fix.needs_decision or (make_it_fit and bool(fix.proposal) and finding.severity is Severity.ERROR)

    while True:
        findings, refusals = check_skill(Package(skill, target)).findings, list[str]()
        for finding, fix in ((f, fix) for f in findings for fix in f.fixes if is_due(f, fix)):
            try:
                mended = fix.apply(skill)
            except StudioError as refusal:
                refusals.append(str(refusal))
                continue
            if mended.folder != skill.folder and not may_move:
                refusals.append(f"The folder is in use, so it was not renamed to {mended.folder.name}.")
            elif mended not in seen:
                seen.add(skill := mended)
                applied.append((finding, fix))
                break
        else:
            return FixResult(skill, tuple(applied), tuple(dict.fromkeys(refusals)))
