"""What changed between two values of a skill, in plain words and with figures first."""

import csv
import io
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from difflib import SequenceMatcher
from enum import IntEnum, auto
from typing import NamedTuple

from studio.documents.csv.delimiters import delimiter_of
from studio.documents.diff import longest_rising
from studio.documents.markdown.plain_lines import formatted_lines, plain_lines
from studio.documents.markdown.tree import Syntax
from studio.documents.text import decode
from studio.passages.figures import figures_in
from studio.skill.changes import changed_files, content_of
from studio.skill.model import Skill
from studio.skill.names import derive_name
from studio.skill.paths import TESTS_FOLDER, is_own_record
from studio.skill.titles import skill_title
from studio.wording import shortened

_LARGEST_COMPARED_FILE = 5_000_000
_MOST_COMPARED_WORDS, _MOST_PAIRED_LINES, _MOST_QUOTED_WORDS = 400, 50, 5
_MOST_NAMING_COLUMNS = 6
_WORD = re.compile(r"\w+(?:(?:['’-]|(?<=\d)[.,:/](?=\d))\w+)*|[✓✔✗✘☐☑☒]")
_KINDS_OF_DAY = frozenset({"business", "calendar", "consecutive", "working"})
_NO_UNITS = frozenset(
    {"a", "and", "at", "by", "each", "for", "from", "if", "in", "is", "of", "on", "or", "per", "the", "to"}
    | {"an", "are", "as", "but", "that", "when", "which", "will", "with"}
)


class _Rank(IntEnum):
    FIGURE = auto()
    NAME = auto()
    PART = auto()
    WORDS = auto()
    OTHER = auto()


class _Table:
    """The rows of a table, of which the first is its header."""

    def __init__(self, rows: list[tuple[str, ...]]) -> None:
        self.rows = rows
        self._counts: dict[tuple[int, ...], Counter[tuple[str, ...]]] = {}

    @property
    def columns(self) -> tuple[str, ...]:
        return self.rows[0] if self.rows else ()

    def name_of(self, row: tuple[str, ...], width: int) -> str:
        """As few of its first `width` cells as tell the row from the others. Words go before a number such as an ID."""
        filled = [number for number, cell in enumerate(row[: min(width, _MOST_NAMING_COLUMNS)]) if cell.strip()]
        chosen: tuple[int, ...] = ()
        for number in sorted(filled, key=lambda number: not any(map(str.isalpha, row[number]))):
            if not chosen or self._alike(row, (*chosen, number)) < self._alike(row, chosen):
                chosen += (number,)
        labelled = dict(enumerate(f"{column} {cell}".strip() for column, cell in zip(self.columns, row, strict=False)))
        return ", ".join(shortened(labelled.get(n, row[n]) if row[n].isdigit() else row[n], 40) for n in sorted(chosen))

    def _alike(self, row: tuple[str, ...], columns: tuple[int, ...]) -> int:
        def key(cells: tuple[str, ...]) -> tuple[str, ...]:
            return tuple(cells[number] for number in columns if number < len(cells))

        if columns not in self._counts:
            self._counts[columns] = Counter(map(key, self.rows))
        return self._counts[columns][key(row)]


class _Line(NamedTuple):
    text: str
    place: str
    """The heading that it lies under, or else its file."""
    is_heading: bool = False
    cells: tuple[str, ...] = ()
    table: _Table = _Table([])


class _Word(NamedTuple):
    """A word, or a whole figure such as `£1 500`."""

    text: str
    is_figure: bool
    unit: str
    """What a figure seems to count, with the space before it."""


_Said = Iterator[tuple[_Rank, str]]


class ChangePhrase(NamedTuple):
    words: str
    is_figure: bool = False


def change_summary(before: Skill, after: Skill) -> list[str]:
    return [phrase.words for phrase in skill_phrases(before, after)]


