import shutil

import pytest

from studio.package import Package
from studio.passages.index import build_index
from studio.releases.tracing import release_index, trace_answer
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.releases import edit, release, status_of, write_agent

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
