import json
import subprocess
import sys

from tests.support.commands import command
from tests.support.skills import tree


def passages(capsys, *arguments):
    ran = command(capsys, "find", *arguments, "--json")
    assert ran.status == 0, ran.err
    return json.loads(ran.out)["passages"]


def test_find_prints_the_best_passage_with_its_place_and_writes_nothing(capsys, example):
    before, best = tree(example), passages(capsys, example, "When do carried days lapse?")[0]
    assert (best["skill"], best["file"], best["heading"]) == ("annual-leave", "SKILL.md", "Rules")
    lines = (example / "annual-leave/SKILL.md").read_text(encoding="utf-8").split("\n")
    assert "\n".join(lines[best["line"] - 1 :]).startswith(best["text"])
    ran = command(capsys, "find", example, "When do carried days lapse?")
    assert ran.out.startswith(f"annual-leave/SKILL.md:{best['line']}: Rules\n")
    assert ("--download" in ran.err, tree(example)) == (True, before)


def test_an_export_is_searched_as_a_zip_or_as_a_folder_of_them(capsys, example, tmp_path):
    assert command(capsys, "export", example, "--out", tmp_path / "out").status == 0
    assert passages(capsys, tmp_path / "out", "lapse") == passages(capsys, example, "lapse") != []
    assert {found["skill"] for found in passages(capsys, tmp_path / "out/annual-leave.zip", "ask")} == {"annual-leave"}


def test_bad_input_gets_a_message(capsys, example, tmp_path):
    (tmp_path / "bad.zip").write_text("no zip")
    for path, text, said in [(tmp_path / "bad.zip", "a", "not a zip"), (example, " ", "Give a question")]:
        ran = command(capsys, "find", path, text)
        assert (ran.status, said in ran.err) == (2, True)


def test_with_the_model_other_words_find_it(capsys, example, search_model):
    assert "carried over" in passages(capsys, example, "Verfällt mein Resturlaub?")[0]["text"]


def test_the_window_and_the_checks_start_without_numpy(example):
    code = "import sys, studio.ui.app, studio.ui.workbench, studio.cli as c; c.run(sys.argv[1:]); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code, "check", example], capture_output=True, text=True
    ).stdout.split()
    assert "studio.checks" in loaded
    assert not {"numpy", "sentencepiece"} & set(loaded)
