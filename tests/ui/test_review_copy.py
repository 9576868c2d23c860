import sys
from datetime import date

import pypdfium2
import pytest
from PySide6.QtPrintSupport import QPrintDialog, QPrinterInfo
from PySide6.QtWidgets import QMessageBox

from studio.releases.approvals import record_approval
from studio.review.word.copies import read_copy
from studio.skill.workspace import open_workspace
from studio.ui.review_copy.send_dialog import SendDialog
from tests.support.reviewer import Reviewer
from tests.support.skills import tree, write_skill

BODY = "# Annual leave\n\nUp to **5 days** carry over. Keep <b>this</b> as it is.\n\n1. Ask\n2. Wait\n"
RATES = "City,Rate\n" + "".join(f"City {number},{number}\n" for number in range(90))


@pytest.fixture
def agent(tmp_path):
    write_skill(tmp_path / "People", body=BODY, files={"rates.csv": RATES})
    return tmp_path / "People"


def pages_of(path):
    with pypdfium2.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in pdf]


def test_the_button_saves_a_copy_that_comes_back_to_the_open_skill(launch, agent, tmp_path):
    app = launch(agent)
    app.click("Send for review…")
    assert app.dialog(SendDialog).contents.topLevelItem(0).text(0) == "Annual leave"
    app.click("Save the Word copy…")
    app.pick(path := tmp_path / "copy.docx")
    assert "copy.docx is saved" in app.dialog(QMessageBox).text()
    (reviewer := Reviewer(path)).type("«5» days", "10")
    (suggestion,) = read_copy(app.session.workspace, reviewer.save()).suggestions
    app.wait(lambda: app.session.workspace.skills[0].identity == suggestion.anchor.part.skill)


def test_the_pdf_has_the_same_text_and_marks_with_page_numbers_and_stores_nothing(launch, agent, tmp_path):
    record_approval(workspace := open_workspace(agent), workspace.skills, "Legal")
    write_skill(agent, body=BODY.replace("5 days", "10 days"))
    app, before = launch(agent), tree(agent, records=True)
    app.choose("send-for-review")
    app.sees("since the last approval is marked")
    app.click("Save as PDF…")
    app.pick(path := tmp_path / "copy.pdf")
    app.dialog(QMessageBox)
    cover, first, *others = pages_of(path)
    assert "Changed since approved by Legal" in cover
    assert "New Comment" not in cover
    assert f"{date.today().year} 2 People 1" in cover
    assert "Up to 5 10 days carry over. Keep <b>this</b> as it is. 1. Ask 2. Wait" in first
    assert first.endswith("People 2")
    assert all("CityRate" in page.replace(" ", "") for page in others)
    assert "City8989" in others[-1].replace(" ", "")
    assert tree(agent, records=True) == before


def test_printing_draws_the_pages_that_were_asked_for(launch, agent, tmp_path):
    app = launch(agent)
    app.choose("send-for-review")
    app.click("Print…")
    if sys.platform != "linux" and not QPrinterInfo.availablePrinterNames():
        assert app.sees("This computer has no printer")
        return
    chooser = app.dialog(QPrintDialog)
    chooser.printer().setOutputFileName(str(path := tmp_path / "printed.pdf"))
    chooser.printer().setFromTo(2, 2)
    chooser.done(QPrintDialog.DialogCode.Accepted)
    app.wait(lambda: app.front is app.window)
    (page,) = pages_of(path)
    assert page.startswith("Annual leave")


def test_private_content_has_to_be_settled_first(launch, agent):
    write_skill(agent, "pay", body="Use card 4929 1234 5678 9015.\n")
    app = launch(agent)
    app.choose("send-for-review")
    app.sees("1 thing to settle before")
    assert not app.buttons("Save")
    app.click("Go there")
    assert app.session.skill.name == "pay"
