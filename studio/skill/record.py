"""The record in a skill's folder: its lasting identity, and the author's choices. It travels with it, and never ships.

Each entry has a line to itself, so git merges most changes. Where git or a sync client leaves two versions, both hold.
What it holds back is also in a visible twin, which a copy that skips hidden files keeps.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, reduce
from pathlib import Path

import yaml

from studio.documents.text import decode
from studio.errors import StudioError, explained
from studio.skill.conflicts import sides_of
from studio.skill.model import Choices, Doubt, DoubtKind, Skill, SkillFile
from studio.skill.samples import is_like, sample_of
from studio.skill.stored_yaml import CHOICE_KEYS, DAMAGE, choices_from, mapping_from, read_stored, texts, typed
from studio.store.files import write_file

RECORD_FILE = ".skill-studio-skill.yaml"
VISIBLE_RECORD_FILE = "skill-studio-left-out.txt"
RECORD_KEYS = ("format", "identity", "folder", "former_folders", *CHOICE_KEYS)
FORMAT = 2
_MOST_SAMPLES = 5
_TYPED_NAME = re.compile(r"^[ \t]*([^\s#?:-][^:\n]*)$", re.MULTILINE)
"""A line that is no YAML. Whoever opens the visible file may well add a file to it in this way."""
_HEADING = "# Skill Studio writes this file. Keep it with the skill: it says which files must not ship.\n"


@dataclass(frozen=True)
class Record:
    identity: str = ""
    folder: str = ""
    """The folder's name at the last save, which tells the original from a copy."""
    choices: Choices = field(default_factory=Choices)
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """The paths of left-out files by their size and digest, by which they are known under another name."""
    doubts: tuple[Doubt, ...] = ()
    samples: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """For each left-out path, a sample of its file and then of unlike files that had the name before."""
    former_folders: tuple[str, ...] = ()

    def joined(self, other: "Record") -> "Record":
        return Record(
            self.identity or other.identity,
            self.folder or other.folder,
            self.choices.joined(other.choices),
            {**other.fingerprints, **self.fingerprints},
            tuple(dict.fromkeys(self.doubts + other.doubts)),
            {**other.samples, **self.samples},
            tuple(dict.fromkeys(self.former_folders + other.former_folders)),
        )

    def choices_among(self, files: Iterable[SkillFile]) -> Choices:
        """The choices, once they have followed each left-out file that was renamed or copied."""
        if not self.fingerprints and not self.choices.removed:
            return self.choices
        by_path, sizes = {file.path: file for file in files}, {mark.partition(" ")[0] for mark in self.fingerprints}
        others = (f for f in by_path.values() if f.path not in self.choices.left_out and str(f.size) in sizes)
        followed = {file.path: old for file in others if (old := self.fingerprints.get(fingerprint_of(file)))}
        renamed = set(followed.values()) - by_path.keys()
        left_out = (self.choices.left_out - renamed).union(followed)
        return replace(self.choices, left_out=left_out, removed=self.choices.removed.difference(by_path))

    def samples_in(self, skill: Skill, sample: Callable[[SkillFile], str]) -> dict[str, Sequence[str]]:
        """`samples`, brought up to date. The first is empty for a file that is gone, or whose words also ship."""
        found: dict[str, Sequence[str]] = {}
        shipping = [file for file in skill.files if file.path not in skill.choices.left_out]
        for path in skill.choices.left_out - skill.choices.removed:
            file, earlier = skill.files_by_path.get(path), self.samples.get(path, ())
            if file and earlier and self.fingerprints.get(fingerprint_of(file)) == path:
                found[path] = earlier
                continue
            own = sample(file) if file else ""
            earlier = [other for other in earlier if other and not is_like(other, own)][: _MOST_SAMPLES - 1]
            twins = (f for f in shipping if file and f.suffix == file.suffix and file.size < 2 * f.size < 4 * file.size)
            found[path] = ["" if own and any(is_like(own, sample(twin)) for twin in twins) else own, *earlier]
        return found


def is_record(name: str) -> bool:
    """Whether this is the record or its twin, or a copy that a sync client or a merge tool made of either."""
    return name.lower().startswith((RECORD_FILE.removesuffix(".yaml"), VISIBLE_RECORD_FILE.removesuffix(".txt")))


def read_record(folder: Path, names: Iterable[str] = (VISIBLE_RECORD_FILE,)) -> Record:
    """What the record says, and its twin and conflict copies too if they are among the folder's `names`."""
    records = []
    for name in [RECORD_FILE, *sorted(name for name in names if is_record(name) and name != RECORD_FILE)]:
        try:
            if os.path.lexists(path := folder / name):
                records.append(record_from(read_stored(path), path))
        except StudioError as error:
            records.append(Record(doubts=(Doubt(DoubtKind.UNREADABLE, path, str(error)),)))
    return reduce(Record.joined, records) if records else Record()


