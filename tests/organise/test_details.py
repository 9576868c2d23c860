import pytest

from studio.cli import run
from studio.organise import moves
from studio.skill.edits import with_field
from studio.skill.reader import read_skill
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from studio.topics.descriptions import LONGEST_DESCRIPTION, describe, topics_of, uncovered, vocabulary_of
from tests.support.skills import write_skill


@pytest.fixture
def merged(tmp_path):
    def merge(travel, pay):
        giver = read_skill(write_skill(tmp_path, "travel", body="# Travel\n\n## Trains\n\nGo by train.\n", **travel))
        receiver = read_skill(write_skill(tmp_path, "pay", body="# Pay\n\n## Payday\n\nMonthly.\n", **pay))
        return moves.merge(giver, receiver, load_target("agent-builder"))

    return merge


def test_both_descriptions_stay_but_for_what_sent_the_others_subject_away(merged):
    travel = {"description": "Explains trips, e.g. Eurostar. Not for visas. For pay, use the pay skill instead"}
    pay = {"description": "Explains wages. Do not use it for travel."}
    assert merged(travel, pay).receiver.description == "Explains wages. Explains trips, e.g. Eurostar. Not for visas."


def test_two_long_descriptions_share_the_room(merged):
    travel, pay = (
        {"description": " ".join(f"Covers {topic} case {n}." for n in range(45))} for topic in ("trip", "wage")
    )
    description = (moved := merged(travel, pay)).receiver.description
    assert len(description) <= LONGEST_DESCRIPTION
    sentences = [f"Covers {topic} case {n}." for topic in ("wage", "trip") for n in range(45)]
    assert moved.dropped == tuple(sentence for sentence in sentences if sentence not in description)
    assert f"no room for “{moved.dropped[0]}”" in moved.summary("Merged")
    assert all(words in description for words in ("trains", "travel", "trip case 9.", "wage case 9."))


def test_a_list_of_sections_to_which_the_author_added_words_is_not_replaced_unsaid(merged, tmp_path):
    plain = merged({"description": "Trips."}, {"description": "Wages."}).giver
    added = describe(plain, vocabulary_of(topics_of(plain))).replace("trains", "trains, Eurostar")
    pay = read_skill(write_skill(tmp_path, "wages", description=f"Covers {'wages and ' * 98}tips."))
    moved = moves.merge(
        plain.with_text(with_field(plain.text, "description", added)), pay, load_target("agent-builder")
    )
    assert any("Eurostar" in sentence for sentence in moved.dropped)


def test_other_details_come_along_and_the_earlier_review_date_holds(merged):
    travel = "license: MIT\nallowed-tools: Read Bash(git log)\n"
    travel += "metadata:\n  owner: Bo\n  region: UK\n  review-by: 2027-03-01\n"
    moved = merged({"more": travel}, {"more": "allowed-tools: Read\nmetadata:\n  owner: Al\n  review-by: 2027-09-01\n"})
    header = moved.receiver.header
    assert (header.value("license"), header.value("allowed-tools")) == ("MIT", "Read Bash(git log)")
    metadata = {key: field.value for key, field in header.metadata.items()}
    assert metadata == {"owner": "Al", "review-by": "2027-03-01", "region": "UK"}
    assert moved.summary("Merged") == "Merged. They differed in owner, where Pay keeps its own."


def test_merged_chapters_of_a_real_handbook_are_all_described(shared, tmp_path):
    assert run(["import", str(shared / "real/handbook/Clef handbook.docx"), "--split", "--into", str(tmp_path)]) == 0
    receiver, *others = open_workspace(tmp_path).skills
    for giver in others[:2]:
        receiver = (moved := moves.merge(giver, receiver, load_target("agent-builder"))).receiver
        assert not moved.dropped
        assert len(receiver.description) <= LONGEST_DESCRIPTION
        topics = topics_of(receiver)
        assert not uncovered(receiver, topics, vocabulary_of(topics))


def test_no_detail_is_dropped_unsaid_or_doubled(merged):
    travel = "license: GPL-3.0\nallowed-tools: Bash(git log), Web\nargument-hint: city\n"
    travel += "metadata:\n  contacts:\n    desk: Bo\n"
    moved = merged({"more": travel}, {"more": "license: LGPL-3.0\nallowed-tools: WebFetch Bash(git log)\n"})
    assert moved.receiver.header.value("license") == "LGPL-3.0; GPL-3.0"
    assert moved.receiver.header.value("allowed-tools") == "WebFetch Bash(git log) Web"
    assert moved.differing == ("argument-hint", "contacts")
