import random
import re
from functools import partial

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QContextMenuEvent, QInputMethodEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.documents.markdown.formatting import toggle_emphasis
from studio.documents.markdown.tables import MarkdownTable
from studio.ui.editor.grid_view import GridView
from studio.ui.state.session import Place

TABLE = "references/days.csv"
MARKDOWN = "| Grade | Terms |\n|---|---|\n| A | Up to **5 days**, see [the form](a_b.md) |\n| B | `x` \\| 😀 |"


def sheet(app, text='Grade,Days\nA,1\n"B, new",2\nC,3\n'):
    app.session.edit(app.session.skill.with_files({TABLE: text.encode()}))
    app.open(path=TABLE)
    return app.field("Table")


@pytest.fixture
def grid(app):
    """A Markdown table in a window of its own."""
    grid = GridView(app.workbench.context)
    grid.show_table(MarkdownTable(MARKDOWN, 0, len(MARKDOWN)))
    grid.show()
    app.wait(lambda: grid.activateWindow() or grid.isActiveWindow())
    grid.setFocus()
    yield grid
    grid.deleteLater()


def rows(app):
    return app.session.text.splitlines()[1:]


def go(grid, row, column):
    grid.setCurrentIndex(grid.model().index(row, column))
    grid.setFocus()


def choose(app, grid, title):
    point = grid.visualRect(grid.currentIndex()).center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, grid.viewport().mapToGlobal(point))
    QApplication.sendEvent(grid.viewport(), event)
    menu = QApplication.activePopupWidget()
    action = app.wait(lambda: next((action for action in menu.actions() if action.text() == title), None))
    menu.close()
    action.trigger()


@pytest.fixture(autouse=True)
def _empty_clipboard(qapp):
    yield
    qapp.clipboard().clear()


def test_enter_makes_a_line_and_tab_and_arrows_move_on(app):
    go(sheet(app), 1, 1)
    app.type("26\n")
    app.press("Down")
    app.type("two\nlines")
    app.press("Tab", "Tab", "Tab")
    app.type("D")
    assert rows(app) == ["A,26", '"B, new","two', 'lines"', "C,3", "D,"]
    app.press("Ctrl+Z")
    assert rows(app)[-1] == ","
    assert app.field("Table").model().index(4, 0).data() == ""


def test_delete_empties_cells_even_in_a_table_of_one_column(app):
    go(sheet(app), 1, 1)
    app.press("Shift+Down", "Del")
    assert rows(app) == ["A,", '"B, new",', "C,3"]
    go(sheet(app, "Days\n1\n2\n"), 1, 0)
    app.press("Del")
    assert rows(app) == ['""', "2"]


def test_the_menu_changes_rows_and_columns_and_each_is_one_step_of_undo(app):
    go(table := sheet(app), 2, 0)
    texts = []
    for title in ("Move the rows up", "Move the columns right", "Insert a row below", "Insert a column to the left"):
        texts.append(app.session.text)
        choose(app, table, title)
    assert app.session.text == 'Days,,Grade\n2,,"B, new"\n,,\n1,,A\n3,,C\n'
    for title in ("Remove the rows", "Remove the columns"):
        texts.append(app.session.text)
        choose(app, table, title)
    assert app.session.text == texts[2]
    for text in reversed(texts):
        app.choose("undo")
        assert app.session.text == table.table.text == text


def test_a_range_from_excel_grows_the_table_and_goes_back_as_it_came(app):
    go(sheet(app), 3, 1)
    QApplication.clipboard().setText(copied := '4\t"two\nlines"\n5" nail\t=1+1\n')
    app.press("Ctrl+V")
    assert app.session.text == 'Grade,Days,\nA,1,\n"B, new",2,\nC,4,"two\nlines"\n,"5"" nail",=1+1\n'
    QApplication.clipboard().clear()
    app.press("Ctrl+C")
    assert QApplication.clipboard().text() == copied


def test_an_empty_file_can_be_started(app):
    sheet(app, "")
    app.type("Name")
    app.press("Tab")
    app.type("Ann")
    assert app.session.text == "Name\nAnn\n"


