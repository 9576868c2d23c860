"""One skill as it is served: its entry in each of the two listings, and the files that may be read."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from mcp.extensions.skills.catalog import SkillCatalog

from studio.checks import first_obstacles
from studio.checks.finding import Finding, Severity
from studio.checks.rules import UNREADABLE
from studio.errors import StudioError, explained
from studio.export.names import NamedFile, named_files
from studio.package import Package
from studio.package.content import shipped_content, shipped_digest, shipped_size
from studio.package.zip_writer import write_zip
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.store.temporary import own_prefix
from studio.targets import Limits, Target, load_target

SCHEME = "skill://"
INDEX_URI = f"{SCHEME}index.json"
SKILL_MD_ENTRY, ARCHIVE_ENTRY = "skill-md", "archive"


@dataclass(frozen=True)
class ServedSkill:
    package: Package
    index_entry: dict[str, str]
    listing_entry: dict[str, Any] | None
    """The entry for `skills/list`, which is stricter about a header than the index is."""
    unlisted_because: str
    files: dict[str, tuple[SkillFile, str]] = field(repr=False)
    """The files by path, each with its digest."""
    archive: bytes | None = field(repr=False)
    named: list[NamedFile]

    def read(self, uri: str) -> bytes | None:
        """A file's bytes. None if it does not ship, or has changed on disk since it was checked."""
        if uri == self.index_entry["url"] and self.archive:
            return self.archive
        path = uri.removeprefix(f"{SCHEME}{self.package.name}/")
        for spelling in (unquote(path), path):  # Agent Framework sends a file's name without escaping it.
            if spelling in self.files:
                with suppress(StudioError):
                    return shipped_content(self.files[spelling][0])
        return None


def digest_of(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"


def uri_of(name: str, path: str) -> str:
    return f"{SCHEME}{name}/" + quote(path, safe="/!$&'()*+,;=:@")


def name_in(uri: str) -> str:
    return uri.removeprefix(SCHEME).partition("/")[0].removesuffix(".zip")


@cache
def serving_target(archives: bool) -> Target:
    """The target for serving. Its limits are those on an archive; for files read one at a time there is only advice."""
    target = load_target("mcp")
    advice = Limits(advised_files=target.limits.advised_files, advised_bytes=target.limits.advised_bytes)
    return target if archives else replace(target, limits=advice)


def served_skills(skills: Sequence[Skill], archives: bool) -> Iterator[ServedSkill | str | StudioError]:
    """Each skill as served, or why it is held back. A reason that may pass, such as a locked file, is an error."""
    packages = [Package(skill, serving_target(archives)) for skill in skills]
    for package, obstacle in zip(packages, first_obstacles(packages), strict=True):
        try:
            yield _reason(obstacle) if obstacle else _served(package, archives)
        except StudioError as error:
            yield error


def _reason(obstacle: Finding) -> str | StudioError:
    if obstacle.rule == UNREADABLE.id:
        return StudioError(obstacle.message)
    return ("A review item is undecided. " if obstacle.severity is Severity.REVIEW else "") + obstacle.message


def _served(package: Package, archives: bool) -> ServedSkill:
    name, named = package.name, named_files([package])
    files = {file.path: (file, f"sha256:{shipped_digest(file)}") for file in package.files}
    archive = _zipped(package) if archives else None
    index_entry = {
        "name": name,
        "type": ARCHIVE_ENTRY if archive else SKILL_MD_ENTRY,
        "description": package.skill.description,
        "url": f"{SCHEME}{name}.zip" if archive else uri_of(name, SKILL_FILE),
        "digest": digest_of(archive) if archive else files[SKILL_FILE][1],
    }
    try:  # Clients compare the entry with the header as the SDK reads it, so the SDK is asked.
        [entry] = SkillCatalog({f"{name}/{SKILL_FILE}": package.main.read()}).skills.values()
    except ValueError as refusal:
        reason = f"Agent Framework finds it, but stricter clients refuse its header: {str(refusal).partition(': ')[2]}."
        return ServedSkill(package, index_entry, None, reason, files, archive, named)
    resources = [{"uri": uri_of(name, f.path), "digest": d, "size": shipped_size(f)} for f, d in files.values()]
    listing_entry = {"uri": entry.uri, "frontmatter": entry.frontmatter, "resources": resources}
    return ServedSkill(package, index_entry, listing_entry, "", files, archive, named)


def _zipped(package: Package) -> bytes:
    with explained(f"zip {package.name}"), tempfile.TemporaryDirectory(prefix=own_prefix()) as folder:
        path = Path(folder, "skill.zip")
        write_zip(path, ((file.path, shipped_content(file)) for file in package.files))
        return path.read_bytes()
