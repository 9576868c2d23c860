import sys
from urllib.parse import urlsplit

import pytest
from PySide6.QtCore import Qt

from studio.agent.models import Endpoint, saved_model
from studio.store.preferences import Preferences
from tests.support.mcp import shared_over_http
from tests.support.microsoft import FOUNDRY, TOOLBOX, microsoft_on_loopback
from tests.support.model_server import load
from tests.support.services import serve_reasoning_model
from tests.support.skills import write_skill

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The stand-ins need a script and OpenSSL’s own list")


@pytest.fixture
def microsoft(tmp_path, monkeypatch):
    with microsoft_on_loopback(tmp_path / "microsoft", monkeypatch) as stand_in:
        stand_in.sign_in_to_the_cli()
        yield stand_in


def test_a_guest_chooses_a_deployment(app, microsoft, server):
    microsoft.foundry_port = server.server_port
    serve_reasoning_model(server, "/openai/v1")
    server.script(load("annual-leave"), load("travel-expenses"))
    app.enter_service(f"https://{FOUNDRY}", "prod")
    app.field("Service").setCurrentText("Azure OpenAI or Microsoft Foundry")
    app.fill("Address", f"https://{FOUNDRY}")
    app.field("Model name").setEditText("prod")
    app.click("Sign in with my work account")
    app.fill("Organisation", " contoso.com ")
    app.click("Use this model")
    assert app.sees(f"are sent to {FOUNDRY}")
    assert saved_model(Preferences()) == Endpoint("prod", f"https://{FOUNDRY}", sign_in=True, tenant="contoso.com")


def test_a_toolboxs_address_offers_signing_in_and_no_other_does(app, microsoft, tmp_path):
    app.choose("import-server")
    app.fill("Address", "https://example.com/mcp")
    assert not app.buttons("Sign in")
    with shared_over_http(write_skill(tmp_path / "box", "pensions").parent) as address:
        microsoft.foundry_port = urlsplit(address).port
        app.fill("Address", TOOLBOX + "\n")
        skills = app.field("Skills on the server")
        app.wait(skills.count)
        skills.item(0).setCheckState(Qt.CheckState.Checked)
        app.click("Bring in the ticked")
        app.wait(lambda: "pensions" in [draft.saved.name for draft in app.session.drafts])
    assert {headers["Authorization"] for _, _, headers in microsoft.seen} == {"Bearer cli-token-1"}
