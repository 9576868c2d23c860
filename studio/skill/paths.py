"""What a path inside a skill is for, and how to find one that is free."""

import posixpath
import re
from collections.abc import Container, Iterable

from studio.skill.model import Skill

TESTS_FOLDER = "evals"
_OWN_RECORD = re.compile(r"\.skill-studio-|skill-studio-left-out", re.IGNORECASE)


def is_content(path: str) -> bool:
    """Whether a file is the author's material, and not a test or one of the app's own records."""
    return not (path.lower().startswith(f"{TESTS_FOLDER}/") or is_own_record(path))


def is_own_record(path: str) -> bool:
    """Whether a file is one that the app keeps for itself, such as the source record, or a “Copy of” one."""
    return bool(_OWN_RECORD.search(posixpath.basename(path)))


def free_path(skill: Skill, path: str, promised: Iterable[str] = ()) -> str:
    return path_apart_from({other.lower() for other in (*skill.files_by_path, *promised)}, path)


def with_new_file(skill: Skill, path: str, data: bytes) -> tuple[Skill, str]:
    """The skill with a new file, and its path. No file is replaced, and the same file twice is kept once."""
    if path in skill.files_by_path and skill.files_by_path[path].read() == data:
        return skill, path
    path = free_path(skill, path)
    return skill.with_files({path: data}), path


def path_apart_from(taken: Container[str], path: str) -> str:
    """`path`, numbered if need be so that it is not in `taken`, which is in lower case."""
    stem, suffix = posixpath.splitext(path)
    number = 1
    while path.lower() in taken:
        number += 1
        path = f"{stem}-{number}{suffix}"
    return path
