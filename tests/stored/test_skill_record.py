"""Format 2: a workspace, a skill's record, a word list and a database. Once that is released, never edit the sample."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from studio.skill.history import History
from studio.skill.model import Choices, DoubtKind, Skill
from studio.skill.unfinished_update import UNFINISHED_FILE, before_unfinished_update
from studio.skill.workspace import open_workspace
from studio.spelling.word_list import read_words

SAMPLE = Path(__file__).with_name("skill-record-2")


def test_the_identity_the_choices_and_a_left_out_file_s_fingerprint_are_read(tmp_path):
    root = shutil.copytree(SAMPLE, tmp_path / "hr")
    (root / "leave/plan.md").rename(root / "leave/renamed.md")
    (skill,) = open_workspace(root).skills
    assert (skill.identity, skill.doubts) == ("db62ceab1ecfecf2a164d6dfb69f9934", ())
    assert skill.choices == Choices(False, {"renamed.md", "old.md"}, {"long:1"}, {"a.py:1"}, {"old.md"})


def test_the_database_knows_the_skill_by_its_identity(tmp_path):
    with closing(sqlite3.connect(tmp_path / "studio.sqlite")) as database:
        database.executescript((SAMPLE / "studio.sql").read_text(encoding="utf-8"))
    history, (skill,) = History(tmp_path / "studio.sqlite"), open_workspace(SAMPLE).skills
    history.follow([skill])
    (version,) = history.versions(skill.folder)
    then = history.revived(version, skill.folder)
    assert (version.label, then.text, then.choices.left_out) == ("Approved", "An earlier text.\n", {"plan.md"})
    assert (then.text_of("plan.md"), history.test_runs(skill.folder, "triggers")) == ("Private.\n", [(1, "{}")])


def test_the_word_list():
    assert set(read_words(SAMPLE)) == {"Contoso", "flexitime"}


def test_the_note_of_an_update_that_was_cut_short():
    files = {"a.md": b"One\nTwo\n", "b.md": b"Two\nThree\n", UNFINISHED_FILE: (SAMPLE / "unfinished.json").read_bytes()}
    skill = before_unfinished_update(Skill(SAMPLE, "").with_files(files))
    assert [file.read() for file in skill.files] == [b"One\nTwo\n", b"Three\n"]


def test_a_former_name_is_read_and_shows_what_was_left_under_it():
    renamed, _ = open_workspace(SAMPLE.with_name("renamed-2")).skills
    assert [doubt.kind for doubt in renamed.doubts] == [DoubtKind.LEFT_BEHIND]
