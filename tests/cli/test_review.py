import subprocess

import pytest

from studio.review.comments import Remark
from studio.review.items import open_items
from studio.review.storage import REJECTED, add_answer, decide, read_feedback
from studio.skill.ledger import ledger_of
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.kills import killed_at_each_write
from tests.support.reviewer import Reviewer
from tests.support.skills import tree, write_skill
from tests.support.systems import needs_git

BODY = "Up to **5 days** carry over.\r\n\r\nThey lapse in March.\r\n"


@pytest.fixture
def agent(tmp_path):
    write_skill(tmp_path / "agent", files={"references/rules.md": BODY})
    (tmp_path / "agent/skill-studio.yaml").write_text("format: 1\nagent:\n  instructions: Never give legal advice.\n")
    return tmp_path / "agent"


@pytest.fixture
def copy(capsys, agent, tmp_path):
    assert command(capsys, "review", agent, "--out", tmp_path / "copy.docx").status == 0
    return tmp_path / "copy.docx"


def test_an_untouched_copy_changes_no_file(capsys, agent, copy):
    before = tree(agent, records=True)
    ran = command(capsys, "review", agent, "--from", copy, "--accept-changes")
    assert (ran.status, ran.out, tree(agent, records=True)) == (
        0,
        "copy.docx has no changes and no comments.\n",
        before,
    )


def test_changes_wait_until_they_are_accepted(capsys, agent, copy):
    (reviewer := Reviewer(copy)).type("«5» days", "10")
    reviewer.type("legal", "tax")
    reviewer.comment("March", "Why?")
    back, rules = reviewer.save(), agent / "leave/references/rules.md"
    assert "2 new suggestions and 1 new comment from Dana" in command(capsys, "review", agent, "--from", back).out
    assert rules.read_bytes() == BODY.encode()
    ran = command(capsys, "review", agent, "--from", back, "--accept-changes")
    assert (ran.status, ran.out) == (0, "Dana Legal.docx has nothing new.\nAccepted 2 changes.\n")
    assert rules.read_bytes() == BODY.replace("5", "10").encode()
    assert "Never give tax advice." in (agent / "skill-studio.yaml").read_text()
    assert "Accepted" not in command(capsys, "review", agent, "--from", back, "--accept-changes").out


def test_nothing_jumps_to_the_same_passage_in_another_file_when_its_own_is_deleted(capsys, agent, tmp_path):
    (twin := agent / "leave/references/twin.md").write_bytes(BODY.encode())
    command(capsys, "review", agent, "--out", tmp_path / "copy.docx")
    (reviewer := Reviewer(tmp_path / "copy.docx")).type("«5» days", "10")
    reviewer.comment("March", "Why?")
    command(capsys, "review", agent, "--from", back := reviewer.save())
    (agent / "leave/references/rules.md").write_text("Ask HR.\n")
    assert "nothing new" in command(capsys, "review", agent, "--from", back, "--accept-changes").out
    assert twin.read_bytes() == BODY.encode()
    [comment] = [item for item in open_items(open_workspace(agent)) if item.fit is None]
    assert comment.spot.part.path == "references/rules.md"


def test_a_second_reviewer_who_wants_other_words_is_left_to_the_author(capsys, agent, copy):
    for name, days in {"Dana": "10", "Femi": "7"}.items():
        (reviewer := Reviewer(copy, name)).type("«5» days", days)
        reviewer.type("March", "June")
        ran = command(capsys, "review", agent, "--from", reviewer.save(), "--accept-changes")
    assert (ran.status, "Left 1 for you to choose" in ran.out) == (1, True)
    assert [(one.author, one.new) for one in read_feedback(ledger_of(agent)).waiting] == [("Femi", "7")]
    assert (agent / "leave/references/rules.md").read_text() == "Up to **10 days** carry over.\n\nThey lapse in June.\n"


