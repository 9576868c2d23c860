"""Which lines of a PDF's column belong to one paragraph, and where they only wrap."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from studio.documents.pdf.layout import (
    BULLETS,
    TICKS,
    TextLine,
)

SENTENCE_END = re.compile(r"[.:;!?؟。][\"'”’)\]]*$")
_RUN_IN_HEADING = re.compile(r"[^:]{1,40}:")
SHORTEST_WRAPPED = 30
NARROWEST_COLUMN, WIDEST_SPACE = 12, 3
"""In type sizes."""


@dataclass
class LineGroup:
    """The lines of a paragraph."""

    lines: list[TextLine]
    wraps: list[bool] = field(default_factory=list)
    """For each line after the first, whether it is there only because the one before was full."""
    is_full: bool = False
    """Whether its last line reaches the edge of its column."""
    is_aside: bool = False
    page: int = 0
    """Where it starts."""
    mark: str = ""
    """Its number or sign, if it is a footnote."""


def grouped(lines: list[TextLine]) -> Iterator[LineGroup]:
    group = None
    for at, line in enumerate(lines):
        if group and not group.is_aside and line.text:
            above = group.lines[-1]
            wraps = _is_full(lines, at - 1, first_word_room(line))
            wraps = wraps or (above.bold and _is_full(lines, at - 1, first_word_room(line), in_any_type=True))
            if _goes_on(group, line, wraps):
                group.lines.append(line)
                is_long = above.right - above.left > NARROWEST_COLUMN * above.size
                wraps = wraps or (is_long and runs_on(above, line) and not above.wide_gaps)
                group.wraps.append(wraps and not stand_apart(above.text, line.text))
                continue
        if group:
            group.is_full = _ends_full(lines, at - 1, group)
            yield group
        group = LineGroup([line], is_aside=not line.text or line.fragments[0].angle % 90 != 0)
    if group:
        group.is_full = _ends_full(lines, len(lines) - 1, group)
        yield group


def _ends_full(lines: list[TextLine], at: int, group: LineGroup) -> bool:
    is_long = len(group.lines) > 1 or len(lines[at].text) > 2 * SHORTEST_WRAPPED or lines[at].pieces[0].shift > 0
    return is_long and _is_full(lines, at, 4 * lines[at].size)


def _is_full(lines: list[TextLine], at: int, word: float, in_any_type: bool = False) -> bool:
    """Whether a line has no room for a word of that width. The lines around it show where its column ends."""
    line = lines[at]
    reach = WIDEST_SPACE * line.size
    left, edge = line.left, line.right
    for near in lines[max(at - 4, 0) : at + 5]:
        if near.right > edge and abs(near.left - left) <= reach and (in_any_type or looks_like(near, line)):
            edge = near.right
    is_wide = edge - line.left > NARROWEST_COLUMN * line.size
    is_long = len(line.text) > SHORTEST_WRAPPED or edge - line.right > 0.1
    return is_wide and is_long and line.right + word > edge and not line.wide_gaps


def stand_apart(above: str, line: str) -> bool:
    """Whether two lines read as entries of a list, or would put two figures side by side, if they were joined."""
    are_alike = above.partition(" ")[0] == line.partition(" ")[0] or (": " in above and ": " in line)
    return above[-1].isdigit() and (line[0].isdigit() or (are_alike and line[0].isupper()))


def runs_on(above: TextLine, line: TextLine) -> bool:
    return line.text[:1].islower() and not SENTENCE_END.search(above.text)


def _goes_on(group: LineGroup, line: TextLine, wraps: bool) -> bool:
    above = group.lines[-1]
    is_close = -1 < above.baseline - line.baseline < (2.5 if runs_on(above, line) else 1.6) * line.size
    if not is_close or not looks_like(above, line) or line.left > above.right or line.right < above.left:
        return False
    ends, is_item = SENTENCE_END.search(above.text), group.lines[0].starts_an_item
    if line.starts_an_item:  # Or a sentence has wrapped just before a number, as in "section / 4.2 of".
        is_set_off = line.fragments[0].is_marker or (line.text[0] in BULLETS + TICKS and line.text[0] not in "–-")
        is_within = line.left > group.lines[0].left + line.size / 2 or not is_item
        return wraps and is_within and not ends and not is_set_off and len(above.text) > SHORTEST_WRAPPED
    if ends and not line.bold and line.fragments[0].opens_in_bold and _RUN_IN_HEADING.match(line.text):
        return False
    is_indented = line.left > above.left + 0.8 * line.size and not (is_item and len(group.lines) == 1)
    return not (is_indented and ends and len(group.lines) > 1)


def looks_like(one: TextLine, other: TextLine) -> bool:
    is_same_kind = one.bold == other.bold and one.fragments[-1].is_heading == other.fragments[-1].is_heading
    return is_same_kind and abs(one.size - other.size) < 0.04 * one.size


def first_word_room(line: TextLine) -> float:
    """How much room a line's first word would have needed on the line above, with some to spare."""
    return line.fragments[0].first_word + line.size
