"""Serves the ticked skills over MCP to programs on this computer, unsaved edits included."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from studio.errors import StudioError
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker
from studio.wording import counted

if TYPE_CHECKING:
    from studio.export.mcp.catalogue import Catalogue
    from studio.export.mcp.http_server import HttpServer

_AFTER_TYPING_MS = 500


class McpShare(QObject):
    """The MCP server's switch. It lives as long as the workspace is open, whether or not its dialog is."""

    changed = Signal()

    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__(context.session)
        self.context, self._session = context, context.session
        self.wanted = False
        self.running: tuple[Catalogue, HttpServer] | None = None
        self.problem = ""
        self._server: HttpServer | None = None
        """Touched only by the worker, so that a server that is still starting gets stopped too."""
        self._worker = Worker(self)
        self._soon = QTimer(self, singleShot=True, interval=_AFTER_TYPING_MS)
        self._soon.timeout.connect(self._look_again)
        context.session.changed.connect(self._note_edit)
        context.session.listed.connect(self._note_edit)
        context.session.closing.connect(partial(self.switch, False))

    def switch(self, on: bool) -> None:
        if on == self.wanted:
            return
        self.wanted, self.problem = on, ""
        self.running = None
        self._worker.cancel()
        self._worker.run(self._stop, writes=True)
        if on:
            self._worker.run(self._start, self._started, self._failed)
        self.changed.emit()

    def _start(self, _: object) -> "tuple[Catalogue, HttpServer]":
        from studio.export.mcp.catalogue import Catalogue
        from studio.export.mcp.http_server import HttpServer

        catalogue = Catalogue(lambda: self._session.current_workspace().ticked)
        try:
            self._server = HttpServer(catalogue)
        except StudioError:  # The usual port is taken, perhaps by another window.
            self._server = HttpServer(catalogue, port=0)
        return catalogue, self._server

    def _started(self, running: "tuple[Catalogue, HttpServer]") -> None:
        self.running = running
        self._look_again()

    def _stop(self, _: object) -> None:
        if self._server:
            self._server.stop()
            self._server = None

    def _failed(self, error: StudioError) -> None:
        self.wanted, self.problem = False, str(error)
        self.changed.emit()

    def _note_edit(self) -> None:
        if self.running:
            self._soon.start()

    def _look_again(self) -> None:
        if running := self.running:
            self._worker.run(lambda _: running[0].snapshot(), lambda _: self.changed.emit())

    @property
    def summary(self) -> str:
        if not self.running:
            return "Starting…" if self.wanted else ""
        status = self.running[0].status
        held = f", {len(status.held_back):,} held back" if status.held_back else ""
        return f"Sharing {counted(len(status.served), 'skill')}{held}"
