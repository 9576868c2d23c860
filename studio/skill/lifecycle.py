"""New, duplicated and renamed skills, as values that are ready to be saved."""

from dataclasses import replace
from pathlib import Path

from studio.errors import StudioError
from studio.skill.edits import new_header, with_field
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import LONGEST_NAME, derive_name, free_name
from studio.store.files import is_taken


def name_from(typed: str) -> str:
    name = derive_name(typed)
    if not name:
        raise StudioError("A name needs at least one letter from a to z, or a digit.")
    return name


def new_skill(parent: Path, typed_name: str, description: str = "", body: str = "") -> Skill:
    name = free_name(parent, name_from(typed_name))
    return Skill(parent / name, new_header(name, description) + body)


def duplicated(skill: Skill) -> Skill:
    if skill.unreadable:
        raise StudioError(skill.unreadable)
    stem = (derive_name(skill.name) or "skill")[: LONGEST_NAME - len("-copy")].rstrip("-")
    name = free_name(skill.folder.parent, f"{stem}-copy")
    text = with_field(skill.text, "name", name) if skill.header.editable else skill.text
    return replace(skill, folder=skill.folder.with_name(name), text=text, main_file=SKILL_FILE, identity="")


def renamed(skill: Skill, typed_name: str) -> Skill:
    """A skill with its name and its folder changed together."""
    name = name_from(typed_name)
    folder = skill.folder.with_name(name)
    if is_taken(folder, by_other_than=skill.folder):
        raise StudioError(f"There is already a skill or folder called {name}. Choose another name.")
    return replace(skill, folder=folder, text=with_field(skill.text, "name", name))


def with_name_of(current: Skill, earlier: Skill) -> Skill:
    """An earlier version under the current name, which has to stay that of the folder."""
    if earlier.header.editable and current.name == current.folder.name != earlier.name:
        return earlier.with_text(with_field(earlier.text, "name", current.name))
    return earlier
