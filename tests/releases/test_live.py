import json
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace

import pytest

from studio.errors import StudioError
from studio.export import prepare_export, write_export
from studio.export.plan import CHANGE_NOTE
from studio.releases.live import load_release, record_release
from studio.skill.ledger import Ledger, ledger_of
from studio.skill.saving import save_skill
from studio.skill.workspace import open_workspace
from studio.store.folders import data_folder
from studio.targets import load_target
from tests.support.exports import export_to, set_details
from tests.support.kills import killed_at_each_write
from tests.support.releases import approve, edit, not_approved, release, rename, status_of, to_upload
from tests.support.skills import noise, tree, write_skill
from tests.support.systems import needs_git

APPS = {"toolkit": "appPackage.zip", "m365-plugin": "plugin.zip"}


def inside(path, name="SKILL.md"):
    with zipfile.ZipFile(path) as archive:
        return archive.read(name).decode()


def export_again(root, earlier, out):
    export = prepare_export(open_workspace(root), load_target(earlier.snapshot.target), release=earlier)
    write_export(export, plan := export.plan(out))
    return plan


def test_a_release_records_what_was_exported_and_an_export_leaves_the_workspace_alone(root, tmp_path):
    with pytest.raises(StudioError, match="has not been exported"):
        record_release(open_workspace(root))
    before = tree(root, records=True)
    export_to(root, tmp_path / "out")
    assert status_of(root).waiting
    assert tree(root, records=True) == before
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    shutil.rmtree(tmp_path / "out")
    first = record_release(open_workspace(root))
    assert (to_upload(root), status_of(root).waiting) == ({"leave": "replace"}, None)
    assert "5 days" in load_release(ledger_of(root), first).skills[1].text
    assert record_release(open_workspace(root), note="January") == replace(first, note="January")


def test_an_export_says_what_to_do_and_what_changed_and_leaves_unchanged_zips(root, tmp_path):
    release(root)
    out = tmp_path / "hr-agent-builder"
    for path in out.iterdir():
        os.utime(path, (0, 0))
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    edit(root / "leave/SKILL.md", "your manager", "your team")
    rename(root, "travel", "trips")
    shutil.rmtree(root / "parking")
    set_details(root, instructions="Never give legal advice.")
    assert export_to(root, out).uploads.summary == [
        "Replace leave.",
        "Remove parking and travel (renamed to trips).",
        "Add trips (renamed from travel).",
        "The other skill stays as it is.",
        "Changed in the agent’s own details: instructions.",
    ]
    assert {path.name for path in out.glob("*.zip") if path.stat().st_mtime} == {"leave.zip", "trips.zip"}
    assert (out / CHANGE_NOTE).read_text("utf-8").split("\n\n")[1:] == [
        "Figures\n- Carry-over: 5 days, now 10 (Annual leave)",
        "The agent’s own details\n- Added “Never give legal advice.” to Instructions",
        "Annual leave\n- Annual leave: “manager”, now “team”",
        "Travel\n- Renamed from travel to trips",
        "Parking\n- This skill is removed\n",
    ]
    record_release(open_workspace(root))
    assert status_of(root).uploads.is_up_to_date


def test_skills_that_swap_names_are_both_replaced(root):
    release(root)
    for old, new in (("leave", "spare"), ("travel", "leave"), ("spare", "travel")):
        rename(root, old, new)
    assert to_upload(root) == {"leave": "replace", "travel": "replace"}


def test_a_skill_renamed_in_the_app_after_its_first_release_is_known(root):
    release(root)
    skill = open_workspace(root).skills[1]
    save_skill(skill, replace(skill, folder=root / "holiday", text=skill.text.replace("e: leave", "e: holiday")), root)
    assert {s.name: s.remark for s in status_of(root).uploads.skills if s.remark} == {
        "holiday": "renamed from leave",
        "leave": "renamed to holiday",
    }


