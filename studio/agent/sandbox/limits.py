"""What one run of a script may use."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ScriptLimits:
    seconds: float = 60
    memory_bytes: int = 1_500_000_000
    """Of the whole process, so buffers and files that Python holds in memory count."""
    file_bytes: int = 200_000_000
    """Added to the disk."""
    files: int = 2_000
    """Added to the disk, folders included."""
    printed_bytes: int = 10_000_000
    shown_characters: int = 20_000


DEFAULT_LIMITS = ScriptLimits()
