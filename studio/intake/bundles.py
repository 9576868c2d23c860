"""Skills that someone brings: a folder, a lone SKILL.md, an archive, a Toolkit project or an app package."""

import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from studio.documents.archives import read_archive
from studio.errors import StudioError, explained
from studio.intake.inheriting import handed_over, held_back
from studio.intake.notes import Note, left_out
from studio.intake.unpacked import lone_skill, skills_among
from studio.progress import Progress, silently
from studio.skill.edits import with_field
from studio.skill.header import Flaw
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import derive_name, free_name
from studio.skill.reading import LARGEST_SKILL_FILE, main_file_among
from studio.skill.saving import create_skill, forget_skill
from studio.skill.workspace import find_skill_folders, is_skill_folder, read_skills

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
