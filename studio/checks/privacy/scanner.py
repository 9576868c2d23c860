"""Runs the finders of private content over a text or a file."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from studio.checks.privacy.invisible import find_invisible
from studio.checks.privacy.matches import PrivateMatch, SearchableText
from studio.checks.privacy.numbers import find_numbers
from studio.checks.privacy.pay import find_pay_tables
from studio.checks.privacy.secrets import find_secrets
from studio.checks.privacy.tables import without_tags
from studio.documents.encryption import protection
from studio.documents.inspector import in_web_page, is_container, look_inside, names_in_markup
from studio.documents.model.hidden import HiddenContent, Name, Passage, UnreadPart
from studio.documents.pictures import inspect_text
from studio.documents.text import decode
from studio.progress import give_way

_CHUNK = 12_000


class LocatedMatch(NamedTuple):
    match: PrivateMatch
    value: str
    line: int | None = None
    """The line, only in plain text, where the match's offsets are the file's."""
    place: str = ""
    is_page: bool = False


@dataclass(frozen=True)
class Scan:
    matches: tuple[LocatedMatch, ...] = ()
    hidden: tuple[HiddenContent, ...] = ()
    unread: tuple[UnreadPart, ...] = ()
    protection: str | None = None
    digest: str = ""
    """The SHA-256 of a file that is not plain text, or that hides something."""
    names: tuple[str, ...] = ()
    """The people and folders that it names outside its pages."""


def matches_in(words: str) -> list[PrivateMatch]:
    """The private content in a text, in order. No two matches of one rule overlap."""
    text = SearchableText(words)
    tables = SearchableText(rows) if b"<tr" in text.lower and (rows := without_tags(words)) else None
    kept: list[PrivateMatch] = []
    for finder in (find_secrets, find_numbers, find_pay_tables, find_invisible):
        give_way()
        matches = list(finder(text))
        if tables and finder is not find_invisible:
            matches += [_with_its_tag(match, words) for match in finder(tables)]
        done = 0
        for match in sorted(matches, key=lambda match: match.start):
            if match.start >= done:
                kept.append(match)
                done = match.end
            elif match.end > done:  # Removing a key must take all of it.
                kept[-1] = kept[-1]._replace(end=(done := match.end))
    return sorted(kept, key=lambda match: match.start)


def _with_its_tag(match: PrivateMatch, words: str) -> PrivateMatch:
    """A match that takes in its row's `<`, so that removing rows leaves whole tags."""
    return match._replace(start=match.start - 1) if words[match.start - 1 : match.start + 2].lower() == "<tr" else match


_cached_matches_in = lru_cache(maxsize=600)(matches_in)


@lru_cache(maxsize=16)
def scan_instructions(text: str) -> Scan:
    """Scans SKILL.md in chunks that end at a blank line, so that a key press costs one chunk."""
    matches: list[PrivateMatch] = []
    start = 0
    while start < len(text):
        end = text.find("\n\n", start + _CHUNK) + 1 or len(text)
        matches += [h._replace(start=h.start + start, end=h.end + start) for h in _cached_matches_in(text[start:end])]
        start = end
    return Scan(tuple(_with_lines(text, matches)))


def _with_lines(text: str, matches: list[PrivateMatch]) -> Iterator[LocatedMatch]:
    line, counted_to = 1, 0
    for match in matches:
        line += text.count("\n", counted_to, match.start)
        counted_to = match.start
        yield LocatedMatch(match, text[match.start : match.end], line)


def scan_file(path: str, data: bytes) -> Scan:
    if lock := protection(data):
        return Scan(protection=lock, digest=hashlib.sha256(data).hexdigest())
    if not is_container(data):
        text = decode(data) or ""
        is_markup = path.lower().endswith((".html", ".htm", ".svg"))
        unseen = (*(in_web_page(text) if is_markup else ()), *inspect_text(text))
        named = tuple(name.text for name in names_in_markup(text.encode(errors="replace"))) if is_markup else ()
        digest = hashlib.sha256(data).hexdigest() if unseen else ""
        return Scan(tuple(_with_lines(text, matches_in(text))), unseen, digest=digest, names=named)
    matches: list[LocatedMatch] = []
    hidden, unread, names = [], [], dict[str, None]()
    for found in look_inside(data):
        if isinstance(found, Passage):
            place, text, is_page = found
            matches += [LocatedMatch(m, text[m.start : m.end], None, place, is_page) for m in matches_in(text)]
        elif isinstance(found, HiddenContent):
            hidden.append(found)
        elif isinstance(found, Name):
            names[found.text] = None
        else:
            unread.append(found)
    digest = hashlib.sha256(data).hexdigest() if matches or hidden or unread else ""
    return Scan(tuple(matches), tuple(hidden), tuple(unread), digest=digest, names=tuple(names))
