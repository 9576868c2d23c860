from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTableView

from studio.passages import search_model as model
from studio.ui.passages.card import PassageCard
from tests.support.commands import command
from tests.support.releases import edit, release, write_agent


def ask(app, question):
    app.press("Alt+7")
    app.fill("Question or answer", question)


def cards(app):
    return [card.passage for card in app.visible(PassageCard)]


def test_passages_appear_as_you_type_and_a_click_opens_the_place(app):
    assert app.workbench.context.passages.index is None
    ask(app, "hotel in London")
    app.wait(lambda: cards(app) and "London" in cards(app)[0].words)
    best = cards(app)[0]
    assert ("£190" in app.words(), "|" in app.words()) == (True, False)
    app.click(app.visible(PassageCard)[0])
    assert (app.session.skill.name, app.session.path) == (best.skill, best.file)


def test_enter_selects_the_best_passage(app):
    ask(app, "days lapse")
    app.wait(lambda: cards(app) and "lapse" in cards(app)[0].words)
    assert app.buttons("Annual leave › Rules")
    app.press("Return")
    app.wait(lambda: "They lapse on 31 March" in app.editor.textCursor().selectedText())
    text = app.session.skill.text
    app.type(" in spring")
    assert (app.session.skill.text, app.field("Question or answer").text()) == (text, "days lapse in spring")


def test_what_is_typed_after_a_click_on_a_tab_is_a_question(app):
    text, bar = app.session.skill.text, app.workbench.side.tabBar()
    app.editor.setFocus()
    QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(bar.count() - 1).center())
    app.type("hotel")
    assert (app.session.skill.text, app.field("Question or answer").text()) == (text, "hotel")


def test_the_figure_that_was_asked_about_stands_out_however_it_is_written(app):
    app.session.edit_text(app.session.skill.text + "\n## Gym\n\nA <i>quokka</i> gets $1000 for 12 months.\n")
    ask(app, "quokka $1,000")
    app.sees("A &lt;i&gt;quokka&lt;/i&gt; gets <b>$1000</b> for 12 months.")


def test_the_passages_follow_edits_and_stay_text(app):
    ask(app, "quokka")
    app.sees("No passage was found")
    app.session.edit_text(app.session.skill.text + "\n## Q&A\n\nA **quokka** is <b>welcome</b>.\n")
    app.sees("“A quokka is <b>welcome</b>.”")
    assert app.buttons("Annual leave › Q&&A")


def test_an_export_is_searched_as_it_was(app, example, tmp_path, capsys):
    command(capsys, "export", example, "--out", tmp_path / "out")
    app.session.edit_text(app.session.skill.text.replace("31 March", "30 June"))
    ask(app, "lapse")
    app.sees("30 June")
    app.menu("Your skills", "An exported zip")
    app.pick(tmp_path / "out/annual-leave.zip")
    app.sees("31 March")
    app.click("Annual leave › Rules")
    assert "They lapse on 31 March" in app.field("The exported text").toPlainText()
    app.click("Close")
    app.menu("annual-leave.zip", "Your skills")
    app.sees("30 June")


def test_the_model_is_offered_and_then_used(app, search_model, tmp_path, monkeypatch):
    monkeypatch.setattr(model, "model_folder", lambda: tmp_path / "installed")
    ask(app, "Resturlaub")
    app.sees("No passage was found")
    app.click("Take it from a folder")
    app.pick(search_model)
    app.wait(lambda: cards(app) and cards(app)[0].skill == "annual-leave")
    assert not app.buttons("Download")


def test_erasing_empties_the_cache(app):
    model.vector_file().parent.mkdir(parents=True, exist_ok=True)
    model.vector_file().touch()
    app.session.erased.emit()
    app.wait(lambda: not model.vector_file().exists())


def test_a_row_of_a_table_opens_at_that_row(app):
    ask(app, "Germany")
    app.wait(lambda: cards(app) and "Germany" in cards(app)[0].cells)
    row = cards(app)[0]
    app.press("Return")
    table = app.wait(lambda: app.visible(QTableView))[0]
    at = table.currentIndex()
    assert tuple(at.siblingAtColumn(column).data() for column in range(len(row.cells))) == row.cells


def test_a_long_title_gives_way_to_the_section(app):
    skill = app.session.skill
    title = "\n# Urlaubsrichtlinie der Müller und Söhne GmbH\n\n"
    app.session.edit_text(skill.text[: skill.body_start] + title + skill.body)
    ask(app, "days lapse")
    app.wait(lambda: app.buttons("Urlaubsrichtlinie… › Rules"))


def test_an_old_figure_leads_to_the_live_release_and_an_invented_one_is_named(launch, tmp_path):
    release(root := write_agent(tmp_path / "agent"))
    edit(root / "leave/SKILL.md", "5 days", "8 days")
    app = launch(root)
    ask(app, "You may carry over 12 days.")
    app.sees("No passage gives 12 days, here or in what is live.")
    ask(app, "You may carry over 5 days.")
    app.click("Look in release 1")
    app.sees("You may carry over <b>5</b> days into the next year")
    assert "no longer" not in app.words()
    app.menu("Release 1, which is live", "Your skills")
    app.sees("You may carry over 8 days")
    app.menu("Your skills", "Release 1")
    app.sees("You may carry over <b>5</b> days into the next year")
