"""Questions that should and should not use a skill, as kept in `evals/eval_queries.json`."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from studio.documents.text import whole_characters
from studio.errors import StudioError
from studio.evals import files
from studio.skill.model import Skill
from studio.skill.paths import TESTS_FOLDER
from studio.wording import shortened

QUESTIONS_FILE = f"{TESTS_FOLDER}/eval_queries.json"
_MEANT_FOR = "expected_skill"
_YES = dict.fromkeys(["yes", "y", "true", "1", "x", "✓", "should", "ja", "oui"], True)
_ANSWERS = _YES | dict.fromkeys(["no", "n", "false", "0", "should not", "none", "nein", "non"], False)
_HEADINGS = {"question", "questions", "query", "queries", "prompt", "prompts", "should use it", "should_trigger"}


@dataclass(frozen=True)
class TriggerQuestion:
    query: str
    should_trigger: bool = True
    suggested: bool = False
    """A model suggested it. It is not run until the author keeps it."""
    entry: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The JSON that it was read from, with any keys of other tools."""
    meant_for: str = ""
    """The name of the other skill that must be picked, if it should not trigger this one."""

    @property
    def expectation(self) -> str:
        """The answer to "Should use it"."""
        return "Yes" if self.should_trigger else f"No, {self.meant_for}" if self.meant_for else "No"


class _Answer(NamedTuple):
    should_trigger: bool
    meant_for: str = ""


def read_questions(skill: Skill) -> list[TriggerQuestion]:
    questions = _questions_in(skill, QUESTIONS_FILE)
    for copy in files.copies_of(skill, QUESTIONS_FILE):
        known = {files.folded(question.query) for question in questions}
        questions += [each for each in _questions_in(skill, copy) if files.folded(each.query) not in known]
    return questions


def _questions_in(skill: Skill, path: str) -> list[TriggerQuestion]:
    listed = files.read_json(skill, path)
    questions = []
    for number, entry in enumerate(files.entries_of(skill, path, [] if listed is None else listed, "query")):
        should = _ANSWERS.get(files.folded(str(entry.get("should_trigger", ""))))
        if should is None or entry["should_trigger"] is None:
            cause = f"“should_trigger” in test {number + 1} must be true or false"
            raise files.UnreadableTestsError(skill, path, cause)
        query, other = whole_characters(entry["query"]), entry.get(_MEANT_FOR)
        meant_for = whole_characters(other) if isinstance(other, str) and not should else ""
        questions.append(TriggerQuestion(query, should, entry.get("suggested") is True, entry, meant_for))
    return questions


def kept_questions(skill: Skill) -> list[TriggerQuestion]:
    return [question for question in read_questions(skill) if not question.suggested]


def with_questions(skill: Skill, questions: Sequence[TriggerQuestion]) -> Skill:
    if list(questions) == read_questions(skill):
        return skill
    files.refuse_too_many(len(questions))
    lines = ",\n".join(f"  {json.dumps(_entry(question), ensure_ascii=False)}" for question in questions)
    return files.with_tests(skill, QUESTIONS_FILE, f"[\n{lines}\n]\n" if lines else "[]\n")


def with_other_renamed(skill: Skill, old: str, new: str) -> Skill:
    """The skill, with the questions that were meant for the skill named `old` meant for `new`."""
    try:
        questions = read_questions(skill)
        return with_questions(skill, [replace(q, meant_for=new) if q.meant_for == old else q for q in questions])
    except StudioError:  # Its Tests page says what is wrong with the file.
        return skill


def with_more_questions(skill: Skill, more: Iterable[TriggerQuestion]) -> Skill:
    """The skill with questions added. One that it has already takes the new Yes or No, unless from a suggestion."""
    questions = read_questions(skill)
    places = {files.folded(question.query): place for place, question in enumerate(questions)}
    for question in more:
        place = places.setdefault(files.folded(question.query), len(questions))
        if place == len(questions):
            questions.append(question)
        elif not question.suggested:
            questions[place] = replace(question, query=questions[place].query, entry=questions[place].entry)
    return with_questions(skill, questions)


def with_pasted_questions(
    skill: Skill, text: str, should_trigger: bool = True, titles: Mapping[str, str] | None = None
) -> Skill:
    """The skill with questions from lines or a spreadsheet's cells.

    Beside each may stand yes, no, or the name or title of a skill. `titles` holds the workspace's, by name."""
    own = skill.folder.name
    names = {files.folded(called): name for name, title in (titles or {}).items() for called in (title, name)}
    answers = {called: _Answer(name == own, "" if name == own else name) for called, name in names.items()}
    answers |= {word: _Answer(should) for word, should in (_ANSWERS | {own: True}).items()}
    rows = [row for row in ([cell.strip() for cell in row] for row in _cells(text)) if any(row)]
    if len(rows) > 1 and _HEADINGS.intersection(map(files.folded, rows[0])):
        del rows[0]
    known = {files.folded(old.query): _Answer(old.should_trigger, old.meant_for) for old in read_questions(skill)}
    pasted = []
    for query, answer in (_read_row(row, answers) for row in rows):
        should, meant_for = answer or known.get(files.folded(query), _Answer(should_trigger))
        pasted.append(TriggerQuestion(query, should, meant_for=meant_for))
    return with_more_questions(skill, pasted)


def _cells(text: str) -> list[list[str]]:
    """Pasted text as rows of cells. A spreadsheet quotes a cell with a line break; other quotes are the author's."""
    try:
        return list(csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True))
    except csv.Error:
        return [line.split("\t") for line in text.splitlines()]


def _read_row(row: list[str], answers: Mapping[str, _Answer]) -> tuple[str, _Answer | None]:
    texts = [cell for cell in row if cell and files.folded(cell) not in answers] or row
    query = next((cell for cell in texts if " " in cell or cell.endswith("?")), max(texts, key=len))
    at = row.index(query)
    others = [files.folded(cell) for cell in row[at + 1 :] if cell]
    others += [files.folded(cell) for cell in row[:at] if cell and not cell.rstrip(".").isdigit()]  # Not a row number.
    if not others:
        return query, None
    if not (said := [answers[cell] for cell in others if cell in answers]):
        raise StudioError(
            f"Nothing was added, because “{shortened(others[0])}” beside “{shortened(query)}” is not Yes or No."
            " Copy the questions alone, or with a column of Yes and No."
        )
    return query, next((answer for answer in said if answer.meant_for and not said[0].should_trigger), said[0])


def _entry(question: TriggerQuestion) -> dict[str, Any]:
    entry = {**question.entry, "query": question.query, "should_trigger": question.should_trigger}
    if question.meant_for:
        entry[_MEANT_FOR] = question.meant_for
    elif isinstance(entry.get(_MEANT_FOR), str) and not (question.should_trigger and question.entry["should_trigger"]):
        del entry[_MEANT_FOR]
    if question.suggested:
        entry["suggested"] = True
    elif entry.get("suggested") is True:
        del entry["suggested"]
    return entry
