import json
from pathlib import Path

import pytest

from studio.checks import check_workspace
from studio.cli import run
from studio.documents.converter import as_text
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.skills import findings, write_skill


def conflicts(folder):
    return [finding for finding in findings(folder) if finding.rule == "conflicting-figures"]


def in_one_skill(folder, one, other):
    return conflicts(write_skill(folder, "handbook", body=f"## Rules\n\n{one}\n\n## Questions\n\n{other}\n"))


def in_two_skills(folder, one, other):
    write_skill(folder, "handbook", body=f"{one}\n")
    write_skill(folder, "joining", description="Use when someone is new.", files={"references/a.md": f"{other}\n"})
    return conflicts(folder)


@pytest.mark.parametrize("where", [in_one_skill, in_two_skills])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Employees get 25 days of vacation.", "You have 22 vacation days."),
        ("Employees get **25** days of\nannual leave each year.", "Your holiday entitlement is twenty-two days."),
        ("Full-time staff receive 25 working days of paid vacation.", "Everyone gets four weeks of vacation."),
        ("Employees get 25 days of vacation.", "You have 22 vacation days [Legal: is this still right?]."),
        ("The probation period is six months.", "There is a 3-month probationary period."),
        ("The notice period is 4 weeks.", "You must give two weeks' notice."),
        ("The meal allowance is £40 a day.", "You can claim up to 35 GBP per day for meals."),
        ("We match 5% of pension contributions.", "Pension contributions are matched at 4 percent."),
        ("Submit expenses within 30 days.", "Expenses must be submitted within 60 days."),
        ("Mileage is reimbursed at $0.67 per mile.", "The mileage rate is $0.58 per mile."),
        ("You can carry over 5 vacation days.", "Up to 10 days of vacation may be carried over."),
        ("| Benefit | Amount |\n|---|---|\n| Vacation | 25 days |", "You have 22 vacation days."),
        ("| Benefit | Number |\n|---|---|\n| Vacation days | 25 |", "You have 22 vacation days."),
        ("Alle Mitarbeiter haben Anspruch auf 30 Tage Urlaub.", "Sie erhalten 28 Urlaubstage pro Jahr."),
        ("Der Jahresurlaub beträgt dreißig Arbeitstage.", "Du hast 28 Tage Urlaub."),
        ("Die Probezeit dauert sechs Monate.", "Es gilt eine Probezeit von 3 Monaten."),
        ("Das Weiterbildungsbudget beträgt 1.500 € pro Jahr.", "Du hast ein Weiterbildungsbudget von 1.000 Euro."),
    ],
)
def test_two_figures_for_one_thing_conflict_however_they_are_worded(tmp_path, where, one, other):
    [found] = where(tmp_path, one, other)
    skills = {skill.identity: skill for skill in open_workspace(tmp_path).skills}
    for side in found.sides:
        assert skills[side.identity].text_of(side.file).startswith(side.text, side.start)
        assert side.start <= side.span[0] < side.span[1] <= side.start + len(side.text)


