"""Which parts of a line of Markdown the source editor styles. Only the pieces on screen cost time."""

import re
from collections.abc import Iterator
from functools import lru_cache

from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.tree import Node, Syntax, nodes_over, parse_inlines, walk

StyledSpan = tuple[int, int, str]
"""Start, end and role. Later spans are laid over earlier ones."""

_LONGEST_STYLED = 7000
_PATH = re.compile(r"(?<!\w)(?:references|assets|scripts)/[\w./%-]*\w")
_ROLES = {
    Syntax.CODE: "code",
    Syntax.BOLD: "bold",
    Syntax.ITALIC: "italic",
    Syntax.STRUCK: "struck",
    Syntax.LINK: "link",
    Syntax.IMAGE: "link",
}


def line_styles(index: PieceIndex, start: int, end: int) -> tuple[StyledSpan, ...]:
    """The styles of the line from `start` to `end`, counted from its start."""
    if index.is_code(start):
        return ((0, end - start, "fixed"),)
    spans: list[StyledSpan] = []
    for block in nodes_over(index.blocks(start, start), start, end):
        if block.kind is Syntax.HEADING:
            spans.append((block.start, block.end, f"heading{min(block.level, 3)}"))
        elif block.kind is Syntax.TABLE:
            dashes = block.children[1]
            spans += [(start, end, "table"), (dashes.start, dashes.end, "marker")]
        spans += [(*mark, "muted" if block.kind in (Syntax.QUOTE, Syntax.ITEM) else "marker") for mark in block.marks]
        if 0 < len(block.text) <= _LONGEST_STYLED:
            inlines = _inline_styles(block.moved(-block.start))
            spans += [(a + block.start, b + block.start, role) for a, b, role in inlines]
    return tuple((max(a, start) - start, min(b, end) - start, role) for a, b, role in spans if a < end and b > start)


@lru_cache(maxsize=2000)
def _inline_styles(block: Node) -> tuple[StyledSpan, ...]:
    return tuple(span for node in walk(parse_inlines(block)) for span in _styles_of(node))


def _styles_of(node: Node) -> Iterator[StyledSpan]:
    if role := _ROLES.get(node.kind):
        yield node.marks[0][1], node.marks[1][0], role
        yield from ((*mark, "marker") for mark in node.marks)
    elif node.kind is Syntax.TEXT:
        yield from ((node.start + path.start(), node.start + path.end(), "link") for path in _PATH.finditer(node.text))
