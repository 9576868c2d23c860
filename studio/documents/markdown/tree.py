"""Markdown as a tree of blocks and inlines, each with its exact place in the source.

markdown-it decides what is what, but gives only line numbers. Its tokens come in the order of the source, so the
places are found by stepping through both together. Offsets count Python characters. HTML is read as text.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkDestination
from markdown_it.token import Token

from studio.progress import give_way

Extent = tuple[int, int]
Definitions = Sequence[tuple[str, str]]
"""The label and address of each `[label]: address`. Labels are in capitals, and the first of a label counts."""


class Syntax(Enum):
    """The kinds of node: blocks first, then inlines."""

    PARAGRAPH = auto()
    HEADING = auto()
    QUOTE = auto()
    BULLET_LIST = auto()
    NUMBERED_LIST = auto()
    ITEM = auto()
    TASK_BOX = auto()
    FENCED_CODE = auto()
    INDENTED_CODE = auto()
    RULE = auto()
    DEFINITION = auto()
    TABLE = auto()
    """Its first row is the header, and its second the dashes. A row has just the cells that are written."""
    ROW = auto()
    CELL = auto()

    TEXT = auto()
    ESCAPE = auto()
    ENTITY = auto()
    SOFT_BREAK = auto()
    HARD_BREAK = auto()
    CODE = auto()
    ITALIC = auto()
    BOLD = auto()
    STRUCK = auto()
    LINK = auto()
    IMAGE = auto()
    DESTINATION = auto()
    """The address in a link, image or definition, without angle brackets. A reference link has none of its own."""


class Node(NamedTuple):
    """A block or an inline. It starts and ends at its own characters, without indentation or a last line break."""

    kind: Syntax
    start: int
    end: int
    text: str = ""
    """Of a paragraph, heading or cell, its Markdown; of a link or image, its address; of a definition, its label;
    of fenced code, its language; of an item, its bullet or number; of other inlines, what a reader sees."""
    marks: tuple[Extent, ...] = ()
    """Its own punctuation, such as `##`, `1.`, each `>` or `|`, both `**`, or `[` and `](address)`."""
    children: tuple["Node", ...] = ()
    """In order. The inlines of a paragraph, heading or cell cost more to find, and come from `parse_inlines`."""
    runs: tuple[Extent, ...] = ()
    """Of a paragraph, heading or cell: the stretches of source that, joined, are its `text`."""
    level: int = 0
    """Of a heading."""

    def moved(self, by: int) -> "Node":
        """This node, and all in it, `by` characters later."""
        kind, start, end, text, marks, children, runs, level = self
        marks = marks and tuple([(a + by, b + by) for a, b in marks])
        runs = runs and tuple([(a + by, b + by) for a, b in runs])
        children = children and tuple([child.moved(by) for child in children])
        return Node(kind, start + by, end + by, text, marks, children, runs, level)


CODE_BLOCKS = (Syntax.FENCED_CODE, Syntax.INDENTED_CODE)
LISTS = (Syntax.BULLET_LIST, Syntax.NUMBERED_LIST)

_KINDS = {
    "paragraph_open": Syntax.PARAGRAPH,
    "heading_open": Syntax.HEADING,
    "blockquote_open": Syntax.QUOTE,
    "bullet_list_open": Syntax.BULLET_LIST,
    "ordered_list_open": Syntax.NUMBERED_LIST,
    "list_item_open": Syntax.ITEM,
    "fence": Syntax.FENCED_CODE,
    "code_block": Syntax.INDENTED_CODE,
    "hr": Syntax.RULE,
    "definition": Syntax.DEFINITION,
    "table_open": Syntax.TABLE,
    "em_open": Syntax.ITALIC,
    "strong_open": Syntax.BOLD,
    "s_open": Syntax.STRUCK,
    "link_open": Syntax.LINK,
    "softbreak": Syntax.SOFT_BREAK,
    "hardbreak": Syntax.HARD_BREAK,
}
_SPACE = " \t\r\n"
_TASK_BOX = re.compile(r"\[[ xX]\](?![^ \t\n])")
_BAR = re.compile(r"(?<!\\)\|")


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("commonmark", {"html": False, "inline_definitions": True})
        self.enable(["table", "strikethrough"]).disable("fragments_join")
        self.inline.ruler.at("link", self._noting_end(rules_inline.link))
        self.inline.ruler.at("image", self._noting_end(rules_inline.image))

    def validateLink(self, url: str) -> bool:  # noqa: N802
        """A link to a file on the author's disk is still a link. What is safe to show is up to the renderer."""
        return True

    @staticmethod
    def _noting_end(
        rule: Callable[[rules_inline.StateInline, bool], bool],
    ) -> Callable[[rules_inline.StateInline, bool], bool]:
        def noting(state: rules_inline.StateInline, silent: bool) -> bool:
            if (found := rule(state, silent)) and not silent:
                state.tokens[-1].meta["end"] = state.pos
            return found

        return noting


