"""Where a skill's text was imported from. The record lies in the skill's folder, to move with it, and never ships."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any, Self

from studio.documents.gaps import checksum_of, gap, has_gap
from studio.errors import StudioError
from studio.skill.conflicts import sides_of
from studio.skill.export_record import is_inner_path
from studio.skill.model import Skill, SkillFile

ORIGIN_FILE = ".skill-studio-source.json"
_FORMAT = 3
_HOME = "~/"

ChapterKey = tuple[str, ...]
"""The split at which a chapter starts and, for a section within it, the topic of each heading on the way down."""


class Role(StrEnum):
    """What a source is to a skill."""

    INSTRUCTIONS = "instructions"
    """The skill was made from it."""
    REFERENCE = "reference"
    """It was added to a skill."""
    CHAPTERS = "chapters"
    """Some of its chapters stand among the skill's sections, under a title that is the skill's own."""


@dataclass(frozen=True)
class Recipe:
    """How to get the same part of the source again. Each id is without the source's path."""

    role: Role
    room: int
    """The characters that it may take up in SKILL.md."""
    other: tuple[str, ...] = ()
    """The questions on which the author chose the other reading. Nothing is kept of what was left out."""
    splits: tuple[str, ...] = ()
    passed_over: tuple[str, ...] = ()
    """Headings of the same level as the splits, at which the author did not split."""
    section: str = ""
    """The split at which this skill starts. Empty for the start of the document."""
    sheets: tuple[str, ...] = ()
    """The sheets that were taken. Empty for all of them."""
    title: str = ""
    """If set, the skill is a group of `chapters` with this title, and `section` does not count."""
    chapters: tuple[ChapterKey, ...] = ()
    """What is taken under its own heading, from anywhere in the source."""
    given_away: tuple[ChapterKey, ...] = ()
    """Sections within what is taken that have moved to other skills."""
    has_preamble: bool = True
    """Whether the page's margins and a short opening, which hold for every chapter, come too."""
    language: str = "en"
    """That of the sentences which are added. Empty if it is not known."""
    newcomers: tuple[tuple[str, str], ...] = ()
    """The split and title of each chapter that a later edition brought, unless the author has declined it."""
    document_title: str = ""
    """What the document is called, if its own title is a letterhead or is also that of others."""
    follows_subtitle: bool = False
    """Whether that was its subtitle, which a later edition may reword."""
    keeps_comments: bool = False
    """Whether the document's comments are kept beside the text."""

    @property
    def is_group(self) -> bool:
        return bool(self.title) or self.role is Role.CHAPTERS


@dataclass(frozen=True)
class Edition:
    """A source's file as it was when it was read."""

    path: str
    """Only its name if the record came from elsewhere or the source is no longer followed."""
    digest: str
    size: int
    modified: int
    relative: str = field(default="", kw_only=True)
    """The way to it from the skill's folder, which still holds when both have moved."""

    @property
    def name(self) -> str:
        return self.path.replace("\\", "/").rpartition("/")[2]

    def seen_from(self, folder: Path) -> Self:
        """Without a way from the skill's `folder` that leads into the home folder, and so spells the user's name."""
        enters_home = self.relative and _in_home(self.path) != self.path and _in_home(str(folder)) == str(folder)
        return replace(self, relative="") if enters_home and _home(Path.home()).name in self.relative else self


@dataclass(frozen=True)
class Origin(Edition):
    """The record of one source: its file, how it was converted, and what that gave."""

    label: str
    """The sensitivity label that converting dropped."""
    recipe: Recipe
    baseline: Mapping[str, str] = field(repr=False, hash=False)
    """Each file as it was imported. For SKILL.md, only the part of the instructions that came from this source.

    Saving leaves gaps in it for what the author has taken out: see `redaction`."""
    asked: tuple[str, ...]
    """A `mark_of` each question that the source raised."""
    master: Edition | None = None
    """The file that was followed until the skill was updated from this one, a copy. Both are watched."""
    erased: tuple[str, ...] = ()
    """The paths of imported files that the author erased for good."""
    removed: tuple[str, ...] = ()
    """The privacy rules whose findings the author removed from the imported text."""

    @property
    def watched(self) -> tuple[Edition, ...]:
        return (self.master, self) if self.master else (self,)

    def without_addresses(self) -> "Origin":
        return replace(self, path=self.name, relative="", master=None)

    def with_paths_found(self, paths: Iterable[str]) -> "Origin":
        """With each `hidden_path` spelled out, if it is one of `paths`."""
        known = {hidden_path(p): p for p in paths} if any(map(has_gap, (*self.baseline, *self.erased))) else {}
        baseline = {known.get(path, path): text for path, text in self.baseline.items()}
        return replace(self, baseline=baseline, erased=tuple(known.get(path, path) for path in self.erased))

    def without_text(self) -> "Origin":
        """What no save changes, by which a record is known again afterwards."""
        recipe = Recipe(self.recipe.role, self.recipe.room, self.recipe.other, sheets=self.recipe.sheets)
        paths = dict.fromkeys(map(hidden_path, self.baseline), "")
        return replace(self.without_addresses(), recipe=recipe, baseline=paths)


def hidden_path(path: str) -> str:
    """What stands for the path of a deleted chapter's file, which spells its title."""
    return path if has_gap(path) else f"{gap(checksum_of(path))}.md"


