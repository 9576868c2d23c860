"""Takes out of an imported text whatever the skill no longer says, and puts it back from any text that does.

A line or row keeps its place and the words that are left. Its gaps share one checksum, that of the whole line, so a
guess must get them all right at once. The cells of a removed column share one too. Nothing is salted: the salt would
lie beside it, and two colleagues who make the same edit must write the same record.
"""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import groupby, islice, product, takewhile

from studio.documents.gaps import GAP, checksum_of, gap, has_gap
from studio.documents.markdown.tree import plain_words
from studio.skill.names import topic_of

_SHORT = 5
"""The digits kept for a line that was only edited. One wrong guess in a million passes, which hides a long number."""
_COLUMN, _TOPIC = "x", "_"
_MOST_GUESSES, _MOST_TOKENS, _LEAST_SHARED = 256, 2_000, 0.3
_MARK = re.compile(r"\s*(?:(?:#+|[-*+>]|\d{1,3}[.)]) +)*(?:`{3,}|~{3,})?")
_BAR = re.compile(r"(?<!\\)\|")
_BOLD = re.compile(r"\*\*[^*]+\*\*:?")
_WORD = re.compile(r"\w+")
_TOKEN = re.compile(rf"{GAP.pattern}|\d+(?:[.,:/]\d+)*|\w+|\s+|.", re.DOTALL)

_Cells = tuple[str, ...]


@dataclass
class _Line:
    """A row, or a line of prose as one cell."""

    written: str
    cells: _Cells
    delimiter: str = ""

    def write(self, cells: _Cells) -> None:
        if cells == self.cells:
            return
        if self.delimiter == "|":
            first, *old = _BAR.split(self.written)
            new = (was.replace(was.strip(), now, 1) for was, now in zip(old, cells, strict=False))
            self.written = "|".join([first, *new, *old[len(cells) :]])
        elif self.delimiter:
            csv.writer(text := io.StringIO(), delimiter=self.delimiter, lineterminator="\n").writerow(cells)
            self.written = text.getvalue()
        else:
            self.written = cells[0].join(self.written.rsplit(self.cells[0], 1))
        self.cells = cells


class _Table:
    def __init__(self, lines: Sequence[_Line]) -> None:
        self.header, *self.rows = lines

    @cached_property
    def values(self) -> set[str]:
        return {cell for line in (self.header, *self.rows) for cell in line.cells} - {""}

    def column(self, at: int) -> set[str]:
        return {cell for row in self.rows for cell in row.cells[at : at + 1]} - {""}

    def places_in(self, other: "_Table") -> list[int | None]:
        """Where each column is in another version: by its header, or else by its values."""
        free = dict(enumerate(other.header.cells))
        places = list[int | None]()
        for name in self.header.cells:
            places.append(place := next((at for at in free if free[at] == name), None))
            free.pop(-1 if place is None else place, None)
        for at in (at for at, place in enumerate(places) if place is None and free):
            own = self.column(at)
            count, place = max((len(own & other.column(place)), place) for place in free)
            if count * 2 > len(own):
                places[at] = place
                del free[place]
        return places

    def rows_at(self, places: Sequence[int | None]) -> list[_Cells]:
        return [tuple("" if at is None or at >= len(r.cells) else r.cells[at] for at in places) for r in self.rows]


