"""Stacks the three lists, each under its heading."""

from collections.abc import Mapping

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QLabel, QSizePolicy

from studio.ui.sidebar.files import FileTree
from studio.ui.sidebar.outline import OutlineList
from studio.ui.sidebar.skills import SkillList
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.controls import action_button, label
from studio.ui.widgets.keyboard import OwnKeys, starts_at
from studio.ui.widgets.layouts import column, row
from studio.ui.widgets.properties import named, with_role


class Sidebar(QFrame):
    def __init__(self, context: WorkspaceContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.setMinimumWidth(160)
        self._session = context.session
        self.skills, self.files, self.outline = SkillList(context), FileTree(context), OutlineList(context)
        self._skills_title, self._files_title = label(role="section"), label(role="section")
        self.skills.addActions([actions[name] for name in ("duplicate", "rename", "delete", "show-folder")])
        self.files.addActions([actions[n] for n in ("add-file", "new-file", "move-file", "leave-out", "remove-file")])
        OwnKeys(
            self.files, {Qt.Key.Key_F2: actions["move-file"].trigger, Qt.Key.Key_Delete: actions["remove-file"].trigger}
        )
        for view in (self.skills, self.files):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self.outline.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setLayout(
            column(
                _heading(self._skills_title, "+ New", actions["new"]),
                self.skills,
                14,
                _heading(self._files_title, "+ Add", actions["add-file"]),
                self.files,
                14,
                row(label("Outline", "section"), margins=(8, 4, 0, 4)),
                self.outline,
                margins=(8, 14, 8, 8),
                spacing=2,
                grow=self.outline,
            )
        )
        starts_at(with_role(self, "panel"), self.skills)
        for signal in (context.checker.reported, context.session.listed, context.session.opened, context.theme.changed):
            signal.connect(self._show_titles)
        self._show_titles()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show_titles()

    def _show_titles(self) -> None:
        session = self._session
        ticked, most = sum(draft.skill.choices.ticked for draft in session.drafts), session.target.limits.skills
        self._skills_title.setText(f"Skills · {ticked:,} of {most}" if most else f"Skills · {ticked:,}")
        files, title = f"Files in {session.skill.folder.name}" if session.draft else "Files", self._files_title
        title.setText(title.fontMetrics().elidedText(files, Qt.TextElideMode.ElideRight, title.width()))


def _heading(title: QLabel, text: str, action: QAction) -> QHBoxLayout:
    title.setMinimumWidth(40)
    return row(title, named(action_button(text, action, "link"), action.iconText()), margins=(8, 0, 0, 0), grow=title)
