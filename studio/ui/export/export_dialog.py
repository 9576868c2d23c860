"""Export: what ships and what does not, and then the writing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from studio.checks import SkillReport, blocks
from studio.checks.finding import Finding, Severity
from studio.errors import StudioError
from studio.export import Export, ExportResult, prepare_export, write_export
from studio.export.contents import Contents, contents_of, with_contents_sheet
from studio.export.names import NamedFile, named_files
from studio.export.plan import ExportPlan
from studio.importer.source_changes import OutdatedSkill, changed_or_missing
from studio.package.details import naming_advice
from studio.progress import Progress
from studio.releases.approvals import approval_warning
from studio.releases.live import Release
from studio.releases.uploads import SkillUpload, Upload, Uploads
from studio.review.items import ReviewItem, open_items, tally
from studio.skill.history_versions import VersionKind
from studio.skill.model import ChangedError
from studio.skill.paths import TESTS_FOLDER, is_own_record
from studio.skill.saving import history_may_fail
from studio.skill.source_record import Origin
from studio.skill.titles import shown_name, skill_title
from studio.store.folders import documents_folder
from studio.targets import Layout, load_target
from studio.ui.dialogs.base import Dialog
from studio.ui.dialogs.file_pickers import pick_folder
from studio.ui.dialogs.progress import awaited_work, run_with_progress
from studio.ui.export.names_notice import NamesNotice
from studio.ui.export.preconditions import confirm_losses
from studio.ui.export.upload_steps import UploadSteps
from studio.ui.models.choice import setup_of
from studio.ui.state.context import WorkspaceContext
from studio.ui.state.session import place_of
from studio.ui.widgets.containers import FittingArea, Fold
from studio.ui.widgets.controls import button, label, status_icon
from studio.ui.widgets.layouts import column, frame, row
from studio.ui.widgets.properties import named, tip, with_role
from studio.ui.widgets.theme import Theme
from studio.wording import counted, file_size, first_few, folder_trail

_MOST_OPEN_AT_FIRST = 4
_TALLEST_REMARKS = 290  # They scroll together, so that the buttons stay on a small screen.
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MOST_LISTED_FINDINGS, _MOST_LISTED_SOURCES = 100, 3
_UPLOADS = {Upload.NEW: "Add", Upload.REPLACE: "Replace", Upload.SAME: "Stays as it is", Upload.REMOVE: "Remove"}


class _Ready(NamedTuple):
    export: Export
    contents: list[Contents]
    named: list[NamedFile]
    uploads: Uploads
    release: Release | None = None
    unapproved: str = ""
    tested: str = ""
    outdated: Sequence[OutdatedSkill] = ()
    open_items: Sequence[ReviewItem] = ()


def start_export(parent: QWidget, context: WorkspaceContext, release: Release | None = None) -> None:
    """Exports the ticked skills or, for the target that it went to, an earlier `release`."""
    context.saver.after_saving(partial(_prepare, parent, context, release, lambda dialog: None))


def _prepare(
    parent: QWidget, context: WorkspaceContext, release: Release | None, fill_in: "Callable[[ExportDialog], None]"
) -> None:
    session, setup = context.session, setup_of(context)
    context.saver.rescan()

    def prepare(progress: Progress) -> _Ready:
        from studio.evals.runs import RunStore
        from studio.evals.scorecard import latest_summary

        workspace = session.current_workspace()
        target = load_target(release.snapshot.target if release else workspace.settings.target)
        export = prepare_export(workspace, target, progress, release)
        contents, named_ones = contents_of(export, progress), named_files(export.packages, progress)
        ready = _Ready(export, contents, named_ones, export.uploads(), release)
        ready = ready._replace(unapproved=approval_warning(workspace, ready.uploads.snapshot))
        if release:  # The rest is about the workspace as it is today.
            return ready
        tested = latest_summary(replace(setup, packages=export.packages), export.packages, RunStore())
        return ready._replace(
            tested=tested, outdated=changed_or_missing(workspace.ticked), open_items=open_items(workspace)
        )

    def show(ready: _Ready) -> None:
        fill_in(dialog := ExportDialog(parent, context, ready))
        dialog.open()

    run_with_progress(parent, "Getting ready to export", prepare, show)


class ExportDialog(Dialog):
    def __init__(self, parent: QWidget, context: WorkspaceContext, ready: _Ready) -> None:
        export, uploads, release = ready.export, ready.uploads, ready.release
        which = f" release {release.number}" if release else ""
        super().__init__(parent, f"Export{which} for {export.target.title}", 860, 660)
        self._owner, self._context, self._export, self._release = parent.window(), context, export, release
        self._key = f"export{which}:{export.target.id}:{context.session.root}"
        self._accepted: set[str] = set()
        blocking = export.report.blocking()
        folder = f"{export.workspace.settings.folder.name} ({export.target.short_title}{which})"
        usual = documents_folder() / "Skill Studio/Exports" / folder
        self._place = label(wrap=True)
        self.save_in(Path(context.preferences.get(self._key, str(usual))))
        self.sheet = QCheckBox("Also save a one-page list of contents, for whoever signs it off")
        self.sheet.setChecked(context.preferences.get(f"{self._key}:sheet", False))
        self.tree = ContentsTree(context.theme, ready.contents, export.report.skills, uploads)
        self.names = NamesNotice(context, ready.named, self._note_names, may_change=not release)
        change = button("Change…", lambda: pick_folder(self, "Export to", self.save_in), "link")
        place = row(self._place, named(change, "Change the folder"), grow=self._place)
        remarks = (
            *self._notices(blocking),
            *map(self._stale_notice, ready.outdated[:_MOST_LISTED_SOURCES]),
            *self._instructions_notice(),
            *([frame(row(label(ready.unapproved, wrap=True), margins=10), "notice")] if ready.unapproved else []),
            *self._warnings(blocking),
            *self._open_items(ready.open_items),
            *([label(ready.tested, "muted", wrap=True)] if ready.tested else []),
        )
        self.fill(
            *([label(" ".join(uploads.sentences(by_title=True)), "strong", wrap=True)] if uploads.live else []),
            *([FittingArea(column(*remarks, spacing=6), _TALLEST_REMARKS)] if remarks else []),
            self.names,
            label("What ships, and what does not", "section"),
            self.tree,
            place,
            self.sheet,
            grow=self.tree,
        )
        skills = counted(len(ready.contents), "skill")
        self.export_button = self.add_button(f"Export {skills}", self._plan, closes=False)
        self.export_button.setEnabled(not blocking)
        if not blocking:
            self.export_button.setFocus()

    def save_in(self, folder: Path) -> None:
        self.destination = folder
        self._place.setText(f"Will be saved in {folder_trail(folder)}")
        self._place.setToolTip(tip(str(folder)))

    def _stale_notice(self, stale: OutdatedSkill) -> QWidget:
        words = label(stale.message, wrap=True)
        review = [button("See what changed…", partial(self._review, stale.origin), "small")] if stale.file else []
        return frame(row(words, *review, margins=10, grow=words), "notice")

    def _review(self, origin: Origin) -> None:
        from studio.ui.importer.update import review_update

        self.reject()
        review_update(self._owner, self._context, origin)

    def _instructions_notice(self) -> list[QWidget]:
        shipped = self._export.shipped
        if (
            self._release
            or "instructions" not in self._export.target.details
            or shipped.settings.agent.instructions.strip()
        ):
            return []
        words = label(f"The agent has no instructions yet. {naming_advice('', shipped.skills)}", wrap=True)
        write = button("Write them…", partial(self._edit_agent, "instructions"), "small")
        return [frame(row(words, write, margins=10, grow=words), "notice")]

    def _open_items(self, items: Sequence[ReviewItem]) -> list[QWidget]:
        lines = [label(line, wrap=True) for line in first_few([item.line for item in items], _MOST_LISTED_FINDINGS)]
        return [Fold(self._context.theme, f"Still open: {tally(items)}", frame(column(*lines)))] if items else []

    def _accept_again(self, rules: set[str], is_accepted: bool) -> None:
        self._accepted = rules if is_accepted else set()
        self.export_button.setEnabled(not self._export.report.blocking(self._accepted))

    def _notices(self, blocking: list[Finding]) -> list[QWidget]:
        notices: list[QWidget] = []
        if shown := self._foremost(blocking):
            title = [label(f"{counted(len(blocking), 'thing')} to settle first", "strong")] if blocking else []
            notices.append(frame(listing := column(*title, self._listed(shown), margins=10), "notice"))
            if self._release and (rules := {f.rule for f in blocking if f.severity is Severity.REVIEW}):
                listing.addWidget(accept := QCheckBox("Ship these again, as they were in that release"))
                accept.toggled.connect(partial(self._accept_again, rules))
        return notices

    def _foremost(self, blocking: list[Finding]) -> list[Finding]:
        return blocking or [finding for finding in self._export.report.findings if finding.field]

    def _warnings(self, blocking: list[Finding]) -> list[QWidget]:
        seen = set(map(id, self._foremost(blocking)))
        warnings = [finding for finding in self._export.report.all_findings if id(finding) not in seen]
        words = f"{counted(len(warnings), 'warning')} will not stop the export"
        return [Fold(self._context.theme, words, self._listed(warnings))] if warnings else []

    def _listed(self, findings: Sequence[Finding]) -> QWidget:
        owners = {id(f): skill.package.skill for skill in self._export.report.skills for f in skill.findings}
        rows = []
        for finding in findings[:_MOST_LISTED_FINDINGS]:
            skill = owners.get(id(finding))
            folder = skill.folder if skill else None
            icon = status_icon(self._context.theme, finding.severity, finding.severity.words)
            message = label(f"{skill_title(skill)}: {finding.message}" if skill else finding.message, wrap=True)
            has_place = (folder or finding.field) and not self._release
            go = [button("Go there", partial(self._go, folder, finding), "small")] if has_place else []
            rows.append(row(icon, message, *go, grow=message))
        return frame(column(*rows))

    def _go(self, folder: Path | None, finding: Finding) -> None:
        session = self._context.session
        if not folder:
            self._edit_agent((finding.field or "").removeprefix("agent."))
        elif draft := session.draft_in(folder):
            self.reject()
            session.open(draft)
            session.reveal(place_of(finding, session.skill, session.path))

    def _edit_agent(self, focus: str) -> None:
        self._context.preferences.set(**{self._key: str(self.destination)})
        self.reject()
        self._context.session.open_agent("about", focus)

    def _plan(self) -> None:
        if self._context.joint.busy or awaited_work(self):  # The names are still in what was checked.
            return
        destination, export, with_sheet = self.destination, self._export, self.sheet.isChecked()

        def work(progress: Progress) -> tuple[ExportPlan, list[str]]:
            plan = export.plan(destination)
            plan = with_contents_sheet(plan, export, self._accepted, progress) if with_sheet else plan
            return plan, plan.losses()

        run_with_progress(self, "Exporting", work, lambda planned: self._confirm(*planned), self._failed)

    def _confirm(self, plan: ExportPlan, losses: list[str]) -> None:
        confirm_losses(self, losses, partial(self._write, plan))

    def _write(self, plan: ExportPlan) -> None:
        export, history = self._export, self._context.session.history

        def work(progress: Progress) -> ExportResult:
            result = write_export(export, plan, self._accepted, progress)
            with history_may_fail():
                for package in () if self._release else export.packages:
                    history.record(package.skill, VersionKind.EXPORT, export.target.short_title)
            return result

        run_with_progress(self, "Exporting", work, partial(self._finish, plan), self._failed, writes=True)

    def _failed(self, error: StudioError) -> None:
        if not isinstance(error, ChangedError):
            self.show_problem(error)
            return
        problem = "Nothing was exported, because files changed meanwhile. They have been checked again."
        self._reopen(lambda dialog: dialog.show_problem(problem))

    def _note_names(self) -> None:
        outcome = self.names.outcome
        self._reopen(lambda dialog: dialog.names.show_outcome(outcome))

    def _reopen(self, then: "Callable[[ExportDialog], None]") -> None:
        """Checks again, since the files have changed."""
        destination, with_sheet = self.destination, self.sheet.isChecked()

        def fill_in(dialog: ExportDialog) -> None:
            dialog.save_in(destination)
            dialog.sheet.setChecked(with_sheet)
            then(dialog)

        again = partial(_prepare, self._owner, self._context, self._release, fill_in)
        self._context.saver.after_saving(again)
        self.reject()

    def _finish(self, plan: ExportPlan, result: ExportResult) -> None:
        self._context.preferences.set(
            **{self._key: str(plan.destination), f"{self._key}:sheet": self.sheet.isChecked()}
        )
        if draft := self._context.session.draft:
            self._context.saver.saved.emit(draft)  # Its history has a new version.
        self.accept()
        if plan.uploads:
            UploadSteps(self._owner, self._context, plan, plan.uploads, result.problem).open()


class ContentsTree(QTreeWidget):
    def __init__(
        self, theme: Theme, skills: Sequence[Contents], reports: Sequence[SkillReport], uploads: Uploads
    ) -> None:
        super().__init__(columnCount=3)
        self._theme = theme
        self._colours: list[tuple[QTreeWidgetItem, int, str]] = []
        self._icons: list[tuple[QTreeWidgetItem, str, str]] = []
        with_role(named(self, "What ships", headerHidden=True, indentation=16, uniformRowHeights=True), "box")
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.setColumnHidden(2, not uploads.live)
        opened = len(skills) <= _MOST_OPEN_AT_FIRST
        items = {each.name: self._add_skill(each, report, opened) for each, report in zip(skills, reports, strict=True)}
        for each in uploads.skills if uploads.live else ():
            self._show_upload(items.get(each.name) or QTreeWidgetItem(self, [each.name]), each)
        self._apply_theme()
        theme.changed.connect(self._apply_theme)

    def _apply_theme(self) -> None:
        for item, place, colour in self._colours:
            item.setForeground(place, self._theme.colour(colour))
        for item, icon, colour in self._icons:
            item.setIcon(0, self._theme.icon(icon, colour))

    def _show_upload(self, item: QTreeWidgetItem, skill: SkillUpload) -> None:
        item.setExpanded(False)  # So that what becomes of every skill is in sight.
        item.setText(2, ", ".join(filter(None, [_UPLOADS[skill.upload], skill.remark])))
        self._colours.append((item, 2, "muted" if skill.upload is Upload.SAME else "accent"))

    def _add_skill(self, contents: Contents, report: SkillReport, opened: bool) -> QTreeWidgetItem:
        left_out = [item for item in contents.left_out if not is_own_record(item.path)]
        totals = f"{counted(len(contents.files), 'file')}, {file_size(contents.size)}"
        totals += "" if report.package.target.layout is Layout.FOLDERS else " zipped"
        notable = [item for item in left_out if not item.path.startswith(f"{TESTS_FOLDER}/")]  # Those never ship.
        totals += f", {len(notable):,} left out" if notable else ""
        top = QTreeWidgetItem(self, [skill_title(report.package.skill), totals])
        top.setToolTip(0, tip(contents.name))
        top.setTextAlignment(1, _RIGHT)
        held = {finding.file: finding.severity for finding in reversed(report.findings) if blocks(finding)}
        for file in contents.files:
            facts = (file.label and f"Labelled {file.label}", file_size(file.size))
            note = " · ".join(filter(None, facts))
            self._add_file(top, file.path, note, status := held.get(file.path, "good"), status)
        for item in notable:
            self._add_file(top, item.path, f"Left out: {item.reason}", "close", "muted")
        if len(notable) < len(left_out):
            self._add_file(top, "Tests", "Left out: they never ship", "close", "muted")
        top.setExpanded(opened or bool(notable))
        return top

    def _add_file(self, skill: QTreeWidgetItem, path: str, note: str, icon: str, colour: str) -> None:
        item = QTreeWidgetItem(skill, [shown_name(path), note])
        self._icons.append((item, icon, colour))
        item.setToolTip(0, tip(path))
        self._colours.append((item, 1, "muted"))
        item.setTextAlignment(1, _RIGHT)
