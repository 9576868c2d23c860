"""Puts a page's text and tables in the order that a reader takes them, whatever the order in which they were drawn.

The drawn order is usually right, and is the best guide to what belongs together. It gives way only to the layout.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, groupby

from studio.documents.pdf.layout import (
    LARGER,
    Fragment,
    Gap,
    Page,
    PlacedTable,
    Rows,
    TableOrText,
    TextLine,
    TextRun,
    by_fragment,
    lines_of,
)
from studio.documents.pdf.tables.unruled import unruled_tables

_MOST_BLOCKS = 250
"""A page with more is a map or a drawing, which has no order to find."""
_NEXT_LINE, _NEARBY = 1.9, 3.0
"""In type sizes."""
_MOST_WORDS_IN_A_VALUE = 4
_NARROWER = 0.7


@dataclass(eq=False)
class _Block:
    """A table, or lines that were drawn one under the other."""

    lines: list[TextLine]
    is_table: bool = False
    riders: list[TextLine] = field(default_factory=list)
    """Hidden and sideways lines, which follow the block that they were drawn with."""

    def measure(self) -> None:
        self.left, self.right = min(line.left for line in self.lines), max(line.right for line in self.lines)
        self.size = self.lines[0].size
        self.top = max(line.baseline for line in self.lines) + 0.6 * self.size
        self.bottom = min(line.baseline for line in self.lines)
        self.is_prose = not self.is_table and len(self.lines) > 2 and not all(map(_is_short, self.lines))

    def shares_column(self, other: "_Block") -> bool:
        return self.left < other.right and other.left < self.right

    def is_beside(self, other: "_Block") -> bool:
        return self.is_level(other) and not self.shares_column(other)

    def is_level(self, other: "_Block") -> bool:
        return self.bottom < other.top and other.bottom < self.top

    def is_just_above(self, other: "_Block") -> bool:
        return self.shares_column(other) and 0 < self.bottom - other.top < _NEARBY * max(self.size, other.size)


def passages_of(page: Page) -> list[TableOrText]:
    """Tables and running text, in order. Ask once the page header is gone, which could pass for a row."""
    fragments, tables = _with_unruled_tables(page.fragments, page)
    blocks = _blocks(fragments, tables, page.angle)
    if 1 < len(blocks) <= _MOST_BLOCKS:
        drawn = _fragments_in(blocks)
        whole = _with_late_cells(blocks, page)
        arranged = _fragments_in(_ordered(_with_values_joined(list(_parted_over_columns(whole)))))
        if arranged != drawn:  # Rows may have come together that were drawn apart.
            fragments, tables = _with_unruled_tables(arranged, page)
            blocks = _blocks(fragments, tables, page.angle)
    passages: list[TableOrText] = []
    given: set[PlacedTable] = set()
    for table, same in groupby(_fragments_in(blocks) or fragments, tables.get):
        if not table:
            passages.append(list(lines_of(same)))
        elif table not in given:
            given.add(table)
            passages.append(table)
    return passages


def _fragments_in(blocks: Iterable[_Block]) -> list[Fragment]:
    return [fragment for block in blocks for line in (*block.lines, *block.riders) for fragment in line.fragments]


def _is_rider(line: TextLine, angle: int) -> bool:
    return line.fragments[0].angle != angle or not any(fragment.text for fragment in line.fragments)


def _with_unruled_tables(fragments: list[Fragment], page: Page) -> tuple[list[Fragment], dict[Fragment, PlacedTable]]:
    """The fragments and all their tables. Columns of prose that were drawn across, line by line, are put in order."""
    tables = dict(page.tables)
    columns: dict[Fragment, list[Fragment]] = {}
    for is_taken, same in groupby(fragments, page.tables.__contains__):
        lines = () if is_taken else (line for line in lines_of(same) if not _is_rider(line, page.angle))
        for rows in unruled_tables([fragment for line in lines for fragment in line.fragments]):
            if _is_prose(rows):
                down = list(dict.fromkeys(f for column in zip(*rows, strict=True) for cell in column for f in cell))
                columns |= {f: [] for f in down} | {down[0]: [_starting_line(f) for f in down]}
            elif _could_be_table(rows):
                tables |= by_fragment([PlacedTable(rows, is_certain=False)])
    if columns:
        fragments = [placed for fragment in fragments for placed in columns.get(fragment, [fragment])]
    return fragments, tables


def _is_prose(rows: Rows) -> bool:
    """Whether sentences run on down every column."""

    def runs_on(cells: list[list[Fragment]]) -> bool:
        going_on = sum(cell[0].text[:1].islower() and cell[0].text.count(" ") > 2 for cell in cells)
        return 2 * going_on >= len(cells) > 1 and all(len(cell) == 1 for cell in cells)

    return all(runs_on([row[at] for row in rows if row[at]]) for at in range(len(rows[0])))


def _could_be_table(rows: Rows) -> bool:
    """Not if a row's cells are at different heights, or if they are only two headings over two columns of text."""
    for row in rows:
        cells = [cell for cell in row if cell]
        tallest = max(cells, key=len)
        top, bottom = tallest[0].baseline + 2 * tallest[0].size, tallest[-1].baseline - 2 * tallest[0].size
        if any(cell[-1].baseline > top or cell[0].baseline < bottom for cell in cells):
            return False
    pairs = zip(rows[0], rows[-1], strict=True)
    are_headings = all(head and cell and head[0].size > LARGER * cell[0].size for head, cell in pairs)
    return len(rows) > 2 or not are_headings or max(map(len, rows[-1])) == 1


