"""What each skill ships, and what it leaves out."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from studio.checks import SkillReport, blocks
from studio.export.summary import Contents
from studio.skill.paths import is_own_record
from studio.targets import Layout
from studio.ui.look.marking import named, tip, with_role
from studio.ui.look.theme import Theme
from studio.wording import counted, file_size

_MOST_OPEN_AT_FIRST = 4
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class ContentsTree(QTreeWidget):
    def __init__(self, theme: Theme, skills: Sequence[Contents], reports: Sequence[SkillReport]) -> None:
        super().__init__(columnCount=2)
        self._theme = theme
        with_role(named(self, "What ships", headerHidden=True, indentation=16, uniformRowHeights=True), "box")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        for contents, report in zip(skills, reports, strict=True):
            self._add_skill(contents, report, opened=len(skills) <= _MOST_OPEN_AT_FIRST)

    def _add_skill(self, contents: Contents, report: SkillReport, opened: bool) -> None:
        left_out = [item for item in contents.left_out if not is_own_record(item.path)]
        totals = f"{counted(len(contents.files), 'file')}, {file_size(contents.size)}"
        totals += "" if report.package.target.layout is Layout.FOLDERS else " zipped"
        totals += f", {len(left_out):,} left out" if left_out else ""
        top = QTreeWidgetItem(self, [contents.name, totals])
        top.setTextAlignment(1, _RIGHT)
        held = {finding.file: finding.severity for finding in reversed(report.findings) if blocks(finding)}
        for file in contents.files:
            note = (f"Labelled {file.label} · " if file.label else "") + file_size(file.size)
            self._add_file(top, file.path, note, status := held.get(file.path, "good"), status)
        for item in left_out:
            self._add_file(top, item.path, f"Left out: {item.reason}", "close", "muted")
        top.setExpanded(opened or bool(left_out))

    def _add_file(self, skill: QTreeWidgetItem, path: str, note: str, icon: str, colour: str) -> None:
        item = QTreeWidgetItem(skill, [path, note])
        item.setIcon(0, self._theme.icon(icon, colour))
        item.setToolTip(0, tip(path))
        item.setForeground(1, self._theme.colour("muted"))
        item.setTextAlignment(1, _RIGHT)
