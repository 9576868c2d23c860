"""The Releases tab: what was uploaded and approved, the newest first, and what can be done with each."""

from collections.abc import Callable
from datetime import date
from functools import partial
from html import escape

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from studio.releases.approvals import ApprovalRecord, withdraw_approval
from studio.releases.change_note import change_note
from studio.releases.live import Release, load_release, record_release, releases_for, withdraw_release
from studio.releases.status import ReleaseStatus
from studio.releases.uploads import uploads_of
from studio.skill.dates import spelled_out
from studio.skill.workspace import Workspace
from studio.targets import load_target, target_ids
from studio.ui.agent_page.approval import NOT_A_SIGNATURE, start_approval
from studio.ui.agent_page.changes import bullets, changes_html, show_changes
from studio.ui.dialogs.base import Dialog, ask_for_text
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import ask
from studio.ui.widgets.properties import with_role
from studio.ui.widgets.text_boxes import RichText
from studio.wording import counted, shortened

_HINT = "What you have uploaded, and who approved what. It is kept with the folder, so your colleagues see it too."
_NONE_YET = "Nothing is recorded yet. Export, upload, and then say here that you have."


def record_upload(parent: QWidget, context: WorkspaceContext) -> None:
    """Asks for a note, and records the last export as a release."""
    session = context.session

    def record(note: str) -> None:
        workspace, target = session.workspace, session.target.id
        _write(parent, context, "Recording", lambda progress: record_release(workspace, target, note, progress))

    hint = f"The last export is then taken to be what {session.target.short_title} has. Add a note, if you like."
    ask_for_text(
        parent,
        "Record the upload",
        hint,
        "",
        "Record it",
        lambda note: context.saver.after_saving(partial(record, note)),
    )


def _write(parent: QWidget, context: WorkspaceContext, doing: str, work: Callable[..., object]) -> None:
    def done(_: object) -> None:
        context.saver.rescan()  # A skill may have been given its identity.
        context.releases.refresh()

    run_with_progress(parent, doing, work, done, writes=True)


class ReleasesPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._worker = context, Worker(self)
        self._records: list[Release | ApprovalRecord] = []
        self._hint, self._exported = label(_HINT, "muted", wrap=True), label(wrap=True)
        uploaded = button("I have uploaded it", partial(record_upload, self, context), "primary")
        self._waiting = frame(row(self._exported, uploaded, margins=(14, 8, 8, 8), grow=self._exported), "notice")
        self.list = list_box("Releases and approvals", maximumWidth=270, wordWrap=True)
        self._title, self._about = label(role="title", wrap=True), label(role="muted", wrap=True)
        self.note = with_role(RichText(context.theme, "What it holds"), "box")
        self.note.document().setDocumentMargin(10)
        self._compare = button("See what changed", self._show_changes)
        self._copy = button("Copy the change note", self._copy_note)
        self._of_release = [button("Ask it in the chat", self._ask), button("Export it again…", self._export)]
        withdraw = button("Recorded by mistake…", self._withdraw, "quiet")
        buttons = row(self._compare, self._copy, *self._of_release, STRETCH, withdraw)
        detail = column(column(self._title, self._about, spacing=0), self.note, buttons, spacing=10, grow=self.note)
        self._both = frame(row(self.list, detail, spacing=18, grow=detail))
        self._both.hide()  # Hidden later, it would pass the keyboard on to the choice of target.
        words = column(label("Releases", "page_title"), self._hint, spacing=2)
        approve = button("Record an approval…", partial(start_approval, self, context))
        page = column(row(words, approve, grow=words), self._waiting, margins=(32, 18, 32, 16), spacing=14)
        page.addWidget(self._both, 1000)
        page.addStretch(1)
        self.setLayout(page)
        starts_at(self, self.list)
        self.list.currentRowChanged.connect(self._show_chosen)
        context.releases.changed.connect(self._show)

    def showEvent(self, event: QShowEvent) -> None:
        self._show()

    def go_to_field(self, name: str) -> None:
        """Chooses the record of that name."""
        self.list.setCurrentRow(next((row for row, record in enumerate(self._records) if record.name == name), 0))

    @property
    def _status(self) -> ReleaseStatus:
        assert self._context.releases.status  # Without one, nothing is listed.
        return self._context.releases.status

    @property
    def _chosen(self) -> Release | ApprovalRecord:
        return self._records[self.list.currentRow()]

    def _show(self) -> None:
        if not self.isVisible():
            return
        status = self._context.releases.status
        records: list[Release | ApprovalRecord] = [*status.approvals, *status.releases] if status else []
        records = sorted(records, key=_day)[::-1]
        if export := status and status.waiting:
            when = export.when.astimezone()
            self._exported.setText(f"You exported on {spelled_out(when.date())} at {when:%H:%M}. Is it uploaded?")
        self._waiting.setVisible(bool(export))
        self._hint.setText(self._context.releases.problem or (_NONE_YET if status and not records else _HINT))
        self._both.setVisible(bool(records))
        if records != self._records:
            self.list.clear()
            self._records = records
            self.list.addItems([f"{self._name(record)}\n{self._remark(record)}" for record in records])
            self.list.setCurrentRow(0)

    def _name(self, record: Release | ApprovalRecord) -> str:
        if isinstance(record, ApprovalRecord):
            return f"Approved by {shortened(record.who)}"
        is_live = record == releases_for(record.snapshot.target, self._status.releases)[-1]
        return f"Release {record.number}" + " · live" * is_live

    def _remark(self, record: Release | ApprovalRecord) -> str:
        where = f" · {_host(record)}" if isinstance(record, Release) else ""
        return spelled_out(_day(record)) + where

    def _earlier(self, release: Release) -> list[Release]:
        return releases_for(release.snapshot.target, self._status.releases)[: release.number - 1]

    def _show_chosen(self) -> None:
        self._worker.cancel()
        if not self.list.currentItem():
            return
        record, ledger = self._chosen, self._status.ledger
        earlier = self._earlier(record) if isinstance(record, Release) else []
        about = NOT_A_SIGNATURE if isinstance(record, ApprovalRecord) else counted(len(record.snapshot.skills), "skill")
        self._title.setText(self._name(record))
        self._about.setText(f"{self._remark(record)} · {about}")
        for widget in (*self._of_release, self._compare, self._copy):
            widget.setVisible(isinstance(record, Release) and (bool(earlier) or widget in self._of_release))
        note = f"<p>“{escape(record.note)}”</p>" if record.note else ""
        if earlier:
            self.note.show_html(note)
            work = partial(changes_html, ledger, earlier[-1].snapshot, record.snapshot, in_full=False)
            self._worker.run(lambda _: note + work(), self.note.show_html)
        else:
            own = ["The agent’s own details"] if isinstance(record, ApprovalRecord) and record.covers_agent else []
            self.note.show_html(
                f"{note}<h2>It covers</h2>{bullets([*own, *(s.title for s in record.snapshot.skills)])}"
            )

    def _release(self) -> Release:
        release = self._chosen
        assert isinstance(release, Release)
        return release

    def _show_changes(self) -> None:
        release = self._release()
        title, before = f"What changed in release {release.number}", self._earlier(release)[-1]
        show_changes(self, self._context.theme, title, self._status.ledger, before.snapshot, release.snapshot)

    def _copy_note(self) -> None:
        release, ledger, workspace = self._release(), self._status.ledger, self._context.session.workspace
        earlier = self._earlier(release)

        def write(_: object) -> str:
            target = load_target(release.snapshot.target)
            return change_note(ledger, uploads_of(release.snapshot, target, earlier, workspace, staying=()))

        def copy(note: str) -> None:
            QApplication.clipboard().setText(note)
            self._about.setText("The change note is copied. Paste it into a message to staff.")

        run_with_progress(self, "Comparing", write, copy)

    def _ask(self) -> None:
        from studio.ui.chat.conversation import EarlierAgent
        from studio.ui.chat.page import ChatPage

        release, ledger = self._release(), self._status.ledger
        name = f"release {release.number}, of {spelled_out(_day(release))}"

        def show(workspace: Workspace) -> None:
            dialog = Dialog(self, f"Ask {name}", 620, 620, dismiss="Close")
            chat = ChatPage(self._context, EarlierAgent(name, workspace, load_target(release.snapshot.target)))
            dialog.fill(frame(column(chat), "card"))
            dialog.open()
            chat.composer.message.setFocus()

        run_with_progress(self, "Reading the release", lambda _: load_release(ledger, release), show)

    def _export(self) -> None:
        self._context.session.export_wanted.emit(self._release())

    def _withdraw(self) -> None:
        record, ledger = self._chosen, self._status.ledger

        def work(_: object) -> None:
            withdraw_release(ledger, record) if isinstance(record, Release) else withdraw_approval(ledger, record)

        what = f"release {record.number}" if isinstance(record, Release) else f"the approval by {record.who}"
        question = f"Remove the record of {what}? Your skills stay as they are. This cannot be undone."
        ask(self, question, {"Remove the record": partial(_write, self, self._context, "Removing", work)})


def _day(record: Release | ApprovalRecord) -> date:
    return record.day if isinstance(record, ApprovalRecord) else record.when.astimezone().date()


def _host(release: Release) -> str:
    """A colleague's newer Skill Studio may know a target that this one does not."""
    target = release.snapshot.target
    return load_target(target).short_title if target in target_ids() else target
