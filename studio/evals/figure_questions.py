"""Suggests answer tests from the figures in the skills' own text, with no chat model.

A sentence is turned into the question that it answers. Few sentences have a shape that plain rules can turn well, and
the others are passed over, since a handbook has more figures than an author wants tests.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from studio.documents.markdown.tree import Syntax, parse_blocks, plain_words
from studio.evals.correct_answers import amounts_in
from studio.evals.files import folded
from studio.evals.grounds import EXAMPLE, GroundsFinder, is_knowledge, section_of
from studio.evals.rows import AgentQuestion
from studio.passages.cutting import SENTENCE_END, SkillPassage
from studio.passages.figure_words import unit_of
from studio.passages.figures import STRIKE, Figure, figures_in
from studio.passages.quantities import CURRENCIES, DAYS_IN, RANGE, quantities_in
from studio.passages.statements import CLAUSE_END, SENTENCE
from studio.passages.words import words_of
from studio.progress import Progress, silently
from studio.skill.names import subject_of
from studio.skill.titles import in_words
from studio.topics.vocabulary import Vocabulary

SUGGESTED_AT_ONCE = 20
_LONGEST_SENTENCE, _LONGEST_QUESTION, _LONGEST_CELL, _ROWS_OF_A_TABLE = 450, 140, 40, 6
_LONGEST_TAIL, _MOST_WORDS_BETWEEN = 60, 8
_NEAR_A_HEADING = 3  # Passages. Further down, the text may have moved on to another subject.
_TURNED, _FROM_A_TABLE, _IN_PLACE = 0, 1, 2  # How naturally a question reads, best first.

_NO_RULE = re.compile(rf"{EXAMPLE.pattern}|\?$|^[\"“]")
_ASIDE = re.compile(r" ?\([^()]*\)")
# A question must be short, so it also stops within a clause.
_TAIL_END = re.compile(
    rf"{CLAUSE_END.pattern}|[:,] |—|[.!:]$"
    r"| (?:as long as|where|including|in exchange|to help|and (?:may|will|can|must|should|is|are))\b"
)
_HEAD_START = re.compile(r"[;:] |\s[—–-]+\s|—|, (?:and |but |so |though )?")
_THINGS = re.compile(r"(?<=\d) (?:[A-Z]\w+ )?(?:stock |key )?[a-z]{3,}[^\Wsu]s\b")
_BOUND = re.compile(
    r"(?:(?:^| )(?:up to|at least|at most|about|around|approximately|a (?:maximum|minimum|total) of|no more than|only"
    r"|an additional|(?P<than>more than|less than|fewer than|longer than)))? ?~?$"
)
_HELPERS = "will|should|must|can|cannot|may|is|are|shall"
_VERBS = (
    "accrue|allow|apply|book|carry|claim|contribute|cost|cover|earn|expire|get|give|grant|keep|last|match|need|notify"
    "|offer|pay|provide|receive|reimburse|report|request|require|send|spend|start|submit|take|tell|use|vest|work"
)
_DO_VERBS = {"has": "have", "have": "have"} | {
    form: verb
    for verb in _VERBS.split("|")
    for form in (verb, re.sub(r"(?<=[^a])y$", "ie", re.sub("ch$", "che", verb)) + "s")
}
_CLAUSE = re.compile(
    rf"(?P<subject>(?:[\w’'-]+ ){{1,6}}?)(?:also )?(?:(?P<helper>{_HELPERS})|(?P<verb>{'|'.join(_DO_VERBS)})"
    rf"(?! (?:{_HELPERS}|(?:{_VERBS})s|has)\b))\b(?: also| each)?(?P<rest>.*)"
)
_NO_SUBJECT = re.compile(
    r"(?i)^(?:this|that|these|those|it|there|and|or|but|if|when|after|before|for|to|in|as|currently|not?)\b"
    r"|\b(?:who|that|which|to|and|when|if)\b|^(?:the|a|an|our|your|their|each|every|all) $"
)
_TANGLED = re.compile(r"\b(?:and|or|who|that|which|if|when|whom|it|not|no|never)\b|['’]t\b")
_PREPOSITION = re.compile(
    r"(?:^| )(within|over|after|for|every|for every|of|by|in|at|to|from|with|than|on|per|a|an|the)$"
)
_OF_A_THING = re.compile(
    r"(?: of(?: the| an?| your| their)?)?(?: (?!(?:for|to|per|every|each|in|at|on|after|before|if|when|and|or|an?|from"
    r"|with|by|through|during|towards?|as|under|into|over|within|off?)\b)[\w’'-]+){1,3}"
)
_NAMED_SUM = re.compile(
    r"(?P<name>\b(?:an?|the) (?:[\w-]+ ){0,3}(?:budget|allowance|bonus|limit|fee|rate|stipend|cap)) of$"
)
_PERSONS = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself"}


_Cells = tuple[str, ...]


class _Idea(NamedTuple):
    rank: int
    question: str
    answer: str
    passage: SkillPassage


def suggest_rows(
    finder: GroundsFinder,
    folders: Collection[Path],
    existing: Sequence[AgentQuestion],
    progress: Progress = silently,
) -> list[AgentQuestion]:
    """New questions, spread over the skills and their sections. Each leads back to the passage that it came from."""
    by_name = {folder.name: folder for folder in folders}
    tested = [(row, passage) for row in existing if not row.is_near_miss and (passage := finder.of_row(row).passage)]
    asked = {folded(row.question) for row in existing}
    facts = {fact for row, passage in tested for fact in _facts(row.answer, passage)}
    in_skill, in_section = Counter(p.skill for _, p in tested), Counter(section_of(p) for _, p in tested)
    passages = [p for p in finder.index.passages if p.skill in by_name]
    ideas, chosen = list(_ideas(passages, finder.vocabulary, progress)), list[tuple[int, AgentQuestion]]()
    places = {id(passage): place for place, passage in enumerate(passages)}

    def order(idea: _Idea) -> tuple[int, ...]:
        repeats = in_section[section_of(idea.passage)]
        return idea.rank == _IN_PLACE or repeats > 2, in_skill[idea.passage.skill], repeats, len(idea.question) > 90

    while ideas and len(chosen) < SUGGESTED_AT_ONCE:
        progress("Choosing questions", len(chosen), SUGGESTED_AT_ONCE)
        ideas.remove(idea := min(ideas, key=order))
        row = AgentQuestion(by_name[idea.passage.skill], idea.question, idea.answer)
        if folded(row.question) in asked or facts & _facts(row.answer, idea.passage):
            continue
        if (grounds := finder.of_row(row)).passage == idea.passage and not grounds.missing:
            chosen.append((places[id(idea.passage)], row))
            asked.add(folded(row.question))
            facts |= _facts(row.answer, idea.passage)
            in_skill[idea.passage.skill] += 1
            in_section[section_of(idea.passage)] += 1
    return [row for _, row in sorted(chosen, key=lambda pair: pair[0])]


def _facts(answer: str, passage: SkillPassage) -> set[object]:
    return {(passage, figure.values) for forms in amounts_in(answer) for figure in forms}


def _ideas(passages: Sequence[SkillPassage], vocabulary: Vocabulary, progress: Progress) -> Iterator[_Idea]:
    tables = defaultdict[tuple[object, _Cells], list[tuple[_Cells, SkillPassage]]](list)
    words = Counter(word for passage in passages for word in re.findall(r"(?<=[a-z,] )\w+", passage.words))

    def in_mid_sentence(sentence: str) -> str:
        """An English sentence without its capital, unless it opens with a name."""
        first = re.split(r"\W", sentence, maxsplit=1)[0]
        is_plain = vocabulary.language == "en" and first.istitle() and words[first] <= words[first.lower()]
        return sentence[0].lower() + sentence[1:] if is_plain else sentence

    for done, passage in enumerate(passages):
        progress("Looking for figures", done, len(passages))
        if not is_knowledge(passage) or passage.text.lstrip().startswith(("```", "~~~")):
            continue
        for columns, cells in _table_rows(passage):
            tables[section_of(passage), columns] += [(cells, passage)] * (len(cells) == len(columns))
        is_near = done < _NEAR_A_HEADING or section_of(passages[done - _NEAR_A_HEADING]) != section_of(passage)
        for sentence in () if passage.cells else _sentences(passage.words, vocabulary.language):
            if (
                STRIKE not in sentence
                and " · " not in sentence
                and len(sentence) <= _LONGEST_SENTENCE
                and not _NO_RULE.search(sentence)
            ):
                for rank, question, answer in _from_sentence(
                    in_mid_sentence(sentence.strip(" •-")), vocabulary.language
                ):
                    if len(question) <= _LONGEST_QUESTION:
                        yield _Idea(rank, _with_subject(question, passage, vocabulary, is_near), answer, passage)
    for (_, columns), rows in tables.items():
        yield from _from_table(columns, rows, vocabulary)


def _table_rows(passage: SkillPassage) -> Iterator[tuple[_Cells, _Cells]]:
    """Each row after its header. A long table is cut into rows already, and a short one lies within a passage."""
    if passage.cells:
        yield passage.columns, passage.cells
    elif "|" in passage.text:
        for table in (block for block in parse_blocks(passage.text) if block.kind is Syntax.TABLE):
            header, _, *rows = (tuple(plain_words(cell.text) for cell in row.children) for row in table.children)
            yield from ((header, row) for row in rows)


def _with_subject(question: str, passage: SkillPassage, vocabulary: Vocabulary, is_near: bool = True) -> str:
    """The question after its section's heading, unless it says what it is about by itself."""
    for heading in reversed(passage.headings[-2:]):
        heading = subject_of(re.sub(r"^[\d.]+ | [—–] .*", "", heading))
        telling = [word[:4] for word in words_of(heading) if vocabulary.is_telling(word)]
        if telling and not vocabulary.is_generic(heading) and len(heading.split()) <= 5:
            said, written = ({word[:4] for word in words_of(text)} for text in (question, passage.words))
            is_clear = telling[0] in said or len(said.intersection(telling)) > 1
            return question if is_clear or not (is_near or written.intersection(telling)) else f"{heading}: {question}"
    return question


