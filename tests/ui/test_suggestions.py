import json

from studio.agent.models import Endpoint
from tests.support.model_server import Fail, Stall
from tests.support.skills import DESCRIPTION, write_skill

DESCRIBED = json.dumps({"draft": {"does": "Explains leave", "topics": ["Holiday", "days off"]}})
DRAFTED = json.dumps({"draft": {"before_you_start": [], "steps": ["Ask for the grade."], "limits": []}})


def start(launch, tmp_path, server, model="m", **skill):
    app = launch(write_skill(tmp_path, **skill))
    app.workbench.context.model.use(Endpoint(model, server.url), "")
    return app


def test_a_description_changes_only_once_it_is_accepted(launch, tmp_path, server):
    app = start(launch, tmp_path, server)
    server.script(DESCRIBED, DESCRIBED)
    app.window.commands["suggest-description"].trigger()
    assert "holiday and days off" in app.field("Differences").toPlainText()
    app.click("Reject")
    assert app.session.skill.description == DESCRIPTION
    app.window.commands["suggest-description"].trigger()
    app.click("Accept")
    assert app.session.skill.description == "Explains leave. Use when someone asks about holiday and days off."


def test_a_draft_is_one_undo_step(launch, tmp_path, server):
    app = start(launch, tmp_path, server)
    before = app.session.skill.text
    server.script(DRAFTED)
    app.window.commands["draft-it"].trigger()
    app.click("Accept")
    assert app.session.skill.text.endswith("## Steps\n\n1. Ask for the grade.\n")
    app.choose("undo")
    assert app.session.skill.text == before


def test_a_review_item_holds_back_sending_until_the_author_agrees(launch, tmp_path, server):
    app = start(launch, tmp_path, server, "m:cloud", description=f"{DESCRIPTION} Policy #12")
    server.script(DRAFTED)
    app.window.commands["draft-it"].trigger()
    assert app.sees("Nothing was sent")
    assert server.requests == []
    app.buttons("Send anyway")[0].click()
    assert "Ask for the grade." in app.field("Differences").toPlainText()


def test_a_failure_is_explained_and_a_slow_model_can_be_cancelled(launch, tmp_path, server):
    app = start(launch, tmp_path, server)
    server.script(Fail(401), Stall("{"))
    app.window.commands["draft-it"].trigger()
    assert app.sees("key")
    app.click("OK")
    app.window.commands["draft-it"].trigger()
    app.wait(lambda: len(server.requests) == 2)
    app.click("Cancel")
    assert (app.front, app.session.current.undo()) == (app.window, None)
