"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from studio.documents.text import line_at
from studio.package import Package
from studio.skill.fields import Field
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.settings import Settings
from studio.targets import Target

if TYPE_CHECKING:  # These are slow to load, and a cached check needs none of them.
    from studio.skill.erasing import TextErasure
    from studio.skill.fitter import Proposal, Size

Subject = TypeVar("Subject")


class Severity(StrEnum):
    """How much a finding matters. The gravest is first."""

    ERROR = "error"
    REVIEW = "review"
    WARNING = "warning"

    @property
    def words(self) -> str:
        return {"error": "Must be fixed", "review": "Needs your decision", "warning": "To consider"}[self]


@dataclass(frozen=True)
class Fix:
    label: str
    apply: Callable[[Skill], Skill]
    """May be given a later value of the skill than the one that was checked, so it keeps no offsets."""
    needs_decision: bool = False
    """It alters meaning: the window shows the change first, and `fix` never applies it."""
    with_file: Callable[[Skill, Path], Skill] | None = None
    """If set, the author picks a file, and this is called with it instead of `apply`."""
    proposal: "Callable[[Skill], Proposal] | None" = None
    """If set, the author chooses among its parts for `with_parts_moved`. `apply` takes the suggested ones."""
    erasure: "TextErasure | None" = None
    """If set, what it removes is private, and is to be erased from the history too."""
    comparison: "Callable[[Skill], Comparison] | None" = None
    """If set, the author is shown two versions, and picks one of the comparison's fixes."""
    write: Callable[[], object] | None = None
    """If set, it is called instead of `apply`, and changes the file that holds the author's choices."""

    @staticmethod
    def comparing(label: str, comparison: "Callable[[Skill], Comparison]") -> "Fix":
        return Fix(label, lambda skill: skill, needs_decision=True, comparison=comparison)

    @staticmethod
    def on_disk(label: str, write: Callable[[], object]) -> "Fix":
        return Fix(label, lambda skill: skill, needs_decision=True, write=write)


@dataclass(frozen=True)
class Comparison:
    """Two versions of a text, and a fix for each way to choose between them. The last is the usual one."""

    hint: str
    first: str
    second: str
    fixes: tuple[Fix, ...]
    path: str = ""
    """The file that they are versions of, which decides how they are shown."""
    copy: str = ""
    """The file that holds `second`, if a sync client made it. The two may then be joined."""
    details: Mapping[str, tuple[str, str]] | None = None
    """If set, these are shown in place of the texts: both wordings of each detail that differs, by its title."""
    joining: Callable[[Mapping[str, str]], Fix] | None = None
    """Gives the fix that keeps these wordings of the `details`."""


@dataclass(frozen=True)
class Side:
    """One of the places that a finding sets side by side."""

    identity: str
    """That of its skill."""
    skill: str
    file: str
    headings: tuple[str, ...]
    start: int
    text: str
    """The sentence or row, which stands at `start` in the file."""
    span: tuple[int, int]
    """The words at fault, as offsets in the file."""


@dataclass(frozen=True)
class Finding:
    """One thing that a rule found wrong. The table of rules fills in `rule`, `severity` and `key`."""

    problem: str
    file: str | None = SKILL_FILE
    line: int | None = None
    span: tuple[int, int] | None = None
    """Offsets in the file's text, where particular words are at fault."""
    field: str | None = None
    """The place in a form: `description`, `metadata.owner` or `agent.name`."""
    advice: str = ""
    """What to do about a review item. It is apart from `problem`, which the contents sheet lists alone."""
    about: tuple[str, ...] = ()
    """The flagged content, never our wording. A dismissal lapses when it changes, so its form is a stored format."""
    fixes: tuple[Fix, ...] = ()
    rule: str = ""
    severity: Severity = Severity.ERROR
    key: str = ""
    """What stands for this finding in `Choices.dismissed`."""
    is_about_choices: bool = False
    """It concerns the stored choices themselves, so it is settled by mending them and never by a dismissal."""
    is_clash: bool = False
    """Two people's changes have met. Nobody would ship them as they are, so it cannot be dismissed."""
    sides: tuple[Side, ...] = ()
    """The places that disagree. They may be in different skills."""

    @property
    def can_be_dismissed(self) -> bool:
        return self.severity is not Severity.ERROR and not self.is_about_choices and not self.is_clash

    @property
    def message(self) -> str:
        return f"{self.problem} {self.advice}" if self.advice else self.problem


@dataclass(frozen=True)
class AgentPackages:
    """What the rules that span skills look at: the skills ticked for one agent."""

    packages: Sequence[Package]
    target: Target
    settings: Settings
    claims: Mapping[Path, bytes] | None = None
    """Each skill's figures by its folder, where they are known already: see `figures.packed_claims`."""

    def app_size(self) -> int | None:
        """The size of the zipped app. None with too many skills, where it says nothing yet and is slow to work out."""
        from studio.package.app import App, completed_details

        if (most := self.target.limits.skills) and len(self.packages) > most:
            return None
        return App(completed_details(self.settings), self.packages).zipped_size()


@dataclass(frozen=True)
class Rule(Generic[Subject]):
    id: str
    severity: Severity
    find: Callable[[Subject], Iterable[Finding]]
    summary: str
    opt_in: bool = False
    """Applies only to targets that list it under `rules`."""

    def applies_to(self, target: Target) -> bool:
        return not self.opt_in or self.id in target.rules


def at_field(skill: Skill, place: str, field: Field | None, problem: str, *fixes: Fix, case: str = "") -> Finding:
    """A finding about a header field, which may be absent. `case` tells apart the things that one rule finds."""
    if not field:
        return Finding(problem, line=1, field=place, fixes=fixes)
    span, about = (field.start, field.end), (case, field.key, skill.text[field.start : field.end])
    return Finding(problem, SKILL_FILE, line_at(skill.text, field.start), span, place, about=about, fixes=fixes)


def at_file(path: str, problem: str, *fixes: Fix, case: str = "") -> Finding:
    """A finding about a file's name, type or place, which leaving the file out would also settle."""
    return Finding(problem, path, about=(case, path), fixes=(*fixes, leave_out(path)))


def text_fix(label: str, edit: Callable[[str], str], needs_decision: bool = False) -> Fix:
    return Fix(label, lambda skill: skill.with_text(edit(skill.text)), needs_decision)


def leave_out(path: str) -> Fix:
    return Fix("Leave it out", lambda skill: skill.with_left_out(path), needs_decision=True)


def make_it_fit(limit: "Size") -> Fix:
    from studio.skill.fitter import made_to_fit, propose

    return Fix(
        "Make it fit", partial(made_to_fit, limit=limit), needs_decision=True, proposal=partial(propose, limit=limit)
    )
