import shutil

import pytest

from studio.checks import check_skill
from studio.checks.finding import Severity
from studio.importer.templates import all_templates
from tests.support.skills import provider_skills, skill_text, tree, write_skill


def opened(app):
    app.wait(lambda: app.window.open_workbench and app.front is app.window)
    app.settle()
    return [draft.skill.folder.name for draft in app.session.drafts]


def test_four_answers_make_a_valid_skill_in_a_new_folder(launch, tmp_path):
    app = launch()
    app.click("Start from a template")
    app.type("Sick pay")
    app.fill("What does it do?", "Explains sick pay")
    app.click("Create the skill")
    assert app.sees("when to use it")
    assert not (tmp_path / "Documents").exists()
    app.fill("When should the agent use it?", "someone is ill\nholiday\nAsk how long\nSay what is paid")
    app.click("Create the skill")
    assert opened(app) == ["sick-pay"]
    loaded = provider_skills(tmp_path / "Documents/Skill Studio/My skills")["sick-pay"]
    assert loaded.frontmatter.description == "Explains sick pay. Use when someone is ill. Do not use for holiday."
    assert "1. Ask how long\n2. Say what is paid" in app.session.skill.body


def test_a_new_skill_can_come_from_a_document(app, tmp_path):
    (policy := tmp_path / "Sick pay.md").write_text("# Sick pay\n\nIt is paid for 28 weeks.\n")
    app.choose("new")
    app.click("Start from a document…")
    app.pick(policy)
    app.click("Create 1 skill")
    assert "sick-pay" in opened(app)


def test_every_template_is_shown_and_makes_a_skill_with_its_tests(app):
    for number, template in enumerate(all_templates(), 1):
        app.choose("new")
        app.field("Kind of skill").setCurrentRow(number)
        assert app.field("What you start with").index.text == template.skill.body
        app.click("Create the skill")
        assert template.id in opened(app)
        assert "evals/evals.json" in app.session.skill.files_by_path
        findings = check_skill(app.session.package_of(app.session.current)).findings
        assert [finding for finding in findings if finding.severity is Severity.ERROR] == []


def test_a_taken_name_overwrites_nothing_and_a_double_click_makes_one_skill(app, example):
    before = tree(example / "annual-leave")
    app.choose("new")
    app.type("Annual leave")
    assert app.sees("Saved as annual-leave-2")
    create = app.buttons("Create the skill")[0]
    create.click()
    create.click()
    assert opened(app) == ["annual-leave", "annual-leave-2", "parental-leave", "travel-expenses"]
    assert tree(example / "annual-leave") == before


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_imported_once_confirmed_with_its_notes(launch, tmp_path, kind):
    write_skill(tmp_path / "source", files={".env": "A=1", "references/a.md": "A"})
    archive = tmp_path / shutil.make_archive(tmp_path / "team", kind, tmp_path / "source")
    app = launch()
    app.drop(archive)
    assert ".env: May hold passwords" in app.field("Notes").toPlainText()
    assert not (tmp_path / "Documents").exists()
    app.click("Import 1 skill")
    assert opened(app) == ["leave"]
    assert tree(tmp_path / "Documents/Skill Studio/leave").keys() == {"leave/SKILL.md", "leave/references/a.md"}


def test_a_skill_file_opens_in_its_own_folder_and_is_copied_from_any_other(launch, tmp_path):
    folder, app = write_skill(tmp_path), launch()
    app.drop(folder / "SKILL.md")
    assert (opened(app), app.session.root) == (["leave"], folder)
    app.choose("close")
    (tmp_path / "SKILL.md").write_text(skill_text())
    app.drop(tmp_path / "SKILL.md")
    app.click("Import 1 skill")
    assert (opened(app), app.session.root) == (["leave"], tmp_path / "Documents/Skill Studio/leave")


def test_a_folder_dropped_on_a_workspace_is_copied_in_or_opened(app, example, tmp_path):
    folder = write_skill(tmp_path / "other")
    app.drop(example / "travel-expenses")
    assert (app.front, app.session.skill.name) == (app.window, "travel-expenses")
    app.drop(folder)
    app.click("Copy it in")
    app.click("Import 1 skill")
    assert "leave" in opened(app)
    assert tree(example / "leave") == tree(folder)
    app.drop(folder)
    app.click("Open it")
    assert app.session.root == folder


def test_a_zip_and_a_document_together_are_both_taken(launch, tmp_path):
    write_skill(tmp_path / "source")
    (tmp_path / "Parking.txt").write_text("Park at the back.")
    app = launch()
    app.drop(tmp_path / shutil.make_archive(tmp_path / "team", "zip", tmp_path / "source"), tmp_path / "Parking.txt")
    app.click("Import 1 skill")
    app.click("Make new skills")
    app.click("Create 1 skill")
    assert opened(app) == ["leave", "parking"]


@pytest.mark.parametrize(("name", "cause"), [("bad.zip", "bad.zip"), ("gone.docx", "does not exist")])
def test_what_cannot_be_opened_is_explained(launch, tmp_path, name, cause):
    (tmp_path / "bad.zip").write_bytes(b"not a zip")
    app = launch()
    app.drop(tmp_path / name)
    assert app.sees(cause)
    assert not app.window.open_workbench
