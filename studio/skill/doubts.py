"""Settles a doubt about the author's choices, by changing the workspace file or the record that raised it."""

import difflib
import os
import posixpath
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

import yaml

from studio.documents.text import decode, encode_like
from studio.errors import StudioError, explained
from studio.skill.changes import content_of
from studio.skill.conflicts import sides_of
from studio.skill.model import SKILL_FILE, Choices, Doubt, DoubtKind, Skill
from studio.skill.paths import is_own_record
from studio.skill.reader import WORKSPACE_FILE, files_left_in
from studio.skill.record import RECORD_KEYS, is_record, read_record, record_from
from studio.skill.saving import save_skill
from studio.skill.settings import Settings, joined_choices, known_keys, settings_from, update_settings, with_settings
from studio.skill.stored_yaml import DAMAGE, read_stored, with_value
from studio.skill.workspace import open_workspace, read_again
from studio.store.files import write_file
from studio.wording import listed


def would_ship(doubt: Doubt, skill: Skill) -> list[str]:
    """The files that a skill would ship, and that were left out of the lost one."""
    return sorted((doubt.choices.left_out - skill.choices.left_out) & skill.files_by_path.keys())


def give_lost_choices(doubt: Doubt, skill_folder: Path) -> None:
    def give(settings: Settings) -> Settings:
        own = settings.skills.get(settings.key_of(skill_folder), Choices())
        return _without(doubt.subject, settings).with_choices(skill_folder, own.joined(doubt.choices))

    update_settings(doubt.file.parent, give)


def forget_lost_choices(doubt: Doubt, asked_in: Path) -> None:
    """`asked_in` is the skill in which the author said so. Another that has the left-out files must be asked too."""
    heirs = [skill for skill in open_workspace(doubt.file.parent).skills if would_ship(doubt, skill)]
    if heirs and asked_in not in [skill.folder for skill in heirs]:
        paths = listed(would_ship(doubt, heirs[0]))
        raise StudioError(f"{heirs[0].name} has {paths}, so it may be that skill. Open it, and settle this there.")
    update_settings(doubt.file.parent, lambda settings: _without(doubt.subject, settings))


def _without(key: str, settings: Settings) -> Settings:
    return replace(settings, skills={other: choices for other, choices in settings.skills.items() if other != key})


def set_aside(doubt: Doubt) -> None:
    """Keeps a damaged record under a name that is not read, and that never ships."""
    with explained(f"set {doubt.file.name} aside"):
        doubt.file.replace(doubt.file.with_name(".skill-studio-damaged.yaml"))


def key_meant_by(doubt: Doubt) -> str | None:
    known = RECORD_KEYS if is_record(doubt.file.name) else known_keys(doubt.within)
    return next(iter(difflib.get_close_matches(doubt.subject.lower(), known, 1)), None)


def correct_key(doubt: Doubt, meant: str | None) -> None:
    """Moves an unknown key's value to the key `meant`, or removes it."""
    text = _text_of(doubt.file)
    try:
        entries = yaml.load(text, yaml.BaseLoader)
        for key in doubt.within:
            entries = entries[key]
        value = entries[doubt.subject]
        if meant:
            there = entries.get(meant)
            if there and isinstance(value, str):
                raise ValueError(meant)
            value = there | value if isinstance(there, dict) else there + value if there else value
            text = with_value(text, (*doubt.within, meant), value)
        text = with_value(text, (*doubt.within, doubt.subject), None)
        if is_record(doubt.file.name):
            record_from(text.encode(), doubt.file)
        else:
            settings_from(text.encode(), doubt.file.parent)
    except (StudioError, *DAMAGE) as error:
        raise StudioError(f"It is not clear what was meant. Open {doubt.file} and correct it there.") from error
    _write(doubt.file, text)


def versions_of(doubt: Doubt) -> tuple[str, str]:
    """The text of the workspace file that is in use, and that of its rival."""
    main = doubt.file.with_name(WORKSPACE_FILE)
    sides = sides_of(_text_of(main) if main.exists() else "")
    return sides[0], _text_of(doubt.file) if doubt.kind is DoubtKind.CONFLICT_COPY else sides[-1]


def choose_version(doubt: Doubt, chosen: str, other: str, taken: Collection[str] = ()) -> None:
    """Makes `chosen` the workspace file, with all that `other` holds back, and its `taken` details of the agent.

    The target, the ID and the icon are not typed, so they are not compared. One that only `other` has is kept."""
    if sorted(versions_of(doubt)) != sorted((chosen, other)):
        raise StudioError("The settings have changed since they were compared. Compare them again.")
    folder = doubt.file.parent
    settings = settings_from(chosen.encode(), folder)
    with suppress(StudioError):  # The author has seen what a damaged one says.
        rival = settings_from(other.encode(), folder)
        skills = joined_choices(settings.skills, rival.skills)
        lacking = (key for key in ("id", "icon") if not getattr(settings.agent, key))
        agent = replace(settings.agent, **{key: getattr(rival.agent, key) for key in (*taken, *lacking)})
        number, target = max(settings.format, rival.format), settings.target or rival.target
        settings = replace(settings, target=target, agent=agent, skills=skills, format=number)
    _write(folder / WORKSPACE_FILE, with_settings(chosen, settings))
    if doubt.kind is DoubtKind.CONFLICT_COPY:
        with explained(f"remove {doubt.file.name}"):
            doubt.file.unlink()


def bring_in(old: Path, skill_folder: Path) -> None:
    """Moves what lies under a skill's former name into it. A file that both have becomes a second version, to join."""
    skill = read_again(Skill(skill_folder, ""))
    if Doubt(DoubtKind.LEFT_BEHIND, old, old.name) not in skill.doubts:
        return
    with explained(f"move the changes in {old.name}"):
        files, held_back = files_left_in(old), read_record(old).choices.held_back
        after = replace(skill, choices=skill.choices.joined(replace(held_back, ticked=True)))
        for file in files:
            if (data := file.read()) != content_of(skill, file.path):
                after = after.with_files({_free_as_copy(after, file.path): data})
        save_skill(skill, after, skill_folder)
        for file in files:
            if file.is_still_on_disk():
                (old / file.path).unlink()
        for name in filter(is_own_record, os.listdir(old)):
            (old / name).unlink()
    for emptied, _, _ in os.walk(old, topdown=False):
        with suppress(OSError):
            os.rmdir(emptied)


def _free_as_copy(skill: Skill, path: str) -> str:
    stem, suffix = posixpath.splitext(path)
    copies = (f"{stem} (conflicted copy {number}){suffix}" for number in count(1))
    return next(each for each in chain([path], copies) if each != SKILL_FILE and each not in skill.files_by_path)


def _text_of(path: Path) -> str:
    return decode(read_stored(path)) or ""


def _write(path: Path, text: str) -> None:
    with explained(f"save {path.name}"):
        write_file(path, encode_like(text, path.read_bytes() if path.exists() else b""))
