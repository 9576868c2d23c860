"""What an export holds, with sizes and sensitivity labels, for the author to look over first."""

from dataclasses import dataclass

from studio.documents.sensitivity_labels import sensitivity_label
from studio.export import Export
from studio.package import Package
from studio.package.content import PLAIN_TEXT_TYPES, once_per_version, shipped_size
from studio.progress import Progress, silently
from studio.skill.model import LeftOutFile, SkillFile
from studio.targets import Layout


@dataclass(frozen=True)
class ShippedFile:
    path: str
    size: int
    label: str | None
    """Its sensitivity label."""


@dataclass(frozen=True)
class Contents:
    name: str
    size: int
    """The size zipped, unless the target takes folders."""
    files: tuple[ShippedFile, ...]
    left_out: tuple[LeftOutFile, ...]


def contents_of(export: Export, progress: Progress = silently) -> list[Contents]:
    found: list[Contents] = []
    for package in export.packages:
        progress(f"Measuring {package.name}", len(found), len(export.packages))
        labels = sensitivity_labels(package)
        files = tuple(ShippedFile(file.path, shipped_size(file), labels.get(file.path)) for file in package.files)
        size = package.unpacked_size if export.target.layout is Layout.FOLDERS else package.zipped_size
        found.append(Contents(package.name, size, files, package.left_out))
    return found


def sensitivity_labels(package: Package) -> dict[str, str]:
    """The labels that would ship, by path. They are listed for the author, and are never a finding."""
    return {file.path: label for file in package.companions if (label := _label_of(file))}


@once_per_version
def _label_of(file: SkillFile) -> str | None:
    return None if file.suffix in PLAIN_TEXT_TYPES else sensitivity_label(file.read())
