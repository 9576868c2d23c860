"""What an export holds, for the author to look over first."""

from dataclasses import dataclass

from studio.checks.privacy.labels import sensitivity_labels
from studio.export import Export
from studio.package.content import shipped_size
from studio.progress import Progress, silently
from studio.skill.model import LeftOutFile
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
    """Zipped, unless the target takes folders."""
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
