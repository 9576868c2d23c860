"""A folder of skills that go to one agent. Opening one writes nothing."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from studio.errors import StudioError
from studio.progress import Progress, silently
from studio.skill.export_record import EXPORT_RECORD, read_export_record
from studio.skill.model import SKILL_FILE, Doubt, DoubtKind, Skill
from studio.skill.reader import (
    LEDGER_FOLDER,
    WORKSPACE_FILE,
    is_link,
    litter_reason,
    main_file_among,
    read_skill,
    recall_encodings,
)
from studio.skill.record import RECORD_FILE, read_record
from studio.skill.settings import Settings, read_settings, settings_folder
from studio.store.folders import is_personal_folder

MOST_FOLDERS = 100_000


@dataclass(frozen=True)
class Workspace:
    root: Path
    settings: Settings
    skills: tuple[Skill, ...]

    @property
    def title(self) -> str:
        return self.settings.agent.name or self.settings.folder.name

    @property
    def ticked(self) -> tuple[Skill, ...]:
        """What an unticked skill has left under a former name takes that doubt along, or it would ship unasked."""
        behind = {
            doubt.file: replace(doubt, within=(skill.folder.name,), choices=skill.choices)
            for skill in self.skills
            for doubt in skill.doubts
            if doubt.kind is DoubtKind.LEFT_BEHIND and not skill.choices.ticked
        }
        ticked = (skill for skill in self.skills if skill.choices.ticked)
        return tuple(replace(s, doubts=(*s.doubts, behind[s.folder])) if s.folder in behind else s for s in ticked)

    @property
    def home_for_new_skills(self) -> Path:
        """The root, or its parent if a single skill was opened: one skill cannot live inside another."""
        return self.root.parent if is_skill_folder(self.root) or not self.root.exists() else self.root


def is_skill_folder(folder: Path) -> bool:
    """Whether `folder` is a skill. A SKILL.md that lies loose in Downloads does not make Downloads one."""
    return folder.is_dir() and not is_personal_folder(folder) and main_file_among(os.listdir(folder)) is not None


def is_emptied(folder: Path) -> bool:
    """Whether a skill's folder has gone, or has only litter left. A sync client may be slow to remove it."""
    try:
        return all(map(litter_reason, os.listdir(folder)))
    except OSError as error:
        return isinstance(error, FileNotFoundError)


def root_of(path: Path) -> Path:
    """The folder to open for a path that the author named: a folder, or a skill's SKILL.md."""
    if not path.exists():
        raise StudioError(f"{path} does not exist.")
    if path.is_dir():
        return path.resolve()
    if main_file_among([path.name]):
        if is_personal_folder(folder := path.parent.resolve()):
            raise StudioError(
                f"{path.name} lies loose in {folder.name}. Import it, which gives it a folder of its own."
            )
        return folder
    raise StudioError(f"{path.name} is not a skill. A skill is a folder with a {SKILL_FILE} in it.")


def find_skill_folders(root: Path, progress: Progress = silently) -> list[Path]:
    """The skills under `root`, at any depth. Exported copies count only in an export that holds nothing else."""
    found: list[Path] = []
    exported: set[Path] = set()
    waiting, seen = [root], 0
    while waiting:
        folder = waiting.pop()
        progress("Looking for skills", len(found), 0)
        if (seen := seen + 1) > MOST_FOLDERS:
            raise StudioError(
                f"{root} holds more than {MOST_FOLDERS:,} folders, which is the limit. Open a smaller one."
            )
        try:
            entries = list(os.scandir(folder))
        except OSError:
            found.append(folder)  # Listed as a skill that cannot be read, rather than passed over in silence.
            continue
        names = [entry.name for entry in entries if not entry.is_dir()]
        if main_file_among(names) and not is_personal_folder(folder):
            found.append(folder)
            continue
        if EXPORT_RECORD in names:
            exported.update(folder / path for path in read_export_record(folder).folders)
        for entry in (entry for entry in entries if entry.is_dir() and not litter_reason(entry.name)):
            if not is_link(entry):
                waiting.append(Path(entry))
            elif not (linked := Path(entry)).resolve().is_relative_to(root) and (linked / SKILL_FILE).exists():
                found.append(linked)  # To be reported, not read.
    originals = [folder for folder in found if folder not in exported]
    return sorted(originals or (found if (root / EXPORT_RECORD).exists() else []), key=lambda f: (f.name.lower(), f))


def settings_of(root: Path, folders: Sequence[Path]) -> Iterator[tuple[Path, Settings]]:
    """Each skill's folder with the settings of the workspace file nearest to it."""
    settings_in, home_of = cache(read_settings), cache(settings_folder)
    for folder in folders:
        alone = folder == root or os.path.isfile(os.path.join(folder, WORKSPACE_FILE))
        yield folder, settings_in(home_of(folder if alone else folder.parent, root))  # Neighbours share the search.


