"""The questions of all skills as the rows of one sheet.

A row with a correct answer is an answer test, and one without is a trigger test. A skill that has both for one
question shows them as one row.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from studio.documents.model.grids import cell_text
from studio.errors import StudioError
from studio.evals.cases import Case, attachments_of, read_cases, with_case, with_cases
from studio.evals.correct_answers import with_correct_answer
from studio.evals.files import folded
from studio.evals.outcomes import Outcome
from studio.evals.questions import TriggerQuestion, read_questions, with_questions
from studio.evals.scorecard import Scorecard
from studio.evals.sheet import QuestionSheet, SheetQuestion
from studio.progress import Progress, silently
from studio.skill.model import Skill
from studio.skill.titles import in_words, skill_title
from studio.wording import counted, listed, shortened


@dataclass(frozen=True)
class AgentQuestion:
    """One row."""

    folder: Path
    """Its skill's."""
    question: str
    answer: str = ""
    case: Case | None = None
    trigger: TriggerQuestion | None = None
    """What it was read from. A row with neither is not stored yet."""

    @property
    def is_near_miss(self) -> bool:
        """Whether it is a question that should not use its skill."""
        return bool(self.trigger and not self.trigger.should_trigger)


@dataclass(frozen=True)
class RowResult:
    outcome: Outcome
    answer: str = ""
    reason: str = ""
    """Why it did not pass, or which skills were picked."""
    out_of_date: str = ""


RowChange = tuple[AgentQuestion | None, AgentQuestion | None]
"""A row before and after. None before adds it, and None after removes it."""


@dataclass
class SheetImport:
    changes: list[RowChange] = field(default_factory=list)
    unchanged: int = 0
    notes: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        added = sum(before is None for before, _ in self.changes)
        others = {"changed": len(self.changes) - added, "here already": self.unchanged}
        parts = [f"{counted(added, 'question')} added", *(f"{n:,} {what}" for what, n in others.items() if n)]
        return f"{', '.join(parts)}."


def rows_of(skill: Skill) -> list[AgentQuestion]:
    """A skill's rows, near misses last. Raises if a file of its tests cannot be read."""
    if skill.unreadable:
        raise StudioError(skill.unreadable)
    triggers = [question for question in read_questions(skill) if not question.suggested]
    wanted = {comparable(question.query): question for question in triggers if question.should_trigger}
    rows = [
        AgentQuestion(skill.folder, case.prompt, case.expected_output, case, wanted.pop(comparable(case.prompt), None))
        for case in read_cases(skill)
    ]
    rest = [*wanted.values(), *(question for question in triggers if not question.should_trigger)]
    return rows + [AgentQuestion(skill.folder, question.query, trigger=question) for question in rest]


def results_by_row(rows: Iterable[AgentQuestion], cards: Iterable[Scorecard]) -> dict[AgentQuestion, RowResult]:
    """The results of one skill's rows. A row that is two tests has the worse result."""
    found: dict[object, RowResult] = {}
    for card in cards:
        for asked in card.questions:
            if asked.outcome and asked.picks:
                picked = asked.picks.problem or f"The agent picked {asked.picks.summary(card.name_in_run, in_words)}"
                found[asked.question] = RowResult(asked.outcome, "", picked, card.out_of_date)
        for tried in card.cases:
            if tried.outcome:
                first = tried.attempts[0]
                found[tried.case] = RowResult(tried.outcome, first.answer, first.summary, card.out_of_date)
    both = {row: [found[test] for test in (row.case, row.trigger) if test in found] for row in rows}
    worst = {row: min(results, key=lambda result: result.outcome.rank) for row, results in both.items() if results}
    # That the skill is picked does not show that the answer is right.
    return {row: r for row, r in worst.items() if r.outcome is not Outcome.PASS or not row.case or row.case in found}


def skill_labels(skills: Sequence[Skill]) -> dict[Path, str]:
    """What a sheet calls each skill: its title or, where two share one, its folder's name."""
    titles = {skill.folder: skill_title(skill) for skill in skills}
    counts = Counter(map(folded, titles.values()))
    return {folder: title if counts[folded(title)] == 1 else folder.name for folder, title in titles.items()}


def folders_by_label(skills: Sequence[Skill]) -> dict[str, Path]:
    names = {folded(skill.folder.name): skill.folder for skill in skills}
    return names | {folded(label): folder for folder, label in skill_labels(skills).items()}


