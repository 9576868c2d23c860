"""An open workspace: composes the panels round one editing model."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFrame, QSplitter, QStackedWidget, QTabWidget, QWidget

from studio.skill.history import History
from studio.skill.workspace import Workspace
from studio.store.preferences import Preferences
from studio.ui.async_loop import AsyncLoop
from studio.ui.bars import StatusBar, TopBar
from studio.ui.dialogs.progress import Job
from studio.ui.look.areas import LazyPage
from studio.ui.look.keys import focus_in
from studio.ui.look.layouts import STRETCH, column, frame, row
from studio.ui.look.marking import named
from studio.ui.look.theme import Theme
from studio.ui.look.widgets import button, label
from studio.ui.model import Desk
from studio.ui.model.checker import Checker
from studio.ui.model.in_use import ModelInUse
from studio.ui.model.places import Place
from studio.ui.model.saver import Saver
from studio.ui.model.session import Session
from studio.ui.model.sharing import Sharing
from studio.ui.notices import Notices
from studio.ui.side.preview import Preview
from studio.ui.sidebar.panel import Sidebar
from studio.ui.starting.watching import SourceWatch
from studio.ui.write.page import WritePage

_PANEL_WIDTHS = [224, 732, 410]


class Workbench(QFrame):
    def __init__(
        self, workspace: Workspace, theme: Theme, preferences: Preferences, actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        session = Session(self, workspace, History())
        session.draft = session.draft_in(Path(preferences.get("last_skill", ""))) or session.draft
        services = Saver(session), Checker(session), ModelInUse(session), AsyncLoop(session)
        desk = self.desk = Desk(session, *services, theme, preferences)
        self.top, self.notices, self.sidebar = TopBar(desk, actions), Notices(desk), Sidebar(desk, actions)
        self.write, self.preview = WritePage(desk, actions), Preview(desk)
        self.tests = LazyPage(lambda: _tests_page(desk))
        self.history = LazyPage(lambda: _history_page(desk))
        self.agent_view = LazyPage(lambda: _agent_view(desk))
        self.chat = LazyPage(lambda: _chat_page(desk))
        self.sharing = Sharing(desk)
        self.status = StatusBar(desk, self.show_findings, self.sharing, actions["share"].trigger)
        self.tabs = _tabs("Pages", {"Write": self.write, "Tests": self.tests, "History": self.history})
        self.side = _tabs(
            "Views", {"Preview": self.preview, "What the agent sees": self.agent_view, "Test chat": self.chat}
        )
        self._middle = QStackedWidget()
        self._middle.setMinimumWidth(448)
        self._middle.addWidget(self.tabs)
        self._middle.addWidget(LazyPage(lambda: _no_skills(actions)))
        self.splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for stretch, panel in zip((0, 3, 2), (self.sidebar, self._middle, self.side), strict=True):
            self.splitter.addWidget(panel)
            self.splitter.setStretchFactor(self.splitter.count() - 1, stretch)
        widths = preferences.get("panel_widths", _PANEL_WIDTHS)
        self.splitter.setSizes(
            widths if len(widths) == 3 and all(isinstance(w, int) for w in widths) else _PANEL_WIDTHS
        )
        self.setLayout(column(self.top, self.notices, self.splitter, self.status, spacing=0, grow=self.splitter))
        self.write.pane.looked_at.connect(self.preview.follow)
        session.opened.connect(self._show_middle)
        session.revealed.connect(self._reveal)
        self._show_middle()
        SourceWatch(self)

    def show_page(self, page: QWidget) -> None:
        (self.tabs if self.tabs.indexOf(page) >= 0 else self.side).setCurrentWidget(page)
        if page is self.write:
            self.write.pane.focus()
        else:
            focus_in(page)

    def show_findings(self) -> None:
        self.tabs.setCurrentWidget(self.write)
        self.write.findings.focus_first()

    def focus_next_panel(self) -> None:
        panels, focused = [self.sidebar, self.tabs, self.side], QApplication.focusWidget()
        current = next((n for n, panel in enumerate(panels) if focused and panel.isAncestorOf(focused)), -1)
        following = panels[(current + 1) % len(panels)]
        if isinstance(following, QTabWidget):
            self.show_page(following.currentWidget())
        else:
            focus_in(following)

    def stop(self) -> None:
        draft = self.desk.session.draft
        self.desk.preferences.set(
            panel_widths=self.splitter.sizes(), last_skill=str(draft.saved.folder) if draft else ""
        )
        for job in self.window().findChildren(Job):
            job.abandon()
        self.desk.session.closing.emit()
        self.desk.loop.close()
        self.desk.checker.stop()
        self.desk.saver.stop()

    def _show_middle(self) -> None:
        self._middle.setCurrentIndex(0 if self.desk.session.draft else 1)

    def _reveal(self, place: Place) -> None:
        if place.field and place.field.startswith("agent."):
            from studio.ui.dialogs.agent_details import AgentDetailsDialog

            AgentDetailsDialog(self, self.desk, place.field.removeprefix("agent.")).open()
        else:
            self.tabs.setCurrentWidget(self.write)
            self.write.reveal(place)


def _tabs(name: str, pages: dict[str, QWidget]) -> QTabWidget:
    tabs = named(QTabWidget(), name, minimumWidth=300)
    named(tabs.tabBar(), name).setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def _no_skills(actions: Mapping[str, QAction]) -> QWidget:
    title, hint = label("No skills here yet", "title"), label("A skill teaches an agent one job.", "muted")
    buttons = row(
        STRETCH,
        button("New skill", actions["new"].trigger, "primary"),
        button("Start from a document…", actions["import"].trigger),
        STRETCH,
    )
    return frame(column(STRETCH, row(STRETCH, title, STRETCH), row(STRETCH, hint, STRETCH), 8, buttons, STRETCH))


def _tests_page(desk: Desk) -> QWidget:
    from studio.ui.testing.page import TestsPage

    return TestsPage(desk)


def _history_page(desk: Desk) -> QWidget:
    from studio.ui.history_page import HistoryPage

    return HistoryPage(desk)


def _agent_view(desk: Desk) -> QWidget:
    from studio.ui.side.agent_view import AgentViewPage

    return AgentViewPage(desk)


def _chat_page(desk: Desk) -> QWidget:
    from studio.ui.chat.page import ChatPage

    return ChatPage(desk)
