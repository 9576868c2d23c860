import shutil
import subprocess
from dataclasses import replace

import pytest

from studio.review.comments import Remark
from studio.review.storage import add_answer, add_feedback, correct, read_feedback
from studio.skill.ledger import ledger_of
from tests.support.feedback import WHEN, leave_comment
from tests.support.kills import killed_at_each_write
from tests.support.skills import tree
from tests.support.systems import needs_git


def comment_in(folder):
    (comment,) = read_feedback(ledger_of(folder)).comments
    return comment


def reword(folder, new):
    correct(ledger_of(folder), comment := comment_in(folder), comment.remark, new)


def holds(folder, words):
    return any(words.encode() in data for data in tree(folder).values())


def test_corrected_and_deleted_words_are_in_no_file_and_do_not_come_back(example):
    leave_comment(example, "«5 days»", "Quigley is leaving")
    first = comment_in(example)
    for old, new in (("Quigley", "Zoe is leaving"), ("Zoe is", "Quigley is leaving"), ("Quigley", "Say nothing")):
        reword(example, new)
        assert (comment_in(example).remark.text, holds(example, old)) == (new, False)
    reword(example, "")
    assert not holds(example, "Say nothing")
    assert not add_feedback(ledger_of(example), [first, replace(first, id="0" * 32)]).comments
    assert not read_feedback(ledger_of(example)).comments


def test_a_stop_at_any_write_leaves_the_old_words_or_the_new(example):
    leave_comment(example, "«5 days»", "Old")
    for _ in killed_at_each_write(example / ".skill-studio", lambda: reword(example, "New")):
        assert comment_in(example).remark.text in ("Old", "New")


def test_a_correction_stored_with_its_old_words_still_holds_and_loses_them_at_the_next(example):
    leave_comment(example, "«5 days»", "Quigley")
    said = {"author": "Legal", "when": WHEN.isoformat(), "text": "Quigley", "new": "Someone"}
    ledger_of(example).add("corrections", {"about": comment_in(example).id, **said})
    assert comment_in(example).remark.text == "Someone"
    reword(example, "Nobody")
    assert (comment_in(example).remark.text, holds(example, "Quigley")) == ("Nobody", False)


@needs_git
def test_two_clones_that_both_delete_a_remark_merge_in_git_and_keep_its_answer(example, tmp_path):
    def git(folder, *arguments):
        who = ("-c", "user.name=A", "-c", "user.email=a@example.com")
        subprocess.run(["git", *who, *map(str, arguments)], cwd=folder, check=True, capture_output=True)

    def commit(folder):
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "Work")

    leave_comment(example, "«5 days»", "Quigley is leaving")
    git(example, "init")
    commit(example)
    clone = shutil.copytree(example, tmp_path / "clone")
    add_answer(ledger_of(clone), comment_in(clone), Remark("Ann", WHEN, "Noted"))
    for folder in (example, clone):
        reword(folder, "")
        commit(folder)
    git(example, "pull", "--no-rebase", "--no-edit", clone)
    assert (comment_in(example).remark.text, holds(example / ".skill-studio", "Quigley")) == ("Noted", False)


@pytest.mark.parametrize("later", ["Say nothing", ""])
def test_of_two_computers_corrections_to_one_remark_the_later_holds(example, tmp_path, later):
    leave_comment(example, "«5 days»", "Quigley is leaving")
    laptop = shutil.copytree(example, tmp_path / "laptop")
    reword(example, "Zoe is leaving")
    reword(laptop, later)
    shutil.copytree(laptop, example, dirs_exist_ok=True)
    assert [comment.remark.text for comment in read_feedback(ledger_of(example)).comments] == [later] * bool(later)
    leave_comment(example, "«5 days»", "Another matter")
    assert not holds(example, "is leaving")