def _from_sentence(sentence: str, language: str) -> Iterator[tuple[int, str, str]]:
    text = _ASIDE.sub("", sentence).strip()
    text = (
        re.sub(r"(?<=[\dk])/(?=(?:hour|day|night|week|month|year|mile)\b)", " per ", text) if language == "en" else text
    )
    amounts = [forms[0] for forms in amounts_in(text)]
    if language != "en":
        if len(amounts) == 1 and len(text.split()) > 3:
            yield from _with_gap(text, amounts[0], language)
        return
    for figure, following in zip(amounts, [*amounts[1:], None], strict=False):
        start, end = figure.start, figure.end
        if re.search(rf"\d{RANGE.pattern}$|\w$", text[:start]):
            continue
        if following and RANGE.fullmatch(text, end, following.start):
            end = following.end
        kind, unit_end = _unit_after(text, end)
        is_share, is_sum = kind == "percent", kind in CURRENCIES or not figure.text[0].isalnum()
        if not (kind or is_sum or unit_end > end):
            continue
        unit, end = "" if is_share or is_sum else text[end:unit_end].strip(" -"), unit_end
        if text[end:].strip() == ":" and not is_sum:  # "You have three options:" only leads into a list.
            continue
        head = _last_clause(text[:start])
        tail = _TAIL_END.split(text[end:], maxsplit=1)[0]
        if later := figures_in(tail):
            joints = list(re.finditer(r" (?:and|with|or|for|in exchange)\b", tail[: later[0].start]))
            tail = tail if "every" in tail[: later[0].start] else tail[: joints[-1].start()] if joints else ""
        if len(tail) > _LONGEST_TAIL:
            tail = re.split(r" (?:who|and|or|as)\b", tail)[0]
        bound = _BOUND.search(head)
        assert bound
        again = re.search(re.escape(text[start:end]) + r"( \([^()]{1,20}\))", sentence)
        answer = f"{bound[0].strip()} {text[start:end]}{again[1] if again and figures_in(again[1]) else ''}".strip()
        has_condition = re.match(r"(?i)(?:if|when|unless|once)\b", text) and ", " in text[:start]
        condition = f" {text[0].lower()}{text[1:].partition(', ')[0]}" if has_condition else ""
        if bound["than"] or " would " in head:
            continue
        if turned := _turned(head[: bound.start()], unit, is_share, tail + condition):
            yield turned[0], _as_asked(turned[1]), answer[0].upper() + answer[1:]


