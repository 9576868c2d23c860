"""Tells a table's header from its rows by their words alone, where nothing in the formatting marks it."""

import re
from collections.abc import Collection, Iterable, Sequence
from enum import Enum, auto
from itertools import pairwise, zip_longest
from typing import NamedTuple

FIGURE = re.compile(r"(?:[A-Z]{3}|\W)*\d[\d\W]*(?:[^\W\d]{1,5}[\d\W]*)?")
_YEAR = re.compile(r"(?:19|20)\d\d")
_YEARS = frozenset(map(str, range(1900, 2100)))
_ANSWER = re.compile(r"(?i)\W*|yes|no|y|n|x|true|false|n/?a|tb[acd]|none|nil|free|varies|actuals?|unlimited|on request")
_ADDRESS = re.compile(r"\S+@\S+|(?:https?://|www\.)\S+")
_COLUMN_NAME = re.compile(
    r"(?i)(?:\w+ ){0,2}(?:action|answer|approver|category|categories|city|code|comment|condition|contact|country|"
    r"currency|date|deadline|definition|department|description|detail|e-?mail|example|frequency|grade|item|location|"
    r"meaning|name|note|owner|priority|purpose|question|reason|region|requirement|responsibility|role|rule|status|"
    r"subject|system|task|term|title|topic|type|value)s?|who|what|when|where|"
    r"abteilung|bemerkung|beschreibung|rolle|thema|zuständig|nom|pays|rôle|descripción|nombre|país|tipo"
)
_KEY_NAME = re.compile(
    r"(?i)(?:band|class|destination|level|month|period|position|tier|year|zone)s?|land|ort|stadt|stufe|niveau|ville|"
    r"ciudad|nivel"
)
_IN_PLACE_OF_A_FIGURE = re.compile(r"(?i)(?:actual|as|at|by|full|no|not|on|see|same|statutory|up) ")
_MEASURE = re.compile(
    r"(?i).*(?:\b(?:allowance|amount|budget|cap|cost|day|fee|hour|"
    r"limit|max|maximum|min|minimum|month|number|pay|percent|price|quantity|rate|salary|total|week|year|montant|taux|"
    r"jour|importe|día)s?\b|betrag|satz\b|tage\b|[%£$€]).*"
)
_FIGURE_IN_ROW = re.compile(r"(?ma)\n[^\w\n]*+(?:[A-Z]{3} ?)?+(?!(?:19|20)\d\d$)\d[^a-zA-Z\n]*+[a-zA-Z]{0,5}$")
"""A figure that is no year, after the first of a row's cells, which are each on a line."""
_BESIDE_UNIT = re.compile(r"[^%£$€¥]+")
_AMOUNT = re.compile(r"(?:[A-Z]{3} ?|[^\w\s])?(?!(?:19|20)\d\d\b)\d[\d.,:/–-]*+(?<!-)(?:%|k\b|p\b|(?= |$)) ?(\w{0,3})")
_KIND_OF_VALUE = re.compile(rf"(?i)(yes|no|ja|nein|oui|non|sí)|([✓✗☐☑☒])|({_ADDRESS.pattern})|((?:\S+\s+){{5,}}\S+\.)")
_DIGITS = re.compile(r"\d[\d.,]*")
_LONGEST_HEADING = 40
_ROWS_BELOW = 3


class Evidence(Enum):
    """What the words of a row say for its being the header of another table."""

    NONE = auto()
    DOUBTFUL = auto()
    CLEAR = auto()


def is_label(text: str) -> bool:
    return not (FIGURE.fullmatch(text[:40]) or _ANSWER.fullmatch(text[:40]))


def are_labels(row: Collection[str]) -> bool:
    """Whether a row could be a header. Years that follow each other are labels too."""
    figures = [text for text in row if not is_label(text)]
    years = [int(text) for text in figures if _YEAR.fullmatch(text)]
    return not figures or (len(years) == len(figures) > 1 and all(abs(a - b) == 1 for a, b in pairwise(years)))


def are_column_names(row: Collection[str]) -> bool:
    """Whether a row has only the usual names of columns."""
    return all(len(text) <= _LONGEST_HEADING and _COLUMN_NAME.fullmatch(text) for text in row)


