"""What to do at a host so that it has a snapshot: which skills to add, replace and remove, and under which version."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from studio.package.app import completed_details
from studio.releases.live import Release, Shipment
from studio.releases.snapshot import SkillSnapshot, Snapshot, changed_details, counterparts
from studio.skill.ledger import ledger_of, workspace_ledger
from studio.skill.record import read_record
from studio.skill.settings import Settings
from studio.skill.workspace import Workspace, find_skill_folders
from studio.targets import Layout, Target
from studio.wording import counted, listed, listed_titles

_APP_DETAILS = ("publisher", "website", "privacy", "terms", "id")
_VERSION = re.compile(r"([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")


class Upload(Enum):
    NEW = "new"
    REPLACE = "replace"
    SAME = "same"
    REMOVE = "remove"


@dataclass(frozen=True)
class SkillUpload:
    """One name at the host. A host knows a skill by its name, so a renamed skill is one to remove and one to add."""

    skill: SkillSnapshot
    """As it is now or, if it is to be removed, as it is live."""
    upload: Upload
    live: SkillSnapshot | None = None
    """The same skill as it is live, under this name or its old one."""
    renamed_from: str = ""
    renamed_to: str = ""
    is_unticked: bool = False
    """It is to be removed although it is still in the workspace."""

    @property
    def name(self) -> str:
        return self.skill.name

    def called(self, by_title: bool) -> str:
        """A renamed skill always goes by its name, since its title may not have changed."""
        name = self.skill.title if by_title and not (self.renamed_from or self.renamed_to) else self.name
        return f"{name} ({self.remark})" if self.remark else name

    @property
    def remark(self) -> str:
        """Why, where the author may wonder."""
        if self.renamed_from or self.renamed_to:
            return f"renamed from {self.renamed_from}" if self.renamed_from else f"renamed to {self.renamed_to}"
        return "no longer ticked" if self.is_unticked else ""


@dataclass(frozen=True)
class Uploads:
    target: Target
    snapshot: Snapshot
    """For an app, its details hold the version and the id that are to be written."""
    live: Release | None
    """None before the first release, when every skill is new."""
    skills: tuple[SkillUpload, ...]
    details: tuple[str, ...] = ()
    """The fields of `AgentDetails` that go to this host and differ from what is live."""
    others: tuple[str, ...] = ()
    """Live skills of which nothing is said, since only a part of the workspace was opened. They stay as they are."""

    def to(self, upload: Upload) -> list[SkillUpload]:
        return [skill for skill in self.skills if skill.upload is upload]

    def with_details(self, **details: Any) -> "Uploads":
        return replace(self, snapshot=replace(self.snapshot, agent=replace(self.snapshot.agent, **details)))

    @property
    def is_up_to_date(self) -> bool:
        return bool(self.live) and not self.details and len(self.to(Upload.SAME)) == len(self.skills)

    @property
    def shipment(self) -> Shipment:
        removed = tuple(skill.name for skill in self.to(Upload.REMOVE))
        return Shipment(self.snapshot, removed, self.target.layout.is_app and not self.others, not self.is_up_to_date)

    @property
    def summary(self) -> list[str]:
        """With the skills under the names that the host lists."""
        return self.sentences(by_title=False)

    def sentences(self, by_title: bool) -> list[str]:
        """What to replace, remove and add, and what stays."""
        if self.is_up_to_date and not self.others:
            return ["Nothing has changed since the last release, so there is nothing to upload."]
        said = []
        for upload, verb in ((Upload.REPLACE, "Replace"), (Upload.REMOVE, "Remove"), (Upload.NEW, "Add")):
            names = [skill.called(by_title) for skill in self.to(upload)]
            said += [f"{verb} {listed_titles(names, len(names))}."] if names else []
        if staying := len(self.to(Upload.SAME)):
            skills = counted(staying, "skill") + " stay as they are" if staying > 1 else "skill stays as it is"
            said.append(f"The other {skills}." if said else f"The {skills}.")
        if self.others:
            said.append(f"This does not cover {listed(self.others)}, which the host keeps.")
        if self.live and self.details:
            said.append(
                f"Changed in the {self.target.holder}’s own details: {listed(self.details, len(self.details))}."
            )
        elif self.live and self.target.details:
            said.append(f"The {self.target.holder}’s own details have not changed.")
        old, new = self.live.snapshot.agent.version if self.live else "", self.snapshot.agent.version
        if self.target.layout.is_app and old != new and highest_version([old]) and highest_version([new]):
            said.append(f"The version goes from {old} to {new}.")
        return said


def uploads_of(
    snapshot: Snapshot,
    target: Target,
    releases: Sequence[Release],
    workspace: Workspace,
    staying: Collection[str] | None = None,
) -> Uploads:
    """How a snapshot of a workspace differs from the last of a target's `releases`.

    `staying` names the skills that the host keeps though the snapshot lacks them, where the caller knows."""
    live = releases[-1] if releases else None
    there = {skill.name: skill for skill in live.snapshot.skills} if live else {}
    was = counterparts(snapshot.skills, there.values())
    renamed = {old.name: s.name for s in snapshot.skills if (old := was.get(s.identity)) and old.name != s.name}
    skills = []
    for skill in snapshot.skills:
        old, namesake = was.get(skill.identity), there.pop(skill.name, None)
        upload = Upload.NEW if not namesake else Upload.SAME if namesake.says_the_same_as(skill) else Upload.REPLACE
        skills.append(SkillUpload(skill, upload, old, old.name if old and old.name != skill.name else ""))
    opened = counterparts(list(there.values()), workspace.skills)
    if staying is None:
        unknown = [name for name, skill in there.items() if name not in renamed and skill.identity not in opened]
        staying = unknown if unknown and target.layout is not Layout.PLUGIN and _is_a_part(workspace) else ()
    for name, old in there.items():
        is_unticked = old.identity in opened and not opened[old.identity].choices.ticked
        if name not in staying:
            skills.append(SkillUpload(old, Upload.REMOVE, old, "", renamed.get(name, ""), is_unticked))
    uploads = Uploads(target, snapshot, live, tuple(skills), others=tuple(name for name in there if name in staying))
    if target.layout.is_app:
        return _as_an_app(uploads, releases, workspace.settings)
    return replace(
        uploads, details=changed_details(live.snapshot.agent, snapshot.agent, target.details) if live else ()
    )


def _is_a_part(workspace: Workspace) -> bool:
    """Whether skills that share its ledger were not opened, as when a command names one skill."""
    ledger = workspace_ledger(workspace)
    folders, identities = {s.folder for s in workspace.skills}, {s.identity for s in workspace.skills}
    rest = (folder for folder in find_skill_folders(ledger.folder.parent) if folder not in folders)
    return any(ledger_of(folder) == ledger and read_record(folder).identity not in identities for folder in rest)


def _as_an_app(uploads: Uploads, releases: Sequence[Release], settings: Settings) -> Uploads:
    """An update to an app must have the id that is live, and a higher version than any that was."""
    snapshot, given = uploads.snapshot, uploads.snapshot.agent
    completed = completed_details(replace(settings, agent=given))
    if not uploads.live:
        return uploads.with_details(version=completed.version, id=completed.id)
    live = uploads.live.snapshot
    agent = replace(given, id=given.id.strip() or live.agent.id or completed.id)
    details = changed_details(live.agent, agent, (*uploads.target.details, *_APP_DETAILS))
    details += ("icon",) if snapshot.icon != live.icon else ()
    version = highest_version(release.snapshot.agent.version for release in releases)
    if version and highest_version([given.version.strip(), version]) != version:
        version, details = completed.version, (*details, "version")
    elif version and not replace(uploads, details=details).is_up_to_date:
        version = _next_version(version)
    return replace(uploads, details=details).with_details(version=version or completed.version, id=agent.id)


def highest_version(versions: Iterable[str]) -> str:
    """Empty if none is of the form 1.2.3."""
    numbered = {tuple(map(int, found.groups())): v for v in versions if (found := _VERSION.fullmatch(v))}
    return numbered[max(numbered)] if numbered else ""


def _next_version(version: str) -> str:
    start, _, last = version.rpartition(".")
    return f"{start}.{int(last) + 1}"
