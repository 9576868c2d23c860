"""The Write tab."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from studio.skill.model import SKILL_FILE
from studio.ui.look.areas import FittingArea, LazyPage
from studio.ui.look.layouts import STRETCH, column, frame, row
from studio.ui.look.marking import named
from studio.ui.look.widgets import button, giving_way, label
from studio.ui.model import Desk
from studio.ui.model.places import Place
from studio.ui.write.findings import FindingsPanel
from studio.ui.write.form import HeaderForm
from studio.ui.write.text_pane import TextPane
from studio.wording import shortened

if TYPE_CHECKING:
    from studio.ui.write.find_bar import FindBar


_TALLEST_FORM = 800
_LABELS_NEED = 32  # Line heights, so that it follows the size of the text.


class WritePage(QFrame):
    def __init__(self, desk: Desk, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._desk, self._actions = desk, actions
        self.form = HeaderForm(desk, actions["suggest-description"].trigger)
        self._form_area = FittingArea(column(self.form), _TALLEST_FORM)
        self.pane = TextPane(desk)
        self.findings = FindingsPanel(desk)
        self._finder = LazyPage(self._build_finder)
        self._finder.hide()
        self._title = label(role="strong")
        headings = named(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), "Heading", text="Heading")
        headings.setMenu(menu := QMenu(headings))
        menu.addActions([actions[name] for name in ("heading1", "heading2", "heading3", "plain")])
        tools = [self._tool(name) for name in ("bold", "italic", "list", "steps", "table", "link")]
        self._labelled = self._tool("link-file"), self._tool("source")
        self._tools = frame(row(headings, *tools, self._labelled[0], spacing=2))
        self._draft = giving_way(button("Draft it for me", actions["draft-it"].trigger, "link"))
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
        from studio.ui.write.find_bar import FindBar

        return FindBar(self._desk, self.pane)

    def find_text(self, everywhere: bool = False, again: bool = False) -> None:
        self._finder.show()
        bar = self._finder.content()
        bar.show()
        if again and bar.query.text():
            bar.go()
        else:
            bar.begin(everywhere)

    def _arrange(self) -> None:
        path = self._desk.session.path
        self._form_area.setVisible(self.pane.shows_body)
        self._draft.setVisible(self.pane.shows_body)
        self._tools.setVisible(self.pane.writes_markdown)
        self._title.setText("" if path == SKILL_FILE else shortened(path.rpartition("/")[2], 28))
        self._actions["source"].setChecked(self.pane.source)

    def reveal(self, place: Place) -> None:
        if place.field and self.pane.shows_body and self.form.isEnabled():
            self.form.focus_field(place.field)
            self._form_area.ensureWidgetVisible(self.focusWidget() or self.form)
        else:
            self.pane.reveal(place)
