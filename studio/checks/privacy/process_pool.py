"""Scans files in other processes. The standard pools cannot both stop work under way and outlive a crash."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from studio.checks.privacy.scanner import Scan, scan_file
from studio.errors import StudioError
from studio.progress import Progress
from studio.skill.model import SkillFile

_PROCESS_GONE = (EOFError, OSError)


@dataclass
class _Scanner:
    process: BaseProcess
    pipe: Connection
    file: SkillFile | None = None
    """The file in hand. None until the process has said that it is ready."""


def scans_by_processes(
    files: Sequence[SkillFile], count: int, progress: Progress
) -> Generator[tuple[SkillFile, Scan], None, None]:
    """Each file's scan, as it is ready. Where a process fails to start or ends early, some files are missing."""
    waiting, done = deque(files), 0
    busy: list[_Scanner] = []
    with ExitStack() as ending:
        for _ in files[:count]:
            with suppress(OSError):
                busy.append(_started(ending))
        while busy and done < len(files):
            progress(f"Looking inside {(busy[-1].file or files[0]).path}", done, len(files))
            ready = wait([scanner.pipe for scanner in busy], timeout=0.1)
            # On Windows, a process that ends as it starts leaves its pipe open.
            busy = [scanner for scanner in busy if scanner.process.is_alive()]
            for scanner in [scanner for scanner in busy if scanner.pipe in ready]:
                busy.remove(scanner)
                with suppress(StudioError, *_PROCESS_GONE):
                    scan = scanner.pipe.recv()
                    if scanner.file:
                        done += 1
                        yield scanner.file, scan
                    if waiting:
                        scanner.file = waiting.popleft()
                        scanner.pipe.send((scanner.file.path, scanner.file.read()))  # Only here is a change seen.
                        busy.append(scanner)


def _started(ending: ExitStack) -> _Scanner:
    spawning = multiprocessing.get_context("spawn")  # A fork would inherit the locks that other threads hold.
    ours, theirs = spawning.Pipe()
    ending.enter_context(ours)
    process = spawning.Process(target=_scan_what_comes, args=(theirs,), daemon=True)
    with theirs:
        process.start()
    ending.callback(process.join)
    ending.callback(process.kill)
    return _Scanner(process, ours)


def _scan_what_comes(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    with suppress(Exception):  # The parent has gone, or will meet the same error when it scans the file itself.
        pipe.send(None)
        while True:
            pipe.send(scan_file(*pipe.recv()))