def skill_phrases(before: Skill, after: Skill) -> list[ChangePhrase]:
    """A phrase for each change, such as "Carrying days over: 5 days, now 10" or "Added rates.csv". It reads files."""
    said = _ranked([*_header(before, after), *_text(before.body, after.body, ""), *_files(before, after)])
    if before.name != after.name == derive_name(title := skill_title(after)):  # One renaming has changed both.
        retitled = _renamed_section(shortened(skill_title(before), 40), shortened(title, 40))
        said = [phrase for phrase in said if phrase.words != retitled]
    return said or ([ChangePhrase("Changed only spacing or formatting")] if before.text != after.text else [])


def text_phrases(before: str, after: str, place: str) -> list[ChangePhrase]:
    """The same for any Markdown text. `place` names what lies under no heading."""
    return _ranked(list(_text(before, after, place)))


def _ranked(said: list[tuple[_Rank, str]]) -> list[ChangePhrase]:
    ranked = sorted(said, key=lambda item: item[0])
    return list(dict.fromkeys(ChangePhrase(words, rank is _Rank.FIGURE) for rank, words in ranked))


def _header(before: Skill, after: Skill) -> _Said:
    if before.name != after.name:
        yield _Rank.NAME, f"Renamed from {before.name} to {after.name}"
    if before.description != after.description:
        yield from _reworded(_Line(before.description, "Description"), _Line(after.description, "Description"))
    old, new = ({f.key: s.text[f.start : f.end] for f in s.header.fields} for s in (before, after))
    if any(old.get(key) != new.get(key) for key in {*old, *new} - {"name", "description"}):
        yield _Rank.OTHER, "Changed the skill’s details"
    for path in sorted((before.choices.left_out ^ after.choices.left_out) - changed_files(before, after)):
        yield _Rank.PART, f"{'Left out' if path in after.choices.left_out else 'Put back'} {_name(path)}"
    if before.choices.ticked != after.choices.ticked:
        yield _Rank.OTHER, "Ticked for export" if after.choices.ticked else "No longer ticked for export"
    if before.choices.dismissed != after.choices.dismissed:
        yield _Rank.OTHER, "Changed which findings are accepted"


def _name(path: str) -> str:
    return posixpath.basename(path)


def _files(before: Skill, after: Skill) -> _Said:
    paths = sorted(path for path in changed_files(before, after) if not is_own_record(path))
    contents = {path: (content_of(before, path), content_of(after, path)) for path in paths}
    removed = {old: path for path, (old, new) in contents.items() if new is None}
    moved = {removed[new]: path for path, (old, new) in contents.items() if old is None and new in removed}
    for path, (old, new) in contents.items():
        if old == new or path in moved.values():
            continue
        if path.lower().startswith(f"{TESTS_FOLDER}/"):
            yield _Rank.OTHER, "Changed the tests"
        elif path in moved:
            is_renamed = _name(path) != _name(moved[path])
            yield _Rank.PART, f"Renamed {_name(path)} to {_name(moved[path])}" if is_renamed else f"Moved {_name(path)}"
        elif old is None or new is None:
            yield _Rank.PART, f"{'Added' if old is None else 'Removed'} {_name(path)}"
        else:
            is_prose = path.lower().endswith((".md", ".txt", ".csv", ".tsv"))
            is_compared = is_prose and max(len(old), len(new)) <= _LARGEST_COMPARED_FILE
            said = list(_text(decode(old) or "", decode(new) or "", _name(path))) if is_compared else []
            yield from said or [(_Rank.WORDS, f"Changed {_name(path)}")]


def _text(before: str, after: str, file: str) -> _Said:
    if before == after:
        return
    old, new = _lines(before, file), _lines(after, file)
    old_texts, new_texts = ([line.text for line in lines] for lines in (old, new))
    everywhere, i, j = set(old_texts) & set(new_texts), 0, 0
    for old_end, new_end in [*_anchors(old_texts, new_texts), (len(old), len(new))]:
        if (was := old_texts[i:old_end]) != (now := new_texts[j:new_end]):
            for change, a, b, c, d in SequenceMatcher(None, was, now).get_opcodes():
                if change != "equal":
                    yield from _passage(old[i + a : i + b], new[j + c : j + d], everywhere)
        i, j = old_end + 1, new_end + 1
    yield from _marks(before, after, file or "Instructions")


