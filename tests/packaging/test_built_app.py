"""The smoke test of the app in the folder that SKILL_STUDIO_BUILT names. It touches each part that is loaded late."""

import asyncio
import json
import os
import subprocess
import sys
import time
import zipfile
from contextlib import suppress

import psutil
import pytest
from mcp import StdioServerParameters
from PIL import Image

from studio import __version__
from studio.agent.models import Endpoint, save_model
from studio.checks.privacy.scan_cache import WORTH_A_PROCESS
from studio.store.folders import data_folder
from studio.store.preferences import Preferences
from tests.support import documents, model_server
from tests.support.mcp import EXPERIMENTAL, listed_skills, with_client
from tests.support.skills import write_skill
from tests.support.systems import needs_deno, not_under_wine


def test_the_window_opens_a_workspace(built, example):
    with subprocess.Popen([built.windowed, example], env=built.environment, cwd=built.elsewhere) as window:
        try:
            deadline = time.monotonic() + 120
            while not Preferences().get("recent", []) and window.poll() is None and time.monotonic() < deadline:
                time.sleep(0.2)
            with pytest.raises(subprocess.TimeoutExpired):
                window.wait(3)  # While it draws the skill and checks it.
        finally:
            window.kill()
    assert Preferences().get("recent", []) == [str(example)]
    assert [log.read_text("utf-8") for log in data_folder().glob("errors.log")] == []


def test_it_states_its_version_and_its_licences(built):
    assert built.run("--version").strip() == f"Skill Studio {__version__}"
    folder = built.folder.parent / "Resources" if sys.platform == "darwin" else built.folder
    text = (folder / "third-party-notices.txt").read_text("utf-8")
    assert all(words in text for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "the Deno authors", "llama.cpp"))


def test_it_checks_text_numbers_and_scripts(built, tmp_path):
    files = {
        "references/bank.md": "Pay into IBAN GB33BUKB20201555555555.",
        "references/old.txt": "Les congés payés sont à déclarer dès février, même en été.".encode("cp1252"),
        **{f"scripts/fetch.{ending}": 'await fetch("https://example.com");' for ending in ("js", "ts")},
        "scripts/fetch.sh": "curl https://example.com",
    }
    skill = write_skill(tmp_path / "Zoë’s skills", files=files)
    found = json.loads(built.run("check", skill, "--json", status=1))["skills"][0]["findings"]
    from_source = subprocess.run([sys.executable, "-m", "studio", "check", skill, "--json"], capture_output=True)
    assert found == json.loads(from_source.stdout)["skills"][0]["findings"]
    assert "bank-account" in {finding["rule"] for finding in found}


def test_it_reviews_much_text_in_other_processes(built, tmp_path):
    text = "Staff accrue leave monthly.\n" * (WORTH_A_PROCESS // 28) + "Pay into IBAN GB33BUKB20201555555555."
    command = [built.console, "check", write_skill(tmp_path, files={"a.txt": text, "b.txt": text}), "--json"]
    largest_child = 0
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=built.environment) as check:
        deadline = time.monotonic() + 120
        while check.poll() is None and time.monotonic() < deadline:
            with suppress(psutil.Error):
                largest_child = max(
                    [largest_child, *(c.memory_info().rss for c in psutil.Process(check.pid).children())]
                )
            time.sleep(0.02)
        check.kill()
        found = json.load(check.stdout)["skills"][0]["findings"]
    assert [finding["file"] for finding in found if finding["rule"] == "bank-account"] == ["a.txt", "b.txt"]
    assert largest_child > 2 * len(text)


def test_it_imports_documents(built, tmp_path):
    sources = {
        "word.docx": documents.word_file(documents.paragraph(documents.run("Take 27 days."))),
        "excel.xlsx": documents.saved(documents.workbook(["Grade", "Rule"], ["A", "Take 27 days."])),
        "print.pdf": documents.pdf_file(lambda page: page.drawString(70, 700, "Take 27 days.")),
    }
    for name, data in sources.items():
        (tmp_path / name).write_bytes(data)
    built.run("import", *sources, "--into", "new")
    made = [b"".join(path.read_bytes() for path in skill.rglob("*.*")) for skill in (tmp_path / "new").iterdir()]
    assert [b"Take 27 days." in text for text in made] == [True] * 3


def test_it_exports(built, example, tmp_path):
    built.run("export", example, "--out", "zips")
    with zipfile.ZipFile(tmp_path / "zips/annual-leave.zip") as package:
        assert "SKILL.md" in package.namelist()
    built.run("export", example, "--target", "toolkit", "--out", "project")
    with Image.open(next((tmp_path / "project").rglob("color.png"))) as icon:
        assert icon.size == (192, 192)


def chat(built, folder, server, *options):
    model = ["--model", "small", "--base-url", server.url]
    return json.loads(built.run("chat", folder, "--message", "How many days?", "--json", *model, *options))


def test_it_chats(built, example, server):
    server.script(model_server.load("annual-leave"), "Twenty-seven.")
    reply = chat(built, example, server)
    assert (reply["answer"], [step["tool"] for step in reply["steps"]]) == ("Twenty-seven.", ["load_skill"])


@not_under_wine("Wine lacks the keep-alive socket options that Anthropic’s client sets")
def test_it_holds_anthropics_client(built, example, server):
    save_model(Preferences(), Endpoint("m", server.url, preset_id="anthropic"))
    server.script(model_server.Fail(401))
    built.run("chat", example, "--message", "How many days?", status=2)
    assert server.paths[0].startswith("/v1/messages")


@pytest.mark.filterwarnings(EXPERIMENTAL)
def test_it_serves(built, example):
    command = StdioServerParameters(command=str(built.console), args=["serve", str(example)], env=built.environment)
    assert "annual-leave" in with_client(command, lambda client: asyncio.wait_for(listed_skills(client), 120))


@needs_deno
def test_it_runs_a_script_with_a_lent_library(built, tmp_path, server, monkeypatch):
    monkeypatch.setenv("SKILL_STUDIO_CACHE", str(tmp_path / "cache"))  # A filled one would hide a missing file.
    script = "import openpyxl\nprint(openpyxl.utils.get_column_letter(27))"
    skill = write_skill(tmp_path / "skills", files={"scripts/column.py": script})
    server.script(model_server.load("leave"), model_server.run("leave", "scripts/column.py"), "Done.")
    assert chat(built, skill, server, "--allow-scripts")["steps"][-1]["result"].strip() == "AA"


def test_it_starts_its_own_engine(built, tmp_path):
    if not (model := os.environ.get("SKILL_STUDIO_TEST_MODEL")):
        pytest.skip("SKILL_STUDIO_TEST_MODEL is not set")
    asked = ["--message", "Say hello in one word.", "--json", "--model", os.path.abspath(model)]
    assert json.loads(built.run("chat", write_skill(tmp_path / "skills"), *asked))["answer"]
