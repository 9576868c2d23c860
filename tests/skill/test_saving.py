import pytest

from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from tests.support.findings import found
from tests.support.kills import killed_at_each_write
from tests.support.skills import tree, write_skill


@pytest.mark.parametrize("pair", [("a.md", "b.md"), ("SKILL.md", "a.md"), ("a.csv", "b.csv")])
def test_a_kill_while_two_files_swap_lines_loses_neither_and_holds_the_export(tmp_path, pair):
    names = ("a.md", "b.md", "a.csv", "b.csv")
    folder = write_skill(tmp_path, body="From SKILL.md\n", files={name: f"From {name}\n" for name in names})
    before = after = read_skill(folder)
    for one, other in (pair, pair[::-1]):
        after = after.with_text_of(one, before.text_of(one).replace(f"From {one}", f"From {other}"))
    for _ in killed_at_each_write(folder, lambda: save_skill(before, after, tmp_path)):
        left = read_skill(folder)
        everything = "".join(map(left.text_of, ["SKILL.md", *left.files_by_path]))
        assert all(f"From {name}" in everything for name in pair)
        assert left.text_of(pair[0]) != left.text_of(pair[1]) or found(left, "conflict-copy")
    assert tree(folder).keys() == {"SKILL.md", *names}