class _Text:
    """Markdown and CSV files as lines of prose and tables."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.lines: list[_Line] = []
        self.tables: list[_Table] = []
        for path, text in files.items():
            lines = (path.lower().endswith(".csv") and _csv_lines(text)) or _markdown_lines(text)
            self.lines += lines
            runs = groupby((line for line in lines if line.cells), key=lambda line: line.delimiter)
            self.tables += [_Table(list(run)) for delimiter, run in runs if delimiter]
        self.prose = [line for line in self.lines if not line.delimiter and line.cells[0]]

    @cached_property
    def said(self) -> set[_Cells]:
        return {line.cells for line in self.lines}

    def closest_table(self, table: _Table) -> _Table | None:
        best = max(self.tables, key=lambda other: len(table.values & other.values), default=None)
        return best if best and table.values & best.values else None

    def __str__(self) -> str:
        return "".join(line.written for line in self.lines)


def _markdown_lines(text: str) -> list[_Line]:
    lines = []
    for written in re.findall(r".*\n|.+", text):
        if written.startswith("|") and written.rstrip().endswith("|") and (cells := _BAR.split(written)[1:-1]):
            is_rule = all(re.fullmatch(r" *:?-+:? *", cell) for cell in cells)
            lines.append(_Line(written, () if is_rule else tuple(map(str.strip, cells)), "|"))
        else:
            lines.append(_Line(written, (_MARK.sub("", written, count=1).strip(),)))
    return lines


def _csv_lines(text: str) -> list[_Line]:
    written, lines, done = re.findall(r".*\n|.+", text), [], 0
    delimiter = max(",;\t", key="".join(written[:1]).count)
    try:
        for cells in (reader := csv.reader(written, delimiter=delimiter)):
            lines.append(_Line("".join(written[done : reader.line_num]), tuple(cells), delimiter))
            done = reader.line_num
    except csv.Error:
        return []
    return lines


class _Candidates:
    """Lines or rows, of which one may be another version of a given one. Those that are `known` are not edits."""

    def __init__(self, lines: Iterable[_Cells], known: Container[_Cells]) -> None:
        self._lines, self._known = list(dict.fromkeys(lines)), known

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[frozenset[str], _Cells]]]:
        found = defaultdict(list)
        for cells in (cells for cells in self._lines if cells not in self._known):
            for word in (words := _words(cells)):
                found[word].append((words, cells))
        return found

    @cached_property
    def _by_checksum(self) -> dict[str, list[_Cells]]:
        found = defaultdict(list)
        for cells in self._lines:
            found[checksum_of(*cells)[:_SHORT]].append(cells)
        return found

    def scores(self, cells: _Cells) -> dict[_Cells, float]:
        """The share of words in common, for those that have its rarest. A row's first cell counts for more."""
        if not (own := _words(cells)):
            return {}
        rarest = sorted(own & self._by_word.keys(), key=lambda word: (len(self._by_word[word]), word))[:4]
        return {
            other: 2 * len(own & words) / (len(own) + len(words)) + _LEAST_SHARED * (other[0] == cells[0] != "")
            for word in rarest
            for words, other in self._by_word[word][:8]
        }

    def edits_of(self, lines: Iterable[_Cells]) -> dict[_Cells, _Cells]:
        """What each line has become, if anything. No two have become the same one."""
        scored = [(-s, old, new) for old in set(lines) for new, s in self.scores(old).items() if s >= _LEAST_SHARED]
        edits, taken = dict[_Cells, _Cells](), set()
        for _, old, new in sorted(scored):
            if old not in edits and new not in taken:
                edits[old] = new
                taken.add(new)
        return edits

    def original_of(self, cells: _Cells) -> _Cells | None:
        checksum = _checksum_in(cells)
        for other in self._by_checksum.get(checksum[:_SHORT], ()):
            pairs = zip(cells, other, strict=False)
            if checksum_of(*other).startswith(checksum) and all(p in o for c, o in pairs for p in GAP.split(c)[::2]):
                return other
        return None


def _words(cells: _Cells) -> frozenset[str]:
    return frozenset(_WORD.findall(GAP.sub(" ", " ".join(cells))))


def _is_of_column(cell: str) -> bool:
    return cell.startswith(gap(_COLUMN)[:-1])


def _gap_in(cells: _Cells) -> str:
    """The line's own gap, if it has one."""
    return next((found[0] for cell in cells if not _is_of_column(cell) and (found := GAP.search(cell))), "")


def _checksum_in(cells: _Cells) -> str:
    return _gap_in(cells)[1:-1].partition(_TOPIC)[0]


def hidden_topic(topic: str) -> str:
    """What stands for the topic of a heading that is no longer in the skill."""
    return found[0] if (found := GAP.search(topic)) else gap(_TOPIC + checksum_of(topic)[:_SHORT])


def topic_key(title: str) -> str:
    """What a heading is known by, however it is numbered."""
    if found := GAP.search(title):
        return gap(_TOPIC + found[1].partition(_TOPIC)[2])
    return topic_of(title).casefold()


def redacted(path: str, imported: str, now: Mapping[str, str]) -> str:
    """An imported file with only the words that the files `now` still have in those lines, or have again."""
    text, current = _Text({path: imported}), _Text(now)
    _restore(text, current, None)
    gone = [line for line in text.prose if line.cells not in current.said]
    candidates = _Candidates((line.cells for line in current.prose), {line.cells for line in text.prose})
    edits = candidates.edits_of(line.cells for line in gone)
    for line in gone:
        is_heading = line.written.startswith("#") or _BOLD.fullmatch(line.cells[0])
        topic = hidden_topic(topic_key(plain_words(line.cells[0])))[1:-1] if is_heading else ""
        line.write(_without(line.cells, edits.get(line.cells), topic))
    for table in text.tables:
        if any(line.cells not in current.said for line in (table.header, *table.rows)):
            _redact_table(table, current)
    return str(text)


