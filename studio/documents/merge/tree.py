"""Lays three versions of a text over each other, and decides where each part goes."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from studio.documents.diff import longest_rising
from studio.documents.gaps import has_gap
from studio.documents.merge.matching import Files, Matcher, is_reworded, names_something_else, titles_in
from studio.documents.merge.parts import Part, PartKind, likeness, words_in

_SAME_SUBJECT = 0.8


@dataclass(eq=False)
class Versions:
    """One part as it was, and as each side has it. None where it is not yet there, or has been removed."""

    base: Part | None = None
    mine: Part | None = None
    theirs: Part | None = None
    parent: "Versions | None" = None
    children: list["Versions"] = field(default_factory=list)
    placed_by: Part | None = None
    """The version that says where it goes."""
    is_moved_away: bool = False
    """They have put it under another heading."""
    is_adrift: bool = False
    """I added it next to something that they have moved elsewhere, or have removed along with its caption."""
    may_be_removed: bool = False
    """It looks new, but may be their rewording of something that I removed, of which only a gap is left."""

    @property
    def part(self) -> Part:
        part = self.placed_by or self.mine or self.theirs or self.base
        assert part
        return part

    @property
    def is_removed(self) -> bool:
        return bool(self.base) and not (self.mine and self.theirs)

    def above(self) -> Iterator["Versions"]:
        versions = self
        while versions.parent:
            yield (versions := versions.parent)


class MergedTree:
    """`files` holds the result, with removed parts still in their places. `of` finds any version's part in it."""

    def __init__(self, base: Files, mine: Files, theirs: Files, private: Collection[str]) -> None:
        self._titles = {title for files in (base, theirs) for title in titles_in(files).values()}
        self._to_mine, self._to_theirs = (Matcher().match_files(base, side) for side in (mine, theirs))
        self._from_mine = {new: old for old, new in self._to_mine.items()}
        self._moved_away = {old for old in self._to_theirs if self._is_under_another_heading(old)}
        self._part_from_doubtful(base)
        self.of: dict[Part, Versions] = {}
        for old in _all(base):
            sides = self._to_mine.get(old), self._to_theirs.get(old)
            self._note(Versions(old, *sides, is_moved_away=old in self._moved_away))
        self._note_additions(mine, theirs)
        self._doubt_additions(base)
        self._place(mine, theirs, private)
        self.files = {path: self.of[file] for path, file in base.items()}

    def _note(self, versions: Versions) -> None:
        self.of |= {part: versions for part in (versions.base, versions.mine, versions.theirs) if part}

    def _heads(self, part: Part) -> list[Part]:
        """The headings and list items that say what a part is about, nearest first."""
        return [p for p in part.above() if p.kind in (PartKind.SECTION, PartKind.ITEM) and p not in self._titles]

    def _is_under_another_heading(self, old: Part) -> bool:
        new = self._to_theirs[old]
        if old.kind is PartKind.TABLE and old.path != new.path and (_fills_its_file(old) or _fills_its_file(new)):
            return not self._is_the_same_sheet(old, new)
        if old.parent and self._to_theirs.get(old.parent) is new.parent:
            return False
        before, now = [self._to_theirs.get(head) for head in self._heads(old)[:1]], self._heads(new)
        return not set(before) <= set(now) if old.kind is PartKind.SECTION else before != now[:1]

    def _is_the_same_sheet(self, old: Part, new: Part) -> bool:
        """A table that grows gets a file to itself, and a link stands in its place. One that shrinks comes back."""
        if _fills_its_file(old) and _fills_its_file(new):
            return old.path.rpartition(".")[0] == new.path.rpartition(".")[0]
        if _fills_its_file(new):
            return old.parent in self._to_theirs and new.path in self._to_theirs[old.parent].whole_text
        return any(old.path in was.whole_text for was, now in self._to_theirs.items() if now is new.parent)

    def _my_work_in(self, old: Part) -> list[Part]:
        mine = self._to_mine.get(old)
        parts = mine.walk() if mine else ()
        return [part for part in parts if part not in self._from_mine or self._from_mine[part].key != part.key]

    def _is_replaced(self, old: Part) -> bool:
        """Whether a caption or a list item is gone, or now names something else."""
        if not (new := self._to_theirs.get(old)):
            return True
        names = ("".join(letter for letter in part.key if not letter.isdigit()) for part in (old, new))
        return not is_reworded(*names) and likeness(old.words, new.words) < _SAME_SUBJECT

    def _has_another_subject(self, old: Part) -> bool:
        """Whether they have replaced a heading, an item or a caption under which I have made an edit."""
        if old.kind is PartKind.SECTION and old not in self._titles and old.name != self._to_theirs[old].name:
            return names_something_else(old, self._to_theirs[old]) and bool(self._my_work_in(old))
        if old.kind is PartKind.ITEM:
            inner = (part for part in self._my_work_in(old) if part is not self._to_mine[old])
            return any(part.kind is PartKind.ITEM for part in inner) and self._is_replaced(old)
        caption = old.previous if old.kind in (PartKind.LIST, PartKind.TABLE) else None
        return bool(caption and caption.is_caption and self._is_replaced(caption) and self._my_work_in(old))

    def _follows_its_line(self, old: Part) -> bool:
        """Whether a part's new heading is only a plain line that stood above it already."""
        heading = self._to_theirs[old].parent
        if not (heading and heading.parent and old.parent and self._to_theirs.get(old.parent) is heading.parent):
            return False
        titles = {words_in(section.key): section for section in heading.parent.of_kind(PartKind.SECTION)}
        above = (part for part in old.parent.children[: old.position][::-1] if part.kind is PartKind.LINE)
        return next((titles[line.words] for line in above if line.words in titles), None) is heading

    def _part_from_doubtful(self, base: Files) -> None:
        """What I have edited does not follow a part to another heading. It stays, as if they had removed the part."""
        for old in filter(self._to_theirs.__contains__, _all(base)):
            has_left = old in self._moved_away and self._my_work_in(old) and not self._follows_its_line(old)
            if has_left or self._has_another_subject(old):
                for part in old.walk():
                    self._to_theirs.pop(part, None)

    def _note_additions(self, mine: Files, theirs: Files) -> None:
        matcher = Matcher(taken=self.of)
        for versions in dict.fromkeys(self.of.values()):
            if versions.mine and versions.theirs:
                sides = (versions.mine, versions.theirs)
                if all(any(child not in self.of for child in side.children) for side in sides):
                    matcher.match_additions(
                        *sides,
                        {column: self.of[column].theirs for column in versions.mine.columns if column in self.of},
                    )
        for own, new in matcher.pairs.items():
            if own not in self.of:
                self._note(Versions(None, own, new))
        self.of |= {part: Versions(mine=part) for part in _all(mine) if part not in self.of}
        self.of |= {part: Versions(theirs=part) for part in _all(theirs) if part not in self.of}

    def _doubt_additions(self, base: Files) -> None:
        """What I removed must not come back unasked, even where its words are not known."""
        for old in filter(self._to_theirs.__contains__, _all(base)):
            lost = (part for part in old.children if part not in self._to_mine and part not in self._to_theirs)
            if not (unknown := [part for part in lost if any(map(has_gap, part.content))]):
                continue
            # Only what stands in its place is in doubt, unless they have changed the order.
            news = [(self.of[new].base, new) for new in self._to_theirs[old].children]
            kept = [was.position for was, _ in news if was and was.parent is old]
            is_in_order, passed = kept == sorted(kept), 0
            places = {(_family(part), is_in_order and bisect(kept, part.position)) for part in unknown}
            for was, new in news:
                passed += bool(was and was.parent is old)
                if not was and not self.of[new].mine:
                    self.of[new].may_be_removed = (_family(new), is_in_order and passed) in places

    def _home(self, part: Part | None) -> Versions | None:
        return self.of[part.parent] if part and part.parent else None

    def _place(self, mine: Files, theirs: Files, private: Collection[str]) -> None:
        for part in (*_all(theirs), *_all(mine)):
            self.of[part].parent, self.of[part].placed_by = self._home(part), part
        for part in _all(theirs):
            versions, home = self.of[part], self._home(part)
            old, own = versions.base, versions.mine
            if old and own and home and self._home(own) is self._home(old) and _depth(own) == _depth(old):
                is_held = own.path in private and part.path != own.path
                if not is_held and versions is not home and versions not in home.above():
                    versions.parent, versions.placed_by = home, part
        followers = self._followers(theirs)
        for parent in {versions.parent for versions in self.of.values() if versions.parent}:
            parent.children = [each for child in self._ordered(parent) for each in (child, *followers[child])]

    def _followers(self, theirs: Files) -> dict[Versions, list[Versions]]:
        """Where I have cut a list or a section in two, what they add in the second half goes there too."""
        followers: dict[Versions, list[Versions]] = defaultdict(list)
        for parent in _all(theirs):
            leader = None
            for part in parent.children:
                versions, home = self.of[part], self.of[part].parent
                if versions.mine:
                    is_in_new_half = home and not home.base and not home.theirs and versions.mine.path == part.path
                    leader = versions if is_in_new_half else None
                elif leader and not versions.base and part.kind is not PartKind.SECTION:
                    versions.parent = leader.parent
                    followers[leader].append(versions)
        return followers

    def _ordered(self, parent: Versions) -> list[Versions]:
        """The order of the side that changed it. What only one side has here stays behind what it followed."""
        mine, theirs = (
            [self.of[child] for child in side.children if self.of[child].parent is parent] if side else []
            for side in (parent.mine, parent.theirs)
        )
        shared = set(mine) & set(theirs)
        order = _shared_order([v for v in mine if v in shared], [v for v in theirs if v in shared])
        my_runs, their_runs = _runs(mine, shared), _runs(theirs, shared)
        result: list[Versions] = []
        for anchor in (None, *order):
            own, new = my_runs[anchor], their_runs[anchor]
            # At the end, their text goes on and my notes follow it, unless it starts on another subject.
            is_last = anchor and anchor is order[-1] and not any(each.base or each.part.is_caption for each in new)
            is_attached = own and new and new[0].part.gap and not own[0].part.gap
            theirs_first = own and (own[0].base or (is_last and not is_attached))
            result += [*([anchor] if anchor else []), *(new + own if theirs_first else own + new)]
        if parent.mine:
            self._mark_adrift(parent.mine)
        return result

    def _mark_adrift(self, mine: Part) -> None:
        blocks = [self.of[part] for part in mine.children if part.kind is not PartKind.SECTION]
        neighbour = next((versions.base for versions in blocks if versions.base), None)
        caption = None
        for versions in blocks:
            if versions.base:
                neighbour = versions.base
                caption = neighbour if neighbour.is_caption else caption
            elif neighbour and not versions.theirs:
                inside = neighbour.children[-1:] if neighbour.kind is PartKind.LIST else []
                new = self._to_theirs.get(neighbour)
                versions.is_adrift = (
                    not self._moved_away.isdisjoint([neighbour, *inside])
                    or bool(new and new.kind is PartKind.ITEM and self._home(new) is not self._home(neighbour))
                    or bool(caption and self._is_replaced(caption) and self._is_replaced(neighbour))
                )