_PARSER = _Parser()


def parse_blocks(text: str) -> tuple[Node, ...]:
    """The top-level blocks of `text`, with the blocks inside them."""
    give_way()
    text = text.replace("\r\n", " \n")
    tokens: list[Token] = []
    _PARSER.block.parse(text, _PARSER, {}, tokens)
    return _BlockReader(text, tokens).blocks()


def parse_inlines(block: Node, definitions: Definitions = ()) -> tuple[Node, ...]:
    """The inlines of a paragraph, heading or cell, placed as the block is. Other blocks have none."""
    if not block.runs:
        return ()
    give_way()
    references = {label: {"href": address, "title": ""} for label, address in reversed(definitions)}
    tokens = _PARSER.inline.parse(block.text, _PARSER, {"references": references}, [])
    return _InlineReader(block).inlines(iter(tokens), 0)[0]


def walk(nodes: Iterable[Node]) -> Iterator[Node]:
    """Each node, followed by those inside it."""
    for node in nodes:
        yield node
        if node.children:
            yield from walk(node.children)


def nodes_over(nodes: Sequence[Node], start: int, end: int) -> Iterator[Node]:
    """The nodes that overlap the stretch from `start` to `end`, each followed by those inside it that do."""
    for node in nodes[bisect_right(nodes, start, key=lambda node: node.end) :]:
        if node.start >= end:
            break
        yield node
        yield from nodes_over(node.children, start, end)


@lru_cache(maxsize=4000)
def plain_words(markdown: str) -> str:
    """What a reader sees of a heading's or a line's Markdown."""
    line = " ".join(markdown.split())
    if set(line).isdisjoint("\\`*_~[<&"):  # Most headings are plain, and a document may have thousands.
        return line
    inlines = walk(parse_inlines(Node(Syntax.PARAGRAPH, 0, len(line), line, runs=((0, len(line)),))))
    return "".join(node.text for node in inlines if node.kind not in (Syntax.LINK, Syntax.IMAGE, Syntax.DESTINATION))


def table_row(text: str, start: int, end: int) -> Node:
    """The line from `start` to `end`, read as a row of a table."""
    start, end = _trimmed(text, start, end)
    bars = [bar.span() for bar in _BAR.finditer(text, start, end)]
    cells = []
    for (_, first), (last, _) in zip([(start, start), *bars], [*bars, (end, end)], strict=True):
        if last > start and first < end:
            first, last = _trimmed(text, first, last)
            runs, words = [(first, last)], text[first:last]
            if "|" in words:  # The backslash before a bar belongs to the table, even within code.
                cuts = [first + bar.start() for bar in re.finditer(r"\\\|", words)]
                runs = list(zip([first, *(cut + 1 for cut in cuts)], [*cuts, last], strict=True))
            cells.append(Node(Syntax.CELL, first, last, words.replace("\\|", "|"), (), (), tuple(runs)))
    return Node(Syntax.ROW, start, end, "", tuple(bars), tuple(cells))


def _trimmed(text: str, start: int, end: int) -> Extent:
    """Without spaces at either end. Where there are only spaces, the place after the first."""
    part = text[start:end]
    if not (length := len(part.strip(_SPACE))):
        return (min(start + 1, end),) * 2
    start = end - len(part.lstrip(_SPACE))
    return start, start + length


def _destination(text: str, after: int, end: int) -> tuple[Node, ...]:
    start = end - len(text[after:end].lstrip(_SPACE))
    found = parseLinkDestination(text, start, end)
    angled = text.startswith("<", start)
    return (Node(Syntax.DESTINATION, start + angled, found.pos - angled, found.str),) if found.ok else ()