def test_a_review_item_holds_the_copy_back_until_it_is_accepted(capsys, agent, tmp_path):
    write_skill(agent, "pay", body="Use card 4929 1234 5678 9015.\n")
    ran = command(capsys, "review", agent, "--out", out := tmp_path / "copy.docx")
    assert (ran.status, out.exists(), "add --accept card-number" in ran.err) == (1, False, True)
    assert command(capsys, "review", agent, "--out", out, "--accept", "card-number").status == 0


@pytest.mark.parametrize(
    ("option", "name", "message"),
    [("--from", "gone.docx", "Could not read gone.docx"), ("--out", "copy.pdf", "must end in .docx")],
)
def test_a_wrong_path_is_explained(capsys, agent, tmp_path, option, name, message):
    ran = command(capsys, "review", agent, option, tmp_path / name)
    assert (ran.status, message in ran.err) == (2, True)


def test_a_comment_follows_words_that_moved_while_the_copy_was_out_and_never_their_twin(capsys, agent, tmp_path):
    references = agent / "leave/references"
    (references / "twin.md").write_bytes(BODY.encode())
    (references / "taxis.md").write_text(taxis := "Fares\n\nA taxi after midnight needs no approval at all.\n\nEnd\n")
    command(capsys, "review", agent, "--out", tmp_path / "copy.docx")
    (reviewer := Reviewer(tmp_path / "copy.docx")).comment("March", "Why?")
    reviewer.comment("midnight", "Ten?")
    (references / "rules.md").write_text("Ask HR.\n")
    (references / "taxis.md").write_text("See travel.\n")
    (references / "travel.md").write_text(taxis)
    command(capsys, "review", agent, "--from", reviewer.save())
    places = {item.subject.remark.text: item.spot.part.path for item in open_items(open_workspace(agent))}
    assert places == {"Why?": "references/rules.md", "Ten?": "references/travel.md"}


def test_a_change_that_the_text_already_had_does_not_come_back_after_a_later_edit(capsys, agent, copy):
    (reviewer := Reviewer(copy)).type("«5» days", "10")
    (rules := agent / "leave/references/rules.md").write_text(BODY.replace("5", "10"))
    assert "already has 1 such change" in command(capsys, "review", agent, "--from", reviewer.save()).out
    rules.write_text(BODY.replace("5", "12"))
    assert open_items(open_workspace(agent)) == []


@needs_git
def test_two_clones_that_take_back_the_same_copy_merge_and_have_each_item_once(capsys, agent, copy, tmp_path):
    def git(folder, *arguments):
        person = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
        subprocess.run(["git", "-C", folder, *person, *arguments], check=True, capture_output=True)

    def commit(folder):
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "Work")

    git(agent, "init")
    commit(agent)
    git(tmp_path, "clone", agent, clone := tmp_path / "clone")
    (reviewer := Reviewer(copy)).type("«5» days", "10")
    reviewer.type("legal", "tax")
    reviewer.comment("March", "Why?")
    back = reviewer.save()
    for folder in (agent, clone):
        command(capsys, "review", folder, "--from", back)
        feedback = read_feedback(ledger := ledger_of(folder))
        add_answer(ledger, feedback.comments[0], Remark(folder.name, None, "Payroll."))
        decide(ledger, [one for one in feedback.waiting if one.new == "tax" and folder == clone], REJECTED)
        commit(folder)
    git(agent, "pull", "--no-rebase", "--no-edit", clone)
    merged = read_feedback(ledger_of(agent))
    assert [[answer.author for answer in comment.answers] for comment in merged.comments] == [["agent", "clone"]]
    assert ([one.new for one in merged.waiting], [one.new for one in merged.rejected]) == (["10"], ["tax"])


def test_taking_a_copy_back_again_makes_good_a_stop_at_any_write(capsys, agent, copy):
    (reviewer := Reviewer(copy)).type("«5» days", "10")
    reviewer.comment("March", "Why?", resolved=True)
    back = reviewer.save()
    whole = []

    def take_back():
        command(capsys, "review", agent, "--from", back)
        whole.append(read_feedback(ledger_of(agent)))

    for _ in killed_at_each_write(agent, take_back):
        take_back()
        assert whole[-1] == whole[0]
    assert [comment.is_resolved for comment in whole[0].comments] == [True]
