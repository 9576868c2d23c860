import pytest

from tests.support.skills import tree, write_skill

HOTELS = "## Hotels\n\nA night in any city costs at most the [rate](references/rates.csv), with breakfast included.\n"


@pytest.fixture
def root(tmp_path):
    write_skill(tmp_path / "agent", "pay", body="# Pay\n\n## Payday\n\nMonthly.\n")
    body = f"# Travel\n\n{HOTELS}\n## Trains\n\nSecond class.\n"
    write_skill(tmp_path / "agent", "travel", body=body, files={"references/rates.csv": "City,Rate\nOslo,90\n"})
    return tmp_path / "agent"


def paste_hotels(app, key):
    app.open("travel")
    start = app.editor.text.index(HOTELS)
    app.editor.select(start, start + len(HOTELS) - 1)
    app.press(key)
    app.open("pay")
    app.press("Ctrl+End", "Return", "Ctrl+V")


@pytest.mark.parametrize("key", ["Ctrl+C", "Ctrl+X"])
def test_a_pasted_section_becomes_a_move(launch, root, key):
    paste_hotels(app := launch(root), key)
    if key == "Ctrl+C":
        app.click("Move it here instead")
    assert app.sees("Moved here from Travel, with 1 file.")
    assert app.front is app.window
    saved = tree(root)
    assert HOTELS.encode() in saved["pay/SKILL.md"]
    assert (b"Hotels" in saved["travel/SKILL.md"], b"## Trains" in saved["travel/SKILL.md"]) == (False, True)
    assert [path for path in saved if path.endswith(".csv")] == ["pay/references/rates.csv"]


def test_an_original_that_no_longer_matches_the_copy_is_not_removed(launch, root):
    paste_hotels(app := launch(root), "Ctrl+C")
    app.sees("Travel has this text too")
    app.write(app.editor.text.replace("breakfast", "dinner"))
    app.click("Move it here instead")
    assert app.sees("no longer the same")
    assert HOTELS in app.session.drafts[1].skill.body
