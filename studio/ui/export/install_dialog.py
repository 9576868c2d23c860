"""Installs skills for a coding agent on this computer."""

from functools import partial
from html import escape
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget
from shiboken6 import isValid

from studio.export.install import AGENT_FOLDERS, Install, plan_install, skills_folder, write_install
from studio.progress import Progress
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.choices import compare
from studio.ui.dialogs.file_pickers import pick_folder
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.export.names_notice import NamesNotice
from studio.ui.export.preconditions import settled_export
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import label
from studio.ui.widgets.layouts import STRETCH, row
from studio.ui.widgets.messages import tell
from studio.ui.widgets.properties import named
from studio.wording import counted, first_few

_DIFF_CLASSES = {"+": "added", "-": "removed"}


_MOST_LINES = 600


class InstallDialog(Dialog):
    def __init__(self, parent: QWidget, context: WorkspaceContext) -> None:
        super().__init__(parent, "Install for an agent on this computer", 560)
        self._context, self._owner = context, parent.window()
        self.place = named(QComboBox(), "Where the agent looks")
        self.place.addItems(list(AGENT_FOLDERS.values()))
        hint = (
            "The ticked skills are copied into a project, or into your home folder for every project. "
            "Claude Code looks in .claude, GitHub Copilot in .github, and most others in .agents."
        )
        place = row(label("Where the agent looks"), self.place, STRETCH)
        self.fill(label(hint, "muted", wrap=True), NamesNotice(context), place)
        self.add_button(
            "Choose the project…", partial(pick_folder, self, "Choose the project", self._plan), closes=False
        )

    def _plan(self, project: Path) -> None:
        session, place = self._context.session, self.place.currentText()

        def plan(progress: Progress) -> Install:
            return plan_install(settled_export(session.current_workspace(), progress), skills_folder(project, place))

        start = partial(run_with_progress, self, "Comparing", plan, self._confirm, self.show_problem)
        self._context.saver.after_saving(lambda: isValid(self) and start())

    def _confirm(self, install: Install) -> None:
        owner, theme = self._owner, self._context.theme
        done = f"{counted(len(install.skills), 'skill')} installed in {install.plan.destination}."
        write = partial(
            run_with_progress,
            owner,
            "Installing",
            partial(write_install, install, ()),
            lambda _: tell(owner, done),
            writes=True,
        )
        self.accept()
        if install.replaced:
            hint = "These skills are there already. Lines marked − will go, and lines marked + will come."
            compare(owner, theme, "Replace what is installed?", hint, _differences(install), {"Replace": write})
        else:
            write()


def _differences(install: Install) -> str:
    parts = []
    for skill in install.replaced:
        for difference in skill.differences:
            parts.append(f"<h4>{escape(skill.name)}/{escape(difference.path)} ({difference.change})</h4>")
            lines = [line for line in difference.lines.splitlines() if not line.startswith("@@")]
            parts += [f'<p class="{_DIFF_CLASSES.get(line[:1], "same")}">{escape(line)}</p>' for line in lines]
    return "".join(first_few(parts, _MOST_LINES))
