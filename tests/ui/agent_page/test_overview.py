import json
import shutil
from datetime import date

from PySide6.QtCore import Qt

from studio.agent.models import Endpoint
from studio.cli import run
from studio.review.anchors import anchor_at
from studio.review.comments import Comment, Remark
from studio.review.parts import TextPart
from studio.review.storage import add_feedback
from studio.skill.ledger import identified_skills, ledger_of
from studio.skill.workspace import open_workspace
from tests.support.evals import always, by_shared_words, write_tests
from tests.support.skills import tree, write_skill

UPLOADED, APPROVED, PICKED, ANSWERS, DUE = range(1, 6)


def test_several_skills_open_here_and_nothing_is_written(agent, launch):
    before = tree(agent.root, records=True)
    app = agent.open()
    app.sees("3 skills, not uploaded yet")
    assert [cell.text for cell in agent.page.table.cells.rows[0]()] == [
        *("Leave", "Not yet", "Not yet", "Add questions", "Add a test", "Not set")
    ]
    assert tree(agent.root, records=True) == before
    assert not (agent.root / ".skill-studio").exists()
    assert not launch(agent.root / "pay", stay=True).session.at_agent


def test_the_headline_follows_an_export_its_upload_and_later_changes(agent):
    agent.export()
    app = agent.open()
    app.sees("Is it uploaded?")
    app.click("I have uploaded it")
    app.type("First\n")
    app.sees("Everything is uploaded")
    assert agent.column(UPLOADED) == ["Up to date"] * 3

    agent.rewrite("leave", "5 days", "10 days")
    shutil.rmtree(agent.root / "travel")
    app.window.context.saver.rescan()
    app.sees("2 skills have changed since you uploaded")
    app.sees("Replace Leave. Remove Travel. The other one stays as it is.")
    assert agent.column(UPLOADED) == ["Changed since", "Up to date"]
    app.wait(lambda: [row.status for row in app.workbench.sidebar.tree.skill_rows.values()] == ["changed", "good"])
    app.click("See what changed")
    shown = app.field("Differences").toPlainText()
    assert shown.startswith("Figures\nCarry-over: 5 days, now 10 (Leave)")
    assert "You may carry over 10 days." in shown
    assert "Travel\nThis skill is removed" in shown


def test_an_export_that_was_never_uploaded_says_when_it_is_behind_and_gives_way_to_a_review(agent):
    agent.export()
    agent.rewrite("leave", "5 days", "10 days")
    app = agent.open()
    app.sees("That export is not what your skills say now.")
    agent.run("review", "--out", agent.root.parent / "Copy.docx")
    app.window.context.releases.refresh()
    app.sees("Sent for review on")


def test_an_error_comes_first_and_leads_to_its_place(agent):
    agent.rewrite("pay", "Wages. Use when asked about pay.", '""')
    app = agent.open()
    app.sees("1 thing to settle before you export")
    app.sees("Pay has 1 thing to fix")
    app.click("Open")
    assert (app.session.at_agent, app.session.skill.name) == (False, "pay")
    assert app.workbench.write.form.description.hasFocus()


def test_figures_sources_and_comments_are_to_do(agent, tmp_path):
    source = tmp_path / "Rules.md"
    source.write_text("# Rules\n\n## Carry-over\n\nYou may carry over 8 days.\n")
    assert run(["import", str(source), "--into", str(agent.root)]) == 0
    source.write_text("# Rules\n\nNone.\n")
    workspace = open_workspace(agent.root)
    (pay,) = identified_skills(workspace, [skill for skill in workspace.skills if skill.name == "pay"])
    anchor = anchor_at(TextPart(pay.identity), pay.body, 7, 14)
    add_feedback(ledger_of(agent.root), [Comment(anchor, Remark("<b>Legal", None, "Which day?"))])
    app = agent.open()
    for words in ("Two skills give different figures", "Rules.md has changed", "<b>Legal left 1 comment"):
        app.sees(words)
    app.sees("1 comment is waiting for you")
    app.click("Show both")
    app.sees("These figures disagree")
    app.click("Close")
    app.click("Update…")
    app.click("Cancel")
    app.choose("agent-page")
    app.click("Open")
    assert (app.session.at_agent, app.session.skill.name) == (False, "pay")


def test_a_failing_test_is_shown_and_leads_to_the_tests(agent, server):
    questions = [{"query": query, "should_trigger": True} for query in ("About leave and holiday?", "Trips fares?")]
    (agent.root / "leave/evals").mkdir()
    (agent.root / "leave/evals/eval_queries.json").write_text(json.dumps(questions))
    always(server, by_shared_words)
    app = agent.open()
    app.window.context.model.use(Endpoint("small", server.url), "")
    assert agent.column(PICKED)[0] == "Not run yet"
    agent.click_cell(0, PICKED)
    app.click("Run")
    app.sees("1 of 2")
    app.choose("agent-page")
    app.sees("Leave was picked wrongly for 1 of 2 questions")
    assert agent.column(PICKED)[0] == "1 of 2"
    agent.click_cell(1, ANSWERS)
    assert app.session.skill.name == "pay"
    assert app.buttons("Add a test")