def with_changes(skills: Sequence[Skill], changes: Iterable[RowChange]) -> list[Skill]:
    """The skills after their rows have changed. A row that stays in its skill keeps its place."""
    edited = {skill.folder: skill for skill in skills}
    cases, triggers = defaultdict[Path, list[Case | None]](list), defaultdict[Path, list[TriggerQuestion | None]](list)
    moved_with_files = []

    def open_tests(folder: Path) -> None:
        if folder not in edited:
            raise StudioError(f"There is no longer a skill called {folder.name}.")
        if folder not in cases:
            cases[folder] += read_cases(edited[folder])
            triggers[folder] += read_questions(edited[folder])

    for before, after in changes:
        case, trigger = _as_tests(after) if after else (None, None)
        for row in filter(None, (before, after)):
            open_tests(row.folder)
        if before:
            stays = bool(after and after.folder == before.folder)
            if before.case:
                cases[before.folder][_place(cases[before.folder], before.case)] = case if stays else None
                case = None if stays or not case else _in_another_skill(case)
            if before.trigger:
                triggers[before.folder][_place(triggers[before.folder], before.trigger)] = trigger if stays else None
                trigger = None if stays else trigger
            if after and case and case.files:
                attachments = attachments_of(edited[before.folder], case)
                moved_with_files.append((after.folder, replace(case, files=()), attachments))
                case = None
        if after:
            cases[after.folder].append(case)
            triggers[after.folder].append(trigger)
    for folder in cases:
        with_answers = with_cases(edited[folder], list(filter(None, cases[folder])))
        edited[folder] = with_questions(with_answers, list(filter(None, triggers[folder])))
    for folder, moved, attachments in moved_with_files:
        edited[folder] = with_case(edited[folder], moved, attachments)
    return list(edited.values())


def with_answer(skill: Skill, question: str, answer: str) -> Skill:
    """The skill with a correct answer to a question, in the row that it has for that or else in a new one."""
    rows = (row for row in rows_of(skill) if comparable(row.question) == comparable(question) and not row.is_near_miss)
    before = next(rows, None)
    return with_changes([skill], [(before, replace(before or AgentQuestion(skill.folder, question), answer=answer))])[0]


def _in_another_skill(case: Case) -> Case:
    """The test without its `id`, which may be taken there. Other tools' keys go along."""
    return replace(case, entry={key: value for key, value in case.entry.items() if key != "id"})


def _place(tests: Sequence[Case | TriggerQuestion | None], test: Case | TriggerQuestion) -> int:
    if test not in tests:
        raise StudioError("That question was changed in the meantime, so it was left as it is. Try again.")
    return tests.index(test)


def _as_tests(row: AgentQuestion) -> tuple[Case | None, TriggerQuestion | None]:
    case = with_correct_answer(row.case or Case(row.question), row.question, row.answer)
    if case.to_check or case.files:
        return case, row.trigger and replace(row.trigger, query=row.question)
    return None, replace(row.trigger or TriggerQuestion(row.question), query=row.question)


def plan_import(
    sheet: QuestionSheet,
    skills: Sequence[Skill],
    best_skill: Callable[[str, str], Path],
    progress: Progress = silently,
) -> SheetImport:
    """What a sheet adds and changes. A row is known by its question, and an empty cell takes nothing away.

    `best_skill` gives the folder for a question and its answer, where the sheet names no skill."""
    folders, plan = folders_by_label(skills), SheetImport(notes=list(sheet.notes))
    known = defaultdict[str, list[AgentQuestion]](list)
    for row in (row for skill in skills for row in rows_of(skill) if not row.is_near_miss):
        known[comparable(row.question)].append(row)
    typed = defaultdict[str, list[SheetQuestion]](list)
    for line in sheet.rows:
        typed[comparable(line.question)].append(line)
    repeated = []
    for done, (question, lines) in enumerate(typed.items()):
        progress("Finding each question’s skill", done, len(typed))
        rows = known[question]
        new = [line for line in lines if not any(_says_the_same(line, row, folders) for row in rows)]
        plan.unchanged += len(lines) - len(new)
        repeated += [lines[0].question] * (bool(new) and len({comparable(line.answer) for line in lines} - {""}) > 1)
        if not new or (len(new) < len(lines) and any(line.answer for line in lines if line not in new)):
            continue
        line = max(new, key=lambda line: bool(line.answer))
        folder = folders.get(folded(line.skill))
        if old := next((row for row in rows if row.folder == folder), rows[0] if rows else None):
            plan.changes.append((old, replace(old, folder=folder or old.folder, answer=line.answer or old.answer)))
        else:
            folder = folder or best_skill(line.question, line.answer)
            plan.changes.append((None, AgentQuestion(folder, line.question, line.answer)))
    if repeated:
        names = listed([f"“{shortened(question)}”" for question in repeated])
        plan.notes.append(f"The sheet has two different answers to {names}. Only one was taken, so check it.")
    if unknown := dict.fromkeys(row.skill for row in sheet.rows if row.skill and folded(row.skill) not in folders):
        names = listed([f"“{shortened(name)}”" for name in unknown])
        plan.notes.append(f"No skill is called {names}, so the skill was found from the question.")
    return plan


def _says_the_same(line: SheetQuestion, row: AgentQuestion, folders: Mapping[str, Path]) -> bool:
    return (
        comparable(line.answer) in ("", comparable(row.answer))
        and folders.get(folded(line.skill), row.folder) == row.folder
    )


def comparable(text: str) -> str:
    """Text in a form for comparing, as it would come back from a sheet."""
    return folded(cell_text(text))