def test_what_is_live_is_kept_for_each_host(root):
    release(root)
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    assert release(root, "claude").number == 1
    set_details(root, instructions="Be brief.")
    assert (to_upload(root), status_of(root, "claude").uploads.is_up_to_date) == ({"leave": "replace"}, True)
    assert set(to_upload(root, "openai").values()) == {"new"}


@pytest.mark.parametrize("target", ["agent-builder", "toolkit"])
def test_an_export_of_one_skill_claims_nothing_about_the_others(root, tmp_path, target):
    set_details(root, name="HR")
    release(root, target)
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    edit(root / "travel/SKILL.md", "All about", "Some of")
    rename(root, "parking", "cars")
    uploads = export_to(root / "leave", tmp_path / f"hr-{target}", target).uploads
    assert [(skill.name, skill.upload.value) for skill in uploads.skills if skill.name != "parking"] == [
        ("leave", "replace")
    ]
    record_release(open_workspace(root / "leave"))
    gone = {"parking": "remove"} if target == "agent-builder" else {}  # The project has dropped the folder.
    assert to_upload(root, target) == {"travel": "replace", "cars": "new", **gone}


def test_a_plugin_of_one_skill_takes_the_others_away_and_says_so(root, tmp_path):
    release(root, "m365-plugin")
    assert (
        "Remove expenses, parking and travel."
        in export_to(root / "leave", tmp_path / "out", "m365-plugin").uploads.summary
    )


def test_a_skill_exported_by_itself_is_released_with_its_folder(root, tmp_path):
    export_to(root / "leave", tmp_path / "out")
    record_release(open_workspace(root))
    assert to_upload(root) == dict.fromkeys(["expenses", "parking", "travel"], "new")


def test_an_unticked_skill_is_to_be_removed_and_the_reason_is_given(root):
    release(root)
    skill = open_workspace(root).skills[1]
    save_skill(skill, replace(skill, choices=replace(skill.choices, ticked=False)), root)
    assert status_of(root).uploads.summary[0] == "Remove leave (no longer ticked)."


def test_an_earlier_release_is_exported_again_byte_for_byte(root, tmp_path):
    write_skill(root, "forms", description="Has forms. Use for forms.", files={"a.csv": "\ufeffa,b\r\n1,2\r\n"})
    first = release(root)
    zips = tree(tmp_path / "hr-agent-builder")
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    shutil.rmtree(root / "forms")
    release(root)
    plan = export_again(root, first, tmp_path / "back")
    assert plan.uploads.summary[:2] == ["Replace leave.", "Add forms."]
    assert {name: data for name, data in tree(tmp_path / "back").items() if name != CHANGE_NOTE} == zips
    assert "10 days, now 5" in (tmp_path / "back" / CHANGE_NOTE).read_text()
    with pytest.raises(StudioError, match="write over the skill"):
        export_again(root, first, root / "leave")


@pytest.mark.parametrize("target", APPS)
def test_an_app_keeps_its_id_and_each_update_has_a_higher_version(root, tmp_path, target):
    out = tmp_path / f"hr-{target}"

    def manifest():
        return json.loads(inside(out / APPS[target], "manifest.json"))

    first, app_id = release(root, target), manifest()["id"]
    export_to(root, out, target)
    assert manifest()["version"] == "1.0.0"
    set_details(root, name="People")
    export_to(root, out, target)
    release(root, target)
    assert (manifest()["version"], manifest()["id"]) == ("1.0.1", app_id)
    assert status_of(root, target).uploads.is_up_to_date
    set_details(root, version="2.0.9")
    release(root, target)
    assert manifest()["version"] == "2.0.9"
    assert export_again(root, first, out).uploads.summary[-1] == "The version goes from 2.0.9 to 2.0.10."
    assert (manifest()["version"], manifest()["id"]) == ("2.0.10", app_id)


