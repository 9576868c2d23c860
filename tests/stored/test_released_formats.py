"""What each release stored must open whole in every later one. Add a folder for a new format; never edit one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from studio.agent.chat_log import ChatLog
from studio.evals.runs import RunKind, RunStore
from studio.skill.history import History
from studio.skill.model import Choices, Skill
from studio.skill.settings import read_settings
from studio.skill.source_record import ORIGIN_FILE, origins_of

pytestmark = pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)


def test_the_workspace_file(stored):
    settings = read_settings(stored)
    assert (settings.target, settings.agent.version, settings.agent.starters) == ("toolkit", "1.10.0", ("Days?",))
    assert all(vars(settings.agent).values())
    assert settings.choices_for(stored / "leave") == Choices(False, {"a.png"}, {"long:1"}, {"a.py:1"})


def test_the_record_of_a_source(stored):
    (origin,) = origins_of(Skill(stored, "").with_files({ORIGIN_FILE: (stored / "source.json").read_bytes()}))
    assert (origin.name, "Carry over 5 days." in origin.baseline["SKILL.md"]) == ("Leave.md", True)


def test_the_database(stored, tmp_path):
    workspace, path = Path("HOME/workspace"), tmp_path / "studio.sqlite"
    folder, script = workspace / "leave", (stored / "studio.sql").read_text(encoding="utf-8")
    for place in (folder, workspace):  # As this system spells a path.
        script = script.replace(f"'{place.as_posix()}'", f"'{place}'")
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    (version,) = History(path).versions(folder)
    skill = History(path).restored(version, Skill(folder, ""))
    assert (version.label, skill.text, skill.files[0].read()) == ("Approved", "An earlier text.\n", bytes(range(8)))
    assert [run["answer"] for run in ChatLog(workspace, path).runs()] == ["5 days."]
    assert RunStore(path).last_two(folder, RunKind.TRIGGERS)[0].picks["Days?"].chosen("leave") == "leave"
    (attempts,) = RunStore(path).last_two(folder, RunKind.ANSWERS)[0].attempts.values()
    assert attempts[0].answer == "5 days."
