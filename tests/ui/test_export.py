import zipfile

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QScrollArea

from studio.importer.mcp import list_server_skills
from studio.releases.live import record_release
from studio.releases.status import release_status
from studio.skill.workspace import open_workspace
from studio.ui.export.export_dialog import ExportDialog, start_export
from studio.ui.export.upload_steps import UploadSteps
from studio.ui.widgets.containers import Fold
from tests.support.commands import command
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


def test_the_share_switch_follows_a_choice_that_has_just_changed_on_disk(app, example):
    share(app)
    catalogue, uri = app.workbench.sharing.running[0], "skill://annual-leave/scripts/pro_rata.py"
    assert catalogue.read(uri)
    (example / "skill-studio.yaml").write_text("skills: {annual-leave: {left_out: [scripts/pro_rata.py]}}")
    assert catalogue.read(uri) is None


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


def export(app, folder):
    app.save_in(folder)
    app.click("Export ")
    app.dialog(UploadSteps)


def test_the_details_are_copied_and_after_a_release_only_the_changes_are_given(app, example, tmp_path):
    app.choose("export")
    export(app, tmp_path / "out")
    app.click("Copy instructions")
    assert QApplication.clipboard().text() == app.session.settings.agent.instructions
    app.click("Copy suggested questions 2")
    assert QApplication.clipboard().text() == "What can I claim for a hotel in London?"
    app.fill("Note for this release", "For the pilot")
    app.click("I have uploaded it")
    app.sees("Recorded as release 1")
    app.click("Close")
    [release] = release_status(open_workspace(example), app.session.target).releases
    assert release.note == "For the pilot"

    skill = app.session.skill
    app.session.edit(skill.with_text(skill.text.replace("**5 days**", "**10 days**")))
    app.choose("export")
    app.sees("Replace Annual leave. The other 2 skills stay as they are.")
    export(app, tmp_path / "out")
    assert "Remove the old one" in app.words()
    assert "New agent" not in app.words()
    assert not app.buttons("Copy instructions")
    app.click("Copy change note")
    assert "5 days, now 10" in QApplication.clipboard().text()
    app.click("I have uploaded it")
    app.click("Close")

    start_export(app.window, app.workbench.context, release)
    app.sees("Export release 1 for")
    export(app, tmp_path / "again")
    with zipfile.ZipFile(tmp_path / "again/annual-leave.zip") as archive:
        assert archive.read("SKILL.md").decode() == skill.text
    assert "Replace annual-leave" in app.words()


def test_a_release_that_shipped_a_review_item_is_exported_again_only_if_the_author_says_so(launch, tmp_path, capsys):
    write_skill(tmp_path / "in", body="Pay with 4539 1488 0343 6467.\n")
    command(capsys, "export", tmp_path / "in", "--out", tmp_path / "out", "--accept", "card-number")
    release, app = record_release(open_workspace(tmp_path / "in")), launch(tmp_path / "in")
    start_export(app.window, app.workbench.context, release)
    app.sees("payment card")
    assert not app.buttons("Export 1")
    app.click("Ship these again")
    export(app, tmp_path / "again")
    assert (tmp_path / "again/leave.zip").read_bytes() == (tmp_path / "out/leave.zip").read_bytes()


def test_an_agent_with_no_instructions_is_offered_some(launch, tmp_path):
    app = launch(write_skill(tmp_path / "in").parent)
    app.choose("export")
    app.click("Write them")
    app.click("Name the skills")
    app.choose("export")
    assert not app.buttons("Write them")
    export(app, tmp_path / "out")
    assert "• leave: " in app.field("Instructions").text()


def test_the_dialog_shows_a_long_warning_whole_and_follows_the_theme(launch, tmp_path):
    app = launch(write_skill(tmp_path / "skills", files={"references/notes.md": "Notes.\n"}).parent)
    start_export(app.window, app.window.context)
    dialog = app.dialog(ExportDialog)
    (fold,) = dialog.findChildren(Fold)
    fold.set_open(True)
    area = next(each for each in dialog.findChildren(QScrollArea) if each.isAncestorOf(fold))
    warning = next(each for each in fold.findChildren(QLabel) if each.text())
    warning.setText("One\ntwo\nthree\nfour")
    app.wait(lambda: warning.height() >= 4 * warning.fontMetrics().height() and not area.verticalScrollBar().maximum())
    file, theme = dialog.tree.topLevelItem(0).child(0), app.window.theme
    before = file.foreground(1).color()
    theme.choose("dark")
    assert before != file.foreground(1).color() == theme.colour("muted")
    assert file.icon(0).cacheKey() == theme.icon("good", "good").cacheKey()


def test_tests_are_not_counted_among_what_is_left_out(app, example):
    assert any(file.path.startswith("evals/") for draft in app.session.drafts for file in draft.skill.files)
    app.choose("export")
    tree = app.field("What ships")
    assert not any("left out" in tree.topLevelItem(row).text(1) for row in range(tree.topLevelItemCount()))
