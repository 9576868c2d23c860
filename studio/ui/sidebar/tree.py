"""The workspace's skills by title, each with its tick and status, and under the open one its sections and files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QRect, QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTreeWidget, QTreeWidgetItem

from studio.documents.markdown.pieces import Heading, outline
from studio.documents.markdown.tree import plain_words
from studio.skill.draft import Draft
from studio.skill.model import SKILL_FILE
from studio.skill.titles import file_title, in_words, skill_title
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place
from studio.ui.tasks import Worker
from studio.ui.widgets.lists import Index
from studio.ui.widgets.properties import named, tip
from studio.wording import file_size

_NOT_LISTED = re.compile(r"\.skill-studio|evals/eval(s|_queries)(-[A-Z].*| \(.*)?\.json$")
"""The Tests page shows the tests, with those in a sync client's copy."""
_MOST_OPEN_AT_FIRST = 24
_MOST_READ_AT_ONCE = 30
_WORTH_A_SIZE = 1_000_000
_STATUS_WIDTH, _TICK_WIDTH, _INDENT, _PADDING = 22, 28, 16, 5
_STATUS_COLOURS = {"waiting": "faint", "changed": "accent"}
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignVCenter


class _Row(QTreeWidgetItem):
    """A skill, a section of the file at `path`, or that file or folder itself."""

    def __init__(self, parent: QTreeWidgetItem, path: str, draft: Draft | None = None, heading: int = -1) -> None:
        super().__init__(parent)
        self.path, self.draft, self.heading = path, draft, heading
        self.status = ""
        self.sections: Sequence[tuple[int, Heading]] = ()
        """The headings under it, with their numbers. There may be thousands, so they get rows only when it opens."""
        self._look: object = None

    def show(self, title: str, status: str = "", description: str = "") -> None:
        if self._look != (look := (title, status, description)):
            self._look, self.status = look, status
            self.setText(0, title)
            self.setToolTip(0, tip(description) if description else "")
            self.setData(0, Qt.ItemDataRole.AccessibleTextRole, f"{title}. {description}".rstrip(". "))

    def keep_sections(self, sections: Sequence[tuple[int, Heading]]) -> None:
        self.sections = sections
        if sections:
            self.setChildIndicatorPolicy(self.ChildIndicatorPolicy.ShowIndicator)

    def add_sections(self) -> None:
        sections, self.sections = self.sections, ()
        tops: list[int] = []
        for at, (_, heading) in enumerate(sections):
            if not tops or heading.level <= sections[tops[-1]][1].level:
                tops.append(at)
        for at, end in pairwise([*tops, len(sections)]):
            number, heading = sections[at]
            row = _Row(self, self.path, heading=number)
            row.show(plain_words(heading.title))
            row.keep_sections(sections[at + 1 : end])


