"""The editing model: the open workspace, its checks and its saving. Panels show it and send it edits."""

from dataclasses import dataclass

from studio.store.preferences import Preferences
from studio.ui.state.checker import Checker
from studio.ui.state.current_model import CurrentModel
from studio.ui.state.saver import Saver
from studio.ui.state.session import Session
from studio.ui.widgets.theme import Theme


@dataclass(frozen=True)
class WorkspaceContext:
    """What a panel works with."""

    session: Session
    saver: Saver
    checker: Checker
    model: CurrentModel
    theme: Theme
    preferences: Preferences
