import shutil
import zipfile

import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit

from studio.ui.importer.review_dialog import ReviewDialog
from tests.support.documents import deleted, heading, inserted, paragraph, run, saved, word_file, workbook
from tests.support.skills import provider_skills, tree

DESCRIPTION = "What does it do, and when should the agent use it?"


def change(old, new):
    return paragraph(run("Carry over ") + deleted(old) + inserted(new) + run(" days."))


@pytest.fixture
def handbook(tmp_path):
    path = tmp_path / "Handbook.docx"
    chapters = heading("Leave"), change("5", "10"), heading("Travel & <b>meals</b>"), paragraph("Trains only.")
    path.write_bytes(word_file(*chapters))
    return path


@pytest.fixture
def rates(tmp_path):
    book = workbook(["Grade", "Days"], ["A", 25])
    book.create_sheet("Salaries").append(["Kim", 81000])
    book["Salaries"].sheet_state = "hidden"
    (tmp_path / "Rates.xlsx").write_bytes(saved(book))
    return tmp_path / "Rates.xlsx"


def cards(app):
    views = app.front.grouping.board.views.values()
    return {view.shown.title: [card.title for card in view.shown.cards] for view in views}


def ask_board(app, signal, *values):
    getattr(app.front.grouping.board, signal).emit(*values)
    app.wait(lambda: not app.front.worker.busy)
    app.settle()


def column_and_card(app, title):
    views = app.front.grouping.board.views.values()
    return next((v.shown.id, card.id) for v in views for card in v.shown.cards if card.title.startswith(title))


def split_off(app, title):
    ask_board(app, "split", [column_and_card(app, title)[1]])
    ask_board(app, "opened", *column_and_card(app, title))


def shows(app, text):
    return app.wait(lambda: text in app.field("What the agent will read").index.text)


def create(app):
    app.click("Create ")
    app.wait(lambda: app.window.open_workbench and app.front is app.window)
    app.settle()
    return {draft.skill.name: draft.skill for draft in app.session.drafts}


def test_a_handbook_and_a_workbook_become_three_zips_in_few_clicks(launch, shared, tmp_path):
    names = ["People Handbook (final v3).docx", "Allowances 2027.xlsx"]
    for name in names:
        shutil.copy(shared / "samples" / name, tmp_path)
    app = launch()
    app.click("Start from a document")
    app.pick(*(tmp_path / name for name in names))
    app.clicks += 3  # Two files, and Open.
    app.dialog(ReviewDialog)
    traps = ["carry over 5 days", "carry over 10 days", "Not approved yet", "HIDDEN NOTE", "UK staff only"]
    assert [trap for trap in [*traps, "No value is saved", "“Salaries”"] if trap not in app.words()] == []
    assert cards(app)["Travel expenses"] == ["Travel expenses", "Allowances"]
    assert shows(app, "3. Wait for approval")
    assert not (tmp_path / "Documents").exists()

    assert create(app).keys() == {"annual-leave", "parental-leave", "travel-expenses"}
    assert app.session.root == tmp_path / "Documents/Skill Studio/People Handbook 2027"
    app.click("Export…")
    app.click("Export 3 skills")
    assert app.sees("3 skills saved in")
    assert app.clicks <= 15

    zips = sorted((tmp_path / "Documents").rglob("*.zip"))
    for path in zips:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(tmp_path / "unpacked" / path.stem)
    assert len(zips) == len(provider_skills(tmp_path / "unpacked")) == 3
    shipped = b"\n".join(tree(tmp_path / "unpacked").values()).decode()
    assert [text for text in ("over 5 days", "0042", "15%", "€60.00", "UK staff only") if text not in shipped] == []
    kept_out = ("81000", "Salaries", "Invented Person", "over 10 days", "HIDDEN", "Not approved", str(tmp_path))
    assert [text for text in kept_out if text in shipped] == []


def test_each_decision_shows_in_the_result_and_reaches_the_skills(launch, handbook, rates):
    app = launch()
    app.drop(handbook, rates)
    app.click("Accept it")
    assert shows(app, "Carry over 10 days")
    app.fill("Name", "Congés payés")
    app.fill(DESCRIPTION, "Explains leave. Use when: asked #1.")
    split_off(app, "Travel & <b>meals</b>")
    assert shows(app, "Trains only")
    skills = create(app)
    assert skills.keys() == {"conges-payes", "travel-b-meals-b"}
    assert skills["conges-payes"].description == "Explains leave. Use when: asked #1."
    assert "Carry over 10 days" in skills["conges-payes"].body
    assert ["references/rates.csv" in skill.files_by_path for skill in skills.values()] == [True, False]


def test_a_draft_can_be_left_out_and_a_bad_name_writes_nothing(launch, handbook, tmp_path):
    app = launch()
    app.drop(handbook)
    split_off(app, "Travel")
    app.fill("Name", "!!")
    app.click("Create 2 skills")
    assert app.sees("needs a name")
    assert not (tmp_path / "Documents").exists()
    app.click("Include this skill")
    assert create(app).keys() == {"handbook"}


def test_show_me_goes_to_the_skill_that_holds_the_passage(launch, handbook):
    app = launch()
    app.drop(handbook)
    split_off(app, "Travel")
    assert shows(app, "Trains only")
    app.click("Show me")
    assert shows(app, "Carry over 5 days")


