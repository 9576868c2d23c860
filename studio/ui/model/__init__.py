"""The editing model: the open workspace, its checks and its saving. Panels show it and send it edits."""

from dataclasses import dataclass

from studio.store.preferences import Preferences
from studio.ui.async_loop import AsyncLoop
from studio.ui.look.theme import Theme
from studio.ui.model.checker import Checker
from studio.ui.model.in_use import ModelInUse
from studio.ui.model.saver import Saver
from studio.ui.model.session import Session


@dataclass(frozen=True)
class Desk:
    """What a panel works with."""

    session: Session
    saver: Saver
    checker: Checker
    model: ModelInUse
    loop: AsyncLoop
    theme: Theme
    preferences: Preferences
