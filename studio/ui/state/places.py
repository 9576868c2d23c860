"""Places in a skill to take the author to."""

from dataclasses import dataclass

from studio.checks.finding import Finding
from studio.documents.text import line_span
from studio.skill.model import SKILL_FILE, Skill


@dataclass(frozen=True)
class Place:
    """Somewhere in the open skill to take the author to."""

    path: str = SKILL_FILE
    span: tuple[int, int] | None = None
    field: str | None = None
    at_top: bool = False


def place_of(finding: Finding, skill: Skill, open_path: str) -> Place:
    if finding.span or not finding.line or not finding.file:
        return Place(finding.file or open_path, finding.span, finding.field)
    text = "\n".join((skill.text_of(finding.file) or "").split("\n")[: finding.line])
    return Place(finding.file, line_span(text, len(text)), finding.field)
