"""The model that the chat, the tests and drafting all use, and what the author has agreed to send to it."""

from collections import defaultdict
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

if TYPE_CHECKING:
    from studio.agent.models import Model


class CurrentModel(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.chosen: Model | None = None
        """Once chosen in this workspace. It may hold a key that there was no keyring for."""
        self.remark = ""
        self.may_send: defaultdict[Model, frozenset[str]] = defaultdict(frozenset)
        """Agreeing to send something to one model says nothing about another."""

    def use(self, model: "Model", remark: str) -> None:
        self.chosen, self.remark = model, remark
        self.changed.emit()
