import pytest
from PySide6.QtWidgets import QApplication, QToolButton

from studio.errors import StudioError
from studio.skill import saving
from tests.support.board import click, column, drop, pick, titles
from tests.support.skills import tree, write_skill

HOTELS = "## Hotels\n\nA night in any city costs at most the [rate](references/rates.csv), with breakfast included.\n"
START = {"Pay": ["Payday"], "Travel": ["Hotels", "Trains"]}


@pytest.fixture
def root(tmp_path):
    write_skill(tmp_path / "agent", "pay", body="# Pay\n\n## Payday\n\nMonthly.\n")
    body = f"# Travel\n\n{HOTELS}\n## Trains\n\nSecond class.\n"
    write_skill(tmp_path / "agent", "travel", body=body, files={"references/rates.csv": "City,Rate\nOslo,90\n"})
    return tmp_path / "agent"


@pytest.fixture
def app(launch, root):
    return launch(root)


@pytest.fixture
def board(app):
    app.agent_tab("Organise")
    board = app.workbench.agent.content().pages["organise"].content().board
    app.wait(lambda: titles(board) == START)
    return board


def shows(app, board, expected):
    app.wait(lambda: titles(board) == expected and not app.window.context.joint.busy)
    app.settle()


def move_hotels(app, board):
    click(board, "Hotels")
    drop(board, column(board, "Pay"), above="Payday")
    shows(app, board, {"Pay": ["Hotels", "Payday"], "Travel": ["Trains"]})


def test_a_move_is_one_step_to_undo_and_to_redo(app, board, root):
    before = tree(root)
    move_hotels(app, board)
    after = tree(root)
    assert "pay/references/rates.csv" in after
    assert app.sees("Moved “Hotels” to Pay, with 1 file.")
    app.press("Ctrl+Z")
    shows(app, board, START)
    assert tree(root) == before
    app.press("Ctrl+Y")
    app.wait(lambda: tree(root) == after)


def test_undo_in_one_skill_takes_back_the_whole_move_and_keeps_a_mended_description(app, board, root):
    move_hotels(app, board)
    assert app.buttons("Check its description")
    app.click("Mend its description")
    app.type("Hotels. ")
    app.open("travel")
    app.press("Ctrl+Z")
    app.wait(lambda: (root / "travel/references/rates.csv").exists() and not app.window.context.joint.busy)
    pay = app.session.drafts[0].skill
    assert (pay.body, pay.files, "Hotels." in pay.description) == ("# Pay\n\n## Payday\n\nMonthly.\n", (), True)


def test_undo_never_throws_away_later_work_on_the_moved_text(app, board):
    move_hotels(app, board)
    app.open("pay")
    app.session.edit_text(app.session.text.replace("breakfast", "dinner"))
    app.open("travel")
    app.press("Ctrl+Z")
    assert app.sees("Pay has changed since")
    assert ("dinner" in app.session.drafts[0].skill.body, "Hotels" in app.session.skill.body) == (True, False)


def test_the_text_is_on_disk_at_every_moment_of_a_move_and_of_its_undo(app, board, root, monkeypatch):
    write, copies = saving.write_file, []

    def watched(path, data):
        write(path, data)
        copies.append(sum(HOTELS in file.read_text() for file in root.glob("*/SKILL.md")))
        assert list(root.glob("*/references/rates.csv"))

    monkeypatch.setattr(saving, "write_file", watched)
    move_hotels(app, board)
    app.click("Undo")
    shows(app, board, START)
    assert set(copies) == {1, 2}


@pytest.mark.parametrize("locked", ["pay", "travel"])
def test_a_skill_that_cannot_be_saved_leaves_both_as_they_were(app, board, root, monkeypatch, locked):
    before, write = tree(root), saving.write_file

    def refusing(path, data):
        if path.is_relative_to(root / locked):
            raise StudioError("The disk is full.")
        write(path, data)

    monkeypatch.setattr(saving, "write_file", refusing)
    click(board, "Hotels")
    app.press("Alt+Shift+Left")
    assert app.sees("The disk is full.")
    app.wait(lambda: not app.window.context.joint.busy)
    assert (titles(board), tree(root)) == (START, before)


def test_split_name_merge_and_all_the_way_back(app, board, root):
    before = tree(root)
    click(board, "Hotels")
    drop(board, board.new_skill)
    app.wait(lambda: QApplication.focusWidget().accessibleName() == "The skill’s title")
    app.type("Nights away\n")
    shows(app, board, {"Pay": ["Payday"], "Travel": ["Trains"], "Nights away": ["Hotels"]})
    assert (root / "nights-away/references/rates.csv").exists()
    assert app.session.drafts[0].skill.description.startswith("Answers questions about nights away.")
    column(board, "Nights away").findChild(QToolButton).click()
    pick("Merge into", "Pay")
    shows(app, board, {"Pay": ["Payday", "Hotels"], "Travel": ["Trains"]})
    assert not (root / "nights-away").exists()
    for title in ("Nights away", "Hotels"):
        app.click("Undo")
        shows(app, board, {"Pay": ["Payday"], "Travel": ["Trains"], title: ["Hotels"]})
    app.click("Undo")
    shows(app, board, START)
    assert tree(root) == before


