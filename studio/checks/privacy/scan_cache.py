"""Keeps each file's privacy scan, and scans large files ahead of a check, with progress and a way to stop.

A scan is also cached on disk, but only if the whole file was read and no private text was found in it.
"""

import math
import os
from collections import deque
from collections.abc import Iterable
from contextlib import closing, suppress
from threading import Lock

from studio.checks.privacy.scanner import Scan, scan_file
from studio.documents.inspector import effort
from studio.documents.model.hidden import HiddenContent, HiddenKind
from studio.errors import StudioError
from studio.package.content import once_per_version
from studio.progress import Progress
from studio.skill.model import SkillFile
from studio.store.cache import cache_key, keep, recall

WORTH_A_PROCESS = 10_000_000
"""The `effort` that takes several times as long as starting one."""

_QUICK_FILE_BYTES = 20_000
_NEVER_QUICK = ("docx", "xlsx", "pptx", "pdf")  # Their readers are slow to load.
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
    files, keys = _unscanned(files), {}
    for file in (file for file in files if not isinstance(file.source, bytes)):  # An unsaved one changes at each key.
        progress(f"Opening {file.path}", 0, 0)
        with suppress(StudioError):
            keys[file] = cache_key("scan", file.digest, file.path.rpartition(".")[1:])
    known = recall(keys.values(), Scan, HiddenContent, HiddenKind)
    for file in (file for file in keys if keys[file] in known):
        _slot(file).scan = known[keys[file]]
    try:
        _scan(files, progress)
    finally:  # Cancelling keeps what was done.
        keep({key: _slot(file).scan for file, key in keys.items() if key not in known and may_be_stored(file)})


def may_be_stored(file: SkillFile) -> bool:
    scan = _slot(file).scan
    return bool(scan and not (scan.matches or scan.unread or scan.protection) and file.is_still_on_disk())


def _scan(files: Iterable[SkillFile], progress: Progress) -> None:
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
    return [f for f in files if (f.size > _QUICK_FILE_BYTES or f.suffix in _NEVER_QUICK) and not _slot(f).scan]


def _scan_in_processes(efforts: dict[SkillFile, int], progress: Progress) -> None:
    """Scans in other processes, which use every core, leave this one free, and can be stopped within a file."""
    from studio.checks.process_pool import results_by_processes

    longest_first = sorted(efforts, key=efforts.__getitem__, reverse=True)
    count = min(math.ceil(2 * sum(efforts.values()) / WORTH_A_PROCESS), os.cpu_count() or 1, _MOST_PROCESSES)
    left = dict.fromkeys(longest_first)

    def meanwhile() -> float:
        progress(f"Looking inside {next(iter(left)).path}", len(efforts) - len(left), len(efforts))
        return 0.1

    def arguments_for(file: SkillFile) -> tuple[str, bytes]:
        return file.path, file.read()  # Only here is a change seen.

    with closing(results_by_processes(scan_file, deque(left), arguments_for, count, meanwhile)) as scans:
        for file, scan in scans:
            _slot(file).scan = scan
            del left[file]
