"""What an agent did on the way to its answer, and how a caller follows it."""

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

LOAD, READ, RUN = "load_skill", "read_skill_resource", "run_skill_script"
AUTOMATIC = "automatic"
ERROR_PREFIX = "Error:"
"""How Agent Framework marks a tool's result as a failure. It has no other sign, so our tools follow it."""

_WORDS = {
    LOAD: ("Load", "Loaded", "skill_name"),
    READ: ("Read", "Read", "resource_name"),
    RUN: ("Run", "Ran", "script_name"),
}
_THINKING = re.compile(r"^ *<think>.*?(</think>\s*|\Z)", re.DOTALL | re.MULTILINE)


def without_thinking(text: str) -> str:
    """A reply without the thinking that some servers leave in it, even if that has not ended yet."""
    return _THINKING.sub("", text)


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

    @property
    def question(self) -> str:
        return f"{self.action}?"

    @property
    def summary(self) -> str:
        to_do, done, _ = self._words
        if self.succeeded:
            return f"{done} {self.subject}"
        return f"{'Could not' if self.approved else 'Did not'} {to_do.lower()} {self.subject}"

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

    @property
    def files(self) -> dict[str, bytes]:
        return {name: data for step in self.steps for name, data in step.files.items()}

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "steps": [step.as_json() for step in self.steps]}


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
