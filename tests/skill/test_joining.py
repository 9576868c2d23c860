import re
from itertools import count

import pytest

from studio.skill.history import History
from studio.skill.joining import joined, joined_from_history, shared_ancestor
from studio.skill.model import Skill
from studio.skill.reader import read_skill
from studio.skill.titles import skill_title
from tests.support.skills import write_skill

BASE = "---\nname: leave\ndescription: >\n  Holiday.\n---\n\n# Leave\n\nYou get 25 days a year.\n"


def test_each_field_of_the_header_is_joined_by_itself():
    mine = BASE.replace("name: leave", "name: absence")
    theirs = BASE.replace("Holiday.\n", "Holiday and sickness.\nmetadata:\n  owner: Priya\n")
    both = joined("SKILL.md", BASE, mine, theirs)
    assert (both.clashes, both.text(bool)) == ([], theirs.replace("name: leave", "name: absence"))


@pytest.mark.parametrize("takes", [(True, False), (False, True)])
def test_each_clash_is_settled_by_itself(takes):
    mine, theirs = (BASE.replace("Holiday", word).replace("25", days) for word, days in (("Rest", "26"), ("Pay", "27")))
    both = joined("SKILL.md", BASE, mine, theirs)
    word, days = ("Rest", "Pay")[takes[0]], ("26", "27")[takes[1]]
    assert (len(both.places), both.text(takes.__getitem__)) == (2, BASE.replace("Holiday", word).replace("25", days))


def test_the_ancestor_is_not_the_colleagues_version_on_which_work_has_gone_on():
    theirs, mine = BASE.replace("25", "28"), BASE.replace("a year", "in each year of service")
    now = f"{theirs}\nAsk first.\n"
    assert shared_ancestor([now, theirs, mine, BASE, "An early draft."], now, mine) == BASE
    assert shared_ancestor([], theirs, mine) is None


@pytest.mark.parametrize("lines", [slice(0, 5), slice(1, 2), slice(2, 4), slice(2, 6)])
def test_gits_markers_in_the_header_are_neither_the_title_nor_instructions(tmp_path, lines):
    text = BASE.splitlines(True)
    text[lines] = ["<<<<<<< HEAD\n", *text[lines], "=======\n", *text[lines], ">>>>>>> main\n"]
    skill = Skill(tmp_path / "leave", "".join(text))
    assert (skill.name, skill_title(skill), skill.body) == ("leave", "Leave", BASE[BASE.index("# Leave") :])


def test_no_edit_is_lost_where_the_history_lacks_the_very_text_that_the_colleague_had(tmp_path):
    clock = count(0, 400)
    history, skill = History(clock=lambda: next(clock)), read_skill(write_skill(tmp_path, text=BASE))
    synced = f"{BASE}\nAsk your manager at least two weeks before the first day, and say who covers.\n"
    mine, theirs = synced.replace("25", "28"), synced.replace("Holiday", "Rest")
    later = [f"{mine}\nSee form {number}.\n" for number in range(45)]
    for text in (BASE, mine, *later):
        history.record(skill.with_text(text))
    base = shared_ancestor(history.texts_of(skill.folder, "SKILL.md"), later[-1], theirs)
    both = joined("SKILL.md", base, later[-1], theirs)
    assert (both.clashes, both.text(bool)) == ([], later[-1].replace("Holiday", "Rest"))


@pytest.mark.parametrize("is_mine", [True, False])
@pytest.mark.parametrize("removal", [r" (?:Days|-+|\d+) \|$", r"^\|.*\n"])
def test_a_figure_changed_in_a_column_or_table_that_the_other_removed_needs_a_choice(removal, is_mine):
    base = f"{BASE}\n| Who | Where | Days |\n| --- | --- | --- |\n| Clerk | York | 20 |\n| Porter | Hull | 22 |\n"
    sides = [re.sub(removal, "", base, flags=re.MULTILINE), base.replace("22", "24")][:: 1 if is_mine else -1]
    both = joined("SKILL.md", base, *sides)
    assert len(both.places) == len(both.clashes) == 1
    assert [both.text(lambda _, at=at: at).split() for at in (0, 1)] == [side.split() for side in sides]


@pytest.mark.parametrize(
    ("theirs", "result"),
    [
        (" Ask your manager first.", " Part-time staff get 20. Ask your manager first."),
        (" Part-time staff get 15.", None),
    ],
)
def test_sentences_that_both_added_to_a_paragraph_are_kept_unless_they_are_rivals(theirs, result):
    page = "# Leave\n\nYou get 25 days of holiday in each calendar year.{}\n\nThat is all.\n".format
    text = joined("a.md", page(""), page(" Part-time staff get 20."), page(theirs))
    assert (len(text.places), text.text(lambda _: True)) == ((0, page(result)) if result else (1, page(theirs)))


def fares(rows):
    """A table with a row for each letter. T is the one that repeats, and x, y and z are edits of it."""
    said = {"T": "Taxi,York,10", "x": "Taxi,York,11", "y": "Taxi,Hull,10", "z": "Cab,York,10", "B": "Bus,Leeds,2"}
    return "What,Where,Cost\n" + "".join(f"{said[row]}\n" for row in rows)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "expected"),
    [
        ("TTT", "xTT", "TyT", "xyT"),
        ("TBT", "xBT", "TBy", "xBy"),
        ("TBT", "BT", "TBTB", "BTB"),
        ("TT", "xT", "Tz", "xz"),
    ],
)
def test_each_edit_stays_with_its_own_one_of_several_equal_rows(base, mine, theirs, expected):
    both = joined("fares.csv", *map(fares, (base, mine, theirs)))
    assert (both.clashes, both.text(bool)) == ([], fares(expected))


@pytest.mark.parametrize(("base", "mine", "theirs"), [("TT", "T", "xT"), ("TTT", "xT", "TyT"), ("TT", "xTz", "yT")])
def test_where_it_is_not_known_whether_both_changed_the_same_one_the_author_chooses(base, mine, theirs):
    both = joined("fares.csv", *map(fares, (base, mine, theirs)))
    assert len(both.places) == len(both.clashes) > 0
    assert [both.text(lambda _, at=at: at) for at in (0, 1)] == [fares(mine), fares(theirs)]


@pytest.mark.parametrize("is_the_copy_mine", [False, True])
@pytest.mark.parametrize("other_edit", ["Rest", "Holiday"])
def test_an_edit_that_the_colleague_could_have_had_and_lacks_needs_a_choice(is_the_copy_mine, other_edit):
    synced = BASE.replace("25", "28")
    mine, theirs = f"{synced}\nAsk your manager first.\n", BASE.replace("Holiday", other_edit)
    history = [mine, synced, BASE, BASE.replace("You get", "Staff have")]
    versions = (theirs, mine) if is_the_copy_mine else (mine, theirs)
    both = joined_from_history("SKILL.md", history, history[1:], *versions)
    assert [sorted(clash[1:]) for clash in both.clashes] == [["You get 25 days a year.\n", "You get 28 days a year.\n"]]
    kept = mine.replace("Holiday", other_edit)
    assert [both.text(lambda _, at=at: at != is_the_copy_mine) for at in (0, 1)] == [kept, kept.replace("28", "25")]


def test_an_edit_made_after_the_colleagues_last_save_needs_no_choice():
    first = BASE.replace("25", "28")
    mine, theirs = f"{first}\nAsk first.\n", BASE.replace("Holiday", "Rest")
    both = joined_from_history("SKILL.md", [mine, first, BASE], [BASE], mine, theirs)
    assert (both.clashes, both.text(bool)) == ([], mine.replace("Holiday", "Rest"))