def _redact_table(table: _Table, current: _Text) -> None:
    other = current.closest_table(table)
    places = table.places_in(other) if other else [None] * len(table.header.cells)
    rows = other.rows_at(places) if other else []
    gone = [at for at, place in enumerate(places) if place is None]
    same = set(rows)
    old = {row.cells: _blank_at(gone, row.cells) for row in table.rows if row.cells not in current.said}
    known = {*old.values(), *(row.cells for row in table.rows)}
    edits = _Candidates(rows, known).edits_of(rest for rest in old.values() if rest not in same)
    now = {cells: rest if rest in same else edits.get(rest) for cells, rest in old.items()}
    staying = [(row, now[row.cells]) for row in table.rows if row.cells in now]
    for at in gone:
        losing = [row for row, new in staying if new and any(row.cells[at : at + 1]) and not _gap_in(row.cells)]
        losing = [row for row in losing if not _is_of_column(row.cells[at])]
        mark = gap(_COLUMN + checksum_of(*(row.cells[at] for row in losing)))
        for row in losing:
            row.write((*row.cells[:at], mark, *row.cells[at + 1 :]))
    for row, new in staying:
        row.write(_without(row.cells, new))
    if table.header.cells not in current.said:
        names = (None if other is None or at is None else (other.header.cells[at],) for at in places)
        pairs = zip(table.header.cells, names, strict=True)
        table.header.write(tuple(_without((name,), new)[0] for name, new in pairs))


def _blank_at(places: Sequence[int], cells: _Cells) -> _Cells:
    return tuple("" if at in places else cell for at, cell in enumerate(cells)) if places else cells


def _without(cells: _Cells, now: _Cells | None, topic: str = "") -> _Cells:
    """A line without the words that its present version, if it has one, lacks."""
    mark = _gap_in(cells) or gap(checksum_of(*cells)[: _SHORT if now else None] + topic)
    if not now and len(cells) == 1 and _BOLD.fullmatch(cells[0]):
        return (re.sub(r"[^*]+", mark, cells[0], count=1),)
    pairs = zip(cells, [*(now or ()), *[""] * len(cells)], strict=False)
    return tuple(old if old == new or _is_of_column(old) else _common(old, new, mark) for old, new in pairs)


def _common(old: str, new: str, mark: str) -> str:
    """`old`, with `mark` for each run of words that is not in `new`."""
    if not new:
        return mark if _WORD.search(old) else old
    return mark.join(_common_runs(old, new))


@lru_cache(maxsize=4096)
def _common_runs(old: str, new: str) -> tuple[str, ...]:
    was, now = ([token[0] for token in _TOKEN.finditer(text)] for text in (old, new))
    runs = [""]
    for kind, start, end, _, _ in SequenceMatcher(str.isspace, was, now, len(now) > _MOST_TOKENS).get_opcodes():
        if kind == "equal" or not _WORD.search(piece := "".join(was[start:end])):
            runs[-1] += "".join(was[start:end])
        else:
            if runs[1:] and not runs[-1].strip():
                runs.pop()
            else:
                runs[-1] += piece[: len(piece) - len(piece.lstrip())]
            runs.append(piece[len(piece.rstrip()) :])
    return tuple(runs)


def restored(imported: Mapping[str, str], mine: Mapping[str, str], theirs: Mapping[str, str]) -> dict[str, str]:
    """Imported files with each gap filled whose words are in the skill or in a new edition of the document."""
    texts = {path: _Text({path: text}) for path, text in imported.items() if has_gap(text)}
    sides = _Text(mine), _Text(theirs)
    for text in texts.values():
        _restore(text, *sides)
    return {path: str(texts.get(path, text)) for path, text in imported.items()}


def _restore(text: _Text, mine: _Text, theirs: _Text | None) -> None:
    sides, said = [theirs, mine] if theirs else [mine], {line.cells for line in text.lines}
    _fill(text.prose, [_Candidates((line.cells for line in side.prose), said) for side in sides])
    names = _Candidates(((name,) for side in sides for table in side.tables for name in table.header.cells), ())
    for table in text.tables:
        header = ((has_gap(name) and names.original_of((name,))) or (name,) for name in table.header.cells)
        table.header.write(tuple(name for (name,) in header))
        if any(has_gap(row.written) for row in table.rows):
            _restore_rows(table, sides)
            _restore_columns(table, mine, theirs)


