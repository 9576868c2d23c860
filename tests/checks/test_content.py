import pytest

from tests.support.findings import found, made, underlined
from tests.support.skills import DESCRIPTION, provider_skills, rules, write_skill


@pytest.mark.parametrize(
    ("description", "warned"),
    [
        ("Leave policy", 1),
        ("Answers questions about annual leave and pay.", 1),
        ("Explains leave. Use it for holiday questions.", 0),
        ("Explains leave whenever staff want time off.", 0),
        ("Erklärt den Urlaub. Verwenden, wenn jemand danach fragt.", 0),
        ("休暇について聞かれたときに使う。", 0),
    ],
)
def test_a_description_says_when(tmp_path, description, warned):
    assert rules(write_skill(tmp_path, description=description)) == ["no-when"] * warned


@pytest.mark.parametrize(("body", "warned"), [("", 1), ("# Leave\n\n## Steps\n\n- \n", 1), ("# Leave\n\n- Ask.\n", 0)])
def test_an_empty_body(tmp_path, body, warned):
    assert rules(write_skill(tmp_path, body=body)) == ["empty-body"] * warned


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("Write to [Fill in: the team’s address] first.", ["[Fill in: the team’s address]"]),
        ("1. TODO: the steps", ["TODO: the steps"]),
        ("Search for TODO: comments, or write `[TODO]`.\n\n```\n# TODO: x\n```\nDear [Name],", []),
    ],
)
def test_template_text(tmp_path, body, words):
    skill = made(tmp_path, body=body)
    assert [underlined(skill, finding) for finding in found(skill)] == words


def test_blanks_in_the_description_and_in_reference_files(tmp_path):
    files = {"a.md": "Dear [Name], TODO\n[Fill in: the rule]"}
    skill = made(tmp_path, description="'Use when [Fill in: what]'", body="See a.md.", files=files)
    assert [(f.file, f.line, f.field) for f in found(skill)] == [("SKILL.md", 3, "description"), ("a.md", 2, None)]


def test_an_amount_that_claude_code_would_replace(tmp_path):
    skill = made(tmp_path, body="Pass $1. Claim $1,000 or $25.\n\n```\necho $10\n```\n")
    (finding,) = found(skill, target="spec")
    assert (underlined(skill, finding), found(skill)) == ("$1,000", [])
    assert finding.fixes[0].apply(skill).body == "Pass $1. Claim $ 1,000 or $ 25.\n\n```\necho $10\n```\n"


LONG = "Answers questions about {} allowance, carry-over and booking. Use when staff ask how many days are left."


@pytest.mark.parametrize(
    ("one", "other", "alike"),
    [
        (DESCRIPTION, DESCRIPTION, 1),
        (LONG.format("holiday"), LONG.format("vacation"), 1),
        (LONG.format("UK holiday"), LONG.format("German holiday"), 0),
        (LONG.format("annual"), LONG.format("sick"), 0),
        (DESCRIPTION, "Explains expenses. Use when someone asks about receipts.", 0),
    ],
)
def test_descriptions_that_an_agent_could_not_tell_apart(tmp_path, one, other, alike):
    write_skill(tmp_path, "annual", description=one)
    write_skill(tmp_path, "sick", description=other)
    assert rules(tmp_path) == ["alike"] * alike


@pytest.mark.parametrize(
    ("parts", "warned"),
    [
        ({"description": "Leave help.\n  Use when asked."}, 1),
        ({"description": r'"Use when asked \"how long\""'}, 1),
        ({"description": "'Use when it''s asked'"}, 1),
        ({"more": "metadata:\n  owner: >-\n    People: UK\n"}, 1),
        ({"more": "metadata: {owner: People}\n"}, 1),
        ({"more": "license: MIT # the usual\n"}, 1),
        ({"description": ">\n  Leave help.\n  Use when asked."}, 0),
        ({"description": "\n  'Leave: use when asked'"}, 0),
    ],
)
def test_headers_that_dotnet_would_read_differently(tmp_path, parts, warned):
    skill = made(tmp_path / "before", **parts)
    findings = found(skill, target="agent-framework")
    assert [finding.rule for finding in findings] == ["dotnet"] * warned
    for finding in findings:
        mended = made(tmp_path / "after", text=finding.fixes[0].apply(skill).text)
        assert not found(mended, target="agent-framework")
        before, after = (vars(provider_skills(s.folder)["leave"].frontmatter) for s in (skill, mended))
        assert before == after


def test_dotnet_counts_an_emoji_twice(tmp_path):
    assert rules(write_skill(tmp_path, description="😀" * 513), "agent-framework") == ["dotnet"]


def test_a_skill_with_only_an_imports_opening_is_empty(tmp_path):
    told = "Keep its figures and conditions exact. Where it does not cover a question, say so rather than guess."
    assert rules(write_skill(tmp_path, body=f"# Rates\n\nThis comes from “Rates”. {told}\n")) == ["empty-body"]