def test_a_wrong_live_answer_is_to_do_until_the_next_release(agent, tmp_path):
    question = "How many days may I carry over?"
    write_tests(agent.root / "leave", cases=[{"prompt": question, "expected_output": "5 days"}])
    (tmp_path / "results.csv").write_text(f"question,actualResponse\n{question},8 days\n")
    assert run(["questions", str(agent.root), "--from", str(tmp_path / "results.csv")]) == 1
    agent.export()
    app = agent.open()
    app.sees("The live agent answered 1 question wrongly")
    app.click("See the answers")
    app.sees("It says 8 days, not 5 days")
    agent.run("release")
    app.session.open_agent("overview")
    app.wait(lambda: not agent.page.todo.items)


def test_still_right_moves_the_date_on_and_can_be_undone(agent):
    write_skill(agent.root, "office", body="Be tidy.\n", more="metadata:\n  review-by: 2020-03-31\n")
    agent.run("approve", "--by", "Legal")
    before, app = tree(agent.root), agent.open()
    app.sees("Office was to be looked at again by 31 March 2020")
    table = agent.page.table
    table.setFocus()
    app.press("Ctrl+Home", "Down", "End")
    assert table.currentIndex().data(Qt.ItemDataRole.AccessibleTextRole) == "Office, Look again by: Still right"
    app.press("Return")
    app.save()
    agent.settle()
    assert f"{date.today().year + 1}-{date.today():%m}" in (agent.root / "office/SKILL.md").read_text()
    assert not agent.page.todo.items
    assert agent.column(APPROVED)[1].startswith("Legal, ")
    app.click("Undo")
    app.sees("Office was to be looked at again")
    app.save()
    assert tree(agent.root) == before


def test_an_approval_is_of_the_ticked_skills_and_lapses_with_a_change(agent):
    app = agent.open()
    agent.click_cell(0, APPROVED)
    app.sees("not a signature")
    app.click("Record it")
    app.sees("Say who approved it.")
    app.fill("Approved by", "Legal\n")
    app.wait(lambda: [text[:5] for text in agent.column(APPROVED)] == ["Legal", "Not y", "Not y"])
    agent.rewrite("leave", "**5 days**", "_5 days_")
    app.window.context.saver.rescan()
    app.wait(lambda: agent.column(APPROVED)[0] == "Changed since")
    agent.click_cell(0, APPROVED)
    shown = app.field("Differences").toPlainText()
    assert "formatted differently" in shown
    assert set(shown).isdisjoint("*_#")


def test_after_edits_the_author_says_whether_the_sent_copy_was_approved(agent):
    agent.run("review", "--out", agent.root.parent / "Copy.docx")
    agent.rewrite("leave", "5 days", "10 days")
    app = agent.open()
    app.sees("Sent for review on")
    app.click("Record an approval")
    app.fill("Approved by", "Legal\n")
    app.sees("Choose which text they approved.")
    app.click("The text as it is now")
    app.buttons("The text as it is now")[0].setFocus()
    app.press("Up")
    app.click("Record it")
    app.wait(lambda: [text[:5] for text in agent.column(APPROVED)] == ["Chang", "Legal", "Legal"])
    app.sees("Leave is not approved as now written.")
    agent.click_cell(0, APPROVED)
    assert "5 days, now 10" in app.field("Differences").toPlainText()


def test_a_damaged_record_is_named_and_a_later_one_is_refused(agent):
    agent.run("approve", "--by", "Legal")
    (record,) = (agent.root / ".skill-studio/approvals").iterdir()
    record.write_text("{")
    app = agent.open()
    app.sees("A record cannot be read")
    record.write_text('{"format": 99}')
    app.window.context.releases.refresh()
    app.sees("newer Skill Studio")


def test_a_new_approval_leaves_what_is_unchanged_to_whoever_approved_it(agent):
    agent.run("approve", "--by", "Legal")
    agent.rewrite("leave", "5 days", "10 days")
    app = agent.open()
    app.choose("approve")
    app.fill("Approved by", "Priya\n")
    app.wait(lambda: [text[:5] for text in agent.column(APPROVED)] == ["Priya", "Legal", "Legal"])


def test_a_colleagues_edit_and_approval_show_while_the_window_stays_in_front(agent, monkeypatch):
    monkeypatch.setattr("studio.ui.state.saver.SURVEY_EVERY_MS", 150)
    app = agent.open()
    app.sees("3 skills, not uploaded yet")
    agent.run("approve", "--by", "Legal")
    app.wait(lambda: [text[:5] for text in agent.column(APPROVED)] == ["Legal"] * 3)
    agent.rewrite("leave", "5 days", "10 days")
    app.wait(lambda: agent.column(APPROVED)[0] == "Changed since")
    agent.run("approve", "--by", "Priya")
    app.wait(lambda: agent.column(APPROVED)[0].startswith("Priya"))


def test_the_focus_shows_inside_a_main_button(agent):
    app = agent.open()
    app.sees("3 skills, not uploaded yet")
    button = next(each for each in app.buttons("Export") if each.property("role") == "primary")
    inside = button.rect().adjusted(6, 4, -6, -4)
    button.clearFocus()
    without = button.grab(inside).toImage()
    button.setFocus()
    app.wait(lambda: button.grab(inside).toImage() != without)
