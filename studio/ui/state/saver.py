"""Saves by itself soon after each edit, and takes in what other programs change."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from studio.errors import StudioError
from studio.skill.changes import changed_paths
from studio.skill.draft import Draft
from studio.skill.history_versions import VersionKind
from studio.skill.model import Skill
from studio.skill.saving import (
    ConflictError,
    SaveFailure,
    SaveResult,
    save_with_history,
    still_readable,
)
from studio.skill.settings import Settings, update_settings
from studio.skill.stamps import Stamps, stamps_of
from studio.skill.titles import skill_title
from studio.skill.workspace import Workspace, is_emptied, open_workspace
from studio.ui.state.session import Session, hold_files, hold_shown_files
from studio.ui.tasks import Failed, Task, Worker, ignore

_SAVE_AFTER_MS = 600
# Polled, because watching a folder fails on network drives, and on Windows stops it from being renamed.
_LOOK_EVERY_MS = 1500
SURVEY_EVERY_MS = 3000
"""How often the whole workspace is looked over for what a sync client has brought."""
_PAUSE_PER_SURVEY = 50
"""Where that is slow, as on a network drive, the pause is this many times as long as the look."""


class Saver(QObject):
    state_changed = Signal()
    saved = Signal(Draft)
    history_read = Signal()
    """The history has been told where the skills are now. It has also been repaired, if it was damaged."""
    records_changed = Signal()
    """There are other comments, approvals or releases on disk."""
    vanished = Signal(str)
    """Another program has taken away the open skill, which had this title."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.disk = Worker(self)
        """The worker for saves, and for whatever else writes to a skill or its history, to keep the order."""
        self._scanner, self._follower = Worker(self), Worker(self)
        self.problems: dict[Draft, SaveFailure] = {}
        self._waiting: set[Draft] = set()
        self._saving: dict[Draft, Path] = {}
        """The drafts that are being saved, with the folder that each will have."""
        self._steps_under_way = 0
        self._after_step: deque[Callable[[], object]] = deque()
        self._soon = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._soon.timeout.connect(self.save_now)
        self._watch = QTimer(self, interval=_LOOK_EVERY_MS)
        self._watch.timeout.connect(self._look)
        self._watch.start()
        self._stamps = Stamps({}, {})
        self._known_as: dict[Draft, Skill] = {}
        """Each skill when it last had its text and its identity, which a sync client takes away one by one."""
        self._is_rescan_due = False
        self._survey = QTimer(self, interval=SURVEY_EVERY_MS)
        self._survey.timeout.connect(self._look_at_all)
        self._survey.start()
        session.changed.connect(self._note)
        session.opened.connect(self._look)
        session.listed.connect(self._follow)
        self._follow()

    @property
    def all_saved(self) -> bool:
        return not self.problems and not any(draft.unsaved for draft in {*self._waiting, *self._saving})

    def _note(self, draft: Draft) -> None:
        if draft.unsaved or draft in self.problems or draft in self._saving:
            self._waiting.add(draft)
            if not self._soon.isActive():  # Not restarted by each key, or steady typing would never be saved.
                self._soon.start(
                    0 if draft.skill.folder != draft.saved.folder and not self.problems else _SAVE_AFTER_MS
                )
        self.state_changed.emit()  # Also when an undo has left nothing to save.

    def _follow(self) -> None:
        """This may wait for the database, so it has a worker of its own, which saving and closing never wait for."""
        history, skills = self._session.history, [draft.saved for draft in self._session.drafts]
        self._follower.run_latest(lambda _: history.follow(skills), lambda _: self.history_read.emit(), ignore)

    def _look(self) -> None:
        if self._session.history.is_behind and not self._follower.busy:
            self._follow()
        if not self.disk.busy:
            for draft in {*self.problems, *filter(None, [self._session.draft])} - self._waiting:
                self._save(draft)

    def _look_at_all(self) -> None:
        session = self._session
        root, home = session.root, session.settings.folder

        def look(_: Task) -> tuple[Stamps, float]:
            start = perf_counter()
            return stamps_of(root, home), perf_counter() - start

        def compare(stamps: Stamps, seconds: float) -> None:
            self._survey.setInterval(min(max(SURVEY_EVERY_MS, round(seconds * 1000 * _PAUSE_PER_SURVEY)), 60_000))
            # The open skill has a look of its own, and typing in it should not have all the others read again.
            if stamps.differ_outside(self._stamps, session.draft.saved.folder if session.draft else None):
                self.rescan()
            self._take_stamps(self._stamps._replace(records=stamps.records))

        if not self.disk.busy and not self._scanner.busy:
            self._scanner.run(look, lambda seen: compare(*seen), ignore)

    def _take_stamps(self, stamps: Stamps) -> None:
        earlier, self._stamps = self._stamps, stamps
        if stamps.records != earlier.records:
            self.records_changed.emit()

    def save_now(self) -> None:
        for draft in self._waiting - self._saving.keys():
            self._save(draft)

    def save_all(self) -> None:
        """Starts to save every edit, those in half-typed fields too."""
        self._session.finishing_input.emit()
        self._waiting |= self.problems.keys()
        self.save_now()

    def after_saving(self, then: Callable[[], object]) -> None:
        """Calls `then` once every edit made so far has been saved, or has failed to be.

        That includes all the edits of a step that has begun.
        """

        def line_up() -> None:
            self._after_step.append(then)
            self._call_next()

        self.after_saving_drafts(line_up)

    def begin_step(self) -> None:
        """Says that edits are on their way, such as to one skill after another, until `end_step`."""
        self._steps_under_way += 1

    def end_step(self) -> None:
        self._steps_under_way -= 1
        for _ in self._after_step:
            self.disk.run(ignore, lambda _: self._call_next())

    def _call_next(self) -> None:
        if self._after_step and not self._steps_under_way:
            self._after_step.popleft()()

    def after_saving_drafts(self, then: Callable[[], object]) -> None:
        """For use within a step: waits only for what the drafts hold now."""

        def save(_: None) -> None:
            self.save_all()
            self.disk.run(ignore, lambda _: then())

        self._session.finishing_input.emit()
        self.disk.run(ignore, save)  # A skill that is being saved cannot be saved again until that has ended.

    def save_before_closing(self) -> None:
        """Holds up the window until everything that can be saved has been."""
        self.disk.wait()
        self.save_all()
        self.disk.wait()

    def update_settings(
        self,
        change: Callable[[Settings], Settings],
        then: Callable[[], object] = lambda: None,
        failed: Failed | None = None,
    ) -> None:
        """Changes the workspace file, and then the session."""
        folder = self._session.settings.folder

        def adopt(settings: Settings) -> None:
            self._session.adopt_settings(settings)
            then()

        self.disk.run(lambda _: update_settings(folder, change), adopt, failed, writes=True)

    def forget(self, draft: Draft) -> None:
        self.problems.pop(draft, None)
        self.state_changed.emit()

    def _save(self, draft: Draft) -> None:
        self._waiting.discard(draft)
        if draft not in self._session.drafts:
            self.problems.pop(draft, None)
            return
        self._saving[draft] = draft.skill.folder
        base, sent, keep_base = draft.saved, draft.skill, draft.keep_saved
        draft.keep_saved &= not draft.unsaved
        session, root, is_retry = self._session, self._session.root, draft in self.problems

        def work(_: Task) -> tuple[SaveResult | SaveFailure, bool]:
            result = save_with_history(base, sent, root, session.history, keep_base, is_retry)
            if isinstance(result, SaveFailure):
                return result, not is_retry and is_emptied(base.folder)
            if not result.on_disk == sent == base:
                hold_shown_files(result.on_disk, session.path)
            return result, bool(result.on_disk.unreadable) and is_emptied(base.folder)

        self._remember(draft)
        self.disk.run(work, lambda outcome: self._finished(draft, base, sent, *outcome))

    def _remember(self, draft: Draft) -> None:
        if not draft.saved.unreadable and not (draft.saved.identity_is_provisional and draft in self._known_as):
            self._known_as[draft] = draft.saved

    def _finished(self, draft: Draft, base: Skill, sent: Skill, result: SaveResult | SaveFailure, gone: bool) -> None:
        del self._saving[draft]
        had_problem = self.problems.pop(draft, None)
        if draft not in self._session.drafts:
            return
        if isinstance(result, SaveFailure) and draft.saved is not base:  # The clash was settled during this attempt.
            self._waiting.add(draft)
        elif isinstance(result, SaveFailure):
            self.problems[draft], draft.saved = result, result.base
        elif not gone and (result.on_disk != base or sent != base):
            draft.adopt(sent, result)
            self._session.follow_move(base.folder, result.on_disk.folder)
            self._session.announce(draft)
            self.saved.emit(draft)
        if gone:
            self.rescan()
        if draft in self._waiting and not self._soon.isActive():
            self._soon.start(_SAVE_AFTER_MS)
        if had_problem or sent != base:
            self.state_changed.emit()

    def settle(self, draft: Draft, conflict: ConflictError, keep_mine: bool, not_kept: Failed) -> None:
        """Ends a clash with another program, but only once both versions are in the history."""
        history, mine, folder = self._session.history, draft.skill, draft.saved.folder

        def keep_both(_: object) -> None:
            hold_files(conflict.on_disk, conflict.paths)
            hold_shown_files(conflict.on_disk, self._session.path)
            history.record(replace(still_readable(mine), folder=folder), VersionKind.NAMED, "Your version, at a clash")
            history.record(conflict.on_disk, VersionKind.NAMED, "The other program’s version")

        self.disk.run(keep_both, lambda _: self.settle_unkept(draft, conflict, keep_mine), not_kept)

    def settle_unkept(self, draft: Draft, conflict: ConflictError, keep_mine: bool) -> None:
        """Ends a clash and keeps only the version that is chosen."""
        self.problems.pop(draft, None)
        draft.settle(conflict.on_disk, conflict.paths, keep_mine)
        self._session.announce(draft)
        self.state_changed.emit()
        self.save_all()

    def record(self, draft: Draft, kind: VersionKind, label: str, then: Callable[[], object] = lambda: None) -> None:
        """Saves the skill and adds it to its history. If it cannot be added, the author is told instead of `then`."""

        def go_on(_: object) -> None:
            self.saved.emit(draft)
            then()

        def record() -> None:
            skill = replace(draft.skill, folder=draft.saved.folder)
            self.disk.run(lambda _: self._session.history.record(skill, kind, label), go_on)

        self.after_saving(record)

    def rescan(self) -> None:
        """Look for skills that other programs have added, changed, renamed or removed."""
        session, settings = self._session, self._session.settings
        if self._is_rescan_due:
            return
        self._is_rescan_due = True

        def start(_: None) -> None:
            self._is_rescan_due = False
            known = {draft: draft.saved for draft in session.drafts}

            def adopt(seen: tuple[Stamps, Workspace, set[Path]]) -> None:
                self._adopt_scan(*seen[1:], known, session.settings is settings)
                self._take_stamps(seen[0])

            # If it fails, the open skill's own save says what is wrong.
            self._scanner.run(partial(scan, [*known.values()]), adopt, ignore)

        def scan(known: list[Skill], progress: Task) -> tuple[Stamps, Workspace, set[Path]]:
            stamps = stamps_of(session.root, settings.folder)  # First, so that what comes meanwhile is seen next time.
            found, before = open_workspace(session.root, progress), {skill.folder: skill for skill in known}
            for skill in found.skills:
                if skill != before.pop(skill.folder, None):
                    hold_shown_files(skill, session.path)
            return stamps, found, set(filter(is_emptied, before))

        if self._scanner.busy:  # What that finds may be out of date already.
            self._scanner.run(ignore, start)
        else:
            start(None)

    def _adopt_scan(self, found: Workspace, gone: set[Path], known: dict[Draft, Skill], same_settings: bool) -> None:
        session = self._session
        on_disk = {skill.folder: skill for skill in found.skills}
        by_identity = {skill.identity: skill for skill in found.skills}
        self._known_as = {draft: skill for draft, skill in self._known_as.items() if draft in known}
        for draft in list(session.drafts):
            self._remember(draft)
            if draft not in session.drafts or known.get(draft) is not draft.saved or draft in self._saving:
                continue
            was = self._known_as.get(draft, draft.saved)
            if not (skill := on_disk.get(draft.saved.folder)) and (moved := by_identity.get(was.identity)):
                self._follow_rename(draft, moved)
            elif draft.unsaved or skill == draft.saved:
                continue
            elif skill:
                self._take_in(draft, skill)
            elif draft.saved.folder in gone:
                if draft is session.draft and not session.at_agent:
                    session.open_agent("overview")  # Anywhere else, whatever is being typed would go astray.
                    self.vanished.emit(skill_title(was))
                session.remove(draft)
        # These were renamed or deleted here while the scan went on.
        not_new = {*self._saving.values(), *(skill.folder for skill in known.values())}
        session.add([skill for skill in found.skills if skill.folder not in not_new], select=False)
        if same_settings:
            with suppress(StudioError):  # A target that this release does not know.
                session.adopt_settings(found.settings)

    def _take_in(self, draft: Draft, skill: Skill) -> None:
        draft.adopt(draft.saved, SaveResult(skill, frozenset(changed_paths(draft.saved, skill))))
        self._session.announce(draft)

    def _follow_rename(self, draft: Draft, moved: Skill) -> None:
        """The skill stays open, and edits that could not be saved go to its new folder."""
        session = self._session
        if twin := session.draft_in(moved.folder):  # The new folder came before the old one went.
            if twin.unsaved or twin in self._saving:
                return
            if twin is session.draft:
                session.open(draft)
            session.remove(twin)
        if draft.unsaved:
            draft.saved, draft.skill = draft.saved.lying_in(moved.folder), draft.skill.lying_in(moved.folder)
            session.announce(draft)
            self.save_all()
        else:
            self._take_in(draft, moved)
        session.listed.emit()
