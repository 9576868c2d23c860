import json
import os
from pathlib import Path

import psutil
import pytest
from PySide6.QtWidgets import QApplication, QLabel

from studio.agent.engine import engine_for
from studio.agent.models import Endpoint, LocalModel, saved_model
from studio.evals.questions import read_questions
from studio.store.preferences import Preferences
from tests.support.model_server import Fail, Stall, load, read, run
from tests.support.skills import DESCRIPTION
from tests.support.systems import needs_deno


@pytest.fixture
def chat(app, server):
    app.workbench.context.model.use(Endpoint("m", server.url), "")
    app.choose("show-chat")
    return app


def answers(app):
    return [widget.toPlainText() for widget in app.visible() if widget.accessibleName() == "Answer"]


def say(app, message, answer=None):
    app.fill("Message", message + "\n")
    if answer:
        app.wait(lambda: answer in answers(app) and not app.buttons("Stop"), seconds=30)


def test_the_first_message_offers_this_computer_and_downloads_nothing_unasked(app, private_home, server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    app.choose("show-chat")
    say(app, "Holiday?")
    app.settle()
    app.press("Return")
    app.settle()
    assert (bool(app.buttons("Download 1.9 GB")), server.paths) == (True, [])
    app.click("Cancel")
    assert app.field("Message").text() == "Holiday?"
    assert not list(private_home.rglob("*.part"))


def test_the_reason_why_a_download_failed_is_shown_whole(app, server, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", server.url)
    app.choose("show-chat")
    app.click("Model")
    app.click("Download")
    problem = app.front.problem
    assert app.wait(lambda: problem.text() and problem.height() >= problem.heightForWidth(problem.width()), seconds=5)


def test_a_service_is_tested_calibrated_and_remembered_without_its_key(app, server):
    app.enter_service(server.url, "small")
    app.fill("Key", "sk-private")
    server.script(Fail(401), "Ready.", "No skill needed.", "No skill needed.")
    app.click("Test connection")
    assert app.sees("did not accept the key")
    app.click("Test connection")
    app.wait(lambda: len(server.requests) == 2 and app.buttons("Use this model"))
    app.click("Use this model")
    assert app.sees("Your company’s agent may choose differently")
    assert app.field("Model").text() == "Model: small · guided"
    app.wait(lambda: saved_model(Preferences()) == Endpoint("small", server.url, guided=True))
    assert server.headers[-1]["Authorization"] == "Bearer sk-private"


def test_steps_open_to_their_content_and_an_edit_can_be_asked_again(chat, server):
    server.script(load("annual-leave"), read("annual-leave", "references/allowances.csv"), "**27** days.")
    say(chat, "Holiday?", "27 days.")
    chat.click("Read Allowances · table")
    assert "United Kingdom,B,27" in chat.field("Read Allowances · table").toPlainText()
    chat.write("Always say thirty.")
    server.script(load("annual-leave"), "Thirty.")
    chat.click("Ask again with my changes")
    chat.wait(lambda: answers(chat) == ["27 days.", "Thirty."])
    assert "Always say thirty." in json.dumps(server.requests[-1])


@needs_deno
@pytest.mark.parametrize(("choice", "result"), [("Run", "18 days a year"), ("Don’t run", None)])
def test_a_script_waits_for_a_click_and_shows_its_arguments_and_source(chat, server, choice, result):
    server.script(run("annual-leave", "scripts/pro_rata.py", ["--days", "30", "--per-week", "3"]), "Done.")
    say(chat, "Three days a week?")
    assert chat.field("Arguments").toPlainText() == "--days 30 --per-week 3"
    chat.click("View the script")
    assert "argparse" in chat.field("The script").toPlainText()
    assert len(server.requests) == 1
    chat.press("Shift+Tab")
    assert QApplication.focusWidget().text() == "Don’t run"
    chat.click(choice)
    chat.wait(lambda: answers(chat) == ["Done."], seconds=60)
    assert ("18 days a year" in json.dumps(server.requests[-1])) == bool(result)


def test_stop_and_failure_both_keep_the_message(chat, server):
    server.script(Stall("You get"), Fail(429), Fail(429))
    say(chat, "Holiday?", None)
    chat.wait(lambda: answers(chat) == ["You get"])
    chat.click("Stop")
    assert (chat.field("Message").text(), "Stopped." in chat.words()) == ("Holiday?", True)
    chat.click("Send")
    assert chat.sees("too many requests")
    assert chat.words().count("Holiday?") == 1
    assert chat.field("Message").text() == "Holiday?"


def test_a_slow_answer_says_how_long_it_has_taken_until_it_ends(chat, server, monkeypatch):
    monkeypatch.setattr("studio.ui.chat.transcript._TICK_MS", 10)
    monkeypatch.setattr("studio.ui.chat.transcript.QElapsedTimer.elapsed", lambda _: elapsed)
    elapsed = 0
    server.script(Stall("You get"))
    say(chat, "Holiday?")
    chat.wait(lambda: answers(chat) == ["You get"])
    assert "so far" not in chat.words()
    elapsed = 125_000
    assert chat.sees("… 2 minutes 5 seconds so far")
    chat.click("Stop")
    chat.qtbot.wait(50)
    assert ("Stopped." in chat.words(), "so far" in chat.words()) == (True, False)


def test_undecided_review_items_are_not_sent_away_without_a_yes(app, server):
    app.workbench.context.model.use(
        Endpoint("big-cloud", server.url), ""
    )  # Ollama passes such a model on to its cloud.
    skill = app.session.skill
    app.session.edit(skill.with_text(skill.text.replace(skill.description, f"{DESCRIPTION} Policy #12")))
    app.choose("show-chat")
    server.script("Hello.")
    say(app, "Hi")
    app.wait(lambda: app.buttons("Send anyway"))
    assert not server.requests
    app.click("Send anyway")
    app.wait(lambda: answers(app) == ["Hello."])
    assert app.words().splitlines().count("Hi") == 1


def test_a_model_that_cannot_start_says_so_before_the_message_is_sent(app, tmp_path):
    (tmp_path / "broken.gguf").write_bytes(b"not a model")
    app.workbench.context.model.use(LocalModel(str(tmp_path / "broken.gguf")), "")
    app.choose("show-chat")
    assert app.wait(lambda: [said for said in app.visible(QLabel) if said.property("role") == "error" and said.text()])


def test_a_file_is_attached_and_the_record_is_saved(chat, server, tmp_path):
    (tmp_path / "hours.csv").write_text("Day,Hours\nMonday,7\n")
    server.script("Seven.")
    chat.click("Attach a file")
    chat.pick(tmp_path / "hours.csv")
    say(chat, "How many?", "Seven.")
    assert "Monday,7" in json.dumps(server.requests[0])
    chat.menu("Options", "Save the record")
    chat.pick(tmp_path / "chats.jsonl")
    assert json.loads((tmp_path / "chats.jsonl").read_text())["attachments"] == ["hours.csv"]


def test_an_answer_never_loads_a_picture_or_html(chat, server):
    server.script(f"<b>x</b> ![p]({server.url}/leak.png)")
    say(chat, "Hi")
    assert chat.wait(lambda: chat.buttons("Ask again") and answers(chat))[0].startswith("<b>x</b> [Picture not shown")


def test_choosing_a_service_gives_back_the_memory_of_the_model_on_this_computer(app, server):
    if not (file := os.environ.get("SKILL_STUDIO_TEST_MODEL")):
        pytest.skip("SKILL_STUDIO_TEST_MODEL is not set")
    process = psutil.Process(engine_for(Path(file)).process.pid)
    app.enter_service(server.url, "small")
    server.script("No skill needed.", "No skill needed.")
    app.click("Use this model")
    assert app.wait(lambda: not process.is_running())


def test_an_answer_shows_its_passage_and_marks_a_figure_that_has_none(chat, server):
    chat.session.open(chat.session.drafts[-1])
    server.script(load("annual-leave"), "Up to **5 days** can be carried over, or 9 for managers.")
    say(chat, "Can I keep unused holiday?", "Up to 5 days can be carried over, or 9 for managers.")
    assert chat.buttons("Picked Annual leave")
    assert (chat.sees("No passage was found for 9."), "**" in chat.words()) == (True, False)
    answer = chat.field("Answer").document()
    assert [answer.find(figure).charFormat().background().style().value for figure in "59"] == [0, 1]
    chat.click("Annual leave › Rules")
    assert chat.session.skill.name == "annual-leave"


def test_a_missed_skill_is_named_and_can_be_mended_or_tested(chat, server):
    server.script("No idea.")
    say(chat, "Can days be carried over, and when do they lapse?", "No idea.")
    assert chat.sees("this answer is not from your skills")
    chat.click("Keep as a test…")
    assert chat.field("Which skill should it use?").currentText() == "Annual leave"
    chat.click("Keep")
    assert chat.sees("The question is now among the tests of Annual leave.")
    chat.click("Add it to the description")
    assert chat.session.skill.description.endswith("Also covers rules.")
    assert read_questions(chat.session.skill)[-1].query.startswith("Can days be carried over")
