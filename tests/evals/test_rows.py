import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.evals.cases import CASES_FILE, attachments_of, read_cases
from studio.evals.exchange import finder_for
from studio.evals.figure_questions import suggest_rows
from studio.evals.grounds import excerpt_for
from studio.evals.rows import AgentQuestion, rows_of, with_changes
from studio.evals.search import hits_in_tests, with_tests_replaced
from studio.skill.search import pattern_for
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.commands import command
from tests.support.evals import write_policies
from tests.support.skills import write_skill


def opened(root):
    skills = open_workspace(root).skills
    return skills, finder_for(skills, load_target("agent-builder"))


def suggested(root):
    skills, finder = opened(root)
    return {row.question: row.answer for row in suggest_rows(finder, [skill.folder for skill in skills], [])}


def test_a_moved_row_takes_its_files_its_trigger_and_other_tools_keys(tmp_path):
    case = {"id": 7, "prompt": "Days?", "expected_output": "25", "files": ["evals/a.txt"], "tag": "x"}
    write_policies(tmp_path, [case], {"days?": True, "Hotels?": False})
    (tmp_path / "leave/evals/a.txt").write_text("Payslip")
    skills = open_workspace(tmp_path).skills
    row, near_miss = rows_of(skills[0])
    leave, travel = with_changes(skills, [(row, replace(row, folder=skills[1].folder))])
    [moved] = rows_of(travel)
    assert rows_of(leave) == [near_miss]
    assert (moved.answer, moved.case.entry["tag"], moved.case.entry["id"], moved.trigger.query) == (
        "25",
        "x",
        1,
        "Days?",
    )
    assert attachments_of(travel, moved.case)[0].data == b"Payslip"
    with pytest.raises(StudioError, match="in the meantime"):
        with_changes([leave, travel], [(row, None)])


@pytest.mark.parametrize(
    ("question", "answer", "heading", "problem"),
    [
        ("How much holiday do I get?", "25 days", "Holiday", ""),
        ("How much vacation do I get?", "Twenty-five days", "Holiday", ""),
        ("How much holiday do I get?", "28 days", "Holiday", "Does not say 28"),
        ("When may I take a sabbatical?", "After 25 years", "Sabbatical", "Does not say 25"),
        ("Who knows about a sabbatical?", "Ask Priya", "Sabbatical", ""),
        ("Who knows about a sabbatical?", "Ask Thomas", "Sabbatical", "Does not say Thomas"),
        ("Can I bring my dog?", "Yes", None, "No passage found"),
    ],
)
def test_a_row_finds_its_passage_and_what_it_no_longer_says(tmp_path, question, answer, heading, problem):
    skills, finder = opened(write_policies(tmp_path))
    grounds = finder.of_row(AgentQuestion(skills[0].folder, question, answer))
    assert (grounds.passage and grounds.passage.heading, grounds.problem) == (heading, problem)


def test_a_question_in_other_words_gets_a_guess_and_an_unrelated_one_does_not(search_model):
    skills, finder = opened(Path(__file__).parents[2] / "resources/example")
    rows = {row.question: row for skill in skills for row in rows_of(skill) if not row.is_near_miss}
    assert [question for question, row in rows.items() if finder.of_row(row).problem] == []
    receipt = rows["I lost a taxi receipt, can I still claim?"]
    assert (grounds := finder.of_row(receipt)).hedged(grounds.passage.heading) == "Perhaps: How to claim"
    assert finder.of_row(AgentQuestion(receipt.folder, "Can I bring my dog?", "")).problem == "No passage found"


def test_a_row_in_the_wrong_skill_points_to_the_right_one_and_sections_without_a_row_are_listed(tmp_path):
    skills, finder = opened(write_policies(tmp_path))
    wrong, right = (finder.of_row(AgentQuestion(s.folder, "What is the hotel limit?", "£180")) for s in skills)
    assert (wrong.passage, wrong.elsewhere) == (None, right.passage)
    assert [passage.heading for passage in finder.untested([wrong, right])] == ["Holiday", "Sabbatical", "Claims"]


def test_figures_become_the_questions_that_they_answer(tmp_path):
    body = (
        "# Pay\n\n## Pension\n\nAcme contributes 5% of your salary. For example, at Acme staff get 9 days."
        " We pay ~~£4~~ nothing."
        "\n\n## Rates\n\n| Town | Day rate |\n|---|---|\n| York | £40 |\n"
    )
    write_skill(write_policies(tmp_path), "pay", body=body)
    assert suggested(tmp_path) == {
        "How many days of holiday do staff get every year?": "25 days",
        "Holiday: How many days can I carry over into the next year?": "Up to 5 days",
        "Pension: What percentage of my salary does Acme contribute?": "5%",
        "What is the day rate for York?": "£40",
        "How much is the hotel limit in London per night?": "£180",
        "How soon should I submit my claim after the trip?": "30 days",
    }


def test_german_text_gets_german_questions(tmp_path):
    body = (
        "# Urlaub\n\nAlle Mitarbeiter haben 30 Tage Urlaub im Jahr. "
        + "Das ist für die Erholung und wird nicht ausgezahlt. " * 8
    )
    write_skill(tmp_path, "urlaub", body=body)
    assert suggested(tmp_path) == {"Alle Mitarbeiter haben wie viele Tage Urlaub im Jahr?": "30 Tage"}


