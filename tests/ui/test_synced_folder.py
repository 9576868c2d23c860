"""A sync client brings a colleague's work, one file at a time, while the window stays in front."""

import shutil

import pytest

from studio.review.anchors import anchor_at
from studio.review.comments import Comment, Remark
from studio.review.parts import TextPart
from studio.review.storage import add_feedback, feedback_on
from studio.skill import lifecycle
from studio.skill.ledger import ledger_of
from studio.skill.record import RECORD_FILE
from studio.skill.saving import move_choices_into_record, save_skill
from studio.skill.settings import AgentDetails
from studio.skill.workspace import open_workspace
from tests.support.skills import write_skill

BODY = "# Leave\n\n## Holiday\n\nYou get 25 days a year.\n\n## Parents\n\nYou get 12 weeks of paid leave.\n"
COPY = "SKILL-LAPTOP-7Q2BEN1.md"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr("studio.ui.state.saver.SURVEY_EVERY_MS", 100)
    write_skill(root := tmp_path / "hr", "leave", body=BODY)
    write_skill(root, "travel")
    for skill in open_workspace(root).skills:
        move_choices_into_record(skill, root)
    return root


def names(app):
    return [draft.skill.folder.name for draft in app.session.drafts]


def renamed(text):
    return text.replace("name: leave", "name: absence").replace("# Leave", "# Absence")


def rewrite(app, old, new):
    app.session.edit_text(app.session.text.replace(old, new))
    app.save()


def test_skills_and_comments_arrive_while_another_skill_is_being_written(launch, root):
    app = launch(root)
    write_skill(root, "pay")
    app.wait(lambda: names(app) == ["leave", "pay", "travel"])
    anchor = anchor_at(TextPart(app.session.skill.identity), BODY, BODY.index("25"), BODY.index(" days"))
    add_feedback(ledger_of(root), [Comment(anchor, Remark("Priya", None, "Is this still right?"))])
    assert app.sees("Is this still right?")


def test_a_comment_that_comes_with_a_skill_s_identity_is_not_taken_for_another_skill_s(root):
    identity = open_workspace(root).skills[0].identity
    (root / "leave" / RECORD_FILE).rename(late := root / "late")
    workspace = open_workspace(root)
    late.rename(root / "leave" / RECORD_FILE)
    add_feedback(ledger_of(root), [Comment(anchor_at(TextPart(identity), BODY, 2, 7), Remark("Priya", None, "Why?"))])
    assert len(feedback_on(workspace).comments) == 1


def test_nothing_is_read_again_while_only_the_open_skill_changes(launch, root, monkeypatch):
    app, reads = launch(root), []
    saver = app.window.context.saver
    app.qtbot.wait(400)
    monkeypatch.setattr(saver, "rescan", lambda: reads.append(True))
    rewrite(app, "25", "26")
    app.qtbot.wait(400)
    assert not reads
    write_skill(root, "pay")
    app.wait(lambda: reads)


def test_an_export_has_the_skill_that_came_a_moment_ago(launch, example):
    app = launch(example)
    write_skill(example, "pay")
    app.choose("export")
    app.wait(lambda: app.buttons("Export 4 skills"))


@pytest.mark.parametrize(
    "order",
    [
        ["+SKILL.md", f"+{RECORD_FILE}", "-SKILL.md", f"-{RECORD_FILE}"],
        [f"+{RECORD_FILE}", "+SKILL.md", f"-{RECORD_FILE}", "-SKILL.md"],
        ["-SKILL.md", "+SKILL.md", f"+{RECORD_FILE}", f"-{RECORD_FILE}"],
    ],
)
def test_a_skill_that_a_colleague_renames_stays_open(launch, root, order):
    app, old, new = launch(root), root / "leave", root / "absence"
    sent = {"SKILL.md": renamed((old / "SKILL.md").read_text()), RECORD_FILE: (old / RECORD_FILE).read_text()}
    new.mkdir()
    for step in order:
        (new / step[1:]).write_text(sent[step[1:]]) if step[0] == "+" else (old / step[1:]).unlink()
        app.qtbot.wait(250)
    app.wait(lambda: sorted(names(app)) == ["absence", "travel"])
    assert (app.session.skill.name, app.session.at_agent) == ("absence", False)


def test_what_is_typed_as_a_rename_arrives_goes_to_the_renamed_skill(launch, root):
    app = launch(root)
    app.session.edit_text(app.session.text.replace("25", "28"))
    main = (root / "leave").rename(root / "absence") / "SKILL.md"
    main.write_text(theirs := renamed(main.read_text()))
    app.click("Compare and choose")
    app.click("Keep both")
    app.wait(lambda: main.read_text() == theirs.replace("25", "28"))
    assert (sorted(names(app)), (root / "leave").exists()) == (["absence", "travel"], False)


