from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.package.details import listed_names
from studio.skill.lifecycle import renamed
from studio.skill.settings import read_settings, update_settings
from studio.ui.state.session import Place


def test_the_page_takes_the_middle_and_the_right_until_a_skill_is_clicked(app):
    bench, tree = app.workbench, app.workbench.sidebar.tree
    widths = bench.splitter.sizes()
    app.click("The agent")
    assert (bench.side.isVisible(), bench.tabs.isVisible(), tree.selectedItems()) == (False, False, [])
    assert not app.window.commands["bold"].isEnabled()
    app.press("F6")
    assert app.session.at_agent
    QTest.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=tree.visualItemRect(tree.topLevelItem(0)).center())
    app.settle()
    assert (bench.write.isVisible(), bench.splitter.sizes()) == (True, widths)


def test_what_is_typed_just_before_closing_is_saved_beside_a_colleagues_change(app, example):
    app.agent_tab("About the agent")
    update_settings(example, lambda settings: replace(settings, agent=replace(settings.agent, publisher="Legal")))
    app.fill("How it should behave", "Be brief.")
    app.window.close()
    agent = read_settings(example).agent
    assert (agent.instructions, agent.publisher) == ("Be brief.", "Legal")


def test_saving_leaves_a_half_typed_line_alone(app):
    app.agent_tab("About the agent")
    app.fill("Suggested questions, one a line", "One?\nTwo ")
    app.save()
    app.type("more?")
    app.save()
    assert app.session.settings.agent.starters == ("One?", "Two more?")


def test_a_finding_about_the_agent_leads_to_its_field(app):
    app.session.reveal(Place(field="agent.version"))
    assert QApplication.focusWidget().accessibleName() == "Version"


def test_the_instructions_name_the_skills_and_follow_a_rename(app, example):
    own = app.session.settings.agent.instructions
    app.agent_tab("About the agent")
    app.click("Name the skills")
    named = read_settings(example).agent.instructions
    assert named.startswith(own)
    assert listed_names(named) == ["annual-leave", "parental-leave", "travel-expenses"]
    assert not app.buttons("Update the list")
    app.session.edit(renamed(app.session.skill, "holiday"))
    app.open("holiday")
    app.click("Go there")
    app.sees("still name annual-leave, and do not name holiday")
    app.click("Update the list")
    assert read_settings(example).agent.instructions == named.replace("annual-leave:", "holiday:")
    app.press("Ctrl+Z")
    assert app.field("How it should behave").text() == named


def test_private_text_in_the_instructions_holds_the_export_until_it_is_accepted(app, example):
    app.agent_tab("About the agent")
    app.fill("How it should behave", "Pay with 4539 1488 0343 6467.")
    app.choose("export")
    assert not app.buttons("Export 3")
    app.click("Go there")
    app.click("Ship it anyway")
    app.choose("export")
    assert app.buttons("Export 3")


def test_the_page_says_when_the_host_does_not_take_the_instructions(app):
    def choose(target):
        app.window.context.saver.update_settings(lambda settings: replace(settings, target=target))
        app.settle()

    app.agent_tab("About the agent")
    choose("m365-plugin")
    app.sees("takes only the name and description from here")
    choose("cowork")
    app.sees("Cowork takes none of this")
    assert not app.buttons("Name the skills")
    choose("agent-builder")
    assert app.buttons("Name the skills")
    assert "say in each skill" not in app.words()
