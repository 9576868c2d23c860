"""Cuts a file into passages: word-for-word stretches that are short enough to quote, each under its headings."""

import mimetypes
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest
from typing import NamedTuple

from studio.documents.converter import DOCUMENT_TYPES, as_text
from studio.documents.csv.table import read_csv_table
from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import (
    CODE_BLOCKS,
    LISTS,
    Definitions,
    Extent,
    Node,
    Syntax,
    parse_blocks,
    parse_inlines,
    plain_words,
)
from studio.errors import StudioError
from studio.package import Package
from studio.passages.figures import STRIKE
from studio.skill.model import SKILL_FILE, SkillFile

LONGEST_PASSAGE = 1499
LARGEST_SEARCHED_TEXT = 5_000_000
# German puts a full stop after ordinals and abbreviations: “zum 15. Januar”, “z. B.”, “Abs. 4”.
_NO_END = (
    r"\b(?:[Aa]m|[Ii]m|[Aa]b) \d",
    r"\b(?:[Aa]m|[Ii]m|[Aa]b) \d\d",
    r"\b(?:[Dd]e[rmn]|[Dd]ie|[Dd]as|[Zz]u[mr]|[Vv]om|[Bb]is) \d",
    r"\b(?:[Dd]e[rmn]|[Dd]ie|[Dd]as|[Zz]u[mr]|[Vv]om|[Bb]is) \d\d",
    r"[ (][adiuz]",
    r"\b[a-zS]\.[ \u00a0][A-Za-z]",
    r"\b(?:Nr|Dr|ca)",
    r"\b(?:Abs|Mio|Mrd|Tsd|bzw|ggf|[Vv]gl|gem)",
    r"\b(?:inkl|exkl|zzgl|evtl|mind|bzgl|Ziff)",
    r"\beinschl",
)
# These may end a sentence, but not before a figure or a small letter: “max. 50 €”, “bis 31.01. melden”.
_MAYBE_NO_END = (r"\b(?:[Mm]ax|Art|Std|usw|etc)", r"\bMwSt", r"\bu\.[ \u00a0]Ä", r"\d\.\d\d(?=\. \D)")
SENTENCE_END = re.compile(
    r"(?<=[.!?؟।])"
    + "".join(rf"(?<!{before}\.)" for before in _NO_END)
    + "".join(rf"(?!(?<={before}\.)\s[\da-zäöü$£€])" for before in _MAYBE_NO_END)
    + r"\s+|(?<=[。！？])|\n\s*"
)

_USUAL_LENGTH, _LONGEST_UNCUT, _LEAD_IN = 600, 900, 150
_TITLE_ROWS = 10
_MARKDOWN_TYPES, _TABLE_TYPES = ("md", "markdown"), ("csv", "tsv")
_CONVERTED_TYPES = set(DOCUMENT_TYPES) - {*_MARKDOWN_TYPES, *_TABLE_TYPES, "txt"}
_LINE_BREAK_TAG = re.compile(r"<br ?/?>")


@dataclass(frozen=True, slots=True)
class SkillPassage:
    """A stretch of one file of a skill."""

    skill: str
    """The name of the skill's package."""
    file: str
    line: int | None
    span: Extent | None
    """Where it is in `Skill.text_of(file)`. Text from an Office file, a PDF or a web page has no line or span."""
    headings: tuple[str, ...]
    """Outermost first, without Markdown."""
    text: str
    """As it is written. A row of a table follows the table's header."""
    words: str
    """What a reader sees of the text: no Markdown, and each cell after the name of its column."""
    columns: tuple[str, ...] = ()
    cells: tuple[str, ...] = ()
    """The names of the columns and what is under them, if this is a row of a table."""

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    def as_json(self) -> dict[str, object]:
        return {field: getattr(self, field) for field in ("skill", "file", "line", "heading", "text")}


class _Cut(NamedTuple):
    """A passage before it has a place in a file."""

    start: int
    end: int
    words: str
    header: str = ""
    row: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())
    """The columns and the cells."""


class _Run(NamedTuple):
    """What a reader sees of a stretch of Markdown."""

    start: int
    end: int
    words: str


def passages_in(package: Package, file: SkillFile) -> tuple[SkillPassage, ...]:
    """The passages of one of a package's files, in order. Raises if the file has text that cannot be read."""
    text, skill = _text_of(package, file), package.name
    converted = file.suffix in _CONVERTED_TYPES
    if converted or file.suffix in _MARKDOWN_TYPES:
        cuts = _markdown_cuts(text, package.skill.body_start if file.path == SKILL_FILE else 0)
    else:
        cuts = (((), cut) for cut in (_csv_cuts(text) if file.suffix in _TABLE_TYPES else _plain_cuts(text)))
    found, line, counted_to = [], 1, 0
    for headings, (start, end, words, header, row) in cuts:
        line, counted_to = line + text.count("\n", counted_to, start), start
        at, span = (None, None) if converted else (line, (start, end))
        if words:
            found.append(SkillPassage(skill, file.path, at, span, headings, header + text[start:end], words, *row))
    return tuple(found)


