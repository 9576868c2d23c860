"""A SKILL.md as people really save and type it, from the disk to the exported zip."""

import zipfile

import pytest

from studio.skill.edits import with_field
from studio.skill.lifecycle import renamed
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from tests.support.commands import command
from tests.support.exports import export_to
from tests.support.findings import found, made
from tests.support.skills import DESCRIPTION, errors, provider_skills, skill_text, tree, write_skill

POUNDS = skill_text(body="Claim up to £45 or €50 a night, at the manager’s say.\n")
JAPANESE = skill_text(body="年次有給休暇は、入社から六か月後に十日付与されます。\n")


def shipped(folder):
    export_to(folder, folder.parent / "out")
    with zipfile.ZipFile(folder.parent / "out" / f"{folder.name}.zip") as archive:
        return archive.read("SKILL.md")


@pytest.mark.parametrize(
    ("text", "encoding"), [(POUNDS, "utf-8-sig"), (POUNDS, "utf-16"), (POUNDS, "cp1252"), (JAPANESE, "shift_jis")]
)
def test_any_encoding_ships_as_plain_utf8(tmp_path, text, encoding):
    assert shipped(write_skill(tmp_path, text=text.replace("\n", "\r\n").encode(encoding))) == text.encode()


@pytest.mark.parametrize("name", ["skill.md", "SKILL.md.txt"])
def test_another_spelling_ships_right_and_fix_renames_it(tmp_path, capsys, name):
    folder = write_skill(tmp_path)
    (folder / "SKILL.md").rename(folder / name)
    assert shipped(folder) == skill_text().encode()
    command(capsys, "fix", folder)
    assert tree(folder) == {"SKILL.md": skill_text().encode()}


@pytest.mark.parametrize(
    "text",
    [
        "\n" + skill_text(),
        "# From the wiki\n" + skill_text(),
        "<!-- From the wiki -->\n" + skill_text(),
        skill_text().replace("---\n", "--- \n"),
        skill_text().replace("---", "—"),
        skill_text(description=f"“{DESCRIPTION}”"),
        skill_text("“leave”"),
        skill_text().replace("name: ", "name:\xa0"),
        skill_text().replace(": ", ":"),
    ],
)
def test_an_odd_header_opens_with_its_values_and_is_repaired(tmp_path, capsys, text):
    skill = made(tmp_path, text=text)
    assert (skill.header.value("name"), skill.description, len(found(skill)) > 0) == ("leave", DESCRIPTION, True)
    assert command(capsys, "fix", skill.folder).out.endswith("no problems.\n")
    assert provider_skills(skill.folder)["leave"].frontmatter.description == DESCRIPTION


@pytest.mark.parametrize(
    ("typed", "severity"),
    [
        ("Leave help. Use when: asked", "error"),
        ('"Leave" help', "error"),
        ("[Draft] leave help", "error"),
        ("[Draft, for review]", "error"),
        ("@people answers", "error"),
        ("!important leave help", "error"),
        ("Explains policy #12 on leave", "review"),
    ],
)
def test_fix_keeps_the_whole_description(tmp_path, capsys, typed, severity):
    skill = made(tmp_path, description=typed)
    assert found(skill)[0].severity == severity
    assert command(capsys, "fix", skill.folder).status == 0
    assert provider_skills(skill.folder)["leave"].frontmatter.description == typed


@pytest.mark.parametrize("text", ["Just words.\n", "---\n- a\n---\nWords.\n", "---\nname: leave\nWords.\n"])
def test_fix_loses_nothing_of_a_header_that_it_cannot_read(tmp_path, capsys, text):
    folder = write_skill(tmp_path, text=text)
    assert command(capsys, "fix", folder).status == 1
    assert read_skill(folder).text.endswith(text)


def test_values_and_dashes_ship_as_typed(tmp_path):
    text = skill_text("1099", "Use when a --- b", "a\n\n---\n\nb\n", "license: no\nmetadata:\n  version: 1.10\n")
    skill = made(tmp_path, "1099", text)
    assert (skill.name, skill.header.value("license"), skill.header.metadata["version"].value) == ("1099", "no", "1.10")
    assert shipped(skill.folder) == text.encode()


def test_three_saves_give_the_same_bytes_and_touch_nothing_else(tmp_path):
    typed, more = 'Use when "Müller" asks: C:\\new 😀', "# Ours\nodd:   [1,2]\nmetadata:\n    a: {b: c}  # nested\n"
    skill, saves = made(tmp_path, more=more), set()
    for _ in range(3):
        skill = save_skill(skill, skill.with_text(with_field(skill.text, "description", typed)), tmp_path).on_disk
        saves.add((skill.folder / "SKILL.md").read_bytes())
    assert (skill.description, saves) == (typed, {skill_text(description=f">-\n  {typed}", more=more).encode()})


def test_400_japanese_characters_pass(tmp_path):
    assert errors(write_skill(tmp_path, description="休" * 400)) == []


@pytest.mark.parametrize(
    ("typed", "name"), [("Annual Leave (UK)", "annual-leave-uk"), ("Congés payés", "conges-payes")]
)
def test_the_folder_follows_the_name(tmp_path, typed, name):
    skill = made(tmp_path)
    assert provider_skills(save_skill(skill, renamed(skill, typed), tmp_path).on_disk.folder).keys() == {name}


def test_a_link_with_percent_20_finds_its_file(tmp_path):
    assert found(made(tmp_path, body="[a](my%20rates.csv)", files={"my rates.csv": "a"})) == []


def test_an_empty_table_is_reported(tmp_path):
    assert [finding.rule for finding in found(made(tmp_path, body="`a.csv`", files={"a.csv": ""}))] == ["empty-file"]


@pytest.mark.parametrize("name", ["", "handbook.docx"])
def test_check_never_passes_what_is_no_skill(tmp_path, capsys, name):
    (tmp_path / "handbook.docx").write_bytes(b"PK")
    ran = command(capsys, "check", tmp_path / name)
    assert (ran.status, ran.out, "A skill is a folder" in ran.err) == (2, "", True)
