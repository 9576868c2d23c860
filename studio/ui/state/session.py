"""The open workspace: its skills as drafts, which one is being edited, and every change to them."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from studio.checks.finding import Finding
from studio.documents.splice import Splice
from studio.documents.text import line_span
from studio.errors import StudioError
from studio.package import Package
from studio.skill.changes import changed_files, rebased
from studio.skill.draft import Draft, JointStep, Stage
from studio.skill.history import History
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.skill.paths import is_content
from studio.skill.search import LARGEST_EDITED_FILE, editable_text
from studio.skill.settings import Settings
from studio.skill.titles import in_words, skill_title
from studio.skill.workspace import Workspace, with_outside_changes
from studio.targets import Target, load_target
from studio.ui.tasks import Worker


@dataclass(frozen=True)
class Place:
    """Somewhere in the open skill to take the author to."""

    path: str = SKILL_FILE
    span: tuple[int, int] | None = None
    field: str | None = None
    at_top: bool = False
    or_within: tuple[int, int] | None = None
    """A cursor that was on one of these lines before an undo stays on it."""


def place_of(finding: Finding, skill: Skill, open_path: str) -> Place:
    if finding.span or not finding.line or not finding.file:
        return Place(finding.file or open_path, finding.span, finding.field)
    text = "\n".join((skill.text_of(finding.file) or "").split("\n")[: finding.line])
    return Place(finding.file, line_span(text, len(text)), finding.field)


def _place_after(path: str, splice: Splice) -> Place:
    """Where an undo leaves the cursor. A table's column changes in every row, so there it keeps to its own."""
    rewrites_lines = splice.new.count("\n") == splice.old.count("\n") > 0
    within = (splice.start, splice.new_end) if rewrites_lines else None
    return Place(path, (splice.start if within else splice.new_end,) * 2, or_within=within)


def hold_files(skill: Skill, paths: Iterable[str]) -> None:
    """For a worker to call: brings files into memory, so that the UI thread can use them without waiting."""
    for file in filter(None, map(skill.files_by_path.get, paths)):
        with suppress(StudioError):  # Whatever needs the file says why it cannot be read.
            file.hold()


def hold_shown_files(skill: Skill, open_path: str = SKILL_FILE) -> Skill:
    """Holds what pages and dialogs read: the open file, the tests and the skill's own records. Returns `skill`."""
    shown = (f for f in skill.files if f.path == open_path or (f.suffix == "json" and not is_content(f.path)))
    hold_files(skill, [file.path for file in shown if file.size <= LARGEST_EDITED_FILE])
    return skill


def hold_for_undo(before: Skill, after: Skill) -> Skill:
    """Holds the files that an edit replaces or removes, which its undo step keeps. Returns `after`."""
    hold_files(before, changed_files(before, after))
    return after