def _text_of(package: Package, file: SkillFile) -> str:
    if package.skill.unreadable:
        raise StudioError(package.skill.unreadable)
    kind = mimetypes.guess_type(f"file.{file.suffix}")[0] or ""
    if kind.startswith(("image/", "audio/", "font/")) or (kind.startswith("video/") and file.suffix != "ts"):
        return ""
    if file.suffix in _CONVERTED_TYPES:
        text = as_text(file.path, file.read())
    else:
        text = package.skill.text_of(file.path) if file.size <= 4 * LARGEST_SEARCHED_TEXT else None
    if len(text or "") > LARGEST_SEARCHED_TEXT or (text is None and file.size > 4 * LARGEST_SEARCHED_TEXT):
        raise StudioError(f"{file.path} is too long to search. The limit is {LARGEST_SEARCHED_TEXT:,} characters.")
    return text or ""


def _markdown_cuts(text: str, first: int) -> Iterator[tuple[tuple[str, ...], _Cut]]:
    found = outline(text[first:])
    above: dict[int, str] = {}
    sections = [(0, 0, ""), *found.headings, (len(text) - first, 0, "")]
    for (start, level, title), (end, next_level, _) in pairwise(sections):
        if level:
            above = {depth: name for depth, name in above.items() if depth < level} | {level: plain_words(title)}
        headings, origin = tuple(filter(None, above.values())), first + start
        for cut in _section_cuts(text[origin : first + end], found.definitions, next_level > level):
            yield headings, cut._replace(start=origin + cut.start, end=origin + cut.end)


@lru_cache(maxsize=4000)
def _section_cuts(text: str, definitions: Definitions, has_subsections: bool) -> tuple[_Cut, ...]:
    """Cached, so that an edit costs one section. A heading with nothing under it is a passage itself."""
    blocks = parse_blocks(text)
    if blocks and blocks[0].kind is Syntax.HEADING and (len(blocks) > 1 or has_subsections):
        blocks = blocks[1:]
    runs = list(_block_runs(text, (block for block in blocks if not _is_long_table(block)), definitions))
    cuts: list[_Cut] = []
    waiting: list[Extent] = []

    def finish_prose() -> None:
        cuts.extend(_Cut(*span, _words_in(runs, *span)) for span in _joined(text, waiting))
        waiting.clear()

    for block in _short_blocks(blocks):
        if _is_long_table(block):
            finish_prose()
            header, _, *rows = block.children
            written, columns = text[header.start : header.end], _cells(header, definitions)
            for row in rows:
                cuts += _row_cuts(text, (row.start, row.end), written, columns, _cells(row, definitions))
        else:
            waiting += _parts(text, block.start, block.end)
    finish_prose()
    return tuple(cuts)


def _is_long_table(block: Node) -> bool:
    return block.kind is Syntax.TABLE and block.end - block.start > _USUAL_LENGTH and len(block.children) > 2


def _short_blocks(blocks: Iterable[Node]) -> Iterator[Node]:
    """The blocks, with each long list or quote taken apart."""
    for block in blocks:
        if block.end - block.start > _LONGEST_UNCUT and block.kind in (*LISTS, Syntax.ITEM, Syntax.QUOTE):
            yield from _short_blocks(block.children)
        elif block.kind not in (Syntax.RULE, Syntax.DEFINITION):
            yield block


def _parts(text: str, start: int, end: int) -> Iterator[Extent]:
    """A stretch as it is or, if it is long, its sentences and lines. An endless one is cut, at a space if it can be."""
    breaks = [found.span() for found in SENTENCE_END.finditer(text, start, end)] if end - start > _LONGEST_UNCUT else []
    for (_, first), (last, _) in pairwise([(start, start), *breaks, (end, end)]):
        while last - first > _LONGEST_UNCUT:
            stop = text.rfind(" ", first + _LEAD_IN, first + _USUAL_LENGTH) + 1 or first + _USUAL_LENGTH
            yield first, stop
            first = stop
        if first < last:
            yield first, last


def _joined(text: str, parts: Iterable[Extent]) -> list[Extent]:
    """Neighbouring parts joined up to the usual length. A line that leads in stays with what follows it."""
    spans: list[Extent] = []
    for start, end in parts:
        first, last = spans[-1] if spans else (-LONGEST_PASSAGE, 0)
        leads_in = last - first < _LEAD_IN or text[last - 1] in ":："
        if end - first <= (LONGEST_PASSAGE if leads_in else _USUAL_LENGTH):
            spans[-1] = (first, end)
        else:
            spans.append((start, end))
    return spans


