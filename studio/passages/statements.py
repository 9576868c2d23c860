"""What a text states in figures, such as "25 days of vacation": each figure with its unit and what it is for.

It needs no model and no parsed Markdown. Quick searches find the few sentences with a figure and a unit, and only
those are read, so that every skill can be checked at each key.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from studio.documents.text import line_span
from studio.package import Package
from studio.package.content import once_per_version
from studio.passages.figure_words import any_of, figure_words, telling_words
from studio.passages.quantities import Quantity, Span, quantities_in, spelled_numbers
from studio.progress import give_way
from studio.skill.model import SKILL_FILE, SkillFile

_LARGEST_TEXT, _LONGEST_PARAGRAPH, _LONGEST_SENTENCE, _LONGEST_LEAD_IN = 5_000_000, 5000, 600, 80
_LONGEST_TABLE = 10_000
_SPELLED_BEFORE = ("day", "week", "month", "year", "hour", "minute", "cent", "times")
_SPELLED_BEFORE_IN_GERMAN = ("tag", "woche", "monat", "jahr", "stunde", "prozent")
_LANDMARK = re.compile(r"\n(?=[#`~ ])(?:(#{1,6}) +(.*)| *(```|~~~))")
_NEW_BLOCK = re.compile(r"[ \t>]*(?:$|[-*+] |\d{1,3}[.)] |[#|]|```|\*\*|[\w-]+: )", re.MULTILINE)
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d{1,3}[.)]|\(\d{1,2}[a-z]?\)|\(?[a-z]\)) +")
_UNREAD = re.compile(
    r"\[[^\[\]]*[:?][^\[\]]*\](?!\()|\bTB[CD]\b|"
    r"`[^`]*`|\]\([^)]*\)|~~.*?~~|https?://\S+|<[^<> ]+>|^description:|\\(?=\W)|[*\[\]\n]|\b_|_\b"
)
SENTENCE = re.compile(r"\S(?:[^.!?。]++|[.!?](?!\s+[^\sa-z\d])|(?<=\b\w)\.)*+[.!?。]?")
CLAUSE_END = re.compile(
    r"[;—–]\s|\s--?\s|,? (?:which|that|but|so|because|though|although|while|whereas|regardless|plus|aber|sowie|damit)\b"
    r"|, (?:and|und|die|der|das)\b"
)
_AND = re.compile(r" (?:and|or|with|und|oder) |, ")
_ASIDE = re.compile(
    r"\((?!no |only|nur )[^()]{12,}\)?"
    r"|\b(?:including|such as|einschließlich) .*|^ *(?:in addition to|besides|while|neben) [^,]*,"
)
_PHRASE = re.compile(
    r"(?= (?:for|in|on|at|to|towards|with|through|from|by|after|before|during|and|or|"
    r"who|where|für|bei|mit|nach|um|und)\b|,)"
)
_NARROWING = re.compile(r" (?:for|in|on|at|with|after|before|during|für|bei|mit|nach) (?!the |all |any |every |each )")
_CONDITION = re.compile(r"\b(?:if|when|unless|once|provided|except|wenn|falls|sofern|außer)\b[^,;]*")
_NAME = re.compile(r"\b(?:[Ii]n|[Ff]or|[Aa]t) (?:the |our )?([A-Z]\w+(?: [A-Z]\w+)?)|\b(?:US|U\.S\.)")
_GRADE = re.compile(
    r"\b(?:p(?=\d)|grade|level|band|tier|zone|plan|class|stufe|gruppe|klasse)"
    r"(?:[ -]|(?=\d))(?:\w|\w?\d+|[ivx]+)\b|\b20\d\d\b"
)
_GIVER = re.compile(r"\b([A-Z]\w+) +(?=(\w+))")
_PARTY = re.compile(
    r"\b(?:(?P<employer>we|company|employer|arbeitgeber)|you|employees?|staff|arbeitnehmer)"
    r" (?:must |will )?(?:pays?|gives?|contributes?|zahlt)\b"
)
_OTHER_SCRIPT = re.compile("[\u0370-\u1dff\u3040-\ud7a3]")
_NUMBER_AS_VALUE = re.compile(r"\w+(?: \w+ \w+)?\** ?(?:[:|]|is|beträgt)\** +\d")
_GERMAN = re.compile(r"\b(?:und|der|das|für|pro|sie|ist|mit|tage?n?|wochen)\b")
_PLAIN_COLUMNS = frozenset({"valu", "detail", "wert", "betrag", "number", "anzahl", "duration"})


class Meaning(NamedTuple):
    """What a figure is for, as far as its own sentence or row says."""

    subject: frozenset[str]
    """The telling words next to it."""
    clause: frozenset[str]
    words: frozenset[str]
    """Those of the whole sentence."""
    cases: frozenset[str]
    """Whom or what it is limited to: places, grades, kinds of staff and conditions."""
    period: str
    bound: str
    giver: str
    party: str
    """Who pays or gives it, if that is the employer or the employee."""
    is_label: bool
    """It is written as a field, such as "Duration: 30 minutes", and not as a sentence."""


class Statement(NamedTuple):
    file: str
    start: int
    """Where `text` is in the file. The quantity's spans count from here."""
    text: str
    """The sentence or the row, as it is written."""
    quantity: Quantity
    meaning: Meaning
    headings: tuple[str, ...]
    """Outermost first, and then any line that leads in to its list."""
    table: int | None
    """Where its table starts, if it is in one."""

    @property
    def span(self) -> Span:
        return self.start + self.quantity.span[0], self.start + self.quantity.span[1]

    @property
    def number(self) -> str:
        return self.text[slice(*self.quantity.span)]

    @property
    def figure(self) -> str:
        """The number with its unit."""
        return re.sub(r"[*\\]", "", self.text[slice(*self.quantity.whole)])


