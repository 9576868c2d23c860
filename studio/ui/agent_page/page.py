"""The agent's page: a row of tabs, each built when it is first shown."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol, runtime_checkable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QWidget

from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.keyboard import focus_in
from studio.ui.widgets.properties import named


class _Tab(NamedTuple):
    title: str
    build: Callable[[WorkspaceContext], QWidget]


def _about(context: WorkspaceContext) -> QWidget:
    from studio.ui.agent_page.about import AboutPage

    return AboutPage(context)


def _organise(context: WorkspaceContext) -> QWidget:
    from studio.ui.organise.page import OrganisePage

    return OrganisePage(context)


def _questions(context: WorkspaceContext) -> QWidget:
    from studio.ui.questions.page import QuestionsPage

    return QuestionsPage(context)


@runtime_checkable
class _FindsFields(Protocol):
    """A tab whose fields are not widgets."""

    def go_to_field(self, field: str, /) -> None: ...


_TABS = {
    "about": _Tab("About the agent", _about),
    "organise": _Tab("Organise", _organise),
    "questions": _Tab("Questions", _questions),
}
"""In the order shown. `Session.open_agent` takes the keys."""


class AgentPage(QTabWidget):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        named(self, "The agent’s pages")
        named(self.tabBar(), "The agent’s pages").setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.pages = {key: LazyPage(partial(tab.build, context)) for key, tab in _TABS.items()}
        for key, tab in _TABS.items():
            self.addTab(self.pages[key], tab.title)

    def go_to(self, tab: str = "", field: str = "") -> None:
        """Shows a tab, by default the one last shown, with the cursor in the widget whose object name is `field`."""
        if tab:
            self.setCurrentWidget(self.pages[tab])
        focus_in(page := self.currentWidget())
        if field and isinstance(page, LazyPage) and isinstance(content := page.content(), _FindsFields):
            content.go_to_field(field)
        elif field and (widget := page.findChild(QWidget, field)):
            widget.setFocus(Qt.FocusReason.TabFocusReason)
