"""Does one job in a Deno that has no permission but for the given folders, and stops it at a limit."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import psutil

from studio.agent.sandbox import deno
from studio.agent.sandbox.limits import ScriptLimits
from studio.wording import counted, file_size

_POLL_SECONDS = 0.02
_WASM_PAGE = 65_536
_RESTRICTIONS = ("--no-remote", "--no-npm", "--cached-only", "--no-prompt", "--ignore-env", "--deny-import")
_AS_NODE = ("--unstable-detect-cjs", "--unstable-sloppy-imports", f"--import-map={deno.PROGRAMS / 'imports.json'}")


@dataclass(frozen=True)
class ProcessResult:
    status: int
    printed: bytes
    reports: str
    """Deno's standard error. Never show it for a script: it can quote files outside the sandbox."""
    excess: str | None
    """The limit that was passed, such as "ran for more than 60 seconds"."""


def confined(
    job: Mapping[str, object],
    private: Path,
    writable: Sequence[Path],
    readable: Sequence[Path],
    limits: ScriptLimits,
    pulse: Callable[[], None],
) -> ProcessResult:
    """Work starts in the first of `writable`. `pulse` is called often, and may raise to stop the work."""
    arguments = _arguments(private, writable, readable, limits)
    watch = _Watch(private, limits)
    with ThreadPoolExecutor(3) as pipes, deno.running(arguments, private, writable[0]) as process:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        pipes.submit(_send, process.stdin, json.dumps(job).encode())
        printed = pipes.submit(process.stdout.read, limits.printed_bytes + 1)
        reports = pipes.submit(process.stderr.read, limits.printed_bytes + 1)
        excess = None
        try:
            while not excess and not _ends_soon(process):
                pulse()
                overflowing = any(p.done() and len(p.result()) > limits.printed_bytes for p in (printed, reports))
                excess = too_much_output(limits) if overflowing else watch.excess_of(process.pid)
        finally:
            process.kill()
        said = reports.result().decode(errors="replace")
        if process.wait() and "out of memory" in said:
            excess = too_much_memory(limits)
        if len(printed.result()) > limits.printed_bytes:
            excess = too_much_output(limits)
        return ProcessResult(process.returncode, printed.result(), said, excess or watch.excess_on_disk())


def _arguments(private: Path, writable: Sequence[Path], readable: Sequence[Path], limits: ScriptLimits) -> list[str]:
    # In a file, because on the command line a comma in a folder's name would make two permissions of one.
    permissions = {"read": [deno.PROGRAMS, *writable, *readable], "write": writable}
    settings = private / "deno.json"
    settings.write_text(json.dumps({"permissions": {"job": permissions}}, default=str))
    (private / "package.json").write_text("{}")  # Ends Node's search for one in the folders above.
    heap = f"--max-old-space-size={limits.memory_bytes >> 20},--wasm-max-mem-pages={limits.memory_bytes // _WASM_PAGE}"
    chosen = (f"--config={settings}", "--permission-set=job", f"--v8-flags={heap}", "--no-lock", "--no-code-cache")
    return ["run", *chosen, *_RESTRICTIONS, *_AS_NODE, str(deno.PROGRAMS / "start.mjs")]


def too_much_memory(limits: ScriptLimits) -> str:
    return f"needed more than {file_size(limits.memory_bytes)} of memory"


def too_much_output(limits: ScriptLimits) -> str:
    return f"printed more than {file_size(limits.printed_bytes)}"


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)


def _ends_soon(process: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(_POLL_SECONDS)
    return process.returncode is not None


def entries(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Everything below `folder`, which may be changing. Links are not followed."""
    waiting = [str(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as listing:
            for entry in listing:
                with suppress(OSError):
                    yield entry.path, os.lstat(entry.path)  # On Windows a listing has stale sizes for open files.
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)


class _Watch:
    def __init__(self, folder: Path, limits: ScriptLimits) -> None:
        self._folder = folder
        self._limits = limits
        self._deadline = time.monotonic() + limits.seconds
        self._files_before, self._bytes_before = self._on_disk()
        self._too_large = f"wrote more than {file_size(limits.file_bytes)} of files"

    def _on_disk(self) -> tuple[int, int]:
        sizes = [facts.st_size for _, facts in entries(self._folder)]
        return len(sizes), sum(sizes)

    def excess_of(self, pid: int) -> str | None:
        if time.monotonic() > self._deadline:
            return f"ran for more than {self._limits.seconds:g} seconds"
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            if process.memory_info().rss > self._limits.memory_bytes:
                return too_much_memory(self._limits)
            # A file that is deleted while open fills the disk unseen. macOS does not count a process's writes.
            written = process.io_counters().write_bytes if hasattr(process, "io_counters") else 0
            if written > self._bytes_before + 4 * self._limits.file_bytes:
                return self._too_large
        return self.excess_on_disk()

    def excess_on_disk(self) -> str | None:
        files, size = self._on_disk()
        if files - self._files_before > self._limits.files:
            return f"made more than {counted(self._limits.files, 'file')}"
        return self._too_large if size - self._bytes_before > self._limits.file_bytes else None
