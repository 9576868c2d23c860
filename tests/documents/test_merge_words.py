import pytest

from studio.documents.merge import Clash, merge


def sides(base, mine, theirs):
    (clash,) = (
        p for p in merge({"a.md": base}, {"a.md": mine}, {"a.md": theirs}).files["a.md"] if isinstance(p, Clash)
    )
    return clash.mine, clash.theirs


def test_whoever_wins_a_clash_the_other_sentences_keep_the_edits_of_both():
    line = "Staff get {} days of sick leave. Ring in by {} on the first day.{}\n".format
    settled = sides(line(5, 9, ""), line(6, 9, " Ask if unsure."), line(8, 10, ""))
    assert settled == (line(6, 10, " Ask if unsure."), line(8, 10, " Ask if unsure."))


def test_a_clash_does_not_part_the_two_ends_of_bold():
    base = "Staff get 5 days of leave. Ring in early on the first day.\n"
    mine, theirs = base.replace("5", "6"), "Staff get **8 days of leave. Ring in** early on the first day.\n"
    assert sides(base, mine, theirs) == (mine, theirs)


@pytest.mark.parametrize("added", [" in [the list](references/days.csv)", " in days.csv", ", e.g. 3 May"])
def test_a_full_stop_inside_added_words_is_not_the_one_that_ends_the_sentence(added):
    line = "It is observed on the following Monday{}.{}\n".format
    base, mine, theirs = ({"a.md": line(*parts)} for parts in (("", ""), (added, ""), ("", " Staff get the day.")))
    assert "".join(merge(base, mine, theirs).files["a.md"]) == line(added, " Staff get the day.")