class _BlockReader:
    def __init__(self, text: str, tokens: list[Token]) -> None:
        self._text = text
        self._tokens = iter(tokens)
        self._starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
        self._ends = [start - 1 for start in self._starts[1:]]
        # As quotes and items are entered, `_starts` moves past their marks.

    def blocks(self) -> tuple[Node, ...]:
        """Up to the end of the block that is open."""
        found = []
        for token in self._tokens:
            if not token.map:
                break
            found.append(self._block(token, *token.map))
        return tuple(found)

    def _line(self, number: int) -> Extent:
        return _trimmed(self._text, self._starts[number], self._ends[number])

    def _block(self, token: Token, first: int, stop: int) -> Node:
        kind, text = _KINDS[token.type], self._text
        lines = [self._line(number) for number in range(first, stop)]
        start, end = lines[0][0], next((b for a, b in reversed(lines) if a < b), lines[0][1])
        if kind is Syntax.PARAGRAPH or kind is Syntax.HEADING:
            return self._words(token, first, lines)
        if kind is Syntax.TABLE:
            next(later for later in self._tokens if later.type == "table_close")
            return Node(kind, start, end, children=tuple(table_row(text, *line) for line in lines))
        if kind is Syntax.FENCED_CODE:
            inside = len(token.content.removesuffix("\n").split("\n")) if token.content else 0
            closed = inside < len(lines) - 1 and text.startswith(token.markup, lines[-1][0])
            fences = ((start, start + len(token.markup)), *lines[-1:] * closed)
            return Node(kind, start, end if closed else self._ends[stop - 1], token.info.strip(), fences)
        if kind is Syntax.DEFINITION:
            colon = next(found.end() for found in re.compile(r"\\.|\]:").finditer(text, start) if found[0] == "]:")
            after = next(max(a, colon) for a, b in lines if b > colon)
            return Node(kind, start, end, token.meta["id"], (), _destination(text, after, end))
        if not token.nesting:
            return Node(kind, start, end, marks=((start, end),) if kind is Syntax.RULE else ())
        marks, marker = [], token.info + token.markup if kind is Syntax.ITEM else ""
        for number, (at, line_end) in enumerate(lines if kind is Syntax.QUOTE else lines[:1] if marker else (), first):
            if marker or text.startswith(">", at, line_end):
                self._starts[number] = at + len(marker or ">")
                marks.append((at, self._starts[number]))
        children = self.blocks()
        children = self._with_task_box(children) if marker and children else children
        return Node(kind, start, max(end, children[-1].end) if children else end, marker, tuple(marks), children)

    def _words(self, token: Token, first: int, lines: list[Extent]) -> Node:
        content, _ = next(self._tokens).content, next(self._tokens)
        (start, _), (_, end) = lines[0], lines[-1]
        if token.markup.startswith("#"):
            level = len(token.markup)
            at = self._text.find(content, start + level) if content else end
            closing = [_trimmed(self._text, at + len(content), end)] if at + len(content) < end else []
            marks = ((start, start + level), *closing)
            return Node(Syntax.HEADING, start, end, content, marks, (), ((at, at + len(content)),), level)
        # Each line of the content ends where its line of source does, whatever stands before it.
        *earlier, last = (line.lstrip(" \t") for line in content.split("\n"))
        runs = [(self._ends[n] - len(line), self._ends[n] + 1) for n, line in enumerate(earlier, first)]
        last_end = lines[len(earlier)][1]
        runs.append((max(last_end - len(last), lines[len(earlier)][0]), last_end))
        words = "".join(self._text[a:b] for a, b in runs)
        if token.markup:
            return Node(Syntax.HEADING, start, end, words, (lines[-1],), (), tuple(runs), int(token.tag[1]))
        return Node(Syntax.PARAGRAPH, start, end, words, (), (), tuple(runs))

    @staticmethod
    def _with_task_box(children: tuple[Node, ...]) -> tuple[Node, ...]:
        first, *rest = children
        if first.kind is not Syntax.PARAGRAPH or not _TASK_BOX.match(first.text):
            return children
        box = Node(Syntax.TASK_BOX, first.start, first.start + 3, first.text[:3])
        if not (words := first.text[3:].lstrip(_SPACE)):
            return (box, *rest)
        lines = first.text.count("\n") - words.count("\n")
        runs = first.runs[lines:] if lines else ((first.start + len(first.text) - len(words), first.runs[0][1]),)
        runs += () if lines else first.runs[1:]
        return (box, first._replace(start=runs[0][0], text=words, runs=runs), *rest)


