"""Skills that someone brings: a folder, a lone SKILL.md, an archive, a Toolkit project or an app package."""

import posixpath
import re
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from studio.documents.archives import read_archive
from studio.errors import StudioError, explained
from studio.importer.inherited_choices import choices_in, handed_over, held_back, inherited, nearest_choices
from studio.importer.notes import Note, left_out
from studio.progress import Progress, silently
from studio.skill.edits import with_field
from studio.skill.export_record import EXPORT_RECORD, export_record_from
from studio.skill.header import Flaw
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import WINDOWS_DEVICES, derive_name, free_name
from studio.skill.reader import LARGEST_SKILL_FILE, litter_reason, main_file_among, main_text
from studio.skill.saving import create_skill, forget_skill
from studio.skill.source_record import ORIGIN_FILE
from studio.skill.workspace import find_skill_folders, is_skill_folder, read_skills

DEEPEST_PATH = 50
_NOT_ON_WINDOWS = re.compile(r'[<>:"|?*\\\x00-\x1f\ud800-\udfff]|[. ]$')

Files = Mapping[str, bytes]


def skills_among(files: Files, name: str) -> tuple[list[Skill], list[Note]]:
    """`name` is that of the archive which held them."""
    if deep := next((path for path in files if path.count("/") > DEEPEST_PATH), None):
        raise StudioError(f"{name} has folders more than {DEEPEST_PATH} deep, which is the limit: {deep[:40]}…")
    wanted, notes = _without_litter(files)
    groups, strays = _by_skill(wanted)
    exports = _earlier_exports(files, groups)
    notes += [left_out(folder, "An earlier export") for folder in sorted(exports)]
    if exports:
        groups, _ = _by_skill({path: wanted[path] for path in wanted if exports.isdisjoint(_folders_above(path))})
    skills, workspaces = [], choices_in(files, name)
    for folder, inside in groups.items():
        title = posixpath.basename(folder) or name.partition(".")[0]
        try:
            skill, paths = _skill_from(inside, title)
        except StudioError as error:
            notes.append(Note("unreadable", f"Left out {title}: {error}"))
            continue
        skills.append(inherited(skill, nearest_choices(workspaces, _folders_above(f"{folder}/")), paths))
        notes += [left_out(path, "Skill Studio’s own file") for path in inside if _is_stray_record(path)]
        notes += [
            Note("renamed", f"{old} is now {new}, because Windows cannot store it under its own name.")
            for old, new in paths.items()
            if old != new
        ]
    if skills:
        notes += [left_out(path, "It is not inside a skill’s folder") for path in strays]
    return skills, notes


def _skill_from(inside: Files, title: str) -> tuple[Skill, dict[str, str]]:
    """Also the path that each file now has."""
    main_file = main_file_among([path for path in inside if "/" not in path]) or SKILL_FILE
    skill = lone_skill(inside[main_file], derive_name(title) or "skill")
    paths = _storable_paths(path for path in inside if path != main_file and not _is_stray_record(path))
    return skill.with_files({new: inside[old] for old, new in paths.items()}), paths


def _is_stray_record(path: str) -> bool:
    return path != ORIGIN_FILE and posixpath.basename(path).lower() == ORIGIN_FILE


def _without_litter(files: Files) -> tuple[dict[str, bytes], list[Note]]:
    wanted, litter = {}, {}
    for path, data in files.items():
        parts = path.split("/")
        for depth, part in enumerate(parts, 1):
            if reason := litter_reason(part):
                litter["/".join(parts[:depth])] = reason
                break
        else:
            wanted[path] = data
    return wanted, [left_out(path, reason) for path, reason in litter.items()]


def _earlier_exports(files: Files, skill_folders: Collection[str]) -> set[str]:
    """An export inside a skill, and the exported copies of skills unless the archive holds no others."""
    inside: set[str] = set()
    copies: set[str] = set()
    for path, data in files.items():
        folder, name = posixpath.split(path)
        if name == EXPORT_RECORD and folder not in skill_folders:
            if any(above in skill_folders for above in _folders_above(path)):
                inside.add(folder)
            else:
                copies.update(posixpath.join(folder, copy) for copy in export_record_from(data).folders)
    return inside if copies.issuperset(skill_folders) else inside | copies.intersection(skill_folders)


def _by_skill(files: Files) -> tuple[dict[str, dict[str, bytes]], list[str]]:
    """Each file goes to the outermost skill above it, as on disk. Also the topmost paths that are in no skill."""
    homes = {folder for folder, name in map(posixpath.split, files) if main_file_among([name])}
    ways_to_skills = {above for home in homes for above in _folders_above(f"{home}/")}
    groups: dict[str, dict[str, bytes]] = {}
    strays = set()
    for path in sorted(files):
        above = _folders_above(path)
        if (home := next((folder for folder in above if folder in homes), None)) is None:
            strays.add(next((folder for folder in above if folder not in ways_to_skills), path))
        else:
            groups.setdefault(home, {})[path[len(home) :].lstrip("/")] = files[path]
    return groups, sorted(strays)


def _folders_above(path: str) -> list[str]:
    return ["", *(path[: slash.start()] for slash in re.finditer("/", path))]


def lone_skill(data: bytes, folder: str) -> Skill:
    return Skill(Path(folder), main_text(SKILL_FILE, data))