def statements_of(package: Package) -> tuple[tuple[Statement, ...], ...]:
    """Those of each Markdown or text file that ships."""
    texts = (file for file in package.companions if file.suffix in ("md", "txt") and file.size <= _LARGEST_TEXT)
    return _in_instructions(package.main), *map(_in_file, texts)


@once_per_version
def _in_file(file: SkillFile) -> tuple[Statement, ...]:
    return tuple(statements_in(file.path, file.read_text() or ""))


@once_per_version
def _in_instructions(file: SkillFile) -> tuple[Statement, ...]:
    return tuple(statements_in(SKILL_FILE, file.read().decode()))


def statements_in(path: str, text: str) -> Iterator[Statement]:
    if not (hits := sorted(_possible_figures(text))):
        return
    starts, sections = _sections(text)
    done, block_end, header = 0, -1, (0, "")
    for hit in hits:
        if hit < done or (headings := sections[bisect_right(starts, hit) - 1]) is None:
            continue
        give_way()
        start, done = _paragraph(text, hit, done)
        paragraph, table = text[start:done], None
        if len(paragraph) > _LONGEST_PARAGRAPH or paragraph.startswith("#") or any(map(_is_example, headings[1:])):
            continue
        is_row = paragraph.startswith("|")
        if is_row or _ITEM.match(paragraph):
            if start > block_end:
                header = _above(text, start, is_row)
                block_end = end if (end := text.find("\n\n", start)) >= 0 else len(text)
            table = header[0] if is_row else None
            if is_row and block_end - header[0] > _LONGEST_TABLE:  # Rates to look up, which no sentence repeats.
                done = block_end
                continue
            if table == start or _is_example(header[1]):
                continue
            headings += (header[1],) if header[1] and not is_row else ()
        for at, written, quantity, meaning in _in_row(paragraph, header[1]) if is_row else _in_paragraph(paragraph):
            yield Statement(path, start + at, written, quantity, meaning, headings, table)


@lru_cache(maxsize=5000)
def _is_example(heading: str) -> bool:
    return bool(figure_words().example.search(heading.lower()))


@cache
def _in_digits() -> re.Pattern[str]:
    """Matches from the last digit of a number that a currency stands before, or a unit soon after."""
    units = any_of(figure_words().units).replace("|p|", "|")
    return re.compile(
        rf"[0-9$€£](?:(?<=[$€£]) ?[0-9]|(?<=[0-9])(?:(?<=(?:EUR|USD|GBP|CHF) .)|[pk]\b|[ \u00a0]?[%$€£]"
        rf"|[)*]*+[ \u00a0\n-]?+(?=[^\W\d])(?:[^\W\d]++[ \n]){{0,2}}?"
        rf"(?i:{units}|\w+s(?:tag|woch|monat|stund)\w*|\w+tage\w?)\b))"
    )


def _possible_figures(text: str) -> Iterator[int]:
    yield from (found.start() for found in _in_digits().finditer(text))
    spelled = spelled_numbers()
    is_german = " die " in text or " und " in text or " der " in text or len(text) < _LONGEST_PARAGRAPH
    lowered = text.lower() if is_german and len(text.lower()) == len(text) else text
    for unit in (*_SPELLED_BEFORE, *(_SPELLED_BEFORE_IN_GERMAN if is_german else ())):
        at = 0
        while (at := lowered.find(unit, at + 1)) > 0:
            before, after = lowered[max(at - 40, 0) : at].lower().replace("-", " "), lowered[at : at + 30]
            if not spelled.isdisjoint(before.split()[-3:]) or _NUMBER_AS_VALUE.match(after):
                yield at