def test_each_move_merge_and_new_title_is_one_step_to_undo(launch, handbook, rates):
    app = launch()
    app.drop(handbook, rates)
    steps = [cards(app)]
    split_off(app, "Travel")
    steps.append(cards(app))
    travel, leave = column_and_card(app, "Travel")[0], column_and_card(app, "Leave")[0]
    ask_board(app, "moved", [column_and_card(app, "Rates")[1]], travel, "")
    steps.append(cards(app))
    ask_board(app, "renamed", travel, "Trips")
    steps.append(cards(app))
    assert steps[-1] == {"Handbook": ["Leave"], "Trips": ["Travel & <b>meals</b>", "Rates"]}
    ask_board(app, "merged", leave, travel)
    assert cards(app) == {"Trips": ["Travel & <b>meals</b>", "Rates", "Leave"]}
    for step in reversed(steps):
        app.click("Undo")
        app.wait(lambda step=step: cards(app) == step)
    for _ in range(3):
        app.click("Redo")
    app.wait(lambda: cards(app) == steps[-1])
    skills = create(app)
    assert {name: "references/rates.csv" in skill.files_by_path for name, skill in skills.items()} == {
        "handbook": False,
        "trips": True,
    }


def test_a_dropped_folder_of_documents_is_reviewed(launch, handbook, tmp_path):
    (tmp_path / "Policies").mkdir()
    shutil.move(handbook, tmp_path / "Policies")
    (tmp_path / "Policies/Parking.md").write_text("Park behind the building.")
    app = launch()
    app.drop(tmp_path / "Policies")
    assert create(app).keys() == {"handbook", "parking"}


def test_many_changes_come_a_page_at_a_time_and_can_be_accepted_together(launch, tmp_path):
    (tmp_path / "Many.docx").write_bytes(word_file(*(change(f"old{n}", f"new{n}") for n in range(25))))
    app = launch()
    app.drop(tmp_path / "Many.docx")
    app.click("Tracked change, all 25: Accept it")
    assert [option.isChecked() for option in app.buttons("Accept it")[1:]] == [True] * 10
    app.click("Next")
    assert app.sees("11 to 20 of 25")
    assert app.sees("old10")
    assert [option.isChecked() for option in app.buttons("Accept it")[1:]] == [True] * 10
    app.click("Keep the old wording", 1)
    body = create(app)["many"].body
    assert ("old10" in body, body.count("over new")) == (True, 24)


def test_escape_asks_before_losing_decisions_and_nothing_is_written(launch, handbook, tmp_path):
    app = launch()
    app.drop(handbook)
    app.click("Accept it")
    app.press("Esc")
    app.click("Close it")
    assert (app.front, (tmp_path / "Documents").exists()) == (app.window, False)


def test_a_file_that_cannot_be_read_is_named_and_the_rest_go_on(launch, handbook, tmp_path):
    (tmp_path / "Old.doc").write_bytes(b"old")
    app = launch()
    app.drop(tmp_path / "Old.doc")
    assert app.sees("save it as .docx")
    app.click("OK")
    app.drop(tmp_path / "Old.doc", handbook)
    assert app.sees("Old.doc is in the older")
    assert create(app).keys() == {"handbook"}


def test_a_second_import_gets_a_folder_of_its_own(launch, handbook):
    app, roots = launch(), []
    for _ in range(2):
        app.drop(handbook)
        create(app)
        roots.append(app.session.root.name)
        app.choose("close")
    assert roots == ["Handbook", "Handbook (2)"]


def test_a_document_dropped_on_a_skill_can_become_new_skills(app, handbook, example):
    app.drop(handbook)
    app.click("Make new skills")
    assert create(app)["handbook"].folder == example / "handbook"
    assert app.session.skill.name == "handbook"


def test_adding_converted_keeps_the_hidden_sheet_out_and_is_one_step(app, rates):
    before = app.session.skill
    app.choose("add-file")
    app.pick(rates)
    assert not app.buttons("Make new skills")
    app.click("Add it converted")
    assert app.sees("“Salaries” was left out")
    app.click("Add it")
    app.save()
    assert app.session.skill.text_of("references/rates.csv") == "Grade,Days\nA,25\n"
    assert b"81000" not in b"".join(tree(before.folder).values())
    app.choose("undo")
    assert (app.session.skill.text, app.session.skill.files_by_path.keys()) == (
        before.text,
        before.files_by_path.keys(),
    )


def test_a_document_can_be_added_as_it_is_and_other_files_need_no_question(app, rates, tmp_path):
    (tmp_path / "form.json").write_text("{}")
    app.drop(rates, tmp_path / "form.json")
    app.click("Add it as it is")
    files = {file.path.rpartition("/")[2]: file for file in app.session.skill.files}
    assert files["Rates.xlsx"].read() == rates.read_bytes()
    assert files["form.json"].path in app.session.skill.body


def test_the_review_works_by_keyboard_and_every_control_has_a_name(launch, handbook, rates):
    app = launch()
    app.drop(handbook, rates)
    for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit):
        assert [
            w for w in app.visible(kind) if not (w.accessibleName() or (kind is QAbstractButton and w.text()))
        ] == []

    def tab_to(name):
        for _ in range(30):
            focused = app.front.focusWidget()
            if focused and (focused.accessibleName() or getattr(focused, "text", str)()).startswith(name):
                return
            app.press("Tab")
        pytest.fail(f"Tab never reaches {name}")

    tab_to("Keep the old wording")
    app.press("Right")
    tab_to("Number of skills")
    app.press("Down")
    app.settle()  # If its progress was shown, no window manager is there to give the keyboard back.
    app.wait(lambda: app.buttons("Create 2 skills"))
    tab_to("Create 2 skills")
    app.press("Space")
    app.wait(lambda: app.window.open_workbench)
    assert "Carry over 10 days" in app.session.skill.body
