"""Tells a file that is damaged from a fault in our own reading of it."""

from traceback import walk_tb

_REFUSING_LIBRARIES = {"zipfile", "zlib", "lxml", "olefile", "pypdf", "pypdfium2"}
_RAISING_ANYTHING = {"zipfile", "olefile", "pypdf"}
"""On bad bytes these also raise Python's own exceptions, such as `ValueError`."""


class DamagedError(Exception):
    """A reader has found that a file is not what its name says."""


def is_damage(error: Exception) -> bool:
    """Whether a reader or a format's library has refused the file's bytes."""
    if isinstance(error, DamagedError) or type(error).__module__.partition(".")[0] in _REFUSING_LIBRARIES:
        return True
    modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
    return any(module.partition(".")[0] in _RAISING_ANYTHING for module in modules)