def _sections(text: str) -> tuple[list[int], list[tuple[str, ...] | None]]:
    """Where each stretch of the text starts, and the headings above it, or None if it is code."""
    starts, sections = [0], list[tuple[str, ...] | None]([()])
    above: list[tuple[int, str]] = []
    fence = ""
    for found in _LANDMARK.finditer(f"\n{text}"):
        marks, title, fenced = found.groups()
        if fenced and fence in ("", fenced):
            fence = "" if fence else fenced
        elif fence:
            continue
        else:
            while above and above[-1][0] >= len(marks):
                above.pop()
            above.append((len(marks), title))
        starts.append(found.start())
        sections.append(None if fence else tuple([title for _, title in above]))
    return starts, sections


def _paragraph(text: str, at: int, floor: int) -> Span:
    """The line at `at`, with those that it was wrapped from and onto."""
    start, end = line_span(text, at)
    while start > floor + 1 and not _NEW_BLOCK.match(text, start) and end - start < _LONGEST_PARAGRAPH:
        earlier = line_span(text, start - 1)[0]
        if not text[earlier : start - 1].strip(" >-") or text[earlier] in "#|`":
            break
        start = earlier
    while end < len(text) and not _NEW_BLOCK.match(text, end + 1) and end - start <= _LONGEST_PARAGRAPH:
        end = line_span(text, end + 1)[1]
    return start, end


def _above(text: str, at: int, is_row: bool) -> tuple[int, str]:
    """The header of the table at `at`, or the line that leads in to the list there."""
    start = gap + 2 if (gap := text.rfind("\n\n", 0, at)) >= 0 else 0
    if is_row:
        start = start if text[start] == "|" else text.find("\n|", start) + 1
        return start, text[slice(*line_span(text, start))]
    if _ITEM.match(text, start):
        start = line_span(text, max(start - 2, 0))[0]
    line = text[slice(*line_span(text, start))]
    return start, line if len(line) < _LONGEST_LEAD_IN and line.endswith((":", "**")) and not _ITEM.match(line) else ""


_Read = tuple[tuple[int, str, Quantity, Meaning], ...]


def _plain(markdown: str) -> str:
    """The text with spaces for its marks, code, notes and addresses, so that every word stays where it is."""
    return _UNREAD.sub(lambda found: " " * len(found[0]), markdown)


@lru_cache(maxsize=20_000)
def _in_paragraph(paragraph: str) -> _Read:
    plain, read = _plain(paragraph), []
    for found in SENTENCE.finditer(plain, item.end() if (item := _ITEM.match(paragraph)) else 0):
        sentence = found[0]
        if len(sentence) > _LONGEST_SENTENCE or sentence.endswith("?") or not (stated := quantities_in(sentence)):
            continue
        is_lead_in = sentence.rstrip().endswith(":") and len(sentence.split()) < 4
        if not (is_lead_in or figure_words().example.search(sentence.lower()) or _OTHER_SCRIPT.search(sentence)):
            written = paragraph[found.start() : found.end()]
            read += [(found.start(), written, each, _meaning(sentence, each, stated)) for each in stated]
    return tuple(read)


@lru_cache(maxsize=20_000)
def _in_row(row: str, header: str) -> _Read:
    """Each cell that is little more than one figure, which is for what its column and the row's first cell name."""
    cells, columns, read, at = _plain(row).split("|"), header.split("|"), [], 0
    for number, (cell, column) in enumerate(zip(cells, columns, strict=False)):
        name = f"{cells[1]} {'' if telling_words(column) & _PLAIN_COLUMNS else column}: " if number > 1 else ""
        stated = quantities_in(name + cell) if name and len(cell.split()) <= 5 and not _OTHER_SCRIPT.search(row) else []
        if len(stated) == 1 and stated[0].whole[0] >= len(name):
            meaning = _meaning(name + cell, stated[0], stated)
            span, whole = ((start + at - len(name), end + at - len(name)) for start, end in stated[0][:2])
            meaning = meaning._replace(words=meaning.words | telling_words(_plain(row)))
            read.append((0, row, stated[0]._replace(span=span, whole=whole), meaning))
        at += len(cell) + 1
    return tuple(read)


