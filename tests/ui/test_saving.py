import errno
import os
import shutil
import sys

import pytest
from PySide6.QtWidgets import QMessageBox

from studio.skill.history import History
from studio.ui.app import survive
from tests.benchmarks.kills import kill_once
from tests.support.skills import noise, tree, write_skill


def on_disk(example):
    return (example / "annual-leave/SKILL.md").read_text(encoding="utf-8")


def change_outside(example, old, new):
    (example / "annual-leave/SKILL.md").write_text(on_disk(example).replace(old, new), encoding="utf-8")


def kept_texts(app):
    history = app.session.history
    return [history.restored(version, app.session.skill).text for version in history.versions(app.session.skill.folder)]


@pytest.fixture
def failing_disk(monkeypatch):
    """Makes the rename at the end of a save fail, as a full disk or another program's lock would."""
    real_replace, failure = os.replace, []

    def replace(source, goal):
        if failure and str(goal).endswith("SKILL.md"):
            raise OSError(failure[0], os.strerror(failure[0]))
        real_replace(source, goal)

    monkeypatch.setattr(os, "replace", replace)
    return failure


def test_typing_is_saved_without_being_asked(app, example):
    app.type("First. ")
    assert app.sees("Saving…")
    app.wait(lambda: "## First. Steps" in on_disk(example))
    assert app.sees("Saved\n")


def test_an_outside_change_is_taken_in_when_nothing_was_edited(app, example):
    change_outside(example, "5 days", "10 days")
    app.wait(lambda: "10 days" in app.editor.toPlainText())
    write_skill(example, "sick-leave")
    shutil.rmtree(example / "travel-expenses")
    app.workbench.context.saver.rescan()
    app.wait(lambda: [d.skill.name for d in app.session.drafts] == ["annual-leave", "parental-leave", "sick-leave"])


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "Mine."), ("Use the other version", "10 days")])
def test_a_clash_is_compared_and_both_versions_are_kept(app, example, choice, kept):
    app.type("Mine. ")
    change_outside(example, "5 days", "10 days")
    app.click("Compare and choose")
    assert "Mine." not in on_disk(example)
    assert all(words in app.field("Differences").toPlainText() for words in ("Mine.", "10 days"))
    app.click(choice)
    app.save()
    assert [words for words in ("Mine.", "10 days") if words in on_disk(example)] == [kept]
    assert app.session.skill.text == on_disk(example)
    assert all(any(words in text for text in kept_texts(app)) for words in ("Mine.", "10 days"))


def test_a_second_copy_of_the_app_follows_the_first_and_cannot_overwrite_it(launch, example):
    first, second = launch(example), launch(example)
    second.type("Second. ")
    second.save()
    first.wait(lambda: "Second." in first.editor.text)
    first.editor.insertPlainText("One. ")
    second.editor.insertPlainText("Two. ")
    first.save()
    second.save()
    assert ("One." in on_disk(example), "Two." in on_disk(example)) == (True, False)
    assert second.buttons("Compare and choose")


@pytest.mark.parametrize(
    ("code", "cause"), [(errno.ENOSPC, "disk is full"), (errno.EACCES, "read-only"), (errno.EBUSY, "Word")]
)
def test_a_failed_save_says_why_keeps_the_old_file_and_tries_again(app, example, failing_disk, code, cause):
    before = tree(example)
    failing_disk.append(code)
    app.type("Mine. ")
    assert app.sees(cause)
    assert tree(example) == before
    failing_disk.clear()
    app.wait(lambda: not app.workbench.notices.isVisible() and "Mine." in on_disk(example))


@pytest.mark.parametrize("locked", ["holiday", ".skill-studio-skill.yaml"])
def test_a_rename_that_fails_half_way_is_no_clash_and_can_be_undone(app, example, monkeypatch, locked):
    def refusing(real):
        def move(source, goal):
            if str(goal).endswith(locked):
                raise OSError(errno.EBUSY, "")
            real(source, goal)

        return move

    app.session.edit(app.session.skill.with_left_out("scripts/pro_rata.py"))
    app.save()
    before = tree(example)
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    app.fill("Name", "holiday\n")
    app.save()
    app.write("More.")
    app.save()
    assert "open in another program" in app.words()
    app.choose("undo")
    app.choose("undo")
    app.save()
    assert (tree(example), app.workbench.context.saver.all_saved) == (before, True)