def _marks(before: str, after: str, place: str) -> _Said:
    """The formatting that changes what unchanged words say: striking them out, and where their link leads."""

    def marked(text: str) -> set[tuple[str, str]]:
        lines = formatted_lines("\n".join(line for line in text.split("\n") if "~~" in line or "](" in line))
        marks = ((run.text.strip(), mark) for line in lines for run in line.runs for mark in run.marks)
        return {(words, mark.address) for words, mark in marks if mark.address or mark.kind is Syntax.STRUCK}

    old, new = marked(before), marked(after)
    relinked = {words for words, address in new - old if address}
    reworded = {address for _, address in old - new} & {address for _, address in new - old}
    for words, address in sorted(old ^ new):
        is_new, quoted = (words, address) in new, f"“{shortened(words, 40)}”"
        if words not in (before if is_new else after):  # The words themselves have come or gone.
            continue
        if address and address in reworded and before.count(words) != after.count(words):
            continue
        if not address:
            yield _Rank.WORDS, f"{place}: {quoted} is {'now' if is_new else 'no longer'} struck out"
        elif is_new:
            yield _Rank.WORDS, f"{place}: {quoted} now leads to {shortened(address, 80)}"
        elif words not in relinked:
            yield _Rank.WORDS, f"{place}: {quoted} is no longer a link"


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Where the lines are that stand once on each side, in order. Comparing only between them keeps the time linear."""
    counts = Counter(old), Counter(new)
    places = {text: number for number, text in enumerate(new)}
    pairs = [(number, places[text]) for number, text in enumerate(old) if counts[0][text] == counts[1][text] == 1]
    return [pairs[number] for number in longest_rising([place for _, place in pairs])]


def _lines(text: str, file: str) -> list[_Line]:
    """The lines that say something, without their Markdown marks."""
    lines, place = [], file or "Instructions"
    table = _Table([])
    if file.lower().endswith((".csv", ".tsv")):
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(text), delimiter=delimiter_of(text) or ",")
            table = _Table([tuple(row) for row in reader if any(row)])
            return [_Line(" | ".join(row), place, False, row, table) for row in table.rows]
    for words, _, is_heading, cells in plain_lines(text):
        if cells:
            table.rows.append(cells)
        elif table.rows:
            table = _Table([])
        place = shortened(words, 40) if is_heading else place
        if _WORD.search(words):
            lines.append(_Line(words.strip(), place, is_heading, cells, table))
    return lines


def _passage(old: Sequence[_Line], new: Sequence[_Line], everywhere: set[str]) -> _Said:
    """Lines that others have replaced. Each old one is paired with the next new one that is like it."""
    added: list[_Line] = []
    removed, done = [], 0
    for line in old:
        near = range(done, min(done + _MOST_PAIRED_LINES, len(new)))
        if len(old) == len(new) == 1 and line.is_heading == new[0].is_heading and line.text not in everywhere:
            match: int | None = 0
        else:
            match = next((n for n in near if _are_alike(line, new[n])), None)
        if match is None:
            removed.append(line)
        else:
            added += new[done:match]
            done = match + 1
            yield from _reworded(line, new[match])
    for verb, to, lines in (("Added", "to", [*added, *new[done:]]), ("Removed", "from", removed)):
        whole = {line.place for line in lines if line.is_heading and line.text not in everywhere}
        for line in lines:
            if line.place in whole:
                yield _Rank.PART, f"{verb} the section “{line.place}”"
            elif line.text in everywhere:
                yield _Rank.OTHER, "Moved some text"
            else:
                row = line.table.name_of(line.cells, len(line.cells))
                what = f"the row “{row}”" if row else f"“{shortened(line.text, 40)}”"
                yield _Rank.WORDS, f"{verb} {what} {to} {line.place}"


def _are_alike(old: _Line, new: _Line) -> bool:
    if old.is_heading != new.is_heading or bool(old.cells) != bool(new.cells):
        return False
    if old.cells:
        return old.cells[0] == new.cells[0] or old.cells[1:] == new.cells[1:]
    one, other = ({word for word in _WORD.findall(line.text) if not word[0].isdigit()} for line in (old, new))
    return len(one & other) * 2 >= max(len(one), len(other))


def _renamed_section(old: str, new: str) -> str:
    return f"Renamed the section “{old}” to “{new}”"


def _reworded(old: _Line, new: _Line) -> _Said:
    columns = new.table.columns
    if new.is_heading:
        yield _Rank.PART, _renamed_section(old.place, new.place)
    elif old.cells and len(old.cells) == len(new.cells) == len(columns):
        for number, (was, now) in enumerate(zip(old.cells, new.cells, strict=True)):
            if was != now:
                row = new.table.name_of(new.cells, number) if new.cells != columns else ""
                yield from _words(was, now, f"{row}, {shortened(columns[number], 40)}" if row else new.place)
    elif old.cells and len(old.table.columns) != len(columns):
        yield _Rank.PART, f"{new.place}: changed the table’s columns"
    else:
        yield from _words(old.text, new.text, new.place)


def _words(before: str, after: str, place: str) -> _Said:
    if before == after:
        return
    was, now = _words_of(before), _words_of(after)
    old, new = [word.text for word in was], [word.text for word in now]
    if old == new:
        yield _Rank.OTHER, f"{place}: changed punctuation or signs"
        return
    is_compared = max(len(old), len(new)) <= _MOST_COMPARED_WORDS
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes() if is_compared else []
    reworded = [] if is_compared else [(old, new)]
    for a, b, c, d in (step[1:] for step in steps if step[0] != "equal"):
        if b - a == d - c == 1 and a and c and was[a - 1].unit and now[c - 1].unit:  # Only what it counts has changed.
            a, c = a - 1, c - 1
        figures = [word for word in was[a:b] if word.is_figure], [word for word in now[c:d] if word.is_figure]
        told = 0
        if len(figures[0]) == len(figures[1]):
            for one, other in zip(*figures, strict=True):
                unit = "" if one.unit == other.unit else other.unit
                yield _Rank.FIGURE, f"{place}: {one.text}{one.unit}, now {other.text}{unit}"
                told += 1 + (one.unit != other.unit)
        if max(b - a, d - c) > told:
            reworded.append((old[a:b], new[c:d]))
    if len(reworded) == 1 and max(map(len, reworded[0])) <= _MOST_QUOTED_WORDS:
        gone, come = (f"“{shortened(' '.join(words), 40)}”" if words else "" for words in reworded[0])
        what = f"{gone}, now {come}" if gone and come else f"added {come}" if come else f"removed {gone}"
        yield _Rank.WORDS, f"{place}: {what}"
    elif reworded:
        yield _Rank.WORDS, f"{place}: reworded"


def _words_of(text: str) -> list[_Word]:
    figures = {figure.start: figure.end for figure in figures_in(text)}
    spans: list[tuple[int, int]] = []
    for start, end in sorted([*figures.items(), *(found.span() for found in _WORD.finditer(text))]):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return [
        _Word(text[a:b], a in figures, _unit(text[a:b], text[b : b + 60]) if a in figures else "") for a, b in spans
    ]


def _unit(figure: str, following: str) -> str:
    if any(unicodedata.category(sign) == "Sc" for sign in figure):  # A currency is its unit.
        return ""
    found = re.match(r" ([^\W\d_]+)\b( [^\W\d_]+\b)?", following)
    if not found or found[1] in _NO_UNITS:
        return ""
    return found[0] if found[1] in _KINDS_OF_DAY else f" {found[1]}"
