"""The toolbar's commands and the Enter and Tab keys, for authors who do not know Markdown."""

import re
from collections import Counter
from typing import NamedTuple

from studio.documents.markdown.edit import Edit, replacing, replacing_each
from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.tables import format_table
from studio.documents.markdown.tree import LISTS, Node, Syntax, nodes_over
from studio.documents.text import line_span

_LEFT_ALONE = {Syntax.FENCED_CODE, Syntax.INDENTED_CODE, Syntax.TABLE, Syntax.RULE, Syntax.DEFINITION}
_STAND_IN = "\ufdd0"  # Unicode keeps it for a program's own use, and the editor never holds one.
_TO_THE_MARGIN = -1000
_INDENT = re.compile(r"[ \t]*")
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


class _Line(NamedTuple):
    """A line of the text, and the blocks that reach onto it, outermost first."""

    start: int
    end: int
    blocks: list[Node]

    def all(self, *kinds: Syntax) -> list[Node]:
        return [block for block in self.blocks if block.kind in kinds]

    @property
    def item(self) -> Node | None:
        """The innermost list item that starts on this line."""
        return next((item for item in self.all(Syntax.ITEM)[-1:] if item.start >= self.start), None)


class _Rewrite:
    """Collects changes to the markers and indentation of the lines from `start` to `end`, to make them at once."""

    def __init__(self, index: PieceIndex, start: int, end: int, whole: bool = False) -> None:
        self.text = text = index.text
        self._selection = start, end
        self.span = line_span(text, start, end - 1 if end > start and text[end - 1] == "\n" else end)
        self.blocks = index.blocks(*self.span, whole)
        self.lines = self._lines(*self.span)
        self.changes: list[tuple[int, int, str]] = []
        self._shifts: Counter[int] = Counter()

    def _lines(self, start: int, end: int) -> list[_Line]:
        lines = []
        while start <= end:
            first, last = line_span(self.text, start)
            lines.append(_Line(first, last, list(nodes_over(self.blocks, first, last))))
            start = last + 1
        return lines

    def prose(self) -> list[_Line]:
        """The lines that may become headings or items. Indented text counts as prose if nothing else is selected."""
        filled = [line for line in self.lines if self.after_spaces(self.margin(line)) < line.end] or self.lines[:1]
        if all(line.all(Syntax.INDENTED_CODE) for line in filled):
            return filled
        return [line for line in filled if not any(b.kind in _LEFT_ALONE for b in line.blocks)]

    def after_spaces(self, offset: int) -> int:
        return found.end() if (found := _INDENT.match(self.text, offset)) else offset

    def column(self, offset: int) -> int:
        return len(self.text[line_span(self.text, offset)[0] : offset].expandtabs(4))

    def margin(self, line: _Line, of: Node | None = None) -> int:
        """Where a line's indentation starts: after the `>` of its quotes, or of those around the block `of`."""
        quotes = [quote for quote in line.all(Syntax.QUOTE) if not of or quote.start < of.start]
        ends = [end for quote in quotes for _, end in quote.marks if line.start < end <= line.end]
        return ends[-1] + self.text.startswith(" ", ends[-1]) if ends else line.start

    def shift(self, start: int, end: int, of: Node, columns: int) -> None:
        """Indent the lines from `start` to `end`, which belong to the block `of`. A lazy line needs none."""
        for line in self._lines(start, end) if columns else ():
            words = self.after_spaces(margin := self.margin(line, of))
            if words < line.end and (words > margin or line.item):
                self._shifts[margin] += columns

    def set_marker(self, item: Node, marker: str) -> None:
        """The item's other lines move with the marker's width, or they would fall out of the item."""
        if marker != item.text:
            self.changes.append((*item.marks[0], marker))
            self.shift(line_span(self.text, item.start)[1] + 1, item.end, item, len(marker) - len(item.text))

    def set_prefix(self, line: _Line, prefix: str) -> None:
        """Put `prefix` in place of a line's indentation, list marker and heading marks."""
        margin = self.margin(line, line.item)
        start = words = self.after_spaces(margin)
        self._shifts[margin] += _TO_THE_MARGIN
        if item := line.item:
            words = self.after_spaces(item.marks[0][1])
            self.shift(line.end + 1, item.end, item, self.column(margin) - self.column(words))
        for heading in line.all(Syntax.HEADING):
            if heading.marks[0][0] == heading.start:
                words = heading.runs[0][0] if heading.text else line.end
            if heading.text and line.start <= heading.runs[-1][0] <= line.end:
                self.changes.append((heading.runs[-1][1], heading.end, ""))
            elif heading.text and heading.runs[-1][0] < line.start:
                return  # The underline goes with the words above it.
        self.changes.append((start, words, prefix))

    def done(self, select_lines: bool = False) -> Edit:
        changes, (start, end) = list(self.changes), self._selection
        for margin, columns in self._shifts.items():
            words = self.after_spaces(margin)
            if words > margin or columns > 0:
                changes.append((margin, words, " " * (self.column(words) - self.column(margin) + columns)))
        whole_lines = select_lines and start < end
        text, selection = replacing_each(self.text, changes, self.span if whole_lines else (start, end))
        selection = line_span(text, *selection) if whole_lines else selection
        stand_in = text.find(_STAND_IN, selection[0], line_span(text, selection[1])[1])
        return replacing_each(text, [(stand_in, stand_in + 1, "")] if stand_in >= 0 else [], selection)


