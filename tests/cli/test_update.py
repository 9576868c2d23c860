import json
import shutil

import pytest

from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.kills import killed_at_each_write
from tests.support.skills import skill_text, tree

POLICY = (
    "# Leave\n\n## UK staff\n\nYou get 25 days.\n\n## US staff\n\nTen days a year.\n\n## French staff\n\nFive weeks.\n"
)


def rewrite(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


@pytest.fixture
def work(capsys, tmp_path):
    """A workspace with its source inside, and a line of the author's under US staff."""
    (tmp_path / "work/sources").mkdir(parents=True)
    (tmp_path / "work/sources/policy.md").write_text(POLICY)
    command(capsys, "import", tmp_path / "work/sources/policy.md", "--into", tmp_path / "work")
    rewrite(tmp_path / "work/leave/SKILL.md", "a year.\n", "a year.\n\nAsk Priya.\n")
    return tmp_path / "work"


def updated(capsys, folder):
    ran = command(capsys, "update", folder, "--json")
    [report] = json.loads(ran.out)["skills"]
    return ran.status, report


def test_a_changed_source_is_applied_once(capsys, work):
    expected = (work / "leave/SKILL.md").read_text("utf-8").replace("25", "28")
    rewrite(work / "sources/policy.md", "25", "28")
    ran = command(capsys, "update", work)
    assert (ran.status, (work / "leave/SKILL.md").read_text("utf-8")) == (0, expected)
    assert "updated from policy.md" in ran.out
    assert updated(capsys, work)[1]["status"] == "unchanged"


def test_a_change_that_does_not_reach_the_text_is_no_update_and_is_reported_once(capsys, work):
    before = (work / "leave/SKILL.md").read_text("utf-8")
    rewrite(work / "sources/policy.md", "Five weeks.\n", "Five weeks.\n\n\n")
    assert "leave: nothing in it is affected by the changes to policy.md." in command(capsys, "update", work).out
    assert "leave: nothing to update." in command(capsys, "update", work).out
    assert (work / "leave/SKILL.md").read_text("utf-8") == before


def test_a_clash_leaves_the_skill_as_it_is(capsys, work):
    rewrite(work / "sources/policy.md", "25 days.\n\n## US staff\n\nTen days a year.", "28 days.")
    before = tree(work)
    status, report = updated(capsys, work)
    assert (status, report["status"], tree(work)) == (1, "clash", before)
    assert report["clashes"][0]["mine"] == "## US staff\n\nTen days a year.\n\nAsk Priya.\n"
    assert "Ask Priya." in command(capsys, "update", work).out


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_a_source_that_goes_along_with_its_workspace_is_the_one_followed(capsys, work, tmp_path, carry):
    carry(work, there := tmp_path / "deeper/People")
    assert updated(capsys, there)[0] == 0
    rewrite(there / "sources/policy.md", "25", "28")
    assert updated(capsys, there)[1]["status"] == "updated"
    assert "28 days" in (there / "leave/SKILL.md").read_text("utf-8")


def test_a_missing_or_unreadable_source_is_named(capsys, work):
    (work / "sources/policy.md").write_text("")
    ran = command(capsys, "update", work)
    assert (ran.status, "policy.md is empty" in ran.out) == (2, True)
    (work / "sources/policy.md").unlink()
    ran = command(capsys, "update", work)
    assert (ran.status, "policy.md cannot be found" in ran.out) == (1, True)
    assert "policy.md cannot be found" in command(capsys, "export", work, "--out", work.parent / "out").err


@pytest.mark.parametrize(
    "more",
    ["", "".join(f"Rule {number} holds for all who work in Ohio.\n\n" for number in range(220))],
    ids=["stays", "moves to a reference"],
)
def test_a_kill_at_any_write_loses_no_edit_and_the_next_update_finishes(capsys, work, more):
    rewrite(work / "sources/policy.md", "25 days.\n\n## US staff\n\n", f"28 days.\n\n## US staff\n\n{more}")

    def texts():
        [skill] = open_workspace(work).skills
        return {"SKILL.md": skill.text, **{f.path: f.read_text() for f in skill.files if f.suffix == "md"}}

    finished = {}
    for _ in killed_at_each_write(work / "leave", lambda: (updated(capsys, work), finished.update(texts()))):
        assert any("Ask Priya." in text for text in texts().values())
        assert updated(capsys, work)[0] == 0
        assert texts() == finished
    assert "28 days" in finished["SKILL.md"]
    assert ("Ask Priya." in finished.get("references/us-staff.md", "")) == bool(more)


@pytest.mark.parametrize(
    ("cases", "rules"),
    [(("", "BA", "C"), (40, 40, 3)), (("B", "A", "C"), (40, 40, 3)), (("A", "B", "C"), (40, 3, 40))],
    ids=["moved", "swapped", "one chapter in and one out"],
)
def test_after_a_kill_while_text_changes_files_the_next_update_gives_the_same_skill(capsys, tmp_path, cases, rules):
    def write_edition(cases, rules):
        parts = ["# Handbook"]
        for topic in range(3):
            parts += [f"## Topic {topic}", *(f"Rule {topic}.{n} holds." + " Amen." * 60 for n in range(rules[topic]))]
            parts += [f"### Case {case}\n\nCase {case} is special." for case in cases[topic]]
        (tmp_path / "Handbook.md").write_text("\n\n".join(parts))

    write_edition("ABC", (40, 40, 3))
    command(capsys, "import", tmp_path / "Handbook.md", "--into", work := tmp_path / "work")
    for file in work.rglob("*.md"):
        file.write_text(file.read_text("utf-8").replace("Rule 1.2", "Ask Priya.\n\nRule 1.2"), "utf-8")
    write_edition(cases, rules)
    finished = {}
    for _ in killed_at_each_write(work / "handbook", lambda: (updated(capsys, work), finished.update(tree(work)))):
        assert updated(capsys, work)[0] == 0
        assert {path: data for path, data in tree(work).items() if "-tmp-" not in path} == finished


def test_a_german_skill_named_without_its_umlauts_is_updated_under_its_old_names(capsys, tmp_path):
    (source := tmp_path / "policy.md").write_text(
        "# Müller\n\n## Prüfung\n\nEs gibt 25 Tage.\n\n" + "Der Antrag wird von der Leitung geprüft.\n\n" * 500,
        encoding="utf-8",
    )
    command(capsys, "import", source, "--into", work := tmp_path / "work")
    rewrite(work / "mueller/SKILL.md", "name: mueller", "name: muller")
    (work / "mueller").rename(work / "muller")
    rewrite(source, "25", "28")
    assert updated(capsys, work)[1]["status"] == "updated"
    assert "28 Tage" in (work / "muller/references/prufung.md").read_text(encoding="utf-8")


def test_a_place_that_still_has_a_changed_figure_is_named(capsys, tmp_path):
    (source := tmp_path / "Pay.md").write_text("# Pay\n\n## Learning\n\nThe learning budget is $4,000 a year.\n")
    command(capsys, "import", source, "--into", tmp_path / "work")
    (tmp_path / "work/joining").mkdir()
    (tmp_path / "work/joining/SKILL.md").write_text(skill_text("joining", body="Your learning budget is $4,000."))
    rewrite(source, "4,000", "4,500")
    said = command(capsys, "update", tmp_path / "work").out
    assert "joining: nothing to update.\n  This still has an old figure ($4,000, now $4,500): Your learning" in said
