import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMessageBox

from studio.agent.models import Endpoint
from studio.evals.cases import CASES_FILE, read_cases
from studio.evals.questions import QUESTIONS_FILE, read_questions
from studio.evals.runs import RunKind, RunStore
from studio.skill.edits import with_field
from tests.support.evals import (
    GOOD,
    always,
    by_shared_words,
    form_asked_for,
    suggestions,
    text_of,
    verdict,
    write_office,
)
from tests.support.model_server import Fail, Stall, load, read
from tests.support.systems import needs_javascript


@pytest.fixture
def start(launch, tmp_path, server):
    def start(**parts):
        folder = write_office(tmp_path / "office", **parts)
        always(server, by_shared_words)
        app = launch(folder.parent)
        app.workbench.context.model.use(Endpoint("small", server.url), "")
        app.choose("show-tests")
        app.page, app.folder = app.workbench.tests.content(), folder
        return app

    return start


def shown(table, *columns):
    return [tuple(table.item(row, column).text() for column in columns) for row in range(table.rowCount())]


def saved_questions(app):
    app.save()
    return {entry["query"]: entry["should_trigger"] for entry in json.loads((app.folder / QUESTIONS_FILE).read_text())}


def test_questions_are_typed_pasted_and_changed_by_keyboard(start):
    app = start(questions=None)
    app.type("<b>One</b> & more?\n")
    QApplication.clipboard().setText("Two?\tNo\r\nThree?\tYes\r\n")
    app.press("Ctrl+V")
    assert saved_questions(app) == {"<b>One</b> & more?": True, "Two?": False, "Three?": True}
    app.press("Shift+Tab", "Down", "Space", "Down", "Del")
    assert saved_questions(app) == {"<b>One</b> & more?": True, "Two?": True}
    app.press("Ctrl+Home", "Return")
    app.type("First?\n")
    app.wait(lambda: shown(app.page.picked.table, 0) == [("First?",), ("Two?",)])
    app.choose("undo")
    assert shown(app.page.picked.table, 0)[0] == ("<b>One</b> & more?",)


def test_a_run_is_shown_goes_out_of_date_and_reaches_the_export(start):
    app = start()
    app.click("Run")
    app.sees("3 of 3")
    assert shown(app.page.picked.table, 2, 3) == [("Leave", "3 of 3"), ("Leave", "3 of 3"), ("Travel", "0 of 3")]
    skill = app.session.skill
    app.session.edit(skill.with_text(with_field(skill.text, "description", "Explains holiday.")))
    app.sees("Out of date: the description of Leave changed")
    app.click("Run")
    app.sees("1 worse than the run before")
    assert app.page.picked.table.item(1, 2).data(Qt.ItemDataRole.AccessibleTextRole) == "Failed: No skill"
    app.choose("export")
    app.sees("2 of 3 questions picked as expected")


def test_stopping_keeps_what_finished(start, server):
    app = start()
    always(server, lambda request: Stall("") if "carry-over" in text_of(request, "user") else by_shared_words(request))
    app.click("Run")
    app.sees("2 of 3 done")
    app.click("Stop")
    app.wait(lambda: RunStore().last_two(app.folder, RunKind.TRIGGERS)[0])
    app.sees("as expected · 1 not run yet")


def test_a_run_survives_a_rename(start, server):
    app = start()
    always(server, lambda request: Stall("") if "carry-over" in text_of(request, "user") else by_shared_words(request))
    app.click("Run")
    app.sees("2 of 3 done")
    app.choose("show-write")
    app.fill("Name", "holiday")
    app.press("Tab")
    app.save()
    app.choose("show-tests")
    app.click("Stop")
    assert len(app.wait(lambda: RunStore().last_two(app.folder.with_name("holiday"), RunKind.TRIGGERS)[0]).picks) == 2


def test_a_failed_call_says_why(start, server):
    app = start()
    always(server, Fail(401))
    app.click("Run")
    app.sees("did not accept the key")
    assert set(shown(app.page.picked.table, 2)) == {("Not measured",)}


def test_an_unreadable_file_is_left_alone_and_can_be_opened(start):
    app = start()
    app.session.edit(app.session.skill.with_text_of(QUESTIONS_FILE, "[{"))
    app.sees("cannot be read")
    assert not app.buttons("Run")
    assert not app.page.picked.entry.isVisible()
    app.click("Open the file")
    assert app.editor.toPlainText() == "[{"


