from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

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
    app.choose("agent-details")
    update_settings(example, lambda settings: replace(settings, agent=replace(settings.agent, publisher="Legal")))
    app.fill("How it should behave", "Be brief.")
    app.window.close()
    agent = read_settings(example).agent
    assert (agent.instructions, agent.publisher) == ("Be brief.", "Legal")


def test_saving_leaves_a_half_typed_line_alone(app):
    app.choose("agent-details")
    app.fill("Suggested questions, one a line", "One?\nTwo ")
    app.save()
    app.type("more?")
    app.save()
    assert app.session.settings.agent.starters == ("One?", "Two more?")


def test_a_finding_about_the_agent_leads_to_its_field(app):
    app.session.reveal(Place(field="agent.version"))
    assert QApplication.focusWidget().accessibleName() == "Version"
