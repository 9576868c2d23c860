import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.agent.attachments import Attachment
from studio.errors import StudioError
from studio.evals.cases import (
    CASES_FILE,
    Case,
    Expectation,
    ExpectationKind,
    attachments_of,
    read_cases,
    with_case,
    with_cases,
)
from studio.evals.questions import (
    QUESTIONS_FILE,
    TriggerQuestion,
    read_questions,
    with_more_questions,
    with_pasted_questions,
    with_questions,
)
from studio.package import Package
from studio.resources import RESOURCES
from studio.skill.model import Skill
from studio.skill.workspace import open_workspace
from studio.targets import load_target

EMPTY = Skill(Path("leave"), "")


def holding(path, content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return EMPTY.with_files({path: text if isinstance(text, bytes) else text.encode()})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_questions_are_read_however_they_were_saved(encoding):
    text = '[\r\n{"query": "Is the limit for a hotel £45 or €50 a night?", "should_trigger": "Yes"}\r\n]'
    skill = holding("Evals/eval_queries.json", text.encode(encoding))
    edited = with_more_questions(skill, [TriggerQuestion("休暇は?", False)])
    assert read_questions(edited) == [
        TriggerQuestion("Is the limit for a hotel £45 or €50 a night?"),
        TriggerQuestion("休暇は?", False),
    ]
    assert list(edited.files_by_path) == ["Evals/eval_queries.json"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[\n{"query": "a", "should_trigger": true},\n,]', "near line 3"),
        ('{"queries": []}', "list of tests"),
        ('[{"query": "a"}]', "true or false"),
        ('[{"query": "a", "should_trigger": null}]', "true or false"),
        ('[{"question": "a", "should_trigger": true}]', "test 1 has no “query”"),
        ('[{"query": "a", "query": "b", "should_trigger": true}]', "“query” twice"),
        pytest.param("[" * 100_000, "too deeply", id="deep"),
        pytest.param([{"query": "a", "should_trigger": True}] * 2001, "2,000", id="many"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_written(content, cause):
    with pytest.raises(StudioError, match=cause):
        with_questions(holding(QUESTIONS_FILE, content), [TriggerQuestion("New")])


def test_keys_of_other_tools_survive_edits():
    skill = holding(QUESTIONS_FILE, [{"id": 7, "query": "a", "should_trigger": True, "suggested": True}])
    edited = with_questions(skill, [replace(read_questions(skill)[0], query="b", suggested=False)])
    assert json.loads(edited.text_of(QUESTIONS_FILE)) == [{"id": 7, "query": "b", "should_trigger": True}]

    first = {"id": 4, "prompt": "p", "tags": ["x"], "expectations": [{"text": "Is polite", "weight": 2}]}
    skill = holding(CASES_FILE, {"owner": "HR", "evals": [first]})
    (case,) = read_cases(skill)
    skill = with_case(skill, replace(case, prompt="q"), replacing=case)
    skill = with_case(skill, Case("r", (Expectation(ExpectationKind.CONTAINS, "5"),)))
    second = {"id": 5, "prompt": "r", "expected_output": "", "files": [], "expectations": ['The answer contains "5"']}
    assert json.loads(skill.text_of(CASES_FILE)) == {"owner": "HR", "evals": [first | {"prompt": "q"}, second]}


@pytest.mark.parametrize(
    ("pasted", "expected"),
    [
        ("One?\r\nTwo, or three?\r\n\r\n", [("One?", True), ("Two, or three?", True)]),
        ("Question\tShould use it\nOne?\tYES\nTwo?\tFALSE\n", [("One?", True), ("Two?", False)]),
        ("1\tOne?\tn\n2\tTwo?\t\n", [("One?", False), ("Two?", True)]),
        ("No\tOne?\nYes\tTwo?", [("One?", False), ("Two?", True)]),
        ("One?\tleave\nTwo?\ttravel\nSix?\tnone", [("One?", True), ("Two?", False), ("Six?", False)]),
        ('"Two\nlines ""here"""\tno\n', [('Two\nlines "here"', False)]),
        ('"TOIL" means what?\nOne?', [('"TOIL" means what?', True), ("One?", True)]),
        ("One?\tyes\n one? \tno", [("One?", False)]),
        ("One?\tno\tA note that is much longer than the question", [("One?", False)]),
    ],
)
def test_cells_from_a_spreadsheet(pasted, expected):
    skill = with_pasted_questions(EMPTY, pasted, titles={"leave": "Holiday", "travel": "Trips"})
    assert [(question.query, question.should_trigger) for question in read_questions(skill)] == expected


def test_an_unclear_cell_is_named():
    with pytest.raises(StudioError, match="“maybe” beside “Is it so"):
        with_pasted_questions(EMPTY, "Is it so?\tmaybe")


def test_a_suggestion_or_a_bare_column_never_changes_a_kept_question():
    skill = with_more_questions(EMPTY, [TriggerQuestion("One?", False)])
    assert with_more_questions(skill, [TriggerQuestion("one?", True, suggested=True)]) is skill
    assert with_pasted_questions(skill, "One?\n") is skill


@given(
    st.sampled_from(ExpectationKind),
    st.text(min_size=1).filter(str.strip) | st.sampled_from(['say "yes" or "no"', '"a"']),
)
def test_an_expectation_comes_back_as_it_was_chosen(kind, text):
    case = Case("Why?", (Expectation(kind, "" if kind is ExpectationKind.DOES_NOT_KNOW else text),))
    assert read_cases(with_cases(EMPTY, [case])) == [case]


def test_a_compound_sentence_is_left_to_the_judge():
    skill = holding(CASES_FILE, {"evals": [{"prompt": "p", "assertions": ['The answer contains "a" or "b"']}]})
    assert read_cases(skill)[0].expectations[0].kind is ExpectationKind.JUDGED


def test_attached_files_stay_with_the_tests_and_never_ship():
    skill = with_case(EMPTY, Case("One"), [Attachment("a.csv", b"1")])
    skill = with_case(skill, Case("Two"), [Attachment("a.csv", b"2")])
    assert [attachments_of(skill, case)[0].data for case in read_cases(skill)] == [b"1", b"2"]
    assert attachments_of(skill, Case("Six", files=("files\\a.csv",)))[0].data == b"1"
    assert not Package(skill, load_target("agent-builder")).companions
    with pytest.raises(StudioError, match="not in leave"):
        attachments_of(skill, Case("Ten", files=("../travel/SKILL.md",)))


def test_the_templates_tests_can_be_read():
    skills = open_workspace(RESOURCES / "templates").skills
    assert skills
    assert all(read_questions(skill) and read_cases(skill) for skill in skills)


@pytest.mark.parametrize("mark", ["-LAPTOP", "-HR-PC12", " (Ana's conflicted copy 2027-01-04)"])
def test_the_tests_in_a_sync_client_s_copy_count_and_the_next_change_joins_them(mark):
    def written(*asked):
        return with_cases(with_questions(EMPTY, [*map(TriggerQuestion, asked)]), [*map(Case, asked)])

    copies = {file.path.replace(".json", f"{mark}.json"): file.read() for file in written("Old?", "Theirs?").files}
    skill = written("Old?", "Mine?").with_files({**copies, "evals/evals-de.json": b"{}"})
    assert [question.query for question in read_questions(skill)] == ["Old?", "Mine?", "Theirs?"]
    skill = with_case(with_more_questions(skill, [TriggerQuestion("New?")]), Case("New?"))
    assert [(case.entry["id"], case.prompt) for case in read_cases(skill)][1:] == [
        (2, "Mine?"),
        (3, "Theirs?"),
        (4, "New?"),
    ]
    assert (len(read_questions(skill)), skill.files_by_path.keys() & copies.keys(), len(skill.files)) == (4, set(), 3)