def test_suggestions_are_marked_until_kept(start, server):
    app = start(questions={})
    server.replies[:] = [suggestions(*[q] * 5) for q in ("Days?", "Films?")]
    app.click("Suggest questions")
    app.sees("2 suggested questions")
    table = app.page.picked.table
    assert shown(table, 1, 2) == [("Yes", "Suggested"), ("No", "Suggested")]
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=table.visualItemRect(table.item(1, 0)).center())
    app.click("Keep")
    app.click("Discard")
    assert saved_questions(app) == {"Films?": False}


def test_a_better_description_is_used_only_when_accepted(start, server):
    app = start(description="Helps.", questions={f"Holiday {letter}?": True for letter in "ABCDE"})
    rewrite = json.dumps({"rewrite": {"description": GOOD}})
    always(server, lambda request: rewrite if form_asked_for(request) else by_shared_words(request))
    app.click("Run")
    app.click("Improve the description")
    app.sees("from 0 to 2 out of 2")
    assert app.session.skill.description == "Helps."
    app.click("Use this description")
    assert app.session.skill.description == GOOD


@needs_javascript
def test_an_answer_test_is_written_run_compared_and_overruled(start, server, tmp_path):
    app = start()
    (tmp_path / "rota.csv").write_text("Monday,Ben")
    always(server, lambda request: verdict("no", reason="<i>Nobody</i>") if form_asked_for(request) else "**25** days.")
    server.replies.insert(0, load("leave"))
    app.click("Are the answers right?")
    app.click("Add a test")
    app.click("Save")
    app.sees("Type the question.")
    app.fill("Question", "How many days?")
    app.fill("What is expected", "25 days")
    app.click("Add an expectation")
    app.press("End", "Tab")
    app.type("It says who to ask")
    app.click("Attach a file")
    app.pick(tmp_path / "rota.csv")
    app.click("Save")
    (entry,) = json.loads(app.session.skill.text_of(CASES_FILE))["evals"]
    assert entry["assertions"] == ['The answer contains "25 days"', "It says who to ask"]
    assert entry["files"] == ["evals/files/rota.csv"]
    app.click("Compare three ways")
    app.click("Run")
    assert "leave/scripts/share.js" in app.dialog(QMessageBox).text()
    assert not server.requests
    app.click("Allow scripts")
    app.wait(lambda: shown(app.page.answers.table, 2)[0] == ("Failed",) and app.buttons("Run"))
    app.sees("The judge: <i>Nobody</i>")
    assert app.field("Answer: With the skills").text() == "25 days."
    assert all(label.textFormat() is Qt.TextFormat.PlainText for label in app.page.findChildren(QLabel))
    app.click("Count as right")
    app.sees("1 of 1")
    assert shown(app.page.answers.table, 2, 3, 4) == [("Passed", "Failed", "Failed")]


def test_a_chat_message_is_kept_as_a_test(start, server):
    app = start(questions=None)
    server.replies[:] = [load("leave"), read("leave", "references/days.md"), "25 days."]
    app.choose("show-chat")
    app.type("How many days?\n")
    app.click("Keep as a test")
    app.fill("Correct answer", "25 days")
    app.click("Keep")
    assert [question.query for question in read_questions(app.session.skill)] == ["How many days?"]
    (case,) = read_cases(app.session.skill)
    assert [e.text for e in case.expectations] == ["25", "The answer agrees with this: 25 days"]
    app.click("Keep as a test")
    app.fill("Correct answer", "28 days")
    app.click("Keep")
    assert [case.expected_output for case in read_cases(app.session.skill)] == ["28 days"]


def test_confusions_and_the_report(start, tmp_path):
    app = start(questions={"A hotel for my break?": True})
    app.click("Run")
    app.click("Most often confused with Travel")
    assert shown(app.field("Questions by the skill meant and the skill chosen"), 0, 1, 2) == [("Leave", "", "1")]
    app.click("Close")
    app.click("Save a report")
    app.pick(tmp_path / "report.html")
    assert "A hotel for my break?" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_run_that_a_changed_file_stopped_can_be_run_again(start, server, monkeypatch):
    app = start()
    changes = iter(["Everyone has 30 days, since today."])

    def change_first(setup):
        for text in changes:
            (app.folder / "references/days.md").write_text(text)

    monkeypatch.setattr("studio.evals.runner.hold_back_if_private", change_first)
    app.click("Run")
    assert app.sees("days.md was changed by another program")
    app.wait(lambda: app.session.skill.files_by_path["references/days.md"].size == 34)
    app.click("Run again")
    assert app.wait(lambda: RunStore().last_two(app.folder, RunKind.TRIGGERS)[0]).measured_anything
