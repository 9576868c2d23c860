"""The toolbar's commands and the Enter and Tab keys, for authors who do not know Markdown."""

import re
from collections.abc import Callable

from studio.documents.markdown.edit import Edit, replacing
from studio.documents.markdown.tables import format_table
from studio.documents.text import line_span

_ITEM = re.compile(
    r"(?P<indent>[ \t]*)(?:(?P<bullet>[-*+])|(?P<number>\d{1,9})(?P<dot>[.)]))(?P<gap>[ \t]+)(?P<box>\[[ xX]\] )?"
)
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t]+|$)")
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def toggle_emphasis(text: str, start: int, end: int, stars: int) -> Edit:
    """Italic with one star and bold with two, line by line. With no selection it takes the word at the cursor."""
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
    spans = [span for line in re.compile(r".+").finditer(text, start, end) if (span := _words_of(text, *line.span()))]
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
    """Without a list marker, spaces, or stars that wrap the whole."""
    line_start = line_span(text, start)[0]
    marker = _ITEM.match(text, line_start) or _HEADING.match(text, line_start)
    start = min(max(start, marker.end() if marker else 0), end)
    words = text[start:end].strip()
    start += text[start:end].find(words)
    wrapped = re.fullmatch(r"(\*{1,3})[^*]+\1", words)
    inset = len(wrapped[1]) if wrapped else 0
    return (start + inset, start + len(words) - inset) if words else None


def _is_emphasised(text: str, start: int, end: int, stars: int) -> bool:
    before, after = text[max(start - 3, 0) : start], text[end : end + 3]
    return min(len(before) - len(before.rstrip("*")), len(after) - len(after.lstrip("*"))) in (stars, 3)


def _change_lines(text: str, start: int, end: int, change: Callable[[list[str]], list[str]]) -> Edit:
    first, last = line_span(text, start, end - 1 if end > start and text[end - 1] == "\n" else end)
    new = "\n".join(change(text[first:last].split("\n")))
    cursor = max(first + len(new) - (last - end), first)
    return replacing(text, first, last, new, (cursor, cursor) if start == end else (first, first + len(new)))


def _bare(line: str) -> str:
    marker = _ITEM.match(line) or _HEADING.match(line)
    return line[marker.end() :] if marker else line.lstrip()


def set_heading(text: str, start: int, end: int, level: int) -> Edit:
    """Level 0, or the level that the line has already, makes it ordinary text."""

    def change(lines: list[str]) -> list[str]:
        current = _HEADING.match(lines[0])
        prefix = "" if not level or (current and len(current[1]) == level) else "#" * level + " "
        return [prefix + _bare(line) if line.strip() or len(lines) == 1 else line for line in lines]

    return _change_lines(text, start, end, change)


def toggle_list(text: str, start: int, end: int, numbered: bool) -> Edit:
    def change(lines: list[str]) -> list[str]:
        filled = [number for number, line in enumerate(lines) if line.strip()] or [0]
        items = [_ITEM.match(lines[number]) for number in filled]
        removing = all(item and bool(item["number"]) == numbered for item in items)
        for step, (number, item) in enumerate(zip(filled, items, strict=True), 1):
            marker = (item["indent"] if item else "") + (f"{step}. " if numbered else "- ")
            lines[number] = ("" if removing else marker) + _bare(lines[number])
        return lines

    return _renumbered(_change_lines(text, start, end, change))


def continue_list(text: str, offset: int) -> Edit | None:
    """Enter in a list: a new item, or on an empty one a step out of the list. None elsewhere."""
    start, end = line_span(text, offset)
    item = _ITEM.match(text, start, end)
    if not item or offset < item.end():
        return None
    if not text[item.end() : end].strip():
        return shift_items(text, offset, offset, outwards=True) if item["indent"] else replacing(text, start, end, "\n")
    marker = item["bullet"] or f"{int(item['number']) + 1}{item['dot']}"
    rest = end - len(text[offset:end].lstrip(" "))
    return _renumbered(replacing(text, offset, rest, f"\n{item['indent']}{marker} {'[ ] ' if item['box'] else ''}"))


def shift_items(text: str, start: int, end: int, outwards: bool) -> Edit | None:
    """Tab in a list: nest the items under the one above, or take them out again. None outside a list."""
    line_start = line_span(text, start)[0]
    if not (item := _ITEM.match(text, line_start)):
        return None
    depth = len(item["indent"])
    above = (_ITEM.match(line) for line in reversed(text[max(line_start - 20_000, 0) : line_start].split("\n")))
    parent = next((found for found in above if found and len(found["indent"]) <= depth - outwards), None)
    if not parent:
        return Edit(text, (start, end))
    indent = " " * (len(parent["indent"]) if outwards else parent.end("gap"))

    def change(lines: list[str]) -> list[str]:
        if item["number"] and not outwards:
            lines[0] = lines[0].replace(item["number"], "1", 1)  # Only a list that starts at 1 can nest under text.
        return [indent + line.removeprefix(item["indent"]) if line.strip() else line for line in lines]

    return _renumbered(_change_lines(text, start, end, change))


def _renumbered(edit: Edit) -> Edit:
    """Count the steps of the list at the selection afresh, each level from its first number."""
    text, selection = edit
    start, end = line_span(text, *selection)

    def in_list(first: int, last: int) -> bool:
        return bool(_ITEM.match(text, first, last)) or text[first:last].startswith("  ")

    while start and in_list(*(above := line_span(text, start - 1))):
        start = above[0]
    while end < len(text) and in_list(*(below := line_span(text, end + 1))):
        end = below[1]
    counts: dict[int, int] = {}
    lines, moved, offset = [], list(selection), start
    for line in text[start:end].split("\n"):
        new = line
        if item := _ITEM.match(line):
            depth = len(item["indent"])
            counts = {at: count for at, count in counts.items() if at < depth + bool(item["number"])}
            if item["number"]:
                counts[depth] = counts[depth] + 1 if depth in counts else int(item["number"])
                new = f"{item['indent']}{counts[depth]}{line[item.end('number') :]}"
        moved = [at + (len(new) - len(line)) * (was > offset) for at, was in zip(moved, selection, strict=True)]
        offset += len(line) + 1
        lines.append(new)
    return replacing(text, start, end, "\n".join(lines), (moved[0], moved[1]))


def insert_block(text: str, start: int, end: int, block: str) -> Edit:
    """With a blank line on each side, which a table or a list needs to be seen as one."""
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
    """The selection, if there is one, becomes the link's words."""
    words = " ".join(text[start:end].split())
    padding = " " if words and text[end - 1] == " " else ""
    words = re.sub(r"(?<!\\)([\[\]])", r"\\\1", words or label)
    return replacing(text, start, end, f"[{words}]({address}){padding}")