def test_a_german_question_has_no_clause_number_and_is_not_cut_at_an_abbreviation(tmp_path):
    body = (
        "# Reisen\n\n## § 7 Bewirtung\n\n(1) Ab 250,00 € (inkl. MwSt.) ist die Rechnung vorzulegen. "
        + "Das ist für die Steuer und wird nicht ausgezahlt. " * 8
    )
    write_skill(tmp_path, "reisen", body=body)
    assert suggested(tmp_path) == {"Bewirtung: Ab wie viel € ist die Rechnung vorzulegen?": "250,00 €"}


def test_a_real_handbook_gives_twenty_tests_across_its_skills(shared, tmp_path, capsys):
    command(capsys, "import", *(shared / "real/handbook").glob("*.*x"), "--split", "--skills", 6, "--into", tmp_path)
    skills, finder = opened(tmp_path)
    rows = suggest_rows(finder, [skill.folder for skill in skills], [])
    assert len(rows) == 20
    assert len({row.folder for row in rows}) >= 5
    assert "Three options" not in [row.answer for row in rows]  # It only leads into a list.
    assert ("How much is the referral bonus?", "$5,000") in [(row.question, row.answer) for row in rows]
    assert not {row.question for row in rows} & {row.question for row in suggest_rows(finder, {rows[0].folder}, rows)}


def test_find_and_replace_reach_what_the_author_wrote_and_not_the_format(tmp_path):
    sentences = [
        'The answer gives the figure "25"',
        "The answer agrees with this: 25 days",
        'The answer contains "25 d"',
    ]
    case = {"prompt": "Is 250 the answer?", "expected_output": "25 days", "assertions": sentences}
    skill = open_workspace(write_policies(tmp_path, [case], {"Is it 25 days?": True})).skills[0]
    assert [hit.line for hit in hits_in_tests(skill, pattern_for("answer", False))] == ["Is 250 the answer?"]
    edited = with_tests_replaced(skill, pattern_for("25 d", False), '28 "d')
    assert [one.text for one in read_cases(edited)[0].expectations] == [
        "28",
        'The answer agrees with this: 28 "days',
        '28 "d',
    ]
    assert json.loads(edited.text_of(CASES_FILE))["evals"][0]["expected_output"] == '28 "days'
    assert rows_of(edited)[1].question == 'Is it 28 "days?'


def test_a_question_about_a_hotel_finds_its_row_under_lodging(shared, tmp_path, capsys):
    command(capsys, "import", *sorted((shared / "real/handbook").glob("*.*x")), "--split", "--into", tmp_path)
    _, finder = opened(tmp_path)
    asked = "Hotel limit in Denver in June?", "215"
    grounds = finder.of_row(AgentQuestion(tmp_path / finder.best_skill(*asked), *asked))
    assert ("Denver" in grounds.passage.words, grounds.problem) == (True, "")


def test_an_answer_in_words_rests_on_the_passage_that_has_them(tmp_path, shared, search_model, capsys):
    command(capsys, "import", shared / "real/documents/azure-samples/PerksPlus.pdf", "--into", tmp_path)
    [file] = tmp_path.glob("*/SKILL.md")
    # Under this title the introduction is closest in meaning.
    titled = re.sub(r"(?m)^# .*", "# What is covered and what is not covered", file.read_text(encoding="utf-8"))
    file.write_text(titled, encoding="utf-8")
    [skill], finder = opened(tmp_path)
    question, answer = "Does PerksPlus pay for medical treatments?", "No, medical treatments are not covered"
    assert finder.index.has_meaning
    assert finder.of_row(AgentQuestion(skill.folder, question, answer)).passage.heading == "What is Not Covered?"


def test_a_question_with_no_passage_has_the_nearest_and_a_copied_answer_settles_it(tmp_path):
    rule = "Parking fines and speeding tickets are never reimbursed"
    write_skill(write_policies(tmp_path), "cars", body=f"# Cars\n\n## Penalties\n\n{rule}.\n")
    row = AgentQuestion(tmp_path / "cars", "A warden clamped my van outside the client's yard. Who pays the fine?")
    finder = opened(tmp_path)[1]
    assert (finder.of_row(row).problem, finder.of_row(row).nearest.heading) == ("No passage found", "Penalties")
    assert finder.of_row(replace(row, answer=rule)).problem == ""
    assert finder.of_row(replace(row, answer="Your department pays the warden")).problem == "No passage found"


def test_a_quotation_reaches_the_figure_that_the_agent_gave_where_the_correct_one_is_missing(tmp_path):
    words = "Every employee has a learning budget. " + "It is meant for all sorts of courses. " * 9 + "It is $4,000."
    write_skill(tmp_path, "learning", body=f"# Learning\n\n{words}\n")
    (passage,) = opened(tmp_path)[1].index.passages
    row = AgentQuestion(tmp_path / "learning", "How big is my learning budget?", "$4,500")
    assert "$4,000" in excerpt_for(row, passage, 120, said="You have $4,000.")