def test_typing_does_not_go_into_the_next_skill_when_the_open_one_is_deleted(launch, root):
    app = launch(root)
    app.agent_tab("About the agent")
    app.open("leave")
    shutil.rmtree(root / "leave")
    assert app.sees("“Leave” has been deleted, merged or moved")
    assert (names(app), app.session.at_agent) == (["travel"], True)
    assert app.sees("1 skill, not uploaded yet")


@pytest.mark.parametrize("loser", ["mine", "theirs"])
def test_both_peoples_changes_are_kept_whichever_became_the_copy(launch, root, loser):
    app, main = launch(root), root / "leave/SKILL.md"
    rewrite(app, "a year", "each year")
    theirs = main.read_text().replace("25 days", "28 days").replace("description: ", "description: For staff. ")
    app.window.context.saver.record(app.session.draft, "before", "")
    app.settle()
    rewrite(app, "12 weeks", "16 weeks")
    if loser == "mine":
        shutil.copy(main, main.with_name(COPY))
    (main if loser == "mine" else main.with_name(COPY)).write_text(theirs)
    assert app.sees("Two people changed these instructions at once")
    assert "seem to be for the same thing" not in app.words()
    app.click("Compare and choose")
    shown = app.wait(lambda: app.buttons("Keep both") and app.field("Differences").toPlainText())
    own, other = (shown.partition(f"Changed in {name}")[2].partition("Changed in")[0] for name in ("your", "the other"))
    assert ("+\tYou get 16 weeks" in own, "+\tYou get 28 days" in other) == (True, True)
    app.click("Keep both")
    app.wait(lambda: not main.with_name(COPY).exists())
    assert main.read_text() == theirs.replace("12 weeks", "16 weeks")


def test_an_edit_that_a_colleague_may_have_undone_waits_for_a_choice(launch, root):
    app, main = launch(root), root / "leave/SKILL.md"
    theirs = main.read_text().replace("description: ", "description: For staff. ")
    rewrite(app, "25 days", "30 days")
    app.window.context.saver.record(app.session.draft, "before", "")
    app.settle()
    rewrite(app, "12 weeks", "16 weeks")
    main.with_name(COPY).write_text(theirs)
    app.click("Compare and choose")
    assert app.wait(lambda: app.sees("Choose a wording for 1 passage"))
    app.click("As in the other version")
    app.click("Keep both")
    app.wait(lambda: main.read_text() == theirs.replace("12 weeks", "16 weeks"))


def test_words_that_both_changed_wait_for_a_choice(launch, root):
    app, main = launch(root), root / "leave/SKILL.md"
    theirs = main.read_text().replace("25 days", "28 days")
    rewrite(app, "25 days", "30 days")
    rewrite(app, "12 weeks", "16 weeks")
    main.with_name(COPY).write_text(theirs)
    app.click("Compare and choose")
    app.click("Keep both")
    assert app.sees("First choose a wording for 1 passage")
    app.click("As in the other version")
    app.click("Keep both")
    app.wait(lambda: main.read_text() == theirs.replace("12 weeks", "16 weeks"))


@pytest.mark.parametrize("types_on", [False, True])
def test_what_was_saved_before_a_rename_arrived_joins_the_renamed_skill(launch, root, tmp_path, types_on):
    app, colleague = launch(root), shutil.copytree(root, tmp_path / "colleague")
    skill = open_workspace(colleague).skills[0]
    save_skill(skill, lifecycle.renamed(skill.with_text(skill.text.replace("12", "16")), "absence"), colleague)
    rewrite(app, "25", "27" if types_on else "28")
    shutil.copytree(colleague / "absence", root / "absence")
    (root / "leave" / RECORD_FILE).unlink()
    assert app.sees("One person renamed “Leave” to “Absence”")
    rewrite(app, "27", "28")
    app.click("Bring them in")
    app.wait(lambda: sorted(names(app)) == ["absence", "travel"])
    app.open("absence")
    for step in ("Compare and choose", "Keep both"):
        app.click(step)
    app.wait(lambda: open_workspace(root).skills[0].body == BODY.replace("25", "28").replace("12", "16"))
    app.wait(lambda: (sorted(names(app)), app.session.skill.files) == (["absence", "travel"], ()))
    assert app.session.skill.name == "absence"


def test_both_peoples_words_about_the_agent_are_kept(launch, root):
    (root / "skill-studio.yaml").write_text("agent:\n  name: People\n  description: For staff.\n  id: one\n")
    (root / "skill-studio-LAPTOP.yaml").write_text("agent:\n  name: HR\n  starters: ['Who?', 'When?']\n  id: two\n")
    app = launch(root)
    app.agent_tab("Overview")
    assert app.sees("1 thing to settle")
    assert app.words().count("Two people changed the agent’s details") == 1
    app.click("Go to the first")
    for step in ("Compare and choose", "As in the other version", "Keep both"):
        app.click(step)
    app.wait(lambda: app.session.settings.agent == AgentDetails("HR", "For staff.", "", ("Who?", "When?"), id="one"))
    assert not (root / "skill-studio-LAPTOP.yaml").exists()
