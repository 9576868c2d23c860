"""Brings edits that could not be saved into a skill that others may have worked on since."""

from studio.skill.changes import changed_paths, rebased
from studio.skill.joining import can_be_joined, joined
from studio.skill.model import Skill


def with_edits_of(edited: Skill, base: Skill, current: Skill) -> Skill:
    """`current` with what `edited` changed in `base`. Where both changed the same words, `edited` wins."""
    skill, sides = rebased(edited, base, current), (base, edited, current)
    for path in changed_paths(base, edited) & changed_paths(base, current):
        if can_be_joined(path) and all(texts := [side.text_of(path) or "" for side in sides]):
            skill = skill.with_text_of(path, joined(path, *texts).text(lambda _: False))
    return skill