def _storable_paths(paths: Iterable[str]) -> dict[str, str]:
    """A path for each file that any disk can store, and that no other file or folder has on a case-blind one."""
    safe = {path: "/".join(map(_storable_name, path.split("/"))) for path in paths}
    taken = {SKILL_FILE.lower(), *(folder.lower() for path in safe.values() for folder in _folders_above(path))}
    numbers: dict[str, int] = {}
    for old in sorted(safe, key=lambda path: safe[path] != path):
        stem, suffix = posixpath.splitext(safe[old])
        while safe[old].lower() in taken:
            numbers[stem.lower()] = number = numbers.get(stem.lower(), 1) + 1
            safe[old] = f"{stem}-{number}{suffix}"
        taken.add(safe[old].lower())
    return safe


def _storable_name(name: str) -> str:
    name = _NOT_ON_WINDOWS.sub("_", name) or "_"
    return f"_{name}" if WINDOWS_DEVICES.fullmatch(name.partition(".")[0]) else name


ARCHIVE_SUFFIXES = (".zip", ".skill", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")

_A_SKILL_IS = f"A skill is a folder with a {SKILL_FILE} in it."


@dataclass(frozen=True)
class Bundle:
    skills: tuple[Skill, ...]
    """Until they are imported, only the last part of each one's `folder` means anything."""
    notes: tuple[Note, ...] = ()


def is_bundle(path: Path) -> bool:
    return path.is_dir() or path.name.lower().endswith(ARCHIVE_SUFFIXES) or _is_main_file(path)


def _is_main_file(path: Path) -> bool:
    """A browser saves a second download as `SKILL (1).md`."""
    return main_file_among([re.sub(r" ?\(\d+\)", "", path.name)]) is not None


def read_bundle(path: Path, progress: Progress = silently) -> Bundle:
    if not path.exists():
        raise StudioError(f"{path} does not exist.")
    path = path.resolve() if path.is_dir() else path.absolute()
    if path.is_dir():
        return _read_folder(path, progress)
    if _is_main_file(path):
        return _read_main_file(path, progress)
    unpacked = read_archive(path, progress)
    skills, notes = skills_among(unpacked.files, path.name)
    return _checked(skills, [*(Note("left-out", note) for note in unpacked.notes), *notes], path.name)


def _read_folder(root: Path, progress: Progress) -> Bundle:
    skills, notes = [], []
    for _, skill in read_skills(root, find_skill_folders(root, progress)):
        progress(f"Reading {skill.name}", 0, 0)
        if skill.unreadable:
            notes.append(Note("unreadable", f"Left out {skill.folder.name}: {skill.unreadable}"))
            continue
        notes += [left_out(f"{skill.folder.name}/{item.path}", item.reason) for item in skill.ignored]
        skills.append(replace(skill, ignored=()))
    return _checked(skills, notes, root.name)


def _read_main_file(path: Path, progress: Progress) -> Bundle:
    """Its neighbours come too only if the folder bears the skill's name: the folder may be Downloads."""
    with explained(f"read {path.name}"), path.open("rb") as file:
        alone = lone_skill(file.read(LARGEST_SKILL_FILE + 1), "skill")
    if derive_name(alone.name) == derive_name(path.parent.name) and main_file_among([path.name]):
        return _read_folder(path.parent, progress)
    return Bundle((alone,))


def bundle_of(files: Mapping[str, bytes], name: str) -> Bundle:
    """The skills among `files`. `name` is that of the archive which held them."""
    return _checked(*skills_among(files, name), name)


def _checked(skills: Sequence[Skill], notes: Sequence[Note], name: str) -> Bundle:
    if skills:
        skills = [handed_over(skill, is_alone=len(skills) == 1) for skill in skills]
        return Bundle(tuple(skills), (*(note for skill in skills for note in held_back(skill)), *notes))
    if unreadable := next((note for note in notes if note.kind == "unreadable"), None):
        raise StudioError(f"No skill in {name} could be opened. {unreadable.message}")
    raise StudioError(" ".join([f"There is no skill in {name}.", _A_SKILL_IS, *(note.message for note in notes[:3])]))


def import_skills(skills: Sequence[Skill], into: Path, progress: Progress = silently) -> list[Skill]:
    """Write all of them or none, in order. A name that is taken gets a number: `leave-2`."""
    written: list[Skill] = []
    into = into.expanduser().resolve()
    try:
        with explained(f"import into {into}"):
            if is_skill_folder(into):
                raise StudioError(f"{into.name} is itself a skill, and cannot hold another. Choose the folder above.")
            for skill in skills:
                progress(f"Importing {skill.name}", len(written), len(skills))
                written.append(create_skill(_placed(skill, into), into))
    except BaseException:
        for skill in written:
            shutil.rmtree(skill.folder, ignore_errors=True)
            with suppress(StudioError):
                forget_skill(skill, into)
        raise
    return written


def _placed(skill: Skill, into: Path) -> Skill:
    name = free_name(into, derive_name(skill.name) or derive_name(skill.folder.name) or "skill")
    text = skill.text
    if skill.header.value("name") != name and Flaw.MISSING not in skill.header.flaws:
        with suppress(StudioError):  # A header that the form cannot edit comes in whole, and the checks report it.
            text = with_field(text, "name", name)
    return replace(skill, folder=into / name, text=text, main_file=SKILL_FILE)
