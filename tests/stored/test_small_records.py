from pathlib import Path

from studio.review.storage import read_feedback
from studio.skill.ledger import Ledger
from studio.skill.reader import read_skill

STORED = Path(__file__).parent


def test_the_visible_record_alone_leaves_a_file_out():
    assert read_skill(STORED / "visible-record-2/leave").choices.left_out == {"plan.md"}


def test_a_comment_whose_earlier_words_are_checksums():
    assert [comment.remark.text for comment in read_feedback(Ledger(STORED / "corrected-1")).comments] == ["Third"]
