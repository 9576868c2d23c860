"""Settling conflicts in the window, and exporting while files change."""

import pytest

from studio.agent.models import Endpoint
from studio.ui.export.export_dialog import ExportDialog
from tests.support.model_server import load, read
from tests.support.private_files import parts_of
from tests.support.skills import tree, write_skill

RATES = "".join(f"Grade {number} gets {20 + number} days.\n" for number in range(8))


@pytest.fixture
def root(tmp_path):
    return write_skill(tmp_path / "hr", body="See [the rates](rates.md).\n", files={"rates.md": RATES}).parent


def test_a_conflict_copy_is_compared_and_chosen_and_that_can_be_undone(launch, root):
    (root / "leave/rates-LAPTOP.md").write_text(theirs := RATES.replace("23", "25"))
    before, app = tree(root), launch(root)
    app.click("Compare and choose")
    app.click("Use the copy")
    app.save()
    assert ((root / "leave/rates.md").read_text(), len(tree(root))) == (theirs, 2)
    app.choose("undo")
    app.save()
    assert tree(root) == before


def test_two_versions_of_the_instructions_are_compared_as_they_read(launch, root):
    (main := root / "leave/SKILL.md").write_text(text := main.read_text() + "\nYou get **25 days** a year.\n")
    main.with_name("SKILL-DESKTOP-4F7K2LQ.md").write_text(text.replace("25", "28"))
    app = launch(root)
    app.click("Compare and choose")
    assert "You get 28 days a year." in app.field("Differences").toPlainText()


def test_a_merge_conflict_in_the_description_is_one_error_that_a_choice_settles(launch, root):
    text = (main := root / "leave/SKILL.md").read_text()
    line = next(line for line in text.splitlines(True) if line.startswith("description"))
    theirs = "description: Use when someone asks about holiday.\n"
    main.write_text(text.replace(line, f"<<<<<<< HEAD\n{line}=======\n{theirs}>>>>>>> main\n"))
    app = launch(root)
    assert (len(app.buttons("Compare and choose")), app.buttons("Keep the whole"), app.buttons("Ship")) == (1, [], [])
    app.click("Compare and choose")
    app.click("Use the second")
    app.save()
    assert main.read_text() == text.replace(line, theirs)


def test_two_versions_of_the_workspace_file_become_one(launch, root):
    (root / "skill-studio.yaml").write_text("agent:\n  name: People\n")
    (root / "skill-studio-LAPTOP.yaml").write_text("agent:\n  name: HR\nskills:\n  leave:\n    left_out: [rates.md]\n")
    app = launch(root)
    assert app.sees("Two people changed the agent’s details")
    assert not app.buttons("Ship it anyway")
    app.click("Compare and choose")
    app.click("Only the version in use")
    app.wait(lambda: "two versions" not in app.words())
    assert (app.session.settings.agent.name, app.session.skill.choices.left_out) == ("People", {"rates.md"})
    assert not (root / "skill-studio-LAPTOP.yaml").exists()


@pytest.mark.parametrize(
    ("path", "text"),
    [("leave/rates.md", "Card 4539 1488 0343 6467"), ("skill-studio.yaml", "skills: {leave: {left_out: [rates.md]}}")],
)
def test_a_change_while_the_export_dialog_is_open_is_checked_again(launch, root, tmp_path, path, text):
    app = launch(root)
    app.choose("export")
    first = app.dialog(ExportDialog)
    first.save_in(tmp_path / "out")
    (root / path).write_text(text)
    app.click("Export 1 skill")
    assert app.sees("They have been checked again")
    assert not tree(tmp_path / "out")
    if path.endswith(".md"):
        assert not app.buttons("Export 1 skill")
    else:
        app.click("Export 1 skill")
        assert parts_of((tmp_path / "out/leave.zip").read_bytes()).keys() == {"SKILL.md"}


def test_a_hosted_chat_follows_a_choice_that_has_just_changed_on_disk(launch, root, server):
    write_skill(root, "pay", body="See [the list](list.md).\n", files={"list.md": "Morgan,91234"})
    app = launch(root)
    app.workbench.context.model.use(Endpoint("big-cloud", server.url), "")
    app.choose("show-chat")
    (root / "skill-studio.yaml").write_text("skills: {pay: {left_out: [list.md]}}")
    server.script(load("pay"), read("pay", "list.md"), "I cannot say.")
    app.fill("Message", "Pay?\n")
    app.wait(lambda: app.buttons("Ask again"))
    assert (len(server.requests), "91234" in str(server.requests)) == (3, False)
