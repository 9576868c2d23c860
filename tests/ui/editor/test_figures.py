import json

import pytest

from studio.evals.cases import read_cases
from studio.ui.dialogs.compare_dialog import CompareDialog, OldFiguresDialog
from studio.ui.state.session import Place
from tests.support.feedback import leave_suggestion
from tests.support.skills import write_skill

TESTS = [
    {"prompt": "How much vacation do I get?", "expected_output": "25 days", "assertions": ['The answer contains "25"']},
    {"prompt": "How long do I have to send in receipts?", "expected_output": "25 days"},
]
JOINING = "# Joining\n\n## Time off\n\nYou have {} vacation days.\n\nSend in receipts within 25 days.\n"


@pytest.fixture
def start(launch, tmp_path, monkeypatch):
    monkeypatch.setattr("studio.ui.editor.figure_watcher._PAUSE_MS", 30)

    def start(days):
        root = tmp_path / "agent"
        tests = {"evals/evals.json": json.dumps({"evals": TESTS})}
        write_skill(root, "holiday", body="# Holiday\n\nEmployees get 25 days of vacation.\n", files=tests)
        write_skill(root, "joining", description="Use when someone is new here.", body=JOINING.format(days))
        app = launch(root)
        app.open("holiday")
        return app

    return start


def retype(app, old, new):
    at = app.session.text.index(old)
    app.session.reveal(Place(span=(at, at + len(old))))
    app.workbench.write.pane.focus()
    app.type(new)


def state(app):
    holiday, joining = (draft.skill for draft in app.session.drafts)
    return joining.body.strip(), [(c.expected_output, *(e.text for e in c.expectations)) for c in read_cases(holiday)]


def test_each_side_of_a_conflict_leads_to_its_place(start):
    app = start(22)
    app.click("Show both")
    app.dialog(CompareDialog)
    assert "Joining › Time off" in app.words()
    app.click("Go there", 1)
    assert app.session.skill.name == "joining"
    assert app.editor.textCursor().selectedText() == "22 vacation days"


def test_a_conflict_that_is_dismissed_in_one_skill_can_be_shown_again_in_the_other(start):
    app = start(22)
    app.click("Dismiss")
    app.open("joining")
    assert not app.buttons("Show both")
    app.click("Show 1 finding set aside")
    app.click("Show again")
    app.wait(lambda: app.buttons("Show both"))


def test_a_changed_figure_is_offered_to_other_skills_and_tests_as_one_step(start):
    app = start(25)
    before = state(app)
    retype(app, "25", "2")
    app.sees("You changed “25 days” to “2 days”")
    app.type("8")
    app.sees("You changed “25 days” to “28 days”. 1 other place and 1 test still have the old figure.")
    assert app.front is app.window
    app.click("Change them too")
    app.wait(lambda: state(app) == (JOINING.format(28).strip(), [("28 days", "28"), ("25 days",)]))
    app.wait(lambda: not app.window.context.joint.busy)
    app.choose("undo")
    app.wait(lambda: state(app) == before)
    assert "28 days" in app.session.text


def test_a_place_can_be_left_as_it_is(start):
    app = start(25)
    retype(app, "25", "30")
    app.sees("to “30 days”")
    app.click("Show…")
    app.dialog(OldFiguresDialog)
    app.field("Places to change").setFocus()
    app.field("Places to change").setCurrentRow(0)
    app.press("Space")
    app.click("Change the ticked ones")
    app.wait(lambda: state(app) == (JOINING.format(30).strip(), [("25 days", "25"), ("25 days",)]))


def test_undoing_the_change_withdraws_the_offer(start):
    app = start(25)
    retype(app, "25", "3")
    app.sees("You changed")
    app.choose("undo")
    app.wait(lambda: "You changed" not in app.words())


def test_both_skills_of_a_conflict_are_marked_in_the_list_until_it_is_settled(start):
    app = start(22)
    rows = app.workbench.sidebar.tree.skill_rows.values()
    app.wait(lambda: [row.status for row in rows] == ["warning", "warning"])
    retype(app, "25", "22")
    app.wait(lambda: [row.status for row in rows] == ["good", "good"])


def test_a_reviewers_figure_is_followed_like_one_that_was_typed(start, tmp_path):
    app = start(25)
    leave_suggestion(tmp_path / "agent", "get «25» days", "28")
    app.window.context.comments.reload()
    app.click(app.wait(lambda: app.buttons("Accept"))[0])
    app.sees("You changed “25 days” to “28 days”. 1 other place and 1 test still have the old figure.")


def test_an_example_that_supposes_the_old_figure_is_offered_but_not_a_threshold_or_another_case(launch, tmp_path):
    example = "If they took {} weeks of new parent leave, they would return in May."
    others = "If you take over 12 weeks of parent leave, tell us. If interns took 12 weeks of parent leave, we ask."
    body = f"## New Parent Leave\n\nWe offer 12 weeks of paid leave.\n\n{example.format(12)}\n\n{others}\n"
    write_skill(tmp_path / "agent", "leave", body=body)
    app = launch(tmp_path / "agent")
    app.open("leave")
    retype(app, "12", "16")
    app.sees("to “16 weeks”. 1 other place")
    app.click("Change it too")
    app.wait(lambda: f"{example.format(16)}\n\n{others}" in app.session.text)
