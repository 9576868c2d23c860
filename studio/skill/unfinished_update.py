"""A note of what a skill's files said before an update that moves text between them, kept until all are written.

If the update is cut short, the next one starts from there. A half-moved passage would pass for the author's edit.
"""

import hashlib
import json
from contextlib import suppress

from studio.skill.changes import changed_paths
from studio.skill.digests import lines_of
from studio.skill.export_record import is_inner_path
from studio.skill.model import Skill

UNFINISHED_FILE = ".skill-studio-source-unfinished.json"  # Named as a copy of the source record, so erasing finds it.
SPARE_SUFFIX = ".orig"
MERGED_TYPES = (".md", ".csv")


def note_of(before: Skill, after: Skill) -> bytes | None:
    """None if no line goes from one file to another."""
    start = before_unfinished_update(before)
    paths = sorted(path for path in changed_paths(start, after) if path.endswith(MERGED_TYPES))
    pairs = [(lines_of(start.text_of(path) or ""), lines_of(after.text_of(path) or "")) for path in paths]
    leaving = set[str]().union(*(old - new for old, new in pairs))
    if not any(leaving & (new - old) for old, new in pairs):
        return None
    files = {path: {"before": start.text_of(path), "after": _digest(after.text_of(path))} for path in paths}
    return json.dumps({"format": 1, "files": files}, indent=2).encode()


def before_unfinished_update(skill: Skill) -> Skill:
    """The skill without what such an update has written. A file that has been edited since stays as it is."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        for path, entry in json.loads(skill.text_of(UNFINISHED_FILE) or "")["files"].items():
            if entry["before"] is not None and is_inner_path(path) and _digest(skill.text_of(path)) == entry["after"]:
                skill = skill.with_text_of(path, entry["before"])
            if skill.text_of(path + SPARE_SUFFIX) == skill.text_of(path) is not None:
                skill = skill.with_files({path + SPARE_SUFFIX: None})
        return skill.with_files({UNFINISHED_FILE: None})
    return skill


def without_stale_notes(skill: Skill) -> Skill:
    """The skill without the earlier text of files that have been edited since, which nothing would use."""
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        note = json.loads(skill.text_of(UNFINISHED_FILE) or "")
        files = {path: e for path, e in note["files"].items() if _digest(skill.text_of(path)) == e["after"]}
        if files != note["files"]:
            return skill.with_files({UNFINISHED_FILE: json.dumps(note | {"files": files}, indent=2).encode()})
    return skill


def _digest(text: str | None) -> str:
    return "" if text is None else hashlib.sha256(text.encode(errors="replace")).hexdigest()