def test_find_and_findings_stay_in_the_grid_below_its_header(app):
    table = sheet(app, "Town,Note\n" + "".join(f'Town {n},"say ""{n}"" now"\n' for n in range(400)))
    app.press("Ctrl+F")
    app.fill("Find", '"300"')
    app.press("Return")
    assert (table.currentIndex().row(), table.box.textCursor().selectedText()) == (301, '"300"')
    assert 0 < table.covered <= table.box.y() < table.viewport().height() - table.box.height() + 2
    app.fill("Replace with", "a,b")
    app.click("Replace")
    assert rows(app)[300] == 'Town 300,"say a,b now"'
    at = app.session.text.index("Town 100")
    app.session.reveal(Place(TABLE, (at, at + 4)))
    assert (table.isVisible(), table.currentIndex().row(), table.box.y()) == (True, 101, table.covered)


def test_columns_scroll_sideways_rather_than_break_words(app):
    word = "Arbeitsunfähigkeitsbescheinigung"
    table = sheet(app, "a,b,c,d,e\n" + f"{word},{word},{word},{word},{'many words ' * 20}\n")
    assert min(map(table.columnWidth, range(4))) > table.fontMetrics().horizontalAdvance(word)
    assert table.horizontalScrollBar().maximum() > 0
    assert table.rowHeight(1) > 3 * table.rowHeight(0)


def test_markdown_is_shown_and_typed_without_its_marks(app, grid):
    assert grid.model().index(1, 1).data() == "Up to 5 days, see the form"
    [span] = grid.matches(re.compile("to 5"))
    grid.select(span[1], span[1])
    app.type("0 2*3*4")
    assert grid.model().index(1, 1).data() == "Up to 50 2*3*4 days, see the form"
    app.press(*["Backspace"] * 7)
    assert grid.table.text == MARKDOWN
    grid.box.select(0, 2)
    grid.format_words(partial(toggle_emphasis, stars=1))
    assert grid.table.cell(1, 1).startswith("*Up* to **5")


def test_a_click_puts_the_cursor_in_the_words_and_an_input_method_types_there(app, grid):
    QTest.mouseClick(grid.viewport(), Qt.MouseButton.LeftButton, pos=grid.visualRect(grid.model().index(2, 1)).center())
    event = QInputMethodEvent()
    event.setCommitString("休")
    QApplication.sendEvent(QApplication.focusWidget(), event)
    assert grid.table.lines[2] == "| B | `x` \\| 😀休 |"


def test_whatever_is_typed_is_what_the_table_reads(app, grid):
    rng = random.Random(1)
    for _ in range(40):
        go(grid, row := rng.randrange(3), column := rng.randrange(2))
        others = [line for at, line in enumerate(grid.table.lines) if at != row]
        app.press("F2")
        grid.box.select(*sorted(rng.choices(range(len(grid.box.text) + 1), k=2)))
        app.type("".join(rng.choices("ab *_`[]()<>|\\&;~\n", k=5)))
        assert grid.model().index(row, column).data().strip() == grid.box.text.strip()
        assert [line for at, line in enumerate(grid.table.lines) if at != row] == others


def test_a_misspelt_word_is_underlined_and_corrected_from_the_menu(app):
    table = sheet(app, "Note\naproval\n")
    app.workbench.context.spelling.choose("en-GB")
    assert app.wait(lambda: table.painter.misspelt(table.cells.words(1, 0))) == [(0, 7)]
    go(table, 1, 0)
    choose(app, table, "approval")
    assert rows(app) == ["approval"]


def test_a_pasted_range_keeps_its_struck_and_raised_figures(app):
    go(sheet(app), 3, 0)
    copied = QMimeData()
    copied.setText("3035\t1502\n")
    copied.setHtml("<table><tr><td><s>30</s>35</td><td>150<sup>2</sup></td></tr></table>")
    QApplication.clipboard().setMimeData(copied)
    app.press("Ctrl+V")
    QApplication.clipboard().clear()
    assert rows(app)[-1] == "~~30~~35,150²"


def test_the_cell_in_view_stays_in_view_when_comments_take_some_of_the_width(app, grid):
    text = "".join(f"|{cell * 20}\n" for cell in (" Destination |", "---|", " Birmingham |"))
    grid.show_table(MarkdownTable(text, 0, len(text) - 1))
    grid.resize(700, 300)
    grid.select(*(text.rindex("Birmingham"),) * 2)
    grid.resize(450, 300)
    app.wait(lambda: grid.viewport().width() <= 450)
    assert grid.viewport().rect().contains(grid.visualRect(grid.currentIndex()).center())
