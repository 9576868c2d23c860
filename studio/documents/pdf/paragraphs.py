"""Lines of a PDF as headings, paragraphs and lists, in running text and in the cells of tables."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise

from studio.documents.model.blocks import BULLET, Block, Item, Paragraph, Row, Span, Table, When
from studio.documents.model.inline import lowered, raised
from studio.documents.model.merged_cells import BOLD, look_of
from studio.documents.model.numbering import NOT_A_DATE
from studio.documents.model.questions import QuestionCollector
from studio.documents.pdf.hyphens import Hyphens
from studio.documents.pdf.layout import (
    BULLETS,
    LARGER,
    TICKS,
    Cell,
    Gap,
    Page,
    PlacedTable,
    Rows,
    TextLine,
    TextRun,
    lines_of,
)
from studio.documents.pdf.line_groups import (
    NARROWEST_COLUMN,
    SENTENCE_END,
    WIDEST_SPACE,
    LineGroup,
    first_word_room,
    grouped,
    looks_like,
    runs_on,
)
from studio.progress import Progress

_LEADER = re.compile(r"(?:\. ?){6,}")
_LEADER_TO_EDGE = re.compile(r"(?: \.{2,}|(?<!\.)\.{4,})$")
_HYPHENATED = re.compile(r"\w[-\u2010]$")
_RUNS_ON_UNSPACED = re.compile(r"\S[–—/]$|\w@$|[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]$")
_LIST_MARKER = re.compile(rf"\s*(?:[{BULLETS}]|{NOT_A_DATE}(\d{{1,3}}[.)])(?!\d)|(?=[{TICKS}]))\s*")
_AMOUNT_IN_A_SENTENCE = re.compile(r"\W?\d\S*(?: |[.;]$)")
_SECTION_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)\.?\s")
_FOOTNOTE_NUMBER = re.compile(r"[0-9]{1,3}(?![\d.,:)/%-])")
_SIGNS = r"\*{1,3}(?!\*)|[†‡§]{1,2}"
_FOOTNOTE_SIGN = re.compile(_SIGNS)
_SIGN_AFTER_A_WORD = re.compile(rf"(?<=[^\s*(])(?!(?<=\b[1-7])\* \w)(?:{_SIGNS})(?!\w)")
"""Such a mark is often not raised. That of “5* hotels” is none."""
_COUNTED = re.compile(r" [a-zß-ÿ]+ ")
"""What follows a number that is part of its sentence, as in “2 people may”."""
_LONGEST_HEADING = 150
_MOST_INTERRUPTIONS = 20


def body_size(pages: Sequence[Page]) -> float:
    """The size of the running text. Tables are often in smaller type, so they count for little."""
    sizes = Counter[float]()
    for page in pages:
        for fragment in page.fragments:
            length = len(fragment.text)
            sizes[fragment.size] += length if fragment in page.tables else 10 * length
    return max(sizes, key=sizes.__getitem__, default=0)


class Flow:
    """A document's blocks, to which its pages are added in turn. A sentence may run on over a page or a column."""

    def __init__(self, hyphens: Hyphens, body_size: float, asker: QuestionCollector) -> None:
        self._hyphens, self._body_size, self._asker = hyphens, body_size, asker
        self._items: list[LineGroup | PlacedTable | Iterator[Block]] = []
        self._is_new_page, self._page = False, 0

    def start_page(self) -> None:
        self._is_new_page = True
        self._page += 1

    def add_asides(self, lines: Iterable[TextLine]) -> None:
        """Adds lines that a sentence may run on past."""
        self._items += (LineGroup([line], is_aside=True) for line in lines)

    def add_notes(self, notes: Iterator[Block]) -> None:
        """`notes` is not started until its turn comes, so that its questions are asked in the document's order."""
        self._items.append(notes)

    def add_table(self, table: PlacedTable) -> None:
        self._items.append(table)

    def add_text(self, lines: list[TextLine]) -> None:
        for group in grouped(lines):
            first = group.lines[0]
            if not group.is_aside and (before := self._cut_short(first) or self._footnote_cut_short(first)):
                before.lines += group.lines
                before.wraps += [True, *group.wraps]
                before.is_full = group.is_full
            else:
                group.page = self._page
                self._items.append(group)
            self._is_new_page &= group.is_aside

    def _cut_short(self, line: TextLine) -> LineGroup | None:
        """The paragraph that a line at the top of a page or column finishes. Footnotes may lie between them."""
        for item in reversed(self._items[-_MOST_INTERRUPTIONS:]):
            if isinstance(item, PlacedTable):
                return None
            if isinstance(item, LineGroup) and not item.is_aside and item.lines[-1].size > 0.95 * line.size:
                last = item.lines[-1]
                is_new_column = line.left > last.right and line.baseline > last.baseline - line.size
                if not (self._is_new_page or is_new_column) or not looks_like(last, line) or self._is_heading(item):
                    return None
                if SENTENCE_END.search(last.text) or line.starts_an_item or last.wide_gaps or line.wide_gaps:
                    return None
                is_amount = self._is_new_page and last.text[-1].islower() and _AMOUNT_IN_A_SENTENCE.match(line.text)
                return item if item.is_full or is_amount or line.text[0].islower() else None
        return None

    def _footnote_cut_short(self, line: TextLine) -> LineGroup | None:
        """The footnote that small type at the foot of a later column finishes."""
        if line.size > 0.95 * self._body_size or not line.text[0].islower():
            return None
        groups = (item for item in reversed(self._items[-_MOST_INTERRUPTIONS:]) if isinstance(item, LineGroup))
        note = next((group for group in groups if not group.is_aside and looks_like(group.lines[-1], line)), None)
        is_cut = note and note.is_full and note.lines[0].pieces[0].shift > 0 and runs_on(note.lines[-1], line)
        return note if is_cut else None

    def _move_footnotes(self) -> None:
        """Puts each after the paragraph or list that has its mark. At the foot of the page it would read as a rule
        of whichever section is last there, and could end up in another skill."""
        places: list[list[LineGroup | PlacedTable | Iterator[Block]]] = []
        marks: dict[str, list[tuple[int, int]]] = {}  # The page and the place of each.
        sections: list[int] = []  # The places of the headings.
        groups = (item for item in self._items if isinstance(item, LineGroup))
        signs = Counter((group.page, _sign_of(line)) for group in groups for line in group.lines)
        moved: tuple[LineGroup, int] | None = None
        tables: list[tuple[PlacedTable, int]] = []
        for item in self._items:
            last, moved = moved, None
            if not isinstance(item, LineGroup) or item.is_aside:
                tables += [(item, len(places))] if isinstance(item, PlacedTable) else []
                places.append([item])
                continue
            for table, at in tables:  # One may run over many pages, and ends by this one.
                for mark in (mark for row in table.rows for cell in row for f in cell for mark in _marks_in(f.pieces)):
                    marks.setdefault(mark, []).append((item.page, at))
            tables.clear()
            if last and _is_more_of(last[0], item):
                places[last[1]].append(item)
                moved = item, last[1]
                continue
            is_small = item.lines[0].size < 0.95 * self._body_size
            if (is_small or _sign_of(item.lines[0])) and (notes := _footnotes_in(item, marks)):
                near = [[m for m in marks.get(note.mark, ()) if m[0] >= item.page - 1] for note in notes]
                holders = [_holders(note.mark, found, sections) for note, found in zip(notes, near, strict=True)]
                is_list = any(signs[item.page, note.mark] > 1 for note in notes)
                if not is_list and all(holders) and (is_small or holders[0][-1] < max(sections, default=0)):
                    for note, own in zip(notes, holders, strict=True):
                        for at in own:
                            places[at].append(note)
                        del marks[note.mark]
                    moved = (item, holders[-1][-1]) if is_small else None
                    continue
                for note in notes:
                    if not note.mark.isdigit():  # The next note with this sign is about something else.
                        marks.pop(note.mark, None)
            if self._is_heading(item):
                sections.append(len(places))
            if not (places and item.lines[0].starts_an_item and _is_an_item(places[-1][0])):
                places.append([])
            places[-1].append(item)
            pieces = [piece for line in item.lines for piece in (*line.pieces, TextRun(" "))]
            for mark in _marks_in(pieces, opens_a_note=True):
                marks.setdefault(mark, []).append((item.page, len(places) - 1))
        self._items = [item for place in places for item in place]

    def blocks(self, progress: Progress) -> Iterator[Block]:
        self._move_footnotes()
        headings = [item for item in self._items if isinstance(item, LineGroup) and self._is_heading(item)]
        levels = dict(zip(map(id, headings), _levels([group.lines[0] for group in headings]), strict=True))
        indents: list[float] = []
        for done, item in enumerate(self._items):
            if not done % 200:
                progress("Writing paragraphs", done, len(self._items))
            if isinstance(item, PlacedTable):
                yield Table(tuple(self._rows(item.rows, progress)))
            elif not isinstance(item, LineGroup):
                yield from item
            elif level := levels.get(id(item)):
                indents.clear()
                yield Paragraph(self.spans(item.lines, item.wraps), level)
            else:
                yield self._paragraph(item, indents)

    def _paragraph(self, group: LineGroup, indents: list[float]) -> Paragraph:
        """`indents` has the left edge of each level of the list that is open, and is kept up to date."""
        (opening, *rest), first = self.spans(group.lines, group.wraps), group.lines[0]
        if group.mark and opening.text.startswith(group.mark):  # Not every program raises it.
            opening = opening._replace(text=f"{raised(group.mark)} {opening.text.removeprefix(group.mark).lstrip()}")
        elif first.starts_an_item and not opening.when and (marker := _LIST_MARKER.match(opening.text)):
            is_new_column = indents and first.left > indents[-1] + NARROWEST_COLUMN * first.size
            outer = [] if is_new_column else [left for left in indents if left < first.left - 0.8 * first.size]
            indents[:] = [*outer, first.left]
            opening = opening._replace(text=opening.text[marker.end() :])
            return Paragraph((opening, *rest), item=Item(len(indents) - 1, marker[1] or BULLET))
        if not group.is_aside:
            indents.clear()
        return Paragraph((opening, *rest))

    def _rows(self, rows: Rows, progress: Progress) -> Iterator[Row]:
        written: dict[int, tuple[Block, ...]] = {}
        for done, row in enumerate(rows):
            if not done % 200:
                progress("Writing tables", done, len(rows))
            for cell in row:
                if id(cell) not in written:
                    written[id(cell)] = (Paragraph(self._cell_text(cell)),)
            fill = next((cell[0].fill for cell in row if cell), "")
            is_bold = all(fragment.bold for cell in row for fragment in cell)
            yield Row(tuple([written[id(cell)] for cell in row]), look=look_of(fill).union([BOLD] * is_bold))

    def _is_heading(self, group: LineGroup) -> bool:
        first = group.lines[0]
        is_tagged = first.fragments[-1].is_heading
        if group.is_aside or not (is_tagged or first.size > self._body_size * (1.04 if first.bold else LARGER)):
            return False
        words = " ".join(line.text for line in group.lines)
        return len(words) < _LONGEST_HEADING and not _LEADER.search(words) and any(map(str.isalpha, words))

    def spans(self, lines: Sequence[TextLine], wraps: Sequence[bool] = (), in_cell: bool = False) -> tuple[Span, ...]:
        runs: list[tuple[TextRun, bool]] = []
        for at, line in enumerate(lines):
            pieces = list(line.pieces if in_cell or not line.wide_gaps else _with_bars(line))
            pieces[0] = pieces[0]._replace(text=pieces[0].text.lstrip())
            is_bold = line.bold and not in_cell
            if at:
                above, (last, was_bold) = lines[at - 1].text, runs[-1]
                joint = last.space_before(pieces[0])
                if _HYPHENATED.search(above) and not last.hidden:
                    runs[-1] = last._replace(text=last.text[:-1] + self._hyphens.joint(above, line.text)), was_bold
                elif not wraps[at - 1]:
                    runs.append((TextRun("\n"), is_bold))
                elif not _RUNS_ON_UNSPACED.search(above) and not (
                    joint.link and above[-9:] + line.text[:9] in joint.link
                ):
                    runs.append((joint, is_bold))
            runs += ((piece, is_bold) for piece in pieces)
        hidden: When = ()
        if any(run.hidden for run, _ in runs):
            is_alone = not in_cell and all(run.hidden or run.text.isspace() for run, _ in runs)
            likeness = _likeness(" ".join(run.text for run, _ in runs)) if is_alone else ""
            hidden = self._asker.left_out("hidden-text", "Invisible or covered text was left out", likeness)
        return tuple(self._span(run, is_bold, hidden) for run, is_bold in runs)

    def _span(self, run: TextRun, bold: bool, hidden: When) -> Span:
        text = _LEADER.sub(" … ", run.text) if ".." in run.text or ". ." in run.text else run.text
        if run.shift:
            text = raised(text) if run.shift > 0 else lowered(text)
        when = self._asker.kept("form-field", "A form field was kept") if run.is_field else hidden if run.hidden else ()
        return Span(text, when, bold, struck=run.struck, link=run.link)

    def _cell_text(self, cell: Cell) -> tuple[Span, ...]:
        """A cell's spans. Figures one above the other keep their break, or 25 and 300 would read as one."""
        for fragment in cell:
            if fragment.text.endswith("..") and (last := fragment.pieces[-1]).text.endswith(".."):
                fragment.pieces = (*fragment.pieces[:-1], last._replace(text=_LEADER_TO_EDGE.sub("", last.text)))
        if len(cell) == 1 and len(pieces := cell[0].pieces) == 1 and not pieces[0].hidden:
            return (self._span(pieces[0], False, ()),)
        lines = list(lines_of(cell))
        widest = max((line.right - line.left for line in lines), default=0)
        wraps = [
            line.right - line.left + first_word_room(following) > widest
            and not (line.text[-1:].isdigit() and not following.text[:1].isalpha())
            and not following.starts_an_item
            for line, following in pairwise(lines)
        ]
        return self.spans(lines, wraps, in_cell=True)


