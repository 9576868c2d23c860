"""The people and folders that shipping files name in their properties, and taking them out.

Nearly every document has an author, so they are listed wherever files are handed on, and are never a finding.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from studio.package import Package
from studio.package.content import PLAIN_TEXT_TYPES
from studio.progress import Progress, silently
from studio.skill.model import Skill, SkillFile
from studio.store.cache import cache_key, keep, recall
from studio.wording import listed, shortened

_MOST_NAMES, _LONGEST_NAME = 50, 200
_WITHOUT_PROPERTIES = PLAIN_TEXT_TYPES | {"py", "js", "ts", "ps1", "css"}


class NamedFile(NamedTuple):
    folder: Path
    """That of its skill."""
    path: str
    names: tuple[str, ...]

    @property
    def listing(self) -> str:
        return listed([shortened(name, _LONGEST_NAME) for name in self.names], _MOST_NAMES)

    @property
    def line(self) -> str:
        return f"{self.folder.name}/{self.path}: {self.listing}"


class Removal(NamedTuple):
    skill: Skill
    cleaned: list[str]
    """The paths of the files that changed."""
    refusals: list[str]


def named_files(packages: Iterable[Package], progress: Progress = silently) -> list[NamedFile]:
    files = [
        (p.skill.folder, file) for p in packages for file in p.companions if file.suffix not in _WITHOUT_PROPERTIES
    ]
    names = _names([file for _, file in files], progress) if files else {}
    return [NamedFile(folder, file.path, names[file]) for folder, file in files if names[file]]


def _names(files: Sequence[SkillFile], progress: Progress) -> dict[SkillFile, tuple[str, ...]]:
    """They come from each file's review, and are cached apart from it because that is slow to load."""
    keys = {file: cache_key("names", file.digest, file.suffix) for file in files}
    known: dict[str, tuple[str, ...]] = dict(recall(keys.values()))
    if unknown := [file for file in files if keys[file] not in known]:
        from studio.checks.privacy.scan_cache import may_be_stored, scan_ahead, scan_of

        scan_ahead(unknown, progress)
        known |= {keys[file]: scan_of(file).names for file in unknown}
        keep({keys[file]: known[keys[file]] for file in unknown if may_be_stored(file)})
    return {file: known[key] for file, key in keys.items()}


def naming_lines(files: Sequence[NamedFile]) -> list[str]:
    """For the command line."""
    lines = [f"Named in the properties of {named.line}" for named in files]
    return [*lines, "To take the names out, run “fix” with --remove-names."] if lines else []


def without_names(skill: Skill, paths: Sequence[str], progress: Progress = silently) -> Removal:
    """Takes the names out of these files, as far as can be done."""
    from studio.checks.privacy.scan_cache import scan_of
    from studio.documents.anonymiser import anonymised
    from studio.documents.zips import RefusedError

    cleaned, refusals = [], []
    advice = "Remove them in the program that made it, or leave the file out."
    for done, file in enumerate(filter(None, map(skill.files_by_path.get, paths))):
        progress(file.path, done, len(paths))
        try:
            data = anonymised(before := file.read())
        except RefusedError as refusal:
            refusals.append(f"{file.path} {refusal}, so its names stay. {advice}")
            continue
        if data != before:
            skill = _with_decisions_kept(skill.with_files({file.path: data}), file)
            cleaned.append(file.path)
        if left := scan_of(skill.files_by_path[file.path]).names:
            refusals.append(f"{file.path} still names {NamedFile(skill.folder, file.path, left).listing}. {advice}")
    return Removal(skill, cleaned, refusals)


def _with_decisions_kept(skill: Skill, before: SkillFile) -> Skill:
    """What was accepted in a file stays accepted, since the file has only lost something."""
    from studio.checks.dismissals import key_of

    stored, after = skill.choices.dismissed, skill.files_by_path[before.path]
    rules = {rule for key in stored if key == key_of(rule := key.partition(":")[0], before.digest)}
    return replace(skill, choices=replace(skill.choices, dismissed=stored | {key_of(r, after.digest) for r in rules}))
