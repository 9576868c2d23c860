"""What people call a skill and its files, as opposed to their names on disk."""

from pathlib import PurePosixPath

from studio.documents.markdown.pieces import pieces
from studio.documents.markdown.tree import plain_words
from studio.skill.model import Skill

_OPENING = 400


def skill_title(skill: Skill) -> str:
    """The top-level heading that the instructions open with, or else the skill's name in words."""
    first_line = skill.body[:_OPENING].lstrip("\n").partition("\n")[0]
    headings = [heading for piece in pieces(first_line) for heading in piece.structure.headings]
    return next((plain_words(title) for _, level, title in headings if level == 1), "") or in_words(skill.name)


def file_title(path: str) -> str:
    """A text or a table by its name in words, and any other file by its name."""
    file = PurePosixPath(path)
    kind = {".md": "", ".csv": " · table"}.get(file.suffix.lower())
    return file.name if kind is None else in_words(file.stem) + kind


def in_words(name: str) -> str:
    """`annual-leave` as `Annual leave`."""
    words = " ".join(name.replace("-", " ").replace("_", " ").split()) or name
    return words[:1].upper() + words[1:]
