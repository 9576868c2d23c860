import asyncio
import csv
import io

import pytest

from studio.agent.sandbox.runner import run_script
from studio.package import Package
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.skills import findings, write_skill
from tests.support.systems import needs_deno

PATH = "references/rates.csv"


def table(count=900, delimiter=","):
    rows = [["ID", "Region", "Town", "Rate"], ["", "", "Anywhere else", "80"]]
    rows += [[str(n), f"Region {n % 30}", f'Town {n}, "old"\nquarter', str(100 + n % 7)] for n in range(count)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def large(folder, target="agent-builder"):
    return [finding for finding in findings(folder, target) if finding.rule == "large-table"]


def fixed(folder, number, target="agent-builder"):
    return large(folder, target)[0].fixes[number].apply(open_workspace(folder).skills[0])


def written(skill, parent):
    return write_skill(parent, text=skill.text, files={file.path: file.read() for file in skill.files})


@pytest.mark.parametrize("delimiter", ",;")
def test_splitting_keeps_every_row_and_leaves_an_index_that_the_link_leads_to(tmp_path, delimiter):
    text = table(delimiter=delimiter)
    skill = fixed(write_skill(tmp_path, body=f"See [rates.csv]({PATH}).\n", files={PATH: text}), 0)
    header, *rows = csv.reader(io.StringIO(text), delimiter=delimiter)
    parts = {f.path: list(csv.reader(io.StringIO(f.read_text()), delimiter=delimiter)) for f in skill.files[:-1]}
    assert all(part[0] == header for part in parts.values())
    assert sorted(row for part in parts.values() for row in part[1:]) == sorted(rows)
    assert skill.body.strip() == "See [rates.md](references/rates.md)."
    index = skill.text_of("references/rates.md").splitlines()
    for path, part in parts.items():
        lines = " ".join(line for line in index if path.removeprefix("references/") in line)
        assert all((row[1] or "No Region") in lines for row in part[1:])
    assert findings(written(skill, tmp_path / "after")) == []


def test_a_table_in_the_instructions_gives_way_to_its_index(tmp_path):
    rows = [f"| Land {n % 9} | Town {n} \\| north | {n} |" for n in range(700)]
    body = "\n".join(["Before.\n", "| Land | Town | Rate |", "|---|---|---|", *rows, "\nAfter.\n"])
    skill = fixed(write_skill(tmp_path, body=body), 0)
    assert sorted(line for file in skill.files for line in file.read_text().splitlines()[2:]) == sorted(rows)
    assert skill.body.strip().startswith("Before.\n\nThis table has 700 rows")
    assert skill.body.endswith("(references/table-part-3.md)\n\nAfter.\n")


def test_the_fixes_keep_to_what_the_target_takes(tmp_path):
    folder = write_skill(tmp_path, body=f"See {PATH}.\n", files={PATH: table(6000)})
    assert [fix.label for fix in large(folder, "mcp")[0].fixes] == ["Split it by Region"]
    assert len(Package(fixed(folder, 0, "mcp"), load_target("mcp")).files) <= 20
    (folder / PATH).write_text(table(12_000))
    assert large(folder, "mcp")[0].fixes == ()
    assert all(fix.needs_decision for fix in large(folder)[0].fixes)


def test_a_small_table_is_no_finding(tmp_path):
    assert large(write_skill(tmp_path, files={PATH: table(300)})) == []


@needs_deno
def test_the_lookup_script_runs_in_the_sandbox_whatever_the_table_is_called(tmp_path):
    path = "references/o'brien $table {x} é.csv"
    skill = fixed(write_skill(tmp_path, files={path: table(delimiter=";")}), 1)
    package = Package(skill, load_target("agent-builder"))
    result = asyncio.run(run_script(package, "scripts/look_up.py", ["TOWN 899"], {}))
    assert result.output.strip() == 'ID;Region;Town;Rate\n899;Region 29;"Town 899, ""old""\nquarter";103'
    assert large(written(skill, tmp_path / "after")) == []


def test_the_index_adds_no_english_to_a_german_skill(tmp_path):
    body = f"Die Sätze für die Reise stehen in der Tabelle {PATH}, und sie sind für alle gleich.\n"
    index = fixed(write_skill(tmp_path, body=body, files={PATH: table()}), 0).text_of("references/rates.md")
    assert all(line.startswith("- Region ") for line in index.splitlines())
