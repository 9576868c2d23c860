import pytest

from studio.evals.rows import rows_of
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.evals import write_policies
from tests.support.skills import tree

SHEET = "Question,Correct answer\nHow much holiday do I get?,25 days\nWhat is the hotel limit?,£180\nHow do I claim?,\n"


@pytest.fixture
def bring(tmp_path, capsys):
    def bring(text):
        (tmp_path / "q.csv").write_text(text, encoding="utf-8")
        return command(capsys, "questions", tmp_path / "w", "--from", tmp_path / "q.csv")

    return bring


def rows(root):
    return [(s.name, row.question, row.answer) for s in open_workspace(root).skills for row in rows_of(s)]


def test_rows_go_to_their_skills_once_and_can_be_changed_from_the_sheet(tmp_path, bring):
    root = write_policies(tmp_path / "w")
    ran = bring(f"{SHEET}Can I bring my dog?,No\n")
    assert ran.status == 0
    assert "Can I bring my dog? [check: No passage found]" in ran.out
    assert "1 question has no passage" in ran.err
    assert rows(root)[0] == ("leave", "How much holiday do I get?", "25 days")
    assert rows(root)[2:] == [("travel", "What is the hotel limit?", "£180"), ("travel", "How do I claim?", "")]
    before = tree(root)
    assert "0 questions added, 3 here already" in bring(SHEET.upper()).out
    assert tree(root) == before
    ran = bring("Question,Answer,Skill\nHow do I claim?,Within 30 days,\nCan I bring my dog?,,Travel\nWhy?,So,Pets\n")
    assert "No skill is called “Pets”" in ran.err
    assert {("travel", "How do I claim?", "Within 30 days"), ("travel", "Can I bring my dog?", "No")} < set(rows(root))


def test_two_answers_to_one_question_are_reported_and_do_not_take_turns(tmp_path, bring):
    root = write_policies(tmp_path / "w")
    for _ in range(2):
        assert "two different answers" in bring(f"{SHEET}What is the hotel limit?,£190\n").err
        assert [answer for *_, answer in rows(root)] == ["25 days", "£180", ""]


@pytest.mark.parametrize("name", ["out.xlsx", "out.csv"])
def test_export_then_import_changes_nothing(tmp_path, capsys, name):
    cases = [
        {"prompt": "=Days?\n\n  Really\u200b?", "expected_output": "-5,  or 1,5", "mine": 1},
        {"prompt": "Holiday", "assertions": ['The answer contains "25"']},
        {"prompt": "Twice?", "expected_output": "One"},
        {"prompt": "Twice?", "expected_output": "Two"},
        {"prompt": "Same", "expected_output": "Same"},
    ]
    root = write_policies(tmp_path / "w", cases, {"Carry over?": True, "Hotels?": False})
    before = tree(root)
    assert "Wrote 6 questions" in command(capsys, "questions", root, "--out", tmp_path / name).out
    ran = command(capsys, "questions", root, "--from", tmp_path / name)
    assert (ran.out, ran.err, tree(root)) == ("0 questions added, 6 here already.\n", "", before)


def test_bad_input_is_named_and_changes_nothing(tmp_path, capsys, bring):
    root = write_policies(tmp_path / "w")
    (root / "leave/evals/evals.json").write_text("{")
    before = tree(root)
    assert "leave/evals/evals.json cannot be read" in bring(SHEET).err
    assert "is not a sheet" in command(capsys, "questions", root, "--from", tmp_path / "q.docx").err
    assert command(capsys, "questions", root, "--from", tmp_path / "gone.csv").status == 2
    assert tree(root) == before
