"""The words of a paragraph, heading or cell as formatted runs, and edited runs as Markdown again.

A run remembers how its marks and characters were written, so what was not edited is written as it was. Whatever is
written is parsed back before it is trusted, which is also how the fewest escapes are found.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote

from studio.documents.markdown.tree import Definitions, Node, Syntax, parse_inlines

EMPHASES = (Syntax.BOLD, Syntax.ITALIC, Syntax.STRUCK)
LINKS = (Syntax.LINK, Syntax.IMAGE)

_NO_WORDS = "▣"  # Stands for a picture or a link that has no words to show.
_USUAL = {Syntax.BOLD: "**", Syntax.ITALIC: "*", Syntax.STRUCK: "~~", Syntax.CODE: "`"}
_MAY_BE_MARKUP = re.compile(r"[\\`*_~\[<&\n]")
_CELL_BREAK = re.compile(r"(<br ?/?>)", re.IGNORECASE)
_ATOM = re.compile(r"[^\W_]+(?: [^\W_]+)*|.", re.DOTALL)
_MOST_ESCAPES_TRIED = 24


class InlineMark(NamedTuple):
    """Bold, italic, struck, code, a link or a picture, with the Markdown that opens and closes it."""

    kind: Syntax
    opening: str
    closing: str
    address: str = ""


Marks = tuple[InlineMark, ...]


class MarkedRun(NamedTuple):
    """Characters with the same marks. A line break is `\\n`."""

    text: str
    marks: Marks = ()
    written: str = ""
    """The Markdown for a single character that is not written as itself, such as `\\*` or `&amp;`."""


Runs = tuple[MarkedRun, ...]


def usual_mark(kind: Syntax) -> InlineMark:
    return InlineMark(kind, _USUAL[kind], _USUAL[kind])


def link_mark(address: str, kind: Syntax = Syntax.LINK) -> InlineMark:
    address = re.sub(r"[\s()<>\\|]", lambda character: quote(character[0]), address)
    return InlineMark(kind, "[" if kind is Syntax.LINK else "![", f"]({address})", address)


def plain_runs(text: str, marks: Marks = ()) -> Runs:
    return (MarkedRun(text, marks),) if text else ()


def text_of(runs: Iterable[MarkedRun]) -> str:
    return "".join([run.text for run in runs])


def sliced(runs: Runs, start: int, end: int | None = None) -> Runs:
    """The characters from `start` to `end`."""
    found, at = [], 0
    for run in runs:
        if text := run.text[max(start - at, 0) : None if end is None else max(end - at, 0)]:
            found.append(run._replace(text=text))
        at += len(run.text)
    return tuple(found)


def joined(runs: Iterable[MarkedRun]) -> Runs:
    """With neighbours that are alike made one."""
    found: list[MarkedRun] = []
    for (marks, written), group in groupby(runs, key=lambda run: run[1:]):
        alike = list(group)
        found += alike if written else plain_runs(text_of(alike), marks)
    return tuple(found)


def spliced(runs: Runs, start: int, end: int, new: Runs = ()) -> Runs:
    return joined(sliced(runs, 0, start) + new + sliced(runs, end))


def typing_marks(runs: Runs, start: int, end: int) -> Marks:
    """The marks of what is typed over a stretch. At the edge of a link or of code, typing is outside it."""
    before, after = sliced(runs, max(start - 1, 0), start), sliced(runs, start, start + 1)
    if start != end and after:
        return tuple(mark for mark in after[0].marks if mark.opening)
    inside = set(before[0].marks) & set(after[0].marks) if before and after else set()
    marks = (before or after)[0].marks if before or after else ()
    return tuple(mark for mark in marks if mark.opening and (mark.kind in EMPHASES or mark in inside))


def all_have(runs: Iterable[MarkedRun], kind: Syntax) -> bool:
    """Whether there are words, and all of them have a mark of this kind."""
    words = [run for run in runs if run.text.strip()]
    return bool(words) and all(any(mark.kind is kind for mark in run.marks) for run in words)


def with_mark(runs: Runs, start: int, end: int, kind: Syntax, mark: InlineMark | None) -> Runs:
    """With `mark` on a stretch, in place of any of that kind. It is written like its kind elsewhere in the runs."""
    own = next((m for run in runs for m in run.marks if m.kind is kind and kind not in LINKS), mark)
    added = (own,) if own and mark else ()
    marked = (
        run._replace(marks=(*(m for m in run.marks if m.kind is not kind or not m.opening), *added))
        for run in sliced(runs, start, end)
    )
    return spliced(runs, start, end, tuple(marked))


class ReadRuns(NamedTuple):
    """The runs of some Markdown, and the offset in it at which each starts."""

    runs: Runs
    starts: tuple[int, ...]
    faithful: bool = True
    """False if the runs leave out something that the Markdown says, such as a link's title."""


