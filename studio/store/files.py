"""Writes that leave either the old content or the new, never a part."""

import errno
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

TEMPORARY_PREFIX = ".skill-studio-tmp-"
_ABANDONED_AFTER_SECONDS = 3600
_AT_FDCWD, _RENAME_EXCHANGE = -100, 2
_PAUSES_FOR_A_LOCK = (0.01, 0.03, 0.1, 0.3, 0.6) if os.name == "nt" else ()


def temporary_path(folder: Path) -> Path:
    return folder / f"{TEMPORARY_PREFIX}{os.urandom(6).hex()}"


def write_file(path: Path, data: bytes) -> None:
    """Replace `path` by way of a temporary file, fsync and rename."""
    exists = path.exists()
    if exists and not os.access(path, os.W_OK):  # A rename would get past the read-only mark.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_path(path.parent)
    try:
        with temporary.open("xb") as file:
            if exists:
                shutil.copymode(path, temporary)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _patiently(os.replace, temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    _sync_folder(path.parent)


def _patiently(move: Callable[[Path, Path], None], source: Path, goal: Path) -> None:
    """Windows refuses while a virus scanner, the search index or OneDrive is reading what was just written."""
    for pause in _PAUSES_FOR_A_LOCK:
        with suppress(PermissionError):
            return move(source, goal)
        time.sleep(pause)
    return move(source, goal)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network drives cannot sync a folder.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def remove_abandoned_files(folder: Path) -> None:
    """Delete temporary files and folders that a killed process left. Recent ones may belong to a running copy."""
    for path in folder.glob(f"{TEMPORARY_PREFIX}*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                (shutil.rmtree if path.is_dir() else os.unlink)(path)


def is_taken(path: Path, by_other_than: Path) -> bool:
    """Whether something other than `by_other_than` is at `path`, which on a case-blind disk may be one file."""
    return os.path.lexists(path) and not (path.exists() and by_other_than.exists() and path.samefile(by_other_than))


def rename(old: Path, new: Path) -> None:
    if is_taken(new, by_other_than=old):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(new))
    _patiently(os.rename, old, new)


@contextmanager
def scratch_folder(destination: Path) -> Iterator[Path]:
    """A folder on the same disk as `destination` to build in. Folders made only for it go if they stay empty."""
    created = [folder for folder in (destination, *destination.parents) if not folder.exists()]
    scratch = temporary_path(destination)
    try:
        scratch.mkdir(parents=True)
        remove_abandoned_files(destination)
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        _remove_empty(created)


def swap_in(scratch: Path, destination: Path, moves: Iterable[tuple[str, str]]) -> None:
    """Make each move from a path in `scratch` to one in `destination`, in order. If `scratch` lacks it, remove that.

    After an error all are undone. After a kill each is whole, either old or new. Only where the system cannot exchange
    two folders is there an instant at which one is missing.
    """
    replaced = temporary_path(destination)
    replaced.mkdir()
    undo: list[Callable[[], object]] = []
    created: list[Path] = []

    def move(source: Path, goal: Path) -> None:
        if os.path.lexists(source):
            created[:0] = [folder for folder in goal.parents if not folder.exists()]
            goal.parent.mkdir(parents=True, exist_ok=True)
            _patiently(os.rename, source, goal)
            undo.append(partial(_patiently, os.rename, goal, source))

    try:
        for number, (built, path) in enumerate(moves):
            new, there, kept = scratch / built, destination / path, replaced / str(number)
            if new.is_file() and there.is_file():
                shutil.copy2(there, kept, follow_symlinks=False)
                _patiently(os.replace, new, there)
                undo.append(partial(_patiently, os.replace, kept, there))
            elif _exchanged(new, there):
                undo.append(partial(_exchanged, new, there))
            else:
                move(there, kept)
                move(new, there)
    except BaseException:
        for step in reversed(undo):
            step()
        _remove_empty(created)
        shutil.rmtree(replaced, ignore_errors=True)
        raise
    shutil.rmtree(replaced, ignore_errors=True)


def _exchanged(one: Path, other: Path) -> bool:
    """Swaps two folders in one step, if both are there and the system can: see renameat2(2)."""
    import ctypes  # Only an export needs it.

    exchange = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    return bool(exchange and exchange(_AT_FDCWD, bytes(one), _AT_FDCWD, bytes(other), _RENAME_EXCHANGE) == 0)


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()