class SkillTree(QTreeWidget):
    chosen = Signal()
    """Another row is the current one."""

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self._worker = Worker(self)
        self.skill_rows: dict[Draft, _Row] = {}
        self.file_rows: dict[str, _Row] = {}
        self._headings: dict[str, Sequence[Heading]] = {}
        self._filled: tuple[Draft | None, object] = (None, None)
        self._files_shown: object = None
        self._updating = False
        self.setItemDelegate(_RowPainter(self, context))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        named(self, "Skills", headerHidden=True, indentation=14, rootIsDecorated=False)
        self.currentItemChanged.connect(self._open)
        self.itemClicked.connect(self._go_to_section)
        self.itemActivated.connect(self._go_to_section)
        self.itemChanged.connect(self._store_tick)
        self.itemExpanded.connect(_Row.add_sections)
        self._session.listed.connect(self._list_skills)
        self._session.opened.connect(self._show_opened)
        self._session.agent_opened.connect(self._show_contents)
        self._session.agent_left.connect(self._show_contents)
        self._session.changed.connect(self._show_skill)
        context.checker.checked.connect(self._take_outline)
        context.checker.checked.connect(self._show_statuses)
        context.checker.reported.connect(self._show_reported)
        context.releases.changed.connect(self._show_statuses)
        self._list_skills()

    @property
    def has_chosen(self) -> bool:
        return self.chosen_path() != SKILL_FILE

    def chosen_path(self) -> str:
        """The path of the file or the folder that is chosen."""
        return row.path if isinstance(row := self.currentItem(), _Row) else SKILL_FILE

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()  # Titles wrap.

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Qt makes the first row current if none is, which would leave the agent's page."""
        self._updating = True
        super().focusInEvent(event)
        self._updating = False

    def _list_skills(self) -> None:
        self._updating = True
        self.clear()
        self.file_rows, self._filled = {}, (None, None)
        self.skill_rows = {draft: _Row(self.invisibleRootItem(), SKILL_FILE, draft) for draft in self._session.drafts}
        self._updating = False
        with QSignalBlocker(self):  # Or each change to each row comes back as `itemChanged`.
            for draft in self.skill_rows:
                self._show_skill(draft)
        self._show_opened()

    def _show_skill(self, draft: Draft) -> None:
        if row := self.skill_rows.get(draft):
            is_checked, (status, words) = draft in self._context.checker.reports, self._status_of(draft)
            row.setCheckState(0, Qt.CheckState.Checked if draft.skill.choices.ticked else Qt.CheckState.Unchecked)
            # A title needs the header read, which the checks do off this thread.
            is_known = is_checked or draft is self._session.draft or len(self.skill_rows) <= _MOST_READ_AT_ONCE
            title = skill_title(draft.skill) if is_known else in_words(draft.skill.folder.name)
            row.show(title, status, f"{words}. The agent gets the skills that are ticked")

    def _status_of(self, draft: Draft) -> tuple[str, str]:
        """The icon, and what it means."""
        if draft not in self._context.checker.reports:
            return "waiting", "Being checked"
        if worst := self._context.checker.worst_in(draft):
            return worst, worst.words
        return (
            ("changed", "Changed since it was uploaded")
            if draft in self._context.releases.behind
            else ("good", "Ready")
        )

    def _show_statuses(self) -> None:
        self._show_reported(self.skill_rows)

    def _show_reported(self, drafts: Iterable[Draft]) -> None:
        for draft in drafts:
            if (row := self.skill_rows.get(draft)) and row.status != self._status_of(draft)[0]:
                self._show_skill(draft)

    def _store_tick(self, row: _Row) -> None:
        if row.draft:
            skill, ticked = row.draft.skill, row.checkState(0) is Qt.CheckState.Checked
            if ticked != skill.choices.ticked:
                self._session.edit(replace(skill, choices=replace(skill.choices, ticked=ticked)), draft=row.draft)

    def _open(self, row: _Row | None) -> None:
        is_folder = row and row.path != SKILL_FILE and row.path not in self._session.skill.files_by_path
        if row and not self._updating and not is_folder:
            self._session.open(row.draft or self._session.draft, row.path)
        self.chosen.emit()

    def _go_to_section(self, row: _Row) -> None:
        if row.draft and self._session.at_agent:
            self._session.open(row.draft)
        elif 0 <= row.heading < len(headings := self._headings.get(row.path, ())):
            offset = headings[row.heading].offset + (self._session.skill.body_start if row.path == SKILL_FILE else 0)
            self._session.reveal(Place(row.path, (offset, offset), at_top=True))

    def _show_opened(self) -> None:
        session = self._session
        if session.draft is not self._filled[0]:
            self._headings = {}
        if session.draft and session.markdown_path != SKILL_FILE:  # The checker then outlines only the open file.
            body = session.skill.body
            self._worker.run_latest(lambda _: outline(body).headings, lambda found: self._keep(SKILL_FILE, found))
        else:
            self._worker.cancel()
        self._show_contents()

    def _take_outline(self) -> None:
        if self._session.draft:
            self._keep(self._session.markdown_path, self._context.checker.outline.headings)

    def _keep(self, path: str, headings: Sequence[Heading]) -> None:
        self._headings[path] = headings
        self._show_contents()

    def _show_contents(self) -> None:
        """Brings the rows under the open skill up to date, and makes the open file's the current one."""
        session, current = self._session, self.currentItem()
        if not session.draft or not (top := self.skill_rows.get(session.draft)):
            return
        self._updating = True
        top.setExpanded(not session.at_agent)
        if session.at_agent:
            self.selectionModel().clear()
            self._updating = False
            return
        chosen = (current.path, current.heading) if isinstance(current, _Row) and not current.draft else None
        paths = [f.path for f in session.skill.files if f.path == session.path or not _NOT_LISTED.match(f.path)]
        titles = {path: [heading[1:] for heading in headings] for path, headings in self._headings.items()}
        if self._filled != (filled := (session.draft, (paths, titles))):
            if self._filled[0] is not session.draft:
                chosen = None
            self.setCurrentItem(top)
            self._fill(top, paths)
            self._filled, self._files_shown = filled, None
        with QSignalBlocker(self):
            self._show_files()
        is_folder = chosen and self.hasFocus() and chosen[0] not in (SKILL_FILE, *paths)
        if is_folder or not (chosen and chosen[0] == session.path and self.currentItem() is current):
            self.setCurrentItem(self.file_rows.get(chosen[0] if chosen and is_folder else session.path, top))
        self._updating = False
        self.chosen.emit()

    def _fill(self, top: _Row, paths: list[str]) -> None:
        was_open = {path for path, row in self.file_rows.items() if row.isExpanded()}
        if earlier := self._filled[0] and self.skill_rows.get(self._filled[0]):
            earlier.takeChildren()
        self.file_rows = {}
        few = len(paths) <= _MOST_OPEN_AT_FIRST
        with QSignalBlocker(self):
            top.sections = self._sections_of(SKILL_FILE)
            top.add_sections()
            for path in paths:
                self._file_row(top, path, few).keep_sections(self._sections_of(path))
        top.setExpanded(True)
        for path, row in self.file_rows.items():
            row.setExpanded(path in was_open or (few and path not in paths))

    def _file_row(self, top: _Row, path: str, few: bool) -> _Row:
        if few and path == "references":
            return top
        if path not in self.file_rows:
            folder, _, name = path.rpartition("/")
            self.file_rows[path] = _Row(self._file_row(top, folder, few) if folder else top, path)
            self.file_rows[path].show(in_words(name))
        return self.file_rows[path]

    def _sections_of(self, path: str) -> list[tuple[int, Heading]]:
        headings = list(enumerate(self._headings.get(path, ())))
        if headings and all(later.level > headings[0][1].level for _, later in headings[1:]) and len(headings) > 1:
            del headings[0]  # It is the title.
        return headings

    def _show_files(self) -> None:
        skill, report = self._session.skill, self._context.checker.report
        worst = {finding.file: finding.severity for finding in reversed(report.findings)} if report else {}
        if self._files_shown == (shown := (skill.files, skill.choices, worst)):
            return
        self._files_shown = shown
        for file in (file for file in skill.files if file.path in self.file_rows):
            severity, size = worst.get(file.path), file_size(file.size)
            remark = "left out" if file.path in skill.choices.left_out else size * (file.size >= _WORTH_A_SIZE)
            title = " · ".join(filter(None, (file_title(file.path), remark)))
            described = f"{file.path}, {size}" + (f". {severity.words}" if severity else "")
            self.file_rows[file.path].show(title, severity or "", described)


