"""The list of skills in the agent's instructions, and the review of the agent's own details."""

import pytest

from studio.checks import check_workspace
from studio.documents.text import utf16_length
from studio.errors import StudioError
from studio.package.details import listed_names, naming_advice, with_skills_named
from studio.skill.lifecycle import renamed
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.exports import export_to, set_details
from tests.support.findings import made
from tests.support.skills import rules

OWN = "Never give legal advice.\n- `HR`: the People team"
CARD = "4539 1488 0343 6467"


@pytest.fixture
def skills(example):
    return open_workspace(example).skills


def test_the_list_follows_the_author_s_words_and_is_added_once(skills):
    named = with_skills_named(OWN, skills, 8000)
    assert named.startswith(f"{OWN}\n\n")
    assert all(f"• {skill.name}: “{skill.description}”" in named for skill in skills)
    assert with_skills_named(named, skills, 8000) == named


@pytest.mark.parametrize("ending", ["", "\n\nBe brief."])
def test_only_the_lines_of_renamed_removed_and_added_skills_change(skills, tmp_path, ending):
    leave, parental, travel = skills
    before = (
        with_skills_named(OWN, skills, 8000).replace(f"{leave.description}”", f"{leave.description}” Ask.") + ending
    )
    new = made(tmp_path, "pensions", description="Use when staff ask about pensions.")
    after = with_skills_named(before, [renamed(leave, "holiday"), parental, new], 8000)
    wanted = before.replace("annual-leave:", "holiday:")
    assert after == wanted.replace(f"{travel.name}: “{travel.description}", f"pensions: “{new.description}")


@pytest.mark.parametrize("own", [0, 6000, 7400])
def test_the_list_stays_within_the_limit(tmp_path, own):
    skills = [made(tmp_path, f"topic-{n}", description=f"Use for 😀 topic {n}, " * 50 + "or so.") for n in range(8)]
    named = with_skills_named("x" * own, skills, 8000)
    assert named.startswith("x" * own)
    assert utf16_length(named) <= 8000
    assert listed_names(named) == [skill.name for skill in skills]
    assert not naming_advice(named, skills)


@pytest.mark.parametrize(
    ("description", "line"),
    [
        ("Use for leave (UK only).", "Use for leave (UK only)."),
        (
            f"About time off. Use when someone asks about holidays ({'vacation, ' * 20}PTO); sabbaticals (pay).",
            "About time off. Use when someone asks about holidays; sabbaticals.",
        ),
        (f"Covers {'pay, ' * 70}and leave. Use when staff ask. Not for tax.", "Use when staff ask. Not for tax."),
    ],
)
def test_a_skill_s_line_is_short_and_says_when(tmp_path, description, line):
    skills = [made(tmp_path, "leave", description=description)]
    named = with_skills_named(OWN, skills, 8000)
    assert named.endswith(f"• leave: “{line}”")
    assert not naming_advice(named, skills)


def test_a_changed_description_is_noticed_and_quoted_again(tmp_path):
    old = made(tmp_path / "old", "leave", description="Use for “leave” of up to 5 days.")
    new = made(tmp_path / "new", "leave", description="Use for “leave” of up to 10 days.")
    before = with_skills_named(OWN, [old], 8000) + " Say “please” first."
    assert not naming_advice(before, [old])
    assert "today’s description of leave" in naming_advice(before, [new])
    assert with_skills_named(before, [new], 8000) == before.replace("5 days", "10 days")


@pytest.mark.parametrize("own", ["", "Antworte kurz, und gib nie eine Rechtsauskunft, wenn die Frage nicht klar ist."])
def test_the_list_is_in_the_agents_language_and_has_no_markdown(tmp_path, own):
    skill = made(tmp_path, "urlaub", description="Für Fragen zu Urlaub und zur Zahl der Tage, die übertragen werden.")
    named = with_skills_named(own, [skill], 8000)
    assert "Prüfe vor jeder Antwort" in named
    assert "`" not in named


def test_with_no_room_the_author_is_told_how_much_to_cut(skills):
    with pytest.raises(StudioError, match=r"Shorten the instructions by \d+ characters"):
        with_skills_named("x" * 7900, skills, 8000)


def test_a_list_that_is_out_of_date_is_a_warning(example, skills):
    set_details(example, instructions=OWN)
    assert "skill-list" not in rules(example)
    set_details(example, instructions=with_skills_named(OWN, skills, 8000))
    assert "skill-list" not in rules(example)
    set_details(example, instructions=with_skills_named(OWN, [renamed(skills[0], "holiday"), *skills[1:]], 8000))
    assert "skill-list" in rules(example)


@pytest.mark.parametrize(
    "details", [{"instructions": f"Pay with {CARD}."}, {"starters": ("Hello", f"Is {CARD} ours?")}]
)
def test_private_text_in_the_details_holds_the_exports_that_carry_it(example, tmp_path, details):
    set_details(example, **details)
    for target in ("agent-builder", "toolkit"):
        with pytest.raises(StudioError, match="payment card") as refusal:
            export_to(example, tmp_path / target, target)
        assert CARD not in str(refusal.value)
    assert not check_workspace(open_workspace(example), load_target("m365-plugin")).blocking()
