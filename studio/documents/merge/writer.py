"""Writes a merged tree out as text and clashes, and lists where each of my edits has gone."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple, TypeVar

from studio.documents.gaps import with_gaps_shown
from studio.documents.merge.parts import BAR, BOLD_LEVEL, Part, PartKind
from studio.documents.merge.tree import MergedTree, Versions
from studio.documents.merge.words import clashing_sides, merged_words

_NUMBER = re.compile(r"\d+")
_BESIDE_WORDS = re.compile(r"[^\w%£$€<>]+")
_Value = TypeVar("_Value")


class Clash(NamedTuple):
    """A passage that the author has to settle: as it was, as it is if they keep theirs, and as the source has it."""

    base: str
    mine: str
    theirs: str


Pieces = list[str | Clash]


class HeadingPath(NamedTuple):
    """A file, and the headings above a passage in it, the highest first."""

    path: str
    headings: tuple[str, ...] = ()

    def under(self, heading: str) -> "HeadingPath":
        return HeadingPath(self.path, (*self.headings, heading))


class ClashCause(Enum):
    BOTH_CHANGED = auto()
    THEY_REMOVED = auto()
    THEY_MOVED = auto()
    COLUMN_REMOVED = auto()
    I_REMOVED = auto()


class ClashSite(NamedTuple):
    """Where a clash is, and why."""

    place: HeadingPath
    cause: ClashCause


class OwnEdit(NamedTuple):
    """Something that I added, changed or removed, and where it is after the merge."""

    before: str
    after: str
    was: HeadingPath
    now: HeadingPath
    clashes: bool = False


def resolved(pieces: Iterable[str | Clash], choose: Callable[[Clash], str]) -> str:
    """The text with each clash settled. One that comes to nothing leaves no second blank line."""
    texts: list[str] = []
    is_emptied = False
    for piece in filter(None, pieces):
        if text := piece if isinstance(piece, str) else choose(piece):
            is_second_gap = is_emptied and text.isspace() and (not texts or texts[-1].isspace())
            texts += [] if is_second_gap else [text]
        is_emptied = not text
    return "".join(texts[:-1] if is_emptied and texts and texts[-1].isspace() else texts)


def _changed_one(base: _Value | None, mine: _Value, theirs: _Value) -> _Value:
    return theirs if mine == base else mine


def _bare(text: str) -> str:
    """Without the spaces, hyphens and marks that differ when the same page is read another way."""
    return _BESIDE_WORDS.sub("", unicodedata.normalize("NFKC", text))


def _place_of(part: Part) -> HeadingPath:
    return HeadingPath(
        part.path, tuple(with_gaps_shown(p.title) for p in part.above() if p.kind is PartKind.SECTION)[::-1]
    )


class Writer:
    """`sites` has an entry for each clash that has been written, in the same order."""

    def __init__(self, tree: MergedTree) -> None:
        self._of = tree.of
        self.edits: list[OwnEdit] = []
        self.sites: list[ClashSite] = []

    @cached_property
    def _their_tables(self) -> dict[tuple[str, ...], set[Part | None]]:
        """The tables in which they have a new row with these values."""
        tables: dict[tuple[str, ...], set[Part | None]] = {}
        for part, versions in self._of.items():
            if part.kind is PartKind.ROW and part is versions.theirs and not versions.base:
                tables.setdefault(_filled(part), set()).add(part.parent)
        return tables

    @cached_property
    def _their_new_text(self) -> str:
        lines = (v for part, v in self._of.items() if part is v.theirs and part.kind is not PartKind.ROW)
        return "".join(_bare(v.theirs.key) for v in lines if v.theirs and not (v.base and v.base.key == v.theirs.key))

    def _rewrapped(self, removed: Versions) -> set[Versions]:
        """The lines of a removed section that they still have, broken in other places. Kept, they would stand twice.

        Unless that is most of the section, it is another passage that happens to have the same words."""
        untouched = {c: c.mine.key for c in removed.children if c.mine and not c.theirs and not self._has_work(c)}
        found = {
            line
            for line, text in untouched.items()
            if line.part.kind is PartKind.LINE and all(_bare(each) in self._their_new_text for each in text.split(". "))
        }
        return found if 2 * sum(len(untouched[line]) for line in found) > sum(map(len, untouched.values())) else set()

    def file(self, file: Versions) -> Pieces:
        assert file.base
        assert file.mine
        assert file.theirs
        pieces = self._children(file, HeadingPath(file.base.path), 0)
        return [*pieces, _changed_one(file.base.body, file.mine.body, file.theirs.body)]

    def _clash(self, clash: Clash, place: HeadingPath, cause: ClashCause) -> Pieces:
        self.sites.append(ClashSite(place, cause))
        return [clash._replace(base=with_gaps_shown(clash.base))]

    def _note(self, versions: Versions, place: HeadingPath, clashes: bool = False) -> None:
        """Notes my edit of a part, if there is one. What is inside a part that is new or gone goes with it."""
        base, mine, parent = versions.base, versions.mine, versions.parent
        if base and mine:
            if self._is_changed(base, mine):
                self.edits.append(OwnEdit(_shown(base), _shown(mine), _place_of(mine), place, clashes))
        elif mine and parent and parent.base:
            self.edits.append(OwnEdit("", _shown(mine, whole=True), _place_of(mine), place, clashes))
        elif base and parent and parent.mine:
            self.edits.append(OwnEdit(_shown(base, whole=True), "", _place_of(base), place, clashes))

    def _values(self, row: Part | None) -> dict[Versions, str]:
        columns = row.parent.columns if row and row.parent else []
        return {self._of[column]: cell for column, cell in zip(columns, row.cells if row else (), strict=True)}

    def _is_changed(self, base: Part, side: Part) -> bool:
        if base.kind is not PartKind.ROW or base.key == side.key:
            return base.key != side.key
        old, is_mine = self._values(base), self._of[side].mine is side
        # A column of theirs is no reason to keep a row that I removed, but a value of mine is never lost.
        return any(old.get(c, "") != cell for c, cell in self._values(side).items() if is_mine or (c.base and c.mine))

    def _has_work(self, versions: Versions) -> bool:
        """Whether a removed part holds anything new from the side that still has it."""
        side = versions.mine or versions.theirs
        if not versions.is_removed or not versions.base or not side:
            return True
        has_own_file = side is versions.mine and side.path != versions.base.path
        return has_own_file or self._is_changed(versions.base, side) or any(map(self._has_work, versions.children))

    def _children(self, parent: Versions, place: HeadingPath, level: int, keep_all: bool = False) -> Pieces:
        """`keep_all` is for the inside of a removed part, where what the other side removed is part of the clash."""
        levels = {child: _level(child, level) for child in parent.children}
        pieces: Pieces = []
        previous, number = None, None
        rewrapped = self._rewrapped(parent) if keep_all else ()
        # A deeper heading after a higher one would fall under it.
        for child in sorted(parent.children, key=lambda child: -(levels[child] or BOLD_LEVEL + 1)):
            is_kept = keep_all and child.part.kind is not PartKind.SECTION and child not in rewrapped
            if not is_kept and not self._has_work(child):
                self._note(child, place)
                continue
            mark = self._mark(child, levels[child], number)
            if written := self._part(child, place, levels[child], mark, keep_all):
                pieces += [self._gap(child, previous, parent), *written]
                found = _NUMBER.search(mark) if child.part.kind is PartKind.ITEM else None
                previous, number = child, int(found[0]) if found else None
        return pieces

    def _gap(self, versions: Versions, previous: Versions | None, parent: Versions) -> str:
        gaps = [
            part.gap if part and (self._of[part.previous] if part.previous else None) is previous else None
            for part in (versions.base, versions.mine, versions.theirs)
        ]
        if known := [gap for gap in (_changed_one(*gaps), *gaps[1:]) if gap is not None]:
            return known[0]
        if previous is None and parent.part.kind in (PartKind.FILE, PartKind.LIST):
            return ""
        part = versions.part
        runs_on = previous and previous.part.kind is part.kind is PartKind.LINE and not previous.part.gap
        return part.gap or ("" if runs_on or parent.part.kind not in (PartKind.FILE, PartKind.SECTION) else "\n")

    def _mark(self, versions: Versions, level: int, last_number: int | None) -> str:
        sides = [part for part in (versions.mine, versions.theirs) if part]
        mark = _changed_one(versions.base.mark if versions.base else None, sides[0].mark, sides[-1].mark)
        if "#" in mark and mark.count("#") != level:
            return f"{'#' * min(level, 6)} "
        if last_number is not None and all(map(_counts_on, sides)):
            return _NUMBER.sub(str(last_number + 1), mark)
        return mark

    def _part(self, versions: Versions, place: HeadingPath, level: int, mark: str, in_clash: bool) -> Pieces:
        first_edit, first_site = len(self.edits), len(self.sites)
        is_contested = versions.is_removed or versions.is_adrift or versions.may_be_removed
        if versions.part.kind is PartKind.TABLE:
            pieces = self._table(versions, place)
        else:
            own = self._own_text(versions, mark, place)
            inner = place
            if versions.part.kind is PartKind.SECTION:
                named = [part.title for part in (versions.mine, versions.theirs) if part]
                inner = place.under(_changed_one(versions.base.title if versions.base else None, named[0], named[-1]))
            pieces = [own, *self._children(versions, inner, level, keep_all=versions.is_removed)]
        if not is_contested or (in_clash and not versions.is_adrift):
            return pieces if any(pieces) else []
        del self.sites[first_site:]
        self.edits[first_edit:] = [edit._replace(clashes=True) for edit in self.edits[first_edit:]]
        before = versions.base.whole_text if versions.base else ""
        if not versions.mine:
            clash = Clash(
                before, self._text_moved_into(versions, attrgetter("mine")), resolved(pieces, attrgetter("theirs"))
            )
            return self._clash(clash, place, ClashCause.I_REMOVED)
        clash = Clash(
            before, resolved(pieces, attrgetter("mine")), self._text_moved_into(versions, attrgetter("theirs"))
        )
        is_moved = versions.is_adrift or versions.is_moved_away
        return self._clash(clash, place, ClashCause.THEY_MOVED if is_moved else ClashCause.THEY_REMOVED)

    def _text_moved_into(self, removed: Versions, side: Callable[[Versions], Part | None]) -> str:
        """What `side` still has of a part that it removed, because the other has moved it there."""
        parts = ((child, None if child.is_removed else side(child)) for child in removed.children)
        texts = (part.whole_text if part else self._text_moved_into(child, side) for child, part in parts)
        return "\n".join(filter(None, texts))

    def _own_text(self, versions: Versions, mark: str, place: HeadingPath) -> str | Clash:
        base, mine, theirs = versions.base, versions.mine, versions.theirs
        if not mine or not theirs:
            self._note(versions, place)
            return mark + versions.part.body
        body = merged_words(base.body if base else "", mine.body, theirs.body)
        self._note(versions, place, body is None)
        if body is not None:
            return mark + body
        sides = zip((mine, theirs), clashing_sides(base.body if base else "", mine.body, theirs.body), strict=True)
        texts = [(mark if mark and part.mark else part.mark) + text for part, text in sides]
        return self._clash(Clash(base.text if base else "", *texts), place, ClashCause.BOTH_CHANGED)[0]

    def _table(self, table: Versions, place: HeadingPath) -> Pieces:
        everything = [child for child in table.children if child.part.kind is PartKind.COLUMN]
        rows = [child for child in table.children if child.part.kind is PartKind.ROW]
        if not (table.mine and table.theirs):
            for versions in (table, *(table.children if table.base else ())):
                self._note(versions, place)
            return [table.part.whole_text]
        mine = [(self._values(row.base), self._values(row.mine)) for row in rows if row.mine]
        lost = {
            column
            for column in everything
            if column.base and column.mine and not column.theirs
            if column.mine.key != column.base.key or any(new[column] not in ("", old.get(column)) for old, new in mine)
        }
        kept = [column for column in everything if not column.is_removed]
        names = [
            [part.body if part else "" for part in (c.base, c.mine, c.theirs)] for c in kept if c.mine and c.theirs
        ]
        is_contested = bool(lost) or any(base and merged_words(base, *sides) is None for base, *sides in names)
        for column in everything:
            self._note(column, place, is_contested)
        if not is_contested:
            return self._rows(table, kept, rows, place, prefers_mine=True)
        first_edit, first_site = len(self.edits), len(self.sites)
        theirs = resolved(self._rows(table, kept, rows, place, prefers_mine=False), attrgetter("theirs"))
        del self.edits[first_edit:]
        with_lost = [column for column in everything if column in lost or not column.is_removed]
        own = resolved(self._rows(table, with_lost, rows, place, prefers_mine=True), attrgetter("mine"))
        del self.sites[first_site:]
        self.edits[first_edit:] = [edit._replace(clashes=True) for edit in self.edits[first_edit:]]
        cause = ClashCause.COLUMN_REMOVED if lost else ClashCause.BOTH_CHANGED
        return self._clash(Clash(table.base.whole_text if table.base else "", own, theirs), place, cause)

    def _rows(
        self, table: Versions, columns: list[Versions], rows: list[Versions], place: HeadingPath, prefers_mine: bool
    ) -> Pieces:
        assert table.mine
        assert table.theirs
        if not columns:
            return []
        delimiter = _changed_one(table.base.mark if table.base else None, table.mine.mark, table.theirs.mark)
        if (table.part.mark == BAR) != (delimiter == BAR):
            delimiter = table.part.mark
        is_as_written = {
            side: side.mark == delimiter and [self._of[column] for column in side.columns] == columns
            for side in (table.mine, table.theirs)
        }
        dashes = [next(iter(column.part.cells), "---") for column in columns]

        def line(cells: Sequence[str], *written: Part | None) -> str:
            same = (p for p in written if p and p.parent and is_as_written[p.parent] and list(p.cells) == cells)
            return next((part.body for part in same), "") or _row_text(cells, delimiter, dashes)

        sides = [[part.body if part else None for part in (c.base, c.mine, c.theirs)] for c in columns]
        names = [_cell(*texts)[not prefers_mine] for texts in sides]
        headers = (
            t.body for t in _changed_first(table) if t and is_as_written[t] and [c.body for c in t.columns] == names
        )
        rule = _row_text(dashes, BAR, dashes) if delimiter == BAR else ""
        pieces: Pieces = [next(headers, "") or _row_text(names, delimiter, dashes) + rule]
        has_left = False  # Whether the last of the old rows so far now stands in another table.
        in_doubt = self._rows_in_doubt(rows)
        for row in rows:
            if row.base:
                homes = set() if row.theirs else self._their_tables.get(_filled(row.base), set())
                has_left = bool(homes - {table.theirs})
            if not self._has_work(row) and row not in in_doubt:
                self._note(row, place)
                continue
            values = [self._values(part) for part in (row.base, row.mine, row.theirs)]
            pairs = [_cell(*(side.get(column) for side in values)) for column in columns]
            if row in in_doubt:  # Each side as it is.
                pairs = [(values[1].get(c, p[0]), values[2].get(c, p[1])) for c, p in zip(columns, pairs, strict=True)]
            own, new = (line([pair[side] for pair in pairs], *_changed_first(row)) for side in (0, 1))
            clash = Clash(row.base.body if row.base else "", own if row.mine else "", new if row.theirs else "")
            is_adrift = has_left and not row.base and not row.theirs
            is_clean = not (row.is_removed or is_adrift or row.may_be_removed) and own == new
            cause = ClashCause.THEY_REMOVED if row.mine else ClashCause.I_REMOVED
            if row in in_doubt:
                is_clean, cause = clash.mine == clash.theirs, ClashCause.BOTH_CHANGED
            self._note(row, place, not is_clean)
            cause = (
                ClashCause.THEY_MOVED if is_adrift else ClashCause.BOTH_CHANGED if row.mine and row.theirs else cause
            )
            pieces += [row.part.gap, *([own] if is_clean else self._clash(clash, place, cause))]
        return pieces

    def _rows_in_doubt(self, rows: list[Versions]) -> set[Versions]:
        """Equal rows that both sides have changed, with new ones like them. Once one of them is gone, nothing tells
        whether both meant the same one."""
        groups: dict[tuple[str, ...], list[Versions]] = {}
        for row in rows:
            if row.base:
                groups.setdefault(_filled(row.base), []).append(row)

        def is_touched(base: Part | None, side: Part | None) -> bool:
            return not (base and side) or self._is_changed(base, side)

        found: set[Versions] = set()
        for cells, group in groups.items():
            if len(group) > 1 and any(row.is_removed for row in group):
                sides = ((is_touched(row.base, row.mine), is_touched(row.base, row.theirs)) for row in group)
                if all(map(any, zip(*sides, strict=True))):
                    found.update(row for row in group if row.mine or row.theirs)
                    new = (row for row in rows if not row.base)
                    found.update(row for row in new if 2 * sum(cell in row.part.cells for cell in cells) >= len(cells))
        return found


def _filled(row: Part) -> tuple[str, ...]:
    return tuple(filter(None, row.cells))


def _changed_first(versions: Versions) -> tuple[Part | None, Part | None]:
    """The two sides, with mine first if I have so much as respaced it."""
    is_untouched = versions.base and versions.mine and versions.base.body == versions.mine.body
    return (versions.theirs, versions.mine) if is_untouched else (versions.mine, versions.theirs)


def _cell(base: str | None, mine: str | None, theirs: str | None) -> tuple[str, str]:
    """A cell if my version wins a clash, and if theirs does. None stands for a side without that row or column."""
    if mine is None or theirs is None:
        return (mine or theirs or "",) * 2
    merged = merged_words(base or "", mine, theirs)
    return clashing_sides(base or "", mine, theirs) if merged is None else (merged, merged)


def _row_text(cells: Sequence[str], delimiter: str, dashes: Sequence[str]) -> str:
    if delimiter == BAR:
        texts = (cell.replace(BAR, r"\|").replace("\n", "<br>") for cell in cells)
        return f"| {' | '.join(text.ljust(len(rule)) for text, rule in zip(texts, dashes, strict=True))} |\n"
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerow(cells)
    return text.getvalue()


def _level(versions: Versions, parent_level: int) -> int:
    """A heading stays as far below the one above it as it was."""
    part = versions.part
    if "#" not in part.mark or part.kind is not PartKind.SECTION or not part.parent:
        return part.level
    return min(parent_level + part.level - part.parent.level, 6)


def _counts_on(item: Part) -> bool:
    numbers = [_NUMBER.search(part.mark) if part else None for part in (item.previous, item)]
    if not item.previous:
        return bool(numbers[1])
    return bool(numbers[0] and numbers[1] and int(numbers[1][0]) == int(numbers[0][0]) + 1)


def _shown(part: Part, whole: bool = False) -> str:
    if part.kind is PartKind.ROW and part.parent:
        cells = zip(part.parent.columns, part.cells, strict=True)
        return with_gaps_shown(", ".join(f"{c.title}: {cell}" if c.title else cell for c, cell in cells if cell))
    return with_gaps_shown((part.whole_text if whole else part.text).strip() or part.title)
