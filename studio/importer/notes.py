"""What an import tells the author."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Note:
    """One remark about an import, such as a file that was left out."""

    kind: str
    """A stable word for programs, such as `left-out` or `tracked-change`."""
    message: str


def left_out(path: str, reason: str) -> Note:
    return Note("left-out", f"Left out {path}: {reason}.")
