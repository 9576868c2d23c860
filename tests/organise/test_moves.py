import json
import random
import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest

from studio.cli import run
from studio.evals.cases import read_cases
from studio.evals.questions import read_questions
from studio.organise import moves
from studio.organise.sections import outline_of, with_all_parts
from studio.skill.fitter import Size, made_to_fit
from studio.skill.reader import read_skill
from studio.skill.saving import create_skill, save_skill
from studio.skill.titles import skill_title
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.skills import write_skill

TARGET = load_target("agent-builder")
HOTELS = "## Hotels\n\nA night costs at most the [rate](references/rates.csv).\n\n### Breakfast\n\nIt is included.\n"
TRAINS = "## Trains\n\nTravel in second class.\n"


@pytest.fixture
def make(tmp_path):
    return lambda name, body, files=None: read_skill(write_skill(tmp_path, name, body=body, files=files))


def section(skill, title):
    return next(found for found in with_all_parts(outline_of(skill).sections) if found.title == title)


def titles(skill):
    return [found.title for found in outline_of(skill).sections]


def move(giver, title, receiver, before=None):
    return moves.move(giver, [section(giver, title)], receiver, before and section(receiver, before), TARGET)


def test_a_section_goes_word_for_word_with_its_file(make):
    giver = make("travel", f"# Travel\n\n{HOTELS}\n{TRAINS}", {"references/rates.csv": "City,Rate\nOslo,90\n"})
    moved = move(giver, "Hotels", make("pay", "# Pay\n\n## Payday\n\nMonthly.\n"), before="Payday")
    assert (moved.giver.body, moved.giver.files) == (f"# Travel\n\n{TRAINS}", ())
    assert moved.receiver.body == f"# Pay\n\n{HOTELS}\n## Payday\n\nMonthly.\n"
    assert moved.receiver.text_of("references/rates.csv") == "City,Rate\nOslo,90\n"


def test_a_shared_file_is_copied_under_a_free_name_and_stays_left_out(make):
    giver = make("travel", f"{HOTELS}\n{TRAINS}See references/rates.csv.\n", {"references/rates.csv": "a,b\n"})
    receiver = make("pay", "## Pay\n\nIn references/rates.csv.\n", {"references/rates.csv": "c,d\n"})
    moved = move(giver.with_left_out("references/rates.csv"), "Hotels", receiver)
    assert (moved.copied, moved.giver.files) == (("references/rates.csv",), giver.files)
    assert "[rate](references/rates-2.csv)" in moved.receiver.body
    assert [file.read() for file in moved.receiver.files] == [b"a,b\n", b"c,d\n"]
    assert moved.receiver.choices.left_out == {"references/rates-2.csv"}


def test_a_script_takes_along_what_it_imports_and_its_mark_of_a_server(make):
    files = {"scripts/run.py": "import sums\n", "scripts/sums.py": "open('a.csv')", "assets/a.csv": "1", "b.txt": "2"}
    giver = make("travel", f"## Sums\n\n```\npython scripts/run.py\n```\n\n{TRAINS}", files)
    giver = replace(giver, choices=replace(giver.choices, from_server=frozenset({"scripts/sums.py"})))
    moved = move(giver, "Sums", make("pay", "Monthly.\n"))
    assert (list(moved.giver.files_by_path), len(moved.receiver.files)) == (["b.txt"], 3)
    assert moved.receiver.choices.from_server == {"scripts/sums.py"}


@pytest.mark.parametrize(
    ("body", "title", "arrives"),
    [
        (HOTELS, "Breakfast", "## Breakfast\n\nIt is included.\n"),
        ("Bus\n===\n\nFree.\n\nTram\n===\n\nPaid.\n", "Bus", "## Bus\n\nFree.\n"),
        ("# Travel\n\nGo by bus.\n", "Travel", "## Travel\n\nGo by bus.\n"),
        ("## A\n\nSee [it].\n\n## B\n\n[it]: https://a.org\n", "A", "## A\n\nSee [it].\n\n[it]: https://a.org\n"),
        ("### A\n\n```\n# not a heading\n```\n", "A", "## A\n\n```\n# not a heading\n```\n"),
    ],
)
def test_what_arrives_reads_as_it_did(make, body, title, arrives):
    moved = move(make("travel", body), title, make("pay", "## Pay\n\nMonthly."))
    assert moved.receiver.body == f"## Pay\n\nMonthly.\n\n{arrives}"


