"""Finds the skills among the files of an archive, by the same rules as in a folder on disk."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from studio.errors import StudioError
from studio.intake.inheriting import choices_in, inherited, nearest_choices
from studio.intake.notes import Note, left_out
from studio.skill.exported import EXPORT_RECORD, export_record_from
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import WINDOWS_DEVICES, derive_name
from studio.skill.origin import ORIGIN_FILE
from studio.skill.reading import litter_reason, main_file_among, main_text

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
