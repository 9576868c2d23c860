"""What a skill keeps of its last owner's decisions: all that holds something back, and nothing that lets it ship."""

import posixpath
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from studio.errors import StudioError
from studio.importer.notes import Note
from studio.skill.model import Choices, Skill
from studio.skill.reader import WORKSPACE_FILE
from studio.skill.settings import settings_from
from studio.skill.source_record import ORIGIN_FILE, origins_of, with_origins
from studio.wording import listed


def handed_over(skill: Skill, is_alone: bool) -> Skill:
    """Review items are for the new owner to accept. A skill that is brought by itself is wanted, ticked or not."""
    return replace(
        skill, choices=replace(skill.choices, ticked=skill.choices.ticked or is_alone, dismissed=frozenset())
    )


def held_back(skill: Skill) -> Iterator[Note]:
    if not skill.choices.ticked:
        yield Note("held-back", f"{skill.name} was not ticked for its agent, and stays so. Tick it to export it.")
    if paths := sorted(skill.choices.left_out & skill.files_by_path.keys()):
        yield Note("held-back", f"Exports of {skill.name} still leave out {listed(paths, 8)}, as its author chose.")


def choices_in(files: Mapping[str, bytes], name: str) -> dict[str, dict[str, Choices]]:
    """What each workspace file of the archive `name` says, by the folder that it lies in."""
    try:
        return {
            home: {_key(path): choices for path, choices in settings_from(data, Path(home)).skills.items()}
            for (home, file), data in zip(map(posixpath.split, files), files.values(), strict=True)
            if file == WORKSPACE_FILE
        }
    except StudioError as error:
        raise StudioError(
            f"It is not known which files in {name} must stay out of exports. Unpack it to put that right: {error}"
        ) from error


def nearest_choices(workspaces: Mapping[str, Mapping[str, Choices]], folders: Sequence[str]) -> Choices:
    """`folders` lead from the top of the archive down to a skill's own."""
    for home in reversed(folders):
        if home in workspaces:
            return workspaces[home].get(_key(folders[-1][len(home) :].lstrip("/") or "."), Choices())
    return Choices()


def inherited(skill: Skill, choices: Choices, paths: Mapping[str, str]) -> Skill:
    """For a skill from an archive. `paths` says what each of its files is now called."""

    def renamed(marks: frozenset[str]) -> frozenset[str]:
        keys = set(map(_key, marks))
        return frozenset(new for old, new in paths.items() if _key(old) in keys)

    left_out, from_server = renamed(choices.left_out), choices.from_server | renamed(choices.from_server)
    return _without_addresses(replace(skill, choices=replace(choices, left_out=left_out, from_server=from_server)))


def _key(path: str) -> str:
    """The sender's disk may be blind to capitals, and to how an accent is stored."""
    return unicodedata.normalize("NFC", path).lower()


def _without_addresses(skill: Skill) -> Skill:
    """The sender's paths mean nothing on this computer."""
    try:
        return with_origins(skill, [replace(origin, path=origin.name) for origin in origins_of(skill)])
    except StudioError:  # It stays a record that cannot be read, for which the checks raise a review item.
        return skill.with_files({ORIGIN_FILE: b"{}\n"})
