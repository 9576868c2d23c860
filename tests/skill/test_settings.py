from dataclasses import replace

import pytest

from studio.skill.model import Choices
from studio.skill.settings import AgentDetails, read_settings, update_settings

TEXT = """\
# Agreed with Legal.
format: 1
target: toolkit   # Until March.

agent:
  name: "People #1"
  instructions: | # Keep it short.
    # Not a comment
    Be brief.
  # The version that is live:
  version: 1.10
skills:
  # Ana's
  leave:
    left_out:
      - plan.md  # Private!
  pay: {ticked: false}  # Not yet.
# The end.
"""
COMMENTS = [
    "Agreed with Legal.",
    "Until March.",
    "Keep it short.",
    "The version",
    "Ana's",
    "Private!",
    "Not yet.",
    "The end.",
]


def test_one_value_changes_and_every_other_byte_stays(tmp_path):
    (path := tmp_path / "skill-studio.yaml").write_bytes(before := TEXT.replace("\n", "\r\n").encode())
    update_settings(tmp_path, lambda settings: replace(settings, target="spec"))
    assert path.read_bytes() == before.replace(b"toolkit", b"spec")


@pytest.mark.parametrize(
    "change",
    [
        lambda s: replace(s, skills={}),
        lambda s: replace(s, agent=AgentDetails()),
        lambda s: replace(s, agent=AgentDetails(name="no", instructions="a: b\n\n# c ", starters=("x", "1.0"))),
        lambda s: s.with_choices(s.folder / "pay", Choices(left_out=frozenset({"a b.md"}))),
        lambda s: s.with_choices(s.folder / "1099", Choices(False)),
    ],
)
def test_every_comment_outlives_a_save(tmp_path, change):
    (path := tmp_path / "skill-studio.yaml").write_text(TEXT)
    wanted, saved = change(read_settings(tmp_path)), update_settings(tmp_path, change)
    assert (saved.agent, saved.skills) == (wanted.agent, wanted.skills)
    assert [path.read_text().count(f"# {comment}") for comment in COMMENTS] == [1] * len(COMMENTS)


@pytest.mark.parametrize("text", ["# A note", "{format: 1}  # A note\n", "---\n# A note\nagent:\nskills: {}\n"])
def test_a_file_in_any_style_can_be_saved(tmp_path, text):
    (path := tmp_path / "skill-studio.yaml").write_text(text)
    saved = update_settings(tmp_path, lambda s: replace(s, agent=AgentDetails(name="People")))
    assert (saved.agent.name, "# A note" in path.read_text()) == ("People", True)
