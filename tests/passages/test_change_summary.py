from pathlib import Path

import pytest

from studio.passages.change_summary import change_summary
from studio.skill.model import Skill
from tests.support.skills import skill_text

BODY = """# Leave

## Carrying days over

You may carry over **5 days** into the next year. Ask your manager.

## Hotels

| City | Limit |
|---|---|
| London | £180 |
| Leeds | £120 |
"""
RATES = b"Grade,Days\nA,25\nB,28\n"
SKILL = Skill(Path("leave"), skill_text(body=BODY)).with_files({"references/rates.csv": RATES})


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("5 days", "10 days", ["Carrying days over: 5 days, now 10"]),
        ("5 days", "2 weeks", ["Carrying days over: 5 days, now 2 weeks"]),
        ("£120", "£1,200.50", ["Leeds, Limit: £120, now £1,200.50"]),
        ("You may", "You may not", ["Carrying days over: added “not”"]),
        ("manager", "director", ["Carrying days over: “manager”, now “director”"]),
        ("| Leeds | £120 |\n", "", ["Removed the row “Leeds” from Hotels"]),
        ("## Hotels", "## Lodging", ["Renamed the section “Hotels” to “Lodging”"]),
        ("## Hotels", "## Sick days\n\nPhone in.\n\n## Hotels", ["Added the section “Sick days”"]),
        ("| London | £180 |\n| Leeds | £120 |", "| Leeds | £120 |\n| London | £180 |", ["Moved some text"]),
        ("name: leave", "name: holiday", ["Renamed from leave to holiday"]),
        ("**5 days**", "5 days", ["Changed only spacing or formatting"]),
        ("5 days", "5 days", []),
        ("5 days", "5 weeks", ["Carrying days over: 5 days, now 5 weeks"]),
        ("5 days", "ten days", ["Carrying days over: 5 days, now ten"]),
        ("**5 days**", "~~5 days~~", ["Instructions: “5 days” is now struck out"]),
    ],
)
def test_a_change_to_the_text(old, new, said):
    assert change_summary(SKILL, SKILL.with_text(SKILL.text.replace(old, new))) == said


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Up to 1 000 kr.", "Up to 1 500 kr.", "1 000 kr, now 1 500"),
        ("At most £5k a year.", "At most £6k a year.", "£5k, now £6k"),
        ("It is $4,000 spent freely.", "It is $4,500 spent freely.", "$4,000, now $4,500"),
        ("Up to 4 which you choose.", "Up to 5 which you choose.", "4, now 5"),
        ("Pay ₹500 each.", "Pay ₹600 each.", "₹500, now ₹600"),
        ("It is 45p a mile.", "It is 50p a mile.", "45p, now 50p"),
        ("Take 5 working days.", "Take 10 working days.", "5 working days, now 10"),
        ("Take five consecutive days.", "Take four consecutive days.", "five consecutive days, now four"),
        ("Ask by 31/03/2027.", "Ask by 30/04/2027.", "31/03/2027, now 30/04/2027"),
        ("It pays 2.5% more.", "It pays 3% more.", "2.5% more, now 3%"),
        ("Paid ✓", "Paid ✗", "“✓”, now “✗”"),
        ("See [the form](a.md).", "See [the form](b.md).", "“the form” now leads to b.md"),
        ("It is $3. See [$5](a.md).", "It is $3. See [$3](a.md).", "$5, now $3"),
        ("See [the form](a.md).", "See the form.", "“the form” is no longer a link"),
    ],
)
def test_figures_are_given_whole_and_what_marks_mean_is_no_formatting(old, new, said):
    before, after = (Skill(Path("leave"), skill_text(body=body)) for body in (old, new))
    assert change_summary(before, after) == [f"Instructions: {said}"]


def test_figures_come_first_and_our_own_records_are_no_change():
    files = {"a.png": b"", "references/rates.csv": RATES.replace(b"28", b"30"), ".skill-studio-source.json": b"{}"}
    assert change_summary(SKILL, SKILL.with_files(files)) == ["B, Days: 28, now 30", "Added a.png"]


def test_a_renamed_file():
    renamed = SKILL.with_files({"references/rates.csv": None, "references/days.csv": RATES})
    assert change_summary(SKILL, renamed) == ["Renamed rates.csv to days.csv"]


def test_a_removed_section_that_repeated_other_text_is_not_said_to_have_moved():
    repeated = "\n## Again\n\nYou may carry over **5 days** into the next year. Ask your manager.\n"
    assert change_summary(SKILL.with_text(SKILL.text + repeated), SKILL) == ["Removed the section “Again”"]


LODGING = """ID,State,City,County,From,Rate
1,AL,Birmingham,Jefferson,,$126
2,AL,Gulf Shores,Baldwin,March 1,$163
2,AL,Gulf Shores,Baldwin,June 1,$163
"""


@pytest.mark.parametrize(
    ("table", "old", "new", "said"),
    [
        (LODGING, "$126", "$135", ["AL, Birmingham, Rate: $126, now $135"]),
        (
            LODGING,
            "$163",
            "$170",
            ["AL, Gulf Shores, March 1, Rate: $163, now $170", "AL, Gulf Shores, June 1, Rate: $163, now $170"],
        ),
        (LODGING, "1,AL,Birmingham,Jefferson,,$126\n", "", ["Removed the row “AL, Birmingham” from rates.csv"]),
        ("Grade,Days\n1,25\n2,28\n", "28", "30", ["Grade 2, Days: 28, now 30"]),
        ("Grade,Days\n1,25\n2,28\n", "2,28\n", "", ["Removed the row “Grade 2” from rates.csv"]),
    ],
)
def test_a_row_is_named_by_what_tells_it_from_the_others(table, old, new, said):
    before, after = (SKILL.with_files({"references/rates.csv": t.encode()}) for t in (table, table.replace(old, new)))
    assert change_summary(before, after) == said