class Session(QObject):
    listed = Signal()
    """A skill was added or removed."""
    opened = Signal()
    """Another skill, or another of its files, is being edited."""
    changed = Signal(Draft)
    """A skill has a new value."""
    settings_changed = Signal()
    revealed = Signal(Place)
    agent_opened = Signal(str, str)
    """The agent's page is wanted, at this tab and this field of it."""
    agent_left = Signal()
    source_wanted = Signal(object)
    """The author wants to deal with this changed or missing source, an `OutdatedSkill`."""
    chapters_wanted = Signal(object)
    """The author wants skills made of these `MissedChapters`."""
    export_wanted = Signal(object)
    """The author wants to export this `Release` again."""
    suggestion_accepted = Signal(Skill)
    """In the open skill, which was this before."""
    text_edited = Signal(Skill)
    """The author has changed the text of the open file, and this is the skill as it was."""
    update_ended = Signal(object)
    """The author has gone through a changed document. This maps each draft to the skill that it was before."""
    undoing = Signal()
    """A step of the open skill is about to be undone or redone."""
    joint_step_wanted = Signal(object, bool)
    """This `JointStep`, or with None the latest, should be undone or, with False, redone."""
    joint_step_made = Signal(JointStep)
    finishing_input = Signal()
    """A field that is stored only when it is left should store itself now."""
    erased = Signal()
    """A file is being erased for good, so whatever holds a copy of it should let go."""
    closing = Signal()

    def __init__(self, parent: QObject, workspace: Workspace, history: History) -> None:
        super().__init__(parent)
        load_target(workspace.settings.target)
        self.root, self.settings, self.history = workspace.root, workspace.settings, history
        self.drafts = [Draft(skill) for skill in workspace.skills]
        self.draft = self.drafts[0] if self.drafts else None
        self.path = SKILL_FILE
        self.at_agent = False
        """The agent's page is showing, in place of the open skill."""
        self.loader = Worker(self)
        self._packages: dict[Draft, Package] = {}
        self._decoded: tuple[SkillFile | None, str | None] = (None, None)

    @property
    def target(self) -> Target:
        return load_target(self.settings.target)

    @property
    def workspace(self) -> Workspace:
        """The workspace as it is in the window, unsaved edits included."""
        return Workspace(self.root, self.settings, tuple(draft.skill for draft in self.drafts))

    def current_workspace(self) -> Workspace:
        """For a worker to call: the workspace as it is on disk now, with the edits that are not saved yet."""
        return with_outside_changes(self.workspace, {draft.skill.folder for draft in self.drafts if draft.unsaved})

    @property
    def current(self) -> Draft:
        if not self.draft:
            raise StudioError("Create or open a skill first.")
        return self.draft

    @property
    def skill(self) -> Skill:
        return self.current.skill

    @property
    def text(self) -> str | None:
        """The text of the open file, or None if it is not one that can be edited."""
        if not self.draft or self.skill.unreadable:
            return None
        if self.path == SKILL_FILE:
            return self.skill.text
        file = self.skill.files_by_path.get(self.path)
        if file and not file.in_memory:  # Rare: it was opened while a save was under way.
            hold_shown_files(self.skill, self.path)
        if file != self._decoded[0]:
            try:
                self._decoded = (file, editable_text(self.skill, self.path))
            except StudioError:
                return None
        return self._decoded[1]

    @property
    def markdown_path(self) -> str:
        """What the preview and the outline show: the open file if it is Markdown, else the instructions."""
        return self.path if self.path.lower().endswith(".md") and self.text is not None else SKILL_FILE

    @property
    def markdown(self) -> str:
        return self.skill.body if self.markdown_path == SKILL_FILE else self.text or ""

    def package_of(self, draft: Draft) -> Package:
        """The draft's package: the same object until the skill or the target changes, since it remembers its sizes."""
        package = self._packages.get(draft)
        if not package or package.skill is not draft.skill or package.target is not self.target:
            package = self._packages[draft] = Package(draft.skill, self.target)
        return package

    def ticked_packages(self) -> list[Package]:
        return [self.package_of(draft) for draft in self.drafts if draft.skill.choices.ticked]

    def draft_named(self, name: str) -> Draft | None:
        """None for a skill from a further folder, which is not open here."""
        return next((draft for draft in self.drafts if self.package_of(draft).name == name), None)

    def title_of(self, name: str) -> str:
        return skill_title(draft.skill) if (draft := self.draft_named(name)) else in_words(name)

    def draft_in(self, folder: Path) -> Draft | None:
        return next((draft for draft in self.drafts if folder in (draft.saved.folder, draft.skill.folder)), None)

    def open(self, draft: Draft | None, path: str = SKILL_FILE, then: Callable[[], object] = lambda: None) -> None:
        """Opens a skill at one of its files: at once if that is in memory, and otherwise when it has been read."""

        def show(_: object = None) -> None:
            if draft and draft not in self.drafts:
                return
            if (draft, path) != (self.draft, self.path):
                self.finishing_input.emit()
                self.draft, self.path = draft, path if draft and path in draft.skill.files_by_path else SKILL_FILE
                self.opened.emit()
            self.leave_agent()
            then()

        self.loader.cancel()
        file = draft.skill.files_by_path.get(path) if draft else None
        if file and not file.in_memory and file.size <= LARGEST_EDITED_FILE:
            self.loader.run(lambda _: file.hold(), show, show)
        else:
            show()

    def open_agent(self, tab: str = "", field: str = "") -> None:
        """Shows the agent's page, by default at the tab last shown."""
        self.finishing_input.emit()
        self.at_agent = True
        self.agent_opened.emit(tab, field)

    def leave_agent(self) -> None:
        if self.at_agent:
            self.finishing_input.emit()
            self.at_agent = False
            self.agent_left.emit()

    def reveal(self, place: Place, draft: Draft | None = None, then: Callable[[], object] = lambda: None) -> None:
        def go_there() -> None:
            self.revealed.emit(place)
            then()

        if place.field and place.field.startswith("agent."):
            self.open_agent("about", place.field.removeprefix("agent."))
            then()
            return
        draft = draft or self.current
        self.open(draft, place.path if place.path in draft.skill.files_by_path else SKILL_FILE, go_there)

    def edit(self, edited: Skill, typing_in: str = "", draft: Draft | None = None) -> None:
        draft = draft or self.current
        if draft.skill.unreadable and edited != replace(draft.skill, choices=edited.choices):
            raise StudioError(draft.skill.unreadable)
        if following := self.following_rename(draft.skill, edited):
            self.edit_jointly(f"Renamed {skill_title(draft.skill)}.", {draft: edited, **following})
        elif draft.edit(edited, typing_in):
            self.announce(draft)

    def edit_jointly(self, summary: str, edits: Mapping[Draft, Skill]) -> JointStep:
        """Makes edits at once, as one step to undo. They are saved in any order, so no text may move between them."""
        step = JointStep(summary, tuple((draft, Stage.EDIT) for draft in edits))
        for draft, skill in edits.items():
            draft.edit(skill, joint=step)
            self.announce(draft)
        self.joint_step_made.emit(step)
        return step

    def following_rename(self, before: Skill, after: Skill) -> dict[Draft, Skill]:
        """If an edit renames a skill: the others whose questions name it, as they must then be."""
        if (old := before.folder.name) == (new := after.folder.name):
            return {}
        from studio.evals.questions import with_other_renamed

        others = {d: with_other_renamed(d.skill, old, new) for d in self.drafts if d.skill.folder != before.folder}
        return {draft: skill for draft, skill in others.items() if skill is not draft.skill}

    def propose(self, draft: Draft, before: Skill, after: Skill, summary: str = "") -> None:
        """Apply an edit that took time to work out or to confirm, unless the same text has changed meanwhile.

        With a `summary`, it can be undone on the agent's page if it is made there."""
        if draft.skill.text != before.text != after.text:
            raise StudioError(f"“{skill_title(before)}” has just been changed, so it was left as it is. Look again.")
        edited = rebased(after, before, draft.skill)
        if summary and self.at_agent:
            self.edit_jointly(summary, {draft: edited})
        else:
            self.edit(edited, draft=draft)

    def edit_text(self, text: str, typing: bool = False) -> None:
        """Replaces the text of the open file."""
        before, edited = self.skill, self.skill.with_text_of(self.path, text)
        if self.path != SKILL_FILE:
            self._decoded = (edited.files_by_path[self.path], text)
        self.edit(edited, self.path if typing else "")
        self.text_edited.emit(before)

    def announce(self, draft: Draft) -> None:
        if draft is self.draft and self.path != SKILL_FILE and self.path not in draft.skill.files_by_path:
            self.path = SKILL_FILE
            self.opened.emit()
        self.changed.emit(draft)

    def undo(self) -> None:
        self._travel(backwards=True)

    def redo(self) -> None:
        self._travel(backwards=False)

    def _travel(self, backwards: bool) -> None:
        self.finishing_input.emit()
        joint = None if self.at_agent else self.current.next_joint(backwards)
        if joint or self.at_agent:
            self.joint_step_wanted.emit(joint, backwards)
            return
        self.undoing.emit()
        before = self.text
        if not (change := self.current.undo() if backwards else self.current.redo()):
            return
        self.announce(self.current)
        rewritten = [path for path, (old, new) in change.files.items() if old is not None and new is not None]
        rewritten = [path for path in rewritten if path == self.path or is_content(path)]
        if self.path in rewritten and before is not None and self.text is not None:
            self.reveal(_place_after(self.path, Splice.between(before, self.text)))
        elif change.text and change.text.new_end >= self.skill.body_start:
            self.reveal(_place_after(SKILL_FILE, change.text))
        elif change.text or rewritten:
            self.open(self.current, SKILL_FILE if change.text else rewritten[0])

    def add(self, skills: list[Skill], select: bool = True) -> None:
        """Lists skills that are on disk already."""
        if added := [Draft(skill) for skill in skills if not self.draft_in(skill.folder)]:
            self.add_drafts(added)
        if skills and (select or not self.draft):
            self.open(self.draft_in(skills[0].folder))

    def add_drafts(self, drafts: list[Draft]) -> None:
        self.drafts = sorted([*self.drafts, *drafts], key=lambda draft: draft.skill.folder.name.lower())
        self.listed.emit()

    def remove(self, draft: Draft) -> None:
        position = self.drafts.index(draft)
        self.drafts.remove(draft)
        self._packages.pop(draft, None)
        if draft is self.draft:
            self.draft = self.drafts[min(position, len(self.drafts) - 1)] if self.drafts else None
            self.path = SKILL_FILE
            self.opened.emit()
        self.listed.emit()

    def adopt_settings(self, settings: Settings) -> None:
        load_target(settings.target)
        before, self.settings = self.settings, settings
        if replace(before, skills={}) != replace(settings, skills={}):
            self.settings_changed.emit()

    def follow_move(self, old: Path, new: Path) -> None:
        """Moves the root with a renamed skill that was opened by itself, and so is its own workspace."""
        if old == self.root != new:
            self.root = new
            self.settings = replace(self.settings, folder=new) if self.settings.folder == old else self.settings
            self.settings_changed.emit()