def _starting_line(fragment: Fragment) -> Fragment:
    return replace(fragment, gap=Gap.NEW_LINE)


def _blocks(fragments: Sequence[Fragment], tables: dict[Fragment, PlacedTable], angle: int) -> list[_Block]:
    blocks: list[_Block] = []
    of_table: dict[PlacedTable, _Block] = {}
    riders: list[TextLine] = []
    for table, same in groupby(fragments, tables.get):
        if table and table not in of_table:
            blocks.append(of_table.setdefault(table, _Block([], is_table=True)))
        for line in lines_of(same):
            if table:
                of_table[table].lines.append(line)
            elif _is_rider(line, angle):
                (blocks[-1].riders if blocks else riders).append(line)
            elif blocks and not blocks[-1].is_table and _is_next_line(blocks[-1].lines[-1], line):
                blocks[-1].lines.append(line)
            elif len(blocks) > 1 and _is_taken_up(blocks[-2], blocks[-1], line):
                blocks[-2].lines.append(line)
                blocks[-2:] = blocks[-1], blocks[-2]
            else:
                blocks.append(_Block([line]))
    for block in blocks:
        block.measure()
    if blocks:
        blocks[0].riders[:0] = riders
    return blocks


def _is_next_line(above: TextLine, line: TextLine) -> bool:
    is_close = 0 < above.baseline - line.baseline < _NEXT_LINE * min(above.size, line.size)
    return is_close and line.left < above.right and above.left < line.right


def _is_taken_up(text: _Block, box: _Block, line: TextLine) -> bool:
    """Whether a line goes on with a sentence, in the middle of which a box at its side was drawn."""
    if text.is_table or box.is_table or len(box.lines) < 2 or not line.text[:1].islower():
        return False
    above = text.lines[-1]
    is_aside = box.lines[0].left > above.right and box.lines[0].text[:1].isupper()
    return is_aside and not _is_short(above) and above.text[-1].isalpha() and _is_next_line(above, line)


def _block_of(lines: list[TextLine], riders: list[TextLine]) -> _Block:
    block = _Block(lines, riders=riders)
    block.measure()
    return block


