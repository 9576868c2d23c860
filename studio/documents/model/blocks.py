"""A document as it was read: every reading of it at once, before the author has decided anything."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Reading:
    """One of the two answers to a question."""

    label: str
    """What choosing it does, for a button."""
    text: str = ""
    """What the passage then says."""


@dataclass(frozen=True)
class ImportQuestion:
    """Something that was left out, or that can be read two ways."""

    id: str
    """Made from its content, so that a decision lapses when that changes."""
    kind: str
    message: str
    cautious: Reading | None = None
    other: Reading | None = None
    """Both are None where there is nothing to decide."""
    variant: str = ""
    """Tells apart questions of one kind whose cautious readings do different things."""


class Condition(NamedTuple):
    """That a question has the cautious answer or, with `other`, the other one."""

    question: int
    """Its position in `Document.questions`."""
    other: bool


When = tuple[Condition, ...]
"""The answers under which a piece of content is shown. It always is, if there are none."""


def holds(when: When, taken: Collection[int]) -> bool:
    """Whether content is shown, given the questions for which the author has `taken` the other reading."""
    return not when or all((question in taken) == other for question, other in when)


class Span(NamedTuple):
    """A stretch of text in one format."""

    text: str
    when: When = ()
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    link: str = ""
    added: bool = False
    """True of the brackets and label that import puts round a note, which are not the document's own words."""
    height: int = 0
    """1 for raised text and -1 for lowered, until `with_heights_spelled` has put that in the text itself."""


class Level(NamedTuple):
    """How one depth of a list is numbered."""

    start: int = 1
    style: str = "decimal"
    pattern: str = ""
    """Such as `%1.%2`, where `%1` is the count at the first level."""
    restarts_after: int | None = None
    """The deepest level, counted from 1, that sets this one back. By default any level above it does."""
    all_decimal: bool = False


class Series(NamedTuple):
    """One of Word's lists. Those with the same `counter` carry on from each other."""

    id: str
    counter: str
    levels: tuple[Level, ...]
    restarts: frozenset[int] = frozenset()


BULLET = "•"
MARKS = frozenset("✓✗☐☑☒")
"""The bullets that say something about their item, and so are kept before its words."""


class Item(NamedTuple):
    """A paragraph's place in a list."""

    depth: int
    label: str | Series = BULLET
    """A series is counted once it is known which paragraphs stay. Empty for a further paragraph of an item."""


class Paragraph(NamedTuple):
    spans: tuple[Span, ...]
    heading: int = 0
    item: Item | None = None
    ends: When = ()
    """Unless this holds, the paragraph runs on into the next."""
    quoted: bool = False


class Row(NamedTuple):
    cells: "tuple[tuple[Block, ...], ...]"
    """A merged cell is the same object in each place that it covers."""
    when: When = ()
    look: frozenset[str] = frozenset()
    """What all its cells have that may mark a header, such as a fill. It is only compared with other rows' looks."""


class Table(NamedTuple):
    rows: tuple[Row, ...]


class Verbatim(NamedTuple):
    """Text that is Markdown already."""

    markdown: str
    heading: int = 0
    when: When = ()


Block = Paragraph | Table | Verbatim


class Either(NamedTuple):
    """A cell whose text depends on the answer to a question."""

    question: int
    cautious: str
    other: str


class Area(NamedTuple):
    """A range of cells, by its first and last row and column."""

    top: int
    left: int
    bottom: int
    right: int

    def has(self, row: int, column: int) -> bool:
        return self.top <= row <= self.bottom and self.left <= column <= self.right


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: Mapping[int, Mapping[int, str | Either]] = field(repr=False)
    """Only the cells that hold something."""
    when: When = ()
    row_conditions: dict[int, When] = field(default_factory=dict)
    column_conditions: dict[int, When] = field(default_factory=dict)
    remarks: tuple[Block, ...] = ()
    tables: tuple[Area, ...] = ()
    """The areas that the author has marked as tables."""
    bold: dict[int, frozenset[int]] = field(default_factory=dict, repr=False)
    """The columns of each row that are in bold."""
    spacers: frozenset[int] = frozenset()
    """The columns that are too narrow to hold a value."""
    fills: dict[int, str] = field(default_factory=dict, repr=False)
    """The colour of each row whose cells all have one."""
    is_parted: When = ()
    """Unless this holds, the sheet is one table whatever it looks like."""
    other_rows: dict[int, Sequence[Sequence[str]]] = field(default_factory=dict, repr=False)
    """For a question that concerns most cells, all the rows as they read with the other answer."""


@dataclass(frozen=True)
class Content:
    """What a format's reader makes of a file."""

    blocks: tuple[Block, ...] = ()
    margins: tuple[Paragraph, ...] = ()
    """Page headers and footers, which apply to every part of the document."""
    sheets: tuple[Sheet, ...] = ()
    title: str = ""


@dataclass(frozen=True, eq=False)
class Document:
    """An imported file: its content, and the questions that the content's conditions refer to."""

    name: str
    content: Content = field(repr=False)
    questions: tuple[ImportQuestion, ...]
    label: str = ""
    """Its sensitivity label, which converting drops."""


def plain_text(spans: Sequence[Span], taken: Collection[int] = ()) -> str:
    return "".join(span.text for span in spans if holds(span.when, taken))