@lru_cache(maxsize=64)
def record_from(data: bytes, path: Path) -> Record:
    try:
        return reduce(Record.joined, (_one_side(side, path) for side in sides_of(typed(decode(data), str))))
    except DAMAGE as error:
        raise StudioError(
            f"{path} is damaged, so it is not known which files must stay out of exports. "
            "Put back an earlier copy, or delete it and leave those files out again."
        ) from error


def _one_side(text: str, path: Path) -> Record:
    text = "\n".join(map(str.rstrip, text.split("\n")))  # YAML refuses a tab there.
    if path.name.lower() == VISIBLE_RECORD_FILE and (names := _TYPED_NAME.findall(text)):
        own = Record(choices=Choices(left_out=frozenset(name.replace("\\", "/") for name in names)))
        rest = _TYPED_NAME.sub("", text)
        return _one_side(rest, path).joined(own) if rest.strip() else own
    stored = mapping_from(text, path, FORMAT)
    left_out = stored["left_out"] if isinstance(stored.get("left_out"), dict) else {}
    marks = {name: typed(mark, str).split("/") for name, mark in left_out.items()}
    return Record(
        typed(stored["identity"], str),  # A record that was cut short or emptied must not pass for a whole one.
        typed(stored.get("folder", ""), str),
        choices_from(stored),
        {fingerprint: name for name, (fingerprint, *_) in marks.items() if fingerprint},
        tuple(Doubt(DoubtKind.UNKNOWN_KEY, path, key) for key in stored if key not in RECORD_KEYS),
        {name: samples for name, (_, *samples) in marks.items()},
        texts(stored.get("former_folders")),
    )


def write_record(skill: Skill, folder: Path) -> None:
    """Writes the skill's record into `folder` if that changes it, and removes the conflict copies that it replaces."""
    earlier = read_record(folder)
    samples = earlier.samples_in(skill, cache(sample_of)) if skill.choices.left_out else {}
    former = {*earlier.former_folders} if earlier.identity == skill.identity else set()
    former |= {folder.name} if folder.parent == skill.folder.parent else set()  # A new skill is written elsewhere.
    records = {RECORD_FILE: record_bytes(skill, samples, former - {skill.folder.name})}
    if skill.choices.holds_back:  # Without an identity, since a copy that has only this is a new skill.
        held_back = replace(skill.choices.held_back, removed=skill.choices.removed)
        records = {VISIBLE_RECORD_FILE: _written(skill, held_back, samples, {"identity": ""}), **records}
    with explained(f"save the choices about {skill.folder.name}"):
        for name, data in records.items():
            if not (path := folder / name).is_file() or path.read_bytes().replace(b"\r\n", b"\n") != data:
                write_file(path, data)
        for name in os.listdir(folder):
            if is_record(name) and name not in records:
                (folder / name).unlink()


def forget_former_folders(folder: Path, is_unwanted: Callable[[str], bool]) -> None:
    """Takes out only their lines, so that whatever else the record says stays as it is."""
    for name in filter(is_unwanted, read_record(folder, ()).former_folders):
        with explained(f"save the choices about {folder.name}"):
            line = rb"(?m)^- '?%s'?\r?\n" % re.escape(name.encode())
            write_file(folder / RECORD_FILE, re.sub(line, b"", (folder / RECORD_FILE).read_bytes(), count=1))


def record_bytes(
    skill: Skill, samples: Mapping[str, Sequence[str]] | None = None, former: Collection[str] = ()
) -> bytes:
    names: dict[str, object] = {"identity": skill.identity, "folder": skill.folder.name}
    return _written(skill, skill.choices, samples or {}, names | ({"former_folders": sorted(former)} if former else {}))


def _written(
    skill: Skill, choices: Choices, samples: Mapping[str, Sequence[str]], names: Mapping[str, object]
) -> bytes:
    marks = {path: "/".join([own_fingerprint(skill, path), *samples.get(path, ())]) for path in choices.left_out}
    sections: list[Mapping[str, object]] = [
        {"format": FORMAT, **names},
        {"ticked": choices.ticked},
        {"left_out": {path: marks[path] for path in sorted(marks)}},
        *({name: sorted(getattr(choices, name))} for name in ("removed", "dismissed", "from_server")),
    ]
    # Empty sections and the blank lines between them keep two people's changes apart, which git needs to merge them.
    written = (
        yaml.safe_dump(dict(section), sort_keys=False, allow_unicode=True, width=10_000)
        if all(value not in ([], {}) for value in section.values())
        else f"{next(iter(section))}:\n"
        for section in sections
    )
    return (_HEADING + "\n".join(written)).encode()


def own_fingerprint(skill: Skill, path: str) -> str:
    """Empty if the author lets the same content ship under another name."""
    if not (file := skill.files_by_path.get(path)) or not file.size:
        return ""
    shipping = (other for other in skill.files if other.size == file.size and other.path not in skill.choices.left_out)
    return "" if fingerprint_of(file) in map(fingerprint_of, shipping) else fingerprint_of(file)


def fingerprint_of(file: SkillFile) -> str:
    """A file's size and digest."""
    try:
        return f"{file.size} {file.digest[:32]}"
    except StudioError:  # A file that is locked cannot ship either, and must not stop a save.
        return ""
