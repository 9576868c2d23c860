"""Runs the finders over a text or a file, once for each version of it."""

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
from studio.documents.inspector import in_web_page, is_container, look_inside
from studio.documents.model.hidden import HiddenContent, Passage, UnreadPart
from studio.documents.text import decode

_STRETCH = 12_000


class LocatedMatch(NamedTuple):
    hit: PrivateMatch
    value: str
    line: int | None = None
    """In plain text, where the hit's offsets are the file's."""
    place: str = ""


@dataclass(frozen=True)
class Scan:
    sightings: tuple[LocatedMatch, ...] = ()
    hidden: tuple[HiddenContent, ...] = ()
    unread: tuple[UnreadPart, ...] = ()
    protection: str | None = None
    digest: str = ""
    """Of a file that is not plain text, or that hides something."""


def hits_in(words: str) -> list[PrivateMatch]:
    """In order. No two of one rule overlap."""
    text = SearchableText(words)
    tables = SearchableText(rows) if b"<tr" in text.lower and (rows := without_tags(words)) else None
    kept: list[PrivateMatch] = []
    for finder in (find_secrets, find_numbers, find_pay_tables, find_invisible):
        hits = list(finder(text))
        if tables and finder is not find_invisible:
            hits += [_with_its_tag(hit, words) for hit in finder(tables)]
        done = 0
        for hit in sorted(hits, key=lambda hit: hit.start):
            if hit.start >= done:
                kept.append(hit)
                done = hit.end
            elif hit.end > done:  # Removing a key must take all of it.
                kept[-1] = kept[-1]._replace(end=(done := hit.end))
    return sorted(kept, key=lambda hit: hit.start)


def _with_its_tag(hit: PrivateMatch, words: str) -> PrivateMatch:
    """So that removing rows leaves whole tags."""
    return hit._replace(start=hit.start - 1) if words[hit.start - 1 : hit.start + 2].lower() == "<tr" else hit


_remembered_hits_in = lru_cache(maxsize=600)(hits_in)


@lru_cache(maxsize=16)
def scan_instructions(text: str) -> Scan:
    """In stretches that end at a blank line, so that a key press costs one stretch."""
    hits: list[PrivateMatch] = []
    start = 0
    while start < len(text):
        end = text.find("\n\n", start + _STRETCH) + 1 or len(text)
        hits += [h._replace(start=h.start + start, end=h.end + start) for h in _remembered_hits_in(text[start:end])]
        start = end
    return Scan(tuple(_with_lines(text, hits)))


def _with_lines(text: str, hits: list[PrivateMatch]) -> Iterator[LocatedMatch]:
    line, counted_to = 1, 0
    for hit in hits:
        line += text.count("\n", counted_to, hit.start)
        counted_to = hit.start
        yield LocatedMatch(hit, text[hit.start : hit.end], line)


def scan_file(path: str, data: bytes) -> Scan:
    if lock := protection(data):
        return Scan(protection=lock, digest=hashlib.sha256(data).hexdigest())
    if not is_container(data):
        text = decode(data) or ""
        unseen = tuple(in_web_page(text)) if path.lower().endswith((".html", ".htm")) else ()
        digest = hashlib.sha256(data).hexdigest() if unseen else ""
        return Scan(tuple(_with_lines(text, hits_in(text))), unseen, digest=digest)
    sightings: list[LocatedMatch] = []
    hidden, unread = [], []
    for found in look_inside(data):
        if isinstance(found, Passage):
            sightings += [LocatedMatch(h, found.text[h.start : h.end], place=found.place) for h in hits_in(found.text)]
        elif isinstance(found, HiddenContent):
            hidden.append(found)
        else:
            unread.append(found)
    if not (sightings or hidden or unread):
        return Scan()
    return Scan(tuple(sightings), tuple(hidden), tuple(unread), digest=hashlib.sha256(data).hexdigest())
