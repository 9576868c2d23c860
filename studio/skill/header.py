"""Finds the header of a SKILL.md, however it was typed. Judging it is left to the checks."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

from studio.errors import StudioError
from studio.skill.conflicts import marked_conflicts
from studio.skill.fields import Field, read_loosely, read_strictly

STANDARD_KEYS = ("name", "description", "license", "compatibility", "allowed-tools", "metadata")
LONGEST_HEADER = 64_000

# Word turns three hyphens into a dash, and people type more than three.
_ANY_FENCE = r"[ \t\xa0]*(?:-{3,}|-*[–—][-–—]*)[ \t\xa0]*$"
_OPENING = re.compile(
    rf"((?:[ \t\xa0\ufeff]*+(?:#.*|(?><!--(?s:.*?)-->)[ \t]*)?\n)*+)\ufeff*({_ANY_FENCE})\n?", re.MULTILINE
)
_CLOSINGS = [re.compile(r"^---[ \t]*$", re.MULTILINE), re.compile(rf"^{_ANY_FENCE}", re.MULTILINE)]
_WITH_MARKERS = re.compile(r"(?:<{7}.*\n)?---\n(?:.*\n)*?---$", re.MULTILINE)


class Flaw(Enum):
    """Something wrong with a header as a whole."""

    MISSING = auto()
    UNCLOSED = auto()
    TEXT_ABOVE = auto()
    WRONG_FENCE = auto()
    SPACE_AFTER_FENCE = auto()
    NOT_YAML = auto()
    """Hosts refuse it, but its values could be read one at a time."""
    UNREADABLE = auto()


_HARMLESS = {Flaw.SPACE_AFTER_FENCE, Flaw.TEXT_ABOVE}


@dataclass(frozen=True)
class Header:
    """The YAML at the top of a SKILL.md: its fields, its flaws and its place in the text."""

    fields: tuple[Field, ...] = ()
    flaws: frozenset[Flaw] = frozenset()
    opening: int = 0
    """Where the first fence starts. The YAML runs from `start` to `end`, and the second fence to `closed`."""
    start: int = 0
    end: int = 0
    closed: int = 0
    refusal: str = ""
    """A message that names the limit, if the header is past one."""

    @property
    def editable(self) -> bool:
        """Whether the form can edit it without overwriting something that could not be read."""
        return not self.flaws & {Flaw.UNCLOSED, Flaw.UNREADABLE}

    def field(self, key: str) -> Field | None:
        """The field called `key`. `Name` counts as `name`, so that the form shows what the author typed."""
        matches = [field for field in self.fields if field.key.lower() == key.lower()]
        return next((field for field in matches if field.key == key), matches[0] if matches else None)

    def value(self, key: str) -> str:
        return text_of(self.field(key))

    @cached_property
    def metadata(self) -> dict[str, Field]:
        parent = self.field("metadata")
        entries: dict[str, Field] = {}
        for child in parent.children or () if parent else ():
            entries.setdefault(child.key, child)
        return entries


def text_of(field: Field | None) -> str:
    """A field as the form shows it: a list of words is joined by spaces."""
    return (field.value or " ".join(field.items or ())) if field else ""


def read_header(text: str) -> Header:
    header = _find_header(text)
    if "<<<<<<<" not in text[:LONGEST_HEADER]:
        return header
    end = closing.end() if (closing := _WITH_MARKERS.match(text)) else 0
    if not (within := [conflict for conflict in marked_conflicts(text) if conflict.start() < end]):
        return header
    # Git's markers are neither a name nor instructions.
    return Header(flaws=frozenset({Flaw.UNREADABLE}), closed=max(end, within[-1].end() - 1))


def _find_header(text: str) -> Header:
    opening = _OPENING.match(text, 0, LONGEST_HEADER)
    if not opening:
        return Header(flaws=frozenset({Flaw.MISSING}))
    closings = [found for pattern in _CLOSINGS if (found := pattern.search(text, opening.end()))]
    headers = [_read(text[: found.end()], opening.end(1), opening.end(), found.start()) for found in closings[:1]]
    if len(closings) == 2 and closings[1].start() < closings[0].start() and headers[0].flaws - _HARMLESS:
        headers.insert(0, _read(text[: closings[1].end()], opening.end(1), opening.end(), closings[1].start()))
    header = next((header for header in headers if header.editable), headers[0] if headers else None)
    if (opening[1].strip() or opening[2].strip() != "---") and not (header and header.field("name")):
        return Header(flaws=frozenset({Flaw.MISSING}))  # A title and a rule under it, not a header.
    return header or Header(flaws=frozenset({Flaw.UNCLOSED}))


def _read(head: str, opening: int, start: int, end: int) -> Header:
    if end > LONGEST_HEADER:
        refusal = f"The header is longer than {LONGEST_HEADER:,} characters, which is the limit."
        return Header(flaws=frozenset({Flaw.UNREADABLE}), refusal=refusal)
    return _read_within_limit(head, opening, start, end)


@lru_cache(maxsize=256)
def _read_within_limit(head: str, opening: int, start: int, end: int) -> Header:
    """Cached, because typing in the instructions leaves the header as it was."""
    fences = [head[opening:start].removesuffix("\n"), head[end:]]
    flaws = {Flaw.TEXT_ABOVE} if opening else set()
    if any(fence.rstrip(" \t") != "---" for fence in fences):
        flaws.add(Flaw.WRONG_FENCE)
    elif fences != ["---", "---"]:
        flaws.add(Flaw.SPACE_AFTER_FENCE)
    try:
        fields = read_strictly(head, start, end)
        if fields is None:
            flaws.add(Flaw.NOT_YAML)
            fields = read_loosely(head, start, end)
    except StudioError as refusal:
        return Header(flaws=frozenset({Flaw.UNREADABLE}), refusal=str(refusal))
    if fields is None:
        return Header(flaws=frozenset({Flaw.UNREADABLE}))
    return Header(fields, frozenset(flaws), opening, start, end, len(head))


def body_start(text: str, header: Header) -> int:
    """Where the instructions start: after the second fence and its blank line, or at 0 with no readable header."""
    if not header.closed:
        return 0
    return min(header.closed + 1 + text.startswith("\n\n", header.closed), len(text))
