import json
from dataclasses import replace

import pytest

from studio.checks.provenance import with_scripts_flagged
from studio.errors import StudioError
from studio.importer.bundles import bundle_of, import_skills, read_bundle
from studio.importer.drafts import ImportPlan, review
from studio.importer.sources import read_source
from studio.importer.update import forget_source, prepare_update
from studio.skill.lifecycle import new_skill
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from studio.skill.source_record import ORIGIN_FILE, followed_origins
from studio.skill.workspace import find_skill_folders, read_skills
from studio.targets import load_target
from tests.support.commands import command
from tests.support.exports import export_to
from tests.support.kills import killed_at_each_write
from tests.support.private_files import labelled, parts_of, word_file, zipped
from tests.support.skills import findings, rules, skill_text, tree, write_skill
from tests.support.sources import changed_sources

SKILL = skill_text().encode()


@pytest.fixture
def theirs(tmp_path):
    """A skill from a labelled document, with a file left out, a server's script, and every review item accepted."""
    (tmp_path / "Leave.docx").write_bytes(labelled(word_file("Carry over 5 days."), "Confidential"))
    [draft] = review([read_source(tmp_path / "Leave.docx")], ImportPlan(), load_target("spec")).drafts
    skill = draft.skill.with_files({"references/pay.csv": b"Ana,90\n", "scripts/days.py": b"print(5)\n"})
    [skill] = import_skills([with_scripts_flagged(skill).with_left_out("references/pay.csv")], tmp_path / "theirs")
    accepted = frozenset(finding.key for finding in findings(skill.folder))
    save_skill(skill, replace(skill, choices=replace(skill.choices, dismissed=accepted)), tmp_path / "theirs")
    return skill


def mailed(folder, inside="HR/"):
    archive = folder.with_name("mailed.zip")
    archive.write_bytes(zipped({inside + path: data for path, data in tree(folder, records=True).items()}))
    return archive


@pytest.mark.parametrize("bring", [mailed, lambda folder: mailed(folder, ""), lambda folder: folder])
def test_what_was_held_back_stays_so_and_what_was_accepted_is_asked_again(theirs, tmp_path, capsys, bring):
    export = ["export", tmp_path / "mine", "--out", tmp_path / "out"]
    ran = command(capsys, "import", bring(tmp_path / "theirs"), "--into", tmp_path / "mine")
    assert "still leave out references/pay.csv" in ran.out
    assert command(capsys, *export).status == 1
    assert sorted(rules(tmp_path / "mine", severity="review")) == ["label-dropped", "server-script"]
    assert command(capsys, *export, "--accept", "label-dropped", "--accept", "server-script").status == 0
    assert set(parts_of((tmp_path / "out/leave.zip").read_bytes())) == {"SKILL.md", "scripts/days.py"}


def test_an_archive_cannot_choose_a_path_to_look_at_but_its_skill_can_be_updated(theirs, tmp_path, monkeypatch):
    [skill] = read_bundle(mailed(tmp_path / "theirs")).skills
    (tmp_path / "Leave.docx").write_bytes(word_file("Carry over 10 days."))
    monkeypatch.chdir(tmp_path)
    [origin] = followed_origins(skill)
    assert (origin.path, changed_sources(skill), len(changed_sources(theirs))) == ("Leave.docx", [], 1)
    assert "10 days" in prepare_update(skill, origin, read_source(tmp_path / "Leave.docx")).applied().text


def test_a_record_that_cannot_be_read_raises_a_review_item_and_keeps_no_path(tmp_path):
    record = json.dumps({"format": 99, "sources": [{"path": "/somewhere"}]}).encode()
    [skill] = import_skills(bundle_of({"SKILL.md": SKILL, ORIGIN_FILE: record}, "a.zip").skills, tmp_path)
    assert rules(tmp_path, severity="review") == ["label-dropped"]
    assert "somewhere" not in skill.text_of(ORIGIN_FILE)