def _with_late_cells(blocks: list[_Block], page: Page) -> list[_Block]:
    """Puts in their rows the cells that were drawn after their table, as a spreadsheet's links and mixed fonts are."""
    for table in [block for block in blocks if block.is_table and block.lines[0].fragments[0] not in page.tables]:
        inside = (b for b in blocks if not b.is_table and b.is_level(table) and b.shares_column(table))
        for block in list(inside):
            rows = [next((at for at, row in enumerate(table.lines) if _fits(line, row)), -1) for line in block.lines]
            if min(rows) >= 0:
                for line, at in zip(block.lines, rows, strict=True):
                    first, *rest = sorted((*table.lines[at].fragments, *line.fragments), key=lambda f: f.left)
                    later = (replace(f, gap=Gap.WIDE) if f.gap is Gap.NEW_LINE else f for f in rest)
                    table.lines[at] = TextLine((_starting_line(first), *later))
                table.riders += block.riders
                blocks = [other for other in blocks if other is not block]
    return blocks


def _fits(line: TextLine, row: TextLine) -> bool:
    is_level = abs(line.baseline - row.baseline) < 0.3 * row.size
    return is_level and not any(f.left < line.right and line.left < f.right for f in row.fragments)


def _parted_over_columns(blocks: list[_Block]) -> Iterator[_Block]:
    """Headings that stand over two columns may have been drawn as one line."""
    for block in blocks:
        if not block.is_table and len(block.lines) == 1 and block.lines[0].wide_gaps:
            parts = [_block_of([TextLine((_starting_line(f),))], []) for f in block.lines[0].fragments]
            below = [[other for other in blocks if part.is_just_above(other)] for part in parts]
            if all(below) and all(set(one).isdisjoint(other) for one, other in combinations(below, 2)):
                parts[-1].riders = block.riders
                yield from parts
                continue
        yield block


def _is_title(block: _Block, blocks: list[_Block]) -> bool:
    """Whether a block stands above all the others, in larger type, and so belongs to no one column."""
    return all(other is block or (other.top < block.bottom and other.size < block.size) for other in blocks)


def _is_short(line: TextLine) -> bool:
    return line.text.count(" ") < _MOST_WORDS_IN_A_VALUE * len(line.fragments)


def _is_label(line: TextLine) -> bool:
    return _is_short(line) or line.text.endswith((":", "?"))


def _with_values_joined(blocks: list[_Block]) -> list[_Block]:
    """Joins to their lines what was drawn apart from them: bullets, the values on a form, a column of a table."""
    texts = [block for block in blocks if not block.is_table]
    short = (b for b in texts if all(_is_short(line) and not line.starts_an_item for line in b.lines))
    values = [b for b in short if not any(b.size > LARGER * other.size and b.is_just_above(other) for other in texts)]
    others = [block for block in blocks if block not in values and not _is_title(block, blocks)]
    changed: set[_Block] = set()
    for block in sorted(values, key=lambda block: block.left):
        beside = [other for other in texts if other is not block and other.lines and other.is_level(block)]
        hosts = [found for line in block.lines if (found := _host_of(line, beside))]
        if len(hosts) < len(block.lines):
            continue
        last, at = hosts[-1]
        if len(hosts) > 1 and at + 1 < len(last.lines) and all(line.text[0].isalpha() for line in block.lines):
            continue  # Two lists of different lengths.
        is_marker = all(line.fragments[0].is_marker for line in block.lines)
        near = (other for other in others if other.is_just_above(block) or block.is_just_above(other))
        if not is_marker and any(not any(other.shares_column(host) for host, _ in hosts) for other in near):
            continue  # It is the heading or the last line of a column of its own.
        for line, (host, at) in zip(block.lines, hosts, strict=True):
            host.lines[at] = _one_line(host.lines[at], line)
            changed.add(host)
        hosts[0][0].riders += block.riders
        block.lines = []
    return [_block_of(block.lines, block.riders) if block in changed else block for block in blocks if block.lines]


def _host_of(value: TextLine, blocks: list[_Block]) -> tuple[_Block, int] | None:
    """The line that a value belongs to: the one after a bullet, and otherwise the one before."""
    is_marker = len(value.fragments) == 1 and value.fragments[0].is_marker
    level = [
        (gap, block, at)
        for block in blocks
        for at, line in enumerate(block.lines)
        if abs(line.baseline - value.baseline) < 0.3 * line.size
        for gap in [max(value.left - line.right, line.left - value.right) / line.size]
        if gap > -0.2
        if (is_marker and gap < _NEARBY) or (line.left < value.left and (_is_label(line) or not block.is_prose))
    ]
    return min(level, key=lambda found: found[0])[1:] if level else None


