from pathlib import Path

from studio.wording import folder_trail


def test_a_folder_is_named_from_the_home_folder_down():
    assert folder_trail(Path.home() / "Documents/Skill Studio/Leave") == "Documents › Skill Studio › Leave"
    assert folder_trail(Path("/shared/people/policies/2027/skills/leave")) == "shared › … › skills › leave"
