"""A Markdown or CSV file as a tree of the parts that a merge keeps track of. Together they hold all of its text."""

import csv
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate

from studio.documents.gaps import GAP
from studio.documents.markdown.tree import LISTS, Node, Syntax, parse_blocks, plain_words

BOLD_LEVEL = 7
"""A short line in bold is how many documents write a heading. It ranks below the six real levels."""
BAR = "|"

_BOLD_LINE = re.compile(r"\*\*(?:(?!\*\*).){0,99}[^.!*\n]\*\*:?")
_SHORT_PHRASE = re.compile(r"[^.!,;]{1,50}")
_HEADING_MARK = re.compile(r"(?: *#+ +)?")
_ITEM_MARK = re.compile(r"\s*(?:[-*+]|\d+[.)]) *|")
_NUMBERING = re.compile(r"^(?:\d{1,3}(?:\.\d+)*[.):]?|[a-z][.)]|[ivx]+[.)]) +(?=\S)")
_WORD = re.compile(r"\w+")


class PartKind(Enum):
    FILE = auto()
    SECTION = auto()
    LIST = auto()
    ITEM = auto()
    LINE = auto()
    """A line of a paragraph. The first line of a quote or of code has the others inside it."""
    TABLE = auto()
    COLUMN = auto()
    ROW = auto()


@dataclass(eq=False)
class Part:
    """A heading, a line, a row or the like, and the parts under it. A table has its columns, then its rows."""

    kind: PartKind
    path: str
    body: str = ""
    """Its own text after `mark`: for a file the blank lines at its end, and for a table the header."""
    mark: str = ""
    """The `##`, bullet or number in front. For a table, what stands between its cells."""
    gap: str = ""
    """The blank lines before it."""
    level: int = 0
    cells: Sequence[str] = ()
    """The values of a row. For a column, the dashes under its header."""
    parent: "Part | None" = None
    position: int = 0
    children: list["Part"] = field(default_factory=list)

    def add(self, child: "Part") -> "Part":
        child.parent, child.position = self, len(self.children)
        self.children.append(child)
        return child

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def above(self) -> Iterator["Part"]:
        """The parts that it is in, nearest first."""
        part = self
        while part.parent:
            yield (part := part.parent)

    def of_kind(self, *kinds: PartKind) -> list["Part"]:
        return [child for child in self.children if child.kind in kinds]

    @property
    def previous(self) -> "Part | None":
        return self.parent.children[self.position - 1] if self.parent and self.position else None

    @property
    def text(self) -> str:
        """Its own text, as written."""
        if self.kind in (PartKind.FILE, PartKind.COLUMN):
            return ""
        return self.body if self.kind is PartKind.TABLE else self.mark + self.body

    @property
    def whole_text(self) -> str:
        return "".join(part.gap + part.text for part in self.walk()).removeprefix(self.gap)

    @property
    def is_caption(self) -> bool:
        """Whether it is a line that names what follows, as a heading does in a document that marks none."""
        if not self.parent or self.parent.kind not in (PartKind.FILE, PartKind.SECTION):
            return False
        if self.kind is not PartKind.LINE or self is self.parent.children[-1]:
            return False
        following = self.parent.children[self.position + 1]
        stands_alone = (self.gap or not self.position) and (following.gap or following.kind is not PartKind.LINE)
        return self.key.endswith(":") or bool(stands_alone and _SHORT_PHRASE.fullmatch(self.key))

    @cached_property
    def columns(self) -> list["Part"]:
        return self.of_kind(PartKind.COLUMN)

    @cached_property
    def key(self) -> str:
        """What it says itself, without spacing, padding or its number in a list."""
        if self.kind is PartKind.TABLE:
            return ""
        return BAR.join(self.cells) if self.kind is PartKind.ROW else " ".join(self.body.split())

    @cached_property
    def content(self) -> tuple[str, ...]:
        """What it and everything in it says."""
        return tuple(part.key for part in self.walk())

    @cached_property
    def title(self) -> str:
        return plain_words(self.body.partition("\n")[0] if self.kind is PartKind.SECTION else self.body)

    @cached_property
    def name(self) -> str:
        """What a section or a column is known by, however it is numbered or formatted."""
        title = self.title.casefold().rstrip(": ")
        return _NUMBERING.sub("", title) if self.kind is PartKind.SECTION else title

    @cached_property
    def words(self) -> frozenset[str]:
        return words_in(" ".join(self.content) if self.kind is not PartKind.ITEM else self.key)


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORD.findall(GAP.sub(" ", text).casefold()))


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """From 0 for no word in common to 1 for all."""
    return 2 * len(one & other) / max(len(one) + len(other), 1)