def _one_line(one: TextLine, other: TextLine) -> TextLine:
    first, second = sorted((one, other), key=lambda line: line.left)
    start = second.fragments[0]
    if first.text.endswith(":"):  # A label and its value, which are no row of a table.
        label = first.fragments[-1]
        both = replace(label, pieces=(*label.pieces, TextRun(" "), *start.pieces), right=start.right)
        return TextLine((*first.fragments[:-1], both, *second.fragments[1:]))
    gap = Gap.WIDE if second.left - first.right > start.size else Gap.NARROW
    return TextLine(
        (*first.fragments, replace(start, gap=gap, pieces=(TextRun(" "), *start.pieces)), *second.fragments[1:])
    )


def _with_headings_attached(blocks: list[_Block]) -> list[_Block]:
    """Makes one block of a heading and the text under it, so that nothing from another column comes between them."""
    attached = {block: block for block in blocks}
    for heading in sorted((b for b in blocks if len(b.lines) <= 2 and not b.is_table), key=lambda block: -block.top):
        below = max((other for other in blocks if heading.is_just_above(other)), key=lambda b: b.top, default=None)
        if not below or _is_title(heading, blocks):
            continue
        if not any(attached[heading].shares_column(other) and other.is_beside(below) for other in blocks):
            above, text = attached.pop(heading), attached[below]
            attached[below] = _block_of(above.lines + text.lines, above.riders + text.riders)
    return list(attached.values())


def _is_side_box(block: _Block, blocks: list[_Block]) -> bool:
    """Whether a block is in a column of smaller type, or a much narrower one, than the text beside it."""
    main = max((b for b in blocks if b.is_prose and b.is_beside(block)), key=lambda b: b.right - b.left, default=None)
    if not main or len(block.lines) < 2:
        return False
    column = [other for other in blocks if other.shares_column(block) and not other.shares_column(main)]
    is_narrow = all(other.right - other.left < _NARROWER * (main.right - main.left) for other in column)
    is_small = all(other.lines[-1].size < 0.95 * main.lines[-1].size for other in column)
    return is_small or (is_narrow and not all(map(_is_short, block.lines)) and block.left > main.left)


def _ordered(blocks: list[_Block]) -> list[_Block]:
    in_columns = [block for pair in combinations(blocks, 2) if pair[0].is_beside(pair[1]) for block in pair]
    if not in_columns:
        return sorted(blocks, key=lambda block: -block.top)
    blocks = _with_headings_attached(blocks)
    top, bottom = max(block.top for block in in_columns), min(block.bottom for block in in_columns)

    boxes = {block for block in blocks if _is_side_box(block, blocks)}

    def precedes(one: _Block, other: _Block) -> bool:
        if (one in boxes) != (other in boxes):  # A side box follows the text that it stands beside.
            box, text = (one, other) if one in boxes else (other, one)
            return (box.bottom > text.top) == (box is one)
        if one.shares_column(other):
            return one.top > other.top and one.bottom > other.bottom
        if one.bottom > other.top and (one.bottom > top or one.top < bottom):
            return True
        if one.left > other.left:
            return False
        return one.is_beside(other) or (one.is_prose and other.is_prose and not is_parted(one, other))

    def is_parted(one: _Block, other: _Block) -> bool:
        """Whether something runs across both columns, between the two."""
        low, high = min(one.top, other.top), max(one.bottom, other.bottom)
        return any(low < b.top and b.bottom < high and b.left < one.right and other.left < b.right for b in blocks)

    ordered: list[_Block] = []
    waiting = dict.fromkeys(blocks)

    def take(block: _Block) -> None:
        del waiting[block]
        for other in list(waiting):
            if other in waiting and precedes(other, block):
                take(other)
        ordered.append(block)

    while waiting:
        take(next(iter(waiting)))
    return ordered