def _marks_in(pieces: Sequence[TextRun], opens_a_note: bool = False) -> Iterator[str]:
    """The footnotes that a text points to. A raised number at its very start may be a note's own."""
    yield from (piece.text.strip() for piece in pieces[opens_a_note:] if piece.shift > 0 and not piece.hidden)
    yield from _SIGN_AFTER_A_WORD.findall("".join(piece.text for piece in pieces if not piece.hidden))


def _sign_of(line: TextLine) -> str | None:
    return (found := _FOOTNOTE_SIGN.match(line.text)) and found[0]


def _holders(mark: str, found: list[tuple[int, int]], sections: list[int]) -> list[int]:
    """The places that a footnote follows. A number in several may be a power, but a sign is meant for them all."""
    places = sorted({at for page, at in found if page == found[-1][0]})
    if mark.isdigit():
        return places if len(places) == 1 else []
    return list({bisect(sections, at): at for at in places}.values())


def _is_an_item(item: object) -> bool:
    return isinstance(item, LineGroup) and not item.is_aside and item.lines[0].starts_an_item


def _is_more_of(footnote: LineGroup, group: LineGroup) -> bool:
    """Whether it is a further paragraph of the footnote above it."""
    above, line = footnote.lines[-1], group.lines[0]
    is_close = group.page == footnote.page and 0 < above.baseline - line.baseline < 2.5 * line.size
    return is_close and looks_like(above, line) and not (_FOOTNOTE_NUMBER.match(line.text) or _sign_of(line))


