"""Which files a text names, worked out once for each version of the text."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from studio.package.content import once_per_version
from studio.progress import give_way
from studio.skill.mentions import Mention, outside_code, possible_mentions
from studio.skill.model import SkillFile

_MOST_SHOWN = 200
_PATH_LIKE = re.compile(r"\.\w|[/\\]")
_CHUNK = re.compile(r".{1,100000}\S*", re.DOTALL)
_FOR_PEOPLE = re.compile(
    r"(?:.*/)?(?:readme|licen[cs]e|copying|notice|changelog|authors|contributing|third.party.notices)(?:[._-][\w.-]*)?",
    re.IGNORECASE,
)


class MentionOnLine(NamedTuple):
    """A mention of a file, and the number of its line, counted from 1."""

    mention: Mention
    line: int


def is_for_people(path: str) -> bool:
    """Whether a file is one that no agent has to read, such as a licence."""
    return bool(_FOR_PEOPLE.fullmatch(path))


def paths_named(text: str) -> str:
    """Every word that could be a path or the end of one, in lower case. Far quicker to search than the text."""
    words: set[str] = set()
    for chunk in _CHUNK.findall(text):  # No other thread runs during one split, which takes 40 ms for the longest file.
        give_way()
        words.update(chunk.lower().split())
    return "\n".join(filter(_PATH_LIKE.search, words)).replace("\\", "/").replace("%20", " ")


@once_per_version
def paths_named_in(file: SkillFile) -> str:
    return paths_named(file.read_text() or "")


@lru_cache(maxsize=2)
def possible_mentions_of(text: str) -> tuple[Mention, ...]:
    return tuple(possible_mentions(text))


@once_per_version
def possible_mentions_in(file: SkillFile) -> tuple[Mention, ...]:
    return tuple(possible_mentions(file.read_text() or ""))


@lru_cache(maxsize=1000)
def placed_in(file: SkillFile, found: tuple[Mention, ...]) -> tuple[MentionOnLine, ...]:
    return placed(file.read_text() or "", found)


def placed(text: str, found: Iterable[Mention]) -> tuple[MentionOnLine, ...]:
    """The first mention of each path that is not in a code block, with its line."""
    first: dict[str, MentionOnLine] = {}
    line, counted = 1, 0
    for mention in outside_code(text, (mention for mention in found if mention.path not in first)):
        line, counted = line + text.count("\n", counted, mention.start), mention.start
        first[mention.path] = MentionOnLine(mention, line)
        if len(first) == _MOST_SHOWN:
            break
    return tuple(first.values())
