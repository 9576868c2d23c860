"""An open workspace: composes the panels round one editing model."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QFrame, QSplitter, QStackedWidget, QTabWidget, QWidget

from studio.skill.draft import Draft
from studio.skill.history import History
from studio.skill.workspace import Workspace
from studio.store.preferences import Preferences
from studio.ui.agent_page.page import AgentPage
from studio.ui.bars import StatusBar, TopBar
from studio.ui.dialogs.progress import awaited_work
from studio.ui.editor.figure_watcher import FigureWatcher
from studio.ui.editor.page import WritePage
from studio.ui.notices import Notices
from studio.ui.organise.paste_watcher import PasteWatcher
from studio.ui.preview.page import Preview
from studio.ui.sidebar.panel import Sidebar
from studio.ui.state.checker import Checker
from studio.ui.state.context import CurrentModel, WorkspaceContext
from studio.ui.state.joint_edits import JointEdits
from studio.ui.state.mcp_share import McpShare
from studio.ui.state.passages import workspace_index
from studio.ui.state.releases import ReleaseWatcher
from studio.ui.state.saver import Saver
from studio.ui.state.session import Place, Session
from studio.ui.state.spelling import Spelling
from studio.ui.tasks import Worker
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.keyboard import focus_in
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named
from studio.ui.widgets.theme import Theme

if TYPE_CHECKING:
    from studio.evals.runs import RunKind
    from studio.ui.evals.page import TestsPage

_PANEL_WIDTHS = [224, 732, 410]


class Workbench(QFrame):
    def __init__(
        self,
        parent: QWidget,
        workspace: Workspace,
        theme: Theme,
        preferences: Preferences,
        actions: Mapping[str, QAction],
    ) -> None:
        super().__init__(parent)
        session = Session(self, workspace, History())
        session.draft = session.draft_in(Path(preferences.get("last_skill", ""))) or session.draft
        saver = Saver(session)
        model = CurrentModel(saver.disk, preferences)
        spelling = Spelling(session, saver.disk, preferences)
        context = self.context = WorkspaceContext(
            session,
            saver,
            Checker(session),
            model,
            theme,
            preferences,
            workspace_index(session),
            spelling,
            JointEdits(self, session, saver),
            ReleaseWatcher(session, saver),
        )
        self.top, self.notices, self.sidebar = TopBar(context, actions), Notices(context), Sidebar(context, actions)
        self.write, self.preview = WritePage(context, actions), Preview(context)
        self.tests = LazyPage(lambda: _tests_page(context))
        self.history = LazyPage(lambda: _history_page(context))
        self.agent_view = LazyPage(lambda: _agent_view(context))
        self.chat = LazyPage(lambda: _chat_page(context), after_drawing=True)
        self.passages = LazyPage(lambda: _passages_page(context))
        PasteWatcher(self, context, self.notices)
        FigureWatcher(self, context, self.notices)
        self.sharing = McpShare(context)
        self.status = StatusBar(context, self.show_findings, self.sharing, actions["share"].trigger)
        self.tabs = _tabs("Pages", {"Tests": self.tests, "History": self.history})
        self.side = _tabs(
            "Views",
            {
                "Test chat": self.chat,
                "What the agent sees": self.agent_view,
                "Preview": self.preview,
                "Find": self.passages,
            },
        )
        self.side.tabBarClicked.connect(self._focus_side)
        self._middle = QStackedWidget()
        self._middle.setMinimumWidth(448)
        self._middle.addWidget(self.tabs)
        self._middle.addWidget(LazyPage(lambda: _no_skills(actions)))
        self.agent = LazyPage(lambda: AgentPage(context, actions, self._show_tests))
        self._middle.addWidget(self.agent)
        self.splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for stretch, panel in zip((0, 3, 2), (self.sidebar, self._middle, self.side), strict=True):
            self.splitter.addWidget(panel)
            self.splitter.setStretchFactor(self.splitter.count() - 1, stretch)
        widths = preferences.get("panel_widths", _PANEL_WIDTHS)
        self._widths = widths if len(widths) == 3 and all(isinstance(w, int) for w in widths) else _PANEL_WIDTHS
        self.splitter.setSizes(self._widths)
        self.setLayout(column(self.top, self.notices, self.splitter, self.status, spacing=0, grow=self.splitter))
        self.tabs.insertTab(0, self.write, "Write")  # Last, as Qt styles and lays out its text at each new parent.
        self.tabs.setCurrentIndex(0)
        self._shows_source = self.write.pane.source
        self._beside_page: QWidget = self.chat
        self.side.setCurrentWidget(self.preview if self.write.pane.source else self.chat)
        self._offer_preview()
        self.write.pane.view_changed.connect(self._follow_source)
        self.write.pane.view_changed.connect(self._offer_preview)
        self.side.currentChanged.connect(self._offer_preview)
        self.write.pane.looked_at.connect(self.preview.follow)
        session.opened.connect(self._show_middle)
        session.agent_opened.connect(self._show_agent)
        session.agent_left.connect(self._show_middle)
        self.sharing.changed.connect(self._show_middle)
        self.notices.answered.connect(self._focus_middle)
        session.revealed.connect(self._reveal)
        self._show_middle()

    def show_page(self, page: QWidget) -> None:
        self.context.session.leave_agent()
        (self.tabs if self.tabs.indexOf(page) >= 0 else self.side).setCurrentWidget(page)
        if page is self.write:
            self.write.pane.focus()
        else:
            focus_in(page)

    def show_findings(self) -> None:
        self.context.session.leave_agent()
        self.tabs.setCurrentWidget(self.write)
        self.write.findings.focus_first()

    def focus_next_panel(self) -> None:
        others = [self.agent.content()] if self.context.session.at_agent else [self.tabs, self.side]
        notice = [self.notices] if self.notices.has_choices else []
        panels, focused = [self.sidebar, *others, *notice], QApplication.focusWidget()
        current = next((n for n, panel in enumerate(panels) if focused and panel.isAncestorOf(focused)), -1)
        following = panels[(current + 1) % len(panels)]
        if isinstance(following, AgentPage):
            following.go_to()
        elif isinstance(following, QTabWidget):
            self.show_page(following.currentWidget())
        else:
            focus_in(following)

    def stop(self) -> None:
        draft, widths = self.context.session.draft, self.splitter.sizes()
        self.context.preferences.set(
            panel_widths=[widths[0], *self._widths[1:]] if self.side.isHidden() else widths,
            last_skill=str(draft.saved.folder) if draft else "",
        )
        self.context.session.closing.emit()
        for worker in (*awaited_work(self.window()), *self.findChildren(Worker)):
            worker.cancel()
        for timer in self.findChildren(QTimer):
            timer.stop()

    def _focus_middle(self) -> None:
        if self.context.session.at_agent:
            self.agent.content().go_to()
        else:
            self.show_page(self.tabs.currentWidget())

    def _focus_side(self, index: int) -> None:
        """What is typed after a click on Test chat or Find is a question, and must not go into the skill."""
        if (page := self.side.widget(index)) and page in (self.chat, self.passages):
            self.show_page(page)

    def _follow_source(self) -> None:
        """The preview comes forward beside the source, and goes back with it: beside the page it says nothing new."""
        if self.write.pane.source == self._shows_source:
            return
        self._shows_source = self.write.pane.source
        if self._shows_source:
            self._beside_page = self.side.currentWidget()
            self.side.setCurrentWidget(self.preview)
        elif self.side.currentWidget() is self.preview:
            self.side.setCurrentWidget(self._beside_page)

    def _offer_preview(self) -> None:
        """It has a tab only while Markdown shows unformatted, or the author has asked for it."""
        pane = self.write.pane
        is_of_use = pane.source or (pane.writes_markdown and not pane.shows_page)
        self.side.setTabVisible(self.side.indexOf(self.preview), is_of_use or self.side.currentWidget() is self.preview)

    def _show_middle(self) -> None:
        session = self.context.session
        self._middle.setCurrentIndex(2 if session.at_agent else 0 if session.draft else 1)
        self.status.setVisible(not session.at_agent or self.sharing.wanted)  # The rest of it is about one skill.
        if session.at_agent and self.side.isVisible():
            self._widths = self.splitter.sizes()
        if session.at_agent != self.side.isHidden():
            self.side.setHidden(session.at_agent)

    def _show_agent(self, tab: str, field: str) -> None:
        self._show_middle()
        self.agent.content().go_to(tab, field)

    def _show_tests(self, draft: Draft, kind: "RunKind") -> None:
        self.context.session.open(draft)
        self.tests.content().show_kind(kind)
        self.show_page(self.tests)

    def _reveal(self, place: Place) -> None:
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


def _tests_page(context: WorkspaceContext) -> "TestsPage":
    from studio.ui.evals.page import TestsPage

    return TestsPage(context)


def _history_page(context: WorkspaceContext) -> QWidget:
    from studio.ui.history.page import HistoryPage

    return HistoryPage(context)


def _agent_view(context: WorkspaceContext) -> QWidget:
    from studio.ui.agent_view import AgentViewPage

    return AgentViewPage(context)


def _chat_page(context: WorkspaceContext) -> QWidget:
    from studio.ui.chat.page import ChatPage

    return ChatPage(context)


def _passages_page(context: WorkspaceContext) -> QWidget:
    from studio.ui.passages.page import PassagesPage

    return PassagesPage(context)