def opens_with_values(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row is plainly one like the others, and so no header."""
    first, *body = ([text.strip(" *") for text in row] for row in rows[: _ROWS_BELOW + 2])
    if not body or len(first) < 2 or not first[0] or len(set(first)) < 2:
        return False
    if all("".join(row[:1]).endswith(":") for row in (first, *body)) and not first[1].endswith(":"):
        return True
    steps = [int(text) for text in first[1:] if text.isdecimal() and len(text) < 5]
    is_counted = len(steps) > 1 and all(b == a + 1 for a, b in pairwise(steps))
    if is_counted or (len(first) > 2 and (_KEY_NAME.fullmatch(first[0]) or _COLUMN_NAME.fullmatch(first[0]))):
        return False  # Such as “Grade | 1 | 2 | 3”.
    if len(first) == 2 and _AMOUNT.match(first[1]):
        return True  # In a list of terms, each has its own unit.
    kinds = [[_kind_of(text) for text in column] for column in zip_longest(first, *body, fillvalue="")]
    recurring = [own in others for own, *others in kinds if own]
    return bool(recurring) and all(recurring)


def _kind_of(text: str) -> str:
    """What a value shares with its like, such as its unit. Empty for words that could head a column."""
    if amount := _AMOUNT.match(text):
        return "0" if amount[1].istitle() else _DIGITS.sub("0", amount[0])  # The month of a date is no unit.
    return str(found.lastindex) if (found := _KIND_OF_VALUE.fullmatch(text)) else ""


def could_head_words(header: Sequence[str], others: Sequence[Sequence[str]]) -> bool:
    """Whether a row has only short labels, of which none stands in its column in the other rows."""
    texts = [text for text in header if text]
    is_repeated = any(own and own == text for row in others for own, text in zip(header, row, strict=False))
    return len(texts) > 1 and are_labels(texts) and max(map(len, texts)) <= _LONGEST_HEADING and not is_repeated


def heads_words(above: Sequence[Sequence[str]], below: Sequence[Sequence[str]]) -> bool:
    """Whether the rows `below` a gap open with a header of their own. `above` has the first rows of the table before.

    They do if they fill other columns, if their first row has the usual names of columns, or if a column of answers
    or addresses starts or ends at it."""
    header, *body = below
    if not body or not could_head_words(header, [*above[1:], *body]):
        return False
    filled = [{tuple(at for at, text in enumerate(row) if text) for row in rows} for rows in (above, below)]
    if len(body) > 1 and len(filled[0]) == len(filled[1]) == 1 and filled[0] != filled[1]:
        return True
    names = 0
    for column in zip_longest(*below, *above[1:], fillvalue=""):
        own, under, over = column[0], column[1 : len(below)], column[len(below) :]
        if (
            own
            and min(len(under), len(over)) > 1
            and not _ADDRESS.fullmatch(own)
            and _are_values(under) != _are_values(over)
        ):
            return True
        names += bool(_COLUMN_NAME.fullmatch(own)) and not any(map(_COLUMN_NAME.fullmatch, column[1:]))
    return 2 * names >= sum(map(bool, header))


def _are_values(texts: Sequence[str]) -> bool:
    """Whether most of a column is answers, such as yes and no, or addresses."""
    return 2 * sum(bool(text and (_ANSWER.fullmatch(text) or _ADDRESS.fullmatch(text))) for text in texts) > len(texts)


def possible_headers(rows: Iterable[Sequence[str]]) -> set[int]:
    """The places of the few rows that are worth `evidence_of_header`. It is quick, since most tables have none."""
    rows = list(rows)
    if len(rows) < 4:
        return set()
    # One column of bare numbers rules out most rows, and sooner than a search does.
    column = next((at for at, text in enumerate(rows[2]) if at and text.replace(".", "").isdigit()), len(rows[2]))
    others = [
        at
        for at, row in enumerate(rows)
        if len(row) <= column or not (text := row[column]).replace(".", "").isdigit() or text in _YEARS
    ]
    worded = {at for at in others if not _FIGURE_IN_ROW.search("\n".join(rows[at]))}
    return {
        at
        for at in worded
        if 1 < at < len(rows) - 1
        and (
            at - 1 not in worded
            or at + 1 not in worded
            or len(rows[at]) > max(len(rows[at - 1]), len(rows[0]))
            or are_column_names(rows[at])
        )
    }


def evidence_of_header(above: Sequence[Sequence[str]], below: Sequence[Sequence[str]], is_marked: bool) -> Evidence:
    """Judges the first row `below`, which touches the table `above`. `is_marked` if it alone is bold or filled.

    A label among figures may be a value, as in “Director | By agreement”. So it takes a second sign to be sure."""
    (old_header, *earlier), (header, *body) = above, below[: _ROWS_BELOW + 1]
    body = body[: next((at for at, row in enumerate(body) if at and _has_figure(body[0]) > _has_figure(row)), None)]
    labels = [text for text in header if text]
    if not (earlier and body and could_head_words(header, [*earlier, *body])) or set(labels) <= set(old_header):
        return Evidence.NONE
    columns = [
        _Column(own, old, [*filter(None, rest[: len(earlier)])], [*filter(None, rest[len(earlier) :])])
        for own, old, *rest in zip_longest(header, old_header, *earlier, *body, fillvalue="")
    ]
    if any(_YEAR.fullmatch(c.label) and any(map(_YEAR.fullmatch, (*c.over, *c.under))) for c in columns):
        return Evidence.NONE
    is_wider = any(c.label and len(c.under) == len(body) and not (c.heading or c.over) for c in columns)
    if not (among_figures := [column for column in columns if column.is_among_figures]):
        is_doubtful = (is_wider and len(body) > 1) or (are_column_names(labels) and heads_words(above, below))
        return Evidence.DOUBTFUL if is_doubtful else Evidence.NONE
    key, headings = header[0], {column.label for column in among_figures}
    names_key = key == old_header[0] or _KEY_NAME.fullmatch(key) or (" " not in key and _COLUMN_NAME.fullmatch(key))
    name_measures = all(text in old_header or _names_measure(text) for text in headings)
    is_narrower = len(body) > 1 and any(len(c.over) == len(earlier) > 1 and not (c.label or c.under) for c in columns)
    units = [(_unit_of(c.over), _unit_of(c.under)) for c in columns if len(c.over) > 1 and len(c.under) > 1]
    changes = {(bool(was), bool(now)) for was, now in units if was != now}
    is_one_value = len(headings) == 1 < len(among_figures)
    are_values = is_one_value or any(map(_IN_PLACE_OF_A_FIGURE.match, headings))
    if (is_marked or is_wider or len(changes) > 1) and (names_key or not are_values):
        return Evidence.CLEAR
    signs = names_key, name_measures, len(headings) > 1, (True, True) in changes
    if sum(map(bool, signs)) > 1 or (name_measures and (is_narrower or not key)):
        return Evidence.CLEAR
    is_named = (names_key or name_measures) and (len(body) > 1 or _has_figure(body[0]))
    heads_figures = any(len(column.over) > 1 and _unit_of(column.under) for column in among_figures)
    return Evidence.DOUBTFUL if (is_named or heads_figures) and not is_one_value else Evidence.NONE


class _Column(NamedTuple):
    """A column round a row that may be a header."""

    label: str
    """What that row has in it."""
    heading: str
    """That of the table above."""
    over: list[str]
    under: list[str]

    @property
    def is_among_figures(self) -> bool:
        """Whether figures end or begin at the label."""
        is_enough = (len(self.under) > 1 or _names_measure(self.label)) and len(self.over) != 1
        return bool(self.label and (_unit_of(self.over) or (is_enough and _unit_of(self.under))))


def _names_measure(text: str) -> bool:
    is_measure = _MEASURE.fullmatch(text) and not _IN_PLACE_OF_A_FIGURE.match(text)
    return bool(is_measure or _YEAR.fullmatch(text) or _COLUMN_NAME.fullmatch(text))


def _has_figure(row: Iterable[str]) -> bool:
    return any(FIGURE.fullmatch(text[:40]) and not _YEAR.fullmatch(text) for text in row)


def _unit_of(texts: Sequence[str]) -> str:
    """What most figures of a column look like, such as `0%`. Empty if it is not a column of figures."""
    figures = ["0" + _BESIDE_UNIT.sub("", text) for text in texts if FIGURE.fullmatch(text[:40])]
    words = sum(map(is_label, texts))
    return max(figures, key=figures.count) if len(figures) > 4 * words else ""
