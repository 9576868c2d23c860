"""The one exception whose text is meant for the author."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

UNTRUSTED_CERTIFICATE = "This computer does not trust the certificate of {host}. Ask IT to install your company’s."
_IN_USE = "it is open in another program, such as Word or OneDrive. Close it there and try again"
_WINDOWS_SHARING_ERRORS = {32, 33}
_CAUSES = {
    errno.ENOSPC: "the disk is full. Free some space and try again",
    errno.EDQUOT: "your share of the disk is full. Free some space and try again",
    errno.EROFS: "the disk is read-only",
    errno.EACCES: "it is read-only, or another program has locked it",
    errno.EPERM: "it is read-only, or another program has locked it",
    errno.EBUSY: _IN_USE,
    errno.ENOENT: "it has been moved or deleted",
    errno.ENAMETOOLONG: "the name is too long",
    errno.ENOTDIR: "a file is in the place where a folder is needed",
    errno.EEXIST: "something with that name is already there",
    errno.EISDIR: "a folder with that name is already there",
}


class StudioError(Exception):
    """A failure whose message says in plain words what happened and what to do."""


def causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def cause_of(error: OSError) -> str:
    if getattr(error, "winerror", None) in _WINDOWS_SHARING_ERRORS:
        return _IN_USE
    return _CAUSES.get(error.errno or 0, error.strerror or str(error))


@contextmanager
def explained(action: str) -> Iterator[None]:
    """Turn a failure of the disk into "Could not ACTION: cause"."""
    try:
        yield
    except OSError as error:
        raise StudioError(f"Could not {action}: {cause_of(error)}.") from error
