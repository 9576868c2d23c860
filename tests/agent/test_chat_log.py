import json

import pytest

from studio.agent.models import Endpoint
from studio.errors import StudioError
from studio.skill.history import History
from tests.support.chats import Talk
from tests.support.history import erase_file
from tests.support.model_server import Fail, load, read, run
from tests.support.skills import write_skill

KEY = "sk-0123456789abcdef"


def test_runs_are_recorded_saved_and_cleared_and_never_hold_the_key(example, server, tmp_path):
    talk = Talk(example, Endpoint("m", server.url, KEY))
    talk.approving = False
    server.script(load("annual-leave"), run("annual-leave", "scripts/pro_rata.py", ["1"]), "No.", Fail(400, KEY))
    talk.ask(f"Is {KEY} right?")
    with pytest.raises(StudioError) as failure:
        talk.ask("Again", edit=lambda skill: skill.with_text(skill.text + "More."))
    talk.log.save(tmp_path / "trace.jsonl")
    first, second = map(json.loads, (tmp_path / "trace.jsonl").read_text().splitlines())
    assert (first["request"], first["tokens_in"], first["failure"]) == ("Is [key] right?", 300, None)
    assert first["steps"][1].items() >= {"approved": False, "decided_by": "author"}.items()
    assert 0 < first["steps"][0]["seconds"] <= first["seconds"]
    assert first["skills"]["annual-leave"] != second["skills"]["annual-leave"]
    assert second["failure"] == str(failure.value)
    assert KEY.encode() not in History().path.read_bytes()
    talk.log.clear()
    assert (talk.log.runs(), b"Again" in History().path.read_bytes()) == ([], False)


def test_erasing_a_file_reaches_later_answers_and_copies_and_leaves_other_runs(tmp_path, server):
    folder = write_skill(tmp_path / "a", files={"pay.csv": "Jo,91234"})
    write_skill(tmp_path / "b", "copy", files={"other.csv": "Jo,91234"})
    ours, theirs = (Talk(tmp_path / name, Endpoint("m", server.url)) for name in "ab")
    server.script("Hello.", read("leave", "pay.csv"), "Read.", "It was 91234.", read("copy", "other.csv"), "Read.")
    for talk in (ours, ours, ours, theirs):
        talk.ask("Pay?")
    assert b"91234" in History().path.read_bytes()
    erase_file(folder, "pay.csv")
    assert b"91234" not in History().path.read_bytes()
    assert [run["answer"] for run in ours.log.runs()] == ["Hello.", "[erased]", "[erased]"]
