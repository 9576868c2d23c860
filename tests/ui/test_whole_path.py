import json
import zipfile
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit, QScrollArea

from studio.evals.cases import read_cases
from tests.support.model_server import load
from tests.support.skills import DESCRIPTION, provider_skills, skill_text, tree, write_skill


def export(app, destination):
    app.click("Export…")
    app.save_in(destination)
    app.click("Export ")


def test_from_new_to_export(launch, server, tmp_path):
    app = launch()
    app.choose("new")
    app.fill("Name", "Sick leave (UK)")
    app.click("Create the skill")
    app.fill("What does it do, and when should the agent use it?", "Explains sick pay. Use when: someone is ill.")
    app.write("Tell your manager by 9 am.")

    app.choose("show-agent")
    app.wait(lambda: "Use when: someone is ill." in app.field("In plain words").toPlainText())
    app.click("Show the exact text")
    app.wait(lambda: "Use when: someone is ill." in app.field("1 · Always").toPlainText())
    app.click("2 · Once it picks")
    assert "by 9 am" in app.field("2 · Once it picks this skill").toPlainText()

    app.enter_service(server.url, "scripted")
    server.script(load("annual-leave"), load("travel-expenses"))
    app.click("Use this model")
    app.wait(lambda: app.front is app.window)
    app.activate()
    server.script(load("sick-leave-uk"), lambda request: "By 9 am." if "by 9 am" in json.dumps(request) else "Lost.")
    app.fill("Message", "I am ill\n")
    app.wait(lambda: app.buttons("Picked Sick leave") and app.buttons("Ask again"))
    assert app.field("Answer").toPlainText() == "By 9 am."

    export(app, tmp_path / "out")
    assert app.sees("expand Skills and select Add")
    with zipfile.ZipFile(tmp_path / "out/sick-leave-uk.zip") as archive:
        archive.extractall(tmp_path / "unpacked/sick-leave-uk")
    loaded = provider_skills(tmp_path / "unpacked")["sick-leave-uk"]
    assert loaded.frontmatter.description == "Explains sick pay. Use when: someone is ill."
    assert app.session.history.versions(app.session.skill.folder)[0].kind == "export"


def test_a_real_handbook_becomes_six_tested_skills_in_few_clicks(launch, shared, tmp_path):
    app = launch()
    app.click("Start from a document")
    app.pick(*sorted((shared / "real/handbook").glob("*.*x")))
    app.clicks += 3  # Two files, and Open.
    description = app.field("What does it do, and when should the agent use it?")
    assert not description.horizontalScrollBar().isVisible()
    app.click("Create 6 skills")
    app.click("The agent")
    tabs = app.field("The agent’s pages").tabBar()
    at = next(at for at in range(tabs.count()) if tabs.tabText(at) == "Questions")
    QTest.mouseClick(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(at).center())
    app.clicks += 1
    app.click("Suggest questions")
    app.click("Keep 20 questions")
    app.sees("20 questions")
    export(app, tmp_path / "out")
    app.sees("6 skills saved")

    assert app.clicks <= 15
    assert sum(len(read_cases(draft.skill)) for draft in app.session.drafts) == 20
    for path in (tmp_path / "out").glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            archive.extractall(tmp_path / "unpacked" / path.stem)
    loaded = provider_skills(tmp_path / "unpacked")
    assert len(loaded) == 6
    assert "sabbatical" in loaded["time-off"].frontmatter.description
    assert "referral bonuses" in loaded["hiring"].frontmatter.description


def test_the_welcome_page_opens_the_example_and_remembers_it_and_the_layout(launch):
    app = launch()
    app.click("Open the example")
    assert [draft.skill.name for draft in app.session.drafts] == ["annual-leave", "parental-leave", "travel-expenses"]
    app.open()
    app.workbench.splitter.setSizes([250, 560, 554])
    app.choose("theme-contrast")
    app.choose("zoom-in")
    widths, size = app.workbench.splitter.sizes(), app.editor.font().pointSizeF()
    app.window.close()
    app = launch()
    app.click("People team assistant")
    app.open()
    app.wait(lambda: (app.workbench.splitter.sizes(), app.editor.font().pointSizeF()) == (widths, size), 3)
    assert app.window.palette().window().color().name() == "#000000"


def test_the_agent_view_says_why_a_skill_is_left_out(app):
    app.fill("What does it do, and when should the agent use it?", "")
    app.choose("show-agent")
    assert app.sees("Annual leave: Say what the skill does")
    assert "Parental leave\nExplains" in app.field("In plain words").toPlainText()
    app.click("Show the exact text")
    assert "Framework" not in app.words() + app.field("Kind of agent").currentText()
    app.field("Kind of agent").setCurrentText("Open standard")
    assert "<location>" in app.field("1 · Always").toPlainText()


