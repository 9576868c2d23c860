"""A changed document is taken in by the keyboard alone."""

import pytest
from PySide6.QtWidgets import QApplication

from studio.cli import run
from studio.ui.dialogs.compare_dialog import OldFiguresDialog
from studio.ui.importer.update_dialog import UpdateDialog
from tests.support.skills import skill_text

RULES = "# Rules\n\n## Learning\n\nThe learning budget is $4,000 a year.\n\n## Travel\n\nTrains only.\n"


def rewrite(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def source(tmp_path):
    (source := tmp_path / "Rules.md").write_text(RULES)
    assert run(["import", str(source), "--into", str(tmp_path / "skills")]) == 0
    (tmp_path / "skills/joining").mkdir()
    (tmp_path / "skills/joining/SKILL.md").write_text(skill_text("joining", body="Your learning budget is $4,000."))
    return source


def focused():
    widget = QApplication.focusWidget()
    return widget.accessibleName() or widget.text()


def start_update(launch, source):
    app = launch(source.parent / "skills")
    app.choose("agent-page")
    app.sees("Your skills are behind Rules.md")
    app.press("Tab", "Tab", "Return")
    app.dialog(UpdateDialog)
    app.wait(lambda: app.field("What changed in the document").toPlainText())
    return app


def body(app, name):
    return app.session.draft_named(name).skill.body


def test_an_update_offers_the_places_that_still_have_its_old_figure(launch, source):
    rewrite(source, "4,000", "4,500")
    app = start_update(launch, source)
    app.press("Return")
    app.dialog(OldFiguresDialog)
    assert "$4,000, now $4,500" in app.field("Places to change").item(0).text()
    app.press("Return")
    app.wait(lambda: "$4,500" in body(app, "joining"))


def test_an_update_from_the_overview_ends_at_its_headline_and_can_be_undone_there(launch, source):
    rewrite(source, "Trains", "Buses")
    app = start_update(launch, source)
    assert not app.field("Changes").isTabVisible(1)  # It would say the same as the first.
    app.press("Return")
    app.sees("2 skills, not uploaded yet")
    app.settle()
    assert focused() == "2 skills, not uploaded yet"
    assert "Buses" in body(app, "rules")
    app.choose("undo")
    app.sees("Your skills are behind Rules.md")
    assert "Trains" in body(app, "rules")


def test_tab_goes_from_a_clash_to_the_changes_beside_it(launch, source):
    rewrite(source, "Trains", "Buses")
    rewrite(source.parent / "skills/rules/SKILL.md", "Trains only", "Taxis only")
    app = start_update(launch, source)
    assert focused() == "Keep mine"
    app.press("Tab")
    assert QApplication.focusWidget() is app.field("Changes").tabBar()
    app.press("Escape")


def test_f6_reaches_a_notice_and_its_answer_returns_to_the_text(launch, source):
    rewrite(source, "Trains", "Buses")
    app = launch(source.parent / "skills")
    app.choose("show-write")
    app.sees("Rules.md has changed")
    text = QApplication.focusWidget()
    app.press("F6", "F6")
    assert focused() == "See what changed…"
    app.press("Tab", "Return")
    assert "Rules.md has changed" not in app.words()
    assert QApplication.focusWidget() is text


def test_changed_rows_are_shown_without_the_marks_of_their_file(launch, tmp_path):
    rows = "".join(f'Town {number},"March 1, 2027",{number + 100}\n' for number in range(400))
    (source := tmp_path / "Rates.csv").write_text(f"Town,From,Rate\n{rows}")
    assert run(["import", str(source), "--into", str(tmp_path / "skills")]) == 0
    rewrite(source, ",107", ",999")
    app = launch(tmp_path / "skills")
    app.choose("update-from-source")
    app.wait(lambda: "Town 7 · March 1, 2027 · 999" in app.field("What changed in the document").toPlainText())
    app.press("Escape")