def _sentences(text: str, language: str) -> list[str]:
    if language == "de":  # Its abbreviations are followed by capitals, and a note in brackets may hold sentences.
        return SENTENCE_END.split(_ASIDE.sub("", text))
    return [sentence for line in text.split("\n") for sentence in SENTENCE.findall(line)]


def _unit_after(text: str, end: int) -> tuple[str, int]:
    """The unit of the figure that ends at `end`, and where its words end. Things that are counted have no unit."""
    quantity = next((each for each in quantities_in(text) if each.whole[0] < end <= each.whole[1]), None)
    if not quantity:
        return "", things.end() if (things := _THINGS.match(text, end)) else end
    again = re.match(r" (\w+)", text[quantity.whole[1] :])  # As in "$1,000 dollars".
    return quantity.unit, quantity.whole[1] + (again.end() if again and unit_of(again[1]) == quantity.unit else 0)


def _counted_in(cell: str) -> str:
    """The words for what a cell counts, such as "working days", unless that is money or a share."""
    for end in (forms[0].end for forms in amounts_in(cell)):
        kind, unit_end = _unit_after(cell, end)
        return "" if kind in (*CURRENCIES, "percent") else cell[end:unit_end].strip(" -")
    return ""


def _last_clause(words: str) -> str:
    """The clause that some words end in, as a statement with a subject."""
    clause = _HEAD_START.split(words)[-1]
    first, joint, second = clause.rpartition(" and ")
    if joint and _CLAUSE.fullmatch(first) and _CLAUSE.fullmatch(second):
        clause = second
    clause = re.sub(r" (?:has|have) to ", " must ", clause)
    verb, _, rest = clause.removeprefix("please ").partition(" ")
    is_order = verb.lower() in _DO_VERBS.values() and (
        not _CLAUSE.fullmatch(clause) or rest.startswith(("your ", "the ", "a "))
    )
    return f"you should {verb.lower()} {rest}" if is_order else clause


