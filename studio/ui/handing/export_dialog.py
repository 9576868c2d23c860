"""Export: what ships and what does not, and then the writing."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QWidget

from studio.checks.finding import Finding
from studio.errors import StudioError
from studio.export import Export, prepare_export, write_export
from studio.export.contents_sheet import with_contents_sheet
from studio.export.plan import Plan
from studio.export.summary import Contents, contents_of
from studio.intake.changed import Outdated, outdated
from studio.progress import Progress
from studio.skill.history import Kind
from studio.skill.keeping import history_may_fail
from studio.skill.origin import Origin
from studio.skill.workspace import with_outside_changes
from studio.store.folders import documents_folder
from studio.targets import Layout
from studio.ui.chat.model_choice import setup_of
from studio.ui.dialogs.agent_details import AgentDetailsDialog
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.progress import run_with_progress
from studio.ui.dialogs.system import pick_folder
from studio.ui.handing.contents_tree import ContentsTree
from studio.ui.handing.gate import confirm_losses
from studio.ui.handing.upload_steps import UploadSteps
from studio.ui.look.areas import Fold
from studio.ui.look.layouts import STRETCH, column, frame, row, scrolling
from studio.ui.look.widgets import button, label, line_edit, status_icon
from studio.ui.model import Desk
from studio.ui.model.places import place_of
from studio.wording import counted

_MOST_LISTED_FINDINGS, _MOST_LISTED_SOURCES = 100, 3


class _Ready(NamedTuple):
    export: Export
    contents: list[Contents]
    tested: str
    outdated: list[Outdated]


def start_export(parent: QWidget, desk: Desk) -> None:
    desk.saver.flush()
    workspace, target, setup = desk.session.workspace, desk.session.target, setup_of(desk)
    unsaved = {draft.skill.folder for draft in desk.session.drafts if draft.unsaved}

    def prepare(progress: Progress) -> _Ready:
        from studio.evals.runs import Results
        from studio.evals.sheets import latest_in_brief

        export = prepare_export(with_outside_changes(workspace, unsaved), target, progress)
        tested = latest_in_brief(replace(setup, packages=export.packages), export.packages, Results())
        return _Ready(export, contents_of(export, progress), tested, outdated(export.workspace.ticked))

    run_with_progress(
        parent, "Getting ready to export", prepare, lambda ready: ExportDialog(parent, desk, ready).open()
    )


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, desk: Desk, ready: _Ready) -> None:
        export, contents, tested, stale = ready
        super().__init__(parent, f"Export for {export.target.title}", 760, 600)
        self._owner, self._desk, self._export = parent.window(), desk, export
        self._key = f"export:{export.target.id}:{desk.session.root}"
        blocking = export.report.blocking()
        usual = (
            documents_folder() / "Skill Studio/Exports" / f"{export.workspace.settings.folder.name} {export.target.id}"
        )
        self.destination = line_edit("Folder to export to", text=desk.preferences.get(self._key, str(usual)))
        self.sheet = QCheckBox("Also save a one-page list of contents, for whoever signs it off")
        self.sheet.setChecked(desk.preferences.get(f"{self._key}:sheet", False))
        self.tree = ContentsTree(desk.theme, contents, export.report.skills)
        browse = button(
            "Choose…", lambda: pick_folder(self, "Export to", lambda folder: self.destination.setText(str(folder)))
        )
        place = row(label("Save in"), self.destination, browse, grow=self.destination)
        self.fill(
            *map(self._stale_notice, stale[:_MOST_LISTED_SOURCES]),
            *self._notices(blocking),
            *([label(tested, "muted", wrap=True)] if tested else []),
            label("What ships, and what does not", "section"),
            self.tree,
            place,
            self.sheet,
            grow=self.tree,
        )
        if export.target.layout is Layout.TOOLKIT:
            self.buttons.insertWidget(0, button("About the agent…", self._edit_agent))
        self.export_button = self.add_button(f"Export {counted(len(contents), 'skill')}", self._plan, closes=False)
        self.export_button.setEnabled(not blocking)
        if not blocking:
            self.export_button.setFocus()

    def _stale_notice(self, stale: Outdated) -> QWidget:
        words = label(stale.message, wrap=True)
        review = button("See what changed…", partial(self._review, stale.origin), "small")
        return frame(row(words, review, margins=10, grow=words), "notice")

    def _review(self, origin: Origin) -> None:
        from studio.ui.starting.updating import review_update

        self.reject()
        review_update(self._owner, self._desk, origin)

    def _notices(self, blocking: list[Finding]) -> list[QWidget]:
        report = self._export.report
        notices: list[QWidget] = []
        if shown := blocking or [finding for finding in report.findings if finding.field]:
            title = [label(f"{counted(len(blocking), 'thing')} to settle first", "strong")] if blocking else []
            notices.append(frame(column(*title, self._listed(shown), margins=10), "notice"))
        seen = set(map(id, shown))
        if warnings := [finding for finding in report.all_findings if id(finding) not in seen]:
            words = f"{counted(len(warnings), 'warning')} will not stop the export"
            notices.append(Fold(self._desk.theme, words, self._listed(warnings)))
        return notices

    def _listed(self, findings: Sequence[Finding]) -> QWidget:
        owners = {id(f): skill.package.skill.folder for skill in self._export.report.skills for f in skill.findings}
        rows = []
        for finding in findings[:_MOST_LISTED_FINDINGS]:
            folder = owners.get(id(finding))
            icon = status_icon(self._desk.theme, finding.severity, finding.severity.words)
            message = label(f"{folder.name}: {finding.message}" if folder else finding.message, wrap=True)
            go = [button("Go there", partial(self._go, folder, finding), "small")] if folder or finding.field else []
            rows.append(row(icon, message, *go, grow=message))
        area = scrolling(column(*rows, STRETCH))
        area.setFixedHeight(min(42 * len(rows), 170))
        return area

    def _go(self, folder: Path | None, finding: Finding) -> None:
        session = self._desk.session
        if not folder:
            self._edit_agent((finding.field or "").removeprefix("agent."))
        elif draft := session.draft_in(folder):
            self.reject()
            session.open(draft)
            session.reveal(place_of(finding, session.skill, session.path))

    def _edit_agent(self, focus: str = "name") -> None:
        self._desk.preferences.set(**{self._key: self.destination.text()})
        details = AgentDetailsDialog(self._owner, self._desk, focus)
        details.finished.connect(partial(lambda owner, desk, _: start_export(owner, desk), self._owner, self._desk))
        self.reject()
        details.open()

    def _plan(self) -> None:
        destination = Path(self.destination.text().strip()).expanduser()
        export, with_sheet = self._export, self.sheet.isChecked()
        if not destination.is_absolute():
            raise StudioError("Choose the folder to save in.")

        def work(progress: Progress) -> tuple[Plan, list[str]]:
            plan = export.plan(destination)
            plan = with_contents_sheet(plan, export, progress=progress) if with_sheet else plan
            return plan, plan.losses()

        run_with_progress(self, "Exporting", work, lambda planned: self._confirm(*planned), self.show_problem)

    def _confirm(self, plan: Plan, losses: list[str]) -> None:
        confirm_losses(self, losses, partial(self._write, plan))

    def _write(self, plan: Plan) -> None:
        export, history = self._export, self._desk.session.history

        def work(progress: Progress) -> None:
            write_export(export, plan, progress=progress)
            with history_may_fail():
                for package in export.packages:
                    history.record(package.skill, Kind.EXPORT, export.target.short_title)

        run_with_progress(self, "Exporting", work, lambda _: self._finish(plan), self.show_problem, writes=True)

    def _finish(self, plan: Plan) -> None:
        self._desk.preferences.set(**{self._key: str(plan.destination), f"{self._key}:sheet": self.sheet.isChecked()})
        if draft := self._desk.session.draft:
            self._desk.saver.saved.emit(draft)  # Its history has a new version.
        self.accept()
        UploadSteps(self._owner, self._export, plan).open()
