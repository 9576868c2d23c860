"""Keeps up to date what is uploaded and what is approved."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication

from studio.errors import StudioError
from studio.skill.draft import Draft
from studio.skill.workspace import Workspace
from studio.targets import Target
from studio.ui.state.saver import Saver
from studio.ui.state.session import Session
from studio.ui.tasks import Worker

if TYPE_CHECKING:
    from studio.releases.approvals import Standing
    from studio.releases.status import ReleaseStatus
    from studio.releases.uploads import SkillUpload

_AFTER_TYPING_MS = 1000


class ReleaseWatcher(QObject):
    changed = Signal()

    def __init__(self, session: Session, saver: Saver) -> None:
        super().__init__(session)
        self._session, self._worker = session, Worker(self)
        self.status: ReleaseStatus | None = None
        self.problem = ""
        """Why there is no status."""
        self.uploads: dict[Draft, SkillUpload] = {}
        """For the ticked skills."""
        self.standings: dict[Draft, Standing] = {}
        self.behind: set[Draft] = set()
        """The skills that are live in an earlier form."""
        self._soon = QTimer(self, singleShot=True)
        self._soon.timeout.connect(self._read)
        saver.records_changed.connect(self._look_for_records)
        for signal in (session.changed, session.listed, session.settings_changed, session.erased):
            signal.connect(self._follow_edit)
        session.agent_opened.connect(self.refresh)
        if isinstance(application := QApplication.instance(), QApplication):
            # A dialog that closes may have exported.
            application.focusWindowChanged.connect(self.refresh)
        self.refresh()

    @property
    def busy(self) -> bool:
        return self._soon.isActive() or self._worker.busy

    def refresh(self) -> None:
        self._soon.start(0 if self._session.at_agent else _AFTER_TYPING_MS)

    def _follow_edit(self) -> None:
        if self._session.at_agent or not self.status or self.status.uploads.live:
            self.refresh()

    def _look_for_records(self) -> None:
        self._read(unless=None if self._worker.busy else self.status)

    def _read(self, unless: "ReleaseStatus | None" = None) -> None:
        """A status that equals `unless` is no news, and leaves the page, with its focus, as it is."""
        session = self._session
        workspace, target, drafts = session.workspace, session.target, {d.skill.identity: d for d in session.drafts}

        def take(status: "ReleaseStatus") -> None:
            if status == unless:
                return
            self.status, self.problem = status, ""
            own = status.uploads.skills[: len(status.uploads.snapshot.skills)]  # Those to remove come last.
            self.uploads = {drafts[each.skill.identity]: each for each in own}
            self.standings = {drafts[identity]: standing for identity, standing in status.standings.items()}
            self.behind = {
                d for d, each in self.uploads.items() if each.live and not each.live.says_the_same_as(each.skill)
            }
            self.changed.emit()

        self._worker.run_latest(lambda _: _status(workspace, target), take, self._fail)

    def _fail(self, error: StudioError) -> None:
        self.status, self.problem, self.uploads, self.standings, self.behind = None, str(error), {}, {}, set()
        self.changed.emit()


def _status(workspace: Workspace, target: Target) -> "ReleaseStatus":
    from studio.releases.status import release_status

    return release_status(workspace, target)
