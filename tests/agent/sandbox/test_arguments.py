import subprocess
import sys

import pytest

from studio.agent.sandbox.runner import script_arguments
from tests.support.scripts import package_with

PARSER = """
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("source")
    parser.add_argument("goal", nargs="?")
    parser.add_argument("--per-week", type=float)
    parser.add_argument("--start_date")
    parser.add_argument("-o", dest="output")
    parser.add_argument("--verbose", "-v", action="store_true")
    parser.add_argument("--no-round", dest="rounded", action="store_false")
    parser.add_argument("--cache", action=argparse.BooleanOptionalAction)
    parser.add_argument("--teams", nargs="+")
    parser.add_argument("--tag", action="append")
    parser.add_argument("--rules")
    print({name: value for name, value in vars(parser.parse_args()).items() if value != parser.get_default(name)})
"""
COMMANDS = """
    import argparse
    parser = argparse.ArgumentParser()
    parser.add_argument("--year")
    commands = parser.add_subparsers(dest="action")
    add = commands.add_parser("add")
    add.add_argument("--name")
    show = commands.add_parser("show")
    show.add_argument("name")
    print(vars(parser.parse_args()))
"""


def line(tmp_path, source, args, name="a.py"):
    return script_arguments(package_with(tmp_path, {name: source}), name, args)


def parsed_by(tmp_path, source, args):
    command = [sys.executable, tmp_path / "leave/a.py", *line(tmp_path, source, args)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        ({"goal": "b"}, {"goal": "b"}),
        ({"perWeek": 2.5, "start-date": "-1 day"}, {"per_week": 2.5, "start_date": "-1 day"}),
        ({"--output": "x", "rules": None}, {"output": "x"}),
        ({"verbose": True, "rounded": False, "cache": False}, {"verbose": True, "rounded": False, "cache": False}),
        ({"verbose": "false", "no_round": False}, {}),
        ({"teams": ["HR", "IT"], "tag": ["a", "b"]}, {"teams": ["HR", "IT"], "tag": ["a", "b"]}),
        ({"rules": {"cap": True}}, {"rules": '{"cap": true}'}),
    ],
)
def test_named_values_reach_argparse(tmp_path, args, expected):
    assert parsed_by(tmp_path, PARSER, {**args, "source": "-a"}) == str({"source": "-a", **expected})


@pytest.mark.parametrize("action", ["add", "show"])
def test_named_values_reach_a_subcommand(tmp_path, action):
    args = {"name": "Ann", "action": action, "year": 2027}
    assert parsed_by(tmp_path, COMMANDS, args) == str({"year": "2027", "action": action, "name": "Ann"})


@pytest.mark.parametrize(
    ("source", "args", "expected"),
    [
        ("", None, []),
        ("", ["a b", 2, True], ["a b", "2", "true"]),
        ("", "--name 'Ann Lee' C:\\in.csv #1", ["--name", "Ann Lee", "C:\\in.csv", "#1"]),
        ("", "O'Brien D'Arcy \"a b\"", ["O'Brien", "D'Arcy", "a b"]),
        ("", '5" disk', ['5"', "disk"]),
        ("", '["a b", 1]', ["a b", "1"]),
        ("", {"per_week": 3, "all": True, "none": False}, ["--per-week", "3", "--all"]),
        ("parseArgs({options: {per_week: {}}})", '{"per_week": 3}', ["--per_week", "3"]),
        ("const [days, week] = process.argv.slice(2)", {"days": 25, "week": 3}, ["25", "3"]),
        ("JSON.parse(process.argv[2])", {"days": 25}, ['{"days": 25}']),
        ("JSON.parse(process.argv[2])", '{"a": "b c"}', ['{"a": "b c"}']),
    ],
)
def test_other_scripts_get_the_form_that_they_read(tmp_path, source, args, expected):
    assert line(tmp_path, source, args, "a.js") == expected
