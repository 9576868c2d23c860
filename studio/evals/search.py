"""Find and replace in what an author wrote in a skill's tests: questions, correct answers and expectations."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from studio.evals.cases import CASES_FILE, Case, Expectation, read_cases, with_cases
from studio.evals.correct_answers import own_expectations, with_correct_answer
from studio.evals.files import UnreadableTestsError
from studio.evals.questions import QUESTIONS_FILE, read_questions, with_questions
from studio.skill.model import Skill
from studio.skill.search import SearchHit, line_around, replaced_in


def hits_in_tests(skill: Skill, pattern: re.Pattern[str]) -> Iterator[SearchHit]:
    """A file of tests that cannot be read is passed over: the Questions tab says what is wrong with it."""
    texts: list[tuple[str, str, str]] = []
    with suppress(UnreadableTestsError):
        for case in read_cases(skill):
            expected = [one.text for one in own_expectations(case) if one.kind.about_the_answer]
            texts += [(CASES_FILE, case.prompt, text) for text in (case.prompt, case.expected_output, *expected)]
    with suppress(UnreadableTestsError):
        texts += [(QUESTIONS_FILE, one.query, one.query) for one in read_questions(skill)]
    for path, question, text in texts:
        for found in pattern.finditer(text):
            yield SearchHit(path, found.span(), line_around(text, found), question=question)


def with_tests_replaced(skill: Skill, pattern: re.Pattern[str], replacement: str) -> Skill:
    def edit(text: str) -> str:
        """A test needs its question, and an expectation its words."""
        edited = replaced_in(text, pattern, replacement) if pattern.search(text) else text
        return edited if edited.strip() else text

    with suppress(UnreadableTestsError):
        skill = with_cases(skill, [_edited(case, edit) for case in read_cases(skill)])
    with suppress(UnreadableTestsError):
        skill = with_questions(skill, [replace(one, query=edit(one.query)) for one in read_questions(skill)])
    return skill


def _edited(case: Case, edit: Callable[[str], str]) -> Case:
    own = [one for one in own_expectations(case) if one.kind.about_the_answer and edit(one.text) != one.text]
    expectations = tuple(Expectation(one.kind, edit(one.text)) if one in own else one for one in case.expectations)
    return with_correct_answer(replace(case, expectations=expectations), edit(case.prompt), edit(case.expected_output))
