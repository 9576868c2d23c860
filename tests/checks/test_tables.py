import pytest

from studio.checks import blocks, check_skill
from studio.package import Package
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.skills import write_skill

HEAD = "| Grade | Days | Note |\n|---|---|---|\n"


def findings(skill):
    return [f for f in check_skill(Package(skill, load_target(""))).findings if f.rule.startswith("table-row")]


def skill_with(tmp_path, name, text):
    return read_skill(write_skill(tmp_path, files={name: text.encode()}))


@pytest.mark.parametrize(
    ("name", "text", "stops_export", "mended"),
    [
        ("a.md", HEAD + "| A | 25 | x | lost |\n", True, None),
        ("a.md", HEAD + "| A | 25 | `a|b` |\n", True, None),
        ("a.md", HEAD + "| A | x |\n| B | y |\n", True, HEAD + "| A | x |  |\n| B | y |  |\n"),
        ("a.md", HEAD + "| A | one\ntwo | x |\n", True, HEAD + "| A | one<br>two | x |\n"),
        ("a.md", HEAD + "| A | 25 | one\ntwo\nthree |", True, HEAD + "| A | 25 | one<br>two<br>three |"),
        ("a.md", "> | a | b |\n> | --- |\n> | 1 | 2 |", True, "> | a | b |\n> | --- | --- |\n> | 1 | 2 |"),
        ("a.md", "- | a | b |\n  |---|---|\n  | 1 | 2 | 3 |", True, None),
        ("a.md", HEAD + "| A | 25 | x |\n" * 900 + "| B | 1 | 2 | 3 |", True, None),
        ("a.md", HEAD + "| A | 25 | x | |\n", False, HEAD + "| A | 25 | x |\n"),
        ("a.md", HEAD + "| **Part-time** |\n", False, HEAD + "| **Part-time** |  |  |\n"),
        ("a.csv", "Town,Rate\nOslo,1,200\nRome,90\n", True, None),
        ("a.csv", "Rate\n12\n1,200\n15\n", True, None),
        ("a.tsv", "a\tb\tc\n1\t2\n1\t2\t3\n", True, "a\tb\tc\n1\t2\t\n1\t2\t3\n"),
        ("a.csv", 'a,b\n1,"2\n3,4\n', True, None),
        ("a.csv", "a;b\n1;2;;\n3;4\n", False, "a;b\n1;2\n3;4\n"),
    ],
    ids=range(15),
)
def test_an_uneven_row_is_found_and_mended(tmp_path, name, text, stops_export, mended):
    [finding] = findings(skill := skill_with(tmp_path, name, text))
    assert (finding.file, blocks(finding)) == (name, stops_export)
    assert [fix.apply(skill).text_of(name) for fix in finding.fixes] == [mended] * bool(mended)
    assert not any(findings(fix.apply(skill)) for fix in finding.fixes)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", HEAD + "| A | a \\| b | |\nA | 25 | x\nA note right under it.\n# Next | one\n"),
        ("a.md", f"```\n{HEAD}| A | x |\n```\n\n    {HEAD}"),
        ("a.md", "Either a | b\n---\n"),
        ("a.csv", 'Rates\n\nTown,Rate\n"Oslo, N","1\n2"\n\nSource: the ministry\n'),
        ("a.csv", "# made by hand, in 2025, by us\na,b\n1,2\n\nx,y,z\n1,2,3\n"),
        ("a.csv", 'Name\nAnn; Bob\nCy\n"Day, D"\n'),
        ("a.csv", ""),
    ],
    ids=range(7),
)
def test_what_only_looks_uneven_is_left_alone(tmp_path, name, text):
    assert not findings(skill_with(tmp_path, name, text))


def test_the_finding_names_the_row_in_the_instructions(tmp_path):
    [finding] = findings(skill := read_skill(write_skill(tmp_path, body=HEAD + "| **A** | 25 | x | y |\n")))
    assert finding.problem.startswith("The row that starts “A” has 4 cells, but the table has 3 columns")
    assert skill.text[slice(*finding.span)] == "| **A** | 25 | x | y |"
