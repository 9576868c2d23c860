"""The agent's page: a row of tabs, each built when it is first shown."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QTabWidget, QWidget

from studio.skill.draft import Draft
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.keyboard import focus_in
from studio.ui.widgets.properties import named

if TYPE_CHECKING:
    from studio.evals.runs import RunKind

ShowTests = Callable[[Draft, "RunKind"], object]


def _overview(context: WorkspaceContext, commands: Mapping[str, QAction], show_tests: ShowTests) -> QWidget:
    from studio.ui.agent_page.overview import OverviewPage

    return OverviewPage(context, commands, show_tests)


def _about(context: WorkspaceContext) -> QWidget:
    from studio.ui.agent_page.about import AboutPage

    return AboutPage(context)


def _organise(context: WorkspaceContext) -> QWidget:
    from studio.ui.organise.page import OrganisePage

    return OrganisePage(context)


def _questions(context: WorkspaceContext) -> QWidget:
    from studio.ui.questions.page import QuestionsPage

    return QuestionsPage(context)


def _releases(context: WorkspaceContext) -> QWidget:
    from studio.ui.agent_page.releases import ReleasesPage

    return ReleasesPage(context)


@runtime_checkable
class _FindsFields(Protocol):
    """A tab whose fields are not widgets."""

    def go_to_field(self, field: str, /) -> None: ...


_TITLES = {
    "overview": "Overview",
    "about": "About the agent",
    "organise": "Organise",
    "questions": "Questions",
    "releases": "Releases",
}
"""In the order shown. `Session.open_agent` takes the keys."""


class AgentPage(QTabWidget):
    def __init__(self, context: WorkspaceContext, commands: Mapping[str, QAction], show_tests: ShowTests) -> None:
        super().__init__()
        named(self, "The agent’s pages")
        named(self.tabBar(), "The agent’s pages").setFocusPolicy(Qt.FocusPolicy.TabFocus)
        others = {"about": _about, "organise": _organise, "questions": _questions, "releases": _releases}
        self.pages = {key: LazyPage(partial(build, context)) for key, build in others.items()}
        self.pages["overview"] = LazyPage(partial(_overview, context, commands, show_tests), after_drawing=True)
        for key, title in _TITLES.items():
            self.addTab(self.pages[key], title)

    def go_to(self, tab: str = "", field: str = "") -> None:
        """Shows a tab, by default the one last shown, with the cursor in the widget whose object name is `field`."""
        if tab:
            self.setCurrentWidget(self.pages[tab])
        if (page := self.currentWidget()) is self.pages["overview"]:
            self.tabBar().setFocus()  # A workspace opens here, and the window is drawn before the page is built.
            return
        focus_in(page)
        if not (focused := self.focusWidget()) or not focused.isVisibleTo(self):  # An empty list is hidden.
            self.tabBar().setFocus()
        if field and isinstance(page, LazyPage) and isinstance(content := page.content(), _FindsFields):
            content.go_to_field(field)
        elif field and (widget := page.findChild(QWidget, field)):
            widget.setFocus(Qt.FocusReason.TabFocusReason)