def toggle_emphasis(text: str, start: int, end: int, stars: int) -> Edit:
    """Italic with one star and bold with two, line by line. With no selection it takes the word at the cursor."""
    index = PieceIndex(text)
    if start == end and any(line.all(Syntax.FENCED_CODE) for line in _Rewrite(index, start, end).lines):
        return Edit(text, (start, end))
    if start == end:
        words = _WORD.finditer(text, *line_span(text, start))
        word = next((word for word in words if word.start() <= start <= word.end()), None)
        closing = "*" * stars
        if text.startswith(closing, start) and text[start - 1 : start].strip(" \n*"):
            return Edit(text, (start + stars, start + stars))  # The end of bold typing: step out, as Word does.
        typed = text[line_span(text, start)[0] : start]
        closes = text.startswith(closing, start) and not _WORD.match(text, start + stars)
        if closes and typed.count(closing) % 2 and typed.rstrip(" ")[-1] != "*":
            # Stars that follow a space do not close anything.
            spaces = len(typed) - len(typed.rstrip(" "))
            return replacing(text, start - spaces, start + stars, closing + " " * spaces)
        if not word or word.end() == start:
            opened = text.startswith(closing, start) and text.endswith(closing, 0, start)
            if opened:
                return replacing(text, start - stars, start + stars, "")
            return replacing(text, start, end, closing * 2, (start + stars, start + stars))
        start, end = word.span()
    blocks = list(nodes_over(index.blocks(start, end), start, end))
    dashes = {cell.start for block in blocks if block.kind is Syntax.TABLE for cell in block.children[1].children}
    worded = [block for block in blocks if block.start not in dashes]
    runs = [run for b in worded for run in ([(b.start, b.end)] if b.kind is Syntax.CELL else b.runs)]
    spans = [span for first, last in runs if (span := _words_of(text, max(first, start), min(last, end)))]
    if not spans:
        return Edit(text, (start, end))
    removing = all(_is_emphasised(text, first, last, stars) for first, last in spans)
    length = len(text)
    for first, last in reversed(spans):
        if removing:
            text = text[: first - stars] + text[first:last] + text[last + stars :]
        elif not _is_emphasised(text, first, last, stars):
            text = text[:first] + "*" * stars + text[first:last] + "*" * stars + text[last:]
    shift = -stars if removing else stars
    return Edit(text, (spans[0][0] + shift, spans[-1][1] + len(text) - length - shift))


