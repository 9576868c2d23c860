"""Markdown line by line without its marks, for comparisons and lists of places. It is never written back."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from studio.documents.markdown.runs import LINKS, MarkedRun, Runs, plain_runs, read_runs, text_of
from studio.documents.markdown.tree import Syntax, table_row
from studio.progress import give_way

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


class FormattedLine(NamedTuple):
    """A line with its formatting kept beside its words."""

    runs: Runs
    level: int = 0
    """That of a heading."""
    is_quoted: bool = False


def plain_lines(markdown: str) -> Iterator[PlainLine]:
    """The lines that say something. Code and HTML stay as written."""
    return (PlainLine(line) if is_code else plain_line(line) for line, is_code in _lines(markdown))


def formatted_lines(markdown: str) -> Iterator[FormattedLine]:
    """The same lines, each with its bullet, and with every link's address after its words."""
    for line, is_code in _lines(markdown):
        if is_code:
            yield FormattedLine(plain_runs(line))
            continue
        bullet, level, is_quoted, cells, rest = _parts(line)
        runs = [run for part in cells or [rest] for run in (MarkedRun(" · "), *_addressed(_runs(part, bool(cells))))]
        yield FormattedLine((*plain_runs(bullet), *runs[1:]), level, is_quoted)


def without_marks(markdown: str) -> str:
    """For a box of plain text. Struck words keep their marks, without which they would seem to hold."""
    lines = (line.runs for line in formatted_lines(markdown))
    return "\n".join("".join(f"~~{run.text}~~" if _is_struck(run) else run.text for run in runs) for runs in lines)


def _is_struck(run: MarkedRun) -> bool:
    return any(mark.kind is Syntax.STRUCK for mark in run.marks)


def _lines(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each with whether it is code."""
    fence = ""
    for line in markdown.split("\n"):
        give_way()
        found = _FENCE.match(line)
        if found and (not fence or (found[1].startswith(fence) and not found[2].strip())):
            fence = "" if fence else found[1]
        elif line.strip(" \t>") and (fence or not _RULE.fullmatch(line)):
            yield line, bool(fence)


@lru_cache(maxsize=4000)
def plain_line(line: str) -> PlainLine:
    bullet, level, _, cells, rest = _parts(line)
    if words := tuple(text_of(_runs(cell, True)) for cell in cells):
        return PlainLine(" · ".join(words), cells=words)
    return PlainLine(text_of(_runs(rest, False)), bullet, bool(level))


def _parts(line: str) -> tuple[str, int, bool, list[str], str]:
    """A line's bullet, its level as a heading, whether it is quoted, its cells, and all after its opening marks."""
    opening = _OPENING.match(line)
    assert opening
    (margin, hashes, marker), rest = opening.groups(""), line[opening.end() :].rstrip()
    cells = [cell.text for cell in table_row(rest, 0, len(rest)).children] if rest[:1] == "|" and not hashes else []
    bullet = f"{margin.replace('>', '')}{marker if marker[0].isdigit() else '•'} " if marker and not cells else ""
    return bullet, len(hashes), ">" in margin, cells, rest


def _runs(markdown: str, in_cell: bool) -> Runs:
    if len(markdown) > _LONGEST_READ or not _INLINE_MARK.search(markdown):
        return plain_runs(markdown)
    if not (reading := read_runs(markdown, in_cell)).faithful:
        return plain_runs(markdown)
    return tuple(run._replace(text=run.text.replace("\n", " ")) for run in reading.runs)


def _addressed(runs: Runs) -> Iterator[MarkedRun]:
    for links, group in groupby(runs, key=lambda run: [m.address for m in run.marks if m.kind in LINKS]):
        yield from (words := tuple(group))
        yield from (MarkedRun(f" → {address}") for address in links if address != text_of(words))
