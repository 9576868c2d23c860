"""The Share switch, and the settings that other programs need."""

from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QWidget

from studio.ui.dialogs.base import Dialog
from studio.ui.export.names_notice import NamesNotice
from studio.ui.state.mcp_share import McpShare
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.properties import named
from studio.ui.widgets.text_boxes import code_box
from studio.wording import first_few

_MOST_REASONS = 6


class ShareDialog(Dialog):
    def __init__(self, parent: QWidget, sharing: McpShare) -> None:
        super().__init__(parent, "Share with other programs", 700, dismiss="Close")
        self._sharing = sharing
        self.switch = QCheckBox("Share the ticked skills until I close the folder")
        self.switch.setChecked(sharing.wanted)
        self.state, self.reasons = label(role="strong", wrap=True), label(wrap=True)
        self.client, self.text = named(QComboBox(), "Program"), code_box("Settings to paste", most_lines=0)
        copy = button("Copy", lambda: QApplication.clipboard().setText(self.text.toPlainText()))
        self._setup = frame(column(row(label("Settings for"), self.client, STRETCH, copy), self.text, grow=self.text))
        hint = (
            "Programs on this computer that speak MCP can then use your skills, with your latest edits. "
            "No other computer can."
        )
        self.text.setMinimumHeight(240)
        intro = label(hint, "muted", wrap=True), NamesNotice(sharing.context)
        self.fill(*intro, self.switch, self.state, self.reasons, self._setup, grow=self._setup)
        self.switch.toggled.connect(sharing.switch)
        self.client.currentIndexChanged.connect(self._show_setting)
        sharing.changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        sharing = self._sharing
        self.switch.setChecked(sharing.wanted)
        self.show_problem(sharing.problem)
        self.state.setText(f"{sharing.summary} at {sharing.running[1].address}" if sharing.running else sharing.summary)
        self._setup.setVisible(bool(sharing.running))
        self.reasons.clear()
        if not sharing.running:
            self.client.clear()
        else:
            from studio.export.mcp.client_settings import settings_for_address

            status = sharing.running[0].status
            troubled = (*status.held_back, *status.partly_served, *status.oversized)
            withheld = [f"{each.name}: {each.reason}" for each in troubled]
            self.reasons.setText("\n".join(filter(None, [status.problem, *first_few(withheld, _MOST_REASONS)])))
            for setting in settings_for_address(sharing.running[1].address) if not self.client.count() else ():
                self.client.addItem(setting.title, setting.text)
        self.reasons.setVisible(bool(self.reasons.text()))

    def _show_setting(self) -> None:
        self.text.setPlainText(self.client.currentData() or "")