def clause_around(lowered: str, start: int, end: int, stated: Sequence[Quantity]) -> Span:
    """The part of a sentence that is about the figure from `start` to `end`."""
    first = max((found.end() for found in CLAUSE_END.finditer(lowered, 0, start)), default=0)
    last = found.start() if (found := CLAUSE_END.search(lowered, end)) else len(lowered)
    for other in stated:
        if first <= other.whole[0] < start and (joints := list(_AND.finditer(lowered, other.whole[1], start))):
            is_condition = _CONDITION.search(lowered, first, start) or bound_of(lowered, other) in ("after", "above")
            first = first if is_condition else joints[-1].end()
        elif end <= other.whole[0] < last and (joint := _AND.search(lowered, end, other.whole[0])):
            last = joint.start()
    return first, last


def _meaning(sentence: str, quantity: Quantity, stated: Sequence[Quantity]) -> Meaning:
    known, lowered = figure_words(), sentence.lower()
    start, end = quantity.whole
    # "3 weeks (15 days)" says one thing twice.
    twins = [
        q for q in stated if q is quantity or lowered[min(q.whole[1], end) : max(q.whole[0], start)].strip() == "("
    ]
    start, end = twins[0].whole[0], twins[-1].whole[1]
    first, last = clause_around(lowered, start, end, stated)
    names = (found[1].lower() for found in _GIVER.finditer(sentence, 0, start) if found[2] in known.giving)
    payer = _PARTY.search(lowered, 0, start)
    giver = next(filter(telling_words, names), "")
    # In "The deductible is $200 each and $400 a family", the second figure shares the opening.
    is_joined = stated[0].whole[1] <= first and not CLAUSE_END.search(lowered, 0, first)
    leads = (lowered[: stated[0].whole[0]] if is_joined else "", lowered[first:start])
    before = _tidied(" ".join(known.bound.sub("", lead) for lead in leads).replace(giver, "", 1))
    after = _tidied(" ".join([*(lowered[q.span[1] : q.whole[1]] for q in twins), lowered[end:last].lstrip(")")]))
    clause, own = f"{before} {after}", f"{lowered[:start]} {lowered[end:last]}"
    words = telling_words(lowered if len(stated) == len(twins) else clause)
    subject = _subject(before, after)
    limited = telling_words(_tidied(_ASIDE.sub("", known.bound.sub("", lowered[:first]))) + f" {clause}")
    cases = {*(limited & (known.cases | known.ordinals)), *_GRADE.findall(own)}
    cases.update(*(telling_words(found[0]) for found in _CONDITION.finditer(own)))
    if not _GERMAN.search(lowered):  # Where every noun has a capital.
        cases.update(*(telling_words(found[1] or "usa") for found in _NAME.finditer(sentence, 0, last)))
    period = found[1] or found[2] if (found := known.period.search(clause)) else ""
    return Meaning(
        subject,
        telling_words(clause) or telling_words(lowered[:first]),
        words,
        frozenset(cases),
        known.units.get(period) or known.periods.get(period, ""),
        bound_of(lowered, twins[0]),
        giver,
        "" if not payer else "employer" if payer["employer"] else "employee",
        is_label=":" in lowered[:start] or not lowered.rstrip().endswith((".", "!")),
    )


def _tidied(words: str) -> str:
    return figure_words().with_synonyms(" ".join(_ASIDE.sub(" ", words).split()))


def _subject(before: str, after: str) -> frozenset[str]:
    """The words of the phrases next to a figure, and of any short one that narrows it, such as "for dinner"."""
    leading, following = ([phrase for phrase in _PHRASE.split(f" {side}") if phrase] for side in (before, after))
    nearest = next(filter(None, map(telling_words, reversed(leading))), frozenset())
    narrowing = (telling_words(phrase) for phrase in (*leading, *following) if _NARROWING.match(phrase))
    return nearest.union(telling_words(following[0]), *(words for words in narrowing if len(words) <= 2))


def bound_of(lowered: str, quantity: Quantity) -> str:
    """The kind of limit that a figure is in its sentence, such as "most" for "up to 5 days", or ""."""
    known, start = figure_words(), quantity.whole[0]
    found = known.bound.search(lowered, max(start - 30, 0), start)
    if found and re.search(r"\b(?:not|cannot|never|no|nicht)\b|n['’]t\b", lowered[max(start - 45, 0) : start]):
        return {"above": "most", "below": "least"}.get(known.bounds[found[0]], known.bounds[found[0]])
    return known.bounds[found[0]] if found else ""


@lru_cache(maxsize=5000)
def cases_in(heading: str) -> frozenset[str]:
    """Whom or what a heading or a name limits the text under it to."""
    grades = (grade for grade in _GRADE.findall(heading.lower()) if not grade.isdigit())
    is_american = re.search(r"\bUS\b|U\.S\.|[-/]us\b|^us-", heading)
    return (telling_words(heading) & figure_words().cases).union(grades, ["usa"] if is_american else [])
