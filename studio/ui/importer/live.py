"""Keeps a result up with the author's clicks, without ever making a click wait."""

from collections.abc import Callable
from typing import Any, TypeVar

from studio.ui.dialogs.base import Dialog
from studio.ui.worker import Worker

T = TypeVar("T")


class Live(Worker):
    def __init__(self, dialog: Dialog) -> None:
        super().__init__(dialog)
        self._dialog = dialog

    def refresh(self, work: Callable[[], T], done: Callable[[T], Any]) -> None:
        """Whatever was asked for earlier is dropped. A failure is shown in the dialog."""
        self.abandon()
        self._dialog.show_problem("")
        self.run(work, done, self._dialog.show_problem)
