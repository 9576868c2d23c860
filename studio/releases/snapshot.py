"""An agent as it would ship at one moment. It can be stored in the ledger, loaded back as skills, and compared."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Protocol, TypeVar

from studio.errors import StudioError
from studio.package import Package
from studio.package.content import once_per_version, shipped_content, shipped_digest
from studio.progress import Progress, give_way, silently
from studio.skill.dates import REVIEW_BY
from studio.skill.edits import with_metadata
from studio.skill.export_record import is_inner_path
from studio.skill.ledger import Ledger, MissingContentError, identified_skills, ledger_of
from studio.skill.model import SKILL_FILE, Choices, Skill, SkillFile
from studio.skill.settings import AgentDetails, Settings
from studio.skill.stored_yaml import texts, typed
from studio.skill.titles import in_words, skill_title
from studio.skill.workspace import Workspace
from studio.targets import Target

_ICON = "icon"


@dataclass(frozen=True)
class StoredFile:
    path: str
    digest: str
    """The SHA-256 of the bytes that ship. Empty if the file has been erased."""
    fingerprint: str
    """What it is compared by, which leaves out line endings and the review date. Empty if any of it was erased."""
    source: SkillFile | None = field(default=None, compare=False, repr=False)
    """Where the content is, in a snapshot that was just taken."""

    def load(self, ledger: Ledger) -> SkillFile:
        if not self.digest:
            raise MissingContentError(f"{self.path} has been erased for good.")
        return self.source or ledger.file(self.path, self.digest)


@dataclass(frozen=True)
class SkillSnapshot:
    identity: str
    name: str
    title: str
    files: tuple[StoredFile, ...]
    """What ships, SKILL.md included. Empty if the skill has been erased."""
    choices: Choices = field(default_factory=Choices)
    """The findings that were accepted, and which scripts came from a server."""

    @property
    def is_partly_erased(self) -> bool:
        return not self.files or not all(file.fingerprint for file in self.files)

    @cached_property
    def _fingerprints(self) -> dict[str, str]:
        return {file.path: file.fingerprint for file in self.files}

    def says_the_same_as(self, other: "SkillSnapshot") -> bool:
        """Whether both ship the same under one name. Line endings and the review date make no difference."""
        return self.name == other.name and self._fingerprints == other._fingerprints and not self.is_partly_erased

    def load(self, ledger: Ledger) -> Skill:
        """The skill, in a folder that does not exist, without any erased file. Raises `MissingContentError`."""
        files = {file.path: file.load(ledger) for file in self.files if file.digest}
        if not (main := files.pop(SKILL_FILE, None)):
            raise MissingContentError(f"{self.name} has been erased for good.")
        text, folder = main.read().decode(errors="replace"), ledger.folder / "loaded" / self.name
        return Skill(folder, text, tuple(files.values()), choices=self.choices, identity=self.identity)


@dataclass(frozen=True)
class Snapshot:
    target: str
    """The target's id."""
    agent: AgentDetails
    """Without the icon, which is stored as content."""
    skills: tuple[SkillSnapshot, ...]
    icon: StoredFile | None = None

    @property
    def files(self) -> list[StoredFile]:
        return [*(file for skill in self.skills for file in skill.files), *filter(None, [self.icon])]

    def store(self, ledger: Ledger, progress: Progress = silently, unless_in: Ledger | None = None) -> dict[str, Any]:
        """Stores the content, and returns the data for a record to hold, which `snapshot_from` reads."""
        files = self.files
        for number, file in enumerate(files):
            progress(f"Storing {file.path}", number, len(files))
            if file.source and not (unless_in and unless_in.has(file.digest)):
                ledger.put(shipped_content(file.source), file.digest)
        return {
            "target": self.target,
            "agent": {name: value for name, value in asdict(self.agent).items() if value},
            "icon": self.icon and _file_data(self.icon),
            "skills": [_skill_data(skill) for skill in self.skills],
        }

    def load(self, ledger: Ledger) -> Workspace:
        """The agent as it was, to export, chat with or compare, but never to save. Raises `MissingContentError`."""
        icon = self.icon.load(ledger).read().decode(errors="replace") if self.icon else ""
        settings = Settings(ledger.folder.parent, self.target, replace(self.agent, icon=icon))
        return Workspace(settings.folder, settings, tuple(skill.load(ledger) for skill in self.skills if skill.files))


def take_snapshot(packages: Sequence[Package], agent: AgentDetails, target: Target) -> Snapshot:
    """Writes nothing, and reads each version of a file only once."""
    icon = _stored_file(SkillFile.holding(_ICON, agent.icon.encode(errors="replace"))) if agent.icon else None
    return Snapshot(target.id, replace(agent, icon=""), tuple(map(skill_snapshot, packages)), icon)


