"""Findings about one skill, and their fixes."""

from studio.checks import check_skill
from studio.package import Package
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.skills import write_skill


def made(parent, *arguments, **parts):
    return read_skill(write_skill(parent, *arguments, **parts))


def found(skill, rule=None, target="agent-builder"):
    findings = check_skill(Package(skill, load_target(target))).findings
    return [finding for finding in findings if rule in (None, finding.rule)]


def underlined(skill, finding):
    return skill.text_of(finding.file)[slice(*finding.span)]
