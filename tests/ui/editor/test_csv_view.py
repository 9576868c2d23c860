import pytest

TABLE = "references/days.csv"


@pytest.fixture
def table(app):
    app.session.edit(app.session.skill.with_files({TABLE: b'Grade,Days\nA,1\n"B, new",2\nC,3\n'}))
    app.open(path=TABLE)
    return app.field("Table")


def rows(app):
    return app.session.text.splitlines()[1:]


def test_enter_moves_down_a_column(app, table):
    table.setCurrentIndex(table.model().index(1, 1))
    for figure in ("26", "28", "31"):
        app.type(f"{figure}\n")
        app.wait(table.hasFocus)
    assert rows(app) == ["A,26", '"B, new",28', "C,31"]


def test_delete_empties_the_chosen_cells_and_removes_whole_rows(app, table):
    table.setCurrentIndex(table.model().index(1, 1))
    app.press("Shift+Down", "Del")
    assert rows(app) == ["A,", '"B, new",', "C,3"]
    table.selectRow(2)
    app.press("Del")
    assert rows(app) == ["A,", "C,3"]
    app.choose("undo")
    assert rows(app) == ["A,", '"B, new",', "C,3"]


def test_a_row_is_inserted_from_the_menu(app, table):
    table.setCurrentIndex(table.model().index(2, 0))
    table.actions()[0].trigger()
    app.type("A+\n")
    app.wait(table.hasFocus)
    assert rows(app) == ["A,1", "A+,", '"B, new",2', "C,3"]
