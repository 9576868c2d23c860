"""What an agent did on the way to its answer, and how a caller follows it."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from studio.passages.cutting import SkillPassage

LOAD, READ, RUN = "load_skill", "read_skill_resource", "run_skill_script"
AUTOMATIC = "automatic"
ERROR_PREFIX = "Error:"
"""How Agent Framework marks a tool's result as a failure. It has no other sign, so our tools follow it."""

_WORDS = {
    LOAD: ("Load", "Loaded", "skill_name"),
    READ: ("Read", "Read", "resource_name"),
    RUN: ("Run", "Ran", "script_name"),
}
_OPENING, _CLOSING = "<think>", "</think>"


def without_thinking(text: str) -> str:
    """A reply without the thinking that some servers leave in it, even if that has not ended yet."""
    thoughts = ThinkingFilter()
    return thoughts.visible(text) + thoughts.rest


class ThinkingFilter:
    """`without_thinking` for a reply that comes in pieces."""

    def __init__(self) -> None:
        self.thinking = False
        self._held = ""
        self._at_line_start = self._skips_space = True

    def visible(self, piece: str) -> str:
        """What can be shown now. The start of a line is held back for as long as it might open a thought."""
        text, self._held, shown = self._held + piece, "", ""
        while text := text.lstrip() if self._skips_space else text:
            self._skips_space = False
            if self.thinking:
                thought, closed, text = text.partition(_CLOSING)
                self._held = "" if closed else thought[-len(_CLOSING) :]
                self.thinking, self._skips_space = not closed, bool(closed)
            elif self._at_line_start and text.lstrip(" ").startswith(_OPENING):
                self.thinking = True
            elif self._at_line_start and _OPENING.startswith(text.lstrip(" ")):
                self._held, text = text, ""
            else:
                line, ending, text = text.partition("\n")
                shown, self._at_line_start = shown + line + ending, bool(ending)
        return shown

    @property
    def rest(self) -> str:
        """What was still held back when the reply ended."""
        return "" if self.thinking else self._held


@dataclass(frozen=True)
class Step:
    """One call of a tool: to load a skill, read one of its files, or run one of its scripts."""

    tool: str
    arguments: dict[str, Any]
    approved: bool = True
    result: str = ""
    decided_by: str = AUTOMATIC
    seconds: float = 0
    """From the sending of the message to the end of this step."""
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What a script made."""
    part: str = ""
    """How much of a long text the model was given, such as "2 rows". Empty if it got all of it."""

    @property
    def succeeded(self) -> bool:
        return self.approved and not self.result.startswith(ERROR_PREFIX)

    @property
    def skill(self) -> str:
        """The skill's name, in lower case because the provider ignores case."""
        return str(self.arguments.get("skill_name", "")).lower()

    @property
    def subject(self) -> str:
        """The name of the skill, file or script that the step is about."""
        return str(self.arguments.get(self._words[2], self.tool))

    @property
    def action(self) -> str:
        """The step as a command, such as "Run total.py"."""
        return f"{self._words[0]} {self.subject}"

    def question_on(self, subject: str) -> str:
        return f"{self._words[0]} {subject}?"

    @property
    def summary(self) -> str:
        return self.summary_of(self.subject)

    def summary_of(self, subject: str) -> str:
        """What came of the step, with its subject under another name."""
        to_do, done, _ = self._words
        if self.succeeded:
            return f"{done} {self.part} of {subject}" if self.part else f"{done} {subject}"
        return f"{'Could not' if self.approved else 'Did not'} {to_do.lower()} {subject}"

    @property
    def _words(self) -> tuple[str, str, str]:
        return _WORDS.get(self.tool, ("Use", "Used", ""))

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "files": list(self.files)}


@dataclass(frozen=True)
class Approval:
    """A step that waits for a yes or no."""

    step: Step
    source: str | None = None
    """The script's text, exactly as it would run."""
    obstacle: str | None = None
    """Why the script cannot be tried here, even if it is approved."""
    download: str | None = None
    """What the app would fetch first, as a sentence for whoever is asked."""
    arguments: tuple[str, ...] = ()
    """The command line that the script would get."""


@dataclass(frozen=True)
class AnswerEvidence:
    """What the skills' text says of an answer."""

    skills: tuple[str, ...] = ()
    """Those that the model had loaded, for this message or an earlier one."""
    sources: tuple["SkillPassage", ...] = ()
    unsupported: tuple[str, ...] = ()
    """Figures that are in no source, no message or attachment, and no script's output."""
    missed: "SkillPassage | None" = None
    """Where the answer seems to lie, if that is in a skill that was not loaded."""

    def as_json(self) -> dict[str, Any]:
        sources, missed = [passage.as_json() for passage in self.sources], self.missed and self.missed.skill
        return {"sources": sources, "unsupported": list(self.unsupported), "missed": missed}


@dataclass(frozen=True)
class Reply:
    answer: str
    steps: tuple[Step, ...]
    notes: tuple[str, ...] = ()
    """What the author should know about this answer, such as a skill that the agent did not have."""
    guided: bool = False
    seconds: float = 0
    tokens_in: int = 0
    tokens_out: int = 0
    """The model's own counts over all its requests, or 0 if it gives none."""
    evidence: AnswerEvidence = AnswerEvidence()

    @property
    def files(self) -> dict[str, bytes]:
        return {name: data for step in self.steps for name, data in step.files.items()}

    def as_json(self) -> dict[str, Any]:
        """Without the evidence, which quotes files that the run itself may not have read."""
        fields = {name: value for name, value in vars(self).items() if name != "evidence"}
        return fields | {"steps": [step.as_json() for step in self.steps]}


async def _refuse(approval: Approval) -> bool:
    return False


@dataclass(frozen=True)
class Listener:
    """Callbacks that follow a message while it is answered. They are called on the chat's event loop."""

    on_text: Callable[[str], None] = lambda text: None
    on_step: Callable[[Step], None] = lambda step: None
    on_status: Callable[[str], None] = lambda doing: None
    approve: Callable[[Approval], Awaitable[bool]] = _refuse
    approver: str = "author"
    """Who answers `approve`, for the chat log."""
