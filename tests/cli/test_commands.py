import json
import subprocess
import sys

import pytest

from tests.support.commands import command
from tests.support.model_server import Fail, load, run
from tests.support.skills import DESCRIPTION, skill_text, write_skill
from tests.support.systems import needs_javascript


def test_check_reports_places_and_exit_status(capsys, tmp_path, example):
    assert command(capsys, "check", example).status == 0
    folder = write_skill(tmp_path, description="")
    ran = command(capsys, "check", folder, "--json")
    (skill,) = json.loads(ran.out)["skills"]
    assert (ran.status, skill["name"], skill["path"]) == (1, "leave", str(folder))
    assert (
        skill["findings"][0].items()
        >= {"rule": "description", "severity": "error", "file": "SKILL.md", "line": 3}.items()
    )
    assert "SKILL.md:3: error: Say what the skill does" in command(capsys, "check", folder).out


def test_the_nearest_workspace_file_sets_the_target_however_the_skill_is_named(capsys, tmp_path):
    folder = write_skill(tmp_path / "team", files={"a.svg": "<svg/>"})
    assert command(capsys, "check", folder).status == 1
    (tmp_path / "team/skill-studio.yaml").write_text("format: 1\ntarget: spec\n")
    assert [command(capsys, "check", path).status for path in (folder, tmp_path)] == [0, 0]
    assert command(capsys, "check", folder, "--target", "toolkit").status == 1


@pytest.mark.parametrize(
    ("name", "cause"), [("empty", "no skill"), ("a.docx", "not a skill"), ("gone", "does not exist")]
)
def test_no_skill_is_never_no_problems(capsys, tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.docx").touch()
    ran = command(capsys, "check", tmp_path / name)
    assert (ran.status, ran.out, cause in ran.err) == (2, "", True)


def test_the_whole_corpus_is_checked_without_a_crash(capsys, shared):
    report = json.loads(command(capsys, "check", shared / "corpus", "--json").out)
    assert len(report["skills"]) == 535  # Thirteen more SKILL.md files lie inside these skills.
    assert "skill-count" in [finding["rule"] for finding in report["findings"]]


def test_advertise_prints_only_the_advertisement(capsys, example):
    write_skill(example, "broken", description="")
    ran = command(capsys, "advertise", example)
    assert ran.out.startswith("You have access to skills")
    assert ("broken" in ran.out, "Left out broken" in ran.err) == (False, True)


def test_export_waits_for_review_items(capsys, tmp_path):
    folder = write_skill(tmp_path, description=f"{DESCRIPTION} Policy #12", files={".env": "A=1"})
    refused = command(capsys, "export", folder, "--out", tmp_path / "out")
    assert (refused.status, "--accept cut-at-hash" in refused.err, (tmp_path / "out").exists()) == (1, True, False)
    ran = command(capsys, "export", folder, "--out", tmp_path / "out", "--accept", "cut-at-hash")
    assert (ran.status, "Left out leave/.env" in ran.out, (tmp_path / "out/leave.zip").exists()) == (0, True, True)


def test_a_toolkit_export_warns_of_placeholders_and_names_both_switches(capsys, finance, tmp_path):
    ran = command(capsys, "export", finance, "--target", "toolkit", "--out", tmp_path)
    assert (ran.status, "placeholders" in ran.err) == (0, True)
    assert "TEAMSFX_AGENT_SKILLS=true and ATK_FRONTIER=true" in ran.out


def test_chat_prints_its_steps_and_refuses_scripts(capsys, example, server):
    server.script(load("annual-leave"), run("annual-leave", "scripts/pro_rata.py"), "25 days.", Fail(401))
    chat = ["chat", example, "--message", "Holiday?", "--model", "m", "--base-url", server.url, "--json"]
    reply = json.loads(command(capsys, *chat).out)
    assert reply["answer"] == "25 days."
    assert [(step["tool"], step["approved"]) for step in reply["steps"]] == [
        ("load_skill", True),
        ("run_skill_script", False),
    ]
    assert command(capsys, *chat).status == 2


@needs_javascript
def test_chat_runs_scripts_when_allowed_and_saves_their_files_beside_older_ones(capsys, tmp_path, server):
    script = 'import fs from "node:fs"; fs.copyFileSync("in.txt", "out.txt");'
    folder = write_skill(tmp_path, files={"scripts/copy.mjs": script})
    (tmp_path / "in.txt").write_text("new")
    (tmp_path / "out.txt").write_text("old")
    server.script(run("leave", "scripts/copy.mjs"), "Copied.")
    model = ["--model", "m", "--base-url", server.url]
    files = ["--attach", tmp_path / "in.txt", "--out", tmp_path]
    ran = command(capsys, "chat", folder, "--message", "Copy", "--allow-scripts", *model, *files)
    assert (ran.status, ran.out, "[Ran scripts/copy.mjs]" in ran.err) == (0, "Copied.\n", True)
    assert [(tmp_path / name).read_text() for name in ("out.txt", "out (2).txt")] == ["old", "new"]


def test_commands_never_import_qt(example, tmp_path, server):
    server.script("Hello.")
    commands = [
        ["check", str(example)],
        ["advertise", str(example)],
        ["export", str(example), "--target", "toolkit", "--out", str(tmp_path / "out")],
        ["chat", str(example), "--message", "Hi", "--model", "m", "--base-url", server.url],
    ]
    script = f"""
import sys
from studio.__main__ import main
for sys.argv[1:] in {commands!r}:
    assert main() == 0
assert "PySide6" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr


def test_fix_does_not_rename_a_checkout(capsys, tmp_path):
    folder = write_skill(tmp_path, "repo-main", skill_text(), {".git/HEAD": ""})
    ran = command(capsys, "fix", folder)
    assert (ran.status, folder.exists(), "not renamed" in ran.err) == (1, True, True)