def _turned(head: str, unit: str, is_share: bool, tail: str) -> tuple[int, str] | None:
    """The question that an English clause answers, from its words before and after the figure."""
    is_sum = not unit and not is_share
    if is_sum and (named := _NAMED_SUM.search(head)):
        return _TURNED, f"How much is the {named['name'].partition(' ')[2]}{tail}"
    if is_sum and head.endswith((" a", " an")) and (thing := _OF_A_THING.match(tail)):
        return _TURNED, f"How much is the{thing[0]}"
    if not (clause := _CLAUSE.fullmatch(head)) or _NO_SUBJECT.search(clause["subject"]):
        return None
    subject, rest, verb = clause["subject"].strip(), clause["rest"], clause["verb"]
    if subject == "they":
        subject = "someone" if clause["helper"] not in (None, "are") else "people"
    helper = clause["helper"] or ("do" if verb == _DO_VERBS[verb] else "does")
    rest = f" {_DO_VERBS[verb]}{rest}" if verb else rest
    is_awkward = rest.startswith(" to ") or re.search(r" (?:of|first|last|next)$| (?:them|it)\b", rest)
    if helper == "cannot" or figures_in(head) or is_awkward or len(rest.split()) > _MOST_WORDS_BETWEEN:
        return None
    units = unit if unit.endswith("s") else f"{unit}s"
    asking = "what percentage" if is_share else "how much" if is_sum else f"how many {units}"
    preposition = found[1] if (found := _PREPOSITION.search(rest)) else ""
    if preposition in ("a", "an", "the"):
        return None
    preposition = "" if rest.endswith(" carry over") else preposition
    bare, is_time = rest.removesuffix(f" {preposition}"), unit_of(unit.rpartition(" ")[2]) in DAYS_IN
    if is_time and (early := re.match(r" (?:in advance|ahead)\b", tail)):
        asking, rest, tail = "how far in advance", bare, tail[early.end() :]
    elif is_time and preposition == "within":
        asking, rest, tail = "how soon", bare, re.sub(r"^ of\b", " after", tail)
    elif is_sum and preposition == "over":
        asking, rest = "above what amount", bare
    elif preposition in ("over", "after", "within") or (preposition == "for" and unit.endswith("times")):
        asking, rest = f"{preposition} {asking}", bare
    elif is_time and (rest == " be" or (helper == "is" and not rest)) and not tail.startswith(" of"):
        asking, tail = "how long", tail.partition(" or ")[0]
    elif is_sum and (preposition == "for" or rest.startswith((" pay for", " reimburse", " cover"))):
        rest = bare
    elif _TANGLED.search(rest) or preposition in ("every", "for every", "than", "per"):
        return _IN_PLACE, f"{head} {asking}{tail}"
    elif (thing := _OF_A_THING.match(tail)) and not thing[0].split()[0].endswith("ing"):
        joint = " of" if is_time and not thing[0].startswith((" of", " before", " after", " later")) else ""
        asking, tail = f"{asking}{joint}{thing[0]}", tail[thing.end() :]
    elif unit == "times" and (period := re.match(r" (?:per|a|each) \w+", tail)):
        asking, tail = asking + period[0], tail[period.end() :]
    return _TURNED, f"{asking} {helper} {subject}{rest}{tail}"


