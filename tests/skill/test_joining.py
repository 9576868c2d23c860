import pytest

from studio.skill.joining import joined, shared_ancestor
from studio.skill.model import Skill
from studio.skill.titles import skill_title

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