def _restore_rows(table: _Table, sides: Sequence[_Text]) -> None:
    """A row's checksum is of its cells in their first order, with the gap of any column that had gone by then."""
    shapes, names = defaultdict(list), set(table.header.cells)
    for row in (row for row in table.rows if _gap_in(row.cells)):
        shapes[tuple((at, cell) for at, cell in enumerate(row.cells) if _is_of_column(cell))].append(row)
    said, versions = {row.cells for row in table.rows}, []
    for side in sides if shapes else ():
        closest = side.closest_table(table)
        alike = (t for t in side.tables if t is closest or len(names.intersection(t.header.cells)) * 2 > len(names))
        versions.append([row for other in alike for row in other.rows_at(_likely_places(table, other))])
    for shape, rows in shapes.items():
        marks = dict(shape)
        marked = ((tuple(marks.get(at, c) for at, c in enumerate(r)) if marks else r for r in v) for v in versions)
        _fill(rows, [_Candidates(version, said) for version in marked])


def _likely_places(table: _Table, other: _Table) -> list[int | None]:
    """Where a column is known by neither its header nor its values, one that stands in its place is taken for it."""
    places = table.places_in(other)
    free = set(range(len(other.header.cells))).difference(places)
    return [at if place is None and at in free else place for at, place in enumerate(places)]


def _restore_columns(table: _Table, mine: _Text, theirs: _Text | None) -> None:
    """A column that stays removed is taken to be as they have it, since its values then decide nothing."""
    marks = dict.fromkeys((at, c) for row in table.rows for at, c in enumerate(row.cells) if _is_of_column(c))
    unknown, is_mine = [at for at, _ in marks], dict[int, bool]()
    for side in (mine, theirs) if marks else ():
        if not side or not (other := side.closest_table(table)):
            continue
        places, is_named = _likely_places(table, other), table.places_in(other)
        twins = defaultdict(list)
        for cells in other.rows_at(places):
            twins[_blank_at(unknown, cells)].append(cells)
        for at, mark in (each for each in marks if places[each[0]] is not None):
            is_mine.setdefault(at, side is mine and is_named[at] is not None)
            rows, seen, values = [row for row in table.rows if row.cells[at : at + 1] == (mark,)], Counter[_Cells](), []
            for row in rows:
                key = _blank_at(unknown, row.cells)
                found = [cells[at] for cells in twins[key] if cells[at]]
                values.append(found[seen[key]] if seen[key] < len(found) else mark)
                seen[key] += 1
            if gap(_COLUMN + checksum_of(*values)) == mark or (side is theirs and not is_mine[at]):
                for row, value in zip(rows, values, strict=True):
                    row.write((*row.cells[:at], value, *row.cells[at + 1 :]))


def _fill(lines: Iterable[_Line], sides: Sequence[_Candidates]) -> None:
    """With two sides, also where the rest of a line has changed."""
    for line in (line for line in lines if has_gap(line.written) and _checksum_in(line.cells)):
        cells, checksum = line.cells, _checksum_in(line.cells)
        found = next(filter(None, (side.original_of(cells) for side in sides)), None)
        if not found and sides[1:]:
            closest = (other for side in sides for other, _ in Counter(side.scores(cells)).most_common(2))
            versions = [other for other in closest if len(other) == len(cells)]
            guesses = islice(_guesses(cells, versions), _MOST_GUESSES)
            found = next((guess for guess in guesses if checksum_of(*guess).startswith(checksum)), None)
        line.write(found or cells)


def _guesses(cells: _Cells, versions: Sequence[_Cells]) -> Iterator[_Cells]:
    """The line with what other versions have where its gaps are, the likeliest first."""
    pieces = [[cell] if _is_of_column(cell) else GAP.split(cell)[::2] for cell in cells]
    gaps = [(at, own[n], own[n + 1]) for at, own in enumerate(pieces) for n in range(len(own) - 1)]
    options = [dict.fromkeys(o for v in versions for o in _between(v[at], left, right)) for at, left, right in gaps]
    for fillings in product(*options):
        filling = iter(fillings)
        yield tuple(own[0] + "".join(next(filling) + piece for piece in own[1:]) for own in pieces)


def _between(text: str, left: str, right: str) -> Iterator[str]:
    """What stands between the places that most look like the end of `left` and the start of `right`."""
    bounds = [0, *(token.end() for token in _TOKEN.finditer(text))]
    starts = sorted(bounds, key=lambda at: -_agreeing(text[max(at - 60, 0) : at][::-1], left[:-61:-1]))
    ends = sorted(bounds, key=lambda at: -_agreeing(text[at : at + 60], right))
    pairs = product(starts[:2] if left else [0], ends[:2] if right else [len(text)])
    return (text[start:end] for start, end in pairs if start < end)


def _agreeing(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))
