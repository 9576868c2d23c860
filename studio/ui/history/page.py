"""The History tab: earlier versions of the open skill, what has changed since, and the way back."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QStackedWidget

from studio.passages.change_summary import change_summary
from studio.skill.history_versions import Version, VersionKind
from studio.ui.history.recovery import erase_a_file, erase_words, name_version, restore_version, when
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Task, Worker, ignore
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.diff_html import skill_differences
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, frame, row
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.messages import attempt
from studio.ui.widgets.properties import tip, with_role
from studio.ui.widgets.text_boxes import RichText
from studio.wording import first_few

_KINDS = {
    VersionKind.NAMED: "★ {}",
    VersionKind.EXPORT: "Exported for {}",
    VersionKind.DELETED: "Before it was deleted",
    VersionKind.UNSAVED: "Edits that could not be saved",
    VersionKind.RECOVERED: "Partly recovered. {}",
}
_MOST_LISTED_CHANGES, _MOST_CHANGES_IN_A_TIP = 2, 12


class HistoryPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.versions: list[Version] = []
        self._changes: dict[tuple[int, int], list[str]] = {}
        """What changed from one version to the next, by their ids."""
        self._lister, self._worker, self._describer = Worker(self), Worker(self), Worker(self)
        self.list = list_box("Versions", maximumWidth=250, wordWrap=True)
        self.caption = label(role="muted", wrap=True)
        self.differences = with_role(RichText(context.theme, "Changes since this version"), "box")
        self.restore = button("Restore this version", self._restore, "primary")
        name = button("Name the current version…", partial(name_version, self, context))
        erase = button("Erase for good", role="quiet")
        erase.setMenu(menu := QMenu(erase))
        for what, start in {"A file…": erase_a_file, "Words…": erase_words}.items():
            menu.addAction(what, partial(attempt, self, partial(start, self, context)))
        detail = column(row(self.caption, self.restore, grow=self.caption), self.differences, grow=self.differences)
        self._none_yet = label("Versions are kept here as soon as you edit or export.", "muted", wrap=True)
        self._none_yet.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._body = QStackedWidget()
        self._body.addWidget(frame(row(self.list, detail, spacing=12, grow=detail)))
        self._body.addWidget(self._none_yet)
        top = row(name, STRETCH, erase)
        self.setLayout(column(top, self._body, margins=(20, 14, 20, 16), spacing=12, grow=self._body))
        starts_at(self, self.list)
        self.list.currentRowChanged.connect(self._compare)
        context.session.opened.connect(self._start_afresh)
        context.saver.saved.connect(self._load)
        context.saver.history_read.connect(self._load)
        context.session.erased.connect(self._start_afresh)
        self._start_afresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._context.saver.save_all()
        self._load()

    def _start_afresh(self) -> None:
        self._changes.clear()
        self._list([])
        self.caption.setText("Reading the history…")
        self._load()

    def _load(self) -> None:
        if self.isVisible() and (draft := self._session.draft):
            self._lister.run_latest(
                lambda _: self._session.history.versions(draft.saved.folder), self._receive, self._fail
            )

    def _receive(self, versions: list[Version]) -> None:
        self._body.setCurrentIndex(0 if versions else 1)
        self._list(versions)

    def _fail(self, error: Exception) -> None:
        self._body.setCurrentIndex(0)
        self.caption.setText(str(error))

    def _list(self, versions: list[Version]) -> None:
        chosen = self._chosen()
        self.list.clear()
        self.versions = versions
        self.list.addItems([""] * len(versions))
        for number in range(len(versions)):
            self._show_entry(number)
        self._describe(versions)
        # The newest is usually the skill as it is now, so the one before it says more.
        self.list.setCurrentRow(versions.index(chosen) if chosen in versions else min(1, len(versions) - 1))
        self._compare()

    def _describe(self, versions: list[Version]) -> None:
        """Works out what changed in each version, the newest first, and shows each as it comes."""
        history = self._session.history
        pairs = [(n, *pair) for n, pair in enumerate(pairwise(versions)) if self._ids(n) not in self._changes]

        def show(number: int, changes: list[str]) -> None:
            self._changes[self._ids(number)] = changes
            self._show_entry(number)

        def work(task: Task) -> None:
            for done, (number, later, earlier) in enumerate(pairs):
                task("", done, len(pairs))
                task.post(show, number, change_summary(*history.differing(earlier, later)))

        self._describer.run_latest(work, ignore, ignore)

    def _ids(self, number: int) -> tuple[int, int]:
        return self.versions[number + 1].id, self.versions[number].id

    def _show_entry(self, number: int) -> None:
        version, is_first = self.versions[number], number == len(self.versions) - 1
        changes = [] if is_first else self._changes.get(self._ids(number), ["…"])
        kind = [_KINDS[version.kind].format(version.label)] if version.kind in _KINDS else []
        lines = [*kind, *first_few(changes, _MOST_LISTED_CHANGES)]
        lines = lines or ["The earliest version" if is_first else "No change in wording"]
        item = self.list.item(number)
        item.setText("\n".join([when(version), *lines]))
        item.setToolTip(tip("\n".join(first_few(changes, _MOST_CHANGES_IN_A_TIP))) if changes else "")

    def _chosen(self) -> Version | None:
        return self.versions[self.list.currentRow()] if self.list.currentItem() else None

    def _compare(self) -> None:
        version = self._chosen()
        self.restore.setVisible(bool(version))
        self.caption.setText("What has changed since then" if version else "")
        self.differences.show_html("")
        self._worker.cancel()
        if version:
            history, skill = self._session.history, self._session.skill
            self._worker.run(
                lambda _: skill_differences(history.restored(version, skill), skill),
                self.differences.show_html,
                self._fail,
            )

    def _restore(self) -> None:
        if version := self._chosen():
            restore_version(self, self._context, version)
