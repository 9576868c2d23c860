"""Things done in an order, or at a speed, that nobody planned for."""

import gc
import threading
import time
import weakref

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialog, QTableView

from studio.skill.lifecycle import renamed
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.session import Place
from tests.support.skills import tree, write_skill

TABLE = "references/allowances.csv"


def start_editing_a_cell(app):
    app.open(path=TABLE)
    app.visible(QTableView)[0].setFocus()
    app.type("Nation")


def test_a_half_typed_cell_goes_into_its_own_file_when_another_is_opened(app):
    instructions = app.session.skill.text
    start_editing_a_cell(app)
    app.session.reveal(Place())
    app.save()
    assert app.session.skill.text == instructions
    assert app.session.skill.text_of(TABLE).startswith("Nation,")


def test_a_half_typed_cell_is_saved_on_closing(app, example):
    start_editing_a_cell(app)
    app.choose("close")
    assert (example / "annual-leave" / TABLE).read_text().startswith("Nation,")


def test_replacing_in_a_table_replaces_in_the_table(app):
    instructions, table = app.session.skill.text, app.session.skill.text_of(TABLE)
    app.press("Ctrl+F")
    app.fill("Find", "Country")
    app.fill("Replace with", "Nation")
    app.open(path=TABLE)
    app.click("Replace all")
    assert (app.session.skill.text, app.session.text) == (instructions, table.replace("Country", "Nation"))
    app.open()
    assert app.field("Name")


def test_replacing_never_writes_over_a_picture(app, example):
    app.session.edit(app.session.skill.with_files({"a.png": b"\x89PNG\x00"}))
    app.save()
    before = tree(example)
    app.press("Ctrl+F")
    app.fill("Find", "days")
    app.open(path="a.png")
    app.click("Replace all")
    app.save()
    assert tree(example) == before


def test_asking_twice_in_a_hurry_does_it_once(app):
    for _ in range(2):
        app.window.commands["export"].trigger()
    app.settle()
    assert len([dialog for dialog in app.window.findChildren(QDialog) if dialog.isVisible()]) == 1


def test_a_job_that_outlasts_its_workspace_reports_nothing(app):
    go, ended, reported = threading.Event(), threading.Event(), []
    run_with_progress(app.workbench, "Slow", lambda progress: (go.wait(5), ended.set()), reported.append)
    app.window.commands["close"].trigger()
    go.set()
    app.wait(ended.is_set)
    app.settle()
    assert not reported


def test_the_history_of_one_skill_is_never_offered_for_another(app):
    app.type("Mine. ")
    app.choose("show-history")
    app.wait(lambda: app.buttons("Restore this version"))
    app.session.open(app.session.drafts[1])
    assert not app.buttons("Restore this version")


def test_a_restore_and_a_rename_before_it_are_both_undone(app, example):
    before = tree(example)
    app.type("Mine. ")
    app.fill("Name", "holiday\n")
    app.choose("show-history")
    app.wait(lambda: app.field("Versions").count() > 1)
    app.click("Restore this version")
    assert (app.session.skill.name, "Mine." in app.session.skill.text) == ("holiday", False)
    for _ in range(3):
        app.choose("undo")
    app.save()
    assert tree(example) == before


@pytest.mark.parametrize("pages", [(), ("show-history", "show-agent", "show-chat", "find")])
def test_a_closed_workspace_is_let_go(app, pages):
    for page in pages:
        app.choose(page)
    app.type("x")
    draft = weakref.ref(app.session.current)
    app.choose("close")

    def gone():
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        return not draft()

    assert app.wait(gone, seconds=10)
    app.choose("theme-dark")


def test_a_file_can_take_the_name_of_its_own_folder_and_give_it_back(app, example):
    before = tree(example)
    assert not app.window.commands["move-file"].isEnabled()
    app.open(path=TABLE)
    app.choose("move-file")
    app.type("references\n")
    app.save()
    assert (example / "annual-leave/references").is_file()
    app.choose("undo")
    app.save()
    assert tree(example) == before


def test_a_rename_that_is_undone_while_it_is_saved_makes_no_second_skill(app, example, monkeypatch):
    saver, go = app.workbench.context.saver, threading.Event()
    monkeypatch.setattr(app.session.history, "follow_rename", lambda old, new: go.wait(5))
    app.fill("Name", "holiday\n")
    app.wait((example / "holiday").exists)
    app.session.undo()
    write_skill(example, "sick-leave")
    saver.rescan()
    app.wait(lambda: len(app.session.drafts) > 3)
    go.set()
    assert "holiday" not in [draft.skill.name for draft in app.session.drafts]


def test_pasting_a_picture_says_what_to_do_and_keeps_the_selection(app):
    before = app.editor.text
    QApplication.clipboard().setImage(QImage(4, 4, QImage.Format.Format_RGB32))
    app.press("Ctrl+A", "Ctrl+V")
    QApplication.clipboard().clear()
    assert (app.editor.text, app.sees("Save it as a file")) == (before, True)


def test_bold_can_be_switched_off_after_a_space(app):
    app.write("")
    app.type("So: ")
    app.press("Ctrl+B")
    app.type("Note this ")
    app.press("Ctrl+B")
    app.type("well")
    assert app.editor.text == "So: **Note this** well\n"


def test_typing_in_a_file_while_its_folder_is_being_renamed(app, example, monkeypatch):
    monkeypatch.setattr(app.session.history, "follow_rename", lambda old, new: time.sleep(0.2))
    app.open(path="scripts/pro_rata.py")
    app.session.edit(renamed(app.session.skill, "holiday"))
    app.wait((example / "holiday").exists)
    app.type("# Mine ")
    app.save()
    assert (example / "holiday/scripts/pro_rata.py").read_text().startswith("# Mine ")