def _all(files: Files) -> Iterator[Part]:
    return (part for file in files.values() for part in file.walk())


def _family(part: Part) -> PartKind:
    """The kinds of part that one may be rewritten as."""
    return PartKind.LINE if part.kind in (PartKind.LIST, PartKind.TABLE) else part.kind


def _fills_its_file(part: Part) -> bool:
    return bool(part.parent and part.parent.kind is PartKind.FILE and part.parent.children == [part])


def _depth(part: Part) -> int:
    return part.level - (part.parent.level if part.parent else 0)


def _runs(side: list[Versions], fixed: set[Versions]) -> dict[Versions | None, list[Versions]]:
    """The parts that are not fixed, by the fixed one that they follow."""
    runs: dict[Versions | None, list[Versions]] = defaultdict(list)
    anchor = None
    for versions in side:
        if versions in fixed:
            anchor = versions
        else:
            runs[anchor].append(versions)
    return runs


def _shared_order(mine: list[Versions], theirs: list[Versions]) -> list[Versions]:
    mine_before = [versions.base.position for versions in mine if versions.base]
    if mine == theirs or mine_before == sorted(mine_before):
        return theirs
    known = [(versions.base.position, versions) for versions in theirs if versions.base]
    unmoved = {known[at][1] for at in longest_rising([position for position, _ in known])}
    runs = _runs(theirs, unmoved)
    return [*runs[None], *(each for versions in mine if versions in unmoved for each in (versions, *runs[versions]))]
