"""Confinement by Linux's Landlock: the kernel refuses a process every file outside the folders that it is given."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

# From linux/landlock.h and linux/prctl.h. The calls have these numbers on every processor that the app runs on.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_NO_NEW_PRIVILEGES = 38
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER = 1, 2, 4, 8
_RIGHTS_IN_VERSION = {1: 13, 2: 14}
_RIGHTS_IN_LATER_VERSIONS = 15


@cache
def version() -> int:
    """0 on another system, before Linux 5.13, or where Landlock is switched off."""
    with suppress(OSError):
        return _call(_CREATE_RULESET, 0, 0, _ASK_VERSION) if sys.platform == "linux" else 0
    return 0


def confine_thread(readable: Iterable[Path], writable: Iterable[Path]) -> None:
    """For good, and for every process that this thread then starts. A path that does not exist is passed over."""
    if sys.platform != "linux":
        raise OSError("Only Linux has Landlock")
    everything = (1 << _RIGHTS_IN_VERSION.get(version(), _RIGHTS_IN_LATER_VERSIONS)) - 1
    ruleset = _call(_CREATE_RULESET, struct.pack("=Q", everything), 8, 0)
    try:
        for paths, rights in ((readable, _EXECUTE | _READ_FILE | _READ_FOLDER), (writable, everything)):
            for path in filter(Path.exists, paths):
                allowed = rights if path.is_dir() else rights & (_EXECUTE | _WRITE_FILE | _READ_FILE)
                handle = os.open(path, os.O_PATH)
                try:
                    _call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", allowed, handle), 0)
                finally:
                    os.close(handle)
        ctypes.CDLL(None).prctl(*map(ctypes.c_ulong, (_NO_NEW_PRIVILEGES, 1, 0, 0, 0)))
        _call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _call(*arguments: int | bytes) -> int:
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    if (result := int(ctypes.CDLL(None, use_errno=True).syscall(*words))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
