"""Finds which part of an edited text is which part of the earlier one. Where that is in doubt, none is."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import pairwise, product
from operator import attrgetter

from studio.documents.diff import longest_rising
from studio.documents.merge.parts import Part, PartKind, likeness, words_in

ALIKE = 0.6
_RELATED = 0.3
_MOST_PAIRS = 2_500
_UNIT = re.compile(r"\([^()]*\)|[£$€¥%]")
_YEAR = re.compile(r"\b(?:(?:fy ?)?(?:19|20)|fy ?)\d\d(?:[-–/]\d\d)?\b")
_ROW_NUMBER = re.compile(r"(?:#|no|nr|id|row|item)?\.?")
_NEGATIONS = frozenset({"no", "non", "not", "never", "cannot", "except", "excluding", "outside", "without"})
_BLOCKS = (PartKind.LINE, PartKind.LIST, PartKind.ITEM, PartKind.TABLE)

Files = Mapping[str, Part]


def titles_in(files: Files) -> dict[str, Part]:
    """By file, a top heading that names the whole document. The first file has it, and others may repeat it."""
    tops = {path: next((p for p in file.children if p.level == 1), None) for path, file in files.items()}
    title = next(iter(tops.values()), None)
    return {path: top for path, top in tops.items() if top and title and top.name == title.name}


def is_reworded(old: str, new: str) -> bool:
    """Whether a name has only gained or lost words, or has another year. `UK staff` is not `US staff`."""
    fewer, more = sorted(({w.removesuffix("s") for w in words_in(_YEAR.sub("", n))} for n in (old, new)), key=len)
    return fewer <= more and (bool(fewer) or not more)


def names_something_else(old: Part, new: Part) -> bool:
    """Whether a renamed section has another subject: its heading is negated, or its text has the new name too."""
    before, after = (set(re.findall(r"[^\W\d_]+", _YEAR.sub("", part.name))) for part in (old, new))
    if (before ^ after) & _NEGATIONS:
        return True
    texts = [words_in(" ".join(part.content[1:])) for part in (old, new)]
    return bool((before - after) & (texts[0] - texts[1]) and (after - before) & (texts[1] - texts[0]))


def _unit(column: Part) -> str:
    """What a header says its figures are in. The same figures in another unit are other values."""
    return re.sub(r"[()\s]", "", "".join(_UNIT.findall(_YEAR.sub("", column.name))))


def _grouped(parts: Iterable[Part], key: Callable[[Part], Hashable]) -> dict[Hashable, list[Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[key(part)].append(part)
    return groups


def _word_likeness(old: Part, new: Part) -> float:
    return likeness(old.words, new.words) if old.kind is new.kind else 0


def _content_likeness(old: Part, new: Part) -> float:
    """As `_word_likeness`, but also high where one has grown out of the other."""
    lines = [set(part.content[1:]) - {""} for part in (old, new)]
    return _word_likeness(old, new) + len(lines[0] & lines[1]) / max(min(map(len, lines)), 1)


def _own_line(part: Part) -> Hashable:
    return part.kind, part.key or part.content


class Matcher:
    """Pairs the parts of two versions, from the headings down."""

    def __init__(self, taken: Iterable[Part] = ()) -> None:
        self.pairs: dict[Part, Part] = {}
        self._taken = set(taken)
        self._waiting: list[Part] = []

    def match_files(self, old: Files, new: Files) -> dict[Part, Part]:
        """Both have the same paths. A chapter is found in whichever file it now is."""
        old_titles, new_titles = titles_in(old), titles_in(new)
        for path, file in old.items():
            self._pair(file, new[path])
            if path in old_titles and path in new_titles:
                self._pair(old_titles[path], new_titles[path])
        tops, self._waiting = self._waiting, []
        for top in tops:
            self._blocks(top.of_kind(*_BLOCKS), self.pairs[top].of_kind(*_BLOCKS))
        old_chapters, new_chapters = (
            [part for top in (*files.values(), *titles.values()) for part in top.of_kind(PartKind.SECTION)]
            for files, titles in ((old, old_titles), (new, new_titles))
        )
        olds, news = ([part for file in files.values() for part in file.walk()] for files in (old, new))
        by_name = _grouped((part for part in olds if part.kind is PartKind.SECTION), attrgetter("name"))
        for chapter in self._free(new_chapters):  # Its heading may also stay behind, above a link.
            namesakes = by_name.get(chapter.name, [])
            if chapter not in new_titles.values() and all(part.path != chapter.path for part in namesakes):
                self._best(namesakes, [chapter], _content_likeness, _RELATED)
        self._sections(
            [part for part in old_chapters if part not in old_titles.values()],
            [part for part in new_chapters if part not in new_titles.values()],
        )
        self._descend()
        self._moved(olds, news)
        return self.pairs

    def match_additions(self, one: Part, other: Part, columns: Mapping[Part, Part | None]) -> None:
        """Pairs what two editors have each added to one part, if it is about the same thing. `columns` are known."""
        self.pairs |= {column: same for column, same in columns.items() if same}
        self._inside(one, other, by_position=False)
        self._descend(by_position=False)

    def _pair(self, old: Part, new: Part) -> None:
        if old not in self._taken and new not in self._taken:
            self.pairs[old] = new
            self._taken |= {old, new}
            self._waiting.append(old)

    def _free(self, parts: Iterable[Part]) -> list[Part]:
        return [part for part in parts if part not in self._taken]

    def _descend(self, by_position: bool = True) -> None:
        while self._waiting:
            if (old := self._waiting.pop()).children:
                self._inside(old, self.pairs[old], by_position)

    def _inside(self, old: Part, new: Part, by_position: bool) -> None:
        if old.kind is PartKind.TABLE:
            self._table(old, new)
        else:
            self._blocks(old.of_kind(*_BLOCKS), new.of_kind(*_BLOCKS), by_position)
            self._sections(old.of_kind(PartKind.SECTION), new.of_kind(PartKind.SECTION))

    def _same(
        self, olds: Iterable[Part], news: Iterable[Part], key: Callable[[Part], Hashable], repeats: bool = False
    ) -> None:
        """Pairs parts with the same key: if it is unique, or else with `repeats` in their order."""
        theirs = _grouped(self._free(news), key)
        for value, group in _grouped(self._free(olds), key).items():
            if repeats or len(group) == len(theirs.get(value, ())) == 1:
                for old, new in zip(group, theirs.get(value, ()), strict=False):
                    self._pair(old, new)

    def _best(
        self, olds: Iterable[Part], news: Iterable[Part], score: Callable[[Part, Part], float], least: float
    ) -> None:
        """Pairs the best first. Of very many, each is compared only with those that share its rarest words."""
        olds, news = self._free(olds), self._free(news)
        candidates: Iterable[tuple[Part, Part]] = product(olds, news)
        if len(olds) * len(news) > _MOST_PAIRS:
            having = defaultdict(list)
            for new in news:
                for word in new.words:
                    having[word].append(new)
            candidates = (
                (old, new)
                for old in olds
                for word in sorted(old.words & having.keys(), key=lambda word: (len(having[word]), word))[:3]
                for new in having[word][:8]
            )
        scored = [(value, old, new) for old, new in candidates if (value := score(old, new)) > least]
        for _, old, new in sorted(scored, key=lambda found: -found[0]):
            self._pair(old, new)

    def _sections(self, olds: list[Part], news: list[Part]) -> None:
        theirs = _grouped(self._free(news), attrgetter("name"))
        for name, group in _grouped(self._free(olds), attrgetter("name")).items():
            others = theirs.get(name, [])
            if len(group) > 1 or len(others) > 1 or any(other.path != group[0].path for other in others):
                self._same(group, others, lambda part: (part.path, part.content[1:]), repeats=True)
                self._best(group, others, _content_likeness, _RELATED)
            if len(group) == len(others):
                self._same(group, others, attrgetter("path"), repeats=True)
        if self._free(olds) and self._free(news):
            self._renamed(olds, news)

    def _renamed(self, olds: list[Part], news: list[Part]) -> None:
        """Another heading is the same section if most of the lines that only it had are there, word for word."""
        old_lines, new_lines = (Counter(key for part in parts for key in part.content) for parts in (olds, news))

        def score(old: Part, new: Part) -> float:
            if any(
                part.name == one.name for one, other in ((old, new), (new, old)) for part in other.of_kind(one.kind)
            ):
                return 0  # A heading has been put above it, or taken from above it.
            lines = [{key for key in part.content[1:] if key and old_lines[key] <= 1} for part in (old, new)]
            shared = sum(new_lines[key] == 1 for key in lines[0] & lines[1])
            share = shared / max(len(lines[0]), len(lines[1]), 1)
            is_doubled = old_lines[new.key] or new_lines[old.key]
            weight = 1 if is_reworded(old.name, new.name) and not is_doubled else 0.25 if shared else 0
            return share + weight * likeness(old.words, new.words)

        self._best(olds, news, score, 0.5)
        self._same(olds, news, lambda part: _YEAR.sub("", part.name) if _YEAR.search(part.name) else part)

    def _blocks(self, olds: list[Part], news: list[Part], by_position: bool = True) -> None:
        if not olds or not news:
            return
        self._same(olds, news, _own_line)
        stretches = self._stretches(olds, news)
        for some, others in (*stretches, (olds, news)):
            self._same(some, others, _own_line, repeats=True)
        if len(self._free(olds)) * len(self._free(news)) > _MOST_PAIRS:
            for some, others in stretches:
                self._best(some, others, _block_likeness, ALIKE)
        self._best(olds, news, _block_likeness, ALIKE)
        for some, others in stretches if by_position else ():
            self._rewritten(self._free(some), self._free(others))

    def _stretches(self, olds: list[Part], news: list[Part]) -> list[tuple[list[Part], list[Part]]]:
        """What both have between the parts that are paired and still in order."""
        places = {new: at for at, new in enumerate(news)}
        found = [(at, places[self.pairs[old]]) for at, old in enumerate(olds) if self.pairs.get(old) in places]
        anchors = [found[at] for at in longest_rising([to for _, to in found])]
        ends = [(-1, -1), *anchors, (len(olds), len(news))]
        return [(olds[a + 1 : c], news[b + 1 : d]) for (a, b), (c, d) in pairwise(ends) if c > a + 1 and d > b + 1]

    def _rewritten(self, olds: list[Part], news: list[Part]) -> None:
        """Pairs what stands in the same place. A list or a table is another one if what introduces it is."""
        for old, new in zip(olds, news, strict=True) if len(olds) == len(news) else ():
            is_single = old.kind in (PartKind.LINE, PartKind.ITEM)
            follows = old.previous is new.previous is None or (
                old.previous and new.previous and _word_likeness(old.previous, new.previous) > ALIKE
            )
            if old.kind is new.kind and (is_single or follows):
                self._pair(old, new)

    def _moved(self, olds: list[Part], news: list[Part]) -> None:
        """Finds what is now under another heading, or in another list."""
        for kind in (PartKind.SECTION, PartKind.TABLE, PartKind.LIST, PartKind.ITEM, PartKind.LINE):
            some, others = ([part for part in parts if part.kind is kind] for parts in (olds, news))
            self._same(some, others, attrgetter("content"))
            self._descend()
            if kind is PartKind.SECTION:
                self._best(some, others, lambda old, new: (old.name == new.name) * _word_likeness(old, new), ALIKE)
            elif kind is PartKind.TABLE:
                self._best(some, others, _content_likeness, ALIKE)
            self._descend()

    def _table(self, old: Part, new: Part) -> None:
        olds, news = old.of_kind(PartKind.ROW), new.of_kind(PartKind.ROW)
        self._columns(old, new)
        shared = [(column, self.pairs[column]) for column in old.columns if column in self.pairs]
        if len(shared) > 1 and _ROW_NUMBER.fullmatch(shared[0][0].name):
            is_counted = all(row.cells[shared[0][0].position].rstrip(".") == str(n) for n, row in enumerate(olds, 1))
            shared = shared[is_counted:]
        values = {row: tuple(row.cells[column.position].strip() for column, _ in shared) for row in olds}
        values |= {row: tuple(row.cells[column.position].strip() for _, column in shared) for row in news}
        if not shared:
            return
        # The key is the fewest leading columns that tell most rows apart. The rest need further columns.
        widths = range(1, max(len(shared), 2))
        least = next((n for n in widths if len({values[row][:n] for row in olds}) >= 0.7 * len(olds)), widths[-1])
        self._equal_rows(olds, news, values)
        for width in widths[least - 1 :]:
            keys = {row: values[row][:width] for row in self._free([*olds, *news])}
            counts = [Counter(values[row][:width] for row in rows) for rows in (olds, news)] if keys else []
            alone = [row for row, key in keys.items() if counts[0][key] == counts[1][key] == 1]
            self._same((r for r in alone if r.parent is old), (r for r in alone if r.parent is new), keys.__getitem__)
        if len(olds) == len(news):
            for one, other in zip(olds, news, strict=True):
                if values[one][:least] == values[other][:least]:
                    self._pair(one, other)
        others = _grouped(self._free(news), lambda row: values[row][least:])
        for rest, rows in _grouped(self._free(olds), lambda row: values[row][least:]).items():
            candidates = [*rows, *others.get(rest, ())]
            names = (" ".join(values[row][:least]) for row in candidates)
            if len(rows) == 1 and len(candidates) == 2 and is_reworded(*names):
                self._pair(*candidates)

    def _equal_rows(self, olds: list[Part], news: list[Part], values: Mapping[Part, tuple[str, ...]]) -> None:
        """Rows that say the same are told apart by their places among those that do not."""
        self._same(olds, news, values.__getitem__)
        counts = Counter(map(values.__getitem__, olds))
        for some, others in self._stretches(olds, news):
            for step in (1, -1):
                for old, new in zip(self._free(some)[::step], self._free(others)[::step], strict=False):
                    same = sum(map(str.__eq__, values[old], values[new]))
                    is_edited = len(some) == len(others) and counts[values[old]] > 1 and 2 * same >= len(values[old])
                    if is_edited or values[old] == values[new]:
                        self._pair(old, new)
                    elif len(some) != len(others):
                        break
            self._same(some, others, values.__getitem__, repeats=True)
        self._same(olds, news, values.__getitem__, repeats=True)

    def _columns(self, old: Part, new: Part) -> None:
        """By header. One with another header is the same if it has much the same values, or only another year."""
        values = {
            column: Counter(row.cells[column.position] for row in table.of_kind(PartKind.ROW))
            for table in (old, new)
            for column in table.columns
        }
        if not any(column.name for column in new.columns):  # What was taken for a header may now be a row.
            for column in (column for column in old.columns if column.name):
                values[column][column.body] += 1

        def share(one: Part, other: Part) -> float:
            if _unit(one) and _unit(other) not in ("", _unit(one)):
                return 0
            both = values[one] & values[other]
            tells = len(both) > 1 or is_reworded(one.name, other.name)
            return tells * both.total() / max(min(values[one].total(), values[other].total()), 1)

        old_values, new_values = ({value for c in table.columns for value in values[c]} for table in (old, new))
        is_same_shape = len(old.columns) == len(new.columns) and not old_values.isdisjoint(new_values)

        def by_name(one: Part, other: Part) -> float:
            """Of columns with no name, the order tells only while none comes or goes, and some value stays."""
            is_known = bool(one.name) or is_same_shape
            return (one.name == other.name) * (is_known + share(one, other))

        self._same(old.columns, new.columns, attrgetter("name"))
        self._best(old.columns, new.columns, by_name, 0)
        self._same(old.columns, new.columns, lambda c: (words_in(_YEAR.sub("", c.name)) or c, _unit(c)))
        self._best(old.columns, new.columns, share, 0.5)


def _block_likeness(old: Part, new: Part) -> float:
    """Of two that are equally alike, the nearer."""
    alike = _word_likeness(old, new)
    if old.kind is new.kind is PartKind.TABLE:
        names = [frozenset(column.name for column in table.columns) for table in (old, new)]
        headers = likeness(*names) if all(map(any, names)) else alike
        alike = (alike + 2 * headers) / 3 + 0.1 * (alike > _RELATED)
    elif old.kind is new.kind is PartKind.LIST:
        shared = {item.key for item in old.children} & {item.key for item in new.children}
        alike += ALIKE * (len(shared) * 2 >= min(len(old.children), len(new.children)))
    return alike - abs(old.position - new.position) * 1e-9
