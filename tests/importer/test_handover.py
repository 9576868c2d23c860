import shutil
from pathlib import Path

import pytest

from studio.importer.bundles import import_skills
from studio.importer.drafts import review
from studio.importer.handover import hand_over
from studio.importer.planning import suggest_plan
from studio.importer.recipes import with_appended
from studio.importer.sources import read_source
from studio.importer.update import prepare_update
from studio.skill.fitter import section_at
from studio.skill.reader import read_skill
from studio.skill.source_record import followed_origins
from studio.targets import load_target
from tests.support.commands import command
from tests.support.skills import write_skill

TARGET = load_target("agent-builder")
STORED = Path(__file__).parents[1] / "stored"
HANDBOOK = """# Handbook

## Annual leave

You get 25 days of leave.

### Approval

Ask 2 weeks ahead.

## Travel

Go by train, and keep the receipts.

### Approval

Trips over 500 miles need a director.

## Sick leave

Ring in by 9 when you are sick.

## Expenses

Hand in receipts within 30 days.
"""
NEXT_YEAR = {"25 days": "26 days", "2 weeks": "3 weeks", "500 miles": "600 miles", "by 9": "by 8", "30 days": "20 days"}


def imported(tmp_path, wanted, text=HANDBOOK, **others):
    for name, content in {"handbook.md": text, **others}.items():
        (tmp_path / name).write_text(content)
    sources = [read_source(tmp_path / name) for name in ("handbook.md", *others)]
    drafts = review(sources, suggest_plan(sources, TARGET, wanted=wanted), TARGET).drafts
    return import_skills([draft.skill for draft in drafts], tmp_path / "skills")


def moved(giver, taker, heading):
    section = section_at(giver.body, giver.body.index(heading)).text
    files = {path: giver.files_by_path[path].read() for path in giver.files_by_path if f"({path})" in section}
    giver, taker = hand_over(giver, taker, section)
    giver = giver.with_text(giver.text.replace(section, "")).with_files(dict.fromkeys(files))
    return giver, with_appended(taker, "## " + section.lstrip("# ")).with_files(files)


def updated(skills, path, changes=NEXT_YEAR):
    text = path.read_text()
    for old, new in changes.items():
        text = text.replace(old, new)
    path.write_text(text)
    for skill in skills:
        for origin in (origin for origin in followed_origins(skill) if origin.name == path.name):
            update = prepare_update(skill, origin, read_source(path))
            assert not update.clashes
            skill = update.applied()
        yield "\n".join([skill.body, *(skill.text_of(p) for p in skill.files_by_path if p.startswith("references"))])


def figures(text):
    return [figure for pair in NEXT_YEAR.items() for figure in pair for _ in range(text.count(figure))]


@pytest.mark.parametrize("padding", ["", "Sick pay goes on as usual. " * 700], ids=["short", "in a reference"])
def test_an_update_follows_a_chapter_to_its_new_skill(tmp_path, padding):
    leave, money = imported(tmp_path, 2, HANDBOOK.replace("you are sick.", f"you are sick.\n\n{padding}"))
    leave, money = updated(moved(leave, money, "## Sick leave"), tmp_path / "handbook.md")
    assert (figures(leave), figures(money)) == (["26 days", "3 weeks"], ["600 miles", "by 8", "20 days"])


@pytest.mark.parametrize("wanted", [2, 4], ids=["groups", "a skill for each chapter"])
def test_a_subsection_is_told_from_another_of_its_name_and_keeps_the_authors_edit(tmp_path, wanted):
    leave, travel, *_ = imported(tmp_path, wanted)
    travel = travel.with_text(travel.text.replace("a director", "the board"))
    travel, leave = updated(moved(travel, leave, "# Approval"), tmp_path / "handbook.md")
    assert "miles" not in travel
    assert ("600 miles need the board" in leave, leave.count("miles"), leave.count("3 weeks")) == (True, 1, 1)


def test_a_section_can_go_to_a_skill_of_the_authors_and_back(tmp_path):
    leave, _ = imported(tmp_path, 2)
    leave, own = moved(leave, read_skill(write_skill(tmp_path / "own")), "### Approval")
    assert figures(next(updated([own], tmp_path / "handbook.md"))) == ["3 weeks"]
    own, leave = moved(own, leave, "## Approval")
    assert not followed_origins(own)
    assert figures(next(updated([leave], tmp_path / "handbook.md"))) == ["26 days", "3 weeks", "by 8"]


def test_a_table_takes_its_link_along(tmp_path):
    leave, money = imported(tmp_path, 2, **{"Travel rates.csv": "City,Rate\nOslo,90\n"})
    money, leave = updated(moved(money, leave, "## Travel rates"), tmp_path / "Travel rates.csv", {"90": "95"})
    assert ("Oslo" in money, "Oslo,95" in leave) == (False, True)


def test_a_section_of_the_authors_changes_no_record(tmp_path):
    leave, money = imported(tmp_path, 2)
    assert hand_over(leave, money, "## Mine\n\nSomething else.\n") == (leave, money)


def test_a_chapter_moves_out_of_a_skill_that_an_earlier_release_imported(tmp_path):
    folder = shutil.copytree(STORED / "format-1/fitted-chapters", tmp_path / "old")
    pair = moved(read_skill(folder / "handbook"), read_skill(write_skill(tmp_path / "own")), "## 2. Topic 2")
    old, own = updated(pair, folder / "handbook.md", {"## 2. Topic 2\n": "## 2. Topic 2\n\nNew this year.\n"})
    assert ("New this year" in old, "Topic 2" in old, own.count("New this year")) == (False, False, 1)


def test_a_stored_group_is_updated_and_a_new_chapter_joins_the_closest_skill(tmp_path, capsys):
    folder = shutil.copytree(STORED / "source-record-2", tmp_path / "grouped")
    text = HANDBOOK.replace("25 days", "26 days").replace("2 weeks", "3 weeks").split("## Expenses")[0]
    (folder / "handbook.md").write_text(text + "## Parental leave\n\nParents get a year of leave.\n")
    result = command(capsys, "update", folder)
    leave, money = (read_skill(folder / "skills" / name) for name in ("time-off", "expenses"))
    assert (result.status, result.out.count("“Parental leave” is new")) == (0, 1)
    assert (figures(leave.body), figures(money.body)) == (["26 days", "by 9"], ["3 weeks", "500 miles"])
    assert ["a year of leave" in skill.body for skill in (leave, money)] == [True, False]
    assert "parental leave" in leave.description


@pytest.mark.parametrize("order", [("time-off", "expenses"), ("expenses", "time-off")])
def test_a_new_chapter_has_one_home_though_the_skills_are_updated_one_by_one(tmp_path, capsys, order):
    skills = imported(tmp_path, 2)
    (tmp_path / "handbook.md").write_text(HANDBOOK + "\n## Parental leave\n\nParents get a year of leave.\n")
    for name in order:
        assert command(capsys, "update", tmp_path / "skills" / name).status == 0
    assert ["a year of leave" in read_skill(skill.folder).body for skill in skills] == [True, False]
