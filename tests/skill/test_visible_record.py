import shutil
import zipfile
from pathlib import Path

import pytest

from studio.skill.reader import read_skill
from studio.skill.record import VISIBLE_RECORD_FILE
from studio.skill.saving import save_skill
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.skills import tree, write_skill


@pytest.fixture
def skill(tmp_path):
    skill = read_skill(write_skill(tmp_path / "hr", files={"plan.md": "Who is to go.\n", "rates.md": "Rates.\n"}))
    return save_skill(skill, skill.with_left_out("plan.md"), tmp_path / "hr").on_disk


@pytest.mark.parametrize("way", ["workspace", "skill", "zip"])
def test_a_copy_without_hidden_files_ships_no_left_out_file_on_another_computer(
    skill, tmp_path, capsys, monkeypatch, way
):
    monkeypatch.setenv("SKILL_STUDIO_DATA", str(tmp_path / "other-computer"))
    original = skill.folder.parent if way == "workspace" else skill.folder
    copy = shutil.copytree(original, tmp_path / "there" / original.name, ignore=shutil.ignore_patterns(".*"))
    if way == "zip":
        archive = shutil.make_archive(tmp_path / "leave", "zip", copy.parent)
        copy = tmp_path / "imported"
        assert command(capsys, "import", archive, "--into", copy).status == 0
    before = tree(copy, records=True)
    open_workspace(copy)
    assert tree(copy, records=True) == before
    assert command(capsys, "export", copy, "--out", tmp_path / "out").status == 0
    names = zipfile.ZipFile(tmp_path / "out/leave.zip").namelist()
    assert sorted(Path(name).name for name in names) == ["SKILL.md", "rates.md"]


def test_the_visible_record_is_there_only_while_something_is_held_back(skill):
    assert (skill.folder / VISIBLE_RECORD_FILE).exists()
    saved = save_skill(skill, skill.with_left_out("plan.md", False), skill.folder).on_disk
    assert not saved.choices.left_out
    assert not (skill.folder / VISIBLE_RECORD_FILE).exists()
