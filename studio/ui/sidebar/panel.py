"""The left panel: the way to the agent's page, and the tree of skills with the commands for its rows."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from studio.ui.sidebar.tree import SkillTree
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import action_button, label
from studio.ui.widgets.keyboard import OwnKeys, starts_at
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.properties import named, with_role

_FOR_A_SKILL = ("rename", "duplicate", "delete", "show-folder", "add-file", "new-file")
_FOR_A_FILE = ("move-file", "leave-out", "remove-file")


class Sidebar(QFrame):
    def __init__(self, context: WorkspaceContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setMinimumWidth(160)
        self._session, self._actions = context.session, actions
        self.tree, self._title = SkillTree(context), label(role="section")
        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        OwnKeys(self.tree, {Qt.Key.Key_F2: self._rename, Qt.Key.Key_Delete: actions["remove-file"].trigger})
        new = named(action_button("+ New", actions["new"], "link"), actions["new"].iconText())
        add = named(action_button("+ Add a file", actions["add-file"], "link"), actions["add-file"].iconText())
        self._add, self.agent = add, action_button("The agent", actions["agent-page"], "place")
        self.agent.setCheckable(True)
        self.agent.setToolTip(actions["agent-page"].toolTip())
        heading = row(self._title, STRETCH, new, margins=(8, 0, 0, 0))
        self.setLayout(
            column(self.agent, 4, heading, self.tree, row(add, STRETCH), margins=8, spacing=4, grow=self.tree)
        )
        context.session.agent_opened.connect(self._show_place)
        context.session.agent_left.connect(self._show_place)
        starts_at(with_role(self, "panel"), self.tree)
        self.tree.chosen.connect(self._offer_commands)
        for signal in (context.checker.reported, context.session.listed, context.session.settings_changed):
            signal.connect(self._show_count)
        self._offer_commands()
        self._show_count()

    def _show_place(self) -> None:
        self.agent.setChecked(self._session.at_agent)
        with_role(self.tree, "unchosen" if self._session.at_agent else "")
        self._add.setVisible(not self._session.at_agent)

    def _rename(self) -> None:
        self._actions["move-file" if self.tree.has_chosen else "rename"].trigger()

    def _offer_commands(self) -> None:
        wanted = [self._actions[name] for name in (_FOR_A_FILE if self.tree.has_chosen else _FOR_A_SKILL)]
        if wanted != self.tree.actions():
            for action in self.tree.actions():
                self.tree.removeAction(action)
            self.tree.addActions(wanted)

    def _show_count(self) -> None:
        drafts = self._session.drafts
        ticked = sum(draft.skill.choices.ticked for draft in drafts)
        self._title.setText(f"Skills · {ticked:,}" + (f" of {len(drafts):,}" if ticked < len(drafts) else ""))