def test_a_file_stays_left_out_when_it_and_its_skill_are_renamed():
    settings = "skills:\n  Congés:\n    left_out: ['Who?.md', 'cafe\u0301.md']".encode()
    files = {"Congés/SKILL.md": SKILL, "Congés/who?.md": b"", "Congés/café.md": b"", "skill-studio.yaml": settings}
    assert bundle_of(files, "a.zip").skills[0].choices.left_out == {"who_.md", "café.md"}


def test_the_nearest_workspace_file_applies_and_an_unticked_skill_stays_so():
    files = {f"{folder}/SKILL.md": SKILL for folder in "abc"} | {
        "skill-studio.yaml": b"skills: {a: {ticked: false}, b: {ticked: false}}",
        "b/skill-studio.yaml": b"skills: {.: {left_out: [x.md]}}",
        "b/x.md": b"",
    }
    found = [(skill.choices.ticked, set(skill.choices.left_out)) for skill in bundle_of(files, "a.zip").skills]
    assert found == [(False, set()), (True, {"x.md"}), (True, set())]


def test_a_damaged_workspace_file_stops_the_import():
    with pytest.raises(StudioError, match="must stay out of exports"):
        bundle_of({"a/SKILL.md": SKILL, "skill-studio.yaml": b"skills: ["}, "a.zip")


def test_a_skill_whose_choices_cannot_be_kept_is_not_written(theirs, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/skill-studio.yaml").write_text("skills: [")
    with pytest.raises(StudioError, match="damaged"):
        import_skills([theirs], tmp_path / "mine")
    assert list(tree(tmp_path / "mine")) == ["skill-studio.yaml"]


def test_earlier_exports_in_a_zipped_workspace_are_not_taken_for_its_skills(tmp_path):
    folder = write_skill(tmp_path / "theirs")
    export_to(folder, tmp_path / "theirs/project", "toolkit")
    export_to(folder, tmp_path / "copy", "toolkit")
    (tmp_path / "copy").rename(folder / "old")
    assert [skill.files for skill in read_bundle(mailed(tmp_path / "theirs")).skills] == [()]
    assert len(read_bundle(mailed(tmp_path / "theirs/project")).skills) == 1


def test_forgetting_a_source_keeps_only_its_label(theirs, tmp_path):
    (tmp_path / "Leave.docx").write_bytes(word_file("Carry over 10 days."))
    [origin] = changed_sources(theirs)
    save_skill(theirs, forget_source(theirs, origin), tmp_path / "theirs")
    skill = read_skill(theirs.folder)
    assert (skill.text, followed_origins(skill), changed_sources(skill)) == (theirs.text, (), [])
    assert "Carry" not in skill.text_of(ORIGIN_FILE)
    assert tmp_path.name not in skill.text_of(ORIGIN_FILE)
    [skill] = import_skills(read_bundle(theirs.folder).skills, tmp_path / "mine")
    assert "label-dropped" in rules(skill.folder)


def test_forgetting_a_source_with_no_label_leaves_no_record(tmp_path):
    (tmp_path / "leave.md").write_text("Ask first.")
    [draft] = review([read_source(tmp_path / "leave.md")], ImportPlan(), load_target("spec")).drafts
    assert not forget_source(draft.skill, *followed_origins(draft.skill)).files


def test_a_kill_at_any_write_of_an_import_leaves_no_skill_without_its_choices(tmp_path):
    (into := tmp_path / "into").mkdir()
    skills = [
        new_skill(into, name, "Use for pay.").with_files({"pay.md": b"Private"}).with_left_out("pay.md")
        for name in ("leave", "travel")
    ]
    counts = set()
    for _ in killed_at_each_write(into, lambda: import_skills(skills, into)):
        found = [skill for _, skill in read_skills(into, find_skill_folders(into))]
        assert all(skill.choices.left_out == {"pay.md"} and skill.text_of("pay.md") == "Private" for skill in found)
        counts.add(len(found))
    assert counts == {0, 1, 2}