def read_parts(path: str, text: str) -> Part:
    file = Part(PartKind.FILE, path)
    lines = re.findall(r".*\n", with_last_break(text))
    if not (path.lower().endswith(".csv") and _read_csv(file, lines)):
        _MarkdownReader(path, lines).read(file)
    return file


def with_last_break(text: str) -> str:
    return text if text.endswith("\n") or not text else f"{text}\n"


def _read_csv(file: Part, lines: list[str]) -> bool:
    delimiter = max(",;\t", key="".join(lines[:1]).count)  # Excel saves with semicolons in much of the world.
    reader, rows, done, gap = csv.reader(lines, delimiter=delimiter), [], 0, ""
    try:
        for cells in reader:
            text, done = "".join(lines[done : reader.line_num]), reader.line_num
            if cells:
                rows.append(Part(PartKind.ROW, file.path, text, gap=gap, cells=cells))
            gap = "" if cells else gap + text
    except csv.Error:
        return False
    if rows:
        table = Part(PartKind.TABLE, file.path, rows[0].body, delimiter, rows[0].gap)
        _fill_table(file.add(table), rows[0].cells, (), rows[1:])
    file.body = gap
    return True


def _fill_table(table: Part, header: Sequence[str], dashes: Sequence[str], rows: list[Part]) -> None:
    width = max([len(header), *(len(row.cells) for row in rows)])
    for at in range(width):
        table.add(Part(PartKind.COLUMN, table.path, "".join(header[at : at + 1]), cells=dashes[at : at + 1]))
    for row in rows:
        row.cells = [*row.cells, *[""] * (width - len(row.cells))]
        table.add(row)


class _MarkdownReader:
    def __init__(self, path: str, lines: list[str]) -> None:
        self._path, self._lines, self._done = path, lines, 0
        self._starts = list(accumulate(map(len, lines), initial=0))

    def read(self, file: Part) -> None:
        section = file
        for block in parse_blocks("".join(self._lines)):
            if block.kind is Syntax.HEADING or (block.kind is Syntax.PARAGRAPH and _BOLD_LINE.fullmatch(block.text)):
                gap = self._gap(section, self._line(block.start))
                text, level = self._take(self._line(block.end) + 1), block.level or BOLD_LEVEL
                while section.parent and section.level >= level:
                    section = section.parent
                section = section.add(self._marked(PartKind.SECTION, _HEADING_MARK, text, gap))
                section.level = level
            else:
                self._block(section, block)
        file.body = self._gap(section, len(self._lines))

    def _line(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._lines)) - 1

    def _take(self, stop: int) -> str:
        start, self._done = self._done, max(stop, self._done)
        return "".join(self._lines[start:stop])

    def _gap(self, parent: Part, stop: int) -> str:
        """Adds what is left before the line `stop` as plain lines, and returns the blank ones at the end."""
        gap = ""
        while self._done < stop:
            if (line := self._take(self._done + 1)).strip():
                parent.add(Part(PartKind.LINE, self._path, line, gap=gap))
            gap = "" if line.strip() else gap + line
        return gap

    def _marked(self, kind: PartKind, marks: re.Pattern[str], text: str, gap: str) -> Part:
        mark = found[0] if (found := marks.match(text)) else ""
        return Part(kind, self._path, text[len(mark) :], mark, gap)

    def _block(self, parent: Part, block: Node) -> None:
        first, stop = self._line(block.start), self._line(block.end) + 1
        if first < self._done:  # It starts on the line of the item that it is in.
            return
        if block.kind in LISTS:
            items = parent.add(Part(PartKind.LIST, self._path, gap=self._gap(parent, first)))
            for item in block.children:
                gap = self._gap(items, self._line(item.start))
                part = items.add(self._marked(PartKind.ITEM, _ITEM_MARK, self._take(self._done + 1), gap))
                for inner in item.children:
                    if inner.kind in LISTS:
                        self._block(part, inner)
                self._rest(part, self._line(item.end) + 1)
        elif block.kind is Syntax.TABLE:
            gap = self._gap(parent, first)
            table = parent.add(Part(PartKind.TABLE, self._path, self._take(first + 2), BAR, gap))
            header, dashes, *values = ([cell.text for cell in row.children] for row in block.children)
            rows = [Part(PartKind.ROW, self._path, self._take(self._done + 1), cells=cells) for cells in values]
            _fill_table(table, header, dashes, rows)
        else:
            gap = self._gap(parent, first)
            opening = parent.add(Part(PartKind.LINE, self._path, self._take(first + 1), gap=gap))
            self._rest(parent if block.kind is Syntax.PARAGRAPH else opening, stop)

    def _rest(self, parent: Part, stop: int) -> None:
        blank = self._gap(parent, stop)
        self._done -= blank.count("\n")
