"""Scans files in other processes. The standard pools cannot both stop work under way and outlive a crash."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait

from studio.checks.privacy.scanning import Scan, scan_file
from studio.progress import Progress
from studio.skill.model import SkillFile

_PROCESS_GONE = (EOFError, OSError)


def scans_by_processes(
    files: Sequence[SkillFile], count: int, progress: Progress
) -> Generator[tuple[SkillFile, Scan], None, None]:
    """As each is ready. Where a process fails to start or ends early, some of the files are missing."""
    waiting, done = deque(files), 0
    busy: dict[Connection, SkillFile] = {}

    def give_next_to(pipe: Connection) -> None:
        if waiting:
            pipe.send(file := waiting.popleft())
            busy[pipe] = file

    with ExitStack() as ending:
        for _ in files[:count]:
            with suppress(*_PROCESS_GONE):
                give_next_to(_started(ending))
        while busy:
            progress(f"Looking inside {next(reversed(busy.values())).path}", done, len(files))
            ready = wait(list(busy), timeout=0.1)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                file, done = busy.pop(pipe), done + 1
                with suppress(*_PROCESS_GONE):
                    yield file, pipe.recv()
                    give_next_to(pipe)


def _started(ending: ExitStack) -> Connection:
    spawning = multiprocessing.get_context("spawn")  # A fork would inherit the locks that other threads hold.
    ours, theirs = spawning.Pipe()
    ending.enter_context(ours)
    process = spawning.Process(target=_scan_what_comes, args=(theirs,), daemon=True)
    with theirs:
        process.start()
    ending.callback(process.join)
    ending.callback(process.kill)
    return ours


def _scan_what_comes(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    with suppress(Exception):  # The parent has gone, or will meet the same error when it scans the file itself.
        while True:
            file = pipe.recv()
            pipe.send(scan_file(file.path, file.read()))