def test_a_version_that_a_developer_has_raised_is_never_lowered(root, tmp_path):
    release(root, "toolkit")
    manifest = tmp_path / "hr-toolkit/appPackage/manifest.json"
    edit(manifest, '"1.0.0"', '"3.4.0"')
    for days, version in (("6 days", "3.4.0"), ("7 days", "3.4.1")):
        (root / "leave/more.md").write_text(days)
        assert release(root, "toolkit").snapshot.agent.version == json.loads(manifest.read_text())["version"] == version


def test_content_is_stored_once_and_status_reads_none_of_it(root, monkeypatch):
    (root / "leave/photo.png").write_bytes(noise(300_000))
    for days in range(5, 8):
        approve(root)
        release(root)
        edit(root / "leave/SKILL.md", f"{days} days", f"{days + 1} days")
    stored = [*tree(root / ".skill-studio").values(), *tree(data_folder() / "last-exports").values()]
    assert sum(map(len, stored)) < 330_000
    monkeypatch.setattr(Ledger, "file", None)
    shutil.rmtree(root / ".skill-studio/content")
    assert (to_upload(root), not_approved(root)) == ({"leave": "replace"}, {"leave": "changed"})


def test_a_damaged_release_is_reported_and_the_rest_hold(root, tmp_path):
    first = release(root)
    release(root)
    (root / f".skill-studio/releases/{first.name}.json").write_text("<<<<<<<")
    assert (to_upload(root), len(status_of(root).problems)) == ({}, 1)
    assert any(first.name in note for note in export_to(root, tmp_path / "out").notes)


def test_an_export_goes_ahead_where_it_cannot_be_remembered(root, tmp_path):
    data_folder().mkdir(parents=True, exist_ok=True)
    (data_folder() / "last-exports").write_text("In the way")
    export = prepare_export(open_workspace(root), load_target("agent-builder"))
    assert "cannot be recorded as uploaded" in write_export(export, export.plan(tmp_path / "out")).problem
    assert "5 days" in inside(tmp_path / "out/leave.zip")


def test_after_a_kill_a_release_is_what_the_folder_holds_or_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SKILL_STUDIO_DATA", str(tmp_path / "data"))
    root, out = write_skill(tmp_path / "hr", body="Take 5 days.\n").parent, tmp_path / "out"
    export_to(root, out)
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    outcomes = set()
    for _ in killed_at_each_write(tmp_path, lambda: (export_to(root, out), record_release(open_workspace(root)))):
        assert status_of(root).problems == ()
        try:
            (skill,) = load_release(ledger_of(root), record_release(open_workspace(root))).skills
        except StudioError as error:
            outcomes.add(str(error).split(",")[0])
        else:
            assert (skill.text, len(status_of(root).releases)) == (inside(out / "leave.zip"), 1)
            outcomes.add(skill.body)
    assert outcomes == {"Take 5 days.\n", "The last export did not finish", "Take 10 days.\n"}


@needs_git
@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_two_clones_that_both_approve_and_release_merge_in_git(root, tmp_path, autocrlf):
    def git(folder, *arguments):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)

    def commit(folder):
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "Work")

    (root / "expenses/rates.csv").write_bytes(b"kind,rate\ncar,45\n")
    git(root, "init", "-b", "main")
    commit(root)
    other = tmp_path / "other"
    git(tmp_path, "clone", "-c", f"core.autocrlf={autocrlf}", root, other)
    assert (b"\r\n" in (other / "expenses/rates.csv").read_bytes()) == (autocrlf == "true")
    edit(root / "leave/SKILL.md", "5 days", "10 days")
    edit(other / "travel/SKILL.md", "All about", "Some of")
    for clone in (root, other):
        approve(clone)
        release(clone)
        commit(clone)
    git(other, "pull", "--no-rebase", "--no-edit")
    git(root, "pull", "--no-rebase", other, "main")
    for clone in (root, other):
        status = status_of(clone)
        assert (not_approved(clone), to_upload(clone), status.problems) == ({}, {"leave": "replace"}, ())
        assert [len(load_release(status.ledger, each).skills) for each in status.releases] == [4, 4]
