"""Reads the JSON files in a skill's tests folder, for `cases` and `questions`. An unreadable one is never written."""

import json
from collections import Counter
from typing import Any

from studio.errors import StudioError
from studio.skill.conflicts import is_named_as_copy
from studio.skill.model import Skill
from studio.skill.paths import TESTS_FOLDER
from studio.wording import file_size

MOST_TESTS = 2000
_LARGEST_FILE = 5_000_000


class UnreadableTestsError(StudioError):
    def __init__(self, skill: Skill, path: str, cause: str) -> None:
        self.path = path_as_spelled(skill, path)
        super().__init__(f"The tests in {skill.folder.name}/{self.path} cannot be read: {cause}. Correct that file.")


def path_as_spelled(skill: Skill, path: str) -> str:
    if path in skill.files_by_path:
        return path
    return next((other for other in skill.files_by_path if other.lower() == path.lower()), path)


def copies_of(skill: Skill, path: str) -> list[str]:
    """The second versions that a sync client has left of a file. Their tests count, and the next change joins them."""
    return [other for other in skill.files_by_path if other.startswith(TESTS_FOLDER) and is_named_as_copy(other, path)]


def with_tests(skill: Skill, path: str, text: str) -> Skill:
    return skill.with_text_of(path_as_spelled(skill, path), text).with_files(dict.fromkeys(copies_of(skill, path)))


def read_json(skill: Skill, path: str) -> Any:
    """The JSON in one of a skill's files, or None if that is missing or blank."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(entries := dict(pairs)) < len(pairs):
            repeated = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise UnreadableTestsError(skill, path, f"one entry has “{repeated}” twice")
        return entries

    if not (file := skill.files_by_path.get(path_as_spelled(skill, path))) or not file.size:
        return None
    if file.size > _LARGEST_FILE:
        raise UnreadableTestsError(skill, path, f"it is over the limit of {file_size(_LARGEST_FILE)}")
    if (text := file.read_text()) is None:
        raise UnreadableTestsError(skill, path, "it is not text")
    try:
        return json.loads(text, object_pairs_hook=without_repeats) if text.strip() else None
    except json.JSONDecodeError as error:
        cause = f"look for a stray or missing comma, bracket or straight quote near line {error.lineno}"
        raise UnreadableTestsError(skill, path, cause) from error
    except (RecursionError, ValueError) as error:
        raise UnreadableTestsError(skill, path, "it is nested too deeply, or has an endless number") from error


def entries_of(skill: Skill, path: str, listed: Any, text_key: str) -> list[dict[str, Any]]:
    """The tests in a list, each of which has some text under `text_key`."""
    if not isinstance(listed, list):
        raise UnreadableTestsError(skill, path, "it does not hold a list of tests")
    if len(listed) > MOST_TESTS:
        raise UnreadableTestsError(skill, path, f"it has more than {MOST_TESTS:,} tests, which is the limit")
    for number, entry in enumerate(listed, 1):
        if not isinstance(entry, dict) or not isinstance(entry.get(text_key), str) or not entry[text_key].strip():
            raise UnreadableTestsError(skill, path, f"test {number} has no “{text_key}”")
    return listed


def refuse_too_many(count: int) -> None:
    if count > MOST_TESTS:
        raise StudioError(f"That would make {count:,} tests, and the limit for a skill is {MOST_TESTS:,}.")


def folded(text: str) -> str:
    """Text in a form for comparing, whatever its case and spacing."""
    return " ".join(text.casefold().split())