def _words_of(text: str, start: int, end: int) -> tuple[int, int] | None:
    """The stretch from `start` to `end` without spaces, or stars that wrap the whole. None if nothing is left."""
    words = text[start:end].strip()
    start += text[start:end].find(words)
    wrapped = re.fullmatch(r"(\*{1,3})[^*]+\1", words)
    inset = len(wrapped[1]) if wrapped else 0
    return (start + inset, start + len(words) - inset) if words else None


def _is_emphasised(text: str, start: int, end: int, stars: int) -> bool:
    before, after = text[max(start - 3, 0) : start], text[end : end + 3]
    return min(len(before) - len(before.rstrip("*")), len(after) - len(after.lstrip("*"))) in (stars, 3)


def set_heading(text: str, start: int, end: int, level: int) -> Edit:
    """Make the selected lines headings. Level 0, or the level that the first has already, makes them ordinary text."""
    rewrite = _Rewrite(PieceIndex(text), start, end)
    lines = rewrite.prose()
    is_already = any(heading.level == level for line in lines[:1] for heading in line.all(Syntax.HEADING))
    for line in lines:
        rewrite.set_prefix(line, "" if is_already or not level else "#" * level + " ")
    return rewrite.done(select_lines=True)


def toggle_list(text: str, start: int, end: int, numbered: bool) -> Edit:
    """Make the selected lines bullets or steps, or ordinary text if they all are already."""
    index = PieceIndex(text)
    rewrite = _Rewrite(_as_if_typed_on(index, start, end), start, end)

    def only_continues(line: _Line) -> bool:
        in_selected_item = any(rewrite.span[0] <= item.start < line.start for item in line.all(Syntax.ITEM))
        return in_selected_item and rewrite.text.startswith((" ", "\t"), rewrite.margin(line))

    lines = [line for line in rewrite.prose() if line.item or not only_continues(line)]
    others = [line for line in lines if not line.item or line.item.text[0].isdigit() != numbered]
    marker = "1." if numbered else "-"
    for line in others or lines:
        if others and line.item:
            rewrite.set_marker(line.item, marker)
        else:
            rewrite.set_prefix(line, f"{marker} " if others else "")
    edit = rewrite.done(select_lines=True)
    return _renumbered(index, edit) if numbered else edit


def continue_list(index: PieceIndex, offset: int) -> Edit | None:
    """Enter in a list: a new item, or on an empty one a step out of the list. None elsewhere."""
    text = index.text
    rewrite = _Rewrite(_as_if_typed_on(index, offset, offset), offset, offset)
    line, end = rewrite.lines[0], line_span(text, offset)[1]
    if not (item := line.item):
        return None
    boxes = line.all(Syntax.TASK_BOX)
    words = rewrite.after_spaces(boxes[0].end if boxes else item.marks[0][1])
    margin = re.sub(r"[^>\t]", " ", text[line.start : item.start])
    if offset < min(words, end):
        return None
    if words >= end and len(line.all(Syntax.ITEM)) > 1:
        return shift_items(index, offset, offset, outwards=True)
    if words >= end:
        return replacing(text, line.start, end, f"{margin.rstrip()}\n{margin if '>' in margin else ''}")
    numbered = item.text[0].isdigit()
    edit = replacing(text, offset, rewrite.after_spaces(offset), f"\n{margin}{item.text} {'[ ] ' if boxes else ''}")
    return _renumbered(index, edit) if numbered else edit