def test_only_the_tests_that_a_section_answers_go_with_it(make):
    cases = [
        {"id": 1, "prompt": "Is breakfast included?", "assertions": ['The agent loaded the skill "travel"']},
        {"id": 2, "prompt": "Which class on trains?"},
    ]
    queries = [{"query": "hotel breakfast", "should_trigger": wanted} for wanted in (True, False)]
    files = {"evals/evals.json": json.dumps({"evals": cases}), "evals/eval_queries.json": json.dumps(queries)}
    own = {"evals/evals.json": json.dumps({"evals": [{"id": 1, "prompt": "When is payday?"}]})}
    moved = move(make("travel", f"{HOTELS}\n{TRAINS}", files), "Hotels", make("pay", "Monthly.\n", own))
    assert [case.prompt for case in read_cases(moved.giver)] == ["Which class on trains?"]
    arrived = read_cases(moved.receiver)[1]
    assert (arrived.entry["id"], arrived.expectations[0].text, moved.tests) == (2, "pay", 2)
    assert [[q.should_trigger for q in read_questions(s)] for s in (moved.giver, moved.receiver)] == [[False], [True]]


def long_text(name, count, words=700):
    return "".join(
        f"## {name} {n}x\n\n{f'{name}{n} ' * words}\n\n### Inner {name} {n}x\n\nEnd.\n\n" for n in range(count)
    )


def test_a_receiver_that_overflows_is_fitted_and_still_shows_every_section(make):
    moved = move(make("a", long_text("alpha", 2)), "alpha 1x", make("b", long_text("beta", 4, 750)))
    assert moved.refitted
    assert len(moved.receiver.text) <= TARGET.limits.characters
    assert titles(moved.receiver) == [*(f"beta {n}x" for n in range(4)), "alpha 1x"]


@pytest.mark.parametrize("seed", range(6))
def test_no_word_is_lost_or_doubled_however_fitted_skills_are_shuffled(make, seed):
    def words(skills):
        texts = (skill.text_of(path) for skill in skills for path in ("SKILL.md", *skill.files_by_path))
        return Counter(word for text in texts for word in re.findall(r"\b[a-z]+\d+ |End\.", text))

    chance = random.Random(seed)
    sizes = ("alpha", 30, 100), ("beta", 5, 500), ("gamma", 2, 10)
    skills = [made_to_fit(make(n, f"# {n}\n\n{long_text(n, *size)}"), Size(8000)) for n, *size in sizes]
    before = words(skills)
    for _ in range(12):
        one, other = chance.randrange(3), chance.randrange(3)
        if not (candidates := list(with_all_parts(outline_of(skills[one]).sections))):
            continue
        chosen = chance.choice(candidates)
        place = chance.choice([None, *(s for s in outline_of(skills[other]).sections if s != chosen)])
        if one == other:
            skills[one] = moves.reorder(skills[one], [chosen], place, TARGET)
        else:
            moved = moves.move(skills[one], [chosen], skills[other], place, TARGET)
            skills[one], skills[other] = moved.giver, moved.receiver
        assert words(skills) == before
        assert chosen.title in titles(skills[other])
        assert all(path in skill.body for skill in skills for path in skill.files_by_path)


def test_a_merge_keeps_the_opening_and_every_file(make):
    giver = make("travel", f"# Travel\n\nBe exact.\n\nAsk first.\n\n{TRAINS}", {"notes.txt": "Unlinked"})
    merged = moves.merge(giver, make("pay", "# Pay\n\nBe exact.\n"), TARGET).receiver
    assert merged.body == f"# Pay\n\nBe exact.\n\n## Travel\n\nAsk first.\n\n{TRAINS}"
    assert merged.text_of("notes.txt") == "Unlinked"


@pytest.mark.parametrize(("title", "name"), [("Pay & *perks*", "pay-perks"), ("休暇", "pay"), ("Wages", "wages")])
@pytest.mark.parametrize("body", ["# Pay\n\nMonthly.\n", "Monthly.\n"])
def test_a_new_title_is_shown_as_typed(make, body, title, name):
    skill = moves.retitled(make("pay", body), title)
    assert (skill_title(skill), skill.name, skill.folder.name) == (title, name, name)