def _footnotes_in(group: LineGroup, marks: Container[str]) -> list[LineGroup]:
    """The group as footnotes, if it starts with a number or a sign. Word leaves no room between one and the next."""
    starts: dict[int, str] = {}
    number = None
    for at, line in enumerate(group.lines):
        if at and not starts:
            break
        if (sign := _sign_of(line)) and sign in marks:
            starts[at] = sign
        found = _FOOTNOTE_NUMBER.match(line.text)
        if not found or (not line.pieces[0].shift and _COUNTED.match(line.text, found.end())):
            continue
        if not at or (found[0] in marks if number is None else int(found[0]) == number + 1):
            starts[at], number = found[0], int(found[0])
    return [
        LineGroup(group.lines[start:end], group.wraps[start : end - 1], mark=starts[start])
        for start, end in pairwise([*starts, len(group.lines)])
    ]


def _likeness(text: str) -> str:
    """What a line shares with its like on other pages, as a printer's marks do: its words, without the figures."""
    return " ".join(dict.fromkeys(re.findall(r"[^\W\d]+", text)))


def _levels(headings: list[TextLine]) -> list[int]:
    """Each heading's level, by its size. Where the numbers show that one was given the wrong size, they decide."""
    sizes = sorted({line.size for line in headings}, reverse=True)
    levels = [sizes.index(line.size) + 1 for line in headings]
    found = (_SECTION_NUMBER.match(line.text) for line in headings)
    numbers = [tuple(map(int, number[1].split("."))) if number else () for number in found]
    latest: dict[tuple[int, ...], int] = {}
    for at, number in enumerate(numbers):
        if number and (before := latest.get((*number[:-1], number[-1] - 1))):
            has_parts = numbers[at + 1 : at + 2] == [(*number, 1)]
            levels[at] = before if len(number) > 1 or (has_parts and levels[at + 1] <= levels[at]) else levels[at]
        latest[number] = levels[at]
    return levels


def _with_bars(line: TextLine) -> Iterator[TextRun]:
    """A line's runs, with a bar in each gap that parts it as a table would."""
    yield from line.fragments[0].pieces
    for before, fragment in pairwise(line.fragments):
        is_wide = line.wide_gaps > 1 or fragment.left - before.right > WIDEST_SPACE * line.size
        if fragment.gap is Gap.WIDE and is_wide and before.text and fragment.text and not before.is_marker:
            yield TextRun(" | ")
        yield from fragment.pieces