def shift_items(index: PieceIndex, start: int, end: int, outwards: bool) -> Edit | None:
    """Tab in a list: nest the items under the one above, or take them out again. None outside a list."""
    text = index.text
    rewrite = _Rewrite(_as_if_typed_on(index, start, end), start, end, whole=True)
    line = rewrite.lines[0]
    if not (item := line.item):
        return None
    *parents, _ = line.all(Syntax.ITEM)
    around = line.blocks[: line.blocks.index(item) - 1]
    level = [
        sibling
        for block in (around[-1].children if around else rewrite.blocks)
        for sibling in (block.children if block.kind in LISTS else [block])
    ]
    place = level.index(item)
    last = max(rewrite.span[1], *(each.item.end for each in rewrite.lines if each.item))
    if outwards:
        column = rewrite.column(parents[-1].start if parents else rewrite.margin(line, item))
        restarting = [later for later in level[place:] if later.start > last][:1] if parents else []
    elif place and level[place - 1].kind is Syntax.ITEM:
        column, restarting = rewrite.column(rewrite.after_spaces(level[place - 1].marks[0][1])), [item]
    else:
        return Edit(text, (start, end))
    for step in restarting:  # Only a list that starts at 1 can nest under text.
        if step.kind is Syntax.ITEM and step.text[0].isdigit():
            rewrite.set_marker(step, f"1{step.text[-1]}")
    rewrite.shift(line.start, last, item, column - rewrite.column(item.start))
    return _renumbered(index, rewrite.done(select_lines=True))


def _as_if_typed_on(index: PieceIndex, start: int, end: int) -> PieceIndex:
    """Markdown does not take an empty item under text for an item, so the cursor's line gets a stand-in for words."""
    text, line_end = index.text, line_span(index.text, end)[1]
    is_open = start == end and text.endswith((" ", "\t"), 0, line_end)
    return index.edited(text[:line_end] + _STAND_IN + text[line_end:]) if is_open else index


def _renumbered(index: PieceIndex, edit: Edit) -> Edit:
    """Count the steps of the lists at the selection afresh, each from its first number."""
    index, (start, end) = index.edited(edit.text), edit.selection
    rewrite = _Rewrite(_as_if_typed_on(index, start, end), start, end, whole=True)
    for block in nodes_over(rewrite.blocks, *rewrite.span):
        if block.kind is Syntax.NUMBERED_LIST:
            for number, item in enumerate(block.children, int(block.children[0].text[:-1])):
                rewrite.set_marker(item, f"{number}{item.text[-1]}")
    return rewrite.done()


def insert_block(text: str, start: int, end: int, block: str) -> Edit:
    """Put `block` in place of the selection, with a blank line on each side, as a table or a list needs."""
    before, after = text[max(start - 2, 0) : start], text[end : end + 2]
    lead = "\n" * (2 - len(before) + len(before.rstrip("\n"))) if start else ""
    tail = "\n" * ((2 if after.strip() else 1) - len(after) + len(after.lstrip("\n")))
    cursor = start + len(lead + block)
    return replacing(text, start, end, lead + block + tail, (cursor, cursor))


def insert_table(text: str, start: int, end: int) -> Edit:
    table, at = format_table([["Column 1", "Column 2", "Column 3"], [], []]), line_span(text, end)[1]
    edit = insert_block(text, at, at, table)
    first = edit.selection[0] - len(table) + 2
    return Edit(edit.text, (first, first + len("Column 1")))


def web_address(typed: str) -> str:
    """What a link needs for an address as people type it: “gov.uk/holiday”, “intranet:8080” or “hr@example.com”."""
    has_scheme = re.match(r"[a-zA-Z][\w+.-]*:(?!\d{1,5}(?:/|$))", typed)
    scheme = "" if has_scheme else "mailto:" if re.fullmatch(r"[^\s/@]+@[^\s/@]+", typed) else "https://"
    return scheme + typed.replace(" ", "%20").replace("(", "%28").replace(")", "%29")


def insert_link(text: str, start: int, end: int, address: str, label: str) -> Edit:
    """Insert a link whose words are the selection, or else `label`."""
    words = " ".join(text[start:end].split())
    padding = " " if words and text[end - 1] == " " else ""
    words = re.sub(r"(?<!\\)([\[\]])", r"\\\1", words or label)
    return replacing(text, start, end, f"[{words}]({address}){padding}")
