"""A review copy as a flat list of lines: paragraphs and the rows of tables, each knowing where its source is."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto
from functools import cached_property
from posixpath import dirname, join, normpath
from typing import NamedTuple
from urllib.parse import quote, unquote

from studio.documents.converter import type_of
from studio.documents.csv.table import DELIMITERS, read_csv_table
from studio.documents.markdown.formatted_text import Caret, FormattedText
from studio.documents.markdown.page_blocks import BlockKind, PageBlock
from studio.documents.markdown.runs import InlineMark, Runs, character_extents, plain_runs, read_runs, text_of
from studio.documents.markdown.tables import MarkdownTable
from studio.documents.markdown.text_table import TextTable
from studio.documents.markdown.tree import Syntax
from studio.review.parts import TextPart

MOST_COLUMNS, MOST_ROWS = 63, 32_767
"""Word has no larger table."""
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufff9-\ufffb\ufffe\uffff]")
_HOST = r"[a-z\d][a-z\d-]*(?:\.[a-z\d][a-z\d-]*)*"
_WEB_ADDRESS = re.compile(rf"https?://{_HOST}(?::\d{{1,4}})?(?:[/?#].*)?|mailto:[\w.+-]+@{_HOST}", re.I)
_STRAY_PERCENT = re.compile(r"%(?![\da-fA-F]{2})")
_LONGEST_ADDRESS = 2000


class LineStyle(Enum):
    """The kinds of line. Each value is the name of its style in Word."""

    TITLE = "Title"
    SUBTITLE = "Subtitle"
    NOTE = "Review Note"
    LABEL = "Review Label"
    HEADING = "heading"
    TEXT = "Normal"
    CONTINUED = "List Continue"
    """A further paragraph of a list item."""
    QUOTE = "Quote"
    DESCRIPTION = "Description"
    CODE = "Code"
    RULE = "Rule"
    HEADER_ROW = "Table Heading"
    ROW = "Table Text"


class Trait(Flag):
    """How words look. Only a reviewer gives them those after `REMOVED`."""

    PLAIN = 0
    BOLD = auto()
    ITALIC = auto()
    STRUCK = auto()
    CODE = auto()
    ADDED = auto()
    REMOVED = auto()
    """Words that were approved and have gone. They are shown, but are no part of the text."""
    UNDERLINED = auto()
    HIGHLIGHTED = auto()
    COLOURED = auto()
    HIDDEN = auto()
    RAISED = auto()
    LOWERED = auto()


TRAITS = {Syntax.BOLD: Trait.BOLD, Syntax.ITALIC: Trait.ITALIC, Syntax.STRUCK: Trait.STRUCK, Syntax.CODE: Trait.CODE}


class Words(NamedTuple):
    """Characters that look alike. A line break is `\\n`."""

    text: str
    traits: Trait = Trait.PLAIN
    link: str = ""
    """A web address, or `#` and a bookmark's name."""


Phrase = tuple[Words, ...]


def writable(text: str) -> str:
    """With a stand-in for each character that a Word file cannot hold."""
    return _NOT_IN_XML.sub("\ufffd", text)


def phrase(text: str, traits: Trait = Trait.PLAIN, link: str = "") -> Phrase:
    return (Words(writable(text), traits, link),) if text else ()


def same_link(one: str, other: str) -> bool:
    """Whether two links lead to one place, however a word processor has respelled them."""
    return len({re.sub(r"/(?=[?#]|$)|#$", "", unquote(link).lower()) for link in (one, other)}) == 1


def stretch(words: Phrase, start: int, end: int | None = None) -> Phrase:
    found, at = [], 0
    for each in words:
        if text := each.text[max(start - at, 0) : None if end is None else max(end - at, 0)]:
            found.append(each._replace(text=text))
        at += len(each.text)
    return tuple(found)


@dataclass(frozen=True, eq=False)
class CopyLine:
    """A paragraph, which has one cell, or a row of a table."""

    style: LineStyle
    cells: tuple[Phrase, ...]
    level: int = 0
    """Of a heading."""
    depth: int = 0
    """How many lists it is in."""
    label: str = ""
    """Its bullet, tick box or number."""
    table: object = None
    """What the rows of one table have in common."""
    alignments: tuple[str, ...] = ()
    bookmark: str = ""
    part: TextPart | None = None
    """The text that it shows. None for the copy's own words, and for a line that was read back."""
    about: TextPart | None = None
    """For the copy's own words, the text that they introduce."""
    at: int = 0
    """Where in the part's text its words start, or its table."""
    number: int = 0
    """Of its block on the page, or of its row in the table."""

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return tuple("".join([words.text for words in cell]) for cell in self.cells)

    @property
    def text(self) -> str:
        return " · ".join(filter(None, self.texts))

    @property
    def is_row(self) -> bool:
        return self.table is not None

    @property
    def is_blank(self) -> bool:
        return self.style is not LineStyle.RULE and not "".join(self.texts).strip()

    @property
    def is_numbered(self) -> bool:
        return self.label[:1].isdigit()

    @property
    def shape(self) -> tuple[int, int, bool]:
        """What kind of heading or list item it is."""
        return self.level, self.depth if self.label else 0, self.is_numbered


