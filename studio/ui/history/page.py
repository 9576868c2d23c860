"""The History tab: earlier versions of the open skill, what has changed since, and the way back."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame

from studio.skill.history import Version, VersionKind
from studio.ui.history.recovery import erase_a_file, name_version, restore_version, when
from studio.ui.state.context import WorkspaceContext
from studio.ui.tasks import Worker
from studio.ui.widgets.controls import button, label
from studio.ui.widgets.diff_html import skill_differences
from studio.ui.widgets.keyboard import starts_at
from studio.ui.widgets.layouts import STRETCH, column, row
from studio.ui.widgets.lists import list_box
from studio.ui.widgets.properties import with_role
from studio.ui.widgets.text_boxes import RichText

_KINDS = {
    VersionKind.AUTOMATIC: "Saved automatically",
    VersionKind.BEFORE: "{}",
    VersionKind.NAMED: "★ {}",
    VersionKind.EXPORT: "Exported for {}",
    VersionKind.DELETED: "Before it was deleted",
    VersionKind.UNSAVED: "Edits that could not be saved",
}


class HistoryPage(QFrame):
    def __init__(self, context: WorkspaceContext) -> None:
        super().__init__()
        self._context, self._session = context, context.session
        self.versions: list[Version] = []
        self._lister, self._worker = Worker(self), Worker(self)
        self.list = list_box("Versions", maximumWidth=230, wordWrap=True)
        self.caption = label(role="muted", wrap=True)
        self.differences = with_role(RichText(context.theme, "Changes since this version"), "box")
        self.restore = button("Restore this version", self._restore, "primary")
        name = button("Name the current version…", partial(name_version, self, context))
        erase = button("Erase a file for good…", partial(erase_a_file, self, context))
        detail = column(row(self.caption, self.restore, grow=self.caption), self.differences, grow=self.differences)
        both = row(self.list, detail, spacing=12, grow=detail)
        self.setLayout(column(row(name, erase, STRETCH), both, margins=(20, 14, 20, 16), spacing=12, grow=both))
        starts_at(self, self.list)
        self.list.currentRowChanged.connect(self._compare)
        context.session.opened.connect(self._start_afresh)
        context.saver.saved.connect(self._load)
        self._start_afresh()

    def showEvent(self, event: QShowEvent) -> None:
        self._context.saver.save_all()
        self._load()

    def _start_afresh(self) -> None:
        self._list([])
        self.caption.setText("Reading the history…")
        self._load()

    def _load(self) -> None:
        if self.isVisible() and (draft := self._session.draft):
            self._lister.run_latest(
                lambda _: self._session.history.versions(draft.saved.folder), self._list, self._fail
            )

    def _fail(self, error: Exception) -> None:
        self.caption.setText(str(error))

    def _list(self, versions: list[Version]) -> None:
        chosen = self._chosen()
        self.list.clear()
        self.versions = versions
        self.list.addItems([f"{when(version)}\n{_KINDS[version.kind].format(version.label)}" for version in versions])
        # The newest is usually the skill as it is now, so the one before it says more.
        self.list.setCurrentRow(versions.index(chosen) if chosen in versions else min(1, len(versions) - 1))
        self._compare()

    def _chosen(self) -> Version | None:
        return self.versions[self.list.currentRow()] if self.list.currentItem() else None

    def _compare(self) -> None:
        version = self._chosen()
        self.restore.setEnabled(bool(version))
        self.caption.setText(
            "What has changed since then" if version else "Versions are kept here as soon as you edit or export."
        )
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
