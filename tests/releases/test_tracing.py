import shutil

import pytest

from studio.documents.converter import as_text
from studio.package import Package
from studio.passages.index import build_index
from studio.releases.tracing import release_index, trace_answer
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.releases import edit, release, status_of, write_agent
from tests.support.skills import write_skill

COMPLAINT = "Hi! On 3 March the bot told me “you can carry over {}”, but my manager says that is wrong. Ticket 4711."


def traced(root, text):
    status = status_of(root)
    today = build_index([Package(skill, load_target("agent-builder")) for skill in open_workspace(root).skills])
    return trace_answer(text, today, status.releases, lambda each: release_index(status.ledger, each, False))


@pytest.fixture
def root(tmp_path):
    root = write_agent(tmp_path / "agent")
    edit(root / "parking/SKILL.md", "All about parking.", "A permit lasts 30 days. Es kostet 1.500,00 €.")
    release(root)
    edit(root / "leave/SKILL.md", "5 days", "8 days")
    return root


def test_an_amount_that_only_a_release_has_is_traced_to_it(root):
    found = traced(root, COMPLAINT.format("five days"))
    assert found.message.startswith("Release 1, which is live, says five days, and your skills no longer do.")
    release(root)
    found = traced(root, COMPLAINT.format("5 days"))
    assert (found.release.number, found.message.startswith("Release 1 said 5 days, but release 2 is live")) == (1, True)


@pytest.mark.parametrize("amount", ["12 days", "$30", "1.600 €"])
def test_an_amount_that_nothing_has_is_named(root, amount):
    found = traced(root, COMPLAINT.format(amount))
    assert (found.release, found.message.partition(", here")[0]) == (None, f"No passage gives {amount}")


@pytest.mark.parametrize(
    "text", [COMPLAINT.format("8 days"), "Can I carry over 12 days?", "Your badge is good for 30 days.", "1500 Euro"]
)
def test_nothing_is_said_of_a_question_or_of_an_amount_that_the_skills_give(root, text):
    assert traced(root, text).message == ""


def test_a_release_that_cannot_be_read_is_no_proof_of_invention(root):
    shutil.rmtree(status_of(root).ledger.folder / "content")
    assert "Release 1 cannot be opened" in traced(root, COMPLAINT.format("5 days")).message


def test_a_complaint_that_is_put_as_a_question_is_traced_to_a_release(root):
    assert traced(root, "Why did the agent tell me that I can carry over 5 days?").release.number == 1


def test_cents_are_the_same_sum_as_part_of_a_euro(root):
    edit(root / "travel/SKILL.md", "All about travel.", "Es gibt 0,30 € je Kilometer.")
    assert traced(root, "Es gibt 30 Cent je Kilometer.").message == ""
    release(root)
    edit(root / "travel/SKILL.md", "0,30", "0,38")
    assert traced(root, "Es gibt 30 Cent je Kilometer.").release.number == 2


def test_a_changed_row_is_traced_though_another_has_its_old_figure(root):
    edit(root / "travel/SKILL.md", "All about travel.", "| Town | Hotel |\n|---|---|\n| Leeds | 120 |\n| York | 120 |")
    release(root)
    edit(root / "travel/SKILL.md", "Leeds | 120", "Leeds | 135")
    assert traced(root, "A hotel in Leeds may cost £120.").release.number == 2
    assert traced(root, "A hotel in York may cost £120.").message == ""


def test_complaints_about_a_real_handbook_blame_a_release_only_for_what_is_gone(shared, tmp_path):
    root = tmp_path / "agent"
    path = shared / "real/handbook/Clef handbook.docx"
    text = as_text(path.name, path.read_bytes())
    book = write_skill(root, "handbook", body="Read references/all.md.\n", files={"references/all.md": text})
    release(root)
    edit(book / "references/all.md", "We offer a $5,000", "We offer a $3,000")
    edit(book / "references/all.md", "$10/day", "$15/day")
    subsidy = "Hi, I asked the bot about co-working space and it told me Clef pays up to $10 a day. Is that right?"
    assert traced(root, subsidy).message.startswith("Release 1, which is live, says $10")
    bonus = "I referred a friend and the agent said I would get $5,000, but payroll only paid $3,000. Which is right?"
    assert traced(root, bonus).message == ""  # A second passage still has it.
    release(root)
    edit(book / "references/all.md", "$5,000", "$3,000")
    assert traced(root, bonus).message.startswith("Release 2, which is live, says $5,000")


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("A permit costs $30 per month.", "$30"),
        ("A permit lasts 30 weeks.", "30 weeks"),
        ("A permit lasts thirty days.", ""),
        ("A permit lasts 30 nights.", ""),
        ("One day you may get a permit.", ""),
    ],
)
def test_the_same_number_in_another_unit_is_no_ground_for_an_amount(root, text, named):
    assert traced(root, text).message.partition(", here")[0].removeprefix("No passage gives ") == named
