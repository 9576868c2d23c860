"""Words what happened to a script, for the model and the author alike."""

import re
from collections.abc import Mapping, Sequence

from studio.agent.sandbox.limits import ProcessResult, ScriptLimits
from studio.wording import counted, file_size, listed

_NO_START = "The part of Skill Studio that runs scripts did not start. The page “Scripts” in Help says what to check."
_REASONS = {
    "network": "It uses the network, and scripts have none.",
    "programs": "It starts another program, which the test chat does not allow.",
    "files": "It uses a file outside the skill, and scripts see only the skill and the files attached to the chat.",
    "threads": "It starts a thread, which the test chat does not allow.",
    "unchecked": "It makes up code as it runs, in a way that the test chat does not allow.",
}
_LACK = re.compile(rf"^lacks (?:package ([\w@./-]{{1,80}})|(memory|{'|'.join(_REASONS)}))$", re.MULTILINE)


def cannot_be_tried(reason: str) -> str:
    return f"This script cannot be tried here. {reason}"


def lacking(packages: Sequence[str]) -> str:
    return f"It needs {listed(packages)}, which the test chat does not have."


def printed_text(outcome: ProcessResult, limits: ScriptLimits) -> str:
    """What the script printed. A long text loses its middle."""
    text = outcome.printed.decode(errors="replace")
    if len(text) <= limits.shown_characters:
        return text.rstrip("\r\n")
    half = limits.shown_characters // 2
    gap = f"[{counted(len(text) - 2 * half, 'character')} left out]"
    return "\n".join([text[:half], gap, text[-half:].rstrip("\r\n")])


def failure(outcome: ProcessResult, not_fetched: Mapping[str, str], limits: ScriptLimits) -> str | None:
    if outcome.status and "started" not in outcome.reports.splitlines():
        return cannot_be_tried(_NO_START)
    lack = _LACK.search(outcome.reports) if outcome.status else None
    if outcome.excess or (lack and lack[2] == "memory"):
        return f"The script was stopped because it {outcome.excess or limits.too_much_memory}."
    if lack:
        return cannot_be_tried(_REASONS.get(lack[2]) or not_fetched.get(lack[1]) or lacking([lack[1]]))
    return f"The script failed with exit status {outcome.status}." if outcome.status else None


def files_note(files: Mapping[str, bytes]) -> str | None:
    described = [f"{name} ({file_size(len(data))})" for name, data in files.items()]
    return f"Files made or changed, which the user can save: {listed(described, most=20)}." if files else None
