"""Which sources' paths are safe to look at.

Windows signs in to any network share that a path names, so a stranger's record must not choose one.
"""

from pathlib import Path, PureWindowsPath

from studio.store.preferences import Preferences


def may_look_at(path: str) -> bool:
    """Whether a path is local, or on a share that the author chose. A relative one came from another computer."""
    share = _share_of(path)
    return Path(path).is_absolute() and (not share or share in _known_shares())


def note_as_chosen(path: Path) -> None:
    """Remembers that the author picked a file on this share, so that it may be watched."""
    if (share := _share_of(str(path))) and share not in (known := _known_shares()):
        Preferences().set(shares=[*known, share])


def _share_of(path: str) -> str:
    drive = PureWindowsPath(path).drive.lower()
    return drive if drive.startswith("\\\\") else ""


def _known_shares() -> list[str]:
    return Preferences().get("shares", list[str]())
