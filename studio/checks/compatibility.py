"""Which targets take a skill as it is, and what stops the others."""

from dataclasses import dataclass

from studio.checks import check_agent, check_skill
from studio.checks.finding import AgentPackages, Finding, Severity
from studio.package import Package
from studio.progress import Progress, silently
from studio.skill.model import Skill
from studio.skill.settings import Settings
from studio.targets import Target, all_targets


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
