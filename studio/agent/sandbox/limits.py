"""What one run of a script may use, and watching a process for the first limit that it passes."""

import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from studio.wording import counted, file_size

POLL_SECONDS = 0.02
_WASM_PAGE = 65_536


@dataclass(frozen=True)
class ScriptLimits:
    seconds: float = 60
    memory_bytes: int = 1_500_000_000
    """Of the whole process, so buffers and files that Python holds in memory count."""
    file_bytes: int = 200_000_000
    """Of the files that it adds."""
    files: int = 2_000
    """The number that it adds. On disk, folders count too."""
    printed_bytes: int = 10_000_000
    shown_characters: int = 20_000

    @property
    def v8_flags(self) -> list[str]:
        pages = self.memory_bytes // _WASM_PAGE
        return [f"--max-old-space-size={self.memory_bytes >> 20}", f"--wasm-max-mem-pages={pages}"]

    @property
    def too_much_memory(self) -> str:
        return f"needed more than {file_size(self.memory_bytes)} of memory"

    def excess_of_output(self, size: int) -> str | None:
        return f"printed more than {file_size(self.printed_bytes)}" if size > self.printed_bytes else None

    def excess_of_files(self, count: int, size: int) -> str | None:
        if count > self.files:
            return f"made more than {counted(self.files, 'file')}"
        return f"wrote more than {file_size(self.file_bytes)} of files" if size > self.file_bytes else None


DEFAULT_LIMITS = ScriptLimits()


@dataclass(frozen=True)
class ProcessResult:
    """How the process that ran a script ended."""

    status: int
    printed: bytes
    reports: str
    """The sandbox's own lines, `started` and `lacks …`, among the engine's errors. Never shown for a script."""
    excess: str | None
    """The limit that was passed, such as "ran for more than 60 seconds"."""


class LimitWatch:
    """Judges a running process's time, memory and output. The time counts from when this is made."""

    def __init__(self, limits: ScriptLimits) -> None:
        self._limits = limits
        self._deadline = time.monotonic() + limits.seconds

    def excess(self, pid: int, printed_bytes: int) -> str | None:
        if time.monotonic() > self._deadline:
            return f"ran for more than {self._limits.seconds:g} seconds"
        with suppress(psutil.Error):
            if psutil.Process(pid).memory_info().rss > self._limits.memory_bytes:
                return self._limits.too_much_memory
        return self._limits.excess_of_output(printed_bytes)
