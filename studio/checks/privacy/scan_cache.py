"""Keeps each file's privacy scan, and scans large files ahead of a check, with progress and a way to stop."""

import math
import os
from collections.abc import Iterable
from contextlib import closing, suppress
from threading import Lock

from studio.checks.privacy.scanner import Scan, scan_file
from studio.documents.inspector import effort
from studio.errors import StudioError
from studio.package.content import once_per_version
from studio.progress import Progress
from studio.skill.model import SkillFile

WORTH_A_PROCESS = 10_000_000
"""The `effort` that takes several times as long as starting one."""

_QUICK_FILE_BYTES = 20_000
_MOST_PROCESSES = 8
_POOL_LOCK = Lock()  # The window checks on several threads, and they often want the same files.


class _Slot:
    scan: Scan | None = None


@once_per_version
def _slot(file: SkillFile) -> _Slot:
    return _Slot()


def scan_of(file: SkillFile) -> Scan:
    slot = _slot(file)
    slot.scan = slot.scan or scan_file(file.path, file.read())
    return slot.scan


def scan_ahead(files: Iterable[SkillFile], progress: Progress) -> None:
    """Scans the large files now. One that cannot be read is passed over, for the check to report."""
    efforts = {}
    for file in _unscanned(files):
        progress(f"Opening {file.path}", 0, 0)
        with suppress(StudioError):
            efforts[file] = effort(file.read())
    if sum(efforts.values()) >= WORTH_A_PROCESS:
        while not _POOL_LOCK.acquire(timeout=0.1):
            progress("Looking inside large files", 0, 0)
        try:
            _scan_in_processes({file: efforts[file] for file in _unscanned(efforts)}, progress)
        finally:
            _POOL_LOCK.release()
    for done, file in enumerate(left := _unscanned(efforts)):
        progress(f"Looking inside {file.path}", done, len(left))
        with suppress(StudioError):
            scan_of(file)


def _unscanned(files: Iterable[SkillFile]) -> list[SkillFile]:
    return [file for file in files if file.size > _QUICK_FILE_BYTES and not _slot(file).scan]


def _scan_in_processes(efforts: dict[SkillFile, int], progress: Progress) -> None:
    """Scans in other processes, which use every core, leave this one free, and can be stopped within a file."""
    from studio.checks.privacy.process_pool import scans_by_processes

    longest_first = sorted(efforts, key=efforts.__getitem__, reverse=True)
    count = min(math.ceil(2 * sum(efforts.values()) / WORTH_A_PROCESS), os.cpu_count() or 1, _MOST_PROCESSES)
    with closing(scans_by_processes(longest_first, count, progress)) as scans:
        for file, scan in scans:
            _slot(file).scan = scan