def store_snapshot(
    workspace: Workspace, skills: Sequence[Skill], target: Target, progress: Progress = silently
) -> dict[str, Any]:
    """Stores some of a workspace's skills with its agent's details, and returns the data for a record to hold.

    A skill that has no lasting identity gets one."""
    if unreadable := next((skill.unreadable for skill in skills if skill.unreadable), None):
        raise StudioError(unreadable)
    packages = [Package(skill, target) for skill in identified_skills(workspace, skills)]
    snapshot = take_snapshot(packages, workspace.settings.agent, target)
    return snapshot.store(ledger_of(workspace.settings.folder), progress)


def skill_snapshot(package: Package) -> SkillSnapshot:
    give_way()
    skill = package.skill
    main = StoredFile(SKILL_FILE, package.main.digest, _sha256(undated(skill).text), package.main)
    choices = Choices(dismissed=skill.choices.dismissed, from_server=skill.choices.from_server)
    files = (main, *map(_stored_file, package.companions))
    return SkillSnapshot(skill.identity, package.name, skill_title(skill), files, choices)


def undated(skill: Skill) -> Skill:
    """A skill without its review date, which says when to look at it again and nothing about its subject."""
    if REVIEW_BY in skill.header.metadata:
        with suppress(StudioError):
            return skill.with_text(with_metadata(skill.text, REVIEW_BY, ""))
    return skill


def changed_details(before: AgentDetails, after: AgentDetails, among: Iterable[str]) -> tuple[str, ...]:
    """Which of these fields differ by more than the space around them."""

    def trimmed(detail: str | tuple[str, ...]) -> list[str]:
        return list(filter(None, map(str.strip, [detail] if isinstance(detail, str) else detail)))

    return tuple(name for name in among if trimmed(getattr(before, name)) != trimmed(getattr(after, name)))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _stored_file(file: SkillFile) -> StoredFile:
    return StoredFile(file.path, shipped_digest(file), _fingerprint(file), file)


@once_per_version
def _fingerprint(file: SkillFile) -> str:
    """The same in every clone, though git gives text the line endings of each computer."""
    data = shipped_content(file)
    is_converted = b"\0" not in data and b"\r\n" in data
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest() if is_converted else shipped_digest(file)


class _Named(Protocol):
    @property
    def identity(self) -> str: ...
    @property
    def name(self) -> str: ...


Named = TypeVar("Named", bound=_Named)


def counterparts(skills: Sequence[_Named], others: Iterable[Named]) -> dict[str, Named]:
    """By each skill's identity, the one among `others` that is the same skill: by identity, or else by name."""
    by_identity = {other.identity: other for other in others}
    found = {skill.identity: by_identity.pop(skill.identity) for skill in skills if skill.identity in by_identity}
    by_name = {other.name: other for other in by_identity.values()}
    unmatched = [skill for skill in skills if skill.identity not in found]
    return found | {skill.identity: by_name.pop(skill.name) for skill in unmatched if skill.name in by_name}


def _skill_data(skill: SkillSnapshot) -> dict[str, Any]:
    choices = {name: sorted(held) for name in ("dismissed", "from_server") if (held := getattr(skill.choices, name))}
    files = [_file_data(file) for file in skill.files]
    return {"identity": skill.identity, "name": skill.name, "title": skill.title, **choices, "files": files}


def _file_data(file: StoredFile) -> dict[str, str]:
    differing = {"fingerprint": file.fingerprint} if file.fingerprint != file.digest else {}
    return {"path": file.path, "content": file.digest, **differing}


def snapshot_from(data: Mapping[str, Any]) -> Snapshot:
    """Raises one of `DAMAGE`, so it suits the `parse` of `Ledger.read`."""
    stored = data["agent"]
    details = {f.name: typed(stored.get(f.name, ""), str) for f in fields(AgentDetails) if f.name != "starters"}
    agent = AgentDetails(starters=texts(list(stored.get("starters", ()))), **details)
    icon = _file_from(data["icon"]) if data["icon"] else None
    return Snapshot(typed(data["target"], str), agent, tuple(map(_skill_from, data["skills"])), icon)


def _skill_from(data: Mapping[str, Any]) -> SkillSnapshot:
    if not is_inner_path(name := data["name"]) or "/" in name:
        raise ValueError(name)
    dismissed, from_server = (frozenset(texts(data.get(key))) for key in ("dismissed", "from_server"))
    title, files = typed(data.get("title") or in_words(name), str), tuple(map(_file_from, data["files"]))
    choices = Choices(dismissed=dismissed, from_server=from_server)
    return SkillSnapshot(typed(data["identity"], str), name, title, files, choices)


def _file_from(data: Mapping[str, Any]) -> StoredFile:
    if not is_inner_path(data["path"].replace(":", "")):  # A colon is an ordinary character outside Windows.
        raise ValueError(data["path"])
    digest = typed(data["content"], str)
    return StoredFile(data["path"], digest, "" if data.get("erased") else typed(data.get("fingerprint", digest), str))
