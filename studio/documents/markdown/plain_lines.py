"""Markdown line by line without its marks, for comparisons and lists of places. It is never written back."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from studio.documents.markdown.runs import LINKS, read_runs, text_of
from studio.documents.markdown.tree import table_row

_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})(.*)")
_OPENING = re.compile(r"([ \t>]*+)(?:(#{1,6})(?:\s+|$)|([-*+]|\d{1,9}[.)])(?:\s+|$))?")
_RULE = re.compile(r"[\s>]*+[-|:=*_][-|:=*_\s]*")
_INLINE_MARK = re.compile(r"[\\`*_~\[<&]")
_LONGEST_READ = 20_000


class PlainLine(NamedTuple):
    words: str
    bullet: str = ""
    """An item's bullet or number, with the spaces either side."""
    is_heading: bool = False
    cells: tuple[str, ...] = ()


def plain_lines(markdown: str, addresses: bool = False) -> Iterator[PlainLine]:
    """The lines that say something. Code and HTML stay as written. With `addresses`, each follows its link's words."""
    fence = ""
    for line in markdown.split("\n"):
        found = _FENCE.match(line)
        if found and (not fence or (found[1].startswith(fence) and not found[2].strip())):
            fence = "" if fence else found[1]
        elif line.strip(" \t>") and (fence or not _RULE.fullmatch(line)):
            yield PlainLine(line) if fence else plain_line(line, addresses)


def plain_text(markdown: str) -> str:
    """The words, bullets and addresses of a text, a line for each paragraph or row."""
    return "\n".join(line.bullet + line.words for line in plain_lines(markdown, addresses=True))


@lru_cache(maxsize=4000)
def plain_line(line: str, addresses: bool = False) -> PlainLine:
    opening = _OPENING.match(line)
    assert opening
    (margin, hashes, marker), rest = opening.groups(), line[opening.end() :].rstrip()
    if rest.startswith("|") and not hashes:
        cells = tuple(_words(cell.text, True, addresses) for cell in table_row(rest, 0, len(rest)).children)
        return PlainLine(" · ".join(cells), cells=cells)
    bullet = f"{margin.replace('>', '')}{marker if marker[0].isdigit() else '•'} " if marker else ""
    return PlainLine(_words(rest, False, addresses), bullet, bool(hashes))


def _words(markdown: str, in_cell: bool, addresses: bool) -> str:
    if len(markdown) > _LONGEST_READ or not _INLINE_MARK.search(markdown):
        return markdown
    if not (reading := read_runs(markdown, in_cell)).faithful:
        return markdown
    parts = []
    for links, runs in groupby(reading.runs, key=lambda run: [m.address for m in run.marks if m.kind in LINKS]):
        words = text_of(tuple(runs))
        parts += [words, *(f" → {address}" for address in links if addresses and address != words)]
    return "".join(parts).replace("\n", " ")
