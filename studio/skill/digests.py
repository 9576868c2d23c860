"""Fingerprints of a skill's files, by which the history and the records of tests know their content."""

from studio.skill.model import SKILL_FILE, Skill, SkillFile

LARGEST_KEPT_FILE = 50_000_000
NOT_KEPT = ""


def digests_of(skill: Skill) -> dict[str, str]:
    """The SHA-256 of each of a skill's files by path, or `NOT_KEPT` for one too large for the history."""
    return {file.path: NOT_KEPT if file.size > LARGEST_KEPT_FILE else file.digest for file in all_files(skill)}


def all_files(skill: Skill) -> tuple[SkillFile, ...]:
    return (SkillFile.holding(SKILL_FILE, skill.text.encode(errors="replace")), *skill.files)


def text_digest(skill: Skill) -> str:
    """The digest of SKILL.md alone, for which no file is read."""
    return all_files(skill)[0].digest


def lines_of(text: str) -> frozenset[str]:
    return frozenset(filter(None, map(str.strip, text.splitlines())))


def are_alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two texts have most of their lines in common, and so pass for editions of one."""
    return len(one & other) * 2 > max(len(one), len(other))
