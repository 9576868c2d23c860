import pytest

from studio.checks import check_skill
from studio.package import Package
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.skills import DESCRIPTION, errors, rules, skill_text, write_skill


def checked(skill, target="toolkit"):
    return check_skill(Package(skill, load_target(target)))


def test_the_example_has_no_findings(example):
    assert rules(example) == []


@pytest.mark.parametrize(
    ("text", "rule", "line"),
    [
        ("\n" + skill_text(), "header-fences", 1),
        (skill_text().replace("---", "—"), "header-fences", 1),
        (skill_text().replace("---\n", "--- \n", 1), "fence-space", 1),
        (skill_text(description="Leave help. Use when: someone asks about holiday"), "header-yaml", 3),
        (skill_text(description=f"{DESCRIPTION} See policy #12 on leave"), "cut-at-hash", 3),
        (skill_text(description=f"&Co {DESCRIPTION}"), "first-word-lost", 3),
        (skill_text(description=f"“{DESCRIPTION}”"), "curly-quotes", 3),
        (skill_text().replace("description", "Description"), "header-keys", 3),
        (skill_text(more="allowed-tools: [Read, Write]\n"), "not-text", 4),
        (skill_text(more="compatibility: ''\n"), "compatibility-empty", 4),
        (skill_text("Leave"), "name", 2),
        (skill_text("holiday"), "name-folder", 2),
        (skill_text('"leave"'), "toolkit-name", 2),
    ],
)
def test_a_finding_names_its_line_and_its_fix_clears_it(tmp_path, text, rule, line):
    skill = read_skill(write_skill(tmp_path, text=text))
    (finding,) = checked(skill).findings
    assert (finding.rule, finding.line) == (rule, line)
    assert checked(finding.fixes[0].apply(skill)).findings == ()


@pytest.mark.parametrize(
    ("text", "rule"),
    [
        ("Words.\n", "header-missing"),
        ("---\nname: leave\n", "header-unreadable"),
        (skill_text(more="name: leave\n"), "header-keys"),
        ("---\nname: leave\n---\nWords.\n", "description"),
    ],
)
def test_errors_that_need_the_author(tmp_path, text, rule):
    assert errors(write_skill(tmp_path, text=text)) == [rule]


def test_accepting_a_review_item_lapses_when_its_content_changes(tmp_path):
    skill = read_skill(write_skill(tmp_path, description=f"{DESCRIPTION} Policy #12"))
    accepted = skill.with_dismissed(checked(skill).findings[0].key)
    assert (checked(accepted).findings, len(checked(accepted).dismissed)) == ((), 1)
    assert checked(accepted.with_text(skill.text.replace("#12", "#13"))).worst == "review"


def test_an_error_cannot_be_dismissed(tmp_path):
    skill = read_skill(write_skill(tmp_path, description=""))
    assert checked(skill.with_dismissed(checked(skill).findings[0].key)).worst == "error"


def test_two_skills_with_one_name(tmp_path):
    write_skill(tmp_path / "uk")
    write_skill(tmp_path / "de")
    assert errors(tmp_path) == ["duplicate-name"]
