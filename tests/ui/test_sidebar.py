import re

from PySide6.QtCore import QRect, Qt
from PySide6.QtTest import QTest

from studio.ui.sidebar.tree import _fitted
from tests.support.skills import write_skill

LONG = "Working from home, from abroad and from the offices of our customers"


def titles(row):
    row.setExpanded(True)
    return [row.child(number).text(0) for number in range(row.childCount())]


def test_skills_are_listed_by_title_and_none_is_cut_off(launch, tmp_path):
    write_skill(tmp_path, "home", body=f"# {LONG}\n\nWords.")
    write_skill(tmp_path, "sick-pay", body="## Steps\n\nWords.")
    tree = launch(tmp_path).field("Skills")
    assert titles(tree.invisibleRootItem()) == [LONG, "Sick pay"]
    long, short = (tree.visualItemRect(row).height() for row in tree.skill_rows.values())
    assert long >= short + 2 * tree.fontMetrics().height()


def test_the_open_skill_shows_its_sections_and_files(launch, tmp_path):
    files = {
        "references/public-holidays.csv": "a,b\n",
        "references/rules.md": "## One\n\n## Two\n",
        "assets/a.png": b"x",
    }
    write_skill(tmp_path, "leave", body="# Leave\n\n## How **much**\n\n### Grades\n\n## Booking\n", files=files)
    write_skill(tmp_path, "travel", body="## Hotels\n")
    app = launch(tmp_path)
    tree = app.field("Skills")
    leave, travel = tree.skill_rows.values()
    shown = ["How much", "Booking", "Assets", "Public holidays · table", "Rules"]
    assert (titles(leave), titles(leave.child(0)), titles(travel)) == (shown, ["Grades"], [])

    def click(row):
        QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(row).center())
        app.settle()

    click(tree.file_rows["references/rules.md"])
    assert app.wait(lambda: titles(tree.file_rows["references/rules.md"])) == ["One", "Two"]
    assert (app.session.path, tree.chosen_path(), titles(leave)) == (*["references/rules.md"] * 2, shown)
    places = []
    app.session.revealed.connect(places.append)
    click(leave.child(1))
    assert app.session.path == "SKILL.md"
    assert app.session.skill.text[places[0].span[0] :] == "## Booking\n"
    click(travel)
    assert (titles(leave), titles(travel), tree.currentItem()) == ([], ["Hotels"], travel)


def test_the_arrow_keys_walk_through_every_row(app):
    app.field("Skills").setFocus()
    opened = []
    for _ in range(30):
        app.press("Down")
        app.settle()
        opened.append((app.session.skill.name, app.session.path))
    assert ("annual-leave", "scripts/pro_rata.py") in opened
    assert opened[-1] == ("travel-expenses", "references/limits.md")


def test_a_word_that_is_wider_than_the_list_ends_in_dots(launch, tmp_path):
    write_skill(tmp_path, "reisen", body="# Reisen\n\nWords.")
    metrics, box = launch(tmp_path).field("Skills").fontMetrics(), QRect(0, 0, 150, 999)
    fitted = _fitted("§ 8 Auslandsreisekrankenversicherung und Fristen", box, metrics)
    assert re.fullmatch(r"§ 8 Ausland\w*… und Fristen", fitted)
    assert metrics.boundingRect(box, Qt.TextFlag.TextWordWrap, fitted).width() <= box.width()