def test_a_save_that_breaks_unexpectedly_is_not_called_saved(app, monkeypatch):
    monkeypatch.setattr("studio.skill.saving.encode_like", None)
    app.type("Mine. ")
    app.open("parental-leave")
    app.window.close()
    assert app.sees("Annual leave are not saved. They are kept")


def test_edits_that_could_not_be_saved_are_offered_next_time(launch, example, failing_disk):
    app = launch(example)
    failing_disk.append(errno.ENOSPC)
    app.type("Mine. ")
    app.window.close()
    assert app.sees("will be offered")
    app.buttons("Close anyway")[0].click()
    failing_disk.clear()
    app = launch(example)
    app.workbench.notices.post("source", "A document has changed.")
    app.open("parental-leave")
    app.open("annual-leave")
    app.click("Bring them back")
    app.click("Bring them back")
    assert "Mine." in on_disk(example)


def test_edits_to_a_skill_whose_folder_has_gone_can_be_saved_elsewhere(app, example, tmp_path):
    app.type("Mine. ")
    shutil.rmtree(example / "annual-leave")
    (tmp_path / "rescue").mkdir()
    app.click("Save a copy")
    app.pick(tmp_path / "rescue")
    assert "Mine." in (tmp_path / "rescue/annual-leave/SKILL.md").read_text()


def test_a_damaged_history_does_not_stop_saving(launch, example):
    History().path.parent.mkdir(parents=True)
    History().path.write_bytes(b"not a database" * 100)
    app = launch(example)
    app.type("Mine. ")
    app.save()
    assert "Mine." in on_disk(example)
    assert app.sees("was damaged")


def test_history_shows_differences_restores_and_follows_a_rename(app, example):
    original = tree(example / "annual-leave")
    app.choose("show-history")
    app.click("Name the current version")
    app.type("Approved\n")
    app.settle()
    app.choose("show-write")
    app.write("Changed.")
    app.open(path="scripts/pro_rata.py")
    app.choose("remove-file")
    app.fill("Name", "holiday\n")
    app.choose("show-history")
    versions = app.field("Versions")
    app.wait(versions.count)
    versions.setCurrentRow(versions.count() - 1)
    assert "Approved" in versions.currentItem().text()
    app.wait(lambda: "pro_rata.py (removed)" in app.field("Changes since this version").toPlainText())
    app.click("Restore this version")
    assert tree(example / "holiday") == original | {
        "SKILL.md": original["SKILL.md"].replace(b"annual-leave", b"holiday")
    }
    assert any("Changed." in text for text in kept_texts(app))


def test_a_file_added_by_mistake_is_erased_for_good(app, example, tmp_path):
    (tmp_path / "a-pay.png").write_bytes(secret := noise(3000))
    app.drop(tmp_path / "a-pay.png")
    app.save()
    assert secret[100:200] in History().path.read_bytes()
    app.choose("show-history")
    app.menu("Erase for good", "A file")
    app.click("Erase")
    app.click("Erase")
    assert not any(secret[100:200] in data for data in [*tree(History().path.parent).values(), *tree(example).values()])
    assert app.session.current.undo() is None


def test_an_unexpected_error_saves_logs_and_speaks_plainly(app, example):
    app.type("Mine. ")
    try:
        {}["missing"]
    except KeyError as error:
        survive(app.window, error, sys.exc_info()[2])
    assert "Mine." in on_disk(example)
    assert "Your work is saved" in app.dialog(QMessageBox).text()
    assert "KeyError" not in app.front.text()
    assert "KeyError" in (History().path.parent / "errors.log").read_text()


@pytest.mark.parametrize("seed", [1, 3])
def test_a_kill_during_a_save_leaves_whole_files(seed):
    assert kill_once(seed).whole


def test_an_edit_that_is_undone_before_its_save_leaves_the_skill_saved(app):
    app.session.edit(app.session.skill.with_text(f"{app.session.skill.text}More.\n"))
    assert "Saving…" in app.words()
    app.window.commands["undo"].trigger()
    assert "Saving…" not in app.words()
