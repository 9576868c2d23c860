import re
from itertools import count

import pytest

from studio.skill.history import History
from studio.skill.joining import joined, shared_ancestor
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
