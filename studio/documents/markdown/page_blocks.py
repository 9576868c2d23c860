"""Markdown as the flat list of blocks that a page shows: paragraphs, headings, code and the cells of tables.

Each block owns its stretch of the source, so the blocks joined are the text again, byte for byte.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from studio.documents.markdown.runs import Runs, plain_runs, read_runs, text_of
from studio.documents.markdown.tree import LISTS, Definitions, Node, Syntax, parse_blocks
from studio.documents.text import line_span

QUOTE = ">"
MOST_ROWS = 50
"""A table with more is one block, for a view of its own: Qt lays out the whole of a table at each key."""
_MOST_CELLS = 250
_DEEPEST = 8
_HTML = re.compile(r"<(?:[!?]|/?[A-Za-z][\w-]*(?:[\s>]|/>|$))")
_MANY_ROWS = re.compile(rf"(?<!\|\n)^(?:\|.*\n){{3}}((?:\|.*\n){{{MOST_ROWS}}}(?:\|.*\n)*+)(?=\|)?", re.MULTILINE)
_LEFT_OUT = "|\ufdd1"


class BlockKind(Enum):
    TEXT = auto()
    """A paragraph or a heading."""
    CODE = auto()
    SOURCE = auto()
    """What a page cannot show faithfully, such as HTML, and so shows as it is written."""
    RULE = auto()
    CELL = auto()
    LONG_TABLE = auto()


class Container(NamedTuple):
    """A quote or a list item that a block is in."""

    marker: str
    opens: bool = False
    """Whether the block is the first in it."""
    indent: int = 0
    padding: int = 1

    @property
    def is_item(self) -> bool:
        return self.marker != QUOTE

    @property
    def is_numbered(self) -> bool:
        return self.marker[0].isdigit()

    @property
    def prefix(self) -> str:
        written = " " * self.indent + self.marker + " " * self.padding
        return written if self.opens or not self.is_item else " " * len(written)


Nest = tuple[Container, ...]
"""Outermost first."""


def continued(nest: Nest) -> Nest:
    return tuple(container._replace(opens=False) for container in nest)


def prefix_of(nest: Nest) -> str:
    return "".join(container.prefix for container in nest)


class BlockStyle(NamedTuple):
    kind: BlockKind = BlockKind.TEXT
    nest: Nest = ()
    level: int = 0
    """Of a heading."""
    box: str = ""
    """Of a task: `[ ]` or `[x]`."""
    language: str = ""

    @property
    def item(self) -> Container | None:
        """The list item whose bullet or number stands before the block."""
        return next((last for last in self.nest[-1:] if last.is_item and last.opens), None)


NORMAL = BlockStyle()


class CellPlace(NamedTuple):
    """Where a cell is in its table. Row 0 is the header."""

    row: int
    column: int
    rows: int
    columns: int
    dashes: str
    """What its column has under the header, whose colons give the alignment."""
    missing: bool
    """Whether its row is too short to have it."""

    @property
    def number(self) -> int:
        return self.row * self.columns + self.column

    @property
    def following(self) -> int:
        """How many cells come after it."""
        return self.rows * self.columns - self.number - 1


@dataclass(frozen=True, eq=False, slots=True)
class BlockSource:
    """How a block is written: `gap + head + body + tail`, for the `style` and `runs` that it had then."""

    gap: str
    """What parts it from the block before."""
    head: str
    body: str
    tail: str
    content: str
    """The body without the margins of its lines, or the escapes that belong to its table."""
    style: BlockStyle
    runs: Runs
    shown: Runs
    width: int = 0
    """Of a cell in a table with its bars lined up: the length of its body and the spaces after that."""

    @property
    def text(self) -> str:
        return self.head + self.body + self.tail

    @property
    def size(self) -> int:
        return len(self.gap) + len(self.head) + len(self.body) + len(self.tail)

    @property
    def margins(self) -> list[str]:
        lines = zip(self.body.split("\n"), self.content.split("\n"), strict=True)
        return [line[: len(line) - len(content)] for line, content in lines]


@dataclass(frozen=True, eq=False, slots=True)
class PageBlock:
    style: BlockStyle = NORMAL
    runs: Runs = ()
    source: BlockSource | None = None
    """None for an empty paragraph, which is on the page but not in the text."""
    cell: CellPlace | None = None

    @property
    def text(self) -> str:
        return text_of(self.runs)

    @property
    def shown(self) -> Runs:
        """The runs with the marks that the text can give them."""
        return self.source.shown if self.source else self.runs

    @property
    def kind(self) -> BlockKind:
        return self.style.kind

    @property
    def is_prose(self) -> bool:
        return self.style.kind in (BlockKind.TEXT, BlockKind.CELL)

    @property
    def stands_alone(self) -> bool:
        """Whether the text from here on parses the same without what is before it."""
        nest = self.style.nest
        return bool(self.source and (not nest or nest[0].opens) and not (self.cell and self.cell.number))

    def styled(self, **changes: object) -> "PageBlock":
        return replace(self, style=self.style._replace(**changes))  # type: ignore[arg-type]

    def with_runs(self, runs: Runs) -> "PageBlock":
        return PageBlock(self.style, runs, self.source, self.cell)

    def after(self, gap: str) -> "PageBlock":
        return replace(self, source=replace(self.source, gap=gap)) if self.source and self.source.gap != gap else self


SPACER = PageBlock()
"""The empty paragraph that gives the cursor a place beside a table, where the text has none."""


def source_of(blocks: Iterable[PageBlock]) -> str:
    return "".join([block.source.gap + block.source.text for block in blocks if block.source])


def read_blocks(text: str, definitions: Definitions = ()) -> list[PageBlock]:
    """The blocks of `text`, which own all of it but the blank lines at its end."""
    rows: list[str] = []

    def leave_out(found: re.Match[str]) -> str:
        rows.append(found[1][:-1])
        return f"{text[found.start() : found.start(1)]}{_LEFT_OUT}\n"

    # A long table is one block whatever its rows say, so they need not be parsed.
    short = _MANY_ROWS.sub(leave_out, text) if text.count("\n|") > MOST_ROWS and _LEFT_OUT not in text else text
    blocks = _Reader(short, definitions).blocks
    for number, block in enumerate(blocks if rows else ()):
        if block.kind is BlockKind.LONG_TABLE and block.source and block.source.body.count(_LEFT_OUT) == 1:
            body = block.source.body.replace(_LEFT_OUT, rows.pop(0))
            blocks[number] = replace(block, source=replace(block.source, body=body, content=body))
    return _Reader(text, definitions).blocks if rows else blocks


class _Reader:
    def __init__(self, text: str, definitions: Definitions) -> None:
        self._text, self._definitions = text, definitions
        self.blocks: list[PageBlock] = []
        self._done = 0
        self._read(parse_blocks(text), (), 0)

    def _column(self, offset: int) -> int:
        return len(self._text[self._text.rfind("\n", 0, offset) + 1 : offset].expandtabs(4))

    def _read(self, nodes: Sequence[Node], nest: Nest, column: int) -> None:
        """`column` is where the content of the innermost container starts."""
        box = ""
        for number, node in enumerate(nodes):
            following = nodes[number + 1] if number + 1 < len(nodes) else None
            style = BlockStyle(BlockKind.TEXT, nest, box=box)
            if node.kind is Syntax.TASK_BOX:
                box = node.text
                if following and following.kind is Syntax.PARAGRAPH and self._share_a_line(node, following):
                    continue
                self._add_empty(style._replace(box=box), node.end)
            elif node.kind is Syntax.DEFINITION and following and self._joins(node, following):
                nodes = [*nodes[: number + 1], following._replace(start=node.start), *nodes[number + 2 :]]
                return self._read(nodes[number + 1 :], nest, column)
            elif node.kind in LISTS:
                self._read(node.children, nest, column)
            elif node.kind in (Syntax.ITEM, Syntax.QUOTE) and len(nest) < _DEEPEST:
                self._read_container(node, nest, column)
            else:
                self._read_leaf(node, style, column)
            nest, box = continued(nest), ""
        return None

    def _share_a_line(self, one: Node, other: Node) -> bool:
        return self._text.find("\n", one.start, other.start) < 0

    def _joins(self, definition: Node, following: Node) -> bool:
        is_close = self._text.count("\n", definition.end, following.start) == 1
        return following.kind is Syntax.DEFINITION and is_close and definition.end - definition.start < 20_000

    def _read_container(self, node: Node, nest: Nest, column: int) -> None:
        start, end = node.marks[0]
        first = node.children[0] if node.children else None
        is_beside = first and self._share_a_line(node, first)
        is_item = node.kind is Syntax.ITEM
        padded = first and is_beside and is_item and first.kind is not Syntax.INDENTED_CODE
        padding = self._column(first.start) - self._column(end) if first and padded else 1
        indent = max(self._column(start) - column, 0)
        nest = (*nest, Container(node.text if is_item else QUOTE, True, indent, padding))
        if not first or (not is_beside and any(c.is_item and c.opens for c in nest)):
            self._add_empty(BlockStyle(BlockKind.TEXT, nest), end)
            nest = continued(nest)
        self._read(node.children, nest, self._column(end) + padding)

    def _add_empty(self, style: BlockStyle, after: int) -> None:
        end = line_span(self._text, after)[1]
        self._add(style, after, (end, end), end, "", ())

    def _read_leaf(self, node: Node, style: BlockStyle, column: int) -> None:
        text, kind = self._text, node.kind
        first, last = line_span(text, node.start, node.end)
        if kind is Syntax.RULE:
            self._add(style._replace(kind=BlockKind.RULE), first, (last, last), last, "", ())
        elif kind is Syntax.FENCED_CODE:
            style = style._replace(kind=BlockKind.CODE, language=node.text)
            opened = line_span(text, node.start)[1]
            end = line_span(text, node.end)[0] - 1 if len(node.marks) > 1 else last
            start = min(opened + 1, max(end, opened))
            self._add_literal(style, first, (start, max(end, start)), last, self._column(node.start))
        elif kind is Syntax.INDENTED_CODE:
            self._add_literal(style._replace(kind=BlockKind.CODE), first, (first, last), last, column + 4)
        elif kind is Syntax.TABLE and not any(c.is_item and c.opens for c in style.nest):
            self._read_table(node, style, column)
        elif (
            kind in (Syntax.PARAGRAPH, Syntax.HEADING)
            and not (kind is Syntax.PARAGRAPH and _HTML.match(node.text))
            and (reading := read_runs(node.text, False, self._definitions)).faithful
        ):
            body = node.runs[0][0], node.runs[-1][1]
            self._add(style._replace(level=node.level), first, body, last, node.text, reading.runs)
        else:
            self._add_literal(style._replace(kind=BlockKind.SOURCE), first, (node.start, last), last, column)

    def _add_literal(self, style: BlockStyle, start: int, body: tuple[int, int], end: int, column: int) -> None:
        """A block whose lines are shown as they are, from `column` on."""
        lines = self._text[slice(*body)].split("\n")
        quotes = sum(not container.is_item for container in style.nest)
        margin = re.compile(rf"(?:[ \t]*>){{0,{quotes}}}[ \t]*")
        for number, line in enumerate(lines if column else ()):
            if number or style.kind is BlockKind.CODE:
                has_marker = not number and body[0] == start
                width = column if has_marker else min(found.end(), column) if (found := margin.match(line)) else 0
                while len(line[: width - 1].expandtabs(4)) >= column and width:
                    width -= 1
                lines[number] = line[width:]
        content = "\n".join(lines)
        self._add(style, start, body, end, content, () if style.kind is BlockKind.LONG_TABLE else plain_runs(content))

    def _read_table(self, table: Node, style: BlockStyle, column: int) -> None:
        text, (header, dashes, *body) = self._text, table.children
        rows = [header, *body]
        columns = max(len(row.children) for row in rows)
        first, last = line_span(text, table.start, table.end)
        if len(rows) > MOST_ROWS or len(rows) * columns > _MOST_CELLS or text.find(_LEFT_OUT, first, last) >= 0:
            return self._add_literal(
                style._replace(kind=BlockKind.LONG_TABLE), first, (table.start, last), last, column
            )
        if not all(row.children for row in rows) or not all(
            read_runs(cell.text, True, self._definitions).faithful for row in rows for cell in row.children
        ):
            return self._add_literal(style._replace(kind=BlockKind.SOURCE), first, (table.start, last), last, column)
        style = style._replace(kind=BlockKind.CELL)
        for number, row in enumerate(rows):
            start, row_end = line_span(text, row.start, row.end if number else dashes.end)
            for place in range(columns):
                rule = dashes.children[place].text if place < len(dashes.children) else ""
                at = CellPlace(number, place, len(rows), columns, rule, place >= len(row.children))
                if at.missing:
                    self._add(style, row_end, (row_end, row_end), row_end, "", (), at)
                else:
                    cell = row.children[place]
                    end = row_end if place == len(row.children) - 1 else text.index("|", cell.end)
                    runs = read_runs(cell.text, True, self._definitions).runs
                    self._add(style, start, (cell.start, cell.end), end, cell.text, runs, at)
                style = style._replace(nest=continued(style.nest))
        return None

    def _add(
        self,
        style: BlockStyle,
        on_line: int,
        body: tuple[int, int],
        end: int,
        content: str,
        runs: Runs,
        cell: CellPlace | None = None,
    ) -> None:
        text, start = self._text, max(self._text.rfind("\n", 0, on_line) + 1, self._done)
        gap, head, tail = text[self._done : start], text[start : body[0]], text[body[1] : end]
        length, spaces = body[1] - body[0], len(tail) - len(tail.lstrip(" "))
        is_lined_up = cell and (spaces > 1 or (spaces and length == len(cell.dashes) > len("---")))
        width = length + spaces if is_lined_up else 0
        source = BlockSource(gap, head, text[slice(*body)], tail, content, style, runs, runs, width)
        self.blocks.append(PageBlock(style, runs, source, cell))
        self._done = end
