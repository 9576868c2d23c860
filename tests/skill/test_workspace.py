import os
from dataclasses import replace

import pytest

from studio.errors import StudioError
from studio.skill.lifecycle import duplicated, new_skill, renamed
from studio.skill.model import Choices
from studio.skill.reader import read_skill
from studio.skill.saving import ConflictError, create_skill, save_skill
from studio.skill.settings import AgentDetails, read_settings, update_settings
from studio.skill.workspace import open_workspace
from tests.support.skills import skill_text, tree, write_skill
from tests.support.systems import needs_links


def names(path):
    return [skill.name for skill in open_workspace(path).skills]


def test_skills_are_found_at_any_depth_and_opening_writes_nothing(tmp_path):
    write_skill(tmp_path, "b", files={"references/inner/SKILL.md": "A file of b"})
    write_skill(tmp_path / ".claude/skills", "a")
    write_skill(tmp_path / "node_modules", "not-ours")
    before = tree(tmp_path, records=True)
    assert names(tmp_path) == ["a", "b"]
    assert names(tmp_path / "b") == names(tmp_path / "b/SKILL.md") == ["b"]
    assert tree(tmp_path, records=True) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"x" * 5_000_001, "over 5 MB"), (bytes(range(256)), "not a text file")],
    ids=["big", "binary"],
)
def test_one_bad_skill_does_not_close_the_workspace(tmp_path, content, cause):
    write_skill(tmp_path, "bad", text=content)
    write_skill(tmp_path, "good")
    bad, good = open_workspace(tmp_path).skills
    assert cause in bad.unreadable
    assert not good.unreadable


@needs_links
def test_links_are_neither_read_nor_written_through(tmp_path):
    folder = write_skill(tmp_path)
    outside = write_skill(tmp_path / "private", "pay", files={"pay.csv": "secret"})
    (folder / "references").symlink_to(outside)
    skill = read_skill(folder)
    assert (skill.files, [item.path for item in skill.ignored]) == ((), ["references"])
    with pytest.raises(StudioError, match="outside"):
        save_skill(skill, skill.with_files({"references/pay.csv": b"x"}), tmp_path)
    assert (outside / "pay.csv").read_text() == "secret"


def test_the_folder_and_the_choices_follow_the_name(tmp_path):
    skill = read_skill(write_skill(tmp_path, files={"a.txt": "a"}))
    skill = save_skill(skill, skill.with_left_out("a.txt"), tmp_path).on_disk
    save_skill(skill, renamed(skill, "Annual Leave (UK)"), tmp_path)
    (reopened,) = open_workspace(tmp_path / "annual-leave-uk").skills
    assert (reopened.name, reopened.choices.left_out) == ("annual-leave-uk", {"a.txt"})
    assert not read_settings(tmp_path).skills


def test_a_skill_opened_alone_keeps_its_choices_in_its_own_folder(tmp_path):
    folder = write_skill(tmp_path)
    skill = read_skill(folder)
    save_skill(skill, renamed(skill.with_dismissed("long:1"), "holiday"), folder)
    assert os.listdir(tmp_path) == ["holiday"]
    assert open_workspace(tmp_path).skills[0].choices.dismissed == {"long:1"}


def test_a_clash_never_overwrites(tmp_path):
    write_skill(tmp_path, "other")
    skill = read_skill(write_skill(tmp_path))
    with pytest.raises(StudioError, match="already"):
        renamed(skill, "Other")
    assert create_skill(new_skill(tmp_path, "Other"), tmp_path).name == "other-2"


def test_a_duplicate_has_every_file_and_leaves_out_the_same_ones(tmp_path):
    skill = read_skill(write_skill(tmp_path, files={"assets/x.png": bytes(range(256))})).with_left_out("assets/x.png")
    create_skill(duplicated(skill), tmp_path)
    copy = open_workspace(tmp_path / "leave-copy").skills[0]
    assert (copy.name, copy.files[0].read(), copy.choices) == ("leave-copy", bytes(range(256)), skill.choices)


def test_saving_keeps_outside_changes_to_other_files_and_stops_at_a_clash(tmp_path):
    folder = write_skill(tmp_path, files={"a.txt": "a"})
    skill = read_skill(folder)
    (folder / "a.txt").write_text("from outside")
    saved = save_skill(skill, skill.with_text(skill_text(body="Mine")), tmp_path)
    assert (saved.changed_outside, saved.on_disk.text_of("a.txt"), saved.on_disk.body) == (
        {"a.txt"},
        "from outside",
        "Mine",
    )
    with pytest.raises(ConflictError):
        save_skill(skill, skill.with_files({"a.txt": b"mine"}), tmp_path)
    assert (folder / "a.txt").read_text() == "from outside"


def test_the_workspace_file_keeps_text_as_text_and_is_written_only_on_a_change(tmp_path):
    update_settings(tmp_path, lambda settings: settings)
    assert not tree(tmp_path)
    agent = AgentDetails(name="no", version="1.10", instructions="a: b\n\n# c ", starters=("null", "“x”"))
    written = update_settings(
        tmp_path, lambda s: replace(s, agent=agent).with_choices(tmp_path / "1099", Choices(False))
    )
    assert read_settings(tmp_path) == written
    assert (tmp_path / "skill-studio.yaml").read_text(encoding="utf-8").startswith("format: 1\n")


@pytest.mark.parametrize(("text", "cause"), [("format: 3", "newer"), ("a: [", "damaged"), ("skills: [a]", "damaged")])
def test_a_workspace_file_that_cannot_be_understood_is_never_ignored(tmp_path, text, cause):
    (tmp_path / "skill-studio.yaml").write_text(text)
    with pytest.raises(StudioError, match=cause):
        open_workspace(tmp_path)


def test_a_loose_file_does_not_make_downloads_a_skill(tmp_path):
    downloads = write_skill(tmp_path, "Downloads", skill_text())
    write_skill(downloads, "real")
    assert names(downloads) == ["real"]
    with pytest.raises(StudioError, match="Import it"):
        open_workspace(downloads / "SKILL.md")


@pytest.mark.skipif(os.name == "nt", reason="Making links needs a privilege")
def test_a_linked_skill_is_reported_rather_than_passed_over(tmp_path):
    (write_skill(tmp_path / "ours").parent / "theirs").symlink_to(write_skill(tmp_path, "theirs"))
    assert ["is a link" in skill.unreadable for skill in open_workspace(tmp_path / "ours").skills] == [False, True]
