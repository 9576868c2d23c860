"""Reads an earlier export back as packages, to look into it without importing it."""

from pathlib import Path

from studio.importer.bundles import ARCHIVE_SUFFIXES, read_bundle
from studio.package import Package
from studio.progress import Progress, silently
from studio.skill.reader import litter_reason
from studio.skill.workspace import find_skill_folders
from studio.targets import load_target


def archives_at(path: Path) -> list[Path]:
    """`path` if it is an archive, or the archives in it if it is a folder that holds no skill."""
    inside = sorted(path.iterdir()) if path.is_dir() else [path]
    found = [
        p for p in inside if p.name.lower().endswith(ARCHIVE_SUFFIXES) and p.is_file() and not litter_reason(p.name)
    ]
    return [] if found and path.is_dir() and find_skill_folders(path) else found


def read_exported(path: Path, progress: Progress = silently) -> list[Package]:
    """The skills in an archive, a folder of archives or a folder of skills."""
    bundles = [read_bundle(source, progress) for source in archives_at(path) or [path]]
    return [Package(skill, load_target("spec")) for bundle in bundles for skill in bundle.skills]