def test_moving_its_last_section_leaves_no_empty_skill(app, board, root):
    click(board, "Payday")
    drop(board, board.new_skill)
    app.wait(lambda: QApplication.focusWidget().accessibleName() == "The skill’s title")
    app.type("Wages\n")
    shows(app, board, {"Wages": ["Payday"], "Travel": ["Hotels", "Trains"]})
    click(board, "Payday")
    drop(board, column(board, "Travel"), above="Trains")
    shows(app, board, {"Travel": ["Hotels", "Payday", "Trains"]})
    assert app.sees("Merged Wages into Travel")


def test_an_undone_merge_leaves_the_columns_as_they_were(app, board):
    app.qtbot.wait(20)
    before = [(view.shown.title, view.geometry()) for view in board.views.values()]
    column(board, "Pay").findChild(QToolButton).click()
    pick("Merge into", "Travel")
    shows(app, board, {"Travel": ["Hotels", "Trains", "Payday"]})
    app.click("Undo")
    shows(app, board, START)
    app.wait(lambda: [(view.shown.title, view.geometry()) for view in board.views.values()] == before, 3)


def test_a_column_shrinks_when_a_section_leaves_for_a_new_skill(app, board):
    app.qtbot.wait(20)
    click(board, "Trains")
    drop(board, board.new_skill)
    shows(app, board, {"Pay": ["Payday"], "Travel": ["Hotels"], "Trains": ["Trains"]})
    travel = column(board, "Travel")
    app.wait(lambda: travel.height() == travel.layout().totalHeightForWidth(travel.width()), 3)


@pytest.mark.parametrize("where", ["board", "menu", "page"])
def test_a_rename_reaches_the_questions_of_other_skills_and_is_one_step_to_undo(launch, root, where):
    questions = root / "travel/evals/eval_queries.json"
    questions.parent.mkdir()
    questions.write_text('[{"query": "When is payday?", "should_trigger": false, "expected_skill": "pay"}]')
    app, before = launch(root), tree(root)
    app.open("pay")
    if where == "board":
        app.agent_tab("Organise")
        board = app.workbench.agent.content().pages["organise"].content().board
        app.wait(lambda: titles(board) == START)
        column(board, "Pay").start_renaming()
    else:
        app.choose("rename") if where == "menu" else app.fill("Name", "")
    app.type("Wages\n")
    app.wait(lambda: (root / "wages").exists() and '"expected_skill": "wages"' in questions.read_text())
    app.wait(lambda: not app.window.context.joint.busy)
    app.workbench.sidebar.agent.setFocus()
    app.choose("undo")
    app.wait(lambda: not app.window.context.joint.busy)
    assert tree(root) == before


def test_a_long_title_is_shown_whole(launch, root):
    title = "Claiming back what you spent on meals while travelling abroad for a client"
    write_skill(root, "meals", body=f"# Meals\n\n## Tips\n\nNone.\n\n## {title}\n\nKeep receipts.\n")
    app = launch(root)
    app.agent_tab("Organise")
    board = app.workbench.agent.content().pages["organise"].content().board
    app.wait(lambda: "Meals" in titles(board))
    cards = column(board, "Meals").cards
    app.wait(lambda: cards.visualItemRect(cards.rows[1]).height() > cards.visualItemRect(cards.rows[0]).height())
    assert cards.visualItemRect(cards.rows[1]).bottom() < cards.height()


def test_commands_for_one_skill_are_off_on_the_agents_page(app, board):
    menus = [menu.menu() for menu in app.window.menuBar().actions() if menu.text() in ("&Skill", "F&ormat", "T&able")]
    on = [action for menu in menus for action in menu.actions() if action.isEnabled() and action.text()]
    assert not on


def test_a_board_that_is_filled_in_steps_gets_every_skill_in_order(launch, tmp_path):
    names = [f"Topic {number}" for number in range(8)]
    for name in names:
        write_skill(tmp_path / "many", name.lower().replace(" ", "-"), body=f"# {name}\n\n## Rules\n\nAsk.\n")
    app = launch(tmp_path / "many")
    app.agent_tab("Organise")
    board = app.workbench.agent.content().pages["organise"].content().board
    app.wait(lambda: list(titles(board)) == names)
    assert "not shown" not in app.words()