def read_skills(root: Path, folders: Sequence[Path], progress: Progress = silently) -> list[tuple[Settings, Skill]]:
    """Each skill with its settings. No two have one identity."""
    found: list[tuple[Settings, Skill]] = []
    recall_encodings(folders)
    for folder, settings in settings_of(root, folders):
        progress("Reading skills", len(found), len(folders))
        found.append((settings, read_under(settings, folder)))
    copies = _copies_among([skill for _, skill in found])
    return [(settings, skill.as_copy() if skill.folder in copies else skill) for settings, skill in found]


def read_under(settings: Settings, folder: Path) -> Skill:
    """Reads a skill, with what its workspace file chooses and leaves in doubt."""
    skill = read_skill(folder, settings.choices_for(folder))
    doubts = tuple(settings.doubts_about(skill))
    return replace(skill, doubts=skill.doubts + doubts) if doubts else skill


def _copies_among(skills: Sequence[Skill]) -> set[Path]:
    """The folders of skills that have another's identity. The original has its recorded name, or the oldest record."""

    def claim(skill: Skill) -> tuple[bool, bool, int, int]:
        record = skill.folder / RECORD_FILE
        made = record.stat().st_ctime_ns if record.exists() else 0
        is_renamed = read_record(skill.folder).folder != skill.folder.name
        return skill.identity_is_provisional, is_renamed, made, len(skill.folder.parts)  # A copy may keep the time.

    by_identity: dict[str, list[Skill]] = {}
    for skill in skills:
        by_identity.setdefault(skill.identity, []).append(skill)
    return {copy.folder for alike in by_identity.values() if alike[1:] for copy in sorted(alike, key=claim)[1:]}


def read_again(skill: Skill, settings_in: Callable[[Path], Settings] = read_settings) -> Skill:
    """A skill as it is on disk now, choices included."""
    home = settings_folder(skill.folder, skill.folder)
    try:
        now = read_under(settings_in(home), skill.folder)
    except StudioError as error:  # The text must still be saved, but nothing may ship.
        now = read_skill(skill.folder, skill.choices)
        now = replace(now, doubts=(*now.doubts, Doubt(DoubtKind.UNREADABLE, home / WORKSPACE_FILE, str(error))))
    if now.identity_is_provisional:  # Its record may have been lost, and the next save puts it back.
        return replace(now, identity=skill.identity)
    return now.as_copy() if now.as_copy().identity == skill.identity else now


def open_workspace(path: Path, progress: Progress = silently) -> Workspace:
    root = root_of(path)
    found = read_skills(root, find_skill_folders(root, progress), progress)
    return Workspace(root, read_settings(settings_folder(root, root)), tuple(skill for _, skill in found))


def open_paths(paths: Sequence[Path]) -> list[Workspace]:
    """The skills under `paths`: one workspace for each workspace file or ledger, and one for all that have none."""
    groups: dict[Path | None, tuple[Settings, dict[Path, Skill]]] = {}
    for path in paths:
        root = root_of(path)
        folders = find_skill_folders(root)
        if not folders:
            raise StudioError(f"There is no skill in {path}. A skill is a folder with a {SKILL_FILE} in it.")
        for settings, skill in read_skills(root, folders):
            if skill.folder == root:  # Named by itself, so it is wanted whether ticked or not.
                skill = replace(skill, choices=replace(skill.choices, ticked=True))
            key: Path | None = settings.folder
            if settings == Settings(settings.folder):
                between = (place for place in skill.folder.parents if place.is_relative_to(settings.folder))
                key = next((place for place in between if os.path.isdir(place / LEDGER_FOLDER)), None)
                settings = Settings(key) if key else settings
            groups.setdefault(key, (settings, {}))[1][skill.folder] = skill
    return [Workspace(settings.folder, settings, tuple(skills.values())) for settings, skills in groups.values()]


def with_choices_on_disk(skill: Skill, settings_in: Callable[[Path], Settings] = read_settings) -> Skill:
    """A skill as it is in memory, but holding back all that someone has held back on disk since it was read."""
    now = read_again(skill, settings_in)
    return replace(skill, choices=skill.choices.joined(now.choices.held_back), doubts=now.doubts)


def with_outside_changes(workspace: Workspace, unsaved: Collection[Path]) -> Workspace:
    """The workspace read again from disk. A skill whose folder is in `unsaved` takes only what is held back there."""
    settings_in = cache(read_settings)
    skills = [(with_choices_on_disk if s.folder in unsaved else read_again)(s, settings_in) for s in workspace.skills]
    known, identities = {skill.folder for skill in skills}, {skill.identity for skill in skills}
    if workspace.root.exists():
        new = read_skills(workspace.root, [each for each in find_skill_folders(workspace.root) if each not in known])
        skills += (skill for _, skill in new if skill.identity not in identities)  # Others are being renamed.
    return Workspace(workspace.root, settings_in(workspace.settings.folder), tuple(skills))
