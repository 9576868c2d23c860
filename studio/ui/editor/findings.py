"""What the checks found in the open skill, each with its way out."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QFrame, QLabel

from studio.checks.finding import Finding, Severity
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import Place, place_of
from studio.ui.widgets.containers import FittingArea
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, clear, column, row
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import named, with_role
from studio.wording import counted, shortened

_MOST_ROWS, _TALLEST = 12, 150


class _Message(QLabel):
    activated = Signal()

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setMinimumWidth(120)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        with_role(self, "finding")

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.activated.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.activated.emit()
        else:
            super().keyPressEvent(event)


class FindingRow(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context = context
        self.finding = Finding("")
        self._dismissed = False
        self._icon, self.message = label(), _Message()
        self._buttons = row(spacing=6)
        self._labels: list[str] = []
        self.setLayout(row(self._icon, self.message, self._buttons, grow=self.message))
        self.message.activated.connect(lambda: attempt(self, self._go))

    def show_finding(self, finding: Finding, dismissed: bool) -> None:
        self.finding, self._dismissed = finding, dismissed
        icon = self._context.theme.icon(finding.severity, "faint" if dismissed else finding.severity)
        named(self._icon, finding.severity.words).setPixmap(icon.pixmap(18))
        named(self.message, f"{finding.severity.words}: {finding.message}").setText(shortened(finding.message, 400))
        actions = self._actions()
        if list(actions) != self._labels:
            self._labels = list(actions)
            clear(self._buttons)
            for name, act in actions.items():
                self._buttons.addWidget(button(name, act, "small"))
        self.show()

    def _actions(self) -> Mapping[str, Callable[[], None]]:
        finding = self.finding
        if self._dismissed:
            return {"Show again": partial(self._dismiss, False)}
        actions = {fix.label: partial(self._fix, number) for number, fix in enumerate(finding.fixes)}
        actions |= {"Show both": partial(self._compare)} if finding.sides else {}
        actions |= {"Go there": partial(self._go)} if (finding.field or "").startswith("agent.") else {}
        report = self._context.checker.report
        if finding.can_be_dismissed and (finding.sides or finding.about or (report and finding in report.findings)):
            setting_aside = "Ship it anyway" if finding.severity is Severity.REVIEW else "Dismiss"
            actions[setting_aside] = partial(self._dismiss, True)
        return actions

    def _go(self) -> None:
        session = self._context.session
        own = next((side for side in self.finding.sides if side.identity == session.skill.identity), None)
        session.reveal(Place(own.file, own.span) if own else place_of(self.finding, session.skill, session.path))

    def _compare(self) -> None:
        from studio.ui.dialogs.compare_dialog import CompareDialog

        CompareDialog(self, self._context.session, self.finding.sides).open()

    def _fix(self, number: int) -> None:
        from studio.ui.dialogs.fix_dialog import offer_fix

        offer_fix(self.window(), self._context, self.finding.fixes[number])

    def _dismiss(self, dismissed: bool) -> None:
        self._context.checker.dismiss(self.finding, dismissed)


class FindingsPanel(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context = context
        self.rows: list[FindingRow] = []
        self._shown: object = None
        self._with_dismissed = False
        self._most_rows = _MOST_ROWS
        self._list = column(spacing=6)
        self._more = button("", self._show_more, "link")
        self._toggle = button("", self._toggle_dismissed, "link")
        content = column(self._list, row(self._more, self._toggle, STRETCH), margins=(20, 8, 16, 8), spacing=0)
        self.setLayout(column(FittingArea(content, _TALLEST)))
        named(with_role(self, "findings"), "Findings").hide()
        context.checker.checked.connect(self._show)
        context.session.opened.connect(self._start_afresh)
        context.theme.changed.connect(self._show)

    def focus_first(self) -> None:
        if self.isVisible() and self.rows and self.rows[0].isVisible():
            self.rows[0].message.setFocus()

    def _start_afresh(self) -> None:
        self._most_rows = _MOST_ROWS
        self._show()

    def _show_more(self) -> None:
        self._most_rows += 2 * _MOST_ROWS
        self._show()

    def _toggle_dismissed(self) -> None:
        self._with_dismissed = not self._with_dismissed
        self._show()

    def _show(self) -> None:
        checker = self._context.checker
        dismissed = checker.dismissed
        listed = [(f, False) for f in checker.findings] + [(f, True) for f in dismissed if self._with_dismissed]
        shown = listed[: self._most_rows]
        while len(self.rows) < len(shown):
            self.rows.append(FindingRow(self._context))
            self._list.addWidget(self.rows[-1])
        for finding_row, (finding, _) in zip(self.rows, shown, strict=False):
            finding_row.finding = finding
        looks = [(f.message, f.severity, [fix.label for fix in f.fixes], off) for f, off in shown]
        if self._shown == (appearance := (looks, len(listed), len(dismissed), self._context.theme.document_css)):
            return
        self._shown = appearance
        for finding_row, entry in zip(self.rows, shown, strict=False):
            finding_row.show_finding(*entry)
        for spare in self.rows[len(shown) :]:
            spare.hide()
        self._more.setText(f"Show more of the {len(listed):,}")
        self._more.setVisible(len(listed) > len(shown))
        self._toggle.setText(
            f"{'Hide' if self._with_dismissed else 'Show'} {counted(len(dismissed), 'finding')} set aside"
        )
        self._toggle.setVisible(bool(dismissed))
        self.setVisible(bool(listed or dismissed))