class _InlineReader:
    """Steps through a block's `text`, and places what it finds in the source by way of the block's `runs`."""

    def __init__(self, block: Node) -> None:
        self._text, self._runs = block.text, block.runs
        self._run_starts = list(accumulate((end - start for start, end in block.runs[:-1]), initial=0))
        self._in_cell = block.kind is Syntax.CELL
        self._at = 0

    def _placed(self, start: int, end: int) -> Extent:
        first, last = (bisect_right(self._run_starts, at) - 1 for at in (start, max(end - 1, start)))
        escaped_bar = self._in_cell and first > 0 and start == self._run_starts[first]
        return (
            self._runs[first][0] + start - self._run_starts[first] - escaped_bar,
            self._runs[last][0] + end - self._run_starts[last],
        )

    def _step(self, length: int) -> Extent:
        self._at += length
        return self._placed(self._at - length, self._at)

    def inlines(self, tokens: Iterator[Token], origin: int) -> tuple[tuple[Node, ...], Token | None]:
        """Up to the token that closes the open inline, and that token. Tokens count from `origin`."""
        found: list[Node] = []
        words: list[str] = []
        for token in tokens:
            if token.type == "text":
                words.append(token.content)
                continue
            found += self._text_nodes("".join(words))
            words.clear()
            if token.nesting < 0:
                return tuple(found), token
            found.append(self._inline(token, tokens, origin))
        return (*found, *self._text_nodes("".join(words))), None

    def _text_nodes(self, words: str) -> Iterator[Node]:
        for part in re.split(r"(\|)", words) if self._in_cell else (words,):
            if part:
                yield Node(
                    Syntax.ESCAPE if self._in_cell and part == "|" else Syntax.TEXT, *self._step(len(part)), part
                )

    def _inline(self, token: Token, tokens: Iterator[Token], origin: int) -> Node:
        text, start, width = self._text, self._at, len(token.markup)
        if token.type == "text_special":
            kind = Syntax.ENTITY if token.info == "entity" else Syntax.ESCAPE
            return Node(Syntax.TEXT if token.content == token.markup else kind, *self._step(width), token.content)
        if token.type in ("softbreak", "hardbreak"):
            return Node(_KINDS[token.type], *self._step(text.index("\n", start) + 1 - start), " ")
        children: tuple[Node, ...] = ()
        if token.type == "code_inline":
            kind, words, opening = Syntax.CODE, token.content, self._step(width)
            self._at = next(run.start() for run in re.compile("`+").finditer(text, self._at) if run[0] == token.markup)
            closing = self._step(width)
        elif token.markup == "autolink":
            kind, words, opening = Syntax.LINK, str(token.attrs["href"]), self._step(1)
            children = tuple(self._text_nodes(text[self._at : text.index(">", start)]))
            closing, _, _ = self._step(1), next(tokens), next(tokens)
        elif token.type in ("link_open", "image"):
            is_link = token.type == "link_open"
            kind, words = (
                (Syntax.LINK, str(token.attrs["href"])) if is_link else (Syntax.IMAGE, str(token.attrs["src"]))
            )
            opening = self._step(1 if is_link else 2)
            children, last = self.inlines(*((tokens, origin) if is_link else (iter(token.children or ()), self._at)))
            end = origin + (last or token).meta["end"]
            for node in _destination(text, self._at + 2, end) if text.startswith("](", self._at, end) else ():
                first, stop = self._placed(node.start, node.end)
                children += (node._replace(start=first, end=stop),)
            closing = self._step(end - self._at)
        else:
            kind, words, opening = _KINDS[token.type], "", self._step(width)
            children, closing = self.inlines(tokens, origin)[0], self._step(width)
        return Node(kind, opening[0], closing[1], words, (opening, closing), children)
