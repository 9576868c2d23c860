"""Fingerprints of a skill's files, by which the history and the records of tests know their content."""

import hashlib
from functools import lru_cache

from studio.skill.model import SKILL_FILE, Skill, SkillFile

LARGEST_KEPT_FILE = 50_000_000
NOT_KEPT = ""


@lru_cache(maxsize=30_000)
def _digest_on_disk(file: SkillFile) -> str:
    return hashlib.sha256(file.read()).hexdigest()


def digests_of(skill: Skill) -> dict[str, str]:
    """The SHA-256 of each of a skill's files by path, or `NOT_KEPT` for one too large for the history."""

    def digest(file: SkillFile) -> str:
        if file.size > LARGEST_KEPT_FILE:
            return NOT_KEPT
        return hashlib.sha256(file.source).hexdigest() if isinstance(file.source, bytes) else _digest_on_disk(file)

    return {file.path: digest(file) for file in all_files(skill)}


def all_files(skill: Skill) -> tuple[SkillFile, ...]:
    return (SkillFile.holding(SKILL_FILE, skill.text.encode(errors="replace")), *skill.files)


def text_digest(skill: Skill) -> str:
    """The digest of SKILL.md alone, for which no file is read."""
    return hashlib.sha256(all_files(skill)[0].read()).hexdigest()