def mark_of(question_id: str) -> str:
    """Enough of an id to tell that a question is new, and too little to test a guess at what was left out."""
    return question_id[-4:]


def origins_of(skill: Skill) -> tuple[Origin, ...]:
    """The records of a skill's sources. Raises `StudioError` if they are damaged or from a later version."""
    return origins_in(skill.files_by_path[ORIGIN_FILE]) if ORIGIN_FILE in skill.files_by_path else ()


def followed_origins(skill: Skill) -> tuple[Origin, ...]:
    """The sources that a skill can be updated from. The others are kept only for their sensitivity labels."""
    return tuple(origin for origin in origins_of(skill) if origin.baseline)


def usable_origins(skill: Skill) -> tuple[Origin, ...]:
    """The sources that a skill can be updated from, or none if its record cannot be read."""
    try:
        return followed_origins(skill)
    except StudioError:  # The checks report a damaged record.
        return ()


def with_origins(skill: Skill, origins: Sequence[Origin]) -> Skill:
    return skill.with_files({ORIGIN_FILE: record_of(origins) if origins else None})


def is_source_record(path: str) -> bool:
    """Whether this is the source record, or a copy that a sync client or a merge tool made of it."""
    return path.startswith(ORIGIN_FILE.removesuffix(".json"))


def record_of(origins: Sequence[Origin]) -> bytes:
    """Each line of text has a line to itself, so that git merges the record wherever it merges the skill."""

    def entry(value: Edition | Recipe) -> dict[str, Any]:
        changed: dict[str, Any] = {"path": _in_home(value.path)} if isinstance(value, Edition) else {}
        if isinstance(value, Origin):
            changed["baseline"] = {path: text.split("\n") for path, text in value.baseline.items()}
        return vars(value) | changed

    return json.dumps({"format": _FORMAT, "sources": list(origins)}, indent=1, default=entry).encode() + b"\n"


def origins_in(file: SkillFile) -> tuple[Origin, ...]:
    return _read(file, Path.home())[0]


def is_as_written(file: SkillFile) -> bool:
    """False if a record spells out the home folder or has git's markers, neither of which `record_of` writes."""
    return _read(file, Path.home())[1]


def _in_home(path: str) -> str:
    home = _home(Path.home())
    return _HOME + Path(path).relative_to(home).as_posix() if Path(path).is_relative_to(home) else path


@lru_cache(maxsize=1)
def _home(spelled: Path) -> Path:
    return Path(os.path.realpath(spelled))  # As a source's path is.


@lru_cache(maxsize=64)
def _read(file: SkillFile, _: Path) -> tuple[tuple[Origin, ...], bool]:
    # Decoded by hand: every `check` reads this record, and importing pydantic would slow each one.
    try:
        record, *others = map(json.loads, sides_of(file.read().decode("utf-8-sig").replace("\r\n", "\n")))
        if record["format"] > _FORMAT:
            raise StudioError("This skill was imported by a later version of Skill Studio. Install that version.")
        origins = tuple(map(_origin, record["sources"]))
        # Where two people have only taken out different words, either side serves.
        if any(
            [_origin(e).without_text() for e in o["sources"]] != [*map(Origin.without_text, origins)] for o in others
        ):
            raise ValueError("Two editions")
        paths = (each["path"] for entry in record["sources"] for each in (entry, entry.get("master")) if each)
        return origins, not others and all(_in_home(path) == path for path in paths)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise StudioError(f"The record of where this skill came from, {ORIGIN_FILE}, is damaged.") from error


def _origin(entry: dict[str, Any]) -> Origin:
    steps = entry["recipe"]
    lists = {key: tuple(map(str, steps[key])) for key in ("other", "splits", "passed_over", "sheets")}
    chapters, given_away = (
        tuple((str(split), *map(str, topics)) for split, *topics in steps.get(key, ()))
        for key in ("chapters", "given_away")
    )
    recipe = Recipe(
        Role(steps["role"]),
        int(steps["room"]),
        section=str(steps["section"]),
        title=str(steps.get("title", "")),
        chapters=chapters,
        given_away=given_away,
        has_preamble=bool(steps.get("has_preamble", True)),
        language=str(steps.get("language", "en")),
        newcomers=tuple((str(split), str(title)) for split, title in steps.get("newcomers", ())),
        document_title=str(steps.get("document_title", "")),
        follows_subtitle=bool(steps.get("follows_subtitle", False)),
        keeps_comments=bool(steps.get("keeps_comments", False)),
        **lists,
    )
    texts = ((path, "\n".join(text) if isinstance(text, list) else text) for path, text in entry["baseline"].items())
    baseline = {path: str(text) for path, text in texts if is_inner_path(path)}
    asked = tuple(map(str, entry["asked"]))
    erased, removed = (tuple(map(str, entry.get(key, ()))) for key in ("erased", "removed"))
    master = _edition(entry["master"]) if entry.get("master") else None
    return Origin(
        **vars(_edition(entry)),
        label=str(entry["label"]),
        recipe=recipe,
        baseline=baseline,
        asked=asked,
        master=master,
        erased=erased,
        removed=removed,
    )


def _edition(entry: dict[str, Any]) -> Edition:
    path, digest, relative = str(entry["path"]), str(entry["digest"]), str(entry.get("relative", ""))
    path = str(_home(Path.home()) / path.removeprefix(_HOME)) if path.startswith(_HOME) else path
    return Edition(path, digest, int(entry["size"]), int(entry["modified"]), relative=relative)
