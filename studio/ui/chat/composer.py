"""Where a message is typed, and files are attached to it."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFrame

from studio.agent.attachments import Attachment, read_attachment
from studio.ui.chat.conversation import ChatMessage
from studio.ui.dialogs.file_pickers import pick_files
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.widgets.controls import button, icon_button
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.properties import literal, named
from studio.ui.widgets.text_boxes import GrowingText
from studio.ui.widgets.theme import Theme
from studio.wording import listed, shortened


class Composer(QFrame):
    def __init__(self, theme: Theme, send_or_stop: Callable[[], object]) -> None:
        super().__init__()
        self._attachments: dict[str, Attachment] = {}
        self.message = GrowingText("Message", "Ask as one of your colleagues would…", lines=(2, 6))
        self.send = button("Send", send_or_stop, "primary")
        self._attached = named(button("", self.detach, "quiet"), "Remove the attached files")
        attach = icon_button(theme, "attach", "Attach a file", partial(pick_files, self, "Attach files", self._read))
        self.setLayout(column(self.message, row(attach, self._attached, STRETCH, self.send), spacing=4))
        self.detach()

    @property
    def question(self) -> ChatMessage:
        return ChatMessage(self.message.text().strip(), tuple(self._attachments.values()))

    def put_back(self, question: ChatMessage) -> None:
        self.message.insertPlainText(question.message)
        self._attach(question.attachments)

    def detach(self) -> None:
        self._attachments.clear()
        self._attach(())

    def _read(self, paths: list[Path]) -> None:
        run_with_progress(self, "Attaching", lambda progress: list(map(read_attachment, paths)), self._attach)

    def _attach(self, attachments: Iterable[Attachment]) -> None:
        self._attachments |= {attachment.name: attachment for attachment in attachments}
        self._attached.setText(literal(shortened(listed(list(self._attachments)), 28) + "  ✕"))
        self._attached.setVisible(bool(self._attachments))