@pytest.mark.parametrize("options", [["--split"], []])
def test_next_years_handbook_reaches_sections_wherever_they_went(shared, tmp_path, options):
    import docx

    source, root = shutil.copy(shared / "real/handbook/Clef handbook.docx", tmp_path), tmp_path / "agent"
    assert run(["import", source, *options, "--into", str(root)]) == 0

    def holder(title):
        skills = open_workspace(root).skills
        return next(s for s in skills if title in [x.title for x in with_all_parts(outline_of(s).sections)])

    def save(*pairs):
        for before, after in pairs:
            save_skill(before, after, root)

    for title in () if options else ("Referral Bonuses", "Employee Privacy"):
        giver = holder(title)
        moved = moves.split(giver, [section(giver, title)], root, TARGET)
        create_skill(moved.receiver, root)
        save((giver, moved.giver))
    for title, beside in (("Sabbatical", "Referral Bonuses"), ("Bereavement Leave", "Employee Privacy")):
        giver, receiver = holder(title), holder(beside)
        moved = move(giver, title, receiver)
        save((receiver, moved.receiver), (giver, moved.giver))
    giver, receiver = holder("Referral Bonuses"), holder("Code of Conduct")
    save((receiver, moves.merge(giver, receiver, TARGET).receiver))
    shutil.rmtree(giver.folder)

    document, changed = docx.Document(source), ("Sabbatical", "Bereavement Leave", "Referral Bonuses", "Hack Weeks")
    for heading, paragraph in zip(document.paragraphs, document.paragraphs[1:], strict=False):
        if heading.text in changed:
            paragraph.add_run(f" New rule {changed.index(heading.text)}.")
    document.save(source)
    assert run(["update", str(root)]) == 0
    skills = open_workspace(root).skills
    everything = "".join(s.text_of(p) for s in skills for p in ("SKILL.md", *s.files_by_path) if p.endswith(".md"))
    for number, title in enumerate(changed):
        assert f"New rule {number}." in section(holder(title), title).text_in(holder(title))
        assert everything.count(f"New rule {number}.") == 1


@pytest.mark.parametrize("title", ["Rates", "Hotels"])
def test_a_table_in_parts_is_one_table_and_moves_whole(make, title):
    parts = {f"references/rates-part-{n}.csv": f"City,Rate\nOslo,{n}\n" for n in (1, 2)}
    index = "".join(f"- [rates-part-{n}.csv](rates-part-{n}.csv)\n" for n in (1, 2))
    body = f"# Travel\n\n## {title}\n\nLook in [rates.md](references/rates.md), and quote it.\n\n{TRAINS}"
    giver = make("travel", body, {"references/rates.md": index, **parts})
    assert [found.title for found in with_all_parts(outline_of(giver).sections) if found.is_table] == ["Rates"]
    moved = move(giver, "Rates", make("pay", "# Pay\n\n## Payday\n\nMonthly.\n"))
    assert moved.receiver.files_by_path.keys() == giver.files_by_path.keys()


def test_a_new_skill_is_told_to_keep_to_the_text_as_its_giver_is(make, tmp_path):
    told = "Keep its figures and conditions exact. Where it does not cover a question, say so rather than guess."
    giver = make("travel", f"# Travel\n\nThis comes from “Rules”. {told}\n\n{TRAINS}\n## Taxis\n\nOnly at night.\n")
    parted = moves.split(giver, [section(giver, "Taxis")], tmp_path, TARGET)
    assert told in parted.receiver.body
    assert moves.merge(parted.receiver, parted.giver, TARGET).receiver.body == giver.body
    rates = make("rates", f"# Rates 2025\n\nThis comes from “Rates 2025”. {told}\n\n## Buses\n\n£2 a ride.\n")
    assert titles(moves.merge(rates, giver, TARGET).receiver) == ["Trains", "Taxis", "Buses"]


def test_a_table_that_becomes_a_skill_is_described_in_words_that_follow_what_joins_it(shared, tmp_path):
    documents = [str(path) for path in sorted((shared / "real/handbook").glob("*.*x"))]
    assert run(["import", *documents, "--into", str(tmp_path), "--split"]) == 0
    skills = open_workspace(tmp_path).skills
    giver = next(skill for skill in skills if "Per diem rates" in titles(skill))
    new = moves.split(giver, [section(giver, "Per diem rates")], tmp_path, TARGET).receiver
    assert titles(new) == ["Per diem rates"]
    assert new.description.startswith("Answers questions about per diem rates. Use when")
    other = next(skill for skill in skills if "Budgeting" in titles(skill))
    grown = move(other, "Budgeting", moves.retitled(new, "Travel")).receiver
    assert re.match(r"Answers questions about travel\. Use when .* per diem rates.*; budgeting", grown.description)
