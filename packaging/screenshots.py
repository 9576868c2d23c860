"""Makes the manual's pictures from the real window, by doing the author's job on the example workspace.

    python packaging/screenshots.py [CHAT_MODEL.gguf]

The chat's picture is a real answer, so it is made only with a model. `SKILL_STUDIO_SEARCH_MODEL` may name the search
model's folder. It needs the development install, which makes `tests` importable.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from PIL import Image, ImageOps, ImageQt
from PySide6.QtWidgets import QApplication

from studio.agent.models import local_model
from studio.passages.search_model import copy_search_model
from studio.resources import MANUAL, RESOURCES
from studio.ui.app import make_application, make_window
from tests.support.documents import deleted, heading, inserted, paragraph, run, word_file
from tests.support.driver import Driver
from tests.support.reviewer import Reviewer

_CHAPTERS = {
    "Time off": {
        "Holiday": "Everyone gets 25 days of holiday a year. Up to 5 days can be carried over.",
        "Sick leave": "Tell your manager by 10:00. After 7 days you need a doctor’s note.",
        "Parental leave": "A birth parent can take 52 weeks, of which 26 are on full pay.",
    },
    "Expenses": {
        "Hotels and meals": "A hotel may cost £130 a night, and meals £35 a day.",
        "Claiming": "Claim within 30 days, with a receipt for everything over £10.",
    },
    "Working from home": {
        "Office days": "Teams meet in the office on 2 days a week.",
        "Equipment": "We lend you a laptop, a screen and a chair.",
    },
}


def pause(milliseconds: int) -> None:
    """Not Qt's own wait, which keeps the app's other threads from running."""
    end = time.monotonic() + milliseconds / 1000
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.005)


def save(app: Driver, name: str, height: int = 0) -> None:
    """`height` cuts off the foot of a page that is empty there."""
    pause(1500)
    app.settle()
    assert Path.home().name not in app.words(), "The picture would show the temporary folder."
    picture = ImageQt.fromqpixmap(app.front.grab()).convert("RGB")
    picture = ImageOps.expand(picture.crop((0, 0, picture.width, height or picture.height)), 2, "lightgrey")
    few_colours = picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=100)  # The default turns green ticks grey.
    few_colours.save(MANUAL / "images" / f"{name}.png", optimize=True)


def write_handbook(path: Path, old: str = "", new: str = "") -> Path:
    body = []
    for chapter, sections in _CHAPTERS.items():
        body.append(heading(chapter))
        for title, text in sections.items():
            body += [heading(title, 2), paragraph(text.replace(old, new))]
    body.append(paragraph(run("We pay ") + deleted("£20") + inserted("£25") + run(" a month towards broadband.")))
    path.write_bytes(word_file(*body))
    return path


def bring_in_and_update(app: Driver, documents: Path) -> None:
    app.choose("new")
    app.fill("Name", "Sick leave")
    save(app, "new")
    app.click("Cancel")

    app.drop(handbook := write_handbook(documents / "Staff handbook.docx"))
    app.wait(lambda: app.buttons("Create"))
    (count := app.field("Number of skills")).setCurrentText("3 skills")
    count.activated.emit(count.currentIndex())
    app.wait(lambda: app.buttons("Create 3 skills"))
    save(app, "import")
    app.click("Create")
    app.wait(lambda: app.window.open_workbench)
    app.open("time-off")
    write_handbook(handbook, "Up to 5 days", "Up to 10 days")
    app.choose("about")  # Sources are looked at when the window is returned to.
    app.click("OK")
    app.click("See what changed")
    app.wait(lambda: app.buttons("Apply the update"))
    save(app, "update", 300)
    app.click("Apply the update")
    app.choose("close")


def write_and_try(app: Driver, model: str) -> None:
    app.open("annual-leave")
    app.editor.select(*[app.editor.text.index("\n\n## Never")] * 2)
    app.type("\nUnused days are paid out on leaving [check with Finance].")
    app.save()
    app.choose("show-agent")
    save(app, "write")
    while "Unused" in app.editor.text or "- \n" in app.editor.text:
        app.choose("undo")
    app.save()

    if model:
        app.workbench.context.model.use(local_model(model), "")
        app.choose("show-chat")
        app.fill("Message", "Can I keep the holiday that I have not used this year?\n")
        app.wait(lambda: app.buttons("Keep as a test"), seconds=600)
        save(app, "chat")

    app.choose("show-passages")
    app.type("How much can I spend on a hotel in London?")
    pause(4000)
    save(app, "find")
    app.session.open_agent("organise")
    save(app, "organise", 420)
    app.session.open_agent("questions")
    pause(3000)
    save(app, "questions")


def review(app: Driver, copy: Path) -> None:
    app.choose("show-agent")
    app.choose("send-for-review")
    app.wait(lambda: app.buttons("Save the Word copy"))
    save(app, "send")
    app.click("Save the Word copy")
    app.pick(copy)
    app.click("Close")

    legal = Reviewer(copy, "Legal")
    legal.type("Book «two» weeks ahead", "three")
    legal.comment("They «lapse on 31 March»", "Does this hold for someone on sick leave too?")
    app.drop(legal.save())
    app.click("Show the first")
    save(app, "comments")
    app.choose("accept-all")
    app.click("OK")
    app.save()

    app.choose("approve")
    app.click("The text as it is now")
    app.fill("Approved by", "Legal\n")
    app.settle()


def release(app: Driver, folder: Path, picture: str = "") -> None:
    app.choose("export")
    app.save_in(folder)
    app.click("Export ")
    app.sees("What to do next")
    if picture:
        save(app, picture)
    app.click("I have uploaded it")
    app.sees("Recorded as release")
    app.click("Close")


def change_and_release(app: Driver, folder: Path) -> None:
    app.open("travel-expenses")
    app.editor.select(at := app.editor.text.index("30 days"), at + 2)
    app.type("45")
    app.save()
    app.session.open_agent("overview")
    app.sees("Replace Travel expenses")
    save(app, "overview", 440)
    release(app, folder)
    app.session.open_agent("releases")
    app.sees("Release 2")
    save(app, "releases")


def walk(app: Driver, model: str) -> None:
    (documents := Path.home() / "Documents").mkdir()
    bring_in_and_update(app, documents)
    app.window.open_path(shutil.copytree(RESOURCES / "example", documents / "People team"))
    app.wait(lambda: app.window.open_workbench)
    write_and_try(app, model)
    review(app, documents / "For Legal.docx")
    (uploads := documents / "Skill Studio/Uploads/People team").mkdir(parents=True)
    release(app, uploads, "export")
    change_and_release(app, uploads)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, SKILL_STUDIO_DATA=f"{home}/data")
        if search_model := os.environ.get("SKILL_STUDIO_SEARCH_MODEL"):
            copy_search_model(Path(search_model))
        window = make_window(make_application())
        window.show_welcome()
        window.resize(1366, 768)
        window.show()
        driver = Driver(SimpleNamespace(wait=pause), window)
        driver.activate()
        walk(driver, "".join(sys.argv[1:]))
        window.close()
