"""Numbers and lists as they appear in messages."""

from collections.abc import Sequence
from pathlib import Path


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def file_size(size: int) -> str:
    """A size in decimal units, as the hosts state their limits."""
    if size < 999_500:
        return f"{max(round(size / 1000), min(size, 1))} KB"
    unit, scale = ("MB", 1e6) if size < 999_950_000 else ("GB", 1e9)
    return f"{size / scale:,.1f}".removesuffix(".0") + f" {unit}"


def listed(names: Sequence[str], most: int = 4) -> str:
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def listed_titles(titles: Sequence[str], most: int = 4) -> str:
    """In quotation marks if one would otherwise read as several."""
    is_unclear = titles[1:] and any("," in title or " and " in title for title in titles)
    return listed([f"“{title}”" if is_unclear else title for title in titles], most)


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def over_by(size: int, limit: int) -> str:
    """A size that is past a limit, exact where rounding would make the two look equal."""
    return f"{size:,} bytes" if file_size(size) == file_size(limit) else file_size(size)


def first_few(lines: Sequence[str], most: int) -> list[str]:
    """The first lines of a list, and how many more there are."""
    return [*lines[:most], f"and {len(lines) - most:,} more"] if len(lines) > most else list(lines)


def folder_trail(folder: Path) -> str:
    """A folder as a file manager shows it, from the home folder down: `Documents › Skill Studio › Exports`."""
    names = (folder.relative_to(Path.home()) if Path.home() in folder.parents else folder).parts
    names = tuple(filter(None, (name.strip("\\/") for name in names))) or names
    return " › ".join(shortened(name, 40) for name in ((names[0], "…", *names[-2:]) if names[4:] else names))
