import json
import subprocess
import sys

import pytest

from studio.errors import StudioError
from studio.importer.templates import all_templates, from_answers, from_template
from studio.resources import RESOURCES
from studio.skill.saving import create_skill
from tests.support.skills import findings, provider_skills


def test_every_bundled_template_is_listed():
    folders = {path.parent.name for path in (RESOURCES / "templates").glob("*/SKILL.md")}
    assert {template.id for template in all_templates()} == folders
    assert len(folders) == 8


@pytest.mark.parametrize("template", all_templates(), ids=lambda template: template.id)
def test_a_template_lacks_only_what_the_author_must_fill_in_and_has_tests(template, tmp_path):
    skill = create_skill(from_template(template, tmp_path, "Our Skill"), tmp_path)
    found = findings(tmp_path)
    assert found
    assert all("[Fill in:" in finding.message for finding in found)
    assert {entry["should_trigger"] for entry in json.loads(skill.text_of("evals/eval_queries.json"))} == {True, False}
    answers = json.loads(skill.text_of("evals/evals.json"))
    assert answers["skill_name"] == skill.name == "our-skill"
    assert all(test["prompt"] and test["assertions"] for test in answers["evals"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--amount 25 --hours 30 --full-time 37.5", "Result: 20\n"),
        ("--amount 730 --hours 40 --full-time 40 --year-start 2027-01-01 --first-day 2027-07-01", "Result: 368\n"),
        ("--amount 25 --hours 20 --full-time 37.5 --round-up-to 0.5", "Result: 13.5\n"),
        ("--amount 25 --hours 40 --full-time 37.5", "cannot be more"),
        ("--amount 25 --hours 1 --full-time 1 --year-start 2027-01-01 --last-day 2026-05-01", "outside the year"),
    ],
)
def test_the_calculation(options, expected):
    script = RESOURCES / "templates/pro-rata-calculation/scripts/pro_rata.py"
    ran = subprocess.run([sys.executable, script, *options.split()], capture_output=True, text=True)
    assert expected in ran.stdout + ran.stderr


def test_four_answers_make_a_skill_that_the_provider_loads(tmp_path):
    answers = (
        "it explains leave: policy #12",
        "Someone asks about holiday.",
        "Pay",
        "1) Ask the *grade*\n\n- Look it up",
    )
    skill = create_skill(from_answers(tmp_path, "Annual Leave (UK)", *answers), tmp_path)
    assert not findings(tmp_path)
    assert provider_skills(tmp_path)["annual-leave-uk"].frontmatter.description == (
        "Explains leave: policy #12. Use when someone asks about holiday. Do not use for pay."
    )
    assert "1. Ask the \\*grade\\*\n2. Look it up" in skill.body


@pytest.mark.parametrize(
    ("when", "sentence"),
    [
        ("When staff ask", "Use when staff ask."),
        ("Use it for HR questions", "Use for HR questions."),
        ("HR questions\nholiday requests", "Use for HR questions; holiday requests."),
        ("Users need a form", "Use when users need a form."),
    ],
)
def test_however_the_answer_is_worded_it_reads_as_a_sentence(tmp_path, when, sentence):
    assert from_answers(tmp_path, "", "Explains leave", when).description == f"Explains leave. {sentence}"


@pytest.mark.parametrize(("does", "cause"), [(" ", "Say what the skill does"), ("word " * 300, "1,024")])
def test_answers_that_cannot_make_a_valid_skill_are_explained(tmp_path, does, cause):
    with pytest.raises(StudioError, match=cause):
        from_answers(tmp_path, "Leave", does, "someone asks")