def _plain_cuts(text: str, start: int = 0, end: int | None = None) -> list[_Cut]:
    stretch = text[start:end]
    parts = _parts(text, start + len(stretch) - len(stretch.lstrip()), start + len(stretch.rstrip()))
    return [_Cut(first, last, _tidied(text[first:last])) for first, last in _joined(text, parts)]


def _csv_cuts(text: str) -> list[_Cut]:
    """Each row under the header, which is the first row with several cells: a title may stand above it."""
    table = read_csv_table(text)
    rows = [table.row(row) for row in range(table.row_count)]
    top = next((number for number, row in enumerate(rows[:_TITLE_ROWS]) if sum(map(bool, row)) > 1), len(rows))
    if table.unread is not None or not rows[top + 1 :]:
        return _plain_cuts(text)
    starts = [*map(table.row_start, range(table.row_count)), len(text)]
    header, columns = text[starts[top] : starts[top + 1]].rstrip("\n"), tuple(cell.strip() for cell in rows[top])
    cuts = _plain_cuts(text, 0, starts[top])
    for cells, (start, end) in zip(rows[top + 1 :], pairwise(starts[top + 1 :]), strict=True):
        cuts += _row_cuts(text, (start, end - (text[end - 1] == "\n")), header, columns, tuple(cells))
    return cuts


def _row_cuts(text: str, span: Extent, header: str, columns: tuple[str, ...], cells: tuple[str, ...]) -> list[_Cut]:
    """A row after its header. One that is too long for a passage is cut as prose. The header goes where it fits."""
    start, end = span
    whole = _Cut(start, end, _labelled(columns, cells), row=(columns, cells))
    return [
        cut._replace(header=f"{header}\n") if len(header) + cut.end - cut.start < LONGEST_PASSAGE else cut
        for cut in ([whole] if end - start <= LONGEST_PASSAGE else _plain_cuts(text, start, end))
    ]


def _labelled(columns: Sequence[str], cells: Sequence[str]) -> str:
    pairs = zip_longest(columns, (" ".join(cell.split()) for cell in cells), fillvalue="")
    return " · ".join(f"{column}: {cell}" if column else cell for column, cell in pairs if cell)


def _cells(row: Node, definitions: Definitions) -> tuple[str, ...]:
    cells = ("".join(run.words for run in _inline_runs(parse_inlines(cell, definitions))) for cell in row.children)
    return tuple(_LINE_BREAK_TAG.sub(" ", cell) for cell in cells)


def _block_runs(text: str, blocks: Iterable[Node], definitions: Definitions) -> Iterator[_Run]:
    for block in blocks:
        start, end = block.start, block.end
        if block.kind is Syntax.TABLE:
            header, _, *rows = block.children
            columns = _cells(header, definitions)
            for row in rows or [header]:
                yield _Run(row.start, row.end, _labelled(columns if rows else (), _cells(row, definitions)) + "\n")
        elif block.kind in CODE_BLOCKS:
            start = text.find("\n", start, end) + 1 or end if block.marks else start
            end = max(block.marks[1][0], start) if block.marks[1:] else end
            yield from (_Run(start, end, text[start:end]), _Run(end - 1, end, "\n"))
        elif block.kind is Syntax.TASK_BOX:
            yield _Run(start, start + 1, "☐ " if block.text == "[ ]" else "☑ ")
        elif block.runs:
            yield from (*_inline_runs(parse_inlines(block, definitions)), _Run(end - 1, end, "\n"))
        elif block.kind is not Syntax.DEFINITION:
            if block.kind is Syntax.ITEM:
                yield _Run(start, start + 1, f"{block.text} " if block.text[0].isdigit() else "• ")
            yield from _block_runs(text, block.children, definitions)


def _inline_runs(inlines: Iterable[Node]) -> Iterator[_Run]:
    for node in inlines:
        if node.kind is Syntax.STRUCK:
            for start, _, words in _inline_runs(node.children):
                yield from (_Run(at, at + 1, letter + STRIKE) for at, letter in enumerate(words, start))
        elif node.children or node.kind in (Syntax.LINK, Syntax.IMAGE):
            yield from _inline_runs(node.children)
        elif node.kind is not Syntax.DESTINATION:
            yield _Run(node.start, node.end, node.text)


def _words_in(runs: Sequence[_Run], start: int, end: int) -> str:
    words = []
    for number in range(bisect_right(runs, start, key=lambda run: run.end), len(runs)):
        first, last, seen = runs[number]
        if first >= end:
            break
        words.append(seen if start <= first and last <= end else seen[max(start - first, 0) : end - first])
    return _tidied("".join(words))


def _tidied(words: str) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in words.split("\n"))))
