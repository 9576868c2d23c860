import pytest

from tests.support.skills import write_skill

ROWS = [f"City {number},{number}" for number in range(300)]


def _table(count):
    return "| City | Rate |\n| --- | --- |\n" + "".join(f"| {row.replace(',', ' | ')} |\n" for row in ROWS[:count])


@pytest.mark.parametrize(("path", "count"), [("a.csv", 300), ("SKILL.md", 300), ("SKILL.md", 20)])
def test_undoing_a_column_command_stays_in_the_row(launch, tmp_path, path, count):
    app = launch(write_skill(tmp_path, body=_table(count), files={"a.csv": "\n".join(["City,Rate", *ROWS, ""])}))
    app.open(path=path)
    pane, text = app.workbench.write.pane, app.session.text
    (pane.grid or pane.editor).select(*[text.index("City 7") - pane.start] * 2)
    app.choose("column-right")
    app.choose("undo")
    cursor = pane.start + (pane.grid or pane.editor).selection()[0]
    assert app.session.text == text
    assert text.count("\n", 0, cursor) == text.count("\n", 0, text.index("City 7"))