@lru_cache(maxsize=2000)
def read_runs(markdown: str, in_cell: bool = False, definitions: Definitions = ()) -> ReadRuns:
    if not _MAY_BE_MARKUP.search(markdown):
        return ReadRuns(plain_runs(markdown), (0,) if markdown else ())
    found: list[tuple[int, MarkedRun]] = []
    faithful = True

    def add(start: int, text: str, marks: Marks, breaks: re.Pattern[str] | None = None, shown: str = "") -> None:
        for number, part in enumerate(breaks.split(text) if breaks else [text]):
            if part:
                found.append((start, MarkedRun(shown, marks, part) if number % 2 else MarkedRun(part, marks)))
            start += len(part)

    def read(nodes: Sequence[Node], marks: Marks) -> None:
        nonlocal faithful
        for node in nodes:
            source = markdown[node.start : node.end]
            if node.kind is Syntax.TEXT:
                add(node.start, source, marks, _CELL_BREAK if in_cell else None, "\n")
            elif node.kind in (Syntax.SOFT_BREAK, Syntax.HARD_BREAK):
                found.append((node.start, MarkedRun("\n", marks, source)))
            elif node.kind in (Syntax.ESCAPE, Syntax.ENTITY):
                is_single = len(node.text) == 1 and node.text != "\n"
                found.append(
                    (node.start, MarkedRun(node.text, marks, source) if is_single else MarkedRun(source, marks))
                )
            elif node.kind is Syntax.DESTINATION:
                faithful &= not re.match(r">?\s+[\"'(]", markdown[node.end :])
            else:
                first, last = node.marks[0][1], node.marks[1][0]
                if node.kind is Syntax.CODE and last - first > len(node.text):
                    first, last = first + 1, last - 1
                address = node.text if node.kind in LINKS else ""
                mark = InlineMark(node.kind, markdown[node.start : first], markdown[last : node.end], address)
                faithful &= mark not in marks
                if first == last:
                    found.append(
                        (node.start, MarkedRun(_NO_WORDS, (*marks, mark._replace(opening="", closing="")), source))
                    )
                elif node.kind is Syntax.CODE:
                    add(first, markdown[first:last], (*marks, mark), re.compile("(\n)"), " ")
                read(node.children, (*marks, mark))

    read(parse_inlines(Node(Syntax.PARAGRAPH, 0, len(markdown), markdown, runs=((0, len(markdown)),)), definitions), ())
    runs = [run for _, run in found]
    for number, run in enumerate(runs[:-1]):
        if _is_soft(run.written) and runs[number + 1].text[0].islower():
            runs[number] = run._replace(text=" ")  # In the middle of a sentence, it is only how the line was wrapped.
    return ReadRuns(tuple(runs), tuple(start for start, _ in found), faithful)


def _is_soft(written: str) -> bool:
    return written in ("\n", " \n")


def character_extents(text: str, reading: ReadRuns) -> tuple[list[int], list[int]]:
    """Where each character of `text` starts in the Markdown that was read, and where it ends.

    `text` may have spaces that are not written, as at the end of a sentence being typed. They have no width.
    """
    starts: list[int] = []
    ends: list[int] = []
    for run, start in zip(reading.runs, reading.starts, strict=True):
        starts += range(start, start + len(run.text))
        ends += [start + len(run.written)] if run.written else range(start + 1, start + len(run.text) + 1)
    if (read := text_of(reading.runs)) == text:
        return starts, ends
    extents, at = [], 0
    for character in text:
        is_written = read[at : at + 1] == character
        extents.append((starts[at], ends[at]) if is_written else (ends[at - 1] if at else 0,) * 2)
        at += is_written
    return [extent[0] for extent in extents], [extent[1] for extent in extents]