@pytest.mark.parametrize("where", [in_one_skill, in_two_skills])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("You get 15 days of vacation.", "You get three weeks of vacation."),
        ("You get 25 days of vacation.", "You get 10 days of sick leave."),
        ("You get 25 days of vacation.", "You can carry over 5 vacation days."),
        ("You get 25 days of vacation.", "Part-time staff get 12 vacation days."),
        ("You get 25 days of vacation.", "After 5 years, you get 30 vacation days."),
        ("You get 25 days of vacation.", "If you joined in July, you get 12 vacation days."),
        ("You get 25 days of vacation.", "Request vacation 14 days in advance."),
        ("You get 5 weeks of vacation a year.", "You must take at least 10 days of vacation."),
        ("You get 25 days of vacation a year.", "You can take up to 10 consecutive vacation days."),
        ("You get 25 days of vacation.", "You earn 2 vacation days a month."),
        ("You get 25 days of vacation.", "For example, Sam has 12 vacation days."),
        ("You get 25 days of vacation.", "You get ~~22 vacation days~~ more now."),
        ("You get 25 days of vacation.", "```\nYou get 22 vacation days.\n```"),
        ("In Germany you get 30 days of vacation.", "In France you get 25 days of vacation."),
        ("In Ruritania you get 30 days of vacation.", "You get 25 days of vacation."),
        ("### Germany\n\nYou get 30 days of vacation.", "### France\n\nYou get 25 days of vacation."),
        ("### Leeds office\n\nYou get 30 days of vacation.", "### Ghent office\n\nYou get 25 days of vacation."),
        ("For contractors:\n\n- You get 10 vacation days.", "You get 25 days of vacation."),
        ("Grade 3 gets 25 vacation days.", "Grade 4 gets 28 vacation days."),
        ("Grade A gets 25 vacation days.", "Grade B gets 28 vacation days."),
        ("The meal allowance is $50 for dinner.", "The meal allowance is $20 for lunch."),
        ("The company pays 80% of the premium.", "Employees pay 20% of the premium."),
        ("The meal allowance is $50.", "The meal allowance is €45."),
        ("### Sickness\n\nYou get 10 days of leave.", "### Moving house\n\nYou get 2 days of leave."),
        ("| Level | Vacation |\n|---|---|\n| One | 25 days |\n| Two | 28 days |", "Ask early."),
        ("In Österreich gibt es 25 Urlaubstage.", "In Deutschland gibt es 30 Urlaubstage."),
        ("Sie erhalten 30 Urlaubstage.", "Auszubildende erhalten 24 Urlaubstage."),
        ("Sie erhalten 30 Urlaubstage.", "Sie erhalten 2 Tage Sonderurlaub."),
    ],
)
def test_figures_for_different_cases_do_not_conflict(tmp_path, where, one, other):
    assert where(tmp_path, one, other) == []


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [("expenses-benefits-and-pay", "joining", 1), ("leeds-and-york-office", "ghent-office", 0)],
)
def test_a_skill_named_after_several_topics_is_compared_with_a_section_on_one(tmp_path, one, other, count):
    write_skill(tmp_path, one, body="## Learning budget\n\nYou have an annual budget of $4,500.\n")
    write_skill(tmp_path, other, body="## Benefits at a glance\n\nYour learning budget is $4,000 a year.\n")
    assert len(conflicts(tmp_path)) == count


def test_the_real_handbook_agrees_with_itself_until_a_figure_is_planted(shared, tmp_path):
    path = shared / "real" / "handbook" / "Clef handbook.docx"
    write_skill(tmp_path, "handbook", files={"references/all.md": as_text(path.name, path.read_bytes())})
    assert conflicts(tmp_path) == []
    planted = "You have 22 vacation days.\n\nParental leave lasts ten weeks.\n\nThe referral bonus is $3,000.\n"
    write_skill(tmp_path, "joining", description="Use when someone is new.", body=planted)
    report = check_workspace(open_workspace(tmp_path), load_target("spec"))
    assert [f.sides[1].text for f in report.findings if f.sides] == planted.strip().split("\n\n")


def test_the_command_gives_both_places_of_a_conflict_between_skills(tmp_path, capsys):
    in_two_skills(tmp_path, "Employees get 25 days of vacation.", "Welcome.\n\nYou have 22 vacation days.")
    run(["check", str(tmp_path), "--json"])
    [found] = json.loads(capsys.readouterr().out)["findings"]
    lines = [Path(place["path"]).read_text().splitlines()[place["line"] - 1] for place in found["places"]]
    assert lines == ["Employees get 25 days of vacation.", "You have 22 vacation days."]
    run(["check", str(tmp_path)])
    assert "a.md:3\n" in capsys.readouterr().out


def test_a_sentence_does_not_disagree_with_its_own_copy(shared, tmp_path):
    path = shared / "real" / "handbook" / "Clef handbook.docx"
    text = as_text(path.name, path.read_bytes())
    assert in_two_skills(tmp_path, text, text) == []


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("Vacation and Sick Leave", "Observed Holiday List", 1),
        ("Vacation and Sick Leave", "Bereavement Leave", 0),
        ("Vacation and sick leave in Leeds", "Vacation in Ghent", 0),
        ("Leeds vacation and sick leave", "Ghent vacation and sick leave", 0),
    ],
)
def test_a_heading_that_only_lists_topics_is_no_special_case(tmp_path, one, other, count):
    body = f"## {one}\n\nWe offer 15 days of paid vacation.\n\n## {other}\n\nYou get 20 days of paid vacation.\n"
    assert len(conflicts(write_skill(tmp_path, "time-off", body=body))) == count
