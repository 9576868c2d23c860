import pytest

from studio.checks.autofix import fixed
from studio.errors import StudioError
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.findings import found, made, underlined
from tests.support.skills import write_skill


@pytest.mark.parametrize(
    ("body", "rule", "words"),
    [
        ("See [rates](rates.csv).", "missing-file", "rates.csv"),
        ("See `references/rates.csv` twice: `references/rates.csv`.", "missing-file", "references/rates.csv"),
        ("Look up the days in `rates.xlsx`.", "missing-file", "rates.xlsx"),
        ("See [rates][r].\n\n[r]: my%20rates.csv", "missing-file", "my%20rates.csv"),
        ("See [rates](../rates.csv).", "outside-file", "../rates.csv"),
        (r"See `C:\Users\Ann\rates.csv`.", "outside-file", r"C:\Users\Ann\rates.csv"),
        (r"See C:\My files\rates.csv today.", "outside-file", r"C:\My files\rates.csv"),
        ("See [rates](file:///C:/rates.csv).", "outside-file", "file:///C:/rates.csv"),
    ],
)
def test_a_file_that_will_not_be_there_is_underlined_and_can_be_chosen(tmp_path, body, rule, words):
    skill = made(tmp_path, body=body)
    (finding,) = found(skill)
    assert (finding.rule, underlined(skill, finding)) == (rule, words)
    assert skill.text.split("\n")[finding.line - 1].count(words)
    (tmp_path / "2027 rates.csv").write_text("a,b\n")
    mended = finding.fixes[-1].with_file(skill, tmp_path / "2027 rates.csv")
    assert (found(mended), mended.text_of("references/2027 rates.csv")) == ([], "a,b\n")
    assert all(fix.needs_decision for fix in finding.fixes)


@pytest.mark.parametrize(
    "body",
    [
        "For example:\n\n```\n[a](a.md)\n\n`references/b.md`\n```\n",
        "For example:\n\n    [a](a.md)\n",
        "Save the result as `report.docx`.",
        "Edit `src/app.py`, `package.json` and `/etc/app.conf`.",
        "See [a](https://example.com/a.md), [b](#top), [c](mailto:a@example.com) and [d](url).",
        "Read `references/{country}.md` or `references/*.md`.",
    ],
)
def test_examples_and_the_user_s_own_files_raise_nothing(tmp_path, body):
    assert found(made(tmp_path, body=body)) == []


def test_a_file_outside_is_copied_in(tmp_path):
    (tmp_path / "rates.csv").write_text("a,b\n")
    skill = made(tmp_path, body="[Rates](../rates.csv), [gone](../gone.csv)")
    there, gone = (finding.fixes[0] for finding in found(skill))
    assert there.apply(skill).body == "[Rates](references/rates.csv), [gone](../gone.csv)"
    with pytest.raises(StudioError, match="not found"):
        gone.apply(skill)


@pytest.mark.parametrize(("written", "decision"), [("references/Rates.CSV", False), ("rates.csv", True)])
def test_a_file_of_the_same_name_is_offered(tmp_path, written, decision):
    skill = made(tmp_path, body=f"[r]({written})", files={"references/rates.csv": "a"})
    fix = found(skill, "missing-file")[0].fixes[0]
    assert (fix.apply(skill).body, fix.needs_decision) == ("[r](references/rates.csv)", decision)


def test_a_link_to_a_file_that_is_left_out(tmp_path):
    skill = made(tmp_path, body="See `a.csv`.", files={"a.csv": "a"}).with_left_out("a.csv")
    (finding,) = found(skill)
    assert found(finding.fixes[0].apply(skill)) == []


def test_a_broken_link_in_a_reference_file(tmp_path):
    skill = made(tmp_path, body="`references/a.md`", files={"references/a.md": "One\r\n\r\n[b](b.md)\r\n"})
    (finding,) = found(skill)
    assert (finding.file, finding.line, underlined(skill, finding)) == ("references/a.md", 3, "b.md")


def test_only_files_that_nothing_names_are_reported(tmp_path):
    named = {
        "references/Leave policy.txt": "",
        "references/index.md": "[more](more.md)",
        "references/more.md": "",
        "references/uk/a.md": "",
        "scripts/run.py": "import helpers",
        "scripts/helpers.py": "",
        "LICENSE.txt": "",
    }
    body = (
        "Read Leave policy.txt, references/index.md and all of `references/uk/`.\n\n```\npython scripts/run.py\n```\n"
    )
    skill = made(tmp_path, body=body, files=named | {"references/old index 2.md": ""})
    (finding,) = found(skill)
    assert (finding.rule, finding.file) == ("unmentioned-file", "references/old index 2.md")
    assert [found(fix.apply(skill)) for fix in finding.fixes] == [[], []]


def test_a_path_typed_with_a_backslash_is_mended(tmp_path):
    skill = read_skill(
        write_skill(tmp_path, body="See [it](references\\case.md).\n", files={"references/case.md": "x"})
    )
    assert fixed(skill, load_target("spec")).skill.body == "See [it](references/case.md).\n"
