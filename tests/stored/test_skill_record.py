"""A workspace of format 2, with a skill's own record. Once that is released, never edit the sample."""

import shutil
from pathlib import Path

from studio.skill.model import Choices
from studio.skill.workspace import open_workspace


def test_the_identity_the_choices_and_a_left_out_file_s_fingerprint_are_read(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("skill-record-2"), tmp_path / "hr")
    (root / "leave/plan.md").rename(root / "leave/renamed.md")
    (skill,) = open_workspace(root).skills
    assert (skill.identity, skill.doubts) == ("db62ceab1ecfecf2a164d6dfb69f9934", ())
    assert skill.choices == Choices(False, {"renamed.md", "old.md"}, {"long:1"}, {"a.py:1"}, {"old.md"})