class _RowPainter(QStyledItemDelegate):
    """Draws a title on as many lines as it needs, with a page before a file's and the status at the right."""

    def __init__(self, tree: SkillTree, context: WorkspaceContext) -> None:
        super().__init__(tree)
        self._tree, self._session, self._theme = tree, context.session, context.theme

    def _row(self, index: Index) -> _Row:
        row = self._tree.itemFromIndex(index)
        assert isinstance(row, _Row)
        return row

    def _text_box(self, row: _Row, box: QRect) -> QRect:
        before = _TICK_WIDTH if row.draft else _INDENT + _STATUS_WIDTH * (row.heading < 0)
        return box.adjusted(before, 0, -_STATUS_WIDTH if row.draft or row.status else -_PADDING, 0)

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        row, depth = self._row(index), 0
        while (index := index.parent()).isValid():
            depth += 1
        box = self._text_box(row, QRect(0, 0, self._tree.viewport().width() - depth * self._tree.indentation(), 9999))
        needed = option.fontMetrics.boundingRect(box, _WRAPPED, _fitted(row.text(0), box, option.fontMetrics))
        return QSize(box.width(), needed.height() + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, plain = self._row(index), QStyleOptionViewItem(option)
        self.initStyleOption(plain, index)
        plain.text = ""
        self._tree.style().drawControl(QStyle.ControlElement.CE_ItemViewItem, plain, painter, self._tree)
        painter.setPen(self._theme.colour("text" if row.draft or row.isSelected() else "muted"))
        box = self._text_box(row, option.rect)
        painter.drawText(box, _WRAPPED, _fitted(row.text(0), box, option.fontMetrics))
        middle = option.rect.center().y() - 7
        if not row.draft and row.heading < 0:
            is_file = self._session.draft and row.path in self._session.skill.files_by_path
            icon = self._theme.icon("document" if is_file else "folder", "muted")
            icon.paint(painter, QRect(option.rect.left() + _INDENT, middle, 16, 16))
        if row.status:
            icon = self._theme.icon(row.status, _STATUS_COLOURS.get(row.status, row.status))
            icon.paint(painter, QRect(option.rect.right() - _STATUS_WIDTH + 2, middle, 16, 16))


def _fitted(title: str, box: QRect, metrics: QFontMetrics) -> str:
    """A word that is wider than the list, as German ones are, ends in dots. A clause's number stays with it."""
    runs = re.findall(r"(?:§ ?\d+\w? )?\S+", title)
    is_too_wide = (metrics.boundingRect(box, _WRAPPED, run).width() > box.width() for run in runs)
    return " ".join(
        metrics.elidedText(run, Qt.TextElideMode.ElideRight, box.width()) if cut else run
        for run, cut in zip(runs, is_too_wide, strict=True)
    )
