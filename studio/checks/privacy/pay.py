"""Tables and lists of named people with their pay. Pay bands and rates by role are what a policy is meant to hold."""

import re
from collections.abc import Callable, Iterator

from studio.checks.privacy.matches import PrivateMatch, SearchableText
from studio.checks.privacy.tables import LONGEST_ROW, cells_of, lines_from
from studio.documents.csv.delimiters import delimiter_of
from studio.wording import counted

RULE = "pay-table"

_LONGEST_LIST_HEADING, _MOST_TITLE_WORDS = 80, 15
_LATIN_STEMS = ("sala", "pay", "wage", "bonus", "comp", "remun", "earning", "rly", "gross", "gehalt", "lohn", "sueldo")
_OTHER_WORDS = ("給与", "給料", "年収", "月給", "基本給", "賞与", "工资", "薪", "Rémun", "rémun", "Salá")
_STEM_PATTERNS = [re.compile(rf"{stem}(?!l|o|a[nrt]|ut)".encode()) for stem in _LATIN_STEMS]
_PAY = re.compile(
    r"\b(?:sal[aá](?:r[iy]\w*|ire)|pay|wages?|bonus|comp(?:ensation)?|r[eé]mun[eé]ration|earnings|hourly.rate|gross$"
    r"|\w*gehalt|\w*lohn|sueldo)\b(?!.(?:band|grade|range|scale|date|day|period|type|frequency|code|review))"
    r"|給与|給料|年収|月給|基本給|賞与|工资|薪"
)
_PERSON = re.compile(
    r"(?:(?:employee|staff|full|first|last|given|family|legal|worker|emp|candidate)(?:.?s)?.?)?name|surname|forename"
    r"|employee|staff(?:.member)?|person|colleague|worker|candidate|team.member|(?:vor|nach)name|mitarbeiter(?:in)?"
    r"|nom|prénom|salariée?|nombre|empleado|nome|naam|氏名|名前|社員名|従業員名?|姓名|员工"
)
_NOT_A_PERSON = re.compile(
    r"\b(?:band|grade|level|tier|step|total|average|median|senior|junior|manager|director|engineer|analyst|assistant"
    r"|officer|executive|associate|intern|lead|developer|staff|employee|name|plan|scheme|allowance|bonus|pay|salary"
    r"|rate|team|sales|finance|apprentice|parent|contractor|worker|ltd|inc"
    r"|(?:full|part).time)s?\b|^(?:person|candidate) \w$",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^\W\d_]+(?:[ ,.'’\u3000-]+[^\W\d_]+){0,5}\.?")
_PARTICLES = frozenset({"al", "bin", "da", "de", "del", "den", "der", "di", "dos", "du", "la", "le", "van", "von"})
_AMOUNT = re.compile(r"\D{0,4}\d[\d,. '\xa0\u202f]*\d(?!\d|\s*(?:%|day|week|month|year|hour|min))\D{0,12}")
_NAME_THEN_AMOUNT = re.compile(r"(?:\S*\d\S* )?([^\W\d_][\w'’.-]*,? [^\W\d_][\w'’-]+) .*\d[,. ]?\d{3}")
_LIST_ITEM = re.compile(
    r"\s*+(?:[-*•+]\s|\d+[.)])?\s*+\**([^\W\d_][\w'’.-]*(?: [^\W\d_][\w'’-]*){1,3})\**(?: \([^()]*\)|, [\w ]+?)?"
    r"(?::| [-–—]| ?(?=[£$€¥]))[ *]*(?:[£$€¥]|[A-Z]{3} ?)?\d{1,3}(?:[,. \xa0]?\d{3}|k\b)"
)
# With no heading to say that a list is of people, the other things that a policy lists with a sum are ruled out.
_ROLE_OR_PLACE = re.compile(
    r"\w{3}(?:ist|ant|ian|ator|visor|ing|ment|ance|ship)s?\b|\b(?:head|chief|vice|designer|architect|nurse|teacher|clerk"
    r"|leader|owner|driver|graduate|trainee|wage|base|minimum|maximum|annual|year|award|cap|limit|fee|total|gross|net"
    r"|new|san|los|united|north|south|inner|outer|area|region|city|office|hong)\b",
    re.IGNORECASE,
)
_HUMP = re.compile(r"[A-Z](?<=[a-z].)")
_RECORD = re.compile(r'"([\w ]{2,30})": *"?([^"\n{}]{1,60}?)"?(?=,\s*"|\s*\})')


def find_pay_tables(text: SearchableText) -> Iterator[PrivateMatch]:
    mentions = [found.start() for pattern in _STEM_PATTERNS for found in pattern.finditer(text.lower)]
    if not text.text.isascii():
        mentions += [found.start() for word in _OTHER_WORDS for found in re.finditer(word, text.text)]
    done = line_end = 0
    for offset in sorted(mentions):
        if offset < done:
            continue
        hit = _record_at(text.text, offset)
        if not hit and offset >= line_end:
            rest = text.after(offset, LONGEST_ROW)
            line_end = offset + len(rest)
            hit = _table_under(text.text, text.before(offset, LONGEST_ROW) + rest, line_end + 1)
        if hit:
            done = hit.end
            yield hit


def _words(heading: str) -> str:
    return _HUMP.sub(r" \g<0>", heading).replace("_", " ").lower()


def _possible_titles(line: str, delimiter: str | None) -> str:
    """The line without its stretches of prose, which are slow to search."""
    if len(line) <= _LONGEST_LIST_HEADING:
        return line
    cells = line.split(delimiter) if delimiter else [line]
    return ", ".join(cell for cell in cells if len(cell.split(maxsplit=_MOST_TITLE_WORDS)) <= _MOST_TITLE_WORDS)


def _table_under(text: str, heading: str, start: int) -> PrivateMatch | None:
    delimiter = delimiter_of(heading)
    words = _words(" ".join(_possible_titles(heading, delimiter).split()))
    if not _PAY.search(words.replace("gross", "pay")):
        return None
    is_paid, most_misses = None, 10
    if _PERSON.search(words):  # Each row of a ledger may mention pay, and reading its cells is slow.
        is_paid = _row_test(heading, delimiter) if delimiter else _loose_row_test(heading)
    if not is_paid:
        if len(heading) > _LONGEST_LIST_HEADING:
            return None
        is_paid, delimiter, most_misses = _is_listed_with_pay, None, 3
    rows: list[tuple[int, int]] = []
    misses = 0
    for at, line in lines_from(text, start):
        if is_paid(line):
            rows.append((at, at + len(line)))
            misses = 0
        elif (misses := misses + 1) == most_misses or (delimiter not in (None, ",", ";") and delimiter not in line):
            break
    if len(rows) < (1 if delimiter else 2):
        return None
    return PrivateMatch(
        RULE, "a table of named people with their pay", rows[0][0], rows[-1][1], counted(len(rows), "row")
    )


def _row_test(heading: str, delimiter: str) -> Callable[[str], bool] | None:
    titles = [_words(cell) for cell in cells_of(heading, delimiter)]
    people = [column for column, title in enumerate(titles) if _PERSON.fullmatch(title)]
    pay = [column for column, title in enumerate(titles) if len(title) < 40 and _PAY.search(title)]

    def is_paid(line: str) -> bool:
        cells = dict(enumerate(cells_of(line, delimiter)))
        return any(_is_name(cells.get(c, "")) for c in people) and any(_AMOUNT.fullmatch(cells.get(c, "")) for c in pay)

    return is_paid if people and pay else None


def _loose_row_test(heading: str) -> Callable[[str], bool] | None:
    """The test for a row of pay where only spaces part the columns, as in the text of a PDF."""
    words = _words(heading).split()

    def is_paid(line: str) -> bool:
        row = _NAME_THEN_AMOUNT.match(" ".join(line.split()))
        return bool(row and row[1].istitle() and _is_name(row[1]))

    return (
        is_paid
        if len(words) <= _MOST_TITLE_WORDS and any(map(_PERSON.fullmatch, words)) and heading[-1] not in ".:"
        else None
    )


def _is_listed_with_pay(line: str) -> bool:
    """Whether a line is a list item such as `- Ada Okafor: £81,000`."""
    item = _LIST_ITEM.match(line)
    return bool(item and not item[1].isupper() and _is_name(item[1]) and not _ROLE_OR_PLACE.search(item[1]))


def _record_at(text: str, offset: int) -> PrivateMatch | None:
    """A JSON object with a name and a pay."""
    if '":' not in text[offset : offset + 30]:
        return None
    start, end = text.rfind("{", max(offset - 600, 0), offset), text.find("}", offset, offset + 600) + 1
    values = [(_words(key), value) for key, value in _RECORD.findall(text, start, end)] if start >= 0 else []
    named = any(_PERSON.fullmatch(key) and _is_name(value) for key, value in values)
    paid = any(_PAY.search(key) and _AMOUNT.fullmatch(value) for key, value in values)
    return PrivateMatch(RULE, "a named person’s pay", start + 1, end - 1) if named and paid else None


def _is_name(cell: str) -> bool:
    if not (1 < len(cell) < 60 and _NAME.fullmatch(cell)) or _NOT_A_PERSON.search(cell):
        return False
    return all(not word.islower() or word in _PARTICLES for word in cell.split())
