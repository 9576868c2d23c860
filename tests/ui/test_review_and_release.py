"""The real handbook from import to its second release, with a reviewer in LibreOffice: in the window and by command."""

import json
import re
import zipfile
from collections import Counter

import pypdfium2
import pytest
from PySide6.QtWidgets import QMessageBox

from studio.agent.models import Endpoint
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.libreoffice import WriterReviewer
from tests.support.model_server import load
from tests.support.reviewer import needs_libreoffice

pytestmark = needs_libreoffice
QUESTION = "Does parental leave count towards this?"
AT_THE_HOST = (
    "Replace time-off. Remove hiring (renamed to recruiting) and onboarding. Add recruiting (renamed from hiring). "
    "The other 3 skills stay as they are."
)
CHANGE_NOTE = """
Figures
- Vacation and Sick Leave: 5 days, now 10 (Time off)

Recruiting
- Renamed from hiring to recruiting

Onboarding
- This skill is removed
"""


@pytest.fixture
def handbook(shared):
    return sorted((shared / "real/handbook").glob("*.*x"))


@pytest.fixture
def reviewed(tmp_path_factory):
    def reviewed(copy):
        dana = WriterReviewer(copy, tmp_path_factory.getbasetemp() / "libreoffice", "Dana Legal")
        dana.type("Clef offers «12» weeks of paid leave", "16")
        dana.type("up to «three» consecutive days", "five", tracked=False)
        dana.comment("«After every 5 years» of working", QUESTION)
        return dana.save()

    return reviewed


def shipped(folder):
    """Each zip's files, by its name."""
    found = {}
    for path in folder.glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            found[path.stem] = {name: archive.read(name) for name in archive.namelist()}
    return found


def figures(text):
    return Counter(re.findall(r"\d+", text))


def click_exactly(app, text):
    app.click(app.wait(lambda: [button for button in app.buttons(text) if button.text() == text])[0])


def export(app, button, folder):
    app.click(button)
    app.save_in(folder)
    before = app.words()
    app.click("Export ")
    app.sees("What to do next")
    return before


def test_in_the_window(launch, handbook, reviewed, server, tmp_path):
    app = launch()
    app.drop(*handbook)
    app.click("Create 6 skills")
    app.sees("6 skills, not uploaded yet")
    app.agent_tab("About the agent")
    app.fill("How it should behave", "Never give legal advice.")
    app.click("Name the skills")
    app.save()
    root, out = app.session.root, tmp_path / "out"
    policy = root / "time-off/SKILL.md"

    for button, name in {"Save as PDF": "copy.pdf", "Save the Word copy": "copy.docx"}.items():
        app.click("Send for review")
        app.click(button)
        app.pick(tmp_path / name)
        app.dialog(QMessageBox)
        app.click("Close")
    with pypdfium2.PdfDocument(tmp_path / "copy.pdf") as pdf:
        printed = " ".join(page.get_textpage().get_text_bounded() for page in pdf)
    written = " ".join(skill.body for skill in open_workspace(root).skills)
    assert not figures(re.sub(r"\]\(.*?\)", "", written)) - figures(printed)
    assert all(heading in printed for heading in re.findall(r"^#+ ([\w ]{1,30})$", written, re.MULTILINE))

    was = policy.read_bytes()
    app.drop(reviewed(tmp_path / "copy.docx"))
    app.sees("2 new suggestions and 1 new comment from Dana Legal")
    assert policy.read_bytes() == was
    app.click("Show the first")
    click_exactly(app, "Accept")
    app.wait(lambda: len(app.window.context.comments.open) == 2)
    click_exactly(app, "Reject")
    app.save()
    assert policy.read_bytes() == was.replace(b"offers 12 weeks", b"offers 16 weeks")

    app.session.open_agent("overview")
    app.sees("1 comment is waiting for you")
    app.choose("approve")
    app.click("The text as it is now")
    app.fill("Approved by", "Legal\n")
    app.sees("Approved, and ready to export")

    app.click("Export…")
    assert app.buttons("Still open: 1 comment")
    app.click("Cancel")
    assert "Not approved" not in export(app, "Export…", out)
    app.click("I have uploaded it")
    app.sees("Recorded as release 1")
    app.click("Close")
    app.sees("Everything is uploaded")
    first = shipped(out)
    assert "Never give legal advice." in (out / "skill-studio-agent-details.txt").read_text("utf-8")
    assert not [
        data for files in first.values() for data in files.values() if b"Dana" in data or b"towards this" in data
    ]

    app.open("time-off")
    app.editor.select(at := app.editor.text.index("5 days of sick leave"), at + 1)
    app.type("10")
    app.open("hiring")
    app.choose("rename")
    app.type("Recruiting\n")
    app.save()
    app.open("onboarding")
    app.choose("delete")
    app.click("Delete")
    app.session.open_agent("overview")
    app.sees("Replace Time off. Add Recruiting. Remove Hiring (its old name) and Onboarding. The other 3 stay")
    app.sees("changed since they were listed in the agent’s instructions")
    assert "Not approved as now written: Recruiting and Time off." in export(app, "Export…", out)
    for words in (AT_THE_HOST, "Remove hiring and onboarding", "Replace time-off", "Add recruiting"):
        app.sees(words)
    assert (out / "skill-studio-change-note.txt").read_text("utf-8").endswith(CHANGE_NOTE)
    app.click("I have uploaded it")
    app.sees("Recorded as release 2")
    app.click("Close")
    app.sees("Uploaded, but not all approved")

    app.agent_tab("Releases")
    app.sees("Release 2 · live")
    app.field("Releases and approvals").setCurrentRow(1)
    export(app, "Export it again", tmp_path / "again")
    app.sees("Replace time-off. Remove recruiting (renamed to hiring). Add hiring (renamed from recruiting) and onboa")
    assert shipped(tmp_path / "again") == first
    app.click("Close")
    server.script(load("time-off"), "No more than 5 days of sick leave.")
    app.window.context.model.use(Endpoint("scripted", server.url), "")
    app.click("Ask it in the chat")
    app.fill("Message", "How much sick leave can I build up?\n")
    app.sees("“Employees also accrue 1 hour of sick leave")
    app.sees("From release 1, of ")
    assert "cannot accrue more than 5 days of sick leave" in json.dumps(server.requests, default=str)