def write_runs(runs: Runs, in_cell: bool, definitions: Definitions, fits: Callable[[str], bool]) -> tuple[str, Runs]:
    """Markdown that reads as `runs` and that `fits` its block, and the runs as they can be shown.

    Those differ only where Markdown cannot begin or end a mark, as between a colon and a letter.
    """
    for simplified in _SIMPLER:
        atoms = _atoms(
            [run._replace(marks=tuple(filter(None, map(simplified, run.marks)))) for run in runs], in_cell=in_cell
        )
        writer = _Writer(atoms)
        markdown = writer.with_fewest_escapes(in_cell, definitions, fits)
        if markdown is not None:
            return markdown, joined(writer.shown)
    return writer.markdown(writer.risky), joined(writer.shown)


def _usual(mark: InlineMark) -> InlineMark:
    if not mark.opening:
        return mark
    return link_mark(mark.address, mark.kind) if mark.kind in LINKS else usual_mark(mark.kind)


_SIMPLER: tuple[Callable[[InlineMark], InlineMark | None], ...] = (
    lambda mark: mark,
    lambda mark: mark if mark.kind in LINKS else _usual(mark),
    _usual,
    lambda mark: mark._replace(opening="_", closing="_") if mark.kind is Syntax.ITALIC else _usual(mark),
    lambda mark: None if mark.kind is Syntax.ITALIC else _usual(mark),
    lambda mark: None if mark.kind in EMPHASES else _usual(mark),
    lambda mark: None if mark.opening else mark,
)


class _Atom(NamedTuple):
    """Some words, or one other character, and its Markdown: none for a space that Markdown would drop."""

    run: MarkedRun
    markdown: str


def _atoms(runs: Sequence[MarkedRun], in_cell: bool) -> list[_Atom]:
    parts = [
        MarkedRun(text, tuple(m for m in run.marks if text != "\n" or m.kind is not Syntax.CODE), run.written)
        for run in runs
        for text in _ATOM.findall(run.text)
    ]
    atoms = [_Atom(part, part.written or part.text) for part in parts]

    def is_blank(part: MarkedRun) -> bool:
        is_plain = part.written.isspace() or not part.written or (part.text == "\n" and not in_cell)
        return part.text.isspace() and is_plain and all(mark.kind is not Syntax.CODE for mark in part.marks)

    for blank, group in groupby(range(len(parts)), key=lambda number: is_blank(parts[number])):
        numbers = list(group)
        if not blank:
            continue
        at_edge = numbers[0] == 0 or numbers[-1] == len(parts) - 1
        breaks = [number for number in numbers if parts[number].text == "\n"]
        lower_next = not at_edge and parts[numbers[-1] + 1].text[0].islower()
        for number in numbers:
            text, _, written = parts[number]
            if at_edge or (breaks and text != "\n" and not in_cell):
                markdown = ""
            elif text != "\n":
                markdown = written if _is_soft(written) and lower_next and len(numbers) == 1 else text
                markdown = text if in_cell else markdown
            elif in_cell:
                markdown = "<br>"
            elif number != breaks[0]:
                markdown = "\\\n"
            elif written.endswith("\n") and not _is_soft(written):
                markdown = written
            else:
                markdown = "  \n" if lower_next and len(breaks) == 1 else written if _is_soft(written) else "\n"
            atoms[number] = _Atom(parts[number], markdown)
    return atoms


def _meaning(runs: Iterable[MarkedRun]) -> list[tuple[frozenset[tuple[Syntax, bool]], str]]:
    def look(run: MarkedRun) -> frozenset[tuple[Syntax, bool]]:
        return frozenset((mark.kind, bool(mark.opening)) for mark in run.marks)

    return [(marks, text_of(alike)) for marks, alike in groupby(runs, key=look)]


