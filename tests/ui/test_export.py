from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from studio.importer.mcp import list_server_skills
from tests.support.skills import write_skill


def share(app):
    app.choose("share")
    app.click("Share the ticked skills")
    app.sees("Sharing 3 skills at")
    return app.workbench.sharing.running[1].address


def test_the_share_switch_serves_edits_and_says_what_it_holds_back(app):
    address = share(app)
    assert address in app.field("Settings to paste").toPlainText()
    app.click("Close")
    app.fill("What does it do, and when should the agent use it?", "Edited. Use when asked.")
    assert "Edited. Use when asked." in [skill.description for skill in list_server_skills(address)]
    app.fill("What does it do, and when should the agent use it?", "")
    app.click("Sharing 2 skills, 1 held back")
    assert app.sees("annual-leave: ")
    app.click("Share the ticked skills")
    assert not app.workbench.sharing.running


def test_chosen_skills_come_in_from_a_server_with_their_scripts_under_review(launch, app, tmp_path):
    address = share(app)
    app.click("Close")
    other = launch(write_skill(tmp_path / "other").parent)
    other.choose("import-server")
    other.type(address + "\n")
    skills = other.field("Skills on the server")
    other.wait(skills.count)
    skills.item(0).setCheckState(Qt.CheckState.Checked)
    other.click("Bring in the ticked")
    assert sorted(path.parent.name for path in (tmp_path / "other").rglob("SKILL.md")) == ["annual-leave", "leave"]
    assert other.wait(lambda: other.workbench.context.checker.report).worst == "review"


def test_code_is_copied_or_saved_as_packages(app, tmp_path):
    app.choose("code")
    app.click("Copy this code")
    assert "Approve leave. Only a manager can." in QApplication.clipboard().text()
    assert "pro_rata.py" in app.words()
    (tmp_path / "feed").mkdir()
    app.click("Save as packages")
    app.pick(tmp_path / "feed")
    assert app.sees("3 packages saved")
    assert len(list((tmp_path / "feed").rglob("pyproject.toml"))) == 3


def test_an_install_shows_the_difference_before_it_replaces_anything(app, tmp_path):
    installed = write_skill(tmp_path / "project/.agents/skills", "annual-leave", body="The old words.\n")
    app.choose("install")
    app.click("Choose the project")
    app.pick(tmp_path / "project")
    assert "-The old words." in app.field("Differences").toPlainText()
    assert "The old words." in (installed / "SKILL.md").read_text()
    app.click("Replace")
    assert (installed / "SKILL.md").read_text() == app.session.skill.text