def test_by_command(capsys, handbook, reviewed, tmp_path):
    def run(*arguments):
        ran = command(capsys, *arguments)
        assert ran.status == 0, ran.err
        return ran

    def standing():
        skills = json.loads(run("status", root, "--json").out)["skills"]
        return {skill["name"]: (skill["upload"], skill["approved"]) for skill in skills}

    run("import", *handbook, "--split", "--into", root := tmp_path / "hr")
    policy, out = root / "time-off/SKILL.md", tmp_path / "out"
    run("review", root, "--out", copy := tmp_path / "copy.docx")
    was = policy.read_bytes()
    assert "Accepted 2 changes" in run("review", root, "--from", reviewed(copy), "--accept-changes").out
    now = was.replace(b"offers 12 weeks", b"offers 16 weeks").replace(b"three consecutive", b"five consecutive")
    assert policy.read_bytes() == now
    run("approve", root, "--by", "Legal")
    assert QUESTION in run("export", root, "--out", out).err
    run("release", root)
    first, live = shipped(out), standing()
    assert list(live.values()) == [("same", True)] * 6

    policy.write_bytes(now.replace(b"5 days of sick leave", b"10 days of sick leave"))
    hiring = (root / "hiring").rename(root / "recruiting") / "SKILL.md"
    hiring.write_bytes(
        hiring.read_bytes().replace(b"name: hiring", b"name: recruiting").replace(b"# Hiring\n", b"# Recruiting\n")
    )
    (root / "onboarding").rename(tmp_path / "withdrawn")
    changes = {name: upload for name, (upload, _) in standing().items() if upload != "same"}
    assert changes == {"time-off": "replace", "recruiting": "new", "hiring": "remove", "onboarding": "remove"}
    ran = run("export", root, "--out", out)
    assert AT_THE_HOST in " ".join(ran.out.split())
    assert "Not approved as now written: Recruiting and Time off." in ran.err
    assert (out / "skill-studio-change-note.txt").read_text("utf-8").endswith(CHANGE_NOTE)
    run("release", root)
    run("export", root, "--out", tmp_path / "again", "--release", "1")
    assert shipped(tmp_path / "again") == first
