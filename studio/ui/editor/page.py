"""The Write tab."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QFrame, QMenu, QToolButton

from studio.documents.markdown.page_blocks import BlockKind
from studio.documents.markdown.tree import Syntax
from studio.skill.model import SKILL_FILE
from studio.skill.titles import file_title
from studio.ui.comments.margin import CommentMargin
from studio.ui.editor.findings import FindingsPanel
from studio.ui.editor.form import HeaderForm
from studio.ui.editor.links import LinkBar
from studio.ui.editor.text_pane import TextPane
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.widgets.containers import LazyPage
from studio.ui.widgets.controls import label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named
from studio.wording import shortened

if TYPE_CHECKING:
    from studio.ui.comments.views import TextView
    from studio.ui.editor.find_bar import FindBar


MARKS = {"bold": Syntax.BOLD, "italic": Syntax.ITALIC, "struck": Syntax.STRUCK, "inline-code": Syntax.CODE}
"""What each of the Format menu's actions marks."""
_STYLES = ("plain", "heading1", "heading2", "heading3", "quote", "code-block")
_TABLE_ACTIONS = (
    ("row-above", "row-below", "column-left", "column-right"),
    ("rows-up", "rows-down", "columns-left", "columns-right"),
    ("remove-rows", "remove-columns", "remove-table"),
)
_TOOLS = ("bold", "italic", "list", "steps", "link", "link-file", "add-comment", "source")
_LABELS = {
    "list": "List",
    "steps": "Steps",
    "add-comment": "Comment",
    "source": "Source",
}


class WritePage(QFrame):
    def __init__(self, context: WorkspaceContext, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._context, self._actions = context, actions
        self.form = HeaderForm(context, actions["suggest-description"].trigger, actions["draft-it"].trigger)
        self.pane = TextPane(context)
        self.findings = FindingsPanel(context)
        self._finder = LazyPage(self._build_finder)
        self._finder.hide()
        self._title = label(role="hint")
        self._title.setMinimumWidth(1)
        self._style = _menu_button("Style", [actions[name] for name in _STYLES])
        for group in _TABLE_ACTIONS:
            (separator := QAction(self)).setSeparator(True)
            self.pane.page.table_actions += [separator, *(actions[name] for name in group)]
        self._table = _menu_button("Table", [actions["table"], *self.pane.page.table_actions])
        for name, words in _LABELS.items():
            actions[name].setIconText(words)
        tools = {name: self._tool(name) for name in _TOOLS}
        self._labelled = [tools[name] for name in _LABELS]
        *marks, link, link_file, comment, source = tools.values()
        self._text_tools = comment, source
        self._tools = frame(row(self._style, *marks, self._table, link, link_file, spacing=2))
        self._bar = row(self._tools, self._title, STRETCH, comment, source, margins=(14, 3, 14, 3), spacing=2)
        bar = frame(self._bar, "ruled")
        self.comments = CommentMargin(context, self._views)
        text = row(self.pane, self.comments, spacing=0, grow=self.pane)
        self.setLayout(column(bar, self._finder, text, self.findings, spacing=0, grow=text))
        self.pane.page.title_changed.connect(self.form.put_under_title)
        self.pane.page.set_header(self.form)
        self.link_bar = LinkBar(self.pane.page, actions["link"].trigger)
        self.pane.page.addActions([actions[name] for name in ("paste-plain", "link", "add-comment", "move-section")])
        self.pane.source_editor.addActions([actions[name] for name in ("paste-plain", "add-comment", "move-section")])
        self.form.description.addAction(actions["add-comment"])
        self.form.finished.connect(self.pane.focus)
        self.pane.view_changed.connect(self._arrange)
        self.pane.page.moved.connect(self._name_style)
        self.pane.refresh()

    def has_style(self, name: str) -> bool:
        """Whether the words at the cursor have what one of the Format menu's actions gives."""
        if not self.pane.shows_page:
            return False
        if name in MARKS:
            return self.pane.page.has_mark(MARKS[name])
        return bool((item := self.pane.page.block.style.item) and item.is_numbered == (name == "steps"))

    def _name_style(self) -> None:
        style = self.pane.page.block.style
        name = _STYLES[min(style.level, 3)]
        name = "quote" if not style.level and any(not container.is_item for container in style.nest) else name
        name = "code-block" if style.kind is BlockKind.CODE else name
        self._style.setText(self._actions[name].iconText() if self.pane.shows_page else "Style")

    def _tool(self, name: str) -> QToolButton:
        tool = named(QToolButton(), self._actions[name].iconText(), iconSize=QSize(18, 18))
        tool.setDefaultAction(self._actions[name])
        tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Each is in the menus, with a shortcut.
        return tool

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._label_tools(True)
        if self._bar.minimumSize().width() > self.width():
            self._label_tools(False)

    def _label_tools(self, roomy: bool) -> None:
        styles = Qt.ToolButtonStyle
        widest = max(self.fontMetrics().horizontalAdvance(self._actions[name].iconText()) for name in _STYLES)
        self._style.setMinimumWidth(widest + 34 if roomy else 0)  # Or the tools would move as the cursor does.
        for tool in self._labelled:
            tool.setToolButtonStyle(styles.ToolButtonTextBesideIcon if roomy else styles.ToolButtonIconOnly)
        self._tools.updateGeometry()

    def _views(self) -> "list[TextView]":
        from studio.ui.editor.comment_views import skill_views

        return skill_views(self._context, self.pane, self.form.description)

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
        self.form.setVisible(self.pane.shows_body)
        self._name_style()
        self._tools.setVisible(self.pane.writes_markdown)
        for tool in self._text_tools:
            tool.setVisible(self.pane.shows_text)
        is_too_long = self.pane.writes_markdown and not self.pane.shows_page and not self.pane.source
        name = "" if path == SKILL_FILE or self.pane.writes_markdown else shortened(file_title(path), 36)
        self._title.setText("Too long for a page" if is_too_long else name)

    def reveal(self, place: Place) -> None:
        if place.field and self.pane.shows_body and self.form.isEnabled():
            self.form.focus_field(place.field)
        else:
            self.pane.reveal(place)


def _menu_button(name: str, actions: list[QAction]) -> QToolButton:
    tool = named(QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup), name, text=name)
    tool.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    tool.setMenu(menu := QMenu(tool))
    menu.addActions(actions)
    return tool
