import json
import zipfile

import pytest
from PySide6.QtWidgets import QApplication

from studio.agent.models import Endpoint
from tests.support.model_server import load


@pytest.fixture
def app(agent):
    agent.export()
    agent.run("release", "--note", "<i>First</i>")
    agent.rewrite("leave", "5 days", "10 days")
    agent.export()
    agent.run("release")
    app = agent.open()
    app.agent_tab("Releases")
    app.wait(app.field("Releases and approvals").count)
    return app


def test_each_release_has_its_change_note(app):
    app.sees("Release 2 · live")
    app.wait(lambda: "Carry-over: 5 days, now 10 (Leave)" in app.field("What it holds").toPlainText())
    app.click("Copy the change note")
    assert "5 days, now 10" in QApplication.clipboard().text()
    app.field("Releases and approvals").setCurrentRow(1)
    assert "<i>First</i>" in app.field("What it holds").toPlainText()


def test_an_earlier_release_is_asked_and_says_so(app, server):
    server.script(load("leave"), "You may carry over 5 days.")
    app.window.context.model.use(Endpoint("small", server.url), "")
    app.field("Releases and approvals").setCurrentRow(1)
    app.click("Ask it")
    app.sees("You are asking release 1, of ")
    app.type("How many days?\n")
    app.sees("“You may carry over 5 days.”")
    assert "From release 1, of " in app.words()
    assert "10 days" not in json.dumps(server.requests, default=str)


def test_an_earlier_release_is_exported_again(app, tmp_path):
    app.field("Releases and approvals").setCurrentRow(1)
    app.click("Export it again")
    app.save_in(tmp_path / "again")
    app.click("Export 3 skills")
    with zipfile.ZipFile(app.wait(lambda: list((tmp_path / "again").glob("leave*.zip")))[0]) as zipped:
        assert any(b"**5 days**" in zipped.read(name) for name in zipped.namelist())


def test_a_record_made_by_mistake_is_removed(app):
    app.click("Recorded by mistake")
    app.click("Remove the record")
    app.sees("Release 1 · live")
