from dataclasses import replace

import pytest

from studio.package import Package
from studio.passages.figures import figures_in, values_in
from studio.passages.index import build_index
from studio.passages.search_model import load_encoder
from studio.passages.support import missed_passage, quotation, support_for
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.skills import write_skill

LEAVE = """## Carrying days over

Up to five days can be carried over. They lapse on 31 March. The limit was ~~8~~ before.

## Jury service

Jurors are paid for 10 working days.

## Selling holiday

You can sell holiday back at £1,200 a week.
"""
RATES = "Town,Hotel\n" + "".join(f"Town{chr(97 + n % 26) * (n // 26 + 2)},{n + 300}\n" for n in range(120))


@pytest.fixture
def index(tmp_path):
    files = {"rates.csv": f"{RATES}Seattle,248\n", "scripts/total.py": "# Hotel nights cost 77\n"}
    folders = [write_skill(tmp_path, body=LEAVE), write_skill(tmp_path, "travel", body="Book trains.\n", files=files)]
    return build_index([Package(read_skill(folder), load_target("spec")) for folder in folders])


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("£1200", "£1,200.00"),
        ("1.500 €", "1 500 €"),
        ("12,5 %", "12.5%"),
        ("$50,000", "$50k"),
        ("25 days", "twenty-five days"),
        ("twelve weeks", "12 weeks"),
        ("4 Tage", "vier Tage"),
        ("9 am", "09:00"),
        ("3万円", "３００００円"),
        ("200", "100,200,300 or 100 200"),
    ],
)
def test_a_figure_is_the_same_however_it_is_written(answer, source):
    (figure,) = figures_in(answer)
    assert figure.values & values_in(source)


@pytest.mark.parametrize(
    ("answer", "source"), [("5", "25 or 2.5"), ("£12", "£12.50"), ("1", "1,000"), ("125", "0.125")]
)
def test_a_part_of_a_figure_is_not_that_figure(answer, source):
    assert not figures_in(answer)[0].values & values_in(source)


@pytest.mark.parametrize(
    ("answer", "headings", "unsupported"),
    [
        ("Yes, **5 days** can be carried over. They lapse on 31 March.", ["Carrying days over"], []),
        ("1. Up to 5 days can be carried over.\n2. See [this](https://example.com/7).", ["Carrying days over"], []),
        ("Up to 8 days can be carried over.", ["Carrying days over"], ["8"]),
        ("Your 3 days can be carried over.", ["Carrying days over"], []),
        ("You are paid for 10 working days.", ["Jury service"], []),
        ("Unfortunately the handbook gives no information.", [], []),
    ],
)
def test_an_answer_is_traced(index, answer, headings, unsupported):
    support = support_for("Can my 3 days be carried over?", answer, index)
    assert ([source.heading for source in support.sources], list(support.unsupported)) == (headings, unsupported)


@pytest.mark.parametrize(
    ("answer", "source", "unsupported"),
    [
        ("$30", "30 hours", ["$30"]),
        ("30 weeks", "30 days", ["30"]),
        ("€30", "£30", ["€30"]),
        ("£45", "45p", ["£45"]),
        ("30 cents", "$30", ["30"]),
        ("10 weeks", "5 to 10 days", ["10"]),
        ("5%", "five days", ["5%"]),
        ("£0.45", "45p", []),
        ("30 cents", "$0.30", []),
        ("$30", "30 hours or $30", []),
        ("$30", "30", []),
        ("30", "30 hours", []),
        ("3 nights", "three days", []),
        ("5 days", "5 to 10 days", []),
        ("€12", "twelve", []),
        ("€7", "much", ["€7"]),
        ("7 days", "much", []),
    ],
)
def test_a_number_in_another_unit_is_no_ground_for_an_amount(tmp_path, answer, source, unsupported):
    skill = read_skill(write_skill(tmp_path, body=f"## Permits\n\nA parking permit takes {source}.\n"))
    index = build_index([Package(skill, load_target("spec"))])
    support = support_for("Does a parking permit take 7 days?", f"A parking permit takes {answer}.", index)
    assert list(support.unsupported) == unsupported


def test_a_figure_needs_its_own_row_or_a_scripts_output(index):
    def traced(price, **options):
        support = support_for("What may a hotel in Seattle cost?", f"In Seattle a hotel is {price}.", index, **options)
        return [source.cells for source in support.sources], support.unsupported

    assert traced("$248") == ([("Seattle", "248")], ())
    assert [traced(price)[1] for price in ("$310", "$77")] == [("$310",), ("$77",)]
    assert traced("$496", given=["Total: 496.00"])[1] == ()
    assert traced("$248", skills=["leave"]) == ([], ("$248",))


def test_a_quotation_is_the_part_that_the_answer_draws_on(index):
    rules = replace(index.passages[0], words="• The year starts in May.\n• Five days carry over.\n• Book ahead.")
    assert quotation(rules, "Up to **5**.") == "Five days carry over."
    assert quotation(rules, "Your year starts in May. Please book ahead.") == "The year starts in May.\n… Book ahead."
    assert quotation(rules, "Ja.").count("\n") == 2


def test_a_miss_is_a_passage_in_a_skill_that_was_not_loaded(index):
    assert missed_passage("Can I sell holiday back?", index, ["travel"]).heading == "Selling holiday"
    assert not missed_passage("Can I sell holiday back?", index, ["leave"])
    assert not missed_passage("Which working browser should I install?", index, [])


def test_meaning_finds_a_miss_in_other_words(index, search_model):
    index = index.with_meaning(load_encoder())
    assert missed_passage("Can I cash in my vacation?", index, []).heading == "Selling holiday"
    assert not missed_passage("Who wrote Hamlet?", index, [])


def test_an_answer_that_declines_has_no_source_for_its_common_words(tmp_path, search_model):
    body = "The company does not refund a course that is provided in working hours. Ask for information before paying."
    index = build_index([Package(read_skill(write_skill(tmp_path, body=body)), load_target("spec"))])
    said = "Is the gym paid for?", "The information provided does not mention that the company has a gym."
    assert support_for(*said, index).sources
    assert not support_for(*said, index.with_meaning(load_encoder())).sources
