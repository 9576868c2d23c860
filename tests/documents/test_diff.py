import pytest

from studio.documents.diff import differences, reworded


@pytest.mark.parametrize("length", [20, 3_000])
def test_only_the_changes_are_shown_with_two_lines_round_each(length):
    old = [f"Row {number}" for number in range(length)]
    new = [*old[:5], "Row five", *old[6:-1]]
    lines = [
        (line.change, "".join(text for text, _ in line.parts)) for line in differences(*map("\n".join, (old, new)))
    ]
    same = [("same", text) for text in old]
    reworded = [("removed", "Row 5"), ("added", "Row five")]
    assert lines == [*same[3:5], *reworded, *same[6:8], ("gap", ""), *same[-3:-1], ("removed", old[-1])]
    assert not list(differences(*["\n".join(old)] * 2))


def test_a_figure_is_marked_as_a_whole():
    lines = reworded("Up to $4,000.", "Up to $4,500.")
    assert [text for line in lines for text, differs in line.parts if differs] == ["4,000", "4,500"]