class _Writer:
    """Nests the marks of atoms, each over the longest stretch where Markdown can open and close it."""

    def __init__(self, atoms: list[_Atom]) -> None:
        self._atoms = [atom for atom in atoms if atom.markdown]
        self._parts: list[str] = []
        self._written: list[MarkedRun] = []
        self.risky: list[int] = []
        """The parts that may need a backslash."""
        self._write(0, len(self._atoms), ())
        written = iter(self._written)
        self.shown = [next(written) if atom.markdown else atom.run for atom in atoms]

    def markdown(self, escaped: Iterable[int]) -> str:
        parts = list(self._parts)
        for number in escaped:
            parts[number] = "\\" + parts[number]
        return "".join(parts)

    def with_fewest_escapes(self, in_cell: bool, definitions: Definitions, fits: Callable[[str], bool]) -> str | None:
        meant = _meaning(self._written)

        def works(escaped: Iterable[int]) -> bool:
            markdown = self.markdown(escaped)
            return _meaning(read_runs(markdown, in_cell, definitions).runs) == meant and fits(markdown)

        if works(()):
            return self.markdown(())
        if not works(needed := set(self.risky)):
            return None
        for spared in self._spare(needed):
            if works(needed - spared):
                needed -= spared
        return self.markdown(needed)

    def _spare(self, needed: set[int]) -> Iterator[set[int]]:
        """Escapes to try doing without: all of one character at once, and then one by one."""
        for character in sorted({self._parts[number] for number in needed}):
            yield {number for number in needed if self._parts[number] == character}
        yield from ({number} for number in sorted(needed, reverse=True)[:_MOST_ESCAPES_TRIED])

    def _write(self, start: int, stop: int, opened: Marks) -> None:
        while start < stop:
            run, markdown = self._atoms[start]
            waiting = [mark for mark in run.marks if mark not in opened]
            ends = {mark: self._end_of(mark, start, stop, opened) for mark in waiting if mark.kind is not Syntax.CODE}
            mark = max(ends, key=ends.__getitem__, default=None)
            code = next((mark for mark in waiting if mark.kind is Syntax.CODE), None)
            if mark and ends[mark] > start:
                self._parts.append(mark.opening)
                self._write(start, ends[mark], (*opened, mark))
                self._parts.append(mark.closing)
                start = ends[mark]
            elif code:
                start = self._write_code(code, start, stop, opened)
            else:
                if self._is_risky(start, markdown) and all(mark.opening != "<" for mark in opened):
                    self.risky.append(len(self._parts))
                self._parts.append(markdown)
                self._written.append(run._replace(marks=opened))
                start += 1

    def _write_code(self, mark: InlineMark, start: int, stop: int, opened: Marks) -> int:
        marks = self._atoms[start].run.marks
        end = next((number for number in range(start, stop) if self._atoms[number].run.marks != marks), stop)
        runs = [atom.run for atom in self._atoms[start:end]]
        code = "".join("\n" if run.written == "\n" else run.text for run in runs)
        opening, closing = mark.opening, mark.closing
        needs_padding = "`" in (code[0], code[-1]) or (code[0] == code[-1] == " " and not code.isspace())
        if opening.strip() in (ticks := re.findall("`+", code)) or (needs_padding and opening == opening.strip()):
            opening = "`" * (max(map(len, ticks), default=0) + 1) + " " * needs_padding
            closing = opening[::-1]
        self._parts.append(opening + code + closing)
        self._written += [run._replace(marks=(*opened, mark)) for run in runs]
        return end

    def _is_risky(self, number: int, markdown: str) -> bool:
        if len(markdown) != 1 or markdown.isalnum():
            return False
        before = [atom.markdown for atom in self._atoms[max(number - 2, 0) : number]]
        before = before[:-1] if markdown in ".)" and before and before[-1].isdigit() else before
        starts_line = not before or before[-1].endswith("\n")
        return markdown in "\\`*_[]<&~!#" or (starts_line and markdown in ">-+=|:.)")

    def _end_of(self, mark: InlineMark, start: int, stop: int, opened: Marks) -> int:
        atoms = self._atoms
        end = next((number for number in range(start, stop) if mark not in atoms[number].run.marks), stop)
        if mark.kind in LINKS:
            return end

        def wrappers(number: int) -> set[InlineMark]:
            return {m for m in atoms[number].run.marks if m.kind not in EMPHASES and m not in opened}

        def edge(number: int, side: int) -> str:
            """The character that a mark would stand beside."""
            if wrappers(number):
                return "`"
            return " " if atoms[number].markdown.endswith("\n") else atoms[number].markdown[side]

        def hugs(inside: str, outside: str) -> bool:
            return not inside.isspace() and (inside.isalnum() or not outside.isalnum())

        if not hugs(edge(start, 0), "".join(self._parts[-1:])[-1:]):
            return start
        while end > start:
            cuts_link = end < stop and any(m.kind in LINKS for m in wrappers(end - 1) & wrappers(end))
            if not cuts_link and hugs(edge(end - 1, -1), edge(end, 0) if end < stop else ""):
                break
            end -= 1
        return end
