"""The model that the chat, the tests and drafting all use, and what the author has agreed to send to it."""

from collections import defaultdict
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from studio.store.preferences import Preferences
from studio.ui.tasks import Worker

if TYPE_CHECKING:
    from studio.agent.models import Model


class CurrentModel(QObject):
    changed = Signal()

    def __init__(self, disk: Worker, preferences: Preferences) -> None:
        super().__init__(disk)
        self.chosen: Model | None = None
        """The model in use, if one is ready. It may hold a key that there was no keyring for."""
        self.remark = ""
        self.may_send: defaultdict[Model, frozenset[str]] = defaultdict(frozenset)
        """Agreeing to send something to one model says nothing about another."""

        if preferences.get("model", {}):
            disk.run(lambda _: _saved_if_ready(preferences), lambda model: self.use(model, "") if model else None)

    def use(self, model: "Model", remark: str) -> None:
        self.chosen, self.remark = model, remark
        self.changed.emit()


def _saved_if_ready(preferences: Preferences) -> "Model | None":
    from studio.agent.models import LocalModel, saved_model

    model = saved_model(preferences)
    return None if isinstance(model, LocalModel) and model.needs_download else model