class PartLayout:
    """The lines of one text, and the way from a place in them back to the source.

    `bookmarks` are those of the texts that a link can lead to.
    """

    def __init__(self, part: TextPart, text: str, bookmarks: Mapping[TextPart, str]) -> None:
        self.part, self.text, self._bookmarks = part, text, bookmarks
        self.shift = int(part != TextPart(part.skill))
        """How many levels lower than written its headings are."""
        self.page: FormattedText | None = None
        """None unless it is Markdown."""
        kind = "" if part.field else type_of(part.path)
        if part.field == "instructions" or kind in ("md", "markdown"):
            self.page = FormattedText(text)
            self.page.read_to(len(text))
            self.lines = list(self._page_lines(self.page))
        elif kind in DELIMITERS and _is_showable(table := read_csv_table(text, DELIMITERS[kind])):
            self.lines = list(self._rows(table))
        elif part.field in ("name", "description"):
            style = LineStyle.TITLE if part.field == "name" else LineStyle.DESCRIPTION
            self.lines = [CopyLine(style, (phrase(text),), part=part)] if text.strip() else []
        else:
            label = "•" * bool(part.field)
            self.lines = [
                CopyLine(LineStyle.TEXT, (phrase(line[0]),), depth=len(label), label=label, part=part, at=line.start())
                for line in re.finditer(r".+", text)
                if line[0].strip()
            ]

    @property
    def has_title(self) -> bool:
        """Whether its first line can stand as its title."""
        if not self.lines or not self.lines[0].level or not self.page:
            return bool(self.lines) and self.lines[0].style is LineStyle.TITLE
        return self.page.blocks[self.lines[0].number].style.level == 1

    def _page_lines(self, page: FormattedText) -> Iterator[CopyLine]:
        for number, block in enumerate(page.blocks):
            if not block.source or (block.cell and block.cell.number):
                continue
            at, end = page.table_span(number) if block.cell else page.span_of(number)
            if block.cell or block.kind is BlockKind.LONG_TABLE:
                if _is_showable(table := MarkdownTable(page.text, at, end)):
                    yield from self._rows(table)
                else:
                    yield CopyLine(LineStyle.CODE, (phrase(page.text[at:end]),), about=self.part)
                continue
            style = block.style
            depth = sum(container.is_item for container in style.nest)
            level = min(max(style.level + self.shift, 2), 9) if style.level else 0
            cells, label = (self.shown(block.runs),), _label(page, number)
            line = CopyLine(_style_of(block), cells, level, depth, label, part=self.part, at=at, number=number)
            if not line.is_blank:
                yield line

    def _rows(self, table: TextTable) -> Iterator[CopyLine]:
        width = table.column_count
        alignments: tuple[str, ...] = ()
        if isinstance(table, MarkdownTable):
            rule = [dashes.strip() for dashes in table.rule_for(width).strip(" |").split("|")]
            alignments = tuple("" if d[-1:] != ":" else "center" if d[0] == ":" else "right" for d in rule)
        for number in range(table.row_count):
            cells = [self.shown(self.runs_of(value)) for value in table.row(number)]
            yield CopyLine(
                LineStyle.ROW if number else LineStyle.HEADER_ROW,
                (*cells, *[()] * (width - len(cells))),
                table=table,
                alignments=alignments,
                part=self.part,
                at=table.start,
                number=number,
            )

    def runs_of(self, value: str) -> Runs:
        """The words of a table's cell."""
        return read_runs(value, True, self.page.definitions).runs if self.page else plain_runs(value)

    def shown(self, runs: Runs) -> Phrase:
        found: list[Words] = []
        for run in runs:
            traits, link = Trait.PLAIN, ""
            for mark in run.marks:
                traits |= TRAITS.get(mark.kind, Trait.PLAIN)
                link = link or self.link_of(mark)
            found += phrase(run.text, traits, link)
        return tuple(found)

    def link_of(self, mark: InlineMark) -> str:
        """Where a link leads in the copy. Word takes a file with a malformed address for damaged, so that has none."""
        if mark.kind is not Syntax.LINK:
            return ""
        if _WEB_ADDRESS.fullmatch(mark.address):
            address, sign, place = mark.address.partition("#")
            link = sign.join(quote(_STRAY_PERCENT.sub("%25", half), "/:?&=@+,;!$'()*~%") for half in (address, place))
            return link if len(link) < _LONGEST_ADDRESS else ""
        path = unquote(mark.address.partition("#")[0])
        targets = (TextPart(self.part.skill, normpath(join(folder, path))) for folder in (dirname(self.part.path), ""))
        return next((f"#{self._bookmarks[part]}" for part in targets if part in self._bookmarks), "")

    def offset_at(self, line: CopyLine, column: int, offset: int, ahead: bool) -> int:
        """Where a place in a line is in the text: after the character before it, or if `ahead` at the next."""
        if isinstance(table := line.table, TextTable):
            value = table.cell(line.number, column)
            if self.page and (runs := (reading := read_runs(value, True, self.page.definitions)).runs):
                starts, ends = character_extents(text_of(runs), reading)
                offset = starts[offset] if (ahead or not offset) and offset < len(starts) else ends[offset - 1]
            return table.offsets(line.number, column)[offset]
        return self.page.offset_at(Caret(line.number, offset), ahead) if self.page else line.at + offset


def _is_showable(table: TextTable) -> bool:
    return (
        table.column_count <= MOST_COLUMNS and table.row_count <= MOST_ROWS and getattr(table, "unread", None) is None
    )


def _style_of(block: PageBlock) -> LineStyle:
    style = block.style
    if style.kind is not BlockKind.TEXT:
        return LineStyle.RULE if style.kind is BlockKind.RULE else LineStyle.CODE
    if style.level:
        return LineStyle.HEADING
    if not all(container.is_item for container in style.nest):
        return LineStyle.QUOTE
    return LineStyle.CONTINUED if style.nest and not style.item else LineStyle.TEXT


def _label(page: FormattedText, number: int) -> str:
    style = page.blocks[number].style
    if not style.item:
        return ""
    if style.box:
        return "☐" if style.box == "[ ]" else "☒"
    return page.label_of(number, len(style.nest) - 1) if style.item.is_numbered else "•"
