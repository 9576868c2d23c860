"""Scanning large files is the one slow part of a first check. Done ahead, it shows progress and can be stopped."""

import math
import os
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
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
_ONE_TEAM = Lock()  # The window checks on several threads, and they often want the same files.


@dataclass
class _Kept:
    scan: Scan | None = None


@once_per_version
def _kept(file: SkillFile) -> _Kept:
    return _Kept()


def scan_of(file: SkillFile) -> Scan:
    kept = _kept(file)
    kept.scan = kept.scan or scan_file(file.path, file.read())
    return kept.scan


def scan_ahead(files: Iterable[SkillFile], progress: Progress) -> None:
    """A file that cannot be read is passed over, for the check to report."""
    efforts = {}
    for file in _unscanned(files):
        progress(f"Opening {file.path}", 0, 0)
        with suppress(StudioError):
            efforts[file] = effort(file.read())
    if sum(efforts.values()) >= WORTH_A_PROCESS:
        while not _ONE_TEAM.acquire(timeout=0.1):
            progress("Looking inside large files", 0, 0)
        try:
            _scan_apart({file: efforts[file] for file in _unscanned(efforts)}, progress)
        finally:
            _ONE_TEAM.release()
    for done, file in enumerate(left := _unscanned(efforts)):
        progress(f"Looking inside {file.path}", done, len(left))
        with suppress(StudioError):
            scan_of(file)


def _unscanned(files: Iterable[SkillFile]) -> list[SkillFile]:
    return [file for file in files if file.size > _QUICK_FILE_BYTES and not _kept(file).scan]


def _scan_apart(efforts: dict[SkillFile, int], progress: Progress) -> None:
    """Other processes use every core, leave this one free for typing, and can be stopped in the middle of a file."""
    from studio.checks.privacy.process_pool import scans_by_processes

    longest_first = sorted(efforts, key=efforts.__getitem__, reverse=True)
    count = min(math.ceil(2 * sum(efforts.values()) / WORTH_A_PROCESS), os.cpu_count() or 1, _MOST_PROCESSES)
    with closing(scans_by_processes(longest_first, count, progress)) as scans:
        for file, scan in scans:
            _kept(file).scan = scan
