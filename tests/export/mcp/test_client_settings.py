import asyncio
import json

import pytest

from studio.export.mcp.client_settings import TOKEN_VARIABLE, settings_for_address, settings_for_folder
from tests.support.commands import command
from tests.support.csharp import parsed, texts_in
from tests.support.exports import offered_by
from tests.support.mcp import EXPERIMENTAL, shared_over_http
from tests.support.skills import write_skill

pytestmark = pytest.mark.filterwarnings(EXPERIMENTAL)


def advertised_by(python):
    exec(python.text, names := {})

    async def run():
        async with names["shared_skills"]() as provider:
            return "".join((await offered_by(provider)).instructions)

    return asyncio.run(run())


@pytest.mark.parametrize("token", ["", "a-token-for-this-test"])
def test_settings_for_http_work_as_pasted(example, monkeypatch, token):
    monkeypatch.setenv(TOKEN_VARIABLE, token)
    with shared_over_http(example, token=token) as address:
        python, csharp, editor = settings_for_address(address, bool(token))
        assert "<name>annual-leave</name>" in advertised_by(python)
    assert texts_in(parsed(csharp.text))[0] == json.loads(editor.text)["servers"]["skill-studio"]["url"] == address
    assert all(("Bearer" in setting.text) == bool(token) for setting in (python, csharp, editor))


def test_settings_for_a_folder_work_as_pasted(tmp_path):
    folder = write_skill(tmp_path / "Zoë’s {skills}").parent
    python, csharp, editor = settings_for_folder(folder)
    assert "<name>leave</name>" in advertised_by(python)
    assert texts_in(parsed(csharp.text))[-1] == json.loads(editor.text)["servers"]["skill-studio"]["args"][-1]


def test_the_command_prints_settings_but_never_the_token(capsys, example, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "a-token-for-this-test")
    printed = command(capsys, "serve", example, "--http", 8123, "--settings").out
    assert (printed.count("http://127.0.0.1:8123/mcp"), "a-token-for" in printed) == (3, False)
