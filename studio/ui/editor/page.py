"""The Write tab."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from studio.skill.model import SKILL_FILE
from studio.ui.editor.findings import FindingsPanel
from studio.ui.editor.form import HeaderForm
from studio.ui.editor.text_pane import TextPane
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.containers import FittingArea, LazyPage
from studio.ui.widgets.controls import button, label, shrinkable
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named
from studio.wording import shortened

if TYPE_CHECKING:
    from studio.ui.editor.find_bar import FindBar


_TALLEST_FORM = 800
_LABELS_NEED = 32  # Line heights, so that it follows the size of the text.


class WritePage(QFrame):
    def __init__(self, context: WorkspaceContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._context, self._actions = context, actions
        self.form = HeaderForm(context, actions["suggest-description"].trigger)
        self._form_area = FittingArea(column(self.form), _TALLEST_FORM)
        self.pane = TextPane(context)
        self.findings = FindingsPanel(context)
        self._finder = LazyPage(self._build_finder)
        self._finder.hide()
        self._title = label(role="strong")
        headings = named(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), "Heading", text="Heading")
        headings.setMenu(menu := QMenu(headings))
        menu.addActions([actions[name] for name in ("heading1", "heading2", "heading3", "plain")])
        tools = [self._tool(name) for name in ("bold", "italic", "list", "steps", "table", "link")]
        self._labelled = self._tool("link-file"), self._tool("source")
        self._tools = frame(row(headings, *tools, self._labelled[0], spacing=2))
        self._draft = shrinkable(button("Draft it for me", actions["draft-it"].trigger, "link"))
        bar = row(self._tools, self._title, STRETCH, self._draft, self._labelled[1], margins=(14, 3, 14, 3))
        self.setLayout(
            column(
                self._form_area, frame(bar, "bar"), self._finder, self.pane, self.findings, spacing=0, grow=self.pane
            )
        )
        self.pane.editor.addActions([actions[name] for name in ("paste-plain", "move-section")])
        self.form.finished.connect(self.pane.focus)
        self.pane.view_changed.connect(self._arrange)
        self.pane.refresh()

    def _tool(self, name: str) -> QToolButton:
        tool = named(QToolButton(), self._actions[name].iconText(), iconSize=QSize(18, 18))
        tool.setDefaultAction(self._actions[name])
        tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Each is in the menus, with a shortcut.
        return tool

    def resizeEvent(self, event: QResizeEvent) -> None:
        roomy, styles = self.width() > _LABELS_NEED * self.fontMetrics().height(), Qt.ToolButtonStyle
        for tool in self._labelled:
            tool.setToolButtonStyle(styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly)

    def _build_finder(self) -> "FindBar":
        from studio.ui.editor.find_bar import FindBar

        return FindBar(self._context, self.pane)

    def find_text(self, everywhere: bool = False, again: bool = False) -> None:
        self._finder.show()
        bar = self._finder.content()
        bar.show()
        if again and bar.query.text():
            bar.go()
        else:
            bar.begin(everywhere)

    def _arrange(self) -> None:
        path = self._context.session.path
        self._form_area.setVisible(self.pane.shows_body)
        self._draft.setVisible(self.pane.shows_body)
        self._tools.setVisible(self.pane.writes_markdown)
        self._title.setText("" if path == SKILL_FILE else shortened(path.rpartition("/")[2], 28))

    def reveal(self, place: Place) -> None:
        if place.field and self.pane.shows_body and self.form.isEnabled():
            self.form.focus_field(place.field)
            self._form_area.ensureWidgetVisible(self.focusWidget() or self.form)
        else:
            self.pane.reveal(place)
