import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from studio.cli import run
from tests.support.skills import write_skill

CARRY_OVER = "# Leave\n\n## Carry-over\n\nYou may carry over **5 days**.\n"


class Agent:
    """A folder of three skills, and the Overview of the window that has it open."""

    def __init__(self, root, launch):
        self.root, self._launch = root, launch
        write_skill(root, "leave", description="Holiday. Use when asked about leave.", body=CARRY_OVER)
        write_skill(root, "pay", description="Wages. Use when asked about pay.", body="# Pay\n\nMonthly.\n")
        write_skill(root, "travel", description="Trips. Use when asked about fares.", body="# Travel\n\nBy train.\n")

    def run(self, command, *arguments):
        assert run([command, str(self.root), *map(str, arguments)]) == 0

    def export(self):
        self.run("export", "--out", self.root.parent / "out")

    def rewrite(self, skill, old, new):
        file = self.root / skill / "SKILL.md"
        file.write_text(file.read_text().replace(old, new))

    def open(self):
        self.app = self._launch(self.root, stay=True)
        self.page = self.app.wait(lambda: self.app.workbench.agent.content().pages["overview"].built)
        self.settle()
        return self.app

    def settle(self):
        checker = self.app.window.context.checker
        self.app.wait(lambda: len(checker.reports) == len(self.app.session.drafts) and not self.page.busy)

    def column(self, number):
        return [row()[number].text for row in self.page.table.cells.rows]

    def click_cell(self, row, column):
        table = self.page.table
        middle = table.visualRect(table.cells.index(row, column)).center()
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=middle)
        self.app.settle()


@pytest.fixture
def agent(tmp_path, launch):
    return Agent(tmp_path / "agent", launch)