def test_an_error_stops_the_export_and_its_fix_lets_it_through(launch, tmp_path):
    app = launch(write_skill(tmp_path, body="See [it](a.bin).", files={"a.bin": bytes(range(256)), ".env": "A=1"}))
    app.click("Export…")
    assert not app.buttons("Export 1 skill")
    app.click("Go there")
    app.click("Leave it out")
    app.click("Export…")
    shown = app.field("What ships").topLevelItem(0)
    rows = {shown.child(number).text(0): shown.child(number).text(1) for number in range(shown.childCount())}
    assert (rows["a.bin"], rows[".env"]) == (
        "Left out: You or a colleague chose that",
        "Left out: May hold passwords or keys",
    )
    assert app.buttons("Export 1 skill")


def test_a_fix_that_alters_meaning_is_shown_first_and_is_one_step(launch, tmp_path):
    sections = "".join(f"## Part {n}\n\n{'Words of the policy. ' * 150}\n\n" for n in range(9))
    folder = write_skill(tmp_path, text=skill_text(body=sections))
    before, app = tree(folder), launch(folder)
    app.click("Make it fit")
    assert app.sees("That fits.")
    assert tree(folder) == before
    app.click("Move the ticked sections")
    app.save()
    assert (len(app.session.skill.text) < 20_000, len(tree(folder)) > 1) == (True, True)
    app.choose("undo")
    app.save()
    assert tree(folder) == before


def test_a_review_item_waits_until_it_is_accepted(launch, tmp_path):
    app = launch(write_skill(tmp_path, description=f"{DESCRIPTION} Policy #12"))
    app.click("Ship it anyway")
    app.click("Export…")
    app.click("Also save a one-page")
    app.save_in(tmp_path / "out")
    app.click("Export 1 skill")
    assert tree(tmp_path / "out").keys() == {"leave.zip", "contents-sheet.html"}


def test_one_view_says_which_hosts_take_the_skill(launch, tmp_path):
    app = launch(write_skill(tmp_path, body="See [it](a.svg).", files={"a.svg": "<svg/>"}))
    app.choose("hosts")
    assert app.sees("Agent Builder does not accept a.svg")
    assert app.dialog().findChild(QScrollArea).verticalScrollBar().maximum() == 0
    app.click("Make it for", 1)
    assert app.session.target.id != "agent-builder"


def test_a_toolkit_project_from_the_form_and_what_a_second_export_removes(app, tmp_path):
    picture = QImage(400, 100, QImage.Format.Format_RGB32)
    picture.fill(0xFF0000)
    picture.save(str(tmp_path / "logo.png"))
    app.field("Made for").setFocus()
    app.press("Down")
    app.agent_tab("About the agent")
    app.fill("Publisher", "People team")
    app.fill("Publisher’s website", "intranet")
    assert app.sees("starts with https://")
    app.fill("Publisher’s website", "https://example.com")
    app.click("Choose an icon")
    app.pick(tmp_path / "logo.png")
    export(app, tmp_path / "project")
    assert app.sees("TEAMSFX_AGENT_SKILLS=true")
    app.click("Close")
    manifest = json.loads((tmp_path / "project/appPackage/manifest.json").read_bytes())
    assert (manifest["developer"]["name"], manifest["id"]) == ("People team", app.session.settings.agent.id)
    assert QImage(tmp_path / "project/appPackage/color.png").pixelColor(96, 96).name() == "#ff0000"

    app.choose("show-write")
    app.fill("Name", "holiday\n")
    export(app, tmp_path / "project")
    assert app.sees("appPackage/skills/annual-leave/SKILL.md")
    app.click("Remove them")
    assert not (tmp_path / "project/appPackage/skills/annual-leave").exists()


def test_no_two_actions_share_a_shortcut(app):
    keys = [key.toString() for action in app.window.commands.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_every_control_has_a_name_and_tab_is_never_trapped(app):
    app.click("More details")
    app.choose("find")
    for page in ("show-write", "show-tests", "show-history", "show-agent", "show-chat", "About the agent"):
        app.choose(page) if page.startswith("show-") else app.agent_tab(page)
        for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit, QPlainTextEdit):
            controls = [w for w in app.visible(kind) if w.focusPolicy().name != "NoFocus"]
            assert [w for w in controls if not (w.accessibleName() or (kind is QAbstractButton and w.text()))] == []
    app.choose("show-write")
    visited = set()
    for _ in range(60):
        app.press("Tab")
        visited.add(app.window.focusWidget().accessibleName())
    assert visited >= {"Name", "Instructions", "Skills", "Made for", "Message"}


def test_the_export_names_its_warnings_and_remembers_the_contents_sheet(app, tmp_path):
    agent = replace(app.session.settings.agent, name="Northwind People and Culture assistant")
    app.window.context.saver.update_settings(lambda settings: replace(settings, target="toolkit", agent=agent))
    app.write("Read [the rates](references/rates.md).")
    app.choose("export")
    assert app.sees("will call the agent “Northwind People and Culture…”")
    app.click(next(b for b in app.buttons("") if "will not stop the export" in b.text()))
    assert app.sees("references/rates.md")
    app.save_in(tmp_path / "out")
    app.click("Also save")
    app.click("Export 3")
    app.click("Close")
    app.choose("export")
    app.click("Export 3")
    assert app.sees("What to do next")
    assert (tmp_path / "out/contents-sheet.html").exists()