def _as_asked(question: str) -> str:
    """As its reader would ask it, with “I” for “you”."""
    question = re.sub(r"\b[Yy]ou are\b", "I am", re.sub(r"\bare you\b", "am I", question))
    question = re.sub(r"\b(to|for|with|give|pay|send|tell|reimburse) you\b(?!['’])", r"\1 me", question)
    question = re.sub(r"\b(?:you|your|yours|yourself)\b(?!['’])", lambda found: _PERSONS[found[0]], question)
    return f"{question[0].upper()}{question[1:].rstrip(' ,.')}?"


def _with_gap(text: str, figure: Figure, language: str) -> Iterator[tuple[int, str, str]]:
    """German takes “wie viele” where the figure stood. Any other language gets a gap, and no English."""
    before, after = text[: figure.start], text[figure.end :].rstrip(".!。")
    if language != "de":
        unit = found[0] if figure.text[-1].isalnum() and (found := re.match(r" \w+", after)) else ""
        yield _IN_PLACE, f"{before}…{after}?", figure.text + unit
        return
    kind, end = _unit_after(text, figure.end)
    if kind and end > figure.end:
        is_dative = re.search(r"(?i)\b(?:nach|von|mit|ab|bei|in|vor|zu|seit) $", before)
        asking = "wie viel" if kind in (*CURRENCIES, "percent") else "wie vielen" if is_dative else "wie viele"
        question = f"{before}{asking}{after}?"
        yield _IN_PLACE, question[0].upper() + question[1:], text[figure.start : end]


def _from_table(
    columns: _Cells, rows: Sequence[tuple[_Cells, SkillPassage]], vocabulary: Vocabulary
) -> Iterator[_Idea]:
    """Asks for a figure in a few rows, which their first one or two cells of words tell from all the others."""

    def is_amount(cell: str) -> bool:
        is_code = re.fullmatch(r"[^\W\d]{3,} \d+", cell) and not cell[:3].isupper()
        return len(cell) <= _LONGEST_CELL and len(amounts_in(cell)) == 1 and len(cell.split()) <= 3 and not is_code

    sample, places = [cells for cells, _ in rows[:: max(len(rows) // 50, 1)]], range(len(columns))
    numeric = [at for at in places if 2 * sum(is_amount(cells[at]) for cells in sample) > len(sample)]
    wordy = [at for at in places if at not in numeric] or [0]
    asked = [at for at in numeric if at > wordy[0] and columns[at]]
    if not asked:
        return
    is_enough = len({cells[wordy[0]] for cells, _ in rows}) == len(rows)
    naming = wordy[:1] if is_enough else wordy[:2]
    counts = Counter(tuple(cells[at] for at in naming) for cells, _ in rows)
    named = [
        row for row in rows if counts[tuple(row[0][at] for at in naming)] == 1 and all(row[0][at] for at in naming)
    ]
    for number, (cells, passage) in enumerate(named[:: max(len(named) // _ROWS_OF_A_TABLE, 1)][:_ROWS_OF_A_TABLE]):
        at, (main, *others) = asked[number % len(asked)], sorted(naming, key=lambda at: -len(cells[at]))
        name, *more = (
            f"{columns[n]} {cells[n]}" if len(cells[n]) < (3 if n == main else 2) or cells[n].isdigit() else cells[n]
            for n in (main, *others)
        )
        name = ", ".join([name, *more])
        column = in_words(columns[at])
        column = (
            column.lower() if vocabulary.language == "en" and (column.istitle() or column[1:].islower()) else column
        )
        if vocabulary.language != "en":
            question = f"{name}: {columns[at]}?"
        elif re.match(r"(?:days|weeks|months|years|hours|nights)\b", column):
            question = f"How many {column} are there for {name}?"
        elif (unit := _counted_in(cells[at])) and column.startswith(("on ", "at ", "in ", "of ", "per ")):
            question = f"How many {unit.removesuffix('s')}s {column} are there for {name}?"
        else:
            column = re.sub(r", (?=an? |per )", " amount ", column)
            question = f"What is the {column} for {name}?"
        if len(name) <= _LONGEST_CELL and is_amount(cells[at]) and STRIKE not in passage.words:
            yield _Idea(_FROM_A_TABLE, _with_subject(question, passage, vocabulary), cells[at], passage)
