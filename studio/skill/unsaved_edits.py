"""Brings edits that could not be saved into a skill that others may have worked on since."""

from studio.documents.merge import merge, resolved
from studio.skill.changes import changed_paths, rebased
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.unfinished_update import MERGED_TYPES


def with_edits_of(edited: Skill, base: Skill, current: Skill) -> Skill:
    """`current` with what `edited` changed in `base`. Where both changed the same words, `edited` wins."""
    skill, sides = rebased(edited, base, current), (base, edited, current)
    for path in changed_paths(base, edited) & changed_paths(base, current):
        if path == SKILL_FILE:
            old, own, theirs = (side.text[: side.body_start] for side in sides)
            skill = skill.with_text((theirs if own == old else own) + _merged(path, *(side.body for side in sides)))
        elif path.lower().endswith(MERGED_TYPES) and all(texts := [side.text_of(path) or "" for side in sides]):
            skill = skill.with_text_of(path, _merged(path, *texts))
    return skill


def _merged(path: str, base: str, mine: str, theirs: str) -> str:
    pieces = merge({path: base}, {path: mine}, {path: theirs}).files.get(path, [mine])
    return resolved(pieces, lambda clash: clash.mine)
