import shutil
import zipfile
from pathlib import Path

import pytest

from studio.package import Package
from studio.skill.reader import read_skill
from studio.skill.record import RECORD_FILE, VISIBLE_RECORD_FILE
from studio.skill.saving import save_skill
from studio.skill.source_record import ORIGIN_FILE
from studio.skill.workspace import open_workspace
from studio.targets import load_target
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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "typed",
    [
        lambda text: text.replace("\n", " \t\n") + "notes\\bonus list.md \n",
        lambda text: text.replace("left_out:\n", "left_out:\n  notes/bonus list.md\n"),
        lambda _: "plan.md\n\nnotes/bonus list.md",
    ],
)
def test_a_name_typed_into_the_visible_record_is_left_out_however_it_is_saved(skill, typed, encoding):
    (skill.folder / "notes").mkdir()
    (skill.folder / "notes/bonus list.md").write_text("Who gets one.\n")
    (skill.folder / RECORD_FILE).unlink()
    record = skill.folder / VISIBLE_RECORD_FILE
    record.write_text(typed(record.read_text()), encoding, newline="\r\n")
    skill = read_skill(skill.folder)
    for each in (skill, save_skill(skill, skill.with_text(f"{skill.text}More.\n"), skill.folder).on_disk):
        assert (each.doubts, each.choices.left_out) == ((), {"plan.md", "notes/bonus list.md"})


@pytest.mark.parametrize("name", ["Copy of {}", "old/{}", "old/SKILL-STUDIO-LEFT-OUT.TXT", "Kopie von " + ORIGIN_FILE])
def test_no_copy_of_a_record_ships(skill, name):
    copy = skill.with_files({name.format(VISIBLE_RECORD_FILE): b"plan.md"})
    assert [file.path for file in Package(copy, load_target("agent-builder")).companions] == ["rates.md"]
