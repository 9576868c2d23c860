"""Working copies in the system's temporary folder, which Windows never empties."""

import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_PREFIX = "skill-studio-process-"
_ABANDONED_AFTER_SECONDS = 24 * 3600  # A process in another container may share the folder, and cannot be seen.


def own_prefix() -> str:
    """The prefix for this process's temporary folders, by which they are found after a crash."""
    return f"{_PREFIX}{os.getpid()}-"


def remove_what_crashes_left(at_once: bool = False) -> None:
    """Removes the folders of processes that have ended. `at_once` is for erasing, which cannot wait a day."""
    import psutil

    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}[0-9]*-*"):
        with suppress(OSError, ValueError, OverflowError):
            owner = int(folder.name.removeprefix(_PREFIX).partition("-")[0])
            is_old = at_once or time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS
            if is_old and not psutil.pid_exists(owner):
                shutil.rmtree(folder)
