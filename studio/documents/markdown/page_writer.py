"""Edited blocks as Markdown again. What was not edited keeps its bytes, and what is new follows its neighbours."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import partial
from itertools import pairwise

from studio.documents.markdown.page_blocks import (
    BlockKind,
    BlockSource,
    BlockStyle,
    Container,
    Nest,
    PageBlock,
    continued,
    prefix_of,
    read_blocks,
    source_of,
)
from studio.documents.markdown.runs import MarkedRun, Runs, text_of, write_runs
from studio.documents.markdown.tree import Definitions


class _Care(IntEnum):
    """How much is rewritten beside an edit. Each is tried in turn until the text reads as the page does."""

    LEAST = 0
    FRESH_MARKS = 1
    BLANK_LINES = 2
    NEIGHBOURS = 3


def write_blocks(
    old: Sequence[PageBlock], wanted: Sequence[PageBlock], definitions: Definitions
) -> tuple[list[PageBlock], bool]:
    """`wanted` with a source for each block, and whether that reads back as them. It takes the place of `old`."""
    first = None
    for care in _Care:
        blocks = list(_written(old, wanted, definitions, care))
        first = first or blocks
        if _meaning(read_blocks(source_of(_flush(blocks)), definitions)) == _meaning(blocks):
            return blocks, True
    return first or [], False


def _flush(blocks: list[PageBlock]) -> list[PageBlock]:
    """Without the gap before the first, which belongs to what comes before."""
    real = [block for block in blocks if block.source]
    return [block.after("") for block in real[:1]] + real[1:]


def _levels(nest: Nest) -> list[tuple[bool, bool, bool]]:
    return [(c.is_item, c.is_numbered, c.is_item and c.opens) for c in nest]


def _meaning(blocks: Sequence[PageBlock]) -> list[object]:
    return [(b.kind, _levels(b.style.nest), b.style[2:], b.source.content, b.cell) for b in blocks if b.source]


def _written(
    old: Sequence[PageBlock], wanted: Sequence[PageBlock], definitions: Definitions, care: _Care
) -> Iterator[PageBlock]:
    sources = [block.source for block in old if block.source]
    predecessors = {later: earlier for earlier, later in pairwise(sources)}
    before: PageBlock | None = None
    before_was: BlockSource | None = None
    for number, block in enumerate(wanted):
        if _is_unwritten(block, before, wanted[number + 1] if number + 1 < len(wanted) else None):
            yield replace(block, source=None) if block.source else block
            continue
        was = block.source
        follows = was is not None and predecessors.get(was) is before_was
        is_edited = not was or was.runs != block.runs or was.style != block.style
        is_beside = not follows or (before is not None and before.source is not before_was)
        is_left_open = was is not None and block.kind is BlockKind.CODE and not was.tail  # It would take in the next.
        afresh = care >= (_Care.FRESH_MARKS if is_edited else _Care.NEIGHBOURS) and (
            is_edited or is_beside or is_left_open
        )
        source = was if was and not is_edited and not afresh else write_block(block, definitions, afresh)
        roomy = care >= _Care.BLANK_LINES and (is_edited or is_beside)
        is_in_table = block.cell and block.cell.number
        if not before:
            gap = sources[0].gap if sources else ""
        elif was and (is_in_table or (not roomy and _gap_holds(predecessors.get(was), was, before, block, follows))):
            gap = was.gap
        else:
            gap = _gap(before, block, sources, roomy)
        before, before_was = (block if source is was else replace(block, source=source)).after(gap), was
        yield before


def _gap_holds(above: BlockSource | None, was: BlockSource, before: PageBlock, block: PageBlock, follows: bool) -> bool:
    """Whether the gap that was under `above` suits the blocks that are now either side of it."""
    if not above or not (follows or was.gap.count("\n") > 1):
        return False
    return all(_levels(then.style.nest) == _levels(now.style.nest) for then, now in ((above, before), (was, block)))


def _is_unwritten(block: PageBlock, before: PageBlock | None, after: PageBlock | None) -> bool:
    """Whether it is an empty paragraph, or an empty item that Markdown would read as part of the line above."""
    style, was = block.style, block.source
    if block.kind not in (BlockKind.TEXT, BlockKind.SOURCE) or style.level or block.text.strip():
        return False
    if was and not was.content and was.style == style:
        return False
    if not any(container.is_item and container.opens for container in style.nest):
        return True
    depth = len(style.nest)
    starts_inner_list = before is not None and 0 < len(before.style.nest) < depth
    return starts_inner_list and not style.box and not (after and len(after.style.nest) >= depth)


def _gap(before: PageBlock, block: PageBlock, neighbours: Sequence[BlockSource], roomy: bool) -> str:
    nest, above = block.style.nest, before.style.nest
    shared = next((depth for depth, container in enumerate(nest) if container.opens), len(nest))
    blank_line = f"\n{prefix_of(nest[: min(shared, len(above))]).rstrip()}\n"
    if before.style.item and not before.runs and before.kind is BlockKind.TEXT and shared >= len(above):
        return "\n"  # An item cannot begin with two empty lines.
    if roomy or shared == len(nest) or not nest[shared].is_item or not any(c.is_item for c in above):
        return blank_line
    if shared < len(above) and above[shared].is_numbered != nest[shared].is_numbered:
        return blank_line
    gaps = (
        later.gap
        for earlier, later in pairwise(neighbours)
        if _levels(later.style.nest) == _levels(nest)
        and [c.is_numbered for c in earlier.style.nest[: len(nest)]] == [c.is_numbered for c in nest]
    )
    return blank_line if next(gaps, "").count("\n") > 1 else "\n"


def write_block(block: PageBlock, definitions: Definitions, afresh: bool = False) -> BlockSource:
    """The source for one block. It is written as it was wherever it is unchanged, unless `afresh`."""
    style, was, runs = block.style, block.source, block.runs
    kept = was if was and was.style == style and not afresh else None
    opening, margin = prefix_of(style.nest), prefix_of(continued(style.nest))
    is_same = was and was.runs == runs and (was.style.kind, was.style.level) == (style.kind, style.level)
    if was and is_same and (kept or not block.is_prose or _fits(style, definitions, was, was.content)):
        content, shown = was.content, was.shown
    elif block.is_prose:
        one_line = style.level and not (kept and "\n" in kept.tail)
        fits = partial(_fits, style, definitions, was)
        content, shown = write_runs(_on_one_line(runs) if one_line else runs, bool(block.cell), definitions, fits)
    else:
        content, shown = text_of(runs), runs

    if was and block.cell:
        head, body, tail = was.head, content.replace("|", "\\|"), was.tail
        if not kept:
            head = head if block.cell.column else opening + head.lstrip(" \t>")
            tail = re.sub(r"\n[ \t>]*", "\n" + margin, tail)
        tail = " " * max(was.width - len(body), 1) + tail.lstrip(" ") if was.width else tail
        tail = " " + tail if body.endswith("\\") and not tail.startswith(" ") else tail
    elif style.kind is BlockKind.CODE:
        if kept and bool(kept.content) == bool(content):
            head, tail, margin = kept.head, kept.tail, max(kept.margins, key=len, default=margin)
        else:
            fence = "~" if "`" in style.language or (was and "~~~" in was.head) else "`"
            fence *= max([3, *(len(run) + 1 for run in re.findall(rf"(?m)^\s*({fence}+)", content))])
            head, tail, kept = f"{opening}{fence}{style.language}" + "\n" * bool(content), f"\n{margin}{fence}", None
        body = _with_margins(content, kept, margin, margin) if content else ""
    else:
        start = "---" if style.kind is BlockKind.RULE else "#" * style.level + " " * bool(style.level)
        head, tail = (kept.head, kept.tail) if kept else (opening + style.box + " " * bool(style.box) + start, "")
        space = " " if content and head.strip() and not head[-1].isspace() and head[-1] != ">" else ""
        body = _with_margins(content, kept, space, margin) if content else ""
    return BlockSource(was.gap if was else "", head, body, tail, content, style, runs, shown, was.width if was else 0)


def _on_one_line(runs: Runs) -> Runs:
    return tuple(
        MarkedRun(run.text.replace("\n", " "), run.marks) if "\n" in run.text + run.written else run for run in runs
    )


def _fits(style: BlockStyle, definitions: Definitions, was: BlockSource | None, markdown: str) -> bool:
    """Whether `markdown` stays the words of such a block, rather than starting a list, a heading or the like."""
    if not markdown or (style.kind is BlockKind.CELL and was and "|" in was.head):
        return True
    if markdown[0].isalpha() and "\n" not in markdown and not style.level:
        return True
    head = "# " if style.level and "\n" not in markdown else ""
    head = head or ("- " + style.box + " " * bool(style.box) if style.item else "")
    # Lines that are indented further than they need be cannot start a block.
    is_deep = was and any(len(m) >= len(prefix_of(style.nest)) + 4 for m in was.margins[1:]) and was.style == style
    blocks = read_blocks(head + markdown.replace("\n", "\n" + " " * (6 if is_deep else 2)), definitions)
    return [(b.kind, b.source and b.source.content) for b in blocks] == [(BlockKind.TEXT, markdown)]


def _with_margins(content: str, was: BlockSource | None, first: str, margin: str) -> str:
    """Each line after its margin, which is the one it had if it is not new."""
    lines, old_lines = content.split("\n"), was.content.split("\n") if was and was.content else []
    margins = [(margin if number else first) for number in range(len(lines))]
    margins = [each if line else each.rstrip() for each, line in zip(margins, lines, strict=True)]
    if was and old_lines:
        old_margins = was.margins
        if len(lines) == len(old_lines):
            for number, (line, old_line) in enumerate(zip(lines, old_lines, strict=True)):
                if line == old_line or (line and old_line):
                    margins[number] = old_margins[number]
        else:
            shared = min(len(lines), len(old_lines))
            for numbers in (range(shared), range(-1, -shared, -1)):
                for number in numbers:
                    if lines[number] != old_lines[number]:
                        break
                    margins[number] = old_margins[number]
    return "\n".join(map(str.__add__, margins, lines))


def renested(old: Sequence[PageBlock], wanted: Sequence[PageBlock]) -> list[PageBlock]:
    """`wanted` with its lists in order: steps counted on, and each block in the item that is now above it."""
    earlier: dict[tuple[object, int], tuple[str, str]] = {}
    steps: dict[int, set[int]] = {}
    above: Nest = ()
    for block in old:
        for depth, container in enumerate(block.style.nest):
            if container.is_item and container.opens:
                sibling = _sibling(container, above, block.style.nest[:depth])
                earlier[block.source, depth] = container.marker, sibling.marker if sibling else ""
                if sibling and container.is_numbered:
                    steps.setdefault(depth, set()).add(int(container.marker[:-1]) - int(sibling.marker[:-1]))
        above = block.style.nest if block.source or block.style.item else above

    found, above = [], ()
    orphaned: set[int] = set()
    for block in wanted:
        if not _is_spacing(block):
            was = block.style.nest
            orphaned = {at for at in orphaned if at < len(was) and not any(c.opens for c in was[: at + 1])}
        nest: Nest = ()
        for at, container in enumerate(block.style.nest):
            depth = len(nest)
            outer: Container | None = above[depth] if depth < len(above) and not any(c.opens for c in nest) else None
            if not container.is_item:
                nest += (container._replace(opens=container.opens or not outer or outer.is_item),)
            elif container.opens:
                known = earlier.get((block.source, depth)) if block.source else None
                step = 0 if steps.get(depth) == {0} else 1
                nest += (_in_line_with(_sibling(container, above, nest), container, known, step),)
            elif outer and outer.is_item and at not in orphaned:
                nest += (outer._replace(opens=False),)
            else:
                orphaned.add(at)
        if nest != block.style.nest:
            block = block.styled(nest=nest)
        found.append(block.styled(box="") if block.style.box and not block.style.item else block)
        above = above if _is_spacing(block) else nest
    return found


def _is_spacing(block: PageBlock) -> bool:
    return _is_unwritten(block, None, None)


def _sibling(item: Container, above: Nest, outer: Nest) -> Container | None:
    """The item before `item` in its list."""
    if len(outer) >= len(above) or any(container.opens for container in outer):
        return None
    other = above[len(outer)]
    return other if other.is_item and other.is_numbered == item.is_numbered else None


def _in_line_with(sibling: Container | None, item: Container, known: tuple[str, str] | None, step: int) -> Container:
    """`known` is the marker that the item had, and that of the one before it."""
    is_new = not known or known[0] != item.marker
    if known and not is_new and (not item.is_numbered or known[1] == (sibling.marker if sibling else "")):
        return item
    if not sibling:
        return item if is_new else item._replace(marker=f"1{item.marker[-1]}")
    marker = f"{int(sibling.marker[:-1]) + step}{sibling.marker[-1]}" if item.is_numbered else sibling.marker
    return (sibling if is_new else item)._replace(marker=marker, opens=True)
