import random
import sys

from PySide6.QtCore import QFile
from PySide6.QtWidgets import QCalendarWidget

from studio.skill.header import read_header
from studio.skill.settings import read_settings
from studio.skill.workspace import open_workspace
from tests.support.skills import DESCRIPTION, skill_text, tree, write_skill
from tests.support.systems import not_under_wine


def test_opening_and_looking_round_writes_nothing(launch, example):
    before = tree(example)
    app = launch(example)
    assert app.editor.hasFocus()
    app.click("More details")
    app.click("Source")
    assert app.workbench.preview.isVisible()
    app.open("travel-expenses", "references/limits.md")
    app.window.close()
    assert tree(example) == before


def test_the_name_and_folder_change_when_the_field_is_left_and_undo_together(app, example):
    app.fill("Name", "Congés payés")
    assert app.sees("Saved as conges-payes")
    assert (example / "annual-leave").exists()
    app.press("Tab")
    app.save()
    assert read_header((example / "conges-payes/SKILL.md").read_text()).value("name") == "conges-payes"
    app.press("Ctrl+Z")
    app.save()
    assert (app.field("Name").text(), (example / "annual-leave/scripts").exists()) == ("Annual leave", True)


def test_a_name_that_is_taken_is_refused(app, example):
    before = tree(example)
    app.fill("Name", "Parental leave\n")
    app.save()
    assert app.sees("already a skill")
    assert tree(example) == before


def test_form_and_source_stay_in_step_and_share_one_undo(app):
    original = app.session.skill.text
    app.fill("What does it do, and when should the agent use it?", 'Use when: "asked" #1 😀')
    app.click("Source")
    assert 'description: >-\n  Use when: "asked" #1 😀\n' in app.editor.toPlainText()
    app.editor.select(*[app.editor.text.index("😀") + 1] * 2)
    app.type(" twice")
    app.click("Source")
    assert app.workbench.write.form.description.text() == 'Use when: "asked" #1 😀 twice'
    app.press("Ctrl+Z")
    assert app.workbench.write.form.description.text() == 'Use when: "asked" #1 😀'
    before = None
    while app.session.skill is not before:
        before = app.session.skill
        app.press("Ctrl+Z")
    assert app.session.skill.text == original
    app.press("Ctrl+Y")
    assert app.session.skill.text != original


def test_a_description_as_long_as_an_import_writes_shows_whole(launch, tmp_path):
    app = launch(write_skill(tmp_path, description="Reisekosten, Spesen und Belege; " * 28 + "Ende."))
    assert app.workbench.write.form.description.verticalScrollBar().maximum() == 0


def test_details_and_rows_go_into_the_header(launch, tmp_path):
    app = launch(write_skill(tmp_path))
    app.click("More details")
    for name, value in {"Owner": "HR", "Version": "1.10", "Look again by": "2001-02-03", "Licence": "Internal"}.items():
        app.fill(name, value)
    app.click("+ Add another detail")
    app.type("region")
    app.fill("Value of the detail", "UK")
    app.save()
    metadata = '  owner: HR\n  version: "1.10"\n  review-by: "2001-02-03"\n  region: UK\n'
    assert (tmp_path / "leave/SKILL.md").read_text() == skill_text(more=f"metadata:\n{metadata}license: Internal\n")
    assert app.sees("looked at again by 3 February 2001")
    app.click("Remove this detail")
    assert "region" not in app.session.skill.text


def test_a_date_is_picked_or_typed_as_people_do(app):
    app.click("More details")
    app.fill("Look again by", "31/03/2097\n")
    assert app.session.skill.header.metadata["review-by"].value == "2097-03-31"
    assert app.field("Look again by").text() == "31 March 2097"
    app.press("Down")
    calendar = app.field("Look again by").findChild(QCalendarWidget)
    calendar.clicked.emit(calendar.selectedDate().addDays(1))
    assert app.session.skill.header.metadata["review-by"].value == "2097-04-01"
    app.activate()
    app.fill("Look again by", "03/04/2097")
    assert app.sees("could be 4 March 2097 or 3 April 2097")
    app.click("3 April 2097")
    app.click("Apply")
    assert app.session.skill.header.metadata["review-by"].value == "2097-04-03"


def test_the_form_is_closed_over_a_header_that_it_cannot_read(launch, tmp_path):
    text = "---\nname: leave\ndescription: never closed\n\nSteps.\n"
    app = launch(write_skill(tmp_path, text=text))
    assert (app.editor.text, app.workbench.write.form.isEnabled()) == (text, False)


def test_findings_follow_typing_and_lead_to_their_place(app):
    app.write("One.\n\nSee [rates](references/rates.csv).\n\nLast.")
    (row,) = [row for row in app.workbench.write.findings.rows if row.isVisible() and "rates.csv" in row.message.text()]
    app.click(row.message)
    assert app.editor.textCursor().selectedText() == "rates"
    app.fill("What does it do, and when should the agent use it?", "")
    app.editor.setFocus()
    app.settle()
    assert app.buttons("1 must be fixed")
    app.click(app.workbench.write.findings.rows[0].message)
    assert app.workbench.write.form.description.hasFocus()


def test_meters_follow_the_text_and_the_target(app, example, tmp_path):
    app.write("a" * 20_000)
    assert app.sees(f"Characters {len(app.session.skill.text):,} of 19,999, over")
    app.field("Made for").setFocus()
    app.press("Down")
    app.wait(lambda: "of 10.5 MB" in app.workbench.status.meters[0].toolTip())
    assert read_settings(example).target == "toolkit"
    assert "of 10.5 MB" not in app.words()
    (tmp_path / "scan.png").write_bytes(random.Random(1).randbytes(6_000_000))
    app.drop(tmp_path / "scan.png")
    assert app.sees("6.0 of 10.5 MB")


def test_unticking_a_skill_is_kept_and_takes_it_out_of_the_count(app, example):
    app.open("parental-leave")
    app.field("Skills").setFocus()
    app.press("Space")
    app.save()
    assert app.sees("Skills · 2 of 3")
    assert [skill.choices.ticked for skill in open_workspace(example).skills] == [True, False, True]


@not_under_wine("Wine has no bin for Qt to move a folder to")
def test_duplicate_rename_delete_and_restore(app, example, private_home):
    app.choose("duplicate")
    app.choose("rename")
    app.type("Sick leave\n")
    app.save()
    before = tree(example / "sick-leave")
    assert before.keys() == tree(example / "annual-leave").keys()
    app.choose("delete")
    app.click("Delete")
    assert not (example / "sick-leave").exists()
    assert len(app.session.drafts) == 3
    bin_is_ours = sys.platform == "linux" and QFile.supportsMoveToTrash()
    assert not bin_is_ours or tree(private_home / "Trash/files/sick-leave") == before
    app.choose("restore-deleted")
    app.click("Restore")
    assert (tree(example / "sick-leave"), app.session.skill.name) == (before, "sick-leave")


def test_text_from_a_skill_is_never_taken_for_markup(launch, tmp_path):
    (tmp_path / "skill-studio.yaml").write_text("agent:\n  name: R&D <b>team</b>\n")
    write_skill(tmp_path, text=skill_text("<h1>x</h1>", DESCRIPTION))
    app = launch(tmp_path)
    assert app.workbench.top.title.text() == "R&D <b>team</b>"
    message = app.workbench.write.findings.rows[0].message
    assert ("<h1>x</h1>" in message.text(), message.textFormat().name) == (True, "PlainText")
